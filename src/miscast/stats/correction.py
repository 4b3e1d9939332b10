"""A share from predictions for every item and people's labels of a random sample.

Labelled items count as people rated them, and the others as predicted. Each label's error stands for the errors of
the unlabelled items that it was drawn among. docs/methods/statistics.md derives the limits.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from miscast.stats import methods
from miscast.stats.binomial import exact_high, exact_low, z_quantile
from miscast.stats.clustered import ClusteredShare
from miscast.stats.design import ONE_CLUSTER, Fit, Observations, Predicted, bins, totals, typical_size
from miscast.stats.results import Floats, Target

_IMAGINED = 0.63
"""Of one worst error. With this much, a sample without errors has the mid-P limit of about three in n."""
_SMALL = 1.5
"""Added to the count of labels, it carries that limit to small samples: 1 − 0.05^(1/n) is nearly 3/(n + 1.5)."""


@dataclass(frozen=True)
class ErrorTail:
    """One side of a sum of errors, in items: its second and third moments, with those of an imagined worst error."""

    variance: float
    third: float

    @classmethod
    def of(cls, variance: float, third: float, worst: float, odds: float, lump: float) -> "ErrorTail":
        """`worst` is the largest error possible, which would add `odds` times its square to the variance."""
        imagined = _IMAGINED * odds * max(worst, 0.0) ** 2
        return cls(variance + imagined, third + imagined * lump * worst)

    def reach(self, alpha: float) -> float:
        """The distance to the limit: a normal one, moved by the Cornish–Fisher term for a skewed sum."""
        if self.variance < 1e-12:
            return 0.0
        z = z_quantile(alpha)
        normal, skew = z * math.sqrt(self.variance), (2 * z * z + 1) / 6 * self.third / self.variance
        return normal + skew if skew >= 0 else normal * normal / (normal - skew)


class _Correction:
    """Every array has a value for one item of each row, and `count` says how many such items there are."""

    def __init__(self, obs: Observations) -> None:
        count = self.count = obs.count
        predicted = obs.predicted or Predicted.nothing(len(count))
        checked = ~np.isnan(obs.positive + obs.clear)
        self.positive, self.clear = np.where(checked, obs.positive, 0.0), np.where(checked, obs.clear, 0.0)
        self._labels, self._others = count * checked, count * ~checked
        unchecked, odds = float(self._others.sum()), predicted.weight - 1 + 1e-9
        self._odds = odds * unchecked / (float(self._labels @ odds) or 1.0)
        """How many unlabelled items each item would stand for, if it were labelled."""

        def total(labels: Floats, guess: Floats) -> float:
            return float(labels.sum() + self._others @ guess + self._odds @ (labels - self._labels * guess))

        positive, clear = float(self.positive.sum()), float(self.clear.sum())
        self.n = min(max(total(self.clear, predicted.clear), clear), clear + unchecked)
        self.possible = (
            positive / (clear + unchecked or 1),
            min((positive + unchecked) / (clear + unchecked or 1), 1),
        )
        self._unbounded = total(self.positive, predicted.positive) / (self.n or 1)
        self.value = value = min(max(self._unbounded, self.possible[0]), self.possible[1])

        self._expected = predicted.positive - value * predicted.clear
        errors = (self.positive - value * self.clear) / count - self._expected
        self._expected += float((self._labels * self._odds) @ errors) / (unchecked or 1)
        self._errors = checked * ((self.positive - value * self.clear) / count - self._expected)
        self.weights = count * (predicted.clear + 1e-9)
        self.weights *= self.n / self.weights.sum()
        """Each row's expected weight in the denominator."""

    def images(self) -> tuple[ErrorTail, ErrorTail]:
        """Below and above the share that people would find if they rated all of these images."""
        squares = self.count * self._odds * (self._odds + 1) * self._errors**2
        return self._tails(float(squares.sum()), float(squares @ (self._odds * self._errors)), own=0)

    def generator(self) -> tuple[ErrorTail, ErrorTail]:
        """Below and above the share among all that the generator would draw."""
        each = self.scores() / self.count
        return self._tails(float(self.count @ each**2), float(self.count @ each**3), own=1)

    def _tails(self, variance: float, third: float, *, own: int) -> tuple[ErrorTail, ErrorTail]:
        """The worst error is that of the unlabelled item whose prediction could be most wrong for its weight."""
        labels, others = float(self._labels.sum()), self._others > 0
        odds, expected = self._odds[others] * labels / (labels + _SMALL), self._expected[others]

        def tail(sign: int, errors: Floats) -> ErrorTail:
            at = int(np.argmax((odds + own) * errors))
            lump = float(odds[at]) + own
            return ErrorTail.of(variance, sign * third, float(errors[at]), lump * (float(odds[at]) + 1), lump)

        return tail(-1, self.value + expected), tail(1, 1 - self.value - expected)

    def limits(self, tails: tuple[ErrorTail, ErrorTail], alpha: float) -> tuple[float, float]:
        return self.value - tails[0].reach(alpha) / self.n, self.value + tails[1].reach(alpha) / self.n

    def scores(self) -> Floats:
        """Each row's linearised part in the error, in items."""
        return self.count * (self._expected + (self._odds + 1) * self._errors)


