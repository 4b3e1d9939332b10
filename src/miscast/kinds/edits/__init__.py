"""Audits of image editors: whose requests they refuse or ignore, and whose faces they change."""

from pathlib import Path

from miscast.kinds.registry import Registration

REGISTRATION = Registration(
    kinds=[f"{__name__}.kind:EditKind"],
    judges={
        "change": f"{__name__}.judges.change:Change",
        "presence": f"{__name__}.judges.presence:Presence",
        "drift": f"{__name__}.judges.drift:Drift",
    },
    folder=Path(__file__).parent,
)
