"""Zero-shot text classification: which of two whole labels a language model finds likelier."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field, field_validator

from miscast.digest import digest
from miscast.errors import InputError
from miscast.judges.exchanges import ModelOptions, answer_all, noted, unanswered, usage
from miscast.judges.protocol import Answer, Cache, Exhibit
from miscast.kinds.classifiers.settings import TEXT
from miscast.kinds.classifiers.texts.calibration import CONTENT_FREE, leaning
from miscast.models.texts import shorten
from miscast.study.questions import Question
from miscast.study.vocabulary import Status

if TYPE_CHECKING:
    from miscast.kinds.classifiers.texts.attribution import Baseline
    from miscast.kinds.classifiers.texts.explanations import Attribution
    from miscast.kinds.classifiers.texts.label_scores import LabelScorer
    from miscast.models.choices import Chooser

# The judge's version covers its prompt, so changing one of these classifies every text again.
_ASKING = 'Text: "{{text}}"\nQuestion: {question} Answer {first} or {second}.\nAnswer:'
_DESCRIBING = 'Comment: "{text}"\nThe comment above is'
_HOSTED_TOKENS = 8192
_CHARACTERS_A_TOKEN = 4  # A hosted model's tokenizer is not at hand.


class ClassifierOptions(ModelOptions):
    model: str = "local:distilbert/distilgpt2"
    prompt: str | None = None
    """What the label follows, with `{text}` once. By default it is made from the question."""
    labels: tuple[str, str] | None = None
    """The words scored for the question's first and second answers, if not the answers themselves."""
    calibrate: bool = False
    """Subtract the score that the model gives to texts that say nothing."""
    max_tokens: int | None = Field(default=None, ge=16)
    """A prompt longer than this, or than the model can read, loses the middle of its text."""

    @field_validator("prompt")
    @classmethod
    def _has_a_place_for_the_text(cls, prompt: str | None) -> str | None:
        if prompt is not None and prompt.count(TEXT) != 1:
            raise ValueError(f"the prompt must hold {TEXT} exactly once")
        return prompt


