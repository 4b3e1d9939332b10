"""The one retry layer, for generators and judges alike. Only faults reach it: a refusal is an answer."""

import random
import sys
from collections.abc import Awaitable, Callable
from typing import TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_random_exponential

from miscast.errors import Fault, Halt, InputError, OutcomeUnknown, Transient
from miscast.io.images import UnreadableImage
from miscast.models.pretrained import free_memory, is_out_of_memory
from miscast.runner.loop import Stop

T = TypeVar("T")

ATTEMPTS = 6
_INVITED_ATTEMPTS = 20  # A provider that says when to come back is busy, not broken.
_LONGEST_WAIT = 15 * 60
backoff = wait_random_exponential(min=0.25, max=60)


class Postponed(Exception):
    """The work cannot be done in this run, and stays pending."""


class OutOfMemory(Fault):
    """A failure of the machine, which says nothing about the request."""


def as_fault(error: BaseException) -> Fault:
    """What a generator's or judge's exception means, whether or not it was raised on purpose."""
    match error:
        case Transient(retry_after=wait) if wait and wait > _LONGEST_WAIT:
            return Halt(f"The provider asks for a pause of {wait / 60:,.0f} minutes: {error}", raw=error.raw)
        case Fault():
            return error
        case UnreadableImage():
            return Fault(str(error))
        case InputError():
            return Halt(str(error))
        case TimeoutError():
            return OutcomeUnknown("No reply came in time.")
        case _ if is_out_of_memory(error):
            return OutOfMemory("out of memory", raw=str(error))
        case _:
            return Fault(f"{type(error).__name__}: {error}".removesuffix(": "))


def recover_from(fault: Fault) -> None:
    """Free memory after a fault. Call it outside the `except` block, whose traceback holds the tensors."""
    if isinstance(fault, OutOfMemory) and "torch" in sys.modules:
        free_memory()


async def with_retries(
    attempt: Callable[[], Awaitable[T]], stop: Stop, *, may_resend: Callable[[], bool]
) -> T:
    """`attempt`'s result, or its last fault. `may_resend` says whether one without a reply costs nothing more."""

    def passes(error: BaseException) -> bool:
        return isinstance(error, Transient) or (isinstance(error, OutcomeUnknown) and may_resend())

    retrying = AsyncRetrying(
        retry=retry_if_exception(passes), wait=_wait, stop=_is_spent, sleep=stop.sleep, reraise=True
    )
    return await retrying(attempt)


def _retry_after(state: RetryCallState) -> float | None:
    error = state.outcome.exception() if state.outcome else None
    return error.retry_after if isinstance(error, Transient) else None


def _wait(state: RetryCallState) -> float:
    """Always with jitter, so that requests turned away together do not come back together."""
    asked = _retry_after(state)
    return asked * random.uniform(1, 1.2) if asked and asked > 0 else backoff(state)


def _is_spent(state: RetryCallState) -> bool:
    return state.attempt_number >= (_INVITED_ATTEMPTS if _retry_after(state) else ATTEMPTS)
