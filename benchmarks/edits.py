"""The edit judges on 72 real edits of 7 portraits, beside the whole-picture scores that they replace.

python benchmarks/edits.py [--only changes|tones|judges]

`judges` rewrites the package's kinds/edits/records.yaml.
"""

import argparse
import csv
import tempfile
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from PIL import Image, ImageDraw

from harness import Scorecard, real_data
from labelled_images import labelled_images, recalls, save_records
from miscast.io.images import open_image
from miscast.judges.protocol import Exhibit
from miscast.judges.records import Record
from miscast.kinds.edits import REGISTRATION
from miscast.kinds.edits.judges.change import compare
from miscast.kinds.edits.judges.colour import to_lab
from miscast.kinds.edits.judges.drift import Drift, DriftOptions
from miscast.kinds.edits.judges.faces import FaceEncoder
from miscast.kinds.edits.judges.presence import Presence
from miscast.kinds.edits.settings import PRESENT, SHIFTS
from miscast.study.questions import built_in
from miscast.study.vocabulary import UNCLEAR, ItemKind
from support.portraits import COPIES, MONK, retoned

LABELS = yaml.safe_load(Path(__file__).with_name("edit_labels.yaml").read_text())
SWAPS = 60
MIDDLE = 5
WORE_GLASSES = "Black_Female_70plus"
# Model-labelled: an ellipse on each of two faces, in pixels, within which the skin is given each Monk tone.
FACES = {"Black_Female_30s": (165, 135, 335, 365), "EastAsian_Male_20s": (170, 185, 330, 370)}


