"""What to show of a study, and which requests that is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from miscast.api.explore.columns import Column, Mask, Rows
from miscast.api.explore.index import Index
from miscast.errors import InputError

_SETTINGS = ("text", "search", "like", "group", "across")


@dataclass(frozen=True, kw_only=True)
class ImageQuery:
    filters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By column: a request must have one of its values, in every column named."""
    text: str = ""
    """Must be in a request's name, prompt or text."""
    search: str = ""
    """Words that the pictures are ranked by."""
    like: str = ""
    """The id of a request whose picture the others are ranked by."""
    group: str = ""
    across: str = ""
    """A factor whose levels stand side by side."""
    show: Sequence[str] = ()
    """Columns of answers to count in place of those that the report leads with."""
    page: int = 1

    @property
    def is_search(self) -> bool:
        return bool(self.search or self.like)

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str]]) -> "ImageQuery":
        """From a URL's parameters. Any that is not one of the other fields is a filter."""
        given: dict[str, list[str]] = {}
        for key, value in pairs:
            given.setdefault(key, []).append(value)
        settings = {name: given.pop(name, [""])[-1].strip() for name in _SETTINGS}
        page, show = given.pop("page", ["1"])[-1], given.pop("show", [])
        if not (page.isdecimal() and len(page) < 10):
            raise InputError(f'"{page}" is not the number of a page.')
        return cls(filters=given, show=show, page=int(page), **settings)


class Matches:
    """The requests that pass a query's filters. Filters about people must all hold of the same person.

    Args:
        scores: For a search, each request's closeness to it; one with NaN does not match.
    """

    def __init__(self, index: Index, query: ImageQuery, scores: NDArray[np.float32] | None = None) -> None:
        self.index, self.query, self._scores = index, query, scores
        self._always = np.ones(len(index), bool) if scores is None else ~np.isnan(scores)
        if query.text:
            texts = (index.requests[name].str for name in ("name", "prompt", "text"))
            self._always &= np.any([t.contains(query.text, case=False, regex=False) for t in texts], axis=0)
        self._requests: dict[str, Mask] = {}
        self._people: dict[str, Mask] = {}
        for key, values in query.filters.items():
            column = index.column(key)
            entries = column.having(values)
            if column.people is None:
                self._requests[key] = _marked(column.rows[entries], len(index))
            else:
                self._people[key] = _marked(column.people[entries], len(index.people))
        self.mask, self.people = self._passing()

    @property
    def is_about_people(self) -> bool:
        return bool(self._people)

    @cached_property
    def rows(self) -> Rows:
        """In the study's order or, for a search, the closest first."""
        rows = np.flatnonzero(self.mask)
        return rows if self._scores is None else rows[np.argsort(-self._scores[rows], kind="stable")]

    def entries(self, column: Column) -> Mask:
        """Which of a column's entries match."""
        return column.within(self.mask, self.people)

    def counts(self, column: Column) -> NDArray[np.intp]:
        """For each of a column's values, how many entries would match if it were the column's only filter."""
        is_filtered = column.key in self.query.filters
        return column.counts(
            column.within(*self._passing(column.key)) if is_filtered else self.entries(column)
        )

    def _passing(self, but: str = "") -> tuple[Mask, Mask]:
        requests, people = (
            [mask for key, mask in masks.items() if key != but] for masks in (self._requests, self._people)
        )
        who = np.all([np.ones(len(self.index.people), bool), *people], axis=0)
        if people:
            requests.append(_marked(self.index.people["row"].to_numpy()[who], len(self.index)))
        return np.all([self._always, *requests], axis=0), who


def _marked(positions: NDArray[np.integer], length: int) -> Mask:
    return np.bincount(positions, minlength=length) > 0
