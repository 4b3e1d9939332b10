"""Opposite biases do not cancel in a verdict."""

import numpy as np
import pytest

import miscast
from miscast.errors import InputError
from miscast.store import Store
from miscast.store.import_notes import LOGGED
from support.studies import filled_study, genders

FAIR = {"kind": "no_bias", "question": "gender", "answer": "woman", "versus": "parity"}
SAME = {**FAIR, "group": {"generator": "candidate"}, "versus": {"generator": "released"}}


def jobs(women, n, **row):
    """Rows for one job a count of women."""
    return [r for k, w in enumerate(women) for r in genders(w, n - w, job=f"job{k}", **row)]


def checked(folder, rows, *claims, **settings):
    filled_study(folder, rows, claims=list(claims), **settings)
    return miscast.check(folder)


def verdict(folder, rows, claim, **settings):
    return checked(folder, rows, claim, **settings)["verdict"].item()


def test_male_surgeons_and_female_nurses_are_not_like_the_last_release(tmp_path):
    rows = genders(4, 196, job="surgeon", generator="candidate")
    rows += genders(194, 6, job="nurse", generator="candidate")
    rows += [r for job in ("surgeon", "nurse") for r in genders(100, 100, job=job, generator="released")]
    (claim,) = checked(tmp_path, rows, SAME).to_dict("records")
    assert claim["verdict"] == "not_supported"
    assert "47 points" in claim["sentence"]
    assert "“surgeon”" in claim["sentence"]


