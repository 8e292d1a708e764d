"""CSS backgrounds and gradients, as rectangles."""

import cmath
import math
from itertools import pairwise

import numpy as np
from lxml import etree

from eyechart.game.svg.cascade import Style
from eyechart.game.svg.colours import Colour, colour
from eyechart.game.svg.geometry import Box, Matrix
from eyechart.game.svg.paints import Paint, Stops, gradient
from eyechart.game.svg.paths import path_data
from eyechart.game.svg.scene import Drawn, Scene
from eyechart.game.svg.shapes import rectangle
from eyechart.game.svg.transforms import position
from eyechart.game.svg.values import call, commas, degrees, length, words, written

_TOWARDS = {"top": -1j, "bottom": 1j, "left": -1, "right": 1}


def background(scene: Scene, style: Style, box: Box) -> Drawn:
    def ground(text: str) -> Colour | None:
        found = (colour(word, style.current) for word in words(commas(text)[-1]))
        plain = text.lower() == "none" or "gradient(" in text
        return next(filter(None, found), Colour(0, 0, 0, 0) if plain else None)

    flat = style.first("background-color", ground)
    layers = [_filled(box, Paint.flat(flat))] if flat else []
    for word in reversed(words(style.word("background-image"))):
        if call(word)[0].endswith("gradient"):
            layers.append(css_gradient(scene, word, box) or Drawn())
    return Drawn.together(layers)


def css_gradient(scene: Scene, word: str, box: Box) -> Drawn | None:
    """`box` filled with the gradient. None, and a flag, for one that SVG has no match for."""
    name, arguments = call(word.lower())
    parts = commas(arguments)
    setup = [] if colour([*words(parts[0]), ""][0]) else words(parts.pop(0))
    setup = setup[: setup.index("in")] if "in" in setup else setup
    tag = {"linear-gradient": "linearGradient", "radial-gradient": "radialGradient"}.get(name)
    # Either gradient runs from 0 to 1 in the space of `matrix`.
    matrix = _line(setup, box) if tag == "linearGradient" else _ellipse(setup, box)
    stops = _stops(parts, math.hypot(matrix.a, matrix.b)) if matrix.scale else []
    if not tag or len(stops) < 2:
        scene.flags.add(name)
        return None
    ends = {"x2": "1"} if tag == "linearGradient" else {"cx": "0", "cy": "0", "r": "1"}
    placed = {"gradientTransform": str(Matrix(e=box.x, f=box.y) @ matrix)}
    return _filled(box, gradient(scene, tag, ends | placed, stops))


def _filled(box: Box, paint: Paint) -> Drawn:
    fill = {"fill": paint.value, "fill-opacity": written(paint.opacity)}
    return Drawn([etree.Element("path", fill, d=path_data(rectangle(box)))], box, box)


def _line(setup: list[str], box: Box) -> Matrix:
    way = complex(sum(_TOWARDS.get(word, 0) for word in setup)) or 1j
    way = complex(way.real * box.height, way.imag * box.width) or 1j
    if setup and (angle := degrees(setup[0])) is not None:
        way = cmath.rect(1, math.radians(angle - 90))
    way /= abs(way)
    way *= abs(way.real * box.width) + abs(way.imag * box.height)
    start = (complex(box.width, box.height) - way) / 2
    return Matrix(way.real, way.imag, -way.imag, way.real, start.real, start.imag)


def _ellipse(setup: list[str], box: Box) -> Matrix:
    split = setup.index("at") if "at" in setup else len(setup)
    centre = position(setup[split + 1 :], box) or 0j
    shape = " ".join(setup[:split])
    pick = min if "closest" in shape else max
    rx = pick(abs(centre.real), abs(box.width - centre.real))
    ry = pick(abs(centre.imag), abs(box.height - centre.imag))
    sizes = [word for word in setup[:split] if length(word) is not None]
    if sizes:
        rx, ry = length(sizes[0], box.width) or 0, length(sizes[-1], box.height) or 0
    elif "circle" in shape:
        rx = ry = pick(rx, ry) if "side" in shape else math.hypot(rx, ry)
    elif "side" not in shape:
        rx, ry = rx * math.sqrt(2), ry * math.sqrt(2)
    return Matrix(rx, 0, 0, ry, centre.real, centre.imag)


def _stops(parts: list[str], span: float) -> Stops:
    colours: list[Colour] = []
    known = {0: 0.0}
    for first, *places in filter(None, map(words, parts)):
        if not (found := colour(first)):
            continue
        for place in places or [""]:
            if (at := length(place, span)) is not None:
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
