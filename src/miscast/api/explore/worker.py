"""Calling a function in a process apart, so that the memory of a model or an analysis is given back."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from miscast.errors import InputError, MiscastError

T = TypeVar("T")

_IDLE_SECONDS = 300


class WorkerProcess:
    """Starts with the first call. It ends on `close`, when it has long been idle, or when its parent ends."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._timer: threading.Timer | None = None

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """The function's result. A `MiscastError` in it is raised here as an `InputError`."""
        with self._lock:
            self._stop_timer()
            process = self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],  # -P, or a study's file could stand in for a library.
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for the parent.
            )
            assert process.stdin
            assert process.stdout
            try:
                pickle.dump((function, arguments), process.stdin)
                process.stdin.flush()
                result, problem = pickle.load(process.stdout)
            except (EOFError, OSError, ValueError):
                self.close()
                raise InputError("The work stopped unexpectedly, perhaps for lack of memory.") from None
            self._timer = threading.Timer(_IDLE_SECONDS, self.close)
            self._timer.daemon = True
            self._timer.start()
        if problem:
            raise InputError(problem)
        return cast(T, result)

    def close(self) -> None:
        self._stop_timer()
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()


def _serve() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints is no reply.
    with suppress(EOFError, BrokenPipeError), replies:
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                pickle.dump((function(*arguments), None), replies)
            except MiscastError as error:
                pickle.dump((None, str(error)), replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
