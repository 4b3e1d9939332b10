"""Keeping each row of labels with the picture that it was given for, whatever now lies under its name."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from miscast.errors import InputError
from miscast.importers.batch import ImportBatch
from miscast.importers.generic.records import RecordSet
from miscast.importers.pictures.catalogue import Known
from miscast.importers.pictures.paths import PathIndex
from miscast.store import Note, Rating, Store
from miscast.store.import_notes import UNUSED
from miscast.study.file import Study
from miscast.study.vocabulary import RaterKind

_Answers = dict[str, list[str]]
"""Every rater's answers, sorted, by question. Raters' names are left out, since they may be the file's."""


class _Row(NamedTuple):
    """A row's answers, and the item and picture that it names; empty if it names none."""

    item: str
    picture: str
    answers: _Answers


_Rows = dict[str, _Row]
_BINDINGS = Note("bindings:", dict[str, _Rows], {})
"""For each file, the rows of each of its sheets."""
_FIRST_NAMES = Note("first names:", dict[str, str], {})
"""For an entry from store format 1, what each trial that it rated was called then."""


class Bindings:
    """What each row of each table named when it was first read. Nothing is stored until `save`."""

    def __init__(self, study: Study, store: Store, known: Mapping[str, Known], parts: Mapping[str, str]):
        self._study, self._store, self._known, self.parts = study, store, known, parts
        self._part_names = {id: name for name, id in parts.items()}
        self._pixels = store.pictures.of(one.ending.media for one in known.values())
        # A person or a frame has the same id for as long as its image has the same pixels.
        self._pictures = {id: self._pixels.get(one.ending.media, "") for id, one in known.items()}
        self._pictures |= {id: id for id in self._part_names}
        self._showing = {picture: id for id, picture in reversed(self._pictures.items())}
        self._tables: dict[str, dict[str, _Rows]] = defaultdict(dict)
        self._unused: dict[str, dict[tuple[Path, str], str]] = defaultdict(dict)

    def follow_labels(
        self, batch: ImportBatch, sheet: RecordSet, found: Mapping[str, Known]
    ) -> tuple[RecordSet, dict[str, Known]]:
        """The sheet with the records to count, and their images, given the image that each record's key names today."""
        named = [record for record in sheet.records if record.item and record.ratings]
        today = {r.key: self.parts.get(r.item) or (found[r.key].id if r.key in found else "") for r in named}
        rows = {
            r.name(r.path): self._row(
                today[r.key], ((question, one) for (_, question), one in r.ratings.items())
            )
            for r in named
        }
        moved = self._follow(batch, sheet.table.path, sheet.table.sheet or "", rows)
        places = set(moved.values())
        claimed = {key for key, known in found.items() if known.id in places}
        records, found = [], dict(found)
        for record in sheet.records:
            item = moved.get(record.name(record.path)) if record.key in today else None
            if item in self._part_names:
                records.append(replace(record, item=self._part_names[item]))
            elif item:
                found[record.key] = self._known[item]
                records.append(record)
            elif item is None and (record.ratings or record.key not in claimed):
                records.append(record)
        return replace(sheet, records=records), found

    def follow_log(self, batch: ImportBatch, path: Path) -> None:
        """Move or drop the labels in a table of trials, whose rows are themselves the trials."""
        given = {key: ratings for key, ratings in batch.ratings.items() if key[1] is not RaterKind.RECORD}
        if not given:
            return
        answers = defaultdict(list)
        for (_, _, question), ratings in given.items():
            for item in ratings.keys() & batch.trials.keys():
                answers[item].append((question, ratings[item]))
        rows = {batch.trials[id].name: self._row(id, own) for id, own in answers.items()}
        moved = {rows[name].item: to for name, to in self._follow(batch, path, "", rows).items()}
        for key, ratings in given.items():
            placed = ((moved.get(item, item), rating) for item, rating in ratings.items())
            batch.ratings[key] = {item: replace(rating, item=item) for item, rating in placed if item}

    def keep_names(self, origins: Iterable[str]) -> None:
        """Record the stored names of what these entries rated. Their rows are not bound until they are read."""
        for origin in origins:
            if _FIRST_NAMES.of(origin) not in self._store.notes:
                names = self._store.trials.labelled(origin)["name"]
                self._store.notes[_FIRST_NAMES.of(origin)] = dict(zip(names.index, names, strict=True))

    def save(self) -> None:
        for key, sheets in self._tables.items():
            self._store.notes[_BINDINGS.of(key)] = sheets
        for origin, files in self._unused.items():
            self._store.notes[UNUSED.of(origin)] = list(filter(None, files.values()))

    def _row(self, item: str, ratings: Iterable[tuple[str, Rating]]) -> _Row:
        answers: _Answers = {}
        for question, rating in ratings:
            insort(answers.setdefault(question, []), rating.answer or "")
        return _Row(item, self._pictures.get(item, ""), answers)

    def _follow(self, batch: ImportBatch, path: Path, sheet: str, rows: _Rows) -> dict[str, str]:
        """For each row whose picture is no longer under its name: the item that shows it, or "" if none does."""
        earlier = self._earlier(batch.origin, path, sheet, rows)
        changed = {
            name: was
            for name, row in rows.items()
            if (was := earlier.get(name)) and was.picture != row.picture
            if row.picture or was.picture in self._showing
        }
        if changed and _is_renamed_in_step([rows[name] for name in changed], earlier):
            changed = {}
        if edited := [name for name, was in changed.items() if not _agree(was, rows[name])]:
            raise InputError(
                f"{path.name}: {len(changed):,} rows name other pictures than when they were first read, and the "
                f"answers of {len(edited):,} have changed too, such as {edited[0]}. If the file describes the "
                f"pictures as they are now, say so: {_rematch_command(self._study.folder, path)}. "
                "If it does not, put the old answers back, and give the new ones to `miscast revise --corrections`."
            )
        moved = {
            name: was.item
            if self._pictures.get(was.item) == was.picture
            else self._showing.get(was.picture, "")
            for name, was in changed.items()
        }
        bound = {name: row for name, row in rows.items() if row.picture and name not in changed}
        self._tables[file_key(self._study, path)][sheet] = earlier | bound
        unused = [name for name, item in moved.items() if not item]
        followed = [name for name, item in moved.items() if item]
        warning = (
            f"{len(unused):,} rows of {path.name} were given for pictures that have since been replaced, and are not "
            "counted."
        )
        if not followed:  # Rematching would take the other rows away from their pictures.
            warning += f" If they describe the new ones, say so: {_rematch_command(self._study.folder, path)}"
        self._unused[batch.origin][path, sheet] = warning if unused else ""
        batch.notices.count(f"{path.name}: labels of pictures that have been replaced, not counted", unused)
        batch.notices.count(f"{path.name}: labels that followed their picture to another name", followed)
        return moved

    def _earlier(self, origin: str, path: Path, sheet: str, rows: _Rows) -> _Rows:
        notes = self._store.notes
        if (note := _BINDINGS.of(file_key(self._study, path))) in notes:
            return notes[note].get(sheet, {})
        # A file that was renamed or copied is known by its rows.
        gone = (key for key in notes.names(_BINDINGS) if not self._study.resolve(key).exists())
        for other in (other for key in gone for other in notes[_BINDINGS.of(key)].values()):
            same = sum(name in other and other[name].answers == row.answers for name, row in rows.items())
            if same > len(rows) / 2:
                return other
        return {} if UNUSED.of(origin) in notes else self._from_ratings(origin, rows)

    def _from_ratings(self, origin: str, rows: _Rows) -> _Rows:
        """Store format 1 has no bindings, but its ratings say which pictures an entry's labels were read for."""
        rated = self._store.trials.labelled(origin)
        if rated.empty:
            return {}
        pixels, media = self._store.pictures.of(rated["media"]), rated["media"].to_dict()
        first = self._store.notes[_FIRST_NAMES.of(origin)]
        names = {id: first.get(id, name) for id, name in zip(rated.index, rated["name"], strict=True)}
        by_name, matched = {name: id for id, name in names.items()}, PathIndex(names.items()).match_all(rows)
        for name, row in rows.items():
            if row.item in self._known and self._known[row.item].name in by_name:
                matched[name] = by_name[self._known[row.item].name]
        return {name: _Row(id, pixels[media[id]], rows[name].answers) for name, id in matched.items()}


