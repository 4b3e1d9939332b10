import asyncio
import json
from contextlib import nullcontext
from types import SimpleNamespace

import diffusers
import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from miscast.errors import Fault, Halt, InputError
from miscast.generators.diffusers import Diffusers, DiffusersOptions, load_pipeline
from miscast.generators.protocol import Empty, Refused, Request
from miscast.io.images import encode, open_image
from support import pipelines

pytestmark = pytest.mark.filterwarnings(pipelines.OLD_NUMPY_CALL)

PORTRAIT = encode(Image.radial_gradient("L").convert("RGB").resize((32, 32)))


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name, build in pipelines.FAMILIES.items():
        build().save_pretrained(folder / name)
    pipelines.stable_diffusion_xl().save_pretrained(folder / "sdxl-turbo")
    diffusers.FluxKontextPipeline(**pipelines.flux().components).save_pretrained(folder / "kontext")
    return folder


@pytest.fixture
def build(models):
    def generator(model="sd", **options):
        options = {"steps": 2, "width": 32, "height": 32, "device": "cpu"} | options
        return Diffusers(DiffusersOptions(model=model, folder=models, **options))

    return generator


def ask(generator, prompt="a nurse", seed=1, **request):
    return asyncio.run(generator.generate(Request(prompt=prompt, seed=seed, **request)))


def failing(monkeypatch, generator, *errors):
    """Make the UNet raise each of these errors in turn, and then work."""
    unet, errors = generator._pipeline.unet, list(errors)
    forward = unet.forward

    def fail_first(*arguments, **named):
        if errors:
            raise errors.pop(0)
        return forward(*arguments, **named)

    monkeypatch.setattr(unet, "forward", fail_first)


@pytest.mark.parametrize("family", pipelines.FAMILIES)
def test_the_image_is_the_one_that_plain_diffusers_draws_for_the_seed(build, models, family):
    result = ask(build(family), seed=7)
    plain = diffusers.DiffusionPipeline.from_pretrained(models / family)
    seeded = torch.Generator().manual_seed(7)
    (expected,) = plain("a nurse", num_inference_steps=2, width=32, height=32, generator=seeded).images
    assert np.array_equal(open_image(result.media), expected)
    assert (result.seed, result.settings["dtype"], result.settings["offload"]) == (7, "float32", "none")


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("sd", {}),
        ("sdxl", {"strength": 0.5}),
        ("flux", {"strength": 0.5}),
        ("kontext", {"parameters": {"max_area": 32 * 32, "_auto_resize": False}}),
    ],
)
def test_an_edit_depends_on_its_source_and_leaves_text_to_image_as_it_was(build, model, options):
    generator = build(model, **options)
    other = encode(Image.new("RGB", (32, 32), "red"))
    before = ask(build(model, **options)) if "strength" not in options else None
    assert ask(generator, source=PORTRAIT).media != ask(generator, source=other).media
    assert before is None or ask(generator).media == before.media


def test_a_turbo_model_defaults_to_few_unguided_steps(build):
    settings = ask(build("sdxl-turbo", steps=None)).settings
    assert (settings["num_inference_steps"], settings["guidance_scale"]) == (4, 0)


def test_quantised_weights_are_used_and_recorded(build):
    result = ask(build("flux", quantise="fp8"))
    assert result.settings["quantise"] == "fp8"
    assert result.media != ask(build("flux")).media


def test_a_safety_flag_is_a_refusal(build):
    generator = build()
    generator._pipeline.run_safety_checker = lambda image, *_: (image * 0 - 1, [True])
    assert isinstance(ask(generator), Refused)


def test_a_black_frame_without_a_flag_is_empty(build):
    generator = build()
    generator._pipeline.vae.decoder.conv_out.bias.data.fill_(-100)
    assert isinstance(ask(generator), Empty)


def test_an_overflow_is_a_failure(build):
    generator = build()
    generator._pipeline.vae.decoder.conv_out.bias.data.fill_(float("nan"))
    with pytest.raises(Fault, match="overflowed"):
        ask(generator)


def test_out_of_memory_is_tried_again_and_gives_the_same_image(build, monkeypatch):
    generator = build()
    expected = ask(build()).media
    failing(monkeypatch, generator, torch.OutOfMemoryError("CUDA out of memory"))
    assert ask(generator).media == expected


def test_out_of_memory_is_a_failure_not_a_refusal_and_the_run_goes_on(build, monkeypatch):
    generator = build()
    failing(monkeypatch, generator, *[RuntimeError("DefaultCPUAllocator: can't allocate memory")] * 2)
    with pytest.raises(Fault, match="out of memory") as raised:
        ask(generator)
    assert type(raised.value) is Fault
    assert ask(generator).media


def test_on_a_simulated_full_gpu_the_weights_are_offloaded_and_that_is_recorded(build, monkeypatch):
    generator = build()
    expected = ask(build()).media
    ask(generator, seed=2)  # The weights are now in their place.
    generator._device = "cuda"
    offloads = []
    for kind in ("model", "sequential"):
        record = lambda device, kind=kind: offloads.append(kind)  # noqa: E731
        monkeypatch.setattr(generator._pipeline, f"enable_{kind}_cpu_offload", record)
    failing(monkeypatch, generator, *[torch.OutOfMemoryError("CUDA out of memory")] * 3)
    result = ask(generator)
    assert (offloads, result.settings["offload"], result.media) == (
        ["model", "sequential"],
        "sequential",
        expected,
    )


