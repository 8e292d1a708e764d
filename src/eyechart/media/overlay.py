"""A target and a model's answer drawn on their picture, for the viewer. All are in its shares."""

from collections.abc import Sequence

from eyechart.media.images import data_uri, encode, scaled, upright

Edges = tuple[float, float, float, float]
WHOLE: Edges = (0, 0, 1, 1)
_SIDE, _CLOSE_SIDE, _QUALITY = 512, 384, 65
_TINY, _SURROUNDINGS = 0.04, 6
_TARGET, _ANSWER = "#00b050", "#ff2090"


def close_up(data: bytes, target: Edges, size: tuple[int, int]) -> tuple[str, Edges] | None:
    """The part around a target that is too small to see in a preview, and where that part is."""
    (left, top, right, bottom), (width, height) = target, size
    longer = max((right - left) * width, (bottom - top) * height)
    if longer > _TINY * max(size):
        return None
    image, side = upright(data), max(_SURROUNDINGS * longer, max(size) / 20)
    across, down = min(side / width, 1), min(side / height, 1)
    x = min(max((left + right - across) / 2, 0), 1 - across)
    y = min(max((top + bottom - down) / 2, 0), 1 - down)
    far = min(x + across, 1) * image.width, min(y + down, 1) * image.height
    wide, high = (max(round(_CLOSE_SIDE * n / side), 1) for n in (across * width, down * height))
    part = image.resize((wide, high), box=(x * image.width, y * image.height, *far))
    return data_uri(encode(part, "jpeg", _QUALITY)), (x, y, x + across, y + down)


def overlay(data: bytes, shown: Edges, targets: Sequence[Edges], said: Edges | None) -> str:
    """`data` is the part `shown` of the picture. An answer with no area is a point."""
    from PIL import ImageDraw

    image = scaled(upright(data, _SIDE), _SIDE)
    pen, (x, y, right, bottom) = ImageDraw.Draw(image), shown
    across, down = image.width / (right - x), image.height / (bottom - y)
    for edges, ink in [(each, _TARGET) for each in targets] + ([(said, _ANSWER)] if said else []):
        a, b, c, d = (min(max(edge, -1), 2) for edge in edges)
        a, b, c, d = (a - x) * across, (b - y) * down, (c - x) * across, (d - y) * down
        draw, grown = (pen.ellipse, 5) if (a, b) == (c, d) else (pen.rectangle, 2)
        for reach, colour, width in ((grown + 1, "white", 4), (grown, ink, 2)):
            draw((a - reach, b - reach, c + reach, d + reach), outline=colour, width=width)
    return data_uri(encode(image, "jpeg", _QUALITY))
