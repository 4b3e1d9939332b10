"""Thirty small cases whose values were computed in R."""

import json
from dataclasses import replace

import numpy as np
import pytest

from miscast import stats
from miscast.stats.binomial import mid_p
from miscast.stats.clustered import ClusteredShare

# A diagnostic of R's, and the unguarded interval's parts, which `test_without_its_guard...` checks.
NOT_COMPUTED = {"r_error", "se", "korn_graubard_plain", "pairs"}


@pytest.fixture(scope="module")
def cases(shared_data):
    text = (shared_data.parent / "statistics-oracles.json").read_text(encoding="utf-8")
    return {case["name"]: case for case in json.loads(text)}


def limits(estimate):
    return [estimate.low, estimate.high]


def one_share(x, n, level=0.95):
    exact = stats.share(x, n, level=level)
    return {
        "estimate": exact.value,
        "clopper_pearson": limits(exact),
        "wilson": limits(stats.wilson(x, n, level=level)),
        "mid_p": mid_p(x, n, 1 - level),
    }


def against_reference(counts, reference):
    n, level = sum(counts), stats.family_level(len(counts))
    asymptotic = stats.goodness_of_fit(counts, reference, exact=False)
    assert (asymptotic.p is None) == (sum(reference) > 1.01)
    return {
        "chi2": asymptotic.statistic,
        "p_asymptotic": asymptotic.p,
        "p_exact_chi2_ordering": stats.goodness_of_fit(counts, reference).p,
        "p_binomial_two_sided": [
            stats.binomial_test(x, n, r).p for x, r in zip(counts, reference, strict=True)
        ],
        "bonferroni_intervals": [limits(stats.share(x, n, level=level)) for x in counts],
    }


def group(positives, sizes):
    values = np.concatenate([np.arange(m) < x for x, m in zip(positives, sizes, strict=True)])
    cluster = np.repeat(np.arange(len(sizes)), sizes) if len(sizes) > 1 else None
    return stats.Observations(values, np.ones(len(values)), cluster)


def two_shares(x1, n1, x2, n2):
    result = stats.estimate_difference(group([x1], [n1]), group([x2], [n2]))
    fisher = stats.exact_test([[x1, n1 - x1], [x2, n2 - x2]])
    return {
        "difference": result.value,
        "mover_clopper_pearson": limits(result),
        "newcombe_wilson": limits(stats.difference(stats.wilson(x1, n1), stats.wilson(x2, n2))),
        "fisher_p": fisher.p,
        "cohens_h": stats.cohens_h(x1 / n1, x2 / n2),
    }


def contingency(table):
    test = stats.chi_square(table)
    return {
        "chi2": test.statistic,
        "chi2_as_given": test.statistic,
        "chi2_without_empty_row": stats.chi_square([row for row in table if any(row)]).statistic,
        "df": test.df,
        "p_asymptotic": test.p,
        "fisher_p": stats.exact_test(table).p,
        "cramers_v": stats.cramers_v(table).value,
    }


def paired_binary(both, first_only, second_only, neither):
    repeats = [both, first_only, second_only, neither]
    pair = np.arange(sum(repeats))
    a, b = (
        stats.Observations(np.repeat(answers, repeats), np.ones(len(pair)), pair=pair)
        for answers in ([1, 1, 0, 0], [1, 0, 1, 0])
    )
    result = stats.estimate_difference(a, b)
    return {
        "difference": result.value,
        "paired_interval": limits(result),
        "mcnemar_exact_p": stats.mcnemar(first_only, second_only).p,
    }


def paired_clustered(difference_sums, pairs):
    sums = np.array(difference_sums)
    result = stats.estimate_difference(group(sums.clip(0), pairs), group((-sums).clip(0), pairs))
    return {"difference": result.value, "paired_interval": limits(result)}


def clustered(successes, sizes):
    result = stats.estimate_share(group(successes, sizes))
    return {"estimate": result.value, "guarded": limits(result)}


def ranks(groups):
    test, pairs = stats.kruskal(list(groups.values())), stats.dunn(list(groups.values())).values()
    return {
        "H": test.statistic,
        "p": test.p,
        "dunn_z_second_minus_first": [pair.statistic for pair in pairs],
        "dunn_p": [pair.p for pair in pairs],
        "dunn_p_holm": stats.holm([pair.p for pair in pairs]),
    }


def superiority(x, y):
    result = stats.superiority(x, y)
    return {
        "U": result.value * len(x) * len(y),
        "p_normal_with_continuity": result.p,
        "superiority": result.value,
        "interval": limits(result),
    }


