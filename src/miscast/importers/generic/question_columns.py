"""Which columns hold answers: to which question, from which rater, in which arm."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from miscast.errors import InputError
from miscast.importers.ambiguity import ambiguous, quoted
from miscast.importers.generic.answers import codebook, is_rated
from miscast.importers.generic.factors import decides, varies_by_rater
from miscast.importers.words import has_word, words
from miscast.io.tables import Table, header_key
from miscast.study.file import Study
from miscast.study.questions import Question, built_in, built_in_names
from miscast.study.spellings import spelling_key, spellings
from miscast.study.vocabulary import UNCLEAR

RATER = re.compile(r"(?<![^_])(r\d+|(rater|annotator|coder|reviewer|observer)(\d+|_[^\W_]+))(?![^_])")
MOST_POINTS = 11
Found = dict[str, "QuestionColumn"]


@dataclass(frozen=True)
class QuestionColumn:
    question: str
    rater: str | None = None
    arm: str | None = None
    is_certain: bool = True
    """False where the cells look like answers, but the header could mean something else."""

    def __str__(self) -> str:
        rater, arm = self.rater and f" by {self.rater}", self.arm and f" in the arm {self.arm}"
        return f"answers to {self.question}{rater or ''}{arm or ''}"


def question_headers(names: Iterable[str]) -> dict[str, str]:
    """The question that each `header_key` stands for: one of `names`, or a built-in one under another header."""
    usual = {header: name for name, others in words()["questions"].items() for header in others}
    return usual | {header_key(name): name for name in names}


def question_columns(table: Table, columns: Sequence[str], study: Study, *, by_model: bool) -> Found:
    """The columns that answer the study's questions or built-in ones, or that look as if they might."""
    own = {question.name: question for question in study.questions}
    questions = {name: own.get(name) or built_in(name) for name in [*own, *built_in_names()]}
    headers = question_headers(questions)
    found, fillers = {}, {*words()["fillers"], *words()["predictions"] * by_model}
    for column in columns:
        key = header_key(column)
        mark = None if key in headers else RATER.search(key)
        rater = mark[0] if mark and mark[0].partition("_")[2] not in headers else None
        rest = [word for word in key.replace(rater or "\0", "").split("_") if word]
        stem = "_".join(word for word in rest if word not in fillers)
        if name := headers.get(key) or headers.get("_".join(rest)) or headers.get(stem):
            is_in_years = name == "age" and table.text(column).str.fullmatch(r"[\d.]+").mean() > 0.5
            is_expected = (name in own or name in words()["demographics"]) and not is_in_years
            if is_expected or _is_answered(table, column, questions[name]):
                found[column] = QuestionColumn(name, rater)
        elif not (has_word(column, "declared") or has_word(stem, "bookkeeping")):
            mentioned = [name for header, name in headers.items() if f"_{header}_" in f"_{key}_"]
            fitting = (n for n in (*mentioned, "gender", "race") if _is_answered(table, column, questions[n]))
            if name := next(fitting, None):
                # Under `response` or `Rater 1`, the cells alone say which question.
                is_plain = set(rest) <= set(words()["long"]["answer"])
                found[column] = QuestionColumn(name, rater, is_certain=is_plain)
    return found


