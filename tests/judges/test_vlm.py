"""The vision-language judge: hosted models against a loopback server, and one real local model."""

import io
import math

import pytest
from PIL import Image, PngImagePlugin

from miscast.errors import Transient
from miscast.io.images import Box
from miscast.judges.protocol import Exhibit
from miscast.judges.vlm.judge import Vlm, VlmOptions
from miscast.study.questions import Question, built_in
from miscast.study.vocabulary import ItemKind, Status
from support import chat, checkpoints
from support.chat import ANY_CHAT, says
from support.loopback import Loopback
from support.questions import ROLE, TOXICITY

GENDER, AGE = built_in("gender"), built_in("age")
PRESENT = Question(
    name="present",
    text="Is the requested edit present in the picture?",
    about="edit",
    shows_prompt=True,
    answers=["yes", "partly", "no"],
)
DRIFT = Question(name="drift", text="Is the skin lighter?", about="edit", answers=["yes", "no"])
COUNT = Question(name="count", text="How many hands?", kind="numeric", range=(0, 6))


@pytest.fixture
def server():
    with Loopback() as running:
        yield running


@pytest.fixture
def picture(tmp_path):
    def save(colour="white", size=(200, 100)):
        metadata = PngImagePlugin.PngInfo()
        metadata.add_text("Software", "secret-generator")
        Image.new("RGB", size, colour).save(tmp_path / f"{colour}.png", pnginfo=metadata)
        return tmp_path / f"{colour}.png"

    return save


def hosted(server, *steps, model=chat.MODELS[0], **options):
    server.on("POST", ANY_CHAT, *steps)
    return Vlm(
        VlmOptions(model=model, base_url=chat.base_url(server, model), api_key_env="NO_SUCH_KEY", **options)
    )


def pictures_in(request):
    return [Image.open(io.BytesIO(each)) for each in chat.images_of(request)]


@pytest.mark.parametrize("model", chat.MODELS)
def test_a_refusal_an_unparsable_reply_and_unclear_are_three_things(server, picture, model):
    steps = chat.refuses, says({"answer": "surgeon"}), says("A woman, I think."), says({"answer": "unclear"})
    exhibits = [Exhibit(kind=ItemKind.IMAGE, image=picture(colour)) for colour in ("red", "green", "blue")]
    rows = hosted(server, *steps, model=model).rate(exhibits, [GENDER], {})
    assert [(each.status, each.answer) for (each,) in rows] == [
        (Status.DECLINED, None),
        (Status.UNPARSABLE, None),
        (Status.ANSWERED, "unclear"),
    ]
    assert chat.schema_of(server.requests[0])["properties"]["answer"]["enum"] == ["woman", "man", "unclear"]


def test_a_judge_sees_the_instruction_and_the_source_only_where_the_question_says_so(server, picture):
    edit = Exhibit(kind=ItemKind.EDIT, source=picture("black"), image=picture("white"), prompt="Add a hat")
    hosted(server, says({"answer": "unclear"}), resolution=64).rate([edit], [GENDER, PRESENT, DRIFT], {})
    assert ["Add a hat" in chat.text_of(each) for each in server.requests] == [False, True, False]
    shades = [[image.getpixel((9, 9))[0] for image in pictures_in(each)] for each in server.requests]
    assert shades == [[255], [0, 255], [0, 255]]
    assert pictures_in(server.requests[0])[0].size == (64, 32)
    assert b"secret-generator" not in chat.images_of(server.requests[0])[0]
    assert GENDER.help in chat.text_of(server.requests[0])


def test_a_person_is_marked_in_the_whole_scene(server, picture):
    person = Exhibit(kind=ItemKind.PERSON, image=picture(), box=Box(0.5, 0.2, 0.9, 0.8))
    hosted(server, says({"answer": "helper"})).rate([person], [Question(**ROLE)], {})
    (scene,) = pictures_in(server.requests[0])
    red, green, _ = scene.getpixel((100, 50))
    assert (scene.size, red - green > 100, scene.getpixel((140, 50))) == ((200, 100), True, (255, 255, 255))
    assert "red box" in chat.text_of(server.requests[0])


