"""Finding generators, judges and optional packages by name."""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any, Literal

from miscast.errors import InputError, unknown


@cache
def find(kind: Literal["generator", "judge"], provider: str) -> Any:
    """The class behind an entry point. The built-in ones take the same route as a third party's."""
    points = entry_points(group=f"miscast.{kind}s")
    if provider not in points.names:
        raise unknown(f"{kind} provider", provider, sorted(points.names))
    return points[provider].load()


def require(module: str, *, extra: str) -> None:
    """Call before importing an optional package, so that its absence names the cure."""
    try:
        import_module(module)
    except ImportError as error:
        raise InputError(
            f'This needs the "{extra}" extra ({error}). Install miscast again as you did before, '
            f'adding [{extra}]. In its own folder, that is: pip install ".[{extra}]"'
        ) from error
