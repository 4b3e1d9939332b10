"""The store's two dictionaries: notes, which hold JSON, and the judges' cache, which holds bytes."""

from collections.abc import Iterator, MutableMapping
from typing import Any

from miscast.store.database import Database, from_json, to_json


class _Table(MutableMapping[str, Any]):
    _table: str

    def __init__(self, database: Database) -> None:
        self._database = database

    def __getitem__(self, key: str) -> Any:
        for (value,) in self._database.rows(f"SELECT value FROM {self._table} WHERE key = ?", (key,)):
            return value
        raise KeyError(key)

    def __setitem__(self, key: str, value: Any) -> None:
        self._database.execute(f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?)", (key, value))

    def __delitem__(self, key: str) -> None:
        if not self._database.rows(f"DELETE FROM {self._table} WHERE key = ? RETURNING key", (key,)):
            raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return (key for (key,) in self._database.rows(f"SELECT key FROM {self._table} ORDER BY key"))

    def __len__(self) -> int:
        return int(self._database.rows(f"SELECT count(*) FROM {self._table}")[0][0])


class Cache(_Table):
    _table = "cache"


class Notes(_Table):
    """`notices:ORIGIN` holds a list of sentences, which the report shows while the study names that origin."""

    _table = "notes"

    def __getitem__(self, key: str) -> Any:
        return from_json(super().__getitem__(key))

    def __setitem__(self, key: str, value: Any) -> None:
        super().__setitem__(key, to_json(value) or "null")
