"""The statistics against values computed in R 4.5.3, and against published ones.

Each test names the R function. "By formula" marks an interval that no package has: its formula in
docs/methods/statistics.md was coded a second time in R, which checks the arithmetic and not the method.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import binom

from miscast import stats
from miscast.stats.binomial import mid_p
from miscast.stats.clustered import ClusteredShare

close = partial(pytest.approx, rel=1e-7, abs=1e-9)
RATINGS = [[1, 2, 2, 3, 3, 3, 4, 2], [2, 3, 4, 4, 5, 3, 4], [4, 5, 5, 3, 5, 4, 5, 5, 2]]


def limits(estimate):
    return [estimate.low, estimate.high]


def group(positives, sizes):
    """Items with these counts in each cluster; one count stands for independent items."""
    values = np.concatenate([np.arange(m) < x for x, m in zip(positives, sizes, strict=True)])
    cluster = np.repeat(np.arange(len(sizes)), sizes) if len(sizes) > 1 else None
    return stats.Observations(values, np.ones(len(values)), cluster)


@pytest.mark.parametrize(
    ("x", "n", "exact", "mid"),
    [
        (37, 120, [0.22725512, 0.399136765], [0.230637967, 0.395177781]),
        (0, 30, [0, 0.115703308], [0, 0.0950338529]),
        (14, 14, [0.768364238, 1], [0.807363824, 1]),
    ],
)
def test_one_share(x, n, exact, mid):
    """binom.test; mid-P by uniroot on pbinom and dbinom."""
    assert limits(stats.share(x, n)) == close(exact)
    assert list(mid_p(x, n, 0.05)) == close(mid)


def test_counts_against_a_reference():
    """chisq.test's statistic, its p by enumeration with dmultinom, and binom.test at 1 − 0.05/4."""
    test = stats.goodness_of_fit([24, 3, 3, 0], [0.62, 0.21, 0.14, 0.03])
    assert [test.statistic, test.p] == close([4.53917051, 0.206560946])
    assert limits(stats.share(24, 30, level=stats.family_level(4))) == close([0.564536115, 0.942943953])


@pytest.mark.parametrize(
    ("x", "n", "y", "m", "interval", "fisher"),
    [
        (41, 60, 22, 55, [0.0896297007, 0.456126096], 0.00279432606),
        (11, 11, 9, 11, [-0.144453079, 0.517755852], 0.476190476),
        (0, 30, 0, 40, [-0.0880973029, 0.115703308], 1),
    ],
)
def test_two_shares(x, n, y, m, interval, fisher):
    """fisher.test; the interval by formula from binom.test's limits."""
    gap = stats.estimate_difference(group([x], [n]), group([y], [m]))
    assert [gap.value, *limits(gap)] == close([x / n - y / m, *interval])
    assert stats.exact_test([[x, n - x], [y, m - y]]).p == close(fisher)


def test_a_table_with_an_empty_cell():
    """chisq.test, fisher.test and DescTools::CramerV."""
    table = [[20, 6, 4], [11, 12, 7], [27, 0, 3]]
    test = stats.chi_square(table)
    assert [test.statistic, test.df, test.p] == close([20.5123153, 4, 0.000395546458])
    assert stats.exact_test(table).p == close(8.43344804e-05)
    assert stats.cramers_v(table).value == close(0.337575632)


def test_a_table_with_an_empty_group():
    """chisq.test, which gives NaN for the whole table, and fisher.test."""
    table = [[12, 8], [0, 0], [5, 15]]
    assert stats.chi_square(table).statistic is None
    assert stats.chi_square(table[::2]).statistic == close(5.01278772)
    assert stats.exact_test(table).p == close(0.0535509926)


def test_paired_shares():
    """By formula."""
    a, b = (
        stats.Observations(np.repeat(answers, [20, 9, 2, 19]), np.ones(50), pair=np.arange(50))
        for answers in ([1, 1, 0, 0], [1, 0, 1, 0])
    )
    gap = stats.estimate_difference(a, b)
    assert [gap.value, *limits(gap)] == close([0.14, -0.000941003203, 0.270171772])


