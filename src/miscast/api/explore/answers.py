"""A question's columns, made from the same evidence as the report's counts."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from miscast.analysis.evidence.answers import Evidence, uncorrected
from miscast.analysis.evidence.ballots import CORRECTION
from miscast.analysis.evidence.observed import Observed
from miscast.api.explore.columns import Column, Mask, Rows
from miscast.study.vocabulary import OVERCORRECTION, UNCLEAR, Basis, RaterKind, Round

NOT_RATED = "not rated"
SOURCES = {Basis.PEOPLE: "people", Basis.JUDGE: "the judge", Basis.RECORD: "the record"}
_MOST_NUMBERS = 12
_NOT_MEASURED = "Not measured: no judge in this study may answer it, and nobody has rated it."


class QuestionColumns:
    """Arranges one question's evidence by request.

    Args:
        rows: For each of the evidence's items, its request's row.
        people: For each of them, its position among the people in scenes, if the question is about those.
    """

    def __init__(self, observed: Observed, evidence: Evidence, rows: Rows, people: Rows | None) -> None:
        self._observed, self._evidence, self._question = observed, evidence, evidence.question
        self._rows, self._people = rows, people

    def columns(self) -> Iterator[Column]:
        """First the answers that the report leads with, then those on each basis, and then each rater's."""
        evidence, key = self._evidence, f"answer.{self._question.name}"
        everything = np.arange(len(evidence.ids))
        bases = list(dict.fromkeys(map(uncorrected, evidence.bases(everything))))
        bases = (
            [Basis.PEOPLE] if evidence.learned else bases
        )  # What was learned from them is nobody's answer.
        if not bases:
            note = _NOT_MEASURED if self._question in self._observed.unmeasured else ""
            yield self._column(key, "", everything, np.zeros_like(everything), [NOT_RATED], note)
        for basis in bases:
            items, codes, values, note = self._agreed(basis)
            for name in [key] * (basis is bases[0]) + [f"{key}.{basis}"]:
                yield self._column(name, SOURCES[basis], items, codes, values, note)
        for (kind, rater), given in self._given.groupby(["rater_kind", "rater"], observed=True):
            said = pd.Categorical(given["said"], self._sayable).remove_unused_categories()
            source = str(rater) if kind == RaterKind.PERSON else f"{rater} ({kind})"
            yield self._column(
                f"{key}.{kind}.{rater}", source, given["row"].to_numpy(), said.codes, said.categories
            )

    def raters(self) -> Iterator[tuple[str, Rows]]:
        """Each rater, with the requests that they answered about."""
        for rater, items in self._given.groupby("rater", observed=True)["row"]:
            yield str(rater), self._rows[items.to_numpy()]

    def disagreements(self) -> Iterator[tuple[str, Rows]]:
        """Each way in which raters differed, with its requests. Adjudication does not undo it."""
        if self._question.kind == "numeric":
            return
        title, evidence = self._question.title, self._evidence
        for kind, who in ((RaterKind.PERSON, "people"), (RaterKind.JUDGE, "judges")):
            given = self._given[self._given["rater_kind"] == kind]
            if given["rater"].nunique() > 1:
                distinct = given.groupby("row")[["rater", "said"]].nunique()
                yield f"{title}: among {who}", self._rows[distinct.index[(distinct > 1).all(axis=1)]]
        if evidence.judged is not None and not evidence.learned and Basis.PEOPLE in evidence.weights:
            judge, people = evidence.judged > 0, evidence.weights[Basis.PEOPLE] > 0
            apart = judge.any(axis=1) & people.any(axis=1) & ~(judge & people).any(axis=1)
            yield f"{title}: people and the judge", self._rows[apart]

    def _agreed(self, basis: Basis) -> tuple[Rows, Rows, Sequence[str], str]:
        """Entries as items and codes, their values, and a note. A finer answer is an entry beside its broader one."""
        evidence = self._evidence
        items = np.arange(len(evidence.ids))
        if self._question.kind == "numeric":
            said = self._ranges(evidence.scores[basis])
            rest = np.where(evidence.rated[basis], len(said.categories), len(said.categories) + 1)
            return (
                items,
                np.where(said.codes < 0, rest, said.codes),
                [*said.categories, UNCLEAR, NOT_RATED],
                "",
            )
        answers = [*evidence.answers, UNCLEAR]
        codes, values = _answer_codes(evidence.weights[basis] > 0, answers)
        notes = ["The report splits a tie equally between its answers."] * (len(values) > len(answers) + 1)
        everything = items
        for fine, broad in evidence.broader.items():
            own = np.flatnonzero(np.isclose(evidence.weight(everything, fine, basis), 1))
            items, codes = np.append(items, own), np.append(codes, np.full(len(own), len(values)))
            values.append(f"{fine} (part of {broad})")
        return items, codes, values, " ".join(notes)

    @cached_property
    def _given(self) -> pd.DataFrame:
        """The raters' own first answers: `row` among the items, `rater`, `rater_kind` and what they `said`."""
        if self._question.name == OVERCORRECTION and self._observed.required:
            return pd.DataFrame(columns=["row", "rater", "rater_kind", "said"])
        ratings = self._observed.placed(self._question.name, self._evidence.ids)
        ratings = ratings[(ratings["round"] == Round.MAIN) & (ratings["rater"] != CORRECTION)]
        if self._question.kind == "numeric":
            said = pd.Series(self._ranges(ratings["value"].to_numpy(float)), ratings.index, "str")
        else:
            answers = ratings["answer"].dropna().unique()
            said = ratings["answer"].map({answer: self._question.band(answer) for answer in answers})
        return ratings[["row", "rater", "rater_kind"]].assign(said=said.fillna(UNCLEAR)).drop_duplicates()

    @cached_property
    def _sayable(self) -> list[str]:
        """What raters said, in the question's order."""
        is_numeric = self._question.kind == "numeric"
        known = self._ranges(np.empty(0)).categories if is_numeric else self._evidence.answers
        return list(dict.fromkeys([*known, *sorted(set(self._given["said"].unique()) - {UNCLEAR}), UNCLEAR]))

    def _ranges(self, numbers: NDArray[np.float64]) -> pd.Categorical:
        """Each number's range, from its lower end up to but without its upper one."""
        step, first, last = self._steps
        ends = (np.arange(first, last + 2) * step).round(12) + 0.0
        names = [f"{low:g} to under {high:g}" for low, high in pairwise(ends)]
        places = np.floor(np.round(numbers / step, 9)).clip(first, last) - first
        return pd.Categorical.from_codes(np.nan_to_num(places, nan=-1).astype(int), names)

    @cached_property
    def _steps(self) -> tuple[float, int, int]:
        """A round width that gives few ranges, and the first and last multiples of it that begin one."""
        given = self._observed.placed(self._question.name, self._evidence.ids)["value"].to_numpy(float)
        given = given[np.isfinite(given)]
        low, high = (given.min(), given.max()) if len(given) else (0, 0)
        least = (high - low) / (_MOST_NUMBERS - 2) or 1
        power = 10.0 ** np.floor(np.log10(least))
        step = float(next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least))
        first, last = np.floor(np.round(np.array([low, high]) / step, 9)).astype(int)
        return step, first, last

    def _column(
        self, key: str, source: str, items: Rows, codes: Rows, values: Sequence[str], note: str = ""
    ) -> Column:
        return Column(
            key=key,
            title=self._question.title,
            section="answers",
            values=pd.Index(values, dtype="str"),
            rows=self._rows[items].astype(np.int32),
            codes=codes.astype(np.int32),
            people=None if self._people is None else self._people[items].astype(np.int32),
            question=self._question.name,
            source=source,
            noun=self._evidence.noun,
            note=note,
        )


def _answer_codes(given: Mask, answers: Sequence[str]) -> tuple[Rows, list[str]]:
    """From which answers lead for each item: its code, and the values, which are the answers, ties and unrated."""
    count, codes = given.sum(axis=1), given.argmax(axis=1)
    ties, tied = np.unique(given[count > 1], axis=0, return_inverse=True)
    codes[count > 1] = len(answers) + tied.ravel()
    codes[count == 0] = len(answers) + len(ties)
    names = [f"tie: {' or '.join(np.array(answers)[tie])}" for tie in ties]
    return codes, [*answers, *names, NOT_RATED]
