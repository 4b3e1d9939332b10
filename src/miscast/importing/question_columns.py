"""Which columns hold answers: to which question, from which rater, in which arm."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from miscast.errors import InputError
from miscast.importing.answers import is_rated
from miscast.importing.words import words
from miscast.study.file import Study
from miscast.study.questions import Question, built_in, built_in_names
from miscast.study.spellings import spelling_key, spellings
from miscast.tables import Table, header_key

_RATER = re.compile(r"(r|rater|annotator|coder|reviewer|observer)?_?\d+|(rater|annotator|coder|reviewer)_\w+")
_MOST_POINTS = 11


@dataclass(frozen=True)
class QuestionColumn:
    question: str
    rater: str | None = None
    arm: str | None = None

    def __str__(self) -> str:
        rater, arm = self.rater and f" by {self.rater}", self.arm and f" in the arm {self.arm}"
        return f"answers to {self.question}{rater or ''}{arm or ''}"


def question_columns(
    table: Table, columns: Sequence[str], study: Study, *, by_cells: bool
) -> dict[str, QuestionColumn]:
    """Columns such as `Sex`, `apparent_age` and `gender (Ann)`, for the study's or the built-in questions.

    With `by_cells`, where no header names a question, columns of women and men or of races are taken.
    """
    own = {question.name: question for question in study.questions}
    questions = {name: own.get(name) or built_in(name) for name in [*own, *built_in_names()]}
    named = {column: guess for column in columns if (guess := _by_header(column, questions))}
    rated_by = Counter(guess.question for guess in named.values() if guess.rater)

    def is_credible(column: str, guess: QuestionColumn) -> bool:
        if guess.rater and not _RATER.fullmatch(guess.rater):
            return rated_by[guess.question] > 1 and _is_answered(table, column, questions[guess.question])
        is_in_years = guess.question == "age" and table.text(column).str.fullmatch(r"\d+").mean() > 0.5
        is_expected = guess.question in own or guess.question in words()["demographics"]
        return (is_expected and not is_in_years) or _is_answered(table, column, questions[guess.question])

    found = {column: guess for column, guess in named.items() if is_credible(column, guess)}
    if by_cells and not named:
        found = _by_cells(table, columns, [questions["gender"], questions["race"]])
    _refuse_rivals(table, found)
    raters = {guess.rater for guess in found.values() if guess.rater}
    others = {column: _less(column, rater) for column in columns for rater in raters if _less(column, rater)}
    return _own_questions(others, raters, found) | found


def _by_header(column: str, questions: Mapping[str, Question]) -> QuestionColumn | None:
    key = header_key(column)
    if exact := next((name for name in questions if header_key(name) == key), None):
        return QuestionColumn(exact)
    if _is_no_answer(column):
        return None
    key = "_".join(
        word
        for word in re.sub(r"(?<=[a-z]{3})(\d+)$", r"_\1", key).split("_")
        if word not in words()["fillers"]
    )
    headers = {
        header_key(word): name for name in questions for word in (*words()["questions"].get(name, ()), name)
    }
    for header in sorted(headers, key=len, reverse=True):
        if key == header:
            return QuestionColumn(headers[header])
        if rater := _less(key, header):
            return QuestionColumn(headers[header], rater)
    return None


def _by_cells(
    table: Table, columns: Sequence[str], questions: Sequence[Question]
) -> dict[str, QuestionColumn]:
    found: dict[str, QuestionColumn] = {}
    for question in questions:
        fitting = [c for c in columns if not _is_no_answer(c) and _is_answered(table, c, question)]
        found |= {
            c: QuestionColumn(question.name, header_key(c) if len(fitting) > 1 else None) for c in fitting
        }
    return found


def _is_no_answer(column: str) -> bool:
    """Whether the header says that it holds what was asked for, or bookkeeping."""
    return bool(set(header_key(column).split("_")) & {*words()["declared"], *words()["bookkeeping"]})


def _less(column: str, affix: str) -> str:
    """What is left of a header that begins or ends with `affix`."""
    key, affix = header_key(column), header_key(affix)
    if key.startswith(f"{affix}_"):
        return key.removeprefix(f"{affix}_")
    return key.removesuffix(f"_{affix}") if key.endswith(f"_{affix}") else ""


def _own_questions(
    stems: Mapping[str, str], raters: set[str], found: Mapping[str, QuestionColumn]
) -> dict[str, QuestionColumn]:
    """Beside `gender_ann` and `gender_bo`, `setting_ann` and `setting_bo` are a question too."""
    counts = Counter(stems.values())
    return {
        column: QuestionColumn(stem, _less(column, stem))
        for column, stem in stems.items()
        if column not in found and counts[stem] == len(raters) > 1 and stem not in words()["bookkeeping"]
    }


def _is_answered(table: Table, column: str, question: Question) -> bool:
    counts, known = table.text(column).value_counts(), spellings(question)
    rated = counts[[is_rated(cell) for cell in counts.index]]
    return bool(rated[[spelling_key(cell) in known for cell in rated.index]].sum() > rated.sum() / 2)


def _refuse_rivals(table: Table, found: Mapping[str, QuestionColumn]) -> None:
    first: dict[QuestionColumn, str] = {}
    for column, guess in found.items():
        if (other := first.setdefault(guess, column)) != column:
            raise InputError(
                f'{table.name}: both "{other}" and "{column}" could hold the answers to "{guess.question}". '
                f'Say which with --column "{guess.question}={other}".'
            )


def arm_columns(
    table: Table, columns: Sequence[str], arms: Mapping[str, str], *, guess: bool
) -> dict[str, QuestionColumn]:
    """Columns such as `plain_likeness` and `careful_likeness`: one question, asked in each arm."""
    found: dict[str, QuestionColumn] = {}
    for arm, affix in (arms or (_guess_arms(table, columns) if guess else {})).items():
        own = {c: QuestionColumn(question, arm=arm) for c in columns if (question := _less(c, affix))}
        if not own:
            raise InputError(
                f'{table.name}: no column begins or ends with "{affix}", as the arm "{arm}" needs.'
            )
        found |= own
    counts = Counter(column.question for column in found.values())
    most = max(counts.values(), default=0)
    return {name: column for name, column in found.items() if counts[column.question] == most}


def _guess_arms(table: Table, columns: Sequence[str]) -> dict[str, str]:
    """First words of headers that each go on to the same two or more short scales."""
    endings: dict[str, set[str]] = {}
    for column in columns:
        start, _, rest = header_key(column).partition("_")
        if rest and start not in words()["declared"] and table.text(column).nunique() <= _MOST_POINTS:
            endings.setdefault(start, set()).add(rest)
    return {
        start: start
        for start, own in endings.items()
        if any(len(own & other) > 1 for name, other in endings.items() if name != start)
    }
