"""Filters, from `<filter>` or from CSS functions, as plain primitives in the user's units."""

import math
import re
from dataclasses import replace

import numpy as np
from lxml import etree

from eyechart.game.svg.cascade import Style
from eyechart.game.svg.colours import Colour, colour, to_linear
from eyechart.game.svg.geometry import Box
from eyechart.game.svg.parse import Element
from eyechart.game.svg.scene import Drawn, Place, Scene, region
from eyechart.game.svg.values import call, degrees, length, number, numbers, words, written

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
_SEPIA = ((0.393, 0.769, 0.189), (0.349, 0.686, 0.168), (0.272, 0.534, 0.131))


def filtered(scene: Scene, place: Place, drawn: Drawn) -> Drawn:
    text = place.style.text("filter")
    for word in words(text) if text else ():
        if not drawn.box or not drawn.ink:
            break
        element = scene.target(word, place, "filter")
        if element is not None:
            relative = element.get("filterUnits") != "userSpaceOnUse"
            box = drawn.box if relative else None
            area = region(dict(element.attrib), box, place.viewport, Box(-0.1, -0.1, 1.2, 1.2))
            unit = drawn.box if element.get("primitiveUnits") == "objectBoundingBox" else None
            children = (each for each in element if _PRIMITIVE.fullmatch(str(each.tag)))
            steps = [_primitive(scene.style(each), unit, place.viewport, area) for each in children]
            # Time goes with the area, and a region the size of the picture is common.
            if all(step.tag in _LOCAL for step in steps):
                area = area.within(_reach(steps, drawn.ink, place))
        elif (step := _function(*call(word), place.style.current)) is not None:
            _set_colour_space(step, linear=False)
            area, steps = _reach([step], drawn.ink, place), [step]
        else:
            continue
        if area.empty or not steps:
            return drawn.hidden()
        url = scene.define("filter", area.attributes | {"filterUnits": "userSpaceOnUse"}, steps)
        # A flood or a noise is drawn even for an element that paints nothing itself.
        nodes = drawn.nodes or [etree.Element("g")]
        drawn = replace(drawn, nodes=nodes, ink=area).grouped("filter", url)
    return drawn


def _reach(steps: list[Element], ink: Box, place: Place) -> Box:
    """All that blurs and offsets of `ink` can touch."""
    spread = _MITRES / (place.scale or 1)
    for step in steps:
        default = [2.0 if step.tag == "feDropShadow" else 0.0]
        for name, times in ("stdDeviation", 3), ("dx", 1), ("dy", 1):
            spread += times * max(map(abs, numbers(step.get(name, "")) or default))
    return ink.padded(spread)


def _set_colour_space(step: Element, linear: bool) -> None:
    # In sRGB, resvg makes a drop shadow too pale.
    linear = linear or step.tag == "feDropShadow"
    step.set("color-interpolation-filters", "linearRGB" if linear else "sRGB")


def _copied(element: Element) -> Element:
    settings = {key: value for key, value in element.attrib.items() if _SETTING.fullmatch(key)}
    return etree.Element(str(element.tag), settings)


def _primitive(style: Style, unit: Box | None, viewport: Box, area: Box) -> Element:
    element, step = style.element, _copied(style.element)
    step.extend(_copied(part) for part in element if _PART.fullmatch(str(part.tag)))
    linear = style.word("color-interpolation-filters", "linearrgb", "srgb", "auto") == "linearrgb"
    _set_colour_space(step, linear)
    if step.tag in ("feFlood", "feDropShadow"):
        flood = style.colour("flood-color")
        step.set("flood-color", flood.hex)
        step.set("flood-opacity", written(flood.alpha * style.opacity("flood-opacity")))
    if str(step.tag).endswith("Lighting"):
        # resvg takes it to be in the filter's colour space already.
        light = np.array(style.colour("lighting-color", Colour(1, 1, 1)))
        step.set("lighting-color", Colour._make(to_linear(light) if linear else light).hex)
    given = region(dict(element.attrib), unit, viewport, Box(0, 0, 1, 1)).attributes
    if any(name in element.attrib for name in given):
        step.attrib.update(
            area.attributes | {k: v for k, v in given.items() if k in element.attrib}
        )
    across, down = unit[2:] if unit else (1, 1)
    sizes = {"dx": [across], "dy": [down], "scale": [across]}
    for name, wholes in (sizes | dict.fromkeys(("stdDeviation", "radius"), (across, down))).items():
        if values := numbers(step.get(name, "")):
            step.set(name, written(*(a * b for a, b in zip(values * 2, wholes, strict=False))))
    if step.tag == "feDisplacementMap":  # resvg multiplies by the scale twice.
        step.set("scale", written(math.sqrt(abs(number(step.get("scale", "")) or 0))))
    return step


def _function(name: str, arguments: str, current: Colour) -> Element | None:
    """A CSS filter function's primitive."""
    if name == "blur":
        blur = max(0, length(arguments) or 0)
        return etree.Element("feGaussianBlur", stdDeviation=written(blur))
    if name == "drop-shadow":
        parts = words(arguments)
        sizes = [size for part in parts if (size := length(part)) is not None]
        if len(sizes) not in (2, 3):
            return None
        dx, dy, blur = [*sizes, 0][:3]
        flood = next(filter(None, (colour(part, current) for part in parts)), current)
        step = etree.Element("feDropShadow", dx=written(dx), dy=written(dy))
        step.attrib.update({"flood-color": flood.hex, "flood-opacity": written(flood.alpha)})
        step.set("stdDeviation", written(blur))
        return step
    if name == "hue-rotate":
        angle = written(degrees(arguments) or 0)
        return etree.Element("feColorMatrix", type="hueRotate", values=angle)
    amount = number(arguments or "1")
    if amount is None or amount < 0:
        return None
    share = min(1, amount)
    if name in ("saturate", "grayscale"):
        # Written out, because resvg stops `saturate` at 1.
        grey = ((0.213, 0.715, 0.072),) * 3
        return _towards(grey, 1 - amount if name == "saturate" else share)
    if name == "sepia":
        return _towards(_SEPIA, share)
    lines = {
        "brightness": (amount, 0, 1),
        "contrast": (amount, (1 - amount) / 2, 1),
        "invert": (1 - 2 * share, share, 1),
        "opacity": (1, 0, share),
    }
    if name not in lines:
        return None
    k, c, alpha = lines[name]
    values = written(k, 0, 0, 0, c, 0, k, 0, 0, c, 0, 0, k, 0, c, 0, 0, 0, alpha, 0)
    return etree.Element("feColorMatrix", type="matrix", values=values)


def _towards(rows: tuple[tuple[float, ...], ...], share: float) -> Element:
    values: list[float] = []
    for i, row in enumerate(rows):
        values += [share * value + (1 - share) * (i == j) for j, value in enumerate(row)] + [0, 0]
    return etree.Element("feColorMatrix", type="matrix", values=written(*values, 0, 0, 0, 1, 0))
