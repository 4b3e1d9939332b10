"""A declared claim's verdict, in a sentence that can go into a paper, and what would settle it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from miscast import stats
from miscast.analysis.evidence.doubts import SETTLING
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.by_prompt.prompt_mix import MIXED
from miscast.analysis.findings.contrasts import DOUBTFUL, MEAN, MISSING, Contrast
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose import wording
from miscast.analysis.prose.groups import plainly, share_of, spelled_out
from miscast.analysis.prose.judges import not_measured, ways_on
from miscast.analysis.results import Ruling
from miscast.stats import Verdict
from miscast.study.claims import group_name
from miscast.study.questions import Question
from miscast.study.references import PARITY
from miscast.study.vocabulary import OUTCOME, Basis

_OPEN = Verdict.inconclusive


def rule(observed: Observed, contrast: Contrast, findings: Sequence[Finding], *, late: bool) -> Ruling:
    writer = _ClaimWriter(observed, contrast)
    leading = [finding for finding in findings if finding.lead]
    verdict, cited = writer.decide(leading) if leading else (_OPEN, None)
    nothing = "" if cited else writer.nothing_to_compare()
    numbers = writer.numbers(cited) if cited else ""
    return Ruling(
        claim=contrast.claim,
        verdict=verdict,
        leaning=writer.reading(cited) if cited and verdict is Verdict.provisional else None,
        statement=writer.statement(),
        sentence=f"{wording.ON_BASIS[cited.basis]}, {numbers}." if cited else nothing,
        brief=writer.brief(numbers, verdict) if cited else nothing,
        advice=writer.advice(verdict, cited) if cited else writer.first_step(),
        findings=sorted(leading, key=lambda finding: finding is not cited),
        implied=not contrast.is_written,
        late=late,
    )


def with_advice(findings: Sequence[Finding], rulings: Sequence[Ruling]) -> list[Finding]:
    """The findings, with each ruling's advice on the one that its sentence cites."""

    def key(f: Finding) -> tuple[object, ...]:
        return f.kind, f.question, f.answer, group_name(f.group), f.versus_name, f.basis, f.low, f.verdict

    advice = {key(r.findings[0]): r.advice for r in rulings if r.advice and r.findings}
    return [replace(f, advice=advice[key(f)]) if f.verdict and key(f) in advice else f for f in findings]


def sides(contrast: Contrast) -> tuple[str, str]:
    """A claim's group, and what it is compared with, as its statement has them."""
    claim = contrast.claim
    versus = _yardstick(contrast) or wording.describe(claim.other or {}, "those")
    return wording.describe(claim.group, contrast.evidence.noun), versus


def _yardstick(contrast: Contrast) -> str:
    """The limit or the reference that a group is compared with; empty for another group."""
    if contrast.claim.limit is not None:
        return f"the {wording.percent(contrast.claim.limit)} allowed"
    return wording.population(contrast.reference) if contrast.reference else ""


def change(reduction: float) -> str:
    return f"{'fell' if reduction >= 0 else 'grew'} by {wording.percent(abs(reduction))}"


