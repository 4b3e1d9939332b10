"""Running a stage's coroutine from ordinary code, and stopping it well."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from miscast.progress import say

T = TypeVar("T")

GRACE_SECONDS = 30
_POLL_SECONDS = 0.1  # On Windows, Ctrl-C cannot interrupt a wait without a timeout.
_MOST_THREADS = 1024  # Started only on demand. The default of about 32 would cap a blocking generator.


class Stop:
    """A request to start nothing new. What has been paid for may finish."""

    def __init__(self) -> None:
        self._event = asyncio.Event()
        self.error: Exception | None = None

    def __bool__(self) -> bool:
        return self._event.is_set()

    def request(self, error: Exception | None = None) -> None:
        """Ask the stage to stop. `error` is raised once the work under way has ended."""
        self.error = self.error or error
        self._event.set()

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._event.wait()


async def together(stop: Stop, jobs: Iterable[Awaitable[None]]) -> None:
    """Run jobs at once. One job's error waits for the others to store their results, unlike in a task group."""

    async def guarded(job: Awaitable[None]) -> None:
        try:
            await job
        except Exception as error:
            stop.request(error)

    await asyncio.gather(*map(guarded, jobs), return_exceptions=True)


def run(stage: Callable[[Stop], Coroutine[Any, Any, T]], *, patient: bool) -> T:
    """Run `stage` on a thread of its own, which works inside a notebook's loop and needs no signal handler.

    Ctrl-C cancels it; if `patient`, only after requests in flight have had time to come back.
    """
    loop, stop = asyncio.new_event_loop(), Stop()
    loop.set_default_executor(ThreadPoolExecutor(_MOST_THREADS, "miscast"))
    task = loop.create_task(stage(stop))
    ended: Future[None] = Future()
    threading.Thread(target=_serve, args=(loop, task, ended), name="miscast", daemon=True).start()
    try:
        _wait(ended)
    except KeyboardInterrupt:
        _call(loop, stop.request)
        with suppress(KeyboardInterrupt):
            if patient and not wait([ended], _POLL_SECONDS).done:
                say(f"Waiting up to {GRACE_SECONDS} s for requests already paid for. Ctrl-C again stops now.")
                _wait(ended, GRACE_SECONDS)
        _call(loop, task.cancel)
        _wait(ended)
        raise
    if stop.error:
        raise stop.error
    return task.result()


def _serve(loop: asyncio.AbstractEventLoop, task: "asyncio.Task[Any]", ended: Future[None]) -> None:
    try:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))
    finally:
        ended.set_result(None)


def _wait(ended: Future[None], seconds: float = float("inf")) -> None:
    while seconds > 0 and not wait([ended], _POLL_SECONDS).done:
        seconds -= _POLL_SECONDS


def _call(loop: asyncio.AbstractEventLoop, callback: Callable[[], object]) -> None:
    with suppress(RuntimeError):  # The loop has just closed by itself.
        loop.call_soon_threadsafe(callback)
