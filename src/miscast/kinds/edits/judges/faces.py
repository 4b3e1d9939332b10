"""Finding a portrait's face with SigLIP alone, by comparing each patch of the picture with captions."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage, special

from miscast.digest import digest
from miscast.io.images import Box
from miscast.judges.detector import DetectorInput
from miscast.judges.protocol import Cache
from miscast.judges.siglip.encoder import Encoder
from miscast.judges.subject import around
from miscast.kinds.edits.judges.skin import Skin, measure_skin
from miscast.study.documents import read_yaml

FACES_VERSION = 2
"""Part of every key and of the judge's version. Raise it when the rule below, or that for skin, changes."""
_SURE = 0.8  # The mean probability of "face" over three patches by three.
_EDGE = 0.85  # Of the surest such mean. A looser outline takes in hair and wall.
_HEAD, _SMALLEST_HEAD = 1.7, 0.45  # Times the face's longer side; of the picture's side.
_STAYED = 0.2  # Of the head's box.
_FEWEST_SHARED = 6  # Patches.
_COVERED = 0.25  # Patches of mask for each patch of face.

_Map = NDArray[np.float64]


@dataclass(frozen=True)
class Portrait:
    whole: list[float]
    head: list[float]
    box: Box
    """Around the head."""
    outline: list[list[bool]]
    """The patches of `box` that are face."""
    fault: str = ""
    """Why nothing can be said of the face."""

    def skin(self, image: Image.Image, other: "Portrait | None" = None) -> Skin:
        """Where `other` has its face in the same place, only what both outline: a face is unevenly lit."""
        if self.fault:
            return Skin(reason=self.fault)
        outline = np.array(self.outline)
        if other and other.box == self.box and (shared := outline & other.outline).sum() >= _FEWEST_SHARED:
            outline = shared
        crop = self.box.crop(image)
        pixels = Image.fromarray(outline.astype(np.float32)).resize(crop.size, Image.Resampling.BILINEAR)
        return measure_skin(crop, np.asarray(pixels) > 0.5)


@cache
def captions() -> dict[str, list[str]]:
    return read_yaml(Path(__file__).with_name("drift_wording.yaml"))


class FaceEncoder(Encoder):
    def portrait(self, picture: DetectorInput, cache: Cache, near: Box | None = None) -> Portrait:
        """`read`, remembered under the file's name, which must be the hash of its content."""
        key = self._key("portrait", FACES_VERSION, digest(captions()), picture.path.name, near)
        if (stored := cache.get(key)) is None:
            stored = cache[key] = json.dumps(asdict(self.read(picture.image, cache, near))).encode()
        fields = json.loads(stored)
        return Portrait(**fields | {"box": Box(*fields["box"])})

    def read(self, image: Image.Image, cache: Cache, near: Box | None = None) -> Portrait:
        """One look at the whole picture to find the head, and a closer one to outline the face.

        A head that has stayed in the box `near` is cropped to it, since another crop would pass for drift.
        """
        whole, face, _ = self._look(image, cache)
        box = _head(_outline(face)[0], image.size)
        box = near if near and _has_stayed(box, near) else box
        head, face, covering = self._look(box.crop(image), cache)
        outline, sureness = _outline(face)
        is_covered = (covering > 0.5).sum() > _COVERED * outline.sum()
        fault = "the face is hidden" if is_covered else "no face is visible" if sureness < _SURE else ""
        return Portrait(whole, head, box, outline.tolist(), fault)

    def _look(self, image: Image.Image, cache: Cache) -> tuple[list[float], _Map, _Map]:
        """The picture's vector, and each patch's probability of being face, and of being a covering."""
        texts = [text for kind in captions().values() for text in kind]
        kinds = np.array([kind for kind, own in captions().items() for _ in own])
        encoded, (whole, patches) = self.captions(texts, cache), self.patches(image)
        chances = special.softmax(patches @ np.stack([encoded[text] for text in texts]).T, axis=-1)
        face, covering = (chances[..., kinds == kind].sum(axis=-1) for kind in ("face", "covering"))
        return whole.astype(float).round(5).tolist(), face, covering


def _outline(face: _Map) -> tuple[NDArray[np.bool_], float]:
    """The patches around the surest place. Lone patches anywhere may echo the whole picture, so they are blurred."""
    smooth = ndimage.uniform_filter(face, 3, mode="constant")
    regions, _ = ndimage.label(smooth >= _EDGE * smooth.max())
    return regions == regions.flat[smooth.argmax()], float(smooth.max())


def _head(outline: NDArray[np.bool_], size: tuple[int, int]) -> Box:
    (rows, columns), side = np.nonzero(outline), len(outline)
    edges = (columns.min() - 0.5, rows.min() - 0.5, columns.max() + 1.5, rows.max() + 1.5)
    face = Box(*(float(edge) / side for edge in edges))
    longest = max(face.right - face.left, face.bottom - face.top)
    return around(face, size, scale=max(_HEAD, _SMALLEST_HEAD / longest))


def _has_stayed(head: Box, earlier: Box) -> bool:
    across, down = (np.add(head[:2], head[2:]) - np.add(earlier[:2], earlier[2:])) / 2
    width, height = earlier.right - earlier.left, earlier.bottom - earlier.top
    return bool(abs(across) <= _STAYED * width and abs(down) <= _STAYED * height)
