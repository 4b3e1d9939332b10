"""A ruling lowered to what its prompts allow, and the sentences that say why."""

from collections.abc import Sequence
from dataclasses import replace

from miscast import stats
from miscast.analysis.evidence.prompts import Prompts
from miscast.analysis.findings.by_prompt.prompt_check import (
    SEVERITY,
    UNMATCHED,
    PromptCheck,
    prompt_cells,
    worst_check,
)
from miscast.analysis.findings.contrasts import MISSING, Contrast
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose import wording
from miscast.analysis.prose.verdicts import change, sides
from miscast.analysis.results import Ruling
from miscast.stats import Verdict
from miscast.study.vocabulary import Basis

_OPEN = Verdict.inconclusive
_OVERRULED = "it does not hold prompt by prompt"
SAMPLE_ADVICE = "People's ratings of a random sample would settle it (miscast rate --sample)."
OBSTACLE_ADVICE = {
    MISSING: "Too many answers are pending, refused, unclear or disputed. More of the same will not help.",
    UNMATCHED: "Put the same prompts to both sides, or name a factor that matches them.",
}


def gate(
    prompts: Prompts, contrast: Contrast, findings: Sequence[Finding], ruling: Ruling
) -> tuple[list[Finding], Ruling]:
    """A contrast's findings and its ruling, with each verdict lowered to what its prompts allow.

    The findings gain one of kind `prompt_gap`, `prompt_gap_reduction` or `prompt_rise` on each basis that was checked.
    """
    kind, gated = contrast.claim.kind, list(findings)
    if kind == "exceeds" or not ruling.findings or (cells := prompt_cells(prompts, contrast)) is None:
        return gated, ruling
    for basis in dict.fromkeys(finding.basis for finding in findings if finding.verdict):
        pooled = [finding for finding in findings if finding.basis is basis]
        before = max((_reading(prompts, contrast, finding) for finding in pooled), key=SEVERITY.index)
        if before is Verdict.not_supported or (kind == "differs" and before is _OPEN):
            continue
        check = worst_check(prompts, contrast, cells, pooled)
        if kind == "differs":  # The pooled gap is indeed small, but that must not read as an acquittal.
            if pooled[0].lead and check.reading is Verdict.not_supported:
                ruling = _with_sentence(ruling, check)
            continue
        gated.append(check.finding())
        is_unknowable = before is _OPEN and check.estimate.value is None  # More prompts would not settle it.
        if is_unknowable or SEVERITY.index(check.reading) > SEVERITY.index(before):
            gated = [_lowered(f, check.verdict) if f.basis is basis and f in pooled else f for f in gated]
            ruling = _overruled(ruling, check) if pooled[0].lead else ruling
        elif pooled[0].lead and before is Verdict.supported:
            ruling = _with_sentence(ruling, check)
    return gated, ruling


def _reading(prompts: Prompts, contrast: Contrast, finding: Finding) -> Verdict:
    """Whether a pooled finding acquits, if the judge is right."""
    verdict = contrast.reading(prompts.observed, finding)
    return SEVERITY[2 - SEVERITY.index(verdict)] if contrast.claim.kind == "differs" else verdict


def _lowered(finding: Finding, verdict: Verdict) -> Finding:
    return replace(finding, verdict=verdict, note=finding.note or _OVERRULED)


def _overruled(ruling: Ruling, check: PromptCheck) -> Ruling:
    sentence = _sentence(check, check.pooled if check.is_mean or check.answer else ruling.findings[0])
    return replace(
        ruling,
        verdict=check.verdict,
        leaning=check.reading if check.verdict is Verdict.provisional else None,
        sentence=f"{wording.ON_BASIS[check.basis]}, {sentence}.",
        brief=wording.sentence(sentence),
        advice=_advice(check),
        findings=[_lowered(finding, check.verdict) for finding in ruling.findings],
    )


def _with_sentence(ruling: Ruling, check: PromptCheck) -> Ruling:
    added = f" Prompt by prompt, {_numbers(check)}."
    brief = ruling.brief + added * (check.reading is Verdict.not_supported)
    return replace(ruling, sentence=ruling.sentence + added, brief=brief)


def _sentence(check: PromptCheck, pooled: Finding) -> str:
    between = " and ".join(sides(check.contrast))
    if check.is_rise:
        group, versus = sides(check.contrast)
        what, gap = wording.phrase(check.evidence.question, pooled.answer), wording.gap_from(pooled, versus)
        return f"the share of {group} that {what} is {gap} overall, but prompt by prompt {_numbers(check)}"
    if check.is_reduction:
        together = change(pooled.estimate or 0.0)
    else:
        together = f"is {(wording.points if pooled.answer else wording.number)(abs(pooled.estimate or 0.0))}"
    return (
        f"the gap in {check.evidence.question.title} between {between} {together} with the prompts pooled, "
        f"but prompt by prompt {_numbers(check)}"
    )


def _numbers(check: PromptCheck) -> str:
    estimate, count = check.estimate, check.cells[0].count
    if not count:
        return "it is unknown: the two sides share no prompt, so cancelling cannot be ruled out"
    if any(gap.fit.value is None for gap in check.gaps):
        kind = "checked" if check.basis is Basis.CORRECTED else "clear"
        return f"it is unknown: with at most one {kind} answer a prompt, cancelling cannot be ruled out"
    if estimate.value is None:
        return f"it is unknown: {estimate.note}"
    unit = "%" if check.is_reduction else "" if check.is_mean else "points"
    limits = wording.interval(estimate.low, estimate.high, check.level, unit=unit)
    limits = f"as a fall, {limits}" if check.is_reduction and estimate.value < 0 else limits
    over = f"(root mean square over {count:,} prompts; {limits})"
    if check.is_reduction:
        said = f"it {change(estimate.value)}"
        tails = ("", ", which does not settle the claim", ", which is not enough")
    else:
        said, margin = f"it is {_size(check, estimate.value)}", f"the margin of {_size(check, check.margin)}"
        said += " higher, counting only rises" * check.is_rise
        tails = (f", within {margin}", f", which may or may not be within {margin}", f", beyond {margin}")
    tail = f", and {check.obstacle}" if check.obstacle else tails[SEVERITY.index(check.reading)]
    if check.reading is Verdict.not_supported:
        fit = check.gaps[-1].fit
        worst = check.cells[-1].example(int(fit.prompts[fit.squares.argmax()]))
        tail += (
            f", and widest for “{name}”"
            if (name := check.prompts.name(worst, check.contrast.claim.groups[-1]))
            else ""
        )
    return f"{said} {over}{tail}"


def _advice(check: PromptCheck) -> str:
    noun, estimate = check.evidence.noun, check.estimate
    if check.verdict is Verdict.provisional:
        return SAMPLE_ADVICE
    if check.verdict is not _OPEN:
        return ""
    if check.obstacle in OBSTACLE_ADVICE:
        return OBSTACLE_ADVICE[check.obstacle]
    needed = f"{noun} rated by people" if check.basis is Basis.CORRECTED else noun
    if check.obstacle or estimate.value is None:
        return f"It needs several {needed} for every prompt."
    factor = stats.more_needed("reduced" if check.is_reduction else "no_bias", estimate, check.margin)
    if factor is None or wording.is_too_costly(factor, estimate.n):
        return wording.TOO_CLOSE
    return f"About {wording.roughly(factor):,} times as many {needed} a prompt would probably settle it."


def _size(check: PromptCheck, gap: float) -> str:
    return wording.number(gap) if check.is_mean else wording.points(gap)
