"""What every statistic returns."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

Target = Literal["generator", "images"]
"""What an interval describes: all that the generator would draw, or only the images in hand."""


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its interval. An undefined value is None, and `note` says why."""

    value: float | None
    low: float
    high: float
    n: float
    method: str
    note: str = ""
    p: float | None = None


@dataclass(frozen=True, slots=True)
class Test:
    """A test's statistic and p-value. Undefined ones are None, and `note` says why."""

    __test__: ClassVar[bool] = False  # pytest would collect the class by its name.

    statistic: float | None
    p: float | None
    method: str
    df: float | None = None
    note: str = ""
