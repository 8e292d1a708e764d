"""A drawing rewritten in the small part of SVG that both renderers draw as browsers do.

The result is built from nothing, out of paths, groups and definitions. Whatever is not understood
here, and so any address of a file, never reaches a renderer.
"""

from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from eyechart.game.svg.cascade import Style, Stylesheet
from eyechart.game.svg.context import Context, Fragment, background, paint
from eyechart.game.svg.css import degrees, formatted, length, number, words
from eyechart.game.svg.effects import with_effects
from eyechart.game.svg.geometry import Matrix, Outline, Rect, fitted, view_box
from eyechart.game.svg.render import SIDE
from eyechart.game.svg.shapes import SHAPES, outline, point_of, transform
from eyechart.game.svg.source import SVG, Element, by_id, linked

_CANVAS = Rect(0, 0, SIDE, SIDE)
_DRAWN = ("g", "a", "switch", "svg", "use", *SHAPES)
_ANIMATIONS = ("animate", "animateTransform", "animateMotion", "animateColor", "set")
_IGNORED = {"animation": "animate", "animation-name": "animate", "offset-path": "offset-path"}
_ORDER = ("fill", "stroke", "markers")


def translate(root: Element) -> tuple[str, Rect, set[str]]:
    """The new SVG, the drawing's part of the square picture, and the flags."""
    sheet = Stylesheet(root)
    context = Context(by_id(root), sheet, _children, sheet.style(root), _CANVAS)
    view = view_box(root.get("viewBox", root.get("viewbox")))
    # A percentage comes to 0, as a missing size does.
    port = Rect(0, 0, context.style.length("width", 0), context.style.length("height", 0))
    if port.empty:
        view = view or _guessed_view(replace(context, definitions=[], flags=set()))
        port = view._replace(x=0, y=0)
    outer, inner = fitted(port, _CANVAS), fitted(view, port, root.get("preserveAspectRatio"))
    context = replace(context, viewport=view or port, scale=(outer @ inner).scale)
    content = _children(context, root).moved(inner)
    drawn = Fragment.together([background(context, port), content])
    # To CSS the root is a box like any other.
    drawn = with_effects(replace(context, viewport=port), Fragment(drawn.nodes, port, port))
    drawn = drawn.moved(outer @ transform(context.style, port, port, origin="center"))
    if (frame := outer.box(port)) != _CANVAS:
        drawn = context.cropped(drawn, frame)
    if next(root.iter(*_ANIMATIONS), None) is not None:
        context.flags.add("animate")
    svg = etree.Element("svg", xmlns=SVG, width=str(SIDE), height=str(SIDE))
    etree.SubElement(svg, "defs").extend(context.definitions)
    svg.extend(drawn.nodes)
    return etree.tostring(svg, encoding="unicode"), frame, context.flags


def _guessed_view(context: Context) -> Rect:
    """For a drawing with no size: all that is drawn, and its margin from the origin all round."""
    ink = _children(context, context.style.element).ink
    if not ink or ink.empty:
        return _CANVAS
    x, y = min(0, ink.x), min(0, ink.y)
    return Rect(x, y, ink.width + 2 * (ink.x - x), ink.height + 2 * (ink.y - y))


def _children(context: Context, parent: Element) -> Fragment:
    children = [child for child in parent.iterchildren(*_DRAWN) if _conditions_hold(child)]
    children = children[:1] if parent.tag == "switch" else children
    return Fragment.together(_element(context, child) for child in children)


def _conditions_hold(element: Element) -> bool:
    languages = element.get("systemLanguage", "en").split(",")
    english = any(language.strip().startswith("en") for language in languages)
    return english and "requiredExtensions" not in element.attrib


def _element(above: Context, element: Element, user: Style | None = None) -> Fragment:
    style, viewport = above.sheet.style_under(above.style, element, above.used), above.viewport
    if style.word("display") == "none" and element.tag != "symbol":
        return Fragment()
    above.flags.update(f for name, f in _IGNORED.items() if style.word(name) not in ("", "none"))
    if "perspective(" in style.word("transform") or "3d(" in style.word("transform"):
        above.flags.add("3D transform")
    scale, shift = above.scale * transform(style, viewport, None).scale, 0j
    context = replace(above, style=style, scale=scale)
    if element.tag in SHAPES:
        drawn = _painted(context)
    elif element.tag == "use":
        target = linked(element, context.ids)
        if target is None or target.tag not in (*_DRAWN, "symbol"):
            return Fragment()
        drawn = _element(replace(context, paints_from=style, used=target), target, style)
        shift = point_of(style, viewport)
    elif element.tag in ("svg", "symbol"):
        drawn = _viewport(context, element, user)
    else:
        drawn = _children(context, element)
    matrix = transform(style, viewport, drawn.box) @ Matrix.shift(shift)
    return with_effects(context, drawn).moved(matrix)


