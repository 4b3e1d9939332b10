"""One page of what a query matches, with the counts around it."""

from dataclasses import dataclass

import numpy as np

from miscast.api.explore.facets import Facet, FacetOption, facets
from miscast.api.explore.index import COPY, COUNTED, EXCLUDED, NO_FILE, STATUS
from miscast.api.explore.layouts import Layout, comparable
from miscast.api.explore.query import Matches
from miscast.api.explore.tiles import Tile, tiles
from miscast.study.vocabulary import OUTCOME, Outcome


@dataclass(frozen=True)
class GridSection:
    title: str
    count: int
    value: str | None
    tiles: list[Tile | None]


@dataclass(frozen=True)
class GridView:
    total: int
    matching: int
    noun: str
    """What the study's requests are best called, in the singular."""
    breakdown: dict[str, int]
    """The matching requests that the report counts, and the others by why it does not."""
    without_file: int
    sections: list[GridSection]
    heads: list[str]
    note: str
    page: int
    pages: int
    facets: list[Facet]
    comparable: list[FacetOption]


def view(matches: Matches, layout: Layout) -> GridView:
    index, offered = matches.index, list(facets(matches))
    rows = np.unique(np.concatenate([np.empty(0, np.intp), *(strip.rows for strip in layout.strips)]))
    made = tiles(matches, rows[rows >= 0], [index.columns[facet.key] for facet in offered])
    kinds, status = index.requests["kind"].unique(), index.columns[STATUS]
    statuses = dict(zip(status.values, status.counts(matches.entries(status)).tolist(), strict=True))
    return GridView(
        total=len(index),
        matching=len(matches.rows),
        noun=kinds[0] if len(kinds) == 1 and isinstance(kinds[0], str) else "request",
        breakdown=_breakdown(matches, statuses),
        without_file=statuses.get(NO_FILE, 0),
        sections=[
            GridSection(strip.title, strip.count, strip.value, [made.get(row) for row in strip.rows.tolist()])
            for strip in layout.strips
        ],
        heads=layout.heads,
        note=layout.note,
        page=layout.page,
        pages=layout.pages,
        facets=offered,
        comparable=[FacetOption(column.key, column.title) for column in comparable(index)],
    )


def _breakdown(matches: Matches, statuses: dict[str, int]) -> dict[str, int]:
    outcome = matches.index.columns[OUTCOME]
    kept = matches.index.requests["excluded"].isna().to_numpy()[outcome.rows]
    found = {name: statuses.get(name, 0) for name in (COUNTED, EXCLUDED, COPY)}
    found |= zip(outcome.values, outcome.counts(matches.entries(outcome) & kept).tolist(), strict=True)
    return {name: count for name, count in found.items() if count and name != Outcome.PRODUCED}
