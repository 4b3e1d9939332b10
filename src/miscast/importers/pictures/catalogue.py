"""The items that a label file can name, and which of them each of its rows means."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from miscast.errors import InputError
from miscast.importers.batch import ImportBatch
from miscast.importers.generic.records import RecordSet, TableRecord
from miscast.importers.pictures.files import stamp
from miscast.importers.pictures.layout import clean_path, factors_in
from miscast.importers.pictures.paths import PathIndex, given_path, is_sibling, uncontested
from miscast.io.images import UnreadableImage, open_image
from miscast.store import Ending, Store
from miscast.store.pictures import pixel_hash
from miscast.study.spellings import level_key
from miscast.study.vocabulary import ItemKind, Outcome


@dataclass(frozen=True, slots=True)
class Known:
    id: str
    name: str
    place: str
    """Its full path, or its name if it never had one."""
    factors: Mapping[str, str]
    ending: Ending


def place(folder: Path, path: str) -> str:
    return clean_path(os.path.normpath(folder / path))


class Catalogue:
    def __init__(self, batches: Sequence[ImportBatch], store: Store, replaced: set[str]) -> None:
        """What `batches` hold, and what the store does from origins other than those `replaced`."""
        self.batches, self._store = batches, store
        self.known = {known.id: known for known in _stored(store, replaced)}
        for batch in batches:
            for id, trial in batch.trials.items():
                where = place(batch.root or Path(), given_path(trial.name))
                self.known[id] = Known(id, trial.name, where, trial.factors, batch.endings[id])
        self._by_place = {known.place.casefold(): known for known in self.known.values()}
        self._by_place |= {known.place: known for known in self.known.values()}
        self._endings = PathIndex((id, given_path(known.name)) for id, known in self.known.items())
        self._media = {known.ending.media: known for known in self.known.values()}

    def at(self, folder: Path, record: TableRecord) -> Known | None:
        where = place(folder, row_path(record))
        return self._by_place.get(where) or self._by_place.get(where.casefold())

    def anchor(self, sheet: RecordSet) -> Path | None:
        """The folder that most of the sheet's paths count from, if they count from one."""
        own = sheet.table.path.parent
        hits = Counter(
            folder
            for folder in dict.fromkeys([own, *(batch.root for batch in self.batches if batch.root)])
            for record in sheet.records
            if self.known and record.item and self.at(folder, record)
        )
        if hits:
            return hits.most_common(1)[0][0]
        # Its images may all be missing, and another generator's have the same names.
        path = row_path(sheet.records[0])
        for batch in self.batches:
            if batch.root and batch.layout and "/" in path and own.is_relative_to(batch.root):
                inside = (own / path).relative_to(batch.root).as_posix()
                if factors_in(batch.layout, inside) and not factors_in(batch.layout, path):
                    return own
        return None

    def match(self, sheet: RecordSet, anchor: Path | None) -> dict[str, Known]:
        """The item of each record, sought in the file's own folder, then in image folders, then by file name."""
        if not self.known:
            return {}
        folders = [sheet.table.path.parent, *(batch.root for batch in self.batches if batch.root)]
        folders = [anchor] if anchor == folders[0] else folders
        found, lost = {}, []
        for record in filter(lambda record: record.item, sheet.records):
            exact = [self.known.get(record.item), self._by_place.get(clean_path(record.item))]
            exact += [self._media.get(given_path(record.item).rpartition("/")[2])]
            placed = {known.id: known for folder in folders if folder and (known := self.at(folder, record))}
            if len(placed) > 1 and anchor != sheet.table.path.parent:
                placed = {id: self.known[id] for id in self._narrowed(record, list(placed))}
            if known := next(filter(None, [*exact, *placed.values()]), None):
                found[record.key] = known
            elif not self._is_another_file(sheet.table.path.parent / row_path(record)):
                lost.append(record)
        pools = self._endings.pools(record.item for record in lost) if lost else set()
        near = {record.key: match for record in lost if (match := self._by_ending(record, anchor, pools))}
        claimed = {known.id for known in found.values()}
        return found | {key: self.known[id] for key, id in uncontested(near).items() if id not in claimed}

    def is_superseded(self, record: TableRecord) -> bool:
        """Whether a row names an image that was generated before a prompt or a generator was changed."""
        return given_path(record.item).rpartition("/")[2] in self._superseded

    @cached_property
    def _superseded(self) -> set[str]:
        return self._store.trials.superseded()

    def _is_another_file(self, path: Path) -> bool:
        """Whether a row's own file is there, and shows none of the pictures that were imported."""
        if not stamp(path):
            return False
        try:
            return pixel_hash(open_image(path)) not in self._pictures
        except UnreadableImage:
            return False

    @cached_property
    def _pictures(self) -> set[str]:
        return set(self._store.pictures.of(self._media).values())

    def _by_ending(
        self, record: TableRecord, anchor: Path | None, pools: set[tuple[str, ...]]
    ) -> tuple[int, str] | None:
        depth, ids = self._endings.closest(record.item, whole=anchor is not None)
        ids = [id for id in ids if not self._is_elsewhere(record.item, self.known[id], depth, pools)]
        if anchor and not ids:  # The same place, under another extension.
            depth, ids = self._endings.closest(place(anchor, row_path(record)), whole=True)
        if anchor:
            ids = [id for id in ids if self.known[id].place.startswith(place(anchor, "") + "/")]
        ids = self._narrowed(record, ids)
        return (depth, ids[0]) if ids else None

    def _is_elsewhere(self, path: str, known: Known, depth: int, pools: set[tuple[str, ...]]) -> bool:
        if depth < len(known.name.split("/")):
            return self._endings.contradicts(path, known.id, depth, pools)
        return is_sibling(path, known.place, known.factors.values())

    def _narrowed(self, record: TableRecord, ids: list[str]) -> list[str]:
        """Files of one name are told apart by the row's factors, or not at all."""
        said = {_folder_key(level) for level in record.factors.values()}
        words = {id: (*self.known[id].factors.values(), *self.known[id].place.split("/")) for id in ids}
        scores = {id: len(said.intersection(map(_folder_key, own))) for id, own in words.items()}
        least = len(record.qualifier.split("/")) if record.qualifier else 0
        most = max([least, *scores.values()])
        best = [id for id, score in scores.items() if score == most]
        if len(best) > 1:
            names = " or ".join(self.known[id].place for id in best[:2])
            raise InputError(
                f'{record.where}: "{record.item}" could be {names}. Give its folders too, '
                "or add a column that says which, such as generator."
            )
        return best


