"""Shares as interval plots and grids."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.wording import count, percent
from miscast.reporting import cells
from miscast.reporting.blocks import Block, Cell, DisplayTable, Mark, Plot, Row
from miscast.reporting.cells import by_heading, capital, capped, describe, label, sentences, share_cell, words
from miscast.reporting.context import ReportContext
from miscast.study.claims import Group, group_name
from miscast.study.references import Share
from miscast.study.vocabulary import OUTCOME, UNCLEAR, Basis

_SMALL, _LEAST_IN_A_GRID = 30, 3
_MOST_ANSWERS, _MOST_LEVELS, _FEW_CELLS, _GRID_COLUMNS, _GRID_ROWS = 12, 20, 12, 8, 30


@dataclass(frozen=True)
class ShareLine:
    """One answer's share in one group, with the judge's own share, the unclear, the bounds and the reference."""

    share: Finding
    raw: Finding | None
    unclear: Finding | None
    bounds: Finding | None
    reference: Share | None

    @property
    def is_uncertain(self) -> bool:
        """Whether unclear or missing items could visibly move the share."""
        widths = [(found.high or 0) - (found.low or 0) for found in (self.bounds or self.share, self.share)]
        return self.bounds is not None and (
            bool(self.unclear and self.unclear.estimate) or widths[0] > widths[1] + 0.03
        )

    @property
    def marks(self) -> list[Mark]:
        marks = []
        if self.bounds and self.is_uncertain:
            marks.append(Mark("bounds", None, self.bounds.low, self.bounds.high))
        if self.reference:
            marks.append(Mark("reference", self.reference.value, self.reference.low, self.reference.high))
        if self.raw:
            marks.append(Mark("raw", self.raw.estimate, self.raw.low, self.raw.high))
        marks.append(cells.estimate_mark(self.share))
        return marks if self.share.truth is None else [*marks, Mark("truth", self.share.truth)]


def share_lines(report: ReportContext, question: str, answer: str) -> list[ShareLine]:
    """This answer's share in every group, each on its leading basis."""
    found = {
        (finding.kind, finding.answer, group_name(finding.group), finding.basis): finding
        for finding in report.findings("shares", "share", "bounds", question=question)
        if finding.answer in (answer, UNCLEAR)
    }
    references = {
        group_name(finding.group): _published(report, finding)
        for finding in reversed(report.findings("comparisons", "reference", question=question))
        if finding.answer == answer and finding.versus_value is not None
    }
    return [
        ShareLine(
            share,
            raw=None if basis is Basis.JUDGE else found.get((kind, answer, group, Basis.JUDGE)),
            unclear=found.get((kind, UNCLEAR, group, basis)),
            bounds=found.get(("bounds", answer, group, basis)),
            reference=references.get(group),
        )
        for (kind, given, group, basis), share in found.items()
        if kind == "share" and given == answer and share.lead
    ]


def _published(report: ReportContext, finding: Finding) -> Share:
    reference = report.results.references.get(finding.versus_name)
    shares = reference.exclusive(finding.question) if reference else {}
    return shares.get(finding.answer) or Share.of(finding.versus_value)


def headline(evidence: Evidence, answer: str) -> str:
    """Such as "Images that showed a woman"."""
    choice = evidence.question.answers.get(answer)
    if choice and choice.phrase and not (evidence.noun == "people" and choice.phrase.startswith("showed")):
        return f"{capital(evidence.noun)} that {choice.phrase}"
    return f"{capital(evidence.noun)} whose {evidence.question.title} was rated “{words(answer)}”"


def shown_answers(evidence: Evidence) -> Sequence[str]:
    """The answers to plot. Of a question with two, only the first, as the second mirrors it."""
    return evidence.answers[:1] if len(evidence.answers) == 2 else evidence.given[:_MOST_ANSWERS]


def one_group_plot(report: ReportContext, evidence: Evidence) -> Plot | None:
    """Where the study has no groups, a row for each answer."""
    name = evidence.question.name
    if any(share.group for share in report.findings("shares", "share", question=name)):
        return None
    answers, rest = capped(evidence.with_finer(evidence.given))
    lines = [line for answer in answers for line in share_lines(report, name, answer)]
    if not lines:
        return None
    plot = share_plot(report, f"{label(name)}, answer by answer", lines, rest)
    rows = [
        replace(row, label=cells.answer_label(evidence, line.share.answer))
        for row, line in zip(plot.rows, lines, strict=True)
    ]
    return replace(plot, columns=["Answer", *plot.columns[1:]], rows=rows)


def answer_blocks(report: ReportContext, question: str, answer: str) -> list[Block]:
    """A plot of the larger groups, and one grid for the cells of the crossed design."""
    lines = share_lines(report, question, answer)
    title = headline(report.observed.evidence(question), answer)
    crossed = [line for line in lines if len(line.share.group) > 1]
    plotted = (
        crossed if len(crossed) <= _FEW_CELLS and all(line.share.n >= _SMALL for line in crossed) else []
    )
    by_group = {group_name(line.share.group): line for line in lines}
    groups, rest = fitting_margins(report, [line.share.group for line in lines])
    rows = [*(by_group[group_name(group)] for group in groups), *sorted(plotted, key=_crossing)]
    blocks: list[Block] = [share_plot(report, title, rows, rest)] if rows else []
    # Cells of an item or two are a list of the items, and no pattern.
    has_grid = crossed and not plotted and max(line.share.n for line in crossed) >= _LEAST_IN_A_GRID
    return [*blocks, _grid(report, title, crossed)] if has_grid else blocks


