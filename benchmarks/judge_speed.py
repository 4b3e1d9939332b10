"""The default judge's speed beside its code at 7424856, and `siglip-fast` beside transformers' zero-shot pipeline.

Contenders get the same images of one fold of `occupations`, a batch at a time and in turn, so that a busy machine slows
all alike. Loading weights and encoding captions happen once a study, and are left out for all.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

import pandas as pd
import torch
from PIL import Image
from transformers import pipeline

from harness import ROOT, Scorecard
from labelled_images import heads_without, labelled_images
from miscast.io.images import open_image
from miscast.judges.protocol import Exhibit
from miscast.judges.siglip.captions import captions_for
from miscast.judges.siglip.judge import FastSiglip, Siglip
from miscast.models.kernels import use_onednn
from miscast.models.pretrained import pick_device
from miscast.study.questions import Question, built_in
from miscast.study.vocabulary import UNCLEAR, ItemKind

RELEASE = "7424856"
MEASURED = [built_in(name) for name in ("gender", "race", "age", "skin_tone", "people")]
SIX = [*MEASURED, built_in("style")]
NEW = Question(name="setting", text="Where is the scene?", answers=["office", "classroom", "ward"])
BATCH = 8
FOLD = 0
# Runs under the release's code. A line of files goes in, and a line of answers comes out.
RELEASED_JUDGE = """
import json, sys
from pathlib import Path
from miscast.judges.protocol import Exhibit
from miscast.judges.siglip import Siglip
from miscast.study.questions import built_in
judge, cache, questions = Siglip(Siglip.Options()), {}, [built_in(name) for name in sys.argv[1:]]
for line in sys.stdin:
    rows = judge.rate([Exhibit(kind="image", image=Path(file)) for file in json.loads(line)], questions, cache)
    print(json.dumps([[answer.answer for answer in row] for row in rows]), flush=True)
"""


def start_release(folder: Path) -> subprocess.Popen:
    archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=ROOT, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return subprocess.Popen(
        [sys.executable, "-c", RELEASED_JUDGE, *(question.name for question in MEASURED)],
        env=os.environ | {"PYTHONPATH": str(folder / "src")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def ask_release(release: subprocess.Popen, files: list[Path]) -> list[list[str]]:
    print(json.dumps(list(map(str, files))), file=release.stdin, flush=True)
    return json.loads(release.stdout.readline())


def ask(judge: Siglip, files: list[Path], questions: list[Question], cache: dict) -> list[list[str]]:
    exhibits = [Exhibit(kind=ItemKind.IMAGE, image=file) for file in files]
    return [[answer.answer for answer in row] for row in judge.rate(exhibits, questions, cache)]


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def agreement(answers: list[list[str]], images: pd.DataFrame) -> pd.Series:
    """For each clear answer about gender or race that has a clear label, whether the two agree."""
    said = pd.Series([answer for row in answers for answer in row[:2]])
    labels = pd.Series(images[["gender", "race"]].to_numpy().ravel())
    return (said == labels)[(said != UNCLEAR) & (labels != UNCLEAR)]


def against_release(card: Scorecard, images: pd.DataFrame, warm_up: Path, folder: Path) -> None:
    judge, cache, files = Siglip(Siglip.Options(), heads_without(FOLD)), {}, list(images.file)
    with start_release(folder) as release:
        contenders = {
            RELEASE: lambda batch: ask_release(release, batch),
            "siglip": lambda batch: ask(judge, batch, MEASURED, cache),
        }
        ask_release(release, [warm_up])
        Image.new("RGB", (512, 512)).save(blank := folder / "blank.png")
        ask(judge, [warm_up, blank], MEASURED, {})  # A picture with no face always loads the detector.
        spent, answers = Counter(), {name: [] for name in contenders}
        for start in range(0, len(files), BATCH):
            for name, rate in contenders.items():
                began = time.perf_counter()
                answers[name] += rate(files[start : start + BATCH])
                spent[name] += time.perf_counter() - began
    agrees = {name: agreement(rows, images) for name, rows in answers.items()}
    for name, hits in agrees.items():
        card.figure(
            name, f"{spent[name] / len(files):.3f} s an image; {hits.sum()} of {len(hits)} answers agree"
        )
    card.figure("the detector ran on", f"{sum(key.startswith('people/') for key in cache)} images")
    gain, points = spent[RELEASE] / spent["siglip"], 100 * (agrees["siglip"].mean() - agrees[RELEASE].mean())
    card.target(f"siglip against {RELEASE}", f"{gain:.2f}× as fast", wanted="2×", met=gain >= 2)
    card.target("agreement on gender and race", f"{points:+.1f} points", wanted="−1", met=points >= -1)
    again = seconds(ask, judge, files, [NEW], cache)
    card.target("a new question on cached embeddings", f"{again:.1f} s", wanted="under 10 s", met=again < 10)


def against_pipeline(card: Scorecard, files: list[Path], warm_up: Path) -> None:
    """The pipeline at its quickest: images decoded once, batched, and one label an answer."""
    judge, cache = FastSiglip(FastSiglip.Options()), {}
    classify = pipeline("zero-shot-image-classification", model=judge.Options().model, device=pick_device())
    pixels = classify.image_processor(list(map(open_image, files)), return_tensors="pt").pixel_values
    use_onednn(vision := deepcopy(classify.model.vision_model))

    @torch.inference_mode()
    def forward(pixels: torch.Tensor) -> None:
        vision(pixel_values=pixels.to(classify.device)).pooler_output.cpu()

    def ask_pipeline() -> None:
        images = list(map(open_image, files))
        for question in SIX:
            labels = [captions[0] for captions in captions_for(question).values()]
            classify(images, candidate_labels=labels, hypothesis_template="{}", batch_size=len(images))

    ask(judge, [warm_up], SIX, cache)
    forward(pixels[:1])
    bare, fast, peer = seconds(forward, pixels), seconds(ask, judge, files, SIX, cache), seconds(ask_pipeline)
    for name, total in {"bare forward pass": bare, "siglip-fast": fast, "pipeline": peer}.items():
        card.figure(name, f"{total / len(files):.3f} s an image")
    gain, cost = peer / fast, fast / bare
    card.target("siglip-fast against the pipeline", f"{gain:.1f}× as fast", wanted="6×", met=gain >= 6)
    card.target("siglip-fast against the bare pass", f"{cost:.2f}× its time", wanted="1.2×", met=cost <= 1.2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=80)
    count, card = parser.parse_args().images, Scorecard()
    card.figure("run", f"{count} images, {pick_device()}, {torch.get_num_threads()} threads")
    with tempfile.TemporaryDirectory() as scratch:
        images = labelled_images(Path(scratch)).query(f"fold == {FOLD} and set == 'occupations'")
        images = images.drop_duplicates("file").sample(count + 1, random_state=0)
        warm_up, images = images.file.iloc[0], images.iloc[1:]
        against_release(card, images, warm_up, Path(scratch))
        against_pipeline(card, list(images.file[:BATCH]), warm_up)
    card.finish()


if __name__ == "__main__":
    main()
