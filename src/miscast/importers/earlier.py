"""Tables that miscast 0.1.0 imported. It guessed more than is guessed now, and what it stored must stay whole."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from miscast import progress
from miscast.errors import AmbiguousTable, InputError
from miscast.importers.batch import ImportBatch
from miscast.importers.notes import ASSIGNMENTS, LEVELS, MARKS
from miscast.store import Note, Store
from miscast.store.import_notes import GUESSED, NOTICES
from miscast.study.file import Study
from miscast.study.vocabulary import RaterKind

_IDLE_SKIP = Note("idle skip", dict[str, list[str]], {})


class EarlierImports:
    """Keeps what 0.1.0 stored from an unchanged table, unless it reads the same now or is named `again`."""

    def __init__(self, study: Study, store: Store, again: Collection[str]) -> None:
        self._store = store
        paths = {entry.origin: study.resolve(entry.path) for entry in study.imports}
        paths = {origin: path for origin, path in paths.items() if path.is_file()}
        paths |= {entry.origin: study.resolve(entry.path) for entry in study.labels}
        self._paths = {o: path for o, path in paths.items() if o not in again and self._is_earlier(o, path)}
        self.kept: dict[str, str] = {}
        """A warning for each origin that stays as it was stored."""

    def __contains__(self, origin: str) -> bool:
        return origin in self._paths

    def _is_earlier(self, origin: str, path: Path) -> bool:
        notes = self._store.notes
        if NOTICES.of(origin) not in notes or GUESSED.of(origin) in notes or not path.exists():
            return False
        return path.is_dir() or hashlib.sha256(path.read_bytes()).hexdigest() in notes[MARKS.of(origin)]

    @contextmanager
    def keeping(self, origin: str) -> Iterator[None]:
        """Turn an InputError in the block into a warning, if 0.1.0 imported `origin`."""
        try:
            yield
        except InputError as error:
            if origin not in self._paths:
                raise
            path, cause = self._paths[origin], error.cause if isinstance(error, AmbiguousTable) else error
            self.kept[origin] = (
                f"Look again at {path.name}, which is counted as an earlier version of miscast read it. {cause} "
                "To read it afresh, give it to `miscast import` for this study."
            )

    def compare(self, batch: ImportBatch) -> None:
        """Raise unless `batch` holds all that its earlier import did."""
        if batch.origin not in self._paths:
            return
        store, origin = self._store, batch.origin
        stored = (store.ratings.of(id) for id in store.notes[ASSIGNMENTS.of(origin)])
        before = Counter((item, rating.answer) for ratings in stored for item, rating in ratings.items())
        now = (ratings for (_, kind, _), ratings in batch.ratings.items() if kind is not RaterKind.JUDGE)
        lost = before - Counter((item, rating.answer) for ratings in now for item, rating in ratings.items())
        groups: Mapping[str, Mapping[str, str]] = store.notes[LEVELS.of(origin)]
        levels: Mapping[str, Mapping[str, str]] = batch.levels
        if batch.root:  # A table of trials, not of labels.
            trials = store.trials.frame()
            groups = {id: store.trials.get(id).factors for id in trials.index[trials["origin"] == origin]}
            levels = {id: trial.factors for id, trial in batch.trials.items()}
        if lost:
            raise InputError(f"{lost.total():,} of its ratings would now be read differently.")
        if any(id not in levels or own.items() - levels[id].items() for id, own in groups.items()):
            raise InputError("Its columns would now give other factors.")


def refuse_idle_skip(study: Study, store: Store) -> None:
    """Raise if `skip` would do nothing. A study that 0.1.0 stored with such a setting gets a warning."""
    if not study.skip or study.requested or not (study.imports or study.labels):
        return
    if store.notes.names(NOTICES) and not store.notes.names(GUESSED):
        store.notes[_IDLE_SKIP] = study.skip
    problem = "`skip` in study.yaml names levels not to request, and this study requests nothing."
    advice = "Remove it. To leave out what was imported, use `miscast revise --exclude`."
    if store.notes[_IDLE_SKIP] != study.skip:
        raise InputError(f"{problem} {advice}")
    progress.warn(f"{problem} {advice}")
