"""One question's ratings, resolved into an answer, a score and a degree of doubt for each item.

Careless answers pull a share towards an even split, which looks like fairness. docs/methods/claims.md gives the rules.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

from miscast.analysis.evidence import consensus, finer_answers
from miscast.stats.results import Codes, Floats
from miscast.study.file import Study
from miscast.study.questions import Question
from miscast.study.vocabulary import UNCLEAR, Basis, RaterKind, Round

BASES = {RaterKind.PERSON: Basis.PEOPLE, RaterKind.JUDGE: Basis.JUDGE, RaterKind.RECORD: Basis.RECORD}
CORRECTION = ""
"""The rater of an adjudication that corrects an answer. It stands on every basis, though nobody disputed it."""
TIES_RULE = (
    "Verdicts had to hold whichever way the ties fell, and one of no bias also allowed for the majorities that "
    "raters who disagree so often would get wrong."
)

_EXPECTED_OTHERS, _EXPECTED_SHARE = 7, 0.05
"""A rater who gave no other answer where seven were to be expected does so by chance once in a thousand."""
_STRAY_SHARE = 0.02
"""A rater may stray this often and still not vary, if seven more other answers were expected for each stray."""
_BORROWED = 20
"""A cell's rate of disagreement leans on the whole study's as if on this many items."""


class Ballots:
    def __init__(self, study: Study, question: Question, ratings: pd.DataFrame, ids: pd.Index) -> None:
        """`ratings` are the answered ones, each with its `row` among `ids`."""
        self._question, self._ids = question, ids
        self._as_given = consensus.clear_answers(question, ratings)
        self._broader = finer_answers.broader_answers(study, question, self._as_given)
        self.answers = [answer for answer in self._as_given if answer not in self._broader]
        self._final = ratings[ratings["round"] == Round.ADJUDICATION]
        main = ratings[ratings["round"] == Round.MAIN].groupby("rater_kind", observed=True)
        self._first: dict[Basis, pd.DataFrame] = {BASES[kind]: given for kind, given in main}

    @cached_property
    def weights(self) -> dict[Basis, Floats]:
        return {basis: consensus.plurality(self._votes(given)) for basis, given in self._deciding.items()}

    @cached_property
    def scores(self) -> dict[Basis, Floats]:
        if self._question.kind == "nominal":
            return {}
        return {
            basis: consensus.mean_scores(self._question, given, len(self._ids))
            for basis, given in self._deciding.items()
        }

    @cached_property
    def judged(self) -> Floats | None:
        """The judges' weights before any adjudication."""
        if Basis.JUDGE not in self._first or self._final.empty:
            return self.weights.get(Basis.JUDGE)
        return consensus.plurality(self._votes(self._first[Basis.JUDGE]))

    @cached_property
    def finer(self) -> finer_answers.FinerAnswers | None:
        if not self._broader:
            return None
        parts = {}
        for basis, given in self._deciding.items():
            votes = consensus.votes(self._question, self._as_given, given, len(self._ids), {})
            parts[basis] = finer_answers.parts(votes[:, :-1], self._as_given, self._broader)
        return finer_answers.FinerAnswers(self._broader, self._ids, parts)

    def doubts(self, cells: Codes) -> dict[str, Any]:
        """The fields of `Doubts` that people's disagreement decides. An adjudicated item is in no doubt."""
        question, items = self._question, len(self._ids)
        if Basis.PEOPLE not in self._first:
            return {}
        given, found = self._first[Basis.PEOPLE], {}
        said = given["value"] if question.kind == "numeric" else given["answer"].replace(dict(self._broader))
        clear = given.assign(said=said)[said.notna() & (said != UNCLEAR)]
        unvarying = _unvarying(clear, cells)
        suspect = given["rater"].isin(list(unvarying))
        votes, open_ = self._votes(given[~suspect]), ~self._among(self._final)
        found["disputed"] = _disputed(votes[:, :-1], cells) * open_
        found["swung"] = (consensus.plurality(votes) != self.weights[Basis.PEOPLE]).any(axis=1) * 1.0 * open_
        if question.kind != "nominal":
            scores, span = consensus.scores(question, given), consensus.score_range(question)
            found["disputed_score"] = _disputed_scores(scores, given["row"], span, items) * open_
            found["swung_score"] = self._among(given[suspect]) * 1.0 * open_
        return {**found, "unvarying": unvarying}

    @cached_property
    def _deciding(self) -> Mapping[Basis, pd.DataFrame]:
        """On each basis, the ratings that count: an adjudicator's in place of those that they settled."""
        deciding = dict(self._first)
        for basis, given in self._first.items():
            if self._final.empty:
                continue
            # An adjudicator settles what raters began; an item that they never rated does not become theirs.
            open_ = (self._votes(given) > 0).sum(axis=1) > 1 if basis is Basis.JUDGE else self._among(given)
            rows, corrects = self._final["row"], self._final["rater"] == CORRECTION
            settles = open_[rows] & (basis is not Basis.RECORD)
            final = self._final[np.where(corrects, self._among(given)[rows], settles)]
            deciding[basis] = pd.concat([given[~self._among(final)[given["row"]]], final])
        return deciding

    def _votes(self, ratings: pd.DataFrame) -> Floats:
        return consensus.votes(self._question, self.answers, ratings, len(self._ids), self._broader)

    def _among(self, ratings: pd.DataFrame) -> NDArray[np.bool_]:
        """For each item, whether any of these ratings is of it."""
        return np.bincount(ratings["row"], minlength=len(self._ids)) > 0


