"""People's random sample: how many items each label stands for, and what the labels teach about the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from miscast.stats.learning import cross_fitted
from miscast.stats.results import Codes, Floats, Target
from miscast.store import Store
from miscast.store.features import read_features
from miscast.store.rating_notes import CHANCES

_ENOUGH = 5
"""Items that were to get fewer labels than this between them are too few to go by their own count."""
_MOST_LEVELS = 30
_OF_A_FACTOR = 0.5
"""The length of a factor's features, beside 1 for an image's."""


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
    """A column for each uneven draw, with the chance of having been drawn by then of each item that it covered."""
    factors: Sequence[str]
    """Those by which the study describes groups."""
    target: Target

    @classmethod
    def of(cls, store: Store, factors: Sequence[str], target: Target) -> Self:
        return cls(
            read_features(store.cache), pd.DataFrame(dict(enumerate(store.notes[CHANCES]))), factors, target
        )

    def histories(self, ids: pd.Index) -> Codes:
        """A code from 0, shared by the items that had the same chance in every draw."""
        if self.chances.empty:
            return np.zeros(len(ids), np.intp)
        chances = self.chances.reindex(ids)
        return np.asarray(chances.groupby(list(chances), dropna=False, sort=False).ngroup(), np.intp)

    def rates(self, ids: pd.Index, checked: NDArray[np.bool_]) -> Floats:
        """Each item's chance of being checked: the share checked among those with its history.

        Unlike the recorded chance, that stays right when raters stop partway through the latest draw.
        """
        history = self.histories(ids)
        nominal = self.chances.reindex(ids).max(axis=1).fillna(checked.mean()).to_numpy(float)
        nominal = np.minimum(nominal * checked.sum() / nominal.sum(), 1)
        sizes, labels, expected = (
            np.bincount(history, weights)[history] for weights in (None, checked, nominal)
        )
        return np.where(expected < _ENOUGH, nominal, np.maximum(labels, 0.5) / sizes)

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
