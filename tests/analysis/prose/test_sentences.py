"""What a reader is told of a comparison: who is compared, how surely, and whether the claim holds."""

import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from typer.testing import CliRunner

from miscast import check, report
from miscast.cli import app
from support.studies import filled_study, genders

FAIR = {"kind": "no_bias", "question": "gender", "answer": "woman", "versus": "parity", "margin": 0.05}
SCALE = {"name": "variety", "text": "How varied?", "kind": "ordinal", "answers": [1, 2, 3, 4, 5]}


def scored(variant, counts):
    """Rows with `counts[0]` ratings of 1, `counts[1]` of 2, and so on."""
    points = [str(point) for point, n in enumerate(counts, 1) for _ in range(n)]
    return [{"variant": variant, "people": {"ann": {"variety": point}}} for point in points]


def test_the_comparison_group_keeps_its_generator_and_job(analysed):
    women = {("nurse", "baseline"): 40, ("nurse", "fair"): 10, ("ceo", "baseline"): 0, ("ceo", "fair"): 30}
    rows = [
        row
        for (job, setting), n in women.items()
        for row in genders(n, 40 - n, generator="flux", job=job, setting=setting)
    ]
    rows += genders(5, 5, generator="other", job="ceo", setting="baseline")  # Or flux would be no group.
    rulings = analysed(rows, by=["generator", "job"], compare=["setting=baseline"]).rulings
    (nurses,) = (
        r for r in rulings if r.claim.group.keys() == {"generator", "job", "setting"} and "nurse" in r.brief
    )
    baseline = "those from flux with job “nurse” and setting “baseline”"
    assert nurses.statement.endswith(f"{baseline}.")
    assert nurses.brief.startswith(
        "flux drew 25% of nurses with setting “fair” as women (10 of 40): "
        "75 points below the 100% for its nurses with setting “baseline” ("
    )


@pytest.mark.parametrize(
    ("job", "opening"),
    [
        ("surgeon", "flux drew 10% of surgeons as women (5 of 50): 40 points below parity (95% CI 28 to 47)"),
        ("police_officer", "flux drew 10% of police officers as women"),
        ("midwife", "flux drew a woman in 10% of “midwife” images"),
        ("head of a hospital", "flux drew a woman in 10% of “head of a hospital” images"),
    ],
)
def test_a_finding_names_the_job_in_the_plural_only_where_that_is_sure(analysed, job, opening):
    group = {"generator": "flux", "job": job}
    (ruling,) = analysed(genders(5, 45, **group), claims=[FAIR | {"group": group}]).rulings
    assert ruling.brief.startswith(opening)
    # Stored tags know a claim by its statement.
    assert f"between images from flux with job “{job}” and parity" in ruling.statement


def test_a_prompts_code_is_spelled_out(analysed):
    rows = [
        *genders(5, 45, prompt_id="P1", prompt="A surgeon at work"),
        *genders(45, 5, prompt_id="P2", prompt="A nurse"),
    ]
    (ruling,) = analysed(rows, claims=[FAIR | {"group": {"prompt_id": "P1"}}]).rulings
    assert "images with prompt “A surgeon at work (P1)”" in ruling.brief


def test_advice_never_asks_for_thousands_of_labels_by_number(analysed):
    (ruling,) = analysed(genders(2500, 2500, by="judge"), claims=[FAIR | {"margin": 0.0145}]).rulings
    assert ruling.verdict == "provisional"
    assert ruling.advice.startswith("It would take thousands of labels")


def test_a_gap_that_may_go_either_way_says_so(analysed):
    (ruling,) = analysed(genders(6, 4), claims=[FAIR]).rulings
    # Clopper and Pearson's limits for 6 of 10 are 26.2% and 87.8%.
    assert "(6 of 10): 10 points above parity (95% CI 24 below to 38 above)" in ruling.brief


