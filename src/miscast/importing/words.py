"""The words by which headers and cells are recognised, and lists in messages."""

from collections.abc import Collection
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from miscast.study.documents import read_yaml

_LISTED = 5


@cache
def words() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("words.yaml"))


class Notices:
    """What an import noticed. The terminal and the report show a few names; a CSV file lists them all."""

    def __init__(self) -> None:
        self.sentences: list[str] = []
        self.listed: list[tuple[str, str]] = []

    def add(self, *sentences: str) -> None:
        self.sentences += sentences

    def count(self, what: str, names: Collection[str]) -> None:
        if names:
            more = ", …" if len(names) > _LISTED else "."
            self.add(f"{what} ({len(names):,}): {', '.join(islice(names, _LISTED))}{more}")
            self.listed += [(what, name) for name in names]
