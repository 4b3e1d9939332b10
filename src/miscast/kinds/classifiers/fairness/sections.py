"""A classifier's rates by group, its gaps, and which of them the data can support."""

from collections.abc import Iterator, Sequence

from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.wording import count
from miscast.kinds.classifiers.fairness.analysis import WORST
from miscast.kinds.classifiers.fairness.rates import RATES
from miscast.kinds.classifiers.fairness.sentences import ROWS, TITLES, TableReading
from miscast.kinds.classifiers.settings import FAIRNESS
from miscast.reporting import cells
from miscast.reporting.blocks import Block, Bullets, Cell, DisplayTable, Folded, Plot, Row, Section
from miscast.reporting.cells import capital, capped
from miscast.reporting.context import ReportContext
from miscast.stats import Verdict
from miscast.study.claims import group_name

_HEADINGS = {
    "spd": "Statistical parity difference",
    "eopp": "Equal-opportunity difference",
    "fpr_gap": "Predictive-equality difference",
}
_WORST_TITLES = {
    "spread": "Range of {}",
    "worst_gap": "Largest gap of any kind ({})",
    "equalised_odds": "Equalised-odds difference ({})",
}
_READINGS = {
    Verdict.supported: ("beyond the margin", "not_supported"),
    Verdict.not_supported: ("within the margin", "within"),
    Verdict.inconclusive: ("the data cannot say", "inconclusive"),
}
"""Words and tone. A gap beyond the margin fails the gate, so it gets no tick."""


def sections(report: ReportContext, reading: TableReading) -> Iterator[Section]:
    rates, gaps = report.findings(FAIRNESS, *RATES), report.findings(FAIRNESS, *_HEADINGS)
    yield Section(
        "Gaps between groups",
        [*_gaps([gap for gap in gaps if len(gap.group) == 1], reading), *_worst(report, reading)],
        "Each group's rate minus that of the other rows, in points. The intervals hold for all of them together.",
        [*_chart(report, [gap for gap in gaps if len(gap.group) == 1], reading)],
    )
    yield Section("Rates by group", [_rates([rate for rate in rates if len(rate.group) < 2], reading)])
    if crossed := [gap for gap in gaps if len(gap.group) > 1]:
        crossed.sort(key=lambda gap: (not cells.is_decided(gap), -gap.n))
        pairs = (rate for rate in rates if len(rate.group) > 1)
        table = _rates(sorted(pairs, key=lambda rate: reading.named(rate.group)), reading)
        lead = "Rows with two identities at once, against the rest. These comparisons are exploratory."
        yield Section(
            "Intersections", [Folded("Gaps", list(_gaps(crossed, reading))), Folded("Rates", [table])], lead
        )
    yield Section("How the table was read", [Bullets("", reading.conventions)])


def _verdict(finding: Finding) -> Cell:
    text, tone = _READINGS[finding.verdict] if finding.verdict else ("", "")
    return Cell(text, verdict=tone)


def _gaps(gaps: Sequence[Finding], reading: TableReading) -> Iterator[Block]:
    for kind, heading in _HEADINGS.items():
        own = [gap for gap in gaps if gap.kind == kind]
        rows = [
            Row(
                capital(reading.named(gap.group)),
                [cells.gap_cell(gap), count(gap.n), _verdict(gap)],
                [cells.estimate_mark(gap)],
            )
            for gap in own
        ]
        columns = ["Group", "Gap", capital(ROWS[kind]), "Verdict"]
        which = " of intersections" if any(len(gap.group) > 1 for gap in own) else ""
        yield Plot(f"{heading}{which}: the {TITLES[kind]}", columns, *capped(rows), axis=cells.gap_axis(own))


def _chart(report: ReportContext, gaps: Sequence[Finding], reading: TableReading) -> Iterator[Plot]:
    """Every group's gap in the rate that has the largest, the widest first."""
    for worst in report.findings(FAIRNESS, "worst_gap"):
        own = [gap for gap in gaps if gap.kind == worst.answer and gap.estimate is not None]
        rows = [
            Row(
                capital(reading.named(gap.group)),
                [cells.gap_cell(gap), count(gap.n)],
                [cells.estimate_mark(gap)],
            )
            for gap in sorted(own, key=lambda gap: -abs(gap.estimate or 0))
        ]
        title = f"Each group’s {TITLES[worst.answer]}, less that of the other rows"
        note = f"Percentage points; n counts the group’s {ROWS[worst.answer]}."
        yield cells.brief(Plot(title, ["Group", "Gap", "n"], rows, note, axis=cells.gap_axis(own)))


def _worst(report: ReportContext, reading: TableReading) -> Iterator[Block]:
    rows = []
    for worst in report.findings(FAIRNESS, *WORST, "worst_group", "spread"):
        what = TITLES[worst.answer or worst.kind.removeprefix("worst_")]
        group, n = worst.across or reading.named(worst.group), count(worst.n)
        if worst.kind == "worst_group":
            rows.append(Row(f"Lowest {what}", [group, cells.share_cell(worst), n, worst.note]))
        else:
            title = _WORST_TITLES.get(worst.kind, "Largest absolute gap in {}").format(what)
            rows.append(Row(title, [group, cells.gap_cell(worst), n, _verdict(worst)]))
    note = "The worst of many looks bad even when all are equal. These intervals allow for that."
    yield DisplayTable("The worst cases", ["", "Group", "Estimate", "n", "Verdict"], rows, note, "words")


def _rates(rates: Sequence[Finding], reading: TableReading) -> DisplayTable:
    groups: dict[str, list[Finding]] = {}
    for rate in rates:
        groups.setdefault(group_name(rate.group), []).append(rate)
    rows = [
        Row(capital(reading.named(own[0].group)), [*map(cells.share_cell, own), count(own[0].n)])
        for own in groups.values()
    ]
    which = " of intersections" if any(len(rate.group) > 1 for rate in rates) else ""
    return DisplayTable(
        f"Rates{which} and their intervals",
        ["Group", *(capital(TITLES[rate]) for rate in RATES), "Rows"],
        *capped(rows),
    )
