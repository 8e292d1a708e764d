"""What to put behind a transparent picture, so that all of it shows."""

from functools import reduce
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

Colour = tuple[int, int, int]

GROUNDS: dict[str, Colour] = {
    "white": (255, 255, 255),
    "black": (0, 0, 0),
    "dark grey": (72, 72, 72),
    "grey": (128, 128, 128),
    "light grey": (192, 192, 192),
}

# Differences from the ground, out of 255.
_FAINT = 12
_PLAIN = 48


def on_ground(image: "Image", ground: Colour) -> "Image":
    """An RGBA image in RGB."""
    from PIL import Image

    flat = Image.new("RGB", image.size, ground)
    flat.paste(image, mask=image)
    return flat


def best_ground(image: "Image") -> str:
    """White, unless that hides part of the picture. Then the least like any of its outlines."""
    import numpy as np

    if not hides(image, GROUNDS["white"]):
        return "white"
    pixels = np.asarray(image)
    is_ink = pixels[..., 3] >= _FAINT
    is_outer = is_ink & (np.asarray(_outlines(image)) > 0)
    inks = pixels[is_outer if is_outer.any() else is_ink][:, :3].astype(np.int16)
    # A little dark text must not be lost to save a whole grid of white lines.
    weights = np.where(inks.min(axis=1) > 255 - _PLAIN, 1, 10)

    def likeness(name: str) -> float:
        gaps = np.abs(inks - GROUNDS[name][0]).max(axis=1)
        return float((weights * (1 - gaps / (2 * _PLAIN)).clip(0) ** 3).sum())

    return min(GROUNDS, key=likeness)


def hides(image: "Image", ground: Colour) -> bool:
    flat = on_ground(image, ground)
    if (contrast := _contrast(flat)) < _PLAIN:
        others = (_contrast(on_ground(image, GROUNDS[name])) for name in ("white", "black"))
        return max(others) > 2 * contrast
    if _is_page(image):
        return False
    outlines = _outlines(image)
    return _lost(outlines, flat) > max(_count(outlines) / 200, 16)  # More than specks.


def stored_ground(image: "Image") -> Colour:
    """What a server that drops the alpha channel shows behind the picture."""
    from PIL import ImageStat

    alpha = image.getchannel("A")
    least = ImageStat.Stat(alpha).extrema[0][0]
    red, green, blue, _ = ImageStat.Stat(image, alpha.point(lambda a: a == least)).median
    return red, green, blue


def _is_page(image: "Image") -> bool:
    """Whether it is an opaque rectangle, such as a screenshot, but for its rounded corners."""
    from PIL import ImageStat

    alpha = image.getchannel("A")
    corner, (width, height) = min(alpha.size) // 10, alpha.size
    for x in (0, width - corner):
        for y in (0, height - corner):
            alpha.paste(255, (x, y, x + corner, y + corner))
    return ImageStat.Stat(alpha).extrema[0][0] > 255 - _FAINT


def _outlines(image: "Image") -> "Image":
    """A mask of where the transparency changes."""
    return _edges(image.getchannel("A"), _PLAIN)


def _lost(outlines: "Image", flat: "Image") -> int:
    """How much of `outlines` has nothing to see near it."""
    from PIL import ImageChops, ImageFilter

    seen = reduce(ImageChops.lighter, (_edges(band, _FAINT) for band in flat.split()))
    near = seen.filter(ImageFilter.BoxBlur(2)).point(lambda level: 255 * bool(level))
    return _count(ImageChops.subtract(outlines, near))


def _edges(band: "Image", least: int) -> "Image":
    from PIL import ImageChops, ImageFilter

    # Beside a step, a pixel differs from the mean of its nine by a third of it.
    steps = ImageChops.difference(band, band.filter(ImageFilter.BoxBlur(1)))
    return steps.point(lambda step: 255 * (3 * step >= least))


def _contrast(flat: "Image") -> int:
    from PIL import ImageStat

    return max(high - low for low, high in ImageStat.Stat(flat).extrema)


def _count(mask: "Image") -> int:
    return mask.histogram()[255]
