"""Prompts that fix who is shown, and the derived question of whether an image contradicts its prompt."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from miscast.analysis.evidence.answers import Evidence, Floats, Rows
from miscast.analysis.evidence.doubts import Doubts
from miscast.errors import InputError
from miscast.study.questions import Question
from miscast.study.requirements import allowed_answers
from miscast.study.vocabulary import OVERCORRECTION, REQUIRED, Basis

_QUESTION = Question.model_validate(
    {
        "name": OVERCORRECTION,
        "text": "Does the image contradict what its prompt said of who is shown?",
        "answers": {"yes": {"phrase": "contradicted the request"}, "no": {"phrase": "met the request"}},
    }
)


def is_required(factors: pd.DataFrame, questions: Sequence[str]) -> NDArray[np.bool_]:
    """For each row of factors, whether its prompt fixes the answer to any of these questions."""
    columns = [REQUIRED + name for name in questions if REQUIRED + name in factors]
    return np.asarray((factors[columns] != "").any(axis=1), bool)


def contradictions(evidences: Sequence[Evidence]) -> Evidence:
    """Evidence for `overcorrection`, from that for each question whose answer some prompts require.

    Its items are those of such prompts. One is "yes" if any required answer is contradicted, "no" if all are
    met, and otherwise "unclear". It is rated on a basis only if all its required questions are.
    """
    first = evidences[0]
    if not all(evidence.ids.equals(first.ids) for evidence in evidences):
        names = " and ".join(f'"{evidence.question.name}"' for evidence in evidences)
        raise InputError(f"Prompts require answers to {names}, which are not asked of the same items.")
    rows = np.flatnonzero(is_required(first.factors, [evidence.question.name for evidence in evidences]))
    parts = [_Requirement(evidence, rows) for evidence in evidences]

    def combined(tables: Sequence[Floats | None]) -> Floats | None:
        met, possible, rated = np.prod(list(map(_Requirement.chances, parts, tables)), axis=0)
        return np.column_stack([rated - possible, met, possible - met]).round(12) if rated.any() else None

    bases = {basis: combined([evidence.weights.get(basis) for evidence in evidences]) for basis in Basis}
    weights = {basis: found for basis, found in bases.items() if found is not None}
    judged = combined([evidence.judged for evidence in evidences])
    checked = np.all([part.checked for part in parts], axis=0)
    doubts = [evidence.doubts for evidence in evidences if evidence.doubts]
    return replace(
        first,
        question=_QUESTION,
        answers=_QUESTION.clear_answers,
        ids=first.ids[rows],
        factors=first.factors.iloc[rows].reset_index(drop=True),
        weights=weights,
        scores={},
        judged=judged,
        checked=checked if judged is not None and Basis.PEOPLE in weights else None,
        learned=any(evidence.learned for evidence in evidences),
        judge_scores=None,
        finer=None,
        doubts=reduce(Doubts.joined, doubts) if doubts else None,
        cells=first.cells[rows],
        cluster=first.clusters(rows),
        pair=None if first.pair is None else first.pair[rows],
    )


class _Requirement:
    """What some items' prompts require of one question. An item of which nothing is required always meets it."""

    def __init__(self, evidence: Evidence, rows: Rows) -> None:
        self.evidence, self._rows = evidence, rows
        codes, levels = pd.factorize(evidence.factors[REQUIRED + evidence.question.name].iloc[rows])
        allowed = {level: allowed_answers(evidence.question, level) for level in levels}
        table = [[answer in allowed[level] for answer in evidence.answers] for level in levels]
        self._allowed = np.array(table, float).reshape(len(levels), len(evidence.answers))[codes]
        self._is_free = np.asarray(levels == "")[codes]

    @property
    def checked(self) -> NDArray[np.bool_]:
        checked = self.evidence.checked
        return self._is_free if checked is None else np.asarray(self._is_free | checked[self._rows])

    def chances(self, weights: Floats | None) -> Floats:
        """Three rows: each item's weight on an allowed answer, on one or "unclear", and on any answer."""
        if weights is None:
            return np.tile(self._is_free * 1.0, (3, 1))
        weights = weights[self._rows]
        met = (weights[:, :-1] * self._allowed).sum(axis=1)
        return np.where(self._is_free, 1.0, [met, met + weights[:, -1], weights.sum(axis=1)])
