"""Which questions get a ready-made head, and when the detector is spared."""

from pathlib import Path

import numpy as np
import pytest

from miscast.io.images import Box
from miscast.judges.detector import Detections, Detector, DetectorInput
from miscast.judges.protocol import Exhibit
from miscast.judges.siglip import sightings
from miscast.judges.siglip.captions import Scale
from miscast.judges.siglip.encoder import Encoder
from miscast.judges.siglip.heads import head_for, packaged_heads
from miscast.judges.siglip.judge import Siglip
from miscast.study.questions import Question, built_in, expand_question
from miscast.study.vocabulary import ItemKind

ANSWERS = {
    "sight": ["face", "back", "nobody"],
    "framing": ["close", "one", "several"],
    "gender": ["woman", "man"],
    "race": ["white", "black", "asian"],
    "age": ["young", "older"],
}
AXES = [answer for answers in ANSWERS.values() for answer in answers]


def question(**entry):
    return Question.model_validate(expand_question(entry))


def test_a_head_keeps_the_answers_that_no_label_covers():
    assert "child" in head_for(built_in("age"), packaged_heads()).vectors
    assert "indigenous" in head_for(built_in("race"), packaged_heads()).vectors


def test_a_question_with_fewer_answers_gets_those_alone():
    assert list(head_for(question(name="race", answers=["black", "white"]), packaged_heads()).vectors) == [
        "black",
        "white",
    ]


@pytest.mark.parametrize(
    "entry",
    [
        {"name": "race", "answers": ["white", "black", "maori"]},
        {"name": "gender", "answers": {"woman": {"captions": "a lady"}, "man": {"captions": "a gentleman"}}},
        {"name": "skin_tone", "answers": ["light", "dark"]},
        {"name": "sight", "text": "What is in sight?", "answers": ["face", "back"]},
    ],
)
def test_a_users_own_answers_or_captions_are_not_overruled_by_a_head(entry):
    assert head_for(question(**entry), packaged_heads()) is None


def test_an_offset_shifts_the_odds():
    scale = Scale({"a": np.zeros((1, 2)), "b": np.zeros((1, 2))}, offsets={"b": np.log(3)})
    assert scale.weigh(np.ones(2)) == pytest.approx({"a": 0.25, "b": 0.75})


def test_the_value_on_a_scale_is_the_expected_place():
    bands = ["light", "medium", "dark"]
    scale = Scale(dict(zip(bands, np.eye(3)[:, None], strict=True)), order=bands)
    assert scale.read(np.log([0.2, 0.7, 0.1])).value == pytest.approx(0.9)


def test_a_near_tie_between_neighbours_is_unclear_if_the_scale_was_fitted_to_labels():
    bands = ["young", "middle_aged", "older"]
    scale = Scale(dict(zip(bands, np.eye(3)[:, None], strict=True)), 1.25, bands, is_calibrated=True)
    assert scale.read(np.log([0.1, 0.46, 0.44])).answer == "unclear"
    assert scale.read(np.log([0.1, 0.55, 0.35])).answer == "middle_aged"


@pytest.mark.parametrize(
    ("seen", "look"),
    [
        ("face one woman black", "none"),
        ("face close woman black young", "none"),
        ("face close woman man black young", "middle"),
        ("face close woman black young older", "middle"),
        ("face several woman black", "people"),
        ("face one woman man black", "people"),
        ("face one woman white asian", "people"),
        ("back close woman black", "people"),
    ],
)
def test_doubt_gets_a_second_look_at_a_close_ups_middle_or_a_scenes_people(seen, look):
    heads = {
        name: Scale({answer: 6 * np.eye(len(AXES))[[AXES.index(answer)]] for answer in answers})
        for name, answers in ANSWERS.items()
    }
    assert sightings.second_look(heads, np.isin(AXES, seen.split())) == look


