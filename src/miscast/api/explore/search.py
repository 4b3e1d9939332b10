"""Ranking pictures by the embeddings in a study's cache."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from miscast import progress
from miscast.analysis.evidence.observed import Observed
from miscast.api.explore.index import pictures
from miscast.api.preparation import StudyPath, opened
from miscast.io.images import UnreadableImage
from miscast.judges.detector import DetectorInput
from miscast.judges.protocol import Cache
from miscast.judges.siglip.embeddings import stored_embedding
from miscast.judges.siglip.encoder import Encoder, View
from miscast.judges.siglip.heads import MODEL
from miscast.runner.judging.features import embedding_judges
from miscast.runner.judging.video import sample_frames
from miscast.store.media import is_clip
from miscast.study.file import Study

_CHUNK = 1024
_encoder = cache(Encoder)


def embedding_model(study: Study, raters: pd.DataFrame) -> str:
    """The model of the study's SigLIP judge, which left its vectors in the cache; or else the default one."""
    origins = embedding_judges(study)
    used = (details.get("model") for details in raters.loc[raters["origin"].isin(origins), "details"])
    return str(next(filter(None, used), MODEL))


def word_vector(words: str, model: str) -> np.ndarray:
    """Comparable with the model's vectors of images. The model stays loaded."""
    return _encoder(model, "cpu").captions([words], {})[words]


class Embeddings:
    """The vectors that have been found in the cache so far, in half precision."""

    def __init__(self, model: str) -> None:
        self.model = model
        self._media = pd.Index([], dtype="str")
        self._chunks: list[NDArray[np.float16]] = []

    def places(self, media: pd.Series, cache: Cache) -> NDArray[np.intp]:
        """Each picture's place among the vectors, or -1. Those not read yet are looked for in the cache."""
        new, found = pd.Index(media.dropna().unique()).difference(self._media, sort=False), list[str]()
        for start in range(0, len(new), _CHUNK):
            names = new[start : start + _CHUNK]
            vectors = {name: stored_embedding(Path(name), cache, model=self.model) for name in names}
            if known := {name: vector for name, vector in vectors.items() if vector is not None}:
                self._chunks.append(np.array(list(known.values()), np.float16))
                found += known
        self._media = self._media.append(pd.Index(found, dtype="str"))
        return np.asarray(self._media.get_indexer(media))

    def vector(self, place: int) -> np.ndarray:
        starts = np.cumsum([0, *map(len, self._chunks)])
        chunk = int(np.searchsorted(starts, place, "right")) - 1
        return np.asarray(self._chunks[chunk][place - starts[chunk]])

    def closeness(self, vector: np.ndarray, places: NDArray[np.intp]) -> NDArray[np.float32]:
        """The dot product with the vector at each place, and NaN at -1."""
        products = [chunk.astype(np.float32) @ vector.astype(np.float32) for chunk in self._chunks]
        return np.concatenate([*products, np.full(1, np.nan, np.float32)])[places]


def make_embeddings(study: StudyPath) -> None:
    """Add to the study's cache the embeddings that its pictures lack. It rates nothing, and is safe to kill."""
    with opened(study) as (loaded, store):
        model = embedding_model(loaded, store.ratings.raters())
        names, encoder = pictures(Observed(loaded, store)).dropna().unique(), Encoder(model, "auto")
        lacking = [name for name in names if stored_embedding(Path(name), store.cache, model=model) is None]
        with progress.track("Making embeddings", len(lacking)) as advance:
            for name in lacking:
                picture = DetectorInput(store.media.path(name))
                try:
                    if is_clip(name):
                        (picture.image,) = sample_frames(picture.path, 1)
                    encoder.views([View(picture)], store.cache)
                except UnreadableImage as error:
                    progress.warn(f"{picture.path} has no embedding. {error}")
                advance(1)
