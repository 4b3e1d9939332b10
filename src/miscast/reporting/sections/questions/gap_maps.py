"""Many gaps as one heat map, in which the inconclusive are grey."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.wording import count
from miscast.reporting import cells
from miscast.reporting.blocks import Cell, DisplayTable, Row
from miscast.reporting.context import ReportContext
from miscast.stats import Verdict

_MOST_ROWS, _MOST_COLUMNS = 30, 10
_SIGNS = {Verdict.supported: " ✓", Verdict.not_supported: " ≈", Verdict.provisional: " ~"}
_DECIDED_SHADE = 0.7


def gap_map(report: ReportContext, title: str, gaps: Sequence[Finding]) -> DisplayTable:
    """`gaps` are of one question, and all from references or all across one factor."""
    answers = {gap.answer for gap in gaps}
    found = _placed(report, sorted(gaps, key=lambda gap: len(gap.group)))
    filled = Counter(row for row, _ in found)
    down = sorted(filled, key=lambda row: filled[row] == 1)[:_MOST_ROWS]
    across = list(dict.fromkeys(column for row, column in found if row in down))[:_MOST_COLUMNS]
    rows = [
        Row(row, [_cell(found.get((row, column)), named=len(answers) > 1) for column in across])
        for row in down
    ]
    hidden = len(found) - sum((row, column) in found for row in down for column in across)
    what = (
        "the answer that each cell names" if len(answers) > 1 else f"“{cells.words(min(answers) or 'mean')}”"
    )
    note = cells.sentences(
        f"A gap is the first less the second{', in points' * any(answers)}, for {what}.",
        "Intervals allow for the number of comparisons. Grey cells are inconclusive, which is no evidence of fairness.",
        "Blue cells have a verdict: ✓ beyond the margin, ≈ within it, ~ by the judge alone."
        * any(map(cells.is_decided, gaps)),
        f"{count(hidden)} more are in findings.csv." * bool(hidden),
    )
    return DisplayTable(title, ["Group", *across], rows, note, "heat")


def _placed(report: ReportContext, gaps: Sequence[Finding]) -> dict[tuple[str, str], Finding]:
    """The gaps by row and column. Of several in one place, the one that speaks most against fairness is kept."""
    is_one_reference = len({gap.versus_name for gap in gaps}) == 1
    pairs = {
        (gap.group[gap.across], gap.versus[gap.across])
        for gap in gaps
        if not isinstance(gap.versus, str | None)
    }

    def place(gap: Finding) -> tuple[str, str]:
        first = cells.in_order(gap.group)[0] if len(gap.group) > 1 else "generator"
        factor = first if isinstance(gap.versus, str | None) else gap.across
        rest = {name: level for name, level in gap.group.items() if name != factor}
        own = report.name({factor: gap.group[factor]} if factor in gap.group else {})
        if isinstance(gap.versus, str | None):
            return report.name(rest) if is_one_reference else report.pairing(replace(gap, group=rest)), own
        other = report.name({factor: gap.versus[factor]})
        if len(pairs) > _MOST_COLUMNS:
            return own + (f" ({report.name(rest)})" if rest else ""), f"v {other}"
        return report.name(rest), f"{own} v {other}"

    found: dict[tuple[str, str], Finding] = {}
    for gap in gaps:
        key = place(gap)
        found[key] = max(found.get(key, gap), gap, key=_gravity)
    rows, columns = ({key[side] for key in found} for side in (0, 1))
    return (
        {key[::-1]: gap for key, gap in found.items()} if len(columns) > _MOST_COLUMNS > len(rows) else found
    )


def _gravity(gap: Finding) -> tuple[bool, bool, float]:
    return gap.verdict is Verdict.supported, gap.verdict is not Verdict.not_supported, abs(gap.estimate or 0)


def _cell(gap: Finding | None, *, named: bool) -> Cell:
    if gap is None or gap.estimate is None:
        return Cell("", "" if gap is None else "undefined")
    cell, verdict = (
        cells.gap_cell(gap) if gap.answer else cells.number_cell(gap),
        gap.verdict or Verdict.inconclusive,
    )
    # An inconclusive gap stays pale, however large it happens to look.
    shade = _DECIDED_SHADE if cells.is_decided(gap) else min(abs(gap.estimate), 1) / 2 * bool(gap.answer)
    detail = f"{cells.words(gap.answer or 'mean')}: " * named + cell.detail
    return replace(
        cell, text=cell.text + _SIGNS.get(verdict, ""), detail=detail, shade=shade, verdict=verdict
    )