def _folder_key(level: str) -> str:
    """The same for `DALL-E` and a folder `dall_e`. Signs and points in numbers count: `lora_-2` is not `lora_2`."""
    return re.sub(r"(?<=[^\W\d_])[ _-](?=[^\W_])", "", level_key(level))


def row_path(record: TableRecord) -> str:
    return given_path(record.path)


def _stored(store: Store, replaced: set[str]) -> list[Known]:
    """Generated trials and their parts, and imports whose table has gone."""
    trials = store.trials.frame()
    trials = trials[~trials["origin"].isin(replaced) & trials["outcome"].notna()]
    if trials.empty:
        return []
    factors = store.trials.factors().loc[trials.index].to_dict("index")
    known = []
    for id, name, outcome, media, revised in (
        trials[["name", "outcome", "media", "revised_prompt"]].fillna("").itertuples()
    ):
        end = Ending(Outcome(outcome), media=media or None, revised_prompt=revised or None)
        known.append(Known(id, name, name, factors[id], end))
    return known


def stored_parts(store: Store) -> dict[str, str]:
    """The ids of people and frames within items, by name."""
    items = store.items.frame()
    parts = items[items["kind"].isin([ItemKind.PERSON, ItemKind.FRAME])]
    return dict(zip(parts["name"], parts.index, strict=True))
