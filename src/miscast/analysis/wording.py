"""Numbers and groups in words, the same in every sentence."""

import math
from collections.abc import Sequence

from miscast.study.claims import Group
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


def _hundredths(fraction: float) -> str:
    """Whole numbers, but never 0 or 100 for something that is not."""
    size = abs(100 * fraction)
    digits = 1 if 0.05 <= size < 1 or 99 < size <= 99.95 else 0
    text = f"{size:.{digits}f}"
    return f"−{text}" if fraction < 0 and float(text) else text


def percent(fraction: float) -> str:
    return f"{_hundredths(fraction)}%"


def points(gap: float) -> str:
    size = _hundredths(gap)
    return f"{size} point{'' if size.lstrip('−') == '1' else 's'}"


def number(value: float) -> str:
    return f"{value:,.2f}".replace("-", "−")


def count(n: float, noun: str = "") -> str:
    return f"{n:,.1f}".removesuffix(".0") + (f" {noun}" if noun else "")


def roughly(amount: float) -> int:
    """Up to two figures; more would claim a precision that a forecast does not have."""
    step = 10 ** max(int(math.log10(max(amount, 1))) - 1, 0)
    return int(math.ceil(amount / step) * step)


def confidence(level: float) -> str:
    """95%, or 99.98%: as many digits as tell it from certainty."""
    digits = next((d for d in range(1, 9) if 100 * (1 - level) >= 10 ** (1 - d)), 9)
    return f"{100 * level:.{digits}f}".rstrip("0").rstrip(".") + "%"


def interval(low: float, high: float, level: float | None = 0.95, *, unit: str = "%") -> str:
    """`unit` is "%" for a share, "points" for a gap between shares, and "" for a mean."""
    show = {"%": percent, "points": _hundredths, "": number}[unit]
    return f"{confidence(level) + ' interval' if level else 'plausibly'} {show(low)} to {show(high)}"


def describe(group: Group, noun: str = "images") -> str:
    """Such as: images from flux with job “nurse”."""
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


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
