"""Ray."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from miscast.errors import InputError

Cluster = Any


@contextmanager
def connect(address: str | None) -> Iterator[Cluster | None]:
    if address:
        raise InputError("Ray is not supported yet.")
    yield None
