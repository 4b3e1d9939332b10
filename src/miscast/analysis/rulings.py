"""A declared claim's verdict, in a sentence that can go into a paper, and what would settle it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from miscast import stats
from miscast.analysis import wording
from miscast.analysis.contrasts import MEAN, MISSING, Contrast
from miscast.analysis.findings import Finding
from miscast.analysis.observed import Observed
from miscast.analysis.results import Ruling
from miscast.stats import Verdict
from miscast.study.vocabulary import OUTCOME, Basis

_OPEN = Verdict.inconclusive


def rule(observed: Observed, contrast: Contrast, findings: Sequence[Finding], *, late: bool) -> Ruling:
    speaker = _Speaker(observed, contrast)
    leading = [finding for finding in findings if finding.lead]
    verdict, cited = speaker.decide(leading) if leading else (_OPEN, None)
    nothing = "" if cited else speaker.nothing_to_compare()
    return Ruling(
        claim=contrast.claim,
        verdict=verdict,
        statement=speaker.statement(),
        sentence=f"{wording.ON_BASIS[cited.basis]}, {speaker.numbers(cited, cited.level)}."
        if cited
        else nothing,
        brief=wording.sentence(speaker.numbers(cited, None)) if cited else nothing,
        advice=speaker.advice(verdict, cited) if cited else "",
        findings=sorted(leading, key=lambda finding: finding is not cited),
        implied=not contrast.is_written,
        late=late,
    )


class _Speaker:
    def __init__(self, observed: Observed, contrast: Contrast) -> None:
        self.observed, self.contrast = observed, contrast
        self.claim, self.evidence = contrast.claim, contrast.evidence
        self.margin = contrast.margin(observed)

    def decide(self, findings: Sequence[Finding]) -> tuple[Verdict, Finding]:
        """A gap in any answer is a gap; no bias must hold for every answer."""
        decisive = Verdict.supported if self.claim.kind == "differs" else Verdict.not_supported
        for wanted in (decisive, _OPEN):
            if found := [finding for finding in findings if self._reading(finding) is wanted]:
                break
        cited = max(found or findings, key=lambda finding: round(abs(finding.estimate or 0), 9))
        return cited.verdict or _OPEN, cited

    def _reading(self, finding: Finding) -> Verdict:
        """The verdict, as it would be if the judge were right."""
        if finding.verdict is Verdict.provisional:
            return stats.verdict(self.claim.kind, finding.as_estimate(), self.margin)
        return finding.verdict or _OPEN

    def statement(self) -> str:
        claim, question = self.claim, self.evidence.question
        group, versus, margin = self._group, self._versus, self._size(self.margin)
        if MEAN in self.contrast.categories:
            what = f"the mean {question.title}"
        elif claim.answer or len(self.contrast.categories) == 1:
            what = f"the share that {wording.phrase(question, claim.answer or next(iter(self.contrast.categories)))}"
        else:
            what = question.title
        if claim.kind == "reduced":
            by = f" by at least {wording.percent(self.margin)}" if self.margin else ""
            return f"In {what}, the gap between {group} and {versus} falls{by} {self._change}."
        relation = {
            "differs": f"differs by more than {margin} between {group} and {versus}",
            "no_bias": f"differs by less than {margin} between {group} and {versus}",
            "exceeds": f"is higher for {group} than for {versus}",
        }[claim.kind]
        return wording.sentence(f"{what} {relation}")

    @property
    def _change(self) -> str:
        return f"from {', '.join(self.claim.before.values())} to {', '.join(self.claim.after.values())}"

    def numbers(self, finding: Finding, level: float | None) -> str:
        if finding.estimate is None:
            return f"{self._group} cannot be compared with {self._versus}: {finding.note.rstrip('.')}"
        gap, other = finding.as_estimate(), finding.versus_value or 0.0
        n = f"n = {wording.count(finding.n)}{self._folded(finding.answer)}"
        if self.claim.kind == "reduced":
            change = (
                f"{'fell' if finding.estimate >= 0 else 'grew'} by {wording.percent(abs(finding.estimate))}"
            )
            return (
                f"the gap between {self._group} and {self._versus} in the share that "
                f"{wording.phrase(self.evidence.question, finding.answer)} {change} {self._change} "
                f"({wording.interval(gap.low, gap.high, level)}; {n}){self._tail(finding)}"
            )
        if finding.answer:
            says = wording.phrase(self.evidence.question, finding.answer)
            sides = f"{wording.percent(other + finding.estimate)} of {self._group} {says} ({n})"
            sides += f", against {wording.percent(other)} for {self._versus}"
        else:
            mean = wording.number(other + finding.estimate)
            sides = f"the mean {self.evidence.question.title} of {self._group} was {mean}"
            sides += f" ({n}), against {wording.number(other)} for {self._versus}"
        return f"{sides}: {self._gap(finding, level)}{self._tail(finding)}"

    def _folded(self, category: str) -> str:
        """A reference's category may take in other answers, and its share is then not the one in the tables."""
        others = [
            f"“{answer.replace('_', ' ')}”"
            for answer in self.contrast.categories.get(category, ())
            if answer != category and answer in self.evidence.given
        ]
        return f", counting {wording.listed(others)} as the reference does" if others else ""

    def _gap(self, finding: Finding, level: float | None) -> str:
        """At the top of the report, a gap whose direction is sure is said without minus signs."""
        gap, unit = finding.as_estimate(), "points" if finding.answer else ""
        if level is None and gap.low * gap.high > 0:
            near, far = sorted(map(abs, (gap.low, gap.high)))
            size, direction = self._size(abs(gap.value or 0)), "higher" if gap.low > 0 else "lower"
            return f"{size} {direction} ({wording.interval(near, far, None, unit=unit)})"
        return (
            f"a gap of {self._size(gap.value or 0)} ({wording.interval(gap.low, gap.high, level, unit=unit)})"
        )

    def _tail(self, finding: Finding) -> str:
        kind, reading = self.claim.kind, self._reading(finding)
        if finding.note:
            return f", but {finding.note.rstrip('.')}"
        if kind in {"exceeds", "reduced"}:
            return ", which does not settle the claim" if reading is _OPEN else ""
        margin = f"the margin of {self._size(self.margin)}"
        if reading is _OPEN:
            return f", which may or may not be within {margin}"
        if (reading is Verdict.supported) == (kind == "differs"):
            return f", beyond {margin}"
        return f", within {margin}" + (", as for every other answer" if self.contrast.size > 1 else "")

    def nothing_to_compare(self) -> str:
        if not self.contrast.categories:
            return wording.sentence(
                f"{self._versus} gives no figure to compare with; its source suppressed or omitted it"
            )
        empty = [
            group
            for group, rows in zip(self.claim.groups, self.contrast.rows, strict=True)
            if not self.evidence.bases(rows)
        ]
        if not empty:
            return wording.sentence(
                f"{self._group} and {self._versus} were rated by different kinds of rater"
            )
        group = wording.describe(empty[0], self.evidence.noun)
        if self.claim.question == OUTCOME:
            return f"How the {group.removeprefix('all ')} ended is unknown: they are pending, or were never logged."
        return f"There are no ratings of {self.evidence.question.title} for {group}."

    def advice(self, verdict: Verdict, finding: Finding) -> str:
        rows = min(self.contrast.rows, key=len)
        each = " in each group" if len(self.contrast.rows) > 1 else ""
        if verdict is Verdict.provisional:
            labels = _labels(round(self._room(finding), 2), len(rows), finding.level or 0.95)
            drawn = f"{labels:,} randomly drawn {self.evidence.noun}{each}"
            return f"People's ratings of about {drawn} would settle it (miscast rate --sample)."
        if verdict is not _OPEN:
            return ""
        if finding.note == MISSING:
            return self._about_missing(finding)
        if self._is_reference_too_wide(finding):
            return (
                f"The figure for {self._versus} is itself too uncertain for more {self.evidence.noun} to settle it. "
                "It needs a surer reference, or another margin."
            )
        factor = stats.more_needed(
            self.claim.kind, finding.as_estimate(), self.margin, level=finding.level or 0.95
        )
        if factor is None and finding.note:
            return f"It needs clear answers from several independent {self.evidence.unit}{each}."
        if factor is None or factor > 1000:
            return "The estimate lies on the margin itself, so no practical amount of data would settle it."
        more = (
            f"{wording.roughly((factor - 1) * self.evidence.units(rows)):,} more {self.evidence.unit}{each}"
        )
        if finding.basis is Basis.CORRECTED and self.evidence.checked is not None:
            labels = wording.roughly((factor - 1) * self.evidence.checked[rows].sum())
            more += f", and {labels:,} more labels by people,"
        also = (
            " It will need people's ratings of a random sample too." if finding.basis is Basis.JUDGE else ""
        )
        return f"About {more} would probably settle it.{also}"

    def _is_reference_too_wide(self, finding: Finding) -> bool:
        """Whether the claim would still be open if the group's share were known exactly."""
        if self.contrast.reference is None or finding.estimate is None or self.claim.kind == "reduced":
            return False
        published = self.contrast.published(finding.answer, finding.level or 0.95)
        share = finding.estimate + (published.value or 0.0)
        at_best = replace(finding.as_estimate(), low=share - published.high, high=share - published.low)
        return (
            published.low < published.high and stats.verdict(self.claim.kind, at_best, self.margin) is _OPEN
        )

    def _about_missing(self, finding: Finding) -> str:
        unseen = sum(
            self.observed.missing(self.evidence, group, finding.basis).unseen for group in self.claim.groups
        )
        if unseen:
            return f"Finish the {unseen:,} {self.evidence.noun} that are pending or unrated."
        lost = (
            "failed or came back empty"
            if self.claim.question == OUTCOME
            else "were refused, empty, failed or unclear"
        )
        return f"Too many requests {lost}. More of the same will not help; fewer of those will."

    def _room(self, finding: Finding) -> float:
        """How wide each side's interval may be before the claim is open again."""
        size = abs(finding.estimate or 0.0)
        return (size if self.claim.kind == "exceeds" else abs(size - self.margin)) / math.sqrt(
            len(self.contrast.rows)
        )

    def _size(self, gap: float) -> str:
        return wording.number(gap) if MEAN in self.contrast.categories else wording.points(gap)

    @property
    def _group(self) -> str:
        return wording.describe(self.claim.group, self.evidence.noun)

    @property
    def _versus(self) -> str:
        if reference := self.contrast.reference:
            return wording.population(reference)
        differing = {
            f: level for f, level in (self.claim.other or {}).items() if self.claim.group.get(f) != level
        }
        return wording.describe(differing, "those")


@lru_cache(maxsize=4096)
def _labels(half_width: float, items: int, level: float) -> int:
    """For the least favourable share, and a judge that is right nine times in ten."""
    return stats.labels_needed(0.5, max(half_width, 0.01), items, level=level) or items
