"""What keeps ink and position from giving an answer away."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from eyechart.generated.canvas import SIDE, Colour, Mark, Shape

_MARGIN = 8
FILL: dict[Shape, float] = {
    "square": 1,
    "circle": math.pi / 4,
    "triangle": 1 / 2,
    "star": 0.2939,
}
"""A shape's area over its size squared."""


def with_area(mark: Mark, area: float) -> Mark:
    # Rounded, so that no machine's last digit changes a question.
    return replace(mark, size=round(math.sqrt(area / FILL[mark.shape]), 2))


def anywhere(rng: Random, marks: Sequence[Mark]) -> list[Mark]:
    """The marks moved together, by whole pixels, to any place where they fit."""

    def shift(spans: list[tuple[float, float]]) -> int:
        low, high = min(c - s / 2 for c, s in spans), max(c + s / 2 for c, s in spans)
        return rng.randint(math.ceil(_MARGIN - low), math.floor(SIDE - _MARGIN - high))

    dx, dy = shift([(m.x, m.width) for m in marks]), shift([(m.y, m.size) for m in marks])
    return [replace(mark, x=mark.x + dx, y=mark.y + dy) for mark in marks]


def diameter_showing(shown: int, front: int, overlap: float) -> int:
    """Of a disc that shows as much, behind one of diameter `front`, as a whole disc of `shown`."""

    def error(diameter: int) -> float:
        a, b = diameter / 2, front / 2
        apart = a + b - overlap
        hidden = _segment(a, b, apart) + _segment(b, a, apart)
        return abs(math.pi * (a**2 - shown**2 / 4) - hidden)

    return min(range(shown, 2 * shown, 2), key=error)


def _segment(radius: float, other: float, apart: float) -> float:
    """The area of a disc beyond the chord on which another disc crosses it."""
    angle = 2 * math.acos((apart**2 + radius**2 - other**2) / (2 * apart * radius))
    return radius**2 * (angle - math.sin(angle)) / 2


def tint(lightness: float, chroma: float, hue: float) -> Colour:
    """The sRGB colour of CIELAB's L*, C* and hue in degrees. Pillow's LAB has only whole steps."""
    a, b = chroma * math.cos(math.radians(hue)), chroma * math.sin(math.radians(hue))
    level = (lightness + 16) / 116
    x, y, z = 0.95047 * (level + a / 500) ** 3, level**3, 1.08883 * (level - b / 200) ** 3
    red, green, blue = (
        round(255 * (1.055 * linear ** (1 / 2.4) - 0.055))
        for linear in (
            3.2406 * x - 1.5372 * y - 0.4986 * z,
            -0.9689 * x + 1.8758 * y + 0.0415 * z,
            0.0557 * x - 0.2040 * y + 1.0570 * z,
        )
    )
    return red, green, blue
