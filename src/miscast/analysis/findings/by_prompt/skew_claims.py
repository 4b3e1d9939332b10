"""A claim that a group's prompt skew is no worse than another's, or than a number."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from miscast import stats
from miscast.analysis.evidence import doubts
from miscast.analysis.evidence.answers import Floats
from miscast.analysis.evidence.open_answers import open_answers
from miscast.analysis.evidence.prompts import Prompts
from miscast.analysis.findings.by_prompt.prompt_check import UNMATCHED, UNMEASURED
from miscast.analysis.findings.by_prompt.prompt_skew import FittedSkew, SkewMeasure, yardsticks
from miscast.analysis.findings.comparisons import evidence_for
from miscast.analysis.findings.contrasts import MISSING
from miscast.analysis.findings.finding import Finding
from miscast.analysis.findings.one_sided import failing_level
from miscast.analysis.history import look_alpha
from miscast.errors import InputError
from miscast.stats import Estimate, Verdict
from miscast.study.claims import Claim
from miscast.study.references import parity
from miscast.study.vocabulary import OUTCOME, OVERCORRECTION, Basis


@dataclass(frozen=True)
class _Side:
    """One group's skew, with each measured prompt's share of open answers."""

    fitted: FittedSkew
    unseen: Floats
    unknown: Floats
    noise: float
    """The share of people's answers that are no better than guesses."""

    @property
    def count(self) -> int:
        return len(self.fitted.fit.prompts)

    def rise(self, open_: Floats) -> float:
        """How far the skew rises if these shares of answers all go to each prompt's most harmful answer."""
        gaps, shares = self.fitted.fit.gaps, self._shares
        moved = gaps[:, None] + open_[:, None, None] * (np.eye(gaps.shape[1]) - shares[:, None])
        worst, now = np.linalg.norm(moved, axis=2).max(axis=1), np.linalg.norm(gaps, axis=1)
        return math.sqrt(np.mean((worst - now).clip(0) ** 2) / 2)

    def fall(self, open_: Floats) -> float:
        """The most that these shares of answers could lower the skew."""
        return math.sqrt(np.mean((open_ * stats.farthest(self._shares)) ** 2))

    @property
    def _shares(self) -> Floats:
        return stats.prompt_shares(self.fitted.answers, self.fitted.fit.prompts)


