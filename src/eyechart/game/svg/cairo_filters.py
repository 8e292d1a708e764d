"""A rough stand-in for filters, which cairosvg lacks.

Left out, a filter turns a faint glow or a grain into a solid shape on top of the picture. The aim
here is the right coverage and about the right colour; the drawing is flagged all the same.
"""

import math
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from eyechart.game.svg.css import BLACK, GREY, Channels, colour, numbers, to_linear, to_srgb
from eyechart.game.svg.geometry import Matrix, Rect

Pixels = NDArray[np.uint8]
Layer = Channels
"""Premultiplied sRGB and alpha, from 0 to 1."""

_HUE_SHIFT = np.array([[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]])


def apply_filter(definition: Element, pixels: Pixels, matrix: Matrix) -> Pixels:
    """`matrix` takes user units to the columns and rows of `pixels`."""
    last: Layer = pixels.astype(np.float32) / 255
    named = {"SourceGraphic": last, "SourceAlpha": last * np.array([0, 0, 0, 1], np.float32)}
    for step in definition:
        sources = [part.get("in") for part in step] if step.tag.endswith("}feMerge") else None
        names = [step.get("in"), step.get("in2")] if sources is None else sources
        inputs = [named.get(name or "", last) for name in names] or [np.zeros_like(last)]
        last = _primitive(step, inputs, matrix)
        if step.get("width") is not None:  # It has a region of its own.
            box = matrix.box(Rect(*(_number(step, name) for name in Rect._fields)))
            rows, columns = np.ogrid[: last.shape[0], : last.shape[1]]
            across = abs(columns + 0.5 - box.x - box.width / 2) < box.width / 2
            down = abs(rows + 0.5 - box.y - box.height / 2) < box.height / 2
            last = np.where((across & down)[..., None], last, np.float32(0))
        if result := step.get("result"):
            named[result] = last
    return _bytes(last)


def _primitive(step: Element, inputs: list[Layer], matrix: Matrix) -> Layer:
    layer = inputs[0]
    match step.tag.rpartition("}")[2]:
        case "feGaussianBlur":
            return _blurred(step, layer, matrix, 0)
        case "feOffset":
            return _shifted(step, layer, matrix, 0)
        case "feDropShadow":
            shadow = _shifted(step, _blurred(step, layer[..., 3:], matrix, 2), matrix, 2)
            return _over(layer, shadow * _flood(step))
        case "feFlood":
            return np.broadcast_to(_flood(step), layer.shape)
        case "feMerge":
            for above in inputs[1:]:
                layer = _over(above, layer)
        case "feComposite":
            return _composite(step, *inputs)
        case "feBlend":
            return _blend(step.get("mode", ""), *inputs)
        case "feColorMatrix":
            weights = _colour_matrix(step).astype(np.float32)
            return _premultiplied(step, _straight(step, layer) @ weights[:, :4].T + weights[:, 4])
        case "feComponentTransfer":
            channels = _straight(step, layer)
            for part in step:
                if (index := "RGBA".find(part.tag[-1])) >= 0:
                    channels[..., index] = _transfer(part, channels[..., index])
            return _premultiplied(step, channels)
        case "feTurbulence":
            return _premultiplied(step, _noise(step, layer, matrix))
        case "feDiffuseLighting":  # As on a flat surface.
            elevation = _number(step[0], "elevation", 60) if len(step) else 0
            light = np.array(colour(step.get("lighting-color", "")) or BLACK, np.float32)
            light[:3] *= _number(step, "diffuseConstant", 1) * math.sin(math.radians(elevation))
            return np.broadcast_to(_premultiplied(step, light), layer.shape)
        case "feSpecularLighting":
            return np.zeros_like(layer)
    # The others only rework their input's detail.
    return layer


def _number(step: Element, name: str, default: float = 0) -> float:
    return [*numbers(step.get(name, "")), default][0]


def _bytes(layer: Layer) -> Pixels:
    return (layer * 255 + 0.5).astype(np.uint8)


def _over(above: Layer, below: Layer) -> Layer:
    return above + below * (1 - above[..., 3:])


def _flood(step: Element) -> Layer:
    flood = colour(step.get("flood-color", "")) or BLACK
    return np.array(flood, np.float32) * _number(step, "flood-opacity", 1)


def _straight(step: Element, layer: Layer) -> Layer:
    channels: Layer = layer / np.maximum(layer[..., 3:], 1e-6)
    if step.get("color-interpolation-filters") == "linearRGB":
        channels = to_linear(channels)
    channels[..., 3] = layer[..., 3]
    return channels


def _premultiplied(step: Element, channels: Layer) -> Layer:
    channels = np.nan_to_num(channels).clip(0, 1)
    alpha = channels[..., 3:].copy()
    if step.get("color-interpolation-filters") == "linearRGB":
        channels = to_srgb(channels)
    channels[..., 3] = 1
    return channels * alpha


