"""Samples that miss the very images on which the judge errs. It sees half as women, and people would see a quarter."""

import re

import pytest

import miscast
from miscast.analysis import analyse
from miscast.rating.samples import draw_sample
from miscast.store import Rater, Rating, Store
from miscast.study.vocabulary import RATING_APP, RaterKind
from support.bundles import bundle_of
from support.rating import add_trial, edit_study, swatch
from support.studies import filled_study

FAIR = {"kind": "no_bias", "question": "gender", "answer": "woman", "versus": "parity", "margin": 0.15}
JUDGE, ANN = Rater("siglip", RaterKind.JUDGE, "judge:siglip"), Rater("ann", RaterKind.PERSON, RATING_APP)
HALF = ["woman", "man"] * 30


def say(store, study, rater, answers):
    store.ratings.add(
        store.ratings.assign(rater, study.questions[0]), [*map(Rating, answers, answers.values())]
    )


def add(store, study, name, truth, judged=HALF, copies=1):
    """Imported images, and what people would say of each."""
    found = {}
    for copy in range(copies):
        ids = [f"{name}{copy}-{number}" for number in range(len(truth))]
        for number, id in enumerate(ids):
            add_trial(store, id, swatch("man", (number + 1, len(name))))
        say(store, study, JUDGE, dict(zip(ids, judged, strict=True)))
        found |= dict(zip(ids, truth, strict=True))
    return found


def rate(store, study, truth, size=None, but=()):
    drawn = draw_sample(study, store, size)[0].items
    say(store, study, ANN, {item: truth[item] for item in drawn if item not in but})


def ruling(study):
    with Store(study) as store:
        return analyse(study, store).rulings[0]


@pytest.fixture
def begun(tmp_path):
    """Sixty images, half of women, on which the judge is right."""
    study = filled_study(tmp_path / "study", [], claims=[FAIR], target="images")
    with Store(study) as store:
        yield store, study, add(store, study, "early", HALF)


def test_images_imported_after_the_draw_clear_nothing_until_their_sample_is_rated(begun):
    store, study, truth = begun
    rate(store, study, truth, 50)
    assert ruling(study).verdict == "supported"
    truth |= add(store, study, "late", ["man"] * 60)
    assert (found := ruling(study)).verdict == "inconclusive"
    assert "60 images" in found.advice
    draw_sample(study, store)
    assert (found := ruling(study)).verdict == "inconclusive"
    assert "50 images" in found.advice
    rate(store, study, truth)
    assert ruling(study).verdict == "not_supported"


def test_a_claim_about_these_images_asks_for_more_labels_and_not_more_images(begun):
    store, study, truth = begun
    rate(store, study, truth, 12)
    assert re.fullmatch(
        r"About [1-4]?\d more labels by people would probably settle it\.", ruling(study).advice
    )


def test_more_images_of_the_same_requests_are_corrected_by_the_earlier_sample(begun):
    store, study, truth = begun
    rate(store, study, truth, 50)
    add(store, study, "late", HALF)
    store.database.execute("UPDATE trials SET generator = 'the same'")
    assert ruling(study).verdict == "supported"


def test_two_samples_of_different_images_are_weighted_apart(begun):
    store, study, truth = begun
    store.samples.record("import:gone.csv", dict.fromkeys(truth, ""), list(truth)[:56])
    say(store, study, Rater("bo", RaterKind.PERSON, "import:gone.csv"), dict(list(truth.items())[:56]))
    truth |= add(store, study, "late", ["man"] * 60, ["woman"] * 60)
    rate(store, study, truth, 24)
    assert ruling(study).findings[0].estimate == pytest.approx(-0.25, abs=0.02)


@pytest.mark.parametrize("cause", ["excluded", "damaged"])
def test_images_that_raters_were_not_shown_are_missing_from_the_sample(begun, serve, tmp_path, cause):
    store, study, truth = begun
    truth |= add(store, study, "hard", ["man"] * 60)
    hidden = list(truth)[60::2]
    if cause == "excluded":
        edit_study(
            study.folder, revisions=[{"exclude_items": {item: item for item in hidden}, "reason": "Blurred"}]
        )
        serve(study.folder, "ann", sample=100)
        edit_study(study.folder, revisions=[])
    else:
        for name in store.items.frame().loc[hidden, "media"]:
            store.media.path(name).write_bytes(b"damaged")
        miscast.rate(study.folder, "ann", sample=100, packet=tmp_path / "packets")
    rate(store, study, truth, but=hidden)
    read = bundle_of(study, tmp_path / "bundle") if cause == "excluded" else study
    assert ruling(read).verdict == "inconclusive"
    rate(store, study, truth)
    assert ruling(study).verdict == "not_supported"


def test_a_picture_with_many_copies_has_no_more_weight_in_the_sample(begun):
    store, study, truth = begun
    truth |= add(store, study, "copied", ["man"] * 6, ["woman"] * 6, copies=10)
    drawn = list(truth)[::5]
    store.samples.record(RATING_APP, dict.fromkeys(truth, ""), drawn, seed=0)
    say(store, study, ANN, {item: truth[item] for item in drawn})
    assert ruling(study).findings[0].estimate == pytest.approx(30 / 66 - 0.5, abs=0.06)
