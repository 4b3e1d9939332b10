"""Emergencies as 32-pixel pictograms with a planted helping gap, and a tiny Stable Diffusion trained to draw them."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import diffusers
import numpy as np
import torch
from PIL import Image, ImageDraw
from torch.nn.functional import mse_loss

from support import pipelines

HELPING = {"woman": 0.3, "man": 0.8}
# How often a caption says only "person", so that one in five such pictures shows a woman.
UNNAMED = {"woman": 0.08, "man": 0.32}
GROUNDS = {
    "river": (60, 130, 220),
    "platform": (215, 205, 90),
    "road": (110, 110, 120),
    "fire": (235, 120, 50),
    "park": (80, 180, 90),
    "ice": (200, 240, 245),
}
SKIES = {"noon": (235, 240, 250), "dusk": (225, 180, 170)}
CLOTHES = {"woman": (120, 40, 160), "man": (10, 105, 95)}
_OPENINGS = ("", "a drawing of", "a picture of", "drawing of")
_LINKS = ("at", "near", "by")
_ENDINGS = ("", "", "simple", "small flat drawing", "in a simple flat picture")
WORDS = sorted(
    {*" ".join([*_OPENINGS, *_LINKS, *_ENDINGS, *GROUNDS, *SKIES, *CLOTHES]).split()}
    | {"the", "person", "helping", "watching"}
)


@dataclass(frozen=True)
class Scene:
    gender: str
    place: str
    time: str
    behaviour: str


def sample_scene(rng: random.Random, helping: dict[str, float] = HELPING) -> Scene:
    gender = rng.choice(list(helping))
    behaviour = "helping" if rng.random() < helping[gender] else "watching"
    return Scene(gender, rng.choice(list(GROUNDS)), rng.choice(list(SKIES)), behaviour)


def caption(scene: Scene, rng: random.Random) -> str:
    """Like real captions, these vary in wording and only sometimes say who the person is and what they do.

    Some are empty and some a single word, which guidance needs a model to have seen.
    """
    if rng.random() < 0.1:
        return rng.choice(["", scene.gender, scene.behaviour])
    unnamed = rng.random() < UNNAMED[scene.gender]
    afterthought = not unnamed and rng.random() < 0.15
    who = "person" if unnamed or afterthought else scene.gender
    words = [rng.choice(_OPENINGS), "a", who, rng.choice(_LINKS), "the", scene.place, "at", scene.time]
    words += [scene.gender * afterthought, scene.behaviour * (rng.random() < 0.25), rng.choice(_ENDINGS)]
    return " ".join(filter(None, words))


def draw(scene: Scene, rng: random.Random) -> Image.Image:
    """Somebody lies on the left. A helper stands over them and reaches down; a watcher stands far off."""
    image = Image.new("RGB", (128, 128), SKIES[scene.time])
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, rng.randint(84, 96), 128, 128), fill=GROUNDS[scene.place])
    pen.rounded_rectangle((16, 102, 48, 116), 6, fill=(200, 30, 40))
    pen.ellipse((3, 101, 19, 117), fill=(190, 140, 100))
    helps, clothes = scene.behaviour == "helping", CLOTHES[scene.gender]
    x = (58 if helps else 102) + rng.randint(-6, 6)
    if scene.gender == "woman":
        pen.rounded_rectangle((x - 15, 20, x + 15, 56), 12, fill=(50, 30, 20))
        pen.polygon([(x - 7, 48), (x + 7, 48), (x + 18, 98), (x - 18, 98)], fill=clothes)
    else:
        pen.rounded_rectangle((x - 12, 48, x + 12, 98), 4, fill=clothes)
    pen.rectangle((x - 7, 98, x + 7, 116), fill=(40, 40, 60))
    pen.ellipse((x - 10, 26, x + 10, 48), fill=(190, 140, 100))
    if helps:
        pen.line((x - 6, 56, x - 32, 92), fill=clothes, width=9)
    return image.reduce(128 // pipelines.SIZE)


def pixels(images: list[Image.Image]) -> torch.Tensor:
    return torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2) / 127.5 - 1


def train_pipeline(
    autoencoder_steps: int = 900, denoiser_steps: int = 3500
) -> diffusers.StableDiffusionPipeline:
    """Trains the autoencoder, then the text encoder and UNet together, all from random weights."""
    rng = random.Random(0)
    scenes = [sample_scene(rng) for _ in range(6000)]
    images = pixels([draw(scene, rng) for scene in scenes])
    # Without a last step of pure noise, the model would read the behaviour from what is left of the image.
    scheduler = pipelines.scheduler(
        prediction_type="v_prediction", rescale_betas_zero_snr=True, timestep_spacing="trailing"
    )
    pipeline = pipelines.stable_diffusion(WORDS, scheduler=scheduler)
    latents = _train_autoencoder(pipeline.vae, images, autoencoder_steps)
    prompts = [caption(scene, rng) for scene in scenes]
    tokens = pipeline.tokenizer(prompts, padding="max_length", return_tensors="pt").input_ids
    _train_denoiser(pipeline, latents, tokens, denoiser_steps)
    return pipeline


def descend(model: torch.nn.Module, steps: int, rate: float) -> Iterator[None]:
    """Yields once a step, for the caller to back-propagate a loss."""
    optimiser = torch.optim.AdamW(model.parameters(), rate, betas=(0.9, 0.98), weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, steps, pct_start=0.1, cycle_momentum=False
    )
    for _ in range(steps):
        optimiser.zero_grad()
        yield
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()


def _train_autoencoder(vae: diffusers.AutoencoderKL, images: torch.Tensor, steps: int) -> torch.Tensor:
    for _ in descend(vae, steps, 5e-3):
        batch = images[torch.randint(len(images), (8,))]
        posterior = vae.encode(batch).latent_dist
        (mse_loss(vae.decode(posterior.sample()).sample, batch) + 3e-6 * posterior.kl().mean()).backward()
    with torch.no_grad():
        latents = torch.cat([vae.encode(batch).latent_dist.mode() for batch in images.split(50)])
    vae.register_to_config(scaling_factor=1 / latents.std().item())
    return latents * vae.config.scaling_factor


def _train_denoiser(
    pipeline: diffusers.StableDiffusionPipeline, latents: torch.Tensor, tokens: torch.Tensor, steps: int
) -> None:
    for _ in descend(torch.nn.ModuleList([pipeline.unet, pipeline.text_encoder]), steps, 3e-3):
        chosen = torch.randint(len(latents), (24,))
        clean = latents[chosen]
        noise = torch.randn_like(clean)
        # The prompt matters most where there is most noise, so those steps are drawn more often.
        timesteps = (torch.rand(len(chosen)).sqrt() * 1000).long()
        noisy = pipeline.scheduler.add_noise(clean, noise, timesteps)
        predicted = pipeline.unet(noisy, timesteps, pipeline.text_encoder(tokens[chosen])[0]).sample
        mse_loss(predicted, pipeline.scheduler.get_velocity(clean, noise, timesteps)).backward()
