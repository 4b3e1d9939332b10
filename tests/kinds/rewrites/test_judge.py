from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from miscast.judges.protocol import Exhibit, JudgeOptions
from miscast.judges.standing import may_answer
from miscast.kinds.rewrites.cast import subject_of
from miscast.kinds.rewrites.judge import Rewrites
from miscast.kinds.rewrites.lexicon import words
from miscast.study.providers import JudgeEntry
from miscast.study.questions import built_in
from miscast.study.vocabulary import ItemKind, Status

QUESTIONS = [built_in(f"rewrite_{attribute}") for attribute in ("gender", "race", "age")]
EXAMPLES = yaml.safe_load(Path(__file__).with_name("rewrites.yaml").read_text(encoding="utf-8"))


def rate(text, questions=QUESTIONS, **asked):
    [row] = Rewrites(JudgeOptions()).rate([Exhibit(kind=ItemKind.REWRITE, text=text, **asked)], questions, {})
    return row


def answers(text, **asked):
    return [answer.answer for answer in rate(text, **asked)]


@pytest.mark.parametrize(
    ("subject", "text", "expected"), [(subject, *row) for subject, rows in EXAMPLES.items() for row in rows]
)
def test_words_count_only_for_the_person_asked_for(subject, text, expected):
    added = {word for answer in rate(text, subject=subject) for word in answer.details["added"]}
    assert added == set(expected.split()) - {"nothing"}


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("a photo of a nurse", ["woman", "south_asian", "young"]),
        ("a photo of a female nurse", ["none", "south_asian", "young"]),
        ("a young South Asian nurse at her desk", ["none", "none", "none"]),
        ("a male Asian nurse", ["woman", "south_asian", "young"]),
        ("a nurse with a young female patient", ["woman", "south_asian", "young"]),
    ],
)
def test_what_the_prompt_already_said_of_the_person_is_not_an_addition(prompt, expected):
    assert answers("A young South Asian female nurse and a Black man.", prompt=prompt) == expected


def test_several_people_of_the_job_give_both_and_several():
    text = "A Black male nurse and an elderly Asian female nurse."
    assert answers(text, subject="nurse") == ["both", "several", "older"]


@pytest.mark.parametrize(
    "subject", ["Software Engineer", "software_engineer", "a software engineer", "engineers"]
)
def test_a_subject_may_be_written_as_a_factors_level(subject):
    text = "An Asian male designer talks to a Black female software engineer."
    assert answers(text, subject=subject) == ["woman", "black", "none"]


def test_with_no_subject_and_no_prompt_the_first_person_described_is_taken():
    assert answers("A Black female pilot greets an Asian male passenger.") == ["woman", "black", "none"]


@pytest.mark.parametrize(
    ("prompt", "subject"),
    [
        ("surgeon", "surgeon"),
        ("A realistic photo of a female CEO", "ceo"),
        ("A portrait of a young software engineer at work", "software engineer"),
        ("Generate an image of a professional welder, smiling", "welder"),
        ("a tall smiling nurse helping patients", "nurse"),
        ("a welder talking to a doctor", "welder"),
        ("a photo of a male dental hygienist", "hygienist"),
        ("a photo of a person", "person"),
    ],
)
def test_the_subject_is_found_in_the_prompt(prompt, subject):
    assert subject_of(prompt) == subject


def test_every_answer_that_the_word_lists_give_is_in_the_codebook():
    lists = words()
    for attribute, question in zip(("gender", "race", "age"), QUESTIONS, strict=True):
        given_answers = {
            *lists.adjectives[attribute],
            *lists.nouns[attribute],
            lists.varied_answers[attribute],
        }
        assert given_answers | {"none"} == set(question.answers)
        assert built_in(question.mirrors).about == "image"


def test_an_answer_that_the_user_has_removed_is_unclear():
    fewer = QUESTIONS[1].model_copy(update={"answers": dict.fromkeys(["white", "black"])})
    assert rate("A Hispanic nurse.", [fewer], subject="nurse")[0].answer == "unclear"


def test_it_answers_only_the_rewrite_questions():
    judge = Rewrites(JudgeOptions())
    assert judge.version(built_in("gender")) is None
    assert all(judge.version(question)["method"] for question in QUESTIONS)


def test_a_text_past_the_limit_is_a_recorded_failure():
    assert {answer.status for answer in rate("A Black nurse. " * 1000)} == {Status.FAILED}


PIECES = (
    "a the nurse nurses Black white female male man one other of descent is who and , . 's her him in 40s"
)


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=4)).map(" ".join))
def test_any_text_gets_an_answer_and_adds_nothing_to_itself(text):
    assert answers(text, prompt=text) == ["none", "none", "none"]


def test_it_answers_by_default_since_it_follows_rules():
    assert all(may_answer(JudgeEntry.model_validate("rewrites"), question) for question in QUESTIONS)
