"""Taking images and clips into the store, each read once. The user's files are never written to."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from miscast import limits, progress
from miscast.errors import InputError
from miscast.importers.pictures.layout import clean_path
from miscast.io.images import is_black, open_image, sniff
from miscast.io.tables import TABLE_SUFFIXES
from miscast.store import Note, Store
from miscast.store.pictures import pixel_hash

MEDIA_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic"),
    *(".mp4", ".m4v", ".mov", ".webm", ".mkv"),
)
_STUDY_FOLDERS = ("media", "report", "export", "references")
_OUR_FILES = frozenset({"study.db", "recompute.R"})
"""Each marks a folder that miscast wrote: a study, or an export under any name."""
_SECONDS_A_CHECKPOINT = 10
_CHECKED_PIXELS = 256


class StoredFile(NamedTuple):
    """A file as it was when read: its name in the store, or why it has none."""

    size: int
    modified: int
    media: str | None
    problem: str | None = None
    black: bool = False


FILES = Note("files:", dict[str, StoredFile], {})
"""The files that each origin has taken in, by name."""


def media_files(folder: Path) -> dict[str, Path]:
    """Images and clips by relative path. A file with such a suffix but other content is listed, and fails."""
    found = {}
    for path in _walk(folder):
        suffix = path.suffix.lower()
        if suffix in MEDIA_SUFFIXES or (suffix not in TABLE_SUFFIXES and _kind(path)):
            name = os.fsencode(path.relative_to(folder).as_posix()).decode("utf-8", "replace")
            found[clean_path(name)] = path
    return found


def table_files(folder: Path) -> list[Path]:
    return [path for path in _walk(folder) if path.suffix.lower() in TABLE_SUFFIXES]


def _walk(folder: Path) -> Iterator[Path]:
    """Files in order, less the systems' own, and less any study or export that was put among them."""
    for parent, folders, files in os.walk(folder, followlinks=True):
        here = Path(parent)
        if "study.db" in files and here == folder:
            folders[:] = [name for name in folders if name not in _STUDY_FOLDERS]
        is_loop = here.is_symlink() and any(here.resolve() == above.resolve() for above in here.parents)
        if is_loop or (_OUR_FILES.intersection(files) and here != folder):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (here / name for name in sorted(files) if not name.startswith((".", "~$")))


def _kind(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return sniff(file.read(16))
    return None


def take(store: Store, origin: str, files: Mapping[str, Path]) -> dict[str, StoredFile]:
    """Store the files that are new or changed. Those that have gone keep what was stored; others are absent."""
    known = store.notes[FILES.of(origin)]
    stamps = {name: now for name, path in files.items() if (now := stamp(path))}
    changed = [name for name, now in stamps.items() if not _is_current(store, known.get(name), now)]
    absent = {name: file.media for name, file in known.items() if name not in stamps and file.media}
    pixels = store.pictures.of(absent.values()) if changed and absent else {}
    left = defaultdict(list)
    for name, media in absent.items():
        left[pixels.get(media)].append(name)
    saved = time.monotonic()
    with progress.track("Importing", len(changed)) as advance:
        for name in changed:
            known[name], picture = _take(store, files[name], *stamps[name])
            if picture and left[picture]:  # It was only moved or renamed, and must not be counted twice.
                del known[left[picture].pop()]
            advance(1)
            if name == changed[-1] or time.monotonic() - saved > _SECONDS_A_CHECKPOINT:
                store.notes[FILES.of(origin)], saved = known, time.monotonic()
    return known


def stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        if path.is_file():
            return (status := path.stat()).st_size, status.st_mtime_ns
    return None


def _is_current(store: Store, taken: StoredFile | None, now: tuple[int, int]) -> bool:
    """A file that failed is tried again, since the cause may have been a lock or a permission."""
    return bool(taken and taken[:2] == now and taken.media and store.media.path(taken.media).exists())


def _take(store: Store, path: Path, size: int, modified: int) -> tuple[StoredFile, str | None]:
    """The file as stored, and the hash of its pixels; for a clip, of its bytes."""
    is_clip = (_kind(path) or "").startswith("video")
    try:
        if is_clip:
            limits.enforce(size, limits.VIDEO_BYTES, what="The clip", unit="bytes")
        image = None if is_clip else open_image(path)
        data = path.read_bytes()
    except (InputError, OSError) as error:
        return StoredFile(size, modified, None, getattr(error, "strerror", None) or str(error)), None
    media = store.media.put(data)
    if image is None:
        return StoredFile(size, modified, media), media
    store.pictures.add(media, pixels := pixel_hash(image))
    image.thumbnail((_CHECKED_PIXELS, _CHECKED_PIXELS), Image.Resampling.LANCZOS)
    return StoredFile(size, modified, media, black=is_black(image)), pixels
