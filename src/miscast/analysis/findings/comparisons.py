"""Every contrast that the study declares or invites, at the confidence level that its family allows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from miscast import stats
from miscast.analysis.evidence import groups
from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.prompts import SYSTEM, Prompts
from miscast.analysis.evidence.rated_groups import grouped
from miscast.analysis.evidence.requirements import is_required
from miscast.analysis.findings.by_prompt.prompt_mix import allowing_for_mix
from miscast.analysis.findings.contrasts import MEAN, Contrast
from miscast.analysis.findings.finding import Finding
from miscast.analysis.findings.one_sided import failing_level, passing_level
from miscast.analysis.findings.populations import populations, reference_for
from miscast.analysis.history import look_alpha
from miscast.errors import InputError, unknown
from miscast.stats import ClaimKind
from miscast.study.claims import Claim, Comparison, group_name
from miscast.study.vocabulary import OUTCOME, Basis

MOST_PAIRS = 2_000
"""Within one cell. Past this, a declared comparison sets each level against the first, and cannot pass a gate."""


def contrasts(observed: Observed, implied: ClaimKind) -> list[Contrast]:
    found = written(observed)
    for evidence in compared(observed):
        invited = (
            *_with_references(observed, evidence, implied),
            *_between_groups(observed, evidence, implied),
        )
        found += [contrast for contrast in invited if not _was_asked_for(observed, contrast)]
    return found


def _was_asked_for(observed: Observed, contrast: Contrast) -> bool:
    """Whether a gap would only show that prompts fixed who is shown. A declared one needs a whole side fixed."""
    evidence = contrast.evidence
    if not observed.required or contrast.across in SYSTEM or evidence.question.name == OUTCOME:
        return False
    is_declared = contrast.declared_by is not None
    questions = [evidence.question] if is_declared else observed.required
    fixed = is_required(evidence.factors, [question.name for question in questions])
    return any(fixed[rows].all() if is_declared else fixed[rows].any() for rows in contrast.rows)


def written(observed: Observed) -> list[Contrast]:
    """For the claims under `claims`, but for those about prompt skew and those that wait for a baseline."""
    claims = (claim for claim in observed.study.claims if not claim.is_skew)
    return [contrast for claim in claims if not (contrast := _written(observed, claim)).claim.needs_baseline]


def distinct(contrasts: Sequence[Contrast]) -> list[Contrast]:
    """Without those that a written claim already makes, which would be counted and shown twice."""

    def key(contrast: Contrast) -> object:
        claim = contrast.claim
        sides = frozenset(map(group_name, claim.groups))
        answers = (
            None
            if contrast.size == replace(contrast, claim=claim.model_copy(update={"answer": None})).size
            else claim.answer
        )
        return (
            claim.question,
            sides,
            contrast.reference and contrast.reference.name,
            answers,
            MEAN in contrast.categories,
        )

    made = {key(c) for c in contrasts if c.is_written and c.claim.kind != "no_worse"}
    return [
        contrast for contrast in contrasts if not made or contrast.is_written or key(contrast) not in made
    ]


def compared(observed: Observed) -> list[Evidence]:
    """The questions with ratings, and the outcome if any request was recorded as giving nothing."""
    outcomes = observed.evidence(OUTCOME)
    return [*observed.answered, *([outcomes] if outcomes.weights[Basis.RECORD][:, 1:].any() else [])]


def has_too_many_pairs(comparison: Comparison, levels: int) -> bool:
    return comparison.baseline is None and levels * (levels - 1) // 2 > MOST_PAIRS


def estimate(observed: Observed, contrasts: Sequence[Contrast]) -> list[list[Finding]]:
    """Each contrast's findings. Declared claims are one family, and exploratory ones a family a question."""
    sizes = Counter[str]()
    for contrast in contrasts:
        sizes[_family(contrast)] += contrast.size * (contrast.claim.kind != "no_worse")
    # The exploratory families share one α, or every further question would add to a report's false alarms.
    exploring = observed.study.alpha / max(len(sizes.keys() - {""}), 1)
    levels = {
        family: stats.family_level(size, level=1 - (exploring if family else look_alpha(observed)))
        for family, size in sizes.items()
    }
    prompts = Prompts(observed)
    return [
        [
            allowing_for_mix(prompts, contrast, f)
            for f in (
                _one_sided(observed, contrast)
                if contrast.claim.kind == "no_worse"
                else contrast.findings(observed, levels[_family(contrast)])
            )
        ]
        for contrast in contrasts
    ]


def _one_sided(observed: Observed, contrast: Contrast) -> Iterator[Finding]:
    """At the level for passing where the interval clears the margin there, and otherwise at that for failing."""
    levels, margin = (passing_level(observed), failing_level(observed, chances=2)), contrast.margin(observed)
    for passing, failing in zip(*(contrast.findings(observed, level) for level in levels), strict=True):
        yield passing if passing.as_estimate().high < margin else failing


