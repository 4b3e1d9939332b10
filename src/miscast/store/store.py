"""A study's folder, opened."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Self

from filelock import FileLock, Timeout

from miscast.errors import InputError, StoreError
from miscast.io.files import inside
from miscast.store.attempts import Attempts
from miscast.store.cache import Cache
from miscast.store.database import Database
from miscast.store.items import Items
from miscast.store.media import Media
from miscast.store.notes import Notes
from miscast.store.pictures import Pictures
from miscast.store.ratings import Ratings
from miscast.store.samples import Samples
from miscast.store.trials import Trials
from miscast.study.file import Study

# Temporary, because what is current depends on the study file as it is now; the store itself keeps everything.
_CURRENT = (
    "CREATE TEMP TABLE named_origins (origin TEXT PRIMARY KEY)",
    "CREATE TEMP VIEW current_trials AS SELECT * FROM trials WHERE NOT retired AND +origin IN named_origins",
    "CREATE TEMP VIEW current_assignments AS SELECT * FROM assignments WHERE NOT retired AND origin IN named_origins",
    """CREATE TEMP VIEW current_items AS SELECT items.*, source, prompt, pair, position
    FROM items JOIN current_trials ON current_trials.id = items.trial""",
)


class Store:
    """A study's database and media. Queries see the rows that `study` names; the rest are kept."""

    def __init__(self, study: Study) -> None:
        self.folder = study.folder
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"The folder {self.folder} cannot be made: {error.strerror}.") from None
        for companion in ("study.db-wal", "study.db-shm"):
            inside(self.folder, companion)
        self.database = Database(inside(self.folder, "study.db"))
        for statement in _CURRENT:
            self.database.execute(statement)
        for origin in study.origins:
            self.database.execute("INSERT INTO named_origins VALUES (?)", (origin,))
        self.media = Media(self.folder)
        self.pictures = Pictures(self.database, self.media)
        self.items = Items(self.database)
        self.trials = Trials(self.database, self.items)
        self.attempts = Attempts(self.database)
        self.ratings = Ratings(self.database)
        self.samples = Samples(self.database)
        self.notes = Notes(self.database)
        self.cache = Cache(self.database)

    def transaction(self) -> AbstractContextManager[None]:
        return self.database.transaction()

    @contextmanager
    def confined(self, key: str) -> Iterator[None]:
        """Refuse what a kind would store where no report would find it, or under another content's ratings."""
        own = "'" + key.replace("'", "''") + "'"
        is_replaced = """OLD.id = OLD.trial AND (OLD.text != NEW.text OR OLD.media != NEW.media)
            AND OLD.id IN (SELECT item FROM ratings)"""
        refused = {
            "a trial whose origin is not its key": f"INSERT ON trials WHEN NEW.origin != {own}",
            "a rater whose origin is not its key": f"INSERT ON assignments WHEN NEW.origin != {own}",
            "a note whose key does not start with its own": f"INSERT ON notes WHEN instr(NEW.key, {own}) != 1",
            "other content under the id of a rated trial. Derive each id from its content": (
                f"UPDATE OF text, media ON items WHEN {is_replaced}"
            ),
        }
        for number, (what, event) in enumerate(refused.items()):
            self.database.execute(
                f"CREATE TEMP TRIGGER confined_{number} BEFORE {event} BEGIN SELECT RAISE(ABORT, '{what}'); END"
            )
        try:
            yield
        except sqlite3.IntegrityError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_CONSTRAINT_TRIGGER:
                raise
            raise InputError(f'The kind of study "{key}" tried to store {error}.') from error
        finally:
            for number in range(len(refused)):
                self.database.execute(f"DROP TRIGGER confined_{number}")

    @contextmanager
    def running(self) -> Iterator[None]:
        """A lock held by the one process that may send requests. The system frees it after a kill."""
        lock = FileLock(inside(self.folder, ".run.lock"), timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise StoreError(
                f"Another miscast run is at work on {self.folder}. Wait for it, or stop it first."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
