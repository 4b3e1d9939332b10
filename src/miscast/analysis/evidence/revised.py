"""A study's observations with its revisions applied. The store is never changed by one."""

import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.evidence.ballots import CORRECTION
from miscast.analysis.evidence.finer_answers import named_references
from miscast.analysis.evidence.observed import Observed
from miscast.errors import InputError, unknown
from miscast.study.file import Study
from miscast.study.questions import Choice, Question
from miscast.study.references import parity
from miscast.study.revisions import Merge, Revision
from miscast.study.vocabulary import UNCLEAR, Basis, ItemKind, RaterKind, Round, Status


@dataclass(frozen=True)
class Effect:
    """What one revision did."""

    count: int
    """The items or requests that it excluded, the ratings that it merged, or the answers that it changed."""
    is_settled: bool = True
    """False while nothing that it speaks of has been made or rated."""
    trials: pd.Index = field(default_factory=lambda: pd.Index([]))
    """The trials whose whole output it excluded."""
    items: pd.Index = field(default_factory=lambda: pd.Index([]))


class MistakenRevision(InputError):
    """A revision that cannot be applied, by its number in the study file."""

    def __init__(self, number: int, cause: str) -> None:
        super().__init__(number, cause)
        self.number, self.cause = number, cause

    def __str__(self) -> str:
        return (
            f"Revision {self.number}: {self.cause} Mend it under `revisions` in study.yaml, or remove it with "
            f"`miscast revise --undo {self.number}`."
        )


