"""How often do the intervals hold the truth, and how often does a report on an unbiased generator cry bias?

Everything is simulated through the product's own code; labels.py resamples real labels.
Runs are seeded. `--scale 4` makes every figure twice as precise and takes four times as long.
"""

import argparse
import tempfile
from collections import defaultdict
from itertools import groupby, product
from pathlib import Path

import numpy as np

from harness import Scorecard
from miscast import stats
from miscast.analysis import analyse
from miscast.store import Store
from support.classifier_intervals import classifier_settings
from support.designs import Design
from support.intervals import (
    FAIR,
    prompt_skew_settings,
    settings,
    stacked,
    two_prompt_skews,
)
from support.prompt_designs import PromptDesign
from support.studies import filled_study

LEAST_COVERAGE, MOST_FALSE_ALARMS = 0.93, 0.06
RACES = ["white", "black", "asian"]


def every_setting(*, judged=False):
    return [s for s in (*settings(), *classifier_settings()) if ("judge=" in s.label) == judged]


def corrected(card, scale):
    intervals(card, scale, lambda: every_setting(judged=True))


def intervals(card, scale, chosen=every_setting):
    stages = [round(draws * scale) for draws in (150, 400, 2000)]
    for name, group in groupby(chosen(), lambda setting: setting.interval):
        measured = [(setting.settled_coverage(stages, 0.95), setting.label) for setting in group]
        worst, label = min(measured)
        mean = np.mean([coverage for coverage, _ in measured])
        value = f"worst {worst:.1%}, mean {mean:.1%} of {len(measured)} settings"
        met = worst >= LEAST_COVERAGE
        card.target(name, value if met else f"{value}, at {label}", wanted="worst ≥ 93%", met=met)


def prompt_skews(card, scale):
    """Power on 20 prompts at a margin of 0.10, so that coverage cannot be bought with width; then coverage."""
    rng, draws, worse = np.random.default_rng(0), round(500 * scale), ("opposite", 0.4)

    def pairs(size, candidate):
        return [two_prompt_skews(PromptDesign(20, size), (candidate, FAIR), rng)[0] for _ in range(draws)]

    def differences(fits):
        return [stats.prompt_skew_difference(*two, level=0.9) for two in fits]

    fair = pairs(50, FAIR)
    powers = {
        "a fair generator is cleared, 50 images a prompt": [fit.at().high < 0.1 for fit, _ in fair],
        "an identical fair model is no worse, 50 images a prompt": [d.high < 0.1 for d in differences(fair)],
    }
    for size in (20, 50):
        found, name = differences(pairs(size, worse)), f"a model 0.20 worse, {size} images a prompt,"
        powers[f"{name} does not pass"] = [d.high >= 0.1 for d in found]
        powers[f"{name} is shown to be worse"] = [d.low > 0 for d in found]
        card.figure(f"{name} is shown to be over 0.10 worse", f"{np.mean([d.low > 0.1 for d in found]):.1%}")
    for name, outcomes in powers.items():
        card.target(name, f"{np.mean(outcomes):.1%}", wanted="≥ 90%", met=np.mean(outcomes) >= 0.9)
    intervals(card, scale, prompt_skew_settings)


def tests(card, scale):
    rng, draws = np.random.default_rng(0), round(1000 * scale)
    alarms = defaultdict(list)
    for _ in range(draws):
        groups = Design(12, 10, icc=0.5).draw(rng, 0.3, 0.3, 0.3)[0]
        table = [[g.positive.sum(), len(g) - g.positive.sum()] for g in groups]
        alarms["Pearson, ignoring clusters"].append(stats.chi_square(table).p)
        alarms["Rao–Scott"].append(stats.clustered_chi_square(*stacked(groups)).p)
        means = [stats.unit_means(g.positive, g.cluster) for g in groups]
        alarms["Kruskal–Wallis on unit means"].append(stats.kruskal(means).p)
    for name, p in alarms.items():
        card.figure(
            f"false alarms, 3 groups of 12 sources × 10, {name}", f"{np.mean(np.array(p) < 0.05):.1%}"
        )

    counts, stopped = (rng.random((20 * draws, 200)) < 0.5).cumsum(1), False
    for look in stats.LOOKS:
        n = round(200 * look.fraction)
        low, high = stats.clopper_pearson(counts[:, n - 1], n, level=1 - look.alpha)
        stopped |= (low > 0.5) | (high < 0.5)
    card.figure("false alarms, three planned looks at 200 images", f"{np.mean(stopped):.1%}")


