"""Enlarged parts of a picture: around its targets if they are known, and else tiles."""

from collections.abc import Sequence

from eyechart.media.prepare import encode_like, upright
from eyechart.media.sniff import large_allowed

Region = tuple[float, float, float, float]
"""Left, top, width and height, in pixels."""

_OVERLAP = 0.1
_LARGE = 1500
"""A picture with a longer side than this gets nine tiles, not four."""
_ENLARGED_SIDE = 1024


def tiles(size: tuple[int, int], most: int) -> list[Region]:
    """Row by row. They overlap, so that a small thing is whole in one of them."""
    across = 3 if max(size) > _LARGE and most >= 9 else 2
    share = (1 + _OVERLAP) / across
    starts = [n * (1 - share) / (across - 1) for n in range(across)]
    width, height = size
    return [(x * width, y * height, share * width, share * height) for y in starts for x in starts]


def around(box: Region, size: tuple[int, int]) -> Region:
    """A square with enough of the box's surroundings to show what is in it."""
    x, y, width, height = box
    side = max(1.5 * width, 1.5 * height, max(size) / 16)
    across, down = min(side, size[0]), min(side, size[1])
    left = min(max(x + (width - across) / 2, 0), size[0] - across)
    return left, min(max(y + (height - down) / 2, 0), size[1] - down), across, down


def enlarged_parts(data: bytes, boxes: Sequence[Region], most: int) -> list[bytes]:
    """Each at its full resolution, and scaled up if it is small."""
    from PIL import Image

    image, parts = upright(data), []
    regions = [around(box, image.size) for box in boxes[:most]] or tiles(image.size, most)
    for x, y, width, height in regions:
        edges = (int(x), int(y), max(round(x + width), 1), max(round(y + height), 1))
        with large_allowed():
            part = image.crop(edges)
        if (scale := min(max(image.size), _ENLARGED_SIDE) / max(part.size)) > 1:
            size = (round(part.width * scale), round(part.height * scale))
            part = part.resize(size, Image.Resampling.BICUBIC)
        parts.append(encode_like(data, part))
    return parts
