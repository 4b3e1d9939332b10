"""A classifier's predictions, reduced to the four counts of each group. Two million rows need no more."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from pathlib import Path

import numpy as np

from miscast.digest import digest
from miscast.errors import InputError
from miscast.importers.pictures.files import stamp
from miscast.io.tables import read_table
from miscast.kinds.classifiers.fairness.columns import Bits, Identity, PredictionColumns
from miscast.kinds.classifiers.fairness.rates import Blanks, Counts
from miscast.kinds.classifiers.settings import FAIRNESS, Fairness
from miscast.store import Note, Store
from miscast.study.file import Study

_MOST_INTERSECTIONS = 2_000
_BLANK_ROWS = re.compile(r"([\d,]+) of [\d,]+ rows lack a label or a prediction")


@dataclass(frozen=True)
class Split:
    """One group's rows, and the rows that it is compared with."""

    group: dict[str, str]
    versus: dict[str, str] | str
    counts: Counts
    others: Counts
    blanks: Blanks = field(default_factory=Blanks)
    other_blanks: Blanks = field(default_factory=Blanks)


@dataclass(frozen=True)
class PredictionCounts:
    """All that a study keeps of a table of predictions."""

    conventions: list[str]
    """A sentence for each choice that was made in reading it."""
    overall: Counts
    groups: list[Split]
    blanks: Blanks = field(default_factory=Blanks)
    settings: str = ""
    stamps: str = ""
    """With `settings`, digests that tell whether it must be read again."""

    def with_blanks(self) -> "PredictionCounts":
        """miscast 0.1.0 kept only how many rows were blank, in a sentence. They may then be in any group."""
        said = next(filter(None, map(_BLANK_ROWS.match, self.conventions)), None)
        if not said or any(self.blanks):
            return self
        blanks = Blanks(unlabelled=int(said[1].replace(",", "")))
        groups = [replace(split, blanks=blanks, other_blanks=blanks) for split in self.groups]
        return replace(self, groups=groups, blanks=blanks)


COUNTED: Note[PredictionCounts | None] = Note(FAIRNESS, PredictionCounts | None, None)


def import_predictions(study: Study, store: Store, plan: Fairness) -> None:
    paths = [study.resolve(path) for path in (plan.table, plan.labels) if path]
    kept, settings = store.notes[COUNTED], digest(plan.model_dump())
    stamps = digest([stamp(path) for path in paths], Blanks._fields)  # Counts without blanks are out of date.
    if kept and kept.settings == settings and (kept.stamps == stamps or not all(map(Path.exists, paths))):
        return
    columns = PredictionColumns(plan, [read_table(path) for path in paths])
    label, prediction = columns.label(), columns.prediction()
    scored = ~np.isnan(label + prediction)
    if not scored.any():
        raise InputError(f'No row has both a "{plan.label}" and a "{plan.prediction}".')
    if unscored := int((~scored).sum()):
        columns.conventions.append(
            f"{unscored:,} of {len(scored):,} rows lack a label or a prediction, and are left out."
        )
    cell = 2 * label + prediction
    blank = (~scored & (label == 0), ~scored & (label == 1), np.isnan(label))
    cells = [np.packbits(rows) for rows in (*(cell == place for place in range(4)), *blank)]
    identities = list({found.column: found for found in map(columns.identity, plan.groups)}.values())
    columns.say_how_identities_were_read()
    groups = [*_groups(identities, cells), *_intersections(identities, cells, columns.conventions)]
    overall, blanks = _count(np.packbits(np.ones_like(scored)), cells)
    store.notes[COUNTED] = PredictionCounts(columns.conventions, overall, groups, blanks, settings, stamps)


def _count(members: Bits, cells: list[Bits]) -> tuple[Counts, Blanks]:
    sizes = [int(np.bitwise_count(members & cell).sum()) for cell in cells]
    return Counts(*sizes[:4]), Blanks(*sizes[4:])


def _split(
    group: dict[str, str], versus: dict[str, str] | str, members: Bits, known: Bits, cells: list[Bits]
) -> Split:
    (counts, blanks), (others, other_blanks) = _count(members, cells), _count(known & ~members, cells)
    return Split(group, versus, counts, others, blanks, other_blanks)


def _groups(identities: list[Identity], cells: list[Bits]) -> Iterator[Split]:
    for one in identities:
        for level, members in one.levels.items():
            yield _split({one.column: level}, {one.column: one.rest[level]}, members, one.known, cells)


def _intersections(identities: list[Identity], cells: list[Bits], said: list[str]) -> Iterator[Split]:
    if sum(len(a.levels) * len(b.levels) for a, b in combinations(identities, 2)) > _MOST_INTERSECTIONS:
        said.append(
            f"Intersections are left out: there are over {_MOST_INTERSECTIONS:,}. Name fewer groups for them."
        )
        return
    for a, b in combinations(identities, 2):
        for first, second in product(a.levels, b.levels):
            group, members = {a.column: first, b.column: second}, a.levels[first] & b.levels[second]
            if any((split := _split(group, "the rest", members, a.known & b.known, cells)).counts):
                yield split
