"""Finding the table in a grid of cells: under its title, above its notes, between its empty rows."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from miscast import limits
from miscast.errors import InputError
from miscast.io.tables.table import Table, no_such_column, same_header
from miscast.io.tables.values import MISSING, is_number

HEAD_ROWS = 200
_CHUNK_ROWS = 20_000
_INVISIBLE = "[\x00\x1a\u200b\u200e\u200f\u2060\ufeff]"
_FOOTNOTE = re.compile(r"(notes?|sources?)\s*:|#\s|\*+\s|```|\(\d+ rows?\b", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_UNIT = re.compile(r"\(.*\)|\[.*\]|%|-+|:?-{3,}:?")

Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    row: int
    names: tuple[str, ...]
    title: str = ""


def check_size(path: Path, rows: int, columns: int) -> None:
    limits.enforce(rows, limits.TABLE_ROWS, what=path.name, unit="rows")
    limits.enforce(columns, limits.TABLE_COLUMNS, what=path.name, unit="columns")
    limits.enforce(rows * columns, limits.TABLE_CELLS, what=path.name, unit="cells")


def read_rows(path: Path, rows: Iterator[Row], wanted: Sequence[str] | None, sheet: str | None) -> Table:
    """The table among these rows of cells, with the `wanted` columns or all."""
    head = list(itertools.islice(rows, HEAD_ROWS))
    header = _find_header(path, head)
    keep = select(path, header.names, wanted)
    body = itertools.chain(head[header.row :], rows)
    # Only this mapping holds the columns, so each is freed as it is tidied. That halves the peak for a large file.
    return _assemble(path, header, dict(zip(keep, _transpose(path, header, body, keep), strict=True)), sheet)


def _find_header(path: Path, head: Sequence[Row]) -> Header:
    """The first row that names most columns, unless the row under it names them better."""
    check_size(path, 0, max(map(len, head), default=0))
    rows = [[" ".join(re.sub(_INVISIBLE, "", cell).split()) for cell in row] for row in head]
    if not any(map(any, rows)):
        raise InputError(f"{path.name} is empty. It needs a row of column names, with the data under it.")
    widths = [0 if _is_comment(row) else _filled(row) for row in rows]
    usual = max(Counter(width for width in widths if width > 1).most_common(1), default=(1, 0))[0]
    at = next((at for at, width in enumerate(widths) if width > usual / 2), 0)
    while (below := _better_header(rows, at)) is not None:
        at = below
    title = "\n".join(" ".join(filter(None, row)) for row in rows[:at] if any(row))
    names = _stacked_names(rows, at)
    if all(is_number(name) for name in names if name):
        raise InputError(
            f"{path.name}, row {at + 1}: these are numbers. Add a row of column names above them."
        )
    return Header(at + 1, tuple(names), title)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_comment(row: Row) -> bool:
    return bool(row) and row[0].startswith(("# ", "```"))


def _better_header(rows: Sequence[Row], at: int) -> int | None:
    """A later row to prefer: this one is `Exported:,today`, or names groups of columns."""
    below = next((index for index in range(at + 1, len(rows)) if any(rows[index])), None)
    if below is None:
        return None
    row, names = rows[at], rows[below]
    if row and row[0].endswith(":") and _filled(row) <= 2:
        return below
    spans = _filled(names[1:]) > len({cell for cell in row[1:] if cell})
    data = rows[below + 1 :]
    recurs = any(name and name == cell for other in data for name, cell in zip(names, other, strict=False))
    has_values = any(is_number(name) or re.search(r"\.\w{3,4}$", name) for name in names)
    return below if spans and data and not recurs and not has_values else None


def _stacked_names(rows: Sequence[Row], at: int) -> list[str]:
    """Complete a header from the rows stacked on it, as merged cells leave them."""
    stacked = list(
        itertools.takewhile(lambda row: _filled(row) > 1 and not _is_comment(row), reversed(rows[:at]))
    )
    width = max(map(len, [rows[at], *stacked]))
    names, *above = ([*row, *[""] * (width - len(row))] for row in [rows[at], *stacked])
    repeats = Counter(names)
    if above:
        groups = pd.Series(above[0]).replace("", None).ffill().fillna("")
        names = [
            f"{g} {name}".strip() if name and repeats[name] > 1 else name
            for g, name in zip(groups, names, strict=True)
        ]
    return [name or next((row[index] for row in above if row[index]), "") for index, name in enumerate(names)]


def select(path: Path, names: Sequence[str], wanted: Sequence[str] | None) -> list[int]:
    """The positions of the wanted columns, or of all."""
    if wanted is None:
        return list(range(len(names)))
    for name in wanted:
        if not any(same_header(name, column) for column in names):
            raise no_such_column(path.name, name, [column for column in names if column])
    return [at for at, column in enumerate(names) if any(same_header(name, column) for name in wanted)]


def _transpose(path: Path, header: Header, rows: Iterable[Row], keep: Sequence[int]) -> list[pa.ChunkedArray]:
    """Columns from rows, a chunk at a time so that few cells are ever Python objects."""
    width, chunks = len(header.names), list[list[pa.Array]]([] for _ in keep)
    numbered, count = enumerate(rows, header.row + 1), 0
    while True:
        cells: list[str] = []
        for number, row in itertools.islice(numbered, _CHUNK_ROWS):
            cells += row if len(row) == width else _fitted(path, number, row, width)
        if not cells:
            return [pa.chunked_array(chunk, pa.large_string()) for chunk in chunks]
        count += len(cells) // width
        check_size(path, count, width)
        block = pa.array(cells, pa.large_string())
        for chunk, at in zip(chunks, keep, strict=True):
            chunk.append(block.take(np.arange(at, len(cells), width)))


def _fitted(path: Path, number: int, row: Row, width: int) -> Row:
    if any(map(str.strip, row[width:])):
        raise InputError(
            f"{path.name}, row {number}: {len(row)} cells under {width} column names. "
            "Name every column, and put text that contains the separator in double quotes."
        )
    return [*row[:width], *[""] * (width - len(row))]


def tidy(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells without stray white space, invisible characters, or the apostrophe that guards a formula."""
    return pa.chunked_array([_tidy_chunk(chunk) for chunk in cells.chunks], pa.large_string())


