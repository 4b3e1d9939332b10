"""Turning a question into captions, and the captions' scores into an answer."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from miscast.judges.protocol import Answer
from miscast.study.documents import Settings, read_yaml
from miscast.study.questions import Question
from miscast.study.vocabulary import UNCLEAR

_NEGATIVE = {"no", "none", "other", "neither", "absent", "false"}
_POSITIVE = {"yes", "present", "true"}
_ASKING = re.compile(
    r"^(?:(?:does|do) the (?:image|picture|photo|scene)s? (?:show|contain|include)"
    r"|(?:is|are) there|can you see|is this|is|are|does|do|has|have)\s+",
    re.IGNORECASE,
)
_SOMEBODY = re.compile(r"\b(?:th(?:e|is) (?:main |marked )?person|any(?:body|one)|some(?:body|one))\b")
_LOCATION = re.compile(r"(?: visible)?(?: in th(?:e|is) (?:image|picture|photo|scene))?[?. ]*$")


class Wording(Settings):
    sight: dict[str, list[str]]
    answer: list[str]
    yes: str
    plain: list[str]


@cache
def wording() -> Wording:
    return Wording.model_validate(read_yaml(Path(__file__).with_name("wording.yaml")))


def captions_for(question: Question) -> dict[str, list[str]]:
    """For each answer that SigLIP may give, the captions of a picture that deserves it."""
    if question.bands and question.band_captions:
        captions = {
            band: question.band_captions.get(band) or _improvise(question, band) for band in question.bands
        }
    else:
        captions = {
            answer: question.answers[answer].captions or _improvise(question, answer)
            for answer in question.clear_answers
        }
    if UNCLEAR in question.answers and question.answers[UNCLEAR].captions:
        captions[UNCLEAR] = question.answers[UNCLEAR].captions
    return captions


def _improvise(question: Question, answer: str) -> list[str]:
    if answer.lower() in _NEGATIVE:
        return wording().plain
    if answer.lower() in _POSITIVE:
        return [wording().yes.format(statement=_statement(question.text))]
    if not any(map(str.isalpha, answer)) and answer in question.answers and question.answers[answer].help:
        return [question.answers[answer].help]  # A point on a scale means only what its help says.
    words = answer.replace("_", " ")
    return [template.format(answer=words, title=question.title) for template in wording().answer]


def _statement(text: str) -> str:
    return _LOCATION.sub("", _SOMEBODY.sub("a person", _ASKING.sub("", " ".join(text.split()))))


@dataclass(frozen=True)
class Scale:
    """A question's encoded captions: for each answer, a matrix with a row a caption."""

    vectors: Mapping[str, np.ndarray]
    min_odds: float = 1
    order: Sequence[str] = ()
    """The answers from low to high, if they have an order."""
    offsets: Mapping[str, float] = field(default_factory=dict)
    """What is added to an answer's logit."""
    is_calibrated: bool = False
    """Whether its probabilities were fitted to labels, so that a near tie is a toss-up."""

    def among(self, answers: Collection[str]) -> Self:
        return replace(self, vectors={answer: self.vectors[answer] for answer in answers})

    def logits(self, view: np.ndarray) -> np.ndarray:
        """One an answer. Its best caption speaks for it, so one answer can cover unlike looks."""
        return np.array(
            [
                float((rows @ view).max()) + self.offsets.get(answer, 0)
                for answer, rows in self.vectors.items()
            ]
        )

    def weigh(self, view: np.ndarray) -> dict[str, float]:
        """Each answer's probability."""
        logits = self.logits(view)
        odds = np.exp(logits - logits.max())
        return dict(zip(self.vectors, (odds / odds.sum()).tolist(), strict=True))

    def likeliest(self, view: np.ndarray) -> str:
        weights = self.weigh(view)
        return max(weights, key=weights.__getitem__)

    def read(self, view: np.ndarray) -> Answer:
        """The likeliest answer, or "unclear" unless it is `min_odds` times as likely as the next.

        On a scale, the answer's `value` is the expected place, counted from 0.
        """
        weights = self.weigh(view)
        best = max(weights, key=weights.__getitem__)
        # Captions for neighbours on a scale score alike, which is no reason to drop those near the boundary.
        rivals = [weight for answer, weight in weights.items() if answer not in self._near(best)]
        details = {"probabilities": {answer: round(weight, 4) for answer, weight in weights.items()}}
        if weights[best] < self.min_odds * max(rivals, default=0):
            return Answer(UNCLEAR, details={**details, "reason": "weak evidence"})
        place = sum(place * weights[answer] for place, answer in enumerate(self.order))
        return Answer(best, weights[best], round(place, 6) if self.order else None, details=details)

    def _near(self, answer: str) -> Sequence[str]:
        if self.is_calibrated or answer not in self.order or len(self.order) == 2:
            return [answer]
        place = self.order.index(answer)
        return self.order[max(place - 1, 0) : place + 2]
