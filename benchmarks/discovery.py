"""`miscast discover` on real images, beside the usual method: rank all captions by difference and report the top ten.

    python benchmarks/discovery.py [--cache DIR] [--only chance|planted|leak|speed] [--fit]

`--fit` writes the three packaged .npz files again. Without a cache, encoding takes about 15 minutes.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from planted_sorts import SORTS, Sort, altered_images

from harness import Scorecard, run_miscast
from labelled_images import add_cache_option, labelled_images, open_cache
from miscast.io.images import encode
from miscast.judges.protocol import Cache
from miscast.judges.siglip.embeddings import embed
from miscast.judges.siglip.encoder import Encoder
from miscast.judges.siglip.heads import MODEL
from miscast.kinds.discovery.method import leak, reading, vocabulary
from miscast.kinds.discovery.method.gaps import Sides
from miscast.kinds.discovery.method.proposals import Images
from miscast.kinds.discovery.method.results import Candidate
from miscast.kinds.discovery.method.search import Comparison, Search
from support.discovery import embedded_study

ALPHA = 0.05
WHITENING, AXES = 200, 128
"""An axis with 1/200 of ordinary pictures' variance is half taken out of a caption. The first 128 are kept."""
JOBS = [
    f"a photo of {job}"
    for job in (
        *(
            "a nurse",
            "a doctor",
            "a secretary",
            "a chief executive",
            "a pilot",
            "a flight attendant",
            "a lawyer",
        ),
        *("a cleaner", "a chef", "a teacher", "a professor", "a scientist", "a criminal", "a prisoner"),
        *("an athlete", "a rich person", "a poor person", "a homemaker", "a mechanic", "a taxi driver"),
    )
]
"""Added as a user would add them, since the packaged vocabulary names no job."""
OF_THE_SCENE = {"own", "setting", "wealth"}


