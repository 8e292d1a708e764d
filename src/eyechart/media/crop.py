"""Cutting a box out of an image, at the image's full resolution."""

import math
from dataclasses import dataclass

from eyechart.media.prepare import encode, upright
from eyechart.media.sniff import large_allowed

# A smaller box is usually one given in fractions.
SMALLEST_SIDE = 16
# Qwen's servers refuse a side shorter than a patch (28 or 32 px), or a 200th of the other side.
_SMALLEST_CROP = 32
_NARROWEST = 200


class BadBox(ValueError):
    """The message tells a model what to change."""


@dataclass(frozen=True)
class Box:
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def within(
        cls, size: tuple[int, int], left: float, top: float, right: float, bottom: float
    ) -> "Box":
        """The part of the box asked for that lies in an image of `size`."""
        width, height = size
        frame = f"Use pixels of the {width}×{height} image, with (0, 0) at its top left."
        if not all(abs(edge) < 1e9 for edge in (left, top, right, bottom)):
            raise BadBox(f"The edges must be ordinary numbers. {frame}")
        if left >= right or top >= bottom:
            raise BadBox(
                "left must be less than right, and top less than bottom: "
                f"they are edges, not a width and a height. {frame}"
            )
        box = cls(
            max(math.floor(left), 0),
            max(math.floor(top), 0),
            min(math.ceil(right), width),
            min(math.ceil(bottom), height),
        )
        if box.left >= box.right or box.top >= box.bottom:
            raise BadBox(f"The box is outside the image. {frame}")
        least = min(SMALLEST_SIDE, *size)
        if min(box.right - box.left, box.bottom - box.top) < least:
            raise BadBox(f"The box must cover at least {least} pixels each way. {frame}")
        return box

    def __str__(self) -> str:
        return f"left {self.left}, top {self.top}, right {self.right}, bottom {self.bottom}"


def crop(original: bytes, box: Box, shown: tuple[int, int]) -> bytes:
    """A PNG of `box`, which was drawn on a copy of `original` whose size is `shown`.

    A box too thin for a server to take gets a margin from the image around it.
    """
    image = upright(original)
    (width, height), (shown_width, shown_height) = image.size, shown
    left, right = box.left * width // shown_width, -(-box.right * width // shown_width)
    top, bottom = box.top * height // shown_height, -(-box.bottom * height // shown_height)
    least = max(_SMALLEST_CROP, math.ceil(max(right - left, bottom - top) / _NARROWEST))
    left, right = _widened(left, right, least, width)
    top, bottom = _widened(top, bottom, least, height)
    with large_allowed():
        return encode(image.crop((left, top, right, bottom)), "png")


def _widened(start: int, end: int, least: int, limit: int) -> tuple[int, int]:
    length = min(max(end - start, least), limit)
    start = min(max((start + end - length) // 2, 0), limit - length)
    return start, start + length
