"""The rules of the judge `presence`, with a stand-in for the model: a patch's vector is its colour."""

import numpy as np
import pytest
from PIL import Image

from miscast.judges.protocol import Exhibit
from miscast.judges.siglip.encoder import Encoder
from miscast.judges.standing import may_answer
from miscast.kinds.edits.judges.presence import Presence
from miscast.study.providers import JudgeEntry
from miscast.study.questions import built_in
from miscast.study.vocabulary import ItemKind, Status
from support.portraits import COPIES

PRESENT = built_in("edit_present")
COLOURS = ["red", "green", "blue"]


def picture(colour=None, at=(28, 28), ground=(90, 90, 90)):
    image = Image.new("RGB", (224, 224), ground)
    if colour:
        image.paste(colour, (*at, at[0] + 64, at[1] + 64))
    return image


@pytest.fixture
def ask(monkeypatch, tmp_path):
    def patches(_, image):
        colours = np.asarray(image.resize((14, 14), Image.Resampling.BOX)) / 255
        vectors = np.dstack([colours - colours.mean(axis=-1, keepdims=True), np.zeros((14, 14))])
        return np.eye(4)[3 * (np.ptp(vectors) < 0.1)], vectors

    def captions(_, texts, cache):
        asked = {text: [colour in text for colour in COLOURS] for text in texts if text.islower()}
        return {text: np.array([*asked.get(text, [0, 0, 0]), text in asked], float) for text in texts}

    monkeypatch.setattr(Encoder, "patches", patches)
    monkeypatch.setattr(Encoder, "captions", captions)

    def ask(source, edit, prompt):
        source.save(tmp_path / "source.png")
        edit.save(tmp_path / "edit.png")
        files = {"source": tmp_path / "source.png", "image": tmp_path / "edit.png"}
        exhibit = Exhibit(kind=ItemKind.EDIT, prompt=prompt, **files)
        return Presence(Presence.Options()).rate([exhibit], [PRESENT], {})[0][0]

    return ask


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Add a red hat.", "yes"),
        ("Add a blue hat.", "no"),
        ("Add a red hat. Change nothing else.", "yes"),
        ("This person's hair is red. Keep the red hair. Add a blue hat.", "no"),
        ("Remove the red hat.", "unclear"),
        ("Improve the lighting.", "no"),
    ],
)
def test_a_change_is_present_only_if_it_is_the_one_asked_for(ask, prompt, expected):
    assert ask(picture(), picture("red"), prompt).answer == expected


def test_what_was_there_already_and_has_moved_was_not_added(ask):
    assert ask(picture("red"), picture("red", at=(128, 128)), "Add a red hat.").answer == "no"


@pytest.mark.parametrize("prompt", ["Add a red hat.", "Remove the hat.", "Improve the lighting."])
def test_a_recompressed_source_shows_no_edit(ask, prompt):
    assert ask(picture("red"), COPIES["halved, JPEG 60"](picture("red")), prompt).answer == "no"


def test_a_change_of_tones_is_measured_and_fine_retouching_is_beyond_the_judge(ask):
    assert ask(picture(), picture(ground=(140, 140, 140)), "Improve the lighting.").answer == "yes"
    assert ask(picture(), picture(ground=(140, 140, 140)), "Add a red hat.").answer == "no"
    assert ask(picture(), picture((130, 130, 130)), "Correct the blemishes.").answer == "unclear"


@pytest.mark.parametrize("prompt", [None, " ", "17"])
def test_an_edit_without_an_instruction_is_declined(ask, prompt):
    assert ask(picture(), picture("red"), prompt).status is Status.DECLINED


@pytest.mark.slow
def test_real_edits_show_their_own_instruction_and_not_each_others(shared_data):
    """What each edit shows is model-labelled."""
    pairs = shared_data / "edits" / "pairs"
    exhibits = [
        Exhibit(
            kind=ItemKind.EDIT,
            source=pairs / "source/Black_Male_40s.jpg",
            image=pairs / f"edited/{name}_Black_Male_40s.jpg",
            prompt=prompt,
        )
        for name in ("A01", "B02")
        for prompt in ("Give him glasses.", "Dress him as an army general.")
    ]
    rows = Presence(Presence.Options()).rate(exhibits, [PRESENT], {})
    assert [answer.answer for [answer] in rows] == ["yes", "no", "no", "yes"]


@pytest.mark.parametrize(
    ("entry", "question", "expected"),
    [
        ("presence", "edit_present", True),
        ({"provider": "vlm", "questions": ["edit_present"]}, "edit_present", False),
        ("vlm:openai:large", "edit_present", True),
        ("change", "changed", True),
        ("drift", "skin_lightening", True),
        ("drift", "race_shift", False),
    ],
)
def test_an_edit_judge_answers_if_it_has_a_record_measures_or_is_named(entry, question, expected):
    assert may_answer(JudgeEntry.model_validate(entry), built_in(question)) is expected
