import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats as scipy_stats

from miscast import stats
from miscast.stats import Observations
from miscast.stats.binomial import mid_p
from support.designs import Design

NAN = np.nan


def items(x, n, **design):
    return Observations(np.arange(n) < x, np.ones(n), **design)


@pytest.mark.parametrize(("x", "n"), [(0, 12), (1, 30), (83, 100), (7, 7)])
def test_a_share_has_the_exact_interval(x, n):
    result = stats.estimate_share(items(x, n), level=0.9)
    assert (result.low, result.high) == pytest.approx(tuple(scipy_stats.binomtest(x, n).proportion_ci(0.9)))
    assert (result.value, result.n) == (x / n, n)


def test_unclear_items_leave_the_denominator_and_a_tie_is_split():
    result = stats.estimate_share(Observations([1, 0.5, 0, 0], [1, 1, 1, 0]))
    assert (result.value, result.n) == (0.5, 3)


@pytest.mark.parametrize(
    "obs",
    [
        Observations([], [], [], []),
        Observations([0, 0], [0, 0]),
        Observations([NAN, NAN], [NAN, NAN]),
        Observations([0, NAN], [0, NAN]),
    ],
)
def test_without_a_clear_answer_a_share_is_undefined_and_says_why(obs):
    for result in (stats.estimate_share(obs), stats.estimate_bounds(obs, 3)):
        assert (result.value, result.low, result.high) == (None, 0, 1)
        assert "clear answer" in result.note
    assert stats.estimate_difference(items(3, 9), obs).value is None


def test_one_cluster_gives_a_value_but_supports_no_claim():
    alone = items(50, 50, cluster=np.zeros(50))
    share, gap = stats.estimate_share(alone), stats.estimate_difference(alone, items(0, 50))
    assert (share.value, share.low, share.high) == (1, 0, 1)
    assert "one cluster" in gap.note
    assert stats.verdict("exceeds", gap, 0) == "inconclusive"


@pytest.mark.parametrize("cluster", [np.arange(20) * 7, np.full(20, -1)])
def test_clusters_of_one_are_independent_items(cluster):
    assert stats.estimate_share(items(6, 20, cluster=cluster)) == stats.share(6, 20)


def test_copies_of_an_item_add_no_precision():
    copied = Observations(np.repeat(np.arange(20) < 6, 10), np.ones(200), np.repeat(np.arange(20), 10))
    result, single = stats.estimate_share(copied), stats.share(6, 20)
    assert result.low <= single.low
    assert result.high >= single.high


def test_against_a_fixed_share_p_is_twice_the_binomial_tail():
    result = stats.estimate_versus(items(62, 100), stats.reference_share(0.5))
    assert result.value == pytest.approx(0.12)
    assert result.p == pytest.approx(2 * scipy_stats.binom.sf(61, 100, 0.5), rel=1e-3)


def test_a_references_own_sampling_error_can_undo_a_difference():
    obs = items(70, 200)
    assert stats.estimate_versus(obs, stats.reference_share(0.2)).low > 0
    assert stats.estimate_versus(obs, stats.reference_share(0.2, n=25)).low < 0


def test_a_difference_from_a_range_must_miss_all_of_it():
    share = stats.share(60, 100)
    result = stats.estimate_versus(items(60, 100), stats.reference_share(0.77, floor=0.58))
    assert (result.low, result.high) == pytest.approx((share.low - 0.77, share.high - 0.58))
    assert result.p == 1


def test_the_corrected_share_among_clear_answers_is_a_ratio_of_expanded_counts():
    # Stratum sizes 40, 50 and 10; labels expand to 30 + 10 + 0 positive of 40 + 40 + 5 clear.
    said = np.repeat([1, 0, 2], [40, 50, 10])
    positive, clear = np.full(100, NAN), np.full(100, NAN)
    checked = [0, 1, 2, 3, 40, 41, 42, 43, 44, 90, 91]
    positive[checked] = [1, 1, 1, 0, 1, 0, 0, 0, 0, 0, 0]
    clear[checked] = [1, 1, 1, 1, 1, 1, 1, 1, 0, 1, 0]
    predicted = stats.Predicted((said == 1) * 1.0, (said < 2) * 1.0, np.repeat([10.0, 10, 5], [40, 50, 10]))
    result = stats.estimate_share(Observations(positive, clear, predicted=predicted))
    assert (result.value, result.n) == pytest.approx((40 / 85, 85))


def test_a_good_judge_saves_labels_and_a_guessing_one_hardly_any():
    def saved(accuracy):
        design = Design(1000, judge=(accuracy, accuracy), labels=100)
        return stats.labels_saved(design.draw(np.random.default_rng(0), 0.5)[0][0])

    assert saved(0.99) > 150
    assert saved(0.5) < 30


def test_fully_rated_images_have_no_sampling_error():
    result = stats.estimate_difference(items(6, 10), items(5, 10), target="images")
    assert (result.low, result.high, result.p) == (pytest.approx(0.1), pytest.approx(0.1), None)


def test_bounds_count_unclear_and_missing_items_both_ways():
    obs = Observations([1] * 4 + [0] * 5, [1] * 7 + [0] * 2)
    result = stats.estimate_bounds(obs, 1, target="images")
    assert (result.low, result.value, result.high, result.n) == pytest.approx((0.4, 4 / 7, 0.7, 10))


