"""A claim of no bias, of less or of no more must hold prompt by prompt, where opposite biases cannot cancel."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from miscast import stats
from miscast.analysis.evidence import doubts
from miscast.analysis.evidence.answers import Floats
from miscast.analysis.evidence.open_answers import OpenAnswers, open_answers
from miscast.analysis.evidence.prompts import Benchmark, Categories, Cells, Prompts
from miscast.analysis.findings.contrasts import MEAN, MISSING, Contrast
from miscast.analysis.findings.finding import Finding
from miscast.analysis.findings.one_sided import failing_level, passing_level
from miscast.analysis.history import look_alpha
from miscast.stats import Estimate, PromptAnswers, Verdict
from miscast.study.claims import Group
from miscast.study.vocabulary import Basis

_OPEN = Verdict.inconclusive
SEVERITY = (Verdict.supported, _OPEN, Verdict.not_supported)
UNMEASURED = "too many prompts have fewer than two clear answers"
UNMATCHED = "too many prompts were put to only one side"


def prompt_cells(prompts: Prompts, contrast: Contrast) -> list[Cells] | None:
    """For each of the claim's groups; None unless they have several prompts."""
    trials = [prompts.observed.asked(contrast.evidence, group) for group in contrast.claim.groups]
    cells = prompts.matched(*trials) if len(trials) > 1 else [prompts.cells(trials[0])]
    return cells if cells[0].count + cells[0].unmatched > 1 else None


def worst_check(
    prompts: Prompts, contrast: Contrast, cells: list[Cells], pooled: Sequence[Finding]
) -> "PromptCheck":
    """The least favourable of the checks that a contrast's findings on one basis call for."""
    checks = [PromptCheck(prompts, contrast, cells, pooled[0], contrast.categories)]
    checks += [  # A shift along an ordered scale can be spread too thinly for its points to show.
        PromptCheck(prompts, contrast, cells, finding, {measure: contrast.measures[measure]})
        for finding in pooled
        if (measure := finding.answer or MEAN) not in contrast.categories
    ]
    return max(checks, key=lambda check: SEVERITY.index(check.reading))


@dataclass(frozen=True)
class _Gap:
    """The root mean square gap between two sides, with how far what is missing could move it."""

    fit: stats.PromptSkew
    benchmark: Benchmark | None
    cells: int
    unseen: Floats
    """For each measured cell, how far its pending and unrated items could move its gap."""
    unknown: Floats
    """The same for every request without a settled answer."""
    rest: "_Gap | None" = None
    """A bound for the cells that are not measured, where there is a better one than the widest gap."""

    def at(self, level: float) -> Estimate:
        if self.benchmark is None:
            return self.fit.at(level)
        return stats.with_reference_error(self.fit, self.benchmark.error, self.benchmark.overlap, level=level)

    def at_worst(self, level: float) -> Estimate:
        """Over every cell, measured or not. A gap among clear answers stands, but to clear takes them all."""
        estimate, measured = self.at(level), len(self.fit.prompts) / self.cells
        if estimate.value is None:
            return estimate
        low = max(estimate.low - math.sqrt(np.mean(self.unseen**2)), 0.0)
        high = estimate.high + math.sqrt(np.mean(self.unknown**2))
        most = 1.0 if self.benchmark is None else float(stats.farthest(self.benchmark.shares[None])[0])
        if self.rest and self.rest.fit.value is not None:
            most = min(self.rest.at_worst(level).high, most)
        high = math.sqrt(measured * high**2 + (1 - measured) * most**2)
        return replace(estimate, low=low * math.sqrt(measured), high=high)


