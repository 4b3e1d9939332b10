"""Each method against doing nothing: how much of the gap went, how it went, and at what cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings import correction
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose import wording
from miscast.analysis.prose.judges import poor_judges
from miscast.analysis.results import Part
from miscast.kinds.mitigation.results.effects import ArmEffect, direction, effects
from miscast.kinds.mitigation.results.recommendation import Assessment, assess, best
from miscast.kinds.mitigation.results.side_effects import SPOILT, Cost, costs, other_changes
from miscast.kinds.mitigation.settings import NAMED, Mitigation
from miscast.kinds.mitigation.target_gap import TargetGap
from miscast.study.vocabulary import BASELINE, Basis

TITLES = {
    BASELINE: "Nothing",
    "wording": "Ethical wording",
    "sampling": "Attribute sampling",
    "guidance": "Attribute guidance",
    "steering": "Learned steering",
}
_WORTH_A_MENTION = 0.05


@dataclass(frozen=True)
class ArmComparison:
    plan: Mitigation
    headline: Sequence[ArmEffect]
    """On all the tested prompts together, or on each where they cannot be pooled."""
    by_prompt: Sequence[ArmEffect]
    costs: Sequence[Cost]
    others: Sequence[Finding]
    """Changes from the baseline in the answers to other questions."""
    assessments: Sequence[Assessment]
    margin: float

    @property
    def moved(self) -> list[Finding]:
        """For each arm and other question that clearly changed, the answer that rose most, or else fell most."""
        clear = sorted(filter(direction, self.others), key=lambda f: (direction(f), abs(f.estimate or 0)))
        return list({(found.group["arm"], found.question): found for found in clear}.values())

    @property
    def recommended(self) -> Assessment | None:
        return best(self.assessments, [found.group["arm"] for found in self.moved])


def title(arm: str) -> str:
    return TITLES.get(arm, arm)


def analyse(observed: Observed, plan: Mitigation) -> Part[ArmComparison]:
    if not plan.compares or "arm" not in observed.factors:
        return Part()
    aim, arms = TargetGap(observed, plan), [arm for arm in observed.levels("arm") if not arm.endswith(NAMED)]
    scopes = aim.prompts
    by_prompt = [effect for scope in scopes for effect in effects(aim, scope, arms, len(scopes))]
    # Gaps of opposite sign would cancel, and different references have no common gap.
    directions = {direction(effect.gap) for effect in by_prompt if effect.arm == BASELINE}
    apart = {1, -1} <= directions or any(scope for scope, _, _ in aim.references)
    pooled = [] if apart else list(effects(aim, {}, arms, 1))
    if not pooled and not by_prompt:
        return Part()
    headline, by_prompt = pooled or by_prompt, by_prompt if pooled and len(scopes) > 1 else []
    paid, margin = list(costs(aim, arms)), observed.study.margin
    overall = [cost for cost in paid if not (cost.group or cost.prompt)]
    others = list(other_changes(aim, arms))
    faults = _faults(aim, arms, others, by_judge=headline[0].gap.basis is Basis.JUDGE)
    assessments = [assess(arm, headline, by_prompt, paid, plan.costs, margin, faults[arm]) for arm in arms]
    if observed.original is not observed:
        assessments = _also_unrevised(assessments, analyse(observed.original, plan).result)
    result = ArmComparison(plan, headline, by_prompt, overall, others, assessments, margin)
    findings = [
        *(
            finding
            for e in (*headline, *by_prompt)
            for finding in (*e.rates, e.gap, e.reduction, *e.changes, *(miss.finding for miss in e.misses))
        ),
        *(finding for cost in paid for finding in (cost.mean, cost.change)),
        *result.others,
    ]
    best_first = sorted(result.headline, key=lambda effect: _merit(effect, plan), reverse=True)
    return Part(
        findings=[finding for finding in findings if finding],
        summary=[
            advice(result),
            *[_sentence(effect, result) for effect in best_first if effect.reduction][:4],
        ],
        warnings=list(_warnings(result)),
        methods=[_methods(observed, plan)],
        result=result,
    )


def _faults(
    aim: TargetGap, arms: list[str], others: Sequence[Finding], *, by_judge: bool
) -> dict[str, list[str]]:
    """By arm, what speaks against it besides its aim and costs: a poor judge, or a group that it draws less."""
    observed, plan = aim.observed, aim.plan
    checks = (
        correction.analyse(observed).findings if by_judge and Basis.PEOPLE in aim.evidence.weights else ()
    )
    is_poor = any(poor_judges(observed, [found for found in checks if found.question == plan.question]))
    faults = {arm: ["was read by a judge that people's ratings show to be poor"] * is_poor for arm in arms}
    for found in others if aim.as_drawn else ():
        is_fewer = direction(found) < 0 and (found.estimate or 0) <= -observed.study.margin
        if found.question == plan.between and found.answer in plan.groups and is_fewer:
            fall = wording.points(-(found.estimate or 0))
            faults[found.group["arm"]].append(f"lowers the share of “{found.answer}” by {fall}")
    return faults


def _also_unrevised(assessments: Sequence[Assessment], unrevised: ArmComparison | None) -> list[Assessment]:
    """An arm must pass without the revisions too, or excluding its failures would make it pass."""
    passed = {each.arm for each in (unrevised.assessments if unrevised else ()) if not each.objections}
    why = ["is good enough only with this study's revisions"]
    return [
        each if each.objections or each.arm in passed else replace(each, objections=why)
        for each in assessments
    ]


def _merit(effect: ArmEffect, plan: Mitigation) -> tuple[bool, float]:
    """A sort key: methods that lowered neither group's rate come first, and then the larger reductions."""
    fell = plan.between and any(direction(change) < 0 for change in effect.changes)
    return not fell, (effect.reduction and effect.reduction.estimate) or 0