def _tidy_chunk(cells: pa.Array) -> pa.Array:
    cells = pc.fill_null(cells.cast(pa.large_string()), "")
    # Looking at the raw bytes first spares clean columns the regular expressions.
    raw = cells.buffers()[2].to_pybytes() if cells.buffers()[2] else b""
    if not raw.isascii() or b"\0" in raw or b"\x1a" in raw:
        cells = pc.replace_substring_regex(cells, _INVISIBLE, "")
        cells = pc.replace_substring_regex(cells, "[\u00a0\u202f]", " ")
        cells = pa.array(pd.Series(cells, dtype="str").str.normalize("NFC"), pa.large_string())
    if b"\r" in raw:
        cells = pc.replace_substring_regex(cells, "\r\n?", "\n")
    if b"'" in raw:
        cells = pc.replace_substring_regex(cells, r"^'(\s*[=+\-@])", r"\1")
    return pc.utf8_trim_whitespace(cells)


def _assemble(path: Path, header: Header, columns: dict[int, pa.ChunkedArray], sheet: str | None) -> Table:
    """A table from the columns under a header, less the rows that are not data."""
    named: dict[str, pa.ChunkedArray] = {}
    for at in list(columns):
        name, cells = header.names[at], tidy(columns.pop(at))
        if not name and not pc.any(pc.not_equal(cells, "")).as_py():
            continue
        if name in named and not cells.equals(named[name]):
            raise InputError(
                f'{path.name}, row {header.row}: two columns are called "{name}". Rename one or, if each is '
                f'about an image of its own, add the image to each name: "{name} [1.png]".'
            )
        named[name or f"column {at + 1}"] = cells
    frame = pa.table(named).to_pandas()
    frame.index = pd.RangeIndex(header.row + 1, header.row + 1 + len(frame))
    frame, notes = _data_rows(frame, whole=len(named) >= _filled(header.names))
    return require_rows(Table(path, frame, header.title, sheet, tuple(f"{path.name}, {n}" for n in notes)))


def require_rows(table: Table) -> Table:
    if not len(table):
        raise InputError(f"{table.name} has no rows of data. Check that the export finished.")
    return table


def _data_rows(frame: pd.DataFrame, *, whole: bool) -> tuple[pd.DataFrame, list[str]]:
    filled = np.zeros(len(frame), dtype=np.int32)
    repeats_header = np.ones(len(frame), dtype=bool)
    for name, cells in frame.items():
        filled += (cells != "").to_numpy()
        if repeats_header.any():
            repeats_header &= (cells == name).to_numpy()
    keep = (filled > 0) & ~repeats_header
    notes = []
    for at in _not_data(frame, filled, whole=whole):
        keep[at] = False
        text = " ".join(filter(None, frame.iloc[at]))
        notes.append(f'row {frame.index[at]}: "{text[:60]}" is not data and was left out.')
    if keep.all():
        return frame, notes
    count = int(keep.sum())
    return (frame.iloc[:count] if keep[:count].all() else frame[keep]), notes


def _not_data(frame: pd.DataFrame, filled: np.ndarray, *, whole: bool) -> Iterable[int]:
    """A row of units under the header, then totals and footnotes from the bottom up."""
    present = np.flatnonzero(filled)
    if len(present) < 2:
        return
    if all(_UNIT.fullmatch(cell) for cell in frame.iloc[present[0]] if cell):
        yield int(present[0])
    for at in present[:0:-1]:
        first, *rest = filter(None, frame.iloc[at])
        is_total = _TOTAL.fullmatch(first) and all(is_number(cell) or cell in MISSING for cell in rest)
        is_alone = whole and frame.shape[1] > 1 and not rest
        is_marked, is_below_gap = bool(_FOOTNOTE.match(first)), not filled[at - 1]
        is_note = is_alone and (is_marked or (is_below_gap and " " in first))
        # A note's own commas may spread it over some of the columns.
        is_spread_note = is_marked and is_below_gap and filled[at] < max(frame.shape[1], 2)
        if not (is_total or is_note or is_spread_note):
            return
        yield int(at)
