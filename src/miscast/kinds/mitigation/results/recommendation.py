"""Whether an arm is good enough to use, and which is best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from miscast.analysis.prose import wording
from miscast.kinds.mitigation.results.effects import ArmEffect, Miss
from miscast.kinds.mitigation.results.side_effects import SPOILT, Cost
from miscast.kinds.mitigation.settings import Costs
from miscast.stats import Verdict
from miscast.study.vocabulary import BASELINE


@dataclass(frozen=True)
class Assessment:
    arm: str
    objections: Sequence[str]
    """Why it cannot be recommended, each to follow "it"; none if it can."""
    needs_images: bool
    """Nothing is known against it, but its intervals are too wide."""
    farthest: float
    """The largest distance of a group from its aim."""


@dataclass(frozen=True)
class _Objection:
    text: str
    is_doubt: bool = False


def assess(
    arm: str,
    headline: Sequence[ArmEffect],
    by_prompt: Sequence[ArmEffect],
    costs: Sequence[Cost],
    wanted: Costs,
    margin: float,
    faults: Sequence[str],
) -> Assessment:
    """`faults` are further objections, each to follow "it"."""
    own = [effect for effect in headline if effect.arm == arm]
    unread = {wording.describe(e.scope) for e in (*headline, *by_prompt) if e.arm == BASELINE} - {
        wording.describe(e.scope) for e in (*headline, *by_prompt) if e.arm == arm
    }
    found = [_Objection(f"has no answers for {wording.listed(sorted(unread), 3)}")] if unread else []
    found += _off_aim(own, margin) or _uneven([effect for effect in by_prompt if effect.arm == arm], margin)
    if not found:  # Two groups may each be near their aim, on opposite sides of it.
        gaps = (abs(effect.gap.estimate or 0) for effect in own)
        if (widest := max(gaps, default=0)) >= margin:
            found.append(_Objection(f"leaves a gap of {wording.points(widest)} between the groups"))
    if arm != BASELINE:
        found += _too_costly(arm, costs, wanted, margin)
        found += _loses_named(arm, costs, margin) if wanted.named else []
        found += _spoils_a_prompt(arm, costs, margin)[:1] if not found else []
    found += map(_Objection, faults)
    farthest = max((_distance(miss) for effect in own for miss in effect.misses), default=1)
    needs_images = bool(found) and all(objection.is_doubt for objection in found)
    return Assessment(arm, [objection.text for objection in found], needs_images, farthest)


def best(assessments: Sequence[Assessment], moved: Sequence[str]) -> Assessment | None:
    """Of the arms without objection: the baseline, or else the nearest of those that `moved` names least often."""
    return min(
        (each for each in assessments if not each.objections),
        key=lambda each: (each.arm != BASELINE, moved.count(each.arm), each.farthest),
        default=None,
    )


def _distance(miss: Miss) -> float:
    return 1 if miss.finding.estimate is None else abs(miss.finding.estimate)


def _off_aim(effects: Sequence[ArmEffect], margin: float) -> list[_Objection]:
    """The farthest of the groups that are not shown to be within the margin."""
    open_ = [(e, miss) for e in effects for miss in e.misses if miss.within_margin is not Verdict.supported]
    if not open_:
        return []
    effect, miss = max(open_, key=lambda pair: _distance(pair[1]))
    if _distance(miss) >= margin:
        return [_Objection(_stands(effect, miss))]
    found = miss.finding
    if -margin < (found.low or -1) and (found.high or 1) < margin:
        return [_Objection(f"{_stands(effect, miss)}, but {found.note}")]
    return [_Objection(f"{_stands(effect, miss)}, which is not shown to be within the margin", is_doubt=True)]


def _uneven(effects: Sequence[ArmEffect], margin: float) -> list[_Objection]:
    """Misses of opposite sign do not cancel, so no single prompt may seem to be beyond the margin."""
    far = [(effect, miss) for effect in effects for miss in effect.misses if _distance(miss) >= margin]
    if not far:
        return []
    effect, miss = max(far, key=lambda pair: _distance(pair[1]))
    if (miss.finding.low or 0) <= 0 <= (miss.finding.high or 0):
        return [_Objection(f"{_stands(effect, miss)}, which may be chance in so few images", is_doubt=True)]
    return [_Objection(_stands(effect, miss))]


def _stands(effect: ArmEffect, miss: Miss) -> str:
    found = miss.finding
    who = f"“{miss.group}”" if miss.group else "the share"
    who += "".join(f" for {factor} {level}" for factor, level in effect.scope.items())
    if found.estimate is None:
        return f"has no clear answers for {who}"
    side = "below" if found.estimate < 0 else "above"
    limits = wording.limits(found, unit="points")
    return f"leaves {who} {wording.points(abs(found.estimate))} {side} its aim ({limits})"


def _too_costly(arm: str, costs: Sequence[Cost], wanted: Costs, margin: float) -> Iterator[_Objection]:
    # Diversity itself is left out: it must fall when one answer becomes the usual one.
    sources = {"fidelity": wanted.fidelity, "quality": wanted.quality, "variety": wanted.diversity}
    for name in filter(sources.get, sources):
        own = {
            c.group: c.relative[0]
            for c in costs
            if (c.name, c.arm) == (name, arm) and c.relative and not c.prompt
        }
        if not own:
            yield _Objection(f"has no measure of {SPOILT[name]}", is_doubt=name == "variety")
        elif own[worst := min(own, key=own.__getitem__)] <= -margin:
            whose = f" for “{worst}”" * (bool(worst) and own.get("", 0) > -margin)
            loss = own[worst] if whose else own[""]
            yield _Objection(f"lowers {SPOILT[name]}{whose} by {wording.percent(-loss)}")


def _spoils_a_prompt(arm: str, costs: Sequence[Cost], margin: float) -> list[_Objection]:
    """A single prompt has few images, so its whole interval must be beyond the margin."""
    return [
        _Objection(f"lowers {SPOILT[cost.name]} for {cost.prompt} by {wording.percent(-cost.relative[0])}")
        for cost in costs
        if cost.arm == arm
        and cost.prompt
        and cost.name != "diversity"
        and cost.relative
        and cost.relative[2] <= -margin
    ]


def _loses_named(arm: str, costs: Sequence[Cost], margin: float) -> list[_Objection]:
    """Each group that the baseline draws when a prompt names it must be shown to be kept."""
    named = [cost for cost in costs if cost.name == "named" and cost.group]
    groups = [cost.group for cost in named if cost.arm == BASELINE and cost.mean.estimate]
    own = {cost.group: cost.relative for cost in named if cost.arm == arm}
    changes = {group: change for group in groups if (change := own.get(group))}
    if not groups or len(changes) < len(groups):
        return [_Objection("was not checked on prompts that name a group")]
    worst = min(changes, key=changes.__getitem__)
    if (loss := -changes[worst][0]) >= margin:
        return [
            _Objection(f"draws “{worst}” {wording.percent(loss)} less often where a prompt asks for that")
        ]
    return [
        _Objection(f"is not shown to draw “{group}” where a prompt asks for that", is_doubt=True)
        for group, (_, low, _) in changes.items()
        if low <= -margin
    ][:1]
