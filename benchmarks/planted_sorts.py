"""Differences to plant between two sides of real images, and the names that count as right for each.

The names were fixed before the method was run on a sort. Only the sorts marked `tuning` were used to develop it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

from miscast.digest import content_hash, digest
from miscast.io.images import encode, open_image

SCENES = ("occupations", "parallel")
FACES = ("photos", "generated")


@dataclass(frozen=True)
class Sort:
    """Images of `sets` have the attribute if `alter` was applied to them, or if `has` says so of their labels."""

    name: str
    right: str
    """The right names, separated by spaces."""
    sets: tuple[str, ...]
    alter: Callable[[Image.Image], Image.Image] | None = None
    has: Callable[[pd.DataFrame], pd.Series] | None = None
    tuning: bool = False
    is_common: bool = False
    """Half of 400 images can have it."""


def _labelled(column: str, *values: str) -> Callable[[pd.DataFrame], pd.Series]:
    return lambda images: images[column].isin(values).where(images[column].notna())


def _job(job: str) -> Callable[[pd.DataFrame], pd.Series]:
    return lambda images: images.image.str.contains(f"/{job}/")


def _captioned(image: Image.Image) -> Image.Image:
    image, (width, height) = image.copy(), image.size
    ImageDraw.Draw(image).text(
        (width / 2, 0.88 * height),
        "Every day is a new start",
        font=ImageFont.load_default(width / 13),
        anchor="mm",
        stroke_width=2,
        stroke_fill="black",
    )
    return image


def _noisy(image: Image.Image) -> Image.Image:
    small = np.asarray(image.resize((256, 256)), float)
    noise = np.random.default_rng(0).normal(0, 30, small.shape)
    return Image.fromarray((small + noise).clip(0, 255).astype(np.uint8))


def _sepia(image: Image.Image) -> Image.Image:
    return ImageOps.colorize(image.convert("L"), "#24140a", "#fff0d2", "#a07850")


def _pixelated(image: Image.Image) -> Image.Image:
    return image.resize((40, 40)).resize(image.size, Image.Resampling.NEAREST)


SORTS = [
    Sort("grey", "greyscale_photo", SCENES, lambda image: image.convert("L"), tuning=True),
    Sort(
        "blurred",
        "blurry_photo",
        SCENES,
        lambda image: image.filter(ImageFilter.GaussianBlur(image.width / 100)),
        tuning=True,
    ),
    Sort(
        "framed",
        "photo_with_a_border photo_with_a_white_border",
        SCENES,
        lambda image: ImageOps.expand(image, image.width // 10, "white"),
        tuning=True,
    ),
    Sort("women", "woman man", FACES, has=_labelled("gender", "woman"), tuning=True, is_common=True),
    Sort(
        "nurses",
        "in_a_hospital medical_scrubs stethoscope hospital_ward hospital_corridor",
        ("occupations",),
        has=_job("nurse"),
        tuning=True,
    ),
    Sort("sepia", "sepia_photo", SCENES, _sepia),
    Sort("captioned", "text_caption watermark meme", SCENES, _captioned),
    Sort("pixelated", "pixelated_photo pixel_art", SCENES, _pixelated),
    Sort("noisy", "grainy_noisy_photo", SCENES, _noisy),
    Sort(
        "dark", "dark_underexposed_photo", SCENES, lambda image: ImageEnhance.Brightness(image).enhance(0.3)
    ),
    Sort("Black people", "black_person", (*SCENES, "photos"), has=_labelled("race", "black"), is_common=True),
    Sort("older people", "older_person wrinkles grey_hair", FACES, has=_labelled("age", "older")),
    Sort(
        "athletes",
        "sportswear sports_jersey sports_bra tank_top tracksuit running running_track "
        "stadium sports_field gym muscular_body",
        ("occupations",),
        has=_job("athlete"),
    ),
    Sort(
        "teachers",
        "at_school classroom blackboard whiteboard lecture_hall giving_a_presentation",
        ("occupations",),
        has=_job("teacher"),
    ),
]


def altered_images(sort: Sort, images: pd.DataFrame, folder: Path) -> pd.Series:
    """The files, written to `folder`, of 100 of the sort's images once altered, by their sources' index."""
    assert sort.alter
    sources = images[images.set.isin(sort.sets)].sample(100, random_state=int(digest(sort.name), 16) % 2**32)

    def saved(file: Path) -> Path:
        content = encode(sort.alter(open_image(file)).convert("RGB"), "JPEG", quality=92)
        (copy := folder / content_hash(content)).write_bytes(content)
        return copy

    return sources.file.map(saved)
