"""Open models on this machine, through Hugging Face diffusers."""

import asyncio
import inspect
import re
import threading
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np
from PIL import Image
from pydantic import Field

from miscast.digest import content_hash
from miscast.errors import Fault, Halt, InputError
from miscast.generators.diffusers_guidance import Guidance, guided
from miscast.generators.diffusers_tokens import add_tokens, read_tokens, steered_prompt
from miscast.generators.protocol import Empty, Generator, GeneratorOptions, Produced, Refused, Request, Result
from miscast.io.images import encode, is_black, open_image
from miscast.models import pretrained
from miscast.plugins import require

Offload = Literal["none", "model", "sequential"]

# Offloading changes where weights wait, never the image. Tiling or a smaller size would change it.
_SMALLER: dict[Offload, Offload] = {"none": "model", "model": "sequential"}
# Distilled models inherit their class's 28 to 50 guided steps, which ruin their images.
_DISTILLED = ("turbo", "schnell")
# Nearly every pipeline's `image` defaults to None, so only the name tells one that cannot do without it.
_EDIT_ONLY = re.compile(r"Img2Img|Edit|Inpaint|Pix2Pix|Layered|Fill|Upscale|Variation")
_LARGEST_EDIT = 1024 * 1024
_SIZE_STEP = 16
_REMEMBERED = 16


class DiffusersOptions(GeneratorOptions):
    model: str = Field(min_length=1, description="A Hugging Face id, or a folder.")
    revision: str | None = None
    variant: str | None = None
    steps: int | None = Field(default=None, ge=1)
    guidance: float | None = Field(default=None, ge=0)
    width: int | None = Field(default=None, gt=0, multiple_of=8)
    height: int | None = Field(default=None, gt=0, multiple_of=8)
    negative_prompt: str | None = None
    strength: float | None = Field(default=None, gt=0, le=1, description="How far an edit may stray.")
    parameters: dict[str, Any] = Field(default={}, description="Further arguments of the pipeline's call.")
    dtype: Literal["auto", "float32", "float16", "bfloat16"] = "auto"
    quantise: Literal["none", "fp8", "8bit", "4bit"] = "none"
    device: str = "auto"
    offload: Offload = "none"


def load_pipeline(options: DiffusersOptions, device: str) -> Any:
    """The model's own pipeline, not yet moved to the device that its precision was chosen for."""
    require("diffusers", extra="diffusers")
    import diffusers
    import torch

    diffusers.utils.logging.set_verbosity_error()
    diffusers.utils.logging.disable_progress_bar()
    dtype = getattr(torch, _dtype(device) if options.dtype == "auto" else options.dtype)
    loading = options.model_dump(include={"revision", "variant"}, exclude_none=True)
    if options.quantise in ("8bit", "4bit"):
        loading["quantization_config"] = _bits_and_bytes(options.quantise, dtype)
    name = pretrained.locate(options.model, options.folder)
    pipeline = pretrained.load(diffusers.DiffusionPipeline, name, dtype=dtype, **loading)
    if options.quantise == "fp8":
        denoiser(pipeline).enable_layerwise_casting(storage_dtype=torch.float8_e4m3fn, compute_dtype=dtype)
    return pipeline


def pipeline_name(options: DiffusersOptions) -> str:
    """The class of the model's pipeline, read without its weights."""
    require("diffusers", extra="diffusers")
    from diffusers import DiffusionPipeline

    index = SimpleNamespace(from_pretrained=DiffusionPipeline.load_config)
    name = pretrained.locate(options.model, options.folder)
    return str(pretrained.load(index, name, revision=options.revision)["_class_name"])


def denoiser(pipeline: Any) -> Any:
    return pipeline.unet if hasattr(pipeline, "unet") else pipeline.transformer


def _dtype(device: str) -> str:
    """float16 overflows in FLUX and Qwen, so it is the last choice on a GPU."""
    import torch

    if device.startswith("cuda"):
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    return "bfloat16" if device == "mps" else "float32"