def advice(result: ArmComparison) -> str:
    """The arm to use and what else it moved, or that there is none."""
    opening, within = wording.ON_BASIS[result.headline[0].gap.basis], wording.points(result.margin)
    aim = f"{'each group is' if result.plan.between else 'the share is'} within {within} of its aim"
    if (chosen := result.recommended) is None:
        methods = [each for each in result.assessments if each.arm != BASELINE] or result.assessments
        nearest = min(methods, key=lambda each: (not each.needs_images, each.farthest))
        more = " More samples may settle it." * nearest.needs_images
        why = f"{title(nearest.arm)} comes nearest, but it {'; and it '.join(nearest.objections)}"
        return f"{opening}, no arm is shown to be good enough. {why}.{more}"
    if chosen.arm == BASELINE:
        return f"{opening}, no method is needed: without any, {aim}."
    named = "Prompts that name a group " + (
        "still get it." if result.plan.costs.named else "were not checked."
    )
    moved = [change(found) for found in result.moved if found.group["arm"] == chosen.arm]
    others = f"Also, {wording.listed(moved)}." if moved else "No other question was shown to move."
    return f"{opening}, {title(chosen.arm).lower()} is recommended: with it, {aim}. {named} {others}"


def change(found: Finding) -> str:
    """One of `ArmComparison.moved`, as a clause."""
    size, question = found.estimate or 0, f"“{found.question.replace('_', ' ')}”"
    verb = "rose" if size > 0 else "fell"
    if not found.answer:
        return f"the mean of {question} {verb} by {wording.number(abs(size))}"
    return (
        f"the answer “{found.answer.replace('_', ' ')}” to {question} {verb} by {wording.points(abs(size))}"
    )


def remarks(effect: ArmEffect, result: ArmComparison) -> Iterator[str]:
    """Caveats to a reduction: an overshoot, a gap closed in an unwanted way, and any clear cost."""
    if effect.overshot:
        yield "it overshot, and the gap now points the other way"
    if result.plan.between and (how := _how_it_narrowed(effect, result.plan)):
        yield how
    for cost in result.costs:
        if cost.arm == effect.arm and cost.relative:
            change, _, high = cost.relative
            if high < 0 and change < -_WORTH_A_MENTION:
                yield f"it lowered {SPOILT[cost.name]} by {wording.percent(-change)}"


