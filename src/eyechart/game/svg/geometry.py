"""Rectangles, affine matrices, and paths as absolute moves, lines and cubic curves."""

import cmath
import math
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from eyechart.game.svg.css import NUMBER, formatted, numbers

_COMMAND = re.compile(r"[\s,]*([MLHVCSQTAZmlhvcsqtaz])")
_NUMBER = re.compile(rf"\s*,?\s*({NUMBER})")
_FLAG = re.compile(r"\s*,?\s*([01])")
_COUNTS = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7, "Z": 0}


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, points: Iterable[complex]) -> "Rect":
        xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
        return cls(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))

    @property
    def corners(self) -> list[complex]:
        xs, ys = (self.x, self.x + self.width), (self.y, self.y + self.height)
        return [complex(xs[i], ys[j]) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))]

    @property
    def empty(self) -> bool:
        return self.width < 1e-9 or self.height < 1e-9

    @property
    def diagonal(self) -> float:
        """What 100% is for a length with no direction."""
        return math.hypot(self.width, self.height) / math.sqrt(2)

    @property
    def attributes(self) -> dict[str, str]:
        return dict(zip(self._fields, map(formatted, self), strict=True))

    def padded(self, by: float) -> "Rect":
        return Rect(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)

    def within(self, other: "Rect") -> "Rect":
        x, y = max(self.x, other.x), max(self.y, other.y)
        width = min(self.x + self.width, other.x + other.width) - x
        height = min(self.y + self.height, other.y + other.height) - y
        return Rect(x, y, max(0, width), max(0, height))


UNIT = Rect(0, 0, 1, 1)


def union(boxes: Iterable[Rect | None]) -> Rect | None:
    corners = [corner for box in boxes if box for corner in box.corners]
    return Rect.around(corners) if corners else None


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
    def rotation(cls, degrees: float) -> "Matrix":
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        return cls(cos, sin, -sin, cos)

    @classmethod
    def onto(cls, box: Rect) -> "Matrix":
        """From the unit square."""
        return cls(box.width, 0, 0, box.height, box.x, box.y)

    def __matmul__(self, first: "Matrix") -> "Matrix":
        a, b, c, d, e, f = self
        across = a * first.a + c * first.b, b * first.a + d * first.b
        down = a * first.c + c * first.d, b * first.c + d * first.d
        return Matrix(*across, *down, a * first.e + c * first.f + e, b * first.e + d * first.f + f)

    def __str__(self) -> str:
        return f"matrix({formatted(*self)})"

    @property
    def scale(self) -> float:
        """The mean magnification; 0 if nothing can be drawn through this matrix."""
        area = abs(self.a * self.d - self.b * self.c)
        return math.sqrt(area) if 1e-24 < area < 1e24 else 0

    def point(self, point: complex) -> complex:
        x, y = point.real, point.imag
        return complex(self.a * x + self.c * y + self.e, self.b * x + self.d * y + self.f)

    def box(self, box: Rect) -> Rect:
        return Rect.around(map(self.point, box.corners))


def view_box(text: str | None) -> Rect | None:
    values = numbers(text or "")
    return Rect(*values) if len(values) == 4 and not Rect(*values).empty else None


def fitted(view: Rect | None, port: Rect, aspect: str | None = None) -> Matrix:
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


class Segment(NamedTuple):
    command: str
    """M, L, C or Z."""
    points: tuple[complex, ...]
    """From where the pen was to where it ends; a move has only the end."""
    vertex: bool = True
    """False inside an arc, where no marker goes."""


class Outline(list[Segment]):
    def data(self, matrix: Matrix | None = None) -> str:
        parts = []
        for command, points, _ in self:
            points = {"M": points, "Z": ()}.get(command, points[1:])
            moved = map(matrix.point, points) if matrix else points
            parts.append(command + " ".join(formatted(point.real, point.imag) for point in moved))
        return "".join(parts)

    def bounds(self) -> Rect | None:
        """Tight around the curves, not their control points."""
        points: list[complex] = []
        for command, controls, _ in self:
            if command != "M":
                points += controls[0], controls[-1]
            if command == "C":
                for axis in [p.real for p in controls], [p.imag for p in controls]:
                    points += (_on_curve(controls, t) for t in _extrema(*axis) if 0 < t < 1)
        return Rect.around(points) if points else None

    def length(self) -> float:
        lines = (
            [_on_curve(points, step / 24) for step in range(25)] if command == "C" else points
            for command, points, _ in self
        )
        return sum(abs(end - start) for line in lines for start, end in pairwise(line))

    def vertices(self) -> Iterator[tuple[complex, float]]:
        """Each vertex, and the direction of the path there in degrees."""
        opening: Segment | None = None
        for segment, following in zip(self, [*self[1:], None], strict=True):
            if segment.command == "M":
                opening = following
            elif segment.command == "Z" and (following is None or following.command == "M"):
                following = opening
            arriving = -_heading(segment.points[::-1])
            leaving = _heading(following.points) if following else 0
            way = arriving + leaving if abs(arriving + leaving) > 1e-9 else arriving * 1j
            if segment.vertex:
                yield segment.points[-1], math.degrees(cmath.phase(way)) if way else 0


