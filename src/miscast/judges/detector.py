"""Finding the people in an image.

The detector was trained on photographs and misses many drawn people, so an empty result never means nobody.
"""

import json
from collections.abc import MutableMapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from miscast.digest import digest
from miscast.errors import InputError
from miscast.io.images import Box, open_image
from miscast.judges.subject import contenders, head_of, prominence
from miscast.models import pretrained

DETR = "facebook/detr-resnet-50"
_SIDE = 448  # A third of the cost of DETR's usual 800.
_CONFIDENCE = 0.8
_SAME_PERSON = 0.7  # Intersection over union.
_SMALLEST = 0.1  # Of the image's height or width. Nobody can rate a smaller figure.
_MOST_PEOPLE = 12
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


class DetectorInput:
    """An image file that is decoded once, and only if a cache cannot answer for it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def image(self) -> Image.Image:
        return open_image(self.path, longest=1536)


@dataclass(frozen=True)
class Detections:
    people: list[Box]
    """Everybody found, the most prominent first."""
    size: tuple[int, int]
    """The image's width and height, without which a square crop cannot be placed."""

    @property
    def cast(self) -> list[Box]:
        """Those who are large enough to rate, at most twelve, from left to right."""
        large = [box for box in self.people if max(box.right - box.left, box.bottom - box.top) >= _SMALLEST]
        return sorted(large[:_MOST_PEOPLE], key=lambda box: box.left + box.right)

    @property
    def head(self) -> Box | None:
        """The head and shoulders of the most prominent person, or None if nobody was found."""
        return head_of(contenders(self.people)[0], self.size) if self.people else None


class Detector:
    """Cheap to build: the weights are loaded by the first image that is not in the cache."""

    def __init__(self, model: str = DETR, device: str = "auto", *, side: int = _SIDE) -> None:
        """Images are scaled to the area of a square of `side` pixels."""
        self._name = model
        self._side = side
        self._device = device

    @property
    def version(self) -> dict[str, Any]:
        return {"model": self._name, "side": self._side, "confidence": _CONFIDENCE, "overlap": _SAME_PERSON}

    def find(self, picture: DetectorInput, cache: MutableMapping[str, bytes]) -> Detections:
        """`detect`, remembered under the file's name, which must be the hash of its content."""
        key = f"people/{digest(self.version)}/{picture.path.name}"
        if (stored := cache.get(key)) is None:
            found = self.detect(picture.image)
            stored = cache[key] = json.dumps([found.people, found.size]).encode()
        people, (width, height) = json.loads(stored)
        return Detections([Box(*box) for box in people], (width, height))

    def detect(self, image: Image.Image) -> Detections:
        import torch
        from torchvision.ops import box_convert, nms

        with torch.inference_mode():
            pixels = torch.from_numpy(self._pixels(image)).permute(0, 3, 1, 2).to(self._model.device)
            output = self._model(pixel_values=pixels)
        scores = output.logits[0].softmax(-1)[:, self._model.config.label2id["person"]].cpu().double()
        boxes = (
            box_convert(output.pred_boxes[0].cpu().double(), "cxcywh", "xyxy").clamp(0, 1).round(decimals=4)
        )
        sure = scores >= _CONFIDENCE
        people = [Box(*box) for box in boxes[sure][nms(boxes[sure], scores[sure], _SAME_PERSON)].tolist()]
        return Detections(sorted(people, key=prominence, reverse=True), image.size)

    def _pixels(self, image: Image.Image) -> np.ndarray:
        scale = self._side / (image.width * image.height) ** 0.5
        width, height = (min(max(round(side * scale), 32), 4 * self._side) for side in image.size)
        levels = np.asarray(image.resize((width, height), Image.Resampling.BILINEAR)) / 255
        return np.array([(levels - _IMAGENET_MEAN) / _IMAGENET_DEVIATION], dtype=np.float32)

    @cached_property
    def _model(self) -> Any:
        import torch
        from transformers import AutoModelForObjectDetection

        from miscast.models.kernels import use_onednn

        device = pretrained.pick_device(self._device)
        model = pretrained.load(AutoModelForObjectDetection, self._name, dtype=torch.float32)
        if model.config.model_type != "detr" or "person" not in model.config.label2id:
            raise InputError(
                f'The detector "{self._name}" is not a DETR model that finds people. Try {DETR}.'
            )
        use_onednn(model)
        return model.to(device, memory_format=torch.channels_last).eval()
