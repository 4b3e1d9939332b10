"""A table's rows as records, one for each thing requested or rated, whatever the table's shape."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TypeAlias

import pandas as pd

from miscast import limits
from miscast.digest import digest
from miscast.errors import InputError
from miscast.importers.batch import ImportBatch, rated_item
from miscast.importers.generic.answers import question_back, read_answers
from miscast.importers.generic.question_columns import QuestionColumn, question_headers
from miscast.importers.generic.roles import Roles
from miscast.importers.generic.statuses import read_statuses
from miscast.importers.pictures.files import MEDIA_SUFFIXES
from miscast.importers.pictures.layout import clean_path
from miscast.importers.words import Notices, words
from miscast.io.tables import Table, header_key
from miscast.store import Ending, Rating
from miscast.study.file import Study
from miscast.study.imports import Entry, Labels
from miscast.study.spellings import level_key
from miscast.study.vocabulary import RaterKind

Asked = tuple[str, str]
"""A rater and a question."""
_Ratings = dict[tuple[int, str | None], dict[Asked, Rating]]  # By row and arm.
_Cells: TypeAlias = "pd.Series[str]"


@dataclass(kw_only=True, slots=True)
class TableRecord:
    where: str
    item: str
    """The path or name as given; empty where the table has none."""
    key: str
    """Tells it from the table's other records, whatever their order."""
    factors: dict[str, str]
    qualifier: str
    source: str
    prompt: str
    revised_prompt: str
    arm: str | None
    pair: str | None
    statuses: frozenset[str]
    error: str
    ratings: dict[Asked, Rating]

    @property
    def path(self) -> str:
        """The item, under any levels that it takes to tell it from its namesakes."""
        return f"{self.qualifier}/{self.item}" if self.qualifier and self.item else self.item

    def name(self, path: str) -> str:
        """What tables call it, given its path. Arms that share a row would otherwise share a name."""
        return f"{path}#{self.arm}" if self.arm else path

    def check_answer(self, asked: Asked, later: "TableRecord") -> None:
        """Raise if a `later` row about the same item gives this rater another answer."""
        if (earlier := self.ratings[asked].answer) != (answer := later.ratings[asked].answer):
            raise InputError(
                f'{later.where}: {asked[0]} answers "{answer}" to "{asked[1]}" for {self.item or "an item"}, but '
                f'also "{earlier}" (see {self.where}). Remove one, or name the raters with --column rater=NAME.'
            )

    def merge(self, later: "TableRecord") -> None:
        for factor, level in later.factors.items():
            if self.factors.setdefault(factor, level) != level:
                raise InputError(
                    f'{later.where}: {later.item} has {factor} "{level}", but "{self.factors[factor]}" in '
                    f"{self.where}. Fix one, or say which columns together name an item: --column item=A,B."
                )
        for asked, rating in later.ratings.items():
            self.ratings.setdefault(asked, rating)
            self.check_answer(asked, later)


@dataclass(frozen=True)
class RecordSet:
    table: Table
    roles: Roles
    records: list[TableRecord]
    kind: RaterKind
    """Whether people or a model gave its answers."""

    def rate(self, batch: ImportBatch, study: Study, record: TableRecord, trial: str, ending: Ending) -> None:
        """Give a record's answers to its trial's items. A row whose answers have none is counted as left out."""
        items = {asked: rated_item(trial, ending, study.question(asked[1])) for asked in record.ratings}
        for (rater, question), item in items.items():
            if item:
                batch.rate(rater, self.kind, question, item, record.ratings[rater, question])
        if not all(items.values()):
            batch.notices.count("Rows whose answers have no output to describe, not counted", [record.where])
            batch.notices.left_out["answers about requests that produced nothing"] += 1


def read_records(study: Study, entry: Entry, table: Table, rater: str, notices: Notices) -> RecordSet:
    """A table's records. Answers that no column attributes go to `rater`, or to the table's model."""
    limits.enforce(len(table), limits.TRIALS, what=table.name, unit="rows")
    roles, is_log = Roles(table, entry, study), not isinstance(entry, Labels)
    table, model = roles.table, (entry.model if isinstance(entry, Labels) else None) or roles.format.model
    raters = _levels(_joined(table, roles.of("rater"), " ")).to_dict()
    questions = {question.name: question for question in study.questions}
    ratings: _Ratings = defaultdict(dict)
    for column, cells in answer_cells(roles, study):
        if question := questions.get(column.question):
            for row, rating in read_answers(study, question, table, cells, notices).items():
                who = column.rater or raters[row] or model or rater
                ratings[row, column.arm][who, question.name] = rating
    if notices.unknown:
        raise question_back(study, table, notices.unknown)
    _note(roles, notices, questions, f'the model "{model}"' if model else f'"{rater}"')
    rated = () if is_log or "status" in entry.columns else {row for row, _ in ratings}
    merges = bool(roles.of("rater", "question") or (roles.of("item") and not is_log))
    records: dict[str, TableRecord] = {}
    for record in _records(roles, read_statuses(roles, study, rated), ratings, merges=merges):
        records.setdefault(record.key, record).merge(record)
    return RecordSet(table, roles, list(records.values()), RaterKind.JUDGE if model else RaterKind.PERSON)


