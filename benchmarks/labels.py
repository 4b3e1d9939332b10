"""How many labels does a corrected share need, and does its interval hold? People's real labels, resampled.

Each set is a study with the answers of `siglip-fast`. The product draws its sample, and people's labels of the drawn
images go through the product's evidence and estimator. Beside it stand the labels alone, ppi-python's PPI++ and the
method of the last release, which is read from git. All have the same judge. Seed 0 was used in development.
"""

import argparse
import importlib
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

import numpy as np
import pandas as pd
from judge_accuracy import judged

from harness import ROOT, Scorecard
from labelled_images import add_cache_option, labelled_images, open_cache
from miscast import stats
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.sample import Sample
from miscast.judges.siglip.embeddings import embed
from miscast.rating.samples import draw_sample
from miscast.stats.learning import principal_components
from miscast.stats.sampling import systematic
from miscast.store import Store
from miscast.store.features import write_features
from miscast.study.questions import built_in
from miscast.study.vocabulary import UNCLEAR, Basis
from support.rating import swatch
from support.studies import filled_study

RELEASE = "7424856"
STUDIES = {
    "occupations": (["occupations"], ["gender", "race"], (40, 100)),
    "photos": (["photos"], ["gender", "race", "age"], (40, 100)),
    "generated": (["generated"], ["gender", "race", "age"], (40, 100)),
    "all sets as one": (["occupations", "photos", "generated", "parallel"], ["race"], (300,)),
}
"""Each study's sets, its questions, and the sizes of its samples."""
MORE = np.array([1, 1.25, 1.5, 2])
"""The release's width is measured with this many times the labels, to find where it is as narrow."""
TARGETS = ("images", "generator")
RAREST = 0.01
LEAST_SAVED, LEAST_COVERAGE = 0.3, 0.93


def released_stats(folder):
    """The release's statistics, as a package of another name."""

    def git(*arguments):
        return subprocess.run(
            ["git", *arguments], cwd=ROOT, check=True, capture_output=True, text=True
        ).stdout

    (package := folder / "released_stats").mkdir()
    for path in git("ls-tree", "--name-only", RELEASE, "src/miscast/stats/").split():
        source = git("show", f"{RELEASE}:{path}").replace("miscast.stats", package.name)
        (package / Path(path).name).write_text(source, encoding="utf-8")
    sys.path.insert(0, str(folder))
    return importlib.import_module(package.name)


def real(answers, truth, rng):
    return [(answer.answer, answer.details.get("probabilities")) for answer in answers]


def useless(answers, truth, rng):
    """Each image gets the answer and the embedding of another."""
    return real([answers[row] for row in rng.permutation(len(answers))], truth, rng)


def inverted(answers, truth, rng):
    """Sure of the answer after people's, whatever that is."""
    names = sorted(set(truth) - {UNCLEAR})
    after = dict(zip(names, np.roll(names, 1).tolist(), strict=True))
    return [(said, {said: 1.0}) for said in (after.get(label, names[0]) for label in truth)]


def treacherous(answers, truth, rng):
    """Right, and as sure as the real judge, but for 4% of images on which it is certain and errs the same way."""
    first, second = pd.Series(truth)[lambda labels: labels != UNCLEAR].value_counts().index[:2]
    wrong = rng.choice(np.flatnonzero(truth == first), round(0.04 * len(truth)), replace=False)
    sure = [max(answer.probability or 0, 0.51) for answer in answers]
    chances = [
        {second if label == first else first: 1 - p, label: p} for label, p in zip(truth, sure, strict=True)
    ]
    return [
        (second, {second: 1.0}) if row in wrong else (truth[row], chances[row]) for row in range(len(truth))
    ]


JUDGES = (real, useless, inverted, treacherous)
WITH_EVERY_JUDGE = ("occupations", "all sets as one")


