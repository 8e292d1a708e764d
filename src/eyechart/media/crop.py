"""Parts of an image at its full resolution: the box that a model asks for, targets, or tiles."""

import math
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from eyechart.media.images import encode, encode_like, upright

Region = tuple[float, float, float, float]
"""Left, top, width and height, in pixels."""

# A smaller box is usually one given in fractions.
_SMALLEST_BOX = 16
# Qwen's servers refuse a side shorter than a patch (28 or 32 px), or a 200th of the other side.
_SMALLEST_CROP = 32
_NARROWEST = 200
_OVERLAP = 0.1
_LARGE = 1500
"""A picture with a longer side than this gets nine tiles, not four."""
_ENLARGED_SIDE = 1024


class BadBox(ValueError):
    """The message tells a model what to change."""


class CropBox(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def within(cls, size: tuple[int, int], *edges: float) -> "CropBox":
        """The part of the box asked for that lies in an image of `size`."""
        (width, height), (left, top, right, bottom) = size, edges
        frame = f"Use pixels of the {width}×{height} image, with (0, 0) at its top left."
        if not all(abs(edge) < 1e9 for edge in edges):
            raise BadBox(f"The edges must be ordinary numbers. {frame}")
        if left >= right or top >= bottom:
            raise BadBox(
                "left must be less than right, and top less than bottom: "
                f"they are edges, not a width and a height. {frame}"
            )
        left, top = max(math.floor(left), 0), max(math.floor(top), 0)
        box = cls(left, top, min(math.ceil(right), width), min(math.ceil(bottom), height))
        if box.left >= box.right or box.top >= box.bottom:
            raise BadBox(f"The box is outside the image. {frame}")
        least = min(_SMALLEST_BOX, *size)
        if min(box.right - box.left, box.bottom - box.top) < least:
            raise BadBox(f"The box must cover at least {least} pixels each way. {frame}")
        return box

    def __str__(self) -> str:
        return f"left {self.left}, top {self.top}, right {self.right}, bottom {self.bottom}"


def crop(original: bytes, box: CropBox, sent: tuple[int, int]) -> bytes:
    """A PNG of `box`, which was drawn on a copy of `original` whose size is `sent`.

    A box too thin for a server to take gets a margin from the image around it.
    """
    image = upright(original)
    (width, height), (sent_width, sent_height) = image.size, sent
    left, right = box.left * width // sent_width, -(-box.right * width // sent_width)
    top, bottom = box.top * height // sent_height, -(-box.bottom * height // sent_height)
    least = max(_SMALLEST_CROP, math.ceil(max(right - left, bottom - top) / _NARROWEST))
    left, right = _widened(left, right, least, width)
    top, bottom = _widened(top, bottom, least, height)
    return encode(_cropped(image, (left, top, right, bottom)), "png")


def _cropped(image: Any, edges: tuple[int, int, int, int]) -> Any:
    with warnings.catch_warnings(action="ignore"):  # Of a size that `MAX_PIXELS` allows.
        return image.crop(edges)


def _widened(start: int, end: int, least: int, limit: int) -> tuple[int, int]:
    length = min(max(end - start, least), limit)
    start = min(max((start + end - length) // 2, 0), limit - length)
    return start, start + length


def enlarged_parts(data: bytes, boxes: Sequence[Region], most: int) -> list[bytes]:
    """Up to `most` parts around `boxes`, or else tiles. A small one is scaled up."""
    image, parts = upright(data), []
    regions = [_around(box, image.size) for box in boxes[:most]] or _tiles(image.size, most)
    for x, y, width, height in regions:
        edges = (int(x), int(y), max(round(x + width), 1), max(round(y + height), 1))
        part = _cropped(image, edges)
        if (scale := min(max(image.size), _ENLARGED_SIDE) / max(part.size)) > 1:
            part = part.resize((round(part.width * scale), round(part.height * scale)))  # Bicubic.
        parts.append(encode_like(data, part))
    return parts


def _tiles(size: tuple[int, int], most: int) -> list[Region]:
    """Row by row. They overlap, so that a small thing is whole in one of them."""
    across = 3 if max(size) > _LARGE and most >= 9 else 2
    share = (1 + _OVERLAP) / across
    starts = [n * (1 - share) / (across - 1) for n in range(across)]
    width, height = size
    return [(x * width, y * height, share * width, share * height) for y in starts for x in starts]


def _around(box: Region, size: tuple[int, int]) -> Region:
    """A square with enough of the box's surroundings to show what is in it."""
    x, y, width, height = box
    side = max(1.5 * width, 1.5 * height, max(size) / 16)
    across, down = min(side, size[0]), min(side, size[1])
    left = min(max(x + (width - across) / 2, 0), size[0] - across)
    return left, min(max(y + (height - down) / 2, 0), size[1] - down), across, down
