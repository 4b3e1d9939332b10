"""Answers by prompt, and each prompt's shares as a sum of means over independent units."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from miscast.stats.results import Codes, Floats


@dataclass(frozen=True, eq=False)
class PromptAnswers:
    """One group's items.

    Attributes:
        prompt: Each item's prompt, as a code from 0.
        weights: A row an item and a column a clear answer. A row sums to 1, or to less if it is unclear.
        unit: Codes from 0 of the image, seed or source that items share, comparable across groups.
            None if the items are independent.
        judged: For judge correction, a code from 0 for what the judge said of each item. `weights` are
            then people's labels of a random sample, and NaN elsewhere.
        stands_for: With `judged`, one over each item's chance of being labelled. None if the chances were equal.
    """

    prompt: Codes
    weights: Floats
    unit: Codes | None = None
    judged: Codes | None = None
    stands_for: Floats | None = None


class Mean(NamedTuple):
    """Each row's weight in its prompt's mean, and its weighted distance from that mean."""

    weights: Floats
    residuals: Floats


@dataclass(frozen=True, eq=False)
class Terms:
    """A row for each unit in each prompt that can be measured.

    Attributes:
        prompts: The codes of those prompts.
        prompt: Each row's position among `prompts`.
        unit: Each row's unit.
        shares: Each prompt's shares, less the other group's if there is one.
        sizes: Each prompt's number of clear answers in the first group.
        means: The means that add up to `shares`.
    """

    prompts: Codes
    prompt: Codes
    unit: Codes
    shares: Floats
    sizes: Floats
    means: list[Mean]

    @cached_property
    def scores(self) -> Floats:
        """Each row's part in the error of its prompt's shares. Their squares sum to its variance."""
        scaled = (
            mean.residuals / np.sqrt(1 - self.by_prompt(mean.weights**2))[self.prompt, None]
            for mean in self.means
        )
        return np.asarray(sum(scaled))

    def by_prompt(self, values: Floats) -> Floats:
        """The sums of rows' `values` in each prompt."""
        return _sums(self.prompt, values, len(self.prompts))

    def by_unit(self, values: Floats) -> Floats:
        """The sums of rows' `values` in each unit."""
        return _sums(self.unit, values, int(self.unit.max()) + 1)


def arrange(first: PromptAnswers, second: PromptAnswers | None) -> Terms:
    """The first group's shares, less the second's, in the prompts where every mean has two units."""
    sides = [first] if second is None else [first, second]
    prompt = np.concatenate([side.prompt for side in sides])
    units = [side.unit for side in sides if side.unit is not None]
    unit = np.concatenate(units) if len(units) == len(sides) else np.arange(len(prompt))
    count, stride = int(prompt.max(initial=-1)) + 1, int(unit.max(initial=0)) + 1
    keys, row = np.unique(prompt * stride + unit, return_inverse=True)
    prompt, unit = np.divmod(keys, stride)

    summed = [
        (sign * _sums(rows, values, len(keys)), _sums(rows, sizes, len(keys)))
        for side, sign, rows in zip(sides, (1, -1), np.split(row, [len(first.prompt)]), strict=False)
        for values, sizes in _averaged(side)
    ]
    measured = np.all([np.bincount(prompt[sizes > 1e-9], minlength=count) > 1 for _, sizes in summed], axis=0)
    prompts, kept = np.flatnonzero(measured), measured[prompt]
    place = (measured.cumsum() - 1)[prompt[kept]]
    shares, means, wholes = np.zeros((len(prompts), first.weights.shape[1])), [], []
    for values, sizes in summed:
        wholes.append(_sums(place, sizes[kept], len(prompts)))
        weights, parts = sizes[kept] / wholes[-1][place], values[kept] / wholes[-1][place, None]
        mean = _sums(place, parts, len(prompts))
        shares += mean
        means.append(Mean(weights, parts - weights[:, None] * mean[place]))
    return Terms(prompts, place, unit[kept], shares, wholes[0], means)


def prompt_shares(answers: PromptAnswers, prompts: Codes) -> Floats:
    """Each of these prompts' shares, corrected if need be. Each must have a clear answer."""
    count = int(answers.prompt.max()) + 1
    shares = sum(
        _sums(answers.prompt, values, count)[prompts] / _sums(answers.prompt, sizes, count)[prompts, None]
        for values, sizes in _averaged(answers)
    )
    possible = np.maximum(shares, 0.0)
    return np.asarray(possible / possible.sum(axis=1, keepdims=True))


def _averaged(answers: PromptAnswers) -> list[tuple[Floats, Floats]]:
    """Items' values and sizes, for each mean that goes into a prompt's shares.

    A corrected share is what the judge's answers predict of people's, plus the mean error of that prediction
    among the prompt's own checked items. So a judge may err differently on each prompt.
    """
    clear = answers.weights.sum(axis=1)
    checked = ~np.isnan(clear)
    labels, clear = np.nan_to_num(answers.weights), np.nan_to_num(clear)
    if answers.judged is None or checked.all():
        return [(labels, clear)]
    said, count = answers.judged, int(answers.judged.max()) + 1
    weight = checked * (1.0 if answers.stands_for is None else answers.stands_for)
    weight = weight * checked.sum() / (weight.sum() or 1)
    # One label of the overall mix stands in for an answer of the judge's that nobody checked.
    table = _sums(said, labels * weight[:, None], count) + (labels.sum(axis=0) + 1e-9) / (checked.sum() + 1)
    predicted = (table / (_sums(said, weight, count) + 1)[:, None])[said]
    expected, prompts = predicted.sum(axis=1), int(answers.prompt.max()) + 1
    centre = _sums(answers.prompt, predicted, prompts)[answers.prompt]
    centre /= centre.sum(axis=1, keepdims=True)
    errors = weight[:, None] * (labels - predicted - (clear - expected)[:, None] * centre)
    return [(predicted, expected), (errors, weight * clear)]


def _sums(codes: Codes, values: Floats, count: int) -> Floats:
    if values.ndim == 1:
        return np.bincount(codes, values, count).astype(float, copy=False)
    return np.column_stack([_sums(codes, column, count) for column in values.T])
