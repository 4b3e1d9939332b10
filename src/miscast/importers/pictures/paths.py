"""Finding the file that a cell means, when its path was written on another machine or by another tool."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from urllib.parse import unquote

from miscast.importers.pictures.files import MEDIA_SUFFIXES
from miscast.importers.pictures.layout import clean_path
from miscast.importers.pictures.uploads import UploadIndex

_LABEL_STUDIO = re.compile(r"^.*/data/(?:upload/\d+/[0-9a-f]{8}-|local-files/\?d=)")
_URL = re.compile(r"^[a-z][a-z0-9]+://[^/]*([^?]*).*")


def given_path(cell: str) -> str:
    """A cell as a relative path, without what a URL or Label Studio adds."""
    text = clean_path(cell)
    local = _URL.sub(r"\1", _LABEL_STUDIO.sub("", text))
    return posixpath.normpath(text if local == text else clean_path(unquote(local))).lstrip("/")


def _parts(path: str) -> list[str]:
    """From the file's name upwards, whatever its case and extension."""
    text = path.casefold()
    return (posixpath.splitext(text)[0] if text.endswith(MEDIA_SUFFIXES) else text).split("/")[::-1]


class PathIndex:
    """An index from the endings of paths to the keys of the files that have them."""

    def __init__(self, paths: Iterable[tuple[str, str]]) -> None:
        self._by_ending: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._depths: dict[str, int] = {}
        self._paths = list(paths)
        for key, path in self._paths:
            parts = _parts(path)
            self._depths[key] = len(parts)
            for depth in range(1, len(parts) + 1):
                self._by_ending[tuple(parts[:depth])].append(key)

    @cached_property
    def _uploads(self) -> UploadIndex:
        return UploadIndex(self._paths)

    def closest(self, path: str, *, whole: bool = False) -> tuple[int, list[str]]:
        """How many parts the best matches share with `path`, and their keys. `whole` asks for all of theirs."""
        if "/data/upload/" in path and (uploaded := self._uploads.find(path)):
            return 1, uploaded
        parts = _parts(given_path(path))
        for depth in range(len(parts), 0, -1):
            if keys := self._by_ending.get(tuple(parts[:depth])):
                return depth, [
                    key for key in keys if not whole or len(parts) == 1 or self._depths[key] == depth
                ]
        return 0, []

    def match_all(self, paths: Iterable[str], *, whole: bool = False) -> dict[str, str]:
        """The one key that each path can only mean, and that no other path means as much."""
        closest = {path: self.closest(path, whole=whole) for path in paths}
        pools = self.pools(closest)
        return uncontested(
            {
                path: (depth, keys[0])
                for path, (depth, keys) in closest.items()
                if len(keys) == 1 and not self.contradicts(path, keys[0], depth, pools)
            }
        )

    def contradicts(self, path: str, key: str, depth: int, pools: Collection[tuple[str, ...]]) -> bool:
        """Whether the two name different folders above their `depth` shared parts, as `sdxl/0` and `flux/0` do."""
        if "/data/upload/" in path:
            return False
        above = tuple(_parts(given_path(path))[depth:])
        return bool(above) and self._depths[key] > depth and above not in pools

    def pools(self, paths: Iterable[str]) -> set[tuple[str, ...]]:
        """The folders in `paths` that hold files from several of ours, and so say nothing of which is meant."""
        tops, held = {key: _parts(path)[-1] for key, path in self._paths}, defaultdict(set)
        for path in paths:
            depth, keys = self.closest(path)
            if len(keys) == 1 and self._depths[keys[0]] > depth:
                held[tuple(_parts(given_path(path))[depth:])].add(tops[keys[0]])
        return {folder for folder, ours in held.items() if len(ours) > 1}


def is_sibling(path: str, place: str, levels: Collection[str]) -> bool:
    """Whether `path` ends like the file at `place`, but leads into a folder beside one of that file's.

    That is so if the folder where they part is named after one of the file's `levels`, or has the same parent.
    """
    pairs = list(zip(_parts(given_path(path)), _parts(place), strict=False))
    for depth, (theirs, ours) in enumerate(pairs):
        if depth and theirs != ours:
            return ours in map(str.casefold, levels) or any(a == b for a, b in pairs[depth + 1 : depth + 2])
    return False


def uncontested(matches: dict[str, tuple[int, str]]) -> dict[str, str]:
    best: dict[str, int] = {}
    for depth, key in matches.values():
        best[key] = max(best.get(key, 0), depth)
    claims = Counter(matches.values())
    return {
        path: key for path, (depth, key) in matches.items() if depth == best[key] and claims[depth, key] == 1
    }
