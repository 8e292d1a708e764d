"""What is done to an element as a whole: filter, clip, mask, opacity and blending."""

import math
import re
from dataclasses import replace

import numpy as np
from lxml import etree

from eyechart.game.svg import css
from eyechart.game.svg.context import Context, Fragment, css_gradient
from eyechart.game.svg.css import Colour, formatted
from eyechart.game.svg.geometry import UNIT, Matrix, Rect
from eyechart.game.svg.shapes import SHAPES, css_shape, outline, point_of, transform
from eyechart.game.svg.source import Element, linked

_BLENDS = (
    "normal multiply screen overlay darken lighten color-dodge color-burn hard-light soft-light"
    " difference exclusion hue saturation color luminosity plus-lighter"
)
_PRIMITIVE = re.compile(
    "fe(Blend|ColorMatrix|ComponentTransfer|Composite|ConvolveMatrix|DiffuseLighting"
    "|DisplacementMap|DropShadow|Flood|GaussianBlur|Merge|Morphology|Offset|SpecularLighting"
    "|Tile|Turbulence)"
)
_PART = re.compile("fe(MergeNode|Func[RGBA]|(Distant|Point|Spot)Light)")
_SETTING = re.compile(
    "in2?|result|mode|type|values|tableValues|slope|intercept|amplitude|exponent|offset|operator"
    "|k[1-4]|order|kernelMatrix|divisor|bias|target[XY]|edgeMode|preserveAlpha|surfaceScale"
    "|(diffuse|specular)Constant|specularExponent|scale|[xy]ChannelSelector|d[xy]|stdDeviation"
    "|radius|baseFrequency|numOctaves|seed|stitchTiles|azimuth|elevation|pointsAt[XYZ]"
    "|limitingConeAngle|[xyz]"
)
_LOCAL = ("feGaussianBlur", "feOffset", "feDropShadow", "feMerge")
# Pixels to spare for mitred corners, which the box of the ink leaves out.
_MITRES = 32
_USUAL_REGION = Rect(-0.1, -0.1, 1.2, 1.2)
_SEPIA = np.array(((0.393, 0.769, 0.189), (0.349, 0.686, 0.168), (0.272, 0.534, 0.131)))


def with_effects(context: Context, drawn: Fragment) -> Fragment:
    style = context.style
    # Shapes and gradients in CSS are measured on the stroked shape.
    stroked = drawn.ink
    drawn = _filtered(context, drawn)
    if not drawn.nodes or not stroked:
        return drawn
    drawn = _clipped(context, drawn, style.text("clip-path"), stroked)
    drawn = _masked(context, drawn, stroked)
    if (opacity := style.opacity("opacity")) < 1:
        drawn = _faded(drawn, opacity)
    if (blend := style.word("mix-blend-mode", *_BLENDS.split())) != "normal":
        if blend == "plus-lighter":
            context.flags.add(blend)
        return drawn.grouped("style", f"mix-blend-mode:{blend.replace('plus-lighter', 'screen')}")
    if style.word("isolation") == "isolate":
        return drawn.grouped("style", "isolation:isolate")
    return drawn


def _faded(drawn: Fragment, opacity: float) -> Fragment:
    if len(drawn.nodes) != 1 or (node := drawn.nodes[0]).tag != "path":
        return drawn.grouped("opacity", formatted(opacity))
    # The same picture, without a layer.
    name = "fill-opacity" if node.get("stroke") is None else "stroke-opacity"
    node.set(name, formatted(opacity * (css.number(node.get(name, "1")) or 0)))
    return drawn


def _clipped(context: Context, drawn: Fragment, text: str, stroked: Rect) -> Fragment:
    if not text or not drawn.box:
        return drawn
    box = drawn.box if "fill-box" in text else context.viewport if "view-box" in text else stroked
    if (clip := context.target(text, "clipPath")) is not None:
        style = context.sheet.style(clip)
        matrix = transform(style, context.viewport, None)
        if clip.get("clipPathUnits") == "objectBoundingBox":
            matrix @= Matrix.onto(drawn.box)
        inside = replace(context, within=(*context.within, clip))
        drawn = _clipped_by(inside, drawn, clip, matrix)
        return _clipped(inside, drawn, style.text("clip-path"), stroked)
    for word in css.words(text):
        if (shape := css_shape(word, box)) is not None:
            rule = "evenodd" if "evenodd" in word else "nonzero"
            return context.clipped(drawn, [(shape, Matrix(e=box.x, f=box.y), rule)])
        if css.call(word)[0] not in ("", "url"):
            context.flags.add("clip-path")
    return drawn


