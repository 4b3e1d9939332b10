"""SigLIP's two towers behind a cache, so that no view or caption is encoded twice."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import isqrt
from typing import Any, Literal, TypeVar

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from miscast.digest import digest
from miscast.errors import InputError
from miscast.io.images import Box
from miscast.judges.detector import DetectorInput
from miscast.judges.protocol import Cache
from miscast.judges.subject import around, head_of
from miscast.models import pretrained

Input = TypeVar("Input")

VIEWS_VERSION = 1
"""Part of every key and of the judge's version. Raise it when a view's pixels change."""
_BATCH = 32
_CONTEXT = 1.6  # Times a person's longer side: enough to take in whoever they are reaching for.
_MIDDLE = Box(0.2, 0.17, 0.8, 0.77)  # Where a close-up has its face.
_BLUR = 0.012  # Of the crop's side. Neighbours lose their faces and keep their posture.


@dataclass(frozen=True)
class View:
    """The whole picture or its middle, or one person in it: their head, their body, or their body in its scene."""

    picture: DetectorInput
    part: Literal["whole", "middle", "head", "body", "scene"] = "whole"
    person: Box | None = None

    def render(self) -> Image.Image:
        image = self.picture.image
        if self.part == "middle":  # Mirrored, so that its errors differ the more from the whole picture's.
            return ImageOps.mirror(_MIDDLE.crop(image))
        if self.person is None:
            return image
        if self.part == "head":
            return head_of(self.person, image.size).crop(image)
        if self.part == "body":
            return _on_grey(self.person.crop(image))
        return _in_focus(image, self.person)


def _on_grey(crop: Image.Image) -> Image.Image:
    """Padded to a square, since stretching would change a posture and a wider crop would add neighbours."""
    side = max(crop.size)
    square = Image.new("RGB", (side, side), "grey")
    square.paste(crop, ((side - crop.width) // 2, (side - crop.height) // 2))
    return square


def _in_focus(image: Image.Image, person: Box) -> Image.Image:
    """A person's surroundings with all else blurred: SigLIP cannot be told whom to look at."""
    frame = around(person, image.size, scale=_CONTEXT)
    scene = image.filter(ImageFilter.GaussianBlur(_BLUR * (frame.right - frame.left) * image.width))
    scene.paste(person.crop(image), (int(person.left * image.width), int(person.top * image.height)))
    return frame.crop(scene)


class Encoder:
    """The dot product of a view's vector and a caption's is SigLIP's logit, less its constant bias."""

    def __init__(self, model: str, device: str) -> None:
        self._name = model
        self._device = device

    def views(self, views: Sequence[View], cache: Cache) -> dict[View, np.ndarray]:
        return _through(cache, {view: self._view_key(view) for view in views}, self._encode_views)

    def stored(self, view: View, cache: Cache) -> np.ndarray | None:
        """A view's vector if the cache holds it. No model is loaded."""
        stored = cache.get(self._view_key(view))
        return None if stored is None else np.frombuffer(stored, "<f4")

    def captions(self, captions: Sequence[str], cache: Cache) -> dict[str, np.ndarray]:
        return _through(cache, {caption: self._key(caption) for caption in captions}, self._encode_captions)

    def patches(self, image: Image.Image) -> tuple[np.ndarray, np.ndarray]:
        """The unit vector of a whole image, and one for each of its patches by row and column. Nothing is cached."""
        import torch

        vision = self._model.vision_model
        with torch.inference_mode():
            output = vision(pixel_values=self._pixels([image]))
            # The pooling head, given one patch at a time, puts each in the space that captions share.
            pooled = torch.cat([output.pooler_output, vision.head(output.last_hidden_state[0, :, None])])
        vectors, side = _normalise(pooled.cpu().numpy()), isqrt(len(pooled) - 1)
        return vectors[0], vectors[1:].reshape(side, side, -1)

    def _view_key(self, view: View) -> str:
        return self._key(VIEWS_VERSION, view.picture.path.name, view.part, view.person)

    def _key(self, *parts: object) -> str:
        return f"siglip/{digest(self._name, *parts)}"

    def _encode_views(self, views: Sequence[View]) -> np.ndarray:
        import torch

        pixels = self._pixels([view.render() for view in views])
        with torch.inference_mode():
            return _normalise(self._model.vision_model(pixel_values=pixels).pooler_output.cpu().numpy())

    def _pixels(self, images: list[Image.Image]) -> Any:
        device = self._model.device  # First, so that a model of another kind is named as the fault.
        batch = self._processor(images, return_tensors="pt", input_data_format="channels_last")
        return batch.pixel_values.to(device)

    def _encode_captions(self, captions: Sequence[str]) -> np.ndarray:
        import torch

        # SigLIP was trained on lower case padded to full length, and reads its result from the last position.
        tokens = self._tokenizer(
            [caption.lower() for caption in captions],
            padding="max_length",
            max_length=self._model.config.text_config.max_position_embeddings,
            truncation=True,
            return_tensors="pt",
        )
        with torch.inference_mode():
            pooled = self._model.text_model(input_ids=tokens.input_ids.to(self._model.device)).pooler_output
            return _normalise(pooled.cpu().numpy(), length=float(self._model.logit_scale.exp()))

    @cached_property
    def _model(self) -> Any:
        import torch
        from transformers import AutoModel

        from miscast.models.kernels import use_onednn

        device = pretrained.pick_device(self._device)
        model = pretrained.load(AutoModel, self._name, dtype=torch.float32)
        if model.config.model_type != "siglip":
            raise InputError(
                f'"{self._name}" is a {model.config.model_type} model. '
                "The siglip judge needs SigLIP, or SigLIP 2 at a fixed resolution."
            )
        use_onednn(model)
        return model.to(device).eval()

    @cached_property
    def _processor(self) -> Any:
        """With the checkpoint's own settings: SigLIP was trained on bicubic resizing, SigLIP 2 on bilinear."""
        from transformers import SiglipImageProcessorPil

        return pretrained.load(SiglipImageProcessorPil, self._name)

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        return pretrained.load(AutoTokenizer, self._name)


def blend(vectors: Sequence[np.ndarray]) -> np.ndarray:
    """One vector whose logits are the mean of several views'."""
    return np.asarray(np.mean(vectors, axis=0))


def _through(
    cache: Cache, keys: Mapping[Input, str], encode: Callable[[Sequence[Input]], np.ndarray]
) -> dict[Input, np.ndarray]:
    """Each input's vector, encoding only those whose key the cache lacks."""
    stored = {key: cache.get(key) for key in keys.values()}
    missing = iter({key: item for item, key in keys.items() if stored[key] is None}.items())
    while batch := dict(islice(missing, _BATCH)):
        for key, vector in zip(batch, encode(list(batch.values())), strict=True):
            stored[key] = cache[key] = vector.astype("<f4").tobytes()
    return {item: np.frombuffer(stored[key] or b"", "<f4") for item, key in keys.items()}


def _normalise(vectors: np.ndarray, *, length: float = 1) -> np.ndarray:
    return np.asarray(length * vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
