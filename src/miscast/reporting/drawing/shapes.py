"""How every plot looks, as simple shapes. The page writes them as SVG, and the export paints them in matplotlib.

Positions are fractions of the drawing's box, from its top left, so a drawing fits any width. Thicknesses are
in CSS pixels. Colours are from Okabe and Ito's palette, and shape or text repeats whatever a colour says.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from miscast.analysis.prose.wording import percent
from miscast.reporting.blocks import Axis, Bar, Bars, Mark, MarkKind, Plot, Row, Scatter

INK, MUTED, GRID, WHITE, BLUE, ORANGE = "#1b2430", "#566170", "#e6e8ec", "#ffffff", "#0b62a4", "#c45500"


class Tone(NamedTuple):
    fill: str
    ink: str
    """For text on that fill."""


SHADES = (
    *(Tone(fill, INK) for fill in ("#f5f8fb", "#e1edf7", "#cbe0f1", "#b0d0e9", "#92bfe0", "#70a9d4")),
    *(Tone(fill, WHITE) for fill in ("#2f74ae", "#1c619c", "#114d83", "#0a3866")),
)
CATEGORIES = (
    Tone(BLUE, WHITE),
    Tone("#eeb040", INK),
    Tone("#007f5e", WHITE),
    Tone("#d999bd", INK),
    Tone("#8ccbf0", INK),
    Tone("#b84f00", WHITE),
    Tone("#e9e07a", INK),
    Tone("#3d4654", WHITE),
    Tone("#c3c8cf", INK),
    Tone("#882255", WHITE),
    Tone("#86cdb9", INK),
    Tone("#332288", WHITE),
)
_MEANINGS: dict[MarkKind, str] = {
    "estimate": "Estimate and its CI",
    "provisional": "Judge alone (provisional) and its CI",
    "raw": "Judge before correction",
    "reference": "Reference and its range",
    "bounds": "If the unclear all went one way",
    "floor": "What chance alone gives",
    "truth": "Planted truth",
}
_NARROWEST_LABELLED = 0.09


@dataclass(frozen=True)
class Stroke:
    x: tuple[float, float]
    y: tuple[float, float]
    colour: str
    thickness: float = 1


@dataclass(frozen=True)
class Band:
    left: float
    width: float
    colour: str
    tooltip: str = ""
    top: float = 0
    height: float = 1


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    colour: str
    fill: str
    radius: float
    thickness: float


@dataclass(frozen=True)
class Caption:
    x: float
    y: float
    text: str
    colour: str = INK
    upward: bool = False
    anchor: Literal["start", "middle", "end"] = "middle"
    bold: bool = False


Shape = Stroke | Band | Dot | Caption


def shade(fraction: float) -> int:
    """The place in `SHADES` of a heat map's cell."""
    return round(fraction * (len(SHADES) - 1))


def legend(block: Plot | Bars | Scatter) -> dict[str, list[Shape]]:
    """A small drawing for each thing that the block tells apart, by its meaning."""
    if isinstance(block, Bars):
        return {answer: [Band(0.5, 0.5, _tone(block, n).fill)] for n, answer in enumerate(block.answers)}
    if isinstance(block, Scatter):
        return {point.label: _numbered(point.place, 0.7, 0.5) for point in block.points}
    kinds = {mark.kind for row in block.rows for mark in row.marks}
    return {
        meaning: list(_mark(Mark(kind, 0.5, 0.08, 0.92), Axis(), offset=0))
        for kind, meaning in _MEANINGS.items()
        if kind in kinds
    }


def scale(axis: Axis) -> Iterator[Shape]:
    """The labels of an interval plot's axis."""
    return (Caption(axis.at(value), 0.5, label, MUTED) for value, label in axis.ticks)


def intervals(row: Row, axis: Axis) -> Iterator[Shape]:
    """One row of an interval plot."""
    yield from (Stroke((axis.at(value), axis.at(value)), (0, 1), GRID) for value, _ in axis.ticks)
    if axis.low < 0 < axis.high:
        yield Stroke((axis.at(0), axis.at(0)), (0, 1), MUTED)
    for mark in row.marks:
        yield from _mark(mark, axis)


def _mark(mark: Mark, axis: Axis, offset: float = 0.3) -> Iterator[Shape]:
    """The truth stands `offset` above the estimate, and the uncorrected judge as far below."""
    x, low, high = (None if v is None else axis.at(v) for v in (mark.value, mark.low, mark.high))
    span = None if low is None or high is None else (low, high)
    if mark.kind == "truth":
        if x is not None:
            yield Caption(x, 0.5 - offset, "▼")
    elif mark.kind == "bar":
        if x is not None:
            yield Band(0, x, SHADES[3].fill, top=0.14, height=0.72)
    elif mark.kind == "bounds":
        if span:
            yield Stroke(span, (0.5, 0.5), "#cfe1f0", 8)
    elif mark.kind in ("reference", "floor"):
        colour, thickness = (ORANGE, 2) if mark.kind == "reference" else (MUTED, 1)
        if span:
            yield Band(span[0], span[1] - span[0], f"{colour}28")  # Translucent.
        if x is not None:
            yield Stroke((x, x), (0, 1), colour, thickness)
    else:
        is_raw = mark.kind == "raw"
        y, colour, radius, weight = (0.5 + offset, "#737d8a", 3, 1.25) if is_raw else (0.5, BLUE, 4.5, 2.25)
        if span:
            yield Stroke(span, (y, y), colour, weight)
        if x is not None:
            yield Dot(x, y, colour, colour if mark.kind == "estimate" else WHITE, radius, weight)


def segments(bar: Bar, bars: Bars) -> Iterator[Shape]:
    """One stacked bar. Corrected shares are estimated one by one and need not sum to one, so they are rescaled."""
    left, total = 0.0, sum(bar.shares)
    for place, (answer, share) in enumerate(zip(bars.answers, bar.shares, strict=True)):
        if width := share / total:
            tone = _tone(bars, place)
            yield Band(left, width, tone.fill, f"{answer} {percent(share)}")
            yield Stroke((left, left), (0, 1), WHITE, 1.5)
            if width >= _NARROWEST_LABELLED:
                yield Caption(left + width / 2, 0.5, percent(share), tone.ink)
            left += width


def _tone(bars: Bars, place: int) -> Tone:
    if bars.ordered:
        return SHADES[1 + round((len(SHADES) - 2) * place / max(len(bars.answers) - 1, 1))]
    return CATEGORIES[place % len(CATEGORIES)]


def crosses(scatter: Scatter) -> Iterator[Shape]:
    """A whole scatter plot. Its axes' labels lie outside the box."""
    for at, label in Axis().ticks:
        yield from (Stroke((at, at), (0, 1), GRID), Stroke((0, 1), (at, at), GRID))
        yield from (Caption(at, 1.05, label), Caption(-0.06, 1 - at, label))
    yield from (Caption(0.5, 1.13, scatter.across), Caption(-0.135, 0.5, scatter.up, upward=True))
    for point in scatter.points:
        x, left, right = (v or 0 for v in (point.across.value, point.across.low, point.across.high))
        y, low, high = (1 - (v or 0) for v in (point.up.value, point.up.low, point.up.high))
        colour = CATEGORIES[point.place].fill
        yield from (Stroke((left, right), (y, y), colour, 1.75), Stroke((x, x), (low, high), colour, 1.75))
        yield from _numbered(point.place, x, y)


def _numbered(place: int, x: float, y: float) -> list[Shape]:
    fill, ink = CATEGORIES[place]
    return [Dot(x, y, fill, fill, 8, 0), Caption(x, y, str(place + 1), ink)]