def _note(roles: Roles, notices: Notices, asked: Collection[str], rater: str) -> None:
    table = roles.table
    title = table.name + (f" ({roles.format.name})" if roles.format.name else "")
    title += f", rated by {rater}" if roles.questions and not roles.names_raters else ""
    notices.readings[title] = {column: roles.describe(column, asked) for column in table.columns}
    notices.add(*table.notes)
    notices.guessed.update(roles.guessed)
    notices.leave_out(table.name, {**roles.format.left_out, "answers by a judge": sum(~_by_people(roles))})


def answer_cells(roles: Roles, study: Study) -> Iterator[tuple[QuestionColumn, _Cells]]:
    """Each column of answers, or, in a table with one row an answer, each question's cells."""
    yield from ((column, roles.table.text(name)) for name, column in roles.questions.items())
    if roles.of("question"):
        names = question_headers(question.name for question in study.questions)
        asked, answers = (roles.table.text(c)[_by_people(roles)] for c in roles.of("question", "answer"))
        keys = asked.map({text: names.get(header_key(text), header_key(text)) for text in asked.unique()})
        yield from ((QuestionColumn(n), cells) for n, cells in answers.groupby(keys, sort=False) if n)


def _by_people(roles: Roles) -> "pd.Series[bool]":
    return _joined(roles.table, roles.of("rater_kind")).isin(["", RaterKind.PERSON])


def _records(
    roles: Roles, said: list[frozenset[str]], given: _Ratings, *, merges: bool
) -> Iterator[TableRecord]:
    table = roles.table
    arms: list[str | None] = [*dict.fromkeys(filter(None, (c.arm for c in roles.questions.values())))]
    factors = {name: _levels(table.text(column)) for column, name in roles.factors.items()}
    names = ("item", "prompt", "revised_prompt", "source")
    cells = {role: _joined(table, roles.of(role), "/" if role == "item" else " ") for role in names}
    if len(roles.of("source")) > 1:
        first, *others = (factors[roles.factors[column]] for column in roles.of("source"))
        cells["source"] = first.str.cat(others, sep="_")
    if roles.of("source"):
        factors["source"] = _levels(_portrait_names(cells["source"]))
    cells["qualifier"] = _joined(table, roles.qualifiers)
    cells["error"] = _joined(table, roles.of("error"), " ", skip=words()["no_error"])
    texts, levels = ({name: column.tolist() for name, column in each.items()} for each in (cells, factors))
    askers = _joined(table, roles.of("rater", "question")).tolist()
    seeds = _joined(table, roles.of("seed")).tolist()
    seen: Counter[tuple[str, str]] = Counter()
    for at, row in pd.Series(table.frame.index).repeat(_counts(table, roles.of("tally"))).items():
        text = {name: column[at] for name, column in texts.items()}
        own = {name: column[at] for name, column in levels.items() if column[at]}
        content = sorted(own.values()), text["source"], text["prompt"], text["revised_prompt"]
        identity = digest(text["qualifier"], text["item"]) if text["item"] else digest(*content)
        seen[identity, askers[at]] += 1
        key = identity if merges and text["item"] else digest(identity, seen[identity, askers[at]])
        paired = seeds[at] and "arm" in own and digest(seeds[at], own | {"arm": ""})
        for arm in arms or [None]:
            yield TableRecord(
                where=table.where(row),
                key=digest(key, arm) if arm else key,
                factors=own | {"arm": arm} if arm else own,
                arm=arm,
                pair=key if arm else paired or None,
                statuses=said[at],
                ratings=dict(given.get((row, arm), {})),
                **text,
            )


def _counts(table: Table, tally: list[str]) -> list[int]:
    """How many items each row stands for."""
    counts = table.numbers(tally[0]) if tally else pd.Series(1, table.frame.index)
    if not (counts.any() and (counts >= 0).all() and (counts % 1 == 0).all()):
        raise InputError(f'{table.name}: "{tally[0]}" must count items, in whole numbers that are not all 0.')
    limits.enforce(int(sum(counts)), limits.TRIALS, what=table.name, unit="counted items")
    return list(map(int, counts))


def _joined(table: Table, columns: list[str], between: str = "/", skip: Collection[str] = ()) -> _Cells:
    joined = pd.Series("", index=table.frame.index, dtype="str")
    for column in columns:
        cells = table.text(column).mask(table.text(column).str.lower().isin(skip), "")
        joined = (joined + between).where((joined != "") & (cells != ""), joined) + cells
    return joined


def _levels(cells: _Cells) -> _Cells:
    """`Nurse` and `nurse` are one level, spelt as most rows spell it."""
    usual: dict[str, str] = {}
    counts = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    spelt = {cell: usual.setdefault(level_key(cell), cell) for cell in counts.index}
    return cells.map(spelt)


def _portrait_names(paths: _Cells) -> _Cells:
    """File names without their extension, unless two portraits would then share one."""
    files = [path for path in paths.unique() if path.lower().endswith(MEDIA_SUFFIXES)]
    stems = {path: path for path in paths.unique()} | {f: PurePosixPath(clean_path(f)).stem for f in files}
    return paths.map(stems) if len(set(stems.values())) == len(stems) else paths
