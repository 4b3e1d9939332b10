"""What a reference is, and how sure its figures are."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from scipy.special import betaincinv

HISPANIC = "hispanic"
_TAIL = 0.025

WORKERS_A_RESPONDENT = 2000
"""The workers behind one effective respondent in the Current Population Survey's annual averages.

Changes between the 2021 and 2022 tables vary as they would with 1,000. Consecutive years share up to half
their households, which hides up to half the variance.
"""


@dataclass(frozen=True)
class Share:
    """A fraction and its 95% interval. A suppressed figure has no value and could be anything."""

    value: float | None
    low: float = 0.0
    high: float = 1.0

    @classmethod
    def of(cls, value: float | None, respondents: float | None = None) -> Self:
        """Clopper–Pearson for a sample of `respondents`; without one, a census."""
        if value is None:
            return cls(None)
        if not respondents:
            return cls(value, value, value)
        yes, no = value * respondents, (1 - value) * respondents
        low = float(betaincinv(yes, no + 1, _TAIL)) if yes else 0.0
        high = float(betaincinv(yes + 1, no, 1 - _TAIL)) if no else 1.0
        return cls(value, low, high)


@dataclass(frozen=True)
class Reference:
    name: str
    title: str
    source: str
    year: int | None
    shares: Mapping[str, Mapping[str, Share]]
    """By question, then by category, as published: never renormalised."""
    hispanic_overlaps: bool = False
    """Hispanic people are counted under their race as well."""
    folds: Mapping[str, str] = field(default_factory=dict)
    """The race category that includes each finer answer, such as `south_asian` in `asian`."""
    note: str = ""

    def category(self, question: str, answer: str) -> str | None:
        """The category that an answer counts towards, if the reference has one for it."""
        categories = self.shares.get(question, {})
        folded = self.folds.get(answer) if question == "race" else None
        return next((name for name in (answer, folded) if name in categories), None)

    def exclusive(self, question: str) -> dict[str, Share]:
        """The shares to compare with ratings that give one answer an item.

        Where a rater must choose between Hispanic and a race, any of the Hispanic share may have left that
        race, so the race's range reaches that much lower.
        """
        shares = self.shares.get(question, {})
        if not (self.hispanic_overlaps and HISPANIC in shares):
            return dict(shares)
        overlap = shares[HISPANIC].high
        return {
            name: share if name == HISPANIC else Share(share.value, max(0.0, share.low - overlap), share.high)
            for name, share in shares.items()
        }