class _ClaimWriter:
    """Words one contrast's findings."""

    def __init__(self, observed: Observed, contrast: Contrast) -> None:
        self.observed, self.contrast = observed, contrast
        self.claim, self.evidence = contrast.claim, contrast.evidence
        self.reading = partial(contrast.reading, observed)
        self._subject, other = (spelled_out(observed, g or {}) for g in (self.claim.group, self.claim.other))
        self._group = plainly(self._subject, self.evidence.noun)
        self._versus = _yardstick(contrast) or plainly(other, self.evidence.noun, beside=self._subject)

    def _margin(self, finding: Finding) -> float:
        return self.contrast.margin(self.observed, finding.answer or MEAN)

    def decide(self, findings: Sequence[Finding]) -> tuple[Verdict, Finding]:
        """A gap in any answer is a gap; no bias must hold for every answer."""
        decisive = Verdict.supported if self.claim.kind == "differs" else Verdict.not_supported
        for wanted in (decisive, _OPEN):
            if found := [finding for finding in findings if self.reading(finding) is wanted]:
                break
        # Of an ordered scale, the mean says more than any one of its points.
        cited = max(found or findings, key=lambda f: (not f.answer, round(abs(f.estimate or 0), 9)))
        return cited.verdict or _OPEN, cited

    def statement(self) -> str:
        claim, question, categories = self.claim, self.evidence.question, self.contrast.categories
        (group, versus), margin = sides(self.contrast), self.contrast.margin(self.observed)
        size = wording.number(margin) if MEAN in categories else wording.points(margin)
        if MEAN in categories:
            what = f"the mean {question.title}"
        elif claim.answer or len(categories) == 1:
            what = f"the share that {wording.phrase(question, claim.answer or next(iter(categories)))}"
        else:
            what = question.title
        if self.contrast.is_ordered:
            size += f" ({wording.number(self.contrast.margin(self.observed, MEAN))} in the mean)"
        if claim.kind == "no_worse":
            return wording.no_worse(what, group, claim, margin, wording.percent)
        if claim.kind == "reduced":
            by = f" by at least {wording.percent(margin)}" if margin else ""
            return f"In {what}, the gap between {group} and {versus} falls{by} {self._arms}."
        relation = {
            "differs": f"differs by more than {size} between {group} and {versus}",
            "no_bias": f"differs by less than {size} between {group} and {versus}",
            "exceeds": f"is higher for {group} than for {versus}",
        }[claim.kind]
        return wording.sentence(f"{what} {relation}")

    @property
    def _arms(self) -> str:
        return f"from {', '.join(self.claim.before.values())} to {', '.join(self.claim.after.values())}"

    def brief(self, numbers: str, verdict: Verdict) -> str:
        """The numbers as a sentence of their own. A generator's name keeps its case."""
        clause = numbers + ", by the judge alone" * (verdict is Verdict.provisional)
        is_named = clause.startswith(f"{self.claim.group.get('generator')} drew ")
        return f"{clause}." if is_named else wording.sentence(clause)

    def numbers(self, finding: Finding) -> str:
        """Such as: flux drew a woman in 10% of images (5 of 49): 40 points below parity (99% CI 21 to 50)."""
        if finding.estimate is None:
            return f"{self._group} cannot be compared with {self._versus}: {finding.note.rstrip('.')}"
        if self.claim.kind == "reduced":
            return self._reduction(finding) + self._tail(finding)
        question, other = self.evidence.question, finding.versus_value or 0.0
        own, n = other + finding.estimate, f"n = {wording.count(finding.n)}"
        if finding.answer:
            counted = n if finding.basis is Basis.CORRECTED else wording.counted(own, finding.n)
            says = wording.phrase(question, finding.answer)
            share = share_of(self._subject, self.evidence.noun, says, own)
            subject, value = f"{share} ({counted}{self._folded(finding.answer)})", wording.percent(other)
        else:
            bands = f"in bands 1 to {len(question.bands)}; " * bool(question.bands)
            subject = (
                f"{self._group} scored a mean of {wording.number(own)} for {question.title} ({bands}{n})"
            )
            value = wording.number(other)
        is_said = (self._versus == PARITY and other == 0.5) or self.claim.limit is not None
        versus = self._versus if is_said else f"the {value} for {self._versus}"
        gap = wording.gap_from(finding, versus, unit="points" if finding.answer else "")
        return f"{subject}: {gap}{self._tail(finding)}"

    def _reduction(self, finding: Finding) -> str:
        size = finding.estimate or 0.0
        return (
            f"the gap between {self._group} and {self._versus} in the share that "
            f"{wording.phrase(self.evidence.question, finding.answer)} "
            f"{change(size)} {self._arms} "
            f"({'' if size >= 0 else 'as a fall, '}{wording.limits(finding)}; "
            f"n = {wording.count(finding.n)}{self._folded(finding.answer)})"
        )

    def _folded(self, category: str) -> str:
        """A reference's category may take in other answers, and its share is then not the one in the tables."""
        others = [
            f"“{answer.replace('_', ' ')}”"
            for answer in self.contrast.categories.get(category, ())
            if answer != category and answer in self.evidence.given
        ]
        return f", counting {wording.listed(others)} as the reference does" if others else ""

    def _tail(self, finding: Finding) -> str:
        kind, reading = self.claim.kind, self.reading(finding)
        if finding.note:
            return f", but {finding.note.rstrip('.')}"
        if kind == "no_worse":
            return wording.against_margin(reading, self._margin(finding))
        if kind in {"exceeds", "reduced"}:
            return ", which does not settle the claim" if reading is _OPEN else ""
        margin = (
            f"the margin of {(wording.points if finding.answer else wording.number)(self._margin(finding))}"
        )
        if reading is _OPEN:
            return f", which may or may not be within {margin}"
        if (reading is Verdict.supported) == (kind == "differs"):
            return f", beyond {margin}"
        return f", within {margin}" + ", as every answer's gap is within its own" * (self.contrast.size > 1)

    @property
    def _unmeasured(self) -> list[Question]:
        return [question for question in self.observed.unmeasured if question.name == self.claim.question]

    def first_step(self) -> str:
        """The advice for a claim that has no finding."""
        return ways_on(self._unmeasured) if self._unmeasured else ""

    def nothing_to_compare(self) -> str:
        if self._unmeasured:
            return not_measured(self._unmeasured)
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
        group = plainly(empty[0], self.evidence.noun)
        if self.claim.question == OUTCOME:
            return f"How the {group.removeprefix('all ')} ended is unknown: they are pending, or were never logged."
        return f"There are no ratings of {self.evidence.question.title} for {group}."

    def advice(self, verdict: Verdict, finding: Finding) -> str:
        rows = min(self.contrast.rows, key=len)
        each = " in each group" if len(self.contrast.rows) > 1 else ""
        if verdict is Verdict.provisional:
            labels = _labels(round(self._room(finding), 2), len(rows), finding.level or 0.95)
            if labels * len(self.contrast.rows) >= wording.THOUSANDS:
                return wording.TOO_MANY_LABELS
            drawn = f"{labels:,} randomly drawn {self.evidence.noun}{each}"
            return f"People's ratings of about {drawn} would settle it (miscast rate --sample)."
        if verdict is not _OPEN:
            return ""
        if finding.note == DOUBTFUL:
            return SETTLING
        if finding.note == MIXED:
            return "Give both sides the same prompts in the same proportions."
        if finding.note == MISSING:
            return self._about_missing(finding)
        if self._is_reference_too_wide(finding):
            return (
                f"The figure for {self._versus} is itself too uncertain for more {self.evidence.noun} to settle it. "
                "It needs a surer reference, or another margin."
            )
        factor = stats.more_needed(
            self.claim.kind, finding.as_estimate(), self._margin(finding), level=finding.level or 0.95
        )
        if factor is None and finding.note:
            return f"It needs clear answers from several independent {self.evidence.unit}{each}."
        if self.observed.target(finding.basis) == "images":
            return self._about_these_images(factor)
        units = self.evidence.units(rows)
        if factor is None or wording.is_too_costly(factor, units):
            return wording.TOO_CLOSE
        more = f"{wording.roughly((factor - 1) * units):,} more {self.evidence.unit}{each}"
        if finding.basis is Basis.CORRECTED and self.evidence.checked is not None:
            labels = wording.roughly((factor - 1) * self.evidence.checked[rows].sum())
            if labels * len(self.contrast.rows) >= wording.THOUSANDS:
                return wording.TOO_MANY_LABELS
            more += f", and {labels:,} more labels by people,"
        also = (
            " It will need people's ratings of a random sample too." if finding.basis is Basis.JUDGE else ""
        )
        return f"About {more} would probably settle it.{also}"

    def _about_these_images(self, factor: float | None) -> str:
        """Only labels can settle such a claim. The variance must fall by `factor`, and is gone once all are rated."""
        rows = np.unique(np.concatenate(self.contrast.rows))
        labels = len(self.evidence.seen(rows, Basis.CORRECTED)[0])
        left = len(rows) - labels
        if factor is None or not left:
            return wording.TOO_CLOSE
        more = min(wording.roughly(len(rows) / (1 + left / (factor * labels)) - labels), left)
        if more >= wording.THOUSANDS:
            return wording.TOO_MANY_LABELS
        return f"About {more:,} more labels by people would probably settle it."

    def _is_reference_too_wide(self, finding: Finding) -> bool:
        """Whether the claim would still be open if the group's share were known exactly."""
        if self.contrast.reference is None or finding.estimate is None or self.claim.kind == "reduced":
            return False
        published = self.contrast.published(finding.answer, finding.level or 0.95)
        share = finding.estimate + (published.value or 0.0)
        at_best = replace(finding.as_estimate(), low=share - published.high, high=share - published.low)
        is_open = stats.verdict(self.claim.kind, at_best, self._margin(finding)) is _OPEN
        return published.low < published.high and is_open

    def _about_missing(self, finding: Finding) -> str:
        unseen = sum(
            self.observed.missing(self.evidence, group, finding.basis).unseen for group in self.claim.groups
        )
        if unseen:
            return f"Finish the {unseen:,} {self.evidence.noun} that are pending or unrated."
        if finding.basis is Basis.CORRECTED and (doubts := self.evidence.own_doubts):
            rows, noun = np.concatenate(self.contrast.rows), self.evidence.noun
            if late := int(doubts.unreached[rows].sum()):
                return f"People's sample was drawn without {wording.count(late, noun)}. Extend it (miscast rate)."
            if skipped := int(doubts.skipped[rows].sum()):
                return f"People's sample has no answer for {wording.count(skipped, noun)}. Have them rated."
        lost = (
            "failed or came back empty"
            if self.claim.question == OUTCOME
            else "were refused, empty, failed or unclear"
        )
        return f"Too many requests {lost}. More of the same will not help; fewer of those will."

    def _room(self, finding: Finding) -> float:
        """How wide each side's interval may be before the claim is open again, as a share."""
        size = abs(finding.estimate or 0.0)
        size = finding.estimate or 0.0 if self.claim.kind == "no_worse" else size
        room = size if self.claim.kind == "exceeds" else abs(size - self._margin(finding))
        return room / (1.0 if finding.answer else self.contrast.span) / math.sqrt(len(self.contrast.rows))


@lru_cache(maxsize=4096)
def _labels(half_width: float, items: int, level: float) -> int:
    """For the least favourable share, and a judge that is right nine times in ten."""
    return stats.labels_needed(0.5, max(half_width, 0.01), items, level=level) or items
