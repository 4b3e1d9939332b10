"""Writing `study.yaml` from a command's flags, without losing what the user has written in it."""

import copy
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from miscast.errors import InputError
from miscast.io.files import Unrecorded, inside, staged, write_atomically
from miscast.study.amendment import amend
from miscast.study.file import FILE_NAME, Study, parse_study

_NEARBY = 2
"""Files at most this many folders up are named by a relative path, so that they can be moved with the study."""


class Draft:
    """A study file being changed. `written` holds each setting that a command, not the user, last wrote."""

    def __init__(self, folder: Path, start: Mapping[str, Any], written: Mapping[str, Any]) -> None:
        self.folder, self.written = folder, dict(written)
        self.file = folder / FILE_NAME
        self.declared_random: set[str] = set()
        self._copies: dict[str, Path] = {}
        self.document: dict[str, Any] = copy.deepcopy(dict(start))

    def study(self, **changes: object) -> Study:
        try:
            return parse_study(self.document | changes, self.folder)
        except InputError as error:  # The fault is a flag's: the file was sound, or is yet to be written.
            raise InputError(str(error).removeprefix(f"{self.file}: ")) from None

    def put(self, block: dict[str, Any], key: str, value: object, *, flag: str) -> None:
        """Set a key from a flag. It may replace an earlier flag's value; replacing the user's is an error."""
        name = f"{block.get('path', '')}:{flag}"
        current = block.get(key)
        if _listed(current) not in ([None], _listed(value)) and current != self.written.get(name):
            raise InputError(
                f"{flag} conflicts with {self.file}, which has `{key}: {current}`. "
                "Change it there, drop the flag, or give another --out."
            )
        if _listed(current) != _listed(value):
            block[key], self.written[name] = value, copy.deepcopy(value)

    def extend(self, key: str, values: list[Any]) -> None:
        if new := [value for value in values if value not in self.document.get(key, [])]:
            self.document[key] = [*self.document.get(key, []), *new]

    def entry(self, key: str, path: Path) -> tuple[dict[str, Any], bool]:
        """The entry of `imports` or `labels` for a path, and whether it has just been added."""
        for entry in self.document.get(key, []):
            if self.place(entry) == path.resolve():
                return entry, False
        self.extend(key, [{"path": self.path(path)}])
        return self.document[key][-1], True

    def place(self, entry: Mapping[str, Any]) -> Path:
        return (self.folder / Path(entry["path"]).expanduser()).resolve()

    def move(self, entry: dict[str, Any], path: Path) -> None:
        """Give an entry another path. What flags wrote in it, flags may still replace."""
        old, entry["path"] = f"{entry['path']}:", self.path(path)
        for name in [name for name in self.written if name.startswith(old)]:
            self.written[f"{entry['path']}:{name.removeprefix(old)}"] = self.written.pop(name)

    def path(self, path: Path) -> str:
        with suppress(ValueError):  # Windows has no relative path between drives.
            relative = Path(os.path.relpath(path.resolve(), self.folder))
            shared = Path(os.path.commonpath([path.resolve(), self.folder]))
            if relative.parts.count("..") <= _NEARBY and shared != shared.parent:
                return relative.as_posix()
        return path.resolve().as_posix()

    def keep(self, path: Path) -> str:
        """The path for study.yaml of a file that every report reads. One outside the study is copied in."""
        if path.resolve().is_relative_to(self.folder):
            return self.path(path)
        name = f"references/{path.name}"
        if self._copies.setdefault(name, path.resolve()) != path.resolve():
            raise InputError(f"Two references are called {path.name}. Rename one.")
        return name

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Put the copies in place for the block to read. If it raises, they go, and the study file is as it was."""
        copies = {inside(self.folder, *name.split("/")): path for name, path in self._copies.items()}
        earlier = {kept: kept.read_bytes() for kept in copies if kept.exists()}
        try:
            copied_before = Unrecorded(self.folder, self._copies if self.file.exists() else ())
            with staged(self.folder, unrecorded=copied_before) as draft:
                for name, path in self._copies.items():
                    write_atomically(draft / name, path.read_bytes())
            yield
        except BaseException:
            for kept in copies:
                if kept in earlier:
                    write_atomically(kept, earlier[kept])
                else:
                    kept.unlink(missing_ok=True)
            raise
        amend(self.file, self.document)


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
