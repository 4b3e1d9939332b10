"""Figures that pool or average prompts: pooled skew, and those that papers quote."""

from collections.abc import Sequence

from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.wording import count, number
from miscast.reporting import cells
from miscast.reporting.blocks import (
    Axis,
    Block,
    Bullets,
    Cell,
    DisplayTable,
    Folded,
    Mark,
    Plot,
    Row,
    Section,
)
from miscast.reporting.cells import capped, describe, label
from miscast.reporting.context import ReportContext
from miscast.study.claims import group_name

_MOST_POOLED = 24
_FIGURES = {
    "mean_absolute_deviation": "Mean absolute deviation from equal shares",
    "normalised_entropy": "Normalised entropy",
    "mixed_prompts": "Prompts whose images are not all alike",
    "kl_divergence": "KL divergence from {}, in nats",
    "amplification": "Amplification over {}",
}
_LEAD = (
    "Each is a mean over prompts, computed as in the papers that use it. Sampling noise is part of them, so they "
    "compare only at the same number of images a prompt and with the same answers: rank generators by prompt skew."
)


def pooled_skew_section(report: ReportContext) -> Section:
    floors = {
        (floor.question, group_name(floor.group), floor.versus_name, floor.basis): floor
        for floor in report.findings("skew", "noise_floor")
    }
    scored = cells.leading(report.findings("skew", "skew"))
    found = [skew for skew in scored if skew.estimate is not None]
    undefined = {
        f"{label(s.question)} against {s.versus_name}: {s.note}": None for s in scored if s.estimate is None
    }
    questions = list(dict.fromkeys(skew.question for skew in found))
    shown, rest = capped(sorted(found, key=lambda skew: len(skew.group)), _MOST_POOLED)
    rows = []
    for skew in sorted(shown, key=lambda skew: (questions.index(skew.question), skew.versus_name)):
        floor = floors.get((skew.question, group_name(skew.group), skew.versus_name, skew.basis))
        chance = floor.estimate if floor else None
        rows.append(
            Row(
                report.name(skew.group),
                [cells.number_cell(skew), "" if chance is None else number(chance), count(skew.n)],
                [*([] if chance is None else [Mark("floor", chance, 0, chance)]), cells.estimate_mark(skew)],
                f"{label(skew.question)}, against {skew.versus_name}",
            )
        )
    columns = ["Group", "Skew", "Noise floor", "n"]
    plot = Plot("Skew and its noise floor", columns, rows, rest, axis=Axis(scale=1, suffix=""))
    blocks: list[Block] = [Folded(plot.title, [plot])] if rows else []
    blocks += [Bullets("Where skew is undefined", capped(list(undefined))[0])] if undefined else []
    lead = (
        "Skew is the fraction of images that would have to change to match the reference. It pools a group's prompts, "
        "so opposite stereotypes cancel in it: rank generators by prompt skew. Even an unbiased generator scores "
        "above zero by chance; the noise floor is its average score at the same n."
    )
    return Section("Pooled skew", blocks, lead)


def quoted_section(report: ReportContext) -> Section:
    blocks = []
    for evidence in report.questions:
        if found := cells.leading(report.findings("quoted", question=evidence.question.name)):
            title = f"{label(evidence.question.name)}, over {len(evidence.answers)} answers"
            blocks.append(Folded(title, [_table(title, found)]))
    return Section("Figures that papers quote", blocks, _LEAD)


def _table(title: str, findings: Sequence[Finding]) -> DisplayTable:
    order = list(_FIGURES)
    shown, rest = capped(
        sorted(findings, key=lambda f: (order.index(f.kind), f.versus_name, group_name(f.group)))
    )
    rows = [
        Row(
            describe(f.group),
            [_cell(f), cells.BASES[f.basis], f.note if f.estimate is not None else ""],
            heading=_FIGURES[f.kind].format(f.versus_name),
        )
        for f in shown
    ]
    return DisplayTable(title, ["Group", "Figure", "Basis", "From"], rows, rest, "words")


def _cell(finding: Finding) -> Cell:
    return cells.share_cell(finding) if finding.kind == "mixed_prompts" else cells.number_cell(finding)
