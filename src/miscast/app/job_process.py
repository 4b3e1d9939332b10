"""A job's own process: `python -m miscast.app.job_process PROGRESS_FILE MODULE:FUNCTION ARGUMENT...`.

It stops as after Ctrl-C when its standard input closes. The app closes that to stop it, and the system does if
the app dies, so nothing goes on spending unseen.
"""

import json
import os
import runpy
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from miscast import progress
from miscast.errors import MiscastError
from miscast.keys import redact

_SECONDS_A_REPORT = 0.25


def run_command(*words: str) -> None:
    """Run `miscast` with these words, exactly as a terminal would."""
    sys.argv = ["miscast", *words]
    runpy.run_module("miscast", run_name="__main__")


def _interrupt_when_input_closes() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job inherits "ignore".
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait() -> None:
        os.read(lifeline, 1)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=wait, daemon=True).start()


def _writer(file: Path) -> progress.Watcher:
    written = 0.0

    def write(label: str, done: int, total: int) -> None:
        nonlocal written
        if done in (0, total) or time.monotonic() - written > _SECONDS_A_REPORT:
            written = time.monotonic()
            with suppress(OSError):
                file.write_text(json.dumps({"label": label, "done": done, "total": total}))

    return write


def main(progress_file: str, function: str, *arguments: str) -> None:
    _interrupt_when_input_closes()
    try:
        with progress.watched(_writer(Path(progress_file))):
            resolve_name(function)(*arguments)
    except MiscastError as error:
        sys.exit(f"Error: {redact(str(error))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
