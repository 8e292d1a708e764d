"""Where an element is drawn, and what is defined for it: clips, masks, gradients and patterns."""

import cmath
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from lxml import etree

from eyechart.game.svg import css
from eyechart.game.svg.cascade import Style, Stylesheet
from eyechart.game.svg.css import Colour, formatted
from eyechart.game.svg.geometry import UNIT, Matrix, Outline, Rect, fitted, union, view_box
from eyechart.game.svg.shapes import position, rectangle, svg_transform
from eyechart.game.svg.source import Element, linked

_GRADIENTS = ("linearGradient", "radialGradient")
Stops = list[tuple[float, Colour]]
Paint = tuple[str, float]
"""A colour or a `url()`, and its opacity."""
_TOWARDS = {"top": -1j, "bottom": 1j, "left": -1, "right": 1}


@dataclass(frozen=True)
class Fragment:
    """Translated elements."""

    nodes: list[Element] = field(default_factory=list)
    box: Rect | None = None
    """Around the geometry: SVG's bounding box."""
    ink: Rect | None = None
    """Around the strokes and effects too."""

    @classmethod
    def together(cls, parts: Iterable["Fragment"]) -> "Fragment":
        parts = list(parts)
        nodes = [node for part in parts for node in part.nodes]
        return cls(nodes, union(part.box for part in parts), union(part.ink for part in parts))

    def grouped(self, name: str, value: str) -> "Fragment":
        """In a group with this one attribute."""
        if not self.nodes:
            return self
        group = etree.Element("g", {name: value})
        group.extend(self.nodes)
        return replace(self, nodes=[group])

    def moved(self, matrix: Matrix) -> "Fragment":
        if matrix == Matrix():
            return self
        nodes = self.grouped("transform", str(matrix)).nodes if matrix.scale else []
        return Fragment(nodes, self.box and matrix.box(self.box), self.ink and matrix.box(self.ink))

    def hidden(self) -> "Fragment":
        return Fragment([], self.box, self.ink)


@dataclass(frozen=True)
class Context:
    """Where an element is drawn. All of a drawing's contexts share their definitions and flags."""

    ids: dict[str, Element]
    sheet: Stylesheet
    children: Callable[["Context", Element], Fragment]
    """Translates an element's children."""
    style: Style
    viewport: Rect
    scale: float = 1
    """Pixels to a user unit."""
    paints_from: Style | None = None
    """Whose paints `context-fill` and `context-stroke` are."""
    used: Element | None = None
    """The target of the `<use>` being drawn."""
    within: tuple[Element, ...] = ()
    """The masks, patterns and markers being drawn, which can't be used again from inside."""
    definitions: list[Element] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)

    def target(self, word: str, *tags: str) -> Element | None:
        """The element in `url(#id)`, if it is of the right kind and not already being drawn."""
        found = self.ids.get(css.reference(word) or "")
        usable = found is not None and found.tag in tags and found not in self.within
        return found if usable else None

    def content(self, definition: Element, inner: Matrix, outer: Matrix) -> Fragment:
        """The children of a mask, pattern or marker, moved by `inner`. `outer` is still to come."""
        style, scale = self.sheet.style(definition), self.scale * (outer @ inner).scale
        within = (*self.within, definition)
        inside = replace(self, style=style, scale=scale, used=None, within=within)
        return self.children(inside, definition).moved(inner)

    def region(self, attributes: Mapping[str, str], box: Rect | None, default: Rect) -> Rect:
        """In shares of `box`, or without one, in user units. `default` is always in shares."""
        frame, values = UNIT if box else self.viewport, []
        for name, share, whole in zip(Rect._fields, default, frame[2:] * 2, strict=True):
            found = css.length(attributes.get(name, ""), whole)
            values.append(share * whole if found is None else found)
        area = Rect(*values)
        return Matrix.onto(box).box(area) if box and not area.empty else area

    def define(self, tag: str, attributes: dict[str, str], children: Iterable[Element]) -> str:
        """Add a definition, and return the `url()` for it."""
        definition = etree.Element(tag, attributes, id=f"d{len(self.definitions) + 1}")
        definition.extend(children)
        self.definitions.append(definition)
        return f"url(#{definition.get('id')})"

    def clipped(self, drawn: Fragment, shapes: Iterable[tuple[Outline, Matrix, str]]) -> Fragment:
        """Showing only what is inside one of these paths, each with its matrix and fill rule."""
        paths = [
            etree.Element("path", {"d": path.data(m), "clip-rule": rule, "fill-rule": rule})
            for path, m, rule in shapes
            if path
        ]
        if not paths or not drawn.nodes:
            return drawn.hidden()
        return drawn.grouped("clip-path", self.define("clipPath", {}, paths))

    def cropped(self, drawn: Fragment, box: Rect) -> Fragment:
        return self.clipped(drawn, [(rectangle(box), Matrix(), "nonzero")])

    def masked(self, drawn: Fragment, by: Fragment, area: Rect, kind: str = "alpha") -> Fragment:
        if area.empty or not by.nodes:
            return drawn.hidden()
        attributes = area.attributes | {"maskUnits": "userSpaceOnUse", "mask-type": kind}
        return drawn.grouped("mask", self.define("mask", attributes, by.nodes))


