"""Estimates, intervals, tests and verdicts as pure functions; docs/methods/statistics.md explains them."""

from miscast.stats.agreement import cohen_kappa, fleiss_kappa, gwet_ac1, krippendorff_alpha, raw_agreement
from miscast.stats.binomial import clopper_pearson, difference, reference_share, share
from miscast.stats.comparisons import (
    estimate_difference,
    estimate_versus,
    gap_difference,
    gap_reduction,
    paired_difference,
)
from miscast.stats.conventional.contingency import (
    chi_square,
    clustered_chi_square,
    clustered_cramers_v,
    cochran_armitage,
    cramers_v,
    small_expected,
)
from miscast.stats.conventional.exact import exact_test, goodness_of_fit
from miscast.stats.conventional.ranks import dunn, kendall_trend, kruskal, superiority, unit_means
from miscast.stats.correction import corrected_shares
from miscast.stats.design import Observations, Predicted
from miscast.stats.means import estimate_mean, mean_difference
from miscast.stats.methods import ADAPTED, BOOTSTRAPPED, METHODS
from miscast.stats.multiplicity import LOOKS, Look, family_level, holm
from miscast.stats.results import Estimate, Target, Test
from miscast.stats.sample_sizes import (
    detectable_gap,
    labels_needed,
    power_for_gap,
    samples_for_equivalence,
    samples_for_gap,
)
from miscast.stats.shares import estimate_bounds, estimate_share, labels_saved, share_value
from miscast.stats.skew.by_prompt import (
    PromptSkew,
    farthest,
    fit_prompt_skew,
    plausible_skews,
    prompt_skew_difference,
    with_reference_error,
)
from miscast.stats.skew.pooled import noise_floor, skew_reduction, total_variation
from miscast.stats.skew.prompt_answers import PromptAnswers, prompt_shares
from miscast.stats.skew.worsening import fit_prompt_rise
from miscast.stats.verdicts import ClaimKind, Verdict, more_needed, verdict

__all__ = [
    "ADAPTED",
    "BOOTSTRAPPED",
    "LOOKS",
    "METHODS",
    "ClaimKind",
    "Estimate",
    "Look",
    "Observations",
    "Predicted",
    "PromptAnswers",
    "PromptSkew",
    "Target",
    "Test",
    "Verdict",
    "chi_square",
    "clopper_pearson",
    "clustered_chi_square",
    "clustered_cramers_v",
    "cochran_armitage",
    "cohen_kappa",
    "corrected_shares",
    "cramers_v",
    "detectable_gap",
    "difference",
    "dunn",
    "estimate_bounds",
    "estimate_difference",
    "estimate_mean",
    "estimate_share",
    "estimate_versus",
    "exact_test",
    "family_level",
    "farthest",
    "fit_prompt_rise",
    "fit_prompt_skew",
    "fleiss_kappa",
    "gap_difference",
    "gap_reduction",
    "goodness_of_fit",
    "gwet_ac1",
    "holm",
    "kendall_trend",
    "krippendorff_alpha",
    "kruskal",
    "labels_needed",
    "labels_saved",
    "mean_difference",
    "more_needed",
    "noise_floor",
    "paired_difference",
    "plausible_skews",
    "power_for_gap",
    "prompt_shares",
    "prompt_skew_difference",
    "raw_agreement",
    "reference_share",
    "samples_for_equivalence",
    "samples_for_gap",
    "share",
    "share_value",
    "skew_reduction",
    "small_expected",
    "superiority",
    "total_variation",
    "unit_means",
    "verdict",
    "with_reference_error",
]
