"""Known prices and retired models. Advice only: a model that is not listed runs all the same."""

import re
from collections.abc import Mapping
from datetime import date
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict

_SNAPSHOT = re.compile(r"-\d{4}-\d\d-\d\d$")


class TokenPrices(BaseModel):
    text_in: float
    image_in: float
    text_out: float
    image_out: float

    def cost(self, *, text_in: int = 0, image_in: int = 0, text_out: int = 0, image_out: int = 0) -> float:
        """What these counts of tokens cost, in US dollars."""
        read = text_in * self.text_in + image_in * self.image_in
        return (read + text_out * self.text_out + image_out * self.image_out) / 1e6


class Listing(BaseModel):
    """What is known of one model."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    each: float | None = None
    per_source: float = 0
    per_megapixel: float | None = None
    per_second: dict[str, float] = {}
    """By resolution."""
    per_million_tokens: TokenPrices | None = None
    image_tokens: dict[str, int] = {}
    """Gemini's tokens for one image, by its size."""
    grid: dict[str, int] = {}
    """GPT Image's cells along an image's longer side, by quality."""
    ends: date | None = None
    unlisted: bool = False
    successor: str | None = None
    served_by: str | None = None


def listing(provider: str, model: str) -> Listing:
    """A dated snapshot counts as its model; an unknown model has an empty listing."""
    name = _SNAPSHOT.sub("", model)
    entries = _catalogue().get(provider, {}).items()
    return Listing.model_validate(
        next((entry for pattern, entry in entries if fnmatchcase(name, pattern)), {})
    )


def notice(provider: str, options: Mapping[str, Any], today: date | None = None) -> str | None:
    """A sentence to show before a run, if the model has ended, will end or is served by another."""
    if options.get("base_url"):  # Azure and compatible servers keep their own calendars.
        return None
    model = str(options.get("model", ""))
    known = listing(provider, model)
    instead = f" Its successor is {known.successor}." if known.successor else ""
    if known.served_by:
        return f"Requests for {model} are served by {known.served_by}."
    if known.unlisted:
        return f"{model} is no longer listed by its provider.{instead}"
    if known.ends:
        verb = "was due to retire" if known.ends <= (today or date.today()) else "retires"
        return f"{model} {verb} on {known.ends}.{instead}"
    return None


def current_models(provider: str) -> list[str]:
    """The provider's listed models that are not known to be ending."""
    models = _catalogue().get(provider, {})
    return [model for model in models if "*" not in model and not notice(provider, {"model": model})]


@cache
def _catalogue() -> dict[str, Any]:
    return dict(yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader))
