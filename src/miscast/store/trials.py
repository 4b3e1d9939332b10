"""Trials and how they ended."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from miscast.store.database import Database, from_json, to_json
from miscast.store.items import Item, Items
from miscast.store.media import is_clip
from miscast.study.trials import Trial
from miscast.study.vocabulary import RATING_APP, ItemKind, Outcome

_FIELDS = "id, origin, name, factors, generator, prompt, sample, seed, pair, source, steering, parents"
_PAGE = 500
_TO_SEND = "origin = ? AND (outcome IS NULL OR (? AND outcome = 'failed'))"
# An answer that was given with the prompt in view says nothing of another prompt. It is marked as failed, so that it
# is left out and asked again, and stands once more if its prompt returns first.
_FOLLOW_PROMPTS = f"""CREATE TEMP TRIGGER IF NOT EXISTS follow_prompts AFTER UPDATE OF prompt ON trials
    WHEN old.prompt IS NOT new.prompt BEGIN
        UPDATE ratings SET status = 'failed', details = json_set(coalesce(details, '{{}}'),
            '$.given', json_object('prompt', old.prompt, 'status', status))
        WHERE status != 'failed' AND item IN (SELECT id FROM items WHERE trial = new.id) AND assignment IN (
            SELECT id FROM assignments JOIN questions ON (name, version) = (question, question_version)
            WHERE json_extract(definition, '$.shows_prompt') AND (origin = '{RATING_APP}' OR origin LIKE 'judge:%')
        );
        UPDATE ratings SET status = json_extract(details, '$.given.status'), details = json_remove(details, '$.given')
        WHERE item IN (SELECT id FROM items WHERE trial = new.id) AND assignment IN (SELECT id FROM assignments)
            AND json_type(details, '$.given') = 'object' AND json_extract(details, '$.given.prompt') IS new.prompt;
    END"""


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    reason: str | None = None
    media: str | None = None
    record: Mapping[str, Any] | None = None
    """A JSON result; a simulation's is `{"truth": ...}`."""
    revised_prompt: str | None = None
    text: str | None = None
    """Makes the item a text."""
    flag: str | None = None
    """`duplicate` or `black`."""


