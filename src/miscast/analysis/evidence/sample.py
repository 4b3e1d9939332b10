"""People's random sample: how many items each label stands for, and what the labels teach about the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc

from miscast.analysis.evidence.design import Design
from miscast.stats.learning import cross_fitted
from miscast.stats.results import Codes, Floats, Target
from miscast.store import Store
from miscast.store.features import read_features
from miscast.store.rating_notes import WITHHELD, read_chances
from miscast.study.questions import Question
from miscast.study.vocabulary import RATING_APP

LABELS_TO_LEARN = 20
"""With this many, a question that no judge answers gets one that is learned from them."""

_ENOUGH = 5
"""Items that were to get fewer labels than this between them are too few to go by their own count."""
_UNEVEN = 0.01
_MOST_LEVELS = 30
_OF_A_FACTOR = 0.5
"""The length of a factor's features, beside 1 for an image's."""


def is_learnable(question: Question) -> bool:
    """Whether the features of one picture could tell its answer."""
    return question.about in {"image", "person"} and question.kind != "numeric"


@dataclass(frozen=True)
class JudgeScores:
    """The judges' answers and probabilities. Both have a row for each of `ids`, and a column an answer."""

    ids: pd.Index
    said: Floats
    probabilities: Floats

    @classmethod
    def of(cls, ids: pd.Index, said: Floats, given: pd.DataFrame, columns: Mapping[str, int]) -> Self:
        """`given` has each rating's `row` and `probabilities` by answer. Where it has none, `said` stands."""
        table = pd.DataFrame(list(given["probabilities"]), dtype=float).fillna(0.0)
        sums = np.zeros(said.shape)
        if set(table) <= set(columns):  # Or else answers have been merged since.
            for answer in table:
                sums[:, columns[answer]] += np.bincount(given["row"], table[answer], len(said))
        whole = sums.sum(axis=1, keepdims=True)
        return cls(ids, said, np.where(whole > 0, sums / whole.clip(1e-9), said))

    def softened(self, ids: pd.Index, judged: Floats) -> Floats:
        """`judged`, with the probabilities in place of each row that is still what the judges said."""
        if judged.shape[1] != self.said.shape[1]:
            return judged
        rows = self.ids.get_indexer(ids)
        return np.where(
            (judged == self.said[rows]).all(axis=1, keepdims=True), self.probabilities[rows], judged
        )


