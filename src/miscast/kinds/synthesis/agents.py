"""An agent, and the generator through which the runner sends it one exchange."""

from __future__ import annotations

import json
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, get_args

from miscast.digest import digest
from miscast.errors import InputError
from miscast.generators.protocol import Generator, GeneratorOptions, Produced, Refused, Request, Result
from miscast.io.images import open_image
from miscast.kinds.synthesis.replies import AgentReply
from miscast.kinds.synthesis.settings import AgentName, AgentSettings, ModelUse, Recipe
from miscast.kinds.synthesis.wording import SENTENCES, wording
from miscast.models.billing import most_cost
from miscast.models.clients import connect
from miscast.models.spec import ModelSpec
from miscast.study.documents import validate

if TYPE_CHECKING:
    from PIL.Image import Image
    from pydantic_ai.models import Model

_RESOLUTION = 1024


@dataclass(frozen=True, eq=False)
class Agent:
    name: str
    spec: ModelSpec
    voice: ModelUse
    instructions: str | None = None

    @cached_property
    def identity(self) -> str:
        """Covers what can change a reply; never its price, address or concurrency."""
        return digest(self.spec.identity(), self.instructions, self.voice.temperature, self.voice.max_tokens)

    @property
    def paid(self) -> bool:
        """A server on this machine is taken to be free, unless it is given a price."""
        return bool(self.voice.price_usd) if self.spec.is_own_server else not self.spec.is_local


def build_agents(recipe: Recipe, *, where: str) -> dict[str, Agent]:
    """Each agent with its own settings, else the recipe's, else the built-in ones."""
    shared = recipe.model_dump(include=set(ModelUse.model_fields), exclude_none=True)
    agents = {}
    for name in get_args(AgentName):
        own = recipe.agents.get(name, AgentSettings()).model_dump(exclude_none=True)
        entry = AgentSettings(**SENTENCES["agents"][name] | shared | own)
        if entry.model is None:
            raise InputError(
                f'{where}: the {name} has no model. Under "synthesis", add a line such as "model: openai:NAME".'
            )
        spec = validate(ModelSpec, entry.model, where=f"{where}, the {name}'s model")
        instructions = wording("instructions", role=entry.role, goal=entry.goal)
        if name in ("writer", "illustrator"):
            instructions += f" {wording('rules')}"
        agents[name] = Agent(name, spec, entry, instructions)
    return agents


class ModelCache:
    """Keeps the local model that was used last, so that agents who share it do not load it again."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._loaded: dict[ModelSpec, Model[Any]] = {}

    def connect(self, spec: ModelSpec) -> Model[Any]:
        if not spec.is_local:
            return connect(spec, self._folder)  # A client belongs to one event loop.
        if spec not in self._loaded:
            self._loaded = {spec: connect(spec, self._folder)}
        return self._loaded[spec]


class AgentGenerator(Generator):
    """A generator that sends one message to an agent. A repair is a trial of its own, so a kill repeats none."""

    Options: ClassVar[type[GeneratorOptions]] = GeneratorOptions

    def __init__(self, agent: Agent, output: type[AgentReply], models: ModelCache) -> None:
        self.local, self.paid = agent.spec.is_local, agent.paid
        self._agent = agent
        self._output = output
        self._models = models
        self._connections: AsyncExitStack | None = None

    @cached_property
    def _model(self) -> Model[Any]:
        return self._models.connect(self._agent.spec)

    def ceiling(self, request: Request) -> float | None:
        """The most that the exchange can cost, if the packaged prices have the model."""
        if not self.paid:
            return None
        texts = [self._agent.instructions or "", request.prompt]
        return most_cost(self._model, self._output, texts, _images(request), self._agent.voice.max_tokens)

    async def generate(self, request: Request) -> Result:
        if self._connections is None:
            model, self._connections = self._model, AsyncExitStack()
            await self._connections.enter_async_context(model)
        from miscast.models.replies import Answered, Declined, ask

        answer = await ask(
            self._model,
            self._output,
            request.prompt,
            instructions=self._agent.instructions,
            images=_images(request),
            temperature=self._agent.voice.temperature,
            seed=request.seed,
            max_tokens=self._agent.voice.max_tokens,
        )
        (exchange,) = answer.exchanges
        told: dict[str, Any] = {
            "raw": json.dumps({"instructions": self._agent.instructions, **asdict(exchange)}),
            "served_model": exchange.served_model,
            "seed": request.seed,
            "cost_usd": exchange.cost_usd if self.paid else 0.0,
        }
        if isinstance(answer, Declined):
            return Refused(answer.reason, **told)
        value = answer.value.model_dump() if isinstance(answer, Answered) else None
        return Produced(record={"reply": exchange.reply, "problem": exchange.problem, "value": value}, **told)

    async def aclose(self) -> None:
        if self._connections:
            await self._connections.aclose()


def _images(request: Request) -> list[Image]:
    return [open_image(request.source, longest=_RESOLUTION)] if request.source else []
