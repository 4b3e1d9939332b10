"""One question's answers, item by item, on every basis that there is."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from miscast.analysis.evidence import consensus
from miscast.analysis.evidence.finer_answers import FinerAnswers
from miscast.analysis.evidence.sample import JudgeScores, Sample, Weighting
from miscast.analysis.evidence.tally import Check, Tally
from miscast.stats import Observations
from miscast.stats.learning import cross_fitted
from miscast.study.claims import Group
from miscast.study.questions import Question
from miscast.study.vocabulary import UNCLEAR, Basis

if TYPE_CHECKING:
    from miscast.analysis.evidence.doubts import Doubts

Rows = NDArray[np.intp]
"""Positions among an `Evidence`'s items."""
Floats = NDArray[np.float64]

_RECENT = 12


def uncorrected(basis: Basis) -> Basis:
    """The basis whose ratings cover all of the items: for a corrected one, the judge's."""
    return Basis.JUDGE if basis is Basis.CORRECTED else basis


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    question: Question
    answers: Sequence[str]
    """The clear answers: the question's bands if it has any, then whatever else raters gave. No two overlap."""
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
    learned: bool = False
    """Whether no judge was asked, and `judged` was learned from people's sample. It then has no findings of its own."""
    outside: Mapping[Basis, Floats] = field(default_factory=dict)
    """Where groups are themselves rated: how much of an item's "unclear" is only that it belongs to another."""
    finer: FinerAnswers | None = None
    doubts: "Doubts | None" = None
    sample: Sample | None = None
    judge_scores: JudgeScores | None = None
    """These four go by item id, so they hold for any evidence that is made from this."""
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

    @cached_property
    def broader(self) -> dict[str, str]:
        """The finer answers, each with the one of `answers` that includes it."""
        found = dict(self.finer.broader) if self.finer else {}
        return found if set(found.values()) <= set(self.answers) else {}

    def with_finer(self, answers: Iterable[str]) -> list[str]:
        """These answers, each followed by the finer ones that it includes."""
        return [
            name
            for answer in answers
            for name in (answer, *(fine for fine, broad in self.broader.items() if broad == answer))
        ]

    def unrolled(self) -> "Evidence":
        """This evidence with the finer answers taken out of the broader ones, as answers of their own."""

        def split(weights: Floats, basis: Basis) -> Floats:
            finer = weights[:, self._broader_columns] * self._parts[basis]
            rest = weights - finer @ np.eye(weights.shape[1])[self._broader_columns]
            return np.column_stack([rest[:, :-1], finer, rest[:, -1]])

        return replace(
            self,
            answers=[*self.answers, *self.broader],
            weights={basis: split(weights, basis) for basis, weights in self.weights.items()},
            judged=None if self.judged is None else split(self.judged, Basis.JUDGE),
            finer=None,
        )

    @cached_property
    def _broader_columns(self) -> list[int]:
        return [self.answers.index(broad) for broad in self.broader.values()]

    @cached_property
    def _parts(self) -> dict[Basis, Floats]:
        if not (self.finer and self.broader):
            return {}
        rows = self.finer.ids.get_indexer(self.ids)
        return {basis: parts[rows] for basis, parts in self.finer.parts.items()}

    def weight(self, rows: Rows, answer: str, basis: Basis) -> Floats:
        """Each of these items' weight on an answer, which may be a finer one or "unclear"."""
        column = [*self.answers, UNCLEAR].index(self.broader.get(answer, answer))
        weights: Floats = self.weights[basis][rows, column]
        if answer in self.broader:
            weights = weights * self._parts[basis][rows, list(self.broader).index(answer)]
        return weights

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
            # A plain count of an uneven sample is no estimate of anything.
            is_uneven = Basis.CORRECTED in found and self.weighting.is_uneven(np.concatenate(groups))
            found = found[1:] if is_uneven else [*found[1:], found[0]]
        elif found[:2] == [Basis.PEOPLE, Basis.CORRECTED] and self.weighting.is_census(
            np.concatenate(groups)
        ):
            # Or the last label of a sample would bring back the uncertainty about the generator.
            found[:2] = Basis.CORRECTED, Basis.PEOPLE
        return found

    def people_cover(self, rows: Rows) -> bool:
        """Whether people rated every item that anybody rated."""
        return not self._beyond_people[rows].any()

    @cached_property
    def _beyond_people(self) -> NDArray[np.bool_]:
        return np.asarray(np.logical_or.reduce([*self.rated.values()]) & ~self.rated[Basis.PEOPLE])

    def _has(self, basis: Basis, rows: Rows) -> bool:
        if basis is Basis.JUDGE and self.learned:
            return False
        if basis is not Basis.CORRECTED:
            return basis in self.rated and bool(self.rated[basis][rows].any())
        return self.checked is not None and bool(self.answers) and self.weighting.reaches(rows)

    @cached_property
    def weighting(self) -> Weighting:
        """How people's sample stands for the judged items. Without a sample, none is checked."""
        nothing = np.zeros(len(self.ids), bool)
        checked = nothing if self.checked is None else self.checked
        return Weighting(self.sample, self.ids, self.cells, self.rated.get(Basis.JUDGE, nothing), checked)

    @cached_property
    def predicted(self) -> Floats:
        """What people would say of each item, learned from the judge and their labels of the other checked items."""
        assert self.checked is not None
        labels, scores = np.where(self.checked[:, None], self.weights[Basis.PEOPLE], np.nan), None
        if self.judged is not None and not self.learned:
            scores = self.judge_scores.softened(self.ids, self.judged) if self.judge_scores else self.judged
        if self.sample is None:
            return cross_fitted(labels, scores)
        return self.sample.predictions(self.ids, self.factors, labels, scores)

    def with_learned_judge(self) -> "Evidence":
        """This evidence, in which people alone answered, with the likeliest `predicted` answer as the judge's."""
        said = np.eye(len(self.answers) + 1)[self.predicted.argmax(axis=1)]
        return replace(self, weights={**self.weights, Basis.JUDGE: said}, judged=said, learned=True)

    def observe(self, rows: Rows, answers: str | Iterable[str], basis: Basis) -> Observations:
        """These items, as the statistics take them. To observe several answers, ask once for the `tally`."""
        return self.tally(rows, basis).observe(answers)

    def tally(self, rows: Rows, basis: Basis) -> Tally:
        """Those of these items that are rated on this basis, with identical ones counted together."""
        return self._recent_tallies(np.asarray(rows, np.intp).tobytes(), basis)

    @cached_property
    def _recent_tallies(self) -> Callable[[bytes, Basis], Tally]:
        """A group's comparisons come one after another, and can then share its fits."""
        return lru_cache(_RECENT)(lambda rows, basis: self._tally(np.frombuffer(rows, np.intp), basis))

    def _tally(self, rows: Rows, basis: Basis) -> Tally:
        corrected = basis is Basis.CORRECTED
        rows = rows[self.rated[uncorrected(basis)][rows]]
        rows, count = (rows, np.ones(len(rows), np.intp)) if corrected else self.distinct(rows)
        weights, check = self.weights[Basis.PEOPLE if corrected else basis][rows], None
        if corrected:
            assert self.checked is not None
            weights = np.where(self.checked[rows, None], weights, np.nan)
            check = Check(self.predicted[rows], self.weighting.stands_for(rows))
        finer = {
            fine: (broad, self._parts[Basis.PEOPLE if corrected else basis][rows, column])
            for column, (fine, broad) in enumerate(self.broader.items())
        }
        return Tally(
            answers=[*self.answers, UNCLEAR],
            totals=weights * count[:, None],
            count=count.astype(float),
            cluster=self.clusters(rows),
            pair=self.pairs(rows),
            check=check,
            finer=finer,
        )

    def distinct(self, rows: Rows) -> tuple[Rows, Rows]:
        """One item for each set of these that share their ratings and units, and the size of the set.

        Where items are many to a unit, this leaves the statistics with little more to do in a large study
        than in a small one.
        """
        kind, first = self._kinds
        count = np.bincount(kind[rows])
        found = np.flatnonzero(count > 0)
        return first[found], count[found]

    @cached_property
    def _kinds(self) -> tuple[Rows, Rows]:
        """A code for each item, shared by those that nothing tells apart, and the first item with each code."""
        patterns = [_patterns(weights) for weights in self.weights.values()]
        patterns += [np.unique(parts, axis=0, return_inverse=True)[1] for parts in self._parts.values()]
        traits = (*patterns, self.cluster, self._linking_pair)
        kind = combined([np.asarray(trait, np.intp) for trait in traits if trait is not None], len(self.ids))
        return kind, np.unique(kind, return_index=True)[1]

    @cached_property
    def _linking_pair(self) -> NDArray[np.intp] | None:
        """Pairs that each lie within a cluster link nothing that the clusters do not."""
        if self.pair is None or self.cluster is None:
            return self.pair
        _, first, pair = np.unique(self.pair, return_index=True, return_inverse=True)
        return None if np.array_equal(self.cluster[first][pair], self.cluster) else self.pair

    def clusters(self, rows: Rows) -> NDArray[np.intp] | None:
        return None if self.cluster is None else self.cluster[rows]

    def pairs(self, rows: Rows) -> NDArray[np.intp] | None:
        return None if self._linking_pair is None else self._linking_pair[rows]

    def units(self, rows: Rows) -> int:
        """How many independent units these items come from."""
        return len(rows) if self.cluster is None else int(np.count_nonzero(np.bincount(self.cluster[rows])))

    def counts(self, rows: Rows, basis: Basis) -> Floats:
        """How many of these items got each clear answer. A split tie counts in parts."""
        return np.asarray(self.weights[basis][rows, :-1].sum(axis=0))

    def seen(self, rows: Rows, basis: Basis) -> tuple[Rows, Basis]:
        """Those of these items whose own answers a share rests on, and whose they are.

        For a corrected share they are people's sample, since the judge's answers are what it overrules.
        """
        if basis is not Basis.CORRECTED:
            return rows[self.rated[basis][rows]], basis
        assert self.checked is not None
        return rows[self.checked[rows]], Basis.PEOPLE

    def examples(self, rows: Rows, answer: str, basis: Basis) -> list[str]:
        """The ids of the items behind a share."""
        rows, basis = self.seen(rows, basis)
        return list(self.ids[rows[self.weight(rows, answer, basis) > 0]])

    @cached_property
    def own_doubts(self) -> "Doubts | None":
        """`doubts` in the order of these items; None if there are none."""
        return self.doubts.of(self.ids) if self.doubts and self.doubts.exist else None

    def amounts(self, rows: Rows, answers: Sequence[str], basis: Basis) -> tuple[Floats, Floats]:
        """Each item's part in the numerator and in the denominator of a share, or with no `answers` of the mean."""
        if not answers:
            scores = self.scores[basis][rows]
            return np.nan_to_num(scores), ~np.isnan(scores) * 1.0
        totals = np.sum([self.weight(rows, answer, basis) for answer in answers], axis=0)
        return totals, self.weights[basis][rows, :-1].sum(axis=1)

    def score_span(self, basis: Basis) -> tuple[float, float]:
        """The ends of the question's scale, or if it has none the least and greatest scores."""
        scores = self.scores[basis]
        return consensus.score_range(self.question) or (float(np.nanmin(scores)), float(np.nanmax(scores)))


def _patterns(weights: Floats) -> Rows:
    """A code for each distinct row. Nearly every row has one answer or none, which needs no sorting."""
    given, places = (weights != 0) * 1.0, np.arange(1.0, weights.shape[1] + 1)
    codes = (given @ places).astype(np.intp)
    split = np.flatnonzero(weights @ places != codes)
    codes[split] = weights.shape[1] + 1 + np.unique(weights[split], axis=0, return_inverse=True)[1]
    return np.asarray(codes)


def combined(columns: Sequence[Rows], length: int) -> Rows:
    """A code from 0 for each combination of codes."""
    codes = np.zeros(length, np.intp)
    for column in columns:
        codes = pd.factorize(codes * (int(column.max(initial=0)) + 1) + column)[0]
    return codes
