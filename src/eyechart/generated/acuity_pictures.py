"""A chart's pictures: finer than the probes', and all of a family the same number of bytes."""

import io
import math
import struct
import zlib
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from eyechart.generated.canvas import BLACK, Canvas, Mark, draw_mark

if TYPE_CHECKING:
    from PIL.Image import Image

_END = 12
"""The length of a PNG's last chunk, and of any chunk's frame."""
_KEYWORD = b"Comment\0"
_SMALL = 40


def picture(canvas: Canvas) -> "Image":
    from PIL import Image

    image = Image.new("RGB", (canvas.width, canvas.height), "white")
    for mark in canvas.marks:
        x, y = math.floor(mark.x), math.floor(mark.y)
        # A key repeats a few small marks hundreds of times.
        draw = _cached_mask if mark.size <= _SMALL else _mask
        mask = draw(replace(mark, x=mark.x - x, y=mark.y - y, colour=BLACK))
        image.paste(mark.colour, (x - mask.width // 2, y - mask.height // 2), mask)
    return image


def _mask(mark: Mark) -> "Image":
    """How much of each pixel a mark near the origin covers. The origin is the mask's middle."""
    from PIL import Image, ImageDraw

    scale = 16 if mark.size <= _SMALL / 2 else 4
    across, down = math.ceil(mark.width / 2) + 2, math.ceil(mark.size * 0.55) + 2
    mask = Image.new("L", (2 * across * scale, 2 * down * scale))
    draw_mark(ImageDraw.Draw(mask), replace(mark, x=mark.x + across, y=mark.y + down), scale, 255)
    return mask.reduce(scale)


_cached_mask = lru_cache(64)(_mask)


def padded_png(canvas: Canvas, size: int) -> bytes:
    """Filled with a blank comment to a multiple of `size`: more circles make a larger file."""
    picture(canvas).save(out := io.BytesIO(), "png", compress_level=3)
    png = out.getvalue()
    chunk = b"tEXt" + _KEYWORD + b" " * (-(len(png) + _END + len(_KEYWORD)) % size)
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png[:-_END] + framed + png[-_END:]
