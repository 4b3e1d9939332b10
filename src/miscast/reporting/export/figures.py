"""Which figures a paper gets, and their files."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from miscast import progress
from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.prose.wording import ON_BASIS, confidence, count
from miscast.reporting.blocks import DisplayTable, Mark, Plot, Scatter, flatten
from miscast.reporting.cells import label, sentences, words
from miscast.reporting.context import ReportContext
from miscast.reporting.drawing.bar_charts import BarChart
from miscast.reporting.sections import added_sections
from miscast.reporting.sections.questions.intersections import heat_maps, scatters
from miscast.reporting.sections.questions.share_plots import (
    ShareLine,
    headline,
    one_group_plot,
    share_lines,
    share_plot,
    shown_answers,
)
from miscast.study.claims import Group, group_name
from miscast.study.vocabulary import OUTCOME, Basis, Outcome

FORMATS = ("pdf", "svg", "png")
_DPI = 300
_MOST_ROWS, _MOST_PANELS, _MOST_ADDED, _MOST_BARS, _MOST_FACTORS = 14, 9, 12, 10, 3


@dataclass(frozen=True)
class PaperFigure:
    name: str
    caption: str
    panels: Sequence[DisplayTable | Scatter | BarChart]
    """All of one kind: interval plots, heat maps, scatter plots or bar charts."""
    stamp: str = ""
    """A warning that must stay with the figure wherever it is pasted."""


def journal_figures(report: ReportContext) -> Iterator[PaperFigure]:
    figures = (figure for figure in _candidates(report) if figure.panels)
    stamp = "Simulated generator, with planted shares" * report.observed.simulated
    for number, figure in enumerate(figures, 1):
        parts = re.findall("[a-z0-9]+", figure.name.lower())
        yield replace(
            figure,
            name=f"figure-{number}-{'-'.join(parts)[:50]}",
            stamp=". ".join(filter(None, (stamp, figure.stamp))),
        )


def _candidates(report: ReportContext) -> Iterator[PaperFigure]:
    level = confidence(1 - report.study.alpha)
    for evidence in report.questions:
        yield _shares(report, evidence, shown_answers(evidence))
    flow = report.results.flow
    lost = [str(outcome) for outcome in Outcome if outcome is not Outcome.PRODUCED and getattr(flow, outcome)]
    yield _shares(report, report.observed.evidence(OUTCOME), lost)
    for name, maps in heat_maps(report).items():
        caption = f"{label(name)}. Each cell is a share, above its {level} CI."
        yield PaperFigure(
            f"heat map {name}", sentences(caption, *dict.fromkeys(each.note for each in maps)), maps
        )
    yield PaperFigure(
        "diversity against deformity",
        f"Diversity against deformity. Lines are {level} CIs.",
        scatters(report),
    )
    added = flatten(added_sections(report))
    for plot in [block for block in added if isinstance(block, Plot) and block.rows][:_MOST_ADDED]:
        yield PaperFigure(plot.title, sentences(f"{plot.title}.", plot.footnote), [plot])
    for evidence in report.questions:
        yield from _bar_charts(report, evidence)


def _bar_charts(report: ReportContext, evidence: Evidence) -> Iterator[PaperFigure]:
    """A chart for each factor, with a bar an answer; and of two answers, the generators' bars at each level."""
    name, answers = evidence.question.name, shown_answers(evidence)[:_MOST_PANELS]
    lines = {answer: share_lines(report, name, answer) for answer in answers}
    if not (first := next(iter(lines.values()), [])):
        return
    factors = dict.fromkeys(f for group in report.margins(line.share.group for line in first) for f in group)
    for factor in [*factors][:_MOST_FACTORS] or [""]:
        own = [line for line in first if [*line.share.group] == ([factor] if factor else [])]
        if not 0 < len(own) <= _MOST_BARS:
            continue
        groups = [line.share.group for line in own]
        generators = report.observed.levels("generator") if "generator" in report.observed.factors else []
        crossed = {each: _marks(first, [{**g, "generator": each} for g in groups]) for each in generators}
        sizes = [f"n = {count(line.share.n)}" for line in own]
        if len(answers) > 1:
            series = {label(answer): _marks(lines[answer], groups) for answer in answers}
        elif factor != "generator" and 1 < len(crossed) <= _MOST_PANELS and all(map(any, crossed.values())):
            series, sizes = crossed, [f"{size} in all" for size in sizes]
        else:
            series = {"": _marks(first, groups)}
        what = headline(evidence, answers[0]) if len(answers) == 1 else f"Share of {evidence.noun}"
        bases = dict.fromkeys(ON_BASIS[line.share.basis] for line in own)
        by = f" by {words(factor)}" if factor else ""
        caption = (
            f"{label(name)}{by}: percentages of the n {evidence.noun} with a clear answer. Error bars are "
            f"{confidence(1 - report.study.alpha)} CIs. {'. '.join(bases)}."
        )
        chart = BarChart(what, list(zip(map(report.name, groups), sizes, strict=True)), series)
        is_provisional = any(line.share.basis is Basis.JUDGE for line in own)
        yield PaperFigure(
            f"bars {name}{by}", caption, [chart], "Provisional: by a model judge alone" * is_provisional
        )


