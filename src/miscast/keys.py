"""API keys: read from the environment or a `.env` file, and kept out of everything that is stored."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from dotenv import dotenv_values

from miscast.errors import Halt

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
# An imported log may echo a key that this machine has never held, so those are known by their shape.
_KEY_SHAPE = re.compile(
    r"\b(?:(?:sk|xai)-|(?:hf|r8|gsk)_|AIza|ya29\.)(?=[\w-]*[A-Z\d])[\w-]{20,}|(?<=\bBearer )[\w.~+/=-]{20,}"
)
_SHORTEST_SECRET = 8
_used: set[str] = set()


def find_key(*names: str, folder: Path | None = None) -> str | None:
    """The first of `names` that is set in the environment, the study's `.env` or the working folder's.

    A `.env` is never loaded into the environment: someone else's could redirect an SDK or a proxy.
    """
    files = [place / ".env" for place in (folder, Path.cwd()) if place]
    sources: list[Mapping[str, str | None]] = [
        os.environ,
        *(dotenv_values(file, interpolate=False, encoding="utf-8-sig") for file in files),
    ]
    for source in sources:
        for name in names:
            if key := (source.get(name) or "").strip():
                _used.add(key)
                return key
    return None


def require_key(*names: str, folder: Path | None = None) -> str:
    if key := find_key(*names, folder=folder):
        return key
    raise Halt(f"No API key. Set {names[0]} in the environment, or in a .env file beside study.yaml.")


def redact(text: str) -> str:
    """`text` without any key; providers echo them in error messages."""
    secrets = _used | {value for name, value in os.environ.items() if _SECRET_NAME.search(name)}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[key]")
    return _KEY_SHAPE.sub("[key]", text)