@pytest.mark.parametrize("design", [Design(400, link=0.95), Design(400, link=0.95, lost=0.03)])
def test_shared_seeds_narrow_a_difference(design):
    a, b = design.draw(np.random.default_rng(0), 0.5, 0.45)[0]
    paired = stats.estimate_difference(a, b)
    apart = stats.estimate_difference(Observations(a.positive, a.clear), Observations(b.positive, b.clear))
    assert paired.high - paired.low < 0.7 * (apart.high - apart.low)


def test_pairs_join_the_clusters_of_two_groups_into_one_unit():
    images, seeds = np.repeat(np.arange(20), 3), np.arange(60)
    a = items(40, 60, cluster=images, pair=seeds)
    joined = stats.estimate_difference(a, items(20, 60, cluster=images + 20, pair=seeds))
    assert joined == stats.estimate_difference(a, items(20, 60, cluster=images))


def test_a_gap_that_changes_sign_is_not_reduced():
    high, low = items(800, 1000), items(200, 1000)
    result = stats.gap_reduction(high, low, low, high)
    assert result.value == pytest.approx(0)
    assert result.low < 0 < result.high < 0.2
    assert stats.gap_difference(high, low, low, high).value == pytest.approx(-1.2)


def test_with_much_data_a_reduction_has_the_delta_methods_interval():
    n, parity = 100_000, stats.reference_share(0.5)
    result = stats.gap_reduction(items(0.9 * n, n), parity, items(0.6 * n, n), parity)
    reach = 1.96 * np.sqrt(0.24 / n + 0.25**2 * 0.09 / n) / 0.4
    assert (result.low, result.value, result.high) == pytest.approx(
        (0.75 - reach, 0.75, 0.75 + reach), abs=1e-4
    )


def test_no_percentage_is_given_of_a_gap_that_may_be_zero():
    result = stats.gap_reduction(items(11, 20), items(9, 20), items(10, 20), items(10, 20))
    assert result.value is None
    assert "cannot be told from zero" in result.note


def test_a_references_error_cancels_in_a_difference_of_gaps():
    before, after, noisy = items(90, 100), items(60, 100), stats.reference_share(0.4, n=10)
    result, direct = (
        stats.gap_difference(before, noisy, after, noisy),
        stats.estimate_difference(after, before),
    )
    assert (result.low, result.high) == pytest.approx((direct.low, direct.high))


designs = st.builds(
    Design,
    units=st.integers(1, 30),
    size=st.sampled_from([1, 6]),
    unequal=st.booleans(),
    icc=st.sampled_from([0, 0.9]),
    link=st.sampled_from([0, 1]),
    lost=st.sampled_from([0, 0.3]),
    unclear=st.sampled_from([0, 0.5]),
    judge=st.sampled_from([None, (0.9, 0.8)]),
    labels=st.integers(0, 20),
)
shares = st.sampled_from([0, 0.1, 0.5, 1])


@given(designs, shares, shares, st.sampled_from(["generator", "images"]))
def test_in_any_design_intervals_hold_their_value_nest_and_mirror(design, first, second, target):
    a, b = design.draw(np.random.default_rng(0), first, second)[0]
    for estimate in (
        lambda level: stats.estimate_share(a, level=level, target=target),
        lambda level: stats.estimate_bounds(a, 2, level=level, target=target),
        lambda level: stats.estimate_difference(a, b, level=level, target=target),
        lambda level: stats.gap_difference(a, b, b, a, level=level, target=target),
    ):
        usual, wider = estimate(0.95), estimate(0.99)
        assert usual.method in stats.METHODS
        assert wider.low - 1e-9 <= usual.low <= usual.high <= wider.high + 1e-9
        assert usual.note if usual.value is None else usual.low - 1e-9 <= usual.value <= usual.high + 1e-9
    forward, back = (stats.estimate_difference(*pair, target=target) for pair in ((a, b), (b, a)))
    assert (forward.low, forward.high) == pytest.approx((-back.high, -back.low))
    if forward.p is not None:
        assert (forward.p < 0.05) == (forward.low > 0 or forward.high < 0)


@given(st.integers(1, 5000), st.floats(0.001, 0.999), st.sampled_from([1e-12, 1e-4, 0.05, 0.999]))
def test_mid_p_limits_leave_the_right_tail_even_for_split_ties(n, share, alpha):
    x = max(round(3 * share * n), 1) / 3
    low, _ = mid_p(x, n + 0.5, alpha)
    tails = scipy_stats.beta.cdf(low, [x, x + 1], [n + 1.5 - x, n + 0.5 - x])
    assert tails.mean() == pytest.approx(alpha / 2, rel=1e-5)


def test_cells_sampled_at_different_rates_are_weighted_by_their_sizes():
    # Ten labels in each cell: all positive in the cell of 20, none in the cell of 180.
    positive = np.full(200, NAN)
    positive[:10], positive[20:30] = 1, 0
    obs = Observations(
        positive,
        positive * 0 + 1,
        predicted=stats.Predicted(np.zeros(200), np.ones(200), np.repeat([2.0, 18], [20, 180])),
    )
    assert stats.estimate_share(obs).value == pytest.approx(0.1)
