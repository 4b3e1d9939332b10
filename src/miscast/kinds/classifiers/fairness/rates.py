"""A classifier's rates from its four counts, and the worst of many without the bias of having picked it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from miscast.stats import methods
from miscast.stats.binomial import difference, share
from miscast.stats.comparisons import paired_difference
from miscast.stats.results import Estimate

Rate = Literal["accuracy", "f1", "tpr", "fpr", "positive_rate"]
RATES: tuple[Rate, ...] = ("accuracy", "f1", "tpr", "fpr", "positive_rate")

_UNDEFINED = {
    "f1": "no row is positive or predicted so",
    "tpr": "no row is positive",
    "fpr": "no row is negative",
}


class Counts(NamedTuple):
    tn: int
    fp: int
    fn: int
    tp: int

    @property
    def is_constant(self) -> bool:
        """Whether every prediction is the same."""
        return not (self.tp + self.fp and self.tn + self.fn)


class Blanks(NamedTuple):
    """Rows that lack a label or a prediction, by their label."""

    negative: int = 0
    positive: int = 0
    unlabelled: int = 0


def extremes(name: Rate, counts: Counts, blanks: Blanks) -> tuple[Counts, Counts]:
    """The counts if the blank rows all lowered this rate, and if they all raised it."""
    tn, fp, fn, tp = counts
    if name == "fpr":
        rows = blanks.negative + blanks.unlabelled
        return Counts(tn + rows, fp, fn, tp), Counts(tn, fp + rows, fn, tp)
    rows = blanks.positive + blanks.unlabelled if name == "tpr" else sum(blanks)
    return Counts(tn, fp, fn + rows, tp), Counts(tn, fp, fn, tp + rows)


def rate(name: Rate, counts: Counts, *, level: float = 0.95) -> Estimate:
    """A rate with its interval, for independent rows. With an empty denominator it is undefined, not 0."""
    tn, fp, fn, tp = counts
    x, n = {
        "accuracy": (tp + tn, sum(counts)),
        "f1": (tp, tp + fp + fn),
        "tpr": (tp, tp + fn),
        "fpr": (fp, fp + tn),
        "positive_rate": (tp + fp, sum(counts)),
    }[name]
    found = share(x, n, level=level)
    if found.value is None:
        return replace(found, note=_UNDEFINED.get(name, "there are no rows"))
    if name != "f1":
        return found
    # F1 is 2J/(1+J), an increasing function of the binomial share J = TP/(TP+FP+FN).
    value, low, high = (2 * j / (1 + j) for j in (found.value, found.low, found.high))
    return Estimate(value, low, high, n, methods.F1)


def rate_gap(name: Rate, group: Counts, others: Counts, *, level: float = 0.95) -> Estimate:
    first, second = rate(name, group, level=level), rate(name, others, level=level)
    return replace(
        difference(first, second), note=first.note or (second.note and f"among the others, {second.note}")
    )


def informedness(counts: Counts, *, level: float = 0.95) -> Estimate:
    """Youden's J: the true-positive rate minus the false-positive rate. It is 0 for any guess, however weighted."""
    return replace(
        difference(rate("tpr", counts, level=level), rate("fpr", counts, level=level)), n=sum(counts)
    )


def gain_over_majority(counts: Counts, *, level: float = 0.95) -> Estimate:
    """Accuracy minus that of always giving the commoner label, on the same rows."""
    tn, fp, fn, tp = counts
    better, worse = (tp, fp) if tn + fp >= tp + fn else (tn, fn)
    gains = np.repeat([1.0, -1.0, 0.0], [better, worse, sum(counts) - better - worse])
    return paired_difference(gains, np.ones(len(gains)), level=level)


def largest_gap(gaps: Sequence[Estimate]) -> Estimate:
    """The largest absolute value. The intervals must hold all at once, and then so does this one."""
    chosen = max(gaps, key=lambda gap: abs(gap.value or 0))
    low = max(max(gap.low, -gap.high, 0.0) for gap in gaps)
    high = max(max(gap.high, -gap.low) for gap in gaps)
    return Estimate(abs(chosen.value or 0), low, high, chosen.n, methods.WORST)


def lowest(rates: Sequence[Estimate]) -> Estimate:
    """The smallest value, from intervals that hold all at once."""
    chosen = min(rates, key=lambda one: one.value or 0)
    return Estimate(
        chosen.value, min(r.low for r in rates), min(r.high for r in rates), chosen.n, methods.WORST
    )


def spread(rates: Sequence[Estimate]) -> Estimate:
    """The largest value minus the smallest, from intervals that hold all at once."""
    values, lows, highs = [r.value or 0 for r in rates], [r.low for r in rates], [r.high for r in rates]
    limits = max(max(lows) - min(highs), 0.0), max(highs) - min(lows)
    return Estimate(max(values) - min(values), *limits, sum(r.n for r in rates), methods.WORST)
