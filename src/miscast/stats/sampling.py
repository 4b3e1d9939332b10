"""Which items people's labels would tell most about, and drawing them with known chances."""

from collections.abc import Sequence

import numpy as np
import scipy  # `scipy.stats` is slow to import, and so loads on first use.

from miscast.stats.correction import ErrorTail
from miscast.stats.results import Codes, Floats

FLOORS = (1.0, 0.85, 0.7)
"""The least chance that an item may have, as a part of the average one."""
_SURE, _UNSURE = 0.5, 0.8
"""Quantiles of the judge's doubt. The surer half get the floor, and the least sure fifth what they give up."""
_TRUST = 0.5
"""The part of its stated variance that a judge's errors are taken to have. Judges understate how sure they are."""


def leanings(probabilities: Sequence[Floats], rate: float, cells: int) -> Floats:
    """Each item's chance of being drawn, relative to the average, for a sample at `rate`.

    `probabilities` are the judge's for each question, with a row an item. Leaning towards its doubts lowers the
    variance, but each label of a sure item must then vouch for more of them. So the floor is the one that promises
    the narrowest intervals in an average one of `cells`, which for a small sample is an even draw.
    """
    variances = np.hstack([table * (1 - table) for table in probabilities])
    common = np.hstack([table.mean(axis=0) for table in probabilities]) > 0.02
    place = (scipy.stats.rankdata(variances.sum(axis=1)) - 0.5) / len(variances)
    sure, unsure = place < _SURE, place > _UNSURE

    def leaning(floor: float) -> Floats:
        moved = (1 - floor) * unsure.any()
        return np.asarray(1 - moved * sure + moved * unsure * sure.sum() / max(unsure.sum(), 1))

    def width(floor: float) -> float:
        odds = 1 / np.minimum(rate * leaning(floor), 1) - 1
        spreads, most = _TRUST * odds @ variances[:, common] / cells, float(odds.max())
        return sum(ErrorTail.of(spread, 0, 1, most * (most + 1), most).reach(0.05) for spread in spreads)

    return leaning(min(FLOORS, key=lambda floor: round(width(floor), 9)))


def raised_chances(chances: Floats, leaning: Floats, waiting: Codes, more: int) -> Floats:
    """The least chances, in proportion to `leaning` and never below the present ones, that draw `more` of `waiting`."""

    def raised(rate: float) -> Floats:
        return np.maximum(chances, np.minimum(rate * leaning, 1))

    if more >= len(waiting):
        return np.ones(len(chances))
    rate = scipy.optimize.brentq(
        lambda rate: added_chances(chances, raised(rate))[waiting].sum() - more, 0, 1 / leaning.min()
    )
    return raised(float(rate))


def added_chances(before: Floats, after: Floats) -> Floats:
    """The chance that an item not yet drawn must now be given, for its chance in all to rise to `after`."""
    return np.asarray(np.where(after < 1, (after - before) / (1 - before).clip(1e-12), 1.0))


def systematic(chances: Floats, start: float) -> Codes:
    """Draw each position with its chance, and any run within one of its share. `start` is uniform on [0, 1)."""
    return np.flatnonzero(np.diff(np.floor(start + chances.cumsum()), prepend=0))
