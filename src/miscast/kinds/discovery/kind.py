"""How discovery joins a study."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import pandas as pd

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.finding import Finding
from miscast.analysis.results import Part
from miscast.kinds.discovery import sentences
from miscast.kinds.discovery.analysis import Discoveries, recorded, versus_name
from miscast.kinds.discovery.record import ADOPTED, FRESH, SEARCHES, SHOWN, SPLIT, Searched, searches
from miscast.kinds.discovery.sections import section
from miscast.kinds.discovery.settings import Discovery
from miscast.kinds.discovery.table import table
from miscast.kinds.protocol import Kind
from miscast.reporting.blocks import Section
from miscast.reporting.context import ReportContext
from miscast.reporting.export.disclosure import Codes
from miscast.stats import ClaimKind, Verdict
from miscast.store import Store
from miscast.store.notes import Notes
from miscast.study.vocabulary import Basis


class DiscoveryKind(Kind[Discovery, Discoveries]):
    key = "discovery"
    model = Discovery
    automatic = True
    supplementary = True
    order = 90
    withheld = {Discovery: ["vocabulary", "model"]}
    withheld_notes = [SPLIT, FRESH]

    def left_out(self, store: Store, question: str) -> Collection[str]:
        return store.notes[ADOPTED.of(question)]

    def analyse(self, observed: Observed, implied: ClaimKind) -> Part[Discoveries]:
        adopted = [
            f"“{question.title}” was suggested by a search, and is counted only on images that did not propose it."
            for question in observed.study.questions
            if ADOPTED.of(question.name) in observed.store.notes
        ]
        if (found := recorded(observed)) is None:
            return Part()
        return Part(
            list(self._findings(found)),
            summary=[
                f"Discovered, provisionally: {sentences.claim(*each, found.alpha)}"
                for each in found.confirmed[:1]
            ],
            warnings=list(sentences.outdated(found)),
            methods=[*sentences.methods(found), *adopted],
            result=found,
        )

    def _findings(self, found: Discoveries) -> Iterator[Finding]:
        for search, each in found.ranked:
            estimate, level = each.test(found.alpha)
            yield Finding.of(
                estimate,
                analysis=self.key,
                kind="discovered_gap" if each.second else "discovered_share",
                question=self.key,
                answer=each.attribute,
                group=each.first.group,
                versus=each.second and (each.second.group or versus_name(search, each)),
                basis=Basis.JUDGE,
                level=level,
                verdict=Verdict.provisional if each.is_confirmed(found.alpha) else Verdict.inconclusive,
                note=sentences.claim(search, each, found.alpha),
                **({} if each.may_confirm else {"p": None}),
            )

    def sections(self, report: ReportContext, result: Discoveries) -> Iterable[Section]:
        yield section(report, result)

    def tables(self, result: Discoveries) -> Mapping[str, pd.DataFrame]:
        return {"discoveries.csv": table(result)}

    def export_notes(self, notes: Notes, bundle: Notes, codes: Codes) -> None:
        for key, search in searches(notes).items():
            bundle[SEARCHES.of(key)] = Searched.model_validate(codes.recode(search.model_dump()))
        for name in notes.names(ADOPTED):
            bundle[ADOPTED.of(name)] = notes[ADOPTED.of(name)]
        if SHOWN in notes:
            bundle[SHOWN] = notes[SHOWN]

    def stored_levels(self, observed: Observed) -> Iterable[tuple[str, str]]:
        for search in searches(observed.store.notes).values():
            groups = [side.group for each in search.candidates for side in (each.first, each.second) if side]
            groups += [group for each in search.declined for group in (each.group, each.versus)]
            groups += [group for each in search.skipped for group in (each.group, each.versus)]
            yield from (entry for group in groups for entry in group.items())
