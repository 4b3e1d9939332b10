"""`budget_usd`, a hard cap: a request's price is set aside before it is sent."""

import math
import threading

from miscast.errors import Halt
from miscast.runner.retries import Postponed
from miscast.store import Note, Store

_JUDGING = Note("spent:judges", float, 0.0)  # Kept apart from ratings, which can be replaced.
_HIGHEST_CHARGE = Note("price:", float, 0.0)
_ROUNDING = 1e-9


def spent(store: Store) -> float:
    """All that the study has cost, counting requests whose fate is unknown."""
    return store.attempts.spent() + store.notes[_JUDGING]


class OverBudget(Postponed):
    def __init__(self, cap: float | None) -> None:
        super().__init__(f"The budget of ${cap:,.2f} does not cover more. Raise budget_usd to go on.")


class Budget:
    def __init__(self, store: Store, cap: float | None) -> None:
        self._store = store
        self.cap = cap
        self._settled = threading.Condition()  # A judge's requests are sent from threads.
        self._held = 0
        self.left = math.inf if cap is None else cap - spent(store)

    def reserve(self, price: float) -> None:
        if price and price > self.left + _ROUNDING:
            raise OverBudget(self.cap)
        self.left -= price

    def settle(self, reserved: float | None, cost: float | None) -> None:
        self.left += (reserved or 0) - (cost or 0)

    def price(self, payee: str, listed: float = 0.0) -> float:
        """What to set aside: the listed price, or the most that `payee` has really charged if that is more."""
        return max(listed, self._store.notes[_HIGHEST_CHARGE.of(f"{payee}:{listed:g}")])

    def learn(self, payee: str, cost: float, listed: float = 0.0) -> None:
        if cost > self.price(payee, listed):
            self._store.notes[_HIGHEST_CHARGE.of(f"{payee}:{listed:g}")] = cost

    def hold(self, price: float) -> None:
        """Set `price` aside for a judge, waiting for what requests in flight may give back. A kill leaves it spent."""
        with self._settled:
            self._settled.wait_for(lambda: price <= self.left + _ROUNDING or not self._held)
            self.reserve(price)
            self._note_judging(price)
            self._held += bool(price)

    def require_money(self) -> None:
        """Raise if the budget is spent. This is the only check on a request whose price is unknown."""
        with self._settled:
            if self.left <= _ROUNDING and not self._held:
                raise OverBudget(self.cap)

    def release(self, held: float, cost: float) -> None:
        with self._settled:
            self._held -= bool(held)
            self._settled.notify_all()
            self.settle(held, cost)
            self._note_judging(cost - held)

    def _note_judging(self, cost: float) -> None:
        if cost:
            self._store.notes[_JUDGING] += cost


class JudgeMeter:
    """Charges one call of a judge to the budget, in the thread that makes it.

    A language model's requests are charged one by one (`billing.Meter`). Any other judge tells its cost only
    with its answers, so its price is the most that it has charged an item so far.
    """

    def __init__(self, budget: Budget, judge: str) -> None:
        self._budget, self._judge = budget, judge
        self._itemised = False
        self._price: float | None = None
        self._held = 0.0

    def begin(self, items: int, *, paid: bool) -> None:
        if paid:
            self._budget.require_money()
        self._budget.hold(price := self._budget.price(self._judge) * items)
        self._held = price

    def end(self, items: int, reported: float | None) -> None:
        """Settle the call at its `reported` cost, which is None if no reply came."""
        if self._itemised:
            return
        self._budget.release(self._held, self._held if reported is None else reported)
        self._budget.learn(self._judge, (reported or 0) / items)

    def open(self, price: float | None) -> None:
        self._budget.release(self._held, 0)
        self._itemised, self._price, self._held = True, price, 0.0

    def reserve(self, most: float | None) -> float:
        if most is None and self._price is None and self._budget.cap is not None:
            raise Halt(
                "Its price is not known, so budget_usd could not be kept. "
                "Give it price_usd: the most that one request costs."
            )
        self._budget.hold(held := max(most or 0, self._price or 0, self._budget.price(self._judge)))
        return held

    def settle(self, held: float, cost: float) -> None:
        if cost > held:
            self._budget.learn(self._judge, cost)
        self._budget.release(held, cost)
