"""Label files: people's answers about items that are in the study, or that are known only from these files."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from miscast.digest import digest
from miscast.errors import InputError
from miscast.importers.ambiguity import ambiguous, quoted
from miscast.importers.batch import ImportBatch
from miscast.importers.formats.label_studio import scene_of
from miscast.importers.generic.copies import SeenTables, is_copy
from miscast.importers.generic.records import Asked, RecordSet, TableRecord, read_records
from miscast.importers.generic.roles import SHEET, named_factors
from miscast.importers.outcomes import ending, gave_nothing
from miscast.importers.pictures.bindings import Bindings
from miscast.importers.pictures.catalogue import Catalogue, Known, place, row_path
from miscast.importers.pictures.files import table_files
from miscast.importers.pictures.layout import check_layout, factors_in
from miscast.importers.pictures.paths import given_path
from miscast.io.tables import Table, header_key, read_sheets
from miscast.store import Ending
from miscast.study.file import Study
from miscast.study.imports import Labels
from miscast.study.spellings import level_key, spelling_key
from miscast.study.trials import Trial
from miscast.study.vocabulary import Outcome, RaterKind

_LOOKED_FOR = 50


def label_tables(path: Path) -> Iterator[Table]:
    """Every file of a folder, and every sheet that is laid out like its workbook's largest."""
    files = table_files(path) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no tables. Give a label file, or a folder of them.")
    for file in files:
        first, *others = read_sheets(file)
        shape = set(map(header_key, first.columns))
        alike = [t for t in others if len(shape & set(map(header_key, t.columns))) > len(shape) / 2]
        unread = [f"{t.name} has other columns, and was not read." for t in others if t not in alike]
        for table in sorted([replace(first, notes=(*first.notes, *unread)), *alike], key=lambda t: t.name):
            sheet = {SHEET: table.sheet} if alike and not table.find(SHEET) else {}
            yield replace(table, frame=table.frame.assign(**sheet))


