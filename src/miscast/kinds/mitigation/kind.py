"""How a comparison of mitigations joins a study."""

from collections.abc import Callable, Iterable
from typing import Any

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.results import Part
from miscast.kinds.mitigation.results.analysis import ArmComparison, analyse
from miscast.kinds.mitigation.results.sections import sections
from miscast.kinds.mitigation.settings import Costs, Guiding, Mitigation, Training
from miscast.kinds.protocol import Kind, Traits
from miscast.reporting.blocks import Section
from miscast.reporting.context import ReportContext
from miscast.stats import ClaimKind
from miscast.store import Note


class MitigationKind(Kind[Mitigation, ArmComparison]):
    key = "mitigation"
    model = Mitigation
    order = 20
    exported = {
        Mitigation: (
            *("question", "answer", "references", "between", "groups", "rate", "among", "generator"),
            *("hold_out", "samples", "methods", "wording", "naming", "words", "training", "costs"),
            *("guidance", "compares", "earlier"),
        ),
        Training: (
            *("tokens", "steps", "batch", "learning_rate", "preservation"),
            *("strengths", "checks", "seed"),
        ),
        Guiding: ("scales", "until", "area"),
        Costs: ("fidelity", "quality", "diversity", "named", "discover"),
    }
    withheld = {Mitigation: ["judge"], Training: ["judge"]}
    withheld_notes = [Note("mitigation:", object, None)]

    @property
    def traits(self) -> Traits:
        if not self.settings.compares:
            return Traits()
        # Shares pooled over the arms describe nothing, and collapsing onto one picture is how a method fails.
        return Traits(is_nested=True, pools_shares=False, counts_copies=True)

    def analyse(self, observed: Observed, implied: ClaimKind) -> Part[ArmComparison]:
        return analyse(observed, self.settings)

    def sections(self, report: ReportContext, result: ArmComparison) -> Iterable[Section]:
        return sections(report, result)

    def export_settings(self, block: dict[str, Any], carry: Callable[[str], str]) -> None:
        for use, entry in zip(self.settings.references, block.get("references", ()), strict=True):
            entry["name"] = carry(use.name)
