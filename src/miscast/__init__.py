"""Audit image generators and editors for demographic bias.

The names in `__all__` are the Python API. They load on first use, so that `miscast --help` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from miscast.errors import InputError, MiscastError, StoreError

if TYPE_CHECKING:
    from miscast.api.checking import check
    from miscast.api.demonstrating import demo
    from miscast.api.reporting import Report
    from miscast.api.running import init, run, status

_HOMES = {
    "auditing": ("audit", "import_files", "references"),
    "checking": ("check",),
    "demonstrating": ("demo",),
    "exporting": ("export",),
    "planning": ("plan",),
    "reporting": ("Report",),
    "running": ("init", "run", "status"),
}

__all__ = ["InputError", "MiscastError", "Report", "StoreError", "check", "demo", "init", "run", "status"]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"miscast.api.{module}"), name)
    raise AttributeError(f"module 'miscast' has no attribute '{name}'")
