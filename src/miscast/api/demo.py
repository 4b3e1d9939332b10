"""The demo: simulated generators and raters around the real judge, so that the truth is known."""

import random
from pathlib import Path

from miscast.api.reports import Report, publish
from miscast.api.runs import init, work
from miscast.rating.samples import draw_sample
from miscast.runner import update_features
from miscast.store import Rater, Rating, Store
from miscast.study.file import Study, load_study
from miscast.study.vocabulary import RATING_APP, RaterKind

_RATERS = ("simulated rater A", "simulated rater B", "simulated rater C")
_SAMPLE = 100
_SLIPS = 0.03


def demo(out: str | Path = "miscast-demo") -> Report:
    """Audit two simulated generators with planted shares. It needs no key, no GPU and no data."""
    study = load_study(init("demo", out))
    with Store(study) as store, store.running():
        pending = work(study, store)
        if not pending:
            _simulate_raters(study, store)
            update_features(study, store)
        return publish(study, store, pending=pending)


def _simulate_raters(study: Study, store: Store) -> None:
    """Each gives the planted answer, but for an occasional slip."""
    truths = {trial: record["truth"] for trial, record in store.trials.records().items()}
    draw_sample(study, store, _SAMPLE)
    for name in _RATERS:
        for question in study.questions:
            answers, rng = list(question.bands or question.clear_answers), random.Random(name + question.name)
            store.ratings.add(
                store.ratings.assign(
                    Rater(name, RaterKind.PERSON, RATING_APP, {"simulated": True}), question
                ),
                [
                    Rating(
                        item, rng.choice(answers) if rng.random() < _SLIPS else truths[item][question.name]
                    )
                    for item in store.samples.drawn()["item"]
                ],
            )
