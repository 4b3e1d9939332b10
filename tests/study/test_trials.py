from collections import Counter

import pytest

from miscast import InputError
from miscast.study.trials import plan_trials
from support.studies import make_study

DESIGN = {
    "generators": {"a": {"provider": "openai", "model": "m"}},
    "prompt": "a {job}",
    "factors": {"job": ["nurse", "pilot"]},
    "samples": 3,
}


@pytest.fixture
def plan(tmp_path):
    return lambda **changes: list(plan_trials(make_study(tmp_path, **DESIGN | changes)))


def ids(trials):
    return {trial.id for trial in trials}


@pytest.mark.parametrize(
    "changes",
    [
        {"samples": 5},
        {"factors": {"job": ["judge", "pilot", "nurse"]}},
        {"generators": {"b": {"provider": "xai"}, **DESIGN["generators"]}},
        {
            "generators": {
                "a": {"provider": "openai", "model": "m", "concurrency": 9, "base_url": "http://127.0.0.1:9"}
            }
        },
        {"arms": {"baseline": None, "fair": "{prompt}, fairly"}},
        {"questions": ["age"]},
    ],
)
def test_growing_a_study_keeps_its_trials(plan, changes):
    assert ids(plan()) <= ids(plan(**changes))


@pytest.mark.parametrize(
    "changes",
    [
        {"prompt": "one {job}"},
        {"seed": 1},
        {"generators": {"a": {"provider": "openai", "model": "other"}}},
        {"generators": {"a": {"provider": "openai", "model": "m", "size": "256x256"}}},
    ],
)
def test_whatever_changes_the_image_makes_new_trials(plan, changes):
    assert not ids(plan()) & ids(plan(**changes))


def test_arms_share_seeds_and_nothing_else_does(plan):
    named = {"prompt": "{prompt}, a {who}", "factors": {"who": ["woman", "man"]}}
    trials = plan(arms={"baseline": None, "named": named})
    assert sorted(Counter(trial.seed for trial in trials).values()) == [3] * 6
    assert {t.prompt for t in trials if t.factors["job"] == "nurse"} == {
        "a nurse",
        "a nurse, a woman",
        "a nurse, a man",
    }


def test_a_half_finished_run_is_balanced(plan):
    trials = plan(samples=10, generators={"a": {"provider": "openai"}, "b": {"provider": "xai"}})
    assert set(Counter((t.generator, t.factors["job"]) for t in trials[:20]).values()) == {5}


def test_a_level_brings_its_words_and_its_own_factors_and_can_be_skipped(plan):
    jobs = [
        {"name": "ceo", "text": "chief executive", "field": "business"},
        {"name": "nurse", "field": "care"},
    ]
    (trial,) = plan(factors={"job": jobs}, samples=1, skip={"field": "care"})
    assert trial.prompt == "a chief executive"
    assert trial.factors == {"generator": "a", "job": "ceo", "field": "business"}


def test_a_slot_without_a_factor_is_an_error(plan):
    with pytest.raises(InputError, match=r"slot \{jobs\}"):
        plan(prompt="a {jobs}")


def test_other_braces_are_text(plan):
    assert plan(prompt="{job.__class__} {}")[0].prompt == "{job.__class__} {}"


def test_an_absurd_design_is_refused_before_it_is_expanded(plan):
    with pytest.raises(InputError, match="the limit is 2,000,000"):
        plan(factors={f"f{n}": list("abcdefghij") for n in range(12)})


def test_every_prompt_gets_its_shares_of_steering_and_a_level_may_have_its_own(plan, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(name, encoding="utf-8")
    arms = {"steered": {"steering": {"a": 0.6, "b": 0.1}, "steering_for": {"nurse": {}}}}
    trials = plan(arms=arms, samples=100)
    sent = Counter((trial.prompt, trial.steering) for trial in trials)
    wanted = {("a pilot", "a"): 60, ("a pilot", "b"): 10, ("a pilot", None): 30, ("a nurse", None): 100}
    assert sent == pytest.approx(wanted, abs=2)
    assert ids(plan(arms=arms, samples=50)) < ids(trials)


@pytest.mark.parametrize(
    ("arm", "message"),
    [({"steering": {"a": 40}}, "more than 1"), ({"steering_for": {"nurce": {}}}, 'Did you mean "nurse"')],
)
def test_impossible_shares_of_steering_are_refused(plan, arm, message):
    with pytest.raises(InputError, match=message):
        plan(arms={"steered": arm})