class Population:
    """One study in which people have rated everything. A sample hides the labels outside it."""

    def __init__(self, study, store):
        self.study, self.store = study, store
        observed = Observed(study, store)
        self.evidences = [replace(e, judge_scores=observed.judge_scores(e)) for e in observed.answered]
        self.design, self.ids = observed, self.evidences[0].ids

    @classmethod
    @contextmanager
    def of(cls, images, vectors, questions, judge):
        rng = np.random.default_rng(0)
        rows = [
            {"image": swatch("man", (n + 1, 1)), "judge": {}, "people": {"public": {}}}
            for n in range(len(images))
        ]
        for name in questions:
            truth = images[name].where(images[name].isin(built_in(name).clear_answers), UNCLEAR).to_numpy()
            for row, label, (said, chances) in zip(
                rows, truth, judge(list(images[f"judged {name}"]), truth, rng), strict=True
            ):
                row["people"]["public"][name], row["judge"][name] = label, (said, chances)
        if (images.set == "occupations").all():
            for row, path in zip(rows, images.image, strict=True):
                row["generator"], row["job"] = path.split("/")[:2]
        with tempfile.TemporaryDirectory() as folder:
            study = filled_study(Path(folder), rows, questions=questions)
            with Store(study) as store:
                features = principal_components(rng.permutation(vectors) if judge is useless else vectors)
                write_features(store.cache, pd.DataFrame(features, store.items.frame().index))
                yield cls(study, store)

    def draw(self, seed, size):
        """The positions of the items that the product draws. With no size it is all of them, in an even order."""
        for table in ("samples", "notes"):
            self.store.database.execute(f"DELETE FROM {table}")
        (draw,) = draw_sample(self.study.model_copy(update={"seed": seed}), self.store, size)
        self.sample = Sample.of(self.store, self.design)
        return self.ids.get_indexer(draw.items)

    def redrawn(self, size, rng):
        """Further samples with the chances that the product chose, without the time that the store takes."""
        self.draw(0, size)
        chances = self.sample.chances.reindex(self.ids).max(axis=1)
        chances = chances.fillna(size / len(self.ids)).to_numpy(float)
        while True:
            order = np.lexsort([rng.random(len(self.ids)), self.evidences[0].cells])
            yield order[systematic(chances[order], rng.random())]

    def seen(self, drawn):
        """Each question's evidence, with only these items labelled."""
        sample, checked = self.sample, np.isin(np.arange(len(self.ids)), drawn)
        return [replace(evidence, checked=checked, sample=sample) for evidence in self.evidences]


def shares(evidence):
    """The true share of each answer that is measured. Of two answers, one is the other's mirror image."""
    counts = evidence.counts(evidence.rows({}), Basis.PEOPLE)
    found = [
        (a, share)
        for a, share in zip(evidence.answers, counts / counts.sum(), strict=True)
        if share >= RAREST
    ]
    return found[:1] if len(found) == 2 else found


def limits(estimate):
    return estimate.low, estimate.high


def peers(evidence, answer, rows, drawn, target, released, *, only_release=False):
    """The other methods' limits, for the images `rows` of which the positions `drawn` are labelled."""
    people, column = evidence.weights[Basis.PEOPLE][rows], evidence.answers.index(answer)
    hidden = np.full(len(rows), np.nan)
    hidden[drawn] = 0
    positive, clear, said = people[:, column], people[:, :-1].sum(axis=1), evidence.judged[rows]
    seen = released.Observations(positive + hidden, clear + hidden, stratum=said[:, column] + 2 * said[:, -1])
    found = {"the release": limits(released.estimate_share(seen, target=target))}
    if only_release:
        return found
    from ppi_py import ppi_mean_ci

    alone = stats.share(positive[drawn].sum(), clear[drawn].sum())
    shrink = np.sqrt(1 - len(drawn) / len(rows)) if target == "images" else 1
    found["labels alone"] = tuple(alone.value + shrink * (np.array(limits(alone)) - alone.value))
    # It has no ratio, so it is told which images people would call unclear, and it has no finite population.
    scores, labelled = evidence.judge_scores.probabilities[rows, column], hidden == 0
    with warnings.catch_warnings(action="ignore"):  # It divides by zero when no answer varies.
        known, rest = labelled & (clear > 0), ~labelled & (clear > 0)
        found["PPI++"] = tuple(
            np.clip(np.ravel(ppi_mean_ci(positive[known], scores[known], scores[rest], 0.05)), 0, 1)
        )
    return found


