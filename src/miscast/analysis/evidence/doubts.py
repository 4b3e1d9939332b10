"""What could move a share or a mean although every item has an answer: raters, gaps in their sample, and copies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd

from miscast.analysis.evidence.answers import Evidence, Rows, uncorrected
from miscast.stats.results import Codes, Floats
from miscast.study.vocabulary import Basis

SETTLING = (
    "More of the same will not help. Have ties adjudicated (miscast rate --adjudicate), replace raters who are "
    "careless or never vary, and remove images that are only copies."
)

_OF_RATERS = ("disputed", "swung", "disputed_score", "swung_score", "skipped", "unreached")


@dataclass(frozen=True, kw_only=True, eq=False)
class Doubts:
    """Each array has an entry for each of `ids`. A doubt runs from 0 to 1, where the answer could be anything."""

    ids: pd.Index
    disputed: Floats
    """How open people's disagreement leaves the answer; 1 for a tie."""
    swung: Floats
    """1 where the answer rests on a rater who never varies."""
    disputed_score: Floats
    swung_score: Floats
    skipped: Floats
    """1 for an item of a random sample that has no answer, where that cannot be put down to chance."""
    unreached: Floats
    """1 for an item that could not have been drawn."""
    times: Floats
    """How often the item would count if copies were counted the other way: every time, or for requests once."""
    picture: Codes
    """Shared by identical pictures in different cells."""
    places: Codes
    """For an imported picture, how many items show it. A picture that miscast requested has one place."""
    unvarying: Mapping[str, str]
    """The raters who never vary where others do, with their one answer."""

    @classmethod
    def none(cls, ids: pd.Index) -> "Doubts":
        """For items that are all beyond doubt."""
        zeros = dict.fromkeys(_OF_RATERS, np.zeros(len(ids)))
        return cls(
            ids=ids,
            times=np.ones(len(ids)),
            picture=np.arange(len(ids)),
            places=np.ones(len(ids), np.intp),
            unvarying={},
            **zeros,
        )

    @property
    def exist(self) -> bool:
        """Whether any item is in doubt or has a copy."""
        doubts = [self.times != 1, *(getattr(self, name) for name in _OF_RATERS)]
        return any(doubt.any() for doubt in doubts) or len(np.unique(self.picture)) < len(self.ids)

    def about(self, *, mean: bool) -> tuple[Floats, Floats]:
        """The doubt that counts against every verdict, with ties, and that against a clearing one."""
        swung, disputed = (self.swung_score, self.disputed_score) if mean else (self.swung, self.disputed)
        return np.maximum(swung, disputed >= 1), disputed

    def of(self, ids: pd.Index) -> "Doubts":
        """The doubts about these items."""
        if ids is self.ids:
            return self
        rows = self.ids.get_indexer(ids)
        arrays = {f.name: getattr(self, f.name) for f in fields(self)}
        return replace(self, ids=ids, **{n: a[rows] for n, a in arrays.items() if isinstance(a, np.ndarray)})

    def joined(self, other: "Doubts") -> "Doubts":
        """For an answer that also rests on the same items' answer to another question."""
        other = other.of(self.ids)
        return replace(
            self,
            disputed=np.maximum(self.disputed, other.disputed),
            swung=np.maximum(self.swung, other.swung),
            skipped=np.maximum(self.skipped, other.skipped),
            unreached=np.maximum(self.unreached, other.unreached),
        )

    def elsewhere(self, rows: Codes) -> Floats:
        """1 for each of these items whose imported picture stands outside them too, and may belong there."""
        _, picture, repeats = np.unique(self.picture[rows], return_inverse=True, return_counts=True)
        return np.asarray(self.places[rows] > repeats[picture], float)

    def by_copies(self, rows: Codes, totals: Floats, sizes: Floats, *, clearing: bool) -> tuple[float, float]:
        """How far Σ `totals` / Σ `sizes` falls and rises if each picture counts once, or, to clear, every time."""
        if not sizes.any():
            return 0.0, 0.0
        _, picture, repeats = np.unique(
            self.picture[rows][sizes > 0], return_inverse=True, return_counts=True
        )
        totals, times, sizes = totals[sizes > 0], self.times[rows][sizes > 0], sizes[sizes > 0]
        countings = [np.ones(len(sizes)), 1 / repeats[picture], *([times] if clearing else [])]
        values = [float(totals @ counting / (sizes @ counting)) for counting in countings]
        return values[0] - min(values), max(values) - values[0]


