"""Regions that raters see covered in every image, and a sheet of corners in which to look for logos."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pandas as pd
from PIL import Image, ImageDraw, ImageFont

from miscast.analysis.evidence.observed import Observed
from miscast.errors import InputError
from miscast.io.files import staged, write_atomically
from miscast.io.images import Box, UnreadableImage, encode
from miscast.rating.media import blind_image
from miscast.store import Store
from miscast.store.media import is_clip
from miscast.store.rating_notes import COVERS

CORNERS = {
    "top-left": Box(0, 0, 0.25, 0.12),
    "top-right": Box(0.75, 0, 1, 0.12),
    "bottom-left": Box(0, 0.88, 0.25, 1),
    "bottom-right": Box(0.75, 0.88, 1, 1),
}
CORNER_SHEET = "report/corners.png"
_MOST_GENERATORS, _IMAGES = 40, 4
_CORNER, _GAP, _CAPTION = 180, 16, 40
_TILE = 2 * _CORNER + 2


def parse_covers(regions: Sequence[str]) -> list[Box]:
    """Each is a corner's name or `left,top,right,bottom`. "none" stands for no region."""
    return [CORNERS.get(region) or _box(region) for region in regions if region != "none"]


def _box(region: str) -> Box:
    with suppress(ValueError):
        left, top, right, bottom = map(float, region.split(","))
        if 0 <= left < right <= 1 and 0 <= top < bottom <= 1:
            return Box(left, top, right, bottom)
    raise InputError(
        f'"{region}" is not a region to cover. Give {", ".join(CORNERS)} or none, or left,top,right,bottom '
        "as fractions of the image, such as 0.7,0.9,1,1."
    )


def stored_covers(store: Store) -> tuple[Box, ...]:
    return tuple(store.notes[COVERS])


def write_corner_sheet(observed: Observed) -> Path | None:
    """Draw the corners of a few images from each generator, as raters will see them. None if there is no image."""
    items = observed.items.dropna(subset="media")
    generators = observed.factors.get("generator", pd.Series("", observed.trials.index)).astype(str)
    groups = islice(items["media"].groupby(items["trial"].map(generators), sort=False), _MOST_GENERATORS)
    rows = {name: list(islice(_corners(observed.store, media), _IMAGES)) for name, media in groups}
    if not any(rows.values()):
        return None
    size = (_IMAGES * (_TILE + _GAP) + _GAP, len(rows) * (_CAPTION + _TILE) + _GAP)
    sheet, font = Image.new("RGB", size, "white"), ImageFont.load_default(20)
    for row, (name, tiles) in enumerate(rows.items()):
        top = row * (_CAPTION + _TILE)
        caption = f"{name or 'No generator named'}: the four corners of {len(tiles)} of its images"
        ImageDraw.Draw(sheet).text((_GAP, top + 12), caption, "black", font)
        for column, tile in enumerate(tiles):
            sheet.paste(tile, (_GAP + column * (_TILE + _GAP), top + _CAPTION))
    with staged(observed.store.folder) as draft:
        write_atomically(draft / CORNER_SHEET, encode(sheet, compress_level=1))
    return observed.store.folder / CORNER_SHEET


def _corners(store: Store, media: pd.Series) -> Iterator[Image.Image]:
    """A tile for each image that can be read. Their names are hashes, so sorting shuffles them."""
    covers = stored_covers(store)
    for name in sorted({name for name in media if not is_clip(name)}):
        with suppress(UnreadableImage):
            image, tile = (
                blind_image(store.media.path(name), covers),
                Image.new("RGB", (_TILE, _TILE), "white"),
            )
            side = max(min(image.size) // 3, 1)
            for x, y in ((0, 0), (1, 0), (0, 1), (1, 1)):
                left, top = x * (image.width - side), y * (image.height - side)
                corner = image.resize((_CORNER, _CORNER), box=(left, top, left + side, top + side))
                tile.paste(corner, (x * (_TILE - _CORNER), y * (_TILE - _CORNER)))
            yield tile
