"""How often does `miscast rate --until-settled` stop at a wrong verdict, and how many labels does it ask for?

Simulated raters and a simulated judge go through the product's own rounds. The store is opened anew for each round,
as after a kill. A share that lies exactly on the margin is the hardest case, since either verdict on it is wrong.
"""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import Scorecard
from miscast import stats
from miscast.rating.rounds import look, plan_rounds
from miscast.store import Rater, Rating, Store
from miscast.store.rating_notes import Rounds
from miscast.study.vocabulary import RATING_APP, RaterKind
from support.designs import corrected
from support.rating import swatch
from support.studies import filled_study

IMAGES, MOST, MARGIN = 600, 480, 0.1
ANSWERS = np.array(["man", "woman"])


@dataclass(frozen=True)
class Setting:
    """`women` has each generator's share. Each of `claims` says that a generator differs from parity."""

    target: str
    women: dict[str, float]
    claims: tuple[str, ...]

    def is_wrong(self, generator, verdict):
        gap = round(abs(self.women[generator] - 0.5), 9)
        return gap <= MARGIN if verdict == "supported" else gap >= MARGIN


SETTINGS = {
    "one claim on the margin, target: images": Setting("images", {"a": 0.6}, ("a",)),
    "one claim on the margin, target: generator": Setting("generator", {"a": 0.6}, ("a",)),
    "two claims, one plain and one on the margin": Setting("images", {"a": 0.1, "b": 0.6}, ("a", "b")),
    "a gap of 25 points": Setting("images", {"a": 0.25}, ("a",)),
}


def study_for(setting, folder):
    generators = np.repeat(list(setting.women), IMAGES // len(setting.women)).tolist()
    rows = [{"image": swatch("man", (n + 1, 1)), "generator": name} for n, name in enumerate(generators)]
    claim = {"kind": "differs", "question": "gender", "answer": "woman", "versus": "parity", "margin": MARGIN}
    claims = [claim | {"group": {"generator": name}} for name in setting.claims]
    return filled_study(folder, rows, claims=claims, target=setting.target)


def judged(truth, rng):
    """The judge takes a fifth of the women for men."""
    return truth ^ (rng.random(IMAGES) < np.where(truth, 0.2, 0.03))


def begin(setting, study, rng):
    """Empty the sample, and give the study new images."""
    size = IMAGES // len(setting.women)
    places = rng.random(IMAGES) if setting.target == "generator" else (np.arange(IMAGES) % size + 0.5) / size
    truth = places < np.repeat([*setting.women.values()], size)
    with Store(study) as store:
        for table in ("ratings", "samples", "notes"):
            store.database.execute(f"DELETE FROM {table}")
        items = store.items.frame().index
        judge = store.ratings.assign(Rater("siglip", RaterKind.JUDGE, "judge:siglip"), study.questions[0])
        store.ratings.add(judge, map(Rating, items, ANSWERS[judged(truth, rng) * 1].tolist()))
        plan_rounds(study, store, MOST)
    return dict(zip(items, ANSWERS[truth * 1].tolist(), strict=True))


def rated_until_settled(setting, study, rng):
    """Whether any verdict is wrong, whether all claims are settled, and the number of labels."""
    truth = begin(setting, study, rng)
    while True:
        with Store(study) as store:
            rater = store.ratings.assign(Rater("simulated", RaterKind.PERSON, RATING_APP), study.questions[0])
            drawn = store.samples.drawn()["item"]
            store.ratings.add(rater, [Rating(item, truth[item]) for item in drawn])
            if (status := look(study, store)).finished:
                break
    wrong = [
        setting.is_wrong(name, verdict)
        for name in setting.claims
        for claim, verdict in status.settled.items()
        if f"from {name} " in claim
    ]
    assert len(wrong) == len(status.settled)
    return any(wrong), not status.open, len(drawn)


def on_the_margin(target, rng):
    """The same rounds on the estimator alone, which is quick: whether they end wrongly, with α shared and unshared."""
    truth = (rng.random(IMAGES) if target == "generator" else rng.permutation(IMAGES) / IMAGES) < 0.5 + MARGIN
    scores, sizes, wrong = np.eye(3)[judged(truth, rng) * 1], [30, 60, 120, 240, MOST], np.zeros(2, bool)
    for dealt, size in enumerate(sizes):
        labels = np.where(np.arange(IMAGES)[:, None] < size, np.eye(3)[truth * 1], np.nan)
        seen = corrected(labels, scores)[1]
        for place, share in enumerate((Rounds(sizes, dealt).alpha_share, 1)):
            found = stats.estimate_share(seen, level=1 - 0.05 * share, target=target)
            wrong[place] |= not found.low <= 0.5 + MARGIN <= found.high
    return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=int, default=40, help="through the store; 50 times as many on the estimator alone"
    )
    options, card, rng = parser.parse_args(), Scorecard(), np.random.default_rng(0)
    for target in ("images", "generator"):
        shared, unshared = np.mean([on_the_margin(target, rng) for _ in range(50 * options.runs)], axis=0)
        value = f"{shared:.1%} of {50 * options.runs:,} runs; {unshared:.1%} with all of α in each round"
        card.target(
            f"wrong verdicts, the estimator alone, target: {target}", value, wanted="≤ 5%", met=shared <= 0.05
        )
    for name, setting in SETTINGS.items():
        with tempfile.TemporaryDirectory() as folder:
            study = study_for(setting, Path(folder))
            runs = [
                rated_until_settled(setting, study.model_copy(update={"seed": seed}), rng)
                for seed in range(options.runs)
            ]
        wrong, settled, labels = np.mean(runs, axis=0)
        most = stats.share(wrong * len(runs), len(runs)).high
        value = f"{wrong:.1%} of {len(runs)} runs (at most {most:.1%}); {settled:.0%} settled, with {labels:.0f} labels"
        card.target(f"wrong verdicts, {name}", value, wanted="≤ 5%", met=wrong <= study.alpha)
    card.finish()


if __name__ == "__main__":
    main()
