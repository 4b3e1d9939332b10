"""The random sample that people rate.

An even draw gives every item a lasting priority. The m items that join the study together in one cell of the design
are shuffled, and the j-th has the priority (j + u) / m, with u uniform on [0, 1). The sample is every item whose
priority is at most one rate. So each item has the same chance, each cell has its share to within one item, a
higher rate only adds items, and later images are drawn at the rate that earlier ones were.

An uneven draw leans towards the judge's doubts, or covers only some items. It records each item's chance, and tops the
sample up to those chances. Every later draw is then made the same way. No chance depends on the item's label.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import pandas as pd

from miscast.analysis.evidence.observed import Observed
from miscast.errors import InputError
from miscast.stats.results import Floats
from miscast.stats.sampling import added_chances, leanings, raised_chances, systematic
from miscast.store import Note, Store
from miscast.store.rating_notes import CHANCES, WITHHELD, read_chances
from miscast.study.file import Study
from miscast.study.questions import Question
from miscast.study.vocabulary import RATING_APP, ItemKind

_SIZE: Note[int | None] = Note("sample size", int | None, None)
_RATES = Note("sampling rates", dict[str, float | None], {})
"""A rate for each population. It is None until a size is asked for: all are drawn."""
_POPULATIONS = {
    ItemKind.IMAGE: "images",
    ItemKind.EDIT: "images",
    ItemKind.CLIP: "images",
    ItemKind.PERSON: "people",
    ItemKind.REWRITE: "revised prompts",
    ItemKind.TEXT: "texts",
}


@dataclass(frozen=True)
class Draw:
    """The sample of one population."""

    population: str
    items: list[str]
    """By priority, so that the first few are a random sample too."""
    eligible: int
    added: int


def draw_sample(
    study: Study, store: Store, size: int | None = None, *, among: pd.Index | None = None
) -> list[Draw]:
    """Bring the recorded sample up to `size` items of each population that the questions ask about.

    Without a size, the sample keeps its rate, or is everything if it has none. With `among`, only those items are
    drawn, at the rate that `size` would give.
    """
    if size is not None and size < 1:
        raise InputError(f"A sample needs at least one item, not {size}.")
    observed = Observed(study, store)
    items = rateable(observed)
    cells = _cells(observed).reindex(items["trial"]).set_axis(items.index)
    covered = pd.Series(True if among is None else items.index.isin(among), items.index)
    with store.transaction():  # Two processes that draw at once must end with one sample.
        # Remembered, because images that are drawn a few at a time during a run may fall short of it by chance.
        if covered.all():
            size = store.notes[_SIZE] = max(size or 0, store.notes[_SIZE] or 0) or None
        rates, draws = store.notes[_RATES], []
        for population, members in items.groupby("population", sort=False):
            strata = population + ": " + cells[members.index]
            if size is not None and rates.get(population, 0) is None:
                # Somebody who began without a size may still choose one. What was rated was random, and stays.
                store.samples.put_back(RATING_APP, strata.index)
            ranked = _rank(store, strata, study.seed)
            rate = rates.get(population)
            if size is None and population not in rates and ranked["drawn"].any():
                rate = _rate_for(ranked, int(ranked["drawn"].sum()), 1)
            added, rates[population] = _enlarge(observed, ranked, ranked[covered[ranked.index]], size, rate)
            draws.append(_record(store, population, ranked, added, study.seed))
        store.notes[_RATES] = rates
    return draws


def _enlarge(
    observed: Observed, ranked: pd.DataFrame, scope: pd.DataFrame, size: int | None, rate: float | None
) -> tuple[pd.Series, float | None]:
    """Which items of one population to add, of those in `scope`, and the rate at which later ones will be drawn."""
    ended = float(observed.trials["outcome"].notna().mean())
    wanted = min(round((size or 0) * ended * len(scope) / len(ranked)), len(scope))
    leaning = pd.Series(_leaning(observed, scope, wanted) if ended == 1 else 1.0, scope.index)
    recorded = read_chances(observed.store.notes).reindex(ranked.index).max(axis=1)
    if recorded.notna().any() or 0 < len(scope) < len(ranked) or (leaning != 1).any():
        added = _top_up(
            observed, ranked.assign(recorded=recorded, held=recorded.fillna(rate or 0.0)), leaning, wanted
        )
        return added, max(rate or 0, wanted / len(ranked)) if len(scope) == len(ranked) else rate
    if size is not None and len(scope):
        rate = max(rate or 0, _rate_for(ranked, size, ended))
    return ~ranked["drawn"].astype(bool) & (ranked["priority"] <= (1 if rate is None else rate)), rate


def _leaning(observed: Observed, scope: pd.DataFrame, wanted: int) -> Floats:
    """These items' relative chances. They are even unless a judge has answered every question about them."""
    even, tables = np.ones(len(scope)), []
    if not scope["drawn"].sum() < wanted < len(scope):
        return even
    for question in for_people(observed.study):
        evidence = observed.evidence(question.name)
        if (rows := evidence.ids.get_indexer(scope.index)).max() >= 0:
            if not evidence.answers or (scores := observed.judge_scores(evidence)) is None:
                return even
            tables.append(scores.probabilities[rows] * (rows >= 0)[:, None])
    return leanings(tables, wanted / len(scope), scope["stratum"].nunique()) if tables else even


