"""One rater's cards and answers. All that a browser is told of a study is put together here."""

import math
import time
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from miscast.rating.cards import Card, Deck
from miscast.rating.choices import describe_question
from miscast.rating.links import Link
from miscast.store import Rater, Rating, Store
from miscast.study.file import Study
from miscast.study.questions import Question
from miscast.study.vocabulary import RATING_APP, UNCLEAR, ItemKind, RaterKind, Round

Json = dict[str, Any]
_Given = dict[tuple[Round, str, str], Rating]
"""By round, question and item."""

_BEHIND = 30


class Answer(BaseModel):
    """As the front end sends it, to the server or in a packet's file."""

    model_config = ConfigDict(frozen=True)

    item: str
    round: Round
    question: str
    version: str
    answer: str | None
    """None takes an answer back."""
    at: float = Field(allow_inf_nan=False)
    """When it was given, by the rater's clock."""


class Objection(StrEnum):
    """Why an answer cannot be kept."""

    REWORDED = "reworded"
    NOT_ASKED = "not asked"
    NOT_AN_ANSWER = "not an answer"


class Sheet:
    def __init__(self, study: Study, store: Store, deck: Deck, link: Link) -> None:
        self.link = link
        self.cards = deck.deal(link.rater, link.handle)
        self._store = store
        self._questions = {question.name: question for question in study.questions}
        rater = Rater(link.rater, RaterKind.PERSON, RATING_APP)
        with store.transaction():
            self._assignments = {q.name: store.ratings.assign(rater, q) for q in study.questions}
        self._by_handle: dict[str, list[Card]] = {}
        for card in self.cards:
            self._by_handle.setdefault(link.handle(card.item), []).append(card)

    def media(self, handle: str, part: str) -> str | None:
        """The stored name of an item's `media` or `source`, if one of this rater's cards shows it."""
        cards = self._by_handle.get(handle, ())
        return next(filter(None, ({"media": c.media, "source": c.source}.get(part) for c in cards)), None)

    def describe(self, ahead: int | None = None) -> Json:
        """Up to `ahead` unfinished cards, after a few finished ones to go back to; by default, all."""
        given = self._given()
        behind, waiting = self._divide(given)
        shown = self.cards if ahead is None else behind[-_BEHIND:] + waiting[:ahead]
        return {
            "id": self.link.id,
            "rater": self.link.rater,
            "questions": {name: describe_question(q) for name, q in self._questions.items()},
            "cards": [self._describe_card(card, given) for card in shown],
            "before": 0 if ahead is None else max(len(behind) - _BEHIND, 0),
            "total": len(self.cards),
        }

    def progress(self) -> str:
        if self.link.adjudicates and not self.cards:
            return "nothing to adjudicate. People have not tied, and judges have not disagreed."
        return f"{len(self._divide(self._given())[0]):,} of {len(self.cards):,} done."

    def save(self, answers: Iterable[Answer]) -> list[tuple[Answer, Objection]]:
        """Keep every answer that can be kept, and return the others."""
        with self._store.transaction():
            return [(answer, objection) for answer in answers if (objection := self._save(answer))]

    def newer(self, answers: Iterable[Answer]) -> list[Answer]:
        """Those that the store has no later answer to, so that an old file cannot undo a new one."""
        when = {
            (round, name, self.link.handle(item)): (rating.details or {}).get("given_at", time.time())
            for (round, name, item), rating in self._given().items()
        }
        return [a for a in answers if a.at >= when.get((a.round, a.question, a.item), -math.inf)]

    def _save(self, answer: Answer) -> Objection | None:
        question = self._questions.get(answer.question)
        if question is None or question.version != answer.version:
            return Objection.REWORDED
        cards = (card for card in self._by_handle.get(answer.item, ()) if card.round is answer.round)
        card = next((card for card in cards if any(q.name == question.name for q in card.questions)), None)
        if card is None:
            return Objection.NOT_ASKED
        assignment = self._assignments[question.name]
        if answer.answer is None:
            self._store.ratings.remove(assignment, card.item, card.round)
            return None
        value = _number(question, answer.answer)
        if value is None and answer.answer not in (*question.clear_answers, UNCLEAR):
            return Objection.NOT_AN_ANSWER
        label = answer.answer if value is None else None
        rating = Rating(card.item, label, value=value, details={"given_at": answer.at}, round=card.round)
        self._store.ratings.add(assignment, [rating])
        return None

    def _given(self) -> _Given:
        return {
            (round, name, item): rating
            for round in rounds(self.link)
            for name, assignment in self._assignments.items()
            for item, rating in self._store.ratings.of(assignment, round).items()
        }

    def _divide(self, given: _Given) -> tuple[list[Card], list[Card]]:
        """The finished cards, and the others."""
        finished: list[Card] = []
        waiting: list[Card] = []
        for card in self.cards:
            done = all((card.round, question.name, card.item) in given for question in card.questions)
            (finished if done else waiting).append(card)
        return finished, waiting

    def _describe_card(self, card: Card, given: _Given) -> Json:
        ratings = {q.name: given.get((card.round, q.name, card.item)) for q in card.questions}
        return {
            "item": self.link.handle(card.item),
            "round": card.round,
            "view": _view(card),
            "box": card.box,
            "text": card.text,
            "prompt": card.prompt,
            "questions": list(ratings),
            "answers": {name: r.answer or f"{r.value:.15g}" for name, r in ratings.items() if r},
        }


def rounds(link: Link) -> tuple[Round, ...]:
    return (Round.ADJUDICATION,) if link.adjudicates else (Round.PRACTICE, Round.MAIN)


def _view(card: Card) -> str:
    if card.kind is ItemKind.EDIT:
        return "pair" if card.source else "image"
    return str(card.kind)


def _number(question: Question, text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    low, high = question.range or (-math.inf, math.inf)
    return value if question.kind == "numeric" and math.isfinite(value) and low <= value <= high else None
