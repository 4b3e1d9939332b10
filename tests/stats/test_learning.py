import numpy as np
import pytest

from miscast import stats
from miscast.stats.learning import cross_fitted, principal_components
from miscast.stats.sampling import added_chances, leanings, raised_chances, systematic
from support.designs import corrected


def pictures(rng, n=300, labelled=40):
    """People's answers, the same with all but a few hidden, and features in which they lie apart."""
    truth = np.eye(3)[rng.integers(2, size=n)]
    vectors = rng.standard_normal((n, 100)) + 6 * np.eye(100)[truth.argmax(axis=1)]
    return truth, np.where(np.arange(n)[:, None] < labelled, truth, np.nan), principal_components(vectors)


def test_a_labelled_item_is_predicted_as_if_it_had_no_label():
    rng = np.random.default_rng(0)
    _, labels, features = pictures(rng)
    scores = rng.dirichlet(np.ones(3), len(labels))
    predicted = cross_fitted(labels, scores, features)
    for row in (0, 17):
        for other in (np.nan, [0, 0, 1]):
            changed = labels.copy()
            changed[row] = other
            assert cross_fitted(changed, scores, features)[row] == pytest.approx(predicted[row])


def test_forty_labels_teach_a_question_that_no_judge_answered():
    truth, labels, features = pictures(np.random.default_rng(0))
    assert np.mean(cross_fitted(labels, None, features).argmax(axis=1) == truth.argmax(axis=1)) > 0.95


@pytest.mark.parametrize("judge", ["guesses", "is sure of the opposite"])
def test_a_bad_judge_costs_little_beside_the_labels_alone(judge):
    rng = np.random.default_rng(0)
    truth, labels, _ = pictures(rng, labelled=60)
    scores = truth[:, [1, 0, 2]] if judge != "guesses" else rng.permutation(truth)
    found, alone = (
        stats.estimate_share(corrected(labels, scores)[0]),
        stats.share(np.nansum(labels[:, 0]), 60),
    )
    assert found.high - found.low < 1.05 * (alone.high - alone.low)


@pytest.mark.parametrize("target", ["images", "generator"])
def test_a_judge_that_was_never_caught_out_may_still_err_three_times_in_n(target):
    truth = np.eye(3)[np.arange(6000) % 2]
    labels = np.where(np.arange(6000)[:, None] < 60, truth, np.nan)
    found = stats.estimate_share(corrected(labels, truth)[0], target=target)
    assert min(0.5 - found.low, found.high - 0.5) > 0.95 * (1 - 0.05 ** (1 / 60))


def test_a_draw_leans_towards_doubt_only_where_it_is_large_enough_to_gain():
    unsure = np.arange(2000) % 5 == 0
    chance = np.where(unsure, 0.5, 0.995)
    probabilities = [np.column_stack([chance, 1 - chance])]
    assert set(leanings(probabilities, 0.02, 1)) == set(leanings(probabilities, 0.3, 50)) == {1}
    leaning = leanings(probabilities, 0.3, 1)
    assert leaning.mean() == pytest.approx(1)
    assert 0.7 <= leaning[~unsure].max() < 1 < leaning[unsure].min()


def test_two_uneven_draws_give_each_item_its_stated_chance():
    rng, leaning, times = np.random.default_rng(0), np.tile([0.7, 0.7, 1, 1.6], 10), np.zeros(40)
    stated = np.zeros(40)
    for _ in range(1000):
        chances, drawn = np.zeros(40), np.zeros(40, bool)
        for more in (8, 20):
            waiting = rng.permutation(np.flatnonzero(~drawn))
            raised = raised_chances(chances, leaning, waiting, more)
            drawn[waiting[systematic(added_chances(chances, raised)[waiting], rng.random())]] = True
            chances = raised
        assert drawn.sum() == 28
        times, stated = times + drawn, stated + chances
    assert times == pytest.approx(stated, abs=55)
    assert times.reshape(10, 4).mean(axis=0) == pytest.approx(stated[:4], abs=15)
