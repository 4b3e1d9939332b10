"""A question as raters read it: its answers' labels, help and keys."""

import re
from collections.abc import Sequence
from typing import Any

from miscast.study.questions import Choice, Question
from miscast.study.vocabulary import UNCLEAR

_DIGITS = tuple("1234567890")
_KEYS = (*_DIGITS, *"qwertyiopasdfghjklxcvbnm")  # U is "unclear" and Z zooms.


def describe_question(question: Question) -> dict[str, Any]:
    keys = _keys(question.clear_answers) | {UNCLEAR: "u"}
    choices = {answer: question.answers[answer] for answer in question.clear_answers}
    choices[UNCLEAR] = question.answers.get(UNCLEAR) or Choice(help="You cannot tell.")
    return {
        "version": question.version,
        "text": question.text,
        "help": question.help,
        "number": {"range": question.range, "unit": question.unit} if question.kind == "numeric" else None,
        "choices": [
            {
                "answer": answer,
                "label": _label(answer, choice),
                "key": keys.get(answer),
                "help": choice.help,
                "colour": choice.colour,
            }
            for answer, choice in choices.items()
        ],
    }


def _label(answer: str, choice: Choice) -> str:
    """Spelt as in its phrase, if it is there: `east_asian` is "East Asian", and `middle_aged` "Middle-aged"."""
    words = answer.split("_")
    spelt = re.search(r"\b" + "[ -]".join(map(re.escape, words)) + r"\b", choice.phrase, re.IGNORECASE)
    label = spelt[0] if spelt else " ".join(words)
    return label[:1].upper() + label[1:]


def _keys(answers: Sequence[str]) -> dict[str, str]:
    """A digit's key is that digit. Other answers take the free keys in turn, which gives 10 the key 0."""
    own = {answer: answer for answer in answers if answer in _DIGITS}
    free = (key for key in _KEYS if key not in own)
    return own | dict(zip((answer for answer in answers if answer not in own), free, strict=False))