def paint(context: Context, name: str, box: Rect) -> Paint | None:
    """The `fill` or `stroke` of a shape with these bounds."""
    style = context.style
    text = _chosen(context, style, name)
    if text.startswith("context-") and context.paints_from:
        style = context.paints_from
        text = _chosen(context, style, text.removeprefix("context-"))
    if css.reference(text) is not None:
        url, *fallback = css.words(text)
        if (server := context.target(url, "pattern", *_GRADIENTS)) is not None:
            serve = _pattern if server.tag == "pattern" else _gradient
            if served := serve(context, server, box):
                return served
        text = " ".join(fallback)
    found = css.colour(text, style.current)
    return (found.hex, found.alpha) if found and found.alpha else None


def _defined(context: Context, tag: str, attributes: dict[str, str], stops: Stops) -> Paint:
    nodes = [etree.Element("stop", c.attributes("stop"), offset=formatted(at)) for at, c in stops]
    return context.define(tag, attributes | {"gradientUnits": "userSpaceOnUse"}, nodes), 1


def _chosen(context: Context, style: Style, name: str) -> str:
    def valid(text: str) -> str | None:
        if text.lower() in ("none", "context-fill", "context-stroke"):
            return text.lower()
        if css.reference(text) is not None or css.colour(text):
            return text
        if "(from " in text.lower():
            context.flags.add("relative colour")
            return "none"
        return None

    return style.first(name, valid) or (css.BLACK.hex if name == "fill" else "none")


def _templates(context: Context, element: Element, *tags: str) -> tuple[dict[str, str], Element]:
    """The attributes that a gradient or pattern has through `href`, and whose children."""
    chain = [element]
    while (more := linked(chain[-1], context.ids)) is not None:
        if more in chain or more.tag not in tags:
            break
        chain.append(more)
    attributes = {key: value for each in chain[::-1] for key, value in each.attrib.items()}
    return attributes, next((each for each in chain if len(each)), element)


def _gradient(context: Context, element: Element, box: Rect) -> Paint | None:
    given, holder = _templates(context, element, *_GRADIENTS)
    stops, at = [], 0.0
    for stop in holder.iterchildren("stop"):
        at = min(1, max(at, css.number(stop.get("offset", "")) or 0))
        stops.append((at, context.sheet.style(stop).colour("stop")))
    matrix, frame = svg_transform(given.get("gradientTransform")), context.viewport
    if given.get("gradientUnits") != "userSpaceOnUse":
        if box.empty:
            return None
        matrix, frame = Matrix.onto(box) @ matrix, UNIT
    if not stops or not matrix.scale:
        return None

    def read(name: str, share: float) -> float:
        whole = frame.width if "x" in name else frame.height if "y" in name else frame.diagonal
        found = css.length(given.get(name, ""), whole)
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
        return stops[-1][1].hex, stops[-1][1].alpha
    spread = given.get("spreadMethod", "")
    attributes = {name: formatted(value) for name, value in values.items()}
    attributes["spreadMethod"] = spread if spread in ("reflect", "repeat") else "pad"
    attributes["gradientTransform"] = str(matrix)
    return _defined(context, str(element.tag), attributes, stops)


def _pattern(context: Context, element: Element, box: Rect) -> Paint | None:
    given, holder = _templates(context, element, "pattern")
    relative = given.get("patternUnits") != "userSpaceOnUse"
    tile = context.region(given, box if relative else None, Rect(0, 0, 0, 0))
    matrix = svg_transform(given.get("patternTransform")) @ Matrix(e=tile.x, f=tile.y)
    if tile.empty or not matrix.scale or holder in context.within:
        return None
    tile, inner = tile._replace(x=0, y=0), Matrix()
    if view := view_box(given.get("viewBox")):
        inner = fitted(view, tile, given.get("preserveAspectRatio"))
    elif given.get("patternContentUnits") == "objectBoundingBox":
        inner = Matrix(a=box.width, d=box.height)
    attributes = {"patternUnits": "userSpaceOnUse", "patternTransform": str(matrix)}
    nodes = context.content(holder, inner, matrix).nodes
    return context.define("pattern", attributes | tile.attributes, nodes), 1


