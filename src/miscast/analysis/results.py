"""All that an analysis hands to the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

import pandas as pd
from typing_extensions import TypeVar

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.finding import Finding
from miscast.analysis.history import Declarations
from miscast.kinds.protocol import Kind
from miscast.stats import Verdict
from miscast.study.claims import Claim, Group
from miscast.study.references import Reference

if TYPE_CHECKING:
    from miscast.analysis.findings.by_prompt.ranking import Ranking
    from miscast.analysis.revisions import Account

R = TypeVar("R", covariant=True, default=None)


@dataclass(frozen=True)
class Part(Generic[R]):
    """What one analysis adds to the results."""

    findings: Sequence[Finding] = ()
    summary: Sequence[str] = ()
    """Plain sentences for the top of the report, the most important first."""
    warnings: Sequence[str] = ()
    methods: Sequence[str] = ()
    rulings: Sequence["Ruling"] = ()
    result: R | None = None
    """Whatever else its section of the report needs."""
    headline: Sequence[str] = ()
    """Sentences that come before all others, even the claims'."""
    grounds: Sequence[str] = ()
    """Sentences that close the summary and are never cut, because they change how the rest is read."""


@dataclass(frozen=True, kw_only=True)
class Ruling:
    """What the data say of one claim."""

    claim: Claim
    verdict: Verdict
    leaning: Verdict | None = None
    """What a provisional verdict would be if the judge were right."""
    statement: str
    """The claim in words, without numbers."""
    sentence: str
    """What may be written in a paper, with its numbers."""
    brief: str
    """The same for the top of the report, without the basis."""
    advice: str = ""
    """What would settle it, if it is inconclusive or provisional."""
    findings: Sequence[Finding] = ()
    """On the leading basis, one an answer; the first is the one that `sentence` cites."""
    implied: bool = False
    """Declared by `compare` or `references`, among many like it, and not written out under `claims`."""
    late: bool = False
    """Added after its ratings were first reported."""

    @property
    def is_held_back(self) -> bool:
        return self.verdict is Verdict.inconclusive and bool(self.findings) and self.findings[0].is_held_back


@dataclass(frozen=True)
class Ruled:
    """The part of the results that verdicts rest on."""

    findings: Sequence[Finding]
    rulings: Sequence[Ruling]


@dataclass(frozen=True)
class Confusion:
    """Items that both rated: people's answers down, the judge's across."""

    question: str
    group: Group
    counts: pd.DataFrame


@dataclass(frozen=True, kw_only=True)
class Flow:
    """From requested to analysed, in trials."""

    requested: int
    pending: int
    produced: int
    refused: int
    empty: int
    failed: int
    refusals_known: bool
    """False for downloads, where nobody recorded the requests that gave no image."""
    without_media: int
    black: int


@dataclass(frozen=True, kw_only=True)
class Results:
    observed: Observed
    flow: Flow
    findings: Sequence[Finding]
    rulings: Sequence[Ruling]
    summary: Sequence[str]
    """At most seven sentences, declared claims first."""
    grounds: Sequence[str]
    """The last of those, which say what the others rest on."""
    references: Mapping[str, Reference]
    """By the name that findings give under `versus`."""
    confusions: Sequence[Confusion]
    warnings: Sequence[str]
    notices: Sequence[str]
    """What imports counted and listed."""
    methods: Sequence[str]
    """Paragraphs, written from what was really run."""
    declarations: Declarations
    """To be saved once these results have been shown."""
    rankings: Sequence["Ranking"]
    revisions: "Account | None"
    kinds: Mapping[Kind[Any, Any], Part[object]]
    """Each kind's part. Only that kind reads its result."""
