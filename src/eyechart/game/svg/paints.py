"""Fills and strokes. Gradients and patterns are written out in the user's own units."""

from dataclasses import replace
from typing import NamedTuple

from lxml import etree

from eyechart.game.svg.cascade import Style
from eyechart.game.svg.colours import BLACK, Colour, colour
from eyechart.game.svg.geometry import UNIT, Box, Matrix, fitted, view_box
from eyechart.game.svg.parse import Element
from eyechart.game.svg.scene import Place, Scene, region
from eyechart.game.svg.transforms import svg_transform
from eyechart.game.svg.values import length, number, reference, words, written

_GRADIENTS = ("linearGradient", "radialGradient")
Stops = list[tuple[float, Colour]]


class Paint(NamedTuple):
    value: str
    opacity: float = 1

    @classmethod
    def flat(cls, of: Colour) -> "Paint":
        return cls(of.hex, of.alpha)


def paint(scene: Scene, place: Place, name: str, box: Box) -> Paint | None:
    """The `fill` or `stroke` of a shape with these bounds."""
    style = place.style
    text = _chosen(scene, style, name)
    if text.startswith("context-"):
        if not place.context:
            return None
        style = place.context
        text = _chosen(scene, style, text.removeprefix("context-"))
    if reference(text) is not None:
        url, *fallback = words(text)
        server = scene.target(url, place, "pattern", *_GRADIENTS)
        serve = _pattern if server is not None and server.tag == "pattern" else _gradient
        if server is not None and (served := serve(scene, place, server, box)):
            return served
        text = " ".join(fallback)
    found = colour(text, style.current)
    return Paint.flat(found) if found and found.alpha else None


def gradient(scene: Scene, tag: str, attributes: dict[str, str], stops: Stops) -> Paint:
    nodes = [
        etree.Element(
            "stop",
            {"offset": written(at), "stop-color": each.hex, "stop-opacity": written(each.alpha)},
        )
        for at, each in stops
    ]
    return Paint(scene.define(tag, attributes | {"gradientUnits": "userSpaceOnUse"}, nodes))


def _chosen(scene: Scene, style: Style, name: str) -> str:
    def valid(text: str) -> str | None:
        if text.lower() in ("none", "context-fill", "context-stroke"):
            return text.lower()
        if reference(text) is not None or colour(text):
            return text
        if "(from " in text.lower():
            scene.flags.add("relative colour")
            return "none"
        return None

    return style.first(name, valid) or (BLACK.hex if name == "fill" else "none")


def _gradient(scene: Scene, place: Place, element: Element, box: Box) -> Paint | None:
    given, holder = scene.templates(element, *_GRADIENTS)
    stops = _stops(scene, holder)
    matrix, frame = svg_transform(given.get("gradientTransform")), place.viewport
    if given.get("gradientUnits") != "userSpaceOnUse":
        if box.empty:
            return None
        matrix, frame = Matrix.onto(box) @ matrix, UNIT
    if not stops or not matrix.scale:
        return None

    def read(name: str, share: float) -> float:
        whole = frame.width if "x" in name else frame.height if "y" in name else frame.diagonal
        found = length(given.get(name, ""), whole)
        return share * whole if found is None else found

    if element.tag == "linearGradient":
        values = {name: read(name, name == "x2") for name in ("x1", "y1", "x2", "y2")}
        flat = (values["x1"], values["y1"]) == (values["x2"], values["y2"])
    else:
        values = {name: read(name, 0.5) for name in ("cx", "cy", "r")}
        for axis in "xy":
            values[f"f{axis}"] = read(f"f{axis}" if f"f{axis}" in given else f"c{axis}", 0.5)
        flat = values["r"] <= 0
        if 0 < (inner := read("fr", 0)) < values["r"]:
            share = inner / values["r"]
            stops = [(share + at * (1 - share), each) for at, each in stops]
    if flat or len(stops) == 1:
        return Paint.flat(stops[-1][1])
    spread = given.get("spreadMethod", "")
    attributes = {name: written(value) for name, value in values.items()}
    attributes["spreadMethod"] = spread if spread in ("reflect", "repeat") else "pad"
    return gradient(scene, str(element.tag), attributes | {"gradientTransform": str(matrix)}, stops)


def _stops(scene: Scene, holder: Element) -> Stops:
    stops, at = [], 0.0
    for stop in holder.iterchildren("stop"):
        style = scene.style(stop)
        at = min(1, max(at, number(stop.get("offset", "")) or 0))
        found = style.colour("stop-color")
        stops.append((at, found._replace(alpha=found.alpha * style.opacity("stop-opacity"))))
    return stops


def _pattern(scene: Scene, place: Place, element: Element, box: Box) -> Paint | None:
    given, holder = scene.templates(element, "pattern")
    relative = given.get("patternUnits") != "userSpaceOnUse"
    tile = region(given, box if relative else None, place.viewport, Box(0, 0, 0, 0))
    matrix = svg_transform(given.get("patternTransform")) @ Matrix(e=tile.x, f=tile.y)
    if tile.empty or not matrix.scale or holder in place.within:
        return None
    tile, inner = tile._replace(x=0, y=0), Matrix()
    if view := view_box(given.get("viewBox")):
        inner = fitted(view, tile, given.get("preserveAspectRatio"))
    elif given.get("patternContentUnits") == "objectBoundingBox":
        inner = Matrix(a=box.width, d=box.height)
    inside = replace(place, scale=place.scale * (matrix @ inner).scale)
    attributes = {"patternUnits": "userSpaceOnUse", "patternTransform": str(matrix)}
    nodes = scene.content(holder, inside).moved(inner).nodes
    return Paint(scene.define("pattern", attributes | tile.attributes, nodes))
