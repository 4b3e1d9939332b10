"""Means of ratings on a scale and of numeric measurements."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from miscast.stats import methods
from miscast.stats.binomial import beta_low, t_quantile, z_quantile
from miscast.stats.contrasts import Joint, unmeasurable
from miscast.stats.design import (
    ONE_CLUSTER,
    Fit,
    as_codes,
    compact,
    effective_count,
    shared_units,
    totals,
    typical_size,
)
from miscast.stats.results import Codes, Estimate, Floats, Target

Bounds = tuple[float, float] | None


def estimate_mean(
    values: ArrayLike,
    bounds: Bounds,
    cluster: ArrayLike | None = None,
    *,
    level: float = 0.95,
    target: Target = "generator",
) -> Estimate:
    """The mean of values on a scale with these `bounds`, or on an open one. NaN is left out."""
    values, cluster, _ = _present(values, cluster, None)
    return _fit_mean(values, bounds, cluster, target).at(level)


def mean_difference(
    values_a: ArrayLike,
    values_b: ArrayLike,
    bounds: Bounds,
    cluster_a: ArrayLike | None = None,
    cluster_b: ArrayLike | None = None,
    pair_a: ArrayLike | None = None,
    pair_b: ArrayLike | None = None,
    *,
    level: float = 0.95,
    target: Target = "generator",
) -> Estimate:
    """The mean of `values_a` minus that of `values_b`, allowing for clusters and pairs."""
    a, cluster_a, pair_a = _present(values_a, cluster_a, pair_a)
    b, cluster_b, pair_b = _present(values_b, cluster_b, pair_b)
    widest = float(bounds[1] - bounds[0]) if bounds else math.inf
    fits = [_fit_mean(a, bounds, cluster_a, target), _fit_mean(b, bounds, cluster_b, target)]
    if result := unmeasurable(fits, (1, -1), widest):
        return result
    units = shared_units([len(a), len(b)], [cluster_a, cluster_b], [pair_a, pair_b])
    if units is None or target == "images":
        return Joint(fits).estimate((1, -1), level, widest)
    order_a, order_b = (np.argsort(codes, kind="stable") for codes in units)
    if not np.array_equal(units[0][order_a], units[1][order_b]):
        return Joint(fits, units).estimate((1, -1), level, widest)
    # Only each unit's sum matters, so its items may be matched in any order.
    scale = (-widest, widest) if bounds else None
    paired = [_fit_mean(a[order_a] - b[order_b], scale, units[0][order_a], target)]
    result = unmeasurable(paired, (1,), widest) or Joint(paired).estimate((1,), level, widest)
    return replace(result, method=methods.PAIRED_MEAN)


def _present(
    values: ArrayLike, cluster: ArrayLike | None, pair: ArrayLike | None
) -> tuple[Floats, Codes | None, Codes | None]:
    values, cluster, pair = np.asarray(values, float), as_codes(cluster), as_codes(pair)
    keep = np.isfinite(values)
    return (
        values[keep],
        None if cluster is None else cluster[keep],
        None if pair is None else pair[keep],
    )


def _fit_mean(values: Floats, bounds: Bounds, cluster: Codes | None, target: Target) -> Fit:
    n = len(values)
    widest = (float(bounds[0]), float(bounds[1])) if bounds else (-math.inf, math.inf)
    if n == 0:
        return Fit(None, 0, methods.MEAN, lambda _: widest, note="no item has a value")
    mean = float(values.mean())
    if target == "images":
        return Fit(mean, n, methods.CENSUS, lambda _: (mean, mean))
    units = np.arange(n) if cluster is None else compact(cluster)
    sizes = totals(units, np.ones(n))
    count = len(sizes)
    if count == 1 and (n > 1 or not bounds):
        note = ONE_CLUSTER if n > 1 else "one value says nothing of the spread"
        return Fit(mean, n, methods.MEAN, lambda _: widest, note=note)

    bottom, top = float(values.min()), float(values.max())
    if bounds:
        bottom, top = min(bottom, bounds[0]), max(top, bounds[1])
    else:  # The fewer the units, the further an open scale may go on past the values seen.
        stretch = 1 + 8 / count
        bottom, top = mean - stretch * (mean - bottom), mean + stretch * (top - mean)
    span = top - bottom
    if span == 0:
        return Fit(mean, n, methods.MEAN, lambda _: (mean, mean), np.zeros(n), np.ones(n))
    means = totals(units, values) / sizes
    down, up = _Tail((means - bottom) / span, sizes), _Tail((top - means) / span, sizes)
    residuals = (means - mean) * sizes
    error = math.sqrt(float(residuals @ residuals) * count / max(count - 1, 1)) / n

    def limits(alpha: float) -> tuple[float, float]:
        low, high = bottom + span * down.low(alpha), top - span * up.low(alpha)
        # With no end to the scale, never claim more than Student's interval does.
        reach = 0.0 if bounds else t_quantile(alpha, count - 1) * error
        return min(low, mean - reach), max(high, mean + reach)

    return Fit(mean, n, methods.MEAN, limits, (values - mean) / n, np.ones(n), span / n)


class _Tail:
    """The lower limit of a mean on [0, 1], allowing for one more unit at 0.

    It is the beta quantile with the mean and variance of a Bayesian bootstrap of the units and
    that pseudo-unit. For independent zeros and ones it is exactly Clopper and Pearson's.
    """

    def __init__(self, means: Floats, sizes: Floats) -> None:
        n = float(sizes.sum())
        self._units, self._clustered = effective_count(sizes), len(sizes) < n
        below = np.count_nonzero(means < means @ sizes / n - 1e-12)
        extra = 1 + (typical_size(sizes) - 1) / (1 + below)
        self._mean = float(means @ sizes) / (n + extra)
        residuals = (means - self._mean) * sizes
        spread = float(residuals @ residuals) + (extra * self._mean) ** 2
        self._variance = spread / (n + extra) / (n + extra + 1)

    def low(self, alpha: float) -> float:
        """The limit that leaves half of `alpha` below it."""
        variance = self._variance
        if self._clustered:
            variance *= self._units / (self._units - 1)
            variance *= (t_quantile(alpha, self._units - 1) / z_quantile(alpha)) ** 2
        return beta_low(self._mean, variance, alpha)