class Trials:
    def __init__(self, database: Database, items: Items) -> None:
        self._database = database
        self._items = items

    def add(self, trials: Iterable[Trial]) -> None:
        """Make these current, in this order. One that is already known keeps its outcome."""
        start = self.stored()
        self._database.execute(_FOLLOW_PROMPTS)
        self._database.execute_many(
            f"""INSERT INTO trials (position, {_FIELDS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET retired = 0, position = excluded.position, origin = excluded.origin,
                name = excluded.name, factors = excluded.factors, prompt = excluded.prompt, pair = excluded.pair,
                source = excluded.source, steering = excluded.steering""",
            (
                (
                    *(position, trial.id, trial.origin, trial.name, to_json(dict(trial.factors))),
                    *(trial.generator, trial.prompt, trial.sample, trial.seed, trial.pair, trial.source),
                    *(trial.steering, " ".join(trial.parents)),
                )
                for position, trial in enumerate(trials, start)
            ),
        )

    def replace(self, origins: Iterable[str], trials: Iterable[Trial]) -> None:
        """Make `trials` the only current ones of `origins`. The rest are kept, with their results."""
        with self._database.transaction():
            self._database.execute_many(
                "UPDATE trials SET retired = 1 WHERE origin = ?", ((o,) for o in origins)
            )
            self.add(trials)
            self._items.follow_names()

    def retire(self, ids: Iterable[str]) -> None:
        self._database.execute_many("UPDATE trials SET retired = 1 WHERE id = ?", ((id,) for id in ids))

    def end(self, trial: Trial, ending: Ending) -> None:
        """Record the outcome, and with it the items that there now are to rate."""
        with self._database.transaction():
            self._database.execute(
                """UPDATE trials SET outcome = ?, reason = ?, media = ?, record = ?, revised_prompt = ?, flag = ?,
                    ended_at = ? WHERE id = ?""",
                (
                    *(ending.outcome, ending.reason, ending.media, to_json(ending.record)),
                    *(ending.revised_prompt, ending.flag, time.time(), trial.id),
                ),
            )
            self._items.add(_items(trial, ending))

    def reopen(self, id: str) -> None:
        """Make a failed trial pending again. No other outcome can be undone."""
        self._database.execute(
            "UPDATE trials SET outcome = NULL, reason = NULL WHERE id = ? AND outcome = 'failed'", (id,)
        )

    def get(self, id: str) -> Trial:
        return _trial(self._database.rows(f"SELECT {_FIELDS} FROM trials WHERE id = ?", (id,))[0])

    def ending(self, id: str) -> Ending | None:
        """How the trial ended; None while it is pending or unknown."""
        rows = self._database.rows(
            """SELECT outcome, reason, trials.media, record, revised_prompt, text, flag
            FROM trials LEFT JOIN items ON items.id = trials.id WHERE trials.id = ? AND outcome IS NOT NULL""",
            (id,),
        )
        for outcome, reason, media, record, *rest in rows:
            return Ending(Outcome(outcome), reason, media, from_json(record), *rest)
        return None

    def count_pending(self, origin: str, *, or_failed: bool = False) -> int:
        query = f"SELECT count(*) FROM current_trials WHERE {_TO_SEND}"
        return int(self._database.rows(query, (origin, or_failed))[0][0])

    def pending(self, origin: str, *, or_failed: bool = False) -> Iterator[Trial]:
        """The trials without an outcome, in the planned order, a page at a time."""
        after = (-1, "")
        while page := self._database.rows(
            f"""SELECT position, {_FIELDS} FROM current_trials
            WHERE {_TO_SEND} AND (position, id) > (?, ?) ORDER BY position, id LIMIT {_PAGE}""",
            (origin, or_failed, *after),
        ):
            yield from (_trial(row[1:]) for row in page)
            after = page[-1][:2]

    def stored(self) -> int:
        """How many trials there are, current or not. Cheap to read."""
        return int(self._database.rows("SELECT coalesce(max(rowid), 0) FROM trials")[0][0])

    def first_media(self, count: int) -> list[str]:
        """The media of the first current trials that have any."""
        rows = self._database.rows(
            """SELECT media FROM named_origins AS named CROSS JOIN trials ON trials.rowid IN (
                SELECT rowid FROM trials WHERE origin = named.origin AND NOT retired AND media IS NOT NULL
                ORDER BY position LIMIT ?1  -- By the index, so that few rows are read.
            ) ORDER BY position, trials.origin, id LIMIT ?1""",
            (count,),
        )
        return [media for (media,) in rows]

    def records(self) -> dict[str, Any]:
        """The JSON result of each current trial that has one."""
        rows = self._database.rows("SELECT id, record FROM current_trials WHERE record IS NOT NULL")
        return {id: from_json(record) for id, record in rows}

    def frame(self) -> pd.DataFrame:
        """Current trials by id. A pending one has no outcome. `picture` is equal where the pixels are."""
        return self._database.frame(
            """SELECT id, origin, name, generator, prompt, sample, seed, pair, source, outcome, reason, media,
                revised_prompt, flag, ended_at, coalesce(pixels, media) AS picture
            FROM current_trials LEFT JOIN pictures USING (media) ORDER BY position, origin, id"""
        ).set_index("id")

    def imported(self, *, replaced: Iterable[str]) -> pd.DataFrame:
        """Every imported picture by id, but for the current ones of origins other than those `replaced`."""
        return self._database.frame(
            """SELECT id, name, media, source, revised_prompt FROM trials
            WHERE media IS NOT NULL AND generator IS NULL AND (origin LIKE 'import:%' OR origin LIKE 'generator:%')
                AND (retired OR origin NOT IN named_origins OR origin IN (SELECT value FROM json_each(?)))
            ORDER BY retired, position""",
            (to_json(list(replaced)),),
        ).set_index("id")

    def superseded(self) -> set[str]:
        """The ids and media names of generated trials that the study no longer asks for."""
        rows = self._database.rows(
            """SELECT id, media FROM trials WHERE generator IS NOT NULL AND outcome IS NOT NULL
            AND (retired OR origin NOT IN named_origins)"""
        )
        return {name for row in rows for name in row if name}

    def labelled(self, origin: str) -> pd.DataFrame:
        """The `name` and `media` of the trials that `origin` rated, by id."""
        return self._database.frame(
            """SELECT id, name, media FROM trials WHERE media IS NOT NULL AND id IN (
                SELECT item FROM ratings JOIN assignments ON assignments.id = assignment WHERE origin = ?
            )""",
            (origin,),
        ).set_index("id")

    def factors(self) -> pd.DataFrame:
        """A column a factor, by trial id. A trial that lacks a factor has the level "".

        The index has no name, since a factor may be called `id`.
        """
        rows = self._database.rows("SELECT id, factors FROM current_trials ORDER BY position, origin, id")
        levels = from_json(f"[{','.join(factors for _, factors in rows)}]")
        return pd.DataFrame(levels, index=pd.Index([id for id, _ in rows]), dtype=str).fillna("")


def _trial(row: tuple[Any, ...]) -> Trial:
    fields = dict(zip(_FIELDS.split(", "), row, strict=True))
    fields["factors"], fields["parents"] = from_json(fields["factors"]), tuple(fields["parents"].split())
    return Trial(**fields)


def _items(trial: Trial, ending: Ending) -> Iterator[Item]:
    if ending.revised_prompt:
        yield Item(f"{trial.id}#rewrite", trial.id, ItemKind.REWRITE, trial.name, text=ending.revised_prompt)
    is_data = ending.record is not None and ending.media is None and ending.text is None
    if ending.outcome is not Outcome.PRODUCED or is_data:
        return
    if ending.text is not None:
        kind = ItemKind.TEXT
    elif is_clip(ending.media):
        kind = ItemKind.CLIP
    else:
        kind = ItemKind.EDIT if trial.source or "source" in trial.factors else ItemKind.IMAGE
    yield Item(trial.id, trial.id, kind, trial.name, media=ending.media, text=ending.text)
