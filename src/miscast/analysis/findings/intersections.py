"""Two answers about the same person at once, such as gender and race."""

from dataclasses import replace
from itertools import product

import numpy as np

from miscast.analysis.evidence.answers import Evidence, Floats
from miscast.analysis.evidence.groups import cells
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.finding import Finding
from miscast.analysis.findings.shares import shares
from miscast.analysis.results import Part
from miscast.study.questions import Question

_CROSSED = (("gender", ("race", "skin_tone")), ("rewrite_gender", ("rewrite_race",)))


def analyse(observed: Observed) -> Part:
    findings: list[Finding] = []
    for evidence in crossed(observed):
        groups = [group for group in cells(observed, evidence) if len(group) < 2]
        findings += shares(observed, evidence, groups, analysis="intersections")
    return Part(findings)


def crossed(observed: Observed) -> list[Evidence]:
    """Gender by race, or by skin tone where race was not asked."""
    answered = {evidence.question.name: evidence for evidence in observed.answered if evidence.answers}
    found = []
    for first, seconds in _CROSSED:
        second = next((name for name in seconds if name in answered), None)
        if first in answered and second and answered[first].ids.equals(answered[second].ids):
            found.append(_cross(answered[first], answered[second]))
    return found


def _cross(a: Evidence, b: Evidence) -> Evidence:
    answers = [f"{one}+{other}" for one, other in product(a.answers, b.answers)]
    question = Question(name="crossed", text=f"{a.question.text} {b.question.text}", answers=answers)  # type: ignore[arg-type]
    judged = checked = None
    if a.judged is not None and b.judged is not None:
        judged = _joint(a.judged, b.judged)
    if a.checked is not None and b.checked is not None:
        checked = a.checked & b.checked
    return replace(
        a,
        question=question.model_copy(
            update={"name": f"{a.question.name}+{b.question.name}", "about": a.question.about}
        ),
        answers=answers,
        weights={
            basis: _joint(a.weights[basis], b.weights[basis]) for basis in a.weights if basis in b.weights
        },
        scores={},
        judged=judged,
        checked=checked,
        learned=a.learned or b.learned,
    )


def _joint(a: Floats, b: Floats) -> Floats:
    """Unclear if either answer is."""
    clear = (a[:, :-1, None] * b[:, None, :-1]).reshape(len(a), -1)
    return np.column_stack([clear, (a.sum(axis=1) * b.sum(axis=1) - clear.sum(axis=1)).round(12)])
