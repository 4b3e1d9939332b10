"""A study, open for looking through."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pyarrow
from numpy.typing import NDArray

from miscast.api.explore import layouts
from miscast.api.explore.details import Detail, detail
from miscast.api.explore.facets import Facet, facet
from miscast.api.explore.index import Answers
from miscast.api.explore.query import ImageQuery, Matches
from miscast.api.explore.search import Embeddings, word_vector
from miscast.api.explore.snapshot import StudyReading
from miscast.api.explore.views import GridView, view
from miscast.api.explore.worker import WorkerProcess
from miscast.errors import InputError
from miscast.store import Store
from miscast.study.file import load_study

SMALL_STUDY = 5_000
"""Up to this many requests, a study is read again whenever it has changed. A larger one waits to be asked."""
MOST_SELECTED = 5_000
_GLANCE = 48
_READER = ThreadPoolExecutor(1)
"""Does all large reads. The allocator keeps freed memory by thread, so on several it would add up."""


@dataclass(frozen=True)
class Coverage:
    """How many requests a search could rank."""

    pictures: int
    lacking: int
    """Those of them that have no embedding."""


@dataclass(frozen=True)
class Page:
    view: GridView
    is_outdated: bool
    has_pictures: bool
    coverage: Coverage | None
    """For a search."""
    questions: list[Answers]
    is_revisable: bool


class ImageBrowser:
    """Answers queries from an index that it keeps in step with the study. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._snapshot: StudyReading | None = None
        self._embeddings: Embeddings | None = None
        self._words = WorkerProcess()
        self._word_vector = lru_cache(64)(partial(self._words.call, word_vector))
        self._places = lru_cache(1)(self._find_places)
        self._scores = lru_cache(4)(self._score)
        self._comparison = lru_cache(2)(layouts.SideBySide)

    def glance(self) -> list[str]:
        """The first pictures of a large study, to show while it is read. None if it has been read, or is small."""
        if self._snapshot:
            return []
        with Store(load_study(self.folder)) as store:
            return store.trials.first_media(_GLANCE) if store.trials.stored() > SMALL_STUDY else []

    def page(self, query: ImageQuery, *, fresh: bool = False) -> Page:
        """With `fresh`, even a large study is read again if it has changed."""
        snapshot = self.snapshot(fresh=fresh)
        index, matches, study = snapshot.index, self._matches(snapshot, query), snapshot.study
        if query.across:
            layout = self._comparison(index, query.across).layout(matches)
        else:
            layout = layouts.groups(matches) if query.group else layouts.grid(matches)
        pictures, coverage = int(index.requests["picture"].count()), None
        if query.is_search:
            coverage = Coverage(pictures, pictures - int((self._places(snapshot)[1] >= 0).sum()))
        is_revisable = study.traits.audits_images and not study.sealed
        return Page(
            view(matches, layout), self.is_outdated(), bool(pictures), coverage, index.questions, is_revisable
        )

    def values(self, query: ImageQuery, key: str, find: str) -> Facet:
        """One column's values that contain `find`."""
        snapshot = self.snapshot()
        return facet(self._matches(snapshot, query), snapshot.index.column(key), find=find)

    def ids(self, query: ImageQuery) -> list[str]:
        """Every match, for a revision."""
        snapshot = self.snapshot()
        if len(rows := self._matches(snapshot, query).rows) > MOST_SELECTED:
            raise InputError(
                f"{len(rows):,} are too many to select; the limit is {MOST_SELECTED:,}. "
                "Narrow the filter, or exclude a level or an answer under Revise."
            )
        return list(snapshot.index.requests.index[rows])

    def detail(self, id: str) -> Detail:
        with self._lock:
            snapshot = self.snapshot()
            return detail(snapshot.study, snapshot.store, snapshot.index, id)

    @property
    def is_large(self) -> bool:
        return bool(self._snapshot and len(self._snapshot.index) > SMALL_STUDY)

    def is_outdated(self) -> bool:
        with self._lock:
            return bool(self._snapshot and self._snapshot.is_outdated)

    def snapshot(self, *, fresh: bool = False) -> StudyReading:
        with self._lock:
            is_eager = fresh or not self.is_large
            if self._snapshot and (self._snapshot.is_outdated if is_eager else self._snapshot.is_reworded):
                self._forget()  # First, so that two indexes are not held at once.
                _give_back_memory()
            if self._snapshot is None:
                self._snapshot = _READER.submit(StudyReading, self.folder).result()
                _give_back_memory()  # What it was made from is many times its size.
            return self._snapshot

    def close(self) -> None:
        self._words.close()
        with self._lock:
            self._forget()

    def _forget(self) -> None:
        if self._snapshot:
            self._snapshot.close()
        self._snapshot = self._embeddings = None  # Held while a study is read, these would raise the peak.
        for cached in (self._places, self._scores, self._comparison):
            cached.cache_clear()

    def _matches(self, snapshot: StudyReading, query: ImageQuery) -> Matches:
        scores = self._scores(snapshot, query.search, query.like) if query.is_search else None
        return Matches(snapshot.index, query, scores)

    def _find_places(self, snapshot: StudyReading) -> tuple[Embeddings, NDArray[np.intp]]:
        with self._lock:
            if self._embeddings is None or self._embeddings.model != snapshot.model:
                self._embeddings = Embeddings(snapshot.model)
            cache = (self._snapshot or self.snapshot()).store.cache  # `snapshot` may have been closed by now.
            places = _READER.submit(self._embeddings.places, snapshot.index.requests["picture"], cache)
            return self._embeddings, places.result()

    def _score(self, snapshot: StudyReading, words: str, like: str) -> NDArray[np.float32]:
        embeddings, places = self._places(snapshot)
        place = places[snapshot.index.row(like)] if like else places.max(initial=-1)
        if place < 0:
            return np.full(len(places), np.nan, np.float32)
        vector = embeddings.vector(place) if like else self._word_vector(words, snapshot.model)
        return embeddings.closeness(vector, places)


def _give_back_memory() -> None:
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
