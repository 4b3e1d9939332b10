"""Generators in order of prompt skew, with their worst prompts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from miscast.analysis.evidence.answers import Evidence, Rows
from miscast.analysis.findings.finding import Finding
from miscast.stats import Estimate
from miscast.study.claims import Group
from miscast.study.references import Reference
from miscast.study.vocabulary import BASELINE, Basis

OWN_MIX = "own overall mix"
PER_PROMPT = "each prompt's reference"


@dataclass(frozen=True, kw_only=True)
class WorstPrompt:
    group: Group
    name: str
    answer: str
    """The one that it gives too often; empty for those that its reference omits."""
    share: Estimate
    expected: float
    square: float
    """Its squared gap, less sampling noise."""
    basis: Basis
    rows: Rows = field(compare=False)
    """Its items, among the evidence's."""
    counted: Sequence[str]
    """The answers that count towards `answer`."""


@dataclass(frozen=True, kw_only=True)
class Ranking:
    evidence: Evidence
    reference: Reference | None
    """None unless one reference serves every prompt."""
    skews: Sequence[Finding]
    """The most skewed first."""
    prompts: Sequence[int]
    """How many prompts each was given."""
    unreferenced: int
    """How many more are left out, having no reference."""
    differences: Sequence[Finding]
    worst: Sequence[WorstPrompt]
    findings: Sequence[Finding]
    """Every skew and difference for this question and yardstick, ranked or not."""

    @property
    def is_baseline(self) -> bool:
        """Whether it leaves out every arm or setting but the baseline."""
        return all(BASELINE in skew.group.values() for skew in self.skews)

    def name(self, group: Group) -> str:
        """By what tells it from the others that are ranked."""
        varying = [factor for factor in group if len({skew.group.get(factor) for skew in self.skews}) > 1]
        levels = [group[factor] for factor in sorted(varying, key=lambda factor: factor != "generator")]
        return " · ".join(levels) or group.get("generator", "The generator")

    def lead(self, group: Group, other: Group) -> int:
        """1 if `group` is shown to be the more skewed, -1 if `other` is, and else 0."""
        for found in self.differences:
            if (found.group, found.versus) in ((group, other), (other, group)):
                sign = ((found.low or 0.0) > 0) - ((found.high or 0.0) < 0)
                return sign if found.group == group else -sign
        return 0
