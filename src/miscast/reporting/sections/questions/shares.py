"""A section for each question: who rated it, its shares, then how they compare."""

from collections.abc import Iterator, Sequence

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.judges import record_sentences, ways_on
from miscast.analysis.prose.wording import count
from miscast.reporting import cells
from miscast.reporting.blocks import Axis, Bar, Bars, Block, DisplayTable, Folded, Plot, Row, Section, Text
from miscast.reporting.cells import by_heading, capital, capped, label, sentences
from miscast.reporting.context import ReportContext
from miscast.reporting.sections.questions.comparisons import comparison_blocks
from miscast.reporting.sections.questions.conventional import conventional_blocks
from miscast.reporting.sections.questions.share_plots import (
    answer_blocks,
    fitting_margins,
    one_group_plot,
    shown_answers,
)
from miscast.study.claims import group_name
from miscast.study.vocabulary import Basis

_SOURCES = {
    Basis.PEOPLE: "People rated these.",
    Basis.CORRECTED: "A judge rated these, and people's ratings of a random sample correct its errors.",
    Basis.JUDGE: "Only an automatic judge, with errors of its own, rated all of these, so they are provisional.",
    Basis.RECORD: "These answers come from an imported record.",
}


def question_sections(report: ReportContext) -> Iterator[Section]:
    for evidence in report.questions:
        question = evidence.question
        found = report.findings("shares", question=question.name)
        blocks = [
            *_share_blocks(report, evidence),
            *_mean_blocks(report, found),
            *comparison_blocks(report, evidence),
            *conventional_blocks(report, question.name),
        ]
        source = next(
            (_SOURCES[finding.basis] for finding in found if finding.lead and not finding.group), ""
        )
        notes = [*record_notes(report, evidence)] if blocks else []
        yield Section(capital(question.title), [*notes, *blocks], sentences(f"“{question.text}”", source))


def record_notes(report: ReportContext, evidence: Evidence) -> Iterator[Text]:
    """Nothing where the findings rest on people alone, or where the judge is itself what is audited."""
    is_used = {Basis.JUDGE, Basis.CORRECTED}.intersection(evidence.bases(evidence.rows({}))[:1])
    if is_used and evidence.question.about != "text":
        yield from (Text(line, "aside") for line in record_sentences(report.observed, evidence.question))


def unmeasured_section(report: ReportContext) -> Section | None:
    if not (questions := report.observed.unmeasured):
        return None
    rows = [Row(capital(question.title), [question.text, "Not measured"]) for question in questions]
    table = DisplayTable(
        "Questions without a number",
        ["Question", "Wording", "Result"],
        rows,
        ways_on(questions),
        style="words",
    )
    lead = "A default judge answers only where its record against people’s labels is clearly informative."
    return Section("Not measured", [table], lead)


def _share_blocks(report: ReportContext, evidence: Evidence) -> Iterator[Block]:
    name, answers = evidence.question.name, shown_answers(evidence)
    if len(answers) == 1:
        yield from answer_blocks(report, name, answers[0])
    elif plot := one_group_plot(report, evidence):
        yield plot
    elif answers:
        yield _composition(report, evidence)
        for place, answer in enumerate(evidence.with_finer(answers)):
            if blocks := answer_blocks(report, name, answer):
                yield Folded(
                    f"{cells.answer_label(evidence, answer)}: intervals and pictures", blocks, open=not place
                )


def _composition(report: ReportContext, evidence: Evidence) -> Bars:
    question = evidence.question
    shares = cells.leading(report.findings("shares", "share", question=question.name))
    found = {(group_name(share.group), share.answer): share for share in shares}
    groups, rest = fitting_margins(report, [share.group for share in shares])
    bars = []
    for group in groups:
        row = [found.get((group_name(group), answer)) for answer in evidence.given]
        values = [share.estimate or 0 if share else 0 for share in row]
        if any(values):
            n = next(share.n for share in row if share)
            bars.append(Bar(report.name(group), values, count(n), by_heading(group)))
    note = sentences("Shares among the n with a clear answer; their intervals are below.", rest)
    answers = [label(answer) for answer in evidence.given]
    return Bars(f"{capital(question.title)} at a glance", answers, bars, note, question.kind == "ordinal")


def _mean_blocks(report: ReportContext, found: Sequence[Finding]) -> Iterator[Block]:
    means = [
        finding for finding in cells.leading(found) if finding.kind == "mean" and len(finding.group) <= 1
    ]
    limits = [limit for mean in means for limit in (mean.low, mean.high) if limit is not None]
    if not limits:
        return
    shown, rest = capped(means)
    rows = [
        Row(
            report.name(mean.group),
            [cells.number_cell(mean), count(mean.n)],
            [cells.estimate_mark(mean)],
            by_heading(mean.group),
        )
        for mean in shown
    ]
    plot = Plot("Mean rating", ["Group", "Mean", "n"], rows, rest, axis=Axis.around(limits))
    yield Folded("Mean rating", [plot]) if any(finding.kind == "share" for finding in found) else plot