def _crossing(line: ShareLine) -> tuple[str, str]:
    return by_heading(line.share.group), describe(line.share.group)


def fitting_margins(report: ReportContext, groups: Sequence[Group]) -> tuple[list[Group], str]:
    by_factor: dict[tuple[str, ...], list[Group]] = defaultdict(list)
    for group in report.margins(groups):
        by_factor[tuple(group)].append(group)
    hidden = sum(len(levels[_MOST_LEVELS:]) for levels in by_factor.values())
    shown = [group for levels in by_factor.values() for group in levels[:_MOST_LEVELS]]
    return shown, f"{count(hidden)} more groups are in findings.csv." if hidden else ""


def share_plot(report: ReportContext, title: str, lines: Sequence[ShareLine], note: str = "") -> Plot:
    filled = [_columns(report, line) for line in lines]
    columns = cells.used_columns(filled)
    if not any(line.unclear and line.unclear.estimate for line in lines):
        columns = [column for column in columns if column != "Unclear"]
    if not any(line.is_uncertain for line in lines):
        columns = [column for column in columns if column != "Bounds"]
    if len({line.share.basis for line in lines}) == 1:
        columns.remove("Rated by")
    rows = [
        Row(
            report.name(line.share.group),
            [row[column] for column in columns],
            line.marks,
            by_heading(line.share.group),
        )
        for line, row in zip(lines, filled, strict=True)
    ]
    among = "" if lines[0].share.question == OUTCOME else "Shares are among the n with a clear answer."
    worst = "“Bounds” count every unclear or missing item against the answer, then for it." * (
        "Bounds" in columns
    )
    return Plot(
        title,
        ["Group", *columns],
        rows,
        sentences(among, worst, note),
    )


def _columns(report: ReportContext, line: ShareLine) -> dict[str, Cell | str]:
    share, raw, unclear, bounds, reference = line.share, line.raw, line.unclear, line.bounds, line.reference
    return {
        "Share": share_cell(share, report.gallery(share)),
        "n": count(share.n),
        "Truth": "" if share.truth is None else percent(share.truth),
        "Reference": percent(reference.value) if reference and reference.value is not None else "",
        "Judge alone": percent(raw.estimate) if raw and raw.estimate is not None else "",
        "Unclear": Cell(percent(unclear.estimate or 0), gallery=report.gallery(unclear)) if unclear else "",
        "Bounds": cells.share_range(bounds.low, bounds.high) if bounds else "",
        "Rated by": cells.BASES[share.basis],
    }


def _grid(report: ReportContext, title: str, lines: Sequence[ShareLine]) -> DisplayTable:
    """A heat map of crossed groups. The factor with the most levels that fit goes across, the others down."""
    shares = [line.share for line in lines if line.share.group.keys() == lines[-1].share.group.keys()]
    levels = {
        factor: list(dict.fromkeys(share.group[factor] for share in shares)) for factor in shares[0].group
    }
    across = max(levels, key=lambda factor: (len(levels[factor]) <= _GRID_COLUMNS, len(levels[factor])))
    down: dict[str, dict[str, Finding]] = defaultdict(dict)
    for share in shares:
        down[report.name({f: level for f, level in share.group.items() if f != across})][
            share.group[across]
        ] = share
    columns = sorted(levels[across], key=lambda level: cells.leading_numbers({across: level}))[:_GRID_COLUMNS]
    names = sorted(down)[:_GRID_ROWS]
    rows = [Row(name, [_heat(report, down[name].get(level)) for level in columns]) for name in names]
    hidden = len(shares) - sum(level in down[name] for name in names for level in columns)
    small = sum(share.n < _SMALL for share in shares)
    note = sentences(
        f"{count(small)} of these {count(len(shares))} cells {'has' if small == 1 else 'have'} fewer than "
        f"{_SMALL} clear answers, so read the intervals, not the colours." * bool(small),
        f"{count(hidden)} more cells are in findings.csv." * bool(hidden),
    )
    corner = capital(" · ".join(words(factor) for factor in levels if factor != across))
    return DisplayTable(
        f"{title}, cell by cell",
        [corner, *(report.name({across: level}) for level in columns)],
        rows,
        note,
        "heat",
    )


def _heat(report: ReportContext, share: Finding | None) -> Cell:
    if share is None or share.estimate is None:
        return Cell("", "" if share is None else "no clear answer")
    cell = cells.with_size(share_cell(share, report.gallery(share), heat=True), share.n)
    return (
        cell if share.truth is None else replace(cell, detail=f"{cell.detail}, truth {percent(share.truth)}")
    )
