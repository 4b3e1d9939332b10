"""What may be written in a paper, what may not, and what needs more data."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.wording import TOO_CLOSE, TOO_MANY_LABELS, count, standing
from miscast.analysis.results import Ruling
from miscast.reporting import cells
from miscast.reporting.blocks import Block, Bullets, DisplayTable, Folded, Section, Statement, Text
from miscast.reporting.cells import capped, label, sentences
from miscast.reporting.context import ReportContext
from miscast.reporting.sections.questions.gap_maps import gap_map
from miscast.stats import Verdict

_IN_VIEW, _CELLS_IN_VIEW = 3, 60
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
_UNDECLARED = (
    "No claim was declared, so every comparison below is exploratory. "
    "Declare one in the app under Start, with --compare or --reference, or under “claims” in study.yaml."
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
        blocks += [Folded(table.title, [table])] if place else _broadest_first(table)
    return Section(
        "Claims",
        blocks,
        "Each finding can go into a paper as it stands.",
    )


def _broadest_first(table: DisplayTable) -> list[Block]:
    """A large heat map shows its first rows, and folds the others away."""
    cut = _CELLS_IN_VIEW // (len(table.columns) - 1)
    if len(rest := table.rows[cut:]) < _IN_VIEW:
        return [table]
    title = f"The same for {count(len(rest))} more groups"
    return [replace(table, rows=table.rows[:cut]), Folded(title, [replace(table, title=title, rows=rest)])]


def _is_small(ruling: Ruling) -> bool:
    is_open = ruling.verdict is Verdict.inconclusive and not ruling.is_held_back
    return ruling.implied and is_open and bool(ruling.findings)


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
    is_said = ruling.implied and ruling.verdict is Verdict.supported and ruling.claim.kind == "differs"
    return Statement("" if is_said else claim, sentences(ruling.sentence, ruling.advice, late))


def _one_sentence(rulings: Sequence[Ruling]) -> str:
    sizes = sorted(ruling.findings[0].n for ruling in rulings)
    costly = sum(ruling.advice in (TOO_CLOSE, TOO_MANY_LABELS) for ruling in rulings)
    usual = Counter(r.advice for r in rulings if r.advice not in ("", TOO_CLOSE, TOO_MANY_LABELS))
    late = sum(ruling.late for ruling in rulings)
    return sentences(
        f"{count(len(rulings))} comparisons, typically with n = {count(sizes[len(sizes) // 2])}, show neither a gap "
        "beyond the margin nor its absence"
        + f", and {count(costly)} cannot be settled at a sensible cost" * bool(costly)
        + ".",
        f"{count(late)} were added after their ratings were first reported." * bool(late),
        *(f"For {count(n)} of them: {text}" for text, n in usual.most_common(1)),
        "The column “advice” of findings.csv says what would settle each.",
    )


def _heat_maps(report: ReportContext, rulings: Sequence[Ruling]) -> Iterator[DisplayTable]:
    """For each question and kind of comparison that has inconclusive cells, every cell of it; the largest first."""
    kinds: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for ruling in rulings:
        if ruling.implied and ruling.findings and (gap := ruling.findings[0]).analysis == "comparisons":
            kinds[gap.question, "" if isinstance(gap.versus, str) else gap.across].append(
                replace(gap, verdict=ruling.verdict)
            )
    for (question, across), own in sorted(kinds.items(), key=lambda entry: -len(entry[1])):
        if not all(map(cells.is_decided, own)):
            between = f"between levels of {cells.words(across)}" if across else "from the reference"
            yield gap_map(report, f"{label(question)}: every gap {between}", own)
