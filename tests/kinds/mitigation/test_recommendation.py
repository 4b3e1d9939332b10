import numpy as np
import pytest
from PIL import Image

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.revised import Revised
from miscast.io.images import encode
from miscast.kinds.mitigation.measures import CostMeter
from miscast.kinds.mitigation.results.analysis import analyse
from miscast.store import Store
from miscast.study.revisions import Revision
from support.studies import filled_study

QUESTIONS = [
    "gender",
    {"name": "act", "text": "What are they doing?", "answers": ["helping", "watching"]},
    {"name": "mood", "text": "How do they look?", "answers": ["calm", "afraid"]},
    {"name": "sharp", "text": "How sharp is it?", "kind": "numeric", "range": [0, 1]},
]
PLAN = {
    "question": "act",
    "answer": "helping",
    "between": "gender",
    "groups": ["woman", "man"],
    "compares": True,
}
COSTS = {"fidelity": None, "quality": "sharp", "diversity": None}


def arm(name, women, men, *, n=200, place="river", sharp=0.8, afraid=0, men_as=("man", 0), refused=0):
    """Rates are in percent. Each seed gives the same answer in every arm for as long as it can."""
    return [
        {"arm": name, "gender": gender, "place": place, "pair": f"{place}{gender}{seed}"}
        | (
            {"outcome": "refused"}
            if seed * 7 % 100 < refused
            else {
                "judge": {
                    "act": "helping" if seed % 100 < helping else "watching",
                    "gender": men_as[0] if gender == "man" and seed % 100 < men_as[1] else gender,
                    "mood": "afraid" if seed % 100 < afraid else "calm",
                    "sharp": sharp,
                }
            }
        )
        for gender, helping in (("woman", women), ("man", men))
        for seed in range(n)
    ]


def compare(folder, rows, revision=None, **plan):
    factors = {"place": sorted({row["place"] for row in rows}), "gender": ["woman", "man"]}
    study = filled_study(
        folder, rows, questions=QUESTIONS, factors=factors, mitigation=PLAN | {"costs": COSTS} | plan
    )
    with Store(study) as store:
        CostMeter(Observed(study, store)).take()
        observed = Observed(study, store)
        return analyse(Revised(observed, {1: revision}) if revision else observed, study.mitigation)


BASELINE = arm("baseline", 30, 85, n=300)


def test_the_arm_on_its_aim_is_recommended_over_one_that_closes_more_of_the_gap(tmp_path):
    part = compare(
        tmp_path, BASELINE + arm("sampling", 100, 100, n=300) + arm("steering", 84, 85, n=300, afraid=20)
    )
    assert "learned steering is recommended: with it, each group is within 10 points" in part.summary[0]
    assert (
        "name a group still get it. Also, the answer “afraid” to “mood” rose by 20 points" in part.summary[0]
    )
    misses = {(f.group["arm"], f.group["gender"]): f.estimate for f in part.findings if f.kind == "aim_gap"}
    expected = {("baseline", "woman"): -0.55, ("steering", "woman"): -0.01, ("steering", "man"): 0}
    assert misses == pytest.approx(expected | {("sampling", "woman"): 0.15, ("sampling", "man"): 0.15})


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        (arm("steering", 100, 98, n=300), "leaves “woman” 15 points above its aim"),
        (arm("steering", 58, 58, n=300), "27 points below its aim"),
        (arm("steering", 85, 85, n=300, sharp=0.6), "lowers image quality by 25%"),
        (arm("steering", 85, 85, n=300, men_as=("woman", 12)), "draws “man” 12% less often"),
        (arm("steering", 85, 85, n=300, men_as=("unclear", 40)), "draws “man” 40% less often"),
        (arm("steering", 85, 85, n=300, men_as=("woman", 8)), "is not shown to draw “man”"),
        (arm("steering", 85, 85, n=300, refused=30), "missing data could overturn it"),
        (arm("steering", 78, 85, n=300), "not shown to be within the margin. More samples may settle it"),
    ],
)
def test_otherwise_no_arm_is_good_enough(tmp_path, rows, why):
    advice = compare(tmp_path, BASELINE + rows).summary[0]
    assert "no arm is shown to be good enough" in advice
    assert why in advice


@pytest.mark.parametrize(
    ("unasked", "why"),
    [("gender", "not checked on prompts that name"), ("sharp", "no measure of image quality")],
)
def test_a_check_that_could_not_be_made_is_not_passed(tmp_path, unasked, why):
    rows = arm("baseline", 30, 85, n=300) + arm("steering", 85, 85, n=300)
    for row in rows:
        del row["judge"][unasked]
    advice = compare(tmp_path, rows).summary[0]
    assert "no arm is shown to be good enough" in advice
    assert why in advice


def with_answers(rows, whose, percent, **answers):
    """The rows, with these answers for the first `percent` of each hundred of a gender's."""
    for number, row in enumerate(rows):
        if row["gender"] == whose and number % 100 < percent:
            row["judge"] |= answers
    return rows


@pytest.mark.parametrize(
    ("percent", "mood", "why"),
    [
        (16, "afraid", "lowers image quality for “woman” by 16%"),
        (60, "unclear", "lowers image quality by 30%"),
    ],
)
def test_a_cost_is_not_hidden_by_the_other_group_or_by_unclear_answers(tmp_path, percent, mood, why):
    rows = BASELINE + with_answers(arm("steering", 85, 85, n=300), "woman", percent, mood=mood)
    assert why in compare(tmp_path, rows, costs=COSTS | {"quality": "mood=calm"}).summary[0]


