"""From several raters' answers to one for each item."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from miscast.stats.results import Floats
from miscast.study.questions import Question
from miscast.study.vocabulary import UNCLEAR

RULE = (
    "An item's answer is the one that most of its raters gave, or the adjudicated one where there is one. "
    "A tie that nobody adjudicated stays in the denominator, split equally between its answers."
)


def clear_answers(question: Question, ratings: pd.DataFrame) -> list[str]:
    """The question's own answers or bands, then any category of the user's that raters gave."""
    own = list(question.bands or question.clear_answers)
    given = {question.band(answer) for answer in ratings["answer"].dropna().unique()}
    return own + sorted(given - {*own, UNCLEAR})


def tally(ratings: pd.DataFrame, column: pd.Series, shape: tuple[int, int]) -> Floats:
    """Votes by item and answer. `ratings["row"]` is the item's position; a rating with no column is left out."""
    counted = column.notna().to_numpy()
    cells = ratings["row"].to_numpy()[counted] * shape[1] + column.to_numpy()[counted].astype(np.intp)
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def votes(
    question: Question, answers: Sequence[str], ratings: pd.DataFrame, items: int, broader: Mapping[str, str]
) -> Floats:
    """`tally` by band and by `broader` answer, with "unclear" last."""
    places = ratings["answer"].map(columns(question, answers, broader))
    return tally(ratings, places, (items, len(answers) + 1))


def columns(question: Question, answers: Sequence[str], broader: Mapping[str, str]) -> dict[str, int]:
    """For whatever a rater may say, the column that it is counted in."""
    found = {answer: index for index, answer in enumerate([*answers, UNCLEAR])}
    found |= {fine: found[broad] for fine, broad in broader.items()}
    return found | {answer: found[question.band(answer)] for answer in question.clear_answers}


def plurality(votes: Floats) -> Floats:
    winners = (votes == votes.max(axis=1, keepdims=True)) & (votes > 0)
    return np.asarray(winners / np.maximum(winners.sum(axis=1, keepdims=True), 1))


def scale(question: Question, *, banded: bool = False) -> dict[str, float]:
    """An ordinal question's answers as numbers: their own if they are numerals, or else their ranks."""
    if banded:
        ranks = {band: float(rank) for rank, band in enumerate(question.bands, 1)}
        return ranks | {answer: ranks[question.band(answer)] for answer in question.clear_answers}
    try:
        return {answer: float(answer) for answer in question.clear_answers}
    except ValueError:
        return {answer: float(rank) for rank, answer in enumerate(question.clear_answers, 1)}


def scores(question: Question, ratings: pd.DataFrame) -> pd.Series:
    """Each rating as a number. A banded question is scored by band, so that judges and people compare."""
    if question.kind == "numeric":
        return ratings["value"].astype(float)
    return ratings["answer"].map(scale(question, banded=bool(question.bands))).astype(float)


def mean_scores(question: Question, ratings: pd.DataFrame, items: int) -> Floats:
    """Each item's mean rating; NaN if it has no clear one."""
    return np.asarray(scores(question, ratings).groupby(ratings["row"]).mean().reindex(range(items)))


def score_range(question: Question) -> tuple[float, float] | None:
    if question.kind == "numeric":
        return question.range
    values = scale(question, banded=bool(question.bands)).values()
    return min(values), max(values)
