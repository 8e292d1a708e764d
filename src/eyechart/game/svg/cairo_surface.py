"""cairosvg, with the layers that it gets wrong (clips, masks, patterns, blending) left to cairo."""

import math
from collections.abc import Iterable
from typing import Any

import cairocffi as cairo
import numpy as np
from cairosvg.parser import Tree
from cairosvg.path import path as trace
from cairosvg.surface import PNGSurface
from PIL import Image

from eyechart.game.svg.cairo_filters import Pixels, apply_filter
from eyechart.game.svg.geometry import UNIT, Matrix, Rect
from eyechart.game.svg.render import SIDE, Foul, Fouled
from eyechart.game.svg.shapes import svg_transform

# How far outside the picture a blur or shadow may come from, and the longest side of a tile.
_MARGIN = 128
_LARGEST_TILE = 2048
_LUMINANCE = np.array([0.2125, 0.7154, 0.0721], np.float32)
_HSL_BLENDS = ("hue", "saturation", "color", "luminosity")


def rasterise(svg: str) -> Image.Image:
    """Draw a translated SVG."""
    try:
        surface = _Surface(Tree(bytestring=svg.encode()), None, 96).cairo
    except cairo.CairoError as error:
        raise Fouled(Foul.INVALID, f"cairo can't draw it: {error}") from None
    return Image.frombytes("RGBa", (SIDE, SIDE), _pixels(surface).tobytes()).convert("RGBA")