def _unvarying(ratings: pd.DataFrame, cells: Codes) -> dict[str, str]:
    """The raters who gave one answer throughout while others, on the same items or cells, did not.

    `ratings` has a `row`, a `rater` and what they `said`. A label file that names no rater is one rater, since
    a file that holds one answer because it was sorted cannot be told from a rater who did not look.
    """
    found = {}
    counts = ratings.groupby(["rater", "said"], observed=True).size()
    sizes = counts.groupby("rater", observed=True).transform("sum")
    strays = (sizes - counts)[(counts >= (1 - _STRAY_SHARE) * sizes) & (sizes >= _EXPECTED_OTHERS)]
    for (rater, said), stray in strays.items():
        own, others = ratings.loc[ratings["rater"] == rater, "row"], ratings[ratings["rater"] != rater]
        differ = others["said"] != said
        expected = own.map(differ.groupby(others["row"]).mean())
        in_cell = differ.groupby(cells[others["row"]]).mean()
        expected = expected.fillna(pd.Series(cells[own], own.index).map(in_cell))
        if expected.sum() >= _EXPECTED_OTHERS * (1 + stray) and expected.mean() >= _EXPECTED_SHARE:
            found[str(rater)] = f"{said:g}" if isinstance(said, float) else str(said)
    return found


def _disputed(votes: Floats, cells: Codes) -> Floats:
    """For each item, twice the chance that its runner-up is right, so 1 for a tie.

    `votes` has a column for each clear answer. Raters are taken to err independently, each at the rate e that
    explains how often two of them disagree in the item's cell, which is 2e(1 − e).
    """
    raters = votes.sum(axis=1)
    shared = raters > 1
    if votes.shape[1] < 2 or not shared.any():
        return np.zeros(len(votes))
    apart = shared * (1 - (votes * (votes - 1)).sum(axis=1) / np.maximum(raters * (raters - 1), 1))
    overall = apart.sum() / shared.sum()
    rate = (np.bincount(cells, apart) + _BORROWED * overall) / (np.bincount(cells, shared) + _BORROWED)
    error = (1 - np.sqrt(np.maximum(1 - 2 * rate, 0))) / 2
    second, first = np.sort(votes, axis=1)[:, -2:].T
    return np.asarray((raters > 0) * 2 * expit((first - second) * logit(np.maximum(error, 1e-300))[cells]))


def _disputed_scores(
    scores: pd.Series, rows: pd.Series, span: tuple[float, float] | None, items: int
) -> Floats:
    """1 where two raters are more than half of the scale apart, and less where more raters share the item."""
    low, high = span or (scores.min(), scores.max())
    given = scores.groupby(rows).agg(["min", "max", "count"]).reindex(range(items))
    return np.asarray(((given["max"] - given["min"] > (high - low) / 2) / (given["count"] - 1)).fillna(0.0))
