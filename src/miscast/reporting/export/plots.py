"""Grids and drawings painted at a journal's width. `reporting/drawing/` decides what is in them."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from miscast.reporting.blocks import Bars, Cell, DisplayTable, Scatter
from miscast.reporting.drawing import bar_charts, shapes
from miscast.reporting.drawing.bar_charts import BarChart
from miscast.reporting.drawing.layout import Grid, GridRow, lay_out
from miscast.reporting.drawing.shapes import INK, MUTED, Band, Caption, Dot, Shape, Stroke

Panel = DisplayTable | Bars | Scatter | BarChart

# Lengths are in points, from the top left.
_WIDTH = 510  # Two columns, or 180 mm.
_PIXEL, _LETTER, _LINE, _GUTTER = 0.5, 4.2, 8.5, 14
_LONGEST_LABEL, _KEYS_ACROSS = 40, 3
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


def style() -> AbstractContextManager[None]:
    """Text stays text: editable in the files, and never read as TeX, whatever the user's own settings."""
    return mpl.rc_context(
        {
            "text.usetex": False,
            "text.parse_math": False,
            "pdf.fonttype": 42,
            "svg.fonttype": "none",
            "font.family": "sans-serif",
            "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
            "font.size": 7,
            "lines.solid_capstyle": "butt",
        }
    )


def draw(panels: Sequence[Panel], stamp: str) -> Figure:
    """The panels, which are all of one kind, above their legend."""
    sheet = _Sheet()
    if stamp:
        sheet.paint([Caption(1, 0.5, stamp, shapes.ORANGE, anchor="end")], 0, _WIDTH, 12)
        sheet.top += 12
    if grids := [lay_out(panel) for panel in panels if isinstance(panel, DisplayTable | Bars)]:
        sheet.grids(grids)
        sheet.legend({meaning: key for grid in grids for meaning, key in grid.legend.items()})
    elif scatters := [panel for panel in panels if isinstance(panel, Scatter)]:
        for place, scatter in enumerate(scatters):
            sheet.paint(shapes.crosses(scatter), 42 + place * _WIDTH / 2, 195, 170, down=8)
        sheet.top += 210
        sheet.legend({meaning: key for each in scatters for meaning, key in shapes.legend(each).items()})
    for chart in (panel for panel in panels if isinstance(panel, BarChart)):
        sheet.paint(bar_charts.columns(chart), 42, _WIDTH - 48, 160, down=12)
        sheet.top += 205
        sheet.legend(bar_charts.legend(chart))
    return sheet.figure()


