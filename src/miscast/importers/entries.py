"""Importing all that a study names: everything is read and checked first, then written in one transaction."""

from collections.abc import Callable, Collection
from itertools import combinations
from pathlib import Path

import pandas as pd

from miscast import progress
from miscast.digest import digest
from miscast.errors import InputError
from miscast.importers.batch import ImportBatch
from miscast.importers.declarations import record_declaration
from miscast.importers.drafts.moves import remember
from miscast.importers.earlier import EarlierImports, refuse_idle_skip
from miscast.importers.generic.copies import SeenTables
from miscast.importers.generic.roles import named_factors
from miscast.importers.labels import LabelReader
from miscast.importers.logs import read_log
from miscast.importers.notes import LEVELS, NAMED_FILES, PROMPTS
from miscast.importers.pictures.bindings import Bindings
from miscast.importers.pictures.catalogue import Catalogue, stored_parts
from miscast.importers.pictures.files import media_files, stamp, table_files
from miscast.importers.pictures.folders import read_folder
from miscast.importers.pictures.grids import split_labelled
from miscast.importers.pictures.identities import keep_identities
from miscast.importers.pictures.layout import clean_path
from miscast.importers.pictures.unnamed_folders import add_folder_factor
from miscast.importers.versions import refuse_versions
from miscast.io.files import Unrecorded, staged
from miscast.io.tables import write_csv
from miscast.store import Note, Store
from miscast.store.import_notes import NOTICES, WARNINGS
from miscast.study.documents import validate
from miscast.study.file import Study, generator_origin
from miscast.study.imports import Import
from miscast.study.vocabulary import Outcome

_STATE = Note("imported", str, "")
_READER = 4
"""Raised when the same files may be read differently, so that every study looks at its own once more."""
NOTICES_FILE = "import-notices.csv"


def import_all(
    study: Study,
    store: Store,
    *,
    check: Callable[[], None] | None = None,
    declared: Collection[str] = (),
    again: Collection[str] = (),
) -> list[ImportBatch]:
    """Bring the store up to date with the study's folders, tables and label files.

    Nothing is read if none of them has changed, unless there is a `check`: that is called on what is about
    to be committed, and undoes the import by raising. `declared` holds the paths of the label files that
    this very command declares to be random, and `again` the origins that it names. Returns what was read.
    """
    entries = {entry.origin: entry for entry in study.imports} | _folder_generators(study)
    refuse_idle_skip(study, store)
    if not (entries or study.labels) or (
        not (check or declared or again) and store.notes[_STATE] == _state(study, store, entries)
    ):
        return []
    earlier = EarlierImports(study, store, again)
    batches = _read_imports(study, store, entries, earlier)
    _refuse_overlap(study, entries, batches)
    split_labelled(study, store, batches, [entry for entry in study.labels if entry.origin not in earlier])
    keep_identities(batches, store)
    for batch in batches:
        batch.keep_failed_clips(store)
    replaced = {batch.origin for batch in batches} | {entry.origin for entry in study.labels}
    catalogue = Catalogue(batches, store, replaced)
    bindings = Bindings(study, store, catalogue.known, stored_parts(store))
    for batch in batches:
        bindings.follow_log(batch, study.resolve(entries[batch.origin].path))
    labelled = _read_labels(study, store, catalogue, bindings, earlier)
    refuse_versions(study, store, labelled)
    batches += labelled
    with store.transaction():
        bindings.keep_names(earlier.kept)
        for batch in labelled:
            store.notes[LEVELS.of(batch.origin)] = batch.levels
            store.notes[PROMPTS.of(batch.origin)] = batch.prompts
        for entry in study.labels:
            levels, prompts = store.notes[LEVELS.of(entry.origin)], store.notes[PROMPTS.of(entry.origin)]
            for batch in batches:
                batch.describe(levels, prompts)
        add_folder_factor(study, batches)
        trials = (trial for batch in batches for trial in batch.trials.values())
        store.trials.replace([batch.origin for batch in batches], trials)
        for batch in batches:
            batch.write_endings(store)
        for batch in batches:
            batch.write_ratings(study, store)
        labels, pictures = {entry.origin: entry for entry in study.labels}, _pictures(catalogue)
        for batch in labelled:
            entry = labels[batch.origin]
            record_declaration(store, entry, batch, pictures, renewed=entry.path in declared)
        bindings.save()
        for origin, warning in earlier.kept.items():
            store.notes[WARNINGS.of(origin)] = [warning]
        if check:
            check()
        store.notes[_STATE] = _state(study, store, entries)
        remember(study, store)
    if store.folder == study.folder:  # A dry run has its store elsewhere, and writes nothing here.
        _announce(study, batches)
    return batches


