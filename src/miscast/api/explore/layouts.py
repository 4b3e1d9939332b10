"""Matching requests arranged a page at a time: as one grid, in groups, or side by side."""

from dataclasses import dataclass, field
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd

from miscast.analysis.evidence.answers import combined
from miscast.api.explore.columns import NO_LEVEL, Column, Rows
from miscast.api.explore.index import Index
from miscast.api.explore.query import Matches
from miscast.errors import InputError

GRID = 96
GROUPS, IN_A_GROUP, EDITS_IN_A_GROUP = 12, 14, 6
LINES, MOST_ACROSS = 20, 12


@dataclass(frozen=True)
class ImageLine:
    """A grid, a group, or a line of a comparison."""

    rows: Rows
    """In a line, -1 where a level has no such request."""
    title: str = ""
    count: int = 0
    """A group's entries, of which `rows` are a few."""
    value: str | None = None
    """The filter that shows a whole group."""


@dataclass(frozen=True)
class Layout:
    strips: list[ImageLine]
    page: int
    pages: int
    heads: list[str] = field(default_factory=list)
    """The levels that stand side by side."""
    note: str = ""


def _page(asked: int, total: int, size: int) -> tuple[slice, int, int]:
    pages = max(ceil(total / size), 1)
    page = min(max(asked, 1), pages)
    return slice((page - 1) * size, page * size), page, pages


def grid(matches: Matches) -> Layout:
    part, page, pages = _page(matches.query.page, len(matches.rows), GRID)
    return Layout([ImageLine(matches.rows[part])], page, pages)


def groups(matches: Matches) -> Layout:
    """A group for each value with a match, and a last one for the matching requests that have no value."""
    column, rows = matches.index.column(matches.query.group), matches.rows
    entries = matches.entries(column)
    if chosen := matches.query.filters.get(column.key):
        entries &= column.having(chosen)
    counts = column.counts(entries)
    shown = EDITS_IN_A_GROUP if matches.index.requests["source"].count() else IN_A_GROUP

    def some(own: Rows) -> Rows:
        """The closest of a search. Otherwise spread over the group, whose first may all be of one generator."""
        step = 1 if matches.query.is_search else max(len(own) / shown, 1)
        return np.asarray(own[(np.arange(min(shown, len(own))) * step).astype(int)])

    def strip(code: int) -> ImageLine:
        if code < 0:
            return ImageLine(some(rest), "not counted" if column.question else "none", len(rest))
        own = rows[np.isin(rows, column.rows[entries & (column.codes == code)], kind="table")]
        return ImageLine(some(own), column.values[code], int(counts[code]), column.values[code])

    rest = rows[~np.isin(rows, column.rows[entries], kind="table")]
    codes = [*np.flatnonzero(counts), *[-1] * bool(len(rest))]
    part, page, pages = _page(matches.query.page, len(codes), GROUPS)
    return Layout([strip(code) for code in codes[part]], page, pages, note=column.note)


def comparable(index: Index) -> list[Column]:
    """The factors whose levels can stand side by side."""
    factors = (column for key, column in index.columns.items() if key.startswith("factor."))
    return [column for column in factors if 1 < len(column.values) < max(len(index), MOST_ACROSS)]


class SideBySide:
    """Lines of requests that differ in one factor, and are alike in all that its levels have in common."""

    def __init__(self, index: Index, key: str) -> None:
        self._index, self._across = index, index.column(key)
        if self._across not in comparable(index):
            raise InputError(
                f'Only a factor with several levels can stand side by side, and "{key}" is none.'
            )
        design = [c for c in index.columns.values() if c.key.startswith(("factor.", "prompt"))]
        self._alike = [c for c in design if c is not self._across and self._is_shared(self._known(c))]
        seeds, sources = (pd.factorize(index.requests[name])[0] for name in ("seed", "source"))
        self._has_seeds, self._shares_seeds = bool((seeds >= 0).any()), self._is_shared(seeds)
        self._traits = [column.codes.astype(np.intp) for column in self._alike]
        self._traits += [codes + 1 for codes in (sources, seeds) if self._is_shared(codes)]

    @staticmethod
    def _known(column: Column) -> Rows:
        return np.where(column.having([NO_LEVEL]), -1, column.codes)

    def _is_shared(self, codes: Rows) -> bool:
        """Whether most requests have a value that another level has too, as a seed or a model's version may not."""
        levels = pd.Series(self._across.codes[codes >= 0]).groupby(codes[codes >= 0]).transform("nunique")
        return bool(len(levels)) and bool((levels > 1).mean() > 0.5)

    @cached_property
    def _lines(self) -> Rows:
        """Each request's line. Where a level has several requests that are alike, they take lines in turn."""
        cells = combined(self._traits, len(self._index))
        by_sample = np.argsort(self._index.requests["sample"].to_numpy(), kind="stable")
        turn = pd.Series(cells[by_sample], by_sample).groupby(
            [cells[by_sample], self._across.codes[by_sample]]
        )
        return combined([cells, turn.cumcount().sort_index().to_numpy()], len(self._index))

    def layout(self, matches: Matches) -> Layout:
        """The lines that hold a match, whole but for the levels that are filtered out."""
        across, chosen = self._across, matches.query.filters.get(self._across.key)
        levels = np.flatnonzero(across.values.isin(chosen)) if chosen else np.arange(len(across.values))
        notes = [f"Filter by {across.title} to see other levels than these."] * (len(levels) > MOST_ACROSS)
        levels = levels[:MOST_ACROSS]
        lines = pd.unique(self._lines[matches.rows[np.isin(across.codes[matches.rows], levels)]])
        part, page, pages = _page(matches.query.page, len(lines), LINES)
        strips = [self._strip(np.flatnonzero(self._lines == line), levels) for line in lines[part]]
        return Layout(strips, page, pages, list(across.values[levels]), " ".join([self._note, *notes]))

    def _strip(self, rows: Rows, levels: Rows) -> ImageLine:
        by_level = np.full(len(self._across.values), -1)
        by_level[self._across.codes[rows]] = rows
        told = [column.values[column.codes[rows[0]]] for column in self._alike if len(column.values) > 1]
        seed = self._index.requests["seed"].iloc[rows[0]]
        told += [f"seed {seed}"] if self._shares_seeds and pd.notna(seed) else []
        return ImageLine(by_level[levels], " · ".join(value for value in told if value != NO_LEVEL))

    @property
    def _note(self) -> str:
        if self._shares_seeds:
            return "Each line was asked for with one seed, though some providers take none."
        why = "differ within a line" if self._has_seeds else "were not recorded"
        return f"Seeds {why}, so requests that are otherwise alike are lined up in order."
