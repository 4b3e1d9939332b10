"""Items with their design, and the independent units that follow from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from miscast.stats.results import Codes, Estimate, Floats, Target

ONE_CLUSTER = "every item belongs to one cluster, so the uncertainty cannot be measured"

_FEW_CODES = 4096


class Predicted(NamedTuple):
    """What people are expected to say of one item in each row, by a rule that has not seen that item's label.

    Attributes:
        positive: The chance that they give the answer.
        clear: The chance that they give any clear answer.
        weight: One over the item's chance of being labelled. It is 1 for an item that was sure to be.
    """

    positive: Floats
    clear: Floats
    weight: Floats

    @classmethod
    def nothing(cls, rows: int) -> "Predicted":
        """For labels alone, of items that all had the same chance."""
        return cls(np.zeros(rows), np.ones(rows), np.full(rows, 2.0))


@dataclass(frozen=True, eq=False, init=False)
class Observations:
    """One group's items, for one answer to one question.

    Attributes:
        positive: Each item's weight on the answer; fractional where a tie is split.
        clear: Each item's weight in the denominator; 0 for "unclear".
        cluster: Codes of the source or image that items share, comparable across groups.
        pair: Codes of the seed that items of different groups share. In both kinds of code, a
            negative one shares nothing.
        predicted: For judge correction. `positive` and `clear` are then people's labels, NaN where nobody checked.
        count: How many identical items each row stands for; one by default. `positive` and `clear`
            are then their totals.
        share: For judge correction, the share as estimated together with the other answers'.
    """

    positive: Floats
    clear: Floats
    cluster: Codes | None
    pair: Codes | None
    predicted: Predicted | None
    count: Floats
    share: float | None
    fits: dict[Target, "Fit"] = field(init=False, repr=False)
    """Kept by `fit_share`, since one group is described once and compared many times."""

    def __init__(
        self,
        positive: ArrayLike,
        clear: ArrayLike,
        cluster: ArrayLike | None = None,
        pair: ArrayLike | None = None,
        predicted: Predicted | None = None,
        count: ArrayLike | None = None,
        share: float | None = None,
    ) -> None:
        columns = {
            "positive": np.asarray(positive, float),
            "clear": np.asarray(clear, float),
            "cluster": as_codes(cluster),
            "pair": as_codes(pair),
            "count": np.ones(np.shape(positive)) if count is None else np.asarray(count, float),
        }
        if len({len(column) for column in (*columns.values(), *(predicted or ())) if column is not None}) > 1:
            raise ValueError("observations need one entry an item in every array")
        vars(self).update(columns, predicted=predicted, share=share, fits={})

    def __len__(self) -> int:
        """The number of items, which may be more than the number of rows."""
        return int(self.count.sum())


@dataclass(frozen=True, eq=False)
class Fit:
    """A share or a mean, with what it takes to combine it with others at any level.

    Attributes:
        limits: The interval for a given alpha.
        scores: Each row's part in the estimate's error; sums over units give covariances.
        weights: Each row's weight in the denominator.
        step: How far one contrary rating would move the estimate.
        note: Why the interval is as wide as it can be, if it is.
    """

    value: float | None
    n: float
    method: str
    limits: Callable[[float], tuple[float, float]]
    scores: Floats = field(default_factory=lambda: np.zeros(0))
    weights: Floats = field(default_factory=lambda: np.zeros(0))
    step: float = 0.0
    note: str = ""
    _known: dict[float, tuple[float, float]] = field(default_factory=dict, init=False, repr=False)

    def interval(self, alpha: float) -> tuple[float, float]:
        """`limits`, remembered: every comparison with this estimate asks for the same few."""
        if alpha not in self._known:
            self._known[alpha] = self.limits(alpha)
        return self._known[alpha]

    def at(self, level: float) -> Estimate:
        """The estimate with its interval at `level`."""
        low, high = self.limits(1 - level)
        return Estimate(self.value, low, high, self.n, self.method, self.note)


def as_codes(codes: ArrayLike | None) -> Codes | None:
    """Integer codes as an array; None stays None."""
    return None if codes is None else np.asarray(codes, np.intp)


def bins(codes: Codes) -> Codes:
    """Codes to give to `totals`. Unlike `compact` ones they may have gaps, which spares the renumbering."""
    usable = len(codes) and codes.min() >= 0 and codes.max() < max(_FEW_CODES, 8 * len(codes))
    return codes if usable else _renumbered(codes)


def compact(codes: Codes) -> Codes:
    """Renumber codes from 0 without gaps, giving each negative one a number of its own."""
    codes = bins(codes)
    return np.asarray((np.bincount(codes) > 0).cumsum()[codes] - 1, np.intp)


def _renumbered(codes: Codes) -> Codes:
    return np.unique(np.where(codes < 0, -1 - np.arange(len(codes)), codes), return_inverse=True)[1]


def totals(units: Codes, values: Floats, count: int = 0) -> Floats:
    """The sum of `values` in each unit."""
    return np.bincount(units, values, count).astype(float, copy=False)


def typical_size(sizes: Floats) -> float:
    """The size of the cluster that the average item is in."""
    return float(sizes @ sizes / sizes.sum())


def effective_count(sizes: Floats) -> int:
    """How many equal clusters two or more unequal ones are worth, for estimating a variance.

    A cluster's variance can grow with the square of its size, so sizes are weighted by that.
    """
    return max(round(float(sizes.sum() / np.average(sizes, weights=sizes**2))), 2)


def shared_units(
    lengths: Sequence[int], clusters: Sequence[Codes | None], pairs: Sequence[Codes | None]
) -> list[Codes] | None:
    """Each group's rows numbered by independent unit, or None if no unit spans two groups.

    Items are in one unit when a chain of shared clusters and pairs links them.
    """
    links = [
        compact(
            np.concatenate([np.full(n, -1) if c is None else c for n, c in zip(lengths, codes, strict=True)])
        )
        for codes in (clusters, pairs)
        if any(c is not None for c in codes)
    ]
    if not links or not sum(lengths):
        return None
    units = links[0] if len(links) == 1 else _components(*links)
    groups = [units[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]
    spanned = np.zeros(units.max() + 1, np.intp)
    for group in groups:
        spanned[group] += 1  # Fancy indexing counts a repeated unit once.
    return groups if spanned.max() > 1 else None


def _components(clusters: Codes, pairs: Codes) -> Codes:
    cluster_of_pair = np.empty(pairs.max() + 1, np.intp)
    cluster_of_pair[pairs] = clusters
    if np.array_equal(cluster_of_pair[pairs], clusters):
        return clusters
    size = clusters.max() + 1
    edges = (np.ones(len(pairs)), (clusters, cluster_of_pair[pairs]))
    graph = sparse.csr_array(edges, shape=(size, size))
    labels = sparse.csgraph.connected_components(graph, directed=False)[1]
    return np.asarray(labels[clusters], np.intp)
