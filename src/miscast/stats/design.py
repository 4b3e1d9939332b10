"""Items with their design, and the independent units that follow from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from miscast.stats.results import Codes, Estimate, Floats

ONE_CLUSTER = "every item belongs to one cluster, so the uncertainty cannot be measured"

_DENSE = 20
"""Up to this many possible codes an item, counting them is quicker than sorting."""


@dataclass(frozen=True, eq=False, init=False)
class Observations:
    """One group's items, for one answer to one question.

    Attributes:
        positive: Each item's weight on the answer; fractional where a tie is split.
        clear: Each item's weight in the denominator; 0 for "unclear".
        cluster: Codes of the source or image that items share, comparable across groups.
        pair: Codes of the seed that items of different groups share. In both kinds of code, a
            negative one shares nothing.
        stratum: For judge correction, what the judge said: 1 this answer, 0 another clear answer,
            2 unclear. `positive` and `clear` are then people's labels, NaN where nobody checked.
            Where a group pools cells that were sampled at different rates, add 3 × the cell's number.
        count: How many identical items each row stands for; one by default. `positive` and `clear`
            are then their totals.
    """

    positive: Floats
    clear: Floats
    cluster: Codes | None
    pair: Codes | None
    stratum: Codes | None
    count: Floats

    def __init__(
        self,
        positive: ArrayLike,
        clear: ArrayLike,
        cluster: ArrayLike | None = None,
        pair: ArrayLike | None = None,
        stratum: ArrayLike | None = None,
        count: ArrayLike | None = None,
    ) -> None:
        columns = {
            "positive": np.asarray(positive, float),
            "clear": np.asarray(clear, float),
            "cluster": as_codes(cluster),
            "pair": as_codes(pair),
            "stratum": as_codes(stratum),
            "count": np.ones(np.shape(positive)) if count is None else np.asarray(count, float),
        }
        if len({len(column) for column in columns.values() if column is not None}) > 1:
            raise ValueError("observations need one entry an item in every array")
        for name, column in columns.items():
            object.__setattr__(self, name, column)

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

    def at(self, level: float) -> Estimate:
        """The estimate with its interval at `level`."""
        low, high = self.limits(1 - level)
        return Estimate(self.value, low, high, self.n, self.method, self.note)


def as_codes(codes: ArrayLike | None) -> Codes | None:
    """Integer codes as an array; None stays None."""
    return None if codes is None else np.asarray(codes, np.intp)


def compact(codes: Codes) -> Codes:
    """Renumber codes from 0 without gaps, giving each negative one a number of its own."""
    if not len(codes):
        return codes
    if codes.min() < 0:
        codes = np.where(codes < 0, -1 - np.arange(len(codes)), codes)
    elif codes.max() < _DENSE * len(codes):
        return np.asarray(np.cumsum(np.bincount(codes) > 0)[codes] - 1, np.intp)
    return np.unique(codes, return_inverse=True)[1]


def totals(units: Codes, values: Floats, count: int = 0) -> Floats:
    """The sum of `values` in each unit."""
    return np.asarray(np.bincount(units, values, count), float)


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
    groups = np.split(units, np.cumsum(lengths)[:-1])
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
