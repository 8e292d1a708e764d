"""Every shape as a path, and every transform, in SVG's syntax or that of CSS, as a matrix."""

import math
import re
from functools import partial

from eyechart.game.svg.cascade import Style
from eyechart.game.svg.css import NUMBER, call, commas, degrees, length, number, numbers, words
from eyechart.game.svg.geometry import Matrix, Outline, Rect, read_path

SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")
_POINTS = re.compile(rf"(?>(?:[\s,]*+(?>{NUMBER}))*)[\s,]*")
_SVG_STEP = re.compile(
    r"[\s,]*(matrix|translate|scale|rotate|skewX|skewY)\s*"
    rf"\(((?>(?:[\s,]*+(?>{NUMBER}))+))\s*\)[\s,]*"
)
_OWN_BOXES = ("fill-box", "content-box", "stroke-box", "border-box")
_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


def point_of(style: Style, viewport: Rect, x: str = "x", y: str = "y") -> complex:
    return complex(style.length(x, viewport.width), style.length(y, viewport.height))


def outline(style: Style, viewport: Rect) -> Outline:
    tag, point = style.element.tag, partial(point_of, style, viewport)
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
    return rectangle(Rect(corner.real, corner.imag, size.real, size.imag), rx, ry)


def polyline(points: list[complex], closed: bool = False) -> Outline:
    return read_path("M" + " ".join(f"{p.real} {p.imag}" for p in points) + "Z" * closed)


def rectangle(box: Rect, rx: float = 0, ry: float = 0) -> Outline:
    if box.empty:
        return Outline()
    if rx <= 0 or ry <= 0:
        return polyline(box.corners, closed=True)
    rx, ry = min(rx, box.width / 2), min(ry, box.height / 2)
    across, down, arc = box.width - 2 * rx, box.height - 2 * ry, f"a{rx} {ry} 0 0 1"
    return read_path(
        f"M{box.x + rx} {box.y} h{across} {arc} {rx} {ry} v{down} {arc} {-rx} {ry}"
        f" h{-across} {arc} {-rx} {-ry} v{-down} {arc} {rx} {-ry} Z"
    )


def css_shape(word: str, box: Rect) -> Outline | None:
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
        inner = Rect(left, top, box.width - left - right, box.height - top - bottom)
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


def _ellipse(centre: complex, rx: float, ry: float) -> Outline:
    if rx <= 0 or ry <= 0:
        return Outline()
    x, y, arc = centre.real, centre.imag, f"A{rx} {ry} 0 0 1"
    return read_path(f"M{x + rx} {y} {arc} {x - rx} {y} {arc} {x + rx} {y} Z")


def transform(style: Style, viewport: Rect, box: Rect | None, origin: str = "0 0") -> Matrix:
    """All that moves an element whose own bounds are `box`."""
    frame = box if box and style.word("transform-box") in _OWN_BOXES else viewport
    matrix = Matrix()
    for name in ("translate", "rotate", "scale"):
        if parts := words(style.word(name)):
            matrix @= _css_step(name, parts, frame) or Matrix()
    css = style.first("transform", lambda text: _css(text, frame))
    matrix @= css or svg_transform(style.element.get("transform"))
    if matrix == Matrix():
        return matrix
    pivot = position(words(style.word("transform-origin") or origin), frame) or 0
    pivot += complex(frame.x, frame.y) if frame is box else 0
    return Matrix.shift(pivot) @ matrix @ Matrix.shift(-pivot)


def svg_transform(text: str | None) -> Matrix:
    """One mistake voids the whole attribute."""
    matrix, at = Matrix(), 0
    while text and at < len(text):
        found = _SVG_STEP.match(text, at)
        if not (found and (step := _step(found[1].lower(), numbers(found[2])))):
            return Matrix()
        matrix, at = matrix @ step, found.end()
    return matrix


def position(parts: list[str], box: Rect) -> complex | None:
    """A CSS position such as `left 20%`, from the corner of `box`."""
    across, down = [*parts, "center", "center"][:2]
    if across in ("top", "bottom") or down in ("left", "right"):
        across, down = down, across
    x = length(_SIDES.get(across, across), box.width)
    y = length(_SIDES.get(down, down), box.height)
    return None if x is None or y is None else complex(x, y)


def _css(text: str, frame: Rect) -> Matrix | None:
    matrix = Matrix()
    for name, arguments in [] if text.lower() == "none" else map(call, words(text)):
        if (step := _css_step(name, commas(arguments), frame)) is None:
            return None
        matrix @= step
    return matrix


def _css_step(name: str, parts: list[str], frame: Rect) -> Matrix | None:
    if name in ("perspective", "translatez", "scalez"):
        return Matrix()
    if name in ("translatex", "translatey", "scalex", "scaley") and len(parts) == 1:
        other = "1" if name.startswith("scale") else "0"
        name, parts = name[:-1], [*parts, other] if name.endswith("x") else [other, *parts]
    if name in ("translate3d", "scale3d"):
        name, parts = name[:-2], parts[:2]
    if name == "translate":
        values = list(map(length, parts, (frame.width, frame.height)))
    else:
        values = list(map(degrees if name.startswith(("rotate", "skew")) else number, parts))
    unitless = any(re.fullmatch(NUMBER, part) and float(part) for part in parts)
    if None in values or (unitless and name.startswith(("translate", "rotate", "skew"))):
        return None
    return _step(name, [value or 0 for value in values])


def _step(name: str, values: list[float]) -> Matrix | None:
    match name, values:
        case "matrix", [_, _, _, _, _, _]:
            return Matrix(*values)
        case "translate", [x] | [x, _]:
            return Matrix(e=x, f=sum(values[1:]))
        case "scale", [x] | [x, _]:
            return Matrix(a=x, d=values[-1])
        case "rotate" | "rotatez", [angle]:
            return Matrix.rotation(angle)
        case "rotate", [angle, x, y]:
            return Matrix(e=x, f=y) @ Matrix.rotation(angle) @ Matrix(e=-x, f=-y)
        case "rotatex", [angle]:
            return Matrix(d=math.cos(math.radians(angle)))
        case "rotatey", [angle]:
            return Matrix(a=math.cos(math.radians(angle)))
        case "skewx" | "skewy" | "skew", [angle]:
            return _step("skew", [0, angle] if name == "skewy" else [angle, 0])
        case "skew", [x, y]:
            return Matrix(b=math.tan(math.radians(y)), c=math.tan(math.radians(x)))
    return None
