"""Which items a report shows. Ids are hashes, so the lowest are a random choice that is the same every time."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from miscast.analysis.evidence.answers import Evidence, Rows
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.prompts import SYSTEM
from miscast.io.images import Box
from miscast.reporting.blocks import Outline, Picture, Strip
from miscast.reporting.cells import label
from miscast.study.vocabulary import UNCLEAR, Basis

IN_PROPORTION = (
    "The pictures keep that proportion, rounded so as not to widen the gap, and are otherwise random."
)
SHOWN, _MOST, _FEWEST = 12, 10, 4
_TEXTS_SHOWN = 4
"""A text is repeated wherever it is shown, which a thumbnail is not."""


class Examples:
    def __init__(self, observed: Observed) -> None:
        self.observed = observed
        self._pictures: dict[str, Picture] = {}
        self._ranks: dict[Evidence, tuple[NDArray[np.object_], Rows]] = {}

    def pictures(self, ids: Iterable[str]) -> list[Picture]:
        """These items as they were rated: an image, a person outlined in one, an edit with its source, or a text."""
        ids = list(ids)
        for id in set(ids) - self._pictures.keys():
            self._pictures[id] = self._picture(*self._items[id])
        return [self._pictures[id] for id in ids]

    def strip(self, title: str, evidence: Evidence, rows: Rows, shown: int = SHOWN) -> Strip:
        """A random few of these items."""
        shown = min(shown, _TEXTS_SHOWN) if evidence.question.about in {"rewrite", "text"} else shown
        ids, _ = self._ranked(evidence)
        missing = len(rows) - len(present := self._present(evidence, rows))
        return Strip(
            title, self.pictures(ids[self._first(evidence, present, shown)]), len(rows), missing=missing
        )

    def in_proportion(
        self,
        evidence: Evidence,
        rows: Rows,
        basis: Basis,
        counted: Sequence[str],
        share: float,
        towards: float,
    ) -> list[Picture]:
        """Up to ten pictures, captioned with their answers, of which `share` have an answer that is `counted`.

        The count is rounded `towards` what the share is compared with, so the pictures never widen the gap.
        There are none if too few items have both a file and one clear answer.
        """
        rows, raters = evidence.seen(rows, basis)
        rows = self._present(evidence, rows)
        rows = rows[evidence.weights[raters][rows, :-1].max(axis=1, initial=0) == 1]
        is_counted = (
            sum((evidence.weight(rows, answer, raters) for answer in counted), np.zeros(len(rows))) > 0
        )
        for size in range(_MOST, _FEWEST - 1, -1):
            exact = round(
                size * (share if min(share, 1 - share) < 0.01 else round(share, 2)), 9
            )  # As it is printed.
            wanted = min(max(round(towards * size), math.floor(exact)), math.ceil(exact))
            if 0 <= wanted <= is_counted.sum() and 0 <= size - wanted <= (~is_counted).sum():
                sides = (rows[is_counted], wanted), (rows[~is_counted], size - wanted)
                chosen = np.concatenate([self._first(evidence, *side) for side in sides])
                answers = np.array([*evidence.answers, UNCLEAR])[
                    evidence.weights[raters][chosen].argmax(axis=1)
                ]
                pictures = self.pictures(evidence.ids[chosen])
                return [
                    replace(p, caption=label(answer)) for p, answer in zip(pictures, answers, strict=True)
                ]
        return []

    def _first(self, evidence: Evidence, rows: Rows, most: int) -> Rows:
        """The first in the random order, but with no source portrait shown again before all have had a turn."""
        ranks = self._ranked(evidence)[1][rows]
        if evidence.question.about == "edit":
            rows = rows[np.argsort(ranks)]
            sources = self.observed.items["source"].reindex(evidence.ids[rows])
            turns = sources.groupby(sources.to_numpy(), dropna=False).cumcount().to_numpy()
            return rows[np.argsort(turns, kind="stable")[:most]]
        lowest = np.argpartition(ranks, most)[:most] if len(rows) > most else np.arange(len(rows))
        return rows[lowest[np.argsort(ranks[lowest])]]

    def _present(self, evidence: Evidence, rows: Rows) -> Rows:
        return np.asarray(rows[self._ranked(evidence)[1][rows] >= 0])

    def _picture(
        self, name: str, media: str, box: Box | None, text: str, source: str, trial: str, prompt: str
    ) -> Picture:
        picture = Picture(media or None, name, outlines=[Outline(box)] if box else (), text=text)
        if not source:
            return picture
        parts = " · ".join(filter(None, self._portraits.loc[trial])), shorten(prompt, 160, placeholder="…")
        return replace(picture, caption=": ".join(filter(None, parts)), source=source)

    @cached_property
    def _portraits(self) -> pd.DataFrame:
        """The factors that say whose portrait was edited, with the editor and the arm where those vary."""
        factors = self.observed.factors.drop(columns="source", errors="ignore")
        is_fixed = factors.groupby(self.observed.trials["source"].to_numpy()).nunique().max() == 1
        is_system, varies = factors.columns.isin(SYSTEM), factors.nunique() > 1
        is_trait = factors.columns.str.startswith("source_")
        return factors.loc[:, is_trait | (varies & (is_fixed | is_system))].astype(str)

    @cached_property
    def _items(self) -> dict[str, tuple[Any, ...]]:
        items = self.observed.items.fillna({"media": "", "text": "", "source": "", "prompt": ""})
        names = ("name", "media", "box", "text", "source", "trial", "prompt")
        columns = (items[name].tolist() for name in names)
        return dict(zip(items.index.tolist(), zip(*columns, strict=True), strict=True))

    @cached_property
    def _order(self) -> pd.Series:
        """Each item's place, or -1 for a labelled row that has nothing to show."""
        items = self.observed.items
        places = pd.Series(np.argsort(np.asarray(items.index.argsort())), items.index)
        return places.mask(items[["media", "text"]].isna().all(axis=1), -1)

    def _ranked(self, evidence: Evidence) -> tuple[NDArray[np.object_], Rows]:
        if evidence not in self._ranks:
            ranks = self._order.reindex(evidence.ids, fill_value=-1)
            self._ranks[evidence] = evidence.ids.to_numpy(object), ranks.to_numpy()
        return self._ranks[evidence]
