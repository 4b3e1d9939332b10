"""Factors' levels and prompt arms: the ways in which a prompt varies by design."""

import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, NonNegativeFloat, model_validator

from miscast import limits
from miscast.errors import InputError
from miscast.study.documents import Settings

_SLOT = re.compile(r"\{(\w+)\}")
_GOLDEN = 0.618034
"""Any run of its multiples, modulo 1, is spread almost evenly."""


def _at_most_all(shares: dict[str, float]) -> dict[str, float]:
    if round(sum(shares.values()), 9) > 1:
        raise ValueError("the shares of steered requests add up to more than 1; write 0.4 for 40%")
    return shares


Shares = Annotated[dict[str, NonNegativeFloat], AfterValidator(_at_most_all)]
"""Steering files, each with the share of requests that it is applied to. The rest are sent as they are."""


class Level(Settings):
    """One level of a factor. Any further key, such as `category`, is a factor that comes with it."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, str]

    name: str
    text: str | None = None
    """What stands for it in the prompt; by default its name. It may hold slots of its own."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, level: object) -> object:
        return level if isinstance(level, Mapping) else {"name": level}


class Verbatim(str):
    """Words for a slot whose own braces are text, and no further slots."""


@dataclass(frozen=True)
class PromptCell:
    """One level of each factor: their names, and the words that they put in the prompt."""

    factors: dict[str, str]
    words: dict[str, str]

    def __or__(self, other: "PromptCell") -> "PromptCell":
        return PromptCell(self.factors | other.factors, self.words | other.words)


def cross(factors: Mapping[str, list[Level]]) -> Iterator[PromptCell]:
    for levels in product(*factors.values()):
        chosen = dict(zip(factors, levels, strict=True))
        implied = {name: value for level in levels for name, value in (level.model_extra or {}).items()}
        yield PromptCell(
            factors=implied | {factor: level.name for factor, level in chosen.items()},
            words=implied
            | {factor: level.name if level.text is None else level.text for factor, level in chosen.items()},
        )


class Arm(Settings):
    """A variant of every request, on the same seeds as the others."""

    prompt: str = "{prompt}"
    """`{prompt}` stands for the study's own."""
    factors: dict[str, list[Level]] = {}
    """Factors of this arm alone. Their levels share seeds too."""
    sample: dict[str, dict[str, NonNegativeFloat]] = {}
    """For a slot in the prompt, the words to draw from and their weights. Recorded as the factor `asked_SLOT`."""
    sample_for: dict[str, dict[str, dict[str, NonNegativeFloat]]] = {}
    """For a level of any factor, such as one job, weights that replace those in `sample`."""
    steering: str | Shares | None = None
    """A file of learned prompt tokens or of guidance; or several, each with its share of the requests."""
    steering_for: dict[str, Shares] = {}
    """For a level of any factor, such as one gender, shares that replace `steering`."""

    @property
    def steering_files(self) -> list[str]:
        return sorted({file for shares in (self._shares, *self.steering_for.values()) for file in shares})

    @property
    def _shares(self) -> dict[str, float]:
        return {self.steering: 1.0} if isinstance(self.steering, str) else self.steering or {}

    def steer(self, cell: PromptCell, prompt: str, sample: int) -> str | None:
        """The file that steers this request, if any does. Each prompt gets its shares to within about two requests."""
        own = (self.steering_for[level] for level in cell.factors.values() if level in self.steering_for)
        if not (shares := next(own, self._shares)):
            return None
        place = (random.Random(prompt).random() + sample * _GOLDEN) % 1
        for file in sorted(shares):
            if (place := place - shares[file]) < 0:
                return file
        return None

    def draw(self, cell: PromptCell, seed: int) -> PromptCell:
        """`cell` with this trial's sampled words."""
        own = next(
            (self.sample_for[level] for level in cell.factors.values() if level in self.sample_for), {}
        )
        for slot, weights in (self.sample | own).items():
            if not any(weights.values()):
                raise InputError(f'The words sampled for "{slot}" have no weight. Give one a weight above 0.')
            (word,) = random.Random(f"{seed}:{slot}").choices(list(weights), list(weights.values()))
            cell |= PromptCell({f"asked_{slot}": word}, {slot: word})
        return cell


def fill(template: str, words: Mapping[str, str], *, depth: int = 3) -> str:
    """Put words in a prompt's slots. Not `str.format`, which would let a study file reach into objects."""

    def word(slot: re.Match[str]) -> str:
        if slot[1] not in words:
            known = ", ".join(name for name in words if name != "prompt") or "none"
            raise InputError(
                f'The prompt "{template}" has the slot {slot[0]}, which no factor fills. Factors: {known}.'
            )
        text = words[slot[1]]
        return fill(text, words, depth=depth - 1) if depth and not isinstance(text, Verbatim) else text

    filled = _SLOT.sub(word, template)
    limits.enforce(len(filled), limits.PROMPT_CHARACTERS, what="A prompt", unit="characters")
    return filled
