"""Skew: the share of items that would have to change answer to match a reference.

Functions take each answer's `Observations` of the same items.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from miscast.stats import methods
from miscast.stats.binomial import clopper_pearson
from miscast.stats.conventional.exact import why_no_distribution
from miscast.stats.design import Observations, compact, totals
from miscast.stats.results import Estimate, Floats, Target
from miscast.stats.shares import fit_share, partly_checked

# How many answers are tried both in and out of a subset. A subset of counts costs little.
_FREE_COUNTS = 10
_FREE_OBSERVATIONS = 4


def total_variation(
    observed: Sequence[Observations],
    reference: ArrayLike,
    *,
    level: float = 0.95,
    target: Target = "generator",
) -> Estimate:
    """The total variation distance from shares that sum to 1.

    It is the largest excess of any subset of answers, so the lower limit allows for every subset.
    """
    shares, fits = np.asarray(reference, float), [fit_share(obs, target) for obs in observed]
    counts = np.array([(f.value or 0) * f.n for f in fits])
    n = float(np.mean([fit.n for fit in fits]))
    if note := why_no_distribution(counts, shares):
        return Estimate(None, 0.0, 1.0, n, methods.TOTAL_VARIATION, note)
    excess = counts / counts.sum() - shares
    value, k = float(np.abs(excess).sum() / 2), len(shares)
    if note := next((fit.note for fit in fits if fit.note), ""):
        return Estimate(value, 0.0, 1.0, n, methods.TOTAL_VARIATION, note)
    if k == 1 or (target == "images" and not any(map(partly_checked, observed))):
        return Estimate(value, value, value, n, methods.TOTAL_VARIATION)

    alpha = 1 - level
    strict = alpha if k == 2 else alpha / (2.0**k - 2)
    plain = all(fit.method == methods.CLOPPER_PEARSON for fit in fits)
    free = _FREE_COUNTS if plain else _FREE_OBSERVATIONS
    subsets = _subsets(excess, free)
    if plain:
        lows = clopper_pearson(subsets @ counts, n, level=1 - max(strict, 1e-15))[0]
        highs = clopper_pearson(subsets @ counts, n, level=level)[1]
    else:
        merged = [fit_share(_merged(observed, subset), target) for subset in subsets]
        lows = np.array([fit.limits(strict)[0] for fit in merged])
        highs = np.array([fit.limits(alpha)[1] for fit in merged])
    low, high = float((lows - subsets @ shares).max()), float((highs - subsets @ shares).max())
    if k > free:  # A subset that was not tried has no larger excess, and about the same margin.
        high = value + float((highs - subsets @ (excess + shares)).max())
    low, high = min(max(low, 0.0), value), min(max(high, value), 1.0)
    return Estimate(value, low, high, n, methods.TOTAL_VARIATION)


def noise_floor(observed: Sequence[Observations], reference: ArrayLike) -> float | None:
    """The skew that an unbiased generator would show on average, with as much data as this."""
    shares, n = np.asarray(reference, float), _effective_size(observed)
    if why_no_distribution(np.array([n]), shares):
        return None
    # De Moivre's mean absolute deviation of a binomial count.
    n, p = max(round(n), 1), shares[(shares > 0) & (shares < 1)]
    above = np.floor(n * p) + 1
    log_ways = special.gammaln(n + 1) - special.gammaln(above) - special.gammaln(n - above + 1)
    return float(np.exp(log_ways + above * np.log(p) + (n - above + 1) * np.log1p(-p)).sum() / n)


def skew_reduction(before: Estimate, after: Estimate) -> Estimate:
    """1 − after/before for the skews of independent runs, as a fraction."""
    if before.value is None or after.value is None or before.low <= 0:
        note = "the first skew cannot be told from zero, so a percentage of it means nothing"
        return Estimate(
            None, -math.inf, 1.0, after.n, methods.SKEW_REDUCTION, before.note or after.note or note
        )
    first, second = before.value, after.value
    b = first * second

    def terms(limit_before: float, limit_after: float) -> tuple[float, float, float]:
        a, c = limit_before * (2 * first - limit_before), limit_after * (2 * second - limit_after)
        return a, c, b + math.sqrt(max(b * b - a * c, 0.0))

    a, _, root = terms(before.low, after.high)
    low = 1 - root / a
    _, c, root = terms(before.high, after.low)
    high = 1 - c / root if after.low > 0 else 1.0
    return Estimate(1 - second / first, low, high, after.n, methods.SKEW_REDUCTION)


def _subsets(excess: Floats, free: int) -> NDArray[np.bool_]:
    """Proper subsets: the answers in excess, with the `free` most doubtful in every combination."""
    doubtful = np.argsort(np.abs(excess))[:free]
    choices = np.arange(2 ** len(doubtful))[:, None] >> np.arange(len(doubtful)) & 1
    subsets = np.tile(excess > 0, (len(choices), 1))
    subsets[:, doubtful] = choices
    return np.asarray(subsets[subsets.any(1) & ~subsets.all(1)], bool)


def _merged(observed: Sequence[Observations], subset: NDArray[np.bool_]) -> Observations:
    """The observations of "any answer in the subset"."""
    members = [obs for obs, chosen in zip(observed, subset, strict=True) if chosen]
    first = members[0]
    chances = [obs.predicted.positive for obs in members if obs.predicted]
    predicted = first.predicted and first.predicted._replace(positive=np.sum(chances, axis=0))
    positive = np.sum([obs.positive for obs in members], axis=0)
    return Observations(positive, first.clear, first.cluster, predicted=predicted, count=first.count)


def _effective_size(observed: Sequence[Observations]) -> float:
    """How many independent, fully rated items would give the shares this precisely."""
    fits = [fit_share(obs, "generator") for obs in observed]
    if any(fit.note for fit in fits):
        return 0.0
    cluster, count = observed[0].cluster, observed[0].count
    if cluster is None:
        variance = sum(float(fit.scores @ (fit.scores / count)) for fit in fits)
    else:
        variance = sum(float(np.square(totals(compact(cluster), fit.scores)).sum()) for fit in fits)
    single = sum((fit.value or 0) * (1 - (fit.value or 0)) for fit in fits)
    return min(single / variance, fits[0].n) if variance > 1e-18 else fits[0].n
