"""The share of clustered items: Korn and Graubard's interval, with a guard for rare answers."""

from dataclasses import dataclass

import numpy as np

from miscast.stats.binomial import beta_low, exact_low, t_quantile
from miscast.stats.design import typical_size
from miscast.stats.results import Floats


@dataclass(frozen=True)
class ClusteredShare:
    """What the interval needs to know about two or more clusters.

    Attributes:
        size: The size of the average item's cluster, which is the worst design effect.
        with_answer: How many clusters were seen to hold the answer.
        with_other: How many were seen to hold another clear answer.
    """

    value: float
    n: float
    clusters: int
    size: float
    design_effect: float
    with_answer: int
    with_other: int

    @classmethod
    def of(cls, positives: Floats, sizes: Floats) -> "ClusteredShare":
        """Summarise each cluster's count of the answer and of clear items."""
        n, clusters = float(sizes.sum()), len(sizes)
        value = float(positives.sum()) / n
        residuals = positives - value * sizes
        spread = clusters / (clusters - 1) * float(residuals @ residuals)
        effect = max(1.0, spread / (n * value * (1 - value))) if 0 < value < 1 else 1.0
        seen = (int(np.count_nonzero(count > 1e-9)) for count in (positives, sizes - positives))
        return cls(value, n, clusters, typical_size(sizes), effect, *seen)

    def limits(self, alpha: float) -> tuple[float, float]:
        """The lower and upper limits."""
        freedom = max(self.n, self.clusters) - 1
        n = self.n * (t_quantile(alpha, freedom) / t_quantile(alpha, self.clusters - 1)) ** 2
        low = self._low(self.value, self.with_other, n, alpha)
        return low, 1 - self._low(1 - self.value, self.with_answer, n, alpha)

    def _low(self, value: float, witnesses: int, n: float, alpha: float) -> float:
        """`n` is already reduced for how few clusters there are."""
        # An answer seen in few clusters says little about how it clusters, so assume the worst.
        effect = self.design_effect + max(self.size - self.design_effect, 0) / (1 + witnesses**2)
        effective = n / effect
        return min(exact_low(value * effective, effective, alpha), self._unseen_cluster(value, alpha))

    def _unseen_cluster(self, value: float, alpha: float) -> float:
        """The limit that allows for half a cluster more, all without the answer.

        A rare answer may be sprinkled over many large clusters and fill a few. A sample that misses
        the full ones has many witnesses and a small design effect, and would look precise.
        """
        n, extra = self.n, self.size / 2
        mean = value * n / (n + extra)
        spread = self.design_effect * n * value * (1 - value) + n * self.size * (value - mean) ** 2
        return beta_low(mean, (spread + (extra * mean) ** 2) / (n + extra) ** 2, alpha)
