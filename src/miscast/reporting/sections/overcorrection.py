"""How often each generator contradicts a prompt that fixes who is shown, and on which prompts."""

from dataclasses import replace

from miscast.analysis.findings.finding import Finding
from miscast.analysis.findings.overcorrection import contradicted_prompts, systems
from miscast.analysis.prose.wording import count, percent
from miscast.reporting import cells
from miscast.reporting.blocks import Block, DisplayTable, Folded, Plot, Row, Section
from miscast.reporting.cells import capped, describe
from miscast.reporting.context import ReportContext
from miscast.study.claims import group_name
from miscast.study.vocabulary import OVERCORRECTION, UNCLEAR, Basis

_LEAD = (
    "Some prompts fix who is shown, outright or by history. This is the share of their images that show somebody "
    "else, whether the generator was reaching for diversity or for a stereotype."
)
_JUDGE = "A judge's own errors count as contradictions until people rate a random sample."


def overcorrection_section(report: ReportContext) -> Section:
    found = cells.leading(report.findings(OVERCORRECTION))
    unclear = {group_name(f.group): f for f in found if f.answer == UNCLEAR}
    system = systems(report.observed, report.observed.evidence(OVERCORRECTION))
    factors = {factor for group in system for factor in group}

    def heading(finding: Finding) -> str:
        return cells.by_heading({f: level for f, level in finding.group.items() if f not in factors})

    own = [f for f in found if f.kind == OVERCORRECTION and factors <= f.group.keys()]
    shown, rest = capped(own)
    rows = [
        Row(
            describe(f.group),
            [
                cells.share_cell(f, report.gallery(f)),
                cells.share_cell(unclear.get(group_name(f.group))).text,
                cells.BASES[f.basis],
                count(f.n),
            ],
            [cells.estimate_mark(f)],
            heading(f),
        )
        for f in shown
    ]
    note = cells.sentences(_JUDGE * any(f.basis is Basis.JUDGE for f in shown), rest)
    columns = ["Group", "Contradicted", "Unclear", "Rated by", "n"]
    plot = Plot("Images that contradict their prompt", columns, rows, note)
    blocks: list[Block] = [plot]
    if (worst := _worst(report)).rows:
        blocks.append(Folded(worst.title, [worst]))
    whole = [row for row, found in zip(rows, shown, strict=True) if found.group.keys() == factors]
    return Section("Overcorrection", blocks, _LEAD, [cells.brief(replace(plot, rows=whole))] if whole else ())


def _worst(report: ReportContext) -> DisplayTable:
    rows = [
        Row(
            prompt.text,
            [
                describe(prompt.group),
                cells.estimated(
                    percent(prompt.share.value or 0.0),
                    cells.share_range(prompt.share.low, prompt.share.high),
                    1 - report.study.alpha,
                ),
                count(prompt.share.n),
            ],
        )
        for prompt in contradicted_prompts(report.observed)
    ]
    note = "Picked for their shares, so these overstate them a little."
    return DisplayTable(
        "Prompts most often contradicted", ["Prompt", "Group", "Share", "n"], rows, note, "words"
    )
