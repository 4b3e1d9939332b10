"""What a section is made of. Blocks hold plain text and numbers; the page, Word and LaTeX each escape their own."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from math import ceil, floor, log10
from pathlib import Path
from typing import Any, Literal, Self

from miscast.analysis.prose.wording import confidence
from miscast.io.images import Box

_CHARACTERS_A_LINE = 115


@dataclass(frozen=True)
class Outline:
    box: Box
    label: str = ""


@dataclass(frozen=True, eq=False)
class Picture:
    """A file in `media/`, or a text where the item has no image."""

    media: str | None
    description: str
    caption: str = ""
    outlines: Sequence[Outline] = ()
    text: str = ""
    source: str | None = None
    """The file that it is an edit of. The two are always shown side by side."""


@dataclass(frozen=True)
class Strip:
    title: str
    pictures: Sequence[Picture]
    total: int | None = None
    """How many items the pictures stand for."""
    large: bool = False
    missing: int = 0
    """How many of `total` have no image file."""
    note: str = ""


@dataclass(frozen=True, eq=False)
class Gallery:
    """The items behind a number, shown when the number is pressed."""

    title: str
    strips: Sequence[Strip]


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    """Smaller, after the text: an interval, or why there is no value."""
    shade: float | None = None
    """From 0 to 1, for a heat map."""
    verdict: str = ""
    gallery: Gallery | None = None
    level: float | None = None
    """The confidence level of the interval in `detail`."""

    def __str__(self) -> str:
        return f"{self.text} ({self.detail})" if self.text and self.detail else self.text or self.detail


MarkKind = Literal["bar", "bounds", "reference", "floor", "raw", "estimate", "provisional", "truth"]


@dataclass(frozen=True)
class Mark:
    kind: MarkKind
    value: float | None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Row:
    label: str
    cells: Sequence[Cell | str] = ()
    marks: Sequence[Mark] = ()
    heading: str = ""
    """Neighbouring rows with the same heading stand together under it."""


@dataclass(frozen=True)
class DisplayTable:
    title: str
    columns: Sequence[str]
    """The first is the heading of the rows' labels."""
    rows: Sequence[Row]
    note: str = ""
    style: Literal["numbers", "words", "heat"] = "numbers"

    @property
    def parts(self) -> list[tuple[str, list[Row]]]:
        """The rows under each heading."""
        return [(heading, list(rows)) for heading, rows in groupby(self.rows, lambda row: row.heading)]

    @property
    def levels(self) -> set[str]:
        """The confidence levels of its intervals, such as "95%"."""
        cells = (cell for row in self.rows for cell in row.cells if isinstance(cell, Cell))
        return {confidence(cell.level) for cell in cells if cell.level}

    @property
    def footnote(self) -> str:
        """The note, after the level of the intervals. One at a level other than 95% also gives its own."""
        if len(levels := self.levels) == 1:
            return f"Ranges are {min(levels)} CIs. {self.note}".strip()
        return f"{'Ranges are 95% CIs, or as marked.' * ('95%' in levels)} {self.note}".strip()

    @property
    def widths(self) -> list[float]:
        """Each column's fraction of a printed page: room for its longest word, and more for longer text."""
        lines = [self.columns, *([row.label, *map(str, row.cells)] for row in self.rows)]
        least, wanted = [], []
        for head, *body in zip_longest(*lines, fillvalue=""):
            least.append(3 + min(max(map(len, " ".join([head, *body]).split()), default=0), 18))
            wanted.append(max(3 + max(map(len, body), default=0) - least[-1], 1))
        spare = max(_CHARACTERS_A_LINE - sum(least), 0)
        needs = [need + spare * more / sum(wanted) for need, more in zip(least, wanted, strict=True)]
        return [need / sum(needs) for need in needs]


class TableContinuation(DisplayTable):
    """In a paper, a further part of the table before it, which shares its number."""


@dataclass(frozen=True)
class Axis:
    low: float = 0.0
    high: float = 1.0
    scale: float = 100
    suffix: str = "%"

    @classmethod
    def around(cls, values: Sequence[float]) -> Self:
        """For plain numbers: round ends that hold them all."""
        step = 10.0 ** floor(log10(max(values) - min(values) or 1))
        low = floor(min(values) / step) * step
        return cls(low, max(ceil(max(values) / step) * step, low + step), 1, "")

    def at(self, value: float) -> float:
        """The fraction of the way along."""
        return min(max((value - self.low) / (self.high - self.low), 0), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        values = (self.low + step * (self.high - self.low) / 4 for step in range(5))
        return [
            (value, f"{round(value * self.scale, 2):g}{self.suffix}".replace("-", "−")) for value in values
        ]


@dataclass(frozen=True)
class Plot(DisplayTable):
    """A table whose rows' marks are drawn as intervals between the label and the cells."""

    axis: Axis = Axis()


@dataclass(frozen=True)
class Bar:
    label: str
    shares: Sequence[float]
    n: str
    heading: str = ""


@dataclass(frozen=True)
class Bars:
    """How each group divides among a question's answers."""

    title: str
    answers: Sequence[str]
    rows: Sequence[Bar]
    note: str = ""
    ordered: bool = False


@dataclass(frozen=True)
class Point:
    place: int
    """Sets its number and colour, which are the same in plots that share a legend."""
    label: str
    across: Mark
    up: Mark


@dataclass(frozen=True)
class Scatter:
    """Two shares against each other, each with its interval."""

    title: str
    across: str
    up: str
    points: Sequence[Point]
    note: str = ""


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "aside", "warning", "heading"] = "plain"


@dataclass(frozen=True)
class Statement:
    """A finding, with the claim that it bears on in smaller type beneath."""

    claim: str
    support: str


@dataclass(frozen=True)
class Bullets:
    title: str
    lines: Sequence[str | Statement]
    verdict: str = ""
    more: Sequence[str | Statement] = ()
    """Folded away beneath the lines."""


@dataclass(frozen=True)
class Folded:
    """Blocks that are shown when their title is pressed."""

    title: str
    blocks: Sequence["Block"]
    open: bool = False


@dataclass(frozen=True)
class Columns:
    """Blocks side by side, where there is room."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Custom:
    """A Jinja template, rendered with `data`, for what no other block can show."""

    template: str
    data: Mapping[str, Any] = field(default_factory=dict)
    folder: Path | None = None
    """Where the template is, if not in `page/templates/`. The page takes in the stylesheets there too."""


@dataclass(frozen=True)
class Opening:
    """The first screen: a few sentences and what they rest on, beside a chart and above pictures."""

    sentences: Sequence[tuple[str, str]]
    """Each one's subject, if that is a generator's name, and the rest of it."""
    grounds: Sequence[str]
    warnings: Sequence[str]
    blocks: Sequence["Plot | Strip"]


Block = Strip | DisplayTable | Bars | Scatter | Text | Bullets | Folded | Columns | Custom | Opening


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    lead: str = ""
    """One or two plain sentences on what the section shows."""
    opening: Sequence[Plot | Strip] = ()
    """A chart and pictures that it offers for the report's first screen."""


def flatten(parts: Iterable[Section | Block]) -> Iterator[Block]:
    """Every block that holds no others."""
    for part in parts:
        yield from flatten(part.blocks) if isinstance(part, Section | Folded | Columns | Opening) else [part]
