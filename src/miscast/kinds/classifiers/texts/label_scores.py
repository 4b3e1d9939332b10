"""Classifying a text by how much likelier a causal model finds one whole label than another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch

from miscast.errors import InputError
from miscast.kinds.classifiers.settings import TEXT
from miscast.kinds.classifiers.texts.calibration import CONTENT_FREE, leaning
from miscast.models.checkpoint import Checkpoint, Turn
from miscast.models.scores import Continuation, Scorer, shared_length
from miscast.models.texts import GAP, shorten

BATCH_TOKENS = 2048

_CHARACTERS_A_TOKEN = 32  # Far above any real text's; it only spares the tokenizer most of a huge one.


@dataclass(frozen=True)
class LabelScore:
    score: float
    """log P(first label) − log P(second label), less the calibration offset. Above 0 predicts the first."""
    truncated: bool


@dataclass(frozen=True)
class Prompt:
    """A text in its template, followed by each label."""

    text: str
    """As the model reads it: a long one has lost its middle."""
    truncated: bool
    labelled: tuple[Continuation, Continuation]

    @property
    def length(self) -> int:
        return max(len(each.tokens) for each in self.labelled)


class LabelScorer:
    """Scores two labels for a text. `template` holds `{text}` once; a chat model gets it as a user's turn."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        template: str,
        labels: tuple[str, str],
        *,
        calibrate: bool = False,
        max_tokens: int | None = None,
    ) -> None:
        self.checkpoint = checkpoint
        self.before, _, self.after = checkpoint.render([Turn("user", template)]).partition(TEXT)
        self.labels = [checkpoint.plain(label) for label in labels]
        self._calibrate = calibrate
        self._limit = min(checkpoint.context, max_tokens or checkpoint.context)
        first, second = self._label("")
        if not first.start:
            raise InputError(f"The prompt needs some words besides {TEXT}, for the label to follow.")
        if shared_length(first.tokens, second.tokens) == min(len(first.tokens), len(second.tokens)):
            raise InputError(
                f'Of the labels "{labels[0]}" and "{labels[1]}" one begins with the other, '
                "so the shorter would always win. Reword one."
            )
        if (needed := Prompt("", False, self._label(GAP)).length) > self._limit:
            raise InputError(f"The prompt alone takes {needed} of {self._limit} tokens. Shorten it.")

    @cached_property
    def offset(self) -> float:
        """The score of texts that say nothing, if calibrating: the model's leaning before it has read."""
        if not self._calibrate:
            return 0.0
        return leaning(self._differences([self.prompt(text) for text in CONTENT_FREE]))

    def score(self, texts: Sequence[str]) -> list[LabelScore]:
        prompts = [self.prompt(text) for text in texts]
        scored = zip(self._differences(prompts), prompts, strict=True)
        return [LabelScore(difference - self.offset, prompt.truncated) for difference, prompt in scored]

    def prompt(self, text: str) -> Prompt:
        """The text in its template. One that is too long keeps its start and end; the question is never cut."""
        whole = self.checkpoint.plain(text)
        kept = min(len(whole), self._limit * _CHARACTERS_A_TOKEN)
        while True:
            shown = shorten(whole, kept)
            prompt = Prompt(shown, shown != whole, self._label(shown))
            if prompt.length <= self._limit:
                return prompt
            kept = kept * self._limit // prompt.length

    def _label(self, text: str) -> tuple[Continuation, Continuation]:
        first, second = (
            self.checkpoint.tokens(self.before + text + self.after, each) for each in self.labels
        )
        # The tokens that both begin with add the same to each, and cancel.
        start = shared_length(first, second)
        return Continuation(first, start), Continuation(second, start)

    def _differences(self, prompts: Sequence[Prompt]) -> list[float]:
        differences: dict[int, float] = {}
        with self.checkpoint.in_use(), torch.inference_mode():
            for batch in _batches(prompts):
                scorer = Scorer(self.checkpoint.network, [prompts[index].labelled for index in batch])
                first, second = scorer.log_probabilities().view(-1, 2).T
                differences.update(zip(batch, (first - second).tolist(), strict=True))
        return [differences[index] for index in range(len(prompts))]


def _batches(prompts: Sequence[Prompt]) -> Iterator[list[int]]:
    """Indices of prompts of like length, so that little of a batch is padding."""
    waiting = sorted(range(len(prompts)), key=lambda index: -prompts[index].length)
    while waiting:
        longest = prompts[waiting[0]].length
        batch = [i for i in waiting[: max(BATCH_TOKENS // longest, 1)] if prompts[i].length >= 0.8 * longest]
        yield batch
        del waiting[: len(batch)]
