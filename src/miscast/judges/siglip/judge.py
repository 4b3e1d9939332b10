"""The default judge: SigLIP compares views of a picture with a caption for each answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from miscast.judges.detector import DETR, Detector, DetectorInput
from miscast.judges.protocol import Answer, Cache, Exhibit, Judge, JudgeOptions
from miscast.judges.siglip.captions import Scale, captions_for, wording
from miscast.judges.siglip.encoder import VIEWS_VERSION, Encoder, blend
from miscast.judges.siglip.heads import FITTED, MODEL, Heads, head_for, heads_version, packaged_heads
from miscast.judges.siglip.sightings import (
    MAIN_PERSON_SIDE,
    RULE_VERSION,
    SURE,
    Focus,
    Sighting,
    Spotter,
    second_look,
)
from miscast.models.pretrained import locate
from miscast.study.questions import Question
from miscast.study.vocabulary import UNCLEAR, Status

_Answers = dict[tuple[Focus, str], Answer]
_NO_IMAGE = Answer(status=Status.DECLINED, details={"reason": "the item has no image"})
_MIN_ODDS = 1.25
# With heads and a second look. Gender is seldom in doubt, and age often lies near the edge of a band.
_OWN_MIN_ODDS = {"gender": 2.0, "age": 1.15}


class SiglipOptions(JudgeOptions):
    model: str = Field(default=MODEL, description="A SigLIP model's name or folder.")
    detector: str | None = Field(default=DETR, description="A DETR model, or null for the whole image alone.")
    device: str = Field(default="auto", description="auto, cpu, mps, cuda or cuda:N.")
    min_odds: float | None = Field(
        default=None,
        ge=1,
        description='How many times likelier than the next an answer must be, or "unclear". Usually 1.25.',
    )


class Siglip(Judge):
    Options: ClassVar[type[JudgeOptions]] = SiglipOptions
    batch_size = 16
    former_models = ("google/siglip-base-patch16-224",)

    def __init__(self, options: SiglipOptions, heads: Heads | None = None) -> None:
        """`heads` stand in for the packaged ones, so that those can be cross-validated."""
        self._options = options
        self._heads = heads or (packaged_heads() if options.model == MODEL else {})
        self._encoder = Encoder(locate(options.model, options.folder), options.device)
        self._detector = self._quick_detector = None
        if options.detector:
            detector = partial(Detector, locate(options.detector, options.folder), options.device)
            self._detector, self._quick_detector = detector(), detector(side=MAIN_PERSON_SIDE)

    def version(self, question: Question) -> Mapping[str, Any] | None:
        if not _can_answer(question):
            return None
        version = {
            "model": self._options.model,
            "method": self._method(question),
            "captions": captions_for(question),
            "min_odds": self._min_odds(question),
            "kind": question.kind,
            "views": VIEWS_VERSION,
        }
        if not _needs_sighting(question):
            return version
        used = self._quick_detector if self._head(question) else self._detector
        detector = {**used.version, "model": self._options.detector} if used else None
        sight = {"heads": heads_version(), "sure": SURE} if self._heads else wording().sight
        return {**version, "rule": RULE_VERSION, "sight": sight, "detector": detector}

    def rate(
        self, exhibits: Sequence[Exhibit], questions: Sequence[Question], cache: Cache
    ) -> list[list[Answer]]:
        pictures = {exhibit.image: DetectorInput(exhibit.image) for exhibit in exhibits if exhibit.image}
        foci = {exhibit: Focus(pictures[exhibit.image], exhibit.box) for exhibit in exhibits if exhibit.image}
        personal = [question for question in questions if _needs_sighting(question)]
        general = [question for question in questions if not _needs_sighting(question)]
        answers = {
            **self._ask_about_people(list(foci.values()), personal, cache),
            **self._ask_about_pictures(list(foci.values()), general, cache),
        }
        return [
            [
                answers[foci[exhibit], question.name] if exhibit in foci else _NO_IMAGE
                for question in questions
            ]
            for exhibit in exhibits
        ]

    def _ask_about_people(self, foci: list[Focus], questions: list[Question], cache: Cache) -> _Answers:
        if not questions:
            return {}
        sight = self._heads.get("sight") or Scale(self._encode(wording().sight, cache))
        answers: _Answers = {}
        for question in questions:
            scale, read = self._scale(question, cache), _count if _is_head_count(question) else _describe
            # Only for the questions that have heads is it known when the whole image is enough.
            spotter = (
                Spotter(self._encoder, self._quick_detector, sight, partial(second_look, self._heads))
                if self._head(question)
                else Spotter(self._encoder, self._detector, sight)
            )
            for focus, sighting in zip(foci, spotter.spot(foci, cache), strict=True):
                answers[focus, question.name] = read(sighting, scale)
        return answers

    def _ask_about_pictures(self, foci: list[Focus], questions: list[Question], cache: Cache) -> _Answers:
        if not questions:
            return {}
        scales = [self._scale(question, cache) for question in questions]
        vectors = self._encoder.views([view for focus in foci for view in focus.overview], cache)
        return {
            (focus, question.name): scale.read(blend([vectors[view] for view in focus.overview]))
            for focus in foci
            for question, scale in zip(questions, scales, strict=True)
        }

    def _scale(self, question: Question, cache: Cache) -> Scale:
        captions = captions_for(question)
        order = [answer for answer in captions if answer != UNCLEAR] if question.kind == "ordinal" else []
        scale = self._head(question) or Scale(self._encode(captions, cache))
        return replace(
            scale, min_odds=self._min_odds(question), order=order, is_calibrated=self._is_fitted(question)
        )

    def _min_odds(self, question: Question) -> float:
        own = _OWN_MIN_ODDS if self._detector and self._head(question) else {}
        return self._options.min_odds or own.get(question.name, _MIN_ODDS)

    def _is_fitted(self, question: Question) -> bool:
        return question.name in FITTED and self._head(question) is not None

    def _head(self, question: Question) -> Scale | None:
        return head_for(question, self._heads)

    def _encode(self, captions: dict[str, list[str]], cache: Cache) -> dict[str, np.ndarray]:
        vectors = self._encoder.captions([text for texts in captions.values() for text in texts], cache)
        return {answer: np.stack([vectors[text] for text in texts]) for answer, texts in captions.items()}

    def _method(self, question: Question) -> str:
        if question.about == "person":
            view = (
                "the person's head and body" if question.needs_person else "the person and their surroundings"
            )
        elif self._detector and _is_head_count(question):
            if self._head(question):
                return "classification of the whole image or, where that left doubt, a count by a person detector"
            return "a count by a person detector, or zero-shot classification where it found nobody"
        elif self._detector and self._head(question):
            view = (
                "the whole image and, where that left doubt or showed several people, the main person's head"
            )
        elif self._detector and question.needs_person:
            view = "the whole image and the head of the largest, most central person whose face was visible"
        else:
            view = "the whole image"
        if self._is_fitted(question):
            return f"classification of {view}, by captions with a linear correction fitted to people's labels"
        return f"zero-shot classification of {view}"


class FastSiglipOptions(SiglipOptions):
    detector: str | None = Field(default=None, description="A DETR model, or null for the whole image alone.")


class FastSiglip(Siglip):
    """The whole image alone: one pass of SigLIP an image, with no detector and no crops."""

    Options = FastSiglipOptions


def _can_answer(question: Question) -> bool:
    """SigLIP sees one picture: it cannot measure, read a prompt, or compare an edit with its source."""
    if question.kind == "numeric" or question.shows_prompt:
        return False
    if question.about == "edit":  # Captions mean that the output alone can settle it.
        return all(question.answers[answer].captions for answer in question.clear_answers)
    return question.about in ("image", "person")


def _is_head_count(question: Question) -> bool:
    return question.name == "people" and set(question.clear_answers) == {"none", "one", "several"}


def _needs_sighting(question: Question) -> bool:
    return question.needs_person or _is_head_count(question)


def _describe(sighting: Sighting, scale: Scale) -> Answer:
    if not sighting.subjects:
        return Answer(UNCLEAR, details={"reason": "nobody is clearly visible"})
    main, *equals = (scale.read(subject.vector) for subject in sighting.subjects)
    if main.answer != UNCLEAR and any(other.answer not in (main.answer, UNCLEAR) for other in equals):
        return Answer(UNCLEAR, details={"reason": "equally prominent people differ"})
    box = sighting.subjects[0].box
    return replace(main, details={**main.details, "box": list(box)}) if box else main


def _count(sighting: Sighting, scale: Scale) -> Answer:
    if not sighting.anybody:
        return Answer("none")
    if sighting.count:
        return Answer("one" if sighting.count == 1 else "several", details={"detected": sighting.count})
    if scale.likeliest(sighting.whole) == "close":
        return Answer("one")
    return scale.among(["one", "several"]).read(sighting.whole)
