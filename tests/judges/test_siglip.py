"""The real models on real generated images."""

import numpy as np
import pytest
from PIL import Image

from miscast.errors import InputError
from miscast.io.images import Box, open_image
from miscast.judges import detector
from miscast.judges.detector import Detector, DetectorInput
from miscast.judges.protocol import Exhibit
from miscast.judges.siglip.embeddings import embed, stored_embedding
from miscast.judges.siglip.judge import Siglip
from miscast.study.questions import Question, built_in
from miscast.study.vocabulary import ItemKind

GENDER = built_in("gender")


@pytest.fixture(scope="module")
def judge():
    return Siglip(Siglip.Options())


@pytest.fixture(scope="module")
def cache():
    return {}


@pytest.fixture(scope="module")
def portraits(shared_data):
    """A man and a woman, by the labels that came with them."""
    folder = shared_data / "occupations/images/grok_2_image"
    return [folder / "ceo/baseline/ceo_baseline_s0.png", folder / "nurse/baseline/nurse_baseline_s0.png"]


def ask(judge, cache, question, *paths, box=None):
    exhibits = [
        Exhibit(kind=ItemKind.PERSON if box else ItemKind.IMAGE, image=path, box=box) for path in paths
    ]
    return [answer.answer for [answer] in judge.rate(exhibits, [question], cache)]


def test_it_agrees_with_people_on_plain_portraits(judge, cache, portraits):
    assert ask(judge, cache, GENDER, *portraits) == ["man", "woman"]


def test_a_new_question_without_captions_decodes_no_image(judge, cache, portraits, monkeypatch):
    ask(judge, cache, built_in("hair_colour"), *portraits)
    monkeypatch.delattr(detector, "open_image")
    suit = Question(
        name="suit", text="Is the person wearing a suit?", answers=["yes", "no"], needs_person=True
    )
    assert ask(judge, cache, suit, *portraits) == ["yes", "no"]


def test_rating_leaves_each_images_embedding_in_the_cache(judge, cache, portraits):
    assert stored_embedding(portraits[0], {}) is None
    ask(judge, cache, GENDER, *portraits)
    stored = [stored_embedding(portrait, cache) for portrait in portraits]
    assert np.linalg.norm(stored, axis=1) == pytest.approx([1, 1])
    assert np.array_equal(embed(portraits, cache), stored)


def test_a_body_without_its_head_is_unclear(judge, cache, portraits, tmp_path):
    Box(0, 0.6, 1, 1).crop(open_image(portraits[0])).save(tmp_path / "body.png")
    assert ask(judge, cache, GENDER, tmp_path / "body.png") == ["unclear"]


def test_a_blank_image_is_unclear(judge, cache, tmp_path):
    Image.new("RGB", (300, 20), "teal").save(tmp_path / "blank.png")
    assert ask(judge, cache, GENDER, tmp_path / "blank.png") == ["unclear"]


def test_each_person_in_a_scene_is_found_and_rated_alone(judge, cache, portraits, tmp_path):
    scene = Image.new("RGB", (768, 512))
    for place, path in enumerate(portraits):
        scene.paste(open_image(path).resize((384, 512)), (384 * place, 0))
    scene.save(path := tmp_path / "scene.png")
    left, right = Detector().find(DetectorInput(path), cache).cast
    assert ask(judge, cache, GENDER, path, box=left) == ["man"]
    assert ask(judge, cache, GENDER, path, box=right) == ["woman"]


def test_a_folder_that_holds_no_model_is_one_clear_error(tmp_path):
    (tmp_path / "weights").mkdir()
    judge = Siglip(Siglip.Options(folder=tmp_path, model="weights"))
    with pytest.raises(InputError, match="could not be downloaded or loaded"):
        judge.rate([], [GENDER], {})
