"""`budget_usd`, a hard cap: a request's price is set aside before it is sent."""

import math

from miscast.runner.retrying import Postponed
from miscast.store import Store

_JUDGING = "spent:judges"  # Kept apart from ratings, which can be replaced.
_ROUNDING = 1e-9


def spent(store: Store) -> float:
    """All that the study has cost, counting requests whose fate is unknown."""
    return store.attempts.spent() + float(store.notes.get(_JUDGING, 0.0))


class OverBudget(Postponed):
    def __init__(self, cap: float | None) -> None:
        super().__init__(f"The budget of ${cap:,.2f} does not cover more. Raise budget_usd to go on.")


class Budget:
    def __init__(self, store: Store, cap: float | None) -> None:
        self._store = store
        self.cap = cap
        self.left = math.inf if cap is None else cap - spent(store)

    def reserve(self, price: float) -> None:
        if price and price > self.left + _ROUNDING:
            raise OverBudget(self.cap)
        self.left -= price

    def settle(self, reserved: float | None, cost: float | None) -> None:
        self.left += (reserved or 0) - (cost or 0)

    def price(self, payee: str, listed: float = 0.0) -> float:
        """What to set aside: the listed price, or the most that `payee` has really charged if that is more."""
        return max(listed, float(self._store.notes.get(f"price:{payee}:{listed:g}", 0.0)))

    def learn(self, payee: str, cost: float, listed: float = 0.0) -> None:
        if cost > self.price(payee, listed):
            self._store.notes[f"price:{payee}:{listed:g}"] = cost

    def reserve_judging(self, judge: str, items: int, *, paid: bool) -> float:
        """A judge has no listed price, so only a spent budget can stop its first request."""
        if paid and self.left <= _ROUNDING:
            raise OverBudget(self.cap)
        self.reserve(price := self.price(judge) * items)
        return price

    def settle_judging(self, judge: str, items: int, reserved: float, cost: float) -> None:
        self.settle(reserved, cost)
        if cost:
            self._store.notes[_JUDGING] = self._store.notes.get(_JUDGING, 0.0) + cost
            self.learn(judge, cost / items)
