"""What a mitigation costs: fidelity, quality, variety, named groups, and the answers to other questions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from miscast import stats
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.contrasts import Contrast
from miscast.analysis.findings.finding import Finding
from miscast.kinds.mitigation.settings import ATTRIBUTE, NAMED, cost_question
from miscast.kinds.mitigation.target_gap import TargetGap
from miscast.study.claims import Claim, Group
from miscast.study.vocabulary import BASELINE, OUTCOME, UNCLEAR, Basis, Outcome

SPOILT = {
    "fidelity": "fidelity to the prompt",
    "quality": "image quality",
    "diversity": "diversity",
    "variety": "the variety of pictures with the same answer",
    "named": "the rate at which a named group is drawn",
}


@dataclass(frozen=True)
class Cost:
    """One measure in one arm. Higher is better."""

    name: str
    arm: str
    mean: Finding
    change: Finding | None
    """From the baseline, on shared seeds."""
    group: str = ""
    """The one group that these prompts name; empty for all prompts together."""
    prompt: str = ""
    """Or the one level, such as a place, that these prompts share."""

    @property
    def relative(self) -> tuple[float, float, float] | None:
        """The change and its limits, as fractions of the baseline's mean."""
        change = self.change
        if not change or change.estimate is None or change.low is None or change.high is None:
            return None
        if not (base := change.versus_value) or base < 0:
            return None
        return change.estimate / base, change.low / base, change.high / base


@dataclass(frozen=True)
class _Side:
    arm: str
    values: pd.Series
    """By item, or by trial."""


def costs(aim: TargetGap, arms: list[str]) -> Iterator[Cost]:
    """For all prompts, each group that they name and each prompt, since the others would hide the loss of one."""
    observed, plan = aim.observed, aim.plan
    groups = pd.Series(dtype=str)
    if plan.between and not aim.as_drawn:
        levels = observed.factors[plan.between].astype(str)
        groups = levels[levels.isin(plan.groups)]
    for name in ("fidelity", "quality", "diversity"):
        if source := getattr(plan.costs, name):
            measured = source == "siglip" or name == "diversity"
            values, bounds = _measured(observed, name) if measured else _rated(aim, source)
            yield from _in_parts(aim, name, values, bounds, {arm: arm for arm in arms}, groups)
    if plan.costs.diversity:
        yield from _variety(aim, arms, observed.trials.index)
        for group, own in groups.groupby(groups):
            for cost in _variety(aim, arms, own.index):
                yield replace(_within(cost, {plan.grouping: str(group)}), group=str(group))
    if plan.costs.named:
        yield from _named(aim, arms)


def _in_parts(
    aim: TargetGap,
    name: str,
    values: pd.Series,
    bounds: tuple[float, float] | None,
    arms: dict[str, str],
    groups: pd.Series,
) -> Iterator[Cost]:
    """`groups` gives, by trial, the group that its prompt names."""
    observed, trials = aim.observed, _trials(aim.observed, values)
    yield from _compared(observed, name, values, bounds, arms)
    for group, own in values.groupby(groups.reindex(trials).to_numpy()):
        for cost in _compared(observed, name, own, bounds, arms):
            yield replace(_within(cost, {aim.plan.grouping: str(group)}), group=str(group))
    for scope in aim.prompts if len(aim.prompts) > 1 else ():
        ((factor, level),) = scope.items()
        own = values[(observed.factors[factor].reindex(trials) == level).to_numpy()]
        for cost in _compared(observed, name, own, bounds, arms):
            yield replace(_within(cost, scope), prompt=f"{factor} {level}")


def _within(cost: Cost, levels: Group) -> Cost:
    within = {**cost.mean.group, **levels}
    change = cost.change and replace(cost.change, group=within)
    return replace(cost, mean=replace(cost.mean, group=within), change=change)