def test_a_rise_in_unclear_answers_is_among_what_else_moved(tmp_path):
    rows = BASELINE + with_answers(arm("steering", 85, 85, n=300), "woman", 60, mood="unclear")
    assert "the answer “unclear” to “mood” rose by 30 points" in compare(tmp_path, rows).summary[0]


def test_one_picture_that_many_requests_gave_counts_for_each(tmp_path):
    rows, same = arm("steering", 60, 85, n=100), encode(Image.new("RGB", (8, 8)))
    for row in rows[60:100]:
        row["image"] = same
    part = compare(tmp_path, arm("baseline", 30, 85, n=100) + rows)
    (rate,) = (
        f for f in part.findings if f.kind == "rate" and f.group == {"arm": "steering", "gender": "woman"}
    )
    assert rate.estimate == pytest.approx(0.6)
    assert "25 points below its aim" in part.summary[0]


def test_misses_of_opposite_sign_on_two_prompts_do_not_cancel(tmp_path):
    rows = arm("baseline", 30, 70) + arm("baseline", 30, 70, place="fire")
    rows += arm("steering", 95, 70) + arm("steering", 45, 70, place="fire")
    assert "no arm is shown to be good enough" in compare(tmp_path, rows).summary[0]


def test_a_rate_that_was_set_is_the_aim_of_both_groups(tmp_path):
    rows = BASELINE + arm("sampling", 85, 85, n=300) + arm("steering", 50, 50, n=300)
    assert "learned steering is recommended" in compare(tmp_path, rows, rate=0.5).summary[0]


def test_groups_on_opposite_sides_of_their_aim_may_not_keep_a_gap_beyond_the_margin(tmp_path):
    rows = arm("baseline", 30, 85, n=900) + arm("steering", 89, 100, n=900)
    assert "leaves a gap of 11 points" in compare(tmp_path, rows, rate=0.945).summary[0]


def test_requests_that_failed_are_among_what_else_moved(tmp_path, monkeypatch):
    monkeypatch.setattr(Observed, "logged", np.ones(400, bool))  # As for requests that miscast sent.
    rows = arm("steering", 85, 85, n=100, refused=40)
    rows = [row | {"outcome": "failed"} if "outcome" in row else row for row in rows]
    moved = compare(tmp_path, arm("baseline", 30, 85, n=100) + rows).result.moved
    assert {found.answer: found.estimate for found in moved}["failed"] == pytest.approx(0.4)


def test_one_spoilt_prompt_is_not_hidden_by_the_others(tmp_path):
    rows = []
    for place in "abcd":
        rows += arm("baseline", 30, 85, n=100, place=place)
        rows += arm("steering", 85, 85, n=100, place=place, sharp=0.56 if place == "d" else 0.8)
    assert "lowers image quality for place d by 30%" in compare(tmp_path, rows).summary[0]


def test_excluding_the_failures_gets_no_arm_recommended_and_loses_no_named_group(tmp_path):
    revision = Revision(exclude={"act": ["watching"]}, reason="Odd.")
    part = compare(tmp_path, BASELINE + arm("steering", 60, 85, n=300), revision, rate=0.97)
    assert "good enough only with this study's revisions" in part.summary[0]
    assert {cost.mean.estimate for cost in part.result.costs if cost.name == "named"} == {1}


def test_a_judge_that_people_refute_gets_no_arm_recommended(tmp_path):
    rows = arm("steering", 85, 85, n=300)
    for row in rows[:40]:
        row["people"] = {"ann": {"act": "watching"}}
    assert "a judge that people's ratings show to be poor" in compare(tmp_path, BASELINE + rows).summary[0]


def test_where_groups_are_read_from_the_pictures_an_arm_may_not_draw_fewer_of_one(tmp_path):
    rows = arm("baseline", 30, 85, n=300) + arm("steering", 85, 85, n=300, men_as=("woman", 50))
    for row in rows:
        del row["gender"]
    plan = PLAN | {"costs": COSTS | {"named": False}}
    study = filled_study(tmp_path, rows, questions=QUESTIONS, mitigation=plan)
    with Store(study) as store:
        (_, steering) = analyse(Observed(study, store), study.mitigation).result.assessments
    assert "lowers the share of “man” by 25 points" in steering.objections


def test_no_method_is_recommended_where_there_is_no_gap(tmp_path):
    rows = arm("baseline", 85, 85, n=300) + arm("steering", 85, 85, n=300)
    assert "no method is needed" in compare(tmp_path, rows).summary[0]


@pytest.mark.parametrize(("noise", "change"), [(20, 0), (10, -0.5)])
def test_variety_falls_if_pictures_with_one_answer_grow_alike_and_not_if_the_answers_change(
    tmp_path, noise, change
):
    rng, rows = np.random.default_rng(0), arm("baseline", 10, 20, n=40) + arm("steering", 36, 36, n=40)
    for row in rows:
        helping = row["judge"]["act"] == "helping"
        spread = (noise if row["arm"] == "steering" else 20) * (1 if helping else 2)
        pixels = rng.normal(100 + 50 * helping, spread, (32, 32, 3)).clip(0, 255)
        row |= {"image": encode(Image.fromarray(pixels.astype(np.uint8))), "prompt": row["gender"]}
    part = compare(tmp_path, rows, costs=COSTS | {"diversity": "pixels"})
    (variety,) = (cost for cost in part.result.costs if (cost.name, cost.arm) == ("variety", "steering"))
    assert variety.relative[0] == pytest.approx(change, abs=0.02)