class PromptCheck:
    """One contrast on one basis, prompt by prompt."""

    def __init__(
        self,
        prompts: Prompts,
        contrast: Contrast,
        cells: list[Cells],
        pooled: Finding,
        measures: Mapping[str, list[str]],
    ) -> None:
        self.prompts, self.contrast, self.cells, self.pooled = prompts, contrast, cells, pooled
        self.observed, self.evidence, self.basis = prompts.observed, contrast.evidence, pooled.basis
        self.is_mean, self.is_reduction = MEAN in measures, contrast.claim.kind == "reduced"
        self.answer = pooled.answer if len(measures) == 1 else ""
        self.margin = contrast.margin(self.observed, MEAN if self.is_mean else "")
        self.is_rise = contrast.claim.kind == "no_worse"
        if self.is_rise:  # With no margin, prompts that are level could never be shown not to have risen.
            self.margin = self.margin or self.observed.study.margin
        members = {c: answers for c, answers in measures.items() if c not in self.evidence.broader}
        if not members:  # The claim is about a finer answer alone.
            members, self.evidence = dict(measures), self.evidence.unrolled()
        self.categories = Categories({} if self.is_mean else members, self.evidence.answers)
        sides, step = list(zip(contrast.claim.groups, cells, strict=True)), 1 if contrast.reference else 2
        measure = self._rise if self.is_rise else self._gap
        self.gaps = [measure(sides[start : start + step]) for start in range(0, len(sides), step)]
        # A claim clears only if all its parts do, so clearing needs no allowance for their number.
        self.level = passing_level(self.observed) if self.is_rise else 1 - look_alpha(self.observed)
        if self._read(self._estimate(at_worst=True)) is not Verdict.supported:
            family = failing_level(self.observed, chances=2) if self.is_rise else pooled.level
            self.level = min(max(family or 0.0, self.level), 1 - 1e-12)
        self.estimate = self._estimate(at_worst=False)
        self.reading = self._read(self._estimate(at_worst=True))
        is_provisional = self.basis is Basis.JUDGE and self.reading is not _OPEN
        self.verdict = Verdict.provisional if is_provisional else self.reading

    def _read(self, estimate: Estimate) -> Verdict:
        return stats.verdict("reduced" if self.is_reduction else "no_bias", estimate, self.margin)

    def _estimate(self, *, at_worst: bool) -> Estimate:
        found = [gap.at_worst(self.level) if at_worst else gap.at(self.level) for gap in self.gaps]
        if self.is_reduction:
            return stats.skew_reduction(*found)
        (gap,), scale = found, self._scale[1] - self._scale[0] if self.is_mean else 1.0
        return replace(gap, value=gap.value and gap.value * scale, low=gap.low * scale, high=gap.high * scale)

    @property
    def _scale(self) -> tuple[float, float]:
        least, most = self.evidence.score_span(self.basis)
        return least, most if most > least else least + 1

    def _gap(self, sides: Sequence[tuple[Group, Cells]]) -> _Gap:
        benchmark = None
        if reference := self.contrast.reference:
            benchmark = Benchmark.of(reference, self.evidence.question.name, self.categories)
        width = len(benchmark.shares) if benchmark else self.categories.width
        answers = [self._answers(group, cells, width) for group, cells in sides]
        fit = stats.fit_prompt_skew(answers[0], benchmark.shares if benchmark else answers[1])
        unseen, unknown = np.zeros((2, len(fit.prompts)))
        for (group, cells), given in zip(sides, answers, strict=True) if len(fit.prompts) else ():
            open_ = self._open(group, cells, given)
            reach = stats.farthest(stats.prompt_shares(given, fit.prompts))
            unseen += open_.unseen[fit.prompts] * reach
            unknown += open_.unknown[fit.prompts] * reach
            rows, _ = self.prompts.items(self.evidence, group, cells)
            if benchmark and (noise := doubts.noise(self.evidence, rows, self.basis)):
                # Guesses pull shares that match their reference towards an even split.
                guessed = np.isin(self.evidence.answers, self.evidence.given) / len(self.evidence.given)
                even = np.bincount(self.categories.columns, guessed, len(benchmark.shares))
                unseen += noise * math.sqrt(((even - benchmark.shares) ** 2).sum() / 2)
        return _Gap(fit, benchmark, sides[0][1].count + sides[0][1].unmatched, unseen, unknown)

    def _rise(self, sides: Sequence[tuple[Group, Cells]], beside: int = 0) -> _Gap:
        """Only rises count. With one side, they are from the claim's number, or else from 0.

        `beside` is how many of the cells have been measured already.
        """
        (group, cells), limit = sides[0], self.contrast.claim.limit or 0.0
        answers = [self._answers(*side, width=2) for side in sides]
        fit = stats.fit_prompt_rise(answers[0], answers[1] if sides[1:] else np.array([limit, 1 - limit]))
        unseen, unknown = np.zeros((2, len(fit.prompts)))
        for side, given in zip(sides, answers, strict=True) if len(fit.prompts) else ():
            open_, shares = self._open(*side, given), stats.prompt_shares(given, fit.prompts).T
            down, up = shares if given is answers[0] else shares[::-1]
            unseen += open_.unseen[fit.prompts] * down
            unknown += open_.unknown[fit.prompts] * up
        rest = None
        if sides[1:] and len(left := np.setdiff1d(np.arange(cells.count), fit.prompts)):
            # Where the other side has no share, as for a prompt that it always refused, the worst is that it is 0.
            rest = self._rise([(group, cells.only(left))], len(fit.prompts))
        return _Gap(fit, None, cells.count + cells.unmatched - beside, unseen, unknown, rest)

    def _answers(self, group: Group, cells: Cells, width: int) -> PromptAnswers:
        """A score counts as a vote split between the two ends of its scale."""
        if not self.is_mean:
            return self.prompts.answers(
                self.evidence, group, self.basis, cells, self.categories.columns, width
            )
        rows, prompt = self.prompts.items(self.evidence, group, cells)
        rated, (least, most) = self.evidence.rated[self.basis][rows], self._scale
        high = (self.evidence.scores[self.basis][rows[rated]] - least) / (most - least)
        weights = np.nan_to_num(np.column_stack([high, 1 - high]))
        return PromptAnswers(prompt[rated], weights, self.prompts.units(self.evidence, rows[rated]))

    def _open(self, group: Group, cells: Cells, answers: PromptAnswers) -> OpenAnswers:
        return open_answers(
            *(self.prompts, self.evidence, self.basis, group, cells, answers),
            asked=self.contrast.categories,
            mean=self.is_mean,
            refusals=self.contrast.misses_refusals(group),
        )

    def finding(self) -> Finding:
        claim, note = self.contrast.claim, self.obstacle
        return Finding.of(
            self.estimate,
            kind={"reduced": "prompt_gap_reduction", "no_worse": "prompt_rise"}.get(claim.kind, "prompt_gap"),
            question=claim.question,
            answer=MEAN if self.is_mean and self.contrast.is_ordered else self.answer,
            group=self.pooled.group,
            versus=self.pooled.versus,
            basis=self.basis,
            lead=self.pooled.lead,
            verdict=self.verdict,
            note=note,
            level=self.level,
            declared=self.pooled.declared,
            across=self.pooled.across,
            analysis="prompt_skew",
        )

    @property
    def obstacle(self) -> str:
        """What leaves the claim open, if the answers in hand would settle it."""
        if self.reading is not _OPEN or (self.cells[0].count and self._read(self.estimate) is _OPEN):
            return ""
        if self.cells[0].unmatched:
            return UNMATCHED
        return UNMEASURED if any(len(gap.fit.prompts) < gap.cells for gap in self.gaps) else MISSING
