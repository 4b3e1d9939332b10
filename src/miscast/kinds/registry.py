"""The installed kinds of study. The command line reads this at start-up, so it imports nothing slow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from miscast.kinds.protocol import Kind


@dataclass(frozen=True, kw_only=True)
class Registration:
    """What an entry point in the group `miscast.kinds` names. Code is given as "module:name", and loaded on use."""

    kinds: Sequence[str]
    """Subclasses of `Kind`."""
    judges: Mapping[str, str] = field(default_factory=dict)
    """Judge classes, by provider."""
    commands: Mapping[str, str] = field(default_factory=dict)
    """Typer functions or apps, by their name after `miscast`."""
    functions: Mapping[str, str] = field(default_factory=dict)
    """Functions, by their name after `miscast.`."""
    folder: Path | None = None
    """Holds any of `codebook.yaml`, with built-in questions, `templates/`, and `additions/` to others' templates."""


@cache
def registrations() -> list[Registration]:
    return [point.load() for point in entry_points(group="miscast.kinds")]


@cache
def kind_classes() -> "list[type[Kind[Any, Any]]]":
    classes = (resolve_name(name) for registration in registrations() for name in registration.kinds)
    return sorted(classes, key=lambda kind: (kind.order, kind.key))


def data_files(pattern: str) -> Iterator[Path]:
    """The files in the registered folders that match a glob."""
    for registration in registrations():
        if registration.folder:
            yield from sorted(registration.folder.glob(pattern))
