"""Groups that are themselves rated, such as the people whom raters saw as women.

Taking the judge's word for who is in the group would let its errors through a correction. So every item stands
in every group, counted by how far the same raters placed it there, and people's ratings correct both at once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from miscast.analysis.evidence.answers import Evidence, Floats
from miscast.errors import InputError
from miscast.study.vocabulary import Basis

Scalar = TypeVar("Scalar", bound=np.generic)


def among(evidence: Evidence, by: Evidence, answers: Sequence[str]) -> Evidence:
    """`evidence` about the items that got one of `answers` to the question `by`."""
    rows = slice(None) if evidence.ids.equals(by.ids) else by.ids.get_indexer(evidence.ids)
    if not isinstance(rows, slice) and (rows < 0).any():
        raise InputError(
            f'"{evidence.question.name}" and "{by.question.name}" are not asked of the same items.'
        )
    if by.broader.keys() & answers:
        answers, by = by.with_finer(answers), by.unrolled()
    columns = [by.answers.index(answer) for answer in answers if answer in by.answers]
    others = [column for column in range(len(by.answers)) if column not in columns]

    def within(weights: Floats, placing: Floats) -> Floats:
        clear = weights[:, :-1] * placing[:, columns].sum(axis=1, keepdims=True)
        return np.column_stack(
            [clear, (weights.sum(axis=1) * placing.sum(axis=1) - clear.sum(axis=1)).round(12)]
        )

    weights = {
        basis: within(w, by.weights[basis][rows])
        for basis, w in evidence.weights.items()
        if basis in by.weights
    }
    outside = {basis: by.weights[basis][rows][:, others].sum(axis=1) for basis in weights}
    return replace(
        evidence,
        weights=weights,
        scores={},
        judged=None
        if evidence.judged is None or by.judged is None
        else within(evidence.judged, by.judged[rows]),
        checked=None
        if evidence.checked is None or by.checked is None
        else evidence.checked & by.checked[rows],
        learned=evidence.learned or by.learned,
        doubts=evidence.doubts.joined(by.doubts) if evidence.doubts and by.doubts else evidence.doubts,
        outside={
            basis: 1 - (1 - part) * (1 - evidence.outside.get(basis, 0.0)) for basis, part in outside.items()
        },
    )


def grouped(evidence: Evidence, by: Evidence) -> Evidence:
    """`evidence` with the question `by` as a factor. Use it only for groups that name that factor."""
    levels = by.with_finer(by.answers)
    parts = [among(evidence, by, [answer]) for answer in levels]
    factors = pd.concat([evidence.factors.assign(**{by.question.name: answer}) for answer in levels])

    def stacked(arrays: Sequence[Mapping[Basis, Floats]]) -> dict[Basis, Floats]:
        return {basis: np.concatenate([part[basis] for part in arrays]) for basis in arrays[0]}

    def repeated(array: NDArray[Scalar] | None) -> NDArray[Scalar] | None:
        return None if array is None else np.tile(array, len(parts))

    judged = [part.judged for part in parts if part.judged is not None]
    return replace(
        evidence,
        ids=evidence.ids.append([evidence.ids] * (len(parts) - 1)),
        factors=factors.reset_index(drop=True),
        weights=stacked([part.weights for part in parts]),
        outside=stacked([part.outside for part in parts]),
        scores={},
        judged=np.concatenate(judged) if judged else None,
        checked=repeated(parts[0].checked),
        learned=parts[0].learned,
        cells=np.tile(evidence.cells, len(parts)),
        cluster=repeated(evidence.cluster),
        pair=None,
        doubts=parts[0].doubts,
    )
