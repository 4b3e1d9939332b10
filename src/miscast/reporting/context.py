"""The results, indexed for the sections that show them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose.groups import spelled_out
from miscast.analysis.results import Results
from miscast.reporting.blocks import Gallery
from miscast.reporting.cells import describe, label, leading_numbers, words
from miscast.reporting.examples import SHOWN, Examples
from miscast.reporting.snapshots import Snapshot
from miscast.study.claims import Group, group_name
from miscast.study.vocabulary import OUTCOME, UNCLEAR, Basis

_RATERS = {
    Basis.PEOPLE: "People",
    Basis.CORRECTED: "In the random sample, people",
    Basis.JUDGE: "The judge",
    Basis.RECORD: "The record",
}


class ReportContext(Examples):
    def __init__(self, results: Results, *, earlier: Snapshot | None = None) -> None:
        super().__init__(results.observed)
        self.results = results
        self.study = results.observed.study
        self.earlier = earlier
        self._findings: dict[str, dict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
        for finding in results.findings:
            self._findings[finding.analysis][finding.question].append(finding)
        self._galleries: dict[tuple[str, ...], Gallery] = {}

    @property
    def analyses(self) -> list[str]:
        """The names of those that have something to show."""
        results = self.results
        shown: dict[str, object] = {"revisions": results.revisions, "prompt_skew": results.rankings or None}
        shown |= {kind.key: part.result for kind, part in results.kinds.items()}
        return list(dict.fromkeys((*self._findings, *(name for name in shown if shown[name] is not None))))

    @property
    def title(self) -> str:
        return self.study.traits.title

    @property
    def questions(self) -> list[Evidence]:
        """Those with ratings. How many people are shown is a check on the others, so it follows them."""
        return sorted(self.observed.answered, key=lambda evidence: evidence.question.name == "people")

    def findings(self, analysis: str, *kinds: str, question: str | None = None) -> list[Finding]:
        """One analysis's findings, on every basis; of any kind and question unless some are named."""
        by_question = self._findings.get(analysis, {})
        lists = by_question.values() if question is None else [by_question.get(question, [])]
        return [finding for found in lists for finding in found if not kinds or finding.kind in kinds]

    def name(self, group: Group) -> str:
        """A group's levels, to label a row, with any prompt's code spelled out."""
        return describe(spelled_out(self.observed, group))

    def pairing(self, finding: Finding) -> str:
        """The same for both sides of a comparison, naming once the levels that they share."""
        if isinstance(finding.versus, str | None):
            return " v ".join(
                filter(None, (self.name(finding.group), finding.versus_name.rpartition("#")[2]))
            )
        shared = dict(finding.group.items() & finding.versus.items())
        sides = (
            {f: v for f, v in side.items() if f not in shared} for side in (finding.group, finding.versus)
        )
        return " v ".join(map(self.name, sides)) + (f" ({self.name(shared)})" if shared else "")

    def gallery(self, share: Finding, evidence: Evidence | None = None) -> Gallery | None:
        """The items that a share counted, and those that it did not."""
        key = (share.question, share.answer, group_name(share.group), share.basis)
        if key not in self._galleries and share.question != OUTCOME:
            self._galleries[key] = self._gallery(share, evidence or self.observed.evidence(share.question))
        return self._galleries.get(key)

    def _gallery(self, share: Finding, evidence: Evidence) -> Gallery:
        rows, basis = evidence.seen(evidence.rows(share.group), share.basis)
        counted = evidence.weight(rows, share.answer, basis) > 0
        strips = [self.strip(f"{_RATERS[share.basis]} said “{words(share.answer)}”", evidence, rows[counted])]
        if share.answer != UNCLEAR:
            others = rows[~counted & (evidence.weight(rows, UNCLEAR, basis) < 1)]
            strips.append(self.strip("Another answer", evidence, others, SHOWN // 2))
        return Gallery(f"{label(share.question)}: {self.name(share.group)}", strips)

    def margins(self, groups: Iterable[Group]) -> list[Group]:
        """Of these groups, the whole study and each single level, factor by factor."""
        order = {factor: place for place, factor in enumerate(self.observed.by)}
        single = {group_name(group): group for group in groups if len(group) <= 1}
        counted = sorted(single.values(), key=leading_numbers)
        return sorted(counted, key=lambda group: [order.get(factor, len(order)) for factor in group])

    def main_groups(self, groups: Sequence[Group]) -> list[Group]:
        """The generators if there are several, or else the first factor's levels, or else the whole study."""
        single = [group for group in self.margins(groups) if group]
        generators = [group for group in single if "generator" in group]
        return generators or [group for group in single if group.keys() == single[0].keys()] or [{}]
