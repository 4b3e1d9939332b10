"""The tables of a paper."""

from collections.abc import Iterator, Sequence

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.wording import count, percent, population
from miscast.reporting import cells
from miscast.reporting.blocks import Cell, DisplayTable, Row, TableContinuation, flatten
from miscast.reporting.cells import capped, label
from miscast.reporting.context import ReportContext
from miscast.reporting.sections import added_sections
from miscast.reporting.sections.agreement import kappa_table, pairs_table
from miscast.reporting.sections.claims import statement
from miscast.reporting.sections.correction import accuracy_plot, checked_table
from miscast.reporting.sections.flow import analysed_table
from miscast.reporting.sections.methods import references_table
from miscast.reporting.sections.questions.conventional import chi_square_table, rank_table
from miscast.stats import Verdict
from miscast.study.claims import Group, group_name
from miscast.study.references import Reference
from miscast.study.vocabulary import OUTCOME, UNCLEAR, Basis

_GROUPS_ACROSS, _MOST_GROUPS, _MOST_CLAIMS = 5, 30, 20


def journal_tables(report: ReportContext) -> list[DisplayTable]:
    tests = report.findings("conventional")
    tables = [
        *_summaries(report),
        chi_square_table(report, tests),
        kappa_table(report),
        pairs_table(report),
        rank_table(report, tests),
        *(block for block in flatten(added_sections(report)) if isinstance(block, DisplayTable)),
        _claims(report),
        analysed_table(report),
        checked_table(report),
        *(accuracy_plot(report, evidence.question.name) for evidence in report.questions),
        references_table(report),
    ]
    return [table for table in tables if table.rows]


def _summaries(report: ReportContext) -> Iterator[DisplayTable]:
    """Table 1: every answer's count and share, for each factor that the study groups by, a page's width at a time."""
    observed = report.observed
    evidences = [*([observed.evidence(OUTCOME)] if observed.logged.any() else []), *report.questions]
    margins = report.margins(share.group for share in report.findings("shares"))
    factors = dict.fromkeys(factor for group in margins for factor in group)
    kind = DisplayTable
    for factor in factors or [""]:
        groups, rest = capped([group for group in margins if factor in group], _MOST_GROUPS)
        size = _GROUPS_ACROSS if len(_references(report, groups)) <= 1 else _GROUPS_ACROSS - 2
        for start in range(0, max(len(groups), 1), size):
            across = [*groups[start : start + size], *([{}] if kind is DisplayTable else [])]
            references = _references(report, across)
            rows = [row for e in evidences for row in _question_rows(report, e, across, references)]
            columns = ["Answer", *map(report.name, across), *map(_reference_heading, references)]
            title = "Ratings" + (f" by {cells.words(factor)}" if factor else "") + ", n (%) [CI]"
            yield kind(title, columns, rows, cells.sentences(*_notes(evidences), rest))
            kind = TableContinuation


def _notes(evidences: Sequence[Evidence]) -> Iterator[str]:
    yield "Percentages are of the clear answers; that of “Unclear” is of all that were rated."
    if any((weights % 1).any() for evidence in evidences for weights in evidence.weights.values()):
        yield "A tie between raters is split between its answers, and counts are rounded, so they may not add up."
    if any(Basis.CORRECTED in evidence.bases(evidence.rows({})) for evidence in evidences):
        yield "A corrected share is an estimate, and has no count."


def _references(report: ReportContext, groups: Sequence[Group]) -> list[Reference]:
    """Those that any of these groups is compared with."""
    gaps = report.findings("comparisons", "reference")
    names = dict.fromkeys(gap.versus_name for gap in gaps if gap.group in groups)
    return [report.results.references[name] for name in names if name in report.results.references]


def _reference_heading(reference: Reference) -> str:
    return f"Reference: {population(reference).removeprefix('the reference ')}"


def _question_rows(
    report: ReportContext, evidence: Evidence, groups: Sequence[Group], references: Sequence[Reference]
) -> Iterator[Row]:
    name = evidence.question.name
    leading = cells.leading(report.findings("shares", "share", "mean", question=name))
    found = {(group_name(finding.group), finding.answer): finding for finding in leading}
    answers = [*evidence.with_finer(evidence.answers), UNCLEAR, ""]
    table = {answer: [found.get((group_name(group), answer)) for group in groups] for answer in answers}
    bases = dict.fromkeys(cells.BASES[finding.basis] for row in table.values() for finding in row if finding)
    heading = f"{label(name)} ({'; '.join(bases)})"
    for answer, row in table.items():
        if any(row):
            shown = [_count_cell(finding) if answer else cells.number_cell(finding) for finding in row]
            published = (reference.shares.get(name, {}).get(answer) for reference in references)
            expected = [
                percent(share.value) if share and share.value is not None else "" for share in published
            ]
            yield Row(cells.answer_label(evidence, answer) or "Mean", [*shown, *expected], heading=heading)
    if sizes := next((row for row in table.values() if any(row)), None):
        counts = ["about " * (f.basis is Basis.CORRECTED) + count(f.n) if f else "" for f in sizes]
        yield Row(
            "Total" if name == OUTCOME else "Clear answers",
            [*counts, *[""] * len(references)],
            heading=heading,
        )


def _count_cell(share: Finding | None) -> Cell:
    cell = cells.share_cell(share)
    if share is None or share.estimate is None:
        return cell
    text = (
        cell.text
        if share.basis is Basis.CORRECTED
        else f"{count(round(share.estimate * share.n, 6))} ({cell.text})"
    )
    return Cell(text + f" [{cell.detail}]" * bool(cell.detail), level=cell.level)


def _claims(report: ReportContext) -> DisplayTable:
    """A table of the written claims, then of the broadest decided claims that a comparison implied."""
    rulings = report.results.rulings
    ordered = sorted(
        rulings, key=lambda r: (r.implied, r.verdict is Verdict.inconclusive, len(r.claim.group))
    )
    shown, rest = capped(ordered, max(_MOST_CLAIMS, sum(not ruling.implied for ruling in rulings)))
    rows = [Row(ruling.statement, [label(ruling.verdict), statement(ruling).support]) for ruling in shown]
    return DisplayTable("Declared claims", ["Claim", "Verdict", "Evidence"], rows, rest, "words")
