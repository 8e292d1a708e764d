"""A small copy of an image, or of a series side by side."""

import io
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from eyechart.media import images

if TYPE_CHECKING:
    from PIL.Image import Image

SIDE = 512
_STRIP_WIDTH, _GAP, _LABEL = 900, 4, 18
_QUALITY = 60


def preview(data: bytes) -> bytes:
    if images.is_vast_webp(data):
        raise images.BadImage("would take too much memory to decode")
    return _encoded(images.upright(data, SIDE))


def strip(series: Sequence[bytes], labels: Sequence[str]) -> bytes:
    """Row by row, each picture under its label."""
    from PIL import Image, ImageDraw

    across = max(math.ceil(math.sqrt(len(series))), min(len(series), 3))
    side = _STRIP_WIDTH // across - _GAP
    tiles = [images.upright(data, side) for data in series]
    width, height = (max(sizes) + _GAP for sizes in zip(*(t.size for t in tiles), strict=True))
    width, height = max(width, min(side, 64)), height + _LABEL
    sheet = Image.new("RGB", (across * width, math.ceil(len(tiles) / across) * height), "#e4e7ec")
    for number, (tile, label) in enumerate(zip(tiles, labels, strict=True)):
        x, y = number % across * width + _GAP // 2, number // across * height
        sheet.paste(tile, (x, y + _LABEL))
        ImageDraw.Draw(sheet).text((x, y + 1), label, "black", font_size=min(14, side // 4 + 1))
    return _encoded(sheet)


def _encoded(image: "Image") -> bytes:
    image.save(out := io.BytesIO(), "jpeg", quality=_QUALITY)
    return out.getvalue()
