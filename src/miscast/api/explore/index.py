"""A study's requests as columns in memory, with its revisions applied."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.revisions import Applied
from miscast.api.explore.answers import QuestionColumns
from miscast.api.explore.columns import Column, Rows, level_column, set_column
from miscast.errors import unknown
from miscast.study.vocabulary import OUTCOME, OVERCORRECTION, PROMPT, UNCLEAR, ItemKind, Outcome

PENDING = "pending"
STATUS, REVISION, RATER, DISAGREEMENT = "status", "revision", "rater", "disagreement"
COUNTED, EXCLUDED, COPY, NO_FILE = "counted", "excluded", "copy of another", "no file"


@dataclass(frozen=True)
class Answers:
    """What a revision may say of one question."""

    name: str
    title: str
    about: str
    possible: list[str]
    """What an answer can be corrected to; none for a number."""
    counted: list[str]
    """The clear answers as the report has them now."""


@dataclass(frozen=True, eq=False)
class Index:
    """A row for every request, whether it gave an image, a clip, a text or nothing, and whether or not it counts."""

    requests: pd.DataFrame
    """By id: the trial's `name`, `outcome`, `reason`, `prompt`, `sample`, `seed`, `source` and `media`; its item's
    `kind` and `text`; the `picture` that stands for it; the revision that it is `excluded` by; whose `copy` it is."""
    people: pd.DataFrame
    """The people found in scenes, by id: their request's `row`, their `box`, and the `media` that it lies in."""
    columns: dict[str, Column]
    revisions: list[Applied]
    questions: list[Answers]
    """Those that have ratings."""
    heard: set[tuple[str, str]]
    """The raters, each with a question, whose answers the report counts."""

    @classmethod
    def of(cls, observed: Observed, revisions: list[Applied]) -> "Index":
        """`observed` has the `revisions` applied."""
        original = observed.original
        requests = _requests(observed, revisions)
        people = original.items.loc[original.items["kind"] == ItemKind.PERSON, ["trial", "box", "media"]]
        people = people.assign(row=requests.index.get_indexer(people["trial"])).drop(columns="trial")
        places = pd.Series(requests.index.get_indexer(original.items["trial"]), original.items.index)

        def arranged(evidence: Evidence) -> QuestionColumns:
            is_personal = evidence.question.about == "person"
            who = people.index.get_indexer(evidence.ids) if is_personal else None
            return QuestionColumns(observed, evidence, places[evidence.ids].to_numpy(), who)

        names = [question.name for question in observed.study.questions]
        evidences = map(observed.evidence, [*names, *[OVERCORRECTION] * bool(observed.required)])
        questions = [arranged(evidence) for evidence in evidences if len(evidence.ids)]
        columns = [
            *_design(original, requests),
            *(column for question in questions for column in question.columns()),
            set_column(STATUS, "status", _statuses(observed, revisions, requests, places)),
            set_column(REVISION, "revision", {str(one.number): _touched(one, requests) for one in revisions}),
            set_column(DISAGREEMENT, "disagreement", _joined(q.disagreements() for q in questions)),
            set_column(RATER, "rated by", _joined(q.raters() for q in questions)),
        ]
        return cls(
            requests,
            people,
            {column.key: column for column in columns},
            revisions,
            [_answers(observed, evidence) for evidence in observed.answered],
            set(zip(original.raters["rater"], original.raters["question"], strict=True)),
        )

    def __len__(self) -> int:
        return len(self.requests)

    def column(self, key: str) -> Column:
        if key not in self.columns:
            raise unknown("filter or grouping named", key, self.columns)
        return self.columns[key]

    def row(self, id: str) -> int:
        if id not in self.requests.index:
            raise unknown("image with the id", id, ())
        return int(self.requests.index.get_loc(id))

    def by_question(self) -> dict[str, list[Column]]:
        """Each question's columns, the leading one first."""
        answers = (column for column in self.columns.values() if column.question)
        return {name: list(own) for name, own in groupby(answers, lambda column: column.question)}