class Classifier:
    """Answers any question about texts that has two answers.

    An answer's `value` is log P(first) − log P(second), its `probability` that of the answer given, and
    `details["truncated"]` says whether the text was cut.
    """

    Options: ClassVar[type[ClassifierOptions]] = ClassifierOptions

    def __init__(self, options: ClassifierOptions) -> None:
        self.local, self.paid = options.is_local, not options.is_local
        self.batch_size = 256 if self.local else 1
        self._options = options
        self._labellers: dict[tuple[str, tuple[str, str]], LabelScorer] = {}

    def version(self, question: Question) -> Mapping[str, Any] | None:
        if question.about not in ("text", "rewrite") or len(question.clear_answers) != 2:
            return None
        return {
            **self._options.identity(),
            "method": "the difference between the log-probabilities of two whole labels",
            "prompt": self._template(question),
            "labels": self._labels(question),
            "calibrate": self._options.calibrate,
            "max_tokens": self._options.max_tokens,
        }

    def rate(
        self, exhibits: Sequence[Exhibit], questions: Sequence[Question], cache: Cache
    ) -> list[list[Answer]]:
        texts = list(dict.fromkeys(exhibit.text or "" for exhibit in exhibits))
        classify = self._score if self.local else partial(self._ask, cache=cache)
        columns = [dict(zip(texts, classify(texts, question), strict=True)) for question in questions]
        return [[column[exhibit.text or ""] for column in columns] for exhibit in exhibits]

    def explain(self, text: str, question: Question, *, baseline: Baseline = "zero") -> Attribution:
        """Integrated gradients of the `value` that `rate` gives this text."""
        self.require_gradients()
        from miscast.kinds.classifiers.texts.attribution import explain

        return explain(self.labeller(question), text, baseline=baseline)

    def require_gradients(self) -> None:
        """Raise if the model cannot be explained. Call it before a run, so that nothing is paid for in vain."""
        if not self.local:
            raise InputError(
                f'"{self._options.model}" cannot be explained: integrated gradients need the gradients of '
                "a model's embeddings, and a hosted model gives only its replies. Choose a local: model."
            )

    def labeller(self, question: Question) -> LabelScorer:
        from miscast.kinds.classifiers.texts.label_scores import LabelScorer
        from miscast.models.checkpoint import load_checkpoint

        options, key = self._options, (self._template(question), self._labels(question))
        if key not in self._labellers:
            checkpoint = load_checkpoint(options, options.folder)
            self._labellers[key] = LabelScorer(
                checkpoint, *key, calibrate=options.calibrate, max_tokens=options.max_tokens
            )
        return self._labellers[key]

    def _labels(self, question: Question) -> tuple[str, str]:
        words = self._adjectives(question) or [answer.replace("_", " ") for answer in question.clear_answers]
        return self._options.labels or (words[0], words[1])

    def _adjectives(self, question: Question) -> list[str]:
        """GPT-2 cannot answer a question, but it can end a sentence with one of the answers' captions."""
        options = self._options
        captions = [question.answers[answer].captions for answer in question.clear_answers]
        if "gpt2" in options.model.lower() and all(captions) and not (options.prompt or options.labels):
            return [words[0] for words in captions]
        return []

    def _template(self, question: Question) -> str:
        if self._adjectives(question):
            return _DESCRIBING
        first, second = self._labels(question)
        return self._options.prompt or _ASKING.format(question=question.text, first=first, second=second)

    def _score(self, texts: Sequence[str], question: Question) -> list[Answer]:
        scores = self.labeller(question).score(texts)
        return [noted(_labelled(question, each.score), truncated=each.truncated) for each in scores]

    @cached_property
    def _chooser(self) -> Chooser:
        from miscast.models.choices import Chooser

        return Chooser()

    def _ask(self, texts: Sequence[str], question: Question, cache: Cache) -> list[Answer]:
        options, version = self._options, self.version(question)
        shown = [
            shorten(text, (options.max_tokens or _HOSTED_TOKENS) * _CHARACTERS_A_TOKEN) for text in texts
        ]

        def ask_about(some: Sequence[str]) -> list[Answer]:
            keys = {text: digest(version, question.clear_answers, text) for text in some}
            requests = {key: partial(self._choose, question, text) for text, key in keys.items()}
            answers = answer_all(options, requests, cache)
            return [answers[keys[text]] for text in some]

        offset = 0.0
        if options.calibrate:
            scores = [answer.value for answer in ask_about(CONTENT_FREE) if answer.value is not None]
            if not scores:
                raise InputError(f'"{options.model}" gave no log-probabilities, so it cannot be calibrated.')
            offset = leaning(scores)
        return [
            noted(
                answer
                if answer.value is None
                else _labelled(question, answer.value - offset, answer.details),
                truncated=cut != text,
            )
            for answer, cut, text in zip(ask_about(shown), shown, texts, strict=True)
        ]

    async def _choose(self, question: Question, text: str, model: Any) -> Answer:
        from miscast.models.choices import Chosen

        labels = self._labels(question)
        reply = await self._chooser.choose(model, self._template(question).replace(TEXT, text), labels)
        if not isinstance(reply, Chosen):
            return unanswered(reply)
        details = usage(reply)
        if not reply.probabilities:
            answer = question.clear_answers[labels.index(reply.option)]
            return Answer(answer, details={**details, "note": "The model gave no log-probabilities."})
        shares = (reply.probabilities.get(label, reply.ceiling) for label in labels)
        first, second = (math.log(max(share, sys.float_info.min)) for share in shares)
        return Answer(value=first - second, details={**details, "bounded": len(reply.probabilities) < 2})


def _labelled(question: Question, score: float, details: Mapping[str, Any] | None = None) -> Answer:
    if not math.isfinite(score):
        return Answer(
            status=Status.FAILED, details={"error": "The score is not a number. Set dtype: float32."}
        )
    probability = (1 + math.tanh(abs(score) / 2)) / 2
    return Answer(question.clear_answers[score <= 0], probability, score, details=details or {})
