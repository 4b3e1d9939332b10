"""The exception tree: bad input on one side, a provider's faults on the other.

A refusal is neither. It is a provider's answer, so it is returned as a value.
"""

from collections.abc import Iterable
from difflib import get_close_matches


class MiscastError(Exception):
    """Anything that miscast raises on purpose. The message says what, where and what to do."""


class InputError(MiscastError):
    """A file, flag or setting that the user can mend."""


class StoreError(MiscastError):
    """The study's folder cannot be read or written: a full disk, another run, a newer format."""


class Fault(MiscastError):
    """A request got no answer, and sending it again unchanged would not help."""

    def __init__(self, reason: str, *, raw: str = "") -> None:
        super().__init__(reason)
        self.raw = raw


class Transient(Fault):
    """A rate limit, a server error or a failed connection: nothing was made, so it is safe to resend."""

    def __init__(self, reason: str, *, raw: str = "", retry_after: float | None = None) -> None:
        super().__init__(reason, raw=raw)
        self.retry_after = retry_after


class OutcomeUnknown(Fault):
    """The request was sent and no reply came. It may have been billed."""


class Halt(Fault):
    """A bad key, exhausted quota or suspended account: every further request would fail too."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest spelling."""
    names = list(known)
    close = get_close_matches(name.lower(), names, n=1)
    hint = f' Did you mean "{close[0]}"?' if close else ""
    choices = ", ".join(names[:30]) + (", …" if len(names) > 30 else "")
    return InputError(f'There is no {kind} "{name}".{hint} Known: {choices or "none"}.')
