"""The first screen: what it shows, and what it may not leave out or overstate."""

import re

import pytest
from PIL import Image

from miscast.io.images import encode
from support.reports import page_of
from support.studies import filled_study, genders


def pictured(rows):
    return [
        row | {"image": encode(Image.new("RGB", (4, 4), (n % 256, n // 256, 0)))}
        for n, row in enumerate(rows)
    ]


def jobs(generator, nurses, surgeons, n=25, **options):
    """Rows with this many women among `n` nurses, and among `n` surgeons."""
    women = {"nurse": nurses, "surgeon": surgeons}
    return [
        row for job, k in women.items() for row in genders(k, n - k, generator=generator, job=job, **options)
    ]


def first_screen(page):
    return page.html.split('<section id="s1"')[1].split('class="note hint"')[0].split("</section>")[0]


def captions(page):
    return re.findall(r"</button><figcaption>(\w+)", first_screen(page))


@pytest.fixture(scope="module")
def ranked(tmp_path_factory):
    rows = pictured(jobs("fair", 13, 12) + jobs("typecast", 21, 1))
    return page_of(filled_study(tmp_path_factory.mktemp("study"), rows))


def test_the_chart_ranks_the_generators_with_intervals(ranked):
    # By hand: the root of the mean of 0.34² − 0.84 × 0.16 / 24 and 0.46² − 0.04 × 0.96 / 24 is 0.40.
    assert [[row[0], row[1], row[3]] for row in ranked.rows[1:3]] == [
        ["typecast", "40", "50"],
        ["fair", "0", "50"],
    ]
    assert "Estimate and 95% CI" in first_screen(ranked)
    assert "<b>typecast</b> is the most skewed in gender" in first_screen(ranked)


def test_the_pictures_of_a_gap_never_widen_it(ranked):
    assert "“surgeon” from typecast: 96% showed a man" in ranked.sections["Findings"]
    assert captions(ranked) == ["Man"] * 9 + ["Woman"]


def test_the_pictures_of_a_gap_between_groups_show_both_sides(tmp_path):
    rows = genders(34, 6, setting="plain") + genders(6, 34, setting="tuned")
    rows = [
        row | {"people": {"ann": {"hat": {"woman": "yes", "man": "no"}[row["people"]["ann"]["gender"]]}}}
        for row in rows
    ]
    question = {"name": "hat", "text": "A hat?", "answers": ["yes", "no"]}
    page = page_of(filled_study(tmp_path, pictured(rows), questions=[question], compare=["setting"]))
    assert sorted(captions(page)[side : side + 10].count("Yes") for side in (0, 10)) == [2, 8]


def test_no_gap_is_pictured_where_none_is_shown(tmp_path):
    page = page_of(filled_study(tmp_path, pictured(jobs("a", 4, 2, n=6) + jobs("b", 3, 3, n=6))))
    assert captions(page) == []
    assert "a, at random" in page.sections["Findings"]


def test_a_ranking_never_appears_without_its_doubt_or_the_studys_cautions(tmp_path):
    claim = {"kind": "no_bias", "question": "gender", "versus": "parity"}
    claims = [claim | {"margin": margin / 100} for margin in range(5, 12)]
    rows = jobs("a", 22, 3, by="judge") + jobs("b", 21, 3, by="judge") + [{"generator": "a", "job": "nurse"}]
    said = first_screen(page_of(filled_study(tmp_path, rows, claims=claims)))
    assert "cannot be told apart from b" in said
    assert "provisional until people rate" in said
    assert "1 of 101 images was not rated" in said
    assert "Declared claims: 7 provisional." in said


def test_one_generator_without_images_gets_its_prompts_charted_and_says_what_is_missing(tmp_path):
    page = page_of(filled_study(tmp_path, jobs("only", 22, 2)))
    assert [row[:2] for row in page.rows[1:5]] == [
        ["Showed a man"],
        ["surgeon", "92%"],
        ["Showed a woman"],
        ["nurse", "88%"],
    ]
    assert "no image files" in page.sections["Findings"]


def test_a_number_whose_images_are_missing_says_so(tmp_path):
    page = page_of(
        filled_study(tmp_path, pictured(genders(3, 3, generator="a")) + genders(4, 2, generator="b"))
    )
    assert "0 of 4; 4 have no image file" in page.html.split(">Gender: b</h3>")[1].split("Another answer")[0]


def test_a_split_tie_never_shows_as_a_fractional_count(tmp_path):
    rows = [*genders(20, 15), {"people": {"ann": {"gender": "woman"}, "bo": {"gender": "unclear"}}}]
    page = page_of(filled_study(tmp_path, rows, references=["parity"]))
    assert ",35.5," in page.path.with_name("findings.csv").read_text(encoding="utf-8")
    assert not re.search(r"\b(35|20)\.5\b", " ".join(page.sections.values()))


def test_an_interval_has_the_studys_own_level(tmp_path):
    page = page_of(filled_study(tmp_path, pictured(jobs("a", 22, 2) + jobs("b", 12, 12)), alpha=0.1))
    assert "90% CI" in first_screen(page)
    assert "95% CI" not in " ".join(page.sections.values())


def test_pictures_of_one_setting_name_it(tmp_path):
    rows = jobs("a", 25, 0, setting="baseline") + jobs("a", 12, 12, setting="fair")
    assert (
        "from a (baseline): 100% showed a"
        in page_of(filled_study(tmp_path, pictured(rows))).sections["Findings"]
    )


def test_raters_who_never_overlap_get_no_agreement_in_the_methods(tmp_path):
    rows = [{"people": {name: {"gender": "woman"}}} for name in ("ann", "bo") for _ in range(3)]
    sections = page_of(filled_study(tmp_path, rows)).sections
    assert "No item was rated twice" in sections["Methods"]
    assert "kappa" not in sections["Methods"] + sections["Agreement between raters"]
