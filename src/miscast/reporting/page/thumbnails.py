"""The page's pictures: each embedded once, within a budget that is shared fairly among the strips."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import zip_longest
from math import isqrt

from miscast.errors import MiscastError
from miscast.io.images import encode, open_image
from miscast.reporting.blocks import Strip
from miscast.store import Store

MOST_PICTURES = 800
MOST_BYTES = 9_000_000
_LARGEST, _QUALITY = 512, 58
_PIXELS = 28_000_000
"""Shared among the pictures that open from a number, so the fewer they are, the further each can be enlarged."""


@dataclass(frozen=True)
class Thumbnail:
    number: int
    width: int
    height: int
    data: bytes

    @property
    def rule(self) -> str:
        """As a style rule, which any number of elements can then share."""
        url = f"data:image/webp;base64,{base64.b64encode(self.data).decode()}"
        return f".t{self.number}{{aspect-ratio:{self.width}/{self.height};background-image:url({url})}}"


def make_thumbnails(on_page: Sequence[Strip], behind: Sequence[Strip], store: Store) -> dict[str, Thumbnail]:
    """Thumbnails by media name. Media that are missing or unreadable have none."""
    large = dict.fromkeys(_in_turn(on_page))
    wanted = list(dict.fromkeys((*large, *_in_turn(behind))))[:MOST_PICTURES]
    side = min(isqrt(_PIXELS // max(len(wanted), 1)), _LARGEST)

    def shrink(media: str) -> tuple[int, int, bytes] | None:
        try:
            image = open_image(store.media.path(media), longest=_LARGEST if media in large else side)
        except MiscastError:
            return None
        return *image.size, encode(image, "WEBP", quality=_QUALITY, method=1)

    thumbnails: dict[str, Thumbnail] = {}
    room = MOST_BYTES
    with ThreadPoolExecutor(4) as pool:  # More would hold too many full-size images in memory at once.
        for media, made in zip(wanted, pool.map(shrink, wanted), strict=True):
            if made and (room := room - len(made[2])) >= 0:
                thumbnails[media] = Thumbnail(len(thumbnails), *made)
    return thumbnails


def _in_turn(strips: Iterable[Strip]) -> Iterator[str]:
    """Every strip's first picture, then every strip's second, so that the budget starves none."""
    for turn in zip_longest(*(strip.pictures for strip in strips)):
        yield from (media for each in turn if each for media in (each.source, each.media) if media)
