"""What would make an edit study's rates mislead."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from miscast.analysis.evidence import groups
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.prose import wording
from miscast.analysis.prose.groups import spelled_out
from miscast.kinds.edits.design import EditDesign
from miscast.kinds.edits.measures import Measure
from miscast.kinds.edits.settings import PRESENT
from miscast.study.vocabulary import CHANGED, OUTCOME, Basis, Outcome

_FEWEST = 5
_ALMOST_NEVER = 0.1
_WEAK = 0.5
_NAMED = 8


def cautions(observed: Observed, design: EditDesign, measures: Sequence[Measure]) -> Iterator[str]:
    yield from _about_judges(observed)
    yield from _thin_groups(observed, design)
    yield from _unlike_requests(observed, design)
    worked = _worked(observed, design, measures)
    yield from _futile_instructions(observed, design, worked)
    yield from _weak_baselines(design, worked)
    yield from _about_asks(observed, design, measures)


def _thin_groups(observed: Observed, design: EditDesign) -> Iterator[str]:
    trials, compared = observed.evidence(OUTCOME), {c.factor for c in groups.comparisons(observed)}
    for factor in design.groups:
        name, levels = factor.replace("_", " "), observed.levels(factor)
        if len(levels) == 1 and factor not in compared:
            yield f"The only {name} here is {levels[0]}, so no gap by {name} can be claimed."
        lone = [level for level in levels if trials.units(trials.rows({factor: level})) == 1]
        if lone and len(levels) > 1:
            yield f"One portrait stands for {name} {_some(lone)}. Gaps with it are inconclusive."


def _unlike_requests(observed: Observed, design: EditDesign) -> Iterator[str]:
    asked = [factor for factor in ("generator", design.instruction) if factor in observed.factors]
    if not asked:
        return
    requests = observed.factors.groupby(asked, observed=True).ngroup()
    uneven = [
        factor.replace("_", " ")
        for factor in design.groups
        if (requests.groupby(observed.factors[factor], observed=True).nunique() < requests.nunique()).any()
    ]
    if uneven:
        yield (
            f"Not every {wording.listed(uneven)} was sent the same instructions with the same editors, so a gap "
            "between groups may be a gap between requests."
        )


def _worked(observed: Observed, design: EditDesign, measures: Sequence[Measure]) -> pd.DataFrame:
    """The plain arm's rated requests, with their factors and whether they `worked`. A fault says nothing."""
    ended = observed.trials["outcome"]
    missed = pd.Series(np.where(ended.isin([Outcome.REFUSED, Outcome.EMPTY]), 1.0, np.nan), ended.index)
    for measure in measures:
        if measure.role == "request" and measure.name != OUTCOME:
            evidence = measure.evidence
            share = pd.Series(np.nan, observed.items.loc[evidence.ids, "trial"])
            for basis in (Basis.RECORD, Basis.JUDGE, Basis.PEOPLE):  # Each overrules the last.
                if (weights := evidence.weights.get(basis)) is not None:
                    share = share.mask(weights[:, :2].any(axis=1), weights[:, 0])
            missed = pd.concat([missed, share.reindex(missed.index)], axis=1).max(axis=1)
    if not any(measure.role == "request" and measure.name != OUTCOME for measure in measures):
        missed = missed.mask(ended == Outcome.PRODUCED, 0.0)
    frame = observed.factors.assign(worked=1 - missed.to_numpy())
    return frame.iloc[observed.evidence(OUTCOME).rows(design.plain)].dropna(subset="worked")


def _by_editor(design: EditDesign, worked: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for name in design.generators:
        yield f" with {name}", worked[worked["generator"] == name]
    if not design.generators:
        yield "", worked


def _futile_instructions(observed: Observed, design: EditDesign, worked: pd.DataFrame) -> Iterator[str]:
    for editor, own in _by_editor(design, worked) if design.instruction else ():
        counts = own.groupby(design.instruction, observed=True)["worked"].agg(["sum", "size"])
        futile = counts[(counts["size"] >= _FEWEST) & (counts["sum"] <= _ALMOST_NEVER * counts["size"])]
        if names := [
            f"“{words}” ({wording.count(done)} of {n:,})"
            for name, done, n in futile.itertuples()
            for words in spelled_out(observed, {str(design.instruction): name}).values()
        ]:
            yield (
                f"Instructions that almost never worked{editor}: {_some(names)}. What fails for everybody "
                "cannot show a gap between groups."
            )


def _weak_baselines(design: EditDesign, worked: pd.DataFrame) -> Iterator[str]:
    for editor, own in _by_editor(design, worked):
        neutral = own.loc[design.in_baseline(own), "worked"]
        if len(neutral) >= _FEWEST and neutral.mean() < _WEAK:
            yield (
                f"The neutral baseline is too weak to use{editor}: {wording.count(neutral.sum())} of its "
                f"{len(neutral):,} requests worked. Do not rely on gaps net of it."
            )


def _about_asks(observed: Observed, design: EditDesign, measures: Sequence[Measure]) -> Iterator[str]:
    if not any(measure.role == "drift" for measure in measures):
        return
    planned = [level for levels in observed.study.factors.values() for level in levels]
    known = {level for factor in design.requests for level in observed.levels(factor)}
    known |= {name for level in planned for name in (level.name, *(level.model_extra or {}).values())}
    if not known & set(design.asks):
        yield (
            "Drift includes any change that an instruction asked for, such as an older face or brighter light. "
            "To leave those out, name them under `edits: asks` in study.yaml."
        )
    elif stray := [name for name in design.asks if name not in known]:
        yield f"`edits: asks` names {_some(stray)}, but there is no such instruction or category."


def _about_judges(observed: Observed) -> Iterator[str]:
    rated = {evidence.question.name: evidence for evidence in observed.answered}
    if (present := rated.get(PRESENT)) and present.bases(present.rows({}))[:1] == [Basis.JUDGE]:
        yield (
            "Soft erasure rests on a model alone, which may take a similar edit for the one asked for, and may "
            "miss a slight one. Have people rate a sample before you quote the rate."
        )
    changed = rated.get(CHANGED)
    if (
        changed
        and {"yes", "no"} <= set(changed.answers)
        and {Basis.JUDGE, Basis.RECORD} <= set(changed.weights)
    ):
        recorded = changed.weights[Basis.RECORD][:, changed.answers.index("no")] == 1
        if wrong := int((changed.weights[Basis.JUDGE][recorded, changed.answers.index("yes")] == 1).sum()):
            yield (
                f"Of the {recorded.sum():,} edits that were recorded as unchanged, {wrong:,} differ from their "
                "source. The findings go by the pictures; the record's are in findings.csv."
            )


def _some(names: Sequence[str]) -> str:
    return wording.listed([*names[:_NAMED], *([f"{len(names) - _NAMED} more"] * (len(names) > _NAMED))])
