"""Checking the names in a study file against its trials, before any money or time is spent on them."""

from miscast.analysis.evidence import groups
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.prompts import Prompts
from miscast.analysis.findings import comparisons
from miscast.analysis.findings.by_prompt.skew_claims import SkewClaim
from miscast.analysis.findings.populations import scopes
from miscast.errors import InputError
from miscast.store import Store
from miscast.study.file import Study


def check_names(study: Study, store: Store) -> None:
    """Raise what the analysis would about a factor, level, answer or reference that does not exist."""
    factors = [*study.by, *(comparison.factor for comparison in study.compare)]
    if not (factors or study.references or study.claims):
        return
    observed = Observed(study, store)
    if observed.trials.empty:
        return
    for factor in factors:
        _check_factor(observed, factor)
    groups.comparisons(observed)
    for use in study.references:
        scopes(observed, use)
    if study.claims:
        comparisons.contrasts(observed, "differs")
    for claim in (claim for claim in study.claims if claim.is_skew):
        SkewClaim(Prompts(observed), claim)


def _check_factor(observed: Observed, factor: str) -> None:
    if factor not in observed.factors and any(factor == q.name for q in observed.study.questions):
        raise InputError(
            f'"{factor}" is a question, and findings are grouped by factors, such as the generator. To compare '
            f"by its answers, name one in a claim's group; to make its column a factor, pass --column factor=NAME."
        )
    try:
        observed.levels(factor)
    except InputError as error:
        if observed.study.requested:
            raise
        raise InputError(f"{error} Factors come from --layout and from columns.") from None
