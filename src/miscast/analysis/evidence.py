"""One question's answers, item by item, on every basis that there is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc

from miscast.stats import Observations
from miscast.study.claims import Group
from miscast.study.questions import Question
from miscast.study.vocabulary import UNCLEAR, Basis

Rows = NDArray[np.intp]
"""Positions among an `Evidence`'s items."""
Floats = NDArray[np.float64]

_YES, _OTHER, _UNSURE, _STRATA = 1, 0, 2, 3
_UNEVEN = 0.01


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    question: Question
    answers: Sequence[str]
    """The clear answers: the question's bands if it has any, then whatever else raters gave."""
    ids: pd.Index
    """The items, or for the question `outcome` the trials."""
    factors: pd.DataFrame
    weights: Mapping[Basis, Floats]
    """A row an item, a column an answer, and "unclear" last. A row sums to 1, or to 0 if it is unrated."""
    scores: Mapping[Basis, Floats] = field(default_factory=dict)
    """For an ordinal or numeric question, each item's mean rating; NaN if it has no clear one."""
    judged: Floats | None = None
    """The judges' weights before any adjudication, which is what people's ratings check."""
    checked: NDArray[np.bool_] | None = None
    """Drawn at random, and rated by people."""
    outside: Mapping[Basis, Floats] = field(default_factory=dict)
    """Where groups are themselves rated: how much of an item's "unclear" is only that it belongs to another."""
    cells: NDArray[np.intp]
    """The cell of the design that each item lies in."""
    cluster: NDArray[np.intp] | None = None
    pair: NDArray[np.intp] | None = None
    unit: str = "images"
    """What is independent, in the plural."""
    noun: str = "images"
    """What the items are, in the plural."""
    _groupings: dict[tuple[str, ...], dict[tuple[str, ...], Rows]] = field(default_factory=dict, init=False)

    @cached_property
    def given(self) -> list[str]:
        """The answers that anybody gave, or all of them if that is too few to compare."""
        totals = sum(weights.sum(axis=0) for weights in self.weights.values()) + np.zeros(
            len(self.answers) + 1
        )
        given = [answer for answer, total in zip(self.answers, totals, strict=False) if total]
        return given if len(given) > 1 else list(self.answers)

    def groups(self, factors: Sequence[str]) -> list[Group]:
        """The combinations of these factors' levels that have items, in order of first appearance."""
        names = tuple(sorted(factors))
        return [dict(zip(names, levels, strict=True)) for levels in self._grouped(names) if all(levels)]

    def rows(self, group: Group) -> Rows:
        names = tuple(sorted(group))
        return self._grouped(names).get(tuple(group[name] for name in names), np.empty(0, np.intp))

    def _grouped(self, names: tuple[str, ...]) -> dict[tuple[str, ...], Rows]:
        if names not in self._groupings:
            found = {(): np.arange(len(self.ids))} if not names else {}
            if names and set(names) <= set(self.factors):
                found = self.factors.groupby(list(names), sort=False, observed=True).indices
            ordered = sorted(found.items(), key=lambda entry: entry[1][:1].tolist())
            self._groupings[names] = {
                key if isinstance(key, tuple) else (key,): rows for key, rows in ordered
            }
        return self._groupings[names]

    @cached_property
    def rated(self) -> dict[Basis, NDArray[np.bool_]]:
        """Which items have a rating, on each basis but `corrected`."""
        rated = {basis: weights.sum(axis=1) > 0 for basis, weights in self.weights.items()}
        return rated | {basis: rated.get(basis, False) | ~np.isnan(s) for basis, s in self.scores.items()}

    def bases(self, *groups: Rows) -> list[Basis]:
        """The bases that every one of these groups has, the one to lead with first."""
        found = [basis for basis in Basis if all(self._has(basis, rows) for rows in groups)]
        if Basis.PEOPLE in found and not all(self.people_cover(rows) for rows in groups):
            found.append(found.pop(0))
        return found

    def people_cover(self, rows: Rows) -> bool:
        """Whether people rated every item that anybody rated."""
        anybody = np.logical_or.reduce([rated[rows] for rated in self.rated.values()])
        return bool(self.rated[Basis.PEOPLE][rows][anybody].all())

    def _has(self, basis: Basis, rows: Rows) -> bool:
        if basis is not Basis.CORRECTED:
            return basis in self.rated and bool(self.rated[basis][rows].any())
        if self.checked is None or not self.answers:
            return False
        rows = rows[self.rated[Basis.JUDGE][rows]]
        # A sample from some cells of a group says nothing of the judge's errors in the others.
        checked = self.checked[rows]
        everywhere = bool(np.isin(self.cells[rows], self.cells[rows[checked]]).all())
        return bool(checked.any()) and (everywhere or self._evenly_checked(rows))

    def _evenly_checked(self, rows: Rows) -> bool:
        """Whether the cells of a group were sampled at one rate, as far as chance allows."""
        assert self.checked is not None
        _, cells, sizes = np.unique(self.cells[rows], return_inverse=True, return_counts=True)
        checked = np.bincount(cells, self.checked[rows])
        fraction = checked.sum() / sizes.sum()
        if len(sizes) == 1 or fraction in (0, 1):
            return True
        spread = ((checked - sizes * fraction) ** 2 / (sizes * fraction * (1 - fraction))).sum()
        return bool(chdtrc(len(sizes) - 1, spread) > _UNEVEN)

    def observe(self, rows: Rows, answers: str | Iterable[str], basis: Basis) -> Observations:
        """These items, as the statistics take them. "unclear" is a share of all; any other, of the clear."""
        chosen = [answers] if isinstance(answers, str) else list(answers)
        columns = [[*self.answers, UNCLEAR].index(answer) for answer in chosen]
        corrected = basis is Basis.CORRECTED
        rows = rows[self.rated[Basis.JUDGE if corrected else basis][rows]]
        weights = self.weights[Basis.PEOPLE if corrected else basis][rows]
        observations = Observations(
            positive=weights[:, columns].sum(axis=1),
            clear=np.ones(len(rows)) if UNCLEAR in chosen else weights[:, :-1].sum(axis=1),
            cluster=self.clusters(rows),
            pair=self.pairs(rows),
        )
        return self._corrected(observations, rows, columns) if corrected else observations

    def _corrected(self, people: Observations, rows: Rows, columns: list[int]) -> Observations:
        assert self.judged is not None
        assert self.checked is not None
        judged, checked = self.judged[rows], self.checked[rows]
        said = judged[:, columns].sum(axis=1)
        unsure = (said > 0) | (judged[:, -1] > 0)  # Judges who tied are as unsure as one who says so.
        return replace(
            people,
            positive=np.where(checked, people.positive, np.nan),
            clear=np.where(checked, people.clear, np.nan),
            stratum=np.select([said == 1, unsure], [_YES, _UNSURE], _OTHER)
            + (0 if self._evenly_checked(rows) else _STRATA * self.cells[rows]),
        )

    def clusters(self, rows: Rows) -> NDArray[np.intp] | None:
        return None if self.cluster is None else self.cluster[rows]

    def pairs(self, rows: Rows) -> NDArray[np.intp] | None:
        return None if self.pair is None else self.pair[rows]

    def units(self, rows: Rows) -> int:
        """How many independent units these items come from."""
        return len(rows) if self.cluster is None else len(np.unique(self.cluster[rows]))

    def counts(self, rows: Rows, basis: Basis) -> Floats:
        """How many of these items got each clear answer. A split tie counts in parts."""
        return np.asarray(self.weights[basis][rows, :-1].sum(axis=0))

    def examples(self, rows: Rows, answer: str, basis: Basis) -> list[str]:
        """The ids of the items behind a share."""
        weights = self.weights[Basis.JUDGE if basis is Basis.CORRECTED else basis]
        return list(self.ids[rows[weights[rows, [*self.answers, UNCLEAR].index(answer)] > 0]])