class _Surface(PNGSurface):  # type: ignore[misc]
    context: Any

    def draw(self, node: Any) -> None:
        if node.tag == "svg":
            self._defined = {f"url(#{each['id']})": each for each in node.children[0].children}
            self._patterns = {url for url, each in self._defined.items() if each.tag == "pattern"}
        # Not `node` itself, which has its ancestors' attributes too.
        own = node.xml_tree.attrib
        effects = {"clip-path": self._clip, "mask": self._mask, "filter": self._filter}
        if tiled := [name for name in ("fill", "stroke") if own.get(name) in self._patterns]:
            with self.context:
                self.context.new_path()
                self._tile(node, tiled[0], self._defined[own[tiled[0]]])
        elif node.tag == "g" and own.keys() & {*effects, "style"}:
            ((name, value),) = own.items()
            with self.context:
                self.context.new_path()
                effects.get(name, self._blend)(node, self._defined.get(value, value))
        else:
            super().draw(node)

    def _group(self, nodes: Iterable[Any]) -> Any:
        self.context.push_group()
        for node in nodes:
            self.draw(node)
        return self.context.pop_group()

    def _blend(self, node: Any, definition: Any) -> None:
        name, mode = definition.split(":")
        self.context.set_source(self._group(node.children))
        if name == "mix-blend-mode":
            mode = f"hsl-{mode}" if mode in _HSL_BLENDS else mode
            self.context.set_operator(getattr(cairo, "OPERATOR_" + mode.upper().replace("-", "_")))
        self.context.paint()

    def _clip(self, node: Any, definition: Any) -> None:
        shapes = definition.children
        if len(shapes) > 1:
            self.context.set_source(self._group(node.children))
            self.context.mask(self._group(shapes))
            return
        trace(self, shapes[0])
        evenodd = shapes[0]["clip-rule"] == "evenodd"
        self.context.set_fill_rule(cairo.FILL_RULE_EVEN_ODD if evenodd else cairo.FILL_RULE_WINDING)
        self.context.clip()
        self.context.set_fill_rule(cairo.FILL_RULE_WINDING)
        for child in node.children:
            self.draw(child)

    def _mask(self, node: Any, definition: Any) -> None:
        if area := self._enter(definition, 0):
            pixels = _pixels(self._layer(definition.children, self._matrix(area), area))
            if definition["mask-type"] == "luminance":
                pixels[..., 3] = (pixels[..., :3] @ _LUMINANCE).round()
            self.context.set_source(self._group(node.children))
            self.context.identity_matrix()
            self.context.mask_surface(_surface(pixels), area.x, area.y)

    def _filter(self, node: Any, definition: Any) -> None:
        if area := self._enter(definition, _MARGIN):
            source = _pixels(self._layer(node.children, self._matrix(area), area))
            result = apply_filter(definition.xml_tree, source, self._matrix(area))
            self.context.identity_matrix()
            self.context.set_source_surface(_surface(result), area.x, area.y)
            self.context.paint()

    def _tile(self, node: Any, name: str, pattern: Any) -> None:
        placing = svg_transform(pattern["patternTransform"])
        matrix = self._matrix() @ placing
        width, height = float(pattern["width"]), float(pattern["height"])
        across = min(_LARGEST_TILE, math.ceil(width * math.hypot(matrix.a, matrix.b)))
        down = min(_LARGEST_TILE, math.ceil(height * math.hypot(matrix.c, matrix.d)))
        scale = Matrix(a=across / width, d=down / height)
        tiles = cairo.SurfacePattern(self._layer(pattern.children, scale, Rect(0, 0, across, down)))
        tiles.set_extend(cairo.EXTEND_REPEAT)
        tiles.set_matrix(cairo.Matrix(*placing).inverted() * cairo.Matrix(*scale))
        self.context.push_group()
        node[name] = "black"
        super().draw(node)
        shape = self.context.pop_group()
        self.context.set_source(tiles)
        self.context.mask(shape)

    def _matrix(self, area: Rect = UNIT) -> Matrix:
        """From user units to pixels, which are counted from the corner of `area`."""
        return Matrix(e=-area.x, f=-area.y) @ Matrix(*self.context.get_matrix().as_tuple())

    def _enter(self, definition: Any, margin: int) -> Rect | None:
        """Clip to the region of a mask or filter, and return the pixels that it needs."""
        region = Rect(*(float(definition[name]) for name in Rect._fields))
        matrix, target = self._matrix(), self.context.get_target()
        picture = Rect(0, 0, target.get_width(), target.get_height())
        area = matrix.box(region).within(picture.padded(margin))
        if area.empty:
            return None
        left, top = math.floor(area.x), math.floor(area.y)
        right, bottom = math.ceil(area.x + area.width), math.ceil(area.y + area.height)
        if matrix.b or matrix.c:  # Turned, so its pixels' box is too large a clip.
            x, y, right_edge, bottom_edge = self.context.clip_extents()
            self.context.rectangle(*region.within(Rect(x, y, right_edge - x, bottom_edge - y)))
            self.context.clip()
        pixels = Rect(left, top, right - left, bottom - top)
        self.context.identity_matrix()
        self.context.rectangle(*pixels)
        self.context.clip()
        self.context.set_matrix(cairo.Matrix(*matrix))
        return pixels

    def _layer(self, nodes: Iterable[Any], matrix: Matrix, size: Rect) -> Any:
        layer = cairo.ImageSurface(cairo.FORMAT_ARGB32, int(size.width), int(size.height))
        outer, self.context = self.context, cairo.Context(layer)
        self.context.set_matrix(cairo.Matrix(*matrix))
        for node in nodes:
            self.draw(node)
        self.context = outer
        return layer


def _pixels(surface: Any) -> Pixels:
    """Premultiplied RGBA."""
    surface.flush()
    words = np.frombuffer(surface.get_data(), np.uint32).astype("<u4", copy=False)
    shape = surface.get_height(), surface.get_width(), 4
    return words.view(np.uint8).reshape(shape).take([2, 1, 0, 3], axis=2)


def _surface(pixels: Pixels) -> Any:
    words = pixels.take([2, 1, 0, 3], axis=2).view("<u4").astype(np.uint32, copy=False)
    height, width, _ = pixels.shape
    return cairo.ImageSurface(cairo.FORMAT_ARGB32, width, height, bytearray(words.tobytes()))
