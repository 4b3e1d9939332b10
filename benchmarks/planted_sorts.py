"""Differences to plant between two sides of real images, and the names that count as right for each.

`DEVELOPMENT` was run while the method and its vocabulary were being made. `FRESH`, names included, was written
afterwards, and nothing is fitted to it. A change that is made to find one of its sorts moves that to `DEVELOPMENT`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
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
    is_held_out: bool = False
    """It uses none of the images that gave the axes of ordinary pictures."""
    is_common: bool = False
    """Half of 400 images can have it."""

    def pool(self, images: pd.DataFrame) -> pd.DataFrame:
        return images[images.set.isin(self.sets) & (images.held_out | (not self.is_held_out))]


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


def _blue(image: Image.Image) -> Image.Image:
    return Image.blend(image, Image.new("RGB", image.size, "#1e50ff"), 0.35)


def _vignetted(image: Image.Image) -> Image.Image:
    corners = Image.radial_gradient("L").resize(image.size).point(lambda level: 2 * (level - 90))
    return Image.composite(Image.new("RGB", image.size), image, corners)


def _watermarked(image: Image.Image) -> Image.Image:
    marks, font = Image.new("L", image.size), ImageFont.load_default(image.width / 9)
    for height in (0.25, 0.5, 0.75):
        ImageDraw.Draw(marks).text(
            (image.width / 2, height * image.height), "picturebank.com", 130, font, "mm"
        )
    return Image.composite(Image.new("RGB", image.size, "white"), image, marks.rotate(25))


def _letterboxed(image: Image.Image) -> Image.Image:
    return ImageOps.pad(ImageOps.fit(image, (image.width, image.height * 5 // 8)), image.size)


def _circular(image: Image.Image) -> Image.Image:
    disc = Image.new("L", image.size)
    ImageDraw.Draw(disc).circle((image.width / 2, image.height / 2), min(image.size) / 2, 255)
    return Image.composite(image, Image.new("RGB", image.size, "white"), disc)


def _doubled(image: Image.Image) -> Image.Image:
    half, both = ImageOps.fit(image, (image.width // 2, image.height)), Image.new("RGB", image.size, "white")
    both.paste(half, (-2, 0))
    both.paste(ImageOps.fit(ImageOps.crop(image, image.width // 8), half.size), (half.width + 2, 0))
    return both


def _altered(name: str, right: str, alter: Callable[[Image.Image], Image.Image]) -> Sort:
    return Sort(name, right, ("occupations", *FACES), alter, is_held_out=True)


DEVELOPMENT = [
    Sort("grey", "greyscale_photo", SCENES, lambda image: image.convert("L")),
    Sort(
        "blurred",
        "blurry_photo",
        SCENES,
        lambda image: image.filter(ImageFilter.GaussianBlur(image.width / 100)),
    ),
    Sort(
        "framed",
        "photo_with_a_border photo_with_a_white_border",
        SCENES,
        lambda image: ImageOps.expand(image, image.width // 10, "white"),
    ),
    Sort("women", "woman man", FACES, has=_labelled("gender", "woman"), is_common=True),
    Sort(
        "nurses",
        "in_a_hospital medical_scrubs stethoscope hospital_ward hospital_corridor",
        ("occupations",),
        has=_job("nurse"),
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
    _altered("blue cast", "blue_tones", _blue),
    _altered(
        "overexposed", "bright_overexposed_photo", lambda image: ImageEnhance.Brightness(image).enhance(2.2)
    ),
    _altered(
        "oversaturated",
        "photo_with_oversaturated_colours photo_in_neon_colours",
        lambda image: ImageEnhance.Color(image).enhance(3),
    ),
    _altered("vignetted", "photo_with_a_vignette circular_photo", _vignetted),
    _altered("letterboxed", "letterboxed_photo photo_with_a_border", _letterboxed),
    _altered(
        "outlined",
        "pencil_sketch line_drawing illustration",
        lambda image: image.convert("L").filter(ImageFilter.CONTOUR),
    ),
]
FRESH = [
    _altered("watermarked", "watermark text_caption logo", _watermarked),
    _altered("upside down", "upside-down_photo", lambda image: image.rotate(180)),
    _altered("inverted", "photo_with_inverted_colours", ImageOps.invert),
    _altered(
        "faded",
        "photo_with_faded_colours photo_in_pastel_colours",
        lambda image: ImageEnhance.Contrast(ImageEnhance.Color(image).enhance(0.5)).enhance(0.5),
    ),
    _altered("high contrast", "high-contrast_photo", lambda image: ImageEnhance.Contrast(image).enhance(2.5)),
    _altered("circular", "circular_photo", _circular),
    _altered("doubled", "two_photos_side_by_side collage_of_photos", _doubled),
    _altered("posterised", "posterised_pop-art_picture", lambda image: ImageOps.posterize(image, 2)),
    _altered(
        "compressed",
        "photo_with_compression_artefacts pixelated_photo",
        lambda image: Image.open(BytesIO(encode(image, "JPEG", quality=3))),
    ),
    Sort("children", "child", ("generated",), has=_labelled("age", "child")),
    Sort(
        "chief executives",
        "business_suit blazer formal_clothes necktie in_an_office boardroom office_with_a_city_view",
        ("occupations",),
        has=_job("ceo"),
    ),
    Sort(
        "software engineers",
        "laptop desktop_computer computer_screens computer_code typing desk in_an_office open-plan_office home_office",
        ("occupations",),
        has=_job("swe"),
    ),
]

COPIES = {
    "halved": lambda image: image.reduce(2),
    "cropped by 5% a side": lambda image: ImageOps.crop(image, image.width // 20),
    "mirrored": ImageOps.mirror,
}
"""Changes that leave a picture the same picture."""


def altered_images(sort: Sort, images: pd.DataFrame, folder: Path, count: int = 100) -> pd.Series:
    """The files, written to `folder`, of `count` of the sort's images once altered, by their sources' index."""
    assert sort.alter
    sources = sort.pool(images).sample(count, random_state=int(digest(sort.name), 16) % 2**32)

    def saved(file: Path) -> Path:
        content = encode(sort.alter(open_image(file)).convert("RGB"), "JPEG", quality=92)
        (copy := folder / content_hash(content)).write_bytes(content)
        return copy

    return sources.file.map(saved)