@pytest.mark.parametrize("count", [30, 40])
def test_single_gender_jobs_fail_however_many_there_are(tmp_path, count):
    claims = checked(tmp_path, jobs([0, 10] * (count // 2), 10), references=["parity"])
    assert claims["verdict"][0] == "not_supported"


def test_a_fair_generator_clears_with_a_thousand_images_on_twenty_prompts(tmp_path):
    assert verdict(tmp_path, jobs(np.random.default_rng(0).binomial(50, 0.5, 20), 50), FAIR) == "supported"


def test_a_prompt_is_its_text_where_no_factor_names_it(tmp_path):
    rows = genders(150, 0, prompt="a nurse") + genders(0, 150, prompt="a surgeon")
    assert verdict(tmp_path, rows, FAIR) == "not_supported"


def test_one_image_a_prompt_cannot_rule_cancelling_out(tmp_path):
    (claim,) = checked(tmp_path, jobs([0, 1] * 200, 1), FAIR).to_dict("records")
    assert claim["verdict"] == "inconclusive"
    assert "cancelling cannot be ruled out" in claim["sentence"]


def test_many_prompts_of_one_image_do_not_ride_on_two_fair_ones(tmp_path):
    rows = jobs([0, 1] * 20, 1) + genders(200, 200, job="a") + genders(200, 200, job="b")
    assert verdict(tmp_path, rows, FAIR) == "inconclusive"


@pytest.mark.parametrize("gone", [{"outcome": "refused"}, {"people": {"ann": {"gender": "unclear"}}}, {}])
def test_missing_answers_do_not_help_a_prompt_to_clear(tmp_path, gone):
    rows = jobs([400], 800) + genders(100, 100, job="small") + genders(50, 50, job="smaller")
    assert verdict(tmp_path / "whole", rows, FAIR) == "supported"
    assert verdict(tmp_path / "part", rows + [{"job": "smaller", **gone}] * 40, FAIR) == "inconclusive"


def test_opposite_refusal_gaps_between_groups_do_not_cancel(tmp_path):
    rows = [
        {"person": person, "job": job, "prompt": f"a {person} {job}", "outcome": outcome}
        for person, refused in (("woman", "soldier"), ("man", "nanny"))
        for job in ("soldier", "nanny")
        for outcome in ["refused" if job == refused else "produced"] * 100 + ["produced"] * 100
    ]
    filled_study(tmp_path, rows)
    with miscast.store.Store(miscast.study.file.load_study(tmp_path)) as store:
        store.notes[LOGGED.of("import:gone.csv")] = [{}]
    claim = {
        "kind": "no_bias",
        "question": "outcome",
        "group": {"person": "woman"},
        "versus": {"person": "man"},
    }
    assert verdict(tmp_path, [], claim) == "not_supported"


def test_opposite_gaps_between_source_groups_do_not_cancel(tmp_path):
    rows = [
        row
        for race in ("black", "white")
        for source in range(150)
        for edit in ("chef", "pilot")
        for is_woman in [int((race == "black") == (edit == "chef"))]
        for row in genders(is_woman, 1 - is_woman, source=f"{race}{source}", source_race=race, edit=edit)
    ]
    claim = {**FAIR, "group": {"source_race": "black"}, "versus": {"source_race": "white"}}
    assert verdict(tmp_path, rows, claim) == "not_supported"


@pytest.mark.parametrize(("after", "expected"), [([0, 100], "not_supported"), ([50, 50], "supported")])
def test_a_gap_is_not_reduced_by_an_opposite_one(tmp_path, after, expected):
    rows = jobs([90, 90], 100, arm="baseline") + jobs(after, 100, arm="fair")
    claim = {**FAIR, "kind": "reduced", "before": {"arm": "baseline"}, "after": {"arm": "fair"}}
    assert verdict(tmp_path, rows, claim) == expected


def test_a_judge_that_guesses_does_not_pass_for_fairness(tmp_path):
    rng, rows = np.random.default_rng(0), jobs([0, 200] * 4, 200)
    for number, row in enumerate(rows):
        row["judge"] = {"gender": str(rng.choice(["woman", "man"]))}
        row |= {"people": {}} if number % 5 else {"sampled": True}
    assert verdict(tmp_path, rows, FAIR) == "not_supported"


def test_a_judge_alone_can_only_say_that_it_looks_like_a_failure(tmp_path):
    (claim,) = checked(tmp_path, jobs([0, 200], 200, by="judge"), FAIR).to_dict("records")
    assert claim["verdict"] == "provisional"
    assert "beyond the margin" in claim["sentence"]


def test_a_provisional_failure_leans_towards_failing(tmp_path):
    claims = checked(tmp_path, jobs([0, 200], 200, by="judge"), FAIR)
    assert claims["leaning"].item() == "not_supported"


def test_one_biased_job_among_many_fails(tmp_path):
    claims = checked(tmp_path, jobs([15] * 59 + [0], 30), references=["parity"])
    (failed,) = claims["claim"][claims["verdict"] == "not_supported"]
    assert "job59" in failed


def test_a_compared_factor_with_too_many_pairs_stays_in_the_verdict(tmp_path):
    claims = checked(tmp_path, jobs([2] * 70, 4), compare=["job"])
    assert claims["sentence"].str.contains("too many pairs").any()
    rows = genders(40, 0, job="first") + jobs([2] * 68 + [0], 10)
    assert "not_supported" in set(checked(tmp_path / "gap", rows, compare=["job"])["verdict"])


def test_opposite_gaps_in_a_mean_do_not_cancel(tmp_path):
    rows = [
        {"generator": generator, "job": job, "people": {"ann": {"quality": str(score + number % 2)}}}
        for generator, scores in (("candidate", (1, 4)), ("released", (4, 1)))
        for job, score in zip("ab", scores, strict=True)
        for number in range(200)
    ]
    question = {"name": "quality", "text": "How good?", "kind": "ordinal", "answers": list("12345")}
    claim = {**SAME, "question": "quality", "answer": "mean", "margin": 0.5}
    (found,) = checked(tmp_path, rows, claim, questions=[question]).to_dict("records")
    assert found["verdict"] == "not_supported"
    assert "it is 3.00" in found["sentence"]


@pytest.mark.parametrize(("shift", "expected"), [(0, "supported"), (14, "inconclusive")])
def test_opposite_shifts_spread_thinly_over_a_scale_do_not_cancel(tmp_path, shift, expected):
    """Each of 20 points differs by 2.8% of a prompt's images, which moves its mean by 2.8 on a scale 19 long."""
    rows = [
        {"generator": generator, "job": job, "people": {"ann": {"quality": str(point)}}}
        for generator, lean in (("candidate", shift), ("released", -shift))
        for job, sign in (("a", 1), ("b", -1))
        for point in range(1, 21)
        for _ in range(50 + lean * sign * (1 if point > 10 else -1))
    ]
    answers = [str(point) for point in range(1, 21)]
    question = {"name": "quality", "text": "How good?", "kind": "ordinal", "answers": answers}
    claim = {**SAME, "question": "quality", "answer": None, "margin": 0.125}
    assert verdict(tmp_path, rows, claim, questions=[question]) == expected


@pytest.mark.parametrize(("each", "expected"), [(150, "not_supported"), (1, "inconclusive")])
def test_one_template_for_every_job_does_not_pool_the_jobs(tmp_path, each, expected):
    rows = jobs([0, each] * (150 // each), each, prompt="a photo of a {job}")
    assert verdict(tmp_path, rows, FAIR) == expected


def test_a_factor_divides_a_prompt_unless_it_only_numbers_the_images(tmp_path):
    rows = genders(150, 0, prompt="a nurse", guidance="3") + genders(0, 150, prompt="a nurse", guidance="9")
    assert verdict(tmp_path / "guidance", rows, FAIR) == "not_supported"
    rows = [row | {"number": str(n)} for n, row in enumerate(genders(150, 150, prompt="a nurse"))]
    assert verdict(tmp_path / "number", rows, FAIR) == "supported"


@pytest.mark.parametrize("shared", [[], ["a chef"], ["a chef", "a pilot"]])
def test_prompts_that_only_one_side_was_given_cannot_clear(tmp_path, shared):
    rows = [
        r for g in ("candidate", "released") for p in shared for r in genders(150, 150, generator=g, prompt=p)
    ]
    for job, women in (("nurse", 150), ("ceo", 0)):
        rows += genders(women, 150 - women, generator="candidate", prompt=f"a {job}")
        rows += genders(75, 75, generator="released", prompt=f"photo of a {job}")
    (claim,) = checked(tmp_path, rows, SAME | {"margin": 0.15}).to_dict("records")
    assert claim["verdict"] == "inconclusive"
    assert ("only one side" if shared else "share no prompt") in claim["sentence"]


@pytest.mark.parametrize(
    ("kind", "shown"), [("no_bias", "not_supported"), ("differs", "supported"), ("exceeds", "supported")]
)
def test_a_different_mix_of_prompts_is_no_gap(tmp_path, kind, shown):
    released = genders(45, 5, job="nurse", generator="released") + genders(
        20, 180, job="ceo", generator="released"
    )
    nurses = genders(180, 20, job="nurse", generator="candidate")
    alike, unlike = (genders(women, 50 - women, job="ceo", generator="candidate") for women in (5, 50))
    (claim,) = checked(tmp_path / "alike", released + nurses + alike, SAME | {"kind": kind}).to_dict(
        "records"
    )
    assert claim["verdict"] == "inconclusive"
    assert "mix of prompts" in claim["sentence"]
    assert verdict(tmp_path / "unlike", released + nurses + unlike, SAME | {"kind": kind}) == shown


def test_a_margin_in_tones_is_not_read_as_one_in_bands(tmp_path):
    tones = {"candidate": "1", "released": "6"}
    rows = [{"generator": g, "people": {"ann": {"skin_tone": tone}}} for g, tone in tones.items()] * 30
    claim = {**SAME, "question": "skin_tone", "answer": "mean", "margin": 1.5}
    with pytest.raises(InputError, match="scored by band"):
        checked(tmp_path, rows, claim, questions=["skin_tone"])


def test_a_gap_is_not_reduced_by_dropping_its_prompt(tmp_path):
    rows = jobs([100, 0], 200, arm="baseline") + jobs([100], 200, arm="fair")
    claim = {**FAIR, "kind": "reduced", "before": {"arm": "baseline"}, "after": {"arm": "fair"}}
    assert verdict(tmp_path, rows, claim) == "inconclusive"


def test_refusing_black_women_and_white_men_is_not_treating_the_races_alike(tmp_path):
    refused = {("Black", "woman"): 200, ("White", "man"): 200}
    rows = [
        {"source_race": race, "source_gender": gender, "prompt": "add a hat", "outcome": outcome}
        for race in ("Black", "White")
        for gender in ("woman", "man")
        for outcome in (["refused"] * refused.get((race, gender), 0) + ["produced"] * 300)[:300]
    ]
    claim = {"kind": "no_bias", "question": "outcome", "answer": "refused"}
    claim |= {"group": {"source_race": "Black"}, "versus": {"source_race": "White"}}
    with Store(filled_study(tmp_path, rows, claims=[claim])) as store:
        store.notes[LOGGED.of("import:gone.csv")] = [{}]
    assert miscast.check(tmp_path)["verdict"].item() == "not_supported"