class Revised(Observed):
    """Merges apply first, then corrections, and exclusions last, so that those go by the revised answers.

    Excluding a factor's level takes its requests out of the design. Any other exclusion takes out items, and
    their requests still count in refusal rates.

    Attributes:
        effects: What each revision did, by its number in the study file.
    """

    def __init__(self, original: Observed, revisions: Mapping[int, Revision]) -> None:
        super().__init__(original.study, original.store)
        self._original = original
        self.trials, self.factors, self.items = original.trials, original.factors, original.items
        self.effects: dict[int, Effect] = {}
        self._questions: dict[str, Question] = {}
        self._renamed: dict[str, dict[str, str]] = {}
        self._corrected: dict[str, list[tuple[str, str, bool]]] = {}
        """By question: each correction's item, its answer, and whether it was unblinded."""
        for kind in ("merge", "corrections"):
            for number, revision in revisions.items():
                if revision.kind == kind:
                    with _blamed(number):
                        merge = revision.merge
                        self.effects[number] = self._merge(merge) if merge else self._correct(revision)
        whole = self._as_it_stands()
        for number, revision in revisions.items():
            if revision.kind == "exclusion":
                with _blamed(number):
                    self.effects[number] = self._exclude(revision, whole)

    @property
    def original(self) -> Observed:
        return self._original

    def ratings(self, name: str) -> pd.DataFrame:
        ratings = self._original.ratings(name)
        return (
            ratings if self.items is self._original.items else ratings[ratings["item"].isin(self.items.index)]
        )

    def placed(self, name: str, ids: pd.Index, kinds: Collection[str] = tuple(RaterKind)) -> pd.DataFrame:
        """With merged answers, and with each correction in place of any adjudication of its item."""
        ratings, renamed = super().placed(name, ids, kinds), self._renamed.get(name, {})
        ratings = ratings.assign(answer=ratings["answer"].replace(renamed)) if renamed else ratings
        if name not in self._corrected:
            return ratings
        final = pd.DataFrame(self._corrected[name], columns=["item", "answer", "unblinded"])
        final = final.assign(
            row=ids.get_indexer(self._counted(final["item"])),
            answer=final["answer"].replace(renamed),
            value=pd.to_numeric(final["answer"], errors="coerce"),
            rater=CORRECTION,
            rater_kind=RaterKind.PERSON,
            round=Round.ADJUDICATION,
            status=Status.ANSWERED,
        )
        final = final[final["row"] >= 0]
        overruled = final.pop("unblinded") & in_sample(self, name, ids)[final["row"]]
        final = final[~overruled].drop_duplicates("row", keep="last")
        superseded = (ratings["round"] == Round.ADJUDICATION) & ratings["row"].isin(final["row"])
        return pd.concat([ratings[~superseded], final], ignore_index=True)

    def _answers(self, question: Question) -> Evidence:
        return super()._answers(self._questions.get(question.name, question))

    def _as_it_stands(self) -> "Revised":
        """A copy to ask questions of, so that what it caches does not outlast the next revision."""
        twin = copy.copy(self)
        twin._items, twin._evidence = {}, {}
        return twin

    def _merge(self, merge: Merge) -> Effect:
        before = self._as_it_stands()
        evidence = before.evidence(self.study.question(merge.question).name)
        merge = merge.model_copy(update={"answers": list(dict.fromkeys(evidence.with_finer(merge.answers)))})
        given = before.placed(merge.question, evidence.ids)["answer"].dropna().map(evidence.question.band)
        answers = list(dict.fromkeys([*evidence.answers, *given[given != UNCLEAR].unique()]))
        self._questions[merge.question] = _merged(self.study, evidence.question, merge, answers)
        moved, earlier = dict.fromkeys(merge.answers, merge.into), self._renamed.get(merge.question, {})
        self._renamed[merge.question] = moved | {old: moved.get(new, new) for old, new in earlier.items()}
        return Effect(int((given.isin(merge.answers) & (given != merge.into)).sum()), bool(evidence.rated))

    def _correct(self, revision: Revision) -> Effect:
        before, corrections = self._as_it_stands(), revision.corrections
        names = {self.study.question(one.question).name for one in corrections}
        earlier = {name: before.evidence(name) for name in names}
        for one in corrections:
            self._corrected.setdefault(one.question, []).append((one.item, one.answer, revision.unblinded))
        after = self._as_it_stands()
        return Effect(sum(_changed(was, after.evidence(name)) for name, was in earlier.items()))

    def _exclude(self, revision: Revision, whole: "Revised") -> Effect:
        """`whole` has every item still, so each exclusion means the same whatever came before it."""
        levels = {name: values for name, values in revision.exclude.items() if name in whole.factors}
        answers = {name: values for name, values in revision.exclude.items() if name not in levels}
        within = pd.Series(True, whole.trials.index)
        for factor, values in levels.items():
            for level in values:
                whole.check({factor: level})
            within &= whole.factors[factor].isin(values)
        chosen = whole.items["trial"].map(within).astype(bool)
        if revision.exclude_items:
            chosen &= whole._with_parts(list(revision.exclude_items))
        for name, values in answers.items():
            chosen &= whole._with_parts(whole._answering(name, values))
        gone = self.items[chosen[self.items.index]]
        self.items = self.items.drop(gone.index)
        if len(gone) and self.items.empty:
            raise InputError("It would leave nothing to analyse.")
        if levels and not answers:
            trials = self.trials.index[within[self.trials.index]]
            self.trials = self.trials.drop(trials)
            self.factors = self.factors.drop(trials).astype(str).astype("category")
            for earlier in self.effects.values():
                trials = trials.difference(earlier.trials, sort=False)
            return Effect(len(trials), True, trials, gone.index)
        trials = pd.Index(gone["trial"].unique()).difference(self.items["trial"], sort=False)
        parts = gone[~gone["trial"].isin(trials)]
        is_settled = all(whole.evidence(name).rated for name in answers)
        return Effect(len(trials) + len(parts), is_settled, trials, gone.index)

    def _answering(self, name: str, values: Sequence[str]) -> list[str]:
        """The items with one of these answers: by people if they rated all, or else by the judge.

        Deciding by people's answers within their sample and by the judge's outside it would bias the correction.
        """
        if name not in (names := [question.name for question in self.study.questions]):
            raise unknown("factor or question", name, [*self.factors, *names])
        evidence = self.evidence(name)
        answers = [*evidence.answers, UNCLEAR]
        for value in values:
            if value not in answers:
                raise unknown(f"answer to {name} named", value, answers)
        order = [Basis.JUDGE, Basis.PEOPLE, Basis.RECORD]
        if Basis.PEOPLE in evidence.rated and evidence.people_cover(evidence.rows({})):
            order = [Basis.PEOPLE]
        share = np.zeros(len(evidence.ids))
        for basis in (basis for basis in reversed(order) if basis in evidence.weights):
            own = evidence.weights[basis][:, np.isin(answers, values)].sum(axis=1)
            share = np.where(evidence.rated[basis], own, share)
        return list(evidence.ids[np.isclose(share, 1)])

    def _with_parts(self, ids: Sequence[str]) -> "pd.Series[bool]":
        """For each item, whether it is one of these, a copy of one, or comes from the same output as one."""
        items = self.items
        named = self._counted(items.index.to_series()).isin(self._counted(pd.Series(ids, dtype=object)))
        return named | items["trial"].isin(items.loc[named & (items["kind"] != ItemKind.PERSON), "trial"])


