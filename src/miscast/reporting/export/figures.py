"""Which figures a paper gets, and their files."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from miscast import progress
from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.prose.wording import ON_BASIS
from miscast.reporting.blocks import DisplayTable, Plot, Scatter, flatten
from miscast.reporting.cells import label, sentences
from miscast.reporting.context import ReportContext
from miscast.reporting.sections import added_sections
from miscast.reporting.sections.intersections import heat_maps, scatters
from miscast.reporting.share_plots import (
    ShareLine,
    headline,
    one_group_plot,
    share_lines,
    share_plot,
    shown_answers,
)
from miscast.study.vocabulary import OUTCOME, Outcome

FORMATS = ("pdf", "svg", "png")
_DPI = 300
_MOST_ROWS, _MOST_PANELS, _MOST_ADDED = 14, 9, 12


@dataclass(frozen=True)
class PaperFigure:
    name: str
    caption: str
    panels: Sequence[DisplayTable | Scatter]
    """All of one kind: interval plots, heat maps or scatter plots."""
    stamp: str = ""
    """A warning that must stay with the figure wherever it is pasted."""


def journal_figures(report: ReportContext) -> Iterator[PaperFigure]:
    figures = (figure for figure in _candidates(report) if figure.panels)
    stamp = "Simulated generator, with planted shares" * report.observed.simulated
    for number, figure in enumerate(figures, 1):
        words = re.findall("[a-z0-9]+", figure.name.lower())
        yield replace(figure, name=f"figure-{number}-{'-'.join(words)[:50]}", stamp=stamp)


def _candidates(report: ReportContext) -> Iterator[PaperFigure]:
    for evidence in report.questions:
        yield _shares(report, evidence, shown_answers(evidence))
    flow = report.results.flow
    lost = [str(outcome) for outcome in Outcome if outcome is not Outcome.PRODUCED and getattr(flow, outcome)]
    yield _shares(report, report.observed.evidence(OUTCOME), lost)
    for name, maps in heat_maps(report).items():
        caption = f"{label(name)}. Each cell is a share of the n with both answers clear, above its interval."
        yield PaperFigure(f"heat map {name}", caption, maps)
    yield PaperFigure(
        "diversity against deformity", "Diversity against deformity. Lines are intervals.", scatters(report)
    )
    added = flatten(added_sections(report))
    for plot in [block for block in added if isinstance(block, Plot) and block.rows][:_MOST_ADDED]:
        yield PaperFigure(plot.title, sentences(f"{plot.title}.", plot.note), [plot])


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
    level = f"{100 * (1 - report.study.alpha):g}%"
    among = "" if name == OUTCOME else " with a clear answer"
    caption = (
        f"{label(name)}: shares of the n {evidence.noun}{among}, with {level} intervals. {'. '.join(bases)}."
    )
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
