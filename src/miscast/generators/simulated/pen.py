"""Flat shapes in a figure's own coordinates, on a Pillow image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageColor, ImageDraw

Point = tuple[float, float]

SUPERSAMPLING = 3  # Pillow does not smooth edges, so we draw large and shrink.


@dataclass(frozen=True)
class Pen:
    draw: ImageDraw.ImageDraw
    origin: Point
    unit: Point
    """Pixels to one unit across and down. A negative first number mirrors the drawing."""

    @classmethod
    def on(cls, image: Image.Image) -> "Pen":
        """A pen for which the image is 100 units high, with the origin at the middle of its top edge."""
        return cls(ImageDraw.Draw(image), (image.width / 2, 0), (image.height / 100,) * 2)

    def moved(self, x: float, y: float, scale: float = 1) -> "Pen":
        return Pen(self.draw, self.pixel((x, y)), (self.unit[0] * scale, self.unit[1] * scale))

    def mirrored(self) -> "Pen":
        return replace(self, unit=(-self.unit[0], self.unit[1]))

    def both_sides(self) -> tuple["Pen", "Pen"]:
        return self, self.mirrored()

    def pixel(self, point: Point) -> Point:
        return self.origin[0] + point[0] * self.unit[0], self.origin[1] + point[1] * self.unit[1]

    def polygon(self, colour: str, *points: Point) -> None:
        self.draw.polygon([self.pixel(point) for point in points], fill=colour)

    def blob(self, colour: str, *points: Point) -> None:
        """A smooth closed shape through the points. A point given twice makes a corner."""
        self.polygon(colour, *_spline([points[-1], *points, *points[:2]]))

    def symmetric(self, colour: str, *right_half: Point) -> None:
        """A blob from its right half, which starts and ends on the axis."""
        self.blob(colour, *right_half, *((-x, y) for x, y in reversed(right_half[1:-1])))

    def stroke(self, colour: str, width: float, *points: Point) -> None:
        """A smooth line with round ends."""
        path = _spline([points[0], *points, points[-1]])
        self.draw.line([self.pixel(point) for point in path], fill=colour, width=round(width * self.unit[1]))
        for joint in path:  # Pillow's own curved joints leave cracks.
            self.oval(colour, *joint, width / 2)

    def oval(self, colour: str, x: float, y: float, across: float, down: float | None = None) -> None:
        down = down or across
        self.draw.ellipse(self.bounds(x - across, y - down, x + across, y + down), fill=colour)

    def rectangle(self, colour: str, corner: Point, opposite: Point, radius: float = 0) -> None:
        self.draw.rounded_rectangle(self.bounds(*corner, *opposite), radius * self.unit[1], fill=colour)

    def bounds(
        self, left: float, top: float, right: float, bottom: float
    ) -> tuple[float, float, float, float]:
        (x0, y0), (x1, y1) = self.pixel((left, top)), self.pixel((right, bottom))
        return min(x0, x1), y0, max(x0, x1), y1


def mix(colour: str, other: str, amount: float) -> str:
    channels = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * amount):02x}" for a, b in channels)


def shade(colour: str, amount: float = 0.15) -> str:
    return mix(colour, "#200c10", amount)


_STEPS = np.linspace(0, 1, 9)[:, None] ** np.arange(4)
_CATMULL_ROM = _STEPS @ np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2


def _spline(points: Sequence[Point]) -> list[Point]:
    spans = np.array([points[start : start + 4] for start in range(len(points) - 3)], dtype=float)
    return [(x, y) for x, y in (_CATMULL_ROM @ spans).reshape(-1, 2).tolist()]
