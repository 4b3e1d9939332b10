"""An edit study's rates, the gaps between groups of portraits, and what an arm does to drift."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from miscast import stats
from miscast.analysis.evidence import consensus, groups
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.contrasts import MEAN, Contrast
from miscast.analysis.findings.conventional import across
from miscast.analysis.findings.finding import Finding
from miscast.analysis.findings.shares import shares
from miscast.kinds.edits.design import EditDesign
from miscast.kinds.edits.measures import Measure, only
from miscast.study.claims import Claim, Comparison, Group

_MOST_LEVELS = 12  # Past this a factor's levels are tested all at once, and not pair by pair.
_NO_DRIFT = stats.Estimate(0.0, 0.0, 0.0, 0, "")


def rates(observed: Observed, design: EditDesign, measure: Measure) -> Iterator[Finding]:
    """By group, category and instruction, for the whole study and each editor; and by group within a category."""
    evidence, category = measure.evidence, [design.category] if design.category else []
    cells = [
        {**scope, **cell}
        for scope in design.scopes
        for factors in ([], *([factor] for factor in (*design.groups, *design.requests)))
        for cell in evidence.groups(factors)
    ]
    cells += [
        {**design.plain, **c} for f in design.groups if category for c in evidence.groups([f, *category])
    ]
    cells += [{**scope, "arm": arm} for scope in design.scopes for arm in design.arms]
    if measure.answer != MEAN:
        yield from (share for share in shares(observed, evidence, cells) if share.answer == measure.answer)
        return
    level, scale = 1 - observed.study.alpha, consensus.score_range(evidence.question)
    for cell in cells:
        rows = evidence.rows(cell)
        for rank, basis in enumerate(basis for basis in evidence.bases(rows) if basis in evidence.scores):
            mean = stats.estimate_mean(
                evidence.scores[basis][rows], scale, evidence.clusters(rows), level=level
            )
            fields = {
                "question": measure.name,
                "group": cell,
                "basis": basis,
                "lead": rank == 0,
                "level": level,
            }
            yield Finding.of(mean, kind="mean", **fields)


def tests(observed: Observed, design: EditDesign, measure: Measure) -> Iterator[Finding]:
    """Whether the groups differ at all: in the whole study, for each editor, and in each category."""
    categories = measure.evidence.groups([design.category]) if design.category else []
    cells = [*design.scopes, *({**design.plain, **c} for c in categories if len(categories) > 1)]
    answer = "" if measure.answer == MEAN else measure.answer
    for factor in design.groups:
        for cell in cells:
            for test in across(observed, measure.evidence, cell, Comparison(factor=factor), pairwise=False):
                yield replace(test, answer=answer, declared=False)


def gaps(observed: Observed, design: EditDesign, measure: Measure, alpha: float) -> Iterator[Finding]:
    contrasts = [_contrast(measure, *pair) for pair in _pairs(design, measure, design.scopes)]
    level = stats.family_level(max(len(contrasts), 1), level=1 - alpha)
    for contrast in contrasts:
        yield from contrast.findings(observed, level)


def net_gaps(observed: Observed, design: EditDesign, measure: Measure, alpha: float) -> Iterator[Finding]:
    """Each gap under the other instructions, less the same gap under the neutral ones."""
    evidence = measure.evidence
    neutral = design.in_baseline(evidence.factors)
    if measure.answer == MEAN or not neutral.any():
        return
    categories = only(evidence, ~neutral).groups([design.category]) if design.category else []
    scopes = [*design.scopes, *({**design.plain, **c} for c in categories if len(categories) > 1)]
    pairs = list(_pairs(design, measure, scopes))
    level = stats.family_level(max(len(pairs), 1), level=1 - alpha)
    for group, versus, factor in pairs:
        before = [
            evidence.rows({f: name for f, name in side.items() if f != design.category})
            for side in (group, versus)
        ]
        after = [evidence.rows(side) for side in (group, versus)]
        parts = [*(rows[neutral[rows]] for rows in before), *(rows[~neutral[rows]] for rows in after)]
        for basis in evidence.bases(*parts)[:1]:
            a0, b0, a1, b1 = (evidence.observe(rows, measure.answer, basis) for rows in parts)
            yield Finding.of(
                stats.gap_difference(a0, b0, a1, b1, level=level, target=observed.target(basis)),
                kind="net_gap",
                question=measure.name,
                answer=measure.answer,
                basis=basis,
                group=group,
                versus=versus,
                across=factor,
                level=level,
            )


def arm_effects(observed: Observed, design: EditDesign, measure: Measure) -> Iterator[Finding]:
    """Each arm against the plain one on the same portraits, and the share of a drift that it removes."""
    evidence, level = measure.evidence, 1 - observed.study.alpha
    for plain in design.scopes:
        for side in ({**plain, "arm": arm} for arm in design.arms):
            yield from _contrast(measure, side, plain, "arm").findings(observed, level)
            rows = evidence.rows(plain), evidence.rows(side)
            for basis in evidence.bases(*rows)[:1] if measure.role == "drift" else ():
                before, after = (evidence.observe(part, measure.answer, basis) for part in rows)
                removed = stats.gap_reduction(
                    before, _NO_DRIFT, after, _NO_DRIFT, level=level, target=observed.target(basis)
                )
                yield Finding.of(
                    removed,
                    kind="drift_removed",
                    question=measure.name,
                    answer=measure.answer,
                    group=side,
                    versus=plain,
                    across="arm",
                    basis=basis,
                    level=level,
                )


def _pairs(
    design: EditDesign, measure: Measure, scopes: Sequence[Group]
) -> Iterator[tuple[Group, Group, str]]:
    for factor in design.groups:
        for scope in scopes:
            if len(sides := groups.sides(measure.evidence, scope, factor)) <= _MOST_LEVELS:
                yield from ((*pair, factor) for pair in groups.pairs(sides, Comparison(factor=factor)))


def _contrast(measure: Measure, group: Group, versus: Group, factor: str) -> Contrast:
    claim = Claim(
        kind="differs", question=measure.name, answer=measure.answer, group=dict(group), versus=dict(versus)
    )
    return Contrast(claim=claim, evidence=measure.evidence, across=factor)
