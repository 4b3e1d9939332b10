"""Learning soft prompt tokens on a frozen pipeline."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from safetensors.torch import save
from torch import Tensor

from miscast.digest import digest
from miscast.errors import InputError
from miscast.generators.diffusers_tokens import add_tokens, steered_prompt, text_encoders
from miscast.io.files import write_atomically
from miscast.io.images import open_image
from miscast.kinds.mitigation.settings import Training
from miscast.kinds.mitigation.steering.families import Family, family_of, latents_of
from miscast.progress import track

_WORD = "<miscast-training>"
_STEPS_A_CHECKPOINT = 25


@dataclass(frozen=True)
class Example:
    """One of the model's own images, with the prompt that it was drawn for."""

    image: Path
    prompt: str
    weight: float = 1.0
    """How often it is drawn, against the others of its kind."""


@dataclass(frozen=True)
class TrainingSet:
    taught: Sequence[Example]
    """What the steered model should draw."""
    preserved: Sequence[Example] = ()
    """Prompts on which it should do just what the frozen model does."""


class SoftTokens(torch.nn.Module):
    """Trainable stand-ins for a few new rows of each text encoder's embedding table.

    They start as the end mark and padding that follow any prompt, so at first they change almost nothing.
    """

    def __init__(self, pipeline: Any, count: int) -> None:
        super().__init__()
        self.offsets = torch.nn.ParameterDict()
        self._starts: dict[str, tuple[Tensor, Tensor]] = {}
        self._shaking: torch.Generator | None = None
        for name, (encoder, tokenizer) in text_encoders(pipeline).items():
            table = encoder.get_input_embeddings().weight
            start = table[[tokenizer.eos_token_id] + [tokenizer.pad_token_id] * (count - 1)].float()
            # Offsets are in units of the table's spread, so one learning rate suits CLIP and T5.
            self._starts[name] = start, table.float().std()
            self.offsets[name] = torch.zeros_like(start)
        add_tokens(pipeline, self.export(), _WORD)
        for name, (encoder, tokenizer) in text_encoders(pipeline).items():
            substitute = self._substitute(name, first=tokenizer.convert_tokens_to_ids(_WORD))
            encoder.get_input_embeddings().register_forward_hook(substitute)

    def vectors(self, name: str, strength: float = 1) -> Tensor:
        start, spread = self._starts[name]
        offset: Tensor = self.offsets[name]
        return start + strength * spread * offset

    def export(self, strength: float = 1) -> dict[str, Tensor]:
        return {name: self.vectors(name, strength).detach().cpu() for name in self._starts}

    @contextmanager
    def shaken(self, random: torch.Generator) -> Iterator[None]:
        """Add noise as large as the offsets. Tokens that work only at one exact point fail beside new words."""
        self._shaking = random
        try:
            yield
        finally:
            self._shaking = None

    def _substitute(self, name: str, first: int) -> Callable[[Any, tuple[Tensor], Tensor], Tensor]:
        def hook(_: Any, inputs: tuple[Tensor], embedded: Tensor) -> Tensor:
            rows = inputs[0] - first
            learned = self.vectors(name)[rows.clamp(min=0)]
            if self._shaking:
                size = self._starts[name][1] * self.offsets[name].detach().square().mean().sqrt()
                learned = learned + size * torch.randn(learned.shape, generator=self._shaking).to(
                    learned.device
                )
            return torch.where((rows >= 0)[..., None], learned.to(embedded.dtype), embedded)

        return hook


