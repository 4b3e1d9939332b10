"""The things that are rated: images, edits, clips and texts, and the frames and people within them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from miscast.io.images import Box
from miscast.store.database import Database, from_json, to_json
from miscast.study.vocabulary import ItemKind

_PAGE = 500


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    """The trial's id; a part of it appends `#person1`, `#frame1` or `#rewrite`."""
    trial: str
    kind: ItemKind
    name: str
    media: str | None = None
    box: Box | None = None
    text: str | None = None


@dataclass(frozen=True, slots=True)
class Rateable:
    """An item that has media or text, with what its trial adds."""

    item: Item
    source: str | None
    prompt: str | None
    rated: frozenset[int]
    """The assignments that have an answer for it. A failed rating is none."""


class Items:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, items: Iterable[Item]) -> None:
        self._database.execute_many(
            """INSERT INTO items (id, trial, kind, name, media, box, text) VALUES (?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET kind = excluded.kind, name = excluded.name, media = excluded.media,
                box = excluded.box, text = excluded.text""",
            (
                (item.id, item.trial, item.kind, item.name, item.media, to_json(item.box), item.text)
                for item in items
            ),
        )

    def add_parts(self, whole: Item, parts: Iterable[Item], *, method: str) -> None:
        """Record the people or frames of `whole`. Even if there are none, it is not searched again."""
        with self._database.transaction():
            self.add(parts)
            self._database.execute("UPDATE items SET searched = ? WHERE id = ?", (method, whole.id))

    def follow_names(self) -> None:
        """Rename the items of renamed trials. A part keeps its ending, such as `#person1`."""
        self._database.execute(
            """UPDATE items
            SET name = trials.name || iif(items.kind = 'rewrite', '', substr(items.id, length(trials.id) + 1))
            FROM trials JOIN items AS whole ON whole.id = trials.id
            WHERE trials.id = items.trial AND whole.name != trials.name"""
        )

    def unsearched(self, kinds: Iterable[ItemKind]) -> list[Item]:
        """Items with media whose parts have not been looked for."""
        rows = self._database.rows(
            """SELECT id, trial, kind, name, media, box, text FROM current_items
            WHERE media IS NOT NULL AND searched IS NULL AND kind IN (SELECT value FROM json_each(?))
            ORDER BY position, id""",
            (to_json(list(kinds)),),
        )
        return [_item(*row) for row in rows]

    def rateable(self, assignments: Collection[int]) -> Iterator[Rateable]:
        """Current items, a page at a time. The parts of an image follow it."""
        after = ""
        while page := self._database.rows(
            f"""SELECT id, trial, kind, name, media, box, text, source, prompt, (
                SELECT json_group_array(assignment) FROM ratings
                WHERE assignment IN (SELECT value FROM json_each(?)) AND item = current_items.id
                    AND round = 'main' AND status != 'failed'
            ) FROM current_items WHERE id > ? AND coalesce(media, text) IS NOT NULL ORDER BY id LIMIT {_PAGE}""",
            (to_json(list(assignments)), after),
        ):
            for *item, source, prompt, rated in page:
                yield Rateable(_item(*item), source, prompt, frozenset(from_json(rated)))
            after = page[-1][0]

    def withdraw(self, item: str) -> None:
        """Remove an item that proved unreadable. If people have rated it, it stays, without its media."""
        with self._database.transaction():
            self._database.execute("UPDATE items SET media = NULL WHERE id = ?", (item,))
            self._database.execute(
                """DELETE FROM items WHERE id = ?
                AND id NOT IN (SELECT item FROM ratings) AND id NOT IN (SELECT item FROM sample_items)""",
                (item,),
            )

    def frame(self) -> pd.DataFrame:
        """Current items by id, with their trial's `source`, `prompt` and `pair`."""
        frame = self._database.frame(
            """SELECT id, trial, kind, name, media, box, text, searched, source, prompt, pair
            FROM current_items ORDER BY position, id"""
        ).set_index("id")
        frame["box"] = pd.Series([_box(box) for box in frame["box"]], index=frame.index, dtype=object)
        return frame


def _item(*row: Any) -> Item:
    id, trial, kind, name, media, box, text = row
    return Item(id, trial, ItemKind(kind), name, media, _box(box), text)


def _box(text: object) -> Box | None:
    return Box(*from_json(text)) if isinstance(text, str) else None