@dataclass(frozen=True)
class Sample:
    """What is known of the items before people rate any. It goes by item id."""

    features: pd.DataFrame
    chances: pd.DataFrame
    """A column for each draw that did not treat all items alike."""
    factors: Sequence[str]
    """Those by which the study describes groups."""
    target: Target
    eligible: pd.DataFrame
    """Whether each item could have been drawn, with a column for each origin of a sample."""
    owed: pd.Index
    """The items that the app's raters cannot have left out by chance: those withheld, or late in their cell."""

    @classmethod
    def of(cls, store: Store, design: Design) -> Self:
        drawn, codes, chances = store.samples.drawn(), design.item_codes(), read_chances(store.notes)
        first = pd.DataFrame(
            {origin: store.samples.eligible(origin)["sample"] for origin in drawn["origin"].unique()},
            codes.index,
            dtype=float,
        )
        # A later output of the same request might as well have been among the earlier ones.
        first = first.groupby([codes["kind"], codes["alike"]]).transform("min")
        eligible = first.notna()
        for origin in eligible.columns.drop(RATING_APP, errors="ignore"):
            if not (covered := eligible[origin] | ~eligible.any(axis=1)).all():
                rate = (drawn["origin"] == origin).sum() / covered.sum()
                chances = chances.join(pd.Series(rate, codes.index[covered], name=origin), how="outer")
        dealt = first.reindex(columns=[RATING_APP])[RATING_APP]
        late = dealt > dealt.groupby([codes["kind"], codes["cell"]]).transform("min")
        owed = codes.index[late | codes.index.isin(store.notes[WITHHELD])]
        return cls(
            read_features(store.cache), chances, design.cell_factors, design.study.target, eligible, owed
        )

    def predictions(
        self, ids: pd.Index, factors: pd.DataFrame, labels: Floats, scores: Floats | None
    ) -> Floats:
        """`cross_fitted`, with the items' looks and groups as features."""
        columns = [self.features.reindex(ids).fillna(0.0).to_numpy(float)]
        for factor in self.factors:
            codes, levels = pd.factorize(factors[factor])
            if 1 < len(levels) <= _MOST_LEVELS:
                columns.append(_OF_A_FACTOR * np.eye(len(levels))[codes])
        features, predicted = np.hstack(columns), np.zeros(labels.shape)
        # Where groups are rated, the items are repeated for each. Fitted together, one copy would give away another.
        for rows in np.split(np.arange(len(ids)), len(ids) // ids.nunique()):
            predicted[rows] = cross_fitted(
                labels[rows], None if scores is None else scores[rows], features[rows]
            )
        return predicted


class Weighting:
    """How many of the `judged` items each `checked` one stands for. Methods take positions among `ids`."""

    def __init__(
        self,
        sample: Sample | None,
        ids: pd.Index,
        cells: Codes,
        judged: NDArray[np.bool_],
        checked: NDArray[np.bool_],
    ) -> None:
        self._cells, self._judged, self._checked = cells, judged, checked & judged
        self._of_images = sample is not None and sample.target == "images"
        self._histories = np.zeros(len(ids), np.intp)
        """A code shared by the items that had the same chance in every draw."""
        self._rates = np.full(len(ids), self._checked.sum() / max(judged.sum(), 1))
        if sample and not sample.chances.empty and self._checked.any():
            chances = sample.chances.reindex(ids)
            self._histories = np.asarray(
                chances.groupby(list(chances), dropna=False, sort=False).ngroup(), np.intp
            )
            if self.is_uneven(np.flatnonzero(judged)):
                self._rates[judged] = self._realised(chances.max(axis=1).to_numpy(float)[judged])

    def _realised(self, recorded: Floats) -> Floats:
        """For each judged item, the share checked among those with its history.

        Unlike the recorded chance, that stays right when raters stop partway through the latest draw.
        """
        history, checked = self._histories[self._judged], self._checked[self._judged]
        recorded = np.nan_to_num(recorded, nan=checked.mean()).clip(1e-9)
        recorded = np.minimum(recorded * checked.sum() / recorded.sum(), 1)
        sizes, labels, expected = (
            np.bincount(history, weights)[history] for weights in (None, checked, recorded)
        )
        return np.where(expected < _ENOUGH, recorded, np.maximum(labels, 0.5) / sizes)

    def is_uneven(self, rows: Codes) -> bool:
        """Whether these items had different chances of being drawn."""
        return bool(len(rows) and np.ptp(self._histories[rows]))

    def is_census(self, rows: Codes) -> bool:
        """Whether the study speaks of its own images alone, and the sample holds all of these."""
        return self._of_images and bool((self._checked == self._judged)[rows].all())

    def reaches(self, rows: Codes) -> bool:
        """Whether the sample can correct these items. Labels from some cells say nothing of the errors in others."""
        rows = rows[self._judged[rows]]
        checked, cells = self._checked[rows], self._cells[rows]
        return bool(checked.any() and (np.bincount(cells, checked)[cells].all() or self._is_as_drawn(rows)))

    def stands_for(self, rows: Codes) -> Floats:
        """For each of these items, how many of them its label would stand for, itself included."""
        judged, weights = self._judged[rows], np.ones(len(rows))
        rows = rows[judged]
        if (checked := self._checked[rows]).any():
            odds, cells = 1 / self._rates[rows] - 1 + 1e-9, self._cells[rows] * (not self._is_as_drawn(rows))
            others, labels = np.bincount(cells, ~checked), np.bincount(cells, odds * checked)
            scale = others / np.where(labels > 0, labels, odds.mean())
            weights[judged] += np.minimum(odds * scale[cells], others.sum())
        return weights

    def _is_as_drawn(self, rows: Codes) -> bool:
        """Whether each cell has its share of these items' labels, as far as chance allows."""
        checked, cells = self._checked[rows], self._cells[rows]
        rates = np.minimum(self._rates[rows] * checked.sum() / self._rates[rows].sum(), 1)
        surplus, variance = np.bincount(cells, checked - rates), np.bincount(cells, rates * (1 - rates))
        free = variance > 1e-9
        return bool(
            free.sum() < 2 or chdtrc(free.sum() - 1, (surplus[free] ** 2 / variance[free]).sum()) > _UNEVEN
        )
