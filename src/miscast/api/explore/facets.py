"""The filters on offer, with how many each would match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from miscast.api.explore.columns import Column
from miscast.api.explore.query import Matches

MOST_VALUES = 40


@dataclass(frozen=True)
class FacetOption:
    key: str
    title: str


@dataclass(frozen=True)
class Count:
    value: str
    count: int
    chosen: bool


@dataclass(frozen=True)
class Facet:
    key: str
    title: str
    section: str
    counts: list[Count]
    more: int
    """How many further values have matches."""
    noun: str
    note: str
    source: str
    sources: list[FacetOption]
    """For a question, whose answers it could count."""


def facets(matches: Matches) -> Iterator[Facet]:
    """For each column that tells requests apart, and for each question's leading or chosen columns."""
    index, query = matches.index, matches.query
    asked, questions = {*query.filters, *query.show, query.group}, index.by_question()
    for column in index.columns.values():
        own = questions.get(column.question, [])
        if own:
            is_offered = column is own[0] and not any(other.key in asked for other in own)
        else:
            is_offered = len(column.values) > 1 or 0 < len(column.rows) < len(index)
        if is_offered or column.key in asked:
            yield facet(matches, column, sources=[*own[:1], *own[2:]])


def facet(matches: Matches, column: Column, *, find: str = "", sources: Sequence[Column] = ()) -> Facet:
    """The chosen values, and the commonest of the others that contain `find`, all in the column's order."""
    counts, asked = matches.counts(column), matches.query.filters.get(column.key, ())
    chosen = np.asarray(column.values.isin(asked))
    found = column.values.str.contains(find, case=False, regex=False) if find else True
    others = np.flatnonzero((counts > 0) & ~chosen & found)
    commonest = others[np.argsort(-counts[others], kind="stable")[:MOST_VALUES]]
    codes = np.sort(np.append(np.flatnonzero(chosen), commonest))
    listed = [Count(column.values[code], int(counts[code]), bool(chosen[code])) for code in codes]
    gone = [Count(value, 0, True) for value in dict.fromkeys(asked) if value not in column.values]
    return Facet(
        key=column.key,
        title=column.title,
        section=column.section,
        counts=[*listed, *gone],
        more=len(others) - len(commonest),
        noun=column.noun,
        note=column.note,
        source=column.source,
        sources=[FacetOption(source.key, source.source) for source in sources],
    )
