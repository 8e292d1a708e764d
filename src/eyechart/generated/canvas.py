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

if TYPE_CHECKING:
    from PIL.Image import Image

Ink = tuple[int, ...]
Point = tuple[int, int]
Shape = Literal["circle", "square", "triangle", "star", "bar", "text"]

SIDE = 512
SHAPES: tuple[Shape, ...] = ("circle", "square", "triangle", "star")
BLACK: Ink = (0, 0, 0)
COLOURS: dict[str, Ink] = {
    "red": (220, 30, 30),
    "green": (30, 160, 50),
    "blue": (30, 70, 220),
    "yellow": (245, 215, 20),
    "purple": (140, 40, 180),
    "orange": (255, 135, 0),
    "pink": (255, 150, 200),
    "black": BLACK,
}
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
    colour: Ink = BLACK
    text: str = ""
    breadth = 70.0  # Of the probes' bars. Only a `Bar` has it as a field.

    @property
    def width(self) -> float:
        """For text, no less than it is."""
        return self.breadth if self.shape == "bar" else self.size * (1.3 * len(self.text) or 1)


@dataclass(frozen=True)
class Bar(Mark):
    breadth: float = Mark.breadth


@dataclass(frozen=True)
class Canvas:
    marks: tuple[Mark, ...]
    """Later marks cover earlier ones."""
    width: int = SIDE
    height: int = SIDE

    def drawn(self, scale: int, as_mask: bool = False) -> "Image":
        """Drawn `scale` times as large, and reduced. A mask has how much of a pixel is covered."""
        from PIL import Image, ImageDraw, ImageFont

        size = self.width * scale, self.height * scale
        image = Image.new("L", size) if as_mask else Image.new("RGB", size, "white")
        pen = ImageDraw.Draw(image)
        for mark in self.marks:
            x, y, radius = mark.x * scale, mark.y * scale, mark.size * scale / 2
            half_width, ink = mark.width * scale / 2, 255 if as_mask else mark.colour
            left, top, right, foot = x - half_width, y - radius, x + half_width - 1, y + radius - 1
            if mark.shape == "circle":
                pen.ellipse((left, top, right, foot), ink)
            elif mark.shape == "triangle":
                pen.polygon([(x, top), (right, foot), (left, foot)], ink)
            elif mark.shape == "star":
                spokes = [(radius * (0.4 if n % 2 else 1), n * math.pi / 5) for n in range(10)]
                pen.polygon([(x + r * math.sin(a), y - r * math.cos(a)) for r, a in spokes], ink)
            elif mark.shape == "text":
                # Pillow's own font, so no system font is needed. Its digits are 0.7 of its size.
                font = ImageFont.load_default(2 * radius / 0.7)
                pen.text((x, y + radius), mark.text, ink, font, anchor="ms")
            else:
                pen.rectangle((left, top, right, foot), ink)
        return image.reduce(scale)


def picture(canvas: Canvas) -> "Image":
    """As the eye chart is drawn: finely enough for a 3 px shape to be exact."""
    from PIL import Image

    image = Image.new("RGB", (canvas.width, canvas.height), "white")
    for mark in canvas.marks:
        x, y = math.floor(mark.x), math.floor(mark.y)
        mask = _mask(replace(mark, x=mark.x - x, y=mark.y - y, colour=BLACK))
        image.paste(mark.colour, (x - mask.width // 2, y - mask.height // 2), mask)
    return image


@lru_cache(64)  # A key repeats a few small marks hundreds of times.
def _mask(mark: Mark) -> "Image":
    """Of a mark near the origin, which is the mask's middle."""
    across, down = math.ceil(mark.width / 2) + 2, math.ceil(mark.size * 0.55) + 2
    canvas = Canvas((replace(mark, x=mark.x + across, y=mark.y + down),), 2 * across, 2 * down)
    return canvas.drawn(16 if mark.size <= 20 else 4, as_mask=True)


def padded_png(canvas: Canvas, size: int) -> bytes:
    """Filled with a blank comment to a multiple of `size`: more circles make a larger file."""
    picture(canvas).save(out := io.BytesIO(), "png", compress_level=3)
    png, keyword = out.getvalue(), b"Comment\0"
    chunk = b"tEXt" + keyword + b" " * (-(len(png) + _PNG_END + len(keyword)) % size)
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png[:-_PNG_END] + framed + png[-_PNG_END:]


def scatter(rng: Random, count: int, size: int, area: Point = (SIDE, SIDE)) -> list[Point]:
    """Centres for `count` marks of `size` that touch neither each other nor the edge."""
    (width, height), cell = area, size * 3 // 2
    columns, rows, slack = width // cell, height // cell, (cell - size) // 2 - 3
    cells = [divmod(place, columns) for place in rng.sample(range(columns * rows), count)]

    def middle(n: int, of: int, length: int) -> int:
        return (2 * n + 1) * length // (2 * of) + rng.randint(-slack, slack)

    return [(middle(column, columns, width), middle(row, rows, height)) for row, column in cells]
