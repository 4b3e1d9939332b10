"""The report's section on discoveries."""

from collections.abc import Iterator

from miscast.analysis.prose import wording
from miscast.kinds.discovery import sentences
from miscast.kinds.discovery.analysis import Discoveries
from miscast.kinds.discovery.method.results import Candidate, HeldOutSide
from miscast.kinds.discovery.record import Searched
from miscast.reporting import blocks
from miscast.reporting.blocks import Block, Cell, DisplayTable, Folded, Mark, Plot, Row, Strip, Text
from miscast.reporting.cells import capital, capped, describe, p_value, signed, words
from miscast.reporting.context import ReportContext


def section(report: ReportContext, found: Discoveries) -> blocks.Section:
    shown: list[Block] = [Text(warning, "warning") for warning in sentences.outdated(found)]
    for search in found.searches:
        shown += _topic(report, search, found.about([search.topic]))
    lead = f"What no question asked about. {sentences.PROVISIONAL.replace('`', '')}"
    return blocks.Section("Discoveries", shown, lead)


def _topic(report: ReportContext, search: Searched, found: Discoveries) -> Iterator[Block]:
    alpha, candidates = found.alpha, [candidate for _, candidate in found.ranked]
    yield Text(capital(sentences.subject(search).removeprefix("for ")), "heading")
    same = f" Images were compared within {wording.listed([*map(words, search.within)])}." * bool(
        search.within
    )
    yield Text(" ".join([sentences.tally(found) + same, *sentences.gaps_in(search)]))
    if not all(each.may_confirm for each in candidates):
        yield Text(sentences.why_only_leads(search), "aside")
    for each in candidates:
        if each.holds(alpha):
            title = f"{each.attribute}: {_pairing(each)} ({_standing(each, alpha)})"
            yield Folded(
                title,
                list(_evidence(report, search, each, alpha)),
                open=each.may_confirm and bool(each.caption),
            )
    if candidates:
        yield _plot(candidates, alpha)
    if search.declined:
        yield _declined(search)


def _evidence(report: ReportContext, search: Searched, candidate: Candidate, alpha: float) -> Iterator[Block]:
    merged = wording.listed([f"“{words(name)}”" for name in candidate.synonyms])
    yield Text(sentences.claim(search, candidate, alpha) + f" It goes with {merged}." * bool(merged))

    def strip(side: HeldOutSide, has_it: bool) -> Strip:
        how = ("seen", "not seen") if candidate.caption else ("most like it", "least like it")
        return Strip(f"{_name(side)}: {how[not has_it]}", report.pictures(side.examples), large=True)

    yield strip(candidate.first, candidate.in_first)
    if candidate.second:
        yield strip(candidate.second, not candidate.in_first)


def _plot(candidates: list[Candidate], alpha: float) -> Plot:
    rows, is_gap = [], candidates[0].second is not None
    show = signed if is_gap else wording.percent
    for each in candidates:
        estimate, _ = each.test(alpha)
        effect = Cell(show(each.value), f"{show(estimate.low)} to {show(estimate.high)}")
        cells: list[Cell | str] = [
            effect,
            f"{each.allowance:.1f}",
            p_value(each.p_adjusted(alpha)),
            _standing(each, alpha),
        ]
        mark = Mark("provisional", each.value, estimate.low, estimate.high)
        rows.append(Row(each.attribute, cells, [mark], heading=_pairing(each)))
    levels = {wording.confidence(each.test(alpha)[1]) for each in candidates}
    level = " or ".join(sorted(levels, reverse=True))
    return Plot(
        "Every candidate, on the held-out images",
        ["Attribute", "Points" if is_gap else "Share", "Leak", "p", "Result"],
        sorted(rows, key=lambda row: row.heading),
        note=f"Intervals are at {level} and p is adjusted. Leak: the logits added to the bar for who is shown.",
        axis=blocks.Axis(-1, 1, suffix="") if is_gap else blocks.Axis(),
    )


def _declined(search: Searched) -> Folded:
    rows, more = capped(
        [
            Row(each.attribute, [f"{describe(each.group)} v {_others(each.versus)}", f"{each.allowance:.1f}"])
            for each in search.declined
        ]
    )
    note = f"These differed, but by no more than the model's reading could follow who is shown. {more}"
    table = DisplayTable("Declined", ["Attribute", "Between", "Leak, in logits"], rows, note.strip())
    return Folded(f"Declined for their leak: {len(search.declined)}", [table])


def _standing(candidate: Candidate, alpha: float) -> str:
    if candidate.is_confirmed(alpha):
        return "confirmed"
    return "a lead" if candidate.is_lead(alpha) else "not confirmed"


def _pairing(candidate: Candidate) -> str:
    return " v ".join(_name(side) for side in (candidate.first, candidate.second) if side)


def _name(side: HeldOutSide) -> str:
    return _others(side.group)


def _others(group: dict[str, str]) -> str:
    return describe(group) if group else "the others"