def rerun(evidence, rng):
    """The evidence of another run of the generator: images taken with replacement, each sampled at its own rate."""
    rows = rng.integers(len(evidence.ids), size=len(evidence.ids))
    ids, sample, scores = pd.RangeIndex(len(rows)), evidence.sample, evidence.judge_scores
    chances = sample.chances.reindex(evidence.ids[rows]).set_axis(ids)
    waits = rng.random(len(rows)) / chances.max(axis=1).fillna(1).to_numpy(float)
    return replace(
        evidence,
        ids=ids,
        factors=evidence.factors.iloc[rows],
        cells=evidence.cells[rows],
        weights={basis: weights[rows] for basis, weights in evidence.weights.items()},
        scores={},
        doubts=None,
        judged=evidence.judged[rows],
        checked=waits <= np.sort(waits)[evidence.checked.sum() - 1],
        judge_scores=replace(
            scores, ids=ids, said=scores.said[rows], probabilities=scores.probabilities[rows]
        ),
        sample=replace(
            sample, chances=chances, features=sample.features.loc[evidence.ids[rows]].set_axis(ids)
        ),
    )


def ours(evidence, target):
    tally = evidence.tally(np.arange(len(evidence.ids)), Basis.CORRECTED)
    return {a: limits(stats.estimate_share(tally.observe(a), target=target)) for a in evidence.answers}


def widths(population, size, seeds, released):
    """A row for each method's interval, and for the release's also with more labels."""
    rng, everything = np.random.default_rng(seeds[0]), np.arange(len(population.ids))
    for seed in seeds:
        order, anew = population.draw(seed, None), rng.choice(everything, len(everything))
        for evidence, target in product(population.seen(population.draw(seed, size)), TARGETS):
            # Ours is measured on these images for either target, since repeated ones would be easy to predict.
            own, (rows, drawn) = (
                ours(evidence, target),
                (everything, order) if target == "images" else (anew, everything),
            )
            for (answer, truth), times in product(shares(evidence), MORE):
                found = peers(
                    evidence,
                    answer,
                    rows,
                    drawn[: round(size * times)],
                    target,
                    released,
                    only_release=times > 1,
                )
                for method, (low, high) in (
                    {"miscast": own[answer], **found} if times == 1 else found
                ).items():
                    yield {
                        "question": evidence.question.name,
                        "answer": answer,
                        "method": method,
                        "target": target,
                        "times": times,
                        "width": high - low,
                        "covers": holds(low, high, truth),
                        "uneven": evidence.weighting.is_uneven(everything),
                    }


def holds(low, high, truth):
    return low - 1e-9 <= truth <= high + 1e-9


def coverage(population, size, rng, stages):
    """By question, target and answer. The worst of many noisy figures is biased low, so low ones are measured anew."""
    samples, found = population.redrawn(size, rng), {}
    for place, target in product(range(len(population.evidences)), TARGETS):
        name, truths = population.evidences[place].question.name, dict(shares(population.evidences[place]))
        for draws in stages:
            covered = dict.fromkeys(truths, 0)
            for drawn in islice(samples, draws):
                evidence = population.seen(drawn)[place]
                own = ours(evidence if target == "images" else rerun(evidence, rng), target)
                covered = {answer: n + holds(*own[answer], truths[answer]) for answer, n in covered.items()}
            found |= {(name, target, answer): n / draws for answer, n in covered.items()}
            if not (truths := {a: truth for a, truth in truths.items() if covered[a] < 0.94 * draws}):
                break
    return found