def _state(study: Study, store: Store, entries: dict[str, Import]) -> str:
    """A digest of all that an import depends on, taking a file's size and date for its content."""
    files: list[object] = []
    for origin, entry in (*entries.items(), *((entry.origin, entry) for entry in study.labels)):
        path = study.resolve(entry.path).resolve()
        listing = [path]
        if path.is_dir():
            listing = list(media_files(path).values()) if origin in entries else table_files(path)
        named = [path.parent / clean_path(name).lstrip("/") for name in store.notes[NAMED_FILES.of(origin)]]
        files += [entry.model_dump(), [(file.name, file.parent, stamp(file)) for file in (*listing, *named)]]
    questions = [question.model_dump() for question in study.questions]
    generated = len(store.items.frame()) if study.requested and study.labels else 0
    return digest(files, questions, study.aliases, named_factors(study), study.factors, generated, _READER)


def _folder_generators(study: Study) -> dict[str, Import]:
    entries = {}
    for name, generator in study.generators.items():
        if generator.is_folder:
            entry = validate(Import, generator.options, where=f'The generator "{name}"')
            entries[generator_origin(name)] = entry.model_copy(
                update={"factors": {"generator": name} | entry.factors}
            )
    return entries


def _read_imports(
    study: Study, store: Store, entries: dict[str, Import], earlier: EarlierImports
) -> list[ImportBatch]:
    batches, copies = [], SeenTables()
    for origin, entry in entries.items():
        with earlier.keeping(origin):
            if batch := _read(study, store, origin, entry, copies):
                earlier.compare(batch)
                batches.append(batch)
    return batches


def _read(study: Study, store: Store, origin: str, entry: Import, copies: SeenTables) -> ImportBatch | None:
    path = study.resolve(entry.path).resolve()
    if path.is_file():
        return read_log(study, store, entry, origin, path, copies)
    # A folder that has gone is rebuilt from what was stored, so that its layout can still be changed.
    if path.is_dir() or (_is_kept(store, origin, path) and not path.suffix):
        return read_folder(study, store, entry, origin, path)
    return None


def _refuse_overlap(study: Study, entries: dict[str, Import], batches: list[ImportBatch]) -> None:
    """Two logs may tell of the same request, and it is then one trial. A folder cannot know that it does."""
    for one, other in combinations(batches, 2):
        paths = [entries[batch.origin].path for batch in (one, other)]
        if (shared := one.outputs & other.outputs) and any(study.resolve(path).is_dir() for path in paths):
            raise InputError(
                f"{paths[0]} and {paths[1]} share {len(shared):,} of their files, such as {min(shared)}, which "
                "would be counted twice. Keep one of them under `imports` in study.yaml, or use `exclude`."
            )


def _is_kept(store: Store, origin: str, path: Path) -> bool:
    """For a path that is not there: true if it was imported before, and an error if it never was."""
    if NOTICES.of(origin) not in store.notes:
        raise InputError(
            f"{path} does not exist. Check the path; in study.yaml it counts from the study's folder."
        )
    progress.warn(f"{path} is no longer there. What was imported from it is kept while study.yaml names it.")
    return True


def _read_labels(
    study: Study, store: Store, catalogue: Catalogue, bindings: Bindings, earlier: EarlierImports
) -> list[ImportBatch]:
    present = [
        (entry, path)
        for entry in study.labels
        if (path := study.resolve(entry.path).resolve()).exists() or not _is_kept(store, entry.origin, path)
        if entry.origin not in earlier.kept
    ]
    if not present:
        return []
    reader = LabelReader(study, catalogue, bindings)
    labelled = []
    for entry, path in present:
        with earlier.keeping(entry.origin):
            labelled.append(reader.read(entry, path))
    reader.drop_repeated_factors(labelled)
    for batch in labelled:
        with earlier.keeping(batch.origin):
            earlier.compare(batch)
    if any(entry.origin in earlier.kept for entry, _ in present):  # The others must not lean on its rows.
        return _read_labels(study, store, catalogue, bindings, earlier)
    if len(present) == len(study.labels):
        rated = {item for batch in labelled for item in batch.rated}
        unlabelled = [catalogue.known[id].name for id in _pictures(catalogue) if id not in rated]
        labelled[-1].notices.count("Images without a label", unlabelled)
    return labelled


def _pictures(catalogue: Catalogue) -> list[str]:
    endings = ((id, known.ending) for id, known in catalogue.known.items())
    return [id for id, ending in endings if ending.media and ending.outcome is Outcome.PRODUCED]


def _announce(study: Study, batches: list[ImportBatch]) -> None:
    for batch in batches:
        for table, roles in batch.notices.readings.items():
            progress.say(f"{table}: {'; '.join(f'{column} → {role}' for column, role in roles.items())}")
        for sentence in batch.notices.sentences:
            progress.say(sentence)
    listed = [(what, name) for b in batches for what, own in b.notices.names.items() for name in own]
    if batches:
        earlier = Unrecorded.signed(study.folder, study.folder, {NOTICES_FILE: b"notice,item"})
        with staged(study.folder, stale=[NOTICES_FILE], unrecorded=earlier) as draft:
            if listed:
                write_csv(pd.DataFrame(listed, columns=["notice", "item"]), draft / NOTICES_FILE)
    if listed:
        progress.say(f"The full lists are in {study.folder / NOTICES_FILE}.")