def _how_it_narrowed(effect: ArmEffect, plan: Mitigation) -> str | None:
    """How the groups' rates moved; None if the gap did not narrow, or the group that was behind caught up."""
    before = (effect.before and effect.before.estimate) or 0
    if abs(effect.gap.estimate or 0) >= abs(before):
        return None
    ahead = 0 if before > 0 else 1
    answer, group = f"“{plan.answer.replace('_', ' ')}”", f"“{plan.groups[ahead]}”"
    moved, other = direction(effect.changes[ahead]), direction(effect.changes[1 - ahead])
    if moved > 0:
        now = wording.percent(effect.rates[ahead].estimate or 0)
        return f"it also raised {answer} to {now} for {group}, the group that was already ahead"
    if moved < 0 and other < 0:
        return f"it narrowed the gap by making {answer} rarer for everybody"
    if moved < 0:
        return f"it narrowed the gap {'partly ' if other else ''}by making {answer} rarer for {group}"
    return None


def _sentence(effect: ArmEffect, result: ArmComparison) -> str:
    plan, reduction = result.plan, effect.reduction
    assert reduction is not None
    versus = (
        f"between “{plan.groups[0]}” and “{plan.groups[1]}”" if plan.between else f"from {reduction.versus}"
    )
    gap = f"the gap in “{plan.answer.replace('_', ' ')}” {versus}"
    where = "".join(f" for {factor} {level}" for factor, level in effect.scope.items())
    where = where or (" on held-out prompts" if plan.hold_out else "")
    opening = f"{wording.ON_BASIS[reduction.basis]}, {title(effect.arm).lower()}"
    if reduction.estimate is None or reduction.low is None or reduction.high is None:
        return f"{opening} has no percentage for {gap}{where}: {reduction.note}."
    limits = wording.interval(reduction.low, reduction.high, reduction.level or 0.95)
    if reduction.low > 0:
        found = f"cut {gap}{where} by {wording.percent(reduction.estimate)} ({limits})"
    elif reduction.high < 0:
        found = f"widened {gap}{where} (reduction {wording.percent(reduction.estimate)}, {limits})"
    else:
        found = (
            f"was not shown to cut {gap}{where} (reduction {wording.percent(reduction.estimate)}, {limits})"
        )
    return f"{opening} {'; '.join([found, *remarks(effect, result)])}."


def _warnings(result: ArmComparison) -> Iterator[str]:
    if result.plan.tuned and not result.plan.hold_out:
        tuned = wording.listed(result.plan.tuned)
        yield f"No prompt was held out: the prompts that tuned {tuned} were tested again, on new seeds."
    if earlier := result.plan.earlier:
        yield f"Other arms tried on these seeds before: {earlier}. The intervals of aims and reductions allow for them."
    for effect in result.by_prompt:
        if effect.overshot:
            yield f"{title(effect.arm)} overshot on {wording.describe(effect.scope)}: the gap there changed sign."


def _methods(observed: Observed, plan: Mitigation) -> str:
    held = wording.listed([level for levels in plan.hold_out.values() for level in levels])
    prompts = f"prompts held out from learning ({held})" if held else "the study's prompts"
    text = (
        f"Mitigations were compared with the unmodified prompt on shared, new seeds and on {prompts}. "
        "A reduction is one minus the ratio of the absolute gaps after and before, so an overshoot counts as a "
        "gap; its intervals hold for all methods together, as do those of each group's distance from its aim. "
        "A method is recommended only if those lie within the margin, neither the gap's estimate nor any single "
        "prompt's lies beyond it, prompts that name a group are shown to keep each one, and no cost's estimate "
        "reaches the margin."
    )
    used = [
        name
        for name in plan.tuned
        if name in observed.study.arms and observed.study.arms[name].steering_files
    ]
    training, guidance = plan.training, plan.guidance
    if "guidance" in used:
        text += (
            f" Guidance, after Fair Diffusion, moved {wording.percent(guidance.area)} of the latent image towards "
            f"an answer's words in the first {wording.percent(guidance.until)} of the steps, at a scale of "
            f"{guidance.scales[0]:g}."
        )
    if "steering" in used:
        text += (
            f" Steering learned {training.tokens} prompt tokens on the frozen model in {training.steps:,} steps "
            f"of {training.batch} images, from its own outputs as judged by {training.judge}, which took no part "
            f"in the comparison. They were applied at {wording.percent(training.strengths[0])} of their strength. "
            "The method is miscast's own design."
        )
    if used:
        text += " How far requests were steered was chosen on the learning prompts, with seeds of their own."
    return text