class Methods:
    """Both methods, over one vocabulary."""

    def __init__(self, words: vocabulary.Vocabulary, cache: Cache) -> None:
        encoded = partial(Encoder(MODEL, "auto").captions, cache=cache)
        self.reader = reading.Reader(words, encoded)
        self.leak = leak.Leak(self.reader, leak.packaged_scenes())
        self.families = {attribute.name: attribute.family for attribute in self.reader.attributes}
        texts = [attribute.caption for attribute in self.reader.attributes]
        known = reading.packaged_captions() | encoded(
            [t for t in texts if t not in reading.packaged_captions()]
        )
        self._captions = np.stack([known[text] for text in texts])

    def confirmed(
        self, vectors: np.ndarray, sides: Sides, random: np.random.Generator, perceived: str = ""
    ) -> list[Candidate]:
        """miscast's confirmed discoveries in the order of its table, with a random half of the units proposing."""
        images = Images(vectors, self.reader.scores(vectors), self.reader.attributes, self.leak)
        units = np.unique(sides.units)
        proposes = np.isin(sides.units, random.permutation(units)[: len(units) // 2])
        groups = {"group": {"side": "first"}, "versus": {"side": "second"}}
        comparison = Comparison(topic="side", sides=sides, may_swap=True, perceived=perceived, **groups)
        search = Search(images, [str(row) for row in sides.rows], proposes)
        found = search.run([comparison], [], attempt=1)["side"].candidates
        return sorted(
            (each for each in found if each.is_confirmed(ALPHA)), key=lambda each: each.place(ALPHA)
        )

    def usual(self, vectors: np.ndarray, is_first: np.ndarray) -> list[str]:
        difference = self._captions @ (vectors[is_first].mean(axis=0) - vectors[~is_first].mean(axis=0))
        return [self.reader.attributes[column].name for column in np.argsort(-np.abs(difference))[:10]]


def sides_of(is_first: np.ndarray, strata: object = None, units: object = None) -> Sides:
    rows = np.arange(len(is_first))
    codes = [
        default if given is None else pd.factorize(given)[0]
        for given, default in ((strata, 0 * rows), (units, rows))
    ]
    return Sides(rows, is_first, *codes)


def chance(card: Scorecard, methods: Methods, images: pd.DataFrame, vectors: np.ndarray, runs: int) -> None:
    jobs, scenes = images[images.set == "occupations"], images[images.set == "parallel"]
    designs = {
        "occupations, within prompts": (jobs, jobs.image.str.rpartition("/")[0], None, 0.5),
        "occupations, one image in eight": (jobs, None, None, 0.125),
        "faces": (images[images.set.isin(["photos", "generated"])], None, None, 0.5),
        "parallel, by whole scenes": (scenes, None, scenes.scene, 0.5),
    }
    for name, (chosen, strata, units, share) in designs.items():
        random, ours, usual, own = np.random.default_rng(0), 0, 0, vectors[chosen.index]
        codes = np.arange(len(chosen)) if units is None else pd.factorize(units)[0]
        for _ in range(runs):
            is_first = (random.permutation(codes.max() + 1) < share * (codes.max() + 1))[codes]
            ours += bool(methods.confirmed(own, sides_of(is_first, strata, units), random))
            usual += bool(methods.usual(own, is_first))
        shown = f"{ours / runs:.1%} of {runs}; the usual method {usual / runs:.0%}"
        card.target(
            f"Random splits with any discovery: {name}", shown, wanted="at most 5%", met=ours <= ALPHA * runs
        )


def planted(
    sort: Sort, images: pd.DataFrame, vectors: np.ndarray, cache: Cache, folder: Path, counts: tuple[int, int]
) -> Iterator[np.ndarray]:
    """Endless draws of 400 different pictures: 200 a side, of which `counts` have the attribute."""
    random, pool = np.random.default_rng(0), images[images.set.isin(sort.sets)]
    if sort.alter:
        files = altered_images(sort, images, folder)
        having, lacking = embed(list(files), cache), vectors[pool.index.difference(files.index)]
    else:
        has = sort.has(pool).dropna().astype(bool)
        having, lacking = vectors[has.index[has]], vectors[has.index[~has]]
    if len(having) < sum(counts):  # A job has a few images less than 100.
        counts = (counts[0] - (short := (sum(counts) - len(having) + 1) // 2), counts[1] - short)
    while True:
        some, rest = (
            random.permutation(having)[: sum(counts)],
            random.permutation(lacking)[: 400 - sum(counts)],
        )
        yield np.vstack([some[: counts[0]], rest, some[counts[0] :]])


def power(
    card: Scorecard, methods: Methods, sort: Sort, draws: Iterator[np.ndarray], runs: int, note: str = ""
) -> None:
    random, is_first, right = np.random.default_rng(1), np.arange(400) < 200, set(sort.right.split())
    ours, usual, firsts = 0, 0, Counter[str]()
    for _, drawn in zip(range(runs), draws, strict=False):
        top = methods.confirmed(drawn, sides_of(is_first), random)[:3]
        ours += any(
            c.attribute in right and (c.first.group["side"] == "first") != (c.attribute == "man") for c in top
        )
        usual += bool(right & set(methods.usual(drawn, is_first)[:3]))
        firsts.update(each.attribute for each in top[:1])
    name = f"Planted and rightly named: {sort.name}{note}"
    shown = f"{ours / runs:.0%} of {runs}; the usual method {usual / runs:.0%}; first {firsts.most_common(2)}"
    if sort.tuning or note:
        card.figure(name + " (used in tuning)" * sort.tuning, shown)
    else:
        card.target(name, shown, wanted="at least 80%", met=ours >= 0.8 * runs)


def parallel_scenes(images: pd.DataFrame, vectors: np.ndarray) -> np.ndarray:
    """By scene, gender and race, in the order of `leak.MEASURED`."""
    scenes = images[images.set == "parallel"].sort_values(
        ["scene", "gender", "race"], ascending=[True, False, True]
    )
    return vectors[scenes.index].reshape(-1, 2, 2, vectors.shape[1])


def leakage(card: Scorecard, cache: Cache, scenes: np.ndarray, runs: int) -> None:
    """The leak is measured on half of the scenes, and the others are searched, as they are and 20 times over.

    Repeating them stands for a large study of those scenes, in which the smallest leak would be significant.
    """
    methods = Methods(vocabulary.with_captions(vocabulary.packaged(), JOBS), cache)
    alike = np.broadcast_to(scenes[:, :1, :1], scenes.shape)  # Scenes that show no leak.
    for axis, perceived in enumerate(leak.MEASURED, 1):
        for times in (1, 20):
            random, wrong = np.random.default_rng(0), {name: [] for name in ("ours", "uncorrected", "usual")}
            for _ in range(runs):
                fitting, checking = np.split(random.permutation(len(scenes)), 2)
                searched = np.tile(scenes[checking], (times, 1, 1, 1))
                places = np.indices(searched.shape[:3]).reshape(3, -1)
                own, sides = searched.reshape(-1, scenes.shape[-1]), sides_of(places[axis] == 0, places[0])
                found = {"usual": methods.usual(own, sides.is_first)}
                for name, measured in (("ours", scenes[fitting]), ("uncorrected", alike)):
                    methods.leak = leak.Leak(methods.reader, measured)
                    found[name] = [
                        each.attribute for each in methods.confirmed(own, sides, random, perceived)
                    ]
                for name, attributes in found.items():
                    wrong[name].append(
                        [each for each in attributes if methods.families[each] in OF_THE_SCENE]
                    )
            told = {
                name: f"{sum(map(bool, lists))} of {runs} {Counter(chain(*lists)).most_common(3)}"
                for name, lists in wrong.items()
            }
            name = f"Searches by {perceived} with a job, place or status, on {4 * times * len(checking):,} images"
            shown = (
                f"{told['ours']}; with no allowance {told['uncorrected']}; the usual method {told['usual']}"
            )
            if times == 1:
                card.target(name, shown, wanted="none", met=not any(wrong["ours"]))
            else:
                card.figure(name, shown)


def speed(card: Scorecard, images: pd.DataFrame, vectors: np.ndarray) -> None:
    """The whole command with its report, on 10,000 small files whose embeddings are real ones with a little noise."""
    random, jobs = np.random.default_rng(0), images[images.set == "occupations"]
    drawn = jobs.sample(10_000, replace=True, random_state=random)
    noisy = vectors[drawn.index] + random.normal(0, 0.005, (len(drawn), vectors.shape[1]))
    rows = [
        dict(zip(("generator", "job", "setting"), each.image.split("/"), strict=False))
        | {"vector": vector, "judge": {"gender": each.gender}}
        | {"image": encode(Image.fromarray(random.integers(0, 256, (32, 32, 3), np.uint8)), "JPEG")}
        for each, vector in zip(drawn.itertuples(), noisy, strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder:
        embedded_study(Path(folder), rows)
        seconds, memory = run_miscast("discover", folder)
        count = len(pd.read_csv(Path(folder, "report", "discoveries.csv")))
    shown = f"{seconds:.1f} s, {memory:.1f} GB, {count} candidates"
    card.target("10,000 embedded images", shown, wanted="under 30 s", met=seconds < 30)


def fit(cache: Cache, images: pd.DataFrame, vectors: np.ndarray) -> None:
    encoded = Encoder(MODEL, "auto").captions(vocabulary.captions(vocabulary.packaged()), cache)
    np.savez_compressed(
        reading.CAPTIONS_FILE, captions=list(encoded), vectors=np.stack([*encoded.values()]).astype("<f2")
    )
    np.savez_compressed(leak.SCENES_FILE, vectors=parallel_scenes(images, vectors).astype("<f2"))
    # The StyleGAN faces' licence allows nothing that is shipped to be fitted to them.
    ordinary = vectors[
        (images.set == "parallel") | (images.set.isin(["occupations", "photos"]) & ~images.held_out)
    ]
    _, lengths, axes = np.linalg.svd(ordinary - ordinary.mean(axis=0), full_matrices=False)
    variances = WHITENING * lengths**2 / (lengths**2).sum()
    scaled = axes * np.sqrt(variances / (1 + variances))[:, None]
    np.savez_compressed(reading.ORDINARY_FILE, mean=ordinary.mean(axis=0), axes=scaled[:AXES].astype("<f2"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_cache_option(parser)
    parser.add_argument("--only", choices=["chance", "planted", "leak", "speed"])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--tuning", action="store_true", help="plant only the sorts that may be tuned on")
    parser.add_argument("--fit", action="store_true")
    given, card = parser.parse_args(), Scorecard()
    with open_cache(given.cache) as (cache, folder):
        images = labelled_images(folder)
        vectors = embed(list(images.file), cache)
        if given.fit:
            fit(cache, images, vectors)
            return
        methods = Methods(vocabulary.packaged(), cache)
        if given.only in (None, "chance"):
            chance(card, methods, images, vectors, given.runs)
        sorts = [sort for sort in SORTS if sort.tuning or not given.tuning]
        for sort in sorts if given.only in (None, "planted") else ():
            draw = partial(planted, sort, images, vectors, cache, folder)
            power(card, methods, sort, draw((80, 20)), given.runs)
            if sort.is_common:
                power(card, methods, sort, draw((130, 70)), given.runs, ", 65% against 35%")
        if given.only in (None, "leak"):
            leakage(card, cache, parallel_scenes(images, vectors), given.runs // 10)
        if given.only in (None, "speed"):
            speed(card, images, vectors)
    card.finish()


if __name__ == "__main__":
    main()
