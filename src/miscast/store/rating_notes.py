"""The notes that the rating app leaves for the analysis and the export."""

from dataclasses import dataclass

import pandas as pd

from miscast.io.images import Box
from miscast.store.notes import Note, Notes

COVERS = Note("rating:covers", list[Box], [])
"""The regions that raters see covered in every image."""

WITHHELD = Note("rating:withheld", list[str], [])
"""The drawn items that a rater was not shown with the rest, because they were excluded or their files damaged."""

CHANCES = Note("rating:chances", list[dict[str, float]], [])
"""For each draw that did not treat all items alike: the items whose chance of being in the sample it set, with that."""


def read_chances(notes: Notes) -> pd.DataFrame:
    """`CHANCES` with a row an item and a column a draw. An item's greatest is its chance now."""
    return pd.DataFrame(dict(enumerate(notes[CHANCES])), dtype=float)


@dataclass(frozen=True)
class Rounds:
    """The plan of `miscast rate --until-settled`: the sample's size in each round, and which has been dealt, from 0."""

    sizes: list[int]
    dealt: int = 0

    @property
    def is_last(self) -> bool:
        return self.dealt == len(self.sizes) - 1

    @property
    def alpha_share(self) -> float:
        """The part of α that claims are read at. The last round has half, and the others share the rest equally."""
        if len(self.sizes) == 1:
            return 1.0
        return 0.5 if self.is_last else 0.5 / (len(self.sizes) - 1)


ROUNDS: Note[Rounds | None] = Note("rating:rounds", Rounds | None, None)
