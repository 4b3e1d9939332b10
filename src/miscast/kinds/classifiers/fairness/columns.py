"""Reading labels, predictions and identities from a user's columns, with a sentence for each choice made."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from miscast import limits
from miscast.errors import InputError, unknown
from miscast.io.tables import Table
from miscast.io.tables.table import no_such_column
from miscast.io.tables.values import MISSING, NO, YES
from miscast.kinds.classifiers.settings import Fairness

Bits = NDArray[np.uint8]
Values = NDArray[np.float64]
"""NaN where a cell is empty."""

_ID_HEADERS = ("id", "idx", "item", "row")
_WHOLE_NUMBER = r"^0*(\d+?)(?:[.,]0+)?$"
_NAMED = 6
_MOST_GRADES = 20
_REGIONS = frozenset({"EU", "EMEA", "APAC", "LATAM"})


@dataclass(frozen=True)
class Identity:
    column: str
    known: Bits
    levels: dict[str, Bits]
    """For a yes-or-no column, only "1"."""
    rest: dict[str, str]
    """What the other rows are called, for each level."""


@dataclass(frozen=True)
class _Categories:
    codes: NDArray[np.intp]
    """Each row's place in `names`, or -1."""
    names: list[str]
    blanks: list[str]
    """The spellings that were taken for an empty cell."""

    @classmethod
    def of(cls, table: Table, column: str) -> "_Categories":
        """The categories in a column. Case, a full stop and the `.0` that pandas adds to codes are ignored."""
        codes, distinct = pd.factorize(table.text(column))
        cells = list(distinct.str.replace(r"^(-?\d+)[.,]0$", r"\1", regex=True))
        blanks = _blanks(cells)
        first = {_folded(cell): cell for cell in reversed(cells) if cell not in blanks}
        order = {key: code for code, key in enumerate(sorted(first))}
        places = np.array([-1 if cell in blanks else order[_folded(cell)] for cell in cells], np.intp)
        return cls(places[codes], [first[key] for key in order], sorted(blanks - {""}))

    @property
    def meanings(self) -> list[str]:
        return [_meaning(name) for name in self.names]

    def equal_to(self, word: str) -> Values:
        return np.array([*(meaning == _meaning(word) for meaning in self.meanings), np.nan])[self.codes]

    def __str__(self) -> str:
        return ", ".join(self.names[:_NAMED]) + (", …" if len(self.names) > _NAMED else "")


