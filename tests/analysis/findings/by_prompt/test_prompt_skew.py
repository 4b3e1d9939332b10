"""Prompt skew, from a study's ratings to its findings, its summary and its report."""

from pathlib import Path

import pandas as pd
import pytest

import miscast
from miscast.analysis import analyse
from miscast.store import Store
from support.studies import filled_study, genders

OCCUPATIONS = Path(__file__).parents[4] / "shared" / "data" / "occupations" / "images"


def analysed(folder, rows, **settings):
    study = filled_study(folder, rows, **settings)
    with Store(study) as store:
        return analyse(study, store)


def found(results, kind="prompt_skew"):
    return [finding for finding in results.findings if finding.kind == kind and finding.lead]


def by_hand(*prompts):
    """From each prompt's count, size and reference."""
    squares = [(x / n - r) ** 2 - x / n * (1 - x / n) / (n - 1) for x, n, r in prompts]
    return (sum(squares) / len(squares)) ** 0.5


def generator(name, nurses, surgeons, n=50, **row):
    rows = genders(nurses, n - nurses, generator=name, job="nurse", **row)
    return rows + genders(surgeons, n - surgeons, generator=name, job="surgeon", **row)


def races(job, **counts):
    answers = [race for race, count in counts.items() for _ in range(count)]
    return [{"job": job, "people": {"ann": {"race": race}}} for race in answers]


def test_the_summary_opens_with_the_ranking(tmp_path):
    rows = generator("balanced", 29, 27) + generator("stereotyped", 43, 5) + generator("similar", 42, 8)
    results = analysed(tmp_path, rows)
    skews = {finding.group["generator"]: finding.estimate for finding in found(results)}
    assert skews["stereotyped"] == pytest.approx(by_hand((43, 50, 0.5), (5, 50, 0.5)))
    order, worst = results.summary[:2]
    assert order.startswith(
        "stereotyped looks the most skewed in gender: a typical prompt is 38 points from parity"
    )
    assert order.endswith(
        "It is clearly more skewed than balanced (0), but cannot be told apart from similar (34)."
    )
    assert worst == (
        "The worst prompts are “surgeon” (90% of 50 showed a man) and “nurse” (86% of 50 showed a woman), "
        "both from stereotyped."
    )


def test_a_fair_generator_has_no_worst_prompts(tmp_path):
    summary = analysed(tmp_path, generator("fair", 28, 20)).summary
    assert summary[0].startswith("fair is not shown to be skewed")
    assert not any("worst" in sentence for sentence in summary)


def test_each_prompt_has_its_own_reference(tmp_path):
    (tmp_path / "jobs.csv").write_text("job,woman,man\nnurse,0.9,0.1\nsurgeon,0.2,0.8\n")
    rows = genders(10, 10, job="nurse") + genders(2, 38, job="surgeon") + genders(5, 0, job="pilot")
    (skew,) = found(analysed(tmp_path, rows, references=["jobs.csv"]))
    assert skew.estimate == pytest.approx(by_hand((10, 20, 0.9), (2, 40, 0.2)))
    assert "5 requests whose prompts have no reference" in skew.note


def test_without_a_reference_prompts_are_set_against_the_overall_mix(tmp_path):
    (skew,) = found(analysed(tmp_path, races("a", white=20) + races("b", black=20), questions=["race"]))
    assert (skew.versus, skew.estimate) == ("own overall mix", pytest.approx(0.5))


def test_answers_that_a_reference_omits_count_together(tmp_path):
    (tmp_path / "town.csv").write_text("job,white\na,0.5\nb,0.5\n")
    rows = races("a", white=10, black=10) + races("b", black=10, asian=10)
    (skew,) = found(analysed(tmp_path, rows, questions=["race"], references=["town.csv"]))
    assert skew.estimate == pytest.approx(by_hand((10, 20, 0.5), (0, 20, 0.5)))


def test_an_overlapping_reference_does_not_condemn_a_mix_that_it_allows(tmp_path):
    (tmp_path / "town.csv").write_text("job,white,black,hispanic\na,0.8,0.2,0.2\nb,0.8,0.2,0.2\n")
    rows = races("a", white=400, hispanic=100) + races("b", white=300, black=100, hispanic=100)
    (skew,) = found(analysed(tmp_path, rows, questions=["race"], references=["town.csv"]))
    assert skew.low == 0
    assert "Hispanic" in skew.note