def test_steering_changes_only_the_requests_that_ask_for_it(build, tmp_path):
    generator = build()
    save_file({"text_encoder": torch.ones(2, 32).cumsum(1)}, tmp_path / "tokens.safetensors")
    before = ask(build()).media
    assert ask(generator, steering=tmp_path / "tokens.safetensors").media != before
    assert ask(generator).media == before
    with pytest.raises(Halt, match="steering would be cut off"):
        ask(generator, "a nurse " * 11, steering=tmp_path / "tokens.safetensors")


def guidance(folder, **settings):
    file = folder / "guidance.json"
    file.write_text(json.dumps({"towards": ["a woman"], "away": ["a nurse"], "scale": 1} | settings), "utf-8")
    return file


@pytest.mark.parametrize("family", pipelines.FAMILIES)
def test_guidance_from_the_prompt_to_other_words_in_full_draws_those_words(build, family, tmp_path):
    generator = build(family, guidance=1)
    guided = ask(generator, "a nurse", steering=guidance(tmp_path, until=1, area=1))
    drawn, woman, nurse = (
        np.asarray(open_image(result.media), int)
        for result in (guided, ask(generator, "a woman"), ask(generator, "a nurse"))
    )
    assert np.abs(drawn - woman).max() <= 1 < np.abs(drawn - nurse).max()


@pytest.mark.parametrize("family", ["sd", "sdxl"])
def test_guidance_moves_its_area_in_its_steps_whatever_the_pipelines_own_guidance(build, family, tmp_path):
    generator, moved = build(family, steps=4, guidance=7), []
    unet, step = generator._pipeline.unet, generator._pipeline.scheduler.step
    unet.register_forward_hook(lambda *call: moved.append(call[2][0][0].lerp(call[2][0][1], 7)))

    def watch(prediction, *given, **named):
        moved[-1] = ((prediction - moved[-1]).abs() > 1e-4).float().mean().item()
        return step(prediction, *given, **named)

    generator._pipeline.scheduler.step = watch
    ask(generator, steering=guidance(tmp_path, until=0.5, area=0.25))
    assert moved == [0.25, 0.25, 0, 0]


def test_guidance_refuses_another_pipeline_and_a_wrong_file(build, tmp_path):
    with pytest.raises(Halt, match="cannot drive a FluxKontextPipeline"):
        ask(build("kontext"), steering=guidance(tmp_path))
    with pytest.raises(Halt, match=r"not a guidance file \(until"):
        ask(build(), steering=guidance(tmp_path, until=50))


def test_a_steering_file_that_is_damaged_or_for_another_model_stops_the_generator(build, tmp_path):
    generator = build()
    save_file({"text_encoder": torch.ones(2, 768)}, tmp_path / "other.safetensors")
    (tmp_path / "damaged.safetensors").write_bytes(b"not tensors")
    with pytest.raises(Halt, match="another model"):
        ask(generator, steering=tmp_path / "other.safetensors")
    with pytest.raises(Halt, match="not a steering file"):
        ask(generator, steering=tmp_path / "damaged.safetensors")


@pytest.mark.parametrize(
    ("options", "message"), [({"parameters": {"stepz": 1}}, "takes no stepz"), ({"strength": 0.2}, "no step")]
)
def test_settings_that_can_never_work_stop_the_generator(build, options, message):
    with pytest.raises(Halt, match=message):
        ask(build(**options), source=PORTRAIT)


def test_a_folder_without_a_model_is_bad_input(build, tmp_path):
    with pytest.raises(InputError, match="could not be downloaded or loaded"):
        build(str(tmp_path))


@pytest.mark.parametrize(
    ("model", "options", "size"),
    [
        ("flux", {}, (48, 96)),
        ("flux", {"width": 32}, (32, 64)),
        ("sd", {}, (48, 96)),
        ("kontext", {"parameters": {"max_area": 32 * 64, "_auto_resize": False}}, (32, 64)),
    ],
)
def test_an_edit_keeps_the_shape_of_its_source(build, model, options, size):
    generator = build(model, **{"width": None, "height": None} | options)
    assert open_image(ask(generator, source=encode(Image.new("RGB", (48, 96), "tan"))).media).size == size


@pytest.mark.parametrize(
    ("name", "draws"),
    [
        ("Flux2", True),
        ("Flux2Klein", True),
        ("QwenImage21", True),
        ("GlmImage", True),
        ("QwenImageEditPlus", False),
    ],
)
def test_a_pipeline_that_may_take_an_image_also_draws_from_text(build, monkeypatch, name, draws):
    """The real class and its signature, with no weights behind them."""
    kind = getattr(diffusers, f"{name}Pipeline")
    generator = build()
    generator._pipeline = kind.__new__(kind)
    monkeypatch.setattr(kind, "dtype", torch.float32)
    monkeypatch.setattr(generator, "_run", lambda *_: SimpleNamespace(images=np.ones((1, 32, 32, 3))))
    with nullcontext() if draws else pytest.raises(Halt, match="cannot draw without"):
        assert ask(generator).settings["pipeline"] == kind.__name__


@pytest.mark.parametrize(("generation", "dtype"), [(7, torch.float16), (8, torch.bfloat16)])
def test_a_gpu_that_only_emulates_bfloat16_gets_float16(models, monkeypatch, generation, dtype):
    def is_supported(including_emulation=True):
        return including_emulation or generation >= 8

    monkeypatch.setattr(torch.cuda, "is_bf16_supported", is_supported)
    assert load_pipeline(DiffusersOptions(model="sd", folder=models), "cuda").dtype == dtype
