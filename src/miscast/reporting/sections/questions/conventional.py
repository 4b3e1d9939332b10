"""The tests that journals expect, beside the intervals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.wording import count
from miscast.reporting import cells
from miscast.reporting.blocks import Block, Cell, DisplayTable, Folded, Row
from miscast.reporting.cells import capped, label, p_value, sentences, words
from miscast.reporting.context import ReportContext
from miscast.study.claims import group_name

_PEARSON = ("chi_square", "goodness_of_fit")
_BESIDE = ("cramers_v", "exact_test", "clustered_test")


def conventional_blocks(report: ReportContext, question: str) -> Iterator[Block]:
    found = report.findings("conventional", question=question)
    if tables := [
        table for table in (chi_square_table(report, found), rank_table(report, found)) if table.rows
    ]:
        yield Folded("Chi-square, Cramér’s V and other conventional tests", tables)


def chi_square_table(report: ReportContext, findings: Sequence[Finding]) -> DisplayTable:
    pearson = [test for test in findings if test.kind in _PEARSON]
    # Where a factor has two levels, the test of its one pair is the test of all its levels.
    whole = {_result(test) for test in pearson if test.versus is None}
    shown, rest = _broadest([test for test in pearson if test.versus is None or _result(test) not in whole])
    beside: dict[tuple[str, ...], dict[str, Finding]] = defaultdict(dict)
    for finding in findings:
        if finding.kind in _BESIDE:
            beside[_key(finding)][finding.kind] = finding
    filled = [_columns(test, beside[_key(test)]) for test in shown]
    columns = cells.used_columns(filled)
    rows = [
        Row(_comparison(report, test), [row[column] for column in columns], heading=_heading(test))
        for test, row in zip(shown, filled, strict=True)
    ]
    note = sentences(
        "Pearson’s χ² without Yates’s correction; p is not adjusted.",
        "For a pair, n is the first group’s." * any(test.across and test.versus for test in shown),
        "Cramér’s V runs from 0 (no association) to 1." * ("Cramér’s V" in columns),
        "Where expected counts are small, read the exact p." * ("Exact p" in columns),
        "Items are clustered or paired, so read the clustered p." * ("Clustered p" in columns),
        rest,
    )
    return DisplayTable("Chi-square tests", ["Comparison", *columns], rows, note)


def _key(test: Finding) -> tuple[str, ...]:
    return test.question, test.answer, group_name(test.group), test.versus_name, test.across, test.basis


def _result(test: Finding) -> tuple[object, ...]:
    cell = frozenset((factor, level) for factor, level in test.group.items() if factor != test.across)
    return test.question, test.across, cell, test.basis, test.df, test.estimate and round(test.estimate, 9)


def _columns(chi: Finding, beside: dict[str, Finding]) -> dict[str, Cell | str]:
    p_values = {kind: p_value(test.p) for kind, test in beside.items()}
    return {
        "χ²": cells.number_cell(chi),
        "df": "" if chi.df is None else count(chi.df),
        "n": Cell(count(chi.n), "in the first" * bool(chi.across and chi.versus)),
        "p": p_value(chi.p),
        "Exact p": p_values.get("exact_test", ""),
        "Clustered p": p_values.get("clustered_test", ""),
        "Cramér’s V": "" if chi.estimate is None else cells.number_cell(beside.get("cramers_v")),
        "Rated by": _basis(chi),
    }


def rank_table(report: ReportContext, findings: Sequence[Finding]) -> DisplayTable:
    shown, rest = _broadest([test for test in findings if test.kind not in (*_PEARSON, *_BESIDE)])
    rows = [
        Row(
            _comparison(report, test),
            [test.method, cells.number_cell(test), count(test.n), p_value(test.p), _basis(test)],
            heading=_heading(test),
        )
        for test in shown
    ]
    return DisplayTable(
        "Tests of ranks and trends", ["Comparison", "Test", "Statistic", "n", "p", "Rated by"], rows, rest
    )


def _broadest(findings: Sequence[Finding]) -> tuple[list[Finding], str]:
    """As many as fit, preferring large groups, and arranged under their headings."""
    tests = cells.leading(findings)
    shown, rest = capped(sorted(tests, key=lambda test: len(test.group)))
    questions = list(dict.fromkeys(test.question for test in tests))
    return sorted(shown, key=lambda test: (questions.index(test.question), _heading(test))), rest


def _basis(test: Finding) -> Cell:
    is_exploratory = bool(test.across) and not test.declared
    return Cell("", cells.BASES[test.basis] + ", exploratory" * is_exploratory)


def _comparison(report: ReportContext, test: Finding) -> str:
    if test.versus is not None:
        return report.pairing(test)
    return f"Across {words(test.across)}" + (f" ({report.name(test.group)})" if test.group else "")


def _heading(test: Finding) -> str:
    between = "against the reference" if isinstance(test.versus, str) else "pair by pair"
    answer = f" ({words(test.answer)})" if test.answer else ""
    return f"{label(test.question)}{answer}, {'all groups at once' if test.versus is None else between}"
