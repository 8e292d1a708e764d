"""A drawing rewritten in the small part of SVG that both renderers draw as browsers do.

The result is built from nothing, out of paths, groups and definitions. Whatever is not understood
here, and so any address of a file, never reaches a renderer.
"""

from dataclasses import dataclass, replace

from lxml import etree

from eyechart.game.svg.backgrounds import background
from eyechart.game.svg.cascade import Style
from eyechart.game.svg.drawing import SIDE
from eyechart.game.svg.effects import with_effects
from eyechart.game.svg.geometry import Box, Matrix, fitted, view_box
from eyechart.game.svg.painting import painted
from eyechart.game.svg.parse import SVG, Element, linked
from eyechart.game.svg.scene import Drawn, Place, Scene
from eyechart.game.svg.shapes import SHAPES
from eyechart.game.svg.transforms import transform

_CANVAS = Box(0, 0, SIDE, SIDE)
_DRAWN = ("g", "a", "switch", "svg", "use", *SHAPES)
_ANIMATIONS = ("animate", "animateTransform", "animateMotion", "animateColor", "set")
_IGNORED = {"animation": "animate", "animation-name": "animate", "offset-path": "offset-path"}


@dataclass(frozen=True)
class Translation:
    svg: str
    frame: Box
    """The drawing's part of the square picture."""
    flags: frozenset[str]
    filtered: bool


def translate(root: Element) -> Translation:
    scene = Scene(root, _children)
    style = scene.style(root)
    view = view_box(root.get("viewBox", root.get("viewbox")))
    port = _size(style, view)
    if port is None:
        view = _guessed_view(style)
        port = view._replace(x=0, y=0)
    outer = fitted(port, _CANVAS)
    inner = fitted(view, port, root.get("preserveAspectRatio"))
    place = Place(style, view or port, (outer @ inner).scale)
    content = _children(scene, root, place).moved(inner)
    drawn = Drawn.together([background(scene, style, port), content])
    # To CSS the root is a box like any other.
    drawn = with_effects(scene, replace(place, viewport=port), replace(drawn, box=port, ink=port))
    drawn = drawn.moved(outer @ transform(style, port, port, origin="center"))
    frame = outer.box(port)
    if frame != _CANVAS:
        drawn = scene.cropped(drawn, frame)
    if next(root.iter(*_ANIMATIONS), None) is not None:
        scene.flags.add("animate")
    svg = etree.Element("svg", xmlns=SVG, width=str(SIDE), height=str(SIDE))
    svg.extend([scene.defs, *drawn.nodes])
    filtered = scene.defs.find("filter") is not None
    source = etree.tostring(svg, encoding="unicode")
    return Translation(source, frame, frozenset(scene.flags), filtered)


def _size(style: Style, view: Box | None) -> Box | None:
    # A percentage comes to 0, as a missing size does.
    width, height = (max(0, style.length(name, 0)) for name in ("width", "height"))
    if not Box(0, 0, width, height).empty:
        return Box(0, 0, width, height)
    return view and view._replace(x=0, y=0)


def _guessed_view(style: Style) -> Box:
    """For a drawing with no size: all that is drawn, and its margin from the origin all round."""
    bare = Scene(style.element, _children)
    ink = _children(bare, style.element, Place(style, _CANVAS, 1)).ink
    if not ink or ink.empty:
        return _CANVAS
    x, y = min(0, ink.x), min(0, ink.y)
    return Box(x, y, ink.width + 2 * (ink.x - x), ink.height + 2 * (ink.y - y))


def _children(scene: Scene, parent: Element, place: Place) -> Drawn:
    children = [child for child in parent.iterchildren(*_DRAWN) if _conditions_hold(child)]
    children = children[:1] if parent.tag == "switch" else children
    return Drawn.together(_element(scene, child, place) for child in children)


def _conditions_hold(element: Element) -> bool:
    languages = element.get("systemLanguage", "en").split(",")
    english = any(language.strip().startswith("en") for language in languages)
    return english and "requiredExtensions" not in element.attrib


def _element(scene: Scene, element: Element, above: Place, user: Style | None = None) -> Drawn:
    style, viewport = scene.style(element, above.style, above.used), above.viewport
    if style.word("display") == "none" and element.tag != "symbol":
        return Drawn()
    scene.flags.update(f for name, f in _IGNORED.items() if style.word(name) not in ("", "none"))
    if "perspective(" in style.word("transform") or "3d(" in style.word("transform"):
        scene.flags.add("3D transform")
    place = replace(above, style=style, scale=above.scale * transform(style, viewport, None).scale)
    shift = Matrix()
    if element.tag in SHAPES:
        drawn = painted(scene, place)
    elif element.tag == "use":
        target = linked(element, scene.ids)
        if target is None or target.tag not in (*_DRAWN, "symbol"):
            return Drawn()
        drawn = _element(scene, target, replace(place, context=style, used=target), style)
        shift = Matrix(e=style.length("x", viewport.width), f=style.length("y", viewport.height))
    elif element.tag in ("svg", "symbol"):
        drawn = _viewport(scene, element, place, user)
    else:
        drawn = _children(scene, element, place)
    matrix = transform(style, viewport, drawn.box)
    return with_effects(scene, place, drawn).moved(matrix @ shift)


def _viewport(scene: Scene, element: Element, place: Place, user: Style | None) -> Drawn:
    style, outer = place.style, place.viewport

    def size(name: str, whole: float) -> float:
        own = style.length(name, whole, whole)
        return user.length(name, whole, own) if user else own

    x, y = style.length("x", outer.width), style.length("y", outer.height)
    port = Box(x, y, size("width", outer.width), size("height", outer.height))
    if port.empty:
        return Drawn()
    view = view_box(element.get("viewBox"))
    matrix = fitted(view, port, element.get("preserveAspectRatio"))
    inside = replace(place, viewport=view or port, scale=place.scale * matrix.scale)
    drawn = _children(scene, element, inside).moved(matrix)
    return drawn if style.word("overflow") in ("visible", "auto") else scene.cropped(drawn, port)
