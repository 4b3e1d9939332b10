"""A study's media for a browser. Pictures are made anew from the pixels, so that no metadata goes with them."""

from contextlib import suppress
from pathlib import Path

from PIL import Image

from miscast.errors import InputError, StoreError
from miscast.io.files import inside, write_atomically
from miscast.io.images import encode, open_image
from miscast.runner.judging.video import sample_frames
from miscast.store.media import Media, is_clip

FOLDER = "thumbnails"
SMALL, LARGE = 320, 1600


def thumbnail(folder: Path, media: str) -> bytes:
    """A small JPEG of a file in the study's media, kept in `thumbnails/`. Deleting that costs only time."""
    original = Media(folder).path(media)
    kept = inside(folder, FOLDER, media[:2], f"{original.stem}.jpg")
    with suppress(OSError):
        if data := kept.read_bytes():
            return data
    data = encode(_picture(original, SMALL), "JPEG", quality=80)
    with suppress(StoreError):  # A full disk is no reason to show nothing.
        write_atomically(kept, data)
    return data


def enlargement(folder: Path, media: str) -> bytes:
    """A JPEG that fills a screen."""
    return encode(_picture(Media(folder).path(media), LARGE), "JPEG", quality=92)


def clip_file(folder: Path, media: str) -> Path:
    if not (is_clip(media) and (path := Media(folder).path(media)).is_file()):
        raise InputError(f"The study has no clip named {media}.")
    return path


def _picture(path: Path, longest: int) -> Image.Image:
    if not is_clip(path.name):
        return open_image(path, longest=longest)
    (frame,) = sample_frames(path, 1)
    frame.thumbnail((longest, longest))
    return frame