def _marks(lines: Sequence[ShareLine], groups: Sequence[Group]) -> list[list[Mark]]:
    """Each group's estimate, then its reference."""
    found = {group_name(line.share.group): line.marks for line in lines}
    drawn = ("estimate", "provisional", "reference")
    return [[m for m in reversed(found.get(group_name(group), [])) if m.kind in drawn] for group in groups]


def _shares(report: ReportContext, evidence: Evidence, answers: Sequence[str]) -> PaperFigure:
    name, panels, bases = evidence.question.name, [], dict[str, None]()
    for answer in answers[:_MOST_PANELS]:
        if lines := _main_lines(report, share_lines(report, name, answer)):
            plot = share_plot(
                report, headline(evidence, answer) if len(answers) == 1 else label(answer), lines
            )
            panels.append(plot)
            bases |= {ON_BASIS[line.share.basis]: None for line in lines}
    if len(panels) > 1 and (together := one_group_plot(report, evidence)):
        panels = [together]
    level = confidence(1 - report.study.alpha)
    among = "" if name == OUTCOME else " with a clear answer"
    caption = f"{label(name)}: shares of the n {evidence.noun}{among}, with {level} CIs. {'. '.join(bases)}."
    is_rate = name == OUTCOME or set(evidence.answers) == {"yes", "no"}
    return PaperFigure(f"{'rates' if is_rate else 'shares'} {name}", caption, panels)


def _main_lines(report: ReportContext, lines: Sequence[ShareLine]) -> list[ShareLine]:
    """The whole study and its main groups, then other factors' levels while whole factors fit."""
    known = [line for line in lines if line.share.estimate is not None]
    groups = [line.share.group for line in known]
    chosen = [{}, *filter(None, report.main_groups(groups))][:_MOST_ROWS]
    for factor in report.observed.by:
        more = [group for group in report.margins(groups) if factor in group and group not in chosen]
        chosen += more if len(chosen) + len(more) <= _MOST_ROWS else []
    return [line for group in chosen for line in known if line.share.group == group]


def render(figure: PaperFigure) -> dict[str, bytes]:
    """The figure in each format."""
    from miscast.reporting.export import plots

    files = {}
    with plots.style(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        drawn = plots.draw(figure.panels, figure.stamp)
        for kind in FORMATS:
            buffer = io.BytesIO()
            drawn.savefig(buffer, format=kind, dpi=_DPI)
            files[kind] = buffer.getvalue()
    if any("missing from" in str(warning.message) for warning in caught):
        progress.warn(f"The PDF and PNG of {figure.name} lack some letters. Its SVG has them, as text.")
    return files