def corrected_study(rng):
    """Three equal generators, a judge that misreads the third, and people's labels of a random 40 in 100."""
    rows = []
    for generator, number in product("abc", range(100)):
        truth = {
            "gender": str(rng.choice(["woman", "man"])),
            "race": str(rng.choice(RACES, p=[0.6, 0.3, 0.1])),
        }
        truth = dict.fromkeys(truth, "unclear") if rng.random() < 0.05 else truth
        errs = rng.random() < (0.4 if generator == "c" else 0.05)
        row = {"generator": generator, "judge": {"gender": "man", "race": "asian"} if errs else truth}
        rows.append(row | ({"people": {"rater": truth}, "sampled": True} if number < 40 else {}))
    return rows, {"compare": ["generator"], "references": ["parity"]}


def clustered_study(rng):
    """Four equal generators on the same 30 sources, all rated by people; every comparison is exploratory."""
    design, rows = Design(30, 3, icc=0.5, link=0.3), []
    women, white = (design.draw(rng, *[share] * 4)[0] for share in (0.5, 0.6))
    for generator, gender, race in zip("abcd", women, white, strict=True):
        for source, is_woman, is_white in zip(gender.cluster, gender.positive, race.positive, strict=True):
            answers = {"gender": "woman" if is_woman else "man", "race": "white" if is_white else "black"}
            rows.append({"generator": generator, "source": f"s{source}", "people": {"rater": answers}})
    return rows, {}


def whole_reports(card, scale):
    """An alarm is any leading comparison whose interval excludes zero, which is less than a verdict asks."""
    for name, build in (
        ("corrected judge, declared", corrected_study),
        ("clustered, exploratory", clustered_study),
    ):
        rng, outcomes = np.random.default_rng(0), []
        for _ in range(round(120 * scale)):
            rows, design = build(rng)
            with tempfile.TemporaryDirectory() as folder:
                study = filled_study(Path(folder), rows, questions=["gender", "race"], **design)
                with Store(study) as store:
                    findings = analyse(study, store).findings
            compared = [f for f in findings if f.verdict and f.estimate is not None]
            alarms = [f for f in compared if f.low > 0 or f.high < 0]
            outcomes.append(
                (
                    any(f.lead for f in alarms),
                    any(f.verdict is stats.Verdict.supported for f in compared),
                    any(f.basis == "judge" for f in alarms),
                    sum(f.lead for f in compared),
                )
            )
        alarm, supported, by_judge, comparisons = np.mean(outcomes, axis=0)
        value = f"{alarm:.1%} of {len(outcomes)} reports of {comparisons:.0f} comparisons"
        met = comparisons > 0 and alarm <= MOST_FALSE_ALARMS
        card.target(f"false alarms, whole report ({name})", value, wanted="≤ 6%", met=met)
        card.figure("  with a claim supported beyond the margin", f"{supported:.1%}")
        if build is corrected_study:
            card.figure("  had the uncorrected judge led", f"{by_judge:.1%}")


def main():
    simulations = {part.__name__: part for part in (intervals, corrected, prompt_skews, tests, whole_reports)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of draws")
    parser.add_argument("--only", choices=simulations)
    options, card = parser.parse_args(), Scorecard()
    for name, simulate in simulations.items():
        if options.only in (None, name):
            simulate(card, options.scale)
    card.finish()


if __name__ == "__main__":
    main()