def read_path(data: str) -> Outline:
    """Everything up to the first mistake, as browsers draw it."""
    path = Outline()
    pen = start = control = 0j
    previous = ""
    for letter, values in _commands(data):
        command = letter.upper()
        if not path and command != "M":
            break
        origin = pen if letter.islower() else 0j
        points = [origin + point for point in map(complex, values[::2], values[1::2])]
        if command in "ST":
            smooth = previous in ("CS" if command == "S" else "QT")
            points.insert(0, 2 * pen - control if smooth else pen)
        if command == "M":
            start = points[0]
            path.append(Segment("M", (start,)))
        elif command == "Z":
            if previous == "M":  # A dot, given round caps; cairosvg draws it only as a line.
                path.append(Segment("L", (pen, pen), vertex=False))
            path.append(Segment("Z", (pen, start)))
        elif command == "H":
            path.append(Segment("L", (pen, complex(origin.real + values[0], pen.imag))))
        elif command == "V":
            path.append(Segment("L", (pen, complex(pen.real, origin.imag + values[0]))))
        elif command == "A":
            path += _arc(pen, origin + complex(*values[5:]), values)
        elif command in "QT":
            control, end = points
            path.append(Segment("C", (pen, (pen + 2 * control) / 3, (end + 2 * control) / 3, end)))
        else:
            path.append(Segment("L" if command == "L" else "C", (pen, *points)))
            control = path[-1].points[-2]
        pen, previous = path[-1].points[-1], command
    return path


def _commands(data: str) -> Iterator[tuple[str, list[float]]]:
    at, letter = 0, ""
    while True:
        if found := _COMMAND.match(data, at):
            letter, at = found[1], found.end()
        elif letter in "Zz":
            return
        values = []
        for index in range(_COUNTS[letter.upper()]):
            found = (_FLAG if letter in "Aa" and index in (3, 4) else _NUMBER).match(data, at)
            if not found or abs(float(found[1])) > 3e38:
                return
            values.append(float(found[1]))
            at = found.end()
        yield letter, values
        letter = {"M": "L", "m": "l"}.get(letter, letter)


def _arc(start: complex, end: complex, arguments: list[float]) -> list[Segment]:
    (rx, ry), (tilt, large, sweep) = map(abs, arguments[:2]), arguments[2:5]
    if min(rx, ry, abs(end - start)) < 1e-9:
        return [Segment("L", (start, end))]
    # Solved on the unit circle, centred on the middle of the chord.
    rotation = cmath.rect(1, math.radians(tilt))
    half = (start - end) / 2 / rotation
    half = complex(half.real / rx, half.imag / ry)
    grow = max(1, abs(half))
    half /= grow
    side = 1j if large == sweep else -1j
    centre = side * half / abs(half) * math.sqrt(max(0, 1 - abs(half) ** 2))
    first = cmath.phase(half - centre)
    swept = (cmath.phase(-half - centre) - first) % math.tau - (0 if sweep else math.tau)

    def placed(point: complex) -> complex:
        point = (point + centre) * grow
        return complex(point.real * rx, point.imag * ry) * rotation + (start + end) / 2

    count = max(1, math.ceil(abs(swept) / (math.pi / 2) - 1e-6))
    handle = 4j / 3 * math.tan(swept / count / 4)
    stops = [cmath.rect(1, first + swept * step / count) for step in range(count + 1)]
    ends = [start, *map(placed, stops[1:-1]), end]
    controls = [(placed(a * (1 + handle)), placed(b * (1 - handle))) for a, b in pairwise(stops)]
    curves = [(ends[n], *controls[n], ends[n + 1]) for n in range(count)]
    return [Segment("C", points, vertex=points is curves[-1]) for points in curves]


def _on_curve(points: tuple[complex, ...], t: float) -> complex:
    a, b, c, d = points
    return (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d


def _extrema(p0: float, p1: float, p2: float, p3: float) -> list[float]:
    a, b, c = p3 - p0 + 3 * (p1 - p2), 2 * (p0 - 2 * p1 + p2), p1 - p0
    if abs(a) <= 1e-9 * abs(b):
        return [-c / b] if b else []
    square = b * b - 4 * a * c
    return [(-b + sign * math.sqrt(square)) / (2 * a) for sign in (1, -1)] if square >= 0 else []


def _heading(points: tuple[complex, ...]) -> complex:
    steps = (point - points[0] for point in points)
    return next((step / abs(step) for step in steps if abs(step) > 1e-9), 0j)
