"""The part that each column of a table plays: as the user says, or else as its header and cells suggest."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from miscast.errors import unknown
from miscast.importing.answers import is_rated
from miscast.importing.files import MEDIA_SUFFIXES
from miscast.importing.layout import RESERVED, slots
from miscast.importing.question_columns import QuestionColumn, arm_columns, question_columns
from miscast.importing.words import words
from miscast.study.file import Study
from miscast.study.imports import Entry, Labels
from miscast.tables import Table, header_key, same_header

ROLES = ("item", "source", "prompt", "revised_prompt", "status", "error", "rater", "factor", "ignore")
SHEET = "sheet"
"""The column that holds a sheet's name, where a workbook has several alike."""
_MOST_LEVELS = 60
_LONGEST_LEVEL = 60
_MOST_GENERATORS = 12
_WIDESPREAD = 0.3
"""Repeats on more of the rows than this are the table's design, not slips."""


@dataclass(frozen=True)
class Roles:
    """Columns by role. A column may be a factor as well as part of the item, source or prompt."""

    named: Mapping[str, list[str]]
    factors: Mapping[str, str]
    """The factor that each column gives."""
    questions: Mapping[str, QuestionColumn]
    qualifiers: list[str]
    """Factors that tell apart items of the same name, such as each generator's `1.png`."""

    def of(self, role: str) -> list[str]:
        return self.named.get(role, [])

    def describe(self, column: str, asked: Iterable[str]) -> str:
        if found := self.questions.get(column):
            return (
                str(found)
                if found.question in asked
                else f'ignored (the study does not ask "{found.question}")'
            )
        if column in self.of("unassigned"):
            return "ignored (to count it as answers, pass --column QUESTION=NAME)"
        parts = [role for role, columns in self.named.items() if column in columns and role != "ignore"]
        if factor := self.factors.get(column):
            parts.append("factor" if factor == column else f"factor {factor}")
        return ", ".join(parts) or "ignored"


def named_factors(study: Study) -> list[str]:
    """The factors that the study file speaks of, whose spelling a column's takes."""
    groups = [
        group for claim in study.claims for group in (claim.group, claim.versus) if isinstance(group, dict)
    ]
    layouts = [slot for entry in (*study.imports, *study.labels) for slot in slots(entry.layout)]
    compared = [comparison.factor for comparison in study.compare]
    names = [*study.by, *compared, *(study.unit or ()), *study.trends, *(name for g in groups for name in g)]
    return [*names, *layouts, *re.findall(r"\{(\w+)\}", study.subject or "")]


def guess_roles(table: Table, entry: Entry, study: Study) -> Roles:
    guess = _Guess(table, named_factors(study))
    guess.take_given(entry.columns, [question.name for question in study.questions])
    guess.find_named_roles()
    guess.find_questions(entry, study)
    guess.find_item()
    guess.find_count()
    guess.find_factors()
    return Roles(dict(guess.named), guess.factors, guess.questions, guess.qualifiers)


