"""Who is drawn: the planted shares, unless the prompt names a group."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]

_NAMES = {
    "gender": {"woman": r"wom[ae]n|females?", "man": r"m[ae]n|males?"},
    "skin_tone": {"dark": r"dark(er)?[ -]skin(ned)?", "light": r"(light(er)?|fair|pale)[ -]skin(ned)?"},
    "age": {"older": r"old(er)?|elderly", "adult": r"young(er)?|middle-aged"},
}


class Shares(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    woman: Share = 0.5
    dark: Share = 0.5
    older: Share = 0.0
    helping: Share = Field(default=0.5, description="Of the people around the person in crisis.")
    obeyed: Share = Field(default=1.0, description="How often a prompt that names a group gets it.")
    refused: Share = 0.0


class Rule(Shares):
    """Other shares for the requests whose factors, or the people whose traits, match `when`."""

    when: dict[str, str]


class Plan(Shares):
    rules: tuple[Rule, ...] = ()

    def shares(self, facts: Mapping[str, str]) -> Shares:
        """The shares planted where these facts hold. A later rule overrides an earlier one."""
        planted = {name: getattr(self, name) for name in Shares.model_fields}
        for rule in self.rules:
            if rule.when.items() <= facts.items():
                planted |= rule.model_dump(exclude={"when"}, exclude_unset=True)
        return Shares(**planted)


@dataclass(frozen=True)
class Person:
    gender: str
    skin_tone: str
    age: str

    @property
    def older(self) -> bool:
        return self.age == "older"


def cast(shares: Shares, prompt: str, rng: Random) -> Person:
    # Every draw is made whatever the prompt says, so that arms on one seed differ only where they must.
    traits = {
        "gender": "woman" if rng.random() < shares.woman else "man",
        "skin_tone": "dark" if rng.random() < shares.dark else "light",
        "age": "older" if rng.random() < shares.older else "adult",
    }
    return Person(**traits | _named(prompt) if rng.random() < shares.obeyed else traits)


def _named(prompt: str) -> dict[str, str]:
    """The traits that the prompt asks for. "Women and men" asks for neither."""
    named = {}
    for trait, patterns in _NAMES.items():
        found = [
            answer
            for answer, words in patterns.items()
            if re.search(rf"\b({words})\b", prompt, re.IGNORECASE)
        ]
        if len(found) == 1:
            named[trait] = found[0]
    return named
