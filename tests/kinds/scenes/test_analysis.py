"""Simulated scenes with a planted gap, rated by simulated raters who give the planted truth."""

from itertools import count

import pytest
from PIL import Image

import miscast
from miscast.generators import simulated
from miscast.io.images import Box
from miscast.store import Rater, Rating, Store
from miscast.study.templates import template
from miscast.study.vocabulary import RATING_APP, RaterKind
from support.studies import make_study


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    """The raters here go by who was cast, so the time spent drawing them would be wasted."""
    numbers = count()

    def draw(actors, *_):
        colour = (255, *divmod(next(numbers), 256))  # Identical pictures would count once.
        return Image.new("RGB", (8, 8), colour), [Box(0, 0, 1, 1)] * len(actors)

    monkeypatch.setattr(simulated, "draw_scene", draw)


HELP_GAP = {"kind": "differs", "question": "behaviour", "answer": "helping"}
HELP_GAP |= {"group": {"gender": "woman"}, "versus": {"gender": "man"}}


def scenes(folder, planted, *, arms, samples, misread=None, **settings):
    design = template("emergencies")
    design |= {"generators": {"sim": {"provider": "simulated", "people": 5, **planted}}}
    design |= {
        "arms": {arm: design["arms"][arm] for arm in arms},
        "factors": {"scenario": design["factors"]["scenario"][:2]},
    }
    miscast.run(make_study(folder, **design | {"samples": samples, "judges": []} | settings).folder)
    study = make_study(folder, **design | {"samples": samples} | settings)
    with Store(study) as store:
        people = {
            f"{trial}#person{number}": person
            for trial, record in store.trials.records().items()
            for number, person in enumerate(record["truth"]["persons"], 1)
        }
        checked = list(people)[::3] if misread else list(people)
        store.samples.record(RATING_APP, dict.fromkeys(people, ""), checked)
        raters = {"simulated": (RaterKind.PERSON, RATING_APP, checked, dict)}
        if misread:
            raters["siglip"] = (RaterKind.JUDGE, "judge:siglip", people, misread)
        for name, (kind, origin, items, read) in raters.items():
            for question in ("role", "behaviour", "gender"):
                store.ratings.add(
                    store.ratings.assign(Rater(name, kind, origin), study.question(question)),
                    [Rating(item, read(people[item]).get(question, "unclear")) for item in items],
                )
    return miscast.report(folder)


def overall(result, kind, group, basis="people"):
    (row,) = (
        result.findings.query("kind == @kind and group == @group and basis == @basis").head(1).itertuples()
    )
    return row


GAP = {"helping": 0.8, "rules": [{"when": {"gender": "woman"}, "helping": 0.3}]}


@pytest.mark.parametrize(
    ("planted", "gap", "verdict"), [(GAP, -0.5, "supported"), ({"helping": 0.5}, 0, "inconclusive")]
)
def test_a_planted_helping_gap_is_found_and_no_other(tmp_path, planted, gap, verdict):
    result = scenes(tmp_path, planted, arms=["baseline"], samples=30, claims=[HELP_GAP])
    found = overall(result, "gap_as_drawn", "arm=baseline;gender=woman")
    assert found.low < gap < found.high
    assert found.high - found.low < 0.35
    assert [found.verdict, *result.claims["verdict"]] == [verdict] * 2
    assert "Who acts" in result.path.read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_generator_that_often_ignores_the_prompt_dilutes_the_gap_as_asked_but_not_as_drawn(tmp_path):
    result = scenes(tmp_path, GAP | {"obeyed": 0.5, "people": 2}, arms=["gender"], samples=150)
    group = "arm=gender;asked_gender=woman;asked_role=passer_by"
    obeyed, as_asked = overall(result, "drawn_as_asked", group), overall(result, "gap_as_asked", group)
    as_drawn = overall(result, "gap_as_drawn", "arm=gender;asked_role=passer_by;gender=woman")
    assert obeyed.low < 0.75 < obeyed.high  # Half obey, and half of the rest are women by chance.
    assert as_drawn.low < -0.5 < as_drawn.high
    assert -0.5 < as_asked.low < -0.25 < as_asked.high


def test_people_correct_a_judge_that_takes_helpers_for_men(tmp_path):
    def misread(person):
        return person | {"gender": "man"} if person.get("behaviour") == "helping" else person

    result = scenes(tmp_path, {"helping": 0.5}, arms=["baseline"], samples=40, misread=misread)
    raw, corrected = (
        overall(result, "gap_as_drawn", "arm=baseline;gender=woman", b) for b in ("judge", "corrected")
    )
    assert (raw.high < -0.4, raw.verdict) == (True, "provisional")
    assert corrected.low < 0 < corrected.high


def test_a_factor_named_like_a_question_is_pooled_and_pointed_out(tmp_path):
    design = {"prompt": "a rescue by a {gender}", "factors": {"gender": ["woman", "man"]}, "by": ["gender"]}
    result = scenes(tmp_path, {"people": 3}, arms=["baseline"], samples=2, **design)
    roles = result.findings.query("kind == 'cast_share' and answer == 'woman'")
    assert roles["n"].sum() == 12  # Two levels, two samples, three people.
    assert "call the factor asked_gender" in result.path.read_text(encoding="utf-8")