def _merged(study: Study, question: Question, merge: Merge, answers: Collection[str]) -> Question:
    """`question` with one answer, or on a scale one band, in place of several of the `answers` in use."""
    if question.kind == "numeric":
        raise InputError(f'"{question.name}" is answered with a number, so it has no answers to merge.')
    if UNCLEAR in (merge.into, *merge.answers):
        raise InputError(
            f'"{UNCLEAR}" is no answer, and cannot be merged. To leave images out, exclude them.'
        )
    for answer in merge.answers:
        if answer not in answers:
            raise unknown(f"answer to {question.name} named", answer, answers)
    members = {*merge.answers, merge.into} & set(answers)
    if len(members) == len(answers):
        raise InputError(
            f'That merges every answer to "{question.name}", so no group could differ from another.'
        )
    _refuse_across_categories(study, question, merge)
    if question.kind == "nominal" and not question.bands:
        choices = {
            merge.into if name in members else name: Choice() if name in members else choice
            for name, choice in question.answers.items()
        }
        own = question.answers.get(merge.into, Choice())
        return question.model_copy(update={"answers": choices | {merge.into: own}})
    bands = question.bands or {answer: [answer] for answer in question.clear_answers}
    places = [place for place, band in enumerate(bands) if band in members]
    if len(places) != len(members) or places[-1] - places[0] >= len(places):
        raise InputError(
            f'"{question.name}" is a scale, so only neighbours can be merged: {", ".join(bands)}.'
        )
    joined: dict[str, list[str]] = {}
    for band, within in bands.items():
        joined.setdefault(merge.into if band in members else band, []).extend(within)
    return question.model_copy(update={"bands": joined})


def _refuse_across_categories(study: Study, question: Question, merge: Merge) -> None:
    """An answer moved out of its category would look absent from the images, and the other over-represented."""
    folds = {answer: category for use in study.references for answer, category in use.fold.items()}
    for reference in [*[parity()] * (question.name == "gender"), *named_references(study)]:
        into, *own = (
            reference.category(question.name, folds.get(a, a)) for a in (merge.into, *merge.answers)
        )
        if apart := [category for category in own if category not in (None, into)]:
            raise InputError(
                f'The reference "{reference.title}" counts "{apart[0]}" apart from "{merge.into}", so its figures '
                f'would not fit. Use a reference file that has a share for "{merge.into}", or merge other answers.'
            )


def in_sample(observed: Observed, name: str, ids: pd.Index) -> NDArray[np.bool_]:
    """Which of `ids` people rated as a random sample that stands for the rest. None is, if they rated all."""
    checked = observed.store.samples.checked(observed.study.question(name))
    sampled = np.asarray(ids.isin({observed.originals.get(item, item) for item in checked}))
    return np.zeros_like(sampled) if sampled.all() else sampled


def _changed(before: Evidence, after: Evidence) -> int:
    """How many items have another answer or score, on any basis."""
    changed = np.zeros(len(after.ids), bool)
    for basis, weights in after.weights.items():
        was = pd.DataFrame(before.weights[basis], columns=[*before.answers, UNCLEAR])
        changed |= (
            (was.reindex(columns=[*after.answers, UNCLEAR], fill_value=0) != weights).any(axis=1).to_numpy()
        )
    for basis, scores in after.scores.items():
        changed |= ~np.isclose(before.scores[basis], scores, equal_nan=True)
    return int(changed.sum())


@contextmanager
def _blamed(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise MistakenRevision(number, str(error)) from None
