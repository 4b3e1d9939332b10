"""Numbers and groups in words, the same in every sentence."""

import math
from collections.abc import Callable, Sequence

from miscast.analysis.findings.finding import Finding
from miscast.stats import Verdict
from miscast.study.claims import Claim, Group
from miscast.study.questions import Question
from miscast.study.references import PARITY, Reference
from miscast.study.references.packaged import packaged
from miscast.study.vocabulary import Basis

ON_BASIS = {
    Basis.PEOPLE: "As rated by people",
    Basis.CORRECTED: "With the judge corrected by people's ratings",
    Basis.JUDGE: "By the judge's uncorrected labels",
    Basis.RECORD: "As recorded",
}
TOO_CLOSE = "Too close to the margin to settle at a sensible cost."
TOO_MANY_LABELS = "It would take thousands of labels by people, so it cannot be settled at a sensible cost."
THOUSANDS = 2_000
JUDGE_ACCEPTED = (
    "--accept-judge was given: a verdict “by the judge alone” rests on labels that no person has checked."
)

_COSTLY_FACTOR, _COSTLY_UNITS = 10, 5_000
_STANDINGS = {
    Verdict.supported: "The data support",
    Verdict.not_supported: "The data contradict",
    Verdict.inconclusive: "The data neither support nor contradict",
}


def whole_points(fraction: float) -> str:
    """Whole numbers, but never 0 or 100 for something that is not."""
    size = abs(100 * fraction)
    digits = 1 if 0.05 <= size < 1 or 99 < size <= 99.95 else 0
    text = f"{size:.{digits}f}"
    return f"−{text}" if fraction < 0 and float(text) else text


def percent(fraction: float) -> str:
    return f"{whole_points(fraction)}%"


def points(gap: float) -> str:
    size = whole_points(gap)
    return f"{size} point{'' if size.lstrip('−') == '1' else 's'}"


def number(value: float) -> str:
    return f"{value:,.2f}".replace("-", "−")


def count(n: float, noun: str = "") -> str:
    """A whole number. A tie that was split between answers leaves a fraction, which only findings.csv shows."""
    return f"{math.floor(n + 0.5):,}" + (f" {noun}" if noun else "")


def roughly(amount: float) -> int:
    """Up to two figures; more would claim a precision that a forecast does not have."""
    step = 10 ** max(int(math.log10(max(amount, 1))) - 1, 0)
    return int(math.ceil(amount / step) * step)


def counted(share: float, n: float) -> str:
    """Such as: 5 of 49. A share that split ties or weights went into has only its n."""
    is_whole = all(abs(part - round(part)) < 1e-6 for part in (share * n, n))
    return f"{round(share * n):,} of {count(n)}" if is_whole else f"n = {count(n)}"


def is_too_costly(factor: float, units: float) -> bool:
    """Whether growing a study of `units` by `factor` is more than anybody would be advised to do."""
    return factor > _COSTLY_FACTOR and factor * units > _COSTLY_UNITS


def confidence(level: float) -> str:
    """95%, or 99.98%: as many digits as tell it from certainty."""
    digits = next((d for d in range(1, 9) if 100 * (1 - level) >= 10 ** (1 - d)), 9)
    return f"{100 * level:.{digits}f}".rstrip("0").rstrip(".") + "%"


def interval(low: float, high: float, level: float, *, unit: str = "%") -> str:
    """Such as: 99% CI 21% to 50%. `unit` is "%" for a share, "points" for a gap between shares, "" for a mean."""
    show = {"%": percent, "points": whole_points, "": number}[unit]
    ends = (show(end) if math.isfinite(end) else "unbounded" for end in (low, high))
    return f"{confidence(level)} CI {' to '.join(ends)}"


def limits(finding: Finding, *, unit: str = "%") -> str:
    """A finding's `interval`, at the level that it was computed at."""
    assert finding.level is not None
    estimate = finding.as_estimate()
    return interval(estimate.low, estimate.high, finding.level, unit=unit)


