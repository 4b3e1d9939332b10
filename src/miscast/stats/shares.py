"""One group's share, by the method that its design calls for."""

import math
from dataclasses import replace

import numpy as np
from scipy import optimize

from miscast.stats import methods
from miscast.stats.binomial import NO_ITEMS, exact_high, exact_low
from miscast.stats.clustered import ClusteredShare
from miscast.stats.correction import fit_corrected
from miscast.stats.design import ONE_CLUSTER, Fit, Observations, Predicted, bins, totals, typical_size
from miscast.stats.results import Estimate, Target


def partly_checked(obs: Observations) -> bool:
    """Whether some items lack people's labels, so that the share must be corrected."""
    return math.isnan(obs.positive @ obs.clear)


def fit_share(obs: Observations, target: Target) -> Fit:
    """The share among clear answers, ready to be given at any level or combined with others."""
    if target not in obs.fits:
        obs.fits[target] = (fit_corrected if partly_checked(obs) else _fit_counted)(obs, target)
    return obs.fits[target]


def _fit_counted(obs: Observations, target: Target) -> Fit:
    n = float(obs.clear.sum())
    if n == 0:
        return Fit(None, 0, methods.CLOPPER_PEARSON, lambda _: (0.0, 1.0), note=NO_ITEMS)
    x = min(float(obs.positive.sum()), n)
    value = x / n
    if target == "images":
        return Fit(value, n, methods.CENSUS, lambda _: (value, value))
    parts = ((obs.positive - value * obs.clear) / n, obs.clear, 1 / n)
    if obs.cluster is not None:
        units = bins(obs.cluster)
        sizes = totals(units, obs.clear)
        used = sizes > 0
        if (clusters := np.count_nonzero(used)) < obs.count @ (obs.clear > 0):
            if clusters == 1:
                return Fit(value, n, methods.KORN_GRAUBARD, lambda _: (0.0, 1.0), note=ONE_CLUSTER)
            model = ClusteredShare.of(totals(units, obs.positive)[used], sizes[used])
            return Fit(value, n, methods.KORN_GRAUBARD, model.limits, *parts)

    def limits(alpha: float) -> tuple[float, float]:
        return exact_low(x, n, alpha), exact_high(x, n, alpha)

    return Fit(value, n, methods.CLOPPER_PEARSON, limits, *parts)


def estimate_share(obs: Observations, *, level: float = 0.95, target: Target = "generator") -> Estimate:
    """The share of an answer among clear answers, allowing for clusters and correcting a judge."""
    return fit_share(obs, target).at(level)


def share_value(obs: Observations) -> tuple[float | None, float]:
    """The value and n of `estimate_share`, which are the same for either target, without an interval."""
    fit = next(iter(obs.fits.values()), None) or fit_share(obs, "images")
    return fit.value, fit.n


def estimate_bounds(
    obs: Observations, missing: int, *, level: float = 0.95, target: Target = "generator"
) -> Estimate:
    """The share among all requests, whatever the unclear items and `missing` more would show.

    The value is the share among clear answers, which always lies within the bounds.
    """
    least = estimate_share(_completed(obs, missing, 0.0), level=level, target=target)
    most = estimate_share(_completed(obs, missing, 1.0), level=level, target=target)
    seen = fit_share(obs, target)
    low, high = (0.0, 1.0) if seen.note else (least.low, most.high)
    if seen.value is not None:
        low, high = min(low, seen.value), max(high, seen.value)
    return Estimate(seen.value, low, high, len(obs) + missing, methods.BOUNDS, seen.note)


def _completed(obs: Observations, missing: int, answer: float) -> Observations:
    """Every request, with `answer` filled in for the unclear and the missing."""
    added = np.array([missing] if missing else [], float)
    cluster = predicted = None
    if obs.cluster is not None and len(obs):
        # Where the missing belong is not known. At worst they fill whole clusters.
        units = bins(obs.cluster)
        size = math.ceil(typical_size(totals(units, obs.count)))
        added = np.minimum(missing - np.arange(0.0, missing, size), size)
        cluster = np.concatenate([units, units.max() + 1 + np.arange(len(added))])
    if partly_checked(obs):
        chance, clear, weight = obs.predicted or Predicted.nothing(len(obs.count))
        sure = np.ones(len(added))
        predicted = Predicted(
            np.concatenate([chance + answer * (1 - clear), answer * sure]),
            np.ones(len(chance) + len(added)),
            np.concatenate([weight, sure]),
        )
    positive = np.concatenate([obs.positive + answer * (obs.count - obs.clear), answer * added])
    count = np.concatenate([obs.count, added])
    return Observations(positive, count, cluster, predicted=predicted, count=count)


def labels_saved(obs: Observations, *, level: float = 0.95, target: Target = "generator") -> int:
    """How many more labels people alone would need for an interval as narrow as the corrected one.

    Clusters are left out of both sides, since they limit people and judge alike.
    """
    corrected = estimate_share(replace(obs, cluster=None), level=level, target=target)
    if corrected.value is None or not partly_checked(obs):
        return 0
    value, alpha = corrected.value, 1 - level
    checked = int(obs.count @ ~np.isnan(obs.positive))

    def surplus_width(labels: float) -> float:
        n = labels * corrected.n / len(obs)
        width = exact_high(value * n, n, alpha) - exact_low(value * n, n, alpha)
        unseen = 1 - labels / len(obs) if target == "images" else 1
        return width * math.sqrt(unseen) - (corrected.high - corrected.low)

    if surplus_width(checked) <= 0:
        return 0
    if surplus_width(len(obs)) >= 0:
        return len(obs) - checked
    return round(float(optimize.brentq(surplus_width, checked, len(obs), xtol=0.01))) - checked
