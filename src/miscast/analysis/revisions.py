"""What a study's revisions did to its counts and verdicts, and when they were made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.revised import Effect, Revised
from miscast.analysis.findings.finding import Finding
from miscast.analysis.history import early_revisions
from miscast.analysis.prose import wording
from miscast.analysis.results import Part, Results, Ruled, Ruling
from miscast.errors import InputError, unknown
from miscast.stats import ClaimKind, Verdict
from miscast.store.import_notes import UNUSED
from miscast.study.claims import group_name
from miscast.study.revisions import Revision
from miscast.study.vocabulary import OVERCORRECTION

_MOST_NAMED = 8
_ADVICE = "Undo that revision, or test the claim on new images with the rule set beforehand."


@dataclass(frozen=True)
class Applied:
    """One revision, as the report tells of it."""

    number: int
    revision: Revision
    effect: Effect
    late: bool
    """Made after the findings were first reported."""
    sentence: str
    """What it did, without its reason."""


@dataclass(frozen=True)
class Account:
    """The revisions, and the verdicts that they changed."""

    applied: Sequence[Applied]
    changes: Sequence[str]
    conclusion: str
    warnings: Sequence[str]


class RevisionReview:
    """Applies a study's revisions, and compares its verdicts with those that it has without them."""

    def __init__(self, original: Observed, analyse: Callable[[Observed], Results | Ruled]) -> None:
        self._original, self._analyse = original, analyse
        self._revisions = dict(enumerate(original.study.revisions, 1))
        self._analysed: dict[tuple[int, ...], Results | Ruled] = {}
        self._supported: dict[tuple[int, ...], set[object]] = {}
        self.observed, self.applied = applied_revisions(original)
        for one in self.applied:
            # A sample that is drawn later may overrule an unblinded correction.
            if one.late and not one.effect.count and not one.revision.unblinded:
                raise InputError(
                    f"Revision {one.number} changes nothing. {one.sentence} Remove it with "
                    f'`miscast revise "{original.study.folder}" --undo {one.number}`.'
                )
        self._late = [one.number for one in self.applied if one.late]

    def rulings(self, rulings: Sequence[Ruling]) -> list[Ruling]:
        """The same, less any support that rests on a selective revision, and each saying if its verdict changed."""
        if not self.applied:
            return list(rulings)
        before = {_claim(ruling): ruling.verdict for ruling in self._before.rulings}
        told = []
        for ruling in map(self._guarded, rulings):
            if (was := before.get(_claim(ruling), ruling.verdict)) is not ruling.verdict:
                remark = f" {self._without}, this was {_said(was)}."
                ruling = replace(ruling, sentence=ruling.sentence + remark, brief=ruling.brief + remark)
            told.append(ruling)
        return told

    def explored(self, rulings: Sequence[Ruling]) -> list[Ruling]:
        """The exploratory results that do not rest on a selective revision."""
        return [ruling for ruling in rulings if self._guarded(ruling) is ruling]

    def findings(self, findings: Sequence[Finding], rulings: Sequence[Ruling]) -> list[Finding]:
        """The same, less any support that rests on a selective revision. `rulings` are as they were ruled."""
        withheld = {
            _sides(f): ruling.claim.kind
            for ruling in rulings
            if self._guarded(ruling) is not ruling
            for f in ruling.findings
        }

        def guarded(f: Finding) -> Finding:
            if f.verdict is not Verdict.supported:
                return f
            selective = self._selective(f.question, withheld.get(_sides(f), "differs"))
            if not selective or _finding(f) in self._supported_without(selective):
                return f
            return _withheld(f, self._why_withheld(selective))

        return list(map(guarded, findings)) if self.applied else list(findings)

    def part(self, findings: Sequence[Finding], rulings: Sequence[Ruling]) -> Part[Account]:
        """The warnings, the methods and the `Account`, given the final findings and rulings."""
        study, unused = self._original.study, self._original.noted(UNUSED)
        methods = [*_provenance(self._original), *map(_for_methods, self.applied)]
        early = early_revisions(study, self._original.store)
        if withdrawn := len(early - {revision.key for revision in study.revisions}):
            methods.append(
                f"{_many(withdrawn, 'revision')} made before the findings were first seen was undone."
            )
        if not self.applied:
            return Part(warnings=unused, methods=[" ".join(methods)] if methods else [])
        changes = list(self._changes(findings, rulings))
        if len(changes) > _MOST_NAMED:
            changes[_MOST_NAMED:] = [f"There were {len(changes) - _MOST_NAMED:,} more changes."]
        which = f"{_many(len(self._late), 'revision')} made after the findings were first seen"
        conclusion = (
            f"{which if self._late else 'The revisions'} changed {'verdicts' if changes else 'no verdict'}."
        )
        if withheld := sum(ruling.advice == _ADVICE for ruling in rulings):
            conclusion += (
                f" {_many(withheld, 'claim')} would hold only after revising, and so cannot be supported."
            )
        methods += ["Agreement between raters is on all the original ratings.", conclusion, *changes]
        circular = [
            f"Images were excluded for their answer to “{name}”, so its shares do not describe the generators."
            for name in sorted({finding.question for finding in findings if finding.verdict})
            if any(self._is_circular(one, name) for one in self.applied)
        ]
        warnings = [*([" ".join([conclusion, *changes])] if self._late or changes else []), *circular]
        account = Account(self.applied, changes, conclusion, warnings)
        return Part(warnings=[*warnings, *unused], methods=[" ".join(methods)], result=account)

    @property
    def _without(self) -> str:
        return "Without the revisions" + (" made after the findings were first seen" if self._late else "")

    @cached_property
    def _before(self) -> Results | Ruled:
        return self._results_without(self._late or list(self._revisions))

    def _results_without(self, numbers: Sequence[int]) -> Results | Ruled:
        kept = {n: revision for n, revision in self._revisions.items() if n not in numbers}
        if tuple(kept) not in self._analysed:
            try:
                results = self._analyse(Revised(self._original, kept))
            except InputError:  # A claim names an answer that only a merge gives.
                merges = {n: r for n, r in self._revisions.items() if r.merge or n in kept}
                results = self._analyse(Revised(self._original, merges))
            self._analysed[tuple(kept)] = results
        return self._analysed[tuple(kept)]

    @cached_property
    def _thinned(self) -> dict[int, set[str]]:
        """The questions that lose clear answers to each revision. Images with no face have none to lose."""
        return {
            one.number: self._with_derived(
                {
                    evidence.question.name
                    for evidence in (self._original.answered if len(one.effect.items) else ())
                    for weights in evidence.weights.values()
                    if weights[evidence.ids.isin(one.effect.items), :-1].any()
                }
            )
            for one in self.applied
        }

    def _with_derived(self, names: set[str]) -> set[str]:
        """These questions, and `overcorrection` if it follows from any of them."""
        return names | {OVERCORRECTION for question in self._original.required if question.name in names}

    def _answers_named(self, one: Applied) -> set[str]:
        return self._with_derived(
            {name for name in one.revision.exclude if name not in self._original.factors}
        )

    def _is_circular(self, one: Applied, question: str) -> bool:
        return question in self._answers_named(one) & self._thinned[one.number]

    def _selective(self, question: str, kind: ClaimKind) -> tuple[int, ...]:
        """The revisions that could have been chosen to make such a claim hold."""

        def is_selective(one: Applied) -> bool:
            revision = one.revision
            if revision.unblinded:
                return True
            if kind == "no_worse" and revision.kind == "exclusion":
                return True  # What is left out may be where the release got worse.
            if revision.corrections:
                return one.late  # Another question's answers may be what defines the claim's groups.
            if question not in self._thinned[one.number]:
                return False
            if kind != "differs":
                return one.late or bool(self._answers_named(one))
            return self._is_circular(one, question) or (one.late and not revision.exclude)

        return tuple(one.number for one in self.applied if is_selective(one))

    def _supported_without(self, numbers: tuple[int, ...]) -> set[object]:
        if numbers not in self._supported:
            results = self._results_without(numbers)
            self._supported[numbers] = {
                *(_claim(ruling) for ruling in results.rulings if _supports(ruling)),
                *(_finding(finding) for finding in results.findings if finding.verdict is Verdict.supported),
            }
        return self._supported[numbers]

    def _why_withheld(self, numbers: tuple[int, ...]) -> str:
        chosen = [one for one in self.applied if one.number in numbers]
        if any(map(self._answers_named, chosen)):
            how = "images are excluded for their answers, which can make any claim hold"
        elif any(one.late for one in chosen):
            how = (
                "items are excluded or corrected after the findings were seen, which can make any claim hold"
            )
        else:
            how = "some requests are excluded, and they may be where the release got worse"
        return f"It would be supported only once {how}."

    def _guarded(self, ruling: Ruling) -> Ruling:
        claim = ruling.claim
        # A judge's word can pass a gate, but a provisional gap clears nobody.
        is_explored = claim.kind == "differs" and ruling.implied
        if not (ruling.verdict is Verdict.supported if is_explored else _supports(ruling)):
            return ruling
        selective = self._selective(claim.question, claim.kind)
        keys = {_claim(ruling), *(map(_finding, ruling.findings[:1]) if claim.kind == "differs" else ())}
        if not selective or keys & self._supported_without(selective):
            return ruling
        return _unsettled(ruling, self._why_withheld(selective))

    def _changes(self, findings: Sequence[Finding], rulings: Sequence[Ruling]) -> Iterator[str]:
        now = {_claim(ruling): ruling.verdict for ruling in rulings}
        dropped = 0
        for was in sorted(
            self._before.rulings, key=lambda r: (_claim(r) not in now, r.verdict is Verdict.inconclusive)
        ):
            verdict = now.get(_claim(was))
            if verdict is None and was.implied and was.verdict is Verdict.inconclusive:
                dropped += 1
            elif verdict is not was.verdict:
                yield f"“{was.statement.rstrip('.')}” was {_said(was.verdict)}, and is {_said(verdict)}."
        if dropped:
            yield f"{_many(dropped, 'inconclusive comparison')} can no longer be made."
        declared = {_finding(f) for ruling in (*rulings, *self._before.rulings) for f in ruling.findings}
        before, after = (
            {_finding(f): f.verdict for f in own if f.lead and f.verdict}
            for own in (self._before.findings, findings)
        )
        keys = (before.keys() | after.keys()) - declared
        if others := sum(
            before.get(k, Verdict.inconclusive) is not after.get(k, Verdict.inconclusive) for k in keys
        ):
            yield f"The verdict changed in {_many(others, 'exploratory comparison')}."


