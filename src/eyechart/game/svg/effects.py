"""What is done to an element as a whole: filter, clip, mask, opacity and blending."""

from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from eyechart.game.svg.backgrounds import css_gradient
from eyechart.game.svg.cascade import Style
from eyechart.game.svg.filters import filtered
from eyechart.game.svg.geometry import Box, Matrix
from eyechart.game.svg.parse import Element, linked
from eyechart.game.svg.paths import Path, bounds, path_data
from eyechart.game.svg.scene import Drawn, Place, Scene, region
from eyechart.game.svg.shapes import SHAPES, css_shape, outline
from eyechart.game.svg.transforms import transform
from eyechart.game.svg.values import call, number, words, written

_BLENDS = (
    "normal multiply screen overlay darken lighten color-dodge color-burn hard-light soft-light"
    " difference exclusion hue saturation color luminosity plus-lighter"
)


def with_effects(scene: Scene, place: Place, drawn: Drawn) -> Drawn:
    style = place.style
    # Shapes and gradients in CSS are measured on the stroked shape.
    stroked = drawn.ink
    drawn = filtered(scene, place, drawn)
    if not drawn.nodes or not stroked:
        return drawn
    drawn = _clipped(scene, place, drawn, style.text("clip-path"), stroked)
    drawn = _masked(scene, place, drawn, stroked)
    drawn = _faded(drawn, style.opacity("opacity"))
    if (blend := style.word("mix-blend-mode", *_BLENDS.split())) != "normal":
        if blend == "plus-lighter":
            scene.flags.add(blend)
        return drawn.grouped("style", f"mix-blend-mode:{blend.replace('plus-lighter', 'screen')}")
    if style.word("isolation") == "isolate":
        return drawn.grouped("style", "isolation:isolate")
    return drawn


def _faded(drawn: Drawn, opacity: float) -> Drawn:
    if opacity == 1:
        return drawn
    if len(drawn.nodes) != 1 or (node := drawn.nodes[0]).tag != "path":
        return drawn.grouped("opacity", written(opacity))
    # The same picture, without a layer.
    name = "fill-opacity" if node.get("stroke") is None else "stroke-opacity"
    node.set(name, written(opacity * (number(node.get(name, "1")) or 0)))
    return drawn


def _clipped(scene: Scene, place: Place, drawn: Drawn, text: str, stroked: Box) -> Drawn:
    if not text or not drawn.box:
        return drawn
    box = drawn.box if "fill-box" in text else place.viewport if "view-box" in text else stroked
    clip = scene.target(text, place, "clipPath")
    if clip is not None:
        style = scene.style(clip)
        matrix = transform(style, place.viewport, None)
        if clip.get("clipPathUnits") == "objectBoundingBox":
            matrix @= Matrix.onto(drawn.box)
        inside = replace(place, within=(*place.within, clip))
        drawn = _clipped_by(scene, inside, drawn, clip, matrix)
        return _clipped(scene, inside, drawn, style.text("clip-path"), stroked)
    for word in words(text):
        if (shape := css_shape(word, box)) is not None:
            rule = "evenodd" if "evenodd" in word else "nonzero"
            return scene.clipped(drawn, [(shape, Matrix(e=box.x, f=box.y), rule)])
        if call(word)[0] not in ("", "url"):
            scene.flags.add("clip-path")
    return drawn


def _clipped_by(scene: Scene, place: Place, drawn: Drawn, clip: Element, outer: Matrix) -> Drawn:
    shapes = list(_clip_shapes(scene, place.viewport, clip, outer))
    if not any(style.text("clip-path") for style, _, _ in shapes):
        return scene.clipped(drawn, ((path, m, _rule(style)) for style, path, m in shapes))
    # Shapes that are themselves clipped make a mask.
    parts = []
    for style, path, matrix in shapes:
        if box := bounds(path):
            node = etree.Element("path", {"d": path_data(path), "fill-rule": _rule(style)})
            part = _clipped(scene, place, Drawn([node], box, box), style.text("clip-path"), box)
            parts.append(part.moved(matrix))
    content = Drawn.together(parts)
    return _through(scene, drawn, content, content.box or Box(0, 0, 0, 0), "alpha")


def _rule(style: Style) -> str:
    return style.word("clip-rule", "nonzero", "evenodd")


def _clip_shapes(
    scene: Scene, viewport: Box, clip: Element, outer: Matrix
) -> Iterator[tuple[Style, Path, Matrix]]:
    for child in clip.iterchildren("use", *SHAPES):
        style, matrix = scene.style(child), outer
        if style.word("display") == "none":
            continue
        if child.tag == "use":
            target = linked(child, scene.ids)
            if target is None or target.tag not in SHAPES:
                continue
            x, y = style.length("x", viewport.width), style.length("y", viewport.height)
            matrix @= transform(style, viewport, None) @ Matrix(e=x, f=y)
            style = scene.style(target, style)
        if style.word("visibility") not in ("hidden", "collapse"):
            path = outline(style, viewport)
            yield style, path, matrix @ transform(style, viewport, bounds(path))


def _masked(scene: Scene, place: Place, drawn: Drawn, stroked: Box) -> Drawn:
    if not (text := place.style.text("mask")) or not drawn.box:
        return drawn
    word = [*words(text), ""][0]
    mask = scene.target(word, place, "mask")
    if mask is not None:
        relative = mask.get("maskUnits") != "userSpaceOnUse"
        box = drawn.box if relative else None
        area = region(dict(mask.attrib), box, place.viewport, Box(-0.1, -0.1, 1.2, 1.2))
        inner = Matrix()
        if mask.get("maskContentUnits") == "objectBoundingBox":
            inner = Matrix.onto(drawn.box)
        content = scene.content(mask, replace(place, scale=place.scale * inner.scale)).moved(inner)
        kind = scene.style(mask).word("mask-type", "luminance", "alpha")
    elif call(word)[0].endswith("gradient"):
        # One that can't be translated hides the element, which might otherwise cover the rest.
        area, kind, content = stroked, "alpha", css_gradient(scene, word, stroked) or Drawn()
    else:
        return drawn
    return _through(scene, drawn, content, area, kind)


def _through(scene: Scene, drawn: Drawn, content: Drawn, area: Box, kind: str) -> Drawn:
    if area.empty or not content.nodes:
        return drawn.hidden()
    attributes = area.attributes | {"maskUnits": "userSpaceOnUse", "mask-type": kind}
    return drawn.grouped("mask", scene.define("mask", attributes, content.nodes))