class LabelReader:
    """Reads a study's label files. One reader takes them all, since files may share items and raters."""

    def __init__(self, study: Study, catalogue: Catalogue, bindings: Bindings) -> None:
        self._study, self._catalogue, self._bindings = study, catalogue, bindings
        self._paths = [study.resolve(entry.path).resolve() for entry in study.labels]
        self._unseen: dict[str, Known] = {}
        self._given: dict[tuple[str, Asked], TableRecord] = {}
        self._spelt = {(f, level_key(v)): v for k in catalogue.known.values() for f, v in k.factors.items()}
        self._copies: SeenTables = {}

    def read(self, entry: Labels, path: Path) -> ImportBatch:
        batch, tables, is_answered = ImportBatch(entry.origin), list(label_tables(path)), False
        for table in tables:
            file, files = table.path, {*self._paths, *(other.path for other in tables)}
            is_shared = sum(other.stem == file.stem for other in files) > 1
            rater = entry.rater or (f"{file.parent.name}/{file.stem}" if is_shared else file.stem)
            sheet = read_records(self._study, entry, table, rater, batch.notices)
            if entry.random and sheet.kind is RaterKind.JUDGE:
                raise InputError(f"{path.name} holds a model's labels. Only people's can be a random sample.")
            is_answered |= any(record.ratings for record in sheet.records)
            _check_statuses(entry, sheet)
            self._add(entry, batch, sheet)
        if self._catalogue.batches and batch.levels and self._catalogue.known.keys().isdisjoint(batch.levels):
            batch.notices.add(f"No row of {path.name} matches an image. Check its column of file names.")
        if not is_answered:
            asked = ", ".join(question.name for question in self._study.questions) or "any built-in question"
            raise InputError(
                f"{path.name} holds no answers to {asked}. Say which column does, as in --column gender=NAME, "
                "or name a column as a question of your own with --ask NAME. A model's answers go under --model-labels."
            )
        return batch

    def drop_repeated_factors(self, batches: Sequence[ImportBatch]) -> None:
        """Drop each factor that repeats a folder's name under another header, and would double every finding."""
        rows = [(id, own) for batch in batches for id, own in batch.levels.items()]
        known = self._catalogue.known | self._unseen
        for factor in {factor for _, own in rows for factor in own} - set(named_factors(self._study)):
            keys = {id: spelling_key(own[factor]) for id, own in rows if factor in own}
            twins = ({f for f, v in known[id].factors.items() if spelling_key(v) == keys[id]} for id in keys)
            if set.intersection(*twins) - {factor}:
                for _, own in rows:
                    own.pop(factor, None)

    def _add(self, entry: Labels, batch: ImportBatch, sheet: RecordSet) -> None:
        anchor, notices, file = self._catalogue.anchor(sheet), batch.notices, sheet.table.name
        sheet, found = self._bindings.follow_labels(batch, sheet, self._catalogue.match(sheet, anchor))
        anchor = anchor or self._own_folder(entry, sheet)
        about = (entry.factors, entry.rater, entry.model, sorted(k.id for k in found.values()) or str(anchor))
        if is_copy(sheet.table, about, self._copies, notices, ask=not sheet.roles.names_raters):
            return
        self._learn_spellings(sheet, found)
        unmatched, blank, superseded = [], 0, 0
        for record in sheet.records:
            if sheet.roles.of("item") and not (record.item or gave_nothing(record.statuses)):
                if record.ratings:
                    raise InputError(f"{record.where}: there are answers but no item. Fill in its name.")
                blank += 1
                continue
            if record.key not in found and self._catalogue.is_superseded(record):
                superseded += 1
                continue
            if part := self._bindings.parts.get(record.item):
                known = Known(part, record.item, "", {}, Ending(Outcome.PRODUCED))
            else:
                known = found.get(record.key) or self._without_image(entry, batch, sheet, record, anchor)
                unmatched += [] if record.key in found or gave_nothing(record.statuses) else [known.name]
                self._relevel(batch, known, entry.factors | record.factors, file)
                batch.prompts |= {known.id: record.prompt} if record.prompt else {}
            sheet.rate(batch, self._study, self._without_repeats(known, record), known.id, known.ending)
            if not record.ratings and known.ending.outcome is Outcome.PRODUCED:
                batch.unanswered.add(known.id)
                notices.count(f"{file}: rows with no answer, so not rated", [record.item or record.where])
        notices.leave_out(
            file, {"no item and no answer": blank, "their image is of an earlier design": superseded}
        )
        check_layout(entry.layout, file, [given_path(name) for name in unmatched], notices)
        if self._catalogue.known:
            notices.count(f"{file}: rows without an image, counted in people's findings only", unmatched)
        if any(gave_nothing(record.statuses) for record in sheet.records):
            batch.logged = [{}]

    def _learn_spellings(self, sheet: RecordSet, found: Mapping[str, Known]) -> None:
        """Where a row says `DALL-E 3` of a picture in `dall_e_3/`, the two are one level."""
        for record in filter(lambda record: record.key in found, sheet.records):
            for factor, level in record.factors.items():
                if spelling_key(own := found[record.key].factors.get(factor, "")) == spelling_key(level):
                    self._spelt.setdefault((factor, level_key(level)), own)

    def _relevel(self, batch: ImportBatch, known: Known, given: Mapping[str, str], file: str) -> None:
        """Record a row's levels, spelt as the folders or an earlier file spell them."""
        levels = {f: self._spelt.setdefault((f, level_key(level)), level) for f, level in given.items()}
        own = known.factors
        batch.levels.setdefault(known.id, {}).update(levels)
        other = (f"{known.name} ({f}: {own[f]} → {v})" for f, v in levels.items() if own.get(f, v) != v)
        batch.notices.count(f"{file}: columns that override the layout", other)

    def _own_folder(self, entry: Labels, sheet: RecordSet) -> Path | None:
        """With no images imported: the file's folder, if its images lie there or the layout needs it."""
        folder = sheet.table.path.parent
        paths = [row_path(record) for record in sheet.records[:_LOOKED_FOR] if record.item]
        if any(os.path.isfile(folder / path) for path in paths):  # noqa: PTH113 (it tolerates illegal names)
            return folder
        return folder if paths and factors_in(entry.layout, paths[0]) is None else None

    def _without_image(
        self, entry: Labels, batch: ImportBatch, sheet: RecordSet, record: TableRecord, anchor: Path | None
    ) -> Known:
        name, layout = record.item, entry.layout
        if anchor and record.item:
            full = Path(place(anchor, row_path(record)))
            home = next((b for b in self._catalogue.batches if b.root and full.is_relative_to(b.root)), None)
            folders = [path if path.is_dir() else path.parent for path in self._paths]
            name = Path(os.path.relpath(full, home.root if home else os.path.commonpath(folders))).as_posix()
            layout = layout or (home.layout if home else None)
        elif record.qualifier:
            name = row_path(record)
        if record.item:
            path = row_path(record) if name == record.item else name
            id = digest("labelled", path.casefold(), record.arm, entry.factors)
        else:
            path, id = "", digest("labelled", entry.origin, sheet.table.name, record.key)
        if id not in self._unseen:
            factors = factors_in(layout, path) or {}
            called, pair = record.name(name) if name else id, record.pair or scene_of(path)
            # Beside labels, a column such as `reason` may be the rater's, so error text alone ends no request.
            said = (record.statuses, record.error) if gave_nothing(record.statuses) else ((), "")
            end = replace(ending(None, *said), revised_prompt=record.revised_prompt or None)
            batch.add(Trial(id=id, origin=entry.origin, name=called, factors=factors, pair=pair), end)
            self._unseen[id] = Known(id, called, "", factors, end)
        return self._unseen[id]

    def _without_repeats(self, known: Known, record: TableRecord) -> TableRecord:
        """The record, less the answers that another file has given already."""
        first = {asked: self._given.setdefault((known.id, asked), record) for asked in record.ratings}
        for asked, earlier in first.items():
            earlier.check_answer(asked, record)
        return replace(record, ratings={a: one for a, one in record.ratings.items() if first[a] is record})


def _check_statuses(entry: Labels, sheet: RecordSet) -> None:
    """Beside an answer, a rater or a model, `rejected` and `failed` may be said of the label, not the request."""
    columns, is_raters = sheet.roles.of("status"), sheet.roles.of("rater") or sheet.kind is RaterKind.JUDGE
    doubtful = (gave_nothing(record.statuses) and (is_raters or record.ratings) for record in sheet.records)
    if "status" not in entry.columns and any(doubtful):
        readings = {"It says how each request ended": {"status": columns}}
        readings["It is about the labels (delete any rows that should not count)"] = {"ignore": columns}
        raise ambiguous(sheet.table, f"{quoted(columns)} marks some rows as refused or failed.", readings)
