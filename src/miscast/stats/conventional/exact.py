"""Exact tests, for counts too small for the chi-square approximation.

SciPy is exact for two groups by two answers alone, and samples any larger table, so tables are enumerated here.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from miscast.stats import methods
from miscast.stats.results import Codes, Floats, Test

_MOST_TABLES = 200_000
_DRAWS = 10_000
_TIE = 1e-7  # Tables as extreme as the observed one must count, whatever the rounding.


def exact_test(table: ArrayLike) -> Test:
    """Fisher's test for a table of any shape. Split ties are rounded; empty margins are dropped."""
    counts = np.rint(np.asarray(table, float)).astype(np.intp)
    counts = counts[counts.sum(1) > 0][:, counts.sum(0) > 0]
    if len(counts) < 2:
        return Test(None, None, methods.FISHER, note="a comparison needs two groups with items")
    if counts.shape[1] < 2:
        return Test(None, 1.0, methods.FISHER, note="every item has the same answer")
    log_factorial = special.gammaln(np.arange(counts.sum() + 1) + 1.0)
    observed = log_factorial[counts].sum() - _TIE
    rows, columns = np.sort(counts.sum(1)), np.sort(counts.sum(0))
    rarity = _enumerate(rows, columns, log_factorial)
    if rarity is None:
        as_rare = np.count_nonzero(_sample(rows, columns, log_factorial) >= observed)
        return Test(None, float(as_rare + 1) / (_DRAWS + 1), methods.MONTE_CARLO)
    chance = np.exp(rarity.min() - rarity)
    return Test(None, min(float(chance[rarity >= observed].sum() / chance.sum()), 1), methods.FISHER)


def goodness_of_fit(counts: ArrayLike, reference: ArrayLike) -> Test:
    """Pearson's test against shares that sum to 1; exact if expected counts are small.

    Shares that do not sum to 1 describe overlapping or missing categories. They are never rescaled.
    """
    counts, shares = np.asarray(counts, float), np.asarray(reference, float)
    if note := why_no_distribution(counts, shares):
        return Test(None, None, methods.GOODNESS_OF_FIT, note=note)
    if counts[shares == 0].any():
        note = "an answer occurs that the reference rules out"
        return Test(None, 0.0, methods.GOODNESS_OF_FIT, note=note)
    counts, shares = counts[shares > 0], shares[shares > 0]
    if len(shares) < 2:
        return Test(None, None, methods.GOODNESS_OF_FIT, note="the reference has one category")
    df, expected = len(shares) - 1, counts.sum() * shares
    statistic = float(((counts - expected) ** 2 / expected).sum())
    if expected.min() >= 5:
        return Test(statistic, float(special.chdtrc(df, statistic)), methods.GOODNESS_OF_FIT, df)

    n = max(round(float(counts.sum())), 1)
    if special.comb(n + df, df) <= _MOST_TABLES:
        outcomes, method = _compositions(n, len(shares)), methods.MULTINOMIAL
        log_chance = outcomes @ np.log(shares) - special.gammaln(outcomes + 1.0).sum(1)
        chance = np.exp(log_chance - log_chance.max())
    else:
        outcomes = np.random.default_rng(0).multinomial(n, shares / shares.sum(), _DRAWS)
        chance, method = np.ones(_DRAWS), methods.MONTE_CARLO
    as_far = ((outcomes - n * shares) ** 2 / (n * shares)).sum(1) >= statistic - _TIE
    itself = 1 if method == methods.MONTE_CARLO else 0
    return Test(statistic, float((chance[as_far].sum() + itself) / (chance.sum() + itself)), method, df)


def why_no_distribution(counts: Floats, shares: Floats) -> str:
    """Why counts cannot be scored against these shares as a whole, or nothing if they can."""
    if not abs(shares.sum() - 1) <= 0.005:  # Published shares are rounded.
        return "the reference's shares do not sum to 1, as its categories overlap or are incomplete"
    return "" if counts.sum() > 0 else "no item has a clear answer"


def _branches(least: Codes, most: Codes) -> tuple[Codes, Codes]:
    """Every value from `least` to `most` for each partial table: its parent's index, and itself."""
    widths = most - least + 1
    parent = np.repeat(np.arange(len(widths)), widths)
    return parent, least[parent] + np.arange(len(parent)) - (np.cumsum(widths) - widths)[parent]


def _compositions(n: int, parts: int) -> Codes:
    outcomes = np.zeros((1, 0), np.intp)
    for _ in range(parts - 1):
        parent, cell = _branches(np.zeros(len(outcomes), np.intp), n - outcomes.sum(1))
        outcomes = np.column_stack([outcomes[parent], cell])
    return np.column_stack([outcomes, n - outcomes.sum(1)])


def _enumerate(rows: Codes, columns: Codes, log_factorial: Floats) -> Floats | None:
    """The sum of log factorials of every table with these margins; None if there are too many."""
    left, rarity = columns[None].copy(), np.zeros(1)
    for row in rows[:-1]:
        wanted = np.full(len(left), row)
        for j in range(len(columns)):
            least = np.maximum(wanted - left[:, j + 1 :].sum(1), 0)
            most = np.minimum(wanted, left[:, j])
            if (most - least + 1).sum() > _MOST_TABLES:
                return None
            parent, cell = _branches(least, most)
            left, wanted = left[parent], wanted[parent] - cell
            left[:, j] -= cell
            rarity = rarity[parent] + log_factorial[cell]
    return np.asarray(rarity + log_factorial[left].sum(1), float)


def _sample(rows: Codes, columns: Codes, log_factorial: Floats) -> Floats:
    """The same sum for random tables with these margins."""
    rng = np.random.default_rng(0)
    left, rarity = np.tile(columns, (_DRAWS, 1)), np.zeros(_DRAWS)
    for row in rows[:-1]:
        wanted = np.full(_DRAWS, row)
        for j in range(len(columns)):
            cell = rng.hypergeometric(left[:, j], left[:, j + 1 :].sum(1), wanted)
            left[:, j] -= cell
            wanted -= cell
            rarity += log_factorial[cell]
    return np.asarray(rarity + log_factorial[left].sum(1), float)
