"""One shape with its fill, stroke and markers."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from eyechart.game.svg.geometry import Box, Matrix, fitted, view_box
from eyechart.game.svg.paints import paint
from eyechart.game.svg.parse import Element
from eyechart.game.svg.paths import Path, Segment, bounds, path_data, path_length
from eyechart.game.svg.scene import Drawn, Place, Scene
from eyechart.game.svg.shapes import outline
from eyechart.game.svg.values import degrees, length, number, words, written

_ORDER = ("fill", "stroke", "markers")


def painted(scene: Scene, place: Place) -> Drawn:
    style = place.style
    path = outline(style, place.viewport)
    if not (box := bounds(path)):
        return Drawn()
    width = style.size("stroke-width", place.viewport.diagonal, 1)
    unit = 1.0
    if style.word("vector-effect") == "non-scaling-stroke" and place.scale:
        unit = 1 / place.scale
    if style.word("visibility", "visible", "hidden", "collapse") != "visible":
        return Drawn([], box, box)
    data, ink = path_data(path), box
    layers: list[Drawn] = []
    asked = [word for word in style.word("paint-order").split() if word in _ORDER]
    for name in dict.fromkeys([*asked, *_ORDER]):
        if name == "markers":
            layers += _markers(scene, place, path, width * unit)
        elif (name == "fill" or width) and (found := paint(scene, place, name, box)):
            # A path each, so that order, opacity and patterns need nothing of the renderer.
            node = etree.Element("path", d=data, fill="none")
            node.set(name, found.value)
            node.set(f"{name}-opacity", written(found.opacity * style.opacity(f"{name}-opacity")))
            if name == "fill":
                node.set("fill-rule", style.word("fill-rule", "nonzero", "evenodd"))
            else:
                node.attrib.update(_pen(place, path, width, unit))
                ink = box.padded(width * unit / 2)
            if style.word("shape-rendering") in ("crispedges", "optimizespeed"):
                node.set("shape-rendering", "crispEdges")
            layers.append(Drawn([node], box, ink))
    return replace(Drawn.together([Drawn([], box, ink), *layers]), box=box)


def _pen(place: Place, path: Path, width: float, unit: float) -> dict[str, str]:
    style, whole = place.style, place.viewport.diagonal
    limit = style.first("stroke-miterlimit", number) or 4
    pen = {
        "stroke-width": written(width * unit),
        "stroke-linecap": style.word("stroke-linecap", "butt", "round", "square"),
        "stroke-linejoin": style.word("stroke-linejoin", "miter", "round", "bevel"),
        "stroke-miterlimit": written(max(1, limit)),
    }

    def dashes(text: str) -> list[float] | None:
        found = [] if text.lower() == "none" else [length(word, whole) for word in words(text)]
        valid = [each for each in found if each is not None and each >= 0]
        return valid if len(valid) == len(found) else None

    if sum(pattern := style.first("stroke-dasharray", dashes) or []):
        if (claimed := number(style.element.get("pathLength", "")) or 0) > 1e-9:
            unit *= path_length(path) / claimed or 1
        offset = style.length("stroke-dashoffset", whole) % (2 * sum(pattern))
        pen["stroke-dasharray"] = written(*(each * unit for each in pattern))
        pen["stroke-dashoffset"] = written(offset * unit)
    return pen


def _markers(scene: Scene, place: Place, path: Path, width: float) -> Iterator[Drawn]:
    if place.style.element.tag not in ("path", "line", "polyline", "polygon"):
        return
    start, mid, end = (
        scene.target(place.style.text(f"marker-{where}"), place, "marker")
        for where in ("start", "mid", "end")
    )
    if start is mid is end is None:
        return
    vertices = list(_vertices(path))
    for marker, places in (start, vertices[:1]), (mid, vertices[1:-1]), (end, vertices[-1:]):
        if marker is not None:
            for vertex in places:
                yield _marker(scene, place, marker, vertex, width, vertex is vertices[0])


def _marker(
    scene: Scene,
    place: Place,
    marker: Element,
    vertex: tuple[complex, float],
    width: float,
    first: bool,
) -> Drawn:
    style, viewport = scene.style(marker), place.viewport
    across = style.length("markerWidth", viewport.width, 3)
    port = Box(0, 0, across, style.length("markerHeight", viewport.height, 3))
    inner = fitted(view_box(marker.get("viewBox")), port, marker.get("preserveAspectRatio"))
    anchor = complex(style.length("refX", viewport.width), style.length("refY", viewport.height))
    point, angle = vertex
    orient = marker.get("orient", "")
    if not orient.startswith("auto"):
        angle = degrees(orient) or 0
    elif orient == "auto-start-reverse" and first:
        angle += 180
    size = 1 if marker.get("markerUnits") == "userSpaceOnUse" else width
    outer = Matrix.shift(point) @ Matrix.turn(angle) @ Matrix(a=size, d=size)
    outer @= Matrix.shift(-inner.point(anchor))
    inside = replace(place, context=place.style, scale=place.scale * (outer @ inner).scale)
    drawn = scene.content(marker, inside).moved(inner)
    if style.word("overflow") not in ("visible", "auto"):
        drawn = scene.cropped(drawn, port)
    return drawn.moved(outer)


def _vertices(path: Path) -> Iterator[tuple[complex, float]]:
    """Each vertex, and the direction of the path there in degrees."""
    opening: Segment | None = None
    for segment, following in zip(path, [*path[1:], None], strict=True):
        if segment.command == "M":
            opening = following
        elif segment.command == "Z" and (following is None or following.command == "M"):
            following = opening
        arriving = -_heading(segment.points[::-1])
        leaving = _heading(following.points) if following else 0
        way = arriving + leaving if abs(arriving + leaving) > 1e-9 else arriving * 1j
        if segment.vertex:
            yield segment.points[-1], math.degrees(cmath.phase(way)) if way else 0


def _heading(points: tuple[complex, ...]) -> complex:
    steps = (point - points[0] for point in points)
    return next((step / abs(step) for step in steps if abs(step) > 1e-9), 0j)
