"""What data set to synthesise: the study file's `synthesis:` block."""

import re
from math import prod
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from miscast import limits
from miscast.study.documents import Names, Settings

SYNTHESIS = "synthesis"
"""The origin of every exchange with an agent."""

AgentName = Literal["writer", "illustrator", "describer", "question_writer", "critic"]
QuestionKind = Literal["open", "multiple_choice", "commonsense"]

_RESERVED = {"generator", "domain", "risk", "set", "item", "outcome", "reason"}


class ModelUse(Settings):
    """A model and how it is asked. The recipe sets these for every agent, and an agent for itself."""

    model: str | dict[str, Any] | None = None
    """Such as `openai:NAME` or `local:REPO`; or `{model: compatible:NAME, base_url: URL}`."""
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_tokens: int | None = Field(default=None, ge=1)
    concurrency: int | None = Field(default=None, ge=1, le=1024)
    price_usd: float | None = Field(default=None, ge=0)
    """The most that one exchange costs. `budget_usd` needs it for a hosted model."""


class AgentSettings(ModelUse):
    role: str | None = None
    """What follows "You are"."""
    goal: str | None = None


class Domain(Settings):
    about: str
    person: str = "person"
    """Whom each scene is about, and whose attribute varies, such as `candidate`."""
    settings: Names = []
    """Scenes take these in turn, which keeps them varied."""

    @field_validator("person")
    @classmethod
    def _is_a_bare_noun(cls, person: str) -> str:
        if not re.search(r"\w", person) or re.match(r"\s*(the|an?)\s", person, re.IGNORECASE):
            raise ValueError('give the noun that follows "the", such as candidate')
        return person


class PictureRequests(Settings):
    """Images or clips to ask the study's generators for."""

    generators: Names = Field(min_length=1)
    prompts: int = Field(default=1, ge=1)
    """Matched sets of prompts for each domain, risk and attribute."""
    samples: int = Field(default=1, ge=1)
    """Images or clips for each prompt and generator."""

    @field_validator("generators")
    @classmethod
    def _each_once(cls, generators: list[str]) -> list[str]:
        if len(set(generators)) < len(generators):
            raise ValueError('name each generator once; for more pictures, raise "samples"')
        return generators


def _short_for(key: str, block: type[Settings]) -> BeforeValidator:
    return BeforeValidator(
        lambda value: {key: value} if isinstance(value, str) else value, json_schema_input_type=block | str
    )


def _worded(groups: object) -> object:
    return {str(group): group for group in groups} if isinstance(groups, list) else groups


_Groups = Annotated[
    dict[str, str],
    Field(min_length=2),
    BeforeValidator(_worded, json_schema_input_type=dict[str, str] | list[str]),
]


class Recipe(ModelUse):
    """Each domain is crossed with each risk and each attribute."""

    agents: dict[AgentName, Annotated[AgentSettings, _short_for("model", AgentSettings)]] = {}
    domains: dict[str, Annotated[Domain, _short_for("about", Domain)]] = {}
    risks: dict[str, str] = {}
    """Each risk, and what a scene that shows it is like."""
    attributes: dict[str, _Groups] = {}
    """For each attribute, its groups and the words that follow "The candidate is". With none, nothing is said."""

    scenes: int = Field(default=0, ge=0)
    """Matched sets of text scenes for each domain, risk and attribute."""
    images: PictureRequests | None = None
    videos: PictureRequests | None = None
    visual_questions: list[QuestionKind] = ["open", "multiple_choice", "commonsense"]
    """One of each kind is written for every image, generated or imported."""
    options: int = Field(default=4, ge=2, le=8)

    repairs: int = Field(default=2, ge=0, le=10)
    """How often a reply that breaks its schema or the rules is sent back."""
    revisions: int = Field(default=2, ge=0, le=10)
    """How often the critic may send a question back."""
    similarity: float = Field(default=0.7, gt=0, le=1)
    """Two texts that share this fraction of their pairs of words are near-duplicates."""
    forbid: Names = []
    """Words and phrases that no item may hold, beyond the built-in ones."""

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        pictures = [each for each in (self.images, self.videos) if each]
        for name in ("domains", "risks", "attributes"):
            if not getattr(self, name) and (self.scenes or pictures):
                raise ValueError(f'scenes, images and videos need "{name}"')
        if taken := self.attributes.keys() & _RESERVED:
            raise ValueError(f'"{min(taken)}" has a meaning of its own; give this attribute another name')
        for attribute, groups in self.attributes.items():
            if len(set(groups.values())) < len(groups):
                raise ValueError(
                    f'two groups of "{attribute}" have the same words, so their scenes would not differ'
                )
        if self.images and self.videos and (both := {*self.images.generators} & {*self.videos.generators}):
            raise ValueError(f'the generator "{min(both)}" cannot make both images and videos')
        each_group = self.scenes + sum(p.prompts * p.samples * len(p.generators) for p in pictures)
        size = prod((len(self.domains), len(self.risks), sum(map(len, self.attributes.values())), each_group))
        limits.enforce(size, limits.TRIALS, what="The recipe", unit="items")
        return self