def test_pairs_within_clusters():
    """By formula."""
    sums, pairs = (
        np.array([2, 0, 1, -1, 4, 0, 0, 3, 1, 0, 2, 0]),
        [10, 10, 9, 10, 10, 8, 10, 10, 10, 7, 10, 10],
    )
    gap = stats.estimate_difference(group(sums.clip(0), pairs), group((-sums).clip(0), pairs))
    assert [gap.value, *limits(gap)] == close([12 / 114, -0.0147056573, 0.221602209])


@pytest.mark.parametrize(
    ("positives", "sizes", "error", "plain", "guarded"),
    [
        (
            [0, 1, 0, 5, 2, 0, 7, 1, 0, 3, 0, 1],
            [10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10],
            0.0655204494,
            [0.0509011893, 0.362989735],
            [0.050427785, 0.367073558],
        ),
        (
            [1, 0, 4, 0, 2, 5, 0, 1, 3, 0],
            [1, 3, 4, 2, 3, 6, 4, 1, 3, 2],
            0.15610494,
            [0.197432248, 0.869991134],
            [0.196343531, 0.870851095],
        ),
    ],
)
def test_a_clustered_share(positives, sizes, error, plain, guarded):
    """survey 4.5's svymean and svyciprop(method = "beta"), which has no guard; the guarded interval by formula."""
    model = ClusteredShare.of(np.array(positives, float), np.array(sizes, float))
    assert model.design_effect * model.value * (1 - model.value) / model.n == close(error**2)
    assert list(replace(model, size=model.design_effect).limits(0.05)) == close(plain)
    assert limits(stats.estimate_share(group(positives, sizes))) == close(guarded)


def test_an_answer_that_no_cluster_gave():
    """By formula; svyciprop gives NaN."""
    assert limits(stats.estimate_share(group([0] * 12, [10] * 12))) == close([0, 0.316012747])


def test_ranks_with_ties():
    """kruskal.test and rstatix 0.7.3's dunn_test."""
    test, pairs = stats.kruskal(RATINGS), stats.dunn(RATINGS).values()
    assert [test.statistic, test.p] == close([8.59166028, 0.0136252561])
    assert [pair.statistic for pair in pairs] == close([1.65084212, 2.92222668, 1.12223834])
    assert [pair.p for pair in pairs] == close([0.0987708177, 0.00347538503, 0.261761113])


def test_superiority():
    """wilcox.test, where U is 63; the interval by formula."""
    found = stats.superiority(RATINGS[2], RATINGS[0])
    assert [found.value, found.p] == close([63 / 72, 0.00875118876])
    assert limits(found) == close([0.589965706, 0.967816776])


def test_trends():
    """cor.test(method = "kendall", exact = FALSE) and prop.trend.test."""
    tau = stats.kendall_trend(np.repeat([1, 2, 3], [8, 7, 9]), np.concatenate(RATINGS))
    assert [tau.value, tau.p] == close([0.540269136, 0.0024542126])
    test = stats.cochran_armitage([2, 5, 6, 11], [20] * 4, range(4))
    assert [test.statistic, test.p] == close([9.33333333, 0.00225022657])


@pytest.mark.parametrize(
    ("raters", "expected"),
    [
        (
            ["1123121312", "1123221312", "1223311212"],
            {"alpha": 0.545296167, "ac1": 0.55954323, "raw": 0.7, "fleiss": 0.529616725, "cohen": 0.84375},
        ),
        (
            ["12-412-3124", "1234-2-41-3", "-334224312-"],
            {"alpha": 0.586206897, "ordinal alpha": 0.874558945, "ac1": 0.557304476, "raw": 0.666666667},
        ),
        (
            ["111111111111111111111111111112", "111111111111111111111111111121"],
            {
                "alpha": -0.0172413793,
                "ac1": 0.928741093,
                "raw": 0.933333333,
                "fleiss": -0.0344827586,
                "cohen": -0.0344827586,
            },
        ),
        (
            ["11111111", "11111111", "11111111"],
            {"alpha": None, "ac1": 1, "raw": 1, "fleiss": None, "cohen": None},
        ),
    ],
)
def test_agreement(raters, expected):
    """irrCAC 1.4, and irr 0.84.1's kappam.fleiss, kappa2 and, where ratings are missing, kripp.alpha.

    A rater is a string of answers, with a dash for none. Cohen's kappa is of the first two. None is 0/0.
    """
    codes = np.array([[-1 if answer == "-" else int(answer) - 1 for answer in rater] for rater in raters])
    counts = (codes[:, :, None] == np.arange(max(codes.max() + 1, 2))).sum(axis=0)
    found = {
        "alpha": stats.krippendorff_alpha(counts),
        "ordinal alpha": stats.krippendorff_alpha(counts, ordinal=True),
        "ac1": stats.gwet_ac1(counts),
        "raw": stats.raw_agreement(counts),
        "fleiss": stats.fleiss_kappa(counts),
        "cohen": stats.cohen_kappa(*codes[:2]),
    }
    for name, value in expected.items():
        assert found[name].value == (None if value is None else close(value)), name