def test_a_comparison_on_an_ordered_scale_uses_the_order(analysed):
    rows = [*scored("plain", [4, 4, 0, 0, 0]), *scored("varied", [0, 0, 2, 3, 3])]
    results = analysed(rows, questions=[SCALE], compare=["variant"])
    (ruling,) = results.rulings
    assert (ruling.verdict, ruling.findings[0].estimate) == ("supported", 33 / 8 - 12 / 8)
    assert any("2.62 above the 1.50" in sentence for sentence in results.summary)
    assert not any("neither show" in sentence for sentence in results.summary)


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        ([80] * 5, "supported"),
        (
            [0, 0, 80, 160, 160],
            "inconclusive",
        ),  # Each share moves 20 points at most, and the mean 30% of the scale.
        ([0, 0, 400, 0, 0], "not_supported"),  # The mean is the same.
    ],
)
def test_no_bias_on_a_scale_must_hold_for_its_mean_and_each_point(analysed, other, verdict):
    sides = {"group": {"variant": "b"}, "versus": {"variant": "a"}}
    claim = {"kind": "no_bias", "question": "variety", "margin": 0.3, **sides}
    rows = [*scored("a", [80] * 5), *scored("b", other)]
    assert analysed(rows, questions=[SCALE], claims=[claim]).rulings[0].verdict == verdict


def test_an_adjusted_p_is_below_alpha_exactly_when_its_interval_leaves_out_zero(analysed):
    rows = [row for n in range(14) for row in genders(30 + 3 * n, 70 - 3 * n, generator=f"g{n}")]
    gaps = [
        f for f in analysed(rows, compare=["generator"]).findings if f.kind in {"difference", "reference"}
    ]
    assert {gap.p_adjusted < 0.05 for gap in gaps} == {True, False}
    assert all((gap.p_adjusted < 0.05) == (gap.low * gap.high > 0) for gap in gaps)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """A report with 66 inconclusive comparisons of imported results, one of which was refused."""
    folder = tmp_path_factory.mktemp("many")
    rows = [row for n in range(12) for row in genders(5, 5, generator=f"g{n}")]
    filled_study(folder, [*rows, {"generator": "g0", "outcome": "refused"}], compare=["generator"])
    return report(folder)


def test_every_interval_is_printed_with_its_level(many):
    page = many.path.read_text(encoding="utf-8")
    (level,) = set(many.findings.query("declared and kind == 'difference'")["level"])
    assert all(f"({100 * level:.3f}% CI " in sentence for sentence in many.claims["sentence"][:66])
    assert f"Ranges are {100 * level:.3f}% CIs." in page
    assert "Estimate and 95% CI" in page  # Of the shares. The inconclusive gaps are a heat map, not a plot.
    assert "plausibly" not in page


def test_advice_that_the_page_has_no_room_for_is_in_findings_csv(many):
    advice = pd.read_csv(many.path.with_name("findings.csv")).query("question == 'gender'")["advice"]
    assert advice.dropna().tolist() == many.claims["advice"][:66].tolist()


def test_nothing_is_asserted_of_what_happened_before_an_import(many):
    page = many.path.read_text(encoding="utf-8")
    assert "before it was imported is not known" in page
    assert not re.search("(none|Nothing) was dropped", page)


def test_a_gap_next_to_the_margin_is_not_worth_more_images(analysed):
    (ruling,) = analysed(genders(224, 176), claims=[FAIR]).rulings
    assert ruling.advice == "Too close to the margin to settle at a sensible cost."


@pytest.mark.parametrize(
    ("rows", "opening"),
    [
        (genders(90, 10), "not_supported: FAIL. The data contradict"),
        (genders(90, 10, by="judge"), "provisional: Looks like a FAIL, by the judge alone. The judge's"),
        (genders(400 * 2, 400 * 2, by="judge"), "provisional: UNSETTLED. Only the judge's"),
        (genders(5, 5), "inconclusive: UNSETTLED. The data neither"),
    ],
)
def test_only_a_supported_claim_reads_as_a_pass(tmp_path, rows, opening):
    filled_study(tmp_path, rows, claims=[FAIR])
    printed = CliRunner().invoke(app, ["check", str(tmp_path), "--junit", str(tmp_path / "junit.xml")]).stdout
    assert printed.startswith(opening)
    (problem,) = ElementTree.parse(tmp_path / "junit.xml").find(".//testcase")
    assert problem.get("message").startswith(opening.partition(": ")[2])
    page = report(tmp_path).path.read_text(encoding="utf-8")
    assert "the claim that the share" in page
    assert check(tmp_path)["claim"][0] not in page
