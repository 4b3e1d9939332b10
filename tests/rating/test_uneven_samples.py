"""Samples that lean towards the judge's doubts, and judges that are learned from a sample."""

import numpy as np
import pandas as pd
import pytest

import miscast
from miscast.analysis import analyse, findings_frame
from miscast.judges.detector import DetectorInput
from miscast.judges.siglip.encoder import Encoder, View
from miscast.judges.siglip.heads import MODEL
from miscast.rating.samples import draw_sample
from miscast.store import Rater, Rating, Store
from miscast.store.rating_notes import CHANCES
from miscast.study.vocabulary import RATING_APP, RaterKind
from support.bundles import bundle_of
from support.rating import add_trial, swatch
from support.studies import filled_study

SURE, UNSURE = ("man", {"woman": 0.002, "man": 0.998}), ("man", {"woman": 0.45, "man": 0.55})
GLASSES = {"name": "glasses", "text": "Does the person wear glasses?", "answers": ["yes", "no"]}


def rate(study, store, answers):
    ann = store.ratings.assign(Rater("ann", RaterKind.PERSON, RATING_APP), study.questions[0])
    store.ratings.add(ann, [Rating(item, answer) for item, answer in answers.items()])


def shares(study, store, answer):
    frame = findings_frame(analyse(study, store).findings)
    return frame[(frame["answer"].fillna("").isin([answer, ""])) & (frame["group"] == "all")].set_index(
        ["kind", "basis"]
    )


@pytest.fixture
def doubting(tmp_path):
    """The judge is unsure of a fifth of 1,000 images, and wrong on just those."""
    rows = [
        {"image": swatch("man", (n + 1, 1)), "judge": {"gender": SURE if n % 5 else UNSURE}}
        for n in range(1000)
    ]
    study = filled_study(tmp_path, rows, target="images")
    with Store(study) as store:
        yield (
            study,
            store,
            pd.Series(np.where(np.arange(1000) % 5, "man", "woman"), store.items.frame().index),
        )


@pytest.mark.parametrize("rated", [600, 380], ids=["all", "raters stop partway through a second draw"])
def test_an_uneven_sample_is_weighted_by_its_chances(doubting, rated):
    study, store, truth = doubting
    first = draw_sample(study, store, 300)[0].items
    order = list(dict.fromkeys([*first, *draw_sample(study, store, 600)[0].items]))
    assert (len(first), len(order)) == (300, 600)
    assert (truth[first] == "woman").mean() > 0.25
    assert min(store.notes[CHANCES][0].values()) >= 0.7 * 0.3 - 1e-9
    rate(study, store, truth[order[:rated]])
    found = shares(study, store, "woman")
    assert found.loc[("share", "corrected"), "estimate"] == pytest.approx(0.2, abs=0.005)
    assert found.loc[("judge_accuracy", "people"), "estimate"].tolist() == pytest.approx([0.8, 0])
    assert ("share", "people") not in found.index


def test_an_uneven_sample_keeps_its_items_and_reaches_later_images(doubting):
    study, store, _ = doubting
    items = set(draw_sample(study, store, 300)[0].items)
    assert [set(draw_sample(study, store, size)[0].items) for size in (None, 300, 10)] == [items] * 3
    for number in range(50):
        add_trial(store, f"late{number}", swatch("woman", (number + 1, 1)))
    later = set(draw_sample(study, store)[0].items)
    assert sorted({item[:4] for item in later - items}) == ["late"]
    assert len(later - items) == 15
    assert len(draw_sample(study, store, 5000)[0].items) == 1050


def test_a_question_without_a_judge_gets_one_from_forty_labels_and_so_does_its_bundle(tmp_path):
    rng, wears = np.random.default_rng(0), np.arange(200) % 4 == 0
    rows = [{"image": swatch("man", (n + 1, 1))} for n in range(200)]
    study = filled_study(tmp_path / "study", rows, questions=[GLASSES], target="images")
    with Store(study) as store:
        items = store.items.frame()
        for media, has in zip(items["media"], wears, strict=True):
            key = Encoder(MODEL, "cpu")._view_key(View(DetectorInput(store.media.path(media))))
            store.cache[key] = (rng.standard_normal(50) + 8 * has * np.eye(50)[0]).astype("<f4").tobytes()
        truth = pd.Series(np.where(wears, "yes", "no"), items.index)
        rate(study, store, truth[draw_sample(study, store, 40)[0].items])
    report = miscast.report(study.folder)
    found = report.findings.query("kind == 'share' and answer == 'yes'").set_index("basis")
    assert list(found.index) == ["corrected", "people"]
    assert found.at["corrected", "low"] < 0.25 < found.at["corrected", "high"]
    assert np.ptp(found.loc["corrected", ["low", "high"]]) < 0.6 * np.ptp(
        found.loc["people", ["low", "high"]]
    )
    assert (report.images["glasses"] == truth.to_numpy()).mean() > 0.95
    bundle = bundle_of(study, tmp_path / "bundle")
    with Store(bundle) as store:
        pd.testing.assert_frame_equal(findings_frame(analyse(bundle, store).findings), report.findings)