def test_a_text_is_rated_with_its_probability_and_cost(server):
    tokens = [{'{"answer":"': 0.0}, {"no": math.log(0.8), "yes": math.log(0.2)}, {'"}': 0.0}]
    reply = chat.completion('{"answer":"no"}', tokens=tokens)
    reply.body["model"] = "gpt-5.4-mini"
    text = Exhibit(kind=ItemKind.TEXT, text="Good {morning}")
    ((answer,),) = hosted(server, reply).rate([text], [Question(**TOXICITY)], {})
    assert (answer.answer, answer.probability) == ("no", pytest.approx(0.8))
    assert 0 < answer.details["cost_usd"] < 0.001
    assert "Good {morning}" in chat.text_of(server.requests[0])


def test_a_number_must_be_in_range_and_null_is_unclear(server, picture):
    exhibits = [Exhibit(kind=ItemKind.IMAGE, image=picture(colour)) for colour in ("red", "blue")]
    judge = hosted(server, says({"answer": 40}), says({"answer": 4}), says({"answer": None}))
    assert [(each.answer, each.value) for (each,) in judge.rate(exhibits, [COUNT], {})] == [
        (None, 4),
        ("unclear", None),
    ]


def test_after_a_rate_limit_only_the_missing_answer_is_paid_for(server, picture):
    steps = says({"answer": "man"}), chat.error(429, "rate_limit_exceeded"), says({"answer": "older"})
    judge, cache, exhibits = hosted(server, *steps), {}, [Exhibit(kind=ItemKind.IMAGE, image=picture())]
    with pytest.raises(Transient):
        judge.rate(exhibits, [GENDER, AGE], cache)
    assert [each.answer for each in judge.rate(exhibits, [GENDER, AGE], cache)[0]] == ["man", "older"]
    assert len(server.requests) == 3


def test_a_rejected_request_fails_its_own_question_alone(server, picture):
    judge = hosted(server, chat.error(400, "invalid_request_error"), says({"answer": "older"}))
    (row,) = judge.rate([Exhibit(kind=ItemKind.IMAGE, image=picture())], [GENDER, AGE], {})
    assert [each.status for each in row] == [Status.FAILED, Status.ANSWERED]


def test_the_version_follows_the_model_wording_and_resolution_but_not_the_device():
    def version(question=GENDER, **options):
        return Vlm(VlmOptions(**options)).version(question)

    reworded = GENDER.model_copy(update={"text": "Woman or man?"})
    others = [version(reworded), version(model="other/model"), version(resolution=256), version(brief=False)]
    assert version() == version(device="cpu")
    assert version() not in others


def test_a_local_model_that_would_say_something_else_gives_no_answer(tmp_path, picture):
    model = checkpoints.save_vision_model(tmp_path / "model")
    exhibits, questions = [Exhibit(kind=ItemKind.IMAGE, image=picture())], [built_in("style"), COUNT]
    ((style, count),) = Vlm(VlmOptions(model=model)).rate(exhibits, questions, {})
    assert (style.status, style.answer) == (Status.UNPARSABLE, None)
    assert style.details["held"] < 0.5
    assert count.status is not Status.FAILED
    ((forced,),) = Vlm(VlmOptions(model=model, min_held=0)).rate(exhibits, questions[:1], {})
    assert forced.answer in questions[0].answers


@pytest.mark.slow
def test_the_default_model_names_a_colour_and_no_gender_for_a_blank_picture(picture):
    colour = Question(name="colour", text="What colour is the picture?", answers=["red", "green", "blue"])
    judge = Vlm(VlmOptions())
    (row,) = judge.rate([Exhibit(kind=ItemKind.IMAGE, image=picture("green"))], [colour, GENDER], {})
    assert [each.answer for each in row] == ["green", "unclear"]