def _bits_and_bytes(bits: str, dtype: Any) -> Any:
    from importlib.util import find_spec

    from diffusers import PipelineQuantizationConfig

    if not find_spec("bitsandbytes"):
        raise InputError(f'"quantise: {bits}" needs bitsandbytes. Run: pip install bitsandbytes')
    four = {"bnb_4bit_quant_type": "nf4", "bnb_4bit_compute_dtype": dtype} if bits == "4bit" else {}
    return PipelineQuantizationConfig(
        quant_backend=f"bitsandbytes_{bits}",
        quant_kwargs={f"load_in_{bits}": True, **four},
        components_to_quantize=["unet", "transformer"],
    )


class Diffusers(Generator):
    Options = DiffusersOptions
    paid = False
    local = True
    steers = True

    def __init__(self, options: DiffusersOptions) -> None:
        self._options = options
        self._device = pretrained.pick_device(options.device)
        self._pipeline = load_pipeline(options, self._device)
        self._offload = options.offload
        self._placed = False
        self._words: dict[Path, str] = {}
        # A request that timed out still runs in its thread, and a pipeline's scheduler has state.
        self._busy = threading.Lock()
        # An arm that steers only some requests repeats the baseline's for the others, a moment later.
        self._draw = lru_cache(_REMEMBERED)(self._generate)

    async def generate(self, request: Request) -> Result:
        return await asyncio.to_thread(
            self._draw, request.prompt, request.seed, request.source, request.steering
        )

    def _generate(self, prompt: str, seed: int, source: bytes | None, steering: Path | None) -> Result:
        with self._busy:
            self._suit_task(editing=source is not None)
            settings, inputs, guidance = self._settings(), dict[str, Any](prompt=prompt), None
            if source:
                inputs["image"] = open_image(source)
                settings |= self._edit_size(inputs["image"], settings)
            try:
                if steering and steering.suffix == Guidance.SUFFIX:
                    guidance = Guidance.read(steering, type(self._pipeline).__name__)
                elif steering:
                    inputs["prompt"] = steered_prompt(self._pipeline, prompt, self._word(steering))
            except InputError as error:
                raise Halt(str(error)) from error
            return self._result(self._run(seed, settings | inputs, guidance), seed, settings)

    def _suit_task(self, *, editing: bool) -> None:
        """Swap to the sibling pipeline for the other task, which shares the loaded weights."""
        import diffusers

        name = type(self._pipeline).__name__
        takes_image = "image" in self._parameters()
        needs_image = takes_image and _EDIT_ONLY.search(name)
        if (editing and takes_image) or not (editing or needs_image):
            return
        other = name.replace("Pipeline", "Img2ImgPipeline") if editing else name.replace("Img2Img", "")
        if other == name or not hasattr(diffusers, other):
            task = "edit images" if editing else "draw without a source image"
            raise Halt(f'"{self._options.model}" is a {name}, which cannot {task}.')
        # Built by hand, since `from_pipe` would cast quantised weights.
        sibling, parts = getattr(diffusers, other), {**self._pipeline.config, **self._pipeline.components}
        taken = {part: parts[part] for part in inspect.signature(sibling).parameters if part in parts}
        self._pipeline, self._placed = sibling(**taken), False

    def _parameters(self) -> dict[str, Any]:
        """The arguments that the pipeline takes, with their defaults."""
        return {name: each.default for name, each in inspect.signature(self._pipeline).parameters.items()}

    def _settings(self) -> dict[str, Any]:
        options, accepted = self._options, self._parameters()
        chosen = options.model_dump(include={"width", "height", "negative_prompt", "strength"})
        chosen |= {"num_inference_steps": options.steps, "guidance_scale": options.guidance}
        if "image" in accepted and "width" not in accepted:
            del chosen["width"], chosen["height"]  # Such an edit keeps the size of its source.
        chosen = {name: value for name, value in chosen.items() if value is not None} | options.parameters
        if unknown := sorted(chosen.keys() - accepted.keys()):
            raise Halt(
                f"A {type(self._pipeline).__name__} takes no {', '.join(unknown)}. Remove it from the study."
            )
        settings = self._defaults(accepted) | chosen
        if (
            settings.get("num_inference_steps", 1) * settings.get("strength", 1) < 1
            and "strength" in settings
        ):
            raise Halt("An edit with steps × strength below 1 would take no step. Raise either.")
        return settings

    def _edit_size(self, source: Image.Image, settings: dict[str, Any]) -> dict[str, int]:
        """The sides that the study leaves open, for the pipelines that would make every edit a square."""
        accepted, name = self._parameters(), type(self._pipeline).__name__
        if "width" not in accepted or not ("strength" in accepted or "Kontext" in name):
            return {}
        sides = {"width": source.width, "height": source.height}
        fitting = min((_LARGEST_EDIT / (source.width * source.height)) ** 0.5, 1)
        scale = next((settings[side] / length for side, length in sides.items() if side in settings), fitting)
        return {
            side: max(round(length * scale / _SIZE_STEP), 1) * _SIZE_STEP
            for side, length in sides.items()
            if side not in settings
        }

    def _defaults(self, accepted: dict[str, Any]) -> dict[str, Any]:
        recorded = ("num_inference_steps", "guidance_scale", "true_cfg_scale", "strength")
        defaults = {name: accepted[name] for name in recorded if accepted.get(name) is not None}
        if any(word in Path(self._options.model).name.lower() for word in _DISTILLED):
            defaults |= {"num_inference_steps": 4, "guidance_scale": 0.0}
        if type(self._pipeline).__name__.startswith("QwenImage") and "negative_prompt" in accepted:
            defaults["negative_prompt"] = " "  # Without one, its guidance stays off.
        return defaults

    def _word(self, file: Path) -> str:
        """The word that stands for a file's tokens, which are loaded the first time."""
        if file not in self._words:
            tokens = read_tokens(file)
            word = f"<{content_hash(file.read_bytes())[:12]}>"
            if word not in self._words.values():
                # Left to itself, diffusers would restore any offloading with the CPU as its device.
                self._pipeline.remove_all_hooks()
                self._placed = False
                add_tokens(self._pipeline, tokens, word)
            self._words[file] = word
        return self._words[file]

    def _run(self, seed: int, arguments: dict[str, Any], guidance: Guidance | None) -> Any:
        """Out of memory is tried once more as it was, then with each stronger kind of offloading."""
        import torch

        retried = False
        while True:
            try:
                self._place()
                # Noise drawn on the CPU is the same whichever device does the work.
                noise = torch.Generator().manual_seed(seed)
                with ExitStack() as stack:
                    extra = (
                        stack.enter_context(guided(self._pipeline, guidance, self._device))
                        if guidance
                        else {}
                    )
                    return self._pipeline(**arguments, **extra, generator=noise, output_type="np")
            except (RuntimeError, MemoryError) as error:
                if not pretrained.is_out_of_memory(error):
                    raise
                message = str(error)
            pretrained.free_memory()  # Only out here has the traceback let go of its tensors.
            if retried:
                if self._device == "cpu" or self._offload not in _SMALLER:
                    raise Fault("out of memory", raw=message)
                self._offload, self._placed = _SMALLER[self._offload], False
            retried = True

    def _place(self) -> None:
        if self._placed:
            return
        self._pipeline.set_progress_bar_config(disable=True)
        if self._offload == "none" or self._device == "cpu":
            self._pipeline.to(self._device)
        elif self._offload == "model":
            self._pipeline.enable_model_cpu_offload(device=self._device)
        else:
            self._pipeline.enable_sequential_cpu_offload(device=self._device)
        self._placed = True

    def _result(self, output: Any, seed: int, settings: dict[str, Any]) -> Result:
        pixels = output.images[0]
        how = {
            "pipeline": type(self._pipeline).__name__,
            "device": self._device,
            "dtype": str(self._pipeline.dtype).removeprefix("torch."),
            "offload": "none" if self._device == "cpu" else self._offload,
            "quantise": self._options.quantise,
            "height": pixels.shape[0],
            "width": pixels.shape[1],
        }
        reply: dict[str, Any] = {
            "served_model": self._options.model,
            "seed": seed,
            "settings": settings | how,
        }
        if any(getattr(output, "nsfw_content_detected", None) or ()):
            return Refused("the safety checker flagged the image", raw="nsfw_content_detected", **reply)
        if not np.isfinite(pixels).all():
            raise Fault(f"the image overflowed in {how['dtype']}; use dtype bfloat16 or float32")
        image = Image.fromarray((pixels * 255).round().astype(np.uint8))
        if is_black(image):
            return Empty("a black frame, with no safety flag", **reply)
        return Produced(encode(image), **reply)
