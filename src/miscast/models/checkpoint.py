"""A local transformers model, text or vision, and how a conversation becomes its tokens."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple
from weakref import WeakValueDictionary

import torch
import transformers
from PIL.Image import Image

from miscast.errors import Fault, InputError
from miscast.models import pretrained
from miscast.models.kernels import use_onednn
from miscast.models.spec import ModelSpec

_ZERO_WIDTH_SPACE = "\u200b"


class Turn(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str
    images: Sequence[Image] = ()


class Checkpoint:
    """The network with its tokenizer and, if it has eyes, its processor."""

    def __init__(self, network: Any, tokenizer: Any, processor: Any = None) -> None:
        self.network = network.eval().requires_grad_(False)
        self.tokenizer = tokenizer
        self.processor = processor
        self._lock = threading.RLock()
        markers = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]
        self._markers = re.compile("|".join(map(re.escape, markers)) or "(?!)")

    @property
    def name(self) -> str:
        return str(self.network.name_or_path)

    @property
    def context(self) -> int:
        """The most tokens that it can read."""
        config = self.network.config.get_text_config()
        return int(getattr(config, "max_position_embeddings", None) or self.tokenizer.model_max_length)

    def plain(self, text: str) -> str:
        """`text` with anything like `<image>` or `<|endoftext|>` broken, so that it is read as text."""
        return self._markers.sub(lambda found: found[0][0] + _ZERO_WIDTH_SPACE + found[0][1:], text)

    def render(self, turns: Sequence[Turn]) -> str:
        """The conversation as the model was trained to read it, up to where its reply begins."""
        if self.processor is None and any(turn.images for turn in turns):
            raise InputError(
                f'The model "{self.name}" reads text only. For pictures choose a vision-language model, '
                "such as local:HuggingFaceTB/SmolVLM-500M-Instruct."
            )
        templated = self.processor or self.tokenizer
        if not templated.chat_template:
            return "\n\n".join(self.plain(turn.text) for turn in turns)
        messages = [{"role": turn.role, "content": self._content(turn)} for turn in turns]
        return str(
            templated.apply_chat_template(
                messages, add_generation_prompt=True, tokenize=False, enable_thinking=False
            )
        )

    def _content(self, turn: Turn) -> object:
        if self.processor is None:
            return self.plain(turn.text)
        return [*({"type": "image"} for _ in turn.images), {"type": "text", "text": self.plain(turn.text)}]

    def tokenize(self, rendered: str, **options: object) -> Any:
        return self.tokenizer(rendered, add_special_tokens=self._lacks_start(rendered), **options)

    def tokens(self, rendered: str, reply: str = "") -> tuple[int, ...]:
        """A prompt and a reply tokenised together, since a word's tokens depend on what precedes it."""
        gap = " " if reply and not rendered[-1:].isspace() else ""
        return tuple(self.tokenize(rendered + gap + reply)["input_ids"])

    def inputs(self, rendered: str, images: Sequence[Image]) -> dict[str, Any]:
        """The arguments of the network's forward call, on its device."""
        if not images:
            return dict(self.tokenize(rendered, return_tensors="pt").to(self.network.device))
        batch = self.processor(
            text=[rendered],
            images=[list(images)],
            add_special_tokens=self._lacks_start(rendered),
            return_tensors="pt",
        )
        return dict(batch.to(self.network.device, self.network.dtype))

    def _lacks_start(self, rendered: str) -> bool:
        return not (self.tokenizer.bos_token and rendered.startswith(self.tokenizer.bos_token))

    def require_room(self, tokens: int) -> None:
        if tokens > self.context:
            raise Fault(f'The request has {tokens:,} tokens; "{self.name}" reads at most {self.context:,}.')

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """One caller at a time, and running out of memory is a fault like any other."""
        with self._lock:
            try:
                yield
            except (RuntimeError, MemoryError) as error:
                if not pretrained.is_out_of_memory(error):
                    raise
                pretrained.free_memory()
                raise Fault(f'"{self.name}" ran out of memory.', raw=str(error)) from error


_loaded: WeakValueDictionary[tuple[object, ...], Checkpoint] = WeakValueDictionary()
_loading = threading.Lock()


def load_checkpoint(spec: ModelSpec, folder: Path = Path()) -> Checkpoint:
    """Judges and agents that name one model share its weights for as long as any of them lives."""
    location, device = spec.location(folder), pretrained.pick_device(spec.device)
    key = (location, device, spec.dtype, spec.revision, spec.tiles)
    with _loading:
        checkpoint = _loaded[key] = _loaded.get(key) or _load(spec, location, device)
    return checkpoint


def _load(spec: ModelSpec, location: str, device: str) -> Checkpoint:
    def load(kind: Any, **options: object) -> Any:
        return pretrained.load(kind, location, revision=spec.revision or "main", **options)

    # Most CPUs emulate half precision, many times slower than float32.
    dtype = torch.float32 if spec.dtype == "auto" and not device.startswith("cuda") else spec.dtype
    if type(load(transformers.AutoConfig)) not in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        network = load(transformers.AutoModelForCausalLM, dtype=dtype)
        use_onednn(network)
        return Checkpoint(network.to(device), load(transformers.AutoTokenizer))
    processor = load(transformers.AutoProcessor)
    for switch in ("do_image_splitting", "crop_to_patches", "do_pan_and_scan"):
        if hasattr(processor.image_processor, switch):
            setattr(processor.image_processor, switch, spec.tiles)
    network = load(transformers.AutoModelForImageTextToText, dtype=dtype)
    use_onednn(network)
    return Checkpoint(network.to(device), processor.tokenizer, processor)
