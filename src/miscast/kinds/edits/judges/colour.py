"""CIELAB, in which a distance of about 2 is just noticeable."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from skimage.color import rgb2lab

Lab = NDArray[np.float32]
"""L*, a* and b* along the last axis."""


def to_lab(srgb: ArrayLike) -> Lab:
    """From levels of 0 to 255, under D65."""
    return np.asarray(rgb2lab(np.asarray(srgb, np.float32) / 255), np.float32)


def chroma(lab: Lab) -> NDArray[np.float32]:
    return np.asarray(np.hypot(lab[..., 1], lab[..., 2]))
