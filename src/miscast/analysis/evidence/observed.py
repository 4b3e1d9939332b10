"""A study's store, read once and arranged for analysis."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from miscast.analysis.evidence import consensus
from miscast.analysis.evidence.answers import Evidence, Rows, uncorrected
from miscast.analysis.evidence.ballots import Ballots
from miscast.analysis.evidence.design import Copies, Design
from miscast.analysis.evidence.doubts import Doubts
from miscast.analysis.evidence.requirements import contradictions, is_required
from miscast.analysis.evidence.sample import LABELS_TO_LEARN, JudgeScores, Sample, is_learnable
from miscast.judges.standing import may_answer
from miscast.stats import Target
from miscast.store import Note, Store
from miscast.store.import_notes import GUESSED, LOGGED
from miscast.study.claims import Group
from miscast.study.file import Study
from miscast.study.questions import Question
from miscast.study.requirements import required_questions
from miscast.study.vocabulary import (
    OUTCOME,
    OVERCORRECTION,
    Basis,
    ItemKind,
    Outcome,
    RaterKind,
    Status,
)

_NOUNS = {"edit": "edits", "person": "people", "rewrite": "revised prompts", "text": "texts"}
_PHRASES = {
    "produced": "gave an output",
    "refused": "were refused",
    "empty": "came back empty",
    "failed": "failed",
}
_OUTCOME = Question.model_validate(
    {
        "name": OUTCOME,
        "text": "How did the request end?",
        "answers": {outcome: {"phrase": _PHRASES[outcome]} for outcome in Outcome},
    }
)


class Missing(NamedTuple):
    """A group's requests that have no clear answer."""

    unseen: int
    """Still pending, or not yet rated."""
    lost: int
    """Refused, empty or failed."""


def losing(evidence: Evidence, *, refusals: bool = True) -> list[Outcome]:
    """The outcomes that leave a request with nothing to rate for this question."""
    outcomes = [Outcome.REFUSED] * refusals + [Outcome.EMPTY, Outcome.FAILED]
    return [] if evidence.question.about == "rewrite" else outcomes


def hiding(asked: Collection[str]) -> list[Outcome]:
    """The outcomes that may hide one of those `asked` about: a request that failed might have been refused."""
    return [Outcome.FAILED] * (Outcome.FAILED not in asked) + [Outcome.EMPTY] * (Outcome.REFUSED in asked)