def _viewport(context: Context, element: Element, user: Style | None) -> Fragment:
    style, outer = context.style, context.viewport
    corner, width, height = point_of(style, outer), outer.width, outer.height
    for sized in filter(None, (style, user)):  # The size of a <use> overrides the element's own.
        width = sized.length("width", outer.width, width)
        height = sized.length("height", outer.height, height)
    port = Rect(corner.real, corner.imag, width, height)
    if port.empty:
        return Fragment()
    view = view_box(element.get("viewBox"))
    matrix = fitted(view, port, element.get("preserveAspectRatio"))
    inside = replace(context, viewport=view or port, scale=context.scale * matrix.scale)
    drawn = _children(inside, element).moved(matrix)
    return drawn if style.word("overflow") in ("visible", "auto") else context.cropped(drawn, port)


def _painted(context: Context) -> Fragment:
    """One shape with its fill, stroke and markers."""
    style, path = context.style, outline(context.style, context.viewport)
    box = path.bounds()
    if not box or style.word("visibility", "visible", "hidden", "collapse") != "visible":
        return Fragment([], box, box)
    width = style.size("stroke-width", context.viewport.diagonal, 1)
    is_in_pixels = style.word("vector-effect") == "non-scaling-stroke" and context.scale
    unit = 1 / context.scale if is_in_pixels else 1
    data, layers = path.data(), [Fragment([], box, box)]
    asked = [word for word in style.word("paint-order").split() if word in _ORDER]
    for name in dict.fromkeys([*asked, *_ORDER]):
        if name == "markers":
            layers += _markers(context, path, width * unit)
        elif (name == "fill" or width) and (found := paint(context, name, box)):
            # A path each, so that order, opacity and patterns need nothing of the renderer.
            node = etree.Element("path", d=data, fill="none")
            node.set(name, found[0])
            node.set(f"{name}-opacity", formatted(found[1] * style.opacity(f"{name}-opacity")))
            if name == "fill":
                node.set("fill-rule", style.word("fill-rule", "nonzero", "evenodd"))
            else:
                node.attrib.update(_pen(context, path, width, unit))
            if style.word("shape-rendering") in ("crispedges", "optimizespeed"):
                node.set("shape-rendering", "crispEdges")
            ink = box.padded(width * unit / 2) if name == "stroke" else box
            layers.append(Fragment([node], box, ink))
    return replace(Fragment.together(layers), box=box)


def _pen(context: Context, path: Outline, width: float, unit: float) -> dict[str, str]:
    style, whole = context.style, context.viewport.diagonal
    pen = {
        "stroke-width": formatted(width * unit),
        "stroke-linecap": style.word("stroke-linecap", "butt", "round", "square"),
        "stroke-linejoin": style.word("stroke-linejoin", "miter", "round", "bevel"),
        "stroke-miterlimit": formatted(max(1, style.first("stroke-miterlimit", number) or 4)),
    }

    def dashes(text: str) -> list[float] | None:
        found = [] if text.lower() == "none" else [length(word, whole) for word in words(text)]
        valid = [each for each in found if each is not None and each >= 0]
        return valid if len(valid) == len(found) else None

    if sum(pattern := style.first("stroke-dasharray", dashes) or []):
        if (claimed := number(style.element.get("pathLength", "")) or 0) > 1e-9:
            unit *= path.length() / claimed or 1
        offset = style.length("stroke-dashoffset", whole) % (2 * sum(pattern))
        pen["stroke-dasharray"] = formatted(*(each * unit for each in pattern))
        pen["stroke-dashoffset"] = formatted(offset * unit)
    return pen


def _markers(context: Context, path: Outline, width: float) -> Iterator[Fragment]:
    if context.style.element.tag not in ("path", "line", "polyline", "polygon"):
        return
    for where, part in ("start", slice(1)), ("mid", slice(1, -1)), ("end", slice(-1, None)):
        if (marker := context.target(context.style.text(f"marker-{where}"), "marker")) is None:
            continue
        style, viewport = context.sheet.style(marker), context.viewport
        across = style.length("markerWidth", viewport.width, 3)
        port = Rect(0, 0, across, style.length("markerHeight", viewport.height, 3))
        inner = fitted(view_box(marker.get("viewBox")), port, marker.get("preserveAspectRatio"))
        anchor = inner.point(point_of(style, viewport, "refX", "refY"))
        size = 1 if marker.get("markerUnits") == "userSpaceOnUse" else width
        orient = marker.get("orient", "")
        for n, (point, angle) in list(enumerate(path.vertices()))[part]:
            if not orient.startswith("auto"):
                angle = degrees(orient) or 0
            elif orient == "auto-start-reverse" and n == 0:
                angle += 180
            outer = Matrix.shift(point) @ Matrix.rotation(angle) @ Matrix(a=size, d=size)
            outer @= Matrix.shift(-anchor)
            drawn = replace(context, paints_from=context.style).content(marker, inner, outer)
            if style.word("overflow") not in ("visible", "auto"):
                drawn = context.cropped(drawn, port)
            yield drawn.moved(outer)
