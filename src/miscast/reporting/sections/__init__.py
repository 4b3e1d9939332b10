"""The report's sections, and their order. A kind of study brings its own."""

from collections.abc import Iterable
from itertools import chain

from miscast.reporting.blocks import Section
from miscast.reporting.context import ReportContext
from miscast.reporting.sections.agreement import agreement_section
from miscast.reporting.sections.changes import changes_section, revisions_section
from miscast.reporting.sections.claims import claims_section
from miscast.reporting.sections.correction import correction_section
from miscast.reporting.sections.flow import flow_section
from miscast.reporting.sections.methods import methods_section, notices_section
from miscast.reporting.sections.opening import opening_section
from miscast.reporting.sections.overcorrection import overcorrection_section
from miscast.reporting.sections.pooled import pooled_skew_section, quoted_section
from miscast.reporting.sections.questions.comparisons import plain_section
from miscast.reporting.sections.questions.intersections import intersections_section, tradeoff_section
from miscast.reporting.sections.questions.shares import question_sections, unmeasured_section
from miscast.reporting.sections.skew import prompt_skew_section

_OCCASIONAL = {
    "overcorrection": overcorrection_section,
    "prompt_skew": prompt_skew_section,
    "revisions": revisions_section,
}
_PLACED = {
    "shares",
    "comparisons",
    "conventional",
    "intersections",
    "skew",
    "quoted",
    "agreement",
    "correction",
}
"""The analyses whose sections `compose` names itself."""


def compose(report: ReportContext) -> list[Section]:
    added = _added(report)
    general = [section for name in _OCCASIONAL for section in added.get(name, ())]
    kinds = [section for name, own in added.items() if name not in _OCCASIONAL for section in own]
    return _filled(
        [
            opening_section(report, general, kinds),
            claims_section(report),
            changes_section(report),
            flow_section(report),
            *chain(*added.values()),
            *question_sections(report),
            unmeasured_section(report),
            intersections_section(report),
            tradeoff_section(report),
            pooled_skew_section(report),
            quoted_section(report),
            *(section for name in _supplementary(report) for section in _sections_of(name, report)),
            agreement_section(report),
            correction_section(report),
            notices_section(report),
            methods_section(report),
        ]
    )


def added_sections(report: ReportContext) -> list[Section]:
    """Those of the analyses that only some studies have. Their tables and plots go into the export too."""
    return [*chain(*_added(report).values())]


def _added(report: ReportContext) -> dict[str, list[Section]]:
    placed = {*_PLACED, *_supplementary(report)}
    added = {name: _filled(_sections_of(name, report)) for name in report.analyses if name not in placed}
    if any(section.opening for name in added.keys() - _OCCASIONAL for section in added[name]):
        # A kind's own measures come first.
        return dict(sorted(added.items(), key=lambda entry: entry[0] == "prompt_skew"))
    return added


def _supplementary(report: ReportContext) -> list[str]:
    return [kind.key for kind in report.results.kinds if kind.supplementary]


def _sections_of(analysis: str, report: ReportContext) -> list[Section | None]:
    if analysis in _OCCASIONAL:
        return [_OCCASIONAL[analysis](report)]
    for kind, part in report.results.kinds.items():
        if kind.key == analysis and part.result is not None:
            return [*kind.sections(report, part.result)] or [plain_section(report, analysis)]
    return [plain_section(report, analysis)]


def _filled(sections: Iterable[Section | None]) -> list[Section]:
    return [section for section in sections if section and section.blocks]
