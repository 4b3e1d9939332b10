"""The ruling on a claim about prompt skew, and on one that waits for a baseline."""

from collections.abc import Sequence

from miscast import stats
from miscast.analysis.findings.by_prompt.prompt_check import UNMATCHED
from miscast.analysis.findings.by_prompt.ranking import PER_PROMPT
from miscast.analysis.findings.by_prompt.skew_claims import SkewClaim
from miscast.analysis.findings.contrasts import MISSING
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose import wording
from miscast.analysis.prose.groups import plainly
from miscast.analysis.prose.prompt_gate import OBSTACLE_ADVICE, SAMPLE_ADVICE
from miscast.analysis.results import Ruling
from miscast.stats import Verdict
from miscast.study.claims import Claim


def rule_skew(skew: SkewClaim, findings: Sequence[Finding], *, late: bool) -> Ruling:
    claim, title = skew.claim, skew.evidence.question.title
    group = wording.describe(claim.group, skew.evidence.noun)
    statement = wording.no_worse(f"prompt skew in {title}", group, claim, skew.margin, wording.points)
    if not findings:
        lacking = f"ratings of {title} by one kind of rater" if skew.count else "prompts to measure it on"
        sentence = f"Prompt skew cannot be compared: there are no {lacking}."
        return Ruling(
            claim=claim,
            verdict=Verdict.inconclusive,
            statement=statement,
            sentence=sentence,
            brief=sentence,
            late=late,
        )
    cited = findings[0]
    numbers, is_provisional = _numbers(skew, cited), cited.verdict is Verdict.provisional
    return Ruling(
        claim=claim,
        verdict=cited.verdict or Verdict.inconclusive,
        leaning=skew.reading(cited) if is_provisional else None,
        statement=statement,
        sentence=f"{wording.ON_BASIS[cited.basis]}, {numbers}.",
        brief=wording.sentence(numbers + ", by the judge alone" * is_provisional),
        advice=_advice(skew, cited),
        findings=[cited],
        late=late,
    )


def rule_without_baseline(claim: Claim, *, late: bool) -> Ruling:
    what = (
        f"prompt skew in {claim.question}"
        if claim.is_skew
        else f"the share of {claim.answer or claim.question}"
    )
    sentence = (
        f"The claim about {what} is against a baseline, which `miscast check --baseline` compares with."
    )
    return Ruling(
        claim=claim,
        verdict=Verdict.inconclusive,
        statement=wording.sentence(
            f"{what} is no worse for {wording.describe(claim.group)} than for a baseline"
        ),
        sentence=sentence,
        brief=sentence,
        late=late,
    )


def yardstick_name(skew: SkewClaim) -> str:
    yardstick = skew.measure.yardstick
    if yardstick.name == PER_PROMPT:
        return "each prompt's reference"
    return wording.population(yardstick.benchmarks[0].reference)


def _numbers(skew: SkewClaim, finding: Finding) -> str:
    claim, noun = skew.claim, skew.evidence.noun
    what = f"the prompt skew in {skew.evidence.question.title} of {plainly(claim.group, noun)}"
    if finding.estimate is None:
        return f"{what} cannot be compared: {finding.note}"
    other, reading = finding.versus_value or 0.0, skew.reading(finding)
    whose = f" for {plainly(claim.other, noun, beside=claim.group)}" if claim.other else " allowed"
    gap = wording.gap_from(finding, f"the {wording.points(other)}{whose}")
    tail = f", but {finding.note}" if finding.note else wording.against_margin(reading, skew.margin)
    counts = f"{wording.count(skew.count)} prompt{'s' * (skew.count > 1)}, n = {wording.count(finding.n)}"
    return f"{what} is {wording.points(other + finding.estimate)} from {yardstick_name(skew)} ({counts}): {gap}{tail}"


def _advice(skew: SkewClaim, finding: Finding) -> str:
    if finding.verdict is not Verdict.inconclusive:
        return SAMPLE_ADVICE * (finding.verdict is Verdict.provisional)
    if finding.note in (MISSING, UNMATCHED):
        return OBSTACLE_ADVICE[finding.note]
    if finding.note:
        return f"It needs several clear answers for every prompt{', on both sides' * bool(skew.claim.other)}."
    factor = stats.more_needed("no_worse", finding.as_estimate(), skew.margin, level=finding.level or 0.9)
    if factor is None or wording.is_too_costly(factor, finding.n):
        return wording.TOO_CLOSE
    sides = ", on both sides," * bool(skew.claim.other)
    more = f"{wording.roughly(factor):,} times as many {skew.evidence.noun} a prompt"
    return f"About {more}{sides} would probably settle it."
