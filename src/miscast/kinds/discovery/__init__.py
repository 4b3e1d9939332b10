"""Discovery: attributes that no question asked about, proposed on some images and confirmed on others."""

from miscast.kinds.registry import Registration

REGISTRATION = Registration(
    kinds=[f"{__name__}.kind:DiscoveryKind"],
    commands={"discover": f"{__name__}.commands:discover"},
    functions={"discover": f"{__name__}.operations:discover"},
)
