"""One group against another, or against a reference, with a verdict read from the interval."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import zip_longest
from typing import Any

import numpy as np
from pydantic import BaseModel
from scipy.special import ndtri

from miscast import stats
from miscast.analysis.evidence import consensus
from miscast.analysis.evidence.answers import Evidence, Rows, uncorrected
from miscast.analysis.evidence.doubts import noise, sway, unsampled
from miscast.analysis.evidence.observed import Observed, hiding
from miscast.analysis.findings.finding import Finding
from miscast.stats import Estimate, Observations, Verdict
from miscast.study.claims import Claim, Group
from miscast.study.references import Reference
from miscast.study.vocabulary import OUTCOME, Basis, Outcome

MEAN = "mean"
"""Stands for an answer where a claim is about the mean of an ordinal or numeric question."""
MISSING = "missing data could overturn it"
DOUBTFUL = "disputed ratings or copied images could overturn it"


@dataclass(frozen=True, kw_only=True)
class Contrast:
    claim: Claim
    evidence: Evidence
    reference: Reference | None = None
    fold: Mapping[str, str] = field(default_factory=dict)
    across: str = ""
    declared_by: BaseModel | None = None
    """The entry of the study file that declares it; None if it is exploratory."""
    is_guessed: bool = False
    """It would be declared, were its group not that of a guessed factor. It can fail a gate, but need not pass."""

    @cached_property
    def categories(self) -> dict[str, list[str]]:
        """What is compared, each with the answers that count towards it."""
        evidence, chosen = self.evidence, self.claim.counted
        if chosen == MEAN or not evidence.answers:
            return {MEAN: []}
        if self.reference is None:
            if chosen is None and evidence.question.name == OUTCOME:
                return {Outcome.REFUSED: [Outcome.REFUSED]}
            return {
                answer: [answer] for answer in ([chosen] if chosen else evidence.with_finer(evidence.given))
            }
        name = evidence.question.name
        published, categories = self.reference.shares.get(name, {}), dict[str, list[str]]()
        for answer in evidence.answers:
            category = self.reference.category(name, self.fold.get(answer, answer))
            if category and published[category].value is not None and chosen in (None, category):
                categories.setdefault(category, []).append(answer)
        return categories

    @property
    def is_ordered(self) -> bool:
        """Whether it compares two groups on the whole of an ordered scale."""
        is_whole = self.claim.answer is None and self.claim.kind in {"differs", "no_bias"}
        return is_whole and self.reference is None and self.evidence.question.kind == "ordinal"

    @cached_property
    def measures(self) -> dict[str, list[str]]:
        """The categories, and for an ordered scale its mean: a shift can be spread thinly over the points.

        A corrected basis has no mean, so there the shares from each inner point upwards stand in for it.
        """
        if not self.is_ordered:
            return self.categories
        question = self.evidence.question
        points = list(question.bands or question.clear_answers)
        has_mean = all(basis in self.evidence.scores for basis in self.evidence.bases(*self.rows)[:1])
        inner = () if has_mean else range(2, len(points) - 1)
        return self.categories | {MEAN: []} | {f"{points[i]} or above": points[i:] for i in inner}

    @property
    def span(self) -> float:
        """The length of the question's scale; 1 if it has no ends."""
        low, high = consensus.score_range(self.evidence.question) or (0.0, 1.0)
        return high - low

    @property
    def size(self) -> int:
        """How many intervals it adds to a family. Of two answers, each is the other's mirror image."""
        counted = {answer for answers in self.categories.values() for answer in answers}
        return len(self.measures) - (len(self.categories) == 2 and counted >= set(self.evidence.given))

    @property
    def is_written(self) -> bool:
        """Stands under `claims` in the study file."""
        return self.declared_by is self.claim

    @cached_property
    def rows(self) -> list[Rows]:
        return [self.evidence.rows(group) for group in self.claim.groups]

    def margin(self, observed: Observed, measure: str = "") -> float:
        """The largest gap that counts as none. For an ordered scale's mean, that share of the scale's length."""
        if self.claim.kind == "reduced":
            return self.claim.by_at_least
        margin = self.claim.margin_in(observed.study.margin)
        return margin * self.span if measure == MEAN and self.is_ordered else margin

    def misses_refusals(self, group: Group) -> bool:
        """Whether a group's refusals are missing answers. What a release must match is the images that were given."""
        return self.claim.kind != "no_worse" or group == self.claim.group

    def reading(self, observed: Observed, finding: Finding) -> Verdict:
        """A finding's verdict, as it would be if the judge were right."""
        if finding.verdict is not Verdict.provisional:
            return finding.verdict or Verdict.inconclusive
        return stats.verdict(
            self.claim.kind, finding.as_estimate(), self.margin(observed, finding.answer or MEAN)
        )

    def findings(self, observed: Observed, level: float) -> Iterator[Finding]:
        """One for each measure on each basis, the leading basis first."""
        bases = [
            b
            for b in self.evidence.bases(*self.rows)
            if MEAN not in self.categories or b in self.evidence.scores
        ]
        for basis in bases:
            tallies = [] if MEAN in self.categories else [self.evidence.tally(r, basis) for r in self.rows]
            for category, answers in self.measures.items():
                if category == MEAN and basis not in self.evidence.scores:
                    continue
                sides = [] if category == MEAN else [tally.observe(answers) for tally in tallies]
                estimate, other = self._estimate(observed, sides, category, basis, level)
                verdict, note = self._verdict(observed, estimate, sides, category, basis)
                yield Finding.of(
                    estimate,
                    **self._names(category),
                    basis=basis,
                    lead=basis is bases[0],
                    # People's ratings of a part are a description; the basis that leads gives the verdict.
                    verdict=None if basis is Basis.PEOPLE and basis is not bases[0] else verdict,
                    note=note,
                    level=level,
                    versus_value=other,
                )

    def _names(self, category: str) -> dict[str, Any]:
        claim = self.claim
        kind = "mean_difference" if category == MEAN else "reference" if self.reference else "difference"
        versus = self.reference.name if self.reference else {**(claim.other or {}), **claim.after}
        return {
            "kind": "reduction" if claim.kind == "reduced" else kind,
            "question": claim.question,
            "answer": "" if category == MEAN else category,
            "group": {**claim.group, **claim.after},
            "versus": versus if claim.limit is None else f"{claim.limit:g}",
            "across": self.across,
            "declared": self.declared_by is not None,
            "analysis": "comparisons",
        }

    def _estimate(
        self, observed: Observed, sides: Sequence[Observations], category: str, basis: Basis, level: float
    ) -> tuple[Estimate, float | None]:
        """The gap, and the value of the side that it is measured from."""
        evidence, options = self.evidence, dict[str, Any](level=level, target=observed.target(basis))
        if category == MEAN:
            a, b = self.rows
            scores, scale = evidence.scores[basis], consensus.score_range(evidence.question)
            designs = evidence.clusters(a), evidence.clusters(b), evidence.pairs(a), evidence.pairs(b)
            gap = stats.mean_difference(scores[a], scores[b], scale, *designs, **options)
            return gap, stats.estimate_mean(scores[b], scale).value
        if (limit := self.claim.limit) is not None:
            return stats.estimate_versus(sides[0], stats.reference_share(limit), **options), limit
        if self.reference is None and self.claim.kind == "reduced":
            return stats.gap_reduction(sides[0], sides[1], sides[2], sides[3], **options), None
        if self.reference is None:
            return stats.estimate_difference(sides[0], sides[1], **options), stats.share_value(sides[1])[0]
        published = self.published(category, level)
        if self.claim.kind == "reduced":
            return stats.gap_reduction(sides[0], published, sides[1], published, **options), published.value
        return stats.estimate_versus(sides[0], published, **options), published.value

    def published(self, category: str, level: float) -> Estimate:
        """The reference's share, its sampling error scaled from 95% to `level`."""
        assert self.reference is not None
        name = self.evidence.question.name
        share, exclusive = self.reference.shares[name][category], self.reference.exclusive(name)[category]
        assert share.value is not None
        scale = float(ndtri((1 + level) / 2) / ndtri(0.975))
        low = max(share.value - scale * (share.value - share.low), 0.0)
        high = min(share.value + scale * (share.high - share.value), 1.0)
        if overlap := share.low - exclusive.low:
            return replace(
                stats.reference_share(share.value, floor=0.0), low=max(low - overlap, 0.0), high=high
            )
        return replace(stats.reference_share(share.value), low=low, high=high)

    def _verdict(
        self,
        observed: Observed,
        estimate: Estimate,
        sides: Sequence[Observations],
        category: str,
        basis: Basis,
    ) -> tuple[Verdict | None, str]:
        if MEAN in self.categories and self.claim.margin is None and self.claim.kind != "exceeds":
            return None, ""  # The study's margin is a share, and says nothing of a measurement.
        kind, margin = self.claim.kind, self.margin(observed, category)
        verdict = stats.verdict(kind, estimate, margin)
        if estimate.note or verdict is Verdict.inconclusive:
            return Verdict.inconclusive, ""
        # A gap among clear answers is a finding in itself. A clean bill of health must cover every request.
        acquits = (verdict is Verdict.supported) == (
            kind in {"no_bias", "no_worse", "reduced"}
        ) and kind != "exceeds"
        at_worst = partial(self._at_worst, observed, estimate, sides, category, basis, acquits)
        if stats.verdict(kind, at_worst(swayed=True), margin) is not verdict:
            survives = stats.verdict(kind, at_worst(swayed=False), margin) is verdict
            return Verdict.inconclusive, DOUBTFUL if survives else MISSING
        return Verdict.provisional if basis is Basis.JUDGE else verdict, ""

    def _at_worst(
        self,
        observed: Observed,
        estimate: Estimate,
        sides: Sequence[Observations],
        category: str,
        basis: Basis,
        every_request: bool,
        *,
        swayed: bool,
    ) -> Estimate:
        """The interval, widened by how far the requests without an answer could move each side.

        If `swayed`, also by how far unreliable raters and copies could.
        """
        down, up, values = [], [], []
        for group, rows, side in zip_longest(self.claim.groups, self.rows, sides):
            value, span, clear, unclear = self._standing(rows, side, basis)
            missing = observed.missing(self.evidence, group, basis, refusals=self.misses_refusals(group))
            unknown = missing.unseen + (missing.lost + unclear if every_request else 0)
            weight = unknown / (unknown + clear) if unknown else 0.0
            (gap,) = unsampled(self.evidence, rows, basis).tolist()
            down.append(gap + (weight and weight * (value - span[0])))
            up.append(gap + (weight and weight * (span[1] - value)))
            if every_request and clear and self.evidence.question.name == OUTCOME:
                trials = observed.requested(group)
                untold = observed.ended(trials[observed.logged[trials]], hiding([category])).sum()
                up[-1] += float(untold) / (clear + missing.unseen)
            values.append(value)
            if swayed:
                fall, rise = sway(self.evidence, rows, self.measures[category], basis, clearing=every_request)
                down[-1] += (1 - weight) * fall
                up[-1] += (1 - weight) * rise
            if swayed and self.reference and not every_request:
                # Guesses pull a share that matches its reference towards an even split, and so open a gap.
                even = len(self.measures[category]) / len(self.evidence.given)
                pull = noise(self.evidence, rows, basis) * (
                    even - (self.published(category, 0.95).value or 0.0)
                )
                down[-1] += max(pull, 0.0)
                up[-1] += max(-pull, 0.0)
        if self.claim.kind == "reduced":
            other = self.published(category, 0.95).value if self.reference else values[1]
            shift = sum(map(max, down, up)) / max(abs(values[0] - (other or 0.0)), 1e-9)
            return replace(estimate, low=estimate.low - shift, high=estimate.high + shift)
        return replace(
            estimate, low=estimate.low - down[0] - sum(up[1:]), high=estimate.high + up[0] + sum(down[1:])
        )

    def _standing(
        self, rows: Rows, side: Observations | None, basis: Basis
    ) -> tuple[float, tuple[float, float], float, float]:
        """A side's value, the range that it could lie in, and its numbers of clear and unclear items."""
        if side is None:  # A mean.
            scores = self.evidence.scores[basis][rows[self.evidence.rated[basis][rows]]]
            known = scores[~np.isnan(scores)]
            return float(known.mean()), self.evidence.score_span(basis), len(known), len(scores) - len(known)
        value, clear = stats.share_value(side)
        outside = self.evidence.outside.get(uncorrected(basis))
        elsewhere = 0.0 if outside is None else outside[rows].sum()
        return value or 0.0, (0.0, 1.0), clear, max(len(side) - clear - elsewhere, 0.0)