class _Sheet:
    """Shapes in their places, filled from the top down."""

    def __init__(self) -> None:
        self.top = 2.0
        self._placed: list[tuple[Shape, Affine2D]] = []

    def paint(
        self, drawing: Iterable[Shape], left: float, width: float, height: float, down: float = 0
    ) -> None:
        box = Affine2D().scale(width, height).translate(left, self.top + down)
        self._placed += [(shape, box) for shape in drawing]

    def figure(self) -> Figure:
        figure = Figure(figsize=((_WIDTH + 4) / 72, (height := self.top + 2) / 72))
        to_inches = Affine2D().translate(2, -height).scale(1 / 72, -1 / 72)
        for shape, box in self._placed:
            artist = _artist(shape)
            artist.set(transform=box + to_inches + figure.dpi_scale_trans, zorder=1)
            figure.add_artist(artist)
        return figure

    def legend(self, keys: Mapping[str, Sequence[Shape]]) -> None:
        for place, (meaning, key) in enumerate(keys.items()):
            left = place % _KEYS_ACROSS * _WIDTH / _KEYS_ACROSS
            self.paint(key, left, 18, 10, down=(down := place // _KEYS_ACROSS * 13))
            self.paint([Caption(0, 0.5, _wrapped(meaning, 150, 1), anchor="start")], left + 22, 1, 10, down)
        self.top += 13 * -(-len(keys) // _KEYS_ACROSS)

    def grids(self, grids: Sequence[Grid]) -> None:
        """Side by side where they have the same rows, which are then labelled once."""
        labels = [[(row.heading, _label(grid, row)) for row in grid.rows] for grid in grids]
        is_alike = all(each == labels[0] for each in labels)
        room = 3 if grids[0].is_drawn or len(grids[0].columns) <= 3 else 1
        across = 1 if not is_alike else min(2 if len(grids) == 4 else len(grids), room)
        longest = max(len(label) for each in labels for _, label in each)
        margin = _LETTER * min(longest, _LONGEST_LABEL if across == 1 else _LONGEST_LABEL * 2 // 3) + 8
        for start in range(0, len(grids), across):
            self._band(grids[start : start + across], margin, (_WIDTH - margin) / across, alone=across == 1)

    def _band(self, grids: Sequence[Grid], margin: float, width: float, *, alone: bool) -> None:
        """One row of panels: their titles, the heads of their columns, then their rows."""
        placed = [(grid, margin + place * width) for place, grid in enumerate(grids)]
        inner = width - _GUTTER
        for grid, left in placed:
            title = _wrapped(grid.title, 0.9 * inner, 2)
            self.paint([Caption(0, 0.5, title, anchor="start", bold=True)], left, inner, 20)
        self.top += 20
        numbers = max(len(_number(row, alone)) for grid in grids for row in grid.rows) * _LETTER + 10
        for grid, left in placed:
            self.paint(grid.scale, left, inner - numbers, 16)
            self._cells([Cell("", name) for name in grid.columns[1:] if not grid.is_drawn], left, inner, 16)
        self.top += 16
        for place, first in enumerate(grids[0].rows):
            if first.heading and (not place or first.heading != grids[0].rows[place - 1].heading):
                heading = _wrapped(first.heading, _WIDTH, 1)
                self.paint([Caption(0, 0.6, heading, MUTED, anchor="start", bold=True)], 0, 1, 14)
                self.top += 14
            label = _wrapped(_label(grids[0], first), margin - 8, 3)
            height = max(17 if first.drawing else 24, _LINE * label.count("\n") + 11)
            self.paint([Caption(0, 0.5, label, anchor="start")], 0, 1, height)
            for grid, left in placed:
                row = grid.rows[place]
                if row.drawing:
                    self.paint(row.drawing, left, inner - numbers, height)
                    number = Caption(0, 0.5, _number(row, alone), anchor="start")
                    self.paint([number], left + inner - numbers + 7, 1, height)
                else:
                    self._cells(row.cells, left, inner, height)
            self.top += height
        self.top += 10

    def _cells(self, cells: Sequence[Cell], left: float, width: float, height: float) -> None:
        for place, cell in enumerate(cells):
            each = width / len(cells)
            fill, ink = ("none", INK) if cell.shade is None else shapes.SHADES[shapes.shade(cell.shade)]
            drawing: list[Shape] = [
                Band(0.01, 0.98, fill, top=0.03, height=0.94),
                Caption(0.5, 0.32, cell.text, ink, bold=True),
                Caption(
                    0.5, 0.72 if cell.text else 0.5, _wrapped(cell.detail, each, 1 if cell.text else 2), ink
                ),
            ]
            self.paint(drawing, left + place * each, each, height)


def _label(grid: Grid, row: GridRow) -> str:
    sizes = (cell.text for name, cell in zip(grid.columns[1:], row.cells, strict=False) if name == "n")
    return row.label + "".join(f" (n\u00a0=\u00a0{n})" for n in sizes if row.drawing and not row.spoken)


def _number(row: GridRow, alone: bool) -> str:
    """A row's first cell, with its interval where there is room."""
    first = row.cells[0] if row.cells else Cell("")
    return _wrapped(f"n = {first}" if row.spoken else str(first) if alone else first.text, 170, 1)


def _wrapped(text: str, width: float, lines: int) -> str:
    return textwrap.fill(text, max(int(width / _LETTER), 4), max_lines=lines, placeholder="…")


def _artist(shape: Shape) -> Artist:
    match shape:
        case Stroke(x, y, colour, thickness):
            return Line2D(x, y, color=colour, linewidth=thickness * _PIXEL)
        case Band(left, width, colour, _, top, height):
            return Rectangle((left, top), width, height, facecolor=colour, linewidth=0)
        case Dot(x, y, colour, fill, radius, thickness):
            size, edge = 2 * radius * _PIXEL, thickness * _PIXEL
            return Line2D([x], [y], marker="o", markersize=size, mec=colour, mew=edge, mfc=fill)
        case Caption(x, y, text, colour, upward, anchor, bold):
            printable = "".join(each if each.isprintable() or each == "\n" else " " for each in text)
            weight, align = "bold" if bold else "normal", _ALIGNMENTS[anchor]
            return Text(
                x, y, printable, color=colour, rotation=90 * upward, ha=align, va="center", weight=weight
            )
