"""What the authors' revisions did, and what has changed since a tagged export."""

from collections.abc import Iterator

from miscast.analysis.prose.wording import count, number, percent
from miscast.reporting.blocks import Block, Bullets, Cell, DisplayTable, Row, Section, Text
from miscast.reporting.cells import capital, capped, signed, with_level, words
from miscast.reporting.context import ReportContext
from miscast.reporting.snapshots import SavedFinding, Snapshot

_FORMATS = {"share": percent, "bounds": percent, "difference": signed, "reference": signed}
_MOST_NAMES = 12


def revisions_section(report: ReportContext) -> Section | None:
    if not (account := report.results.revisions):
        return None
    rows = [
        Row(
            str(one.number),
            [one.sentence, one.revision.reason, "After" if one.late else "Before", one.revision.date],
        )
        for one in account.applied
    ]
    columns = ["No.", "What was done", "Reason", "Before or after the findings were seen", "Date"]
    note = "Agreement between raters is on all the original ratings."
    blocks: list[Block] = [DisplayTable("Revisions to the data", columns, rows, note, "words")]
    if account.changes:
        blocks.append(Bullets("Verdicts that changed", account.changes))
    return Section("Revisions", blocks, account.conclusion)


def changes_section(report: ReportContext) -> Section | None:
    if (then := report.earlier) is None:
        return None
    now = Snapshot.take(report.results, then.tag)
    design = list(_design(then, now))
    blocks: list[Block] = [Bullets("", design)] if design else []
    blocks += [table for table in (_verdicts(then, now), _figures(then, now)) if table.rows]
    lead = f"Compared with the export tagged “{then.tag}” on {then.day}."
    if blocks and then.miscast != now.miscast:
        lead += (
            f" miscast {then.miscast} made that, so some changes may come from the methods of {now.miscast}."
        )
    return Section(f"What changed since {then.tag}", blocks or [Text("Nothing has changed.")], lead)


def _design(then: Snapshot, now: Snapshot) -> Iterator[str]:
    for name in then.counts | now.counts:
        if (before := then.counts.get(name, 0)) != (after := now.counts.get(name, 0)):
            yield f"{name}: {count(before)} then, {count(after)} now."
    for name in then.design | now.design:
        old, new = then.design.get(name, []), now.design.get(name, [])
        for verb, these, those in (("added", new, set(old)), ("removed", old, set(new))):
            if changed := [entry for entry in these if entry not in those]:
                yield f"{name}, {verb}: {'; '.join(changed[:_MOST_NAMES])}{'; …' * (len(changed) > _MOST_NAMES)}"
    old_keys, new_keys = ({figure.key for figure in snapshot.figures} for snapshot in (then, now))
    if old_keys != new_keys:
        yield f"Findings: {count(len(new_keys - old_keys))} new, {count(len(old_keys - new_keys))} no longer reported."


def _verdicts(then: Snapshot, now: Snapshot) -> DisplayTable:
    changed = [
        claim for claim in now.verdicts | then.verdicts if then.verdicts.get(claim) != now.verdicts.get(claim)
    ]
    shown, rest = capped(changed)
    rows = [
        Row(capital(claim), [_verdict(side.verdicts.get(claim)) for side in (then, now)]) for claim in shown
    ]
    return DisplayTable("Claims whose verdict changed", ["Claim", "Then", "Now"], rows, rest, "words")


def _verdict(verdict: str | None) -> Cell:
    return Cell(words(verdict), verdict=verdict) if verdict else Cell("", "not declared")


def _figures(then: Snapshot, now: Snapshot) -> DisplayTable:
    """Only changes that a reader would see in print, the broadest groups first."""
    before = {figure.key: figure for figure in then.figures}
    pairs = [
        (old, new)
        for new in now.figures
        if (old := before.get(new.key))
        and old != new
        and _printed(old.model_copy(update={"level": new.level})) != _printed(new)
    ]
    shown, rest = capped(sorted(pairs, key=lambda pair: pair[1].group.count("=")))
    rows = [
        Row(
            ", ".join(filter(None, map(words, (new.kind, new.question, new.answer, new.across)))),
            [" against ".join(filter(None, (new.group, new.versus))), _printed(old), _printed(new)],
        )
        for old, new in shown
    ]
    return DisplayTable("Figures that changed", ["Finding", "Group", "Then", "Now"], rows, rest, "words")


def _printed(figure: SavedFinding) -> Cell:
    show = _FORMATS.get(figure.kind, number)
    interval = " to ".join(show(limit) for limit in (figure.low, figure.high) if limit is not None)
    detail = ", ".join(
        filter(None, (with_level(interval, figure.level), f"n = {count(figure.n)}", figure.basis))
    )
    return Cell("undefined" if figure.estimate is None else show(figure.estimate), detail)