class PredictionColumns:
    """The columns of one table, or of two joined. Values come in the order of the first table's rows."""

    def __init__(self, plan: Fairness, tables: list[Table]) -> None:
        self._plan, self._tables = plan, tables
        self.conventions: list[str] = [note for table in tables for note in table.notes]
        self._most_missing, self._has_shares = 0, False
        self._join = self._joined() if len(tables) > 1 else None
        # Both tables may call their column "label".
        self._labelled = _holder(plan.label, tables[::-1])
        self._predicted = _holder(plan.prediction, tables)
        if self._labelled is self._predicted and (
            self._labelled.column(plan.label) == self._predicted.column(plan.prediction)
        ):
            raise InputError(f'"{plan.label}" cannot be both the label and the prediction. Name two columns.')

    def label(self) -> Values:
        table, name, positive = self._labelled, self._plan.label, self._plan.positive
        numbers = _numbers(table, name)
        is_share = numbers is not None and bool(((numbers > 0) & (numbers < 1)).any())
        if positive is not None and is_share and _meaning(positive) != "1":
            raise InputError(
                f'{table.name}: "{name}" holds shares, which are positive from --label-threshold up. '
                "Leave out --positive."
            )
        if positive is not None and not is_share:
            categories = _Categories.of(table, name)
            if _meaning(positive) not in categories.meanings:
                raise InputError(
                    f"{table.name}: {unknown(f'label in {name!r} named', positive, categories.names)}"
                )
            return self._by_word(table, name, categories, positive)
        if numbers is None:
            raise _which_is_positive(table, name)
        if self._plan.label_threshold <= 1 and (numbers > 1).any():
            raise InputError(
                f'{table.name}: "{name}" has values above 1. Give --positive or --label-threshold.'
            )
        if (numbers == -1).any() and (numbers == 0).any() and np.isin(_present(numbers), (-1, 0, 1)).all():
            raise InputError(
                f'{table.name}: "{name}" holds -1, 0 and 1. If -1 means unlabelled, empty those cells. '
                "If it is a class, say which class is positive, with --positive."
            )
        return self._by_number(table, name, numbers, self._plan.label_threshold)

    def prediction(self) -> Values:
        table, name, positive = self._predicted, self._plan.prediction, self._plan.positive
        numbers, threshold = _numbers(table, name), self._plan.prediction_threshold
        if positive is not None and (numbers is None or (_present(numbers) % 1 == 0).all()):
            guesses, classes = _Categories.of(table, name), _Categories.of(self._labelled, self._plan.label)
            if set(guesses.meanings) <= set(classes.meanings) or (
                numbers is None and _meaning(positive) in guesses.meanings
            ):
                return self._by_word(table, name, guesses, positive)
            if numbers is None:
                raise InputError(
                    f'{table.name}: "{name}" holds {guesses}, but the labels are {classes}. Write both alike.'
                )
        if numbers is None:
            raise _which_is_positive(table, name)
        is_improbable = (numbers > 1) | ((numbers < 0) & (numbers != -1))  # -1 is a common negative class.
        if threshold == Fairness.model_fields["prediction_threshold"].default and is_improbable.any():
            span = f'"{name}" runs from {np.nanmin(numbers):g} to {np.nanmax(numbers):g}, so it is no probability.'
            if not (numbers < 0).any():  # Percentages or codes, nearly all of which would count as positive.
                raise InputError(
                    f"{table.name}: {span} Give --prediction-threshold, or --positive for codes."
                )
            self.conventions.append(f"{span} For log-odds, give --prediction-threshold 0.")
        if positive is not None:
            self.conventions.append(f'A high "{name}" is taken to predict "{positive}".')
        return self._by_number(table, name, numbers, threshold)

    def identity(self, name: str) -> Identity:
        table = _holder(name, self._tables[::-1])
        column, numbers = table.column(name), _numbers(table, name)
        absent = self._plan.missing_identity == "absent"
        if numbers is not None and not ((numbers < 0) | (numbers > 1)).any():
            values, rest = self._aligned(table, numbers), {"1": "0"}
            levels = {"1": np.packbits((values >= self._plan.identity_threshold) & (values > 0))}
            self._has_shares |= bool(((values > 0) & (values < 1)).any())
            if not absent and np.isnan(values).any() and (_present(values) == 1).all():
                self.conventions.append(
                    f'"{column}" is only ever 1 or empty. If empty means no, give --missing-identity absent.'
                )
        else:
            categories = _Categories.of(table, name)
            names = categories.names
            if numbers is not None and len(names) > _MOST_GRADES and (_present(numbers) % 1).any():
                raise InputError(
                    f'{table.name}: "{column}" is a measurement, from {np.nanmin(numbers):g} to '
                    f"{np.nanmax(numbers):g}. Put it into bands, or write shares from 0 to 1."
                )
            limits.enforce(
                len(names), limits.GROUP_LEVELS, what=f'{table.name}: "{column}"', unit="categories"
            )
            self._say_blanks(column, categories)
            values = self._aligned(table, np.where(categories.codes < 0, np.nan, categories.codes))
            levels = {level: np.packbits(values == code) for code, level in enumerate(names)}
            is_pair = len(names) == 2 and not (absent and np.isnan(values).any())
            rest = dict(zip(names, names[::-1] if is_pair else (f"not {n}" for n in names), strict=True))
        missing = np.isnan(values)
        if missing.all():
            raise InputError(f'{table.name}: "{column}" is empty for every prediction. Leave that group out.')
        self._most_missing = max(self._most_missing, int(missing.sum()))
        return Identity(column, np.packbits(~missing | absent), levels, rest)

    def say_how_identities_were_read(self) -> None:
        if self._has_shares:
            threshold = self._plan.identity_threshold
            share = f"at least {threshold:g}" if threshold else "above 0"
            self.conventions.append(f"An identity that is a share of annotators counts where it is {share}.")
        absent = self._plan.missing_identity == "absent"
        how = "counted as absent" if absent else "left out of that identity's groups"
        rows = f"in up to {self._most_missing:,} rows" if self._most_missing else "there is none"
        self.conventions.append(f"A missing identity is {how} ({rows}).")

    def _by_word(self, table: Table, name: str, categories: _Categories, positive: str) -> Values:
        others = [other for other in categories.names if _meaning(other) != _meaning(positive)]
        negative = f", and negative where it says {', '.join(others[:_NAMED])}" if others else ""
        more = " or anything else" if len(others) > _NAMED else ""
        self.conventions.append(f'"{name}" is positive where it says "{positive}"{negative}{more}.')
        self._say_blanks(name, categories)
        return self._aligned(table, categories.equal_to(positive))

    def _by_number(self, table: Table, name: str, numbers: Values, threshold: float) -> Values:
        if np.isin(_present(numbers), (0, 1)).all():
            self.conventions.append(f'"{name}" is positive where it is 1, true or yes.')
            return self._aligned(table, numbers)
        self.conventions.append(f'"{name}" is positive where it is at least {threshold:g}.')
        return self._aligned(table, np.where(np.isnan(numbers), np.nan, numbers >= threshold))

    def _say_blanks(self, name: str, categories: _Categories) -> None:
        if categories.blanks:
            spellings = " or ".join(f'"{blank}"' for blank in categories.blanks)
            self.conventions.append(f'In "{name}", {spellings} is read as an empty cell.')

    def _aligned(self, table: Table, values: ArrayLike) -> Values:
        array = np.asarray(values, float)
        return (
            array if self._join is None or table is self._tables[0] else np.append(array, np.nan)[self._join]
        )

    def _joined(self) -> NDArray[np.intp]:
        """For each row of the first table, its row in the second, or -1."""
        name = self._plan.id or next((n for n in _ID_HEADERS if all(t.find(n) for t in self._tables)), None)
        if name is None:
            raise InputError("Say which column joins the two tables, with --id.")
        first, second = (_ids(table, name) for table in self._tables)
        rows: NDArray[np.intp] = pd.Index(second).get_indexer(first)
        if (rows < 0).any():  # A spreadsheet turns 007 into 7, and pandas turns 7 into 7.0.
            plain = [pd.Index(ids.str.replace(_WHOLE_NUMBER, r"\1", regex=True)) for ids in (first, second)]
            if all(ids.is_unique for ids in plain):
                rows = plain[1].get_indexer(plain[0])
        if not (matched := int((rows >= 0).sum())):
            raise InputError(
                f'No "{name}" is in both tables: {self._tables[0].name} begins with "{first.iloc[0]}" and '
                f'{self._tables[1].name} with "{second.iloc[0]}". Write them alike, or name another with --id.'
            )
        self.conventions.append(
            f'Joined by "{name}": {matched:,} rows match; {len(first) - matched:,} predictions have no label, and '
            f"{len(second) - matched:,} labels no prediction."
        )
        return rows


