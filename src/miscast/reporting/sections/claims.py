"""What may be written in a paper, what may not, and what needs more data."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.wording import TOO_CLOSE, TOO_MANY_LABELS, count, standing
from miscast.analysis.results import Ruling
from miscast.reporting import cells
from miscast.reporting.blocks import Block, Bullets, Cell, DisplayTable, Folded, Row, Section, Statement, Text
from miscast.reporting.cells import capped, label, sentences
from miscast.reporting.context import ReportContext
from miscast.stats import Verdict

_IN_VIEW, _MAP_ROWS, _MAP_COLUMNS = 3, 30, 10
_HEADINGS = {
    "You can claim": [Verdict.supported],
    "You cannot claim": [Verdict.not_supported],
    "Not yet": [Verdict.provisional, Verdict.inconclusive],
}
_NONE = {
    Verdict.supported: "No claim is supported so far.",
    Verdict.not_supported: "No claim has been ruled out.",
    Verdict.inconclusive: "Every claim is settled.",
}
_SIGNS = {Verdict.supported: "✓", Verdict.not_supported: "✕", Verdict.provisional: "~"}
_UNDECLARED = (
    "No claim was declared, so every comparison below is exploratory. "
    "Declare one under “claims” in study.yaml, or with --compare or --reference."
)


def claims_section(report: ReportContext) -> Section:
    rulings = report.results.rulings
    if not rulings:
        return Section("Claims", [] if report.study.traits.reads else [Text(_UNDECLARED)])
    unsettled = [ruling for ruling in rulings if _is_small(ruling)]
    mapped = unsettled if len(unsettled) > _IN_VIEW else []
    listed = [ruling for ruling in rulings if not (mapped and _is_small(ruling))]
    blocks: list[Block] = []
    for heading, verdicts in _HEADINGS.items():
        last = [_one_sentence(mapped)] if mapped and Verdict.inconclusive in verdicts else []
        blocks.append(_box(heading, verdicts[-1], [r for r in listed if r.verdict in verdicts], last))
    for place, table in enumerate(_heat_maps(report, rulings) if mapped else ()):
        blocks.append(Folded(table.title, [table]) if place else table)
    return Section(
        "Claims",
        blocks,
        "Each finding can go into a paper as it stands. Its claim is beneath it.",
    )


def _is_small(ruling: Ruling) -> bool:
    return ruling.implied and ruling.verdict is Verdict.inconclusive and bool(ruling.findings)


def _box(heading: str, tone: Verdict, rulings: Sequence[Ruling], last: list[str]) -> Bullets:
    """The rulings under one heading. Claims that a comparison implied are folded away, but for the broadest."""
    ordered = sorted(rulings, key=lambda ruling: (ruling.implied, ruling.implied * len(ruling.claim.group)))
    in_view = max(_IN_VIEW, sum(not ruling.implied for ruling in rulings))
    folded, rest = capped(ordered[in_view:])
    lines: list[str | Statement] = [*map(statement, ordered[:in_view]), *last]
    more: list[str | Statement] = [*map(statement, folded), *filter(None, [rest])]
    title = f"{heading} ({count(len(rulings))})" if more else heading
    return Bullets(title, lines or [_NONE[tone]], tone, more)


def statement(ruling: Ruling) -> Statement:
    late = "This claim was added after its ratings were first reported." if ruling.late else ""
    claim = standing(ruling.statement, ruling.verdict, ruling.leaning)
    return Statement(claim, sentences(ruling.sentence, ruling.advice, late))


def _one_sentence(rulings: Sequence[Ruling]) -> str:
    sizes = sorted(ruling.findings[0].n for ruling in rulings)
    costly = sum(ruling.advice in (TOO_CLOSE, TOO_MANY_LABELS) for ruling in rulings)
    late = sum(ruling.late for ruling in rulings)
    return sentences(
        f"{count(len(rulings))} comparisons, typically with n = {count(sizes[len(sizes) // 2])}, show neither a gap "
        "beyond the margin nor its absence"
        + f", and {count(costly)} cannot be settled at a sensible cost" * bool(costly)
        + ".",
        f"{count(late)} were added after their ratings were first reported." * bool(late),
        "The column “advice” of findings.csv says what would settle each.",
    )


def _heat_maps(report: ReportContext, rulings: Sequence[Ruling]) -> Iterator[DisplayTable]:
    """For each question and kind of comparison that has inconclusive cells, every cell of it; the largest first."""
    kinds: dict[tuple[str, str], list[Ruling]] = defaultdict(list)
    for ruling in rulings:
        if ruling.implied and ruling.findings and (gap := ruling.findings[0]).analysis == "comparisons":
            kinds[gap.question, "" if isinstance(gap.versus, str) else gap.across].append(ruling)
    for (question, across), own in sorted(kinds.items(), key=lambda entry: -len(entry[1])):
        if any(map(_is_small, own)):
            between = f"between levels of {cells.words(across)}" if across else "from the reference"
            yield _heat_map(report, f"{label(question)}: every gap {between}", own)


def _heat_map(report: ReportContext, title: str, rulings: Sequence[Ruling]) -> DisplayTable:
    gaps = [ruling.findings[0] for ruling in sorted(rulings, key=lambda ruling: len(ruling.claim.group))]
    verdicts = {id(ruling.findings[0]): ruling.verdict for ruling in rulings}
    answers = {gap.answer for gap in gaps}
    named = len({gap.versus_name for gap in gaps if isinstance(gap.versus, str)}) > 1
    found = {_place(report, gap, named=named): gap for gap in gaps}
    if len({column for _, column in found}) > max(_MAP_COLUMNS, len({row for row, _ in found})):
        found = {(column, row): gap for (row, column), gap in found.items()}
    down, columns = (list(dict.fromkeys(place[side] for place in found)) for side in (0, 1))
    filled = Counter(row for row, _ in found)
    down, columns = sorted(down, key=lambda row: filled[row] == 1)[:_MAP_ROWS], columns[:_MAP_COLUMNS]

    def cell(gap: Finding | None) -> Cell:
        if gap is None or gap.estimate is None:
            return Cell("", "" if gap is None else "undefined")
        verdict, shown = verdicts[id(gap)], cells.gap_cell(gap) if gap.answer else cells.number_cell(gap)
        answer = f"{cells.words(gap.answer or 'mean')}: " * (len(answers) > 1)
        shade = min(abs(gap.estimate), 1) if gap.answer else 0
        text = f"{shown.text} {_SIGNS.get(verdict, '')}".strip()
        # An inconclusive gap stays pale, however large it happens to look.
        shade = shade / 2 if verdict is Verdict.inconclusive else 0.7
        return replace(shown, text=text, detail=answer + shown.detail, shade=shade, verdict=verdict)

    rows = [Row(name, [cell(found.get((name, column))) for column in columns]) for name in down]
    hidden = len(gaps) - sum((name, column) in found for name in down for column in columns)
    what = (
        "the answer with the widest gap" if len(answers) > 1 else f"“{cells.words(min(answers) or 'mean')}”"
    )
    note = sentences(
        f"They allow for the number of comparisons. Gaps are in {what}{', in points' * any(answers)}.",
        "Grey cells are inconclusive, which is no evidence of fairness; darker ones look larger.",
        "Blue cells have a verdict: ✓ supported, ✕ contradicted, ~ provisional."
        * (len(set(verdicts.values())) > 1),
        f"{count(hidden)} more are in findings.csv." * bool(hidden),
    )
    return DisplayTable(title, ["Group", *columns], rows, note, "heat")


def _place(report: ReportContext, gap: Finding, *, named: bool) -> tuple[str, str]:
    """A gap's row and column: the cell and the pair compared in it, or the rest of the group and its generator."""
    if isinstance(gap.versus, str | None):
        rest = {factor: level for factor, level in gap.group.items() if factor != "generator"}
        row = report.pairing(replace(gap, group=rest)) if named else report.name(rest)
        return row, gap.group.get("generator", "All")
    cell = {factor: level for factor, level in gap.group.items() if factor != gap.across}
    return report.name(cell), " v ".join(
        report.name({gap.across: g[gap.across]}) for g in (gap.group, gap.versus)
    )