def background(context: Context, box: Rect) -> Fragment:
    style = context.style

    def ground(text: str) -> Colour | None:
        found = (css.colour(word, style.current) for word in css.words(css.commas(text)[-1]))
        plain = text.lower() == "none" or "gradient(" in text
        return next(filter(None, found), Colour(0, 0, 0, 0) if plain else None)

    flat = style.first("background-color", ground)
    layers = [_filled(box, flat.hex, flat.alpha)] if flat else []
    for word in reversed(css.words(style.word("background-image"))):
        if css.call(word)[0].endswith("gradient"):
            layers.append(css_gradient(context, word, box))
    return Fragment.together(layers)


def css_gradient(context: Context, word: str, box: Rect) -> Fragment:
    """`box` filled with the gradient. Nothing, and a flag, for one that SVG has no match for."""
    name, arguments = css.call(word.lower())
    parts = css.commas(arguments)
    setup = [] if css.colour([*css.words(parts[0]), ""][0]) else css.words(parts.pop(0))
    setup = setup[: setup.index("in")] if "in" in setup else setup
    tag = {"linear-gradient": "linearGradient", "radial-gradient": "radialGradient"}.get(name)
    # Either gradient runs from 0 to 1 in the space of `matrix`.
    matrix = _line(setup, box) if tag == "linearGradient" else _ellipse(setup, box)
    stops = _css_stops(parts, math.hypot(matrix.a, matrix.b)) if matrix.scale else []
    if not tag or len(stops) < 2:
        context.flags.add(name)
        return Fragment()
    ends = {"x2": "1"} if tag == "linearGradient" else {"cx": "0", "cy": "0", "r": "1"}
    placed = {"gradientTransform": str(Matrix(e=box.x, f=box.y) @ matrix)}
    return _filled(box, *_defined(context, tag, ends | placed, stops))


def _filled(box: Rect, value: str, opacity: float) -> Fragment:
    fill = {"fill": value, "fill-opacity": formatted(opacity)}
    return Fragment([etree.Element("path", fill, d=rectangle(box).data())], box, box)


def _line(setup: list[str], box: Rect) -> Matrix:
    way = complex(sum(_TOWARDS.get(word, 0) for word in setup)) or 1j
    way = complex(way.real * box.height, way.imag * box.width) or 1j
    if setup and (angle := css.degrees(setup[0])) is not None:
        way = cmath.rect(1, math.radians(angle - 90))
    way /= abs(way)
    way *= abs(way.real * box.width) + abs(way.imag * box.height)
    start = (complex(box.width, box.height) - way) / 2
    return Matrix(way.real, way.imag, -way.imag, way.real, start.real, start.imag)


def _ellipse(setup: list[str], box: Rect) -> Matrix:
    split = setup.index("at") if "at" in setup else len(setup)
    centre = position(setup[split + 1 :], box) or 0j
    shape = " ".join(setup[:split])
    pick = min if "closest" in shape else max
    rx = pick(abs(centre.real), abs(box.width - centre.real))
    ry = pick(abs(centre.imag), abs(box.height - centre.imag))
    sizes = [word for word in setup[:split] if css.length(word) is not None]
    if sizes:
        rx, ry = css.length(sizes[0], box.width) or 0, css.length(sizes[-1], box.height) or 0
    elif "circle" in shape:
        rx = ry = pick(rx, ry) if "side" in shape else math.hypot(rx, ry)
    elif "side" not in shape:
        rx, ry = rx * math.sqrt(2), ry * math.sqrt(2)
    return Matrix(rx, 0, 0, ry, centre.real, centre.imag)


def _css_stops(parts: list[str], span: float) -> Stops:
    colours: list[Colour] = []
    known = {0: 0.0}
    for first, *sizes in filter(None, map(css.words, parts)):
        if not (found := css.colour(first)):
            continue
        for size in sizes or [""]:
            if (at := css.length(size, span)) is not None:
                known[len(colours)] = max(at / span, *known.values())
            colours.append(found)
    if len(colours) < 2:
        return []
    known.setdefault(len(colours) - 1, max(1, *known.values()))
    offsets = np.interp(range(len(colours)), list(known), list(known.values())).clip(0, 1).tolist()
    stops = []
    # CSS fades to `transparent` without turning grey on the way; SVG does not.
    for (start, before), (end, after) in pairwise(zip(offsets, colours, strict=True)):
        stops.append((start, before if before.alpha else after._replace(alpha=0)))
        stops.append((end, after if after.alpha else before._replace(alpha=0)))
    return stops