def _clipped_by(context: Context, drawn: Fragment, clip: Element, outer: Matrix) -> Fragment:
    shapes, own_clips, viewport = [], [], context.viewport
    for child in clip.iterchildren("use", *SHAPES):
        style, matrix = context.sheet.style(child), outer
        shape = linked(child, context.ids) if child.tag == "use" else child
        if shape is None or shape.tag not in SHAPES or style.word("display") == "none":
            continue
        if shape is not child:
            matrix @= transform(style, viewport, None) @ Matrix.shift(point_of(style, viewport))
            style = context.sheet.style_under(style, shape)
        if style.word("visibility") not in ("hidden", "collapse"):
            path, rule = outline(style, viewport), style.word("clip-rule", "nonzero", "evenodd")
            shapes.append((path, matrix @ transform(style, viewport, path.bounds()), rule))
            own_clips.append(style.text("clip-path"))
    if not any(own_clips):
        return context.clipped(drawn, shapes)
    # Shapes that are themselves clipped make a mask.
    parts = []
    for (path, matrix, rule), own_clip in zip(shapes, own_clips, strict=True):
        if box := path.bounds():
            node = etree.Element("path", {"d": path.data(), "fill-rule": rule})
            parts.append(_clipped(context, Fragment([node], box, box), own_clip, box).moved(matrix))
    content = Fragment.together(parts)
    return context.masked(drawn, content, content.box or Rect(0, 0, 0, 0))


def _masked(context: Context, drawn: Fragment, stroked: Rect) -> Fragment:
    word = [*css.words(context.style.text("mask")), ""][0]
    if drawn.box and (mask := context.target(word, "mask")) is not None:
        box = None if mask.get("maskUnits") == "userSpaceOnUse" else drawn.box
        area = context.region(dict(mask.attrib), box, _USUAL_REGION)
        is_relative = mask.get("maskContentUnits") == "objectBoundingBox"
        content = context.content(mask, Matrix.onto(drawn.box if is_relative else UNIT), Matrix())
        kind = context.sheet.style(mask).word("mask-type", "luminance", "alpha")
        return context.masked(drawn, content, area, kind)
    if drawn.box and css.call(word)[0].endswith("gradient"):
        # One that can't be translated hides the element, which might otherwise cover the rest.
        return context.masked(drawn, css_gradient(context, word, stroked), stroked)
    return drawn


def _filtered(context: Context, drawn: Fragment) -> Fragment:
    for word in css.words(context.style.text("filter")):
        if not drawn.box or not drawn.ink:
            break
        if (element := context.target(word, "filter")) is not None:
            box = None if element.get("filterUnits") == "userSpaceOnUse" else drawn.box
            area = context.region(dict(element.attrib), box, _USUAL_REGION)
            unit = drawn.box if element.get("primitiveUnits") == "objectBoundingBox" else None
            children = (each for each in element if _PRIMITIVE.fullmatch(str(each.tag)))
            steps = [_primitive(context, each, unit, area) for each in children]
            # Time goes with the area, and a region the size of the picture is common.
            if all(step.tag in _LOCAL for step in steps):
                area = area.within(_touched(steps, drawn.ink, context))
        elif (step := _function(*css.call(word), context.style.current)) is not None:
            _set_colour_space(step, linear=False)
            area, steps = _touched([step], drawn.ink, context), [step]
        else:
            continue
        if area.empty or not steps:
            return drawn.hidden()
        url = context.define("filter", area.attributes | {"filterUnits": "userSpaceOnUse"}, steps)
        # A flood or a noise is drawn even for an element that paints nothing itself.
        nodes = drawn.nodes or [etree.Element("g")]
        drawn = replace(drawn, nodes=nodes, ink=area).grouped("filter", url)
    return drawn


