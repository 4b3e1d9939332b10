"""Simulated groups of items whose true shares are known, in every design that the statistics serve."""

from dataclasses import dataclass, fields

import numpy as np
from scipy import special

from miscast.stats import Observations, Predicted
from miscast.stats.learning import cross_fitted


@dataclass(frozen=True)
class Design:
    """Each item has a latent normal score, and has the answer if that falls below a threshold.

    `units` clusters hold `size` items each (on average, if `unequal`), whose scores correlate by `icc`.
    With `link`, the groups share clusters and seeds, and matching scores correlate by that much.
    A share `lost` of the items is dropped and a share `unclear` has no clear answer. With `judge`
    (sensitivity, specificity), people rate only `labels` items: `together`, the same seeds in every group.
    """

    units: int
    size: int = 1
    unequal: bool = False
    icc: float = 0.0
    link: float = 0.0
    lost: float = 0.0
    unclear: float = 0.0
    judge: tuple[float, float] | None = None
    labels: int = 0
    together: bool = False

    def __str__(self):
        chosen = (f for f in fields(self) if getattr(self, f.name) != f.default)
        return " ".join(f"{f.name}={getattr(self, f.name)}" for f in chosen)

    def scores(self, rng, groups):
        """For each group: its items' standard normal scores, cluster codes and pair codes."""
        sizes = rng.geometric(1 / self.size, self.units) if self.unequal else self.size
        cluster = np.repeat(np.arange(self.units), sizes)

        def latent():
            of_cluster, of_item = rng.standard_normal(self.units), rng.standard_normal(len(cluster))
            return self.icc**0.5 * of_cluster[cluster] + (1 - self.icc) ** 0.5 * of_item

        common = self.link**0.5 * latent() if self.link else 0
        for group in range(groups):
            score = common + (1 - self.link) ** 0.5 * latent()
            kept = np.flatnonzero(rng.random(len(cluster)) >= self.lost)
            codes = cluster[kept] + (0 if self.link else group * self.units)
            yield score[kept], codes if self.size > 1 else None, kept if self.link else None

    def draw(self, rng, *shares):
        """One group for each share: what the analysis sees, and what people would say of every item."""
        seen, whole, order = [], [], None
        for share, (score, cluster, pair) in zip(shares, self.scores(rng, len(shares)), strict=True):
            clear = (rng.random(len(score)) >= self.unclear) * 1.0
            positive = (score < special.ndtri(share)) * clear
            whole.append(Observations(positive, clear, cluster, pair))
            if order is None or not self.together:
                order = rng.permutation(len(score))
            seen.append(self.judged(rng, whole[-1], order) if self.judge else whole[-1])
        return seen, whole

    def judged(self, rng, obs, order):
        """A judge's answers to every item, and people's to the first `labels` in `order`."""
        sensitivity, specificity = self.judge
        said = (rng.random(len(obs)) < np.where(obs.positive, sensitivity, 1 - specificity)) * 1
        if self.unclear:
            # It misses a third of the unclear items, and gives up on positives more than on others.
            gives_up = np.where(obs.clear, np.where(obs.positive, 0.1, 0.02), 0.67)
            said[rng.random(len(obs)) < gives_up] = 2
        hidden = np.zeros(len(obs))
        hidden[order[self.labels :]] = np.nan
        labels = np.column_stack([obs.clear - obs.positive, obs.positive, 1 - obs.clear]) + hidden[:, None]
        return corrected(labels, np.eye(3)[said], obs.cluster, obs.pair)[1]

    def categories(self, rng, shares):
        """One group's observations for each of several exclusive answers; the judge errs at random."""
        ((score, cluster, _),) = self.scores(rng, 1)
        answer = np.searchsorted(np.cumsum(shares)[:-1], special.ndtr(score))
        columns = np.eye(len(shares) + 1)
        if not self.judge:
            return [Observations(answer == k, np.ones(len(score)), cluster) for k in range(len(shares))]
        right = rng.random(len(score)) < self.judge[0]
        said, labels = np.where(right, answer, rng.integers(len(shares), size=len(score))), columns[answer]
        labels[rng.permutation(len(score))[self.labels :]] = np.nan
        return corrected(labels, columns[said], cluster)


def corrected(labels, scores, cluster=None, pair=None, features=None):
    """Each clear answer's observations, from an even sample. The tables' last column is "unclear"."""
    predicted, weight = cross_fitted(labels, scores, features), np.full(len(labels), 2.0)
    clear = labels[:, :-1].sum(axis=1)
    return [
        Observations(
            labels[:, k], clear, cluster, pair, Predicted(predicted[:, k], 1 - predicted[:, -1], weight)
        )
        for k in range(labels.shape[1] - 1)
    ]
