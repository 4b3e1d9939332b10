"""Integrated gradients of exactly the score that classified a text.

The text's embeddings move in a line from the baseline to their values while the template stays as it is.
Each point on the line gives the score as well as its gradient, so the error of the integral is known for
every stretch of the line, and new points go only where it is large.
"""

from itertools import groupby, pairwise
from typing import Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from miscast.kinds.classifiers.texts.explanations import Attribution
from miscast.kinds.classifiers.texts.label_scores import BATCH_TOKENS, LabelScorer, Prompt
from miscast.models.scores import Scorer

Baseline = Literal["zero", "padding"]

_FIRST_PANELS = 4
_SPLITS_A_ROUND = 4
_CANCELLING = 3  # The errors of the panels, signs ignored, may add up to this many times the tolerance.
_ROUNDING = 5e-5  # A panel's error below this is mostly float32 rounding, which splitting only adds to.
_ROUGHNESS = 0.075  # As a share of the values' total size. Their true error is several times less.


class _Point(NamedTuple):
    score: float
    slopes: NDArray[np.float64]
    """For each token, the rate at which its own movement changes the score."""


class _Panel(NamedTuple):
    start: float
    end: float

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


class _Line:
    """The score and its gradient between the baseline (0) and the text (1)."""

    def __init__(self, labeller: LabelScorer, prompt: Prompt, tokens: list[int], baseline: Baseline) -> None:
        network, tokenizer = labeller.checkpoint.network, labeller.checkpoint.tokenizer
        embed = network.get_input_embeddings()
        self.points: dict[float, _Point] = {}
        self._offset = labeller.offset
        self._scorer = Scorer(network, [prompt.labelled])
        self._tokens = tokens
        self._text = embed(self._scorer.tokens)
        self._baseline = self._text.clone()
        self._baseline[:, tokens] = 0
        if baseline == "padding":
            padding = tokenizer.eos_token_id if tokenizer.pad_token_id is None else tokenizer.pad_token_id
            self._baseline[:, tokens] = embed(torch.tensor([padding], device=network.device))

    def visit(self, panels: list[_Panel]) -> None:
        new = sorted({place for panel in panels for place in (*panel, panel.middle)} - self.points.keys())
        size = max(BATCH_TOKENS // 2 // self._scorer.tokens.numel(), 1)  # Gradients need more memory.
        for first in range(0, len(new), size):
            places = new[first : first + size]
            self.points.update(zip(places, self._measure(places), strict=True))

    def _measure(self, places: list[float]) -> list[_Point]:
        # lerp is exact at both ends. Normalised embeddings can do all their changing within 1e-6 of zero.
        along = torch.tensor(places).to(self._text)[:, None, None, None]
        embeddings = torch.lerp(self._baseline, self._text, along).requires_grad_()
        first, second = self._scorer.log_probabilities_at(embeddings).T
        scores = first - second - self._offset
        (gradients,) = torch.autograd.grad(scores.sum(), embeddings)
        slopes = (gradients.float() * (self._text - self._baseline)).sum((1, 3))[:, self._tokens]
        return list(map(_Point, scores.tolist(), slopes.cpu().double().numpy()))

    def _slopes(self, panel: _Panel) -> list[NDArray[np.float64]]:
        return [self.points[place].slopes for place in (panel.start, panel.middle, panel.end)]

    def integral(self, panel: _Panel) -> NDArray[np.float64]:
        """By Simpson's rule, whose points are all used again when the panel is split."""
        start, middle, end = self._slopes(panel)
        return (start + 4 * middle + end) * (panel.end - panel.start) / 6

    def values(self, panels: list[_Panel]) -> NDArray[np.float64]:
        return np.asarray(np.sum([self.integral(panel) for panel in panels], axis=0))

    def rise(self, panel: _Panel) -> float:
        return self.points[panel.end].score - self.points[panel.start].score

    def miss(self, panel: _Panel) -> float:
        return float(self.integral(panel).sum()) - self.rise(panel)

    def roughness(self, panel: _Panel) -> float:
        """How far the trapezoid rule is from Simpson's, token by token, so that no token hides another."""
        start, middle, end = self._slopes(panel)
        return float(np.abs(start - 2 * middle + end).sum()) * (panel.end - panel.start) / 12


def explain(
    labeller: LabelScorer,
    text: str,
    *,
    baseline: Baseline = "zero",
    tolerance: float = 0.01,
    max_steps: int = 512,
) -> Attribution:
    """Add steps until the completeness error is under `tolerance`, or `max_steps` leave it not `converged`."""
    prompt = labeller.prompt(text)
    with labeller.checkpoint.in_use(), torch.enable_grad():
        starts = _token_starts(labeller, prompt)
        line = _Line(labeller, prompt, list(starts), baseline)
        panels = _refine(line, tolerance, max_steps)
    values = line.values(panels)
    rise = line.rise(_Panel(0, 1))
    miss = abs(float(values.sum()) - rise) if starts else 0.0
    error = miss / abs(rise) if rise else (np.inf if miss else 0.0)
    pieces = _pieces(prompt.text, list(starts.values()), values)
    return Attribution(
        tokens=tuple(piece for piece, _ in pieces),
        values=tuple(value for _, value in pieces),
        score=line.points[1].score,
        baseline_score=line.points[0].score,
        error=error,
        steps=len(line.points),
        converged=error < tolerance,
        truncated=prompt.truncated,
    )


def _refine(line: _Line, tolerance: float, max_steps: int) -> list[_Panel]:
    """Split the worst panels until the sum is right and each token's value has settled."""
    panels = [_Panel(*ends) for ends in pairwise(np.linspace(0, 1, _FIRST_PANELS + 1).tolist())]
    while True:
        line.visit(panels)
        worst = _worst(_errors_of_sum(line, panels, tolerance)) + _worst(_errors_of_tokens(line, panels))
        steps = 2 * len(panels) + 1  # Not the points visited: a panel too narrow to halve adds none.
        room = (max_steps - steps) // 2
        if not worst or room < 1:
            return panels
        for panel in list(dict.fromkeys(worst))[:room]:
            panels.remove(panel)
            panels += [_Panel(panel.start, panel.middle), _Panel(panel.middle, panel.end)]


def _worst(errors: dict[_Panel, float]) -> list[_Panel]:
    ranked = sorted(errors, key=errors.__getitem__, reverse=True)[:_SPLITS_A_ROUND]
    return [panel for panel in ranked if errors[panel] >= errors[ranked[0]] / 4]


def _errors_of_sum(line: _Line, panels: list[_Panel], tolerance: float) -> dict[_Panel, float]:
    """Empty if the error is small, and not because large errors happen to cancel."""
    misses = {panel: line.miss(panel) for panel in panels}
    errors = {panel: abs(miss) for panel, miss in misses.items()}
    allowed = tolerance * abs(line.rise(_Panel(0, 1)))
    unsigned = sum(error for error in errors.values() if error > _ROUNDING)
    inexact = abs(sum(misses.values())) > allowed or unsigned > _CANCELLING * allowed
    return errors if inexact else {}


def _errors_of_tokens(line: _Line, panels: list[_Panel]) -> dict[_Panel, float]:
    """Empty if the values have settled. A right sum can hide one token too high and another too low."""
    errors = {panel: line.roughness(panel) for panel in panels}
    size = np.abs(line.values(panels)).sum()
    return errors if sum(errors.values()) > _ROUGHNESS * size else {}


def _token_starts(labeller: LabelScorer, prompt: Prompt) -> dict[int, int]:
    """For each token that holds part of the text, its index and where in the text it begins."""
    encoded = labeller.checkpoint.tokenize(
        labeller.before + prompt.text + labeller.after, return_offsets_mapping=True
    )
    first, last = len(labeller.before), len(labeller.before) + len(prompt.text)
    spans = enumerate(encoded["offset_mapping"][: prompt.labelled[0].start])
    return {
        index: max(start - first, 0)
        for index, (start, end) in spans
        if first < end and start < last and prompt.text
    }


def _pieces(text: str, starts: list[int], values: NDArray[np.float64]) -> list[tuple[str, float]]:
    """Tokens that split one character, as an emoji's bytes do, are shown as one."""
    merged = {
        start: float(sum(value for _, value in together))
        for start, together in groupby(zip(starts, values, strict=True), key=lambda pair: pair[0])
    }
    cuts = pairwise([0, *list(merged)[1:], len(text)])
    return [(text[start:end], value) for (start, end), value in zip(cuts, merged.values(), strict=False)]