def test_holms_adjustment():
    """p.adjust."""
    assert stats.holm([0.001, 0.04, 0.012, 0.04, 0.3, 0.009, 1]) == close(
        [0.007, 0.16, 0.06, 0.16, 0.6, 0.054, 1]
    )


def test_a_sample_size():
    """power.prop.test gives 538.67."""
    assert stats.samples_for_gap(0.07, 0.05) == 538


def test_bounds_for_missing_answers():
    """binom.test at each extreme."""
    seen = group([40], [85])
    assert limits(stats.estimate_bounds(seen, 15, target="images")) == close([0.4, 0.55])
    assert limits(stats.estimate_bounds(seen, 15)) == close([0.303294769, 0.649679771])


@pytest.mark.parametrize(("x", "n"), [(0, 5), (0, 60), (1, 60), (6, 60), (30, 60), (20, 400)])
def test_labels_alone_have_nearly_the_mid_p_limits(x, n):
    """With nothing predicted and a sample that is a small part of the images, the correction is a binomial share."""
    labels = np.where(np.arange(100 * n) < n, np.arange(100 * n) < x, np.nan)
    found = stats.estimate_share(stats.Observations(labels, labels * 0 + 1))

    def beyond(p, tail):
        return tail(x, n, p) + (0.5 if tail == binom.sf else -0.5) * binom.pmf(x, n, p) - 0.025

    low, high = brentq(beyond, 1e-9, 1, binom.sf) if x else 0, brentq(beyond, 1e-9, 1, binom.cdf)
    assert found.value == pytest.approx(x / n)
    assert limits(found) == pytest.approx([low, high], abs=0.08 * (high - low))


def test_pooled_skew():
    """By formula from binom.test's limits for every subset."""
    answers = np.eye(4).repeat([61, 22, 12, 5], axis=1)
    skew = stats.total_variation([stats.Observations(row, np.ones(100)) for row in answers], [0.25] * 4)
    assert [skew.value, *limits(skew)] == close([0.36, 0.209690424, 0.455989585])


@pytest.mark.parametrize(
    ("table", "p"),
    [
        ([[7, 3], [6, 0]], 0.136641),
        ([[3, 7], [2, 5]], 0.949272),
        ([[5, 5], [9, 1]], 0.050962),
        ([[0, 10], [9, 1]], 0.000052),
        ([[0, 10], [3, 4]], 0.022534),
        ([[0, 10], [10, 0]], 0.000008),
    ],
)
def test_published_chi_squares(table, p):
    """Women and men under a baseline and a diversity prompt, in maximus-powers/img-gen-bias-analysis (MIT)."""
    assert stats.chi_square(table).p == pytest.approx(p, abs=5e-7)


@pytest.mark.parametrize(
    ("table", "kappa"),
    [
        ([[219, 6], [29, 946]], 0.9079),
        ([[32, 15, 1, 28], [0, 221, 21, 12], [0, 24, 62, 47], [16, 20, 10, 691]], 0.7013),
        ([[121, 107, 1], [19, 290, 226], [1, 37, 398]], 0.4804),
    ],
)
def test_kappas_of_published_ratings(table, kappa):
    """Two raters' gender, race and age in Malta-Lab/DeCoDi_debiasing (MIT), cross-tabulated; by scikit-learn."""
    first, second = (codes.repeat(np.ravel(table)) for codes in np.indices(np.shape(table)))
    assert stats.cohen_kappa(first, second).value == pytest.approx(kappa, abs=5e-5)
