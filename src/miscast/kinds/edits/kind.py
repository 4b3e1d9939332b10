"""How audits of editors join a study."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.results import Part
from miscast.importers.drafts.survey import Survey
from miscast.io.tables import header_key
from miscast.kinds.edits.analysis import Audit, analyse
from miscast.kinds.edits.design import EditDesign
from miscast.kinds.edits.sections import sections
from miscast.kinds.edits.settings import MEASURED, PRESENT, Edits
from miscast.kinds.protocol import Kind
from miscast.reporting.blocks import Section
from miscast.reporting.context import ReportContext
from miscast.reporting.export.disclosure import listed
from miscast.stats import ClaimKind
from miscast.study.vocabulary import CHANGED, ItemKind


class EditKind(Kind[Edits, Audit]):
    key = "edits"
    model = Edits
    automatic = True
    order = 30
    exported = {Edits: ["groups", "instruction", "category", "baseline", "asks", "lighter", "similar"]}

    @classmethod
    def propose_questions(cls, survey: Survey, judges: Sequence[str] | None) -> Iterator[str]:
        if survey.has_pairs or survey.has_unchanged:
            yield CHANGED
        if (
            survey.has_pairs
            and "prompt" in survey.roles
            and (judges is None or {"presence", "vlm"} & {*judges})
        ):
            yield PRESENT
        if survey.has_pairs and (judges is None or "drift" in judges):
            yield from MEASURED

    @classmethod
    def propose_judges(cls, survey: Survey, questions: Sequence[str]) -> Iterator[str | dict[str, Any]]:
        if survey.has_pairs and CHANGED in questions:
            yield "change"
        if survey.has_pairs and "prompt" in survey.roles and PRESENT in questions:
            yield "presence"
        if survey.has_pairs and any(name in questions for name in MEASURED):
            yield "drift"

    def analyse(self, observed: Observed, implied: ClaimKind) -> Part[Audit]:
        return analyse(observed, self.settings)

    def sections(self, report: ReportContext, result: Audit) -> Iterable[Section]:
        return sections(report, result)

    def design_factors(self, observed: Observed) -> Iterator[str]:
        """Those that name the neutral instructions or describe a portrait."""
        if (observed.items["kind"] == ItemKind.EDIT).any():
            design = EditDesign.of(observed, self.settings)
            yield from design.baseline
            yield from (f for f in design.groups if header_key(f).split("_")[0] in listed()["factors"])