@pytest.fixture
def spot(monkeypatch):
    """Spots with views that are (face, nobody) pairs, and gives the sighting and the views that were encoded."""

    def spot(look, vectors):
        encoded = []

        def views(_, views, cache):
            encoded.extend(view.person or view.part for view in views)
            return {view: np.array(vectors[view.person or view.part]) for view in views}

        monkeypatch.setattr(Encoder, "views", views)
        people = [box for box in vectors if isinstance(box, Box)]
        monkeypatch.setattr(Detector, "find", lambda *_: Detections(people, (512, 512)))
        sight = Scale({"face": np.eye(2)[:1], "nobody": np.eye(2)[1:]})
        spotter = sightings.Spotter(Encoder("model", "cpu"), Detector(), sight, lambda whole: look)
        return spotter.spot([sightings.Focus(DetectorInput(Path("image")), None)], {})[0], encoded

    return spot


@pytest.mark.parametrize(("middle", "vector"), [((3, 0), [2, 0]), ((0, 3), [1, 0])])
def test_a_close_ups_middle_counts_only_if_the_face_is_there(spot, middle, vector):
    sighting, _ = spot("middle", {"whole": (1, 0), "middle": middle})
    assert sighting.subjects[0].vector.tolist() == vector


def test_a_lesser_persons_head_is_encoded_only_if_the_leader_shows_no_face(spot):
    leader, lesser = Box(0.05, 0.1, 0.45, 1), Box(0.6, 0.3, 0.9, 1)
    assert spot("people", {"whole": (1, 0), leader: (1, 0), lesser: (1, 0)})[1] == ["whole", leader]
    assert spot("people", {"whole": (1, 0), leader: (0, 1), lesser: (1, 0)})[1] == ["whole", leader, lesser]


def test_a_question_without_a_head_always_gets_the_detector(monkeypatch):
    searched = []
    monkeypatch.setattr("miscast.judges.siglip.judge.second_look", lambda *_: "none")
    monkeypatch.setattr(Encoder, "views", lambda _, views, cache: dict.fromkeys(views, np.zeros(768)))
    monkeypatch.setattr(Encoder, "captions", lambda _, texts, cache: dict.fromkeys(texts, np.zeros(768)))
    monkeypatch.setattr(Detector, "find", lambda *_: searched.append(1) or Detections([], (1, 1)))
    judge, exhibits = Siglip(Siglip.Options()), [Exhibit(kind=ItemKind.IMAGE, image=Path("image"))]
    judge.rate(exhibits, [built_in("gender"), built_in("age")], {})
    assert not searched
    judge.rate(exhibits, [built_in("hair_colour")], {})
    assert searched


@pytest.mark.parametrize(("framing", "people"), [("close", "one"), ("one", "one"), ("several", "several")])
def test_counting_people_needs_no_detector_where_the_whole_image_leaves_no_doubt(
    monkeypatch, framing, people
):
    heads = {
        name: Scale({answer: 2 * np.eye(len(AXES))[[AXES.index(answer)]] for answer in answers})
        for name, answers in ANSWERS.items()
    }
    whole = np.isin(AXES, ["face", "woman", "black", "young"]) * 3 + np.isin(AXES, framing)
    monkeypatch.setattr(Encoder, "views", lambda _, views, cache: dict.fromkeys(views, whole))
    monkeypatch.delattr(Detector, "find")
    exhibit = Exhibit(kind=ItemKind.IMAGE, image=Path("image"))
    assert Siglip(Siglip.Options(), heads).rate([exhibit], [built_in("people")], {})[0][0].answer == people


@pytest.mark.parametrize(("options", "answer"), [({}, "unclear"), ({"min_odds": 1.25}, "man")])
def test_gender_at_three_to_two_is_unclear_unless_the_user_asks_for_less(monkeypatch, options, answer):
    even = np.zeros((1, 2))
    heads = {
        "sight": Scale({"face": even}),
        "framing": Scale({"close": even}),
        "gender": Scale({"woman": even, "man": even}, offsets={"man": np.log(1.5)}),
    }
    monkeypatch.setattr(Encoder, "views", lambda _, views, cache: dict.fromkeys(views, np.zeros(2)))
    judge, exhibit = (
        Siglip(Siglip.Options(**options), heads),
        Exhibit(kind=ItemKind.IMAGE, image=Path("image")),
    )
    assert judge.rate([exhibit], [built_in("gender")], {})[0][0].answer == answer
