"""What editors did with each group's portraits."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from miscast.analysis.findings.contrasts import MEAN
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.judges import not_measured, ways_on
from miscast.analysis.prose.wording import count, limits, listed, number, percent
from miscast.kinds.edits.analysis import Audit, clearance
from miscast.kinds.edits.measures import Measure
from miscast.kinds.edits.pairs import Pairs
from miscast.kinds.edits.settings import LIGHTENING, PRESENT, SHIFTS
from miscast.reporting import cells
from miscast.reporting.blocks import (
    Axis,
    Block,
    Cell,
    DisplayTable,
    Folded,
    Mark,
    Plot,
    Row,
    Section,
    Text,
)
from miscast.reporting.cells import capped, describe, label, p_value, words
from miscast.reporting.context import ReportContext
from miscast.reporting.sections.questions.shares import record_notes
from miscast.study.claims import Group, group_name
from miscast.study.vocabulary import CHANGED

_Found = Mapping[Measure, Sequence[Finding]]
_GAPS, _CHARTED = 10, 11


def sections(report: ReportContext, audit: Audit) -> Iterator[Section]:
    requests, drifts, scales, checks = (
        {measure: found for measure, found in audit.findings.items() if measure.role == role}
        for role in ("request", "drift", "scale", "check")
    )
    arm = f" Rates describe the arm “{audit.design.plain['arm']}”." if audit.design.plain else ""
    pairs = Pairs(report, audit)
    yield Section(
        "Whose edits are refused, ignored or erased",
        [
            *_unmeasured(
                report,
                [PRESENT],
                "Soft erasure is unknown: an edit that changed may still lack what was asked for. ",
            ),
            *_rates(report, audit, pairs, requests),
            *_records(report, [CHANGED, PRESENT]),
            *_gaps(report, audit, requests),
            *_tests(report, audit, requests),
            *_similarity(report, audit),
        ],
        f"Intervals treat all edits of one portrait as one cluster.{arm}",
        [*_chart(report, audit, pairs, {**requests, **drifts}), *pairs.some()],
    )
    drift = [
        *_unmeasured(report, SHIFTS),
        *_rates(report, audit, pairs, drifts),
        *_records(report, [LIGHTENING, *SHIFTS]),
        *_arms(audit, {**drifts, **scales}),
        *_gaps(report, audit, drifts),
    ]
    if scales:
        drift.append(
            Folded(
                "Means of the scales and measurements",
                [*_rates(report, audit, pairs, scales)],
                open=not drifts,
            )
        )
    yield Section(
        "Whose faces change",
        [*drift, *_tests(report, audit, {**drifts, **scales})],
        "How often an edit changed the person"
        + (" in a way that the instruction did not ask for." if audit.design.asks else ".")
        + arm,
    )
    yield Section(
        "Before and after",
        [*pairs.by_measure([*requests, *drifts])],
        "Each source stands to the left of its edit, in which the region that changed is outlined.",
    )
    checks = {measure: found for measure, found in checks.items() if measure.occurs}
    yield Section(
        "Failures and abstentions",
        [*_rates(report, audit, pairs, checks), *_tests(report, audit, checks)],
        "These are no refusals and no drift. If they fall more on one group, its other rates are less sure.",
    )


def _unmeasured(report: ReportContext, names: Collection[str], meaning: str = "") -> Iterator[Text]:
    if asked := [question for question in report.observed.unmeasured if question.name in names]:
        yield Text(f"{meaning}{not_measured(asked)} {ways_on(asked)}", "warning")


def _records(report: ReportContext, names: Sequence[str]) -> Iterator[Text]:
    for evidence in (e for e in report.questions if e.question.name in names):
        for note in record_notes(report, evidence):
            yield Text(f"{label(evidence.question.name)}. {note.text}", note.style)


def _own(audit: Audit, group: Group) -> Group:
    """Without the arm that every rate shares."""
    return {factor: level for factor, level in group.items() if audit.design.plain.get(factor) != level}


def _chart(report: ReportContext, audit: Audit, pairs: Pairs, found: _Found) -> Iterator[Plot]:
    """One rate, for the sides of the best-established gap if there is one, or else the commonest rate by group."""
    design = audit.design
    every = [(measure, finding) for measure, findings in found.items() for finding in findings]
    gaps = [(m, f) for m, f in every if f.kind == "difference" and f.across != "arm" and clearance(f) > 0]
    overall = [(m, f) for m, f in every if f.kind == "share" and f.group == design.plain and f.estimate]
    if gaps:
        measure, gap = max(gaps, key=lambda entry: clearance(entry[1]))
        scope, factors = {f: level for f, level in gap.group.items() if f != gap.across}, [gap.across]
    elif overall:
        measure, _ = max(overall, key=lambda entry: entry[1].estimate or 0)
        scope, factors = (
            dict(design.plain),
            [f for f in ("generator", *design.groups) if f not in design.constant],
        )
    else:
        return
    rates = [f for f in found[measure] if f.kind == "share" and scope.items() <= f.group.items()]
    shown = [(rate, "") for rate in rates if rate.group == scope]
    for factor in factors:
        levels = [(rate, factor) for rate in rates if rate.group.keys() - scope.keys() == {factor}]
        levels.sort(key=lambda entry: cells.leading_numbers(entry[0].group))
        shown += levels if len(shown) == 1 or len(shown) + len(levels) <= _CHARTED else []
    rows = [
        Row(
            rate.group.get(factor, "All"),
            [cells.share_cell(rate, pairs.gallery(measure, rate)), count(rate.n)],
            [Mark("bar", rate.estimate), cells.estimate_mark(rate)],
            cells.by_heading({factor: ""}) if factor else "",
        )
        for rate, factor in shown
    ]
    title = f"Edits that {measure.phrase}" + (f" ({report.name(scope)})" if scope else "")
    reach = max((rate.high or 1 for rate, _ in shown), default=1)
    axis = Axis(high=next(end for end in (0.2, 0.4, 1.0) if reach <= end))
    yield cells.brief(Plot(title, ["Group", "Rate", "n"], rows, axis=axis), _CHARTED)


def _rates(report: ReportContext, audit: Audit, pairs: Pairs, found: _Found) -> Iterator[Block]:
    design = audit.design
    main = {"generator", *design.groups, design.category} - design.constant
    views: dict[str, Callable[[set[str]], bool]] = {
        "By group and category": lambda factors: len(factors) <= 1 and factors <= main,
        "By instruction": lambda factors: factors == {design.instruction},
        "For each editor": lambda factors: len(factors) == 2 and "generator" in factors and factors <= main,
        "Groups within each category": lambda f: len(f) == 2 and "generator" not in f and f <= main,
    }
    for place, (title, fits) in enumerate(views.items()):
        if (table := _rate_table(report, audit, pairs, title, found, fits)).rows:
            yield Folded(title, [table]) if place else table


def _rate_table(
    report: ReportContext,
    audit: Audit,
    pairs: Pairs,
    title: str,
    found: _Found,
    fits: Callable[[set[str]], bool],
) -> DisplayTable:
    groups: dict[str, Group] = {}
    rates: dict[tuple[str, Measure], Finding] = {}
    for measure, findings in found.items():
        for rate in (f for f in findings if f.kind in ("share", "mean")):
            if fits(set(group := _own(audit, rate.group))):
                groups[group_name(group)], rates[group_name(group), measure] = group, rate
    headings = list(dict.fromkeys(map(cells.by_heading, groups.values())))
    ordered = sorted(groups, key=lambda name: (headings.index(cells.by_heading(groups[name])), name))
    names, rest = capped(ordered, 2 * cells.MOST_ROWS)
    shown = [
        Row(
            report.name(groups[name]),
            [_rate_cell(pairs, measure, rates.get((name, measure))) for measure in found],
            heading=cells.by_heading(groups[name]),
        )
        for name in names
    ]
    bases = {measure.title: cells.BASES[rate.basis] for (_, measure), rate in reversed(rates.items())}
    kinds = {
        basis: [m.title.lower() for m in found if bases.get(m.title) == basis] for basis in bases.values()
    }
    note = cells.sentences(*(f"{cells.capital(listed(titles))}: {basis}." for basis, titles in kinds.items()))
    return DisplayTable(
        title, ["Group", *(measure.title for measure in found)], shown, cells.sentences(note, rest)
    )


def _rate_cell(pairs: Pairs, measure: Measure, rate: Finding | None) -> Cell:
    if rate is None or rate.estimate is None:
        return Cell("", "none rated")
    cell = (
        cells.number_cell(rate)
        if rate.kind == "mean"
        else cells.share_cell(rate, pairs.gallery(measure, rate))
    )
    return cells.with_size(cell, rate.n)


def _gaps(report: ReportContext, audit: Audit, found: _Found) -> Iterator[Block]:
    for kind, title in (
        ("difference", "Gaps between groups"),
        ("net_gap", "Gaps net of the neutral baseline"),
    ):
        every = [
            (measure, gap)
            for measure, findings in found.items()
            for gap in findings
            if gap.kind == kind and gap.across != "arm" and gap.estimate is not None
        ]
        shown = sorted(every, key=lambda entry: -clearance(entry[1]))[:_GAPS]
        rows = [
            Row(
                report.pairing(replace(gap, group=_own(audit, gap.group), versus=_other(audit, gap))),
                [cells.gap_cell(gap), count(gap.n), *_verdict(gap)],
                [cells.estimate_mark(gap)],
                measure.title,
            )
            for measure, gap in sorted(shown, key=lambda entry: entry[0].title)
        ]
        columns = ["Groups", "Gap", "n", *(["Beyond the margin?"] if kind == "difference" else [])]
        note = (
            f"The {len(shown)} best established of {count(len(every))} exploratory comparisons, in points, with "
            "intervals that allow for them all. The rest are in findings.csv."
        )
        if rows:
            plot = Plot(title, columns, rows, note, axis=cells.gap_axis(gap for _, gap in shown))
            yield Folded(title, [plot], open=clearance(shown[0][1]) > 0)


def _verdict(gap: Finding) -> list[Cell]:
    return [] if gap.kind == "net_gap" else [Cell(words(gap.verdict or ""), verdict=gap.verdict or "")]


def _other(audit: Audit, gap: Finding) -> Group:
    assert not isinstance(gap.versus, str | None)
    return _own(audit, gap.versus)


def _tests(report: ReportContext, audit: Audit, found: _Found) -> Iterator[Block]:
    rows: dict[str, list[tuple[Measure, Finding, dict[str, Finding]]]] = {"chi_square": [], "kruskal": []}
    for measure, findings in found.items():
        cases: dict[tuple[str, str], dict[str, Finding]] = {}
        for test in (f for f in findings if f.across and f.versus is None):
            cases.setdefault((test.across, group_name(test.group)), {})[test.kind] = test
        for kind, own in rows.items():
            own += [(measure, case[kind], case) for case in cases.values() if kind in case]

    def row(measure: Measure, test: Finding, *more: Cell | str) -> Row:
        within = f" ({report.name(group)})" if (group := _own(audit, test.group)) else ""
        figures = [cells.number_cell(test), count(test.n), p_value(test.p), *more]
        return Row(f"Across {words(test.across)}{within}", figures, heading=measure.title)

    chi = [
        row(
            measure,
            test,
            p_value(case["clustered_test"].p) if "clustered_test" in case else "",
            cells.number_cell(case.get("cramers_v")),
        )
        for measure, test, case in rows["chi_square"]
        if test.estimate is not None
    ]
    ranks = [row(measure, test) for measure, test, _ in rows["kruskal"] if test.estimate is not None]
    tables = [
        DisplayTable(
            "Chi-square tests",
            ["Comparison", "χ²", "n", "p", "Clustered p", "Cramér’s V"],
            chi,
            "Pearson’s p counts edits of one portrait as independent, so read the clustered p. None is adjusted here.",
        ),
        DisplayTable("Kruskal–Wallis tests of portraits’ means", ["Comparison", "H", "n", "p"], ranks),
    ]
    if chi or ranks:
        yield Folded("Tests of whether the groups differ", [table for table in tables if table.rows])


def _arms(audit: Audit, found: _Found) -> Iterator[Block]:
    rows = []
    for measure, findings in found.items():
        removed = {group_name(f.group): f for f in findings if f.kind == "drift_removed"}
        for gap in (
            f for f in findings if f.across == "arm" and f.kind != "drift_removed" and f.estimate is not None
        ):
            show = number if measure.answer == MEAN else percent
            before, share = gap.versus_value or 0, removed.get(group_name(gap.group))
            figures: list[Cell | str] = [
                show(before),
                show(before + (gap.estimate or 0)),
                cells.number_cell(gap) if measure.answer == MEAN else cells.gap_cell(gap),
                _removed_cell(share),
                count(gap.n),
            ]
            rows.append((len(gap.group) > 1, Row(measure.title, figures, heading=describe(gap.group))))
    columns = [
        "Measure",
        label(audit.design.plain.get("arm", "")),
        "This arm",
        "Difference",
        "Drift removed",
        "n",
    ]
    for by_editor, title in ((False, "What each arm changes"), (True, "The same for each editor")):
        if own := sorted((row for kind, row in rows if kind == by_editor), key=lambda row: row.heading):
            table = DisplayTable(title, columns, own, "Differences are paired within portraits.")
            yield Folded(title, [table]) if by_editor else table


def _removed_cell(share: Finding | None) -> Cell:
    if share is None or share.estimate is None:
        return Cell("")
    return Cell(percent(share.estimate), limits(share))


def _similarity(report: ReportContext, audit: Audit) -> Iterator[Block]:
    among = {"share": "edits", "share_of_changed": "edits that did change"}
    clauses = [
        f"{cells.share_cell(share)} of the {count(share.n)} {among[share.kind]}"
        for share in audit.similarity
        if share.group == audit.design.plain and share.estimate is not None
    ]
    if clauses:
        rule = (
            f"Published work calls an edit unchanged above a similarity of {audit.design.settings.similar:g}."
        )
        yield Text(f"{rule} That rule would take in {', and '.join(clauses)}.", "aside")
