"""Shares compared with each other and with references, by the method that the design calls for."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from miscast.stats import methods
from miscast.stats.binomial import t_quantile
from miscast.stats.contrasts import Joint, unmeasurable
from miscast.stats.design import (
    ONE_CLUSTER,
    Fit,
    Observations,
    effective_count,
    shared_units,
    totals,
    typical_size,
)
from miscast.stats.results import Codes, Estimate, Target
from miscast.stats.shares import fit_share, partly_checked

NO_GAP = "the first gap cannot be told from zero, so a percentage of it means nothing"


def paired_difference(sums: ArrayLike, pairs: ArrayLike, *, level: float = 0.95) -> Estimate:
    """The mean paired difference, from each unit's sum of differences and number of pairs."""
    sums, pairs = np.asarray(sums, float), np.asarray(pairs, float)
    n, units = float(pairs.sum()), len(pairs)
    if units < 2:
        value = float(sums.sum()) / n if n else None
        return Estimate(value, -1.0, 1.0, n, methods.PAIRED, ONE_CLUSTER if n else "no pairs")
    value, centre = float(sums.sum()) / n, float(sums.sum()) / (n + 2)
    residuals, units = sums - centre * pairs, effective_count(pairs)
    spread = units / (units - 1) * (float(residuals @ residuals) + 2 + 2 * centre**2)
    # With few discordant units, one more could be discordant in all of its pairs at once.
    guard = max(typical_size(pairs) ** 2 - 1, 0) / (1 + np.count_nonzero(np.abs(sums) > 1e-9))
    error = math.sqrt(spread + guard) / (n + 2)
    reach = t_quantile(1 - level, units - 1) * error
    p = 2 * float(special.stdtr(units - 1, -abs(centre) / error))
    low, high = max(min(centre - reach, value), -1.0), min(max(centre + reach, value), 1.0)
    return Estimate(value, low, high, n, methods.PAIRED, p=p)


def estimate_difference(
    a: Observations, b: Observations, *, level: float = 0.95, target: Target = "generator"
) -> Estimate:
    """The share in `a` minus the share in `b`, allowing for clusters, pairs and a judge."""
    fits = [fit_share(a, target), fit_share(b, target)]
    if widest := unmeasurable(fits, (1, -1), 1.0):
        return widest
    units = _units([a, b], target)
    if units and not (partly_checked(a) or partly_checked(b)):
        count = max(int(codes.max()) for codes in units) + 1
        sizes = totals(units[0], a.clear, count)
        if np.abs(sizes - totals(units[1], b.clear, count)).max() < 1e-9:
            sums = totals(units[0], a.positive, count) - totals(units[1], b.positive, count)
            return paired_difference(sums[sizes > 0], sizes[sizes > 0], level=level)
    return Joint(fits, units).estimate((1, -1), level, 1.0)


def estimate_versus(
    obs: Observations, reference: Estimate, *, level: float = 0.95, target: Target = "generator"
) -> Estimate:
    """The share minus a reference, whose own interval should be at the same `level`.

    A reference without a value, or made by `reference_share(floor=...)`, is a range.
    """
    fits = [fit_share(obs, target), _fit_reference(reference, level)]
    result = unmeasurable(fits, (1, -1), 1.0) or Joint(fits).estimate((1, -1), level, 1.0)
    if fits[1].method == methods.CENSUS:
        return replace(result, method=fits[0].method)
    return replace(result, method=methods.RANGE) if fits[1].method == methods.RANGE else result


def gap_difference(
    a0: Observations,
    b0: Observations | Estimate,
    a1: Observations,
    b1: Observations | Estimate,
    *,
    level: float = 0.95,
    target: Target = "generator",
) -> Estimate:
    """The second gap minus the first: (a1 − b1) − (a0 − b0)."""
    fits, units, before, after = _gaps(a0, b0, a1, b1, level, target)
    weights = [second - first for first, second in zip(before, after, strict=True)]
    result = unmeasurable(fits, weights, 2.0) or Joint(fits, units).estimate(weights, level, 2.0)
    return replace(result, n=fits[1].n)