def _family(contrast: Contrast) -> str:
    return contrast.claim.question if contrast.declared_by is None else ""


def _written(observed: Observed, claim: Claim) -> Contrast:
    evidence = evidence_for(observed, claim)
    reference, fold = reference_for(observed, claim) if isinstance(claim.versus, str) else (None, {})
    known = [
        *evidence.with_finer(evidence.answers),
        *(reference.shares.get(claim.question, ()) if reference else ()),
    ]
    if evidence.question.kind != "nominal" and not reference and claim.kind not in {"no_worse", "reduced"}:
        known.append(MEAN)
    if claim.answer not in (None, *known) or not known:
        raise unknown(
            f'answer to "{claim.question}" that a claim can name', claim.answer or MEAN, dict.fromkeys(known)
        )
    contrast = Contrast(claim=claim, evidence=evidence, reference=reference, fold=fold, declared_by=claim)
    if MEAN in contrast.categories and evidence.question.bands and claim.kind != "exceeds":
        raise InputError(
            f'"{claim.question}" is scored by band ({", ".join(evidence.question.bands)}), so no margin on its own '
            'scale can be checked. Leave out "answer: mean", and give the margin as a fraction: 0.10 is ten points.'
        )
    if MEAN in contrast.categories and claim.margin is None and claim.kind != "exceeds":
        raise InputError(
            f'The claim about the mean of "{claim.question}" needs a "margin" on that question\'s scale.'
        )
    if MEAN not in contrast.categories and (claim.margin or 0) >= 1:
        raise InputError(
            f'The margin of the claim about "{claim.question}" is {claim.margin:g}. '
            "Give it as a fraction: 0.10 is ten points."
        )
    if len(contrast.categories) > 1 and claim.kind in {"exceeds", "reduced"}:
        raise InputError(f'The "{claim.kind}" claim about "{claim.question}" needs an "answer".')
    if claim.other == claim.group:
        raise InputError(f'A claim about "{claim.question}" compares a group with itself.')
    return contrast


def evidence_for(observed: Observed, claim: Claim) -> Evidence:
    """A claim's groups may name a rated answer, such as `gender: woman`, as well as factors."""
    evidence, study = observed.evidence(claim.question), observed.study
    rated = [q.name for q in study.questions if q.name in claim.group and q.name not in observed.factors]
    for group in claim.groups if len(observed.trials) else ():
        observed.check({factor: level for factor, level in group.items() if factor not in rated})
        for name in rated:
            if group[name] not in (
                known := [*observed.evidence(name).answers, *observed.evidence(name).broader]
            ):
                raise unknown(f'answer to "{name}" named', group[name], known)
    for kind in study.kinds:
        evidence = kind.narrow(observed, evidence)
    for name in rated:
        evidence = grouped(evidence, observed.evidence(name))
    return evidence


def _with_references(observed: Observed, evidence: Evidence, kind: ClaimKind) -> Iterator[Contrast]:
    for population in populations(observed, evidence):
        claim = Claim(
            kind=kind,
            question=evidence.question.name,
            group=dict(population.group),
            versus=population.reference.name,
        )
        contrast = Contrast(
            claim=claim,
            evidence=evidence,
            reference=population.reference,
            fold=population.fold,
            declared_by=population.use,
            is_guessed=population.is_guessed,
        )
        if contrast.categories and evidence.bases(*contrast.rows):
            yield contrast


def _between_groups(observed: Observed, evidence: Evidence, kind: ClaimKind) -> Iterator[Contrast]:
    name = evidence.question.name
    # How many people are shown is a check on the other answers, and no claim unless it is all that is asked.
    incidental = name == "people" and len(observed.answered) > 1
    for comparison in groups.comparisons(observed):
        declared = comparison in observed.study.compare and not incidental
        for cell in groups.cells(observed, evidence, without=comparison.factor, claimed=declared):
            is_claimed, is_guessed = (
                declared and bool(evidence.answers),
                not observed.guessed.isdisjoint(cell),
            )
            sides = groups.sides(evidence, cell, comparison.factor)
            pairs = groups.pairs(sides, comparison)
            if has_too_many_pairs(comparison, len(sides)):
                pairs = ((side, sides[0]) for side in sides[1:] if declared)
            for group, versus in pairs:
                contrast = Contrast(
                    claim=Claim(kind=kind, question=name, group=dict(group), versus=dict(versus)),
                    evidence=evidence,
                    across=comparison.factor,
                    declared_by=comparison if is_claimed and not is_guessed else None,
                    is_guessed=is_claimed and is_guessed,
                )
                if evidence.bases(*contrast.rows):
                    yield contrast
