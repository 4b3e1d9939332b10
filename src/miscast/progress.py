"""Progress and notices, all on standard error so that standard output stays a command's result."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich import progress
from rich.console import Console

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_SECONDS_A_LINE = 10

Advance = Callable[[int], None]
Watcher = Callable[[str, int, int], None]
"""Is told a task's label, the steps done and the steps in all."""
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_is_muted = ContextVar("muted", default=False)


def say(message: str) -> None:
    if not _is_muted.get():
        _console.print(message)


def warn(message: str) -> None:
    _console.print(f"Warning: {message}", style="yellow")


@contextmanager
def watched(watcher: Watcher, *, muted: bool = False) -> Iterator[None]:
    """Within this, progress goes to `watcher` and not to the terminal. If `muted`, only warnings are printed."""
    watching, muting = _watcher.set(watcher), _is_muted.set(muted)
    try:
        yield
    finally:
        _watcher.reset(watching)
        _is_muted.reset(muting)


@contextmanager
def track(label: str, total: int) -> Iterator[Advance]:
    """A progress bar; in a log, where nothing can be redrawn, a line now and then."""
    if total and (watcher := _watcher.get()):
        yield _told(watcher, label, total)
        return
    if not total or not _console.is_terminal:
        yield _logged(label, total)
        return
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with progress.Progress(*columns, console=_console) as bar:
        task = bar.add_task(label, total=total)
        yield lambda steps: bar.advance(task, steps)


def _told(watcher: Watcher, label: str, total: int) -> Advance:
    done = 0

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        watcher(label, min(done, total), total)

    advance(0)
    return advance


def _logged(label: str, total: int) -> Advance:
    done, last = 0, time.monotonic()

    def advance(steps: int) -> None:
        nonlocal done, last
        done += steps
        if steps and total and (done >= total or time.monotonic() - last > _SECONDS_A_LINE):
            last = time.monotonic()
            filled = 20 * min(done, total) // total
            say(f"{label} [{'#' * filled}{'-' * (20 - filled)}] {done}/{total}")

    return advance
