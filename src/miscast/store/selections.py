"""The rows that made up a study at one moment, and copying them into another store."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from miscast.store.database import from_json, to_json
from miscast.store.notes import Note
from miscast.store.store import Store
from miscast.study.file import Study

_CHOSEN = "(SELECT value FROM json_each(?))"
_ITEMS = f"(SELECT id FROM items WHERE trial IN {_CHOSEN})"


@dataclass(frozen=True)
class Selection:
    """The rows of a study at one moment. They stay readable after it changes, since a store deletes none."""

    suite: str | None
    questions: dict[str, str]
    """Each question's version."""
    judges: dict[str, list[str]]
    """For each question, the versions of the judges that were put to it."""
    is_revised: bool
    trials: list[str]
    assignments: list[int]
    samples: list[int]

    @classmethod
    def of(cls, study: Study, store: Store) -> Self:
        def column(query: str, *values: str) -> list[Any]:
            return [value for (value,) in store.database.rows(query, values)]

        judges = """SELECT DISTINCT rater_version FROM current_assignments
            WHERE (rater_kind, question, question_version) = ('judge', ?, ?) ORDER BY 1"""
        return cls(
            suite=study.suite,
            questions={question.name: question.version for question in study.questions},
            judges={
                question.name: column(judges, question.name, question.version) for question in study.questions
            },
            is_revised=bool(study.revisions),
            trials=column("SELECT id FROM current_trials ORDER BY position, origin, id"),
            assignments=column("SELECT id FROM current_assignments"),
            samples=column("SELECT id FROM samples WHERE origin IN named_origins"),
        )

    def frame(self, store: Store) -> pd.DataFrame:
        """The trials, with every column that the store has for them, and `factors` as dictionaries."""
        query = f"SELECT * FROM trials WHERE id IN {_CHOSEN} ORDER BY position, origin, id"
        trials = store.database.frame(query, (to_json(self.trials),))
        return trials.assign(factors=pd.Series(map(from_json, trials["factors"]), dtype=object))

    def copy(self, source: Store, target: Store, trials: pd.DataFrame, *, prefix: str = "") -> None:
        """Make `trials`, which are rows of `frame`, current in `target`, with their items and ratings.

        `prefix` goes before every id. Media stay where they are.
        """
        chosen = to_json(list(trials["id"]))

        def insert(table: str, rows: pd.DataFrame, **changes: Callable[[Any], object]) -> None:
            rows = rows.assign(**{name: rows[name].map(change) for name, change in changes.items()}).astype(
                object
            )
            target.database.execute_many(
                f"INSERT OR IGNORE INTO {table} ({', '.join(rows)}) VALUES ({', '.join('?' * rows.shape[1])})",
                rows.where(rows.notna(), None).itertuples(index=False),
            )

        def read(table: str, condition: str, *values: object) -> pd.DataFrame:
            return source.database.frame(f"SELECT * FROM {table} WHERE {condition}", values)

        def keyed(table: str, ids: list[int]) -> Mapping[int, int]:
            """Copy rows with numbered keys, and give their new keys. A rater whom both stores have is one."""
            rows, keys = read(table, f"id IN {_CHOSEN}", to_json(ids)).set_index("id"), dict[int, int]()
            rows = rows.drop(columns="retired", errors="ignore").astype(object)
            for key, *values in rows.itertuples():
                ((keys[key],),) = target.database.rows(
                    f"""INSERT INTO {table} ({", ".join(rows)}) VALUES ({", ".join("?" * len(values))})
                    ON CONFLICT DO UPDATE SET origin = origin RETURNING id""",
                    values,
                )
            insert("named_origins", rows[["origin"]])
            return keys

        named = prefix.__add__
        with target.transaction():
            ((start,),) = target.database.rows("SELECT count(*) FROM trials")
            placed = trials.assign(retired=0, position=range(start, start + len(trials)))
            insert("trials", placed, id=named, factors=to_json)
            insert("named_origins", trials[["origin"]].drop_duplicates())
            insert("items", read("items", f"trial IN {_CHOSEN}", chosen), id=named, trial=named)
            insert(
                "pictures",
                read("pictures", f"media IN (SELECT media FROM trials WHERE id IN {_CHOSEN})", chosen),
            )
            for table, column, keys in (
                ("ratings", "assignment", keyed("assignments", self.assignments)),
                ("sample_items", "sample", keyed("samples", self.samples)),
            ):
                rows = read(
                    table, f"{column} IN {_CHOSEN} AND +item IN {_ITEMS}", to_json(list(keys)), chosen
                )
                insert(table, rows, item=named, **{column: keys.__getitem__})


TAGGED_ROWS: Note[Selection | None] = Note("tagged rows:", Selection | None, None)
"""What each tagged export rested on."""
