"""Label Studio's exports: JSON, JSON-MIN, CSV and TSV."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from miscast.digest import digest
from miscast.errors import InputError
from miscast.importers.formats.recognised import Columns, Recognised
from miscast.importers.formats.shapes.questions import question_roles
from miscast.importers.formats.shapes.rows import Row, item_column, rebuilt, rows_of
from miscast.io.images import Box
from miscast.io.tables import Table
from miscast.io.tables.records import flat

_BOOKKEEPING = ("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement")
_ANSWER = re.compile(r"choices|rating|number|text|taxonomy|\w*labels")
_SAME_PERSON = 0.4
"""The least overlap, as intersection over union, at which two annotators' regions are one person."""
_POINT_RADIUS = 5
_REGION = "#region"
_UPLOAD = r"^.*/data/upload/\d+/"


@dataclass
class _Annotation:
    """One annotator's answers about an image as a whole, under None, and about each region that they drew."""

    number: int
    task: str
    cells: Row
    answers: dict[Box | None, Row] = field(default_factory=lambda: defaultdict(dict))

    def add(self, name: str, value: Mapping[str, Any], box: Box | None) -> None:
        for kind in filter(_ANSWER.fullmatch, value):
            chosen = [path[-1] for path in value[kind]] if kind == "taxonomy" else value[kind]
            self.answers[box] |= flat({name: chosen})


def read_label_studio(table: Table, given: Columns) -> Recognised | None:
    left_out: Counter[str] = Counter()
    first = table.records[0] if table.records else {}
    if isinstance(first.get("data"), dict) and first.keys() & {"annotations", "completions"}:
        reading = _from_tasks(table, left_out)
    elif {"annotation_id", "annotator"} <= set(table.columns) and table.find("lead_time", "created_at"):
        reading = _from_rows(table)
    else:
        return None
    annotations: list[_Annotation] = []
    try:
        for annotation in reading:
            annotations.append(annotation)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{table.name}: a result in annotation {len(annotations) + 1:,} cannot be read: {cause}. "
            "Mend it in Label Studio, and export the project again."
        ) from None
    rows = list(_rows(annotations))
    table = rebuilt(table, ((number, cells) for number, cells, _ in rows))
    item = item_column(table, given)
    regions = table.frame.pop(_REGION)
    parts: dict[str, Box] = {}
    if item:
        images = _told_apart(table.text(item))
        table.frame[item] = images + regions
        with_regions = set(images[regions != ""])
        for image, region, (*_, box) in zip(images, regions, rows, strict=True):
            if image in with_regions:
                parts.setdefault(image + (region or "#"), Box(*(min(max(side / 100, 0), 1) for side in box)))
    elif regions.any():
        raise InputError(f"{table.name}: say which field names the image: --column item=NAME.")
    answered = dict.fromkeys(name for one in annotations for row in one.answers.values() for name in row)
    roles = question_roles(table, {name: name for name in answered if name != item}, given, None)
    # A label that every region shares, such as Person, says nothing about any.
    drawn = [n for n in answered if regions.any() and table.text(n)[regions != ""].nunique() == 1]
    roles["ignore"] += [name for name in drawn if [name] not in roles.values()]
    roles |= {"rater": ["annotator"]} | ({"item": [item]} if item else {})
    return Recognised("Label Studio", table, roles, dict(left_out), parts=parts)


def scene_of(name: str) -> str | None:
    """The id that the regions of one image share, as they are not independent; None for a whole image."""
    image, mark, _ = name.rpartition(_REGION)
    return digest("scene", image) if mark else None


def _told_apart(images: "pd.Series[str]") -> "pd.Series[str]":
    """Uploads of one name, as from two folders, keep the prefix that is all that distinguishes them."""
    names = images.str.replace(_UPLOAD + "[0-9a-f]{8}-", "", regex=True)
    return images.mask(
        images.groupby(names).transform("nunique") > 1, images.str.replace(_UPLOAD, "", regex=True)
    )