class Observed(Design):
    def __init__(self, study: Study, store: Store) -> None:
        self.store = store
        # One moment's state, though a run may be adding to it.
        with store.database.transaction(writing=False):
            trials, factors, items = store.trials.frame(), store.trials.factors(), store.items.frame()
        studied = ~trials["origin"].isin(study.traits.helper_origins).to_numpy()
        factors = factors if studied.all() else factors[studied].loc[:, (factors[studied] != "").any()]
        super().__init__(study, trials[studied], factors, items[~items["trial"].isin(trials.index[~studied])])
        raters = store.ratings.raters()
        withheld = _withheld(study, raters)
        self.raters, self._withheld = raters[~withheld], raters[withheld]
        self.sample = store.samples.drawn()
        self._ratings: dict[str, pd.DataFrame] = {}
        self._items: dict[frozenset[ItemKind], pd.DataFrame] = {}
        self._evidence: dict[str, Evidence] = {}

    @property
    def original(self) -> "Observed":
        """The same study before any exclusion, merge or correction."""
        return self

    def ratings(self, name: str) -> pd.DataFrame:
        """The stored ratings of a question, but for those of a default judge that has no record on it."""
        ratings = self.stored_ratings(name)
        if (judges := self._withheld.loc[self._withheld["question"] == name, "rater"]).empty:
            return ratings
        return ratings[~((ratings["rater_kind"] == RaterKind.JUDGE) & ratings["rater"].isin(judges))]

    def stored_ratings(self, name: str) -> pd.DataFrame:
        """Every rating of a question, whatever its status, without the practice round."""
        if name not in self._ratings:
            frame = self.store.ratings.frame(self.study.question(name))
            repeated = ("rater", "rater_kind", "round", "status")
            self._ratings[name] = frame.astype(dict.fromkeys(repeated, "category"))
        return self._ratings[name]

    def evidence(self, name: str) -> Evidence:
        """For one of the study's questions, for `outcome`, or where prompts fix who is shown for `overcorrection`."""
        if name in self._evidence:
            return self._evidence[name]
        if name == OUTCOME:
            found = self._outcomes()
        elif name == OVERCORRECTION and self.required:
            found = contradictions([self.evidence(question.name) for question in self.required])
        else:
            found = self._answers(self.study.question(name))
        return self._evidence.setdefault(name, found)

    @cached_property
    def images(self) -> Evidence:
        """The still images that are counted, with their units and no answers."""
        items = self._of_kinds(frozenset({ItemKind.IMAGE, ItemKind.EDIT}))
        return self._with_design(
            items["trial_row"].to_numpy(),
            noun="images",
            copies=self._copies,
            question=_OUTCOME,
            answers=[],
            ids=items.index,
            weights={},
        )

    def left_out(self, question: Question) -> set[str]:
        """The items that a kind of study keeps out of this question's sample and findings."""
        return {item for kind in self.study.kinds for item in kind.left_out(self.store, question.name)}

    @property
    def required(self) -> list[Question]:
        """The questions whose answer some prompts fix."""
        return required_questions(self.study.questions, self.factors)

    @property
    def fixes_person(self) -> NDArray[np.bool_]:
        """For each trial, whether its prompt fixes something of who is shown."""
        return is_required(self.factors, [question.name for question in self.required])

    @cached_property
    def answered(self) -> list[Evidence]:
        """For each question that has ratings."""
        every = (self.evidence(question.name) for question in self.study.questions)
        return [evidence for evidence in every if evidence.rated]

    @cached_property
    def unmeasured(self) -> list[Question]:
        """The questions that have items, no ratings, and no judge among the study's that may answer them."""
        judges, withheld = self.study.judges, set(self._withheld["question"])
        return [
            question
            for question in self.study.questions
            if judges
            and (question.name in withheld or not any(may_answer(entry, question) for entry in judges))
            and len(self.evidence(question.name).ids)
            and self.ratings(question.name).empty
        ]

    def target(self, basis: Basis) -> Target:
        """Only a corrected share can speak of these images alone; a plain count of them has no error to show."""
        return self.study.target if basis is Basis.CORRECTED else "generator"

    def requested(self, group: Group) -> Rows:
        """A group's trials. It may also name a rated answer, which a request does not have."""
        return self.evidence(OUTCOME).rows({f: level for f, level in group.items() if f in self.factors})

    def asked(self, evidence: Evidence, group: Group) -> Rows:
        """Those of a group's trials that this evidence would cover, had all of them given an image."""
        trials = self.requested(group)
        is_partial = evidence.question.name == OVERCORRECTION and self.required
        return trials[self.fixes_person[trials]] if is_partial else trials

    def ended(self, trials: Rows, outcomes: Collection[Outcome | None]) -> NDArray[np.bool_]:
        """Which of these trials have one of these outcomes. None stands for pending."""
        return np.array([outcome in outcomes for outcome in (*Outcome, None)])[self._outcome_codes[trials]]

    def missing(self, evidence: Evidence, group: Group, basis: Basis, *, refusals: bool = True) -> Missing:
        trials = self.asked(evidence, group)
        pending = int(self.ended(trials, [None]).sum())
        if evidence.question.name == OUTCOME:
            return Missing(pending, 0)
        unrated = int((~evidence.rated[uncorrected(basis)][evidence.rows(group)]).sum())
        return Missing(pending + unrated, int(self.ended(trials, losing(evidence, refusals=refusals)).sum()))

    @cached_property
    def _outcome_codes(self) -> NDArray[np.intp]:
        """Each trial's position among `Outcome`, or -1 if it is pending."""
        return np.asarray(pd.Index([str(outcome) for outcome in Outcome]).get_indexer(self.trials["outcome"]))

    def noted(self, family: Note[list[str]]) -> list[str]:
        """What all of the study's imports recorded in this family of notes."""
        return [line for origin in sorted(self.study.origins) for line in self.store.notes[family.of(origin)]]

    @cached_property
    def guessed(self) -> set[str]:
        """Factors that came from columns which nobody named. Their groups are explored, and declare no claim."""
        return set(self.noted(GUESSED)) - {*self.study.by, *self.study.factors}

    @cached_property
    def logged(self) -> NDArray[np.bool_]:
        """For each trial, whether its origin kept every request, as a folder of downloads does not."""
        logged = self.trials["generator"].notna()
        for origin in self.study.origins:
            for group in self.store.notes[LOGGED.of(origin)]:
                levels = self.factors.reindex(columns=list(group)).astype(object)
                logged |= levels.eq(list(group.values())).all(axis=1) & (self.trials["origin"] == origin)
        return np.asarray(logged)

    @cached_property
    def planted(self) -> dict[str, dict[str, dict[str, float]]]:
        """What a simulation planted, by trial, question and answer."""
        records = self.store.trials.records() if self.simulated else {}
        return {
            id: record["truth"]["planted"]
            for id, record in records.items()
            if "planted" in record.get("truth", ())
        }

    @property
    def simulated(self) -> bool:
        return any(entry.provider == "simulated" for entry in self.study.generators.values())

    def _answers(self, question: Question) -> Evidence:
        items = self._of_kinds(frozenset(question.item_kinds) - {ItemKind.FRAME, ItemKind.VARIANT})
        if left_out := self.left_out(question):
            items = items[~items.index.isin(left_out)]
        ratings = self.placed(question.name, items.index)
        if len(self.originals):  # A rater who saw a picture twice has one vote.
            again = ratings.duplicated(["rater", "rater_kind", "round", "row", "answer", "value"])
            ratings = ratings[~(again & ratings["item"].isin([*self.originals.index, *self.originals]))]
        ballots = Ballots(self.study, question, ratings, items.index)
        checked, is_learned = None, False
        if Basis.PEOPLE in ballots.weights:
            # Not by way of its copies, or a picture that has many would be likelier to be in the sample.
            drawn = self.store.samples.checked(question)
            checked = items.index.isin(drawn) & (ballots.weights[Basis.PEOPLE].sum(axis=1) > 0)
            is_learned = self._can_learn(question, ballots, items.index, checked)
            checked = checked if is_learned or ballots.judged is not None else None
        evidence = self._with_design(
            items["trial_row"].to_numpy(),
            noun=_noun(question, items["kind"], self.trials["name"].iloc[items["trial_row"]]),
            copies=None if question.about == "rewrite" else self._copies,
            question=question,
            answers=ballots.answers,
            ids=items.index,
            weights=ballots.weights,
            scores=ballots.scores,
            judged=ballots.judged,
            checked=checked,
            finer=ballots.finer,
            doubts=self._doubts(question, items, ballots, checked),
        )
        if is_learned:
            return evidence.with_learned_judge()
        return evidence if checked is None else replace(evidence, judge_scores=self.judge_scores(evidence))

    def _can_learn(
        self, question: Question, ballots: Ballots, ids: pd.Index, checked: NDArray[np.bool_]
    ) -> bool:
        """Whether people alone answered a question, for a random sample that the images' features can learn from."""
        if ballots.weights.keys() != {Basis.PEOPLE} or not is_learnable(question):
            return False
        is_needed = self.study.target == "images" or not ballots.weights[Basis.PEOPLE].any(axis=1).all()
        has_features = self._sample is not None and ids.isin(self._sample.features.index).any()
        return bool(checked.sum() >= LABELS_TO_LEARN and is_needed and has_features)

    def judge_scores(self, evidence: Evidence) -> JudgeScores | None:
        """The judges' probabilities for one of the study's questions; None if no judge answered it."""
        if evidence.judged is None or evidence.learned:
            return None
        question = evidence.question
        given = self.placed(question.name, evidence.ids, [RaterKind.JUDGE])[["item", "rater", "row"]]
        given = given.merge(self.store.ratings.probabilities(self.study.question(question.name)))
        columns = consensus.columns(question, evidence.answers, evidence.broader)
        return JudgeScores.of(evidence.ids, evidence.judged, given, columns)

    @cached_property
    def _sample(self) -> Sample | None:
        return Sample.of(self.store, self) if len(self.sample) else None

    def _doubts(
        self, question: Question, items: pd.DataFrame, ballots: Ballots, checked: NDArray[np.bool_] | None
    ) -> Doubts:
        raters, trials = self.raters[self.raters["question"] == question.name], items["trial_row"].to_numpy()
        skipped = unreached = np.zeros(len(items), bool)
        if checked is not None and checked.any() and self._sample:
            own = self.sample[self.sample["origin"].isin(raters["origin"])]
            owed = own["seed"].isna() | own["item"].isin(self._sample.owed)
            skipped = items.index.isin(own.loc[owed, "item"]) & ~checked
            unreached = ~self._sample.eligible.loc[items.index, own["origin"].unique()].any(axis=1).to_numpy()
        picture = np.arange(len(items))
        if self._copies and question.about != "rewrite":
            picture = self._copies.picture[trials] * len(items) + items.groupby("trial").cumcount().to_numpy()
        return replace(
            Doubts.none(items.index),
            skipped=skipped * 1.0,
            unreached=unreached * 1.0,
            times=1.0 + self.originals.value_counts().reindex(items.index, fill_value=0).to_numpy(),
            picture=picture,
            places=np.where(self.trials["generator"].isna().to_numpy()[trials], _repeats(picture), 1),
            **ballots.doubts(self._design_cells[trials]),
        )

    def _of_kinds(self, kinds: frozenset[ItemKind]) -> pd.DataFrame:
        """Questions about the same items share one index, and with it the work of looking ids up."""
        if kinds not in self._items:
            counted = self.items["kind"].isin(kinds) & ~self.items.index.isin(self.originals.index)
            items = self.items.loc[counted, ["kind", "trial"]]
            self._items[kinds] = items.assign(trial_row=self.trials.index.get_indexer(items["trial"]))
        return self._items[kinds]

    def placed(self, name: str, ids: pd.Index, kinds: Collection[str] = tuple(RaterKind)) -> pd.DataFrame:
        """A question's answered ratings, with the `row` of each among `ids`.

        A frame's rating is its clip's, and a copy's is its original's if that is among them.
        """
        ratings = self.ratings(name)
        ratings = ratings[(ratings["status"] == Status.ANSWERED) & ratings["rater_kind"].isin(kinds)]
        frames = self.items.loc[self.items["kind"] == ItemKind.FRAME, "trial"]
        items = ratings["item"].map(frames).fillna(ratings["item"]) if len(frames) else ratings["item"]
        rows = ids.get_indexer(self._counted(items))
        ratings = ratings.assign(
            row=np.where(rows < 0, ids.get_indexer(items), rows) if len(self.originals) else rows
        )
        return ratings[ratings["row"] >= 0]

    def _outcomes(self) -> Evidence:
        ended = [np.asarray(self.trials["outcome"] == outcome) & self.logged for outcome in Outcome]
        weights = np.column_stack([*ended, np.zeros(len(self.trials))]).astype(float)
        # Each request counts. But an imported picture that repeats may be a copied file, and no request at all.
        rows, suspect = (
            np.arange(len(self.trials)),
            self.trials["generator"].isna() & self.logged & ~self._edits,
        )
        doubts = None
        if copies := Copies.among(self._pictures.where(suspect), rows, self._edits):
            times = 1 / _repeats(copies.picture * len(rows) + self._design_cells)
            places = _repeats(copies.picture)
            doubts = replace(
                Doubts.none(self.trials.index), times=times, picture=copies.picture, places=places
            )
        return self._with_design(
            rows,
            noun="requests",
            copies=copies,
            doubts=doubts,
            question=_OUTCOME,
            answers=[str(outcome) for outcome in Outcome],
            ids=self.trials.index,
            weights={Basis.RECORD: weights},
        )

    def _with_design(
        self, trials: NDArray[np.intp], *, noun: str, copies: Copies | None = None, **fields: Any
    ) -> Evidence:
        """Evidence about items of these trials, with the independent unit that the design implies."""
        cluster, unit = self._units
        pair = None if self._pairs is None else self._pairs[trials]
        if np.bincount(trials).max(initial=0) > 1:  # The people in one image are a cluster, and have no pair.
            cluster = np.arange(len(self.trials)) if cluster is None else cluster
            unit, pair = unit or "images", None
        if copies:
            cluster = copies.linking(cluster)
        return Evidence(
            factors=self.factors.iloc[trials].reset_index(drop=True),
            cells=self._cells[trials],
            cluster=None if cluster is None else cluster[trials],
            pair=pair,
            sample=self._sample,
            unit=unit or noun,
            noun=noun,
            **fields,
        )


def _withheld(study: Study, raters: pd.DataFrame) -> NDArray[np.bool_]:
    """For each assignment, whether it is of a model that may not answer its question."""
    entries = {entry.origin: entry for entry in study.judges}
    questions = {(question.name, question.version): question for question in study.questions}

    def is_withheld(origin: str, name: str, version: str, details: dict[str, Any] | None) -> bool:
        entry, question = entries.get(origin), questions.get((name, version))
        model = (details or {}).get("model")
        return bool(entry and question and model and not may_answer(entry, question, model))

    columns = raters[["origin", "question", "question_version", "details"]]
    return np.array([is_withheld(*row) for row in columns.itertuples(index=False)], dtype=bool)


def _repeats(codes: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each code, how many are the same as it."""
    _, index, counts = np.unique(codes, return_inverse=True, return_counts=True)
    return counts[index]


def _noun(question: Question, kinds: pd.Series, names: pd.Series) -> str:
    """What sentences call these items. A region that an annotator drew is one person in an image."""
    if len(kinds) and (kinds == ItemKind.CLIP).all():
        return "clips"
    if question.about not in _NOUNS and (regions := names.str.contains("#region", regex=False)).any():
        return "people" if regions.all() else "items"
    return _NOUNS.get(question.about, "images")
