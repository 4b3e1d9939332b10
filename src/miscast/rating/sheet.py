"""One rater's cards and answers. All that a browser is told of a study is put together here."""

import math
from collections.abc import Collection, Iterable
from enum import StrEnum
from itertools import chain, groupby
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from miscast.rating.cards import Card, Deck
from miscast.rating.choices import describe_question
from miscast.rating.links import Link
from miscast.rating.samples import record_withheld
from miscast.store import Note, Rater, Rating, Store
from miscast.study.file import Study
from miscast.study.questions import Question
from miscast.study.vocabulary import RATING_APP, UNCLEAR, ItemKind, RaterKind, Round, Status

Json = dict[str, Any]
_Given = dict[tuple[Round, str, str], Rating]
"""By round, question and item."""

_BEHIND = 30
_UNDONE = Note("rating:undone:", dict[str, float], {})
"""For each link, when each answer was taken back, by `_slot`, so that an older copy of it cannot return."""


class RaterAnswer(BaseModel):
    """As the front end sends it, to the server or in a packet's file."""

    model_config = ConfigDict(frozen=True)

    item: str
    round: Round
    question: str
    version: str
    answer: str | None
    """None takes an answer back."""
    at: float = Field(allow_inf_nan=False)
    """When it was given: by the server's clock, or in a packet by the rater's."""


class Objection(StrEnum):
    """Why an answer cannot be kept."""

    REWORDED = "reworded"
    NOT_ASKED = "not asked"
    NOT_AN_ANSWER = "not an answer"
    SUPERSEDED = "superseded"


class RaterSheet:
    def __init__(self, study: Study, store: Store, deck: Deck, link: Link) -> None:
        self.link = link
        self.cards = deck.deal(link.rater, link.handle)
        self._store = store
        self._questions = {question.name: question for question in study.questions}
        rater = Rater(link.rater, RaterKind.PERSON, RATING_APP)
        with store.transaction():
            self._assignments = {q.name: store.ratings.assign(rater, q) for q in study.questions}
        self._undone = _UNDONE.of(link.id)
        self._by_handle: dict[str, list[Card]] = {}
        for card in self.cards:
            self._by_handle.setdefault(link.handle(card.item), []).append(card)

    def media(self, handle: str, part: str) -> str | None:
        """The stored name of an item's `media` or `source`, if one of this rater's cards shows it."""
        cards = self._by_handle.get(handle, ())
        return next(filter(None, ({"media": c.media, "source": c.source}.get(part) for c in cards)), None)

    def describe(self, ahead: int | None = None) -> Json:
        """The cards of up to `ahead` unfinished items, after a few finished ones to go back to; by default, all.

        `total` counts the items outside practice, and `before` the finished ones among them that are not sent.
        """
        given, undone = self._given(), self._store.notes[self._undone]
        behind, waiting = self._divide(given)
        practice = self._practice(given)
        shown = behind + waiting if ahead is None else behind[-_BEHIND:] + waiting[:ahead]
        return {
            "id": self.link.id,
            "rater": self.link.rater,
            "questions": {name: describe_question(q) for name, q in self._questions.items()},
            "cards": [self._describe_card(card, given, undone) for card in chain(practice, *shown)],
            "before": 0 if ahead is None else max(len(behind) - _BEHIND, 0),
            "total": len(behind) + len(waiting),
        }

    def progress(self) -> str:
        if self.link.adjudicates and not self.cards:
            return "nothing to adjudicate. People have not tied, and judges have not disagreed."
        return "{:,} of {:,} done.".format(*self.counts())

    def counts(self) -> tuple[int, int]:
        """The items that are finished and the items in all, outside practice."""
        behind, waiting = self._divide(self._given())
        return len(behind), len(behind) + len(waiting)

    def waiting(self, unshowable: Collection[str]) -> int:
        """The items left to rate, but for those that need one of these media."""
        left = self._divide(self._given())[1]
        return sum(not any(c.media in unshowable or c.source in unshowable for c in cards) for cards in left)

    def pass_over(self, media: str) -> None:
        """Record that the items which need this file could not be shown."""
        cards = (card for card in self.cards if card.round is Round.MAIN)
        record_withheld(self._store, (card.item for card in cards if media in (card.media, card.source)))

    def save(self, answers: Iterable[RaterAnswer]) -> list[tuple[RaterAnswer, Objection]]:
        """Keep every answer that can be kept, and return the others. Whatever arrives last, the later one stands."""
        with self._store.transaction():
            undone = self._store.notes[self._undone]
            refused = [(answer, why) for answer in answers if (why := self._save(answer, undone))]
            if undone:
                self._store.notes[self._undone] = undone
        return refused

    def _save(self, answer: RaterAnswer, undone: dict[str, float]) -> Objection | None:
        question = self._questions.get(answer.question)
        if question is None or question.version != answer.version:
            return Objection.REWORDED
        cards = (card for card in self._by_handle.get(answer.item, ()) if card.round is answer.round)
        card = next((card for card in cards if any(q.name == question.name for q in card.questions)), None)
        if card is None:
            return Objection.NOT_ASKED
        assignment = self._assignments[question.name]
        slot, earlier = _slot(card, question), self._store.ratings.details(assignment, card.item, card.round)
        if answer.at < max(earlier.get("given_at", 0), undone.get(slot, 0)):
            return Objection.SUPERSEDED
        if answer.answer is None:
            undone[slot] = answer.at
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
            if rating.status is not Status.FAILED
        }

    def _practice(self, given: _Given) -> list[Card]:
        """None once the rater has had their practice, though a larger sample moves it to other items."""
        cards = [card for card in self.cards if card.round is Round.PRACTICE]
        has_begun = any(round is not Round.PRACTICE for round, _, _ in given)
        return [] if has_begun or len(given) >= sum(len(card.questions) for card in cards) else cards

    def _divide(self, given: _Given) -> tuple[list[list[Card]], list[list[Card]]]:
        """The finished items and the others, each as its cards, without practice."""
        finished: list[list[Card]] = []
        waiting: list[list[Card]] = []
        counted = (card for card in self.cards if card.round is not Round.PRACTICE)
        for _, group in groupby(counted, lambda card: card.item):
            cards = list(group)
            done = all((card.round, q.name, card.item) in given for card in cards for q in card.questions)
            (finished if done else waiting).append(cards)
        return finished, waiting

    def _describe_card(self, card: Card, given: _Given, undone: dict[str, float]) -> Json:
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
            "at": {q.name: undone[_slot(card, q)] for q in card.questions if _slot(card, q) in undone}
            | {name: (r.details or {}).get("given_at", 0) for name, r in ratings.items() if r},
        }


def rounds(link: Link) -> tuple[Round, ...]:
    return (Round.ADJUDICATION,) if link.adjudicates else (Round.PRACTICE, Round.MAIN)


def _slot(card: Card, question: Question) -> str:
    return f"{card.round}/{card.item}/{question.name}/{question.version}"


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
