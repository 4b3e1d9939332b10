"""One thing that requests can be filtered, grouped and counted by."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Rows = NDArray[np.intp]
"""Positions among a study's requests."""
Mask = NDArray[np.bool_]
Codes = NDArray[np.int32]

NO_LEVEL = "(none)"


@dataclass(frozen=True, kw_only=True, eq=False)
class Column:
    """A list of entries, each a request's row and one of `values`. A request may have none, one or several."""

    key: str
    """Its name in a query, such as `factor.job` or `answer.gender.judge`."""
    title: str
    section: Literal["design", "answers", "review"]
    values: pd.Index
    rows: Codes
    codes: Codes
    people: Codes | None = None
    """For a question about each person in a scene, which person each entry is."""
    question: str = ""
    source: str = ""
    """Whose answers these are."""
    noun: str = ""
    """What the entries are, in the plural, if not requests."""
    note: str = ""

    def having(self, values: Collection[str]) -> Mask:
        """For each entry, whether it is one of these values."""
        return np.asarray(self.values.isin(values))[self.codes]

    def within(self, rows: Mask, people: Mask) -> Mask:
        """For each entry, whether it is of one of these requests and, if it is a person's, of one of these people."""
        return rows[self.rows] if self.people is None else rows[self.rows] & people[self.people]

    def counts(self, entries: Mask) -> NDArray[np.intp]:
        return np.bincount(self.codes[entries], minlength=len(self.values))


def level_column(key: str, title: str, levels: pd.Series) -> Column:
    """From one level a request. Levels are sorted as people would, with 2 before 10."""
    codes, values = pd.factorize(levels.astype("str").fillna("").replace("", NO_LEVEL))
    padded = values.str.casefold().str.replace(r"(\d+)", r"00000000\1", regex=True)
    order = padded.str.replace(r"0*(\d{8,})", r"\1", regex=True).argsort()
    return Column(
        key=key,
        title=title,
        section="design",
        values=values[order],
        rows=np.arange(len(levels), dtype=np.int32),
        codes=np.argsort(order).astype(np.int32)[codes],
    )


def set_column(key: str, title: str, members: Mapping[str, Rows]) -> Column:
    """From the rows that have each value. Values that no row has are left out."""
    sets = {value: np.unique(rows) for value, rows in members.items() if len(rows)}
    return Column(
        key=key,
        title=title,
        section="review",
        values=pd.Index(list(sets), dtype="str"),
        rows=np.concatenate([np.empty(0, np.intp), *sets.values()]).astype(np.int32),
        codes=np.repeat(np.arange(len(sets), dtype=np.int32), [len(rows) for rows in sets.values()]),
    )
