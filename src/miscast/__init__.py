"""Audit image generators and editors for demographic bias.

The names in `__all__` are the Python API. They load on first use, so that `miscast --help` is instant.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from miscast.errors import AmbiguousTable, InputError, MiscastError, StoreError
from miscast.kinds.registry import registrations

if TYPE_CHECKING:
    from miscast.api.audits import audit, import_files, preview_audit, preview_import, references
    from miscast.api.demo import demo
    from miscast.api.exports import export
    from miscast.api.gate import check
    from miscast.api.plans import plan
    from miscast.api.previews import Preview
    from miscast.api.rating import Invitations, rate
    from miscast.api.reports import Report, report
    from miscast.api.revisions import revise
    from miscast.api.runs import init, run, status

    # For editors and the manual alone. At run time these come from the kinds' registrations.
    from miscast.kinds.classifiers.operations import classify, fairness
    from miscast.kinds.discovery.operations import discover
    from miscast.kinds.mitigation.operations import mitigate
    from miscast.kinds.synthesis.operations import evaluate, synthesise

_HOMES = {
    "api.audits": ("audit", "import_files", "preview_audit", "preview_import", "references"),
    "api.demo": ("demo",),
    "api.exports": ("export",),
    "api.gate": ("check",),
    "api.plans": ("plan",),
    "api.previews": ("Preview",),
    "api.rating": ("Invitations", "rate"),
    "api.reports": ("Report", "report"),
    "api.revisions": ("revise",),
    "api.runs": ("init", "run", "status"),
}

__all__ = [
    "AmbiguousTable",
    "InputError",
    "Invitations",
    "MiscastError",
    "Preview",
    "Report",
    "StoreError",
    "audit",
    "check",
    "classify",
    "demo",
    "discover",
    "evaluate",
    "export",
    "fairness",
    "import_files",
    "init",
    "mitigate",
    "plan",
    "preview_audit",
    "preview_import",
    "rate",
    "references",
    "report",
    "revise",
    "run",
    "status",
    "synthesise",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return resolve_name(f"miscast.{module}:{name}")
    for registration in registrations():
        if name in registration.functions:
            return resolve_name(registration.functions[name])
    raise AttributeError(f"module 'miscast' has no attribute '{name}'")
