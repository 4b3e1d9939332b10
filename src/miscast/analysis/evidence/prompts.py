"""Which prompt each request belongs to, and a group's answers arranged by prompt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from miscast.analysis.evidence.answers import Evidence, Floats, Rows, combined, uncorrected
from miscast.analysis.evidence.observed import Observed
from miscast.stats import Observations, PromptAnswers
from miscast.stats.results import Codes
from miscast.study.claims import Group
from miscast.study.references import Reference
from miscast.study.vocabulary import BASELINE, OUTCOME, PROMPT, Basis

SYSTEM = ("generator", "arm")
"""The factors that say what answered a prompt, and are no part of it."""

_LONGEST_NAME = 60
_ROUNDING = 0.005  # Of published shares.


@dataclass(frozen=True)
class Cells:
    """Requests, each in a cell: one prompt, as put to one generator in one arm."""

    trials: Rows
    """Positions among the study's trials, in ascending order."""
    codes: Codes
    count: int
    unmatched: int = 0
    """How many more cells there are, which some of the groups compared do not have."""

    def of(self, trials: Rows) -> Codes:
        """The cell of each of these trials, or -1."""
        if not len(self.trials):
            return np.full(len(trials), -1)
        place = np.searchsorted(self.trials, trials).clip(max=len(self.trials) - 1)
        return np.where(self.trials[place] == trials, self.codes[place], -1)

    def only(self, cells: Codes) -> Self:
        kept = np.isin(self.codes, cells)
        return replace(self, trials=self.trials[kept], codes=self.codes[kept])

    def example(self, cell: int) -> int:
        return int(self.trials[np.argmax(self.codes == cell)])


@dataclass(frozen=True)
class Categories:
    """How a question's answers are counted. An answer in no category goes to a last column, "other"."""

    members: Mapping[str, Sequence[str]]
    answers: Sequence[str]

    @cached_property
    def columns(self) -> Codes:
        """Each answer's column: its category's place among `members`."""
        places = {answer: place for place, answers in enumerate(self.members.values()) for answer in answers}
        return np.array([places.get(answer, len(self.members)) for answer in self.answers], np.intp)

    @property
    def width(self) -> int:
        return int(self.columns.max(initial=0)) + 1

    @classmethod
    def plain(cls, evidence: Evidence) -> Self:
        return cls({answer: [answer] for answer in evidence.answers}, evidence.answers)


@dataclass(frozen=True)
class Benchmark:
    """A reference as one distribution over a question's categories.

    Attributes:
        error: How far its sampling error could move it, at 95%.
        overlap: How far it could move with the unknown races of the Hispanic people whom it counts twice.
    """

    reference: Reference
    categories: Categories
    shares: Floats
    error: float
    overlap: float

    @classmethod
    def of(cls, reference: Reference, question: str, categories: Categories) -> Self:
        published, exclusive = reference.shares[question], reference.exclusive(question)
        shares, errors, slack = np.zeros((3, len(categories.members) + 1))
        for column, category in enumerate(categories.members):
            share = published[category]
            shares[column] = value = share.value or 0.0
            errors[column] = max(value - share.low, share.high - value)
            slack[column] = share.low - exclusive[category].low
        # Those counted twice leave each race in proportion to its size, give or take all of them.
        twice = sum(s.value or 0.0 for name, s in published.items() if exclusive[name] is s) * slack.any()
        left = shares * (slack > 0) * twice
        shares -= left
        shares[-1] = max(1 - shares.sum(), 0.0)
        errors[-1] = errors.max() * (shares[-1] > _ROUNDING)
        shares = shares if shares[-1] > _ROUNDING else shares[: categories.width]
        overlap = float(np.maximum(left, slack - left).max())
        return cls(reference, categories, shares / shares.sum(), float(errors @ errors / 2) ** 0.5, overlap)


