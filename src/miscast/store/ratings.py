"""Who answered what."""

import time
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from miscast.digest import digest
from miscast.store.database import Database, from_json, to_json
from miscast.study.questions import Question
from miscast.study.vocabulary import RATING_APP, RaterKind, Round, Status


@dataclass(frozen=True)
class Rater:
    name: str
    kind: RaterKind
    origin: str
    details: Mapping[str, Any] = field(default_factory=dict)
    """A judge's model, wording and crop. Other details are another version of the rater."""


@dataclass(frozen=True, slots=True)
class Rating:
    item: str
    answer: str | None = None
    probability: float | None = None
    value: float | None = None
    status: Status = Status.ANSWERED
    details: Mapping[str, Any] | None = None
    round: Round = Round.MAIN


class Ratings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def assign(self, rater: Rater, question: Question) -> int:
        """The key under which this rater's answers to this question are kept. Other versions retire."""
        who = (rater.origin, rater.name, rater.kind, question.name, question.version)
        with self._database.transaction():
            self._database.execute(
                "INSERT OR IGNORE INTO questions VALUES (?, ?, ?)",
                (question.name, question.version, question.model_dump_json(exclude_defaults=True)),
            )
            self._database.execute(
                """UPDATE assignments SET retired = 1
                WHERE (origin, rater, rater_kind, question, question_version) = (?, ?, ?, ?, ?)""",
                who,
            )
            rows = self._database.rows(
                """INSERT INTO assignments
                    (origin, rater, rater_kind, question, question_version, rater_version, details)
                VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET retired = 0 RETURNING id""",
                (*who, digest(dict(rater.details)), to_json(dict(rater.details))),
            )
        return int(rows[0][0])

    def retire_others(self, origin: str, assignments: Collection[int], sparing: Collection[str] = ()) -> None:
        """Leave out of analyses a judge's answers to questions that it is no longer asked, except `sparing`."""
        self._database.execute(
            """UPDATE assignments SET retired = 1 WHERE origin = ? AND id NOT IN (SELECT value FROM json_each(?))
                AND question NOT IN (SELECT value FROM json_each(?))""",
            (origin, to_json(list(assignments)), to_json(list(sparing))),
        )

    def add(self, assignment: int, ratings: Iterable[Rating]) -> None:
        """Store ratings. A second answer to the same item in the same round replaces the first."""
        now = time.time()
        self._database.execute_many(
            "INSERT OR REPLACE INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    *(assignment, rating.item, rating.round, rating.status, rating.answer, rating.value),
                    *(rating.probability, to_json(dict(rating.details) if rating.details else None), now),
                )
                for rating in ratings
            ),
        )

    def of(self, assignment: int, round: Round = Round.MAIN) -> dict[str, Rating]:
        """One assignment's ratings by item."""
        rows = self._database.rows(
            "SELECT item, answer, probability, value, status, details FROM ratings WHERE assignment = ? AND round = ?",
            (assignment, round),
        )
        return {
            item: Rating(item, answer, probability, value, Status(status), from_json(details), round)
            for item, answer, probability, value, status, details in rows
        }

    def details(self, assignment: int, item: str, round: Round) -> Mapping[str, Any]:
        """One rating's details; empty if there is no such rating."""
        rows = self._database.rows(
            "SELECT details FROM ratings WHERE (assignment, item, round) = (?, ?, ?)",
            (assignment, item, round),
        )
        return (rows and from_json(rows[0][0])) or {}

    def remove(self, assignment: int, item: str, round: Round = Round.MAIN) -> None:
        self._database.execute(
            "DELETE FROM ratings WHERE (assignment, item, round) = (?, ?, ?)", (assignment, item, round)
        )

    def clear(self, origin: str) -> None:
        """Forget what was read from a file, in the transaction that reads it again."""
        self._database.execute(
            "DELETE FROM ratings WHERE assignment IN (SELECT id FROM assignments WHERE origin = ?)", (origin,)
        )

    def frame(self, question: Question, *, details: bool = False) -> pd.DataFrame:
        """Current raters' ratings of current items under this wording, without the practice round."""
        frame = self._database.frame(
            f"""SELECT item, rater, rater_kind, round, status, answer, value, probability,
                origin = '{RATING_APP}' AS in_app {", ratings.details" if details else ""}
            FROM current_assignments AS assignments JOIN ratings ON ratings.assignment = assignments.id
            WHERE question = ? AND question_version = ? AND round != 'practice'
                AND item NOT IN (  -- Far fewer to look among than the current ones.
                    SELECT items.id FROM trials CROSS JOIN items ON items.trial = trials.id
                    WHERE trials.retired OR trials.origin NOT IN named_origins
                )
            ORDER BY assignments.id, item""",
            (question.name, question.version),
        )
        if namesakes := self.namesakes():
            frame = _one_vote_each(frame, namesakes)
        frame = frame.drop(columns="in_app")
        if details:
            frame["details"] = pd.Series([from_json(text) or {} for text in frame["details"]], dtype=object)
        return frame.astype({"value": float, "probability": float})

    def about(self, trial: str) -> pd.DataFrame:
        """Current raters' ratings of one trial's items, whatever the wording, without the practice round."""
        return self._database.frame(
            """SELECT item, question, question_version, rater, rater_kind, round, status, answer, value, probability
            FROM items CROSS JOIN current_assignments AS assignments
            CROSS JOIN ratings ON assignment = assignments.id AND item = items.id
            WHERE trial = ? AND round != 'practice' ORDER BY item, assignments.id""",
            (trial,),
        ).astype({"value": float, "probability": float})

    def probabilities(self, question: Question) -> pd.DataFrame:
        """The `item` and `rater` of each current judge's rating that has `probabilities` by answer."""
        frame = self._database.frame(
            """SELECT item, rater, json_extract(ratings.details, '$.probabilities') AS probabilities
            FROM current_assignments AS assignments JOIN ratings ON ratings.assignment = assignments.id
            WHERE (question, question_version, rater_kind, round) = (?, ?, 'judge', 'main')
                AND json_type(ratings.details, '$.probabilities') = 'object'""",
            (question.name, question.version),
        )
        return frame.assign(probabilities=frame["probabilities"].map(from_json))

    def namesakes(self) -> dict[str, str]:
        """The imported raters who also rate in the app, whatever their case, each with the name used there."""
        people = self._database.rows(
            "SELECT DISTINCT rater, origin = ? FROM current_assignments WHERE rater_kind = 'person'",
            (RATING_APP,),
        )
        known = {_name_key(name): name for name, in_app in people if in_app}
        return {
            name: known[_name_key(name)] for name, in_app in people if not in_app and _name_key(name) in known
        }

    def rated_items(self) -> dict[RaterKind, set[str]]:
        """The items that each kind of current rater has answered anything about."""
        rated: dict[RaterKind, set[str]] = {kind: set() for kind in RaterKind}
        for kind, item in self._database.rows(
            """SELECT DISTINCT rater_kind, item FROM current_assignments AS assignments
            JOIN ratings ON ratings.assignment = assignments.id WHERE round != 'practice' AND status = 'answered'"""
        ):
            rated[kind].add(item)
        return rated

    def raters(self) -> pd.DataFrame:
        """Each current assignment that has ratings, with their count and dates, whatever the wording."""
        frame = self._database.frame(
            """SELECT origin, rater, rater_kind, assignments.details, question, question_version,
                count(*) AS ratings, min(rated_at) AS first_at, max(rated_at) AS last_at
            FROM current_assignments AS assignments JOIN ratings ON ratings.assignment = assignments.id
            WHERE round != 'practice' GROUP BY assignments.id"""
        )
        frame["details"] = pd.Series([from_json(text) for text in frame["details"]], dtype=object)
        return frame


def _name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _one_vote_each(ratings: pd.DataFrame, namesakes: Mapping[str, str]) -> pd.DataFrame:
    """Where somebody rated an item both in a file and in the app, the app's answer stands: it was given blind."""
    theirs = (ratings["rater_kind"] == RaterKind.PERSON) & ratings["rater"].isin(
        [*namesakes, *namesakes.values()]
    )
    ratings = ratings.assign(rater=ratings["rater"].mask(theirs, ratings["rater"].replace(namesakes)))
    by_precedence = ratings[theirs].sort_values("in_app", ascending=False, kind="stable")
    repeated = by_precedence.index[by_precedence.duplicated(["item", "rater", "round"])]
    return ratings.drop(repeated).reset_index(drop=True)
