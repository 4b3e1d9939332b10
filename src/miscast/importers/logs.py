"""A table with one row a trial: pairs of edits, a log of requests, revised prompts."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from miscast.digest import digest
from miscast.errors import InputError
from miscast.importers.batch import ImportBatch
from miscast.importers.generic.copies import SeenTables, is_copy
from miscast.importers.generic.records import RecordSet, TableRecord, read_records
from miscast.importers.outcomes import UNCHANGED, classify, ending, recorded_outcome
from miscast.importers.pictures.files import MEDIA_SUFFIXES, StoredFile, media_files, stamp, take
from miscast.importers.pictures.layout import check_layout, clean_path, factors_in
from miscast.importers.pictures.paths import PathIndex, given_path
from miscast.importers.words import Notices
from miscast.io.tables import read_table
from miscast.store import Ending, Rating, Store
from miscast.study.file import Study
from miscast.study.imports import Import
from miscast.study.trials import Trial
from miscast.study.vocabulary import CHANGED, Outcome, RaterKind


def read_log(
    study: Study, store: Store, entry: Import, origin: str, path: Path, seen: SeenTables
) -> ImportBatch:
    batch = ImportBatch(origin, path.parent, entry.layout)
    sheet = read_records(study, entry, read_table(path), path.stem, batch.notices)
    batch.named_files = _file_names(name for record in sheet.records for name in (record.path, record.source))
    located = locate(path.parent, batch.named_files)
    batch.outputs = {Path(os.path.normpath(located[r.path])) for r in sheet.records if r.path in located}
    if is_copy(sheet.table, (entry.factors, sorted(map(str, batch.outputs))), seen, batch.notices):
        return batch
    files = take(store, origin, located)
    # Only a picture, a status, a provider's rewording or somebody's answer shows that a request was made.
    is_shown = any(r.path in files or r.ratings or (r.item and study.labels) for r in sheet.records)
    if not (is_shown or sheet.roles.of("status", "error", "revised_prompt")):
        raise InputError(
            f"{path.name} names no image that can be found, and has no statuses, revised prompts or answers. "
            "Put it beside its images, or name their column with --column item=NAME. A list of prompts "
            "that are yet to be drawn belongs in a study: see `miscast init`."
        )
    has_change = any(UNCHANGED in record.statuses for record in sheet.records)
    has_change &= any(question.name == CHANGED for question in study.questions)
    for record in sheet.records:
        id, end = _add_trial(batch, entry, sheet, record, files)
        if has_change and end.outcome is Outcome.PRODUCED and record.statuses:
            answer = "no" if UNCHANGED in record.statuses else "yes"
            batch.rate("record", RaterKind.RECORD, CHANGED, id, Rating("", answer))
        sheet.rate(batch, study, record, id, end)
        _note(batch.notices, record, end.outcome, files.get(record.path))
    if sheet.roles.of("status", "error"):
        batch.logged.append({})
    paths = [given_path(record.path) for record in sheet.records if record.path]
    check_layout(entry.layout, path.name, paths, batch.notices)
    sources = dict.fromkeys(r.source for r in sheet.records if r.source.lower().endswith(MEDIA_SUFFIXES))
    lost = [name for name in sources if name not in files or not files[name].media]
    batch.notices.count("Source portraits not found or unreadable", lost)
    batch.flag_files()
    return batch


def _file_names(cells: Iterable[str]) -> list[str]:
    return [cell for cell in dict.fromkeys(cells) if "/" in cell or cell.lower().endswith(MEDIA_SUFFIXES)]


def locate(folder: Path, names: Iterable[str]) -> dict[str, Path]:
    """The file for each name: from the table's folder, as an absolute path, or by its unique ending."""
    wanted, found = _file_names(names), {}
    for name in wanted:
        places = (folder / clean_path(name).lstrip("/"), Path(name))
        if place := next((place for place in places if place.is_absolute() and stamp(place)), None):
            found[name] = place
    if lost := [name for name in wanted if name not in found]:
        claimed = set(found.values())
        nearby = {name: path for name, path in media_files(folder).items() if path not in claimed}
        matched = PathIndex((name, name) for name in nearby).match_all(lost, whole=bool(found))
        found |= {name: nearby[match] for name, match in matched.items()}
    return found


def _add_trial(
    batch: ImportBatch, entry: Import, sheet: RecordSet, record: TableRecord, files: dict[str, StoredFile]
) -> tuple[str, Ending]:
    file, source = files.get(record.path), files.get(record.source)
    named = bool(record.path or record.revised_prompt or not sheet.roles.of("item"))
    end = ending(file, record.statuses, record.error, named=named)
    end = replace(end, revised_prompt=record.revised_prompt or None)
    # Without a file, only the table's name tells its rows from another table's.
    content = (end.media or sheet.table.path.name, source and source.media, end.revised_prompt, end.outcome)
    id = digest("import", record.key, content, entry.factors)
    trial = Trial(
        id=id,
        origin=batch.origin,
        name=record.name(record.path) if record.path else id,
        factors=entry.factors | (factors_in(entry.layout, given_path(record.path)) or {}) | record.factors,
        prompt=record.prompt or None,
        pair=record.pair,
        source=source.media if source else None,
    )
    batch.add(trial, end)
    return id, end


def _note(notices: Notices, record: TableRecord, outcome: Outcome, file: StoredFile | None) -> None:
    recorded = recorded_outcome(record.statuses)
    if record.error and recorded and recorded is not outcome:
        notices.count("Statuses overridden by their error text", [f"{record.where} ({recorded} → {outcome})"])
    elif record.error and not classify(record.error):
        notices.count("Error messages of no known kind", [f"{record.where} ({outcome})"])
    if file and file.problem:
        notices.count("Unreadable files, recorded as failed", [record.path])
    elif not file and outcome is Outcome.PRODUCED and record.path.lower().endswith(MEDIA_SUFFIXES):
        notices.count("Rows whose image was not found, counted but not judged", [record.path])