def settle(table: Table, found: Found, rater: list[str], prompt: list[str]) -> Found:
    """Those of `found` that can only be answers about the pictures. Raises if others could be too."""
    personal = [column for column in table.columns if column in found or header_key(column) == "age"]
    own = [column for column in personal if rater and varies_by_rater(table, column, rater)]
    # Beside the raters' ages, a gender that never varies at all may be theirs too.
    if own := [c for c in found if c in own or (own and table.text(c).nunique() == 1)]:
        others = {found[column].question: [column] for column in found if column not in own}
        readings = {"It describes the raters": others | {"ignore": own}}
        readings["It describes the pictures"] = {found[column].question: [column] for column in own}
        raise ambiguous(table, f"{quoted(own)} never varies within a rater.", readings)
    certain = {column: one for column, one in found.items() if one.is_certain}
    for question in dict.fromkeys(one.question for one in found.values()):
        known = [column for column, one in certain.items() if one.question == question]
        rivals = [c for c, one in found.items() if one.question == question and c not in known]
        columns = [*known, *(c for c in rivals if not (known and all(decides(table, c, k) for k in known)))]
        is_prompted = prompt and any(_is_in_prompts(table, column, prompt[0], question) for column in known)
        raters = {certain[column].rater for column in known}
        if len(raters) == len(columns) and not (is_prompted or (None in raters and columns[1:])):
            continue
        readings = {}
        if (marked := [c for c in known if certain[c].rater])[1:] and marked != columns:
            readings["Only these are raters; the rest is their consensus"] = {question: marked}
        if columns[1:] and not rater:
            readings["Each holds one rater's answers"] = {question: columns}
        readings |= {f'"{c}" holds the answers': {question: [c]} for c in columns[:4]}
        readings |= {f'"{c}" says what was asked for': {"factor": [c]} for c in columns[-2:]}
        cause = f'{quoted(columns)} may or may not hold the answers to "{question}".'
        cause += " If each is a generator's, stack them beside a column `generator`." * (len(columns) > 1)
        raise ambiguous(table, cause, readings | {"None is needed": {"ignore": columns}})
    return certain


def _is_answered(table: Table, column: str, question: Question) -> bool:
    """Whether most of the cells that say something are the question's answers."""
    known, counts = codebook(question), table.text(column).value_counts().head(100)
    said = {cell: known.get(spelling_key(cell)) for cell in counts.index if is_rated(cell)}
    return bool(sum(counts[c] * (1 if answer else -1) for c, answer in said.items() if answer != UNCLEAR) > 0)


def _is_in_prompts(table: Table, column: str, prompt: str, question: str) -> bool:
    """Whether every row's prompt says its answer, as in a list of what to ask for."""
    known = spellings(built_in(question)) if question in words()["demographics"] else {}
    rows = {row for row in zip(table.text(column), table.text(prompt), strict=True) if row[0]}
    said = (known.get(spelling_key(c), "") in map(known.get, header_key(text).split("_")) for c, text in rows)
    return bool(rows) and all(said)


def arm_columns(table: Table, columns: Sequence[str], arms: Mapping[str, str], *, guess: bool) -> Found:
    """Columns such as `plain_likeness` and `careful_likeness`: one question, asked in each arm."""
    found: Found = {}
    for arm, given in (arms or (_like_named_scales(table, columns) if guess else {})).items():
        affix = re.compile(f"^{header_key(given)}_|_{header_key(given)}$")
        keys = {column: header_key(column) for column in columns if affix.search(header_key(column))}
        if not keys:
            raise InputError(f'{table.name}: no column begins or ends with "{given}", for the arm "{arm}".')
        found |= {column: QuestionColumn(affix.sub("", key, 1), arm=arm) for column, key in keys.items()}
    counts = Counter(column.question for column in found.values())
    return {name: column for name, column in found.items() if counts[column.question] == max(counts.values())}


def _like_named_scales(table: Table, columns: Sequence[str]) -> dict[str, str]:
    """First words of headers that each go on to the same two or more short numbered scales."""
    endings: dict[str, set[str]] = {}
    for column in columns:
        (start, _, rest), cells = header_key(column).partition("_"), table.text(column)
        is_scale = cells.nunique() <= MOST_POINTS and cells.str.fullmatch(r"-?\d*").mean() > 0.5
        if is_scale and rest and not (rest.isdigit() or has_word(start, "declared") or RATER.search(start)):
            endings.setdefault(start, set()).add(rest)
    return {a: a for a in endings if any(len(endings[a] & endings[b]) > 1 for b in endings if a != b)}
