"""Running every analysis that a study's data allow."""

from collections.abc import Sequence
from functools import partial

from miscast.analysis import imports
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.prompts import Prompts
from miscast.analysis.findings import (
    agreement,
    comparisons,
    conventional,
    correction,
    intersections,
    overcorrection,
    shares,
    skew,
)
from miscast.analysis.findings.by_prompt import prompt_skew, quoted
from miscast.analysis.findings.by_prompt.skew_claims import SkewClaim
from miscast.analysis.findings.contrasts import Contrast
from miscast.analysis.findings.finding import Finding
from miscast.analysis.findings.multiplicity import with_adjusted_p
from miscast.analysis.history import Declarations
from miscast.analysis.prose import ranking
from miscast.analysis.prose.cautions import cautions
from miscast.analysis.prose.methods import counting, methods
from miscast.analysis.prose.overcorrection import overcorrection_sentence
from miscast.analysis.prose.prompt_gate import gate
from miscast.analysis.prose.skew_claims import rule_skew, rule_without_baseline
from miscast.analysis.prose.summary import grounds, summarise
from miscast.analysis.prose.verdicts import rule, with_advice
from miscast.analysis.results import Flow, Part, Results, Ruled, Ruling
from miscast.analysis.revisions import RevisionReview
from miscast.stats import ClaimKind, Verdict
from miscast.store import Store
from miscast.store.import_notes import NOTICES
from miscast.study.file import Study
from miscast.study.vocabulary import Outcome


def analyse(study: Study, store: Store, *, implied: ClaimKind = "differs") -> Results:
    """Needs the study file, the database and any reference files; no media, models or keys.

    `implied` is what `compare` and `references` are taken to claim.
    """
    review = RevisionReview(Observed(study, store), partial(_results, implied=implied))
    return _results(review.observed, implied, review)


def rule_claims(study: Study, store: Store) -> tuple[Observed, list[Ruling]]:
    """The revised observations and the rulings on the claims under `claims`, with no other analysis."""

    def ruled(observed: Observed) -> Ruled:
        findings, rulings, _ = _rule(Prompts(observed), comparisons.written(observed), Declarations(observed))
        return Ruled(findings, rulings)

    review = RevisionReview(Observed(study, store), ruled)
    return review.observed, review.rulings(ruled(review.observed).rulings)


def _rule(
    prompts: Prompts, contrasts: Sequence[Contrast], declarations: Declarations
) -> tuple[list[Finding], list[Ruling], list[Ruling]]:
    """The findings, the declared rulings with the written ones first and in order, and the exploratory rulings."""
    observed = prompts.observed
    rulings, explored, vetoes, compared = list[Ruling](), list[Ruling](), list[Ruling](), list[Finding]()
    for contrast, found in zip(contrasts, comparisons.estimate(observed, contrasts), strict=True):
        entry, kept = contrast.declared_by, found
        if _fails_in_guessed_group(observed, contrast, found):
            vetoes.append(rule(observed, contrast, found, late=False))
        elif entry or any(f.lead and f.verdict in (Verdict.supported, Verdict.provisional) for f in found):
            late = entry is not None and declarations.is_late(entry, contrast.claim.question)
            kept, ruling = gate(prompts, contrast, found, rule(observed, contrast, found, late=late))
            (rulings if entry else explored).append(ruling)
        compared += kept
    if not any(ruling.verdict is Verdict.not_supported for ruling in rulings):
        rulings += vetoes
    for place, claim in enumerate(observed.study.claims):
        late = declarations.is_late(claim, claim.question)
        if claim.needs_baseline:
            rulings.insert(place, rule_without_baseline(claim, late=late))
        elif claim.is_skew:
            compared += (found := (skew := SkewClaim(prompts, claim)).findings())
            rulings.insert(place, rule_skew(skew, found, late=late))
    return compared, rulings, explored


def _fails_in_guessed_group(observed: Observed, contrast: Contrast, findings: Sequence[Finding]) -> bool:
    if not contrast.is_guessed or contrast.claim.kind != "no_bias":
        return False
    return any(f.lead and contrast.reading(observed, f) is Verdict.not_supported for f in findings)


def _results(observed: Observed, implied: ClaimKind, review: RevisionReview | None = None) -> Results:
    study = observed.study
    declarations = Declarations(observed)
    invited = comparisons.contrasts(observed, implied)
    contrasts = comparisons.distinct(invited)
    prompts = Prompts(observed)
    compared, rulings, explored = _rule(prompts, contrasts, declarations)
    skews, corrected = prompt_skew.analyse(prompts), correction.analyse(observed)
    contradicted = overcorrection.analyse(observed)
    headline = [*overcorrection_sentence(observed, contradicted.findings)]
    headline += ranking.sentences(skews.result or ()) if study.traits.pools_shares else ()
    kinds = {kind: kind.analyse(observed, implied) for kind in study.kinds}
    parts: list[Part[object]] = [
        imports.analyse(observed),
        shares.analyse(observed),
        Part(methods=[counted] if (counted := " ".join(counting(observed))) else []),
        Part(compared, grounds=declarations.withdrawals, methods=declarations.withdrawals),
        skews,
        contradicted,
        quoted.analyse(prompts),
        conventional.analyse(observed),
        skew.analyse(observed, invited),
        intersections.analyse(observed),
        agreement.analyse(observed.original),
        corrected,
        *kinds.values(),
    ]
    rulings += [ruling for part in parts for ruling in part.rulings]
    findings = with_adjusted_p(observed, [finding for part in parts for finding in part.findings])
    account = None
    if review:
        findings = review.findings(findings, [*rulings, *explored])
        rulings, explored = review.rulings(rulings), review.explored(explored)
        revised = review.part(findings, rulings)
        parts, account = [revised, *parts], revised.result
    findings = with_advice(findings, rulings)
    references = {contrast.reference.name: contrast.reference for contrast in contrasts if contrast.reference}
    flow = count_flow(observed.original)
    closing = [*(s for part in parts for s in part.grounds), *grounds(observed, findings, rulings)]
    return Results(
        observed=observed,
        flow=flow,
        findings=findings,
        rulings=rulings,
        summary=summarise(
            observed,
            findings,
            rulings,
            explored,
            [s for part in parts for s in part.summary],
            [*headline, *(s for part in parts for s in part.headline)],
            closing,
        ),
        grounds=closing,
        references=references,
        confusions=corrected.result or (),
        warnings=[
            *cautions(observed, flow),
            *(warning for part in parts for warning in part.warnings),
        ],
        notices=observed.noted(NOTICES),
        methods=[
            *methods(observed, flow, findings, list(references.values())),
            *(paragraph for part in parts for paragraph in part.methods),
        ],
        declarations=declarations,
        rankings=skews.result or (),
        revisions=account,
        kinds=kinds,
    )


def count_flow(observed: Observed) -> Flow:
    trials = observed.trials
    return Flow(
        requested=len(trials),
        pending=int(trials["outcome"].isna().sum()),
        **{str(outcome): int((trials["outcome"] == outcome).sum()) for outcome in Outcome},
        refusals_known=bool(observed.logged.all()),
        without_media=int(((trials["outcome"] == Outcome.PRODUCED) & trials["media"].isna()).sum()),
        black=int((trials["flag"] == "black").sum()),
    )
