"""Recorded random draws of items for people to rate."""

import time
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from miscast.store.database import Database, to_json


class Samples:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(
        self, origin: str, eligible: Mapping[str, str], drawn: Sequence[str], *, seed: int | None = None
    ) -> None:
        """Keep a draw. `eligible` gives the stratum of every item that could have been drawn."""
        positions = {item: position for position, item in enumerate(drawn)}
        with self._database.transaction():
            ((sample,),) = self._database.rows(
                "INSERT INTO samples (origin, seed, drawn_at) VALUES (?, ?, ?) RETURNING id",
                (origin, seed, time.time()),
            )
            self._database.execute_many(
                "INSERT INTO sample_items VALUES (?, ?, ?, ?)",
                ((sample, item, stratum, positions.get(item)) for item, stratum in eligible.items()),
            )

    def clear(self, origin: str) -> None:
        """Forget that a file's labels were declared random, in the transaction that reads it again."""
        self._database.execute("DELETE FROM samples WHERE origin = ?", (origin,))

    def drawn(self) -> pd.DataFrame:
        """The drawn items of every current sample, in the order drawn."""
        return self._database.frame(
            """SELECT item, origin, sample, stratum, seed FROM sample_items JOIN samples ON samples.id = sample
            WHERE position IS NOT NULL AND origin IN named_origins ORDER BY sample, position"""
        )

    def eligible(self, origin: str) -> pd.DataFrame:
        """By item: the `sample`, `stratum` and `seed` of its first chance, and whether it was ever `drawn`."""
        frame = self._database.frame(
            """SELECT item, sample, stratum, seed, position IS NOT NULL AS drawn
            FROM sample_items JOIN samples ON samples.id = sample WHERE origin = ? ORDER BY sample""",
            (origin,),
        )
        ever = frame["item"].isin(frame.loc[frame["drawn"] == 1, "item"])
        return frame.assign(drawn=ever).drop_duplicates("item").set_index("item")

    def put_back(self, origin: str, items: Iterable[str]) -> None:
        """Undo the drawing of items. They stay eligible."""
        self._database.execute(
            """UPDATE sample_items SET position = NULL WHERE item IN (SELECT value FROM json_each(?))
            AND sample IN (SELECT id FROM samples WHERE origin = ?)""",
            (to_json(list(items)), origin),
        )

    def state(self) -> tuple[int, ...]:
        """Cheap to read, and different once there are other items or another draw."""
        (state,) = self._database.rows(
            """SELECT (SELECT count(*) FROM items), (SELECT count(*) FROM current_trials),
                (SELECT count(position) FROM sample_items)"""
        )
        return tuple(state)
