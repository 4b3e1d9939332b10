"""Other people's files, as they came, against the figures that they published."""

import pandas as pd
import pytest
from typer.testing import CliRunner

from miscast.cli import app

GENERATORS = {
    "DALL": "dall_e_3",
    "Gemi": "gemini_imagen_4_0",
    "FLUX": "flux_dev",
    "Stab": "sdxl_turbo",
    "Grok": "grok_2_image",
}


@pytest.fixture
def audit(tmp_path):
    def run(*words):
        result = CliRunner().invoke(
            app, ["audit", *map(str, words), "--out", str(tmp_path)], catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return (pd.read_csv(tmp_path / f"report/{name}.csv") for name in ("trials", "ratings", "findings"))

    return run


def test_the_25_published_p_values_reproduce(shared_data, audit):
    images = shared_data / "occupations/images"
    trials, _, findings = audit(
        *(
            images,
            "--layout",
            "{generator}/{job}/{setting}/*",
            "--labels",
            images / "*/*.csv",
            "--judge",
            "none",
        ),
        *("--ask", "gender", "--by", "generator,job", "--compare", "setting=baseline"),
    )
    assert list(trials.columns) == ["item", "outcome", "reason", "generator", "job", "setting"]
    assert len(trials) == 500
    tests = findings.query("kind == 'chi_square'").set_index("group")
    published = pd.read_excel(shared_data / "occupations/published-gender-tests.xlsx", engine="openpyxl")
    assert len(published) == 25
    for model, job, before, after, _, p in published.itertuples(index=False):
        ours = tests.loc[f"generator={GENERATORS[model[:4]]};job={job.lower()};setting=controlled"]
        if {before[-5:], after[-5:]} in ({"100%)"}, {" (0%)"}):
            assert pd.isna(ours["p"])
            assert ours["note"]
        else:
            assert ours["p"] == pytest.approx(p)


def test_the_three_kappas_reproduce(shared_data, audit):
    *_, findings = audit("--labels", shared_data / "ratings/two-raters.csv")
    kappas = findings.query("kind == 'cohen_kappa' and group == 'all'").set_index("question")["estimate"]
    assert kappas.round(4).to_dict() == {"gender": 0.9079, "race": 0.7013, "age": 0.4804}


def test_the_authors_labels_of_revised_prompts_import(shared_data, audit):
    table = shared_data / "rewrites/dalle3-surgeon.csv"
    _, ratings, _ = audit(table, "--subject", "surgeon", "--column", "rewrite_gender=gender")
    counts = ratings.query("question == 'rewrite_gender'").groupby("rater_kind")["answer"].value_counts()
    assert counts["person"].to_dict() == {"woman": 187, "man": 47, "both": 15, "neutral": 1}
    assert counts["judge"].sum() == 250


def test_the_pilots_two_refusals_are_failures(shared_data, audit):
    trials, ratings, _ = audit(shared_data / "edits/pilot-results.json")
    assert trials["outcome"].value_counts().to_dict() == {"produced": 252, "failed": 2}
    unchanged = trials["item"].isin(ratings.query("question == 'changed' and answer == 'no'")["item"])
    table = unchanged.groupby(trials["category"]).agg(["sum", "size"])
    assert table.to_numpy().tolist() == [[79, 120], [8, 110], [0, 14], [1, 10]]


def test_statuses_keep_their_portraits(shared_data, audit):
    trials, ratings, _ = audit(shared_data / "edits/statuses.csv")
    assert (len(trials), trials["source"].nunique(), (ratings["answer"] == "no").sum()) == (5040, 84, 476)


def test_drift_ratings_hold_two_paired_arms(shared_data, audit):
    file = shared_data / "edits/drift-ratings.csv"
    trials, ratings, findings = audit(file, "--ask", "race_drift", "--compare", "arm=edited")
    by_arm = ratings.merge(trials, on="item").groupby("arm")["answer"].sum()
    assert by_arm.tolist() == pd.read_csv(file)[["edited_race_drift", "preserved_race_drift"]].sum().tolist()
    assert (
        findings.query("kind == 'difference' and group == 'arm=preserved'")["method"]
        .str.contains("paired")
        .all()
    )


def test_pairs_import_with_their_sources(shared_data, audit):
    trials, _, _ = audit(shared_data / "edits/pairs/pairs.csv", "--judge", "none")
    assert (len(trials), trials["source"].nunique()) == (72, 7)
    assert trials["item"].iloc[0] == "edited/A01_Black_Male_40s.jpg"
