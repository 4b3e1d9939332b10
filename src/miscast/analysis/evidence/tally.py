"""One group's ratings on one basis, from which the statistics take any answer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from miscast.stats import Observations, Predicted, corrected_shares
from miscast.stats.results import Codes, Floats
from miscast.study.vocabulary import UNCLEAR


@dataclass(frozen=True)
class Check:
    """For each item that people's sample was drawn from: their predicted answers, and what its label stands for."""

    predicted: Floats
    stands_for: Floats


@dataclass(frozen=True, kw_only=True)
class Tally:
    """Each row stands for `count` identical items."""

    answers: Sequence[str]
    """With "unclear" last."""
    totals: Floats
    """A column an answer. With a `check` these are people's labels, and NaN outside their sample."""
    count: Floats
    cluster: Codes | None
    pair: Codes | None
    check: Check | None
    finer: Mapping[str, tuple[str, Floats]]
    """For each finer answer: the answer that includes it, and its part of that in each row."""
    _observed: dict[tuple[str, ...], Observations] = field(default_factory=dict, init=False)

    def observe(self, answers: str | Iterable[str]) -> Observations:
        """These answers together. "unclear" is a share of all items; any other, of the clear."""
        chosen = (answers,) if isinstance(answers, str) else tuple(answers)
        if chosen not in self._observed:
            self._observed[chosen] = self._observe(chosen)
        return self._observed[chosen]

    def _observe(self, chosen: Sequence[str]) -> Observations:
        alone = self._alone(chosen)
        if self.check is None or UNCLEAR in chosen or len(self.answers) <= 3 or not self._corrected:
            return alone
        return replace(alone, share=min(sum(self._corrected[answer] for answer in chosen), 1.0))

    def _alone(self, chosen: Sequence[str]) -> Observations:
        """A corrected share of these is fitted without regard to the other answers'."""
        positive, expected = np.zeros((2, len(self.count)))
        for answer in chosen:
            broad, part = self.finer.get(answer, (answer, None))
            column = self.answers.index(broad)
            positive += self.totals[:, column] * (1.0 if part is None else part)
            if self.check:
                expected += self.check.predicted[:, column] * (1.0 if part is None else self._part(answer)[1])
        predicted = None
        if self.check:
            clear = np.ones(len(expected)) if UNCLEAR in chosen else 1 - self.check.predicted[:, -1]
            predicted = Predicted(expected, clear, self.check.stands_for)
        clear = self.count if UNCLEAR in chosen else self._clear
        return Observations(positive, clear, self.cluster, self.pair, predicted, self.count)

    def _part(self, fine: str) -> tuple[float, Floats]:
        """A finer answer's part of the broad one in people's sample: all of it, and without each item's own label."""
        assert self.check is not None
        broad, part = self.finer[fine]
        labels = np.nan_to_num(self.totals[:, self.answers.index(broad)]) * self.check.stands_for
        own, whole = labels * part, float(labels.sum())
        return float(own.sum()) / (whole or 1), (own.sum() - own) / (whole - labels).clip(1)

    @cached_property
    def _corrected(self) -> dict[str, float]:
        """Each clear answer's corrected share, such that they add to one. Empty if they are undefined."""
        clear = self.answers[:-1]
        shares = dict(zip(clear, corrected_shares([self._alone([answer]) for answer in clear]), strict=False))
        for fine, (broad, _) in self.finer.items() if shares else ():
            shares[fine] = shares[broad] * self._part(fine)[0]
        return shares

    @cached_property
    def _clear(self) -> Floats:
        return np.asarray(self.totals[:, :-1].sum(axis=1))
