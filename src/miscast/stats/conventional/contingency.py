"""The conventional tests and effect size for a table of groups by answers."""

import math
from dataclasses import dataclass

import numpy as np
import scipy  # `scipy.stats` is slow to import, and so loads on first use.
from numpy.typing import ArrayLike
from scipy import special

from miscast.stats import methods
from miscast.stats.binomial import t_quantile, z_quantile
from miscast.stats.design import ONE_CLUSTER, compact
from miscast.stats.results import Estimate, Floats, Test

_SMALL = 5


def expected_counts(table: Floats) -> Floats:
    """The counts expected if answers did not depend on the group."""
    return np.asarray(np.outer(table.sum(1), table.sum(0)) / (table.sum() or 1), float)


def why_undefined(table: Floats) -> str:
    """Why groups cannot be compared in this table, or nothing if they can."""
    if table.ndim != 2 or min(table.shape) < 2:
        return "a comparison needs two groups and two answers"
    if not table.sum(1).all():
        return "a group has no items, so a margin is zero"
    if not table.sum(0).all():
        return "an answer never occurs, so a margin is zero"
    return ""


def chi_square(table: ArrayLike) -> Test:
    """Pearson's test on groups (rows) by answers (columns); undefined if a margin is zero."""
    table = np.asarray(table, float)
    if note := why_undefined(table):
        return Test(None, None, methods.CHI_SQUARE, note=note)
    test = scipy.stats.chi2_contingency(table, correction=False)
    return Test(float(test.statistic), float(test.pvalue), methods.CHI_SQUARE, int(test.dof))


def small_expected(table: ArrayLike) -> bool:
    """Whether an expected count is under five, so that an exact test should be read instead."""
    return bool((expected_counts(np.asarray(table, float)) < _SMALL).any())


def cramers_v(table: ArrayLike, *, level: float = 0.95) -> Estimate:
    """Cramér's V for independent items."""
    return _cramers_v(np.asarray(table, float), level, 1.0)


def clustered_chi_square(answers: ArrayLike, group: ArrayLike, cluster: ArrayLike) -> Test:
    """Whether groups differ, when clusters or pairs lie within groups or run across them.

    `answers` has a row an item and a column an answer, holding the item's weight on that answer.
    The statistic is Pearson's divided by the mean design effect.
    """
    design = _Design.of(answers, group, cluster)
    plain = chi_square(design.table)
    if plain.statistic is None or plain.df is None or design.note:
        return Test(None, None, methods.RAO_SCOTT, note=plain.note or design.note)
    statistic = plain.statistic / design.effect
    p = special.fdtrc(design.df, design.df * design.freedom, statistic / plain.df)
    return Test(statistic, float(p), methods.RAO_SCOTT, plain.df)


def clustered_cramers_v(
    answers: ArrayLike, group: ArrayLike, cluster: ArrayLike, *, level: float = 0.95
) -> Estimate:
    """Cramér's V from the arguments of `clustered_chi_square`."""
    design = _Design.of(answers, group, cluster)
    if design.note:
        plain = cramers_v(design.table)
        return Estimate(plain.value, 0.0, 1.0, plain.n, plain.method, plain.note or design.note)
    penalty = (t_quantile(1 - level, design.freedom) / z_quantile(1 - level)) ** 2
    return _cramers_v(design.table, level, max(design.effect, 1.0) * penalty)


def cochran_armitage(positives: ArrayLike, sizes: ArrayLike, positions: ArrayLike) -> Test:
    """The trend in a share of independent items over levels at these `positions`."""
    x, n, position = (np.asarray(column, float) for column in (positives, sizes, positions))
    if len(np.unique(position[n > 0])) < 2 or not 0 < x.sum() < n.sum():
        note = "a trend needs two levels with items, and answers that vary"
        return Test(None, None, methods.COCHRAN_ARMITAGE, note=note)
    pooled, centred = x.sum() / n.sum(), position - position @ n / n.sum()
    statistic = float((x @ centred) ** 2 / (pooled * (1 - pooled) * (n @ centred**2)))
    return Test(statistic, float(special.chdtrc(1, statistic)), methods.COCHRAN_ARMITAGE, 1)


def _cramers_v(table: Floats, level: float, effect: float) -> Estimate:
    test, n = chi_square(table), float(table.sum())
    if test.statistic is None or test.df is None:
        return Estimate(None, 0.0, 1.0, n, methods.CRAMERS_V, test.note)
    statistic, df, tail = test.statistic / effect, test.df, (1 - level) / 2
    largest = n * (min(table.shape) - 1) / effect

    def limit(below: float) -> float:
        if special.chdtr(df, statistic) <= below:
            return 0.0
        return min(math.sqrt(special.chndtrinc(statistic, df, below) / largest), 1.0)

    value = min(math.sqrt(statistic / largest), 1.0)
    # A table that fits too well would get the interval [0, 0]; allow what one more contrast could.
    high = max(limit(tail), min(z_quantile(1 - level) / math.sqrt(largest), 1.0), value)
    return Estimate(value, min(limit(1 - tail), value), high, n, methods.CRAMERS_V)


@dataclass(frozen=True)
class _Design:
    """Rao and Scott's mean design effect, with Satterthwaite's degrees of freedom."""

    table: Floats
    effect: float = 1.0
    df: float = 1.0
    freedom: float = 1.0
    note: str = ""

    @classmethod
    def of(cls, answers: ArrayLike, group: ArrayLike, cluster: ArrayLike) -> "_Design":
        answers = np.asarray(answers, float)
        if not len(answers):
            return cls(np.zeros((0, 0)), note="no items")
        groups, units = compact(np.asarray(group, np.intp)), compact(np.asarray(cluster, np.intp))
        counts = np.zeros((units.max() + 1, groups.max() + 1, answers.shape[1]))
        np.add.at(counts, (units, groups), answers)
        table, sizes = counts.sum(0), counts.sum(2, keepdims=True)
        spans = np.count_nonzero(sizes, axis=0)
        if note := why_undefined(table) or (ONE_CLUSTER if spans.min() < 2 else ""):
            return cls(table, note=note)

        n = table.sum(1, keepdims=True)
        residuals = (counts - sizes * table / n) * np.sqrt(spans / (spans - 1))
        residuals -= residuals.sum(1, keepdims=True) * n / n.sum()
        scores = (residuals / np.sqrt(expected_counts(table))).reshape(len(counts), -1)
        covariance = scores.T @ scores
        df = (table.shape[0] - 1) * (table.shape[1] - 1)
        trace, used = float(np.trace(covariance)), int(np.count_nonzero(sizes.sum(1)))
        nested = spans.sum() == used
        # Clusters within groups cannot add precision. Pairs can, but not without limit.
        effect = max(trace / df, 1.0 if nested else 1 / used)
        even = trace**2 / float((covariance**2).sum()) if trace > 1e-12 else df
        # Groups with few clusters weigh most in the statistic, so they set its freedom.
        freedom = (len(spans) if nested else 1) / float(np.mean(1 / (spans - 1)))
        return cls(table, effect, min(even, df), freedom)
