"""A row that stands for several identical items gives what those items give one by one."""

from dataclasses import astuple

import numpy as np
import pytest

from miscast import stats
from support.designs import Design

DESIGNS = [
    Design(200, unclear=0.2),
    Design(200, unclear=0.2, judge=(0.9, 0.8), labels=60),
    Design(15, 20, unequal=True, icc=0.5, link=0.5, lost=0.1),
    Design(15, 20, unequal=True, icc=0.5, unclear=0.2, judge=(0.9, 0.8), labels=80),
]
STATISTICS = {
    "share": lambda a, _: astuple(stats.estimate_share(a)),
    "share of these images": lambda a, _: astuple(stats.estimate_share(a, target="images")),
    "bounds": lambda a, _: astuple(stats.estimate_bounds(a, 47)),
    "difference": lambda a, b: astuple(stats.estimate_difference(a, b)),
    "labels saved": lambda a, _: stats.labels_saved(a),
    "noise floor": lambda a, _: stats.noise_floor([a, a], [0.5, 0.5]),
}


def counted(obs):
    columns = [
        obs.positive,
        obs.clear,
        *([] if obs.cluster is None else [obs.cluster]),
        *(obs.predicted or ()),
    ]
    table = np.nan_to_num(np.column_stack(columns), nan=-1).round(12)
    _, rows, count = np.unique(table, axis=0, return_index=True, return_counts=True)
    cluster = None if obs.cluster is None else obs.cluster[rows]
    predicted = obs.predicted and stats.Predicted(*(column[rows] for column in obs.predicted))
    return stats.Observations(
        obs.positive[rows] * count, obs.clear[rows] * count, cluster, None, predicted, count
    )


@pytest.mark.parametrize("design", DESIGNS, ids=str)
@pytest.mark.parametrize("name", STATISTICS)
def test_counting_identical_items_changes_nothing(design, name):
    a, b = design.draw(np.random.default_rng(0), 0.3, 0.45)[0]
    assert len(counted(a).count) < len(a) / 2
    assert STATISTICS[name](counted(a), counted(b)) == pytest.approx(STATISTICS[name](a, b))
