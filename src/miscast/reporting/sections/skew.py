"""How far generators are from their references: prompt by prompt, with a ranking, and pooled."""

from miscast.analysis.findings.by_prompt.ranking import Ranking
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.ranking import against
from miscast.analysis.prose.wording import count, number, percent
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

_IN_VIEW = 2
_LEAD = (
    "Prompt skew is how far a typical prompt is from its reference (the root mean square of the prompts' gaps, less "
    "sampling noise). Opposite stereotypes add up in it, where a pooled share lets them cancel. Against parity, 0.50 "
    "means that every prompt gave one gender only."
)
_MOST_POOLED = 24


def prompt_skew_section(report: ReportContext) -> Section:
    blocks: list[Block] = []
    rankings = sorted(report.results.rankings, key=lambda r: r.evidence.question.name == "people")
    for place, ranking in enumerate(rankings):
        title = f"{label(ranking.evidence.question.name)}, each prompt against {against(ranking)}"
        title = title.replace("its own overall", "the generator's overall")
        tables = [table for table in (_worst(ranking), _differences(ranking)) if table.rows]
        if place >= _IN_VIEW:
            blocks.append(Folded(title, [_plot(ranking, title), *tables]))
        else:
            blocks += [_plot(ranking, title), *(Folded(table.title, [table]) for table in tables)]
    return Section("Prompt skew", blocks, _LEAD)


def _shown(ranking: Ranking, kind: str) -> list[Finding]:
    """Those that are ranked, then the other groups on their leading basis."""
    ranked = [f for f in (*ranking.skews, *ranking.differences) if f.kind == kind]
    sides = [(f.group, f.versus) for f in ranked]
    rest = [f for f in cells.leading(ranking.findings) if f.kind == kind and (f.group, f.versus) not in sides]
    return [*ranked, *sorted(rest, key=lambda f: (-len(f.group), -(f.estimate or 0.0)))]


def _plot(ranking: Ranking, title: str) -> Plot:
    skews, rest = capped(_shown(ranking, "prompt_skew"))
    rows = [
        Row(
            describe(skew.group),
            [cells.number_cell(skew), cells.BASES[skew.basis], count(round(skew.n))],
            [cells.estimate_mark(skew)],
            "" if len(skews) <= len(ranking.skews) else "Ranked" if skew in ranking.skews else "Other groups",
        )
        for skew in skews
    ]
    notes = [f"{describe(s.group)}: {s.note}." for s in skews if s.note and s.estimate is not None]
    axis = Axis(high=0.6 if all((s.high or 0) <= 0.6 for s in skews) else 1.0, scale=1, suffix="")
    columns = ["Group", "Prompt skew", "Basis", "n"]
    return Plot(title, columns, rows, cells.sentences(*notes, rest), axis=axis)


def _worst(ranking: Ranking) -> DisplayTable:
    rows = [
        Row(
            prompt.name,
            [
                describe(prompt.group),
                label(prompt.answer) or "Other",
                Cell(
                    percent(prompt.share.value or 0.0), cells.share_range(prompt.share.low, prompt.share.high)
                ),
                percent(prompt.expected),
                count(round(prompt.share.n)),
            ],
        )
        for prompt in ranking.worst
        if prompt.name
    ]
    columns = ["Prompt", "Group", "Too often", "Share", "Expected", "n"]
    note = "Picked for their gaps, so these overstate them a little."
    return DisplayTable(f"Worst prompts for {ranking.evidence.question.title}", columns, rows, note, "words")


def _differences(ranking: Ranking) -> DisplayTable:
    found, rest = capped(_shown(ranking, "prompt_skew_difference"))
    rows = [
        Row(cells.pairing(f), [cells.number_cell(f), number(f.versus_value or 0.0), _reading(f)])
        for f in found
    ]
    return DisplayTable(
        f"Differences in prompt skew for {ranking.evidence.question.title}",
        ["Comparison", "Difference", "Skew of the second", "The first is"],
        rows,
        cells.sentences("On the prompts that both have. Intervals allow for the number of pairs.", rest),
        "words",
    )


def _reading(difference: Finding) -> str:
    if (difference.low or 0.0) > 0:
        return "more skewed"
    return "less skewed" if (difference.high or 0.0) < 0 else "not told apart"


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
                describe(skew.group),
                [cells.number_cell(skew), "" if chance is None else number(chance), count(skew.n)],
                [*([] if chance is None else [Mark("floor", chance, 0, chance)]), cells.estimate_mark(skew)],
                f"{label(skew.question)}, against {skew.versus_name}",
            )
        )
    columns = ["Group", "Skew", "Noise floor", "n"]
    plot = Plot("Skew and its noise floor", columns, rows, rest, axis=Axis(scale=1, suffix=""))
    blocks: list[Block] = [plot] if rows else []
    blocks += [Bullets("Where skew is undefined", capped(list(undefined))[0])] if undefined else []
    lead = (
        "Skew is the fraction of images that would have to change to match the reference. It pools a group's prompts, "
        "so opposite stereotypes cancel in it: rank generators by prompt skew. Even an unbiased generator scores "
        "above zero by chance; the noise floor is its average score at the same n."
    )
    return Section("Pooled skew", blocks, lead)
