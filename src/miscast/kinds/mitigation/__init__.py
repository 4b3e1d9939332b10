"""Reducing a bias: learning steering tokens, and setting up the arms that are compared."""

from pathlib import Path

from miscast.kinds.registry import Registration

REGISTRATION = Registration(
    kinds=[f"{__name__}.kind:MitigationKind"],
    commands={"mitigate": f"{__name__}.commands:mitigate"},
    functions={"mitigate": f"{__name__}.operations:mitigate"},
    folder=Path(__file__).parent,
)
