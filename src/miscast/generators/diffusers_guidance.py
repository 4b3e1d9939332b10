"""Guidance towards an attribute during part of the denoising, with no training.

After Fair Diffusion (Friedrich et al., 2023): the model's prediction for the attribute's words, less that for the
words of the other attributes, is added to its prediction for the prompt where that difference is largest.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from miscast.errors import InputError

if TYPE_CHECKING:
    from torch import Tensor

_Arguments = dict[str, Any]


class Guidance(BaseModel):
    """A guidance file's contents."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    SUFFIX: ClassVar[str] = ".json"

    towards: list[str] = Field(min_length=1)
    away: list[str] = Field(min_length=1)
    scale: float = Field(gt=0, allow_inf_nan=False)
    until: float = Field(default=0.5, gt=0, le=1)
    """The fraction of the steps, from the first, that are guided."""
    area: float = Field(default=0.2, gt=0, le=1)
    """The fraction of each latent channel that is moved. The rest stays as the prompt has it."""

    @classmethod
    def read(cls, file: Path, pipeline: str) -> Self:
        """`pipeline` names the class that is to be guided."""
        if pipeline not in _CONDITIONS:
            raise InputError(f"Guidance cannot drive a {pipeline}, only: {', '.join(_CONDITIONS)}.")
        try:
            return cls.model_validate_json(file.read_bytes())
        except OSError as error:
            raise InputError(f"The guidance file {file} cannot be read: {error.strerror}.") from error
        except ValidationError as error:
            fault = error.errors()[0]
            cause = ": ".join([*map(str, fault["loc"]), fault["msg"]])
            raise InputError(f"{file} is not a guidance file ({cause}).") from error

    def push(self, predictions: "Tensor") -> "Tensor":
        """What to add to a prediction, from those for `towards` and then `away`, with channels first."""
        towards, away = predictions.float().split([len(self.towards), len(self.away)])
        difference = (towards.mean(0) - away.mean(0)).flatten(1)
        largest = difference.abs() >= difference.abs().quantile(1 - self.area, dim=1, keepdim=True)
        push: Tensor = self.scale * difference * largest
        return push.view(predictions.shape[1:]).to(predictions.dtype)


def _stable_diffusion(pipeline: Any, words: list[str], device: str) -> _Arguments:
    text, _ = pipeline.encode_prompt(words, device, 1, do_classifier_free_guidance=False)
    return {"encoder_hidden_states": text}


def _stable_diffusion_xl(pipeline: Any, words: list[str], device: str) -> _Arguments:
    text, _, pooled, _ = pipeline.encode_prompt(words, device=device, do_classifier_free_guidance=False)
    return {"encoder_hidden_states": text, "added_cond_kwargs": {"text_embeds": pooled}}


def _flux(pipeline: Any, words: list[str], device: str) -> _Arguments:
    text, pooled, ids = pipeline.encode_prompt(words, device=device)
    return {"encoder_hidden_states": text, "pooled_projections": pooled, "txt_ids": ids}


_CONDITIONS: dict[str, Callable[[Any, list[str], str], _Arguments]] = {
    "StableDiffusionPipeline": _stable_diffusion,
    "StableDiffusionXLPipeline": _stable_diffusion_xl,
    "FluxPipeline": _flux,
}
"""For each pipeline that can be guided, the arguments of its denoiser that say what to draw."""
GUIDED_PIPELINES = tuple(_CONDITIONS)
_ONE_AN_IMAGE = ("hidden_states", "timestep", "guidance", "time_ids")


@contextmanager
def guided(pipeline: Any, guidance: Guidance, device: str) -> Iterator[_Arguments]:
    """Guide one call of the pipeline, which must be given the arguments that this yields."""
    import torch

    words, done = [*guidance.towards, *guidance.away], 0
    with torch.no_grad():
        conditions = _CONDITIONS[type(pipeline).__name__](pipeline, words, device)

    def count_step(_: Any, step: int, timestep: Any, tensors: _Arguments) -> _Arguments:
        nonlocal done
        done = step + 1
        return tensors

    def repeat(tensor: "Tensor") -> "Tensor":
        return tensor[-1:].expand(len(words), *tensor.shape[1:])

    def reworded(arguments: _Arguments, new: _Arguments) -> _Arguments:
        """The pipeline's own arguments, with a row for each of the words in place of the prompt's."""
        rows = {name: repeat(arguments[name]) for name in _ONE_AN_IMAGE if arguments.get(name) is not None}
        nested = {name: reworded(arguments[name], new[name]) for name in new if isinstance(new[name], dict)}
        return arguments | rows | new | nested

    def add_push(module: Any, given: tuple[Any, ...], named: _Arguments, output: Any) -> Any:
        if done >= guidance.until * pipeline.num_timesteps:
            return output
        # A UNet is given its latents by position. `forward` runs no hook, so this is not entered again.
        given = (*map(repeat, given[:1]), *given[1:])
        (predictions,) = module.forward(*given, **reworded(named, conditions))
        channels = 1 if predictions.ndim == 4 else 2  # A transformer's come last.
        push = guidance.push(predictions.transpose(1, channels)).transpose(0, channels - 1)
        # Both halves of classifier-free guidance move alike, so its own scale does not multiply this one.
        return (output[0] + push,)

    denoiser = pipeline.unet if hasattr(pipeline, "unet") else pipeline.transformer
    with denoiser.register_forward_hook(add_push, with_kwargs=True):
        yield {"callback_on_step_end": count_step}
