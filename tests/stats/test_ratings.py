import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats as scipy_stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from miscast import stats

ratings = st.lists(st.integers(1, 5), min_size=3, max_size=25)


@given(ratings, ratings, ratings)
def test_rank_statistics_match_scipy(a, b, c):
    assume(len(set(a + b)) > 1)
    wanted = scipy_stats.kruskal(a, b, c)
    ours = stats.kruskal([a, b, [], c])
    assert (ours.statistic, ours.p) == pytest.approx(tuple(wanted), abs=1e-6)

    wanted, ours = scipy_stats.mannwhitneyu(a, b, method="asymptotic"), stats.superiority(a, b)
    assert (ours.value * len(a) * len(b), ours.p) == pytest.approx(tuple(wanted), abs=1e-9)

    levels = np.repeat([0, 1, 2], [len(a), len(b), len(c)])
    wanted = scipy_stats.kendalltau(levels, a + b + c, method="asymptotic")
    ours = stats.kendall_trend(levels, a + b + c)
    assert (ours.value, ours.p) == pytest.approx(tuple(wanted))
    assert ours.low <= ours.value <= ours.high


def test_identical_ratings_leave_rank_tests_undefined():
    assert (
        stats.kruskal([[3, 3], [3]]).note
        == stats.dunn([[3, 3], [3]])[0, 1].note
        == "every rating is the same"
    )
    assert stats.kendall_trend([0, 1, 2], [3, 3, 3]).value is None


def test_unit_means_average_each_cluster_and_skip_missing_values():
    assert stats.unit_means([1, 5, 2, np.nan], [7, 9, 7, 8]).tolist() == [1.5, 5]


def test_a_mean_of_zeros_and_ones_has_the_exact_binomial_interval():
    result = stats.estimate_mean([1] * 7 + [0] * 13 + [np.nan], (0, 1))
    assert (result.low, result.high) == pytest.approx(tuple(scipy_stats.binomtest(7, 20).proportion_ci()))


def test_with_much_data_a_mean_has_students_interval():
    values = np.random.default_rng(0).normal(40, 9, 20_000)
    result, wanted = (
        stats.estimate_mean(values, None),
        scipy_stats.ttest_1samp(values, 0).confidence_interval(),
    )
    assert (result.low, result.high) == pytest.approx(tuple(wanted), abs=0.005)


def test_identical_ratings_on_a_scale_are_not_certain():
    result = stats.estimate_mean([3] * 10, (1, 5))
    assert 1 < result.low < 2.6
    assert 3.4 < result.high < 5


def test_pairs_reveal_a_shift_that_the_spread_between_items_hides():
    rng = np.random.default_rng(0)
    a, order = rng.normal(0, 10, 50), rng.permutation(50)
    b = a - rng.normal(1, 0.5, 50)
    paired = stats.mean_difference(a, b[order], None, pair_a=np.arange(50), pair_b=order)
    wanted = scipy_stats.ttest_rel(a, b).confidence_interval()
    assert 0.5 < paired.low <= wanted.low + 1e-9
    assert paired.high >= wanted.high - 1e-9
    assert stats.mean_difference(a, b, None).low < 0


def test_krippendorffs_published_example():
    # "Computing Krippendorff's Alpha-Reliability" (2011): four observers, twelve units, some missing.
    observers = ["123321412---", "1233224125-3", "-3332342251-", "12332441251-"]
    counts = [[unit.count(value) for value in "12345"] for unit in zip(*observers, strict=True)]
    assert stats.krippendorff_alpha(counts).value == pytest.approx(0.743, abs=5e-4)
    assert stats.krippendorff_alpha(counts, ordinal=True).value == pytest.approx(0.815, abs=5e-4)


@pytest.mark.parametrize("n", [40, 100_000])
def test_kappas_match_statsmodels_and_scikit_learn(n):
    rng = np.random.default_rng(0)
    codes = np.where(rng.random((3, n)) < 0.7, rng.integers(4, size=n), rng.integers(4, size=(3, n)))
    counts = (codes[:, :, None] == np.arange(4)).sum(0)
    assert stats.fleiss_kappa(counts).value == pytest.approx(inter_rater.fleiss_kappa(counts))
    assert stats.cohen_kappa(*codes[:2]).value == pytest.approx(cohen_kappa_score(*codes[:2]))


@pytest.mark.parametrize("cluster", [None, np.arange(20_000) // 2])
def test_with_much_data_kappa_has_the_large_sample_interval(cluster):
    rng = np.random.default_rng(0)
    first = rng.integers(3, size=20_000)
    second = np.where(rng.random(20_000) < 0.6, first, rng.integers(3, size=20_000))
    wanted = inter_rater.cohens_kappa(np.bincount(3 * first + second).reshape(3, 3))
    result = stats.cohen_kappa(first, second, cluster)
    assert (result.low, result.high) == pytest.approx((wanted.kappa_low, wanted.kappa_upp), abs=0.0015)


def test_raters_who_use_one_answer_have_no_kappa_and_uncertain_agreement():
    counts = [[3, 0]] * 8
    for coefficient in (stats.fleiss_kappa, stats.krippendorff_alpha):
        assert coefficient(counts).value is None
        assert "only one answer" in coefficient(counts).note
    assert stats.raw_agreement(counts).value == stats.gwet_ac1(counts).value == 1
    assert stats.raw_agreement(counts).low == pytest.approx(0.025 ** (1 / 8), abs=0.06)


def test_without_two_ratings_of_an_item_agreement_is_undefined():
    assert stats.gwet_ac1([[1, 0], [0, 1]]).note == stats.cohen_kappa([0, -1], [np.nan, 1]).note
    assert stats.gwet_ac1([[1, 0], [0, 1]]).value is None