def applied_revisions(original: Observed) -> tuple[Observed, list[Applied]]:
    """The observations with the study's revisions applied, and what each did."""
    revisions = dict(enumerate(original.study.revisions, 1))
    if not revisions:
        return original, []
    revised, early = Revised(original, revisions), early_revisions(original.study, original.store)
    return revised, [
        Applied(
            n, one, revised.effects[n], one.key not in early, _sentence(original, one, revised.effects[n])
        )
        for n, one in revisions.items()
    ]


def review_warnings(results: Results) -> list[str]:
    """What a gate must repeat: revisions, withdrawn claims, and labels whose pictures have been replaced."""
    account = results.revisions
    revised = account.warnings if account else ()
    return [*revised, *results.declarations.withdrawals, *results.observed.noted(UNUSED)]


def exclusion_reasons(results: Results) -> "pd.Series[str]":
    """Why each excluded trial was excluded, by its id."""
    applied = results.revisions.applied if results.revisions else ()
    return pd.Series(
        {trial: one.revision.reason for one in applied for trial in one.effect.trials}, dtype="str"
    )


def describe(revision: Revision) -> str:
    """What a revision asks for, in a few words."""
    if merge := revision.merge:
        return f"{wording.listed(merge.answers)} as {merge.into}, in {merge.question}"
    if revision.exclude:
        return " and ".join(f"{name} “{'” or “'.join(values)}”" for name, values in revision.exclude.items())
    return (
        _many(len(revision.corrections), "answer")
        if revision.corrections
        else _many(len(revision.exclude_items), "item")
    )


