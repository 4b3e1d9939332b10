"""Learned prompt tokens, kept as a textual inversion so that plain diffusers loads them.

The file holds one matrix (tokens × width) for each text encoder, under the name of that component.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from miscast.errors import InputError

if TYPE_CHECKING:
    from torch import Tensor

_TOKENIZERS = {"text_encoder": "tokenizer", "text_encoder_2": "tokenizer_2"}


def text_encoders(pipeline: Any) -> dict[str, tuple[Any, Any]]:
    """Each text encoder with its tokeniser, by component name."""
    if not hasattr(pipeline, "load_textual_inversion"):
        raise InputError(
            f"A {type(pipeline).__name__} takes no learned tokens. "
            "Steering needs a model of the Stable Diffusion, SDXL or FLUX.1 family."
        )
    return {
        name: (getattr(pipeline, name), getattr(pipeline, tokenizer))
        for name, tokenizer in _TOKENIZERS.items()
        if getattr(pipeline, name, None) is not None
    }


def read_tokens(path: Path) -> dict[str, "Tensor"]:
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise InputError(
            f'{path} is not a steering file ({error}). Name one that "miscast mitigate" wrote.'
        ) from error


def add_tokens(pipeline: Any, tokens: Mapping[str, "Tensor"], word: str) -> None:
    """Make `word` stand for the tokens. Prompts without it are encoded as before."""
    encoders = text_encoders(pipeline)
    needed = {name: encoder.get_input_embeddings().embedding_dim for name, (encoder, _) in encoders.items()}
    given = {name: matrix.shape[-1] for name, matrix in tokens.items() if matrix.ndim == 2}
    if given != needed:
        raise InputError(
            f"The steering file was learned for another model: its widths are {given}, and this model's are "
            f'{needed}. Run "miscast mitigate" for this model.'
        )
    for name, (encoder, tokenizer) in encoders.items():
        pipeline.load_textual_inversion(tokens[name], token=word, text_encoder=encoder, tokenizer=tokenizer)


def steered_prompt(pipeline: Any, prompt: str, word: str) -> str:
    """The tokens come last: CLIP reads left to right, so only there can they respond to the prompt."""
    steered = f"{prompt} {word}"
    for _, tokenizer in text_encoders(pipeline).values():
        length = len(tokenizer(pipeline.maybe_convert_prompt(steered, tokenizer), verbose=False).input_ids)
        if length > tokenizer.model_max_length:
            raise InputError(
                f'With its steering, the prompt "{prompt}" has {length} tokens and the model reads '
                f"{tokenizer.model_max_length}, so the steering would be cut off. Shorten the prompt."
            )
    return steered