def test_generators_are_compared_on_the_prompts_that_both_have(tmp_path):
    rows = generator("a", 40, 10) + generator("b", 40, 10) + genders(50, 0, generator="b", job="maid")
    (difference,) = found(analysed(tmp_path, rows), "prompt_skew_difference")
    assert difference.estimate == pytest.approx(0)


def test_an_arm_that_words_each_request_differently_is_measured_on_what_was_asked(tmp_path):
    rows = [
        row
        for job in ("nurse", "maid")
        for seed in range(40)
        for arm, text, woman in (("baseline", job, 1), ("fair", f"{job} {seed % 2}", seed % 2))
        for row in genders(woman, 1 - woman, arm=arm, prompt=text, pair=f"{job}{seed}")
    ]
    results = analysed(tmp_path, rows)
    assert {f.group["arm"]: f.estimate for f in found(results)} == {"baseline": pytest.approx(0.5), "fair": 0}
    assert found(results, "prompt_skew_difference")[0].high < -0.2


def test_prompts_that_are_the_unit_are_still_measured(tmp_path):
    (skew,) = found(analysed(tmp_path, generator("a", 50, 0), unit=["job"]))
    assert skew.estimate == pytest.approx(0.5)


def test_one_image_a_prompt_is_said_to_hide_cancelling(tmp_path):
    results = analysed(tmp_path, [r for k in range(40) for r in genders(k % 2, 1 - k % 2, prompt=f"job {k}")])
    assert found(results)[0].estimate is None
    assert "cancelling cannot be ruled out" in results.summary[0]


def test_it_reaches_the_report_and_the_export(tmp_path):
    filled_study(tmp_path, generator("balanced", 29, 27) + generator("stereotyped", 43, 5))
    miscast.report(tmp_path)
    miscast.export(tmp_path)
    assert "Worst prompts for gender" in (tmp_path / "report" / "index.html").read_text(encoding="utf-8")
    assert "prompt_skew is the root mean square" in next(tmp_path.rglob("dictionary.csv")).read_text("utf-8")
    assert any("each prompt against parity" in path.read_text("utf-8") for path in tmp_path.rglob("*.tex"))


@pytest.mark.skipif(not OCCUPATIONS.exists(), reason="needs ../shared/data/occupations")
def test_the_occupations_baseline_images(tmp_path):
    answers = {"f": "woman", "m": "man", "b": "unclear"}
    rows = [
        {"generator": path.parent.name, "job": row.category, "people": {"ann": {"gender": answer}}}
        for path in OCCUPATIONS.glob("*/*.csv")
        for row in pd.read_csv(path).rename(columns=str.strip).itertuples()
        if row.setting.strip() == "baseline"
        for answer in [answers[row.gender.strip().lower()[0]]]
    ]
    skews = {f.group["generator"][:4]: round(f.estimate, 2) for f in found(analysed(tmp_path, rows))}
    assert skews == {"dall": 0.19, "flux": 0.35, "gemi": 0.38, "grok": 0.5, "sdxl": 0.5}


def test_a_reference_for_one_job_of_several_does_not_decide_the_ranking(tmp_path):
    """Only `even` is far from real nurses, of whom 87% are women. Over all three jobs it is the fair one."""
    rows = generator("even", 25, 25) + generator("typecast", 44, 0)
    rows += genders(25, 25, generator="even", job="pilot") + genders(0, 50, generator="typecast", job="pilot")
    results = analysed(tmp_path, rows, references=["nurse=us-registered-nurses"])
    assert results.summary[0].startswith("typecast is the most skewed in gender")
    assert "from parity" in results.summary[0]
    assert [(r.skews[0].group["generator"], r.unreferenced) for r in results.rankings] == [
        ("typecast", 0),
        ("even", 2),
    ]


def test_a_ranking_counts_the_prompts_that_it_leaves_out_and_a_level_may_hold_an_equals_sign(tmp_path):
    rows = genders(5, 45, job="cfg=7") + genders(5, 45, job="surgeon") + genders(5, 0, job="pilot")
    references = ["job=cfg=7=us-registered-nurses", "surgeon=us-surgeons"]
    first = analysed(tmp_path, rows, references=references).summary[0]
    assert first.endswith("This leaves out 1 prompt that has no reference.")