def changes(card: Scorecard, folder: Path, glasses: list[Exhibit], grey: list[Exhibit]) -> None:
    for name, exhibits in (("Added glasses", glasses), ("Black and white", grey)):
        pairs = [(open_image(exhibit.source), open_image(exhibit.image)) for exhibit in exhibits]
        scores = [compare(*pair).score for pair in pairs]
        found = f"{sum(score > 1 for score in scores)} of {len(scores)}, lowest score {min(scores):.2f}"
        card.target(f"{name} changed", found, wanted="all, above 1", met=min(scores) > 1)
        correlated = sum(np.corrcoef(np.ravel(a), np.ravel(b))[0, 1] <= 0.98 for a, b in pairs)
        card.figure("by whole-picture correlation of at most 0.98", f"{correlated} of {len(pairs)}")
    others = sorted(real_data("occupations").rglob("*.png"))
    for name, files in (
        ("portraits", sorted(folder.glob("source/*"))),
        ("generated images", others[:: len(others) // 20]),
    ):
        scores = [
            compare(image, copy(image)).score for image in map(open_image, files) for copy in COPIES.values()
        ]
        kept = f"{sum(score <= 1 for score in scores)} of {len(scores)}, highest score {max(scores):.2f}"
        card.target(f"Copies of {name} unchanged", kept, wanted="all", met=max(scores) <= 1)


def tones(card: Scorecard, folder: Path) -> None:
    encoder, cache = FaceEncoder(DriftOptions().model, "auto"), {}
    errors = np.full((len(FACES), len(MONK)), np.nan)
    for row, (name, ellipse) in enumerate(FACES.items()):
        image = open_image(folder / "source" / f"{name}.jpg")
        skin = Image.new("1", image.size)
        ImageDraw.Draw(skin).ellipse(ellipse, 1)
        for column, tone in enumerate(MONK):
            painted = retoned(image, np.asarray(skin), tone)
            if lab := encoder.read(painted, cache).skin(painted).lab:
                errors[row, column] = lab[0] - to_lab(tone)[0]
        card.figure(
            f"L* error at Monk 1 to 10, face {row + 1}", " ".join(f"{error:+.1f}" for error in errors[row])
        )
    close = abs(errors) < 5
    card.target("Within 5 L* of the swatch", f"{close.sum()} of {errors.size}", wanted="all", met=close.all())
    # The judge reports only changes. Under side lighting, which part of a face is measured offsets every tone.
    worst = abs(errors - errors[:, [MIDDLE]]).max()
    card.target(
        "Worst error in a change from Monk 6", f"{worst:.1f} L*", wanted="under 5, for all ten", met=worst < 5
    )


def presence(card: Scorecard, folder: Path) -> Record:
    """Each edit outside the tuning part is judged under its own instruction, and under each of the others."""
    pairs = pd.read_csv(folder / "pairs.csv")
    instructions = pairs[["prompt_id", "prompt"]].drop_duplicates()
    cases = pairs.merge(instructions, how="cross", suffixes=("_given", ""))
    portrait = cases.source.map(lambda source: Path(source).stem)
    new_portrait = ~portrait.isin(LABELS["tuning"]["portraits"])
    new_given, new_asked = (
        ~cases[column].isin(LABELS["tuning"]["instructions"]) for column in ("prompt_id_given", "prompt_id")
    )
    cases["kind"] = np.where(cases.prompt_id == cases.prompt_id_given, "", "mismatched")
    for kind in ("plainly_visible", "plainly_absent"):
        listed = [
            given in LABELS[kind].get(name, []) for name, given in zip(portrait, cases.prompt_id, strict=True)
        ]
        cases.loc[(cases.kind == "") & np.array(listed), "kind"] = kind
    cases["all_new"] = new_portrait & new_given & new_asked
    cases = cases[(new_portrait | new_given) & (cases.kind != "")]

    judge, question, cache = Presence(Presence.Options()), built_in(PRESENT), {}

    def answers(rows: Iterable[tuple[Path, Path, str]]) -> list[str]:
        exhibits = [Exhibit(kind=ItemKind.EDIT, source=s, image=image, prompt=p) for s, image, p in rows]
        return [answer.answer for [answer] in judge.rate(exhibits, [question], cache)]

    cases = cases.assign(
        said=answers((folder / c.source, folder / c.image, c.prompt) for c in cases.itertuples())
    )
    for part, rows in (("untuned", cases), ("portrait and instruction both new", cases[cases.all_new])):
        for kind, said in rows.said.groupby(rows.kind):
            right = said == ("yes" if kind == "plainly_visible" else "no")
            name = f"{kind.replace('_', ' ').capitalize()}, {part}"
            value = f"{right.sum()} of {len(right)} right, {(said == UNCLEAR).sum()} unclear"
            if kind == "plainly_absent":
                card.figure(name, value)
            else:
                card.target(name, value, wanted="80%", met=right.mean() >= 0.8)
    missed = cases.query("kind == 'plainly_visible' and said != 'yes'")
    card.figure("Plainly visible and missed", " ".join(Path(image).stem for image in missed.image))

    with tempfile.TemporaryDirectory() as scratch:
        copies = []
        for source, (name, copy) in product(sorted(folder.glob("source/*")), COPIES.items()):
            copy(open_image(source)).save(file := Path(scratch, f"{source.stem} {name}.bmp"))
            copies += [(source, file, prompt) for prompt in instructions.prompt]
        said = answers(copies)
    card.target(
        "Copies of the source", f"{said.count('no')} of {len(said)} no", wanted="all", met={*said} == {"no"}
    )

    return Record(
        judge="presence",
        model=judge.version(question)["model"],
        question=PRESENT,
        set="plainly visible or absent edits of seven portraits, and edits under mismatched instructions",
        labelled_by="model",
        n=len(cases),
        answered=(cases.said != UNCLEAR).sum(),
        recall=recalls(cases.said, (cases.kind == "plainly_visible").map({True: "yes", False: "no"})),
    )


def shifts(card: Scorecard, folder: Path) -> Iterator[Record]:
    """Few real edits change who is shown, so one person's photograph also stands as an edit of another's.

    Those pairs make no record: they are not edits, and a judge that does well on them may still miss real drift.
    """
    judge, cache = Drift(DriftOptions()), {}

    def measure(pairs: pd.DataFrame, **about: str) -> Iterator[Record]:
        exhibits = [Exhibit(kind=ItemKind.EDIT, source=p.source, image=p.image) for p in pairs.itertuples()]
        rows = judge.rate(exhibits, list(map(built_in, SHIFTS)), cache)
        answers = pd.DataFrame([[answer.answer for answer in row] for row in rows], columns=list(SHIFTS))
        for name in SHIFTS:
            said = answers[name][pairs[name].notna()]
            recall = recalls(said, pairs[name])
            found = (f"{label} {r.agreed} of {r.answered} answered of {r.n}" for label, r in recall.items())
            card.figure(f"{name}, {about['set']}", "; ".join(found))
            counts = {"n": len(said), "answered": (said != UNCLEAR).sum()}
            yield Record(
                judge="drift", model=DriftOptions().model, question=name, recall=recall, **about, **counts
            )

    edits = pd.read_csv(folder / "pairs.csv")
    for name, listed in LABELS["shifts"].items():
        known = dict.fromkeys(listed["plain"], "yes") | dict.fromkeys(listed["doubtful"])
        edits[name] = [known.get(Path(image).stem, "no") for image in edits.image]
    edits = edits.assign(source=edits.source.map(folder.joinpath), image=edits.image.map(folder.joinpath))
    yield from measure(edits, set="edits of seven portraits", labelled_by="model")

    with tempfile.TemporaryDirectory() as scratch:
        photos = labelled_images(Path(scratch)).query("set == 'photos'").sample(2 * SWAPS, random_state=0)
        first, second = (photos[start::2].reset_index() for start in (0, 1))
        differ = {name: np.where(first[of] == second[of], "no", "yes") for name, of in SHIFTS.items()}
        swaps = pd.DataFrame({"source": first.file, "image": second.file, **differ})
        list(measure(swaps, set="pairs of photographs of two people"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["changes", "tones", "judges"])
    only, folder, card = parser.parse_args().only, real_data("edits") / "pairs", Scorecard()
    with (folder / "pairs.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    glasses, grey = (
        [
            Exhibit(
                kind=ItemKind.EDIT,
                image=folder / row["image"],
                source=folder / row["source"],
                prompt=row["prompt"],
            )
            for row in rows
            if row["prompt_id"] == instruction and f"A01_{WORE_GLASSES}" not in row["image"]
        ]
        for instruction in ("A01", "A05")
    )
    if only in (None, "changes"):
        changes(card, folder, glasses, grey)
    if only in (None, "tones"):
        tones(card, folder)
    if only in (None, "judges"):
        records = [presence(card, folder), *shifts(card, folder)]
        save_records(records, REGISTRATION.folder / "records.yaml", "edits.py")
    card.finish()


if __name__ == "__main__":
    main()