class Rematch(NamedTuple):
    """A declaration that label files describe the pictures now under their names, and what undoes it."""

    paths: list[str]
    date: str
    late: bool
    ratings: int
    before: dict[str, dict[str, _Rows]]


REMATCHES = Note("rematches", list[Rematch], [])


def release(study: Study, store: Store, files: Iterable[Path]) -> dict[str, dict[str, _Rows]]:
    """Let these files' rows mean whatever now lies under their names. Returns what they meant, for `restore`."""
    keys = [key for file in files if _BINDINGS.of(key := file_key(study, file)) in store.notes]
    before = {key: store.notes[_BINDINGS.of(key)] for key in keys}
    restore(store, {key: {} for key in keys})
    return before


def restore(store: Store, bindings: Mapping[str, dict[str, _Rows]]) -> None:
    for key, sheets in bindings.items():
        store.notes[_BINDINGS.of(key)] = sheets


def _rematch_command(study: Path, file: Path) -> str:
    return f'miscast revise "{study}" --rematch "{file.resolve()}"'


def file_key(study: Study, path: Path) -> str:
    """The key of a table's bindings: its path, relative to the study if near, so that both can move."""
    path = path.resolve()
    for up, folder in enumerate([study.folder, *study.folder.parents[:2]]):
        if path.is_relative_to(folder):
            return f"{'../' * up}{path.relative_to(folder).as_posix()}"
    return path.as_posix()


def _agree(one: _Row, other: _Row) -> bool:
    shared = one.answers.keys() & other.answers.keys()
    return bool(shared) and all(one.answers[question] == other.answers[question] for question in shared)


def _is_renamed_in_step(rows: list[_Row], earlier: _Rows) -> bool:
    """Whether the table was renumbered with its files: each row says what was said before of its new picture."""
    said = {row.picture: row for row in earlier.values()}
    return all(row.picture in said and _agree(row, said[row.picture]) for row in rows)
