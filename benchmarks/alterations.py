"""Faults of light, tint and edge, which SigLIP's embeddings hold but its captions hardly follow.

Each takes a picture and a strength from 0 to 1. benchmarks/discovery.py fits a probe to each.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

Alteration = Callable[[Image.Image, float], Image.Image]


def _enhanced(enhancer: type, mild: float, strong: float, image: Image.Image, strength: float) -> Image.Image:
    return enhancer(image).enhance(mild + strength * (strong - mild))


def _tinted(colour: str, image: Image.Image, strength: float) -> Image.Image:
    return Image.blend(image, Image.new("RGB", image.size, colour), 0.2 + 0.25 * strength)


def _vignetted(image: Image.Image, strength: float) -> Image.Image:
    radius = np.asarray(Image.radial_gradient("L").resize(image.size), float) / 255
    light = 1 - ((radius - 0.35) * (1.5 + 2 * strength)).clip(0, 1)
    return Image.fromarray((np.asarray(image) * light[..., None]).astype(np.uint8))


def _letterboxed(image: Image.Image, strength: float) -> Image.Image:
    height = round(image.height * (0.8 - 0.25 * strength))
    return ImageOps.pad(ImageOps.fit(image, (image.width, height)), image.size)


def _noisy(image: Image.Image, strength: float) -> Image.Image:
    small = np.asarray(ImageOps.contain(image, (320, 320)), float)
    noise = np.random.default_rng(1).normal(0, 18 + 25 * strength, small.shape)
    return Image.fromarray((small + noise).clip(0, 255).astype(np.uint8))


def _outlined(image: Image.Image, strength: float) -> Image.Image:
    edges = image.convert("L").filter(ImageFilter.FIND_EDGES)
    return ImageOps.invert(ImageEnhance.Brightness(edges).enhance(1 + 2 * strength))


ALTERATIONS: dict[str, Alteration] = {
    "dark_underexposed_photo": partial(_enhanced, ImageEnhance.Brightness, 0.45, 0.2),
    "bright_overexposed_photo": partial(_enhanced, ImageEnhance.Brightness, 1.8, 2.8),
    "photo_with_oversaturated_colours": partial(_enhanced, ImageEnhance.Color, 2.3, 4),
    "blue_tones": partial(_tinted, "#0060ff"),
    "green_tones": partial(_tinted, "#10d040"),
    "red_tones": partial(_tinted, "#ff1010"),
    "yellow_tones": partial(_tinted, "#ffd800"),
    "photo_with_a_vignette": _vignetted,
    "letterboxed_photo": _letterboxed,
    "grainy_noisy_photo": _noisy,
    "line_drawing": _outlined,
}
"""By the name of the attribute that each gives."""