def corrected_shares(answers: Sequence[Observations]) -> list[float]:
    """The corrected shares of all of a question's clear answers, scaled to add to one; none if no label is clear.

    They add to one by themselves unless some had to be raised to what the labels already show.
    """
    models = [_Correction(obs) for obs in answers]
    total = sum(model.value for model in models)
    return [model.value / total for model in models] if total and models[0].clear.any() else []


def fit_corrected(obs: Observations, target: Target) -> Fit:
    """The share that people would give, from their labels of a random subset.

    Where `obs.share` gives the value, the limits are still this answer's own, widened if need be to hold it.
    """
    alone, share = _fit_alone(obs, target), obs.share
    if share is None or alone.value is None:
        return alone

    def limits(alpha: float) -> tuple[float, float]:
        low, high = alone.limits(alpha)
        return min(low, share), max(high, share)

    return replace(alone, value=share, limits=limits)


def _fit_alone(obs: Observations, target: Target) -> Fit:
    model = _Correction(obs)
    if not model.clear.any():
        note = "no checked item has a clear answer"
        return Fit(None, 0, methods.CORRECTED, lambda _: (0.0, 1.0), note=note)
    value, n = model.value, model.n
    tails, (least, most) = (
        (model.images(), model.possible) if target == "images" else (model.generator(), (0, 1))
    )

    def independent(alpha: float) -> tuple[float, float]:
        low, high = model.limits(tails, alpha)
        return float(max(low, least)), float(min(high, most))

    if target == "images":
        return Fit(value, n, methods.CORRECTED, independent)
    scores = model.scores()
    parts = (scores / n, model.weights, 1 / float(model.clear.sum()))
    if obs.cluster is None or totals(units := bins(obs.cluster), obs.count).max() == 1:
        return Fit(value, n, methods.CORRECTED, independent, *parts)

    sizes = totals(units, model.weights)
    clusters = int(np.count_nonzero(sizes))
    if clusters < 2:
        return Fit(value, n, methods.CORRECTED_CLUSTERED, lambda _: (0.0, 1.0), note=ONE_CLUSTER)
    sums, size = totals(units, scores), typical_size(sizes)
    excess = float(clusters / (clusters - 1) * sums @ sums - scores @ (scores / obs.count))
    effect = 1 + excess / (n * value * (1 - value)) if 0 < value < 1 else 1.0
    seen = (
        int(np.count_nonzero(totals(units, labels) > 1e-9))
        for labels in (model.positive, model.clear - model.positive)
    )
    drawing = ClusteredShare(value, n, clusters, size, max(min(effect, size), 1.0), *seen)

    def limits(alpha: float) -> tuple[float, float]:
        """Those for independent items, widened by what the clusters add to the limits of a counted share."""
        counted = exact_low(value * n, n, alpha), exact_high(value * n, n, alpha)
        down, up = (
            math.sqrt((own - value) ** 2 + max((clustered - value) ** 2 - (plain - value) ** 2, 0.0))
            for own, clustered, plain in zip(independent(alpha), drawing.limits(alpha), counted, strict=True)
        )
        return max(value - down, 0.0), min(value + up, 1.0)

    return Fit(value, n, methods.CORRECTED_CLUSTERED, limits, *parts)
