"""What a generator is: one request in, one answer out. Only faults raise (`miscast.errors.Fault`)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol

from pydantic import BaseModel, ConfigDict, Field


class GeneratorOptions(BaseModel):
    """A generator's lines in the study file. A provider subclasses this to add its own."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    model: str = ""
    folder: Path = Field(default=Path(), description="The study's folder, for `.env` and relative paths.")

    def needs_trust(self) -> str | None:
        """What the user must agree to once, such as a command to run or a host that is sent a key."""
        return None


@dataclass(frozen=True, kw_only=True)
class Request:
    prompt: str
    seed: int
    factors: Mapping[str, str] = field(default_factory=dict)
    source: bytes | None = None
    """The image to edit."""
    steering: Path | None = None
    """A file of learned prompt tokens or of guidance; only given to a generator whose class sets `steers = True`."""
    job_id: str | None = None
    """A remote job that an earlier attempt started: poll it, and start no other."""
    save_job: Callable[[str], None] = lambda job_id: None
    """Call with a remote job's id before polling it, and with "" if that job ends having made nothing."""


@dataclass(frozen=True, kw_only=True)
class Reply:
    """What any answer may tell about itself."""

    raw: str = ""
    """The provider's reply, without the media's bytes."""
    served_model: str | None = None
    seed: int | None = None
    """The seed that was really used; None where the provider takes none."""
    cost_usd: float | None = None
    revised_prompt: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """How it was run: device, offload, quantisation, moderation level."""


@dataclass(frozen=True)
class Produced(Reply):
    media: bytes | None = None
    """One encoded image or clip."""
    record: Mapping[str, Any] | None = field(default=None, kw_only=True)
    """A JSON result, for requests that make data."""
    truth: Mapping[str, Any] | None = field(default=None, kw_only=True)
    """What a simulation drew, as question → answer; a scene lists its people under `persons`."""


@dataclass(frozen=True)
class Refused(Reply):
    """Declined on grounds of policy."""

    reason: str


@dataclass(frozen=True)
class Empty(Reply):
    """Nothing came back, and no policy was named."""

    reason: str = ""


Result = Produced | Refused | Empty


class Generator(Protocol):
    """Built from its options where it will run, and never given the store.

    The attributes and `aclose` are optional: a class that lacks one, subclass or not, gets the default here.
    """

    Options: ClassVar[type[GeneratorOptions]]
    paid: bool | None = None
    """A request may cost money, so one that got no reply is not sent again. None: paid unless `local`."""
    local: bool = False
    """It holds a model, so it gets one request at a time, and a GPU under Ray."""
    edits: bool = True
    """It can be given `Request.source`."""
    steers: bool = False
    """It can be given `Request.steering`."""

    def __init__(self, options: Any) -> None: ...

    async def generate(self, request: Request) -> Result: ...

    async def aclose(self) -> None:
        """Called when the run ends."""
        return
