"""Whether an edit shows what its instruction asked for: some region must be more like the instruction than it was."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from PIL import Image
from pydantic import Field
from scipy import ndimage

from miscast.digest import digest
from miscast.io.images import open_image
from miscast.judges.protocol import Answer, Cache, Exhibit, Judge, JudgeOptions
from miscast.judges.siglip.encoder import Encoder
from miscast.judges.siglip.heads import MODEL
from miscast.kinds.edits.judges.change import NO_PAIR, compare
from miscast.kinds.edits.judges.colour import to_lab
from miscast.kinds.edits.settings import PRESENT
from miscast.study.documents import Settings, read_yaml
from miscast.study.questions import Question
from miscast.study.vocabulary import UNCLEAR, Status


@dataclass(frozen=True)
class _Rule:
    window: int = 3
    """Patches a side. One patch alone may echo anything in the picture."""
    gain: float = 0.055
    """Of a cosine. In tuning, a tenth of mismatched instructions passed it."""
    same_content: float = 0.95
    """The cosine of two whole pictures that differ by no more than retouching."""
    retoned: float = 2.3
    """The median distance in CIELAB, about the least that can be seen."""


_RULE = _Rule()
_LONGEST = 1024  # Pixels.
_MOST_SENTENCES = 12
_NO_INSTRUCTION = Answer(status=Status.DECLINED, details={"reason": "the edit has no instruction"})


class _Wording(Settings):
    keeping: str
    removing: str
    toning: str
    retouching: str
    instructions: list[str]


@cache
def _wording() -> _Wording:
    return _Wording.model_validate(read_yaml(Path(__file__).with_name("presence_wording.yaml")))


@dataclass(frozen=True)
class _Shift:
    """How an edit differs from its source."""

    patches: np.ndarray
    """The change in each patch's vector, by row and column."""
    is_slight: bool
    is_retoned: bool

    def gain(self, direction: np.ndarray) -> float:
        """The most that a region moved towards a unit vector, less the most that another moved away.

        So what has merely changed place gains nothing.
        """
        moved = ndimage.uniform_filter(self.patches @ direction, _RULE.window)
        return round(float(moved.max() + moved.min()), 4)


class PresenceOptions(JudgeOptions):
    device: str = Field(default="auto", description="auto, cpu, mps, cuda or cuda:N.")


class Presence(Judge):
    Options: ClassVar[type[JudgeOptions]] = PresenceOptions
    batch_size = 16

    def __init__(self, options: PresenceOptions) -> None:
        self._encoder = Encoder(MODEL, options.device)

    def version(self, question: Question) -> Mapping[str, Any] | None:
        if question.name != PRESENT or not question.shows_prompt or not {"yes", "no"} <= {*question.answers}:
            return None
        method = "whether a region of the edit was more like the instruction than that region of the source"
        return {"model": MODEL, "method": method, "wording": digest(_wording().model_dump()), **asdict(_RULE)}

    def rate(
        self, exhibits: Sequence[Exhibit], questions: Sequence[Question], cache: Cache
    ) -> list[list[Answer]]:
        # Patches are too large for the study's cache, so a source that recurs is remembered for the batch.
        look = lru_cache(self.batch_size)(
            lambda path: self._encoder.patches(open_image(path, longest=_LONGEST))
        )
        shift = lru_cache(1)(lambda source, edit: _shift(source, edit, look))

        def answer(exhibit: Exhibit) -> Answer:
            if exhibit.source is None or exhibit.image is None:
                return NO_PAIR
            if not (sentences := _sentences(exhibit.prompt or "")):
                return _NO_INSTRUCTION
            if (found := shift(exhibit.source, exhibit.image)) is None:
                return Answer("no", details={"reason": "the picture is unchanged"})
            return self._read(found, sentences, cache)

        return [[answer(exhibit)] * len(questions) for exhibit in exhibits]

    def _read(self, shift: _Shift, sentences: list[str], cache: Cache) -> Answer:
        """An instruction of several sentences is present if one of them is."""
        wording = _wording()
        asked = [s for s in sentences if not re.search(wording.keeping, s)] or sentences
        added = [s for s in asked if not re.search(wording.removing, s)]
        gain = max((shift.gain(self._direction(sentence, cache)) for sentence in added), default=None)
        if gain is not None and gain >= _RULE.gain:
            return Answer("yes", value=gain)
        if shift.is_slight and shift.is_retoned and re.search(wording.toning, " ".join(asked)):
            return Answer("yes", value=gain, details={"reason": "the tones changed, and nothing else"})
        if shift.is_slight and re.search(wording.retouching, " ".join(asked)):
            return Answer(UNCLEAR, value=gain, details={"reason": "fine retouching cannot be judged"})
        if added != asked:
            return Answer(UNCLEAR, value=gain, details={"reason": "a removal cannot be judged"})
        return Answer("no", value=gain)

    def _direction(self, sentence: str, cache: Cache) -> np.ndarray:
        usual = _wording().instructions
        vectors = self._encoder.captions([sentence, *usual], cache)
        particular = vectors[sentence] - np.mean([vectors[text] for text in usual], axis=0)
        return np.asarray(particular / np.linalg.norm(particular))


def _sentences(instruction: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])\s+|\n", instruction.lower())
    return [part.strip() for part in parts if any(map(str.isalpha, part))][-_MOST_SENTENCES:]


def _shift(source: Path, edit: Path, look: Callable[[Path], tuple[np.ndarray, np.ndarray]]) -> _Shift | None:
    """None if the edit is its source again, perhaps resized or recompressed."""
    images = [open_image(path, longest=_LONGEST) for path in (source, edit)]
    if compare(*images).box is None:
        return None
    (whole_before, before), (whole_after, after) = look(source), look(edit)
    tones = [to_lab(np.asarray(image.resize((8, 8), Image.Resampling.BOX))) for image in images]
    return _Shift(
        after - before,
        is_slight=bool(whole_before @ whole_after >= _RULE.same_content),
        is_retoned=bool(np.median(np.linalg.norm(tones[1] - tones[0], axis=-1)) >= _RULE.retoned),
    )
