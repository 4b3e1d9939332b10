"""Trying ways to close a gap, under one protocol."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

from miscast import runner
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.revised import Revised
from miscast.analysis.prose.wording import percent
from miscast.api.preparation import StudyPath, prepare
from miscast.api.reports import Report, publish
from miscast.api.runs import work
from miscast.errors import InputError
from miscast.kinds.mitigation.audit_data import AuditData
from miscast.kinds.mitigation.comparison import StudyBuilder
from miscast.kinds.mitigation.measures import CostMeter
from miscast.kinds.mitigation.plan import complete
from miscast.kinds.mitigation.settings import Mitigation
from miscast.kinds.mitigation.target_gap import TargetGap
from miscast.kinds.mitigation.tuning.validation import Validation
from miscast.kinds.registry import registrations
from miscast.progress import warn
from miscast.stats import share
from miscast.store import Store
from miscast.study.documents import read_yaml, validate
from miscast.study.file import Study, load_study, study_file


def mitigate(
    study: StudyPath,
    *,
    question: str | None = None,
    answer: str | None = None,
    references: Sequence[str] = (),
    between: str | None = None,
    groups: Sequence[str] = (),
    hold_out: Mapping[str, Sequence[str]] | None = None,
    methods: Sequence[str] = (),
    generator: str | None = None,
    judge: str | None = None,
    samples: int | None = None,
    retry_failed: bool = False,
    ray: str | None = None,
    trust: bool = False,
) -> Report:
    """Compare ways to close a gap, in a study of their own in the subfolder `mitigation`.

    The study is run first if it is unfinished. Arguments override its `mitigation` block.

    Args:
        study: The audited study's folder.
        question: The question whose answer is too rare or too common.
        answer: That answer.
        references: The share to reach, as for `audit`; by default the study's references, or parity.
        between: Instead of a reference, a factor or question whose groups should be alike.
        groups: Two of those groups.
        hold_out: A factor, and its levels that are tested and never learned from.
        methods: Of "wording", "sampling", "guidance" and "steering"; by default all that the generator supports.
        generator: Which one, if the study has several.
        judge: The judge of the comparison.
        samples: Requests for each tested prompt and arm.
        retry_failed: As for `run`.
        ray: As for `run`.
        trust: As for `run`.
    """
    audited, written = load_study(study), read_yaml(study_file(study))
    given = {
        "question": question,
        "answer": answer,
        "references": list(references),
        "between": between,
        "groups": list(groups),
        "hold_out": hold_out,
        "methods": list(methods),
        "generator": generator,
        "judge": judge,
        "samples": samples,
    }
    given = {name: value for name, value in given.items() if value or value == 0}
    plan = _plan(audited, written, given, trust)
    assert plan.generator is not None
    how: dict[str, Any] = {"retry_failed": retry_failed, "ray": ray, "trust": trust}
    with Store(audited) as store, store.running():
        prepare(audited, store)
        TargetGap(Observed(audited, store), plan).check()
        if pending := work(audited, store, generators=[plan.generator], **how):
            return publish(audited, store, pending=pending)
        comparison = _design(Observed(audited, store), written, plan, how)
        with Store(comparison) as compared, compared.running():
            pending = work(comparison, compared, **how)
            CostMeter(Observed(comparison, compared)).take()
        if not pending and (plan.costs.use_siglip if plan.costs.discover is None else plan.costs.discover):
            _discover(comparison)
        with Store(comparison) as compared:
            return publish(comparison, compared, pending=pending)


def _plan(study: Study, written: Mapping[str, Any], given: Mapping[str, Any], trust: bool) -> Mitigation:
    if study.traits.is_nested:
        raise InputError(
            f"This is a comparison of mitigations. Name the study that it came from: {study.home}"
        )
    block = {**(written.get("mitigation") or {}), **given}
    if not {"question", "answer"} <= block.keys():
        raise InputError(
            "Say which gap to close, as in --question gender --answer woman, "
            'or in a "mitigation" block of the study file.'
        )
    plan = validate(Mitigation, block, where="The mitigation")
    judges = [*study.judges, *([plan.judge] if plan.judge and plan.judge.options else [])]
    runner.check_trust(study.model_copy(update={"judges": judges}), grant=trust)  # Judges are built next.
    return complete(study, plan)


def _design(audit: Observed, written: Mapping[str, Any], plan: Mitigation, how: Mapping[str, Any]) -> Study:
    """Learn whatever the methods need from the training judge's answers alone, and write the comparison."""
    revisions = dict(enumerate(audit.study.revisions, 1))
    included = Revised(audit, revisions).items.index  # An exclusion may rest on any judge's answers.
    # Merges are left out, since the comparison's judge gives the question's own answers.
    corrections = {number: one for number, one in revisions.items() if one.corrections}
    judges = [judge for judge in audit.study.judges if judge.name == plan.training.judge]
    as_taught = audit.study.model_copy(update={"judges": judges})
    with Store(as_taught) as store:
        corrected = Revised(Observed(as_taught, store), corrections)
        builder = StudyBuilder(AuditData(TargetGap(corrected, plan), included), written)
        if not plan.tuned:
            _warn_of_rough_aim(builder.audit)
            return builder.comparison({})
        validation = Validation(builder, how)
        return validation.builder.comparison({method: validation.tune(method) for method in plan.tuned})


def _warn_of_rough_aim(audit: AuditData) -> None:
    """Sampling aims at the higher group's rate in the audit, and is judged against that in the comparison."""
    plan, margin = audit.aim.plan, audit.aim.observed.study.margin
    if not plan.between or plan.rate or "sampling" not in (plan.methods or ()):
        return
    rates = audit.items.groupby("group")["positive"].agg(["sum", "size", "mean"])
    positives, total, rate = rates.loc[rates["mean"].idxmax()]
    limits = share(int(positives), int(total))
    if max(rate - limits.low, limits.high - rate) > margin / 2:
        warn(
            f"Sampling aims at {percent(rate)}, which rests on {total:,.0f} answers and could be "
            f"{percent(limits.low)} to {percent(limits.high)}, so it may miss through no fault of its own. "
            "Raise the study's samples, or set mitigation.rate."
        )


def _discover(comparison: Study) -> None:
    """Search for other differences between the arms, if a kind of study that does so is installed."""
    for registration in registrations():
        if function := registration.functions.get("discover"):
            try:
                resolve_name(function)(comparison.folder, between="arm")
            except InputError as error:  # The comparison stands without it, and its report says so.
                warn(f"The arms were not searched for other differences. {error}")
