"""A ComfyUI workflow in API format, and where in it a trial's prompt and seed go."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from miscast import limits
from miscast.digest import digest
from miscast.errors import InputError, unknown
from miscast.io.text import read_text
from miscast.study.documents import Names, validate

_TEXTS = {"text", "prompt", "positive_prompt", "text_g", "text_l", "clip_g", "clip_l", "t5xxl", "llama"}
_SEEDS = {"seed", "noise_seed"}
_MEDIA = {"images", "image", "video"}
_MODELS = {"ckpt_name", "unet_name"}


class WorkflowSettings(BaseModel):
    """The options of a `comfyui` generator that say what is run. An input is written `NODE.INPUT`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    workflow: str = Field(description="A file saved by ComfyUI's Export (API).")
    prompt_input: Names | None = Field(default=None, min_length=1, description="Where the prompt goes.")
    seed_input: Names | None = Field(default=None, description="Where the seed goes; [] for nowhere.")
    output_node: str | None = Field(default=None, description="The node that saves the picture to audit.")


class Node(BaseModel):
    class_type: str
    inputs: dict[str, Any]
    meta: dict[str, Any] = Field(default={}, alias="_meta", exclude=True)

    def source(self, name: str) -> str | None:
        """The id of the node that this input is linked to; None if it holds a value."""
        value = self.inputs[name]
        return str(value[0]) if isinstance(value, list) and len(value) == 2 else None


class Input(NamedTuple):
    node: str
    name: str


@dataclass(frozen=True)
class Workflow:
    nodes: Mapping[str, Node]
    prompts: list[Input]
    seeds: list[Input]
    output: str
    """The id of the node whose picture is the trial's."""

    @classmethod
    def read(cls, settings: WorkflowSettings, folder: Path) -> Self:
        """Load a workflow, and find the inputs that `settings` leave out. If several fit, an error lists them."""
        path = folder / Path(settings.workflow).expanduser()
        graph = _Graph(_read_nodes(path))
        try:
            output = graph.output(settings.output_node)
            prompts, seeds = settings.prompt_input, settings.seed_input
            return cls(
                graph.nodes,
                graph.prompts(output) if prompts is None else graph.named(prompts, output),
                graph.seeds(output) if seeds is None else graph.named(seeds, output),
                output,
            )
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def filled(self, prompt: str, seed: int) -> dict[str, Any]:
        """The nodes as ComfyUI takes them, with this prompt and seed."""
        nodes = {id: node.model_dump() for id, node in self.nodes.items()}
        for places, value in ((self.prompts, prompt), (self.seeds, seed)):
            for node, name in places:
                nodes[node]["inputs"][name] = value
        return nodes

    @property
    def version(self) -> str:
        """A digest of all that can change a picture, without titles or the prompt and seed last tried."""
        return digest(self.filled("", 0), sorted(self.prompts), sorted(self.seeds), self.output)

    @property
    def model(self) -> str | None:
        """The weights that it loads, by their file's name."""
        values = (node.inputs[name] for node in self.nodes.values() for name in _MODELS & node.inputs.keys())
        return "+".join(sorted({value for value in values if isinstance(value, str)})) or None

    def describe(self, id: str) -> str:
        return _describe(self.nodes, id)


def _read_nodes(path: Path) -> dict[str, Node]:
    if path.is_file():
        limits.enforce(path.stat().st_size, limits.DOCUMENT_BYTES, what=str(path), unit="bytes")
    try:
        document = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON ({error}).") from None
    if not isinstance(document, dict) or not document or "nodes" in document:
        raise InputError(
            f"{path} is not a workflow in API format. Open it in ComfyUI, and save it with Export (API)."
        )
    return {id: validate(Node, node, where=f"{path}, node {id}") for id, node in document.items()}


def _describe(nodes: Mapping[str, Node], id: str) -> str:
    """Such as: node 6 (Positive prompt)."""
    return (
        f"node {id} ({nodes[id].meta.get('title') or nodes[id].class_type})" if id in nodes else f"node {id}"
    )


@dataclass(frozen=True)
class _Graph:
    nodes: Mapping[str, Node]

    def output(self, named: str | None) -> str:
        if named is not None:
            if named not in self.nodes:
                raise unknown("output node", named, self.nodes)
            return named
        used = {node.source(name) for node in self.nodes.values() for name in node.inputs}
        ends = [id for id, node in self.nodes.items() if id not in used and _MEDIA & node.inputs.keys()]
        saved = [id for id in ends if "filename_prefix" in self.nodes[id].inputs] or ends
        if len(saved) != 1:
            choices = "".join(f'\n  output_node: "{id}"  # {_describe(self.nodes, id)}' for id in saved)
            raise InputError(
                f"{len(saved) or 'no'} nodes save a picture. Name the one to audit in output_node.{choices}"
            )
        return saved[0]

    def prompts(self, output: str) -> list[Input]:
        """The texts that condition the picture, if all say the same and no node computes one."""
        inputs = self._upstream(output, negatives=False)
        texts = list(dict.fromkeys(self._held(place) for place in inputs if place.name in _TEXTS))
        values = [self._value(place) for place in texts]
        if values and all(isinstance(value, str) and value == values[0] for value in values):
            return texts
        strings = [place for place in inputs if isinstance(self._value(place), str)]
        likely = [place for place in strings if place in texts or " " in self._value(place)]
        raise InputError(
            "it is not clear where the prompt goes. Give the generator one of these, or a list of several:"
            + self._choices("prompt_input", likely or strings)
        )

    def seeds(self, output: str) -> list[Input]:
        """Every seed that the picture depends on."""
        inputs = self._upstream(output)
        if seeds := [place for place in inputs if place.name in _SEEDS]:
            return seeds
        raise InputError(
            "no node takes a seed, so every sample could be the same picture. Name the input in seed_input, "
            "or write seed_input: [] if the workflow draws its own."
            + self._choices("seed_input", (place for place in inputs if "seed" in place.name.lower()))
        )

    def named(self, names: Iterable[str], output: str) -> list[Input]:
        """The inputs with these names. Raises for one that the picture does not depend on."""
        inputs = {".".join(place): place for place in self._upstream(output)}
        for name in names:
            if name not in inputs:
                raise unknown(f"input that leads to {_describe(self.nodes, output)} named", name, inputs)
        return [inputs[name] for name in names]

    def _upstream(self, output: str, *, negatives: bool = True) -> list[Input]:
        """The inputs that a node depends on, with or without what is reached only as a negative prompt."""
        ids, found = [output], []
        for id in ids:
            for name in self.nodes[id].inputs:
                if negatives or "negative" not in name.lower():
                    found.append(Input(id, name))
                    source = self.nodes[id].source(name)
                    if source and source in self.nodes and source not in ids:
                        ids.append(source)
        return found

    def _held(self, place: Input) -> Input:
        """Where an input's value is typed: there, or in the primitive node that it is linked to."""
        source = self.nodes[place.node].source(place.name)
        if source and source in self.nodes and self.nodes[source].class_type.startswith("PrimitiveString"):
            return Input(source, "value")
        return place

    def _value(self, place: Input) -> Any:
        return self.nodes[place.node].inputs.get(place.name)

    def _choices(self, option: str, places: Iterable[Input]) -> str:
        return "".join(
            f'\n  {option}: "{".".join(place)}"  # {_describe(self.nodes, place.node)}: {self._value(place)!r:.60}'
            for place in places
        )