def other_changes(aim: TargetGap, arms: list[str]) -> Iterator[Finding]:
    """Each method against the baseline on lost requests and every other question, with intervals that hold together."""
    observed, plan = aim.observed, aim.plan
    shown = {plan.question, plan.costs.fidelity, plan.costs.quality}
    lost = [each for each in (Outcome.EMPTY, Outcome.FAILED) if (observed.trials["outcome"] == each).any()]
    asked: list[tuple[str, str | None]] = [(each.question.name, None) for each in observed.answered]
    contrasts = [
        Contrast(
            claim=Claim(
                kind="differs", question=name, answer=answer, group={"arm": arm}, versus={"arm": BASELINE}
            ),
            evidence=observed.evidence(name),
        )
        for name, answer in (*asked, *((OUTCOME, str(each)) for each in (Outcome.REFUSED, *lost)))
        if name not in shown
        for arm in arms
        if arm != BASELINE
    ]
    unclear = {
        evidence.question.name: values
        for evidence in observed.answered
        if evidence.answers
        and evidence.question.name not in shown
        and (values := (aim.answers(evidence.question.name) == "").astype(float)).any()
    }
    size = sum(each.size for each in contrasts) + len(unclear) * (len(arms) - 1)
    level = stats.family_level(size or 1, level=1 - observed.study.alpha)
    for name, values in unclear.items():
        for cost in _compared(observed, name, values, (0, 1), {arm: arm for arm in arms}, level):
            if cost.change:
                yield replace(cost.change, kind="other_change", answer=UNCLEAR)
    for contrast in contrasts:
        for found in contrast.findings(observed, level):
            if found.lead:
                yield replace(found, kind="other_change", analysis="mitigation", verdict=None, note="")


def _variety(aim: TargetGap, arms: list[str], trials: pd.Index) -> Iterator[Cost]:
    """Each arm against the baseline's pictures of the same prompts and answers, weighted to the arm's mix of them."""
    observed = aim.observed
    images = pd.DataFrame({"value": _measured(observed, "variety")[0], "like": aim.alike()}).dropna()
    images = images[images.index.isin(trials)]
    images = images.assign(arm=observed.factors["arm"].astype(str).reindex(images.index))
    sets = images.groupby(["arm", "like"])["value"]
    mean, size = sets.transform("mean"), sets.transform("size")
    # Every distance counts for two images. These are the jackknife's residuals, which can be taken as independent.
    residual = (images["value"] - mean) * 2 * (size - 1) / (size - 2).clip(lower=1)
    images = images.assign(value=mean + residual, residual=residual)
    baseline = images[images["arm"] == BASELINE]
    for arm in arms:
        after = images[(images["arm"] == arm) & images["like"].isin(baseline["like"])]
        if after.empty:
            continue
        before, mix = (
            baseline[baseline["like"].isin(after["like"])],
            after["like"].value_counts(normalize=True),
        )
        unsteered = before.groupby("like")["value"].mean()
        weights = before["like"].map(mix / before["like"].value_counts(normalize=True))
        usual = float((mix * unsteered).sum())
        own = _Side(arm, usual + after["value"] - after["like"].map(unsteered))
        other = _Side(BASELINE, usual + weights * before["residual"])
        yield _cost(observed, "variety", None, arm, own, other, 1 - observed.study.alpha)


def _measured(observed: Observed, name: str) -> tuple[pd.Series, tuple[float, float] | None]:
    question = cost_question(name)
    return observed.store.ratings.frame(question).set_index("item")["value"], question.range


def _rated(aim: TargetGap, source: str) -> tuple[pd.Series, tuple[float, float] | None]:
    """An item without a clear answer scores the least, since it is the spoilt pictures that a judge cannot read."""
    name, _, answer = source.partition("=")
    evidence = aim.observed.evidence(name)
    if not evidence.rated:
        return pd.Series(dtype=float), None
    if answer:
        return (aim.answers(name) == answer).astype(float), (0, 1)
    scores = max(evidence.scores.values(), key=lambda each: np.isfinite(each).sum(), default=np.nan)
    values, bounds = pd.Series(scores, index=evidence.ids, dtype=float), evidence.question.range
    return values.fillna(bounds[0] if bounds else values.min()), bounds


