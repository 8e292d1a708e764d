"""What the steps of the translation share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from lxml import etree

from eyechart.game.svg.cascade import Style, Stylesheet
from eyechart.game.svg.geometry import UNIT, Box, Matrix, union
from eyechart.game.svg.parse import Element, by_id, linked
from eyechart.game.svg.paths import Path, path_data
from eyechart.game.svg.shapes import rectangle
from eyechart.game.svg.values import length, reference


@dataclass(frozen=True)
class Place:
    """Where an element is drawn."""

    style: Style
    viewport: Box
    scale: float
    """Pixels to a user unit."""
    context: Style | None = None
    """Whose paints `context-fill` and `context-stroke` are."""
    used: Element | None = None
    """The target of the `<use>` being drawn."""
    within: tuple[Element, ...] = ()
    """The masks, patterns and markers being drawn, which can't be used again from inside."""


@dataclass(frozen=True)
class Drawn:
    """Translated elements."""

    nodes: list[Element] = field(default_factory=list)
    box: Box | None = None
    """Around the geometry: SVG's bounding box."""
    ink: Box | None = None
    """Around the strokes and effects too."""

    @classmethod
    def together(cls, parts: Iterable["Drawn"]) -> "Drawn":
        parts = list(parts)
        nodes = [node for part in parts for node in part.nodes]
        return cls(nodes, union(part.box for part in parts), union(part.ink for part in parts))

    def grouped(self, name: str, value: str) -> "Drawn":
        """In a group with this one attribute."""
        if not self.nodes:
            return self
        group = etree.Element("g", {name: value})
        group.extend(self.nodes)
        return replace(self, nodes=[group])

    def moved(self, matrix: Matrix) -> "Drawn":
        if matrix == Matrix():
            return self
        nodes = self.grouped("transform", str(matrix)).nodes if matrix.scale else []
        return Drawn(nodes, self.box and matrix.box(self.box), self.ink and matrix.box(self.ink))

    def hidden(self) -> "Drawn":
        return Drawn([], self.box, self.ink)


class Scene:
    """The drawing as written, and the definitions and flags of its translation."""

    def __init__(self, root: Element, children: Callable[["Scene", Element, Place], Drawn]) -> None:
        self.ids = by_id(root)
        self._sheet = Stylesheet(root)
        self.defs = etree.Element("defs")
        self.flags: set[str] = set()
        self._children = children
        self._styles: dict[Element, Style] = {}
        self._defined = 0

    def style(
        self, element: Element, parent: Style | None = None, used: Element | None = None
    ) -> Style:
        """Inheriting from `parent`, or else from where the element is written."""
        if parent:
            return Style(element, self._sheet.declared(element, used), parent)
        if element not in self._styles:
            above = element.getparent()
            parent = None if above is None else self.style(above)
            self._styles[element] = Style(element, self._sheet.declared(element), parent)
        return self._styles[element]

    def target(self, word: str, place: Place, *tags: str) -> Element | None:
        """The element in `url(#id)`, if it is of the right kind and not already being drawn."""
        found = self.ids.get(reference(word) or "")
        usable = found is not None and found.tag in tags and found not in place.within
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

    def content(self, definition: Element, place: Place) -> Drawn:
        """The children of a mask, pattern or marker."""
        within = (*place.within, definition)
        inside = replace(place, style=self.style(definition), used=None, within=within)
        return self._children(self, definition, inside)

    def define(self, tag: str, attributes: dict[str, str], children: Iterable[Element]) -> str:
        """Add a definition, and return the `url()` for it."""
        self._defined += 1
        etree.SubElement(self.defs, tag, attributes, id=f"d{self._defined}").extend(children)
        return f"url(#d{self._defined})"

    def clipped(self, drawn: Drawn, shapes: Iterable[tuple[Path, Matrix, str]]) -> Drawn:
        """Showing only what is inside one of these paths, each with its matrix and fill rule."""
        paths = [
            etree.Element(
                "path", {"d": path_data(path, matrix), "clip-rule": rule, "fill-rule": rule}
            )
            for path, matrix, rule in shapes
            if path
        ]
        if not paths or not drawn.nodes:
            return drawn.hidden()
        return drawn.grouped("clip-path", self.define("clipPath", {}, paths))

    def cropped(self, drawn: Drawn, box: Box) -> Drawn:
        return self.clipped(drawn, [(rectangle(box), Matrix(), "nonzero")])


def region(attributes: dict[str, str], box: Box | None, viewport: Box, default: Box) -> Box:
    """From `x`, `y`, `width` and `height`: shares of `box`, or without one, user units.

    `default` is in shares.
    """
    frame = UNIT if box else viewport
    values = []
    for name, share, whole in zip(Box._fields, default, frame[2:] * 2, strict=True):
        found = length(attributes.get(name, ""), whole)
        values.append(share * whole if found is None else found)
    found_box = Box(*values)
    return Matrix.onto(box).box(found_box) if box and not found_box.empty else found_box
