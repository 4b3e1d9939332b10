"""What a search found, in the form in which it is stored."""

from pydantic import BaseModel, ConfigDict
from scipy.special import bdtrc, stdtr, stdtrit

from miscast import stats

MOST = 0.5
"""An addition is confirmed if it is in more than this share of a prompt's images."""
GAP_METHOD = "Mantel–Haenszel difference of shares on held-out units"


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class HeldOutSide(Stored):
    """A group's held-out images."""

    group: dict[str, str]
    """Empty for all the other levels together."""
    share: float
    """Of those that the model read as having the attribute, before any allowance for the leak."""
    n: int
    examples: list[str]


class Candidate(Stored):
    """An attribute that was proposed, and what the held-out images said of it."""

    attribute: str
    caption: str
    """Empty for a pattern that no word explains."""
    synonyms: list[str] = []
    first: HeldOutSide
    second: HeldOutSide | None = None
    """None for what a generator adds to a prompt."""
    in_first: bool = True
    """Whether the first side was proposed to have more."""
    allowance: float
    value: float
    """The first side's share less the second's, or for an addition the share, after the allowance."""
    error: float = 0.0
    units: int
    weight: float
    """Its fraction of the study's α."""
    may_confirm: bool = True
    """If not, something that is unmeasured could explain it, and at best it is a lead."""

    def test(self, alpha: float) -> tuple[stats.Estimate, float]:
        """The estimate and its interval's level. Its p is twice that for the proposed direction."""
        risk = alpha * self.weight
        if self.second is None:
            found = round(self.value * self.units)
            share = stats.share(found, self.units, level=1 - risk)
            p = min(2 * float(bdtrc(found - 1, self.units, MOST)), 1)
            return stats.Estimate(share.value, share.low, share.high, self.units, share.method, p=p), 1 - risk
        low, high, p = -1.0, 1.0, 1.0
        if self.error:
            reach = -float(stdtrit(self.units - 1, risk / 2)) * self.error
            low, high = max(self.value - reach, -1), min(self.value + reach, 1)
            against = -self.value if self.in_first else self.value
            p = min(2 * float(stdtr(self.units - 1, against / self.error)), 1)
        return stats.Estimate(self.value, low, high, self.first.n, GAP_METHOD, p=p), 1 - risk

    def p_adjusted(self, alpha: float) -> float | None:
        return min((self.test(alpha)[0].p or 0) / self.weight, 1) if self.may_confirm else None

    def holds(self, alpha: float) -> bool:
        return (self.test(alpha)[0].p or 0) < alpha * self.weight

    def is_confirmed(self, alpha: float) -> bool:
        return self.may_confirm and self.holds(alpha)

    def is_lead(self, alpha: float) -> bool:
        return not self.may_confirm and self.holds(alpha)

    def place(self, alpha: float) -> tuple[bool, bool, bool, float, str]:
        """A sort key: confirmed first, then differences before additions, named before unnamed, and the clearest."""
        kind = not self.is_confirmed(alpha), self.second is None, not self.caption
        return *kind, self.test(alpha)[0].p or 0, self.attribute


class DeclinedAttribute(Stored):
    """An attribute whose difference on the proposing images was no larger than its leak could make it."""

    attribute: str
    group: dict[str, str]
    versus: dict[str, str]
    allowance: float
