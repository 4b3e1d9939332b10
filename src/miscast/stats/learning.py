"""What people would answer for each item, learned from a judge's scores, images' features and some labels.

No item's prediction depends on its own label, so its errors on the labelled items are honest ones.
"""

from typing import NamedTuple

import numpy as np

from miscast.stats.results import Floats

_PENALTIES = np.array([[0.3], [1], [3], [10], [30], [300]])
_LEAST_DOUBT = 0.05
_LEAST_SQUARES = 0.1
"""Added to a model's sum of squares, so that one which has made no error yet is not infinitely likely."""


def cross_fitted(labels: Floats, scores: Floats | None = None, features: Floats | None = None) -> Floats:
    """Each item's chance of each answer, from the labels of all the other items.

    `labels` and the judge's `scores` have a row an item and a column an answer, and `labels` is NaN where there
    is none. The rows of `features` should have a mean square length near 1. Several ridge regressions, some of
    which ignore the judge, are averaged by how likely each makes the other items' labels.
    """
    checked, ones = ~np.isnan(labels).any(axis=1), np.ones((len(labels), 1))
    features = np.empty((len(labels), 0)) if features is None else features
    models = [(np.zeros(labels.shape), np.hstack([3 * ones, features]))]
    if scores is not None:
        inputs = np.hstack([ones, scores, features])
        doubt = np.sqrt(1 + _LEAST_DOUBT - (scores**2).sum(axis=1, keepdims=True))
        where_unsure = inputs * doubt / np.sqrt(np.mean(doubt**2))
        models += [(scores, inputs), (scores, where_unsure), (_normalised(scores**2), where_unsure)]
    fits = [_ridges(x[checked], (labels - start)[checked]) for start, x in models]

    likelihoods = np.array([fit.likelihoods for fit in fits])
    weights = np.exp(likelihoods - likelihoods.max(axis=(0, 1)))
    weights /= weights.sum(axis=(0, 1))
    predicted = np.zeros(labels.shape)
    for (start, x), fit, weight in zip(models, fits, weights[..., -1], strict=True):
        predicted += weight.sum() * start + x @ np.tensordot(weight, fit.slopes, 1)
    errors = np.einsum("mpi,mpia->ia", weights[..., :-1], [fit.errors for fit in fits])
    predicted[checked] = labels[checked] - errors
    return _normalised(predicted)


class _Ridges(NamedTuple):
    """Each array has an entry for each penalty."""

    slopes: Floats
    errors: Floats
    """Each row's, when it is left out."""
    likelihoods: Floats
    """The log marginal likelihood of the other rows, for each row left out in turn, and last that of all rows."""


def _ridges(x: Floats, y: Floats) -> _Ridges:
    spectrum, axes = np.linalg.eigh(x.T @ x)
    turned, shrunk = x @ axes, 1 / (spectrum + _PENALTIES)
    slopes = shrunk[..., None] * (turned.T @ y)
    residuals, free = y - turned @ slopes, 1 - shrunk @ (turned**2).T
    none = np.zeros((len(_PENALTIES), 1))
    squares = (residuals * y).sum(axis=(1, 2))[:, None] - np.hstack([(residuals**2).sum(axis=2) / free, none])
    volume = np.log1p(spectrum / _PENALTIES).sum(axis=1, keepdims=True) + np.hstack([np.log(free), none])
    rows = np.append(np.full(len(x), len(x) - 1), len(x))
    likelihoods = -(volume + rows * np.log(squares + _LEAST_SQUARES)) / 2
    return _Ridges(axes @ slopes, residuals / free[..., None], likelihoods)


def _normalised(table: Floats) -> Floats:
    table = np.maximum(table, 1e-9)
    return np.asarray(table / table.sum(axis=1, keepdims=True))


def principal_components(vectors: Floats, count: int = 64) -> Floats:
    """The `features` of these vectors: their places on their own main axes, without the axes themselves."""
    centred = vectors - vectors.mean(axis=0)
    places = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, : min(count, len(vectors))]
    return np.asarray(places / (np.sqrt((places**2).sum(axis=1).mean()) + 1e-6))
