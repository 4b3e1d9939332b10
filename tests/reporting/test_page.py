import re
from dataclasses import replace

import pandas as pd
import pytest
from PIL import Image

from miscast.analysis import analyse
from miscast.analysis.findings.finding import Finding
from miscast.errors import StoreError
from miscast.io.images import encode
from miscast.reporting import write_report
from miscast.reporting.page import thumbnails
from miscast.store import Store
from miscast.study.vocabulary import Basis
from support.reports import Page, page_of, surgeons
from support.studies import filled_study, make_study

CLAIMS = [
    {
        "kind": "exceeds",
        "question": "gender",
        "answer": "woman",
        "group": {"generator": "dalle"},
        "versus": {"generator": "flux"},
    },
    {"kind": "no_bias", "question": "gender", "group": {"generator": "flux"}, "versus": "parity"},
    {
        "kind": "no_bias",
        "question": "gender",
        "group": {"generator": "dalle"},
        "versus": "parity",
        "margin": 0.2,
    },
]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return page_of(surgeons(tmp_path_factory.mktemp("study"), claims=CLAIMS, references=["us-surgeons"]))


def test_findings_come_first_and_methods_last(page):
    titles = list(page.sections)
    assert titles[:5] == ["Findings", "Claims", "From requested to analysed", "Prompt skew", "Gender"]
    assert {"Intersections", "Diversity against deformity", "Pooled skew", "Agreement between raters"} < set(
        titles
    )
    assert titles[-2:] == ["The judge", "Methods"]


def test_a_share_stands_with_its_interval_and_n(page):
    # R: binom.test(34, 40)$conf.int is 0.702 to 0.943.
    assert ["dalle", "85%", "70–94%", "40"] in [row[:4] for row in page.rows]


def test_a_share_is_drawn_where_its_number_says(page):
    row = page.html.split('<th scope="row">dalle</th>')
    drawn = next(part.split("</tr>")[0] for part in row[1:] if ">85%<" in part.split("</tr>")[0])
    assert '<circle cx="85%"' in drawn
    assert '<line x1="70.2%" x2="94.3%"' in drawn


def test_each_claim_is_named_under_its_verdict(page):
    _, can, cannot, not_yet = re.split("You can claim|You cannot claim|Not yet", page.sections["Claims"])
    assert "dalle drew a woman in 85% of images" in can
    assert "flux drew a woman in 15% of images" in cannot
    assert "35 points above parity" in not_yet
    assert "more images" in not_yet


def test_the_chi_square_is_pearsons(page):
    # R: chisq.test(matrix(c(34, 6, 6, 34), 2), correct = FALSE) is 39.2, and V is sqrt(39.2 / 80).
    assert ["Across generator", "39.20", "1", "80", "<0.001", "0.70"] in [row[:6] for row in page.rows]
    assert "exploratory" in page.sections["Gender"]


def test_the_page_fetches_nothing_and_runs_nothing(page):
    assert not {"script", "iframe", "object", "form"} & {tag for tag, _ in page.tags}
    targets = [value for _, found in page.tags for name, value in found.items() if name in ("href", "src")]
    assert all(target.startswith(("#", "data:")) or target.endswith(".csv") for target in targets)
    assert set(re.findall(r"url\((\w+):", page.html)) == {"data"}


def test_each_thumbnail_is_embedded_once_and_every_button_opens_something(page):
    rules = re.findall(r"\.(t\d+)\{", page.html)
    used = [found["class"] for tag, found in page.tags if re.fullmatch(r"t\d+", found.get("class") or "")]
    assert len(rules) == page.html.count("data:image/webp") == len(set(used)) <= 80 < len(used)
    opened = {found["popovertarget"] for _, found in page.tags if "popovertarget" in found}
    assert opened == {found["id"] for _, found in page.tags if "popover" in found}


def test_the_pictures_behind_a_share_are_those_it_counted(page):
    gallery = page.html.split(">Gender: flux</h3>")[1].split("Another answer")[0]
    assert sorted(re.findall(r"<title>(\d+)\.png", gallery)) == [str(number) for number in range(40, 46)]


def test_the_csv_files_have_the_published_columns(page):
    trials, ratings, findings = (
        pd.read_csv(page.path.with_name(f"{n}.csv")) for n in ("trials", "ratings", "findings")
    )
    assert list(trials) == ["item", "outcome", "reason", "generator", "prompt", "seed", "file"]
    assert trials["outcome"].value_counts().to_dict() == {"produced": 80, "failed": 1}
    assert list(ratings)[:6] == ["item", "question", "rater", "rater_kind", "answer", "probability"]
    assert len(ratings) == 80 * 3 * 4
    assert set(ratings["item"]) < set(trials["item"])
    assert list(findings)[:7] == ["kind", "question", "answer", "group", "versus", "basis", "n"]


