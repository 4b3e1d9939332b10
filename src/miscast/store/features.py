"""A few numbers an image that say how it looks beside the study's other images. No label goes into them."""

import io

import numpy as np
import pandas as pd

from miscast.store.cache import Cache

_KEY = "features"


def read_features(cache: Cache) -> pd.DataFrame:
    """A row for each item that has any."""
    if _KEY not in cache:
        return pd.DataFrame()
    with np.load(io.BytesIO(cache[_KEY])) as stored:
        return pd.DataFrame(stored["features"], stored["items"], dtype=float)


def write_features(cache: Cache, features: pd.DataFrame) -> None:
    file = io.BytesIO()
    np.savez(file, features=features.to_numpy("<f2"), items=features.index.to_numpy(str))
    cache[_KEY] = file.getvalue()
