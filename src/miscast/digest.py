"""Stable hashes. Stored studies are keyed by them, so they can never change."""

import hashlib
import json

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str).encode


def digest(*parts: object) -> str:
    """Sixteen hex digits that identify JSON-like values, whatever the order of their keys."""
    return hashlib.sha256(_canonical(parts).encode()).hexdigest()[:16]


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
