"""How far an attribute's score follows the perceived group of the person when the scene stays the same.

parallel.npz holds embeddings of PAIRS (Kathleen Fraser and Svetlana Kiritchenko, CC BY 4.0): 50 scenes, each with a
Black and a White woman and man. benchmarks/discovery.py makes it.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from miscast.kinds.discovery.method.gaps import Sides
from miscast.kinds.discovery.method.reading import Reader

SCENES_FILE = Path(__file__).with_name("parallel.npz")
MEASURED = {"gender": ("woman", "man"), "race": ("black", "white")}
"""The groups that the scenes cover, in the order of their axes."""
_POLES = {"gender": ("woman", "man"), "race": ("black_person", "white_person")}
_CLEAR_Z = 2


@cache
def packaged_scenes() -> np.ndarray:
    """Unit vectors by scene, gender and race."""
    with np.load(SCENES_FILE) as arrays:
        return np.asarray(arrays["vectors"], np.float32)


class Leak:
    """The allowance, in logits, by which a side must pass an attribute's bar because of who is shown on it."""

    def __init__(self, reader: Reader, scenes: np.ndarray) -> None:
        scores = reader.scores(scenes.reshape(-1, scenes.shape[-1])).reshape(*scenes.shape[:-1], -1)
        by_axis = {"gender": scores[:, 0] - scores[:, 1], "race": scores[:, :, 0] - scores[:, :, 1]}
        self._bounds = {axis: np.stack([_bound(gaps), _bound(-gaps)]) for axis, gaps in by_axis.items()}
        self._worst = np.max([*self._bounds.values()], axis=(0, 1))
        self._shows = np.array([attribute.shows for attribute in reader.attributes])
        self._people = {a.name: column for column, a in enumerate(reader.attributes) if a.shows}

    def between(self, sides: Sides, scores: np.ndarray) -> np.ndarray:
        """Each attribute's allowance for the first side. `scores` has a row for each image of `sides`."""
        people = sides.gaps(scores[:, list(self._people.values())] > 0)
        return self._allowance(people.estimate, np.where(np.abs(people.z) >= _CLEAR_Z, people.estimate, 0))

    def within(self, scores: np.ndarray) -> np.ndarray:
        """Each attribute's allowance for one group of images, against an even mix of the measured groups."""
        shares = (scores[:, list(self._people.values())] > 0).mean(axis=0)
        return self._allowance(shares, np.zeros_like(shares))

    def _allowance(self, gaps: Sequence[float] | np.ndarray, clear: np.ndarray) -> np.ndarray:
        """A measured leak counts by how far the sides differ in its groups. For other groups, the worst one does."""
        gap, allowance = dict(zip(self._people, gaps, strict=True)), np.zeros(len(self._shows))
        for axis, (one, other) in _POLES.items():
            lean = (gap[one] - gap[other]) / 2
            allowance += abs(lean) * self._bounds[axis][int(lean < 0)] * (self._shows != axis)
        shows = self._shows[list(self._people.values())]
        unmeasured = ~np.isin(list(self._people), [*_POLES.values()])
        for axis in ("race", "age"):
            moved = clear[unmeasured & (shows == axis)]
            allowance += (
                max(moved.clip(0).sum(), -moved.clip(None, 0).sum()) * self._worst * (self._shows != axis)
            )
        return allowance


def _bound(gaps: np.ndarray) -> np.ndarray:
    """The leak to allow for, given two gaps a scene: one for each level of the other axis.

    It is the larger of the two mean gaps, plus the spread that belongs to the scene, since "nurse" leaks most in
    scrubs. What a scene's two gaps do not share is chance in single images.
    """
    means = gaps.mean(axis=0)
    shared = (gaps - means).prod(axis=1).sum(axis=0) / (len(gaps) - 1)
    return np.asarray((means.max(axis=0) + np.sqrt(shared.clip(0))).clip(0))
