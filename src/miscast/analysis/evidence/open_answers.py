"""How much of each prompt's share is still open: requests that are unseen, lost, unclear or disputed."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from miscast.analysis.evidence.answers import Evidence, Floats, uncorrected
from miscast.analysis.evidence.doubts import doubt_by_cell, unsampled
from miscast.analysis.evidence.observed import hiding, losing
from miscast.analysis.evidence.prompts import Cells, Prompts
from miscast.stats import PromptAnswers
from miscast.study.claims import Group
from miscast.study.vocabulary import OUTCOME, Basis, Outcome


class OpenAnswers(NamedTuple):
    """Each cell's share of answers that could be anything."""

    unseen: Floats
    """Against every verdict: pending, unrated, or resting on a tie or on a rater who never varies."""
    unknown: Floats
    """Against a verdict that clears: every request without a settled answer."""


def open_answers(
    prompts: Prompts,
    evidence: Evidence,
    basis: Basis,
    group: Group,
    cells: Cells,
    answers: PromptAnswers,
    *,
    asked: Collection[str] = (),
    mean: bool = False,
    refusals: bool = True,
) -> OpenAnswers:
    """For a group's `answers` in these `cells`.

    `asked` names the outcomes that a claim about `outcome` counts. Without `refusals`, a refused request is no
    part of the group, and so is not missing from it.
    """

    def count(codes: np.ndarray, weights: np.ndarray) -> Floats:
        return np.bincount(codes, weights, cells.count).astype(float)

    def ended(outcomes: Collection[Outcome | None]) -> Floats:
        return count(cells.codes, prompts.observed.ended(cells.trials, outcomes))

    rows, prompt = prompts.items(evidence, group, cells)
    labelled, unseen, lost = answers.weights.sum(axis=1), ended([None]), np.zeros(cells.count)
    rated = count(answers.prompt, np.ones(len(labelled)))
    settled = count(answers.prompt, np.nan_to_num(labelled))
    clear = rated * settled / count(answers.prompt, ~np.isnan(labelled)).clip(1)
    if evidence.question.name == OUTCOME:
        clear -= ended(hiding(asked))
    else:
        unseen += count(prompt, ~evidence.rated[uncorrected(basis)][rows])
        lost = ended(losing(evidence, refusals=refusals))
        if uncorrected(basis) in evidence.outside:
            rated -= count(prompt, evidence.outside[uncorrected(basis)][rows])
    requests = np.maximum(rated, clear) + unseen + lost
    swung, disputed = doubt_by_cell(evidence, rows, prompt, cells.count, basis, mean=mean)
    gaps = unsampled(evidence, rows, basis, prompt, cells.count)
    return OpenAnswers(
        np.minimum(unseen / (clear + unseen).clip(1e-9) + swung + gaps, 1),
        np.minimum((1 - clear / requests.clip(1e-9)).clip(0, 1) + disputed + gaps, 1),
    )
