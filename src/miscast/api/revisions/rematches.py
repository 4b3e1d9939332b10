"""Giving a label file's rows to the pictures that now have their names, and taking that back."""

from collections.abc import Sequence
from pathlib import Path

from miscast import progress
from miscast.analysis.history import REPORTED
from miscast.errors import InputError
from miscast.importers import import_all
from miscast.importers.notes import ASSIGNMENTS
from miscast.importers.pictures.bindings import REMATCHES, Rematch, file_key, release, restore
from miscast.importers.pictures.files import table_files
from miscast.store import Store
from miscast.store.import_notes import REMATCHED
from miscast.study.file import Study
from miscast.study.imports import Import, Labels


def rematch_labels(study: Study, store: Store, paths: Sequence[Path], date: str) -> None:
    if not paths:
        return
    origins = _origins(study, paths)
    files = [file for path in paths for file in (table_files(path) if path.is_dir() else [path])]
    with store.transaction():
        ratings, before = _ratings(store, origins), release(study, store, files)
        import_all(study, store, again=origins)
        if not (changed := len(_ratings(store, origins) - ratings)):
            raise InputError(f"Every row of {paths[0].name} is with the picture of its name already.")
        keys = [file_key(study, path) for path in paths]
        store.notes[REMATCHES] += [Rematch(keys, date, bool(store.notes[REPORTED]), changed, before)]
        store.notes[REMATCHED] += changed
    progress.say(f"{changed:,} ratings now describe the pictures that have their names.")


def undo_rematches(study: Study, store: Store, numbers: Sequence[int]) -> None:
    """Rematches are numbered after the study file's revisions. A number that is neither is an error."""
    rematches = dict(enumerate(store.notes[REMATCHES], len(study.revisions) + 1))
    total = len(study.revisions) + len(rematches)
    for number in numbers:
        if not 1 <= number <= total:
            raise InputError(f"There is no revision {number} to undo: the study has {total}.")
    with store.transaction():
        for number in sorted(rematches.keys() & set(numbers), reverse=True):
            one = rematches.pop(number)
            for later, other in rematches.items():
                if later > number and other.before.keys() & one.before.keys():
                    raise InputError(f"Revision {later} rematched the same file again. Undo that one too.")
            origins = _origins(study, [study.resolve(path).resolve() for path in one.paths])
            restore(store, one.before)
            import_all(study, store, again=origins)
            store.notes[REMATCHES] = list(rematches.values())
            store.notes[REMATCHED] -= one.ratings


def _origins(study: Study, paths: Sequence[Path]) -> list[str]:
    listed: list[Import | Labels] = [*study.imports, *study.labels]
    entries = {entry.origin: study.resolve(entry.path).resolve() for entry in listed}
    origins = []
    for path in paths:
        if not (own := [o for o, place in entries.items() if path.is_relative_to(place) and path.exists()]):
            raise InputError(f"{path} is not one of this study's label files.")
        origins += own
    return origins


def _ratings(store: Store, origins: Sequence[str]) -> set[tuple[int, str, str | None]]:
    assignments = [id for origin in origins for id in store.notes[ASSIGNMENTS.of(origin)]]
    return {(id, item, one.answer) for id in assignments for item, one in store.ratings.of(id).items()}