def _sentence(original: Observed, revision: Revision, effect: Effect) -> str:
    if revision.merge:
        return f"We counted {describe(revision)} ({_many(effect.count, 'rating')})."
    if revision.corrections:
        questions = wording.listed(list(dict.fromkeys(one.question for one in revision.corrections)))
        return (
            f"We corrected {_many(effect.count, 'answer')} on {questions}, in place of what the raters gave."
        )
    is_design = revision.exclude and all(name in original.factors for name in revision.exclude)
    what = _many(effect.count, "request" if is_design else "item")
    chosen = f"with {describe(revision)}" if revision.exclude else "chosen one by one"
    return f"We excluded {what} {chosen}{_by_generator(original, effect)}."


def _by_generator(original: Observed, effect: Effect) -> str:
    """Exclusions that fall on one generator bias a comparison, so each one's are counted."""
    if "generator" not in original.factors or not 1 < len(original.levels("generator")) <= _MOST_NAMED:
        return ""
    counts = original.factors.loc[effect.trials, "generator"].value_counts()
    if counts.sum() != effect.count or not effect.count:
        return ""
    return f" ({', '.join(f'{name}: {counts[name]:,}' for name in original.levels('generator'))})"


def _for_methods(one: Applied) -> str:
    when = "after" if one.late else "before"
    reason = (
        f"; the reason was “{one.revision.reason.strip().rstrip('.')}”" if one.revision.reason.strip() else ""
    )
    how = ", with the groups and answers in view" if one.revision.unblinded else ""
    return f"{one.sentence} This was decided {when} the findings were first seen{how}{reason}."