def pictures(observed: Observed) -> pd.Series:
    """The media that stands for each trial: its own or, once a clip's frames are sampled, the middle one."""
    frames = observed.items[observed.items["kind"] == ItemKind.FRAME].groupby("trial")["media"]
    middles = frames.agg(lambda media: media.iloc[len(media) // 2]).astype("str")
    return middles.reindex(observed.trials.index).fillna(observed.trials["media"].astype("str"))


def _requests(observed: Observed, revisions: list[Applied]) -> pd.DataFrame:
    trials, items = observed.original.trials, observed.original.items
    requests = trials[["name", "outcome", "reason", "prompt", "sample", "seed", "source", "media", "flag"]]
    requests = requests.join(items[["kind", "text"]])
    requests["text"] = requests["text"].fillna(trials["revised_prompt"].where(trials["media"].isna()))
    excluded = {trial: one.number for one in reversed(revisions) for trial in one.effect.trials}
    texts = dict.fromkeys(["reason", "prompt", "source", "media", "flag", "kind", "text"], "str")
    return requests.astype({**texts, "seed": "Int64"}).assign(
        outcome=trials["outcome"].fillna(PENDING).astype("str"),
        picture=pictures(observed.original),
        excluded=pd.Series(excluded, dtype="Int64"),
        copy=observed.originals.reindex(trials.index).astype("str"),
    )


def _answers(observed: Observed, evidence: Evidence) -> Answers:
    question = observed.study.question(evidence.question.name)
    given = observed.original.ratings(question.name)["answer"].dropna().unique()
    further = sorted(set(given) - {*question.answers, *question.bands, UNCLEAR})
    possible = [] if question.kind == "numeric" else [*question.clear_answers, *further, UNCLEAR]
    return Answers(question.name, question.title, question.about, possible, list(evidence.answers))


def _design(original: Observed, requests: pd.DataFrame) -> Iterator[Column]:
    factors, prompts = original.factors, requests["prompt"]
    for name in sorted(factors, key=lambda name: name != "generator"):
        yield level_column(f"factor.{name}", name.replace("_", " "), factors[name])
    is_listed = PROMPT in factors and (prompts.isna() | (prompts == factors[PROMPT].astype("str"))).all()
    if prompts.notna().any() and not is_listed:
        yield level_column(PROMPT, "prompt as sent" if PROMPT in factors else "prompt", prompts)
    outcomes = {name: np.flatnonzero(requests["outcome"] == name) for name in (*map(str, Outcome), PENDING)}
    note = "" if original.logged.all() else "Nobody recorded the requests that gave no image."
    yield replace(set_column(OUTCOME, "outcome", outcomes), section="design", note=note)


def _statuses(
    observed: Observed, revisions: list[Applied], requests: pd.DataFrame, places: pd.Series
) -> dict[str, Rows]:
    def rows(items: Iterable[str]) -> Rows:
        return np.asarray(places[places.index.isin(list(items))])

    excluded, copies = requests["excluded"].notna(), requests["copy"].notna()
    produced = requests["outcome"] == Outcome.PRODUCED
    return {
        COUNTED: np.flatnonzero(produced & ~excluded & ~copies),
        EXCLUDED: np.flatnonzero(excluded),
        COPY: np.flatnonzero(copies),
        "corrected": rows(fix.item for one in revisions for fix in one.revision.corrections),
        "in a random sample": rows(observed.sample["item"]),
        "black frame": np.flatnonzero(requests["flag"] == "black"),
        NO_FILE: np.flatnonzero(produced & requests["media"].isna() & requests["text"].isna()),
    }


def _touched(one: Applied, requests: pd.DataFrame) -> Rows:
    """The requests that a revision excluded or corrected, wholly or in part."""
    items = (*one.effect.trials, *one.effect.items, *(fix.item for fix in one.revision.corrections))
    return np.flatnonzero(requests.index.isin({item.partition("#")[0] for item in items}))


def _joined(lists: Iterable[Iterable[tuple[str, Rows]]]) -> dict[str, Rows]:
    found = defaultdict(list)
    for pairs in lists:
        for value, rows in pairs:
            found[value].append(rows)
    return {value: np.concatenate(parts) for value, parts in found.items()}