def _from_tasks(table: Table, left_out: Counter[str]) -> Iterator[_Annotation]:
    for number, task in enumerate(table.records, 1):
        annotations = task.get("annotations") or task.get("completions") or []
        done = [one for one in annotations if not (one.get("was_cancelled") or one.get("skipped"))]
        left_out += Counter({"cancelled annotations": len(annotations) - len(done)})
        left_out += Counter({"tasks that nobody annotated": int(not annotations)})
        for one in done:
            who = one.get("completed_by")
            who = (who.get("email") or who.get("id")) if isinstance(who, dict) else who
            annotation = _Annotation(number, str(number), flat({**task["data"], "annotator": who}))
            results = [result for result in one.get("result") or [] if "value" in result]
            boxes = {r["id"]: box for r in results if "id" in r and (box := _box(r["value"]))}
            for result in results:
                box = _box(result["value"]) or boxes.get(result.get("id"))
                annotation.add(result["from_name"], result["value"], box)
            yield annotation


def _from_rows(table: Table) -> Iterator[_Annotation]:
    """The flat exports keep regions as JSON in a cell, and reduce a region's choice to its word alone."""
    for number, row in rows_of(table):
        cells = {name: cell for name, cell in row.items() if name not in _BOOKKEEPING}
        annotation = _Annotation(number, row.get("id", str(number)), {"annotator": row["annotator"]})
        for name, cell in cells.items():
            value = table.records[number - 1].get(name) if table.records else None
            value = json.loads(cell) if cell.startswith(('["', '[{"', '{"')) else value
            if isinstance(value, list) and len(value) > 1 and all(isinstance(part, str) for part in value):
                raise InputError(
                    f'{table.where(number)}: "{name}" holds answers about several regions, and this export does '
                    "not say which is which. Export the project as JSON."
                )
            parts = [p for p in (value if isinstance(value, list) else [value]) if isinstance(p, dict)]
            for part in parts:
                annotation.add(name, part, _box(part))
            if not parts:
                annotation.answers[None][name] = cell
        if len(annotation.answers) > 1:
            annotation.cells |= annotation.answers.pop(None, {})
        yield annotation


def _box(value: Mapping[str, Any]) -> Box | None:
    """The bounds of a rectangle, ellipse, polygon or key point, in percentages of the image."""
    if "rle" in value:
        raise ValueError("it is a brush mask, and only shapes are read")
    if "points" in value:
        xs, ys = zip(*(map(_coordinate, point) for point in value["points"]), strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))
    if not value.keys() & {"x", "y"}:
        return None
    x, y = _coordinate(value["x"]), _coordinate(value["y"])
    if "height" in value:
        return Box(x, y, x + _coordinate(value["width"]), y + _coordinate(value["height"]))
    across, down = (_coordinate(value.get(name, _POINT_RADIUS)) for name in ("radiusX", "radiusY"))
    return Box(x - across, y - down, x + across, y + down)


def _coordinate(value: object) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(str(value))):
            return number
    raise ValueError(f"its coordinate {json.dumps(value)} is not a number")


def _overlap(one: Box, other: Box) -> float:
    width = max(0.0, min(one.right, other.right) - max(one.left, other.left))
    height = max(0.0, min(one.bottom, other.bottom) - max(one.top, other.top))
    areas = sum((box.right - box.left) * (box.bottom - box.top) for box in (one, other))
    return width * height / (areas - width * height) if areas else 0.0


def _rows(annotations: list[_Annotation]) -> Iterator[tuple[int, Row, Box]]:
    """A row for each annotator and region. Regions of different annotators that overlap are the same person."""
    answered = {name for one in annotations for row in one.answers.values() for name in row}
    people: dict[str, list[Box]] = defaultdict(list)
    for one in annotations:
        cells = {f"requested {name}" if name in answered else name: cell for name, cell in one.cells.items()}
        known = people[one.task]
        free = set(range(len(known)))
        if None in one.answers or not one.answers:
            yield one.number, cells | one.answers.get(None, {}) | {_REGION: ""}, Box(0, 0, 100, 100)
        for box in sorted(filter(None, one.answers)):
            overlap, at = max(((_overlap(box, known[at]), at) for at in free), default=(0.0, 0))
            if overlap < _SAME_PERSON:
                at = len(known)
                known.append(box)
            free.discard(at)
            yield one.number, cells | one.answers[box] | {_REGION: f"{_REGION}{at + 1}"}, known[at]
