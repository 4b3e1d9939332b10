"""A quick, seeded part of benchmarks/coverage.py."""

from itertools import groupby

import pytest

from support.intervals import settings

INTERVALS = {name: list(group) for name, group in groupby(settings(), lambda setting: setting.interval)}


@pytest.mark.parametrize("interval", INTERVALS)
def test_the_interval_covers_the_truth(interval):
    chosen = INTERVALS[interval]
    coverage = [setting.coverage(150 // len(chosen)) for setting in chosen]
    assert sum(coverage) / len(coverage) >= 0.92
