"""How far the people who rated agree, and what each would have found alone."""

from collections import defaultdict
from collections.abc import Iterator

from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.wording import count
from miscast.reporting import cells
from miscast.reporting.blocks import Block, DisplayTable, Folded, Row, Section
from miscast.reporting.cells import capped, label
from miscast.reporting.context import ReportContext

_MEASURES = {
    "raw_agreement": "Raw agreement",
    "fleiss_kappa": "Fleiss’ κ",
    "cohen_kappa": "Cohen’s κ",
    "krippendorff_alpha": "Krippendorff’s α",
    "gwet_ac1": "Gwet’s AC1",
}


def agreement_section(report: ReportContext) -> Section:
    blocks: list[Block] = [table] if (table := kappa_table(report)).rows else []
    if (pairs := pairs_table(report)).rows:
        blocks.append(Folded("Cohen’s kappa for each pair of raters", [pairs]))
    if own := list(_own_shares(report)):
        blocks.append(Folded("Each rater’s own shares", own, open=len(own) <= 3))
    lead = (
        "1 is perfect agreement and 0 is chance. Kappa and alpha fall when one answer is rare, however careful the "
        "raters, so read them beside raw agreement and AC1."
    )
    single = "No item was rated twice, so agreement cannot be measured."
    return Section("Agreement between raters", blocks, lead if table.rows else single)


def kappa_table(report: ReportContext) -> DisplayTable:
    found: dict[str, dict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for finding in _overall(report, *_MEASURES):
        found[finding.question][finding.kind].append(finding)
    # With more than two raters, Cohen's kappa belongs to each pair and has a table of its own.
    kinds = [
        kind for kind in _MEASURES if any(len(measures.get(kind, ())) == 1 for measures in found.values())
    ]
    rows = []
    for question, measures in found.items():
        single = [measures[kind][0] if len(measures[kind]) == 1 else None for kind in kinds]
        shown = [
            cells.share_cell(f) if f and f.kind == "raw_agreement" else cells.number_cell(f) for f in single
        ]
        if twice := max((f.n for f in single if f), default=0):
            rows.append(Row(label(question), [*shown, count(twice)]))
    columns = ["Question", *(_MEASURES[kind] for kind in kinds), "n"]
    return DisplayTable(
        "Agreement on each question", columns, rows, "n is the number of items with at least two ratings."
    )


def pairs_table(report: ReportContext) -> DisplayTable:
    pairs = _overall(report, "cohen_kappa")
    shown, rest = capped(pairs if len(pairs) > len({pair.question for pair in pairs}) else [])
    rows = [
        Row(pair.rater, [cells.number_cell(pair), count(pair.n)], heading=label(pair.question))
        for pair in shown
    ]
    return DisplayTable("Agreement within each pair of raters", ["Raters", "Cohen’s κ", "n"], rows, rest)


def _own_shares(report: ReportContext) -> Iterator[DisplayTable]:
    found: dict[str, dict[str, dict[str, Finding]]] = defaultdict(lambda: defaultdict(dict))
    for share in _overall(report, "rater_share"):
        found[share.question][share.rater][share.answer] = share
    for question, raters in found.items():
        answers = list(dict.fromkeys(answer for shares in raters.values() for answer in shares))
        shown, rest = capped(list(raters.items()))
        rows = [
            Row(
                rater,
                [
                    *(cells.share_cell(shares.get(answer)) for answer in answers),
                    count(next(iter(shares.values())).n),
                ],
            )
            for rater, shares in shown
        ]
        columns = ["Rater", *(label(answer) for answer in answers), "n"]
        yield DisplayTable(f"{label(question)}, rater by rater", columns, rows, rest)


def _overall(report: ReportContext, *kinds: str) -> list[Finding]:
    return [finding for finding in report.findings("agreement", *kinds) if not finding.group]
