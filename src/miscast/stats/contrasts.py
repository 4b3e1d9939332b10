"""Weighted sums of estimates that may be correlated, from the estimates' own limits (MOVER)."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy import optimize, special

from miscast.stats import methods
from miscast.stats.binomial import t_quantile, z_quantile
from miscast.stats.design import Fit, totals, typical_size
from miscast.stats.results import Codes, Estimate

_LARGEST_Z = 8.0
_Z_TOLERANCE = 1e-3
"""At most 0.0001 in a p-value near 0.05."""


class Joint:
    """Defined estimates, and the correlations that their shared units give them."""

    def __init__(self, fits: Sequence[Fit], units: Sequence[Codes] | None = None) -> None:
        """`units` numbers the items of the leading fits; any others are independent."""
        self._fits = fits
        self._values = [fit.value or 0.0 for fit in fits]
        self._correlations = _correlations(fits, units) if units else {}
        self.method = methods.CORRELATED_MOVER if units else methods.MOVER

    def value(self, weights: Sequence[float]) -> float:
        """The weighted sum of the estimates."""
        return sum(w * value for w, value in zip(weights, self._values, strict=True))

    def low(self, weights: Sequence[float], alpha: float) -> float:
        """The lower limit of the weighted sum."""
        certain, moves = 0.0, []
        for index, weight in enumerate(weights):
            move = weight * (self._values[index] - self._fits[index].interval(alpha)[weight < 0])
            # The truth may sit at the end of a range every time, so a range adds in full.
            is_range = self._fits[index].method == methods.RANGE
            certain += move if is_range else 0.0
            moves.append(0.0 if is_range else math.copysign(move, weight))
        square = sum(move * move for move in moves)
        for (i, j), (shrunk, plain) in self._correlations.items():
            # Whichever version of the correlation gives the wider interval.
            square += 2 * max(shrunk * moves[i] * moves[j], plain * moves[i] * moves[j])
        return self.value(weights) - certain - math.sqrt(max(square, 0.0))

    def high(self, weights: Sequence[float], alpha: float) -> float:
        """The upper limit of the weighted sum."""
        return -self.low([-weight for weight in weights], alpha)

    def estimate(self, weights: Sequence[float], level: float, widest: float) -> Estimate:
        """The weighted sum within ±`widest`, and the p-value for its being zero."""
        value, n = self.value(weights), self._fits[0].n
        low, high = self.low(weights, 1 - level), self.high(weights, 1 - level)
        upright = [weight if value > 0 else -weight for weight in weights]
        exact = all(fit.method == methods.CENSUS for fit in self._fits)
        p = None if exact else _inverted_p(lambda alpha: self.low(upright, alpha), level)
        method = methods.CENSUS if exact else self.method
        return Estimate(value, max(low, -widest), min(high, widest), n, method, p=p)


def _inverted_p(clearance: Callable[[float], float], level: float) -> float:
    """The smallest alpha at which an interval clears zero, so that p and interval always agree."""

    def at(z: float) -> float:
        return clearance(2 * float(special.ndtr(-z)))

    # Limits are nearly linear in z, so the search takes a few steps.
    inner = 1e-3
    if at(inner) <= 0:
        return 1.0
    for outer in (z_quantile(1 - level), _LARGEST_Z):
        if at(outer) <= 0:
            return 2 * float(special.ndtr(-optimize.brentq(at, inner, outer, xtol=_Z_TOLERANCE)))
        inner = outer
    return 2 * float(special.ndtr(-_LARGEST_Z))


def unmeasurable(
    fits: Sequence[Fit], weights: Sequence[float], widest: float, method: str = methods.MOVER
) -> Estimate | None:
    """The widest interval and the reason, if any estimate is undefined or rests on one cluster."""
    note = next((fit.note for fit in fits if fit.note), "")
    if not note:
        return None
    terms = [w * fit.value for w, fit in zip(weights, fits, strict=True) if fit.value is not None]
    value = sum(terms) if len(terms) == len(fits) else None
    return Estimate(value, -widest, widest, fits[0].n, method, note)


def _correlations(fits: Sequence[Fit], units: Sequence[Codes]) -> dict[tuple[int, int], tuple[float, float]]:
    """For each two estimates that share units: their correlation shrunk, and as observed."""
    count = max(int(codes.max()) for codes in units) + 1
    sums = [totals(codes, fit.scores, count) for fit, codes in zip(fits, units, strict=False)]
    sizes = [totals(codes, fit.weights, count) for fit, codes in zip(fits, units, strict=False)]
    implied = []
    for fit, size in zip(fits, sizes, strict=False):
        low, high = fit.interval(0.05)
        freedom = max(int(np.count_nonzero(size)) - 1, 1)
        implied.append(((high - low) / (2 * t_quantile(0.05, freedom))) ** 2)

    correlations = {}
    for i, j in combinations(range(len(units)), 2):
        covariance = float(sums[i] @ sums[j])
        if not covariance:
            continue
        # Groups that have agreed in every unit so far may yet disagree, in a whole unit at once.
        apart = (sums[i] - sums[j]) / max(fits[i].step, fits[j].step)
        disagreements = float(np.minimum(apart * apart, 1).sum())
        seen = guarded = 1.0
        for k in (i, j):
            variance = float(sums[k] @ sums[k])
            whole_unit = (typical_size(sizes[k]) ** 2 - 1) / (1 + disagreements)
            guard = fits[k].step ** 2 * (1 + max(whole_unit, 0.0))
            seen *= variance
            guarded *= max(variance + guard, implied[k])
        correlations[i, j] = covariance / math.sqrt(guarded), covariance / math.sqrt(seen)
    return correlations