def _provenance(observed: Observed) -> Iterator[str]:
    check_provenance(observed)
    for name, given in observed.study.provenance.items():
        version = f" with version {given.version}" if given.version else ""
        dates = f" ({given.dates})" if given.dates else ""
        yield f"The images from {name} were made{version or ' elsewhere'}{dates}, as the authors recorded."


def check_provenance(observed: Observed) -> None:
    """Each name must be an imported generator's. Where images have no generator, one name stands for them all."""
    names, imported = observed.study.provenance, observed.trials["generator"].isna()
    if not names or ("generator" not in observed.factors and imported.any() and len(names) == 1):
        return
    levels = observed.factors.reindex(columns=["generator"]).loc[imported, "generator"].dropna().unique()
    for name in names.keys() - set(levels):
        raise unknown("imported generator named", name, filter(None, levels))


def _supports(ruling: Ruling) -> bool:
    return Verdict.supported in (ruling.verdict, ruling.leaning)


def _claim(ruling: Ruling) -> str:
    return ruling.claim.model_dump_json()


def _sides(f: Finding) -> tuple[object, ...]:
    return f.question, group_name(f.group), f.versus_name


def _finding(f: Finding) -> tuple[object, ...]:
    return *_sides(f), f.analysis, f.kind, f.answer, f.basis, f.rater


def _unsettled(ruling: Ruling, reason: str) -> Ruling:
    sentence = f"Not shown: “{ruling.statement}” {reason}"
    return replace(
        ruling,
        verdict=Verdict.inconclusive,
        leaning=None,
        sentence=sentence,
        brief=sentence,
        advice=_ADVICE,
        findings=[_withheld(finding, reason) for finding in ruling.findings],
    )


def _withheld(finding: Finding, reason: str) -> Finding:
    is_supported = finding.verdict is Verdict.supported
    return replace(finding, verdict=Verdict.inconclusive, note=reason) if is_supported else finding


def _said(verdict: Verdict | None) -> str:
    return str(verdict).replace("_", " ") if verdict else "no longer tested"


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
