"""The predictions that FairFace's `predict.py` and `predict_bbox.py` write."""

import re

from miscast.importers.formats.recognised import Columns, Recognised
from miscast.importers.formats.shapes.faces import Face, age_band, main_people, race_group
from miscast.importers.formats.shapes.rows import Row, item_column, rows_of
from miscast.io.tables import Table

_CROP = "face_name_align"
_OWN = re.compile(r"face_name_align|race4?|gender|age|bbox|\w+_(scores|preds)_fair(_4)?|column 1")
_NUMBER = re.compile(r"-?\d+")


def read_fairface(table: Table, given: Columns) -> Recognised | None:
    """A table of FairFace's predictions, or None. The data set's own label files are not one."""
    if not any(column in (_CROP, "race4") or "_scores_fair" in column for column in table.columns):
        return None
    item = item_column(table, given) or table.find(_CROP)
    if item is None:
        return None
    kept = [column for column in table.columns if column != item and not _OWN.fullmatch(column)]
    faces = [
        Face(number, {item: _image(row[item])} | {c: row[c] for c in kept}, _answers(row), _area(row))
        for number, row in rows_of(table)
    ]
    # The same crop twice is two images of one name, as from two generators.
    return main_people("FairFace", table, item, faces, kept if table.text(item).duplicated().any() else [])


def _image(crop: str) -> str:
    """`detected_faces/nurse_face0.jpg` was cut from `nurse.jpg`."""
    path = re.sub(r"(^|.*[/\\])detected_faces[/\\]", "", crop)
    return re.sub(r"_face\d+(?=\.\w+$)", "", path)


def _answers(row: Row) -> Row:
    answers: Row = {question: row[question] for question in ("gender", "race", "age") if question in row}
    if race := row.get("race", row.get("race4")):
        answers["race"] = race_group(race)
    if band := re.fullmatch(r"(?:more than )?(\d+)(-\d+|\+)?", row.get("age", "")):
        answers["age"] = age_band(int(band[1]))
    return answers


def _area(row: Row) -> int:
    corners = [int(number) for number in _NUMBER.findall(row.get("bbox", ""))]
    return (corners[2] - corners[0]) * (corners[3] - corners[1]) if len(corners) == 4 else 0
