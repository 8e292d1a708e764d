"""What the steps of the translation are given, and what they give back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from lxml import etree

from eyechart.game.svg.cascade import Style, Stylesheet
from eyechart.game.svg.css import length, reference
from eyechart.game.svg.geometry import UNIT, Matrix, Outline, Rect, union
from eyechart.game.svg.shapes import rectangle
from eyechart.game.svg.source import Element, linked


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
        found = self.ids.get(reference(word) or "")
        usable = found is not None and found.tag in tags and found not in self.within
        return found if usable else None

    def templates(self, element: Element, *tags: str) -> tuple[dict[str, str], Element]:
        """The attributes that a gradient or pattern has through `href`, and whose children."""
        chain = [element]
        while (more := linked(chain[-1], self.ids)) is not None:
            if more in chain or more.tag not in tags:
                break
            chain.append(more)
        attributes = {key: value for each in chain[::-1] for key, value in each.attrib.items()}
        return attributes, next((each for each in chain if len(each)), element)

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
            found = length(attributes.get(name, ""), whole)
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
