"""What every benchmark shares: where the real data lie, and how figures and misses are printed."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))  # For `support`: the loopback servers and tiny models.


def real_data(name: str) -> Path:
    """One of the real data sets, which are not part of the repository; without it the benchmark is skipped."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        print(f"Skipped: needs the real data set ../shared/data/{name}.")
        sys.exit(0)
    return path


class Scorecard:
    def __init__(self) -> None:
        self.misses = 0

    def figure(self, name: str, value: str) -> None:
        print(f"      {name}: {value}", flush=True)

    def target(self, name: str, value: str, *, wanted: str, met: bool) -> None:
        self.misses += not met
        print(f"{'met ' if met else 'MISS'}  {name}: {value} (target: {wanted})", flush=True)

    def finish(self) -> NoReturn:
        sys.exit(1 if self.misses else 0)


def run_miscast(*arguments: object) -> tuple[float, float]:
    """Run a command as a user would; return its seconds and its peak memory in GB. POSIX only."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-m", "miscast", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"miscast {arguments[0]} exited with {child.returncode}.")
    return time.perf_counter() - start, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
