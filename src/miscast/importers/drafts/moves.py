"""Knowing a folder or table again after it, or the study, has been moved or renamed."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from miscast import progress
from miscast.digest import digest
from miscast.importers.drafts.draft import Draft
from miscast.importers.notes import MARKS
from miscast.importers.pictures.files import FILES, media_files, stamp, table_files
from miscast.store import Store
from miscast.study.file import Study
from miscast.study.imports import Import, Labels

_KINDS: dict[str, type[Import | Labels]] = {"imports": Import, "labels": Labels}


def remember(study: Study, store: Store) -> None:
    entries: list[Import | Labels] = [*study.imports, *study.labels]
    for entry in entries:
        if (path := study.resolve(entry.path).resolve()).exists():
            store.notes[MARKS.of(entry.origin)] = _marks(path)


def follow(draft: Draft, store: Store, given: Iterable[Path]) -> None:
    """Give each entry whose file is missing the given path that holds the same content.

    Added beside its old entry, a renamed label file would be a second rater who agrees perfectly.
    """
    listed = [(model, entry) for key, model in _KINDS.items() for entry in draft.document.get(key, [])]
    lost = [(model, entry) for model, entry in listed if not draft.place(entry).exists()]
    named = {draft.place(entry) for _, entry in listed}
    for path in _with_tables(given) if lost else ():
        marks = set() if path in named else set(_marks(path))
        for model, entry in lost:
            old = model.model_validate(entry).origin
            if marks.intersection(store.notes[MARKS.of(old)]):
                progress.say(f"{path} is taken to be what was imported from {entry['path']}.")
                draft.move(entry, path)
                store.notes[FILES.of(model.model_validate(entry).origin)] = store.notes[FILES.of(old)]
                lost.remove((model, entry))
                break


def _with_tables(paths: Iterable[Path]) -> list[Path]:
    """The files in a folder of labels are entries of their own."""
    return [one.resolve() for path in paths for one in (path, *(table_files(path) if path.is_dir() else ()))]


def _marks(path: Path) -> list[str]:
    """Digests of its place and of what it holds. A move, or an edit, leaves one of them as it was."""
    marks = [digest(str(path))]
    if path.is_dir():
        sizes = {name: now[0] for name, file in media_files(path).items() if (now := stamp(file))}
        return [*marks, digest(sizes)] if sizes else marks
    with suppress(OSError), path.open("rb") as file:
        marks.append(hashlib.file_digest(file, "sha256").hexdigest())
    return marks