class Trainer:
    """Takes the pipeline over: it is frozen, and its tokenisers gain a word."""

    def __init__(self, pipeline: Any, data: TrainingSet, settings: Training) -> None:
        self._family: Family = family_of(pipeline)
        for component in pipeline.components.values():
            if isinstance(component, torch.nn.Module):
                component.requires_grad_(False).eval()
        self._data, self._settings = data, settings
        self._latents = cache(lambda image: latents_of(pipeline, open_image(image)))
        self.tokens = SoftTokens(pipeline, settings.tokens)
        prompts = {example.prompt for example in (*data.taught, *data.preserved)}
        self._steered = {prompt: steered_prompt(pipeline, prompt, _WORD) for prompt in prompts}
        self._optimiser = torch.optim.Adam(self.tokens.parameters())
        self.losses: list[float] = []

    def loss(self, step: int) -> Tensor:
        """The loss on one step's batch: denoise the taught images, and otherwise stay as you were."""
        settings = self._settings
        random = torch.Generator().manual_seed(int(digest(settings.seed, step), 16))
        kept = max(1, settings.batch // 4) if self._data.preserved and settings.preservation else 0
        examples = _draw(self._data.taught, settings.batch, random) + _draw(
            self._data.preserved, kept, random
        )
        latents = torch.stack([self._latents(example.image) for example in examples])
        noise = torch.randn(latents.shape, generator=random).to(latents.device)
        # Who is drawn, and doing what, is settled while there is most noise, so those levels come up most.
        levels = torch.rand(len(examples), generator=random).pow(1 / 3).to(latents.device)
        noisy, target = self._family.noised(latents, noise, levels)
        with self.tokens.shaken(random):
            steered = self._family.predict(noisy, levels, [self._steered[each.prompt] for each in examples])
        with torch.no_grad():
            frozen = self._family.predict(noisy, levels, [example.prompt for example in examples])
        error, drift = ((steered - other).square().mean(dim=(1, 2, 3)) for other in (target, frozen))
        # On the taught images only the detail is held, which forms at low noise; elsewhere everything is.
        held = torch.cat([(1 - levels[: settings.batch]).square(), torch.ones_like(levels[settings.batch :])])
        return error[: settings.batch].mean() + settings.preservation * (held * drift).mean()

    def step(self) -> None:
        """Depends only on the tokens and the step's number, so a resumed run ends as an unbroken one."""
        done, settings = len(self.losses), self._settings
        self._optimiser.param_groups[0]["lr"] = settings.learning_rate * (1 - done / settings.steps)
        self._optimiser.zero_grad()
        loss = self.loss(done)
        if not loss.isfinite():
            raise InputError(
                f"Training overflowed at step {done + 1}. Lower learning_rate, or give the generator dtype: float32."
            )
        loss.backward()
        self._optimiser.step()
        self.losses.append(loss.item())

    def run(self, checkpoint: Path) -> None:
        """Train to the last step, going on from `checkpoint` if it exists."""
        if checkpoint.exists():
            self._restore(checkpoint)
        with track("Learning steering", self._settings.steps) as advance:
            advance(len(self.losses))
            while len(self.losses) < self._settings.steps:
                self.step()
                advance(1)
                if len(self.losses) % _STEPS_A_CHECKPOINT == 0 or len(self.losses) == self._settings.steps:
                    self._keep(checkpoint)

    def save(self, file: Path, *, model: str, strength: float = 1) -> None:
        # One key only: safetensors writes several in any order, and trials are named by this file's bytes.
        write_atomically(file, save(self.tokens.export(strength), metadata={"model": model}))

    def _keep(self, checkpoint: Path) -> None:
        state = {
            "tokens": self.tokens.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "losses": self.losses,
        }
        torch.save(state, buffer := io.BytesIO())
        write_atomically(checkpoint, buffer.getvalue())

    def _restore(self, checkpoint: Path) -> None:
        try:
            state = torch.load(checkpoint, map_location="cpu", weights_only=True)
            self.tokens.load_state_dict(state["tokens"])
            self._optimiser.load_state_dict(state["optimiser"])
            self.losses = state["losses"]
        except (OSError, EOFError, KeyError, RuntimeError, UnpicklingError) as error:
            raise InputError(f"The checkpoint {checkpoint} is damaged. Delete it to train afresh.") from error


def _draw(examples: Sequence[Example], count: int, random: torch.Generator) -> list[Example]:
    if not count:
        return []
    weights = torch.tensor([example.weight for example in examples])
    return [examples[index] for index in torch.multinomial(weights, count, True, generator=random).tolist()]
