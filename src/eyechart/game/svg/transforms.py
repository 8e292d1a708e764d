"""Transforms, in SVG's syntax and in that of CSS, as one matrix."""

import math
import re

from eyechart.game.svg.cascade import Style
from eyechart.game.svg.geometry import Box, Matrix
from eyechart.game.svg.values import NUMBER, call, commas, degrees, length, number, numbers, words

_SVG_STEP = re.compile(
    r"[\s,]*(matrix|translate|scale|rotate|skewX|skewY)\s*"
    rf"\(((?>(?:[\s,]*+(?>{NUMBER}))+))\s*\)[\s,]*"
)
_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


def transform(style: Style, viewport: Box, box: Box | None, origin: str = "0 0") -> Matrix:
    """All that moves an element whose own bounds are `box`."""
    frame = viewport
    if box and style.word("transform-box") in (
        "fill-box",
        "content-box",
        "stroke-box",
        "border-box",
    ):
        frame = box
    matrix = Matrix()
    for name in ("translate", "rotate", "scale"):
        if parts := words(style.word(name)):
            matrix @= _css_step(name, parts, frame) or Matrix()
    matrix @= style.first("transform", lambda text: _css(text, frame)) or svg_transform(
        style.element.get("transform")
    )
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
        step = found and _step(found[1].lower(), numbers(found[2]))
        if not found or not step:
            return Matrix()
        matrix, at = matrix @ step, found.end()
    return matrix


def position(parts: list[str], box: Box) -> complex | None:
    """A CSS position such as `left 20%`, from the corner of `box`."""
    across, down = [*parts, "center", "center"][:2]
    if across in ("top", "bottom") or down in ("left", "right"):
        across, down = down, across
    x = length(_SIDES.get(across, across), box.width)
    y = length(_SIDES.get(down, down), box.height)
    return None if x is None or y is None else complex(x, y)


def _css(text: str, frame: Box) -> Matrix | None:
    matrix = Matrix()
    for word in [] if text.lower() == "none" else words(text):
        name, arguments = call(word)
        step = _css_step(name, commas(arguments), frame)
        if step is None:
            return None
        matrix @= step
    return matrix


def _css_step(name: str, parts: list[str], frame: Box) -> Matrix | None:
    if name in ("perspective", "translatez", "scalez"):
        return Matrix()
    if name in ("translatex", "translatey", "scalex", "scaley") and len(parts) == 1:
        other = "1" if name.startswith("scale") else "0"
        name, parts = name[:-1], [*parts, other] if name.endswith("x") else [other, *parts]
    if name in ("translate3d", "scale3d"):
        name, parts = name[:-2], parts[:2]
    if name == "translate":
        values = list(map(length, parts, (frame.width, frame.height)))
    elif name.startswith(("rotate", "skew")):
        values = list(map(degrees, parts))
    else:
        values = list(map(number, parts))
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
            return Matrix.turn(angle)
        case "rotate", [angle, x, y]:
            return Matrix(e=x, f=y) @ Matrix.turn(angle) @ Matrix(e=-x, f=-y)
        case "rotatex", [angle]:
            return Matrix(d=math.cos(math.radians(angle)))
        case "rotatey", [angle]:
            return Matrix(a=math.cos(math.radians(angle)))
        case "skewx" | "skew", [angle]:
            return Matrix(c=math.tan(math.radians(angle)))
        case "skewy", [angle]:
            return Matrix(b=math.tan(math.radians(angle)))
        case "skew", [x, y]:
            return Matrix(b=math.tan(math.radians(y)), c=math.tan(math.radians(x)))
    return None
