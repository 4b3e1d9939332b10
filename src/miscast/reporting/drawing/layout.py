"""Every table, heat map, interval plot and stacked bar as one grid: a row is a label, a drawing and cells.

The page writes a grid as an HTML table, and the export paints it. Neither knows which block it came from.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from miscast.analysis.prose.wording import percent
from miscast.reporting.blocks import Bars, Cell, DisplayTable, Plot
from miscast.reporting.drawing import shapes
from miscast.reporting.drawing.shapes import Shape

_PADDING, _LONGEST_WORD, _DRAWING, _LABEL, _PROSE = 2, 22, 24, 18, 24
"""In characters."""


@dataclass(frozen=True)
class GridRow:
    label: str
    heading: str
    cells: Sequence[Cell]
    drawing: Sequence[Shape] = ()
    spoken: str = ""
    """The drawing in words, unless the cells say the same."""


@dataclass(frozen=True)
class Grid:
    title: str
    note: str
    style: str
    columns: Sequence[str]
    """The labels' heading, then the cells'."""
    rows: Sequence[GridRow]
    scale: Sequence[Shape] = ()
    """Drawn above the rows' drawings."""
    legend: Mapping[str, Sequence[Shape]] = field(default_factory=dict)

    @property
    def is_drawn(self) -> bool:
        return any(row.drawing for row in self.rows)

    @property
    def has_long_words(self) -> bool:
        """Whether some word, such as a path, is too long for any column and must be broken."""
        texts = (text for row in self.rows for text in (row.label, *map(str, row.cells)))
        return _longest_word([*self.columns, *texts]) == _LONGEST_WORD

    @property
    def has_long_labels(self) -> bool:
        """Whether rows are labelled by sentences, such as prompts."""
        return any(len(row.label) > 2 * _LABEL for row in self.rows)

    @property
    def least_width(self) -> int:
        """The characters that it needs across to be read as a table. With less room, each row is set as a card."""
        longest = max((len(row.label) for row in self.rows), default=0)
        words = [self.columns[0], *(row.label for row in self.rows)]
        width = max(
            _longest_word(words), min(longest, _LABEL) if self.is_drawn else min(longest, _LABEL) // 2
        )
        for place, heading in enumerate(self.columns[1:]):
            cells = [cell for row in self.rows for cell in row.cells[place : place + 1]]
            texts = [text for cell in cells for text in (cell.text, cell.detail)]
            whole = min(max((len(str(cell)) for cell in cells), default=0), _PROSE)
            # A plot's numbers stay on one line, and prose is not set a word to a line.
            least = whole if self.is_drawn or self.style == "words" else 0
            width += _PADDING + max(_longest_word([heading.replace("_", "_ "), *texts]), least)
        return width + _DRAWING * self.is_drawn


def lay_out(block: DisplayTable | Bars) -> Grid:
    if isinstance(block, Bars):
        rows = [
            GridRow(
                bar.label,
                bar.heading,
                [Cell(bar.n)],
                list(shapes.segments(bar, block)),
                ", ".join(
                    f"{name} {percent(share)}" for name, share in zip(block.answers, bar.shares, strict=True)
                ),
            )
            for bar in block.rows
        ]
        return Grid(block.title, block.note, "plot bars", ["Group", "n"], rows, legend=shapes.legend(block))
    level = f"{min(block.levels)} CI" if len(block.levels) == 1 else ""

    def bare(cell: Cell | str) -> Cell:
        """Without the level, if the whole table has one."""
        if isinstance(cell, str):
            return Cell(cell)
        return replace(cell, detail=cell.detail.replace(f"{level} ", "")) if level else cell

    rows = [
        GridRow(
            row.label,
            row.heading,
            [bare(cell) for cell in row.cells],
            list(shapes.intervals(row, block.axis)) if isinstance(block, Plot) else (),
        )
        for row in block.rows
    ]
    if not isinstance(block, Plot):
        return Grid(block.title, block.footnote, block.style, block.columns, rows)
    scale, legend = list(shapes.scale(block.axis)), shapes.legend(block)
    legend = {meaning.replace("its CI", level or "its CI"): key for meaning, key in legend.items()}
    return Grid(
        block.title, block.note if level else block.footnote, "plot", block.columns, rows, scale, legend
    )


def _longest_word(texts: Sequence[str]) -> int:
    return min(max((len(word) for text in texts for word in text.split(" ")), default=0), _LONGEST_WORD)
