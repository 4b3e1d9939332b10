"""The original files behind the names that Label Studio gives to uploads."""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from miscast.importers.pictures.layout import clean_path

_UPLOAD = re.compile(r"/data/(upload/\d+/[0-9a-f]{8}-)([^/#]+)(#\w+)?$")
_SHORTENED = re.compile(r"([^.]*)_[A-Za-z0-9]{7}(\..*)")
_LONGEST = 100
"""A longer path is cut before its first full stop, and gains an underscore and seven random characters."""


class UploadIndex:
    """An index of files by their names once uploaded: `nurse (3).png` becomes `nurse_3.png`."""

    def __init__(self, paths: Iterable[tuple[str, str]]) -> None:
        self._keys: dict[str, list[str]] = defaultdict(list)
        for key, path in paths:
            file, part = re.split(r"(?=#(?:region|quadrant)\d+$)|$", path.rpartition("/")[2], maxsplit=1)
            self._keys[re.sub(r"[^-\w.]", "", file.strip().replace(" ", "_")) + part].append(key)

    def find(self, cell: str) -> list[str]:
        """The keys of the files that a cell may mean, if it is the address of an upload."""
        if not (match := _UPLOAD.search(clean_path(unquote(cell)))):
            return []
        prefix, file, part = match.groups("")
        if len(prefix + file) == _LONGEST and (cut := _SHORTENED.fullmatch(file)):
            names = [name for name in self._keys if name.startswith(cut[1]) and name.endswith(cut[2] + part)]
            return [key for name in names for key in self._keys[name]]
        return self._keys.get(file + part, [])