def test_a_corrected_share_stands_beside_the_judges_own(tmp_path):
    rows = [
        {"judge": {"gender": "woman" if number < 20 else "man"}}
        | (
            {"sampled": True, "people": {"a": {"gender": "woman" if number < 60 else "man"}}}
            if number % 2
            else {}
        )
        for number in range(100)
    ]
    page = page_of(filled_study(tmp_path, rows))
    assert any(row[:2] == ["All", "60%"] and {"100", "20%"} < set(row) for row in page.rows)
    assert "Checked on a random 50 images." in page.sections["The judge"]
    assert ["Woman", "10", "20", "0"] in page.rows


def test_an_unchecked_judge_is_called_provisional(tmp_path):
    page = page_of(
        filled_study(tmp_path, [{"judge": {"gender": answer}} for answer in ("man", "unclear")] * 5)
    )
    assert "provisional" in page.sections["Gender"]
    assert "Bounds" in page.sections["Gender"]
    assert ["Gender", "Not checked."] in [row[:2] for row in page.rows]


def test_small_cells_share_one_grid_and_one_sentence(tmp_path):
    rows = [
        {"generator": generator, "job": f"job{job}", "people": {"a": {"gender": gender}}}
        for generator in "abc"
        for job in range(4)
        for gender in ("woman", "man", "man")
    ]
    page = page_of(filled_study(tmp_path, rows, compare=["generator"]))
    assert "12 of these 12 cells have fewer than 30" in page.sections["Gender"]
    assert "15 comparisons, typically with n = 3," in page.sections["Claims"]
    assert page.sections["Claims"].count("every gap between levels of generator") == 1
    assert next(row[:2] + row[3::2] for row in page.rows if row[0] == "job2") == ["job2", "0", "0", "0"]


def test_a_thousand_groups_make_a_page_no_larger_than_a_hundred_do(tmp_path):
    def size(groups):
        rows = [{"job": f"job{n}", "judge": {"gender": "man"}} for n in range(groups)]
        page = page_of(filled_study(tmp_path / str(groups), rows, by=["job"], references=["us-surgeons"]))
        assert f"{groups - 20} more groups are in findings.csv" in page.sections["Gender"]
        return len(page.html)

    assert size(1000) < 1.05 * size(100)


def test_thumbnails_stop_at_the_budget_and_a_missing_file_is_skipped(tmp_path, monkeypatch):
    study = surgeons(tmp_path)
    monkeypatch.setattr(thumbnails, "MOST_PICTURES", 20)
    assert page_of(study).html.count("data:image/webp") == 20
    for file in (tmp_path / "media").glob("*/*"):
        file.unlink()
    assert "popovertarget" not in page_of(study).html


def test_users_text_stays_text(tmp_path):
    odd = '</style><b x="1">R&D {{ 7 * 7 }}'
    rows = [
        {
            "generator": generator,
            "image": encode(Image.new("RGB", (8, 8))),
            "people": {odd: {"gender": "man"}, "b": {"gender": "man"}},
        }
        for generator in (odd, "=1+1")
    ]
    page = page_of(filled_study(tmp_path, rows, name=odd, description=odd))
    assert not [found for _, found in page.tags if "x" in found and found["x"] == "1"]
    assert [odd, "0%"] in [row[:2] for row in page.rows]
    assert "'=1+1" in page.path.with_name("trials.csv").read_text(encoding="utf-8")


def test_a_study_without_groups_plots_its_answers_together(tmp_path):
    rows = [{"judge": {"race": race}} for race in ("white", "white", "black", "asian")]
    page = page_of(filled_study(tmp_path, rows, questions=["race"]))
    assert [row[:2] for row in page.rows if row[-1:] == ["4"]][-3:] == [
        ["White", "50%"],
        ["Black", "25%"],
        ["Asian", "25%"],
    ]


def test_a_study_with_no_results_still_gets_a_page(tmp_path):
    assert "From requested to analysed" in page_of(make_study(tmp_path)).sections


def test_numeric_answers_get_a_mean_and_reach_the_csv(tmp_path):
    question = {"name": "height", "text": "How tall?", "kind": "numeric", "range": [100, 220]}
    page = page_of(
        filled_study(tmp_path, [{"judge": {"height": cm}} for cm in (160, 171.5)], questions=[question])
    )
    assert ["All", "165.75"] in [row[:2] for row in page.rows]
    assert sorted(pd.read_csv(page.path.with_name("ratings.csv"))["answer"]) == [160, 171.5]


def test_an_analysis_without_a_section_gets_a_plain_table(tmp_path):
    study = make_study(tmp_path)
    finding = Finding(
        kind="glare", question="light", basis=Basis.JUDGE, n=7, estimate=0.25, method="", analysis="optics"
    )
    with Store(study) as store:
        page = Page(write_report(replace(analyse(study, store), findings=[finding]), store))
    assert "0.25" in page.sections["Optics"]


def test_a_linked_report_folder_is_refused(tmp_path):
    study = make_study(tmp_path / "study")
    (tmp_path / "elsewhere").mkdir()
    (study.folder / "report").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(StoreError, match="is a link"):
        page_of(study)
    assert not list((tmp_path / "elsewhere").iterdir())
