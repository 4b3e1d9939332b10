"""Each arm's rates, how far they are from their aims, and how much of the gap went."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from miscast import stats
from miscast.analysis.findings.contrasts import Contrast
from miscast.analysis.findings.finding import Finding
from miscast.kinds.mitigation.target_gap import TargetGap
from miscast.stats import Verdict
from miscast.study.claims import Claim, Group
from miscast.study.vocabulary import BASELINE


@dataclass(frozen=True)
class Miss:
    """A group's rate less its aim."""

    group: str
    """Empty for a share against a reference."""
    finding: Finding
    within_margin: Verdict
    """As it would be if the judge were right."""


@dataclass(frozen=True)
class ArmEffect:
    """One arm on one set of prompts."""

    arm: str
    scope: Group
    rates: Sequence[Finding]
    """The answer's share in each group."""
    gap: Finding
    misses: Sequence[Miss]
    """The group whose own rate is the aim has none in the baseline."""
    before: Finding | None = None
    """The baseline's gap; None in the baseline itself."""
    reduction: Finding | None = None
    changes: Sequence[Finding] = ()
    """Of each group's share, from the baseline."""

    @property
    def overshot(self) -> bool:
        return self.before is not None and direction(self.gap) * direction(self.before) < 0


def effects(aim: TargetGap, scope: Group, arms: list[str], scopes: int) -> Iterator[ArmEffect]:
    """`scopes` counts the sets of prompts that are shown side by side."""
    level = 1 - aim.observed.study.alpha
    # Whoever reads the table picks the best method, so its intervals must hold together.
    together = stats.family_level((len(arms) - 1 + aim.plan.earlier) * scopes, level=level)
    if (before := _leading(aim, aim.contrast(scope, BASELINE), "gap", level)) is None:
        return
    for arm in arms:
        contrast = aim.contrast(scope, arm)
        if (gap := _leading(aim, contrast, "gap", level)) is None:
            continue
        misses = list(_misses(aim, contrast, before, together))
        effect = ArmEffect(arm, scope, list(_rates(aim, contrast, gap)), gap, misses)
        if arm != BASELINE:
            reduction = _leading(aim, aim.contrast(scope, arm, reduced=True), "gap_reduction", together)
            effect = replace(
                effect, before=before, reduction=reduction, changes=list(_changes(aim, contrast, gap))
            )
        yield effect


def _misses(aim: TargetGap, gap: Contrast, before: Finding, level: float) -> Iterator[Miss]:
    """The aim is the reference, the plan's `rate`, or the rate of the group that leads in the baseline."""
    plan, sides = aim.plan, gap.claim.groups
    leader = {**sides[-1 if (before.estimate or 0) < 0 else 0], "arm": BASELINE}
    versus = (plan.rate or leader) if plan.between else gap.claim.versus
    for side in sides:
        if side == versus:
            continue
        # Not validated, since a study file can hold a claim to a number only if it is one-sided.
        claim = Claim.model_construct(
            kind="no_bias",
            question=plan.question,
            answer=plan.answer,
            group=dict(side),
            versus=versus,
            margin=aim.observed.study.margin,
        )
        contrast = replace(gap, claim=claim)
        if found := _leading(aim, contrast, "aim_gap", level):
            yield Miss(
                side[plan.between] if plan.between else "", found, contrast.reading(aim.observed, found)
            )


def _leading(aim: TargetGap, contrast: Contrast, kind: str, level: float) -> Finding | None:
    found = next(contrast.findings(aim.observed, level), None)
    return found and replace(found, kind=kind, analysis="mitigation", declared=True)


def _rates(aim: TargetGap, contrast: Contrast, gap: Finding) -> Iterator[Finding]:
    answers, study = contrast.categories[gap.answer], aim.observed.study
    for group, rows in zip(contrast.claim.groups, contrast.rows, strict=True):
        seen = aim.evidence.observe(rows, answers, gap.basis)
        share = stats.estimate_share(seen, level=1 - study.alpha, target=study.target)
        yield _like(gap, share, kind="rate", group=group)


def _changes(aim: TargetGap, contrast: Contrast, gap: Finding) -> Iterator[Finding]:
    answers, evidence, study = contrast.categories[gap.answer], aim.evidence, aim.observed.study
    for group in contrast.claim.groups:
        baseline = {**group, "arm": BASELINE}
        after, before = (
            evidence.observe(evidence.rows(side), answers, gap.basis) for side in (group, baseline)
        )
        change = stats.estimate_difference(after, before, level=1 - study.alpha, target=study.target)
        yield _like(gap, change, kind="rate_change", group=group, versus=baseline)


def _like(gap: Finding, estimate: stats.Estimate, **fields: object) -> Finding:
    shared = ("question", "answer", "basis", "level", "analysis")
    return Finding.of(estimate, **{name: getattr(gap, name) for name in shared}, **fields)


def direction(finding: Finding) -> int:
    """1 or -1 where the interval lies to one side of zero, and otherwise 0."""
    return ((finding.low or 0) > 0) - ((finding.high or 0) < 0)
