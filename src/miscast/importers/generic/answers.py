"""From what a rater wrote to an answer. A built-in question takes only the words of its codebook."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches

import pandas as pd

from miscast.errors import InputError
from miscast.importers.ambiguity import ambiguous, quoted
from miscast.importers.words import Notices, words
from miscast.io.tables import Table, header_key
from miscast.store import Rating
from miscast.study.file import Study
from miscast.study.questions import Question
from miscast.study.spellings import spelling_key, spellings
from miscast.study.vocabulary import UNCLEAR


def is_rated(cell: str) -> bool:
    """False for an empty cell, and for one that only reports an error."""
    return cell.casefold() not in words()["unrated"] and not re.match(words()["failure"], cell, re.IGNORECASE)


def codebook(question: Question) -> dict[str, str]:
    """The answer that each `spelling_key` stands for, with the known answers that the question does not list."""
    extra = {UNCLEAR: words()["nobody"]} | words()["further"].get(question.name.removeprefix("rewrite_"), {})
    further = {spelling_key(word): answer for answer, spelt in extra.items() for word in (answer, *spelt)}
    return further | dict(spellings(question))


def aliases_for(name: str, aliases: Mapping[str, str]) -> dict[str, str]:
    """By `spelling_key`: the aliases for any question, overridden by those written `name:FROM`."""
    own = {source.partition(":")[2]: to for source, to in aliases.items() if source.startswith(f"{name}:")}
    return {spelling_key(source): to for source, to in (*aliases.items(), *own.items())}


def read_answers(
    study: Study, question: Question, table: Table, cells: "pd.Series[str]", notices: Notices
) -> dict[int, Rating]:
    """The rating in each row that has one, for an item yet to be named. Unusual cells are counted in `notices`."""
    known, is_numeric = codebook(question), question.kind == "numeric"
    answers: dict[str, str | None] = {}
    elsewhere = {key for other in study.questions for key in spellings(other)} - set(known)
    fitting = {a: b for a, b in study.aliases.items() if ":" in a or spelling_key(b) not in elsewhere}
    aliases = aliases_for(question.name, fitting)  # `b=black` is no alias for gender.
    noted: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in Counter(cells.tolist()).most_common():
        text = aliases.get(spelling_key(cell), cell)
        answer = known.get(spelling_key(text))
        if not is_rated(text) or (not answer and spelling_key(text) in words()["failed"]):
            if cell.casefold() not in words()["unrated"]:
                noted["not rated"][cell] += count
            continue
        if is_numeric:
            answer = UNCLEAR if answer == UNCLEAR else text
        elif not answer and spelling_key(cell) in aliases:
            answer = header_key(text) if text.replace(" ", "").isalpha() else text.casefold()
        elif not answer and question.needs_person and re.fullmatch(r"\D+\d", cell):
            answer = cell[:-1].lower() if cell[:-1].lower() in question.answers else None  # `man2`
            noted["read without their numbers"][cell] += count
        if answer and not is_numeric and answer not in (*question.answers, *question.bands, UNCLEAR):
            noted["further answers, kept apart"][answer] += count
        answers[cell] = answer
    for what, counts in noted.items():
        listed = (f"{cell[:40]} ×{count:,}" for cell, count in sorted(counts.items()))
        notices.count(f"{table.name}, {question.title}: {what}", listed)
    for row, cell in cells[cells.isin([cell for cell in answers if answers[cell] is None])].items():
        notices.unknown.setdefault((question.name, cell), row)
    if is_numeric:
        return _numbers(question, table, cells.map(answers).dropna().astype("str"))
    ratings = {cell: Rating("", answer) for cell, answer in answers.items()}
    return {row: ratings[cell] for row, cell in cells.items() if cell in ratings}


def question_back(study: Study, table: Table, strange: Mapping[tuple[str, str], object]) -> InputError:
    """The error that lists the unknown words, each with the `--alias` flags that would settle it."""
    (name, cell), *more = listed = list(strange)[:50]
    known, answers = codebook(study.question(name)), [*study.question(name).clear_answers, UNCLEAR]
    near = [known[key] for key in get_close_matches(spelling_key(cell), known, 1, 0.75)]
    meanings = {answer: answer for answer in ([UNCLEAR] if more else [*near, *answers])}
    meanings |= {"an answer of its own": "", "that nobody rated the item": "NA"}
    it = "Each" if more else "It"
    readings = {f"{it} means {m}": {f"{q}:{c}": to or c for q, c in listed} for m, to in meanings.items()}
    cause = f'"{cell[:80]}" is not an answer to "{name}" ({", ".join(answers)[:200]}).'
    cause += f" Nor is {quoted(c[:80] for _, c in more)}. Any flag may name an answer." if more else ""
    return ambiguous(table, cause, readings, row=strange[name, cell])


def _numbers(question: Question, table: Table, cells: "pd.Series[str]") -> dict[int, Rating]:
    name, (low, high) = question.name, question.range or (float("-inf"), float("inf"))
    values = replace(table, frame=cells[cells != UNCLEAR].to_frame(name)).numbers(name).dropna()
    if not (within := values.between(low, high)).all():
        where = table.where(within.idxmin())
        raise InputError(f'{where}: "{name}" runs from {low:g} to {high:g}. Fix the cell.')
    ratings = {row: Rating("", f"{value:g}", value=value) for row, value in values.items()}
    return ratings | dict.fromkeys(cells.index[cells == UNCLEAR], Rating("", UNCLEAR))