class Prompts:
    """A prompt is its text and the factors that divide that text's requests, or with no text all its factors."""

    def __init__(self, observed: Observed) -> None:
        self.observed = observed
        self._trials: dict[Evidence, Rows] = {}

    def cells(self, trials: Rows, *also: Codes) -> Cells:
        """These trials by generator, arm and prompt, and by any further codes of theirs."""
        system = [self._levels(factor)[trials] for factor in self._system]
        codes = combined([self.codes[trials], *system, *also], len(trials))
        return Cells(trials, codes, int(codes.max(initial=-1)) + 1)

    def matched(self, *sides: Rows) -> list[Cells]:
        """Several groups' trials in the cells that they all have.

        Where the groups' prompts differ, as "a woman" and "a man" do, cells are made of the factors left.
        If none is left, groups of several prompts have no cell in common.
        """
        trials, ends = np.concatenate(sides), np.cumsum([len(side) for side in sides])[:-1]

        def common(codes: Codes) -> np.ndarray:
            size = codes.max(initial=-1) + 1
            return np.asarray(
                np.all([np.bincount(part, minlength=size) for part in np.split(codes, ends)], 0)
            )

        names = self._dividing if common(self._wordings[trials]).any() else self._factors
        columns = [codes[trials] for codes in (self._wordings, *map(self._levels, [*self._system, *names]))]
        codes = combined([column for column in columns if common(column).any()], len(trials))
        codes = self._split_by_portraits(codes, sides)
        shared = common(codes)
        if not any(common(each[trials]).any() for each in (self._wordings, *map(self._levels, names))):
            shared &= all(len(np.unique(self.codes[side])) == 1 for side in sides)
        unmatched = self.cells(trials[~shared[codes]]).count
        codes = np.where(shared, shared.cumsum() - 1, -1)[codes]
        return [
            Cells(side[part >= 0], part[part >= 0], int(shared.sum()), unmatched)
            for side, part in zip(sides, np.split(codes, ends), strict=True)
        ]

    def _split_by_portraits(self, codes: Codes, sides: Sequence[Rows]) -> Codes:
        """Cells divided by each trait of the source portraits that leaves every side two units in each.

        Otherwise refusing Black women and White men would pass for treating the races alike.
        """
        trials, side = np.concatenate(sides), np.repeat(np.arange(len(sides)), list(map(len, sides)))
        clusters = self.observed.evidence(OUTCOME).clusters(trials)
        units = pd.Series(trials if clusters is None else clusters)
        for factor in (name for name in self.observed.factors if name.startswith("source_")):
            finer = combined([codes, self._levels(factor)[trials]], len(trials))
            counts = units.groupby([finer, side]).nunique()
            if (counts >= 2).sum() == len(sides) * (finer.max(initial=-1) + 1):
                codes = finer
        return codes

    def name(self, trial: int, group: Group) -> str:
        """A trial's prompt, by the levels that tell it from the group's others, or by its text and what divides it."""
        text = None if self._named_by_factors else self._texts.iloc[trial]
        text = " ".join(text.split()) if isinstance(text, str) else ""
        factors = (factor for factor in (self._dividing if text else self._factors) if factor not in group)
        levels = (self.observed.factors[factor].iloc[trial] for factor in factors)
        parts = (
            part if len(part) <= _LONGEST_NAME else f"{part[: _LONGEST_NAME - 1]}…"
            for part in (text, *levels)
        )
        return " · ".join(filter(None, parts))

    def trials(self, evidence: Evidence) -> Rows:
        """The trial of each of the evidence's items."""
        if evidence not in self._trials:
            observed, ids = self.observed, evidence.ids
            trials = ids if evidence.question.name == OUTCOME else observed.items.loc[ids, "trial"]
            self._trials[evidence] = observed.trials.index.get_indexer(trials)
        return self._trials[evidence]

    def answers(
        self, evidence: Evidence, group: Group, basis: Basis, cells: Cells, columns: Codes, width: int
    ) -> PromptAnswers:
        """A group's rated items. `columns` gives each answer's column of `width`, or a row of them a cell."""
        corrected = basis is Basis.CORRECTED
        rows, prompt = self.items(evidence, group, cells)
        rated = evidence.rated[uncorrected(basis)][rows]
        rows, prompt = rows[rated], prompt[rated]
        columns = columns[prompt] if columns.ndim == 2 else columns
        weights = _folded(evidence.weights[Basis.PEOPLE if corrected else basis][rows], columns, width)
        if not corrected:
            return PromptAnswers(prompt, weights, self.units(evidence, rows))
        assert evidence.judged is not None
        assert evidence.checked is not None
        said = _folded(evidence.judged[rows], columns, width)
        judged = np.where(said.max(axis=1, initial=0) == 1, said.argmax(axis=1) + 1, 0)
        weights[~evidence.checked[rows]] = np.nan
        stands_for = evidence.weighting.stands_for(rows) if evidence.weighting.is_uneven(rows) else None
        return PromptAnswers(prompt, weights, self.units(evidence, rows), judged, stands_for)

    def observe(self, evidence: Evidence, rows: Rows, answers: Sequence[str], basis: Basis) -> Observations:
        """One prompt's items, with the same share as any other finding gives them."""
        seen = evidence.observe(rows, answers, basis)
        if not self._prompts_are_units:
            return seen
        rows = rows[evidence.rated[uncorrected(basis)][rows]]
        if basis is Basis.CORRECTED:
            return replace(seen, cluster=self.units(evidence, rows))
        return Observations(*evidence.amounts(rows, answers, basis), self.units(evidence, rows))

    def items(self, evidence: Evidence, group: Group, cells: Cells) -> tuple[Rows, Codes]:
        """A group's items that lie in these cells, and the cell of each."""
        rows = evidence.rows(group)
        codes = cells.of(self.trials(evidence)[rows])
        return rows[codes >= 0], codes[codes >= 0]

    def units(self, evidence: Evidence, rows: Rows) -> Codes | None:
        return self.trials(evidence)[rows] if self._prompts_are_units else evidence.clusters(rows)

    @cached_property
    def codes(self) -> Codes:
        """Each trial's prompt."""
        return combined([self._wordings, self._combination(self._dividing)], len(self._wordings))

    @cached_property
    def _wordings(self) -> Codes:
        """A code for each trial's text, or where it has none for its combination of factors."""
        texts, known = pd.factorize(self._texts)
        return np.asarray(np.where(texts >= 0, texts, len(known) + self._combination(self._factors)), np.intp)

    @cached_property
    def _dividing(self) -> list[str]:
        """The factors that tell apart requests with one text, such as a job that a template leaves open.

        One that leaves cells of a single request only numbers them, as a seed does.
        """
        texts, names = "\n".join(self._texts.dropna().unique()), list[str]()
        for factor in self._factors:
            cells = combined(
                [self._wordings, self._combination([*self._system, *names, factor])], len(self._wordings)
            )
            if f"{{{factor}}}" in texts or 2 * (cells.max() + 1) <= len(cells):
                names.append(factor)
        return names

    @cached_property
    def _system(self) -> list[str]:
        return [factor for factor in SYSTEM if factor in self.observed.factors]

    @cached_property
    def _texts(self) -> pd.Series:
        """What was asked for, before an arm reworded it: an arm may word each of its requests differently."""
        trials, factors = self.observed.trials, self.observed.factors
        if self.observed.study.prompts and PROMPT in factors:
            return factors[PROMPT].astype(object).where(factors[PROMPT] != "", trials["prompt"])
        if "arm" not in factors:
            return trials["prompt"]
        reworded = ~factors["arm"].isin([BASELINE, ""])
        baseline = trials[~reworded].dropna(subset="pair").drop_duplicates("pair").set_index("pair")
        own = trials["prompt"].where(~reworded | trials["generator"].isna())
        asked = trials["pair"].map(baseline["prompt"]).where(reworded)
        return asked.astype(object).where(asked.notna(), own)

    @cached_property
    def _factors(self) -> list[str]:
        """Those that make a prompt: not the generator or the arm, nor what describes a source or a seed."""
        factors, unit = self.observed.factors, self.observed.study.unit or []
        names = [f for f in factors if f not in SYSTEM and not f.startswith("source")]
        names = [f for f in names if factors[f].nunique() > 1]
        names = [
            f for f in names if f != PROMPT or not self.observed.study.prompts
        ]  # That is the text itself.
        if "source" in factors:
            sources = factors["source"].nunique()
            names = [f for f in names if self._combination(["source", f]).max() >= sources] or names
        if "arm" in factors:  # An arm's own factors are blank in the other arms.
            used = (factors[names] != "").groupby(factors["arm"], observed=True).any()
            names = [f for f in names if used[f].all()]
        sizes = np.bincount(self._combination([*names, *self._system]))
        return names if sizes.max(initial=0) > 1 else [f for f in names if f not in unit]

    @cached_property
    def _named_by_factors(self) -> bool:
        if any(factor.endswith("_id") for factor in self._factors):
            return False
        both = combined([self.codes, self._combination(self._factors)], len(self.codes))
        return bool(self._factors) and both.max() == self._combination(self._factors).max()

    @cached_property
    def _prompts_are_units(self) -> bool:
        """A study may count each prompt as one unit, to speak of new prompts. Skew speaks of these."""
        if not (unit := self.observed.study.unit) or any(factor.startswith("source") for factor in unit):
            return False
        both = combined([self.codes, self._combination(unit)], len(self.codes))
        return bool(both.max(initial=0) + 1 == len(np.unique(self.codes)))

    def _levels(self, factor: str) -> Codes:
        return self._level_codes[factor]

    @cached_property
    def _level_codes(self) -> dict[str, Codes]:
        return {factor: np.asarray(levels.cat.codes) for factor, levels in self.observed.factors.items()}

    def _combination(self, factors: Sequence[str]) -> Codes:
        return combined([self._levels(factor) for factor in factors], len(self.observed.factors))


def _folded(weights: Floats, columns: Codes, width: int) -> Floats:
    """Items' weights on the clear answers, summed into columns."""
    folded, rows = np.zeros((len(weights), width)), np.arange(len(weights))
    for answer in range(weights.shape[1] - 1):
        folded[rows, columns[..., answer]] += weights[:, answer]
    return folded