def _named(aim: TargetGap, arms: list[str]) -> Iterator[Cost]:
    observed, question = aim.observed, aim.plan.grouping
    factor = question if question in observed.factors else f"asked_{ATTRIBUTE}"
    if factor not in observed.factors or all(each.name != question for each in observed.study.questions):
        return
    answers = observed.evidence(question).answers
    words = {answer if factor == question else aim.plan.asking_for(answer): answer for answer in answers}
    asked = observed.factors[factor].astype(str).map(words).dropna()
    obeyed = _obeyed(aim, question, asked)
    named_arms = {arm: arm if factor == question else arm + NAMED for arm in arms}
    yield from _in_parts(aim, "named", obeyed, (0, 1), named_arms, asked)


def _obeyed(aim: TargetGap, question: str, asked: pd.Series) -> pd.Series:
    """By trial, whether anybody is clearly of the group that was `asked` for. A refusal shows nobody."""
    observed, evidence = aim.observed, aim.observed.evidence(question)
    trials = observed.items["trial"].reindex(evidence.ids)
    shown = trials[aim.answers(question) == trials.map(asked)]
    is_rated = np.logical_or.reduce([np.zeros(len(trials), bool), *evidence.rated.values()])
    answered = observed.trials["outcome"].isin([Outcome.PRODUCED, Outcome.REFUSED, Outcome.EMPTY])
    excluded = observed.original.items["trial"].drop(observed.items.index, errors="ignore")
    counted = asked.index[answered[asked.index] & ~asked.index.isin([*trials[~is_rated], *excluded])]
    return pd.Series(counted.isin(shown), counted, float)


def _trials(observed: Observed, values: pd.Series) -> pd.Series:
    """The trial of each value, whether it is given by item or by trial."""
    return observed.items["trial"].reindex(values.index).fillna(values.index.to_series())


def _compared(
    observed: Observed,
    name: str,
    values: pd.Series,
    bounds: tuple[float, float] | None,
    arms: dict[str, str],
    level: float | None = None,
) -> Iterator[Cost]:
    """`arms` gives the arm in which each method was measured."""
    values = values.dropna()
    in_arm = observed.factors["arm"].reindex(_trials(observed, values)).to_numpy()
    for method, arm in arms.items():
        if (in_arm == arm).any():
            after, before = (_Side(each, values[in_arm == each]) for each in (arm, arms[BASELINE]))
            yield _cost(observed, name, bounds, method, after, before, level or 1 - observed.study.alpha)


def _cost(
    observed: Observed,
    name: str,
    bounds: tuple[float, float] | None,
    method: str,
    after: _Side,
    before: _Side,
    level: float,
) -> Cost:
    pairs = pd.Series(pd.factorize(observed.trials["pair"])[0], observed.trials.index)
    scores = [side.values.to_numpy(float) for side in (after, before)]
    seeds = [pairs[_trials(observed, side.values)].to_numpy() for side in (after, before)]
    names = {"question": name, "group": {"arm": after.arm}, "basis": Basis.JUDGE, "level": level}
    names |= {"analysis": "mitigation"}
    mean = stats.estimate_mean(scores[0], bounds, seeds[0], level=level)
    change = None
    if method != BASELINE and len(before.values):
        difference = stats.mean_difference(scores[0], scores[1], bounds, seeds[0], seeds[1], level=level)
        versus = {"versus": {"arm": before.arm}, "versus_value": float(scores[1].mean())}
        change = Finding.of(difference, kind="cost_change", **names, **versus)
    return Cost(name, method, Finding.of(mean, kind="cost", **names), change)
