"""Every shape as a path."""

import re

from eyechart.game.svg.cascade import Style
from eyechart.game.svg.geometry import Box
from eyechart.game.svg.paths import Path, read_path
from eyechart.game.svg.transforms import position
from eyechart.game.svg.values import NUMBER, call, commas, length, words

SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")
_POINTS = re.compile(rf"(?>(?:[\s,]*+(?>{NUMBER}))*)[\s,]*")


def outline(style: Style, viewport: Box) -> Path:
    def point(x: str, y: str) -> complex:
        return complex(style.length(x, viewport.width), style.length(y, viewport.height))

    tag = style.element.tag
    if tag == "path":
        name, data = call(style.text("d"))
        return read_path(data.strip("\"'") if name == "path" else style.text("d"))
    if tag == "line":
        return polyline([point("x1", "y1"), point("x2", "y2")])
    if tag in ("polyline", "polygon"):
        points = style.text("points")
        path = read_path("M" + points) if _POINTS.fullmatch(points) else []
        return polyline([each.points[-1] for each in path], closed=tag == "polygon")
    if tag == "circle":
        radius = style.length("r", viewport.diagonal)
        return _ellipse(point("cx", "cy"), radius, radius)
    rx, ry = style.length("rx", viewport.width, -1), style.length("ry", viewport.height, -1)
    rx, ry = ry if rx < 0 else rx, rx if ry < 0 else ry
    if tag == "ellipse":
        return _ellipse(point("cx", "cy"), rx, ry)
    corner, size = point("x", "y"), point("width", "height")
    return rectangle(Box(corner.real, corner.imag, size.real, size.imag), rx, ry)


def polyline(points: list[complex], closed: bool = False) -> Path:
    return read_path("M" + " ".join(f"{p.real} {p.imag}" for p in points) + "Z" * closed)


def rectangle(box: Box, rx: float = 0, ry: float = 0) -> Path:
    if box.empty:
        return []
    if rx <= 0 or ry <= 0:
        return polyline(box.corners, closed=True)
    rx, ry = min(rx, box.width / 2), min(ry, box.height / 2)
    across, down, arc = box.width - 2 * rx, box.height - 2 * ry, f"a{rx} {ry} 0 0 1"
    return read_path(
        f"M{box.x + rx} {box.y} h{across} {arc} {rx} {ry} v{down} {arc} {-rx} {ry}"
        f" h{-across} {arc} {-rx} {-ry} v{-down} {arc} {rx} {-ry} Z"
    )


def css_shape(word: str, box: Box) -> Path | None:
    """A CSS shape such as `circle(40% at 50% 50%)`, from the corner of `box`."""
    name, arguments = call(word)
    if name == "path":
        return read_path(commas(arguments)[-1].strip("\"'"))
    if name == "polygon":
        points = (position(words(pair), box) for pair in commas(arguments))
        return polyline([point for point in points if point is not None], closed=True)
    if name == "inset":
        insets, _, rounding = arguments.partition("round")
        sides = words(insets) or ["0"]
        sides = [*sides, sides[1]] if len(sides) == 3 else (sides * 4)[:4]
        wholes = (box.height, box.width) * 2
        top, right, bottom, left = (value or 0 for value in map(length, sides, wholes))
        radius = [*words(rounding), "0"][0]
        inner = Box(left, top, box.width - left - right, box.height - top - bottom)
        return rectangle(inner, length(radius, box.width) or 0, length(radius, box.height) or 0)
    if name not in ("circle", "ellipse"):
        return None
    radii, _, at = f" {arguments}".partition(" at ")
    centre = position(words(at), box) or 0j
    nearest = min(centre.real, box.width - centre.real), min(centre.imag, box.height - centre.imag)
    first, second = [*words(radii), "", ""][:2]
    if name == "circle":
        size = length(first, box.diagonal) or min(nearest)
        return _ellipse(centre, size, size)
    rx, ry = length(first, box.width), length(second, box.height)
    return _ellipse(centre, rx or nearest[0], ry or nearest[1])


def _ellipse(centre: complex, rx: float, ry: float) -> Path:
    if rx <= 0 or ry <= 0:
        return []
    x, y, arc = centre.real, centre.imag, f"A{rx} {ry} 0 0 1"
    return read_path(f"M{x + rx} {y} {arc} {x - rx} {y} {arc} {x + rx} {y} Z")
