"""Boxes and affine matrices."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from eyechart.game.svg.values import numbers, written


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, points: Iterable[complex]) -> "Box":
        xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
        return cls(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))

    @property
    def corners(self) -> list[complex]:
        left, top, right, bottom = self.x, self.y, self.x + self.width, self.y + self.height
        return [
            complex(left, top),
            complex(right, top),
            complex(right, bottom),
            complex(left, bottom),
        ]

    @property
    def empty(self) -> bool:
        return self.width < 1e-9 or self.height < 1e-9

    @property
    def diagonal(self) -> float:
        """What 100% is for a length with no direction."""
        return math.hypot(self.width, self.height) / math.sqrt(2)

    @property
    def attributes(self) -> dict[str, str]:
        return dict(zip(self._fields, map(written, self), strict=True))

    def padded(self, by: float) -> "Box":
        return Box(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)

    def within(self, other: "Box") -> "Box":
        x, y = max(self.x, other.x), max(self.y, other.y)
        ours, theirs = self.corners[2], other.corners[2]
        right, bottom = min(ours.real, theirs.real), min(ours.imag, theirs.imag)
        return Box(x, y, max(0, right - x), max(0, bottom - y))


UNIT = Box(0, 0, 1, 1)


def union(boxes: Iterable[Box | None]) -> Box | None:
    corners = [corner for box in boxes if box for corner in box.corners]
    return Box.around(corners) if corners else None


class Matrix(NamedTuple):
    a: float = 1
    b: float = 0
    c: float = 0
    d: float = 1
    e: float = 0
    f: float = 0

    @classmethod
    def shift(cls, by: complex) -> "Matrix":
        return cls(e=by.real, f=by.imag)

    @classmethod
    def turn(cls, degrees: float) -> "Matrix":
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        return cls(cos, sin, -sin, cos)

    @classmethod
    def onto(cls, box: Box) -> "Matrix":
        """From the unit square."""
        return cls(box.width, 0, 0, box.height, box.x, box.y)

    def __matmul__(self, first: "Matrix") -> "Matrix":
        a, b, c, d, e, f = first
        return Matrix(
            self.a * a + self.c * b,
            self.b * a + self.d * b,
            self.a * c + self.c * d,
            self.b * c + self.d * d,
            self.a * e + self.c * f + self.e,
            self.b * e + self.d * f + self.f,
        )

    def __str__(self) -> str:
        return f"matrix({written(*self)})"

    @property
    def scale(self) -> float:
        """The mean magnification; 0 if nothing can be drawn through this matrix."""
        area = abs(self.a * self.d - self.b * self.c)
        return math.sqrt(area) if 1e-24 < area < 1e24 else 0

    def point(self, point: complex) -> complex:
        x, y = point.real, point.imag
        return complex(self.a * x + self.c * y + self.e, self.b * x + self.d * y + self.f)

    def box(self, box: Box) -> Box:
        return Box.around(map(self.point, box.corners))


def view_box(text: str | None) -> Box | None:
    values = numbers(text or "")
    return Box(*values) if len(values) == 4 and not Box(*values).empty else None


def fitted(view: Box | None, port: Box, aspect: str | None = None) -> Matrix:
    """What a `viewBox` and its `preserveAspectRatio` do."""
    if view is None:
        return Matrix(e=port.x, f=port.y)
    aspect = aspect or ""
    across, down = port.width / view.width, port.height / view.height
    if "none" not in aspect:
        across = down = (max if "slice" in aspect else min)(across, down)
    left = 0 if "xMin" in aspect else 1 if "xMax" in aspect else 0.5
    top = 0 if "YMin" in aspect else 1 if "YMax" in aspect else 0.5
    x = port.x + left * (port.width - view.width * across) - view.x * across
    y = port.y + top * (port.height - view.height * down) - view.y * down
    return Matrix(across, 0, 0, down, x, y)
