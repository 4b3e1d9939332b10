"""A card is one screen: an item, as much of it as its questions need, and those questions."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

import pandas as pd

from miscast.analysis.evidence.observed import Observed
from miscast.errors import InputError
from miscast.io.images import Box
from miscast.rating.disputes import find_disputes, settled_by
from miscast.rating.samples import Draw, for_people, rateable, uniform
from miscast.study.arms import fill
from miscast.study.questions import Question
from miscast.study.vocabulary import ItemKind, Round

_BLOCK = 50


@dataclass(frozen=True, slots=True)
class Card:
    item: str
    round: Round
    questions: tuple[Question, ...]
    kind: ItemKind
    media: str | None
    source: str | None
    box: Box | None
    text: str | None
    prompt: str | None


class Deck:
    """The cards that raters share.

    They lie in blocks, which everybody takes in turn and shuffles for themselves. So each rater has an order
    of their own, and those who stop early have still rated mostly the same items.
    """

    def __init__(self, observed: Observed, excluded: Collection[str] = ()) -> None:
        self._observed = observed
        items = rateable(observed).drop(list(excluded), errors="ignore").astype(object)
        self._items = {row.Index: row for row in items.where(items.notna(), None).itertuples()}
        self._left_out = {question.name: observed.left_out(question) for question in observed.study.questions}
        self._blocks: list[list[list[Card]]] = []
        self._settled: dict[tuple[str, str], set[str]] = {}
        self._views: Callable[[str, bool], list[tuple[Question, ...]]] = cache(self._split_by_view)

    def add_practice(self, draws: Sequence[Draw], size: int) -> None:
        """From outside the sample where there are enough, so that no sampled item is seen twice."""
        place = {item: place for draw in draws for place, item in enumerate(draw.items)}
        order = sorted(
            self._items, key=lambda item: (item in place, -place.get(item, 0), uniform("practice", item))
        )
        self._blocks.append([self._cards(item, Round.PRACTICE) for item in order[:size]])

    def add_sample(self, draws: Sequence[Draw]) -> None:
        for start in range(0, max((len(draw.items) for draw in draws), default=0), _BLOCK):
            for draw in draws:
                block = [item for item in draw.items[start : start + _BLOCK] if item in self._items]
                self._blocks.append([self._cards(item, Round.MAIN) for item in block])

    def add_disputes(self) -> None:
        disputes = find_disputes(self._observed, pd.Index(list(self._items))) if self._items else {}
        self._blocks.append(
            [self._cards(item, Round.ADJUDICATION, names) for item, names in disputes.items()]
        )
        self._settled = settled_by(self._observed)

    def add_everything(self, round: Round) -> None:
        self._blocks.append([self._cards(item, round) for item in self._items])

    def deal(self, rater: str, shuffle: Callable[[str], str]) -> list[Card]:
        """This rater's cards in their order, less whatever another adjudicator has settled."""
        cards = [
            card
            for block in self._blocks
            for cards in sorted(filter(None, block), key=lambda cards: shuffle(cards[0].item))
            for card in cards
        ]
        if not self._settled:
            return cards
        narrowed = (replace(card, questions=self._open_to(rater, card)) for card in cards)
        return [card for card in narrowed if card.questions]

    def _open_to(self, rater: str, card: Card) -> tuple[Question, ...]:
        return tuple(q for q in card.questions if rater in self._settled.get((card.item, q.name), {rater}))

    def _cards(self, item: str, round: Round, only: Collection[str] | None = None) -> list[Card]:
        row, cards = self._items[item], []
        for asked in self._views(row.kind, row.source is not None):
            kept = (q for q in asked if item not in self._left_out[q.name])
            if questions := tuple(q for q in kept if only is None or q.name in only):
                shows_prompt, shows_source = _needs(questions[0])
                source = row.source if shows_source else None
                prompt = self._prompt(row.trial, row.kind, row.prompt) if shows_prompt else None
                cards.append(
                    Card(
                        item,
                        round,
                        questions,
                        ItemKind(row.kind),
                        row.media,
                        source,
                        row.box,
                        row.text,
                        prompt,
                    )
                )
        return cards

    def _split_by_view(self, kind: str, has_source: bool) -> list[tuple[Question, ...]]:
        """Questions that need less come first, so that the source and the prompt cannot sway their answers."""
        asked = [
            question
            for question in for_people(self._observed.study)
            if kind in question.item_kinds and (has_source or question.about != "edit")
        ]
        return [tuple(questions) for _, questions in groupby(sorted(asked, key=_needs), key=_needs)]

    def _prompt(self, trial: str, kind: str, sent: str | None) -> str | None:
        """Without the words that an arm added, which would give it away. A rewrite needs what was sent."""
        study = self._observed.study
        if not (study.arms and (study.prompt or study.prompts)) or kind == ItemKind.REWRITE:
            return sent
        factors = self._observed.factors.loc[trial]
        if study.prompt is None:
            return factors.get("prompt") or sent
        words = {factor: level for factor, level in factors.items() if level}
        for factor, levels in study.factors.items():
            for level in levels:
                if level.name == factors.get(factor) and level.text is not None:
                    words[factor] = level.text
        try:
            return fill(study.prompt, words)
        except InputError:  # The prompt has a slot that only the arm fills, or the trial was imported.
            return sent


def _needs(question: Question) -> tuple[bool, bool]:
    return question.shows_prompt, question.about == "edit"
