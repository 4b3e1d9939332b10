"""Findings as the cells and marks of tables and plots."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.wording import confidence, count, listed, number, percent
from miscast.reporting.blocks import Axis, Cell, Gallery, Mark, MarkKind, Plot
from miscast.stats import Verdict
from miscast.study.claims import Group
from miscast.study.vocabulary import Basis

T = TypeVar("T")

MOST_ROWS = 60
BASES = {
    Basis.PEOPLE: "people",
    Basis.CORRECTED: "judge, corrected",
    Basis.JUDGE: "judge alone",
    Basis.RECORD: "record",
}


def words(name: str) -> str:
    return re.sub(r"(?<=\w)\+(?=\w)", " × ", name).replace("_", " ")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def label(name: str) -> str:
    """A question's or an answer's name, to head a row or a column."""
    return words(name).title() if name.endswith(("_asian", "_eastern")) else capital(words(name))


def answer_label(evidence: Evidence, answer: str) -> str:
    """Such as "East Asian (part of Asian)", so that nobody adds the two."""
    broad = evidence.broader.get(answer)
    return label(answer) + (f" (part of {label(broad)})" if broad else "")


def in_order(group: Group) -> list[str]:
    """A group's factors, the same way round wherever it is named."""
    return sorted(group, key=lambda factor: (factor != "generator", factor))


def leading_numbers(group: Group) -> list[float]:
    """A sort key that puts 5, 20s and 70plus in that order, and leaves levels without a number as they came."""
    found = (re.match(r"\d+(\.\d+)?", group[factor]) for factor in in_order(group))
    return [float(start[0]) if start else math.inf for start in found]


def describe(group: Group) -> str:
    return " · ".join(group[factor] for factor in in_order(group)) or "All"


def by_heading(group: Group) -> str:
    return f"By {listed([words(factor) for factor in in_order(group)])}" if group else ""


def signed(gap: float) -> str:
    """A difference of shares, in points."""
    text = percent(gap).removesuffix("%")
    return f"+{text}" if gap > 0 and text != "0" else text


def p_value(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def share_range(low: float | None, high: float | None) -> str:
    return "" if low is None or high is None else f"{percent(low).removesuffix('%')}–{percent(high)}"


def with_level(interval: str, level: float | None) -> str:
    """An interval in a table is at 95% unless it says otherwise."""
    shown = confidence(level or 0.95)
    return f"{shown} CI {interval}" if interval and shown != "95%" else interval


def estimated(text: str, interval: str, level: float | None) -> Cell:
    return Cell(text, with_level(interval, level), level=(level or 0.95) if interval else None)


def share_cell(finding: Finding | None, gallery: Gallery | None = None, *, heat: bool = False) -> Cell:
    if finding is None or finding.estimate is None:
        return _undefined(finding)
    cell = estimated(percent(finding.estimate), share_range(finding.low, finding.high), finding.level)
    return replace(cell, shade=finding.estimate if heat else None, gallery=gallery)


def number_cell(finding: Finding | None, show: Callable[[float], str] = number) -> Cell:
    if finding is None or finding.estimate is None:
        return _undefined(finding)
    limits = (show(limit) for limit in (finding.low, finding.high) if limit is not None)
    return estimated(show(finding.estimate), " to ".join(limits), finding.level)


def with_size(cell: Cell, n: float) -> Cell:
    """For a table that has no column for n."""
    return replace(cell, detail=f"{cell.detail or 'no interval'}, n\u00a0=\u00a0{count(n)}")


def gap_cell(finding: Finding | None) -> Cell:
    """A difference of shares, in points."""
    return number_cell(finding, signed)


def _undefined(finding: Finding | None) -> Cell:
    return Cell("", "" if finding is None else f"undefined: {finding.note}" if finding.note else "undefined")


def estimate_mark(finding: Finding) -> Mark:
    """A finding's estimate and interval; marked as provisional if only a judge rated it."""
    kind: MarkKind = "provisional" if finding.basis is Basis.JUDGE else "estimate"
    return Mark(kind, finding.estimate, finding.low, finding.high)


def gap_axis(findings: Iterable[Finding]) -> Axis:
    reach = max((abs(limit or 0) for finding in findings for limit in (finding.low, finding.high)), default=1)
    end = next((end for end in (0.1, 0.2, 0.4, 0.6) if reach <= end), 1.0)
    return Axis(-end, end, suffix="")


def clearance(gap: Finding) -> float:
    """How far an interval stays from zero; negative if it holds zero."""
    return -2 if gap.low is None or gap.high is None else max(gap.low, -gap.high)


def brief(plot: Plot, most: int = 8) -> Plot:
    """For the first screen: its first rows, each with its first number and its n."""
    kept = [0, *(place for place, name in enumerate(plot.columns[1:]) if name == "n" and place)]
    rows = [replace(row, cells=[row.cells[place] for place in kept]) for row in plot.rows[:most]]
    rest = f"Shown: {most} of {count(len(plot.rows))}." * (len(plot.rows) > most)
    columns = [plot.columns[0], *(plot.columns[place + 1] for place in kept)]
    return replace(plot, columns=columns, rows=rows, note=sentences(plot.note, rest))


def is_decided(finding: Finding) -> bool:
    return finding.verdict not in {None, Verdict.inconclusive}


def leading(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.lead]


def capped(rows: Sequence[T], most: int = MOST_ROWS) -> tuple[Sequence[T], str]:
    """The first rows, and a sentence on where the rest are."""
    return rows[:most], f"{count(len(rows) - most)} more are in findings.csv." if len(rows) > most else ""


def used_columns(rows: Sequence[Mapping[str, Cell | str]]) -> list[str]:
    """The names of the columns that are not empty in every row."""
    return [column for column in (rows[0] if rows else ()) if any(str(row[column]) for row in rows)]


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
