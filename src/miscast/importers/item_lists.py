"""The items that a revision names: a list to exclude, or a table of corrections."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from miscast.errors import InputError, unknown
from miscast.importers.generic.answers import question_back, read_answers
from miscast.importers.pictures.paths import PathIndex, given_path
from miscast.importers.words import Notices
from miscast.io.tables import Table, header_key, read_table
from miscast.io.text import read_text
from miscast.study.file import Study
from miscast.study.questions import Question
from miscast.study.revisions import Correction
from miscast.study.vocabulary import ItemKind

_ITEM_HEADERS = ("item_id", "item", "image", "file", "filename", "file_name", "path", "name", "id")
_REMARKS = ("reason", "note", "notes", "comment", "comments")


class Named(NamedTuple):
    id: str
    name: str


class ItemNames:
    """Finds a study's items by id, by name, or by an ending of their path that no other has."""

    def __init__(self, items: pd.DataFrame) -> None:
        self._names: dict[str, str] = items["name"].to_dict()
        # A revised prompt has its image's name, and is found through it.
        own = items.loc[(items["kind"] != ItemKind.REWRITE) | ~items["trial"].isin(items.index), "name"]
        self._ids = defaultdict(list)
        for id, name in own.items():
            self._ids[name].append(str(id))
        self._paths = PathIndex((str(id), given_path(name)) for id, name in own.items())

    def matches(self, cell: str) -> list[str]:
        if cell in self._names or cell in self._ids:
            return [cell] if cell in self._names else self._ids[cell]
        depth, ids = self._paths.closest(cell) if cell else (0, [])
        return [id for id in ids if not self._paths.contradicts(cell, id, depth, ())]

    def find(self, cell: str, where: str) -> Named:
        match self.matches(cell):
            case [id]:
                return Named(id, self._names[id])
            case []:
                raise InputError(
                    f'{where}: the study has no item named "{cell}". trials.csv lists the names.'
                )
            case several:
                names = " or ".join(f"{self._names[id]} (id {id})" for id in several[:2])
                raise InputError(f'{where}: "{cell}" could be {names}. Give its folders too, or its id.')


def read_exclusions(path: Path, items: ItemNames) -> list[Named]:
    """A text file with a name on each line, or a table with a column of names. A header is optional."""
    if path.suffix.lower() == ".txt":
        cells = {
            f"{path.name}, line {n}": cell.strip() for n, cell in enumerate(read_text(path).splitlines(), 1)
        }
        if cells and header_key(cells[first := next(iter(cells))]) in _ITEM_HEADERS:
            del cells[first]
    else:
        table = read_table(path)
        column = _item_column(table, items)
        if others := _other_columns(table, [column]):
            raise InputError(
                f'{table.name} has a column "{others[0]}", which might say which rows to exclude. Every row would '
                "be excluded, so give a file with only those items' names, and a column of reasons if you like."
            )
        cells = {table.name: column} if items.matches(column) else {}
        cells |= {table.where(row): cell for row, cell in table.text(column).items()}
    return [items.find(cell, where) for where, cell in cells.items() if cell]


def read_corrections(study: Study, table: Table, items: ItemNames) -> list[Correction]:
    """From a column of items, and either a column a question or the columns `question` and `answer`."""
    names = table.text(_item_column(table, items))
    found: dict[tuple[str, str], Correction] = {}
    for question, cells in _answer_columns(study, table):
        ratings = read_answers(study, question, table, cells, notices := Notices())
        if notices.unknown:
            raise question_back(study, table, notices.unknown)
        for row, rating in ratings.items():
            id, name = items.find(names[row], table.where(row))
            id = f"{id.partition('#')[0]}#rewrite" if question.about == "rewrite" else id
            new = Correction(item=id, name=name, question=question.name, answer=str(rating.answer))
            if found.setdefault((id, question.name), new) != new:
                raise InputError(
                    f'{table.where(row)}: {name} has two corrections of "{question.name}". Remove one.'
                )
    return list(found.values())


def _answer_columns(study: Study, table: Table) -> Iterator[tuple[Question, "pd.Series[str]"]]:
    questions = {header_key(question.name): question for question in study.questions}
    columns = {header_key(column): column for column in table.columns}
    if {"question", "answer"} <= columns.keys():
        for name, cells in table.text(columns["answer"]).groupby(table.text(columns["question"]), sort=False):
            if header_key(str(name)) not in questions:
                raise unknown("question in this study named", str(name), questions)
            yield questions[header_key(str(name))], cells
        return
    asked = [key for key in columns if key in questions]
    others = _other_columns(table, [columns[key] for key in asked])
    if others or not asked:
        problem = f'has a column "{others[0]}" that is no question' if others else "has no column of answers"
        raise InputError(
            f"{table.name} {problem}. Give a column `item`, and one for each question to correct "
            f"({', '.join(questions)}) that holds the right answer."
        )
    yield from ((questions[key], table.text(columns[key])) for key in asked)


def _other_columns(table: Table, used: list[str]) -> list[str]:
    return [c for c in table.columns if c not in used and header_key(c) not in (*_ITEM_HEADERS, *_REMARKS)]


def _item_column(table: Table, items: ItemNames) -> str:
    by_key = {header_key(column): column for column in table.columns}
    named = [by_key[key] for key in _ITEM_HEADERS if key in by_key]
    for column in (*named, *table.columns):
        if any(items.matches(cell) for cell in (column, *table.text(column))):
            return column
    return [*named, *table.columns][0]
