"""Whom a question is about: finding the main subject of a picture, or seeing that there is none."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

import numpy as np

from miscast.io.images import Box
from miscast.judges.detector import Detector, DetectorInput
from miscast.judges.protocol import Cache
from miscast.judges.siglip.captions import Scale
from miscast.judges.siglip.encoder import Encoder, View, blend
from miscast.judges.siglip.heads import Heads
from miscast.judges.subject import contenders, prominence

RULE_VERSION = 1
"""Part of the judge's version. Raise it when the rule below changes."""
SURE = {"face": 0.6, "alone": 0.05, "gender": 0.9, "race": 0.65, "age": 0.6}
"""The least probabilities at which the whole image is enough. Part of the judge's version."""
MAIN_PERSON_SIDE = 320
"""The detector's input where only the main person is wanted, who is large. It halves the cost."""
SecondLook = Literal["none", "middle", "people"]
_EQUAL = 0.8  # Of the main subject's prominence. Nobody could say which of the two is meant.
_COUNTED = 0.15  # Of the leader's prominence, or about two fifths of their height.


@dataclass(frozen=True)
class Focus:
    """A picture, and the person in it who is asked about, if one is marked."""

    picture: DetectorInput
    person: Box | None

    @property
    def base(self) -> View:
        return View(self.picture, "body" if self.person else "whole", self.person)

    @property
    def overview(self) -> list[View]:
        """The views for a question about what is going on."""
        return [self.base, View(self.picture, "scene", self.person)] if self.person else [self.base]


@dataclass(frozen=True)
class Subject:
    box: Box | None
    """None if SigLIP sees somebody whom the detector missed."""
    vector: np.ndarray


@dataclass(frozen=True)
class Sighting:
    subjects: list[Subject]
    """The main subject and anybody as prominent. Empty if nobody is clearly visible."""
    anybody: bool
    """Whether anybody is there at all, even with their back turned."""
    count: int
    """The prominent people whom the detector found. Zero says nothing."""
    whole: np.ndarray


@dataclass(frozen=True)
class Spotter:
    encoder: Encoder
    detector: Detector | None
    sight: Scale
    """Tells a face from a back and from nobody."""
    second_look: Callable[[np.ndarray], SecondLook] = lambda whole: "people"
    """Says from the whole image's vector what else to look at."""

    def spot(self, foci: Sequence[Focus], cache: Cache) -> list[Sighting]:
        wholes = self.encoder.views([focus.base for focus in foci], cache)
        found: dict[Focus, list[Box]] = {focus: [focus.person] if focus.person else [] for focus in foci}
        middles = {}
        for focus in foci:
            if focus.person is None and self.detector:
                look = self.second_look(wholes[focus.base])
                if look == "people":
                    found[focus] = self.detector.find(focus.picture, cache).people
                elif look == "middle":
                    middles[focus] = View(focus.picture, "middle")
        heads, closer = self._heads(found, cache), self.encoder.views(list(middles.values()), cache)
        return [
            self._close_up(wholes[focus.base], closer[middles[focus]])
            if focus in middles
            else self._sighting(wholes[focus.base], heads[focus], found[focus])
            for focus in foci
        ]

    def _heads(self, found: Mapping[Focus, list[Box]], cache: Cache) -> dict[Focus, dict[Box, np.ndarray]]:
        """Contenders' heads in order of prominence, up to the first face and any that are its equals."""
        heads: dict[Focus, dict[Box, np.ndarray]] = {focus: {} for focus in found}
        for boxes in zip_longest(*map(contenders, found.values())):
            views = {
                (focus, box): View(focus.picture, "head", box)
                for focus, box in zip(found, boxes, strict=True)
                if box and _is_equal(box, self._facing(heads[focus]))
            }
            vectors = self.encoder.views(list(views.values()), cache)
            for (focus, box), view in views.items():
                heads[focus][box] = vectors[view]
        return heads

    def _facing(self, heads: Mapping[Box, np.ndarray]) -> list[Box]:
        return [box for box, vector in heads.items() if self.sight.likeliest(vector) == "face"]

    def _close_up(self, whole: np.ndarray, middle: np.ndarray) -> Sighting:
        vector = blend([whole, middle]) if self.sight.likeliest(middle) == "face" else whole
        return Sighting([Subject(None, vector)], anybody=True, count=0, whole=whole)

    def _sighting(self, whole: np.ndarray, heads: dict[Box, np.ndarray], people: list[Box]) -> Sighting:
        facing = self._facing(heads)
        subjects = [Subject(box, blend([whole, heads[box]])) for box in facing if _is_equal(box, facing)]
        overall = self.sight.likeliest(whole)
        if not subjects and overall == "face":
            subjects = [Subject(None, whole)]
        return Sighting(
            subjects,
            anybody={overall, *map(self.sight.likeliest, heads.values())} != {"nobody"},
            count=sum(prominence(box) >= _COUNTED * prominence(people[0]) for box in people),
            whole=whole,
        )


def _is_equal(box: Box, facing: Sequence[Box]) -> bool:
    """Whether a person is about as prominent as the first who shows a face, if any does."""
    return not facing or prominence(box) >= _EQUAL * prominence(facing[0])


def second_look(heads: Heads, whole: np.ndarray) -> SecondLook:
    """What would settle the doubt that the default model's vector of a whole image leaves, if it leaves any."""

    def is_sure(*questions: str) -> bool:
        return all(max(heads[name].weigh(whole).values()) >= SURE[name] for name in questions)

    if heads["sight"].weigh(whole)["face"] < SURE["face"]:
        return "people"
    framing = heads["framing"].weigh(whole)
    if max(framing, key=framing.__getitem__) == "close":
        return "none" if is_sure("gender", "race", "age") else "middle"
    return "none" if 1 - framing["several"] >= SURE["alone"] and is_sure("gender", "race") else "people"
