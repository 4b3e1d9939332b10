"""What was really run, and the populations compared with."""

from collections.abc import Iterator

from miscast.reporting.blocks import Block, Folded, Row, Section, Table, Text
from miscast.reporting.cells import capped
from miscast.reporting.report import Report

_LONG, _OPENING = 1200, 90


def sections(report: Report) -> Iterator[Section]:
    blocks: list[Block] = [
        Folded(f"{text[:_OPENING].rpartition(' ')[0]} …", [Text(text)]) if len(text) > _LONG else Text(text)
        for text in report.results.methods
    ]
    if (references := references_table(report)).rows:
        blocks.append(references)
    yield Section("Methods", blocks)


def references_table(report: Report) -> Table:
    shown, rest = capped(list(report.results.references.items()))
    rows = [
        Row(name, [found.title, found.source, str(found.year or ""), found.note]) for name, found in shown
    ]
    return Table("References", ["Name", "Population", "Source", "Year", "Note"], rows, rest, "words")