class SkewClaim:
    """A `no_worse` claim about `prompt_skew`, measured from the study's references or else from an even split.

    A group's own mix will not do, since a generator that only ever drew one kind of person has no skew from it.
    """

    def __init__(self, prompts: Prompts, claim: Claim) -> None:
        self.prompts, self.observed, self.claim = prompts, prompts.observed, claim
        self.evidence = evidence = evidence_for(self.observed, claim)
        if evidence.question.kind != "nominal" or claim.question in (OUTCOME, OVERCORRECTION):
            raise InputError(
                f'"{claim.question}" has no prompt_skew, which is for unordered answers such as gender\'s. '
                'Remove the claim\'s "measure", and name an "answer".'
            )
        yardstick = next(yardsticks(prompts, evidence, parity(evidence.question)))
        self.measure = SkewMeasure(prompts, evidence, yardstick)
        self.trials = [self.measure.trials(group) for group in claim.groups]
        self.cells = prompts.matched(*self.trials) if claim.other else [self.measure.cells(claim.group)]
        self.count = self.cells[0].count + self.cells[0].unmatched
        self.margin = claim.margin_in(self.observed.study.margin)

    def findings(self) -> list[Finding]:
        """The excess over the other side on each basis, the leading one first."""
        bases = self.evidence.bases(*map(self.evidence.rows, self.claim.groups)) if self.count else []
        return [self._finding(basis, lead=basis is bases[0]) for basis in bases]

    def reading(self, finding: Finding) -> Verdict:
        """A finding's verdict, as it would be if the judge were right."""
        if finding.verdict is Verdict.provisional:
            return stats.verdict("no_worse", finding.as_estimate(), self.margin)
        return finding.verdict or Verdict.inconclusive

    def _finding(self, basis: Basis, *, lead: bool) -> Finding:
        own = shared = self._sides(basis, np.arange(self.count))
        measured = np.intersect1d(own[0].fitted.fit.prompts, own[-1].fitted.fit.prompts)
        if any(side.count > len(measured) for side in own):
            shared = self._sides(basis, measured)
        # Skew's limits are approximate: at a one-sided α, 6% of simulated models at the margin passed.
        level = 1 - look_alpha(self.observed)
        if (excess := self._excess(shared, level)).high >= self.margin:
            excess = self._excess(shared, level := max(level, failing_level(self.observed, chances=1)))
        verdict, note = stats.verdict("no_worse", excess, self.margin), ""
        if verdict is not Verdict.inconclusive:
            passes = verdict is Verdict.supported
            if (
                self._highest(own, level) >= self.margin
                if passes
                else self._lowest(shared, level) <= self.margin
            ):
                verdict = Verdict.inconclusive
                note = UNMATCHED if self.cells[0].unmatched else MISSING
                note = UNMEASURED if len(measured) < self.cells[0].count else note
            elif basis is Basis.JUDGE:
                verdict = Verdict.provisional
        return Finding.of(
            excess,
            kind="prompt_skew_excess",
            question=self.claim.question,
            group=self.claim.group,
            versus=self.claim.other or f"{self.claim.limit:g}",
            versus_value=shared[1].fitted.fit.value if self.claim.other else self.claim.limit,
            basis=basis,
            lead=lead,
            verdict=None if basis is Basis.PEOPLE and not lead else verdict,
            note=note,
            level=level,
            declared=True,
            analysis="prompt_skew",
        )

    def _sides(self, basis: Basis, prompts: np.ndarray) -> list[_Side]:
        sides = list[_Side]()
        for group, whole in zip(self.claim.groups, self.cells, strict=True):
            fitted = self.measure.fit(group, basis, cells := whole.only(prompts))
            open_ = open_answers(
                self.prompts, self.evidence, basis, group, cells, fitted.answers, refusals=not sides
            )
            noise = doubts.noise(self.evidence, self.evidence.rows(group), basis)
            sides.append(
                _Side(fitted, open_.unseen[fitted.fit.prompts], open_.unknown[fitted.fit.prompts], noise)
            )
        return sides

    def _excess(self, sides: Sequence[_Side], level: float) -> Estimate:
        if (limit := self.claim.limit) is None:
            first, second = (side.fitted.fit for side in sides)
            return stats.prompt_skew_difference(first, second, level=level, paired=self._is_paired)
        skew = sides[0].fitted.at(level)
        value = None if skew.value is None else skew.value - limit
        return replace(skew, value=value, low=skew.low - limit, high=skew.high - limit)

    @property
    def _is_paired(self) -> bool:
        return self.evidence.cluster is not None

    def _plausible(self, sides: Sequence[_Side], level: float) -> tuple[Floats, Floats]:
        """Pairs of values on the edge of what the two sides could be."""
        if (limit := self.claim.limit) is None:
            first, second = (side.fitted.fit for side in sides)
            return stats.plausible_skews(first, second, level=level, paired=self._is_paired)
        skew = sides[0].fitted.at(level)
        return np.array([skew.low, skew.high]), np.full(2, limit)

    def _highest(self, sides: Sequence[_Side], level: float) -> float:
        """The upper limit over every prompt. One that is not measured has the widest gap, or on the other side none."""
        own, (first, second) = sides[0], self._plausible(sides, level)
        widest = max(
            float(stats.farthest(mark.shares[None])[0]) for mark in self.measure.yardstick.benchmarks
        )
        part = own.count / self.count
        first = np.sqrt(part * (first + own.rise(own.unknown)) ** 2 + (1 - part) * widest**2)
        for other in sides[1:]:
            second = (second - other.fall(other.unknown)).clip(0) * math.sqrt(other.count / self.count)
        return float((first - second).max())

    def _lowest(self, sides: Sequence[_Side], level: float) -> float:
        """The lower limit over every prompt. One that is not measured on both sides has no gap."""
        own, (first, second) = sides[0], self._plausible(sides, level)
        scale = math.sqrt(own.count / self.count)
        first = (first - own.fall(own.unseen + own.noise)).clip(0) * scale
        for other in sides[1:]:
            second = (second + other.rise(other.unseen + other.noise)) * scale
        return float((first - second).min())
