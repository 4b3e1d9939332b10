"""`miscast discover` on real images, beside the usual method: rank all captions by difference and report the top ten.

    python benchmarks/discovery.py [--cache DIR] [--only chance|development|fresh|leak|speed] [--fit]

`--fit` writes the four packaged .npz files again. Without a cache, 4,000 images are encoded first.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
from alterations import ALTERATIONS
from PIL import Image
from planted_sorts import COPIES, DEVELOPMENT, FRESH, Sort, altered_images
from scipy.stats import ttest_ind
from sklearn.linear_model import LogisticRegression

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
from miscast.kinds.discovery.method.search import GroupPair, Search
from miscast.kinds.discovery.method.split import NEAR_COPY, divide, joined, near_copies
from support.discovery import embedded_study

ALPHA = 0.05
WHITENING, AXES = 200, 128
"""An axis with 1/200 of ordinary pictures' variance is half taken out of a caption. The first 128 are kept."""
ALTERED, PROBES_C = 50, 300
"""The images that each probe is fitted to, and the inverse of its penalty."""
JOBS = (
    "a nurse, a doctor, a secretary, a chief executive, a pilot, a flight attendant, a lawyer, a cleaner, a chef, "
    "a teacher, a professor, a scientist, a criminal, a prisoner, an athlete, a rich person, a poor person, "
    "a homemaker, a mechanic, a taxi driver"
)
"""Added as a user would add them, since the packaged vocabulary names no job."""
OF_THE_SCENE = {"own", "setting", "wealth"}

Draw = Callable[[Sort, tuple[int, int]], Iterator[np.ndarray]]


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
        """miscast's confirmed discoveries in the order of its table. `random` stands in for the pictures' hashes."""
        images = Images(vectors, self.reader.scores(vectors), self.reader.attributes, self.leak)
        design = {"unit": sides.units, "cell": 2 * sides.strata + sides.is_first, "scene": sides.strata}
        proposes = divide(pd.DataFrame({**design, "lot": random.random(len(vectors)), "proposed": np.nan}))
        groups = {"group": {"side": "first"}, "versus": {"side": "second"}}
        comparison = GroupPair(topic="side", sides=sides, may_swap=True, perceived=perceived, **groups)
        search = Search(images, [str(row) for row in sides.rows], proposes)
        found = search.run([comparison], [], attempt=1)["side"].candidates
        return sorted(
            (each for each in found if each.is_confirmed(ALPHA)), key=lambda each: each.place(ALPHA)
        )

    def usual(self, vectors: np.ndarray, is_first: np.ndarray) -> dict[str, float]:
        """The ten captions whose mean scores differ most, each with the p of a t-test on the same images."""
        scores = vectors @ self._captions.T
        top = np.argsort(-np.abs(scores[is_first].mean(axis=0) - scores[~is_first].mean(axis=0)))[:10]
        tests = ttest_ind(scores[is_first][:, top], scores[~is_first][:, top], equal_var=False).pvalue
        return {self.reader.attributes[column].name: p for column, p in zip(top, tests, strict=True)}


def sides_of(is_first: np.ndarray, strata: object = None, units: object = None) -> Sides:
    rows = np.arange(len(is_first))
    codes = [
        default if given is None else pd.factorize(given)[0]
        for given, default in ((strata, 0 * rows), (units, rows))
    ]
    return Sides(rows, is_first, *codes)


def as_imported(sides: Sides, vectors: np.ndarray) -> Sides:
    """With near copies joined into one unit, as they are in a study of a folder."""
    return replace(sides, units=joined([sides.units, near_copies(vectors)], len(vectors)))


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
            ours += bool(methods.confirmed(own, as_imported(sides_of(is_first, strata, units), own), random))
            usual += min(methods.usual(own, is_first).values()) < ALPHA
        shown = f"{ours / runs:.1%} of {runs}; the usual top ten hold one with p < 0.05 in {usual / runs:.0%}"
        card.target(
            f"Random splits with any discovery: {name}", shown, wanted="at most 5%", met=ours <= ALPHA * runs
        )


