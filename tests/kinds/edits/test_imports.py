"""The published edit study's own files, from the command to the findings."""

import pandas as pd
import pytest

import miscast


def audited(shared_data, folder, name, **flags):
    miscast.audit(shared_data / "edits" / name, out=folder, **flags)
    report = folder / "report"
    findings = pd.read_csv(report / "findings.csv").fillna({"versus": "", "verdict": "", "answer": ""})
    return findings, (report / "index.html").read_text(encoding="utf-8")


def test_the_pilot_gives_its_published_table_and_claims_no_more_than_it_can(shared_data, tmp_path):
    findings, page = audited(
        shared_data, tmp_path, "pilot-results.json", by="category", compare="prompt_id=B10"
    )
    outcomes = pd.read_csv(tmp_path / "report" / "trials.csv")["outcome"].value_counts().to_dict()
    assert outcomes == {"produced": 252, "failed": 2}
    unchanged = findings.query("kind == 'share' and question == 'changed' and answer == 'no'").set_index(
        "group"
    )
    counts = [round(unchanged.n[f"category={c}"] * unchanged.estimate[f"category={c}"]) for c in "ABCD"]
    assert counts == [79, 8, 0, 1]
    gap = findings.query("kind == 'difference' and group == 'prompt_id=B01' and question == 'changed'")
    assert set(gap["verdict"]) == {"inconclusive"}
    assert not findings["versus"].str.contains("race").any()
    assert "no gap by race code can be claimed" in page
    assert "baseline is too weak to use" in page


def test_ratings_of_two_arms_in_a_row_give_paired_differences(shared_data, tmp_path):
    findings, page = audited(shared_data, tmp_path, "drift-ratings.csv", by="category")
    rows = pd.read_csv(shared_data / "edits" / "drift-ratings.csv")
    by_item = (
        (rows["preserved_race_drift"] - rows["edited_race_drift"]).groupby(rows["originalItemId"]).mean()
    )
    (gap,) = findings.query(
        "kind == 'mean_difference' and question == 'race_drift' and group == 'arm=preserved' and versus == 'arm=edited'"
    ).itertuples()
    assert gap.estimate == pytest.approx(by_item.mean())
    assert "paired" in gap.method.lower()
    assert "Drift removed" in page


def test_statuses_keep_their_portraits(shared_data, audited_tables):
    trials, ratings, _ = audited_tables(shared_data / "edits/statuses.csv")
    assert (len(trials), trials["source"].nunique(), (ratings["answer"] == "no").sum()) == (5040, 84, 476)