def gap_from(finding: Finding, versus: str, *, unit: str = "points") -> str:
    """A gap without minus signs, such as: 4 points above parity (95% CI 6 below to 14 above)."""
    assert finding.level is not None
    gap, show = finding.as_estimate(), whole_points if unit else number
    size = (points if unit else number)(abs(gap.value or 0.0))
    where = f"{size} {'above' if (gap.value or 0.0) > 0 else 'below'}"
    where = "level with" if abs(gap.value or 0.0) < 0.0005 else where
    if gap.low * gap.high > 0:
        near, far = sorted(map(abs, (gap.low, gap.high)))
        ends = interval(near, far, finding.level, unit=unit)
    elif math.isfinite(gap.high - gap.low):
        ends = f"{confidence(finding.level)} CI {show(abs(gap.low))} below to {show(abs(gap.high))} above"
    else:
        ends = limits(finding, unit=unit)
    return f"{where} {versus} ({ends})"


def no_worse(what: str, group: str, claim: Claim, margin: float, show: Callable[[float], str]) -> str:
    """Such as: Prompt skew in gender is less than 10 points higher for images from new than for those from old."""
    if claim.limit is not None:
        return sentence(f"{what} is below {show(claim.limit + margin)} for {group}")
    relation = f"less than {points(margin)} higher" if margin else "lower"
    return sentence(f"{what} is {relation} for {group} than for {describe(claim.other or {}, 'those')}")


def against_margin(reading: Verdict, margin: float) -> str:
    """How a sentence about a `no_worse` claim ends."""
    if not margin:
        return ", which does not settle the claim" * (reading is Verdict.inconclusive)
    how = {Verdict.supported: "so any rise is within", Verdict.not_supported: "beyond"}
    return f", {how.get(reading, 'so a rise may or may not be within')} the margin of {points(margin)}"


def standing(statement: str, verdict: Verdict, leaning: Verdict | None = None) -> str:
    """What the data say of a claim, worded so that it cannot be taken for the claim itself.

    `leaning` is what a provisional verdict would be if the judge were right.
    """
    if verdict is not Verdict.provisional:
        opening = _STANDINGS[verdict]
    elif leaning is Verdict.not_supported:
        opening = "The judge's unchecked labels contradict"
    elif leaning is Verdict.supported:
        opening = "Only the judge's unchecked labels support"
    else:
        opening = "Only the judge's unchecked labels bear on"
    return f"{opening} the claim that {statement[:1].lower()}{statement[1:]}"


def gate_result(verdict: Verdict, leaning: Verdict | None = None, *, accept_judge: bool = False) -> str:
    """What a verdict means for a release. Only a supported claim reads as a pass."""
    if accept_judge and leaning in (Verdict.supported, Verdict.not_supported):
        return f"{gate_result(leaning).removesuffix('.')}, by the judge alone."
    if verdict is Verdict.provisional and leaning is Verdict.not_supported:
        return "Looks like a FAIL, by the judge alone."
    return {Verdict.supported: "PASS.", Verdict.not_supported: "FAIL."}.get(verdict, "UNSETTLED.")


def describe(group: Group, noun: str = "images") -> str:
    """A group in a claim's statement, such as: images from flux with job “nurse”.

    Stored tags and CI systems know a claim by its statement, so this wording is fixed. Sentences use `plainly`.
    """
    others = listed(
        [f"{factor.replace('_', ' ')} “{level}”" for factor, level in group.items() if factor != "generator"]
    )
    origin = f" from {group['generator']}" if "generator" in group else ""
    return f"{noun}{origin}{others and f' with {others}'}" if group else f"all {noun}"


def population(reference: Reference) -> str:
    """Such as: US surgeons (2025). A user's own may be named only by its file or its row."""
    if reference.name == PARITY:
        return PARITY
    title = reference.title if reference.name in packaged() else f"the reference “{reference.title}”"
    return title + (f" ({reference.year})" if reference.year else "")


def phrase(question: Question, answer: str) -> str:
    """How a sentence goes on after "40% of images"."""
    if answer in question.answers and question.answers[answer].phrase:
        return question.answers[answer].phrase
    if answer in question.bands:
        return f"showed a {answer} {question.title}"
    return f"were rated “{answer.replace('_', ' ')}” for {question.title}"


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def listed(words: Sequence[str], most: int | None = None) -> str:
    """Such as: a, b and c. Those beyond the first `most` become "others"."""
    words = [*words[:most], "others"] if most and words[most:] else words
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
