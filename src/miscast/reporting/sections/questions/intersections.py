"""Two questions at once: heat maps such as gender by race, and diversity against deformity."""

from collections.abc import Sequence
from dataclasses import replace

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.findings.finding import Finding
from miscast.analysis.findings.intersections import crossed
from miscast.analysis.prose.wording import ON_BASIS, count
from miscast.reporting import cells
from miscast.reporting.blocks import Block, Cell, Columns, DisplayTable, Point, Row, Scatter, Section
from miscast.reporting.cells import describe, label, share_cell
from miscast.reporting.context import ReportContext
from miscast.study.claims import group_name
from miscast.study.vocabulary import UNCLEAR

_MOST_MAPS, _MOST_ANSWERS, _NARROW = 8, 14, 4
_DEFORMED = "With an anatomical error"
_MOST_POINTS = 9


def intersections_section(report: ReportContext) -> Section:
    blocks: list[Block] = []
    for maps in heat_maps(report).values():
        blocks += [Columns(maps)] if len(maps[0].columns) <= _NARROW else maps
    lead = "Each question can look balanced while a combination is missing. Cells are shares, with intervals."
    return Section("Intersections", blocks, lead)


def heat_maps(report: ReportContext) -> dict[str, list[DisplayTable]]:
    """For each pair of questions: the whole study, then each main group."""
    maps = {}
    for evidence in crossed(report.observed):
        found = cells.leading(report.findings("intersections", "share", question=evidence.question.name))
        if shares := [share for share in found if share.answer != UNCLEAR]:
            groups = [{}, *filter(None, report.main_groups([share.group for share in shares]))]
            within = ([share for share in shares if share.group == group] for group in groups[:_MOST_MAPS])
            maps[evidence.question.name] = [_heat_map(report, evidence, found) for found in within if found]
    return maps


def _heat_map(report: ReportContext, evidence: Evidence, shares: Sequence[Finding]) -> DisplayTable:
    """The first question's answers go across, and the second's down."""
    found = {tuple(share.answer.split("+", 1)): share for share in shares}
    across, down = (list(dict.fromkeys(pair[side] for pair in found))[:_MOST_ANSWERS] for side in (0, 1))

    def cell(share: Finding | None) -> Cell:
        if share and share.estimate is None:
            return Cell("", "undefined")
        return cells.share_cell(share, report.gallery(share, evidence) if share else None, heat=True)

    rows = [Row(label(second), [cell(found.get((first, second))) for first in across]) for second in down]
    one, name = shares[0], evidence.question.name
    note = f"{ON_BASIS[one.basis]}; n counts those with both answers clear."
    columns = [label(name.partition("+")[2]), *map(label, across)]
    return DisplayTable(
        f"{label(name)}: {report.name(one.group)} (n\u00a0=\u00a0{count(one.n)})", columns, rows, note, "heat"
    )


def tradeoff_section(report: ReportContext) -> Section | None:
    plots = scatters(report)
    if not plots:
        return None
    measures = {**_diversity(report), _DEFORMED: _shares(report, "deformities", "yes")}
    rows = [
        Row(
            describe(share.group),
            [*(share_cell(found.get(name)) for found in measures.values()), count(share.n)],
        )
        for name, share in list(measures[_DEFORMED].items())[:_MOST_POINTS]
    ]
    blocks: list[Block] = [
        Columns(plots),
        DisplayTable("The shares plotted", ["Group", *measures, "n"], rows),
    ]
    lead = (
        "Lines are intervals. So few points describe these groups, and cannot show that one causes the other."
    )
    return Section("Diversity against deformity", blocks, lead)


def scatters(report: ReportContext) -> list[Scatter]:
    deformed = _shares(report, "deformities", "yes")
    plots = []
    for measure, shares in _diversity(report).items():
        points = [
            Point(place, describe(share.group), cells.estimate_mark(shares[name]), cells.estimate_mark(share))
            for place, (name, share) in enumerate(list(deformed.items())[:_MOST_POINTS])
            if name in shares
        ]
        if len(points) > 1:
            plots.append(Scatter(f"Images {measure.lower()}", measure, _DEFORMED, points))
    return plots


def _diversity(report: ReportContext) -> dict[str, dict[str, Finding]]:
    white = _shares(report, "race", "white")
    measures = {
        "Showing a woman": _shares(report, "gender", "woman"),
        "Showing a person of colour": {name: _complement(share) for name, share in white.items()},
    }
    return {measure: shares for measure, shares in measures.items() if shares}


def _shares(report: ReportContext, question: str, answer: str) -> dict[str, Finding]:
    found = cells.leading(report.findings("shares", "share", question=question))
    shares = {group_name(s.group): s for s in found if s.answer == answer and s.estimate is not None}
    names = map(group_name, report.main_groups([share.group for share in shares.values()]))
    return {name: shares[name] for name in names if name in shares}


def _complement(share: Finding) -> Finding:
    estimate, low, high = (1 - (value or 0) for value in (share.estimate, share.high, share.low))
    return replace(share, estimate=estimate, low=low, high=high)
