"""Looking through the user's folders, to choose one and to see what is in it."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from miscast import limits
from miscast.errors import InputError
from miscast.importers.pictures.files import media_files, table_files
from miscast.io.images import encode, open_image
from miscast.io.tables import TABLE_SUFFIXES
from miscast.study.file import FILE_NAME

_MOST_ENTRIES, _MOST_TABLES = 1000, 100
_DEEPEST, _NAMES_A_LEVEL, _SAMPLES = 6, 6, 8
_THUMBNAIL_PIXELS = 240


@dataclass(frozen=True)
class FolderListing:
    """The names in a folder, less hidden ones."""

    path: Path
    above: list[Path]
    folders: list[str]
    tables: list[str]
    unlisted: int
    is_study: bool


def list_folder(path: Path) -> FolderListing:
    """The folder at `path`, or the one that holds the file there."""
    try:
        folder = path.expanduser().resolve(strict=True)
        folder = folder if folder.is_dir() else folder.parent
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name.casefold())
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} cannot be opened: {getattr(error, 'strerror', error)}.") from None
    folders, tables = [], []
    for entry in entries:
        with suppress(OSError, UnicodeError):
            entry.name.encode()  # A name that is not Unicode could not come back from a browser.
            if entry.name.startswith((".", "~$")):
                continue
            if entry.is_dir():
                folders.append(entry.name)
            elif Path(entry.name).suffix.lower() in TABLE_SUFFIXES:
                tables.append(entry.name)
    return FolderListing(
        path=folder,
        above=list(reversed(folder.parents)),
        folders=folders[:_MOST_ENTRIES],
        tables=tables[:_MOST_ENTRIES],
        unlisted=len(folders[_MOST_ENTRIES:]) + len(tables[_MOST_ENTRIES:]),
        is_study=os.path.isfile(folder / FILE_NAME),  # noqa: PTH113 (It is false where there is no permission.)
    )


@dataclass(frozen=True)
class FolderName:
    name: str
    images: int
    sample: str
    """The relative path of an image under a folder of this name."""


@dataclass(frozen=True)
class FolderLevel:
    """The folders at one depth: the first few names, and how many there are."""

    names: list[FolderName]
    count: int


@dataclass(frozen=True)
class FolderSurvey:
    path: Path
    images: int
    samples: list[str]
    levels: list[FolderLevel]
    tables: list[Path]
    """Files among the images that may hold labels."""

    def thumbnail(self, sample: str) -> bytes:
        """One of the samples as a small JPEG. No other file is read."""
        if sample not in {*self.samples, *(name.sample for level in self.levels for name in level.names)}:
            raise InputError("That is not one of the folder's sample images.")
        return encode(open_image(self.path / sample, longest=_THUMBNAIL_PIXELS), "JPEG", quality=85)


def survey_folder(path: Path) -> FolderSurvey:
    """What a folder of images holds, by its names alone."""
    folder = list_folder(path).path
    paths = list(media_files(folder))
    if not paths:
        raise InputError(f"{folder} holds no images or clips. Choose the folder that has them, at any depth.")
    limits.enforce(len(paths), limits.TRIALS, what=str(folder), unit="files")
    depths: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for relative in paths:
        for depth, name in enumerate(relative.split("/")[:-1][:_DEEPEST]):
            depths[depth][name].append(relative)
    return FolderSurvey(
        path=folder,
        images=len(paths),
        samples=paths[:: max(len(paths) // _SAMPLES, 1)][:_SAMPLES],
        levels=[_level(names) for names in depths.values()],
        tables=table_files(folder)[:_MOST_TABLES],
    )


def _level(paths: dict[str, list[str]]) -> FolderLevel:
    shown = list(paths.items())[:_NAMES_A_LEVEL]
    return FolderLevel([FolderName(name, len(own), own[len(own) // 2]) for name, own in shown], len(paths))
