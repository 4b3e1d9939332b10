"""The tests that journals expect, beside the intervals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from miscast.analysis.findings import Finding
from miscast.analysis.wording import count
from miscast.report import cells
from miscast.report.blocks import Block, Cell, Folded, Row, Table
from miscast.report.cells import (
    capped,
    describe,
    label,
    p_value,
    pairing,
    sentences,
    words,
)
from miscast.report.report import Report
from miscast.study.claims import group_name

_TABULAR = ("chi_square", "cramers_v", "exact_test", "clustered_test")


def conventional_blocks(report: Report, question: str) -> Iterator[Block]:
    found = report.findings("conventional", question=question)
    if tables := [table for table in (chi_square_table(found), other_tests_table(found)) if table.rows]:
        yield Folded("Chi-square, Cramér’s V and other conventional tests", tables)


def chi_square_table(findings: Sequence[Finding], most: int = cells.MOST_ROWS) -> Table:
    tests: dict[tuple[str, ...], dict[str, Finding]] = defaultdict(dict)
    for finding in _broadest_first(findings):
        if finding.kind in _TABULAR:
            key = (
                finding.question,
                finding.answer,
                group_name(finding.group),
                finding.versus_name,
                finding.across,
            )
            tests[*key, finding.basis][finding.kind] = finding
    shown, rest = capped([test for test in tests.values() if "chi_square" in test], most)
    filled = [_columns(test) for test in shown]
    columns = [column for column in filled[0] if any(str(row[column]) for row in filled)] if filled else []
    rows = [
        Row(
            _comparison(test["chi_square"]),
            [row[column] for column in columns],
            heading=_heading(test["chi_square"]),
        )
        for test, row in zip(shown, filled, strict=True)
    ]
    note = sentences(
        "Pearson’s χ² without Yates’s correction; p is not adjusted. Cramér’s V runs from 0 (no association) to 1.",
        "Where expected counts are small, read the exact p." * ("Exact p" in columns),
        "Items are clustered or paired, so read the clustered p." * ("Clustered p" in columns),
        rest,
    )
    return Table("Chi-square tests", ["Comparison", *columns], rows, note)


def _columns(test: dict[str, Finding]) -> dict[str, Cell | str]:
    chi, exact, clustered = test["chi_square"], test.get("exact_test"), test.get("clustered_test")
    return {
        "χ²": cells.number_cell(chi),
        "df": "" if chi.df is None else count(chi.df),
        "n": count(chi.n),
        "p": p_value(chi.p),
        "Exact p": p_value(exact and exact.p),
        "Clustered p": p_value(clustered and clustered.p),
        "Cramér’s V": cells.number_cell(test.get("cramers_v")) if chi.estimate is not None else "",
        "Rated by": Cell("", cells.BASES[chi.basis] + ("" if chi.declared else ", exploratory")),
    }


def other_tests_table(findings: Sequence[Finding], most: int = cells.MOST_ROWS) -> Table:
    shown, rest = capped(
        [finding for finding in _broadest_first(findings) if finding.kind not in _TABULAR], most
    )
    rows = [
        Row(
            _comparison(test),
            [test.method, cells.number_cell(test), count(test.n), p_value(test.p), cells.BASES[test.basis]],
            heading=_heading(test),
        )
        for test in shown
    ]
    return Table(
        "Tests of fit, ranks and trends",
        ["Comparison", "Test", "Statistic", "n", "p", "Rated by"],
        rows,
        rest,
    )


def _broadest_first(findings: Sequence[Finding]) -> list[Finding]:
    questions = list(dict.fromkeys(finding.question for finding in findings))
    return sorted(
        cells.leading(findings),
        key=lambda test: (
            questions.index(test.question),
            test.versus is not None,
            _heading(test),
            len(test.group),
        ),
    )


def _comparison(test: Finding) -> str:
    if test.versus is not None:
        return pairing(test)
    return f"Across {words(test.across)}" + (f", within {describe(test.group)}" if test.group else "")


def _heading(test: Finding) -> str:
    what = (
        "all levels" if test.versus is None else "the reference" if isinstance(test.versus, str) else "pairs"
    )
    answer = f" ({words(test.answer)})" if test.answer else ""
    return f"{label(test.question)}{answer}: {what}"
