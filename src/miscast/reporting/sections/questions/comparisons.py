"""A question's gaps, from a reference and between groups, and a plain table for findings of other kinds."""

from collections.abc import Iterator, Sequence

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.wording import count, percent
from miscast.reporting import cells
from miscast.reporting.blocks import Block, Cell, DisplayTable, Folded, Plot, Row, Section, Text
from miscast.reporting.cells import capped, label, sentences, words
from miscast.reporting.context import ReportContext
from miscast.reporting.sections.questions.gap_maps import gap_map
from miscast.stats import Verdict
from miscast.study.claims import group_name

_IN_VIEW, _FOLDED = 10, 40
_READINGS = {
    Verdict.supported: "differs",
    Verdict.not_supported: "within margin",
    Verdict.inconclusive: "inconclusive",
    Verdict.provisional: "provisional",
}
_TITLES = {"reference": "Gaps from the reference", "difference": "Gaps between groups"}


def comparison_blocks(report: ReportContext, evidence: Evidence) -> Iterator[Block]:
    found = cells.leading(report.findings("comparisons", question=evidence.question.name))
    # These have verdicts on claims of other kinds, which the section on claims words in full.
    written = {_key(f) for r in report.results.rulings if r.claim.kind != "differs" for f in r.findings}
    for kind, title in _TITLES.items():
        gaps = [gap for gap in found if gap.kind == kind and _key(gap) not in written]
        yield from _gap_blocks(report, title, _without_mirrors(gaps) if len(evidence.answers) == 2 else gaps)
    if others := [finding for finding in found if finding.kind not in _TITLES]:
        yield Folded(
            "Other comparisons", [_plain_table(report, "Other comparisons", sorted(others, key=_kind_first))]
        )


def _without_mirrors(gaps: Sequence[Finding]) -> list[Finding]:
    """One gap for each comparison: with two answers, the second's is the first's with its sign changed."""
    first: dict[tuple[str, str, bool], Finding] = {}
    for gap in gaps:
        first.setdefault((group_name(gap.group), gap.versus_name, gap.declared), gap)
    return list(first.values())


def _gap_blocks(report: ReportContext, title: str, gaps: Sequence[Finding]) -> Iterator[Block]:
    """The clearest gaps in view and the rest folded away. Where there are many, the inconclusive are a heat map."""
    ranked = sorted(gaps, key=lambda gap: (not gap.declared, len(gap.group), -cells.clearance(gap)))
    clear = [gap for gap in ranked if cells.is_decided(gap)] if len(ranked) > _IN_VIEW else ranked
    if in_view := clear[:_IN_VIEW]:
        chosen = f"Shown: the clearest {len(in_view)} of {count(len(gaps))}." * (len(gaps) > len(in_view))
        yield _gap_plot(report, title, in_view, chosen)
    if others := clear[_IN_VIEW:]:
        yield Folded(
            f"{title}: {count(len(others))} more", [_gap_plot(report, title, *capped(others, _FOLDED))]
        )
    unsettled = [gap for gap in gaps if not cells.is_decided(gap)] if len(ranked) > _IN_VIEW else []
    if declared := sum(gap.declared for gap in unsettled):
        yield Text(f"{title}: {count(declared)} that were declared are inconclusive. See Claims.", "aside")
    explored = [gap for gap in unsettled if not gap.declared]
    for across in dict.fromkeys(gap.across for gap in explored):
        own = [gap for gap in explored if gap.across == across]
        every = [gap for gap in gaps if gap.across == across and not gap.declared]
        by = f", by {words(across)}" if across else ""
        heading = f"{title}{by}: {count(len(own))} inconclusive, of {count(len(every))} exploratory"
        yield Folded(heading, [gap_map(report, heading, every)])


def _gap_plot(report: ReportContext, title: str, gaps: Sequence[Finding], note: str = "") -> Plot:
    answers = list(dict.fromkeys(gap.answer for gap in gaps))
    rows = [
        Row(
            report.pairing(gap),
            [
                cells.gap_cell(gap),
                _both(gap),
                count(gap.n),
                cells.p_value(gap.p_adjusted),
                _reading(gap),
            ],
            [cells.estimate_mark(gap)],
            label(gap.answer),
        )
        for gap in sorted(gaps, key=lambda gap: answers.index(gap.answer))
    ]
    meaning = (
        "A gap is the first share minus the second, in percentage points. Intervals and p-values make the same "
        "allowance for the number of comparisons. “Differs” means by more than the margin; "
        "“inconclusive” is not evidence of no bias."
    )
    columns = ["Comparison", "Gap", "Shares", "n", "Adjusted p", "Verdict"]
    reasons = dict.fromkeys(
        f"Held back: {gap.note[0].lower()}{gap.note[1:].rstrip('.')}." for gap in gaps if gap.is_held_back
    )
    return Plot(title, columns, rows, sentences(meaning, *reasons, note), axis=cells.gap_axis(gaps))


def _key(gap: Finding) -> tuple[object, ...]:
    return gap.question, gap.answer, group_name(gap.group), gap.versus_name, gap.across, gap.verdict, gap.low


def _reading(gap: Finding) -> Cell:
    detail = ", ".join(["held back"] * gap.is_held_back + ["exploratory"] * (not gap.declared))
    if gap.verdict is None:
        return Cell("", detail)
    tone = "within" if gap.verdict is Verdict.not_supported else gap.verdict
    return Cell(_READINGS[gap.verdict], detail, verdict=tone)


def _both(gap: Finding) -> str:
    if gap.estimate is None or gap.versus_value is None:
        return ""
    return f"{percent(gap.versus_value + gap.estimate)} v {percent(gap.versus_value)}"


def _kind_first(finding: Finding) -> tuple[str, int]:
    return finding.kind, len(finding.group)


def plain_section(report: ReportContext, analysis: str) -> Section:
    """For an analysis with no section of its own."""
    findings = cells.leading(report.findings(analysis))
    return Section(label(analysis), [_plain_table(report, "Findings", findings)] if findings else [])


def _plain_table(report: ReportContext, title: str, findings: Sequence[Finding]) -> DisplayTable:
    shown, rest = capped(findings)
    rows = [
        Row(
            report.pairing(finding),
            [
                cells.number_cell(finding),
                count(finding.n),
                cells.p_value(finding.p),
                cells.BASES[finding.basis],
            ],
            heading=", ".join(filter(None, map(words, (finding.kind, finding.question, finding.answer)))),
        )
        for finding in shown
    ]
    return DisplayTable(title, ["Group", "Estimate", "n", "p", "Rated by"], rows, rest)