def sway(
    evidence: Evidence, rows: Rows, answers: Sequence[str], basis: Basis, *, clearing: bool
) -> tuple[float, float]:
    """How far down and up these answers' share could be moved by unreliable raters and by copies.

    No `answers` stands for the mean score. A `clearing` verdict must also allow for narrow majorities.
    """
    doubts = evidence.own_doubts
    if doubts is None:
        return 0.0, 0.0
    amounts, span = (
        evidence.amounts(rows, answers, uncorrected(basis)),
        (0.0, 1.0) if answers else evidence.score_span(basis),
    )
    moves = [
        doubts.by_copies(rows, *amounts, clearing=clearing),
        _by_doubt(clearing * doubts.elsewhere(rows), *amounts, span),
    ]
    seen, raters = evidence.seen(rows, basis)
    if raters is Basis.PEOPLE and len(seen):
        swung, disputed = doubts.about(mean=not answers)
        totals, sizes = evidence.amounts(seen, answers, raters)
        stands_for = (
            evidence.weighting.stands_for(rows)[np.isin(rows, seen)] if basis is Basis.CORRECTED else 1.0
        )
        doubt = np.maximum(swung[seen], clearing * disputed[seen])
        moves.append(_by_doubt(doubt, totals * stands_for, sizes * stands_for, span))
    down, up = np.sum(moves, axis=0).tolist()
    return down, up


def unsampled(
    evidence: Evidence, rows: Rows, basis: Basis, cell: Rows | None = None, cells: int = 1
) -> Floats:
    """The part of each cell's corrected share that people's sample does not speak for, and that could be anything.

    `cell` places each of `rows` in one of `cells`. An item that is missing from the sample counts for all that it
    would have stood for.
    """
    doubts = evidence.own_doubts
    if basis is not Basis.CORRECTED or doubts is None or not (doubts.skipped + doubts.unreached)[rows].any():
        return np.zeros(cells)
    assert evidence.checked is not None
    weights, codes = (
        evidence.weighting.stands_for(rows),
        np.zeros(len(rows), np.intp) if cell is None else cell,
    )
    is_clear = evidence.checked[rows] * evidence.weights[Basis.PEOPLE][rows, :-1].sum(axis=1)
    clear, skipped, unreached = (
        np.bincount(codes, amounts, cells)
        for amounts in (weights * is_clear, weights * doubts.skipped[rows], doubts.unreached[rows])
    )
    return np.asarray(np.minimum(skipped / (skipped + clear).clip(1) + unreached / clear.clip(1), 1))


def noise(evidence: Evidence, rows: Rows, basis: Basis) -> float:
    """The share of these items' answers that people's disagreement shows to be no better than guesses."""
    seen, raters = evidence.seen(rows, basis)
    if evidence.own_doubts is None or raters is not Basis.PEOPLE or not len(seen):
        return 0.0
    disputed = evidence.own_doubts.disputed[seen]
    return float(np.mean(disputed * (disputed < 1)))  # Ties are missing, which `sway` allows for.


def doubt_by_cell(
    evidence: Evidence, rows: Rows, cell: Rows, cells: int, basis: Basis, *, mean: bool
) -> tuple[Floats, Floats]:
    """The share of each cell's answers that no verdict may rest on, and the share that a clearing one may not.

    `cell` places each of `rows` in one of `cells`.
    """
    doubts, always, clearing = evidence.own_doubts, np.zeros(cells), np.zeros(cells)
    if doubts is None:
        return always, clearing

    def average(values: Floats, weights: Floats) -> Floats:
        return np.asarray(
            np.bincount(cell, values * weights, cells) / np.bincount(cell, weights, cells).clip(1)
        )

    if basis in (Basis.PEOPLE, Basis.CORRECTED):
        seen = np.isin(rows, evidence.seen(rows, basis)[0]).astype(float)
        swung, disputed = (doubt[rows] for doubt in doubts.about(mean=mean))
        always, clearing = average(swung, seen), average(np.maximum(swung, disputed), seen)
    # A picture that stands under several prompts or groups may belong to only one of them.
    placed = pd.Series(cell).groupby(doubts.picture[rows]).transform("nunique").to_numpy()
    clearing += average(np.maximum(placed > 1, doubts.elsewhere(rows)), np.ones(len(rows)))
    if ((times := doubts.times[rows]) != 1).any():
        # Counting copies the other way moves this share of a cell's weight from some answers to others.
        weights = evidence.weights[uncorrected(basis)][rows]
        rated = weights.sum(axis=1)
        clearing += sum(abs(average(column, times * rated) - average(column, rated)) for column in weights.T)
    return always, clearing


def _by_doubt(doubt: Floats, totals: Floats, sizes: Floats, span: tuple[float, float]) -> tuple[float, float]:
    """How far Σ `totals` / Σ `sizes` falls and rises if the doubtful items lie at either end of `span`."""
    size = float(sizes.sum()) or 1.0
    return float(doubt @ (totals - span[0] * sizes)) / size, float(doubt @ (span[1] * sizes - totals)) / size
