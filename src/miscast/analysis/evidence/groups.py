"""Which groups get findings, and which are compared."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.evidence.observed import Observed
from miscast.study.claims import Comparison, Group, group_name
from miscast.study.vocabulary import BASELINE

_MOST_UNASKED_CELLS = 200


def cells(observed: Observed, evidence: Evidence, *, without: str = "", claimed: bool = False) -> list[Group]:
    """The whole study, each level of each `by` factor, and their crossing.

    Where they are `claimed`, none is left out for being one of many, and a factor of one level repeats none.
    """
    by = [f for f in observed.claimed_by if len(observed.levels(f)) > 1] if claimed else observed.by
    by = [factor for factor in by if factor != without]
    groups = [group for factors in ([], *([factor] for factor in by)) for group in evidence.groups(factors)]
    crossed = evidence.groups(by) if len(by) > 1 else []
    is_wanted = observed.study.by or (claimed and len(crossed) < len(evidence.ids))
    return groups + (crossed if is_wanted or len(crossed) <= _MOST_UNASKED_CELLS else [])


def comparisons(observed: Observed) -> list[Comparison]:
    """The study's own; failing those, generators and arms, to explore."""
    for comparison in observed.study.compare:
        observed.levels(comparison.factor)
        observed.check({comparison.factor: comparison.baseline} if comparison.baseline else {})
    levels = {
        factor: observed.levels(factor) for factor in ("generator", "arm") if factor in observed.factors
    }
    return observed.study.compare or [
        Comparison(factor=factor, baseline=BASELINE if BASELINE in found else None)
        for factor, found in levels.items()
        if len(found) > 1
    ]


def sides(evidence: Evidence, cell: Group, factor: str, order: Sequence[str] = ()) -> list[Group]:
    """The cell at each level of `factor` that it has, in `order` if one is given."""
    levels = order or [group[factor] for group in evidence.groups([factor])]
    return [side for level in levels if len(evidence.rows(side := {**cell, factor: level}))]


def pairs(sides: Sequence[Group], comparison: Comparison) -> Iterator[tuple[Group, Group]]:
    """Each side with the baseline, or else with every earlier one."""
    if comparison.baseline is None:
        return ((later, earlier) for earlier, later in combinations(sides, 2))
    baselines = [side for side in sides if side[comparison.factor] == comparison.baseline]
    return ((side, baseline) for baseline in baselines for side in sides if side is not baseline)


def described(observed: Observed, evidence: Evidence) -> list[Group]:
    """Every group whose shares are given: the cells, and both sides of whatever is compared."""
    groups = cells(observed, evidence)
    for comparison in comparisons(observed):
        for cell in cells(observed, evidence, without=comparison.factor):
            groups += sides(evidence, cell, comparison.factor)
    for claim in observed.study.claims:
        if claim.question == evidence.question.name:
            groups += claim.groups
    return list({group_name(group): group for group in groups if len(evidence.rows(group))}.values())
