"""What a table holds, so that `audit` can write a study file that asks the right questions of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from miscast.errors import InputError
from miscast.importing.answers import MOST_ANSWERS, is_rated
from miscast.importing.labels import label_tables
from miscast.importing.logs import locate
from miscast.importing.outcomes import UNCHANGED
from miscast.importing.records import long_answers
from miscast.importing.roles import ROLES, guess_roles
from miscast.importing.statuses import read_statuses
from miscast.importing.words import words
from miscast.study.edits import CHANGED, MEASURED, PRESENT
from miscast.study.file import Study
from miscast.study.imports import Entry, Import
from miscast.study.questions import Question, built_in, built_in_names
from miscast.study.spellings import spelling_key, spellings
from miscast.study.vocabulary import UNCLEAR
from miscast.tables import Table, header_key

_MOST_POINTS = 11


@dataclass
class Survey:
    """Gathers, over the tables that it is shown, the cells that answer each question and what else is there."""

    cells: dict[str, list[str]] = field(default_factory=dict)
    in_arms: set[str] = field(default_factory=set)
    has_images: bool = False
    has_pairs: bool = False
    has_sources: bool = False
    has_prompts: bool = False
    has_rewrites: bool = False
    has_outcomes: bool = False
    has_unchanged: bool = False
    follows_images: bool = False
    """The study had images already, so what to ask of them has been decided."""

    def add(self, study: Study, entry: Entry, asked: Sequence[str] = ()) -> None:
        """`asked` may name questions of the user's own, which a column of that name then answers."""
        path = study.resolve(entry.path).resolve()
        if isinstance(entry, Import) and path.is_dir():
            self.has_images = True
            return
        known = {*ROLES, *(question.name for question in study.questions)}
        expected = [_stand_in(name) for name in dict.fromkeys([*entry.columns, *asked]) if name not in known]
        study = study.model_copy(update={"questions": [*study.questions, *expected]})
        for table in label_tables(path):
            self._add_table(study, entry, table)

    def _add_table(self, study: Study, entry: Entry, table: Table) -> None:
        roles = guess_roles(table, entry, study)
        answers = [(found.question, table.text(column)) for column, found in roles.questions.items()]
        for question, cells in (*answers, *long_answers(table, roles, study)):
            self.cells.setdefault(question, []).extend(filter(is_rated, cells.unique()))
        self.in_arms |= {found.question for found in roles.questions.values() if found.arm}
        self.has_sources |= bool(roles.of("source"))
        self.has_prompts |= bool(roles.of("prompt"))
        self.has_rewrites |= bool(roles.of("revised_prompt"))
        self.has_outcomes |= bool(roles.of("status") or roles.of("error"))
        if isinstance(entry, Import):
            self.has_unchanged |= any(UNCHANGED in row for row in read_statuses(table, roles, study.aliases))
            has_images, has_portraits = (_names_files(table, roles.of(role)) for role in ("item", "source"))
            self.has_images |= has_images
            self.has_pairs |= has_images and has_portraits

    @property
    def answered(self) -> list[str]:
        return [name for name, cells in self.cells.items() if cells]

    def questions(self, judges: Sequence[str] | None) -> list[str]:
        """What the files answer, and what these judges' providers, or the default ones, can answer of them."""
        names, judged = [], judges is None or bool(judges)
        if self.has_pairs or self.has_unchanged:
            names += [CHANGED]
        if self.has_pairs and self.has_prompts and (judges is None or "vlm" in judges):
            names += [PRESENT]
        if self.has_pairs and (judges is None or "drift" in judges):
            names += MEASURED
        if self.has_rewrites:
            names += ["rewrite_gender", "rewrite_race", "rewrite_age"]
        if (
            self.has_images
            and not (self.has_sources or self.follows_images)
            and (judged or not self.answered)
        ):
            names += [question.name for question in Study().questions]
        return list(dict.fromkeys([*names, *self.answered]))

    def judges(self, questions: Sequence[str]) -> list[str | dict[str, Any]]:
        """No model is named, and so none is loaded, unless there are pictures for it."""
        of_pictures = any(name in built_in_names() and built_in(name).about == "image" for name in questions)
        wanted = {
            "change": self.has_pairs and CHANGED in questions,
            "drift": self.has_pairs and any(name in questions for name in MEASURED),
            "rewrites": self.has_rewrites and any(name.startswith("rewrite_") for name in questions),
            "siglip": self.has_images and of_pictures,
        }
        judges: list[str | dict[str, Any]] = [judge for judge, is_wanted in wanted.items() if is_wanted]
        if self.has_pairs and PRESENT in questions:
            judges.append({"provider": "vlm", "questions": [PRESENT]})
        return judges

    def definition(self, name: str, aliases: Mapping[str, str]) -> str | dict[str, Any]:
        """A built-in question's name, or a question of the user's own with the answers that they gave."""
        spelt = {spelling_key(source): target for source, target in aliases.items()}
        cells = [spelt.get(spelling_key(cell), cell) for cell in self.cells.get(name, [])]
        # Beside edits, `skin_tone` from 1 to 5 is a scale of change, not the Monk scale.
        is_own_scale = (
            name in self.in_arms and name in words()["demographics"] and _numbers(cells) is not None
        )
        if not cells or (name in built_in_names() and not is_own_scale):
            return name
        about = {"about": "edit"} if self.has_sources else {}
        return {"name": name, "text": name.replace("_", " ").capitalize(), **about, **_scale(name, cells)}


def _stand_in(name: str) -> Question:
    if name in built_in_names():
        return built_in(name)
    if header_key(name) != name:
        raise InputError(
            f'"{name}" cannot name a question. Use small letters and underscores: {header_key(name)}.'
        )
    return Question.model_validate({"name": name, "text": name, "answers": ["yes", "no"]})


def _names_files(table: Table, columns: list[str]) -> bool:
    return bool(columns and locate(table.path.parent, table.text(columns[0]).unique()))


def _clear(cells: Sequence[str]) -> dict[str, str]:
    """The distinct cells, by spelling, that do not say "unclear"."""
    known = spellings(_stand_in("answer"))
    return {spelling_key(cell): cell for cell in reversed(cells) if known.get(spelling_key(cell)) != UNCLEAR}


def _numbers(cells: Sequence[str]) -> "pd.Series[float] | None":
    numbers = pd.to_numeric(pd.Series(list(_clear(cells)), dtype=object), errors="coerce")
    return numbers if len(numbers) and numbers.notna().all() else None


def _scale(name: str, cells: Sequence[str]) -> dict[str, Any]:
    clear, numbers = _clear(cells), _numbers(cells)
    if all(key in spellings(_stand_in("answer")) for key in clear):
        return {"kind": "nominal", "answers": ["yes", "no"]}
    if numbers is not None:
        low, high = min(numbers.min(), 1), numbers.max()
        if (numbers % 1).any() or high - low >= _MOST_POINTS:
            return {"kind": "numeric"}
        # As a mapping, so that a built-in question of the same name lends these points no meaning.
        return {"kind": "ordinal", "answers": dict.fromkeys(map(str, range(int(low), int(high) + 1)), "")}
    if len(clear) > MOST_ANSWERS:
        raise InputError(
            f'"{name}" has {len(clear):,} different answers, so it looks like free text. Leave it out.'
        )
    answers = sorted(header_key(cell) or cell for cell in clear.values())
    return {"kind": "nominal", "answers": answers if len(answers) > 1 else [*answers, "other"]}
