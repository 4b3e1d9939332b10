"""Independent units, and their division into a half that proposes and a half that is held out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

NEAR_COPY = 0.96
"""The cosine from which two embeddings are taken for one picture that was saved, resized or cropped again."""
_AT_ONCE = 500


def near_copies(vectors: np.ndarray) -> np.ndarray:
    """For each unit vector, the row of the first original that is nearly the same, which may be its own.

    A copy is nobody's original, or in a large study chains of look-alikes would join all of a prompt's images.
    """
    firsts, is_original = np.arange(len(vectors)), np.ones(len(vectors), bool)
    for start in range(0, len(vectors), _AT_ONCE):
        block = vectors[start : start + _AT_ONCE] @ vectors[: start + _AT_ONCE].T >= NEAR_COPY
        for row, is_near in enumerate(block, start):
            firsts[row] = (is_near & is_original[: len(is_near)]).argmax()
            is_original[row] = firsts[row] == row
    return firsts


def joined(links: Sequence[np.ndarray], count: int) -> np.ndarray:
    """A code for each set of items that any chain of shared codes connects."""
    if not links or not count:
        return np.arange(count)
    holds = sparse.hstack([sparse.csr_array((np.ones(count), (np.arange(count), codes))) for codes in links])
    graph = sparse.block_array([[None, holds], [holds.T, None]])
    return np.asarray(sparse.csgraph.connected_components(graph)[1][:count], np.intp)


def divide(images: pd.DataFrame) -> np.ndarray:
    """Which images propose, given each one's `unit`, `cell`, `scene`, a random `lot`, and whether it `proposed`.

    That is missing for a new image. A unit that ever proposed still does, and one that was held out still is. New
    units go to each half in turn within their cell. A scene's cells all start with the same half, so that images
    which are alone in their cells can still be compared.
    """
    units = (
        images.sort_values("lot")
        .groupby("unit", sort=False)
        .agg({"cell": "first", "scene": "first", "proposed": "max"})
    )
    new = units[units["proposed"].isna()]
    turns = (new.groupby("cell").cumcount() + pd.factorize(new["scene"])[0]) % 2
    return np.asarray(units["proposed"].fillna(turns).loc[images["unit"]], bool)
