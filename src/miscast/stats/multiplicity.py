"""Allowing for many claims, and for looking more than once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from miscast.stats.results import Floats


@dataclass(frozen=True)
class Look:
    """A planned look at the data, after `fraction` of the budget, spending `alpha`."""

    fraction: float
    alpha: float


LOOKS = (Look(0.25, 0.005), Look(0.5, 0.01), Look(1.0, 0.035))
"""The alphas sum to 0.05, so stopping at any look is valid for every interval here."""


def family_level(claims: int, *, level: float = 0.95) -> float:
    """The level for each of several intervals that must all hold at once."""
    return 1 - (1 - level) / max(claims, 1)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's adjusted p-values. An undefined one stays undefined and is not counted."""
    return _adjusted(p_values, lambda p: np.maximum.accumulate(p * np.arange(len(p), 0, -1)))


def bonferroni(p_values: Sequence[float | None]) -> list[float | None]:
    """The adjusted p-values that agree with intervals at `family_level`."""
    return _adjusted(p_values, lambda p: p * len(p))


def benjamini_hochberg(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjusted p-values that limit the share of false discoveries, not the chance of any."""
    return _adjusted(
        p_values, lambda p: np.minimum.accumulate((p * len(p) / np.arange(1, len(p) + 1))[::-1])[::-1]
    )


def _adjusted(
    p_values: Sequence[float | None], adjust_sorted: Callable[[Floats], Floats]
) -> list[float | None]:
    values = np.array(p_values, float)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    values[order] = np.minimum(adjust_sorted(values[order]), 1.0)
    return [None if np.isnan(value) else value for value in values.tolist()]
