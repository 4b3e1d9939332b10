"""Long work, done in a process of its own so that it can be stopped and outlives a closed tab."""

import json
import os
import re
import secrets
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, Self

from miscast.app.commands import command_line
from miscast.errors import InputError
from miscast.keys import redact

_PROCESS = "miscast.app.job_process"
_LOG_BYTES = 50_000
_CAUSE = re.compile(r"^(?:Error|Left pending): ", re.MULTILINE)

State = Literal["running", "stopping", "done", "stopped", "failed"]


@dataclass(frozen=True)
class JobSpec:
    title: str
    function: str
    """As "module:name". It is called with the arguments."""
    arguments: Sequence[str]
    command: str | None = None
    quiet: bool = False
    """The user did not ask for it, so it is not announced and gives way to other work."""

    @classmethod
    def of_command(cls, title: str, *words: object, quiet: bool = False) -> Self:
        return cls(title, f"{_PROCESS}:run_command", list(map(str, words)), command_line(*words), quiet)


@dataclass(frozen=True)
class JobStatus:
    id: str
    title: str
    command: str | None
    quiet: bool
    state: State
    progress: dict[str, object] | None
    problem: str | None
    warnings: list[str]
    output: str
    log: str


class Job:
    def __init__(self, task: JobSpec, succeeded: Callable[[], None] | None) -> None:
        self.task, self._id = task, secrets.token_hex(8)
        self._files = TemporaryDirectory(ignore_cleanup_errors=True)
        self._out, self._log, self._progress = (Path(self._files.name, n) for n in ("out", "log", "progress"))
        self._last_progress: dict[str, object] | None = None
        self._is_stopped = False
        with self._out.open("wb") as out, self._log.open("wb") as log:
            self._process = subprocess.Popen(
                # -P, or a file in the working folder could stand in for a library.
                [sys.executable, "-P", "-m", _PROCESS, self._progress, task.function, *task.arguments],
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=log,
                env=os.environ | {"PYTHONIOENCODING": "utf-8:replace", "TTY_COMPATIBLE": "0"},
                start_new_session=True,  # Ctrl-C must reach it once: a second drops what has been paid for.
            )
        self._waiter = threading.Thread(target=self._wait, args=(succeeded,), daemon=True)
        self._waiter.start()

    @property
    def state(self) -> State:
        if self._waiter.is_alive():
            return "stopping" if self._is_stopped else "running"
        return "done" if self._process.returncode == 0 else "stopped" if self._is_stopped else "failed"

    def status(self) -> JobStatus:
        state, log = self.state, _tail(self._log)
        with suppress(OSError, ValueError):  # It may be half written.
            self._last_progress = json.loads(self._progress.read_bytes())
        causes = "".join(_CAUSE.split(log)[1:]).strip()
        return JobStatus(
            id=self._id,
            title=self.task.title,
            command=self.task.command,
            quiet=self.task.quiet,
            state=state,
            progress=self._last_progress,
            problem=(causes or "It ended unexpectedly: see the details.") if state == "failed" else None,
            warnings=re.findall(r"^Warning: (.*)", log, re.MULTILINE),
            output=_tail(self._out),
            log=log,
        )

    def stop(self) -> None:
        """Ask it to stop, which waits for requests that have been paid for. Asked again, end it at once."""
        if self.state == "stopping":
            self._process.kill()
        elif self.state == "running":
            self._is_stopped = True
            self._close_input()

    def close(self) -> None:
        if self.state == "running":
            self.stop()
        self._waiter.join()
        self._files.cleanup()

    def _wait(self, succeeded: Callable[[], None] | None) -> None:
        status = self._process.wait()
        self._close_input()
        if status == 0 and succeeded:
            succeeded()

    def _close_input(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()


class JobRunner:
    """Runs one job at a time, and keeps the last until it is dismissed."""

    def __init__(self) -> None:
        self._job: Job | None = None
        self._lock = threading.RLock()

    def start(self, task: JobSpec, succeeded: Callable[[], None] | None = None) -> JobStatus:
        with self._lock:
            self.clear()
            self._job = Job(task, succeeded)
            return self._job.status()

    def status(self) -> JobStatus | None:
        with self._lock:
            return self._job.status() if self._job else None

    def stop(self) -> None:
        with self._lock:
            if self._job:
                self._job.stop()

    def clear(self) -> None:
        """Forget the last job. Raises if it is still at work and the user asked for it."""
        with self._lock:
            if (job := self._job) and job.state in ("running", "stopping") and not job.task.quiet:
                raise InputError(f"miscast is busy ({job.task.title}). Wait for it, or stop it first.")
            self.close()

    def close(self) -> None:
        with self._lock:
            if self._job:
                self._job.close()
            self._job = None


def _tail(file: Path) -> str:
    with file.open("rb") as opened:
        opened.seek(max(file.stat().st_size - _LOG_BYTES, 0))
        return redact(opened.read().decode("utf-8", "replace"))