def _blurred(step: Element, layer: Layer, matrix: Matrix, default: float) -> Layer:
    given = numbers(step.get("stdDeviation", "")) or [default]
    if min(given) < 0 or not max(given):
        return layer
    across = min(1e4, math.hypot(given[0] * matrix.a, given[-1] * matrix.c))
    down = min(1e4, math.hypot(given[0] * matrix.b, given[-1] * matrix.d))
    # Pillow repeats the edge, where a filter has nothing.
    pad = min(64, math.ceil(2 * max(across, down)) + 1)
    padded = np.pad(_bytes(layer), ((pad, pad), (pad, pad), (0, 0)))
    size, mode = padded.shape[1::-1], "L" if layer.shape[2] == 1 else "RGBa"
    image = Image.frombytes(mode, size, padded.tobytes())
    blurred = image.filter(ImageFilter.GaussianBlur((across, down))).tobytes()
    pixels = np.frombuffer(blurred, np.uint8).reshape(padded.shape)
    return pixels[pad:-pad, pad:-pad].astype(np.float32) / 255


def _shifted(step: Element, layer: Layer, matrix: Matrix, default: float) -> Layer:
    by = complex(_number(step, "dx", default), _number(step, "dy", default))
    by = matrix.point(by) - matrix.point(0)
    height, width, _ = layer.shape
    dx, dy, moved = round(by.real), round(by.imag), np.zeros_like(layer)
    if abs(dx) < width and abs(dy) < height:
        kept = layer[max(0, -dy) : height - max(0, dy), max(0, -dx) : width - max(0, dx)]
        moved[max(0, dy) : height + min(0, dy), max(0, dx) : width + min(0, dx)] = kept
    return moved


def _composite(step: Element, a: Layer, b: Layer) -> Layer:
    operator = step.get("operator", "")
    if operator == "arithmetic":
        k1, k2, k3, k4 = (_number(step, f"k{n}") for n in "1234")
        mixed: Layer = np.nan_to_num(k1 * a * b + k2 * a + k3 * b + k4).clip(0, 1)
        return mixed.clip(0, mixed[..., 3:])
    if operator == "lighter":
        return (a + b).clip(0, 1)
    # The rest are Porter and Duff's: `a` whole, or inside or outside `b`; alone, or over `b`.
    share = {"in": b[..., 3:], "atop": b[..., 3:], "out": 1 - b[..., 3:], "xor": 1 - b[..., 3:]}
    kept: Layer = a * share.get(operator, 1)
    return kept if operator in ("in", "out") else kept + b * (1 - a[..., 3:])


def _blend(mode: str, a: Layer, b: Layer) -> Layer:
    a_alpha, b_alpha = a[..., 3:], b[..., 3:]
    match mode:
        case "" | "normal":
            return _over(a, b)
        case "multiply" | "color-burn":
            shared = a * b
        case "screen" | "color-dodge":
            shared = a * b_alpha + b * a_alpha - a * b
        case "darken":
            shared = np.minimum(a * b_alpha, b * a_alpha)
        case "lighten":
            shared = np.maximum(a * b_alpha, b * a_alpha)
        case _:  # As overlay, which keeps something of both.
            light = a_alpha * b_alpha - 2 * (a_alpha - a) * (b_alpha - b)
            shared = np.where(2 * b <= b_alpha, 2 * a * b, light)
    return (shared + a * (1 - b_alpha) + b * (1 - a_alpha)).clip(0, 1)


def _colour_matrix(step: Element) -> Layer:
    kind, values = step.get("type", "matrix"), numbers(step.get("values", ""))
    weights = np.eye(4, 5)
    if kind == "matrix" and len(values) == 20:
        return np.reshape(values, (4, 5))
    if kind == "saturate" and values:
        weights[:3, :3] = GREY + values[0] * (np.eye(3) - GREY)
    elif kind == "hueRotate" and values:
        angle = math.radians(values[0])
        weights[:3, :3] = GREY + math.cos(angle) * (np.eye(3) - GREY) + math.sin(angle) * _HUE_SHIFT
    elif kind == "luminanceToAlpha":
        weights[:] = 0
        weights[3, :3] = GREY[0]
    return weights


def _transfer(part: Element, channel: Layer) -> Layer:
    table: Layer = np.array(numbers(part.get("tableValues", "")))
    match part.get("type"):
        case "linear":
            return channel * _number(part, "slope", 1) + _number(part, "intercept")
        case "gamma":
            power: Layer = channel ** _number(part, "exponent", 1)
            return power * _number(part, "amplitude", 1) + _number(part, "offset")
        case "table" if len(table):
            return np.interp(channel, np.linspace(0, 1, len(table)), table)
        case "discrete" if len(table):
            return table.take((channel * len(table)).astype(int), mode="clip")
    return channel


def _noise(step: Element, like: Layer, matrix: Matrix) -> Layer:
    """Not Perlin's noise, but about its grain and spread, so that thresholds keep their effect."""
    height, width, _ = like.shape
    given = numbers(step.get("baseFrequency", "")) or [0]
    across, down = (min(1, 2 * abs(given[n]) / (matrix.scale or 1)) for n in (0, -1))
    size = math.ceil(height * down) + 1, math.ceil(width * across) + 1
    grains = np.random.RandomState(0).normal(0, 0.14 if any(given) else 0, (4, *size))
    images = (Image.fromarray(grain.astype(np.float32)).resize((width, height)) for grain in grains)
    noise: Layer = np.dstack([np.asarray(image) for image in images])
    return noise + 0.5 if step.get("type") == "fractalNoise" else 1.6 * abs(noise)
