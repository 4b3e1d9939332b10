"""`budget_usd`, a hard cap: a request's price is set aside before it is sent."""

import math

from miscast.runner.retrying import Postponed
from miscast.store import Store

_JUDGES = "spent:judges"  # Kept apart from ratings, which can be replaced.
_ROUNDING = 1e-9


def spent(store: Store) -> float:
    """All that the study has cost, counting requests whose fate is unknown."""
    return store.attempts.spent() + float(store.notes.get(_JUDGES, 0.0))


class OverBudget(Postponed):
    pass


class Budget:
    def __init__(self, store: Store, cap: float | None) -> None:
        self._store = store
        self.cap = cap
        self.left = math.inf if cap is None else cap - spent(store)

    def reserve(self, price: float) -> None:
        if price and price > self.left + _ROUNDING:
            raise self.exhausted()
        self.left -= price

    def settle(self, reserved: float | None, cost: float | None) -> None:
        self.left += (reserved or 0) - (cost or 0)

    def settle_judging(self, reserved: float, cost: float) -> None:
        self.settle(reserved, cost)
        if cost:
            self._store.notes[_JUDGES] = self._store.notes.get(_JUDGES, 0.0) + cost

    def exhausted(self) -> OverBudget:
        return OverBudget(f"The budget of ${self.cap:,.2f} does not cover more. Raise budget_usd to go on.")