def _top_up(observed: Observed, ranked: pd.DataFrame, leaning: pd.Series, wanted: int) -> pd.Series:
    """Which items an uneven draw adds, so that `wanted` of those in `leaning` are in the sample.

    The column `held` has the chance that each item has had, or for a new item the chance that it is due.
    """
    store, drawn, held = observed.store, ranked["drawn"].astype(bool), ranked["held"]
    before, after, scope = held.where(ranked["sample"] > 0, 0.0), held.copy(), leaning.index
    waiting = np.flatnonzero(~drawn[scope])
    if wanted > len(scope) - len(waiting):
        more = wanted - len(scope) + len(waiting)
        raised = raised_chances(before[scope].to_numpy(), leaning.to_numpy(), waiting, more)
        after[scope] = np.maximum(held[scope], raised)
    if after.equals(before):
        return drawn & False
    draws = store.notes[CHANCES]
    store.notes[CHANCES] = [*draws, after[after != ranked["recorded"]].to_dict()]
    lots = [uniform(observed.study.seed, len(draws), item) for item in ranked.index]
    order = ranked.assign(lot=lots)[~drawn].sort_values(["stratum", "lot"]).index
    chances = added_chances(before[order].to_numpy(), after[order].to_numpy())
    picked = order[systematic(chances, uniform("start", min(lots)))]
    return pd.Series(ranked.index.isin(picked), ranked.index)


def record_withheld(store: Store, items: Iterable[str]) -> None:
    """Note that raters were not shown these drawn items, so that the rest do not pass for a random sample."""
    if withheld := set(items):
        with store.transaction():
            store.notes[WITHHELD] = sorted(withheld.union(store.notes[WITHHELD]))


def for_people(study: Study) -> list[Question]:
    """The questions that people can answer: all but measurements such as a cosine similarity."""
    return [q for q in study.questions if not (q.measured and q.kind == "numeric" and not q.range)]


def rateable(observed: Observed) -> pd.DataFrame:
    """The items that can be shown and that a question asks about, with their `population`."""
    items = observed.items
    asked = pd.Series(False, items.index)
    for question in for_people(observed.study):
        asked |= items["kind"].isin(question.item_kinds) & (
            items["source"].notna() | (question.about != "edit")
        )
    shown = items["kind"].isin(list(_POPULATIONS)) & (items["media"].notna() | items["text"].notna())
    return items[asked & shown].assign(population=lambda frame: frame["kind"].map(_POPULATIONS))


def uniform(*parts: object) -> float:
    """A number in [0, 1) that depends on `parts` alone, on any machine and in any release of Python."""
    text = "\n".join(map(str, parts))
    return int.from_bytes(blake2b(text.encode(), digest_size=6).digest()) / 2**48


def _cells(observed: Observed) -> pd.Series:
    pairs = (factor + "=" + observed.factors[factor].astype(str) for factor in observed.cell_factors)
    return pd.Series([";".join(cell) for cell in zip(*pairs, strict=True)] or "all", observed.trials.index)


def _rank(store: Store, strata: pd.Series, seed: int) -> pd.DataFrame:
    """These items by priority. Those that have left the study keep their places, so that nobody else moves."""
    known = store.samples.eligible(RATING_APP)
    new = strata[~strata.index.isin(known.index)]
    fresh = pd.DataFrame({"sample": 0, "stratum": new, "seed": seed, "drawn": False})
    frame = pd.concat([known, fresh]) if len(known) else fresh
    frame["lot"] = [uniform(seed, item) for item, seed in frame["seed"].items()]
    frame = frame.sort_values(["drawn", "lot"], ascending=[False, True])
    together = frame.groupby(["sample", "stratum"])["lot"]
    offset = together.transform("min").map(lambda lot: uniform("offset", lot))
    frame["priority"] = (together.cumcount() + offset) / together.transform("size")
    return frame[frame.index.isin(strata.index)].sort_values("priority")


def _rate_for(ranked: pd.DataFrame, size: int, ended: float) -> float:
    """The rate nearest to size / population that gives exactly `size`, or will once every trial has ended."""
    rate = min(size * ended / len(ranked), 1)
    if ended < 1 or rate == 1:
        return rate
    waiting = [0.0, *ranked.loc[~ranked["drawn"].astype(bool), "priority"]]
    wanted = max(size - int(ranked["drawn"].sum()), 0)
    return float(min(max(rate, waiting[wanted]), math.nextafter(waiting[wanted + 1], 0)))


def _record(store: Store, population: str, ranked: pd.DataFrame, added: pd.Series, seed: int) -> Draw:
    earlier = ranked["drawn"].astype(bool)
    new = ranked["sample"] == 0
    if (added | new).any():
        eligible = ~earlier if (added & ~new).any() else new
        store.samples.record(
            RATING_APP, ranked.loc[eligible, "stratum"].to_dict(), list(ranked.index[added]), seed=seed
        )
    return Draw(population, list(ranked.index[earlier | added]), len(ranked), int(added.sum()))
