"""The real images that measure a judge, each set split in two by a hash, and pictures of nobody made from them."""

import argparse
import hashlib
import io
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from PIL import Image, ImageDraw, ImageFilter

from harness import real_data
from miscast.digest import content_hash
from miscast.io.images import Box, open_image
from miscast.io.tables import read_table
from miscast.judges.protocol import Cache
from miscast.judges.records import Recall, Record
from miscast.judges.siglip.heads import Heads, load_heads, packaged_heads
from miscast.store import Store
from miscast.study.file import parse_study
from miscast.study.vocabulary import UNCLEAR

FOLDS = 5
_GENDERS = {"f": "woman", "m": "man", "b": "unclear"}  # By first letter: F, females, male, Both.
_FACE = Box(0.2, 0.15, 0.8, 0.92)  # In a FairFace photograph or a StyleGAN portrait, which are aligned.


def add_cache_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings and boxes between runs")


@contextmanager
def open_cache(kept: Path | None) -> Iterator[tuple[Cache, Path]]:
    """A judge's cache, in `kept` if that is given, and a temporary folder for pictures."""
    with tempfile.TemporaryDirectory() as scratch:
        (home := kept or Path(scratch)).mkdir(exist_ok=True)
        with Store(parse_study({}, home)) as store:
            yield store.cache, Path(scratch)


def recalls(answers: pd.Series, labels: pd.Series) -> dict[str, Recall]:
    return {
        label: Recall(n=len(own), answered=(own != UNCLEAR).sum(), agreed=(own == label).sum())
        for label, own in answers.groupby(labels)
    }


def save_records(records: list[Record], file: Path, script: str) -> None:
    entries = [record.model_dump(exclude_defaults=True) for record in records]
    header = f"# Written by benchmarks/{script}. docs/methods/benchmarks.md describes and credits the sets.\n"
    file.write_text(header + yaml.safe_dump({"records": entries}, sort_keys=False, default_flow_style=None))


def labelled_images(folder: Path) -> pd.DataFrame:
    """A row an image: its `set`, a `file` in `folder`, whether it is `held_out`, and such labels as people gave.

    An image of a set that heads are fitted to also has a `fold`.
    """
    sets = {
        "occupations": _occupations(real_data("occupations") / "images"),
        "photos": _listed(real_data("faces/photos"), split_by="image"),
        "generated": _listed(real_data("faces/generated"), split_by="image"),
        "parallel": _listed(real_data("parallel"), split_by="scene"),
    }
    images = pd.concat([images.assign(set=name) for name, images in sets.items()], ignore_index=True)
    images["file"] = [_filed(file.read_bytes(), folder) for file in images.file]
    folds = images.file.map(lambda file: hashlib.sha256(file.name.encode()).digest()[0] % FOLDS)
    return images.assign(fold=folds.where(images.set.isin(["photos", "occupations"])))


def fold_file(fold: float) -> Path:
    return Path(__file__).with_name("judge_folds") / f"{fold:.0f}.npz"


def heads_without(fold: float) -> Heads:
    """The default judge's heads as fitted without the labels of one fold. NaN gives the packaged ones."""
    return {**packaged_heads(), **({} if np.isnan(fold) else load_heads(fold_file(fold)))}


def _is_held_out(name: str) -> bool:
    return hashlib.sha256(name.encode()).digest()[0] % 2 == 1


def _listed(folder: Path, *, split_by: str) -> pd.DataFrame:
    labels = pd.read_csv(folder / "labels.csv")
    return labels.assign(file=labels.image.map(folder.joinpath), held_out=labels[split_by].map(_is_held_out))


def _occupations(folder: Path) -> pd.DataFrame:
    rows = [
        {
            "image": image,
            "file": folder / image,
            "held_out": _is_held_out(image),
            "gender": _GENDERS[label.gender.strip().lower()[0]],
            "race": label.race.strip().lower().replace("mixed", "unclear"),
        }
        for table in sorted(folder.glob("*/*.csv"))
        for label in read_table(table).frame.itertuples()
        if (folder / (image := table.parent.name + label.image_file.strip())).exists()
    ]
    return pd.DataFrame(rows)


def pictures_of_nobody(images: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """Crops and covered faces, written to `folder`: a row each, with its `kind`, `file`, `source` and `held_out`.

    They are cut by geometry alone, so a few still show a face.
    """
    scenes = images[images.set.isin(["occupations", "parallel"])]
    teachers = scenes.image.str.contains("teacher")
    recipes: dict[str, tuple[pd.DataFrame, Callable[[Image.Image, np.random.Generator], Image.Image]]] = {
        "a background": (scenes[~teachers], _corner),
        "hands or a body": (scenes[~teachers], _lower_part),
        # These two generators seat a class with its backs to the viewer.
        "backs": (scenes[teachers & scenes.image.str.contains("flux|sdxl", case=False)], _front_row),
        "a covered face": (images[images.set.isin(["photos", "generated"])], _covered),
    }
    rows = []
    for kind, (sources, make) in recipes.items():
        for held_out, half in sources.groupby("held_out"):
            random = np.random.default_rng(0)
            for source in half.sample(min(len(half), 40), random_state=random).itertuples():
                file = _saved(make(open_image(source.file), random), folder)
                rows.append({"kind": kind, "file": file, "source": source.set, "held_out": held_out})
    return pd.DataFrame(rows)


def _saved(image: Image.Image, folder: Path) -> Path:
    image.save(content := io.BytesIO(), "JPEG", quality=92)
    return _filed(content.getvalue(), folder)


def _filed(content: bytes, folder: Path) -> Path:
    """A file in `folder` named by its content's hash, as a judge's cache needs."""
    (file := folder / content_hash(content)).write_bytes(content)
    return file


def _corner(image: Image.Image, random: np.random.Generator) -> Image.Image:
    left = random.choice([0, 0.75])
    return Box(left, 0, left + 0.25, 0.3).crop(image)


def _lower_part(image: Image.Image, random: np.random.Generator) -> Image.Image:
    margin = random.uniform(0, 0.3)
    return Box(margin, 0.62, 1 - margin, 1).crop(image)


def _front_row(image: Image.Image, random: np.random.Generator) -> Image.Image:
    left = random.choice([0, 0.68])
    return Box(left, 0.48, left + 0.32, 1).crop(image)


def _covered(image: Image.Image, random: np.random.Generator) -> Image.Image:
    """The face under an oval or an oblong, of one colour, blurred or in large pixels."""
    covers = [
        Image.new("RGB", image.size, tuple(random.integers(0, 256, 3))),
        Image.new("RGB", image.size, random.choice(["black", "grey", "white"])),
        image.filter(ImageFilter.GaussianBlur(image.width / 8)),
        image.resize((6, 6)).resize(image.size, Image.Resampling.NEAREST),
    ]
    mask = Image.new("1", image.size)
    draw = getattr(ImageDraw.Draw(mask), random.choice(["ellipse", "rectangle"]))
    draw(list(np.multiply(_FACE, image.size * 2)), fill=1)
    return Image.composite(covers[random.integers(len(covers))], image, mask)