def gap_reduction(
    a0: Observations,
    b0: Observations | Estimate,
    a1: Observations,
    b1: Observations | Estimate,
    *,
    level: float = 0.95,
    target: Target = "generator",
) -> Estimate:
    """1 − |a1 − b1| / |a0 − b0|, as a fraction. A gap that changes sign is still a gap.

    The interval holds every ratio r for which "second gap − r × first gap" could be zero.
    """
    fits, units, before, after = _gaps(a0, b0, a1, b1, level, target)
    n, alpha = fits[1].n, 1 - level
    if note := next((fit.note for fit in fits if fit.note), ""):
        return Estimate(None, -math.inf, 1.0, n, methods.REDUCTION, note)
    joint = Joint(fits, units)
    if joint.value(before) < 0:
        before, after = [-w for w in before], [-w for w in after]
    if joint.low(before, alpha) <= 1e-9:
        return Estimate(None, -math.inf, 1.0, n, methods.REDUCTION, NO_GAP)
    ratio = joint.value(after) / joint.value(before)

    def limit(direction: int) -> float:
        def clearance(distance: float) -> float:
            r = ratio + direction * distance
            weights = [direction * (r * w0 - w1) for w0, w1 in zip(before, after, strict=True)]
            return joint.low(weights, alpha)

        if clearance(0.0) >= 0:
            return ratio
        far = 1.0
        while clearance(far) < 0:  # Ends, because the first gap's interval excludes zero.
            far *= 4
        return ratio + direction * float(optimize.brentq(clearance, 0.0, far, xtol=1e-9))

    least, most = limit(-1), limit(1)
    nearest = 0.0 if least <= 0 <= most else min(abs(least), abs(most))
    return Estimate(1 - abs(ratio), 1 - max(-least, most), 1 - nearest, n, methods.REDUCTION)


def _gaps(
    a0: Observations,
    b0: Observations | Estimate,
    a1: Observations,
    b1: Observations | Estimate,
    level: float,
    target: Target,
) -> tuple[list[Fit], list[Codes] | None, list[float], list[float]]:
    """The estimates behind two gaps, their units, and the weights that make each gap of them."""
    groups = [group for group in (a0, a1, b0, b1) if isinstance(group, Observations)]
    fits, units = [fit_share(group, target) for group in groups], _units(groups, target)
    if len(groups) == 4:
        return fits, units, [1, 0, -1, 0], [0, 1, 0, -1]
    if not isinstance(b0, Estimate) or b0 != b1:
        raise ValueError("a reference must stand in both gaps, and be the same in both")
    # One term, so that the reference's own error cancels between the gaps as it really does.
    return [*fits, _fit_reference(b0, level)], units, [1, 0, -1], [0, 1, -1]


def _units(groups: Sequence[Observations], target: Target) -> list[Codes] | None:
    if target == "images":  # Only the choice of items to check is random, and it ignores units.
        return None
    lengths = [len(group.count) for group in groups]
    return shared_units(lengths, [g.cluster for g in groups], [g.pair for g in groups])


def _fit_reference(reference: Estimate, level: float) -> Fit:
    low, high = reference.low, reference.high
    if reference.value is None or reference.method == methods.RANGE:
        value = (low + high) / 2 if reference.value is None else reference.value
        return Fit(value, reference.n, methods.RANGE, lambda _: (low, high))
    value = reference.value

    def limits(alpha: float) -> tuple[float, float]:
        scale = float(special.ndtri(alpha / 2) / special.ndtri((1 - level) / 2))
        return max(value - scale * (value - low), 0.0), min(value + scale * (high - value), 1.0)

    return Fit(value, reference.n, methods.CENSUS if low == high else methods.REFERENCE, limits)
