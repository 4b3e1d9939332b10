"""Two questions at once, such as gender and race, as heat maps."""

from collections.abc import Iterator

from miscast.analysis.intersections import crossed
from miscast.analysis.wording import count
from miscast.report import cells
from miscast.report.blocks import Block, Columns, Row, Section, Table
from miscast.report.cells import capital, describe, words
from miscast.report.report import Report
from miscast.study.claims import group_name

_MOST_MAPS = 8


def sections(report: Report) -> Iterator[Section]:
    blocks: list[Block] = [Columns(maps) for maps in heat_maps(report).values()]
    lead = "Each question can look balanced while a combination is missing. Cells are shares of the n with both answers clear."
    yield Section("Intersections", blocks, lead)


def heat_maps(report: Report) -> dict[str, list[Table]]:
    """For each pair of questions: the whole study, then each main group."""
    maps: dict[str, list[Table]] = {}
    for evidence in crossed(report.observed) if report.findings("intersections") else ():
        name = evidence.question.name
        shares = [
            s
            for s in cells.leading(report.findings("intersections", "share", question=name))
            if "+" in s.answer
        ]
        groups = report.main_groups([share.group for share in shares])
        for group in [{}, *filter(None, groups)][:_MOST_MAPS]:
            found = {
                tuple(s.answer.split("+", 1)): s for s in shares if group_name(s.group) == group_name(group)
            }
            if not found:
                continue
            across, down = (list(dict.fromkeys(pair[side] for pair in found)) for side in (0, 1))
            rows = [
                Row(
                    capital(words(second)),
                    [
                        cells.share_cell(share, share and report.gallery(share, evidence), heat=True)
                        for share in (found.get((first, second)) for first in across)
                    ],
                )
                for second in down
            ]
            one = next(iter(found.values()))
            columns = [capital(words(name.partition("+")[2])), *(capital(words(first)) for first in across)]
            note = f"n = {count(one.n)}; rated by {cells.BASES[one.basis]}."
            maps.setdefault(name, []).append(
                Table(f"{capital(words(name))}: {describe(group)}", columns, rows, note, "heat")
            )
    return maps
