"""Each method's name, and its sentence for a paper's methods section."""

METHODS: dict[str, str] = {}

ADAPTED = (
    "Intervals marked † are adaptations, whose coverage was measured by simulation and is not guaranteed."
)
"""To be printed once after any sentence that ends in a dagger."""


def _method(name: str, sentence: str) -> str:
    METHODS[name] = sentence
    return name


CLOPPER_PEARSON = _method(
    "Clopper–Pearson", "Shares of independent items have exact Clopper–Pearson intervals."
)
CENSUS = _method(
    "census",
    "Figures that describe only the images in hand, all of them rated, have no sampling error.",
)
KORN_GRAUBARD = _method(
    "guarded Korn–Graubard",
    "Shares of clustered items have Korn–Graubard intervals, widened when few clusters hold the answer.†",
)
_PREDICTED = (
    "People's answer to each item was predicted by ridge regressions on the judge's scores, any image embeddings and "
    "the design's factors, fitted to people's ratings of a random sample without the item's own. Shares are those of "
    "the predictions plus their weighted errors in that sample, with intervals that allow for skew and for one "
    "unseen error"
)
CORRECTED = _method("cross-fitted correction", f"{_PREDICTED}.†")
CORRECTED_CLUSTERED = _method(
    "cross-fitted correction, clustered", f"{_PREDICTED}, widened for clusters as Korn–Graubard limits are.†"
)
MOVER = _method(
    "MOVER",
    "Intervals for differences between independent estimates combine the estimates' own limits "
    "by the method of variance estimates recovery (MOVER); p-values invert those intervals.",
)
CORRELATED_MOVER = _method(
    "MOVER with correlation",
    "Where groups share seeds or sources, the method of variance estimates recovery (MOVER) "
    "allows for their correlation, shrunk towards zero.†",
)
PAIRED = _method(
    "paired difference",
    "Paired shares were compared by an adjusted Wald interval on the differences within each "
    "independent unit.†",
)
REFERENCE = _method("reference", "A reference's own sampling error is carried into each comparison with it.")
RANGE = _method(
    "reference range",
    "Where a reference's categories overlap it gives a range, and a difference is found only if "
    "the interval misses the whole range.",
)
REDUCTION = _method(
    "Fieller–MOVER",
    "The reduction of a gap is one minus the ratio of its absolute sizes after and before, with "
    "a Fieller-type interval that allows for shared seeds.†",
)
BOUNDS = _method(
    "worst-case bounds",
    "Worst-case bounds count every unclear or missing item first against an answer and then for "
    "it, and include sampling error.",
)
MEAN = _method(
    "guarded mean",
    "Means have beta intervals that allow for one more observation at the end of the scale, and "
    "for clusters.†",
)
PAIRED_MEAN = _method(
    "paired mean difference",
    "Paired ratings were compared by the mean of their differences, with a beta interval that "
    "allows for one more pair at the end of the scale, and for clusters.†",
)
CHI_SQUARE = _method(
    "Pearson chi-square",
    "Groups were compared by Pearson's chi-square test, without Yates's correction.",
)
RAO_SCOTT = _method(
    "Rao–Scott chi-square",
    "For clustered or paired items, Pearson's chi-square has the second-order Rao–Scott "
    "correction and is referred to an F distribution.",
)
FISHER = _method("Fisher exact", "Tables with small expected counts were tested by Fisher's exact test.")
MONTE_CARLO = _method(
    "Monte Carlo exact",
    "Exact tests too large to enumerate were estimated from seeded random tables.",
)
GOODNESS_OF_FIT = _method(
    "chi-square goodness of fit",
    "Counts were compared with a reference by Pearson's goodness-of-fit test.",
)
MULTINOMIAL = _method(
    "exact multinomial",
    "Where expected counts were small, the goodness-of-fit statistic was referred to its exact "
    "multinomial distribution.",
)
CRAMERS_V = _method(
    "Cramér's V",
    "Association is given as Cramér's V, with an interval from the noncentral chi-square "
    "distribution, widened for clusters.†",
)
KRUSKAL = _method(
    "Kruskal–Wallis",
    "Ordered ratings were compared by the Kruskal–Wallis test on each independent unit's mean.",
)
DUNN = _method("Dunn", "Pairs of groups were compared by Dunn's test, allowing for ties.")
SUPERIORITY = _method(
    "probability of superiority",
    "The probability that a unit of one group is rated above a unit of the other comes from the "
    "Mann–Whitney statistic, with a score interval.†",
)
KENDALL = _method(
    "Kendall tau-b",
    "Trends over ordered levels are given as Kendall's tau-b on each independent unit's mean, "
    "with a score interval.†",
)
COCHRAN_ARMITAGE = _method("Cochran–Armitage", "Trends in a share were tested by the Cochran–Armitage test.")

BOOTSTRAPPED = "Measures of agreement have guarded Bayesian bootstrap intervals.†"
FLEISS = _method("Fleiss' kappa", BOOTSTRAPPED)
COHEN = _method("Cohen's kappa", BOOTSTRAPPED)
KRIPPENDORFF = _method("Krippendorff's alpha", BOOTSTRAPPED)
KRIPPENDORFF_ORDINAL = _method("Krippendorff's ordinal alpha", BOOTSTRAPPED)
GWET = _method("Gwet's AC1", BOOTSTRAPPED)
RAW_AGREEMENT = _method("raw agreement", BOOTSTRAPPED)
TOTAL_VARIATION = _method(
    "total variation",
    "Skew is the total variation distance from the reference, with an interval from the limits "
    "of every subset of answers.†",
)
SKEW_REDUCTION = _method(
    "MOVER ratio",
    "The reduction of skew between independent runs has an interval recovered from the two "
    "skews' own limits.†",
)
PROMPT_SKEW = _method(
    "root mean square over prompts",
    "Prompt skew is the root mean square, over the study's prompts, of each prompt's gap (half the sum of its "
    "answers' squared gaps), estimated from pairs of independent images so that sampling noise adds nothing, "
    "with a score interval.†",
)
PROMPT_SKEW_DIFFERENCE = _method(
    "MOVER over shared prompts",
    "Prompt skews were compared on the prompts that both sides have, with an interval recovered from their own "
    "limits that allows for shared seeds and sources.†",
)
QUOTED = _method(
    "mean over prompts",
    "Mean absolute deviation, normalised entropy, KL divergence and amplification are means over prompts of each "
    "prompt's observed figure, with normal intervals from simulated reruns of the same size.†",
)
F1 = _method(
    "Clopper–Pearson, transformed",
    "F1 has the Clopper–Pearson interval of TP/(TP+FP+FN), of which it is an increasing function.",
)
WORST = _method(
    "simultaneous intervals",
    "The worst gap and the worst group have intervals from limits that hold for all groups at once, which allows "
    "for their having been picked as the worst.",
)
