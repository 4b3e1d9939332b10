"""The share of clustered items: Korn and Graubard's interval, with a guard for rare answers."""

from dataclasses import dataclass

import numpy as np

from miscast.stats.binomial import exact_high, exact_low, t_quantile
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
        """Clopper–Pearson limits at the effective number of items."""
        below, above = (self._effective(k, alpha) for k in (self.with_other, self.with_answer))
        return (
            exact_low(self.value * below, below, alpha),
            exact_high(self.value * above, above, alpha),
        )

    def _effective(self, witnesses: int, alpha: float) -> float:
        # An answer seen in few clusters says little about how it clusters, so assume the worst.
        effect = self.design_effect + max(self.size - self.design_effect, 0) / (1 + witnesses**2)
        freedom = max(self.n, self.clusters) - 1
        penalty = t_quantile(alpha, freedom) / t_quantile(alpha, self.clusters - 1)
        return self.n / effect * penalty**2
