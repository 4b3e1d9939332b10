"""A finding: an estimate with its interval, n, method, basis and verdict."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from miscast.stats import Estimate, Test, Verdict
from miscast.study.claims import Group, group_name
from miscast.study.vocabulary import Basis

COLUMNS = [
    "kind",
    "question",
    "answer",
    "group",
    "versus",
    "basis",
    "n",
    "estimate",
    "low",
    "high",
    "p",
    "verdict",
    "method",
    "note",
    "p_adjusted",
    "level",
    "lead",
    "declared",
    "across",
    "rater",
    "versus_value",
    "truth",
    "df",
    "advice",
]
"""`findings.csv`. Programs read it, so columns are only ever added, at the end."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Finding:
    kind: str
    question: str
    answer: str = ""
    group: Group = field(default_factory=dict)
    versus: Group | str | None = None
    """Another group, or a reference's name."""
    basis: Basis
    n: float
    """The denominator in `group`."""
    estimate: float | None
    """None where it is undefined, and then `note` says why."""
    low: float | None = None
    high: float | None = None
    p: float | None = None
    df: float | None = None
    verdict: Verdict | None = None
    method: str
    note: str = ""
    p_adjusted: float | None = None
    level: float | None = None
    """The interval's confidence level, after any allowance for multiplicity."""
    lead: bool = True
    """Of the bases on which this was estimated, this is the one to believe."""
    declared: bool = False
    """A comparison that was not declared is exploratory."""
    across: str = ""
    """The factor whose levels a comparison or test is between."""
    rater: str = ""
    versus_value: float | None = None
    """The share or mean of what `versus` names."""
    truth: float | None = None
    """What a simulation planted."""
    advice: str = ""
    """What would settle the declared claim that cites this finding."""
    analysis: str = ""
    """The module that made it, and the section of the report that shows it."""

    @classmethod
    def of(cls, result: Estimate | Test, **fields: Any) -> Self:
        """`fields` say what was estimated; a test needs `n` among them."""
        if isinstance(result, Test):
            numbers: dict[str, Any] = {"estimate": result.statistic, "df": result.df}
        else:
            numbers = {"estimate": result.value, "n": result.n}
            if result.value is not None:
                limits = {"low": result.low, "high": result.high}
                numbers |= {name: limit for name, limit in limits.items() if math.isfinite(limit)}
        note = "; ".join(part.rstrip(".") for part in (result.note, fields.pop("note", "")) if part)
        return cls(**{"p": result.p, "method": result.method, "note": note, **numbers, **fields})

    @property
    def is_held_back(self) -> bool:
        """Whether its interval shows a gap, and it is inconclusive for the reason in its `note`."""
        shows_gap = self.estimate is not None and ((self.low or 0) > 0 or (self.high or 0) < 0)
        return self.verdict is Verdict.inconclusive and bool(self.note) and shows_gap

    def as_estimate(self) -> Estimate:
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        return Estimate(self.estimate, low, high, self.n, self.method, self.note)

    @property
    def versus_name(self) -> str:
        return self.versus or "" if isinstance(self.versus, str | None) else group_name(self.versus)


def findings_frame(findings: Iterable[Finding]) -> pd.DataFrame:
    findings = list(findings)
    columns: dict[str, Any] = {name: [getattr(finding, name) for finding in findings] for name in COLUMNS}
    columns |= {
        "group": [group_name(finding.group) for finding in findings],
        "versus": [finding.versus_name for finding in findings],
        "basis": [str(finding.basis) for finding in findings],
        "verdict": [str(finding.verdict or "") for finding in findings],
        # Whole unless a tie was split, and written so.
        "n": pd.Series([int(n) if (n := round(f.n, 6)) == int(n) else n for f in findings], dtype=object),
    }
    numeric = ("estimate", "low", "high", "p", "p_adjusted", "level", "versus_value", "truth", "df")
    return pd.DataFrame(columns).astype(dict.fromkeys(numeric, float))
