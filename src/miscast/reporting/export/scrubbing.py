"""Text without what identifies a machine, an account or a rater."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from miscast.keys import redact

# Folder names may hold spaces, so the match runs to the last separator and leaves only the file's name.
_FOLDERS = re.compile(
    r"""(?<![\w/\\.)\]}])(?:file://)?(?:[A-Za-z]:|~[\w-]*|\.\.|\\)?[\\/]+(?:[^\s\\/"'<>|:][^\\/"'<>|:\n]{0,120}[\\/]+)+"""
    r"""|^(?:\.\.[\\/])+"""
)
_URL = re.compile(r"""\b(?!file:)[a-z][a-z0-9+]{1,15}://[^\s"'<>]+""")
_SHORTEST_NAME = 3


class Scrubber:
    def __init__(self, pseudonyms: Mapping[str, str], secrets: Iterable[str]) -> None:
        self.pseudonyms = pseudonyms
        self._aliases = {name.casefold(): alias for name, alias in pseudonyms.items()}
        names = sorted((name for name in pseudonyms if len(name) >= _SHORTEST_NAME), key=len, reverse=True)
        self._names = re.compile(
            rf"(?<![^\W_])({'|'.join(map(re.escape, names)) or '(?!)'})(?![^\W_])", re.IGNORECASE
        )
        self._secrets = sorted(secrets, key=len, reverse=True)
        self.text = cache(self._text)

    def _text(self, text: str) -> str:
        """Without keys, addresses and local folders."""
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        text = _URL.sub("[address]", redact(text))
        if len(Path.home().parts) > 2:
            text = re.sub(rf"{re.escape(str(Path.home()))}(?![\w/\\-])", "~", text)
        return _FOLDERS.sub("", text)

    def prose(self, text: str) -> str:
        """Without raters' names too. Not for prompts or levels, where the same word may mean something else."""
        return self._names.sub(lambda name: self._aliases.get(name[0].casefold(), "rater"), self.text(text))

    def nested(self, value: Any) -> Any:
        """`text`, throughout a JSON value."""
        if isinstance(value, Mapping):
            return {self.nested(key): self.nested(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.nested(each) for each in value]
        return self.text(value) if isinstance(value, str) else value