def _holder(name: str, tables: list[Table]) -> Table:
    """The first of these tables to have the column."""
    for table in tables:
        if table.find(name):
            return table
    raise no_such_column(tables[0].name, name, [column for table in tables for column in table.columns])


def _ids(table: Table, name: str) -> "pd.Series[str]":
    ids = table.text(name)
    if (bad := ids.duplicated() | (ids == "")).any():
        raise InputError(
            f'{table.where(bad.idxmax())}: the id "{ids[bad].iloc[0]}" is empty or repeated. Give each row its own.'
        )
    return ids


def _numbers(table: Table, name: str) -> Values | None:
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


def _present(values: Values) -> Values:
    return values[~np.isnan(values)]


def _blanks(cells: list[str]) -> set[str]:
    """Not "none", which is a religion or a kind of abuse, nor an NA that stands for North America."""
    blanks = {cell for cell in cells if cell.casefold() in MISSING - {"none"}}
    return blanks - {"NA"} if _REGIONS.intersection(cells) else blanks


def _folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).strip().casefold().removesuffix(".")


def _meaning(word: str) -> str:
    """One spelling for 1, true and yes, and one for their opposites."""
    word = _folded(word)
    return "1" if word in YES else "0" if word in NO else word


def _which_is_positive(table: Table, name: str) -> InputError:
    return InputError(
        f'{table.name}: "{name}" holds {_Categories.of(table, name)}. Say which is positive, with --positive.'
    )
