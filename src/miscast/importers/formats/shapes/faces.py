"""From a face model's rows, one a face, to answers about each image's main person."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from miscast.importers.formats.recognised import Recognised
from miscast.importers.formats.shapes.rows import Row, rebuilt
from miscast.io.tables import Table
from miscast.study.vocabulary import UNCLEAR

_ASIAN = ("east asian", "southeast asian", "indian")
_AGES = ((18, "child"), (40, "young"), (60, "middle_aged"), (float("inf"), "older"))


@dataclass(frozen=True)
class Face:
    row: int
    cells: Row
    """The image's name and the user's own columns."""
    answers: Row
    area: float = 0


def age_band(years: float) -> str:
    """The answer to the built-in question `age` for an age in years."""
    return next(band for limit, band in _AGES if years < limit)


def race_group(race: str) -> str:
    """The built-in answer for a face model's race. Its finer Asian classes become `asian`."""
    return "asian" if race.lower() in _ASIAN else race


def main_people(
    name: str, table: Table, item: str, faces: Iterable[Face], told_apart_by: list[str]
) -> Recognised:
    """One row an image: its largest face, or `unclear` where faces that are not known to be smaller differ."""
    images = defaultdict(list)
    for face in faces:
        images[tuple(face.cells[column] for column in (item, *told_apart_by))].append(face)
    rows = []
    for own in images.values():
        area = max(face.area for face in own)
        first, *rivals = (face for face in own if face.area == area)
        agreed = {
            question: answer if all(rival.answers[question] == answer for rival in rivals) else UNCLEAR
            for question, answer in first.answers.items()
        }
        rows.append((first.row, first.cells | agreed))
    further = sum(map(len, images.values())) - len(images)
    roles = {"item": [item]} | {question: [question] for question in agreed}
    left_out = {"further faces in an image": further} if further else {}
    return Recognised(name, rebuilt(table, rows), roles, left_out, model=name.lower())
