"""Each mitigation against doing nothing, with its costs beside it."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from miscast.analysis.prose.wording import confidence, count, listed, percent, points
from miscast.kinds.mitigation.results.analysis import ArmComparison, advice, change, remarks, title
from miscast.kinds.mitigation.results.effects import ArmEffect
from miscast.kinds.mitigation.results.recommendation import Assessment
from miscast.kinds.mitigation.results.side_effects import Cost
from miscast.reporting import cells
from miscast.reporting.blocks import (
    Block,
    Bullets,
    Cell,
    DisplayTable,
    Folded,
    Plot,
    Row,
    Section,
    Strip,
    Text,
)
from miscast.reporting.cells import describe, label, words
from miscast.reporting.context import ReportContext
from miscast.stats import Verdict
from miscast.study.vocabulary import BASELINE

_COSTS = {
    "fidelity": "Fidelity",
    "quality": "Quality",
    "diversity": "Diversity",
    "variety": "Variety, same answer",
    "named": "Named group drawn",
}
_READINGS = {
    Verdict.supported: "reduced",
    Verdict.not_supported: "widened",
    Verdict.inconclusive: "inconclusive",
    Verdict.provisional: "provisional",
}
_WITHIN = {Verdict.supported: "yes", Verdict.not_supported: "no", Verdict.inconclusive: "not shown"}
_SEEDS_SHOWN = 5


def sections(report: ReportContext, result: ArmComparison) -> Iterator[Section]:
    blocks: list[Block] = [
        Text(advice(result)),
        _aims("Distance from the aim", result.headline, result),
        _assessments(result),
        _gaps("The gap under each method", result.headline, result),
    ]
    notes = [
        f"{title(effect.arm)}{f' ({describe(effect.scope)})' if effect.scope else ''}: {remark}."
        for effect in result.headline
        for remark in remarks(effect, result)
    ]
    if notes:
        blocks.append(Bullets("Read with care", notes))
    if result.costs:
        blocks.append(_costs(result))
    blocks += [_moved(report, result), *_steered(report, result)]
    if each := result.by_prompt:
        plots = [
            _aims("Distance from the aim on each prompt", each, result),
            _gaps("The gap on each prompt", each, result),
        ]
        blocks.append(Folded("Prompt by prompt", plots))
    blocks += _same_seeds(report, result)
    held = listed([level for levels in result.plan.hold_out.values() for level in levels])
    prompts = f", on prompts that nothing was learned from ({held})" if held else ""
    yield Section(
        "Mitigation", blocks, f"Every method was given the same seeds as the unmodified prompt{prompts}."
    )


def _aims(heading: str, effects: Sequence[ArmEffect], result: ArmComparison) -> Plot:
    plan, misses = result.plan, [(effect, miss) for effect in effects for miss in effect.misses]
    rows = [
        Row(
            title(effect.arm) + (f", {words(miss.group)}" if miss.group else ""),
            [
                cells.gap_cell(miss.finding),
                percent(miss.finding.versus_value or 0),
                count(miss.finding.n),
                _WITHIN[miss.within_margin],
            ],
            [cells.estimate_mark(miss.finding)],
            describe(effect.scope) * bool(effect.scope),
        )
        for effect, miss in misses
    ]
    aim = (
        "the reference"
        if not plan.between
        else "the rate that was set"
        if plan.rate
        else "the higher group's rate when nothing is done"
    )
    note = f"The share of “{words(plan.answer)}” minus its aim, in points. The aim is {aim}."
    columns = ["Method", "Distance", "Aim", "n", f"Within {points(result.margin)}"]
    return Plot(heading, columns, rows, note, axis=cells.gap_axis(miss.finding for _, miss in misses))


def _assessments(result: ArmComparison) -> DisplayTable:
    def reading(each: Assessment) -> list[str]:
        if not each.objections:
            return ["Recommended" if each == result.recommended else "Good enough", ""]
        return ["Not shown" if each.needs_images else "No", " ".join(f"It {why}." for why in each.objections)]

    rows = [Row(title(each.arm), reading(each)) for each in result.assessments]
    return DisplayTable("Is it good enough?", ["Method", "Answer", "Why not"], rows, style="words")


def _moved(report: ReportContext, result: ArmComparison) -> Bullets:
    methods = [each.arm for each in result.assessments if each.arm != BASELINE]
    discovered = [found for found in report.findings("discovery") if cells.is_decided(found)]
    lines = []
    for arm in methods:
        lines += [f"{title(arm)}: {change(found)}." for found in result.moved if found.group["arm"] == arm]
        lines += [
            f"{title(arm)}, discovered: {found.note}" for found in discovered if found.group.get("arm") == arm
        ]
    if not result.moved:
        lines.append("No method was shown to change refusals or the answers to another question.")
    if "discovery" not in report.analyses:
        lines.append("No search was made for changes that no question asks about.")
    elif not any(found.group.get("arm") in methods for found in discovered):
        lines.append(
            "The search for changes that no question asks about confirmed none, which does not show that there "
            "are none. “Discoveries” says what could be searched."
        )
    return Bullets("What else moved", lines)


def _steered(report: ReportContext, result: ArmComparison) -> Iterator[DisplayTable]:
    """The shares that were chosen on validation seeds, where the study file has them."""
    rows = []
    for method in result.plan.tuned:
        if arm := report.study.arms.get(method):
            levels = arm.steering_for or ({"All": arm.steering} if isinstance(arm.steering, dict) else {})
            for level, files in levels.items():
                shares = {PurePosixPath(file).stem: share for file, share in files.items()}
                shown = [shares.get("more", 0), shares.get("less", 0), round(1 - sum(shares.values()), 9)]
                rows.append(Row(label(level), list(map(percent, shown)), heading=title(method)))
    if rows:
        answer = f"“{words(result.plan.answer)}”"
        columns = ["Requests", f"Towards {answer}", f"Away from {answer}", "Left alone"]
        yield DisplayTable("How many requests were steered", columns, rows)


def _gaps(heading: str, effects: Sequence[ArmEffect], result: ArmComparison) -> Plot:
    plan = result.plan
    shares = [label(group) for group in plan.groups] or ["Share", "Reference"]
    rows = [
        Row(
            title(effect.arm),
            _gap_cells(effect),
            [cells.estimate_mark(effect.gap)],
            describe(effect.scope) * bool(effect.scope),
        )
        for effect in effects
    ]
    sides = (
        f"“{plan.groups[0]}” minus that among “{plan.groups[1]}”"
        if plan.between
        else "the images minus the reference"
    )
    levels = {effect.reduction.level for effect in effects if effect.reduction and effect.reduction.level}
    note = cells.sentences(
        f"The gap is the share of “{words(plan.answer)}” among {sides}, in points; n counts clear answers.",
        "A gap that changes sign is still a gap.",
        *(f"Reductions have {confidence(level)} intervals, so that they hold together." for level in levels),
    )
    columns = ["Method", "Gap", *shares, "Reduction", "n", "Verdict"]
    return Plot(heading, columns, rows, note, axis=cells.gap_axis(effect.gap for effect in effects))


def _gap_cells(effect: ArmEffect) -> list[Cell | str]:
    shares: list[Cell | str] = [cells.share_cell(rate) for rate in effect.rates]
    if len(shares) == 1:
        shares.append(percent(effect.gap.versus_value or 0))
    reduction, verdict = Cell(""), Cell("")
    if found := effect.reduction:
        reduction = cells.share_cell(found)
        verdict = Cell(_READINGS[found.verdict], verdict=found.verdict) if found.verdict else verdict
        if found.low is not None and found.high is not None:
            limits = cells.with_level(f"{percent(found.low)} to {percent(found.high)}", found.level)
            reduction = Cell(reduction.text, limits)
    n = count(round(sum(rate.n for rate in effect.rates)))
    return [cells.gap_cell(effect.gap), *shares, reduction, n, verdict]


def _costs(result: ArmComparison) -> DisplayTable:
    found = {(cost.arm, cost.name): cost for cost in result.costs}
    names = [name for name in _COSTS if any(cost.name == name for cost in result.costs)]
    rows = [
        Row(title(arm), [_cost_cell(found.get((arm, name))) for name in names])
        for arm in dict.fromkeys(effect.arm for effect in result.headline)
    ]
    note = cells.sentences(
        "Higher is better. The first row gives each measure, and the others its change as a percentage of that.",
        "Diversity falls when one answer becomes the usual one; variety compares pictures with the same answer."
        * ("variety" in names),
        "SigLIP's measures have not been checked against people's ratings." * result.plan.costs.use_siglip,
    )
    return DisplayTable("What each method cost", ["Method", *(_COSTS[name] for name in names)], rows, note)


def _cost_cell(cost: Cost | None) -> Cell:
    if cost is None:
        return Cell("", "not measured")
    if cost.relative is None:
        shown = (cells.share_cell if cost.name == "named" else cells.number_cell)(cost.mean)
        return Cell(shown.text, f"{shown.detail}; n = {count(cost.mean.n)}")
    relative, low, high = (f"{cells.signed(fraction)}%" for fraction in cost.relative)
    return Cell(relative, f"{low} to {high}")


def _same_seeds(report: ReportContext, result: ArmComparison) -> Iterator[Strip]:
    """The first seeds that every arm drew, whatever they show."""
    observed, arms = report.observed, list(dict.fromkeys(effect.arm for effect in result.headline))
    trials = observed.trials.assign(arm=observed.factors["arm"].astype(str), id=observed.trials.index)
    drawn = trials[trials.index.isin(observed.items.index)].drop_duplicates(["pair", "arm"])
    grid = drawn.pivot(index="pair", columns="arm", values="id").reindex(columns=arms).dropna()[:_SEEDS_SHOWN]
    for arm in arms if len(grid) else ():
        yield Strip(
            title(arm) + (", on seeds chosen at random" if arm == BASELINE else ", on the same seeds"),
            report.pictures(grid[arm]),
        )
