"""Writing CSV that programs can trust and spreadsheets cannot be tricked by."""

import os
import re
from pathlib import Path

import pandas as pd

from miscast.errors import InputError

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Replace `path` in one step with UTF-8 CSV, without the index.

    Text that a spreadsheet would run as a formula gains a leading apostrophe, which `read_table` removes.
    """
    safe = pd.DataFrame(
        {_as_text(name): _defused(cells) for name, cells in frame.reset_index(drop=True).items()}
    )
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            # CRLF is the standard's line end, and makes the writer quote a cell that holds either character.
            safe.to_csv(draft, index=False, encoding="utf-8", errors="replace", lineterminator="\r\n")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except PermissionError:
        raise InputError(
            f"{path} cannot be replaced. If it is open in Excel or another program, "
            "close it and run the command again."
        ) from None
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). The earlier file, if any, is intact."
        ) from None


def _defused(cells: "pd.Series[str]") -> "pd.Series[str]":
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    if isinstance(cells.dtype, pd.StringDtype | pd.CategoricalDtype):
        distinct = cells.dropna().unique()
        if all(_as_text(cell) == cell for cell in distinct):
            return cells
    return pd.Series([_as_text(cell) for cell in cells], dtype=object)


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
