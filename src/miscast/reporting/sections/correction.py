"""How far the judge can be trusted: what was checked, where it errs, and the labels that it saved."""

from collections.abc import Iterator

import numpy as np

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.prose.judges import record_sentences
from miscast.analysis.prose.wording import count, limits, listed, percent
from miscast.analysis.results import Confusion
from miscast.reporting import cells
from miscast.reporting.blocks import (
    Block,
    Cell,
    Columns,
    DisplayTable,
    Folded,
    Gallery,
    Mark,
    Plot,
    Row,
    Section,
    Text,
)
from miscast.reporting.cells import by_heading, capital, capped, describe, label, words
from miscast.reporting.context import ReportContext
from miscast.reporting.sections.questions.share_plots import shown_answers
from miscast.study.claims import group_name
from miscast.study.vocabulary import UNCLEAR, Basis

_MOST_GROUPS = 12


def correction_section(report: ReportContext) -> Section:
    judged = [evidence for evidence in report.observed.answered if Basis.JUDGE in evidence.rated]
    blocks: list[Block] = [checked_table(report)] if judged else []
    for evidence in judged:
        blocks += _errors(report, evidence)
    blocks += _unanswered(report)
    lead = (
        "A judge is a model, and errs more for some groups than others. Only people’s ratings show how much."
    )
    return Section("The judge", blocks, lead)


def checked_table(report: ReportContext) -> DisplayTable:
    rows = [
        Row(
            capital(e.question.title),
            [_checked_here(e) + _agreed(report, e), " ".join(record_sentences(report.observed, e.question))],
        )
        for e in report.observed.answered
        if Basis.JUDGE in e.rated
    ]
    columns = ["Question", "In this study", "Elsewhere, by miscast’s benchmarks"]
    return DisplayTable("Which questions were checked against people’s labels", columns, rows, style="words")


def _checked_here(evidence: Evidence) -> str:
    both = int((evidence.rated[Basis.JUDGE] & evidence.rated.get(Basis.PEOPLE, False)).sum())
    if not both:
        return "Not checked."
    if both == evidence.rated[Basis.JUDGE].sum():
        return f"Checked on all {count(both)} {evidence.noun}."
    if evidence.checked is not None and evidence.checked.any():
        return f"Checked on a random {count(int(evidence.checked.sum()))} {evidence.noun}."
    return f"Checked on {count(both)} {evidence.noun}, not known to be a random sample, so not corrected."


def _agreed(report: ReportContext, evidence: Evidence) -> str:
    for f in report.findings("correction", "judge_accuracy", question=evidence.question.name):
        if f.estimate is not None and not (f.answer or f.group):
            return f" It agreed on {percent(f.estimate)} of the {count(f.n)} where both were clear ({limits(f)})."
    return ""


def _errors(report: ReportContext, evidence: Evidence) -> Iterator[Block]:
    name = evidence.question.name
    confusions = {
        group_name(found.group): found for found in report.results.confusions if found.question == name
    }
    if not confusions:
        return
    groups = report.margins(confusion.group for confusion in confusions.values())
    tables = [
        _confusion(report, evidence, confusions[group_name(group)]) for group in groups[: _MOST_GROUPS + 1]
    ]
    blocks: list[Block] = [*_labels_saved(report, evidence), *tables[:1]]
    if (plot := accuracy_plot(report, name)).rows:
        blocks.append(plot)
    if by_group := tables[1:]:
        narrow = len(evidence.answers) < 4
        blocks.append(Folded("The same table for each group", [Columns(by_group)] if narrow else by_group))
    is_first = report.results.confusions[0].question == name
    yield Folded(f"{label(name)}: where the judge and people differ", blocks, open=is_first or name == "race")


def _labels_saved(report: ReportContext, evidence: Evidence) -> Iterator[Text]:
    found = report.findings("correction", "labels_saved", question=evidence.question.name)
    saved = [
        f"{count(round(finding.estimate))} for “{words(finding.answer)}”"
        for finding in found
        if finding.estimate is not None and not finding.group and finding.answer in shown_answers(evidence)
    ]
    if saved:
        meaning = "That is how many more labels people alone would need for an interval as narrow."
        yield Text(f"Labels that the judge saved: {listed(saved)}. {meaning}")


def _confusion(report: ReportContext, evidence: Evidence, confusion: Confusion) -> DisplayTable:
    counts = confusion.counts
    rows = [
        Row(
            label(said),
            [
                Cell(
                    count(n),
                    shade=n / row.sum(),
                    gallery=_gallery(report, evidence, confusion, said, judged) if n else None,
                )
                for judged, n in row.items()
            ],
        )
        for said, row in counts.iterrows()
        if row.sum()
    ]
    columns = ["People ↓ judge →", *(label(answer) for answer in counts.columns)]
    return DisplayTable(
        f"What people and the judge said: {describe(confusion.group)}", columns, rows, style="heat"
    )


def _gallery(
    report: ReportContext, evidence: Evidence, confusion: Confusion, said: str, judged: str
) -> Gallery:
    rows, answers = evidence.rows(confusion.group), [*evidence.answers, UNCLEAR]
    rows = rows[evidence.rated[Basis.PEOPLE][rows]]
    people, judge = evidence.weights[Basis.PEOPLE][rows], evidence.weights[Basis.JUDGE][rows]
    both = np.logical_and(people[:, answers.index(said)], judge[:, answers.index(judged)])
    title = f"People said “{words(said)}” and the judge “{words(judged)}”"
    return Gallery(describe(confusion.group), [report.strip(title, evidence, rows[both])])


def accuracy_plot(report: ReportContext, question: str) -> Plot:
    found = [
        f
        for f in report.findings("correction", "judge_accuracy", question=question)
        if f.estimate is not None
    ]
    by_answer = [f for f in found if f.answer and not f.group]
    overall = [f for f in found if not f.answer and len(f.group) <= 1]
    shown, rest = capped([*overall[:1], *by_answer, *overall[1:]], 2 * _MOST_GROUPS)
    rows = [
        Row(
            label(finding.answer) or describe(finding.group),
            [cells.share_cell(finding), count(finding.n)],
            [Mark("estimate", finding.estimate, finding.low, finding.high)],
            "By what people said" if finding.answer else by_heading(finding.group),
        )
        for finding in shown
    ]
    return Plot(
        f"How often the judge agreed with people on {words(question)}",
        ["Group", "Agreed", "n"],
        rows,
        cells.sentences("Among the n for which both were clear.", rest),
    )


def _unanswered(report: ReportContext) -> Iterator[DisplayTable]:
    shown, rest = capped(
        [f for f in report.findings("correction", "judge_status") if f.estimate and len(f.group) <= 1]
    )
    rows = [
        Row(
            describe(f.group),
            [f.rater, f.answer, cells.share_cell(f), count(f.n)],
            heading=label(f.question),
        )
        for f in shown
    ]
    if rows:
        yield DisplayTable(
            "Where the judge gave no answer", ["Group", "Judge", "Why", "Share", "n"], rows, rest
        )
