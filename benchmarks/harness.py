"""What every benchmark shares: where the real data lie, and how figures and misses are printed."""

import sys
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
