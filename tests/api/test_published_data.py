"""Other people's files, as they came, against the figures that they published."""

import pandas as pd
import pytest

GENERATORS = {
    "DALL": "dall_e_3",
    "Gemi": "gemini_imagen_4_0",
    "FLUX": "flux_dev",
    "Stab": "sdxl_turbo",
    "Grok": "grok_2_image",
}


def test_the_25_published_p_values_reproduce(shared_data, audited_tables):
    images = shared_data / "occupations/images"
    trials, _, findings = audited_tables(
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
    assert list(trials)[:-3] == ["item", "outcome", "reason", "generator", "job", "setting"]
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


def test_the_three_kappas_reproduce(shared_data, audited_tables):
    *_, findings = audited_tables("--labels", shared_data / "ratings/two-raters.csv")
    kappas = findings.query("kind == 'cohen_kappa' and group == 'all'").set_index("question")["estimate"]
    assert kappas.round(4).to_dict() == {"gender": 0.9079, "race": 0.7013, "age": 0.4804}


def test_pairs_import_with_their_sources(shared_data, audited_tables):
    trials, _, _ = audited_tables(shared_data / "edits/pairs/pairs.csv", "--judge", "none")
    assert (len(trials), trials["source"].nunique()) == (72, 7)
    assert trials["item"].iloc[0] == "edited/A01_Black_Male_40s.jpg"
