"""Writing files: each in one step, and never over one that is somebody else's."""

import hashlib
import shutil
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from miscast import progress
from miscast.errors import InputError, StoreError

RECORD = ".miscast-written"
"""A line for each version of each file that miscast has written in a folder: its SHA-256 and its name."""

_HEAD_BYTES = 1000
_MOST_NAMED = 20
_EMPTY = hashlib.sha256().hexdigest()
"""Replacing an empty file, such as one from `mktemp`, loses nothing."""


class Unrecorded(NamedTuple):
    """Files that miscast 0.1 wrote. It kept no record, so they may have been edited, and are moved, not replaced."""

    study: Path
    """They go to `superseded/` in this folder."""
    names: Collection[str]

    @classmethod
    def signed(cls, study: Path, folder: Path, signatures: Mapping[str, bytes]) -> "Unrecorded":
        """The files of `folder` that match a pattern and have its signature near their start."""
        found = (
            path
            for pattern, signature in signatures.items()
            for path in folder.glob(pattern)
            if signature in head(path)
        )
        return cls(study, {path.relative_to(folder).as_posix() for path in found})


def inside(folder: Path, *parts: str) -> Path:
    """A path within a study's folder. Raises if a link would lead out of it."""
    for part in parts:
        folder /= part
        if folder.is_symlink():
            raise StoreError(
                f"{folder} is a link, and miscast follows none within a study. Replace it with what it names."
            )
    return folder


def head(path: Path) -> bytes:
    """A file's first bytes; none if it is not a file."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which then becomes `path`. A kill or a full disk leaves the old file or the new one."""
    draft = path.with_name(_draft_name())
    with _explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


@contextmanager
def staged(
    folder: Path, *, stale: Collection[str] = (), unrecorded: Unrecorded | None = None
) -> Iterator[Path]:
    """An empty folder to write in, whose files then move to the same places in `folder`.

    If one would replace a file that miscast did not write, or that has changed since, none moves. Earlier files
    that match a `stale` pattern and were not written again are removed, unless they have changed.
    """
    draft, is_new = folder / _draft_name(), not folder.exists()
    with _explained(folder):
        draft.mkdir(parents=True)
    try:
        with _explained(folder):
            yield draft
            _publish(draft, folder, stale, unrecorded or Unrecorded(folder, ()))
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def _publish(draft: Path, folder: Path, stale: Collection[str], unrecorded: Unrecorded) -> None:
    def place(name: str) -> Path:
        return inside(folder, *name.split("/"))

    def is_ours(name: str) -> bool:
        return place(name).is_file() and _hash(place(name)) in {_EMPTY, new.get(name), *record.get(name, ())}

    record = _read_record(folder)
    new = {path.relative_to(draft).as_posix(): _hash(path) for path in draft.rglob("*") if path.is_file()}
    outdated = {
        name
        for name in {*record, *unrecorded.names} - new.keys()
        if any(fnmatchcase(name, pattern) for pattern in stale)
    }
    foreign = {name for name in (*new, *outdated) if place(name).exists() and not is_ours(name)}
    superseded = foreign.intersection(unrecorded.names) - record.keys()
    if blocked := sorted(foreign - superseded - outdated):
        raise _in_the_way(folder, blocked)
    _set_aside(folder, superseded, unrecorded.study)
    # Before the files move, and only ever added to, so that neither a kill nor another process makes them foreign.
    if lines := [f"\n{hash}  {name}" for name, hash in new.items() if hash not in record.get(name, ())]:
        with inside(folder, RECORD).open("a", encoding="utf-8") as file:
            file.write("".join(lines))
    for name in new:
        with _explained(path := place(name)):
            path.parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(path)
    for name in outdated - foreign:
        place(name).unlink(missing_ok=True)


def _read_record(folder: Path) -> dict[str, set[str]]:
    """Each name's hashes. It may be someone else's record, so a name that leads out of the folder is ignored."""
    path, record = inside(folder, RECORD), dict[str, set[str]]()
    for line in path.read_text(encoding="utf-8", errors="replace").splitlines() if path.exists() else ():
        hash, _, name = line.partition("  ")
        if name and not Path(name).anchor and ".." not in Path(name).parts:
            record.setdefault(name, set()).add(hash)
    return record


def _set_aside(folder: Path, names: Collection[str], study: Path) -> None:
    if names:
        aside = inside(study, "superseded", uuid.uuid4().hex[:8])
        for name in names:
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder / name, aside / name)
        progress.say(f"What an earlier miscast wrote is now in {aside}. Delete it unless you had edited it.")


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _draft_name() -> str:
    """A random name for a draft. A fixed one could already be a link in someone else's study."""
    return f".{uuid.uuid4().hex}.part"


def _in_the_way(folder: Path, names: list[str]) -> InputError:
    more = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
    return InputError(
        f"{folder} holds files that miscast did not write, or that have changed since, and they would be "
        f"overwritten: {', '.join(names[:_MOST_NAMED])}{more}. Rename or remove them, or write elsewhere, and "
        "repeat the command. They are untouched."
    )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_locked = isinstance(error, PermissionError)
        advice = "If it is open in Excel or another program, close it" if is_locked else "Mend that"
        raise StoreError(
            f"{path} cannot be written: {error.strerror}. {advice} and repeat the command; what was stored is safe."
        ) from error
