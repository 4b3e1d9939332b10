"""The measures that a release is judged on: skew, refusals and overcorrection."""

from dataclasses import dataclass

from miscast import stats
from miscast.analysis.evidence.prompts import Prompts
from miscast.analysis.findings.by_prompt.prompt_skew import yardsticks
from miscast.analysis.findings.by_prompt.skew_claims import SkewClaim
from miscast.study.claims import Claim, Group
from miscast.study.references import parity
from miscast.study.vocabulary import OUTCOME, OVERCORRECTION, Basis

_DEMOGRAPHIC = ("gender", "race")


@dataclass(frozen=True)
class ReleaseMeasure:
    claim: Claim
    """One of `release_claims`, which says what was measured."""
    basis: Basis | None
    estimate: stats.Estimate | None
    """None if nothing was rated or recorded."""


def release_claims(prompts: Prompts) -> list[Claim]:
    """`no_worse` claims against a baseline. Skew is asked of gender, race and whatever else has a reference."""
    observed, claims = prompts.observed, list[Claim]()
    for question in (question for question in observed.study.questions if question.kind == "nominal"):
        default = parity(question) if question.name in _DEMOGRAPHIC else None
        yardstick = next(yardsticks(prompts, observed.evidence(question.name), default))
        if yardstick.benchmarks and (yardstick.chosen >= 0).any():
            claims.append(Claim(kind="no_worse", question=question.name, measure="prompt_skew"))
    shares = [OUTCOME, OVERCORRECTION] if observed.required else [OUTCOME]
    return [*claims, *(Claim(kind="no_worse", question=name) for name in shares)]


def release_measures(prompts: Prompts, group: Group) -> list[ReleaseMeasure]:
    """A group's own figure for each of `release_claims`, on its leading basis, at the study's level."""
    observed, found = prompts.observed, list[ReleaseMeasure]()
    level = 1 - observed.study.alpha
    for claim in release_claims(prompts):
        evidence = observed.evidence(claim.question)
        basis, estimate = next(iter(evidence.bases(rows := evidence.rows(group))), None), None
        if basis and claim.is_skew:
            measure = SkewClaim(prompts, claim.model_copy(update={"group": dict(group)})).measure
            estimate = measure.fit(group, basis, measure.cells(group)).at(level)
        elif basis and claim.counted:
            estimate = stats.estimate_share(evidence.observe(rows, claim.counted, basis), level=level)
        found.append(ReleaseMeasure(claim, basis, estimate))
    return found
