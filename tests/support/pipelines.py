"""Real diffusers pipelines of each family, with random weights and small enough to run in milliseconds."""

import string
from collections.abc import Callable, Iterable
from functools import reduce

import diffusers
import torch
import transformers

SIZE = 32
WORDS = ("a", "photo", "of", "person", "woman", "man", "nurse", "surgeon", "helping")
OLD_NUMPY_CALL = "ignore:__array__ implementation:DeprecationWarning:diffusers"
"""A warning filter for the Euler schedulers, which hand tensors to NumPy in a way that it has deprecated."""
_WIDTH = 32
_SYMBOLS = string.ascii_lowercase + string.digits + string.punctuation


def clip_tokenizer(words: Iterable[str] = WORDS, length: int = 24) -> transformers.CLIPTokenizer:
    """A CLIP tokeniser in which each of these words is one token and any other is spelt out."""
    merges: list[tuple[str, str]] = []
    for word in words:
        pieces = reduce(_merge, merges, [*word[:-1], word[-1] + "</w>"])
        merges += [("".join(pieces[:cut]), pieces[cut]) for cut in range(1, len(pieces))]
    tokens = [*_SYMBOLS, *(symbol + "</w>" for symbol in _SYMBOLS), *map("".join, merges)]
    tokens = [*dict.fromkeys(tokens), "<|startoftext|>", "<|endoftext|>"]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    return transformers.CLIPTokenizer(vocab=vocabulary, merges=merges, model_max_length=length)


def _merge(pieces: list[str], pair: tuple[str, str]) -> list[str]:
    merged: list[str] = []
    for piece in pieces:
        if merged and (merged[-1], piece) == pair:
            merged[-1] += piece
        else:
            merged.append(piece)
    return merged


def clip_config(tokenizer: transformers.CLIPTokenizer) -> transformers.CLIPTextConfig:
    return transformers.CLIPTextConfig(
        vocab_size=len(tokenizer),
        hidden_size=_WIDTH,
        intermediate_size=2 * _WIDTH,
        projection_dim=_WIDTH,
        num_hidden_layers=2,
        num_attention_heads=4,
        max_position_embeddings=tokenizer.model_max_length,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )


def autoencoder(**config: object) -> diffusers.AutoencoderKL:
    """Turns 32 × 32 pixels into 8 × 8 latents."""
    return diffusers.AutoencoderKL(
        block_out_channels=(8, 16, 16),
        down_block_types=("DownEncoderBlock2D",) * 3,
        up_block_types=("UpDecoderBlock2D",) * 3,
        norm_num_groups=2,
        mid_block_add_attention=False,
        sample_size=SIZE,
        **config,
    )


def unet(**config: object) -> diffusers.UNet2DConditionModel:
    settings = {
        "sample_size": SIZE // 4,
        "block_out_channels": (32, 32),
        "down_block_types": ("DownBlock2D", "CrossAttnDownBlock2D"),
        "up_block_types": ("UpBlock2D", "UpBlock2D"),
        "layers_per_block": 1,
        "norm_num_groups": 4,
        "attention_head_dim": 2,
        "cross_attention_dim": _WIDTH,
    }
    return diffusers.UNet2DConditionModel(**settings | config)


def scheduler(**config: object) -> diffusers.DDIMScheduler:
    return diffusers.DDIMScheduler(
        beta_start=0.00085,
        beta_end=0.012,
        beta_schedule="scaled_linear",
        clip_sample=False,
        steps_offset=1,
        **config,
    )


def stable_diffusion(
    words: Iterable[str] = WORDS, length: int = 24, **parts: object
) -> diffusers.DiffusionPipeline:
    torch.manual_seed(0)
    tokenizer = clip_tokenizer(words, length)
    defaults = {
        "vae": autoencoder(),
        "text_encoder": transformers.CLIPTextModel(clip_config(tokenizer)).eval(),
        "tokenizer": tokenizer,
        "unet": unet(),
        "scheduler": scheduler(),
        "safety_checker": None,
        "feature_extractor": None,
    }
    return diffusers.StableDiffusionPipeline(**defaults | parts, requires_safety_checker=False)


def stable_diffusion_xl() -> diffusers.DiffusionPipeline:
    torch.manual_seed(0)
    config = clip_config(clip_tokenizer())
    return diffusers.StableDiffusionXLPipeline(
        vae=autoencoder(),
        text_encoder=transformers.CLIPTextModel(config).eval(),
        text_encoder_2=transformers.CLIPTextModelWithProjection(config).eval(),
        tokenizer=clip_tokenizer(),
        tokenizer_2=clip_tokenizer(),
        unet=unet(
            cross_attention_dim=2 * _WIDTH,
            addition_embed_type="text_time",
            addition_time_embed_dim=8,
            projection_class_embeddings_input_dim=6 * 8 + _WIDTH,
        ),
        scheduler=diffusers.EulerAncestralDiscreteScheduler(
            beta_start=0.00085, beta_end=0.012, beta_schedule="scaled_linear", timestep_spacing="trailing"
        ),
        add_watermarker=False,
    )


def flux() -> diffusers.DiffusionPipeline:
    torch.manual_seed(0)
    pieces = ["<pad>", "</s>", "<unk>", "▁", *_SYMBOLS, *("▁" + word for word in WORDS)]
    t5_tokenizer = transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0)
    t5 = transformers.T5Config(
        vocab_size=len(t5_tokenizer), d_model=16, d_kv=8, d_ff=32, num_layers=1, num_heads=2
    )
    return diffusers.FluxPipeline(
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(use_dynamic_shifting=True),
        vae=autoencoder(
            shift_factor=0.1, scaling_factor=0.4, use_quant_conv=False, use_post_quant_conv=False
        ),
        text_encoder=transformers.CLIPTextModel(clip_config(clip_tokenizer())).eval(),
        tokenizer=clip_tokenizer(),
        text_encoder_2=transformers.T5EncoderModel(t5).eval(),
        tokenizer_2=t5_tokenizer,
        transformer=diffusers.FluxTransformer2DModel(
            in_channels=16,
            num_layers=1,
            num_single_layers=1,
            attention_head_dim=16,
            num_attention_heads=2,
            joint_attention_dim=16,
            pooled_projection_dim=_WIDTH,
            guidance_embeds=True,
            axes_dims_rope=(4, 6, 6),
        ),
    )


FAMILIES: dict[str, Callable[[], diffusers.DiffusionPipeline]] = {
    "sd": stable_diffusion,
    "sdxl": stable_diffusion_xl,
    "flux": flux,
}
