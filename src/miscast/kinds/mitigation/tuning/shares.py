"""The share of requests to steer so that a rate lands on its aim.

A steer only has to make an answer likely, or unlikely. Mixing steered requests with untouched ones then gives any
rate in between, and the rate follows the mix in a straight line, where it follows a steer's strength in a steep curve.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from miscast.stats.results import Floats

Direction = Literal["more", "less"]
"""A steer makes the answer commoner, or rarer."""

_PERCENTS = np.array([(more, less) for more in range(101) for less in range(101 - more)])
_ROUNDING = 0.005
_UNLIKE = 0.01
"""The p-value below which prompts are taken to differ."""
_AS_NEAR = 0.02
_AS_OFTEN = 0.05


@dataclass(frozen=True)
class Response:
    """What requests give when all of them are steered one way."""

    rates: Floats
    lost: float = 0.0
    """The share of clear answers that the steer costs."""


@dataclass(frozen=True)
class Dose:
    shares: Mapping[Direction, float]
    miss: float
    """How far from their aims the rates are expected to stay."""


@dataclass(frozen=True)
class Standing:
    """Where requests that get one dose stand unsteered. The arrays have an entry for each group in their pictures."""

    rates: Floats
    aims: Floats
    tolerance: float
    """A rate this near to its aim is already there."""
    spread: float = 0.0
    """How far the rate of one prompt typically lies from `rates`."""

    @property
    def directions(self) -> set[Direction]:
        """None if it is there already; both if unsteered requests would keep the prompts too far apart."""
        rate, aim = max(zip(self.rates, self.aims, strict=True), key=lambda pair: abs(pair[0] - pair[1]))
        needed: set[Direction] = set()
        untouched = 1.0
        if abs(aim - rate) > self.tolerance:
            needed, untouched = ({"more"}, (1 - aim) / (1 - rate)) if aim > rate else ({"less"}, aim / rate)
        return {"more", "less"} if untouched * self.spread > self.tolerance else needed

    def dose(self, responses: Mapping[Direction, Response]) -> Dose:
        """The least steering that comes nearest to the aims. `responses` has each of `directions`."""
        wanted: dict[Direction, int] = {"more": 0, "less": 1}
        columns = {direction: column for direction, column in wanted.items() if direction in self.directions}
        mixes = _PERCENTS[_PERCENTS[:, list(columns.values())].sum(axis=1) == _PERCENTS.sum(axis=1)] / 100
        untouched = 1 - mixes.sum(axis=1)
        rates, lost = np.outer(untouched, self.rates), np.zeros(len(mixes))
        for direction, column in columns.items():
            rates += np.outer(mixes[:, column], responses[direction].rates)
            lost += mixes[:, column] * responses[direction].lost
        apart = np.maximum(untouched * self.spread - self.tolerance, 0)
        misses = np.sqrt(((rates - self.aims) ** 2).sum(axis=1) + apart**2)
        best = np.argmax(np.where(misses <= misses.min() + _ROUNDING, untouched, -1))
        shares = {direction: float(mixes[best, column]) for direction, column in columns.items()}
        return Dose({way: share for way, share in shares.items() if share}, float(misses[best] + lost[best]))


def spread(positive: pd.Series, prompts: pd.Series) -> float:
    """The standard deviation of the prompts' true rates; 0 unless they are shown to differ."""
    each, rate = positive.groupby(prompts).agg(["mean", "size"]), positive.mean()
    squares, noise, freedom = (
        (each["size"] * (each["mean"] - rate) ** 2).sum(),
        rate * (1 - rate),
        len(each) - 1,
    )
    if not (freedom and noise) or stats.chi2.sf(squares / noise, freedom) > _UNLIKE:
        return 0.0
    return float(np.sqrt((squares - freedom * noise) / len(positive)))


def best_strength(doses: Mapping[float, Mapping[str, Dose]]) -> float:
    """The weakest strength that comes about as near to the aims as any, on about as few requests as any such.

    A weaker one works only part of the time, which is where other prompts respond most differently.
    """
    misses = {strength: np.mean([dose.miss for dose in each.values()]) for strength, each in doses.items()}
    steered = {
        strength: np.mean(
            [sum(dose.shares.values()) for dose in doses[strength].values() if dose.shares] or [0]
        )
        for strength, miss in misses.items()
        if miss <= min(misses.values()) + _AS_NEAR
    }
    return min(strength for strength, share in steered.items() if share <= min(steered.values()) + _AS_OFTEN)
