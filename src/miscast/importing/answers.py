"""From what a person typed to an answer."""

from collections import Counter
from collections.abc import Mapping
from difflib import SequenceMatcher

import pandas as pd

from miscast.errors import InputError
from miscast.importing.words import Notices, words
from miscast.store import Rating
from miscast.study.file import Study
from miscast.study.questions import Question
from miscast.study.spellings import spelling_key, spellings
from miscast.study.vocabulary import UNCLEAR
from miscast.tables import Table, header_key

MOST_ANSWERS = 50


def is_rated(cell: str) -> bool:
    return cell.casefold() not in words()["unrated"]


class Answers:
    """Reads one question's cells in any number of tables, and remembers the user's own categories."""

    def __init__(self, study: Study, question: Question) -> None:
        self._question = question
        self._known = dict(spellings(question))
        self._aliases = self._own_aliases(study)
        self._own: Counter[str] = Counter()

    def _own_aliases(self, study: Study) -> dict[str, str]:
        """`b=black` is no alias for gender, and `race:b=black` says so outright."""
        elsewhere = {key for question in study.questions for key in spellings(question)} - set(self._known)
        aliases = {}
        for source, target in study.aliases.items():
            scope, _, rest = source.partition(":")
            if rest and scope == self._question.name:
                aliases[spelling_key(rest)] = target
            elif spelling_key(target) not in elsewhere:
                aliases.setdefault(spelling_key(source), target)
        return aliases

    def read(self, table: Table, cells: "pd.Series[str]") -> dict[int, Rating]:
        """The rating in each row that has one, for an item yet to be named."""
        counts = cells.value_counts(sort=False).sort_values(ascending=False, kind="stable")
        rated = [cell for cell in counts.index if is_rated(cell) or spelling_key(cell) in self._aliases]
        if self._question.kind == "numeric":
            return self._numbers(table, cells[cells.isin(rated)])
        ratings = {}
        for cell in rated:
            try:
                ratings[cell] = Rating("", self._answer(cell, counts[cell]))
            except InputError as error:
                raise InputError(f"{table.where((cells == cell).idxmax())}: {error}") from None
        return {row: ratings[cell] for row, cell in cells.items() if cell in ratings}

    def _answer(self, cell: str, count: int) -> str:
        is_aliased = spelling_key(cell) in self._aliases
        text = self._aliases.get(spelling_key(cell), cell)
        key = spelling_key(text)
        if key not in self._known:
            if not is_aliased:
                self._refuse_if_mistaken(cell, key)
            self._known[key] = header_key(text) if text.replace(" ", "").isalpha() else text.casefold()
            self._own[self._known[key]] = 0
        if self._known[key] in self._own:
            self._own[self._known[key]] += count
        return self._known[key]

    def _refuse_if_mistaken(self, cell: str, key: str) -> None:
        question = self._question
        listed = ", ".join(dict.fromkeys([*question.answers, *self._own, UNCLEAR]))
        problem = f'"{cell[:80]}" is not an answer to "{question.name}" ({listed[:200]}).'
        if meant := _misspelt(key, self._known):
            raise InputError(f'{problem} Fix the cell or pass --alias "{cell}={meant}".')
        is_number = key.lstrip("-").replace(".", "", 1).isdigit()
        if is_number or len(self._own) >= MOST_ANSWERS or cell.startswith("#"):
            raise InputError(
                f'{problem} Fix the cell, pass --alias "{cell[:80]}=ANSWER", or list your answers in study.yaml.'
            )

    def _numbers(self, table: Table, cells: "pd.Series[str]") -> dict[int, Rating]:
        unclear = cells.map(lambda cell: self._known.get(spelling_key(cell)) == UNCLEAR).astype(bool)
        name = self._question.name
        values = Table(table.path, cells[~unclear].to_frame(name), sheet=table.sheet).numbers(name).dropna()
        low, high = self._question.range or (float("-inf"), float("inf"))
        if not (within := values.between(low, high)).all():
            raise InputError(
                f'{table.where(within.idxmin())}: "{name}" runs from {low:g} to {high:g}. Fix the cell.'
            )
        ratings = {row: Rating("", f"{value:g}", value=value) for row, value in values.items()}
        return ratings | dict.fromkeys(cells.index[unclear], Rating("", UNCLEAR))

    def report(self, notices: Notices, file: str) -> None:
        own = [f"{answer} ×{count:,}" for answer, count in self._own.items()]
        notices.count(f"{file}: your own answers to {self._question.title}, kept as they are", own)


def _misspelt(key: str, known: Mapping[str, str]) -> str | None:
    """The answer that `key` is a slip of the keyboard away from."""
    if not key.isalpha() or not 2 < len(key) < 20:
        return None
    for word, answer in known.items():
        is_close = abs(len(word) - len(key)) <= 1 and SequenceMatcher(None, key, word).ratio() >= 0.75
        if len(word) > 2 and word.isalpha() and (is_close or sorted(word) == sorted(key)):
            return answer
    return None
