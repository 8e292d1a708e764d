"""Path data as absolute moves, lines and cubic curves."""

import cmath
import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from eyechart.game.svg.geometry import Box, Matrix
from eyechart.game.svg.values import NUMBER, written

_COMMAND = re.compile(r"[\s,]*([MLHVCSQTAZmlhvcsqtaz])")
_NUMBER = re.compile(rf"\s*,?\s*({NUMBER})")
_FLAG = re.compile(r"\s*,?\s*([01])")
_COUNTS = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7, "Z": 0}


class Segment(NamedTuple):
    command: str
    """M, L, C or Z."""
    points: tuple[complex, ...]
    """From where the pen was to where it ends; a move has only the end."""
    vertex: bool = True
    """False inside an arc, where no marker goes."""


Path = list[Segment]


def read_path(data: str) -> Path:
    """Everything up to the first mistake, as browsers draw it."""
    path: Path = []
    pen = start = control = 0j
    previous = ""
    for letter, values in _commands(data):
        command = letter.upper()
        if not path and command != "M":
            break
        origin = pen if letter.islower() else 0j
        pairs = zip(values[::2], values[1::2], strict=False)
        points = [origin + complex(x, y) for x, y in pairs]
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
            path += _arc(pen, origin + complex(*values[5:]), *values[:5])
        elif command in "QT":
            control, end = points
            path.append(Segment("C", (pen, (pen + 2 * control) / 3, (end + 2 * control) / 3, end)))
        else:
            path.append(Segment("L" if command == "L" else "C", (pen, *points)))
            control = path[-1].points[-2]
        pen, previous = path[-1].points[-1], command
    return path


def path_data(path: Path, matrix: Matrix | None = None) -> str:
    parts = []
    for command, points, _ in path:
        points = {"M": points, "Z": ()}.get(command, points[1:])
        moved = map(matrix.point, points) if matrix else points
        parts.append(command + " ".join(written(point.real, point.imag) for point in moved))
    return "".join(parts)


def bounds(path: Path) -> Box | None:
    """Tight around the curves, not their control points."""
    points: list[complex] = []
    for command, controls, _ in path:
        if command != "M":
            points += controls[0], controls[-1]
        if command == "C":
            for axis in [p.real for p in controls], [p.imag for p in controls]:
                points += (_on_curve(controls, t) for t in _turns(*axis) if 0 < t < 1)
    return Box.around(points) if points else None


def path_length(path: Path) -> float:
    lines = (
        [_on_curve(points, step / 24) for step in range(25)] if command == "C" else points
        for command, points, _ in path
    )
    return sum(abs(end - start) for line in lines for start, end in pairwise(line))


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


def _arc(
    start: complex, end: complex, rx: float, ry: float, tilt: float, large: float, sweep: float
) -> Path:
    if min(abs(rx), abs(ry), abs(end - start)) < 1e-9:
        return [Segment("L", (start, end))]
    # Solved on the unit circle, centred on the middle of the chord.
    turn = cmath.rect(1, math.radians(tilt))
    half = (start - end) / 2 / turn
    half = complex(half.real / abs(rx), half.imag / abs(ry))
    grow = max(1, abs(half))
    half /= grow
    side = 1j if large == sweep else -1j
    centre = side * half / abs(half) * math.sqrt(max(0, 1 - abs(half) ** 2))
    first = cmath.phase(half - centre)
    swept = (cmath.phase(-half - centre) - first) % math.tau - (0 if sweep else math.tau)

    def placed(point: complex) -> complex:
        point = (point + centre) * grow
        return complex(point.real * abs(rx), point.imag * abs(ry)) * turn + (start + end) / 2

    count = max(1, math.ceil(abs(swept) / (math.pi / 2) - 1e-6))
    handle = 4j / 3 * math.tan(swept / count / 4)
    stops = [cmath.rect(1, first + swept * step / count) for step in range(count + 1)]
    ends = [start, *map(placed, stops[1:-1]), end]
    return [
        Segment(
            "C",
            (ends[n], placed(a * (1 + handle)), placed(b * (1 - handle)), ends[n + 1]),
            vertex=n == count - 1,
        )
        for n, (a, b) in enumerate(pairwise(stops))
    ]


def _on_curve(points: tuple[complex, ...], t: float) -> complex:
    a, b, c, d = points
    return (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d


def _turns(p0: float, p1: float, p2: float, p3: float) -> list[float]:
    a, b, c = p3 - p0 + 3 * (p1 - p2), 2 * (p0 - 2 * p1 + p2), p1 - p0
    if abs(a) <= 1e-9 * abs(b):
        return [-c / b] if b else []
    square = b * b - 4 * a * c
    return [(-b + sign * math.sqrt(square)) / (2 * a) for sign in (1, -1)] if square >= 0 else []
