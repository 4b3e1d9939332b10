"""Upright bars with error bars, side by side for each group, as journals print them."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from miscast.analysis.prose.wording import percent
from miscast.reporting.blocks import Axis, Mark
from miscast.reporting.drawing.shapes import CATEGORIES, GRID, INK, ORANGE, Band, Caption, Shape, Stroke

_FILLS = [CATEGORIES[place].fill for place in (4, 1, 10, 3, 8, 6, 0, 2, 9)]
"""The pale ones first, since error bars are drawn over them."""
_FILLED, _MOST_NUMBERED, _LETTERS_ACROSS = 0.78, 30, 105


@dataclass(frozen=True)
class BarChart:
    axis_label: str
    groups: Sequence[tuple[str, str]]
    """Each group's name, and the line beneath it."""
    series: Mapping[str, Sequence[Sequence[Mark]]]
    """By name, each group's marks: its estimate, if it has one, and any reference."""


def columns(chart: BarChart) -> Iterator[Shape]:
    """The whole chart. Its axes' labels lie outside the box."""
    for at, label in Axis().ticks:
        yield from (Stroke((0, 1), (1 - at, 1 - at), GRID), Caption(-0.01, 1 - at, label, anchor="end"))
    yield Caption(-0.078, 0.5, textwrap.shorten(chart.axis_label, 48, placeholder="…"), upward=True)
    slot = 1 / len(chart.groups)
    width = min(slot * _FILLED / len(chart.series), 0.12)
    is_numbered = len(chart.groups) * len(chart.series) <= _MOST_NUMBERED
    for place, (name, beneath) in enumerate(chart.groups):
        middle = (place + 0.5) * slot
        lines = textwrap.fill(name, int(_LETTERS_ACROSS * slot), max_lines=2, placeholder="…")
        yield Caption(middle, 1.1, f"{lines}\n{beneath}".strip())
        for number, marks in enumerate(chart.series.values()):
            left = middle + (number - len(chart.series) / 2) * width
            for mark in marks[place]:
                yield from _bar(mark, left, width, _FILLS[number], is_numbered=is_numbered)
    yield from (Stroke((0, 1), (1, 1), INK, 1.5), Stroke((0, 0), (0, 1), INK, 1.5))


def legend(chart: BarChart) -> dict[str, list[Shape]]:
    keys: dict[str, list[Shape]] = {
        name: [Band(0.5, 0.5, _FILLS[number])] for number, name in enumerate(chart.series) if name
    }
    if any(
        mark.kind == "reference" for groups in chart.series.values() for marks in groups for mark in marks
    ):
        keys["Reference"] = [Stroke((0.1, 1), (0.5, 0.5), ORANGE, 3)]
    return keys


def _bar(mark: Mark, left: float, width: float, colour: str, *, is_numbered: bool) -> Iterator[Shape]:
    if mark.value is None:
        return
    top, middle = 1 - mark.value, left + width / 2
    if mark.kind == "reference":
        yield Stroke((left, left + width), (top, top), ORANGE, 3)
        return
    yield Band(left + width * 0.05, width * 0.9, colour, top=top, height=mark.value)
    ends = (1 - (mark.low or 0.0), top if mark.high is None else 1 - mark.high)
    if mark.low is not None:
        cap = min(width / 5, 0.008)
        yield Stroke((middle, middle), ends, INK, 1.5)
        yield from (Stroke((middle - cap, middle + cap), (end, end), INK, 1.5) for end in ends)
    if is_numbered:
        yield Caption(middle, ends[1] - 0.035, percent(mark.value).removesuffix("%"))