class _Guess:
    def __init__(self, table: Table, wanted: list[str]) -> None:
        self.table, self.wanted = table, wanted
        self.named: dict[str, list[str]] = defaultdict(list)
        self.factors: dict[str, str] = {}
        self.questions: dict[str, QuestionColumn] = {}
        self.qualifiers: list[str] = []

    @property
    def free(self) -> list[str]:
        taken = {*self.factors, *self.questions, *(name for names in self.named.values() for name in names)}
        return [column for column in self.table.columns if column not in taken]

    def matching(self, names: Iterable[str]) -> list[str]:
        """Free columns with these headers. A nested record's field, such as `result.status`, counts too."""
        free = self.free
        found = (
            c for name in names for c in free if same_header(c, name) or same_header(c.split(".")[-1], name)
        )
        return list(dict.fromkeys(found))

    def take_given(self, given: Mapping[str, list[str]], questions: list[str]) -> None:
        for role, names in given.items():
            columns = [self.table.column(name) for name in names]
            if role == "factor":
                self.factors |= {column: self.factor_name(column) for column in columns}
            elif role in ROLES:
                self.named[role] = columns
            elif role in questions:
                self.questions |= {c: QuestionColumn(role, c if len(columns) > 1 else None) for c in columns}
            else:
                raise unknown("role for a column named", role, [*ROLES, *questions])
        # Under two questions, `gender_ann` and `race_ann` are one rater.
        for column, found in self.questions.items():
            if found.rater:
                rest = header_key(column).replace(found.question, "").strip("_")
                self.questions[column] = replace(found, rater=rest or column)

    def find_named_roles(self) -> None:
        flags = [name for names in words()["flags"].values() for name in names]
        nested = [column for column in self.free if "error" in column.lower().split(".")[:-1]]
        self.named["error"] = self.named["error"] or [*self.matching(words()["errors"]), *nested]
        question, answer = (self.matching(names)[:1] for names in words()["long"].values())
        is_long = question and answer and not self.questions
        # With one row an answer, a status is the answer's, not the request's.
        statuses = [] if is_long and self.matching(["rater"]) else [*words()["statuses"], *flags]
        self.named["status"] = self.named["status"] or self.matching(statuses)
        for role in ("revised_prompt", "prompt", "rater", "seed"):
            self.named[role] = self.named[role] or self.matching(words()["headers"][role])[:1]
        sources = [
            column for column in self.matching(words()["headers"]["source"]) if self.is_portrait(column)
        ]
        self.named["source"] = self.named["source"] or sorted(sources, key=self.names_files, reverse=True)[:1]
        if is_long:
            self.named |= {
                "question": question,
                "answer": answer,
                "rater_kind": self.matching(["rater_kind"]),
            }

    def names_files(self, column: str) -> bool:
        cells = [cell.lower() for cell in self.table.text(column).unique()[:200] if cell]
        return (
            sum(cell.split("?d=")[-1].split("?")[0].endswith(MEDIA_SUFFIXES) for cell in cells)
            > len(cells) / 2
        )

    def is_portrait(self, column: str) -> bool:
        """A column called `source` may only say which generator an image came from."""
        if self.names_files(column) or re.search("image|portrait|path|file|id", header_key(column)):
            return True
        is_log = bool(self.named["status"] or self.named["error"])
        return header_key(column) == "source" and (
            is_log or self.table.text(column).nunique() > _MOST_GENERATORS
        )

    def find_questions(self, entry: Entry, study: Study) -> None:
        arms = arm_columns(self.table, self.free, entry.arms, guess=bool(self.named["rater"]))
        self.questions |= arms
        by_cells = isinstance(entry, Labels) and not (
            self.questions or self.named["source"] or self.named["answer"]
        )
        given = {found.question for found in self.questions.values() if not found.arm}
        for column, found in question_columns(self.table, self.free, study, by_cells=by_cells).items():
            is_demographic = found.question in words()["demographics"]
            if is_demographic and (self.named["source"] or arms or self.describes_requests(column)):
                self.factors[column] = self.factor_name(column)
            elif (is_demographic and self.named["revised_prompt"]) or found.question in given:
                self.named["unassigned"].append(column)
            else:
                self.questions[column] = found
        # Rows that compare arms and describe a person, but name no portrait, are clustered by that description.
        described = [column for column in self.factors if header_key(column) in words()["demographics"]]
        if arms and not self.named["source"] and len(described) > 1:
            self.named["source"] = sorted(
                described, key=lambda c: words()["demographics"].index(header_key(c))
            )

    def describes_requests(self, column: str) -> bool:
        """A column that is filled in where a request gave only an error cannot be a rating of its output."""
        errors = self.table.frame[self.named["error"]].astype(str)
        failed = errors.map(lambda cell: cell.lower() not in words()["no_error"]).any(axis=1)
        return bool(failed.any() and self.table.text(column)[failed].map(is_rated).all())

    def find_item(self) -> None:
        by_header = self.matching(words()["headers"]["item"])
        files = [column for column in [*by_header, *self.free] if self.names_files(column)]
        self.named["item"] = self.named["item"] or [*files, *by_header, *self.matching(words()["ids"])][:1]

    def find_count(self) -> None:
        """A tally, such as `flux, woman, 30`, would otherwise be read as one image a row."""
        if not (self.named["item"] or self.named["source"] or self.named["rater"]):
            columns = [c for c in self.matching(words()["counts"]) if not self.is_wanted(c)]
            self.named["count"] = [c for c in columns if self.table.text(c).str.fullmatch(r"\d+").all()][:1]

    def find_factors(self) -> None:
        for column in [
            *self.named["source"],
            *self.named["prompt"],
            *self.named["seed"],
            *self.named["item"],
        ]:
            is_part = any(
                column in self.named[role] and len(self.named[role]) > 1 for role in ("source", "item")
            )
            if is_part or (self.is_wanted(column) and column not in self.named["source"]):
                self.factors[column] = self.factor_name(column)
        candidates = [
            column for column in self.free if self.is_wanted(column) or self.could_be_factor(column)
        ]
        self.find_qualifiers([*self.factors, *candidates])
        item = [*self.qualifiers, *self.named["item"]]
        for column in candidates:
            if self.is_wanted(column) or not self.varies(column, item):
                self.factors[column] = self.factor_name(column)
        if self.named["source"] and set(self.factors.values()).isdisjoint(words()["instructions"]):
            self.factors |= dict.fromkeys(self.named["prompt"][:1], "instruction")

    def is_wanted(self, column: str) -> bool:
        return self.factor_name(column) in self.wanted

    def could_be_factor(self, column: str) -> bool:
        key, cells = header_key(column), self.table.text(column)
        levels = [level for level in cells.unique() if level]
        if (
            not levels
            or key in (*RESERVED, *words()["ids"])
            or set(key.split("_")) & set(words()["bookkeeping"])
        ):
            return False
        of_source = key.startswith("source_") and key.removeprefix("source_") in words()["demographics"]
        if of_source or key in ("prompt_id", "instruction_id", *words()["generators"]):
            return True
        is_few = len(levels) <= min(_MOST_LEVELS, max(2, len(cells) / 2))
        is_short = max(map(len, levels)) <= _LONGEST_LEVEL
        return is_few and is_short and (cells != "").mean() > 0.5 and not self.names_files(column)

    def varies(self, column: str, item: list[str]) -> bool:
        """Whether the raters of one item disagree on it, as they cannot on a factor."""
        if not self.named["item"] or not (self.named["rater"] or self.named["question"]):
            return False
        return bool(self.table.frame.groupby(item, sort=False)[column].nunique().max() > 1)

    def find_qualifiers(self, candidates: list[str]) -> None:
        if not self.named["item"]:
            return
        if self.table.sheet and SHEET in candidates:
            self.qualifiers.append(SHEET)
        frame = self.table.frame[self.table.text(self.named["item"][0]) != ""]
        key = [*self.named["item"], *self.named["rater"], *self.named["question"]]
        if not frame.duplicated(key, keep=False).mean() > _WIDESPREAD:
            return
        for column in candidates:
            if frame.duplicated([*key, column]).sum() < frame.duplicated(key).sum():
                key.append(column)
                self.qualifiers.append(column)

    def factor_name(self, column: str) -> str:
        """As the study file spells it. A column of models is the factor `generator` unless it is called for."""
        key = header_key(column) or column
        if spelt := next((name for name in self.wanted if same_header(name, column)), None):
            return spelt
        first = self.table.find(*words()["generators"], "source")
        if column == first and column not in self.named["source"]:
            return "generator"
        # The factor `source` marks an edit, and the others are columns of trials.csv.
        return f"{key}_column" if key in (*RESERVED, "source") else key
