"""The difference between two sides' shares, within prompts, for many attributes at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass(frozen=True)
class Gaps:
    """Each array has an entry for each attribute. Both sides' shares give each stratum the same weight."""

    first: np.ndarray
    second: np.ndarray
    error: np.ndarray

    @property
    def estimate(self) -> np.ndarray:
        return np.asarray(self.first - self.second)

    @property
    def z(self) -> np.ndarray:
        return np.asarray(self.estimate / np.maximum(self.error, 1e-9))


@dataclass(frozen=True)
class Sides:
    """Images to compare: each one's row among the embeddings, whether it is on the first side, its stratum and unit."""

    rows: np.ndarray
    is_first: np.ndarray
    strata: np.ndarray
    units: np.ndarray

    def where(self, kept: np.ndarray) -> Self:
        """These of the images, less those whose stratum then lacks a side."""
        both = np.intersect1d(self.strata[kept & self.is_first], self.strata[kept & ~self.is_first])
        kept = kept & np.isin(self.strata, both)
        return type(self)(self.rows[kept], self.is_first[kept], self.strata[kept], self.units[kept])

    def swapped(self) -> Self:
        return type(self)(self.rows, ~self.is_first, self.strata, self.units)

    @property
    def fewest_units(self) -> int:
        """The independent units on the smaller side."""
        return min(len(np.unique(self.units[side])) for side in (self.is_first, ~self.is_first))

    @property
    def weights(self) -> np.ndarray:
        """Mantel–Haenszel weights, which sum to 1 on the first side and to −1 on the second."""
        strata = pd.factorize(self.strata)[0]
        centred = self.is_first - (np.bincount(strata, self.is_first) / np.bincount(strata))[strata]
        return np.asarray(centred / centred[self.is_first].sum())

    def centred(self, values: np.ndarray) -> np.ndarray:
        """`values`, which has a row for each of these images, less their stratum's mean."""
        strata, values = pd.factorize(self.strata)[0], values.astype(np.float32, copy=False)
        return np.asarray(values - _sums(strata, 1 / np.bincount(strata)[strata], values)[strata])

    def unexplained(self, values: np.ndarray, by: np.ndarray) -> np.ndarray:
        """What least squares on the columns of `by` leaves of `values`, within strata."""
        values, by = self.centred(values), self.centred(by)
        return np.asarray(values - by @ (np.linalg.pinv(by, rcond=1e-4) @ values))

    def gaps(self, values: np.ndarray) -> Gaps:
        """`values` has a row for each of these images, all of whose strata have both sides.

        The error is the larger of two, both taken as if the sides did not differ: that of a permutation within
        strata, which holds where a side is small, and a sandwich over units, which holds where they are clusters.
        """
        strata, units = pd.factorize(self.strata)[0], pd.factorize(self.units)[0]
        weights, sizes, values = self.weights, np.bincount(strata), values.astype(np.float32, copy=False)
        residuals = self.centred(values)
        permuted = (np.bincount(strata, weights**2) / (sizes - 1))[strata].astype(np.float32) @ residuals**2
        # A unit pulls its stratum's mean towards itself, and so hides some of its own residual.
        together = pd.factorize(units * len(sizes) + strata)[0]
        pull = np.bincount(together)[together] / sizes[strata]
        restored = weights / np.sqrt(np.where(pull < 1, 1 - pull, 1))
        sandwich = (_sums(units, restored, residuals) ** 2).sum(axis=0)
        first, second = _sums(1 - self.is_first, np.abs(weights), values).astype(float).round(6)
        return Gaps(first, second, np.sqrt(np.maximum(permuted, sandwich), dtype=float))


def _sums(codes: np.ndarray, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The weighted sum of the rows of `values` for each code."""
    return np.asarray(sparse.csr_array((weights.astype(np.float32), (codes, np.arange(len(codes))))) @ values)
