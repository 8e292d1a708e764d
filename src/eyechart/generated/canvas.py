"""Pictures as lists of marks, drawn only when they are needed.

A question's digest is made from the `repr` of its canvases, since PNG bytes differ between builds
of zlib. So the names and fields of these classes must not change.
"""

import io
import math
import struct
import zlib
from dataclasses import dataclass, replace
from functools import lru_cache
from random import Random
from typing import TYPE_CHECKING, Literal

from eyechart.media.images import encode

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageDraw import ImageDraw

RGB = tuple[int, int, int]
Shape = Literal["circle", "square", "triangle", "star", "bar", "text"]

SIDE = 512
SHAPES: tuple[Shape, ...] = ("circle", "square", "triangle", "star")
BLACK: RGB = (0, 0, 0)
COLOURS: dict[str, RGB] = {
    "red": (220, 30, 30),
    "green": (30, 160, 50),
    "blue": (30, 70, 220),
    "yellow": (245, 215, 20),
    "purple": (140, 40, 180),
    "orange": (255, 135, 0),
    "pink": (255, 150, 200),
    "black": BLACK,
}
_BAR_WIDTH = 70
_OVERSAMPLING = 2
_SMALL = 40
_PNG_END = 12
"""The length of a PNG's last chunk, and of any chunk's frame."""


@dataclass(frozen=True)
class Mark:
    shape: Shape
    x: float
    y: float
    """With `x`, the centre."""
    size: float
    """The height in pixels; for text, of its digits and capitals."""
    colour: RGB = BLACK
    text: str = ""

    @property
    def width(self) -> float:
        """For text, no less than it is."""
        return _BAR_WIDTH if self.shape == "bar" else self.size * (1.3 * len(self.text) or 1)

    @property
    def box(self) -> list[float]:
        return [self.x - self.width / 2, self.y - self.size / 2, self.width, self.size]


@dataclass(frozen=True)
class Bar(Mark):
    breadth: float = _BAR_WIDTH

    @property
    def width(self) -> float:
        return self.breadth


@dataclass(frozen=True)
class Canvas:
    marks: tuple[Mark, ...]
    """Later marks cover earlier ones."""
    width: int = SIDE
    height: int = SIDE

    def png(self) -> bytes:
        """As the probes are drawn."""
        from PIL import Image, ImageDraw

        size = (self.width * _OVERSAMPLING, self.height * _OVERSAMPLING)
        pen = ImageDraw.Draw(image := Image.new("RGB", size, "white"))
        for mark in self.marks:
            _draw(pen, mark, _OVERSAMPLING, mark.colour)
        return encode(image.reduce(_OVERSAMPLING), "png")


def picture(canvas: Canvas) -> "Image":
    """As the eye chart is drawn: finely enough for a 3 px shape to be exact."""
    from PIL import Image

    image = Image.new("RGB", (canvas.width, canvas.height), "white")
    for mark in canvas.marks:
        x, y = math.floor(mark.x), math.floor(mark.y)
        # A key repeats a few small marks hundreds of times.
        draw = _cached_mask if mark.size <= _SMALL else _mask
        mask = draw(replace(mark, x=mark.x - x, y=mark.y - y, colour=BLACK))
        image.paste(mark.colour, (x - mask.width // 2, y - mask.height // 2), mask)
    return image


def padded_png(canvas: Canvas, size: int) -> bytes:
    """Filled with a blank comment to a multiple of `size`: more circles make a larger file."""
    picture(canvas).save(out := io.BytesIO(), "png", compress_level=3)
    png, keyword = out.getvalue(), b"Comment\0"
    chunk = b"tEXt" + keyword + b" " * (-(len(png) + _PNG_END + len(keyword)) % size)
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png[:-_PNG_END] + framed + png[-_PNG_END:]


def _mask(mark: Mark) -> "Image":
    """How much of each pixel a mark near the origin covers. The origin is the mask's middle."""
    from PIL import Image, ImageDraw

    scale = 16 if mark.size <= _SMALL / 2 else 4
    across, down = math.ceil(mark.width / 2) + 2, math.ceil(mark.size * 0.55) + 2
    mask = Image.new("L", (2 * across * scale, 2 * down * scale))
    _draw(ImageDraw.Draw(mask), replace(mark, x=mark.x + across, y=mark.y + down), scale, 255)
    return mask.reduce(scale)


_cached_mask = lru_cache(64)(_mask)


def _draw(pen: "ImageDraw", mark: Mark, scale: int, ink: RGB | int) -> None:
    from PIL import ImageFont

    x, y, radius = mark.x * scale, mark.y * scale, mark.size * scale / 2
    half_width = mark.width * scale / 2
    left, top, right, bottom = x - half_width, y - radius, x + half_width - 1, y + radius - 1
    if mark.shape == "circle":
        pen.ellipse((left, top, right, bottom), ink)
    elif mark.shape == "triangle":
        pen.polygon([(x, top), (right, bottom), (left, bottom)], ink)
    elif mark.shape == "star":
        spokes = [(radius * (0.4 if n % 2 else 1), n * math.pi / 5) for n in range(10)]
        pen.polygon([(x + r * math.sin(a), y - r * math.cos(a)) for r, a in spokes], ink)
    elif mark.shape == "text":
        # Pillow's own font, so no system font is needed. Its digits are 0.7 of its size.
        font = ImageFont.load_default(2 * radius / 0.7)
        pen.text((x, y + radius), mark.text, ink, font, anchor="ms")
    else:
        pen.rectangle((left, top, right, bottom), ink)


def scatter(
    rng: Random, count: int, size: int, width: int = SIDE, height: int = SIDE
) -> list[tuple[int, int]]:
    """Centres for `count` marks of `size` that touch neither each other nor the edge."""
    cell = size * 3 // 2
    columns, rows = width // cell, height // cell
    slack = (cell - size) // 2 - 3
    return [
        (
            (2 * (place % columns) + 1) * width // (2 * columns) + rng.randint(-slack, slack),
            (2 * (place // columns) + 1) * height // (2 * rows) + rng.randint(-slack, slack),
        )
        for place in rng.sample(range(columns * rows), count)
    ]
