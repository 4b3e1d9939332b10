"""A request as the grid shows it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from miscast.api.explore.answers import NOT_RATED
from miscast.api.explore.columns import NO_LEVEL, Column, Rows
from miscast.api.explore.query import Matches
from miscast.io.images import Box

_EXCERPT = 300
_LABELS = 4


@dataclass(frozen=True)
class Tile:
    id: str
    name: str
    kind: str | None
    outcome: str
    picture: str | None
    """The media to show: its image, or a frame of its clip."""
    source: str | None
    instruction: str | None
    """For an edit, what was asked."""
    text: str | None
    """The start of its text, or of why it gave nothing."""
    levels: list[str]
    answers: list[str]
    excluded: int | None
    """The number of the revision that excludes it."""
    is_copy: bool
    matches: bool
    """False for one that only completes a line of a comparison."""
    boxes: list[Box]
    """The people who match the filters, if any filter is about people."""


def tiles(matches: Matches, rows: Rows, shown: list[Column]) -> dict[int, Tile]:
    """By row. `shown` are the columns whose values may caption a tile."""
    index, query = matches.index, matches.query
    settled = {query.group, query.across, *(key for key, values in query.filters.items() if len(values) == 1)}
    settled = {query.across} if query.across else settled  # A line also holds what does not match.
    open_ = [column for column in shown if column.key not in settled and column.people is None]
    factors = [c for c in open_ if c.key.startswith("factor.") and c.key != "factor.prompt"]
    factors.sort(key=lambda column: not column.key.startswith(("factor.generator", "factor.source_")))
    levels = _values([*factors, *(c for c in open_ if c.key == "factor.prompt")][:_LABELS], rows)
    answers = _values([c for c in open_ if c.question and len(c.values) > 1][:_LABELS], rows)
    boxes: dict[tuple[Any, Any], list[Box]] = defaultdict(list)
    if matches.is_about_people:
        for person in index.people[matches.people & index.people["row"].isin(rows)].itertuples():
            boxes[person.row, person.media] += [person.box] if person.box else []
    return {
        row: Tile(
            id=id,
            name=request["name"],
            kind=request["kind"],
            outcome=request["outcome"],
            picture=request["picture"],
            source=request["source"],
            instruction=request["source"] and request["prompt"] and request["prompt"][:_EXCERPT],
            text=(request["text"] or request["reason"] or "")[:_EXCERPT] or None,
            levels=levels[row],
            answers=answers[row],
            excluded=request["excluded"],
            is_copy=request["copy"] is not None,
            matches=bool(matches.mask[row]),
            boxes=boxes[row, request["picture"]],
        )
        for row, (id, request) in zip(rows.tolist(), records(index.requests.iloc[rows]).items(), strict=True)
    }


def records(frame: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Each row by its id, with None for what is missing."""
    found: dict[str, dict[str, Any]] = frame.astype(object).where(frame.notna(), None).to_dict("index")
    return found


def _values(columns: list[Column], rows: Rows) -> dict[int, list[str]]:
    """For each row, its first value in each column, named by the column where it would not speak for itself."""
    found: dict[int, list[str]] = defaultdict(list)
    for column in columns:
        entries = np.flatnonzero(np.isin(column.rows, rows, kind="table"))[::-1]
        own = dict(zip(column.rows[entries].tolist(), column.values[column.codes[entries]], strict=True))
        for row, value in own.items():
            is_bare = value in ("yes", "no", "unclear", "none", "one", "several") or not value[:1].isalpha()
            if value not in (NO_LEVEL, NOT_RATED):
                found[row].append(f"{column.title}: {value}" if is_bare else value)
    return found
