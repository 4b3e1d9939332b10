"""What may be written in a paper, what may not, and what needs more data."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from miscast.analysis.results import Ruling
from miscast.analysis.wording import count
from miscast.report.blocks import Block, Bullets, Folded, Row, Section, Table, Text
from miscast.report.cells import capped, describe, gap_cell, sentences, versus, words
from miscast.report.report import Report
from miscast.stats import Verdict

_OPEN, _MOST = 4, 60
_HEADINGS = {
    "You can claim": [Verdict.supported],
    "You cannot claim": [Verdict.not_supported],
    "Not yet": [Verdict.provisional, Verdict.inconclusive],
}


def sections(report: Report) -> Iterator[Section]:
    rulings = report.results.rulings
    if not rulings:
        advice = (
            "No claim was declared, so every comparison below is exploratory. "
            "Declare one under “claims” in study.yaml, or with --compare or --reference."
        )
        yield Section("Claims", [Text(advice)])
        return
    many = [r for r in rulings if r.implied and r.verdict is Verdict.inconclusive and r.findings]
    gridded = many if len(many) > 2 else []
    skipped = set(map(id, gridded))
    blocks: list[Block] = []
    for heading, verdicts in _HEADINGS.items():
        found = [ruling for ruling in rulings if ruling.verdict in verdicts and id(ruling) not in skipped]
        last = [_one_sentence(gridded)] if gridded and Verdict.inconclusive in verdicts else []
        blocks += _listed(heading, verdicts[-1], found, last)
    if gridded:
        blocks.append(Folded(f"The {count(len(gridded))} inconclusive comparisons", [_grid(gridded)]))
    yield Section("Claims", blocks, "Each sentence can go into a paper as it stands, numbers included.")


def _listed(heading: str, tone: Verdict, rulings: Sequence[Ruling], last: list[str]) -> Iterator[Block]:
    """Every claim that was written out is in view; of those implied by a comparison, a few."""
    lines = [claim_line(ruling) for ruling in sorted(rulings, key=lambda ruling: ruling.implied)]
    in_view = max(_OPEN, sum(not ruling.implied for ruling in rulings))
    yield Bullets(heading, lines[:in_view] + last or ["Nothing."], tone)
    if folded := lines[in_view:]:
        shown, rest = capped(folded, _MOST)
        yield Folded(
            f"{heading}: {count(len(folded))} more", [Bullets("", [*shown, rest] if rest else shown)]
        )


def claim_line(ruling: Ruling) -> str:
    late = "This claim was added after its ratings were first reported." if ruling.late else ""
    return sentences(ruling.sentence, ruling.advice, late)


def _one_sentence(rulings: Sequence[Ruling]) -> str:
    sizes = sorted(ruling.findings[0].n for ruling in rulings)
    return (
        f"{count(len(rulings))} comparisons, typically with n = {count(sizes[len(sizes) // 2])}, are too small to "
        "settle: they show neither a difference nor its absence."
    )


def _grid(rulings: Sequence[Ruling]) -> Table:
    by_question: dict[str, list[Ruling]] = defaultdict(list)
    for ruling in rulings:
        by_question[ruling.claim.question].append(ruling)
    shown, rest = capped([ruling for found in by_question.values() for ruling in found], _MOST)
    rows = [
        Row(
            f"{describe(finding.group)} against {versus(finding)}",
            [words(finding.answer), gap_cell(finding), count(finding.n), ruling.advice],
            heading=words(finding.question),
        )
        for ruling in shown
        for finding in ruling.findings[:1]
    ]
    columns = ["Comparison", "Answer", "Gap, points", "n", "What would settle it"]
    return Table("Inconclusive comparisons", columns, rows, rest, "words")
