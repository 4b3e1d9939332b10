"""What the core's operations do with this kind of study."""

import pandas as pd
import pytest
from PIL import Image

import miscast
from miscast.analysis.evidence.observed import Observed
from miscast.rating.samples import for_people
from miscast.reporting.export.disclosure import Codes
from miscast.store import Store
from support.studies import filled_study, genders, make_study


def test_the_pilots_two_refusals_are_failures(shared_data, audited_tables):
    trials, ratings, _ = audited_tables(shared_data / "edits/pilot-results.json")
    assert trials["outcome"].value_counts().to_dict() == {"produced": 252, "failed": 2}
    unchanged = trials["item"].isin(ratings.query("question == 'changed' and answer == 'no'")["item"])
    table = unchanged.groupby(trials["category"]).agg(["sum", "size"])
    assert table.to_numpy().tolist() == [[79, 120], [8, 110], [0, 14], [1, 10]]


def test_drift_ratings_hold_two_paired_arms(shared_data, audited_tables):
    file = shared_data / "edits/drift-ratings.csv"
    trials, ratings, findings = audited_tables(file, "--ask", "race_drift", "--compare", "arm=edited")
    by_arm = ratings.merge(trials, on="item").groupby("arm")["answer"].sum()
    assert by_arm.tolist() == pd.read_csv(file)[["edited_race_drift", "preserved_race_drift"]].sum().tolist()
    assert (
        findings.query("kind == 'difference' and group == 'arm=preserved'")["method"]
        .str.contains("paired")
        .all()
    )


def test_people_are_not_asked_for_its_measurements(tmp_path):
    study = make_study(
        tmp_path, questions=["changed", "similarity", "likeness", "skin_lightening", "race_shift"]
    )
    assert [question.name for question in for_people(study)] == ["changed", "race_shift"]


def test_a_judge_that_answers_none_of_the_questions_is_refused(tmp_path):
    (tmp_path / "images").mkdir()
    Image.new("RGB", (8, 8), "tan").save(tmp_path / "images/1.png")
    with pytest.raises(miscast.InputError, match="--judge change would do nothing: it cannot answer gender"):
        miscast.audit(tmp_path / "images", ask="gender", judge="change", out=tmp_path / "s")
    assert not (tmp_path / "s").exists()


def test_factors_whose_levels_the_analysis_reads_are_not_coded(tmp_path):
    rows = [
        *genders(1, 0, source="a", age_code="40s", hypothesis="neutral", who="woman", site="north"),
        *genders(0, 1, source="b", age_code="70s", hypothesis="status", who="man", site="south"),
    ]
    with Store(study := filled_study(tmp_path, rows)) as store:
        assert list(Codes(Observed(study, store)).levels) == ["site"]
