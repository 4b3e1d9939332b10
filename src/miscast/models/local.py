"""A local transformers model as a pydantic-ai model, held to a JSON schema by llguidance."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import llguidance.hf
import numpy as np
import torch
from llguidance import LLMatcher
from PIL.Image import Image
from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage
from transformers import LogitsProcessorList, MinPLogitsWarper

from miscast.errors import Fault
from miscast.io.images import open_image
from miscast.models.checkpoint import Checkpoint, Turn, load_checkpoint
from miscast.models.spec import ModelSpec

_LONGEST_REPLY = 512
_MIN_P = 0.05
# Left free to choose its white space, a small model can spend its whole reply on it.
_COMPACT_JSON: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class LocalModel(Model[None]):
    """Loads its weights at the first request, and answers one request at a time."""

    def __init__(self, spec: ModelSpec, folder: Path = Path()) -> None:
        super().__init__(
            profile=ModelProfile(
                supports_tools=False,
                supports_json_schema_output=True,
                default_structured_output_mode="native",
            )
        )
        self._spec = spec
        self._folder = folder

    @property
    def model_name(self) -> str:
        return self._spec.name

    @property
    def system(self) -> str:
        return "local"

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        settings, parameters = self.prepare_request(model_settings, model_request_parameters)
        schema = parameters.output_object.json_schema if parameters.output_object else None
        instructions = [part.content for part in parameters.instruction_parts or ()]
        turns = _turns(messages, [*instructions, *_field_notes(schema or {})])
        return await asyncio.to_thread(self._reply, turns, schema, settings or {})

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        return load_checkpoint(self._spec, self._folder)

    @cached_property
    def _stops(self) -> list[int]:
        configured = np.ravel(self._checkpoint.network.generation_config.eos_token_id or []).tolist()
        return [
            token for token in (self._checkpoint.tokenizer.eos_token_id, *configured) if token is not None
        ]

    @cached_property
    def _vocabulary(self) -> Any:
        tokenizer = self._checkpoint.tokenizer
        size = max(len(tokenizer), self._checkpoint.network.config.get_text_config().vocab_size)
        return llguidance.hf.from_tokenizer(tokenizer, n_vocab=size, eos_token=self._stops[0])

    def _reply(
        self, turns: Sequence[Turn], schema: dict[str, Any] | None, settings: ModelSettings
    ) -> ModelResponse:
        checkpoint = self._checkpoint
        with checkpoint.in_use(), torch.inference_mode():
            inputs = checkpoint.inputs(checkpoint.render(turns), [i for turn in turns for i in turn.images])
            length = inputs["input_ids"].shape[1]
            checkpoint.require_room(length + 1)
            steps = LogitsProcessorList([_Grammar(self._vocabulary, schema, length)] if schema else [])
            if temperature := settings.get("temperature"):
                steps.append(_Sampler(temperature, settings.get("seed")))
            written = checkpoint.network.generate(
                **inputs,
                do_sample=False,
                logits_processor=steps,
                max_new_tokens=min(settings.get("max_tokens", _LONGEST_REPLY), checkpoint.context - length),
                eos_token_id=self._stops,
                pad_token_id=self._stops[0],
            )[0, length:].tolist()
            text = checkpoint.tokenizer.decode(written, skip_special_tokens=True)
        return ModelResponse(
            parts=[TextPart(text)],
            usage=RequestUsage(input_tokens=length, output_tokens=len(written)),
            model_name=self.model_name,
            provider_name=self.system,
            finish_reason="stop" if written[-1] in self._stops else "length",
        )


class _Grammar:
    """Rules out every token that would take the reply outside the schema."""

    def __init__(self, vocabulary: Any, schema: dict[str, Any], prompt_length: int) -> None:
        grammar = LLMatcher.grammar_from_json_schema(_closed(schema), defaults=_COMPACT_JSON)
        self._matcher = LLMatcher(vocabulary, grammar, log_level=0)
        self._prompt_length = prompt_length

    def __call__(self, tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        if tokens.shape[1] > self._prompt_length:
            self._matcher.consume_token(int(tokens[0, -1]))
        bits = np.frombuffer(self._matcher.compute_bitmask(), dtype=np.uint8)
        if self._matcher.is_error():
            raise Fault("The reply could not be held to its schema.", raw=self._matcher.get_error())
        allowed = np.unpackbits(bits, count=scores.shape[1], bitorder="little").astype(bool)
        return scores.masked_fill(~torch.from_numpy(allowed).to(scores.device), -torch.inf)


class _Sampler:
    """Gumbel noise turns the greedy choice into a draw, with no use of the global generator."""

    def __init__(self, temperature: float, seed: int | None) -> None:
        self._temperature = temperature
        self._random = np.random.default_rng(seed)
        self._drop_unlikely = MinPLogitsWarper(_MIN_P)

    def __call__(self, tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        likely: torch.Tensor = self._drop_unlikely(tokens, scores / self._temperature)
        return likely + torch.from_numpy(self._random.gumbel(size=scores.shape)).to(scores)


def _closed(schema: Any) -> Any:
    """The schema with unlisted fields forbidden, since a small model would invent them without end."""
    if isinstance(schema, list):
        return [_closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    closed = {key: _closed(value) for key, value in schema.items()}
    return (
        {"additionalProperties": False, **closed}
        if "properties" in schema and schema.get("type") == "object"
        else closed
    )


def _field_notes(schema: Mapping[str, Any]) -> list[str]:
    """What each field is for. Shown a whole schema, a small model copies it into its reply."""
    objects = (schema, *schema.get("$defs", {}).values())
    fields = [field for each in objects for field in each.get("properties", {}).items()]
    return [f"{name}: {field['description']}" for name, field in fields if "description" in field]


def _turns(messages: Sequence[ModelMessage], instructions: list[str]) -> list[Turn]:
    turns = []
    for part in (part for message in messages for part in message.parts):
        match part:
            case SystemPromptPart():
                instructions.append(part.content)
            case TextPart():
                turns.append(Turn("assistant", part.content))
            case UserPromptPart():
                turns.append(_user_turn([part.content] if isinstance(part.content, str) else part.content))
    # Not every chat template has a system role, but all have a user's first turn.
    return [turns[0]._replace(text="\n".join([*instructions, turns[0].text])), *turns[1:]]


def _user_turn(content: Sequence[object]) -> Turn:
    images: list[Image] = [open_image(each.data) for each in content if isinstance(each, BinaryContent)]
    return Turn("user", "\n".join(each for each in content if isinstance(each, str)), images)
