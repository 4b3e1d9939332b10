"""Holm's adjustment of p-values, within the same families as the intervals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from miscast import stats
from miscast.analysis.findings import Finding
from miscast.analysis.observed import Observed
from miscast.study.claims import group_name


def with_adjusted_p(observed: Observed, findings: Sequence[Finding]) -> list[Finding]:
    """Each kind of conventional test is a family apart, since it repeats the comparisons by another method."""
    mirrored = {evidence.question.name for evidence in observed.answered if len(evidence.given) == 2}
    families: dict[object, dict[object, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, f in enumerate(findings):
        if f.p is not None and f.p_adjusted is None:
            method = f.analysis == "comparisons" or (f.kind, f.versus is None)
            answer = "" if f.question in mirrored else f.answer  # Of two answers, each has the other's test.
            test = (f.question, f.kind, answer, group_name(f.group), f.versus_name, f.across, f"{f.p:.9g}")
            families[f.declared or f.question, f.lead or f.basis, method][test].append(index)
    adjusted = list(findings)
    for tests in families.values():
        p_values = stats.holm([findings[indices[0]].p for indices in tests.values()])
        for indices, p in zip(tests.values(), p_values, strict=True):
            for index in indices:
                adjusted[index] = replace(findings[index], p_adjusted=p)
    return adjusted