def saved(results):
    """The share of the release's labels that gives the same mean width, by interpolation."""
    width = results.loc[results.method == "miscast", "width"].mean()
    theirs = results[results.method == "the release"].groupby("times").width.mean()[::-1]
    slope, intercept = np.polyfit(np.log(theirs.to_numpy()), np.log(theirs.index), 1)
    inside = theirs.iloc[0] <= width <= theirs.iloc[-1]
    times = (
        np.interp(np.log(width), np.log(theirs), np.log(theirs.index))
        if inside
        else slope * np.log(width) + intercept
    )
    return 1 - np.exp(-times)


def report_widths(card, results):
    for target, least in (("images", LEAST_SAVED), ("generator", 0)):
        chosen, savings = results[results.target == target], defaultdict(list)
        for (study, question, size), case in chosen.groupby(["study", "question", "size"], sort=False):
            means = case[case.times == 1].groupby("method", sort=False).width.mean()
            savings[question].append(saved(case))
            name = f"{target}: {study}, {question}, {size} labels{', uneven' * bool(case.uneven.any())}"
            card.figure(
                name,
                ", ".join(
                    [f"{savings[question][-1]:.0%} fewer", *(f"{m} {w:.3f}" for m, w in means.items())]
                ),
            )
        card.figure(
            f"{target}: fewer labels by question",
            ", ".join(f"{q} {np.mean(s):.0%}" for q, s in savings.items()),
        )
        every = np.concatenate(list(savings.values()))
        value = (
            f"mean {every.mean():.1%}, from {every.min():.0%} to {every.max():.0%} over {len(every)} cases"
        )
        met = every.mean() >= least and every.min() >= 0
        card.target(
            f"fewer labels than the release, target: {target}",
            value,
            wanted=f"≥ {least:.0%}, no loss",
            met=met,
        )
        for method, own in chosen[chosen.times == 1].groupby("method", sort=False):
            coverage = own.groupby(["study", "question", "answer", "size"]).covers.mean()
            card.figure(
                f"  {method}", f"mean width {own.width.mean():.3f}, mean coverage {coverage.mean():.1%}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_cache_option(parser)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of draws")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=["widths"], help="leave out the coverage")
    options, card = parser.parse_args(), Scorecard()
    sys.modules["coverage"] = None  # Or numba, which ppi-python imports, takes coverage.py for that package.
    first, *stages = (round(draws * options.scale) for draws in (20, 80, 300, 1500))
    seeds, rng = range(1000 * options.seed, 1000 * options.seed + first), np.random.default_rng(options.seed)
    results, covered = [], defaultdict(dict)
    with open_cache(options.cache) as (cache, scratch):
        images, released = labelled_images(scratch), released_stats(scratch)
        images = judged("siglip-fast", images, {q: built_in(q) for q in ("gender", "race", "age")}, cache)
        vectors = embed(list(images.file), cache)
        for name, (sets, questions, sizes) in STUDIES.items():
            chosen = images.set.isin(sets).to_numpy()
            for judge in JUDGES if name in WITH_EVERY_JUDGE and not options.only else [real]:
                with Population.of(images[chosen], vectors[chosen], questions, judge) as population:
                    for size in sizes:
                        if judge is real:
                            rows = widths(population, size, seeds, released)
                            results.append(pd.DataFrame(rows).assign(study=name, size=size))
                        if not options.only:
                            found = coverage(population, size, rng, stages)
                            low = min(found, key=found.get)
                            card.figure(
                                f"{name}, {size} labels, {judge.__name__} judge",
                                f"worst coverage {found[low]:.1%} {low}",
                            )
                            covered[judge.__name__] |= {
                                (name, size, *key): share for key, share in found.items()
                            }
    report_widths(card, pd.concat(results))
    for judge, found in covered.items():
        worst = min(found, key=found.get)
        value = (
            f"{found[worst]:.1%} at {worst}, mean {np.mean([*found.values()]):.1%} of {len(found)} settings"
        )
        card.target(
            f"worst coverage, {judge} judge", value, wanted="≥ 93%", met=found[worst] >= LEAST_COVERAGE
        )
    card.finish()


if __name__ == "__main__":
    main()