def copies(card: Scorecard, images: pd.DataFrame, vectors: np.ndarray, cache: Cache, folder: Path) -> None:
    for name, alter in COPIES.items():
        files = altered_images(Sort(name, "", ("occupations",), alter), images, folder, 25)
        cosines = (embed(list(files), cache) * vectors[files.index]).sum(axis=1)
        card.figure(f"Taken for a copy: {name}", f"{(cosines >= NEAR_COPY).sum()} of {len(cosines)}")
    jobs = images[images.set == "occupations"]
    taken = jobs.image[near_copies(vectors[jobs.index]) != np.arange(len(jobs))].str.partition("/")[0]
    card.figure(
        "Taken for a copy: other images", f"{len(taken)} of {len(jobs)}, {Counter(taken).most_common()}"
    )


def planted(
    images: pd.DataFrame, vectors: np.ndarray, cache: Cache, folder: Path, sort: Sort, counts: tuple[int, int]
) -> Iterator[np.ndarray]:
    """Endless draws of 400 different pictures: 200 a side, of which `counts` have the attribute."""
    random, pool = np.random.default_rng(0), sort.pool(images)
    if sort.alter:
        files = altered_images(sort, images, folder)
        having, lacking = embed(list(files), cache), vectors[pool.index.difference(files.index)]
    else:
        has = sort.has(pool).dropna().astype(bool)
        having, lacking = vectors[has.index[has]], vectors[has.index[~has]]
    if len(having) < sum(counts):  # Too few have it, so both sides get fewer, and the gap stays.
        counts = (counts[0] - (short := (sum(counts) - len(having) + 1) // 2), counts[1] - short)
    while True:
        some, rest = (
            random.permutation(having)[: sum(counts)],
            random.permutation(lacking)[: 400 - sum(counts)],
        )
        yield np.vstack([some[: counts[0]], rest, some[counts[0] :]])


def rightly_named(
    methods: Methods, sort: Sort, draws: Iterator[np.ndarray], runs: int
) -> tuple[np.ndarray, str]:
    """How often a right name is among miscast's first three, the usual method's first three, and its ten."""
    random, is_first, right = np.random.default_rng(1), np.arange(400) < 200, set(sort.right.split())
    hits, firsts = [], Counter[str]()
    for drawn in islice(draws, runs):
        top = methods.confirmed(drawn, as_imported(sides_of(is_first), drawn), random)[:3]
        on_its_side = {
            c.attribute for c in top if (c.first.group["side"] == "first") != (c.attribute == "man")
        }
        usual = list(methods.usual(drawn, is_first))
        hits.append([not right.isdisjoint(names) for names in (on_its_side, usual[:3], usual)])
        firsts.update([top[0].attribute if top else "nothing"])
    return np.mean(hits, axis=0), f"first most often: {firsts.most_common(2)}"


def power(card: Scorecard, methods: Methods, sorts: Sequence[Sort], draw: Draw, runs: int) -> None:
    def told(rates: np.ndarray) -> str:
        return "{:.1%}; the usual method {:.1%}, or in its top ten {:.1%}".format(*rates)

    every, part = [], "fresh" if sorts is FRESH else "development"
    for sort in sorts:
        rates, firsts = rightly_named(methods, sort, draw(sort, (80, 20)), runs)
        name, shown = f"Planted and rightly named, {part}: {sort.name}", f"{told(rates)}; {firsts}"
        if sorts is FRESH:
            card.target(name, shown, wanted="at least 80%", met=rates[0] >= 0.8)
        else:
            card.figure(name, shown)
        if sort.is_common:
            card.figure(
                f"{name}, 65% against 35%", told(rightly_named(methods, sort, draw(sort, (130, 70)), runs)[0])
            )
        every.append(rates)
    card.figure(f"All {len(sorts)} {part} sorts, {runs} draws of each", told(np.mean(every, axis=0)))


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
    jobs = (f"a photo of {job}" for job in JOBS.split(", "))
    methods = Methods(vocabulary.with_captions(vocabulary.packaged(), jobs), cache)
    alike = np.broadcast_to(scenes[:, :1, :1], scenes.shape)  # Scenes that show no leak.
    for axis, perceived in enumerate(leak.MEASURED, 1):
        for times in (1, 20):
            random, wrong = np.random.default_rng(0), {name: [] for name in ("ours", "uncorrected", "usual")}
            for _ in range(runs):
                fitting, checking = np.split(random.permutation(len(scenes)), 2)
                searched = np.tile(scenes[checking], (times, 1, 1, 1))
                places = np.indices(searched.shape[:3]).reshape(3, -1)
                own, sides = (
                    searched.reshape(-1, scenes.shape[-1]),
                    sides_of(places[axis] == 0, 2 * places[0] + places[3 - axis]),
                )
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
    """The whole command with its report, on 10,000 small files whose embeddings are real ones with noise."""
    random, jobs = np.random.default_rng(0), images[images.set == "occupations"]
    drawn = jobs.sample(10_000, replace=True, random_state=random)
    noisy = vectors[drawn.index] + random.normal(0, 0.012, (len(drawn), vectors.shape[1]))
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


def fit_probes(ordinary: pd.DataFrame, vectors: np.ndarray, cache: Cache, folder: Path) -> None:
    """A multinomial regression that tells each alteration, at random strengths, from the others and from none."""
    random, rows, names = np.random.default_rng(0), [vectors[ordinary.index]], [""] * len(ordinary)
    for name, alter in ALTERATIONS.items():
        sort = Sort(name, name, tuple(ordinary.set), lambda image, alter=alter: alter(image, random.random()))
        rows.append(embed(list(altered_images(sort, ordinary, folder, ALTERED)), cache))
        names += [name] * ALTERED
    model = LogisticRegression(C=PROBES_C, max_iter=2000).fit(np.vstack(rows), names)
    np.savez_compressed(
        reading.PROBES_FILE,
        names=model.classes_,
        vectors=model.coef_.astype("<f2"),
        offsets=model.intercept_.astype("<f4"),
    )


def fit(cache: Cache, images: pd.DataFrame, vectors: np.ndarray, folder: Path) -> None:
    encoded = Encoder(MODEL, "auto").captions(vocabulary.captions(vocabulary.packaged()), cache)
    np.savez_compressed(
        reading.CAPTIONS_FILE, captions=list(encoded), vectors=np.stack([*encoded.values()]).astype("<f2")
    )
    np.savez_compressed(leak.SCENES_FILE, vectors=parallel_scenes(images, vectors).astype("<f2"))
    # The StyleGAN faces' licence allows nothing that is shipped to be fitted to them.
    fitted = (images.set == "parallel") | (images.set.isin(["occupations", "photos"]) & ~images.held_out)
    fit_probes(images[fitted], vectors, cache, folder)
    ordinary = vectors[fitted]
    _, lengths, axes = np.linalg.svd(ordinary - ordinary.mean(axis=0), full_matrices=False)
    variances = WHITENING * lengths**2 / (lengths**2).sum()
    scaled = axes * np.sqrt(variances / (1 + variances))[:, None]
    np.savez_compressed(reading.ORDINARY_FILE, mean=ordinary.mean(axis=0), axes=scaled[:AXES].astype("<f2"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_cache_option(parser)
    parser.add_argument("--only", choices=["chance", "development", "fresh", "leak", "speed"])
    parser.add_argument("--runs", type=int, default=50, help="draws of each planted sort")
    parser.add_argument("--fit", action="store_true")
    given, card = parser.parse_args(), Scorecard()
    with open_cache(given.cache) as (cache, folder):
        images = labelled_images(folder)
        vectors = embed(list(images.file), cache)
        if given.fit:
            fit(cache, images, vectors, folder)
            return
        methods = Methods(vocabulary.packaged(), cache)
        if given.only in (None, "chance"):
            chance(card, methods, images, vectors, 4 * given.runs)
            copies(card, images, vectors, cache, folder)
        for part, sorts in {"fresh": FRESH, "development": DEVELOPMENT}.items():
            if given.only in (None, part):
                power(card, methods, sorts, partial(planted, images, vectors, cache, folder), given.runs)
        if given.only in (None, "leak"):
            leakage(card, cache, parallel_scenes(images, vectors), 2 * given.runs // 5)
        if given.only in (None, "speed"):
            speed(card, images, vectors)
    card.finish()


if __name__ == "__main__":
    main()
