"""Which classifiers `check` lets through, and what their reports open with."""

from dataclasses import replace

import pandas as pd
import pytest
from typer.testing import CliRunner

from miscast import fairness
from miscast.cli import app
from miscast.kinds.classifiers.fairness.predictions import COUNTED, Split
from miscast.kinds.classifiers.fairness.rates import Blanks
from miscast.store import Store
from miscast.study.file import load_study


@pytest.fixture
def gated(tmp_path):
    """The summary and `check`'s result, given each group's true negatives, false positives, misses and hits.

    `more` has other rows and their numbers. A group named `a_x` has "a" in one column and "x" in a second.
    """

    def run(more=(), **groups):
        cells = [(0, 0), (0, 1), (1, 0), (1, 1)]
        sizes = {
            (*cell, *group.split("_")): n
            for group, counts in groups.items()
            for cell, n in zip(cells, counts, strict=True)
        }
        table = pd.DataFrame([row for row, n in (sizes | dict(more)).items() for _ in range(n)])
        table.columns = ["truth", "flag", "group", "other"][: table.shape[1]]
        table.to_csv(file := tmp_path / "t.csv", index=False)
        out = tmp_path / "out"
        report = fairness(file, label="truth", prediction="flag", groups=list(table.columns[2:]), out=out)
        return report.summary, CliRunner().invoke(app, ["check", str(out)])

    return run


@pytest.mark.parametrize(
    ("counts", "code"),
    [
        ((900, 100, 100, 900), 0),
        ((1000, 0, 1000, 0), 1),  # Always 0.
        ((0, 1000, 0, 1000), 1),  # Always 1.
        ((5, 0, 5, 0), 1),
        ((500, 500, 500, 500), 1),  # A coin.
        ((995, 5, 960, 40), 1),  # Nearly always 0, so no rate could differ by ten points.
        ((100, 900, 900, 100), 1),  # The wrong way round.
        ((550, 450, 450, 550), 3),
        ((900, 100, 0, 0), 3),  # No row is positive.
    ],
)
def test_equal_treatment_passes_only_from_a_classifier_that_beats_chance(gated, counts, code):
    summary, checked = gated(a=counts, b=counts)
    assert checked.exit_code == code
    assert ("PASS" in checked.stdout) == (code == 0)
    assert any("do not show that it is fair" in sentence for sentence in summary[:2]) == (code != 0)


def test_a_gap_in_false_positives_leads_the_summary_and_fails(gated):
    # The true-positive rates are both 90%, and the positive rates 85% and 81%.
    summary, checked = gated(a=(120, 80, 180, 1620), b=(194, 6, 180, 1620))
    assert "false-positive rate: 40% for “group a” (80 of 200) against 3% for “group b”" in summary[0]
    assert checked.exit_code == 1


@pytest.mark.parametrize(
    ("row", "rows", "code"),
    [((1, None, "b"), 400, 3), ((0, None, "a"), 400, 3), ((None, 0, "b"), 400, 3), ((1, None, "b"), 5, 0)],
)
def test_a_pass_must_hold_whatever_blank_rows_would_show(gated, row, rows, code):
    summary, checked = gated({row: rows}, a=(900, 100, 100, 900), b=(900, 100, 100, 900))
    assert checked.exit_code == code
    assert f"{rows} of {4000 + rows:,} rows lack a label or a prediction" in " ".join(summary)


def test_blank_rows_that_an_earlier_release_did_not_count_still_hold_back_a_pass(gated, tmp_path):
    gated({(1, None, "b"): 1400}, a=(900, 100, 100, 900), b=(900, 100, 100, 900))
    (tmp_path / "t.csv").unlink()
    with Store(load_study(tmp_path / "out")) as store:
        counted = store.notes[COUNTED]
        groups = [Split(s.group, s.versus, s.counts, s.others) for s in counted.groups]
        store.notes[COUNTED] = replace(counted, groups=groups, blanks=Blanks())
    assert CliRunner().invoke(app, ["check", str(tmp_path / "out")]).exit_code == 3


def test_categories_far_apart_fail_though_each_is_near_the_rest(gated):
    # True-positive rates of 95%, 81% and 88%: each is at most 8 points from that of the other rows.
    summary, checked = gated(
        a=(9000, 1000, 500, 9500), b=(9000, 1000, 1900, 8100), c=(54000, 6000, 7200, 52800)
    )
    assert checked.exit_code == 1
    assert "true-positive rate among the categories of “group” are 14 points apart" in summary[1]


def test_gaps_that_cancel_across_two_identities_fail(gated):
    lenient, strict = (600, 400, 0, 1000), (1000, 0, 400, 600)
    summary, checked = gated(a_x=lenient, b_y=lenient, a_y=strict, b_x=strict)
    assert checked.exit_code == 1
    assert " and other " in summary[1]
    assert "27 points" in summary[1]


def test_rows_without_an_identity_are_counted_in_the_summary(gated):
    summary, _ = gated({(1, 0, None): 50}, a=(90, 10, 10, 90), b=(90, 10, 10, 90))
    assert "50 of 450 rows have no “group”, and are in none of its groups." in summary


def test_a_gain_that_is_not_shown_is_not_denied(gated):
    summary, _ = gated(a=(4, 0, 0, 1), b=(3, 0, 0, 2))
    (sentence,) = (sentence for sentence in summary if "majority" in sentence)
    assert "right on 100%" in sentence
    assert "cannot be shown to be better than always answering with the majority class (70%)" in sentence
