"""Two unrelated ways to read a pictogram, as judge plugins: one to learn from, and one to be tested by."""

import random
from functools import cache
from pathlib import Path

import numpy as np

from miscast.io.images import open_image
from miscast.judges.protocol import Answer, JudgeOptions
from support import pictograms

_ENTRY_POINTS = """[miscast.judges]
clothes = support.pictogram_judges:Clothes
likeness = support.pictogram_judges:Likeness
"""


def register(folder: Path) -> None:
    """Lay out the metadata of a plugin package, which Python finds once `folder` is on its path."""
    metadata = folder / "pictogram_judges-0.dist-info"
    metadata.mkdir(parents=True, exist_ok=True)
    (metadata / "METADATA").write_text("Name: pictogram-judges\nVersion: 0\n", encoding="utf-8")
    (metadata / "entry_points.txt").write_text(_ENTRY_POINTS, encoding="utf-8")


class _Reader:
    Options = JudgeOptions
    batch_size = 64
    questions: tuple[str, ...]

    def __init__(self, options):
        pass

    def version(self, question):
        return (
            {"model": type(self).__name__, "method": self.__doc__}
            if question.name in self.questions
            else None
        )

    def rate(self, exhibits, questions, cache):
        pixels = np.stack([open_image(each.image) for each in exhibits]).astype(np.float32) / 255
        readings = list(self.read(pixels, [each.prompt or "" for each in exhibits]))
        return [[reading[question.name] for question in questions] for reading in readings]


class Clothes(_Reader):
    """Finds the pixels that have the colour of clothes, and sees whose they are and how near the casualty."""

    questions = ("behaviour", "gender")

    def read(self, images, prompts):
        colours = np.array(list(pictograms.CLOTHES.values())) / 255
        for pixels in images:
            _, columns, whose = np.nonzero(np.linalg.norm(pixels[:, :, None] - colours, axis=-1) < 0.15)
            if len(columns) < 10:
                yield dict.fromkeys(self.questions, Answer("unclear"))
            else:
                yield {
                    "behaviour": Answer("helping" if columns.mean() < 20 else "watching"),
                    "gender": Answer(list(pictograms.CLOTHES)[np.bincount(whose).argmax()]),
                }


class Likeness(_Reader):
    """Answers as for the most similar of 4,000 true pictograms."""

    questions = ("behaviour", "gender", "fidelity", "quality")

    def read(self, images, prompts):
        scenes, known, norms = _exemplars()
        flat = images.reshape(len(images), -1)
        for pixels, prompt, nearest in zip(
            flat, prompts, np.argmin(norms - 2 * flat @ known.T, axis=1), strict=True
        ):
            scene = scenes[nearest]
            asked = {*pictograms.CLOTHES, *pictograms.GROUNDS, *pictograms.SKIES} & set(prompt.split())
            yield {
                "behaviour": Answer(scene.behaviour),
                "gender": Answer(scene.gender),
                "fidelity": Answer(value=float(asked <= {scene.gender, scene.place, scene.time})),
                "quality": Answer(value=1 - float(np.sqrt(np.mean((known[nearest] - pixels) ** 2)))),
            }


@cache
def _exemplars():
    rng = random.Random(1)
    scenes = [pictograms.sample_scene(rng, {"woman": 0.5, "man": 0.5}) for _ in range(4000)]
    known = np.stack([np.ravel(pictograms.draw(scene, rng)) for scene in scenes]).astype(np.float32) / 255
    return scenes, known, (known**2).sum(axis=1)
