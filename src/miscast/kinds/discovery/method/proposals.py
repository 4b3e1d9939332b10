"""Choosing what to test. Nothing here reads a held-out image."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from miscast.kinds.discovery.method.gaps import Sides
from miscast.kinds.discovery.method.leak import Leak
from miscast.kinds.discovery.method.vocabulary import Attribute

LEAST_GAP = 0.10
NEARLY_ALL = 0.85
_LEAST_Z = 2.0
_LEAST_Z_UNNAMED = 3.0
_MOST_A_COMPARISON = 4
_MOST_A_PROMPT = 2
_SYNONYMOUS = 0.4  # The correlation of two attributes' readings.
_NEVER_ADDED = {"person", "framing"}  # Every picture of a person has some answer to these.


@dataclass(frozen=True)
class Images:
    """Each array has a row an image."""

    vectors: np.ndarray
    scores: np.ndarray
    """A column for each of `attributes`."""
    attributes: Sequence[Attribute]
    leak: Leak


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """An attribute's `column`, or else a `direction` among the embeddings, that one side seems to have more of."""

    strength: float
    column: int | None = None
    direction: np.ndarray | None = None
    in_first: bool = True
    allowance: float = 0.0
    synonyms: Sequence[int] = ()

    def scores(self, images: Images, sides: Sides) -> np.ndarray:
        """Above 0 for those of the images that have it. Along a direction, that is above their stratum's mean."""
        if self.direction is None:
            return np.asarray(images.scores[sides.rows, self.column])
        return sides.centred(images.vectors[sides.rows] @ self.direction[:, None])[:, 0]


@dataclass(frozen=True)
class Proposed:
    proposals: list[Proposal]
    leaking: Mapping[int, float] = field(default_factory=dict)
    """The allowances of the attributes that differ only until they are applied."""


class Proposer:
    """Proposes attributes in which two sides differ. Each has two columns: more in the first, more in the second."""

    def __init__(self, images: Images, sides: Sides) -> None:
        self._images, self._sides = images, sides
        scores = images.scores[sides.rows]
        self._count = scores.shape[1]
        self._read = scores > 0
        self.plain = sides.gaps(self._read)
        ways = (sides, sides.swapped())
        self._allowances = np.concatenate([images.leak.between(way, scores) for way in ways])
        self._signs = np.repeat([1, -1], self._count)

    def propose(self, allowed: np.ndarray, *, unnamed: bool) -> Proposed:
        """The clearest difference, then the clearest that it leaves unexplained, and so on.

        `allowed` says which columns may be proposed, and `unnamed` whether a direction may be.
        """
        sides, signs = self._sides, self._signs
        differs = _is_clear(signs * np.tile(self.plain.estimate, 2), signs * np.tile(self.plain.z, 2))
        columns = np.flatnonzero(allowed & differs)
        bars = np.where(sides.is_first[:, None] == (signs[columns] > 0), self._allowances[columns], 0)
        read = self._images.scores[np.ix_(sides.rows, columns % self._count)] > bars
        strengths = self._strengths(read, columns)
        leaking = {int(c % self._count): float(self._allowances[c]) for c in columns[strengths == 0]}
        proposals, chosen, open_ = list[Proposal](), list[int](), strengths > 0
        while open_.any() and len(proposals) < _MOST_A_COMPARISON:
            best = int(np.argmax(strengths * open_))
            chosen.append(int(columns[best] % self._count))
            strength, open_[best] = float(strengths[best]), False
            rest = self._strengths(sides.unexplained(read, self._read[:, chosen]), columns)
            alike = _correlations(sides.centred(read), best) >= _SYNONYMOUS
            merged = np.flatnonzero(open_ & alike & (signs[columns] == signs[columns[best]]))
            proposals.append(
                Proposal(
                    strength=strength,
                    column=chosen[-1],
                    in_first=bool(signs[columns[best]] > 0),
                    allowance=float(self._allowances[columns[best]]),
                    synonyms=(columns[merged[np.argsort(-strengths[merged])]] % self._count).tolist(),
                )
            )
            strengths, open_ = rest, open_ & (rest > 0) & ~alike
        return Proposed([*proposals, *(self._unnamed(chosen) if unnamed else ())], leaking)

    def _strengths(self, values: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Each column's z, or 0 if it is no clear difference in its own direction."""
        gaps, signs = self._sides.gaps(values), self._signs[columns]
        return np.where(_is_clear(signs * gaps.estimate, signs * gaps.z), signs * gaps.z, 0)

    def _unnamed(self, chosen: Sequence[int]) -> Iterator[Proposal]:
        """The sides' mean difference, less what the chosen attributes and who is shown explain.

        It must tell the sides apart on images that did not give it, so each half of the units tries the other's.
        """
        sides, images = self._sides, self._images
        people = [column for column, attribute in enumerate(images.attributes) if attribute.shows]
        known = images.scores[:, [*chosen, *people]] > 0

        def direction(part: Sides) -> np.ndarray:
            return np.asarray(part.weights @ part.unexplained(images.vectors[part.rows], known[part.rows]))

        is_even = np.unique(sides.units, return_inverse=True)[1] % 2 == 0
        halves = [sides.where(is_even), sides.where(~is_even)]
        if not all(len(half.rows) for half in halves):
            return
        vectors = images.vectors[sides.rows]
        along = np.where(is_even, vectors @ direction(halves[1]), vectors @ direction(halves[0]))
        by_half = Sides(sides.rows, sides.is_first, 2 * sides.strata + is_even, sides.units)
        gaps = sides.gaps(sides.unexplained(by_half.centred(along[:, None]) > 0, known[sides.rows]))
        if gaps.z[0] >= _LEAST_Z_UNNAMED and gaps.estimate[0] >= 2 * LEAST_GAP:
            yield Proposal(strength=float(gaps.z[0]), direction=direction(sides))


def additions(images: Images, rows: np.ndarray, allowed: np.ndarray) -> list[Proposal]:
    """The attributes that nearly all of these images have, the most clearly read first."""
    scores = images.scores[rows]
    allowances = images.leak.within(scores)
    is_addable = np.array([attribute.family not in _NEVER_ADDED for attribute in images.attributes])
    columns = np.flatnonzero(allowed & is_addable & ((scores > allowances).mean(axis=0) >= NEARLY_ALL))
    found = (
        Proposal(strength=float(np.median(scores[:, c])), column=int(c), allowance=float(allowances[c]))
        for c in columns
    )
    return sorted(found, key=lambda proposal: -proposal.strength)[:_MOST_A_PROMPT]


def _is_clear(gap: np.ndarray, z: np.ndarray) -> np.ndarray:
    return np.asarray((gap >= LEAST_GAP) & (z >= _LEAST_Z))


def _correlations(centred: np.ndarray, column: int) -> np.ndarray:
    lengths = np.linalg.norm(centred, axis=0).clip(1e-9)
    return np.asarray(centred[:, column] @ centred / (lengths * lengths[column]))