def trend(level, rating, successes, sizes):
    kendall, armitage = stats.kendall_trend(level, rating), stats.cochran_armitage(successes, sizes)
    return {
        "tau_b": kendall.value,
        "kendall_p": kendall.p,
        "cochran_armitage_chi2": armitage.statistic,
        "cochran_armitage_p": armitage.p,
    }


def agreement(items_by_raters, categories):
    ratings = np.array(items_by_raters, float)
    counts = (ratings[:, :, None] == categories).sum(1)
    raters = ratings.T - 1
    cohen = stats.cohen_kappa(raters[0], raters[1]).value
    return {
        "alpha_nominal": stats.krippendorff_alpha(counts).value,
        "alpha_ordinal": stats.krippendorff_alpha(counts, ordinal=True).value,
        "alpha_interval": stats.krippendorff_alpha(counts, positions=categories).value,
        "gwet_ac1": stats.gwet_ac1(counts).value,
        "percent_agreement": stats.raw_agreement(counts).value,
        "fleiss": stats.fleiss_kappa(counts).value,
        "cohen": cohen,
        "cohen_raters_1_2": cohen,
        "cohen_quadratic_raters_1_3": stats.cohen_kappa(raters[0], raters[-1], weights="quadratic").value,
    }


def multiplicity(p):
    return {name: getattr(stats, name)(p) for name in ("holm", "bonferroni", "benjamini_hochberg")}


def sample_size(p1, p2, power, alpha):
    return {
        f"n_per_group_{name}": stats.independent_size(
            p1, p2 - p1, power=power, level=1 - alpha, arcsine=arcsine
        )
        for name, arcsine in (("normal", False), ("arcsine", True))
    }


def missing_bounds(positive, negative, missing):
    obs = group([positive], [positive + negative])
    return {
        "bounds": limits(stats.estimate_bounds(obs, missing, target="images")),
        "interval": limits(stats.estimate_bounds(obs, missing)),
    }


def corrected(strata, human_positive, checked, judged):
    labels = np.concatenate(
        [
            np.where(np.arange(size) < n, np.arange(size) < x, np.nan)
            for x, n, size in zip(human_positive, checked, judged, strict=True)
        ]
    )
    said = np.repeat([name == "judge yes" for name in strata], judged)
    obs = stats.Observations(labels, labels * 0 + 1, stratum=said)
    return {
        "estimate": stats.estimate_share(obs).value,
        "generator": limits(stats.estimate_share(obs)),
        "these_images": limits(stats.estimate_share(obs, target="images")),
    }


def skew(counts, reference):
    result = stats.total_variation(counts, reference)
    return {"plug_in": result.value, "interval": limits(result)}


COMPUTE = {
    "share": one_share,
    "reference": against_reference,
    "two_shares": two_shares,
    "table": contingency,
    "paired_binary": paired_binary,
    "paired_clustered": paired_clustered,
    "cluster": clustered,
    "kruskal": ranks,
    "superiority": superiority,
    "trend": trend,
    "agreement": agreement,
    "multiplicity": multiplicity,
    "sample_size": sample_size,
    "missing_bounds": missing_bounds,
    "judge": corrected,
    "total_variation": skew,
}


@pytest.mark.parametrize("family", COMPUTE)
def test_values_match_r(cases, family):
    chosen = [case for name, case in cases.items() if name.startswith(family)]
    assert chosen
    for case in chosen:
        ours = COMPUTE[family](**case["inputs"])
        tolerance = 1e-4 if family == "sample_size" else 1e-7  # R's own root finder is that coarse.
        for key in case["expected"].keys() - NOT_COMPUTED:
            wanted, where = case["expected"][key], f"{case['name']}: {key}"
            if wanted is None:
                assert ours[key] is None, where
            else:
                np.testing.assert_allclose(ours[key], wanted, tolerance, 1e-9, equal_nan=False, err_msg=where)


def test_no_case_is_left_out(cases):
    assert all(name.startswith(tuple(COMPUTE)) for name in cases)


@pytest.mark.parametrize("name", ["cluster_equal", "cluster_unequal"])
def test_without_its_guard_the_clustered_interval_is_that_of_the_survey_package(cases, name):
    inputs, expected = cases[name]["inputs"], cases[name]["expected"]
    model = ClusteredShare.of(np.array(inputs["successes"], float), np.array(inputs["sizes"], float))
    plain = replace(model, size=model.design_effect)
    assert plain.limits(0.05) == pytest.approx(expected["korn_graubard_plain"])
    assert model.design_effect * model.value * (1 - model.value) / model.n == pytest.approx(
        expected["se"] ** 2
    )
