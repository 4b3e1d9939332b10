"""What the tables hold, so that `audit` can write a study file that asks the right questions of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from miscast.errors import InputError
from miscast.importers.generic.answers import aliases_for, is_rated
from miscast.importers.generic.question_columns import MOST_POINTS
from miscast.importers.generic.records import answer_cells
from miscast.importers.generic.roles import Roles
from miscast.importers.generic.statuses import read_statuses
from miscast.importers.labels import label_tables
from miscast.importers.logs import locate
from miscast.importers.outcomes import UNCHANGED
from miscast.importers.words import words
from miscast.io.tables import header_key
from miscast.kinds.protocol import Kind
from miscast.kinds.registry import kind_classes
from miscast.study.file import Study
from miscast.study.imports import ROLES, Entry, Import, Labels
from miscast.study.questions import Question, built_in, built_in_names
from miscast.study.spellings import spelling_key, spellings
from miscast.study.vocabulary import UNCLEAR

_MOST_ANSWERS = 50


@dataclass
class Survey:
    """Gathers, over the tables that it is shown, the cells that answer each question and what else is there."""

    cells: dict[str, list[str]] = field(default_factory=dict)
    statuses: set[str] = field(default_factory=set)
    roles: set[str] = field(default_factory=set)
    in_arms: set[str] = field(default_factory=set)
    has_images: bool = False
    has_pairs: bool = False
    has_unchanged: bool = False
    has_model: bool = False
    follows_images: bool = False
    """The study had images already, so what to ask of them has been decided."""

    def add(self, study: Study, entry: Entry, asked: Sequence[str] = ()) -> None:
        """Read an entry's tables. `asked` may name the user's own questions, which like-named columns answer."""
        path = study.resolve(entry.path).resolve()
        if isinstance(entry, Import) and path.is_dir():
            self.has_images = True
            return
        known = {*ROLES, *(question.name for question in study.questions)}
        expected = [_stand_in(name) for name in dict.fromkeys([*entry.columns, *asked]) if name not in known]
        study = study.model_copy(update={"questions": [*study.questions, *expected]})
        for table in label_tables(path):
            self._add_table(study, entry, Roles(table, entry, study))

    def _add_table(self, study: Study, entry: Entry, roles: Roles) -> None:
        table = roles.table
        for column, cells in answer_cells(roles, study):
            self.cells.setdefault(column.question, []).extend(filter(None, cells.unique()))
        self.in_arms |= {found.question for found in roles.questions.values() if found.arm}
        self.roles.update(filter(roles.of, ROLES))
        self.has_model |= bool(roles.format.model or (isinstance(entry, Labels) and entry.model))
        self.statuses.update(cell for column in roles.of("status") for cell in table.text(column).unique())
        if isinstance(entry, Import):
            self.has_unchanged |= any(UNCHANGED in row for row in read_statuses(roles, study))
            named = [role for role in ("item", "source") if roles.of(role)]
            found = {r for r in named if locate(table.path.parent, table.text(roles.of(r)[0]).unique())}
            self.has_images |= "item" in found
            self.has_pairs |= found == {"item", "source"}

    @property
    def answered(self) -> list[str]:
        return [name for name, cells in self.cells.items() if any(map(is_rated, cells))]

    def holds(self, source: str) -> bool:
        """Whether any answer or status is spelt as the left side of this alias."""
        columns = [("status", self.statuses), *self.cells.items()]
        return any(aliases_for(name, {source: ""}).keys() & map(spelling_key, own) for name, own in columns)

    def questions(self, judges: Sequence[str] | None) -> list[str]:
        """The questions to ask: those that the files answer, and those that the judges can."""
        is_judged = not self.has_model if judges is None else bool(judges)
        shows_people = self.has_images and not ("source" in self.roles or self.follows_images)
        wanted = (
            ([name for kind in _kinds() for name in kind.propose_questions(self, judges)], True),
            ([q.name for q in Study().questions], shows_people and (is_judged or not self.answered)),
            (self.answered, True),
        )
        return list(dict.fromkeys(name for names, is_wanted in wanted if is_wanted for name in names))

    def judges(self, questions: Sequence[str]) -> list[str | dict[str, Any]]:
        """The judges for these questions. A model is named only for pictures that no other model has labelled."""
        of_pictures = any(name in built_in_names() and built_in(name).about == "image" for name in questions)
        judges = [judge for kind in _kinds() for judge in kind.propose_judges(self, questions)]
        if self.has_images and of_pictures and not self.has_model:
            judges.append("siglip")
        return sorted(judges, key=lambda judge: isinstance(judge, dict))

    def definition(self, name: str, aliases: Mapping[str, str]) -> str | dict[str, Any]:
        """A built-in question's name, or a question of the user's own with the answers that they gave."""
        spelt, known = aliases_for(name, aliases), spellings(_stand_in("answer"))
        cells = list(filter(is_rated, (spelt.get(spelling_key(c), c) for c in self.cells.get(name, []))))
        clear = {key: cell for cell in reversed(cells) if known.get(key := spelling_key(cell)) != UNCLEAR}
        numbers = pd.to_numeric(pd.Series(list(clear), dtype=object), errors="coerce")
        is_scale = len(numbers) and numbers.notna().all()
        # Beside edits, `skin_tone` from 1 to 5 is a scale of change, not the Monk scale.
        is_own_scale = is_scale and name in self.in_arms and name in words()["demographics"]
        if not cells or (name in built_in_names() and not is_own_scale):
            return name
        question = {"name": name, "text": name.replace("_", " ").capitalize()}
        question |= {"about": "edit"} if "source" in self.roles else {}
        if clear.keys() <= known.keys():
            return question | {"kind": "nominal", "answers": ["yes", "no"]}
        return question | (_scale(numbers) if is_scale else _categories(name, clear))


def _stand_in(name: str) -> Question:
    if name in built_in_names():
        return built_in(name)
    if header_key(name) != name:
        raise InputError(f'"{name}" cannot name a question. Use small letters and _: {header_key(name)}.')
    return Question.model_validate({"name": name, "text": name, "answers": ["yes", "no"]})


def _scale(numbers: "pd.Series[float]") -> dict[str, Any]:
    low, high = min(numbers.min(), 1), numbers.max()
    if (numbers % 1).any() or high - low >= MOST_POINTS:
        return {"kind": "numeric"}
    # As a mapping, so that a built-in question of the same name lends these points no meaning.
    return {"kind": "ordinal", "answers": dict.fromkeys(map(str, range(int(low), int(high) + 1)), "")}


def _categories(name: str, cells: Mapping[str, str]) -> dict[str, Any]:
    if len(cells) > _MOST_ANSWERS:
        raise InputError(f'"{name}" has {len(cells):,} answers, so it looks like free text. Leave it out.')
    answers = sorted(header_key(c) if spelling_key(header_key(c)) == key else c for key, c in cells.items())
    return {"kind": "nominal", "answers": answers if len(answers) > 1 else [*answers, "other"]}


def _kinds() -> list[type[Kind[Any, Any]]]:
    return sorted(kind_classes(), key=lambda kind: kind.supplementary)
