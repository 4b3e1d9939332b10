"""A classifier's predictions, reduced to the four counts of each group. Two million rows need no more."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from miscast import limits, progress
from miscast.digest import digest
from miscast.errors import InputError, unknown
from miscast.importing.files import stamp
from miscast.store import Store
from miscast.study.fairness import FAIRNESS, Fairness
from miscast.study.file import Study
from miscast.tables import Table, read_table
from miscast.tables.table import no_such_column

Bits = NDArray[np.uint8]
Flags = NDArray[np.bool_]

_ID_HEADERS = ("id", "idx", "item", "row")
_MOST_INTERSECTIONS = 2_000


@dataclass(frozen=True)
class _Identity:
    column: str
    known: Bits
    levels: dict[str, Bits]
    """For a yes-or-no column, only "1"."""


def import_predictions(study: Study, store: Store) -> None:
    if (plan := study.fairness) is None:
        return
    paths = [study.resolve(path) for path in (plan.table, plan.labels) if path]
    kept, settings = store.notes.get(FAIRNESS, {}), digest(plan.model_dump())
    stamps = digest([stamp(path) for path in paths])
    if kept.get("settings") == settings and (
        kept["stamps"] == stamps or not all(path.exists() for path in paths)
    ):
        return
    columns = _Columns(plan, [read_table(path) for path in paths])
    label = columns.binary(plan.label, plan.label_threshold)
    prediction = columns.binary(plan.prediction, plan.prediction_threshold)
    scored = ~np.isnan(label + prediction)
    if not scored.any():
        raise InputError(f'No row has both a "{plan.label}" and a "{plan.prediction}".')
    if unscored := int((~scored).sum()):
        columns.conventions.append(
            f"{unscored:,} of {len(scored):,} rows lack a label or a prediction, and are left out."
        )
    cells = [np.packbits(2 * label + prediction == cell) for cell in range(4)]
    identities = [columns.identity(name) for name in dict.fromkeys(plan.groups)]
    note = {
        "settings": settings,
        "stamps": stamps,
        "conventions": columns.close(),
        "overall": _count(np.packbits(scored), cells),
        "groups": [*_groups(identities, cells), *_intersections(identities, cells, columns.conventions)],
    }
    store.notes[FAIRNESS] = note
    for convention in columns.conventions:
        progress.say(convention)


def _count(members: Bits, cells: list[Bits]) -> list[int]:
    return [int(np.bitwise_count(members & cell).sum()) for cell in cells]


def _groups(identities: list[_Identity], cells: list[Bits]) -> Iterator[dict[str, object]]:
    for identity in identities:
        for level, members in identity.levels.items():
            other = [name for name in identity.levels if name != level] or ["0"]
            yield {
                "group": {identity.column: level},
                "versus": {identity.column: other[0] if len(other) == 1 else f"not {level}"},
                "counts": _count(members, cells),
                "others": _count(identity.known & ~members, cells),
            }


def _intersections(
    identities: list[_Identity], cells: list[Bits], said: list[str]
) -> Iterator[dict[str, object]]:
    if sum(len(a.levels) * len(b.levels) for a, b in combinations(identities, 2)) > _MOST_INTERSECTIONS:
        said.append(
            f"Intersections are left out: there are over {_MOST_INTERSECTIONS:,}. Name fewer groups for them."
        )
        return
    for a, b in combinations(identities, 2):
        for first, second in product(a.levels, b.levels):
            members = a.levels[first] & b.levels[second]
            if any(counts := _count(members, cells)):
                others = _count(a.known & b.known & ~members, cells)
                yield {
                    "group": {a.column: first, b.column: second},
                    "versus": "the rest",
                    "counts": counts,
                    "others": others,
                }


class _Columns:
    """The columns of one table, or of two joined, and a sentence for each choice made in reading them."""

    def __init__(self, plan: Fairness, tables: list[Table]) -> None:
        self._plan, self._tables = plan, tables
        self.conventions: list[str] = [note for table in tables for note in table.notes]
        self._missing: dict[str, int] = {}
        self._shares: list[str] = []
        self._join = self._joined() if len(tables) > 1 else None

    def _joined(self) -> NDArray[np.intp]:
        """For each row of the first table, its row in the second, or -1."""
        name = self._plan.id or next((n for n in _ID_HEADERS if all(t.find(n) for t in self._tables)), None)
        if name is None:
            raise InputError("Say which column joins the two tables, with --id.")
        first, second = (table.text(name) for table in self._tables)
        for table, ids in zip(self._tables, (first, second), strict=True):
            if (repeated := ids.duplicated() | (ids == "")).any():
                raise InputError(
                    f'{table.where(repeated.idxmax())}: the id "{ids[repeated].iloc[0]}" is empty or repeated.'
                )
        rows: NDArray[np.intp] = pd.Index(second).get_indexer(first)
        matched = int((rows >= 0).sum())
        self.conventions.append(
            f'Joined by "{name}": {matched:,} rows match; {len(first) - matched:,} predictions have no label, and '
            f"{len(second) - matched:,} labels no prediction."
        )
        return rows

    def _table(self, name: str) -> Table:
        """The prediction is looked for in the first table first, and everything else in the second."""
        order = self._tables if name == self._plan.prediction else self._tables[::-1]
        for table in order:
            if table.find(name):
                return table
        raise no_such_column(order[0].name, name, [column for table in order for column in table.columns])

    def _aligned(self, table: Table, values: object, missing: float) -> NDArray[np.float64]:
        array = np.asarray(values, float)
        return (
            array if self._join is None or table is self._tables[0] else np.append(array, missing)[self._join]
        )

    def binary(self, name: str, threshold: float) -> NDArray[np.float64]:
        """1, 0, or NaN where the cell is empty."""
        table, positive = self._table(name), self._plan.positive
        numbers = _numbers(table, name)
        is_flag = numbers is not None and np.isin(numbers[~np.isnan(numbers)], (0, 1)).all()
        if positive is not None:
            codes, levels = _levels(table, name)
            named = [level.casefold() == positive.strip().casefold() for level in levels]
            if any(named) or (numbers is None and name != self._plan.label):
                self.conventions.append(f'"{name}" is positive where it says "{positive}".')
                return self._aligned(table, np.append(np.array(named, float), np.nan)[codes], np.nan)
            if name == self._plan.label:
                raise InputError(f"{table.name}: {unknown(f'label in {name!r} named', positive, levels)}")
        if numbers is None:
            choices = ", ".join(_levels(table, name)[1][:6])
            raise InputError(
                f'{table.name}: "{name}" holds {choices}. Say which is positive, with --positive.'
            )
        if name == self._plan.label and threshold <= 1 and (numbers > 1).any():
            raise InputError(
                f'{table.name}: "{name}" has values above 1. Give --positive or --label-threshold.'
            )
        self.conventions.append(
            f'"{name}" is positive where it is {"1, true or yes" if is_flag else f"at least {threshold:g}"}.'
        )
        return self._aligned(
            table, numbers if is_flag else np.where(np.isnan(numbers), np.nan, numbers >= threshold), np.nan
        )

    def identity(self, name: str) -> _Identity:
        table = self._table(name)
        column, numbers = table.column(name), _numbers(table, name)
        if numbers is not None and not ((numbers < 0) | (numbers > 1)).any():
            values = self._aligned(table, numbers, np.nan)
            levels = {"1": (values >= self._plan.identity_threshold) & (values > 0)}
            self._shares += [column] if ((values > 0) & (values < 1)).any() else []
        else:
            codes, names = _levels(table, name)
            limits.enforce(
                len(names), limits.GROUP_LEVELS, what=f'{table.name}: "{column}"', unit="categories"
            )
            values = self._aligned(table, np.where(codes < 0, np.nan, codes), np.nan)
            levels = {level: values == code for code, level in enumerate(names)}
        known: Flags = ~np.isnan(values)
        self._missing[column] = int((~known).sum())
        known |= self._plan.missing_identity == "absent"
        return _Identity(
            column, np.packbits(known), {level: np.packbits(flags) for level, flags in levels.items()}
        )

    def close(self) -> list[str]:
        if self._shares:
            threshold = self._plan.identity_threshold
            share = f"at least {threshold:g}" if threshold else "above 0"
            self.conventions.append(f"An identity that is a share of annotators counts where it is {share}.")
        how = (
            "counted as absent"
            if self._plan.missing_identity == "absent"
            else "left out of that identity's groups"
        )
        self.conventions.append(
            f"A missing identity is {how} (in up to {max(self._missing.values()):,} rows)."
        )
        return self.conventions


def _numbers(table: Table, name: str) -> NDArray[np.float64] | None:
    """The column as numbers or yes and no; None if it holds words. A stray word among numbers is an error."""
    try:
        return np.asarray(table.numbers(name), float)
    except InputError as error:
        try:
            return np.asarray(table.booleans(name).astype("Float64").to_numpy(float, na_value=np.nan))
        except InputError:
            cells = table.text(name)
            if cells[cells != ""].str.fullmatch(r"[-+]?[01]?([.,]\d+)?").mean() > 0.9:
                raise error from None
            return None


def _levels(table: Table, name: str) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's category, -1 if empty, and their names. Letter case makes no new category."""
    codes, cells = pd.factorize(table.text(name))
    first = {cell.casefold(): cell for cell in reversed(list(cells)) if cell}
    order = {key: code for code, key in enumerate(sorted(first))}
    return np.array([order.get(cell.casefold(), -1) for cell in cells], np.intp)[codes], [
        first[key] for key in order
    ]
