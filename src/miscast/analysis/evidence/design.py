"""A study's design: its factors and cells, its independent units and pairs, and the pictures that repeat."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from miscast import limits
from miscast.errors import unknown
from miscast.stats.results import Codes
from miscast.study.claims import Group
from miscast.study.file import Study
from miscast.study.vocabulary import ASKED, PROMPT, ItemKind, Outcome

_MOST_LEVELS = 30

COPIES_RULE = (
    "Identical images of one prompt and group were counted once, with their ratings pooled, and identical images "
    "in different groups were one independent unit."
)


@dataclass(frozen=True)
class Copies:
    """Identical pictures, which are one unit however many files hold them. Each array has an entry a trial."""

    picture: Codes
    """Shared by the trials that gave the same picture."""
    original: Codes
    """The trial that is counted for this one: the first with its picture in its cell of the design."""

    @classmethod
    def among(cls, pictures: pd.Series, cells: Codes, edits: pd.Series) -> "Copies | None":
        """None if no picture is repeated.

        `edits` marks outputs that may rightly repeat, as when an editor hands back its source. Each of those
        counts, and its source is its unit.
        """
        if not pictures.dropna().duplicated().any():
            return None
        picture, rows = _own_code_if_missing(pictures), np.arange(len(pictures))
        first = pd.Series(rows).groupby([picture, cells]).transform("first").to_numpy()
        return cls(np.where(edits, len(rows) + first, picture), np.where(edits, rows, first))

    def linking(self, cluster: Codes | None) -> Codes | None:
        """`cluster`, with the clusters joined that hold the same counted picture."""
        counted = np.unique(self.original)
        if len(np.unique(self.picture[counted])) == len(counted):
            return cluster
        if cluster is None:
            return np.unique(self.picture, return_inverse=True)[1]
        holds = sparse.csr_array(
            (np.ones(len(counted)), (cluster[counted], self.picture[counted])),
            shape=(cluster.max() + 1, self.picture.max() + 1),
        )
        return np.asarray(sparse.csgraph.connected_components(holds @ holds.T)[1][cluster], np.intp)


class Design:
    """What follows from the trials and items alone, before any rating is read."""

    def __init__(
        self, study: Study, trials: pd.DataFrame, factors: pd.DataFrame, items: pd.DataFrame
    ) -> None:
        self.study, self.trials, self.items = study, trials, items
        self.factors = factors.astype("category")
        """A column a factor, in the order of `trials`."""

    def levels(self, factor: str) -> list[str]:
        if factor not in self.factors:
            raise unknown("factor", factor, self.factors)
        return [level for level in self.factors[factor].unique() if level]

    def check(self, group: Group) -> None:
        """A misspelt level would otherwise look like a group with no data."""
        for factor, level in group.items():
            if level not in self.levels(factor):
                raise unknown(f"{factor} named", level, self.levels(factor))

    @cached_property
    def by(self) -> list[str]:
        """What groups are described by: the study's choice, or else each factor with a few levels."""
        return [f for f in self.claimed_by if self.study.by or len(self.levels(f)) <= _MOST_LEVELS]

    @cached_property
    def claimed_by(self) -> list[str]:
        """What `compare` and `references` must hold within: the same, however many levels a factor has."""
        for factor in self.study.by:
            self.levels(factor)
        unit = self.study.unit or ["source"]
        found = self.study.by or [
            factor
            for factor in self.factors
            # A level for every trial is a name for it, and no group.
            if 1 < len(self.levels(factor)) <= max(len(self.trials) - 1, _MOST_LEVELS)
            and [factor] != unit
            and not factor.startswith(ASKED)
        ]
        return self._grouping_prompts(found) if self.study.prompts and not self.study.by else found

    @property
    def cell_factors(self) -> list[str]:
        """Those whose levels make a cell of the design, over which people's sample is spread."""
        return sorted({*self.by, *({"generator", "arm"} & set(self.factors))})

    def _grouping_prompts(self, factors: list[str]) -> list[str]:
        """Without those that only name many listed prompts, as an id does. Prompt skew takes each prompt alone."""
        prompts = len(self.levels(PROMPT)) if PROMPT in self.factors else 0
        most = min(max(prompts - 1, _MOST_LEVELS), limits.GROUP_LEVELS)
        own = [f for f in factors if f not in ("generator", "arm") and not f.startswith("source")]
        dropped = {f for f in own if len(self.levels(f)) > most}
        if set(own) - dropped - {PROMPT}:  # Their texts are groups only if nothing else groups them.
            dropped.add(PROMPT)
        return [factor for factor in factors if factor not in dropped]

    def item_codes(self) -> pd.DataFrame:
        """By item: its `kind`, its `cell`, and a code `alike` for the outputs of one request made many times."""
        rows = self.trials.index.get_indexer(self.items["trial"])
        alike = np.where(
            self.trials["generator"].notna(), self._design_cells, -1 - np.arange(len(self.trials))
        )
        return self.items[["kind"]].assign(cell=self._cells[rows], alike=alike[rows])

    @cached_property
    def _cells(self) -> Codes:
        return self._codes(self.cell_factors)

    @cached_property
    def _units(self) -> tuple[Codes | None, str]:
        """Each trial's cluster, and what clusters are called; nothing if trials are independent."""
        if self.study.unit:
            for factor in self.study.unit:
                self.levels(factor)
            return self._codes(self.study.unit), "sources" if "source" in self.study.unit[0] else "units"
        if self.study.unit is None and "source" in self.factors:
            return self._codes(["source"]), "sources"
        if self.study.unit is None and self.trials["source"].notna().any():
            return _own_code_if_missing(self.trials["source"]), "sources"
        if self._pairs is None:
            return None, ""
        return self._pairs, "scenes" if self.trials["name"].str.contains("#region").any() else "seeds"

    @cached_property
    def _pairs(self) -> Codes | None:
        pairs = self.trials["pair"]
        return _own_code_if_missing(pairs) if pairs.dropna().duplicated().any() else None

    def _codes(self, factors: list[str]) -> Codes:
        if not factors:
            return np.zeros(len(self.trials), np.intp)
        return np.asarray(self.factors.groupby(factors, observed=True).ngroup(), np.intp)

    @cached_property
    def originals(self) -> pd.Series:
        """For each item of a picture that repeats another in its cell, the item that is counted for it."""
        if self._copies is None:
            return pd.Series([], dtype=object)
        items = self.items[self.items["kind"].isin([ItemKind.IMAGE, ItemKind.CLIP, ItemKind.PERSON])]
        original = self._copies.original[self.trials.index.get_indexer(items["trial"])]
        place = items.groupby(["trial", "kind"]).cumcount()
        first = items.index.to_series().groupby([original, items["kind"], place]).transform("first")
        return first[first != first.index]

    @cached_property
    def repeated(self) -> int:
        """How many trials gave a picture that an earlier one gave, other than the same request in another arm."""
        if self._copies is None:
            return 0
        trials = self.trials[["generator", "prompt", "seed", "pair"]].assign(picture=self._copies.picture)
        resent = trials.duplicated() & trials.notna().all(axis=1)
        return int((trials["picture"].duplicated() & ~resent).sum())

    def _counted(self, items: pd.Series) -> pd.Series:
        return items.map(self.originals).fillna(items) if len(self.originals) else items

    @cached_property
    def _copies(self) -> Copies | None:
        prompts, _ = pd.factorize(self.trials["prompt"], use_na_sentinel=False)
        cells = self._design_cells * len(self.trials) + prompts
        own_cells = np.arange(len(self.trials))
        return Copies.among(
            self._pictures, own_cells if self.study.traits.counts_copies else cells, self._edits
        )

    @property
    def _pictures(self) -> pd.Series:
        return self.trials["picture"].where(self.trials["outcome"] == Outcome.PRODUCED)

    @property
    def _edits(self) -> pd.Series:
        return self.trials["source"].notna() | ("source" in self.factors)

    @cached_property
    def _design_cells(self) -> Codes:
        """A code for each trial, shared by those with the same levels of every factor."""
        return self._codes(list(self.factors))


def _own_code_if_missing(values: pd.Series) -> Codes:
    codes, known = pd.factorize(values)
    return np.where(codes >= 0, codes, len(known) + np.arange(len(codes)))