def _touched(steps: list[Element], ink: Rect, context: Context) -> Rect:
    """All that blurs and offsets of `ink` can touch."""
    spread = _MITRES / (context.scale or 1)
    for step in steps:
        default = [2.0 if step.tag == "feDropShadow" else 0.0]
        for name, times in ("stdDeviation", 3), ("dx", 1), ("dy", 1):
            spread += times * max(map(abs, css.numbers(step.get(name, "")) or default))
    return ink.padded(spread)


def _set_colour_space(step: Element, linear: bool) -> None:
    # In sRGB, resvg makes a drop shadow too pale.
    linear = linear or step.tag == "feDropShadow"
    step.set("color-interpolation-filters", "linearRGB" if linear else "sRGB")


def _copied(element: Element) -> Element:
    settings = {key: value for key, value in element.attrib.items() if _SETTING.fullmatch(key)}
    return etree.Element(str(element.tag), settings)


def _primitive(context: Context, element: Element, unit: Rect | None, area: Rect) -> Element:
    style, step = context.sheet.style(element), _copied(element)
    step.extend(_copied(part) for part in element if _PART.fullmatch(str(part.tag)))
    linear = style.word("color-interpolation-filters", "linearrgb", "srgb", "auto") == "linearrgb"
    _set_colour_space(step, linear)
    if step.tag in ("feFlood", "feDropShadow"):
        step.attrib.update(style.colour("flood").attributes("flood"))
    if str(step.tag).endswith("Lighting"):
        # resvg takes it to be in the filter's colour space already.
        light = np.array(style.colour("lighting", Colour(1, 1, 1)))
        step.set("lighting-color", Colour._make(css.to_linear(light) if linear else light).hex)
    own = context.region(dict(element.attrib), unit, UNIT).attributes
    if given := {name: value for name, value in own.items() if name in element.attrib}:
        step.attrib.update(area.attributes | given)
    across, down = unit[2:] if unit else (1, 1)
    sizes = {"dx": [across], "dy": [down], "scale": [across]}
    for name, wholes in (sizes | dict.fromkeys(("stdDeviation", "radius"), (across, down))).items():
        if values := css.numbers(step.get(name, "")):
            step.set(name, formatted(*(a * b for a, b in zip(values * 2, wholes, strict=False))))
    if step.tag == "feDisplacementMap":  # resvg multiplies by the scale twice.
        step.set("scale", formatted(math.sqrt(abs(css.number(step.get("scale", "")) or 0))))
    return step


def _function(name: str, arguments: str, current: Colour) -> Element | None:
    """A CSS filter function's primitive."""
    if name == "blur":
        radius = max(0, css.length(arguments) or 0)
        return etree.Element("feGaussianBlur", stdDeviation=formatted(radius))
    if name == "drop-shadow":
        parts = css.words(arguments)
        sizes = [size for part in parts if (size := css.length(part)) is not None]
        if len(sizes) not in (2, 3):
            return None
        dx, dy, blur = map(formatted, [*sizes, 0][:3])
        flood = next(filter(None, (css.colour(part, current) for part in parts)), current)
        shadow = flood.attributes("flood")
        return etree.Element("feDropShadow", shadow, dx=dx, dy=dy, stdDeviation=blur)
    if name == "hue-rotate":
        angle = formatted(css.degrees(arguments) or 0)
        return etree.Element("feColorMatrix", type="hueRotate", values=angle)
    if (amount := css.number(arguments or "1")) is None or amount < 0:
        return None
    share, weights = min(1, amount), np.eye(4, 5)
    match name:
        case "saturate" | "grayscale" | "sepia":  # Written out, as resvg stops `saturate` at 1.
            share = 1 - amount if name == "saturate" else share
            towards = _SEPIA if name == "sepia" else css.GREY
            weights[:3, :3] = share * towards + (1 - share) * np.eye(3)
        case "brightness" | "contrast" | "invert":
            slope = 1 - 2 * share if name == "invert" else amount
            np.fill_diagonal(weights[:3, :3], slope)
            weights[:3, 4] = 0 if name == "brightness" else (1 - slope) / 2
        case "opacity":
            weights[3, 3] = share
        case _:
            return None
    return etree.Element("feColorMatrix", type="matrix", values=formatted(*weights.flat))
