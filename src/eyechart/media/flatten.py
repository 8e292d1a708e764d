"""Transparent pictures, and those of more than 8 bits, in opaque 8 bits with nothing lost.

It imports Pillow as it loads, so import it where it is used.
"""

from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
from PIL import ImageChops, ImageFilter, ImageStat
from PIL.Image import Image, fromarray, new

_WHITE = (255, 255, 255)
_GROUNDS = {"white": 255, "black": 0, "dark grey": 72, "grey": 128, "light grey": 192}
# Differences from the ground, out of 255.
_FAINT = 12
_PLAIN = 48

_SAMPLE_FORMAT, _SIGNED = 339, (2,)
_ENOUGH_LEVELS = 32
_USUAL_WHITES = (1, 255, 65535)


def made_opaque(image: Image) -> tuple[Image, str]:
    """An RGBA image on a ground that shows all of it, and what was done."""
    least, most = ImageStat.Stat(image).extrema[3]
    if least == 255:
        return image, ""
    if _has_empty_alpha(image):
        return image, "made opaque"
    if is_mask := least < most < _FAINT:  # It shows on no ground, as in a mask of 0 and 1.
        image.putalpha(image.getchannel("A").point(lambda alpha: alpha * 255 // most))
    name = _best_ground(image)
    return _on_ground(image, (_GROUNDS[name],) * 3), "made opaque and " * is_mask + f"put on {name}"


def could_vanish(image: Image) -> bool:
    """Whether a server would hide part of it: they drop alpha, or put white behind."""
    image = image if image.mode == "RGBA" else image.convert("RGBA")
    if (least := ImageStat.Stat(image).extrema[3][0]) == 255:
        return False
    clearest = image.getchannel("A").point(lambda alpha: alpha == least)
    grounds = {_WHITE, tuple(ImageStat.Stat(image, clearest).median[:3])}
    return _has_empty_alpha(image) or any(_hides(image, ground) for ground in grounds)


def _has_empty_alpha(image: Image) -> bool:
    """Some programs leave the alpha channel empty over a whole picture."""
    return ImageStat.Stat(image).extrema[3][1] <= 1 and image.convert("RGB").getcolors(1) is None


def _on_ground(image: Image, ground: tuple[int, ...]) -> Image:
    flat = new("RGB", image.size, ground)
    flat.paste(image, mask=image)
    return flat


def _best_ground(image: Image) -> str:
    """White, unless that hides part of the picture. Then the least like any of its outlines."""
    if not _hides(image, _WHITE):
        return "white"
    pixels = np.asarray(image)
    is_ink = pixels[..., 3] >= _FAINT
    is_outer = is_ink & (np.asarray(_edges(image.getchannel("A"), _PLAIN)) > 0)
    inks = pixels[is_outer if is_outer.any() else is_ink][:, :3].astype(np.int16)
    # A little dark text must not be lost to save a whole grid of white lines.
    weights = np.where(inks.min(axis=1) > 255 - _PLAIN, 1, 10)

    def likeness(name: str) -> float:
        gaps = np.abs(inks - _GROUNDS[name]).max(axis=1)
        return float((weights * (1 - gaps / (2 * _PLAIN)).clip(0) ** 3).sum())

    return min(_GROUNDS, key=likeness)


def _hides(image: Image, ground: tuple[int, ...]) -> bool:
    flat = _on_ground(image, ground)
    if (contrast := _contrast(flat)) < _PLAIN:
        best = max(_contrast(_on_ground(image, other)) for other in (_WHITE, (0, 0, 0)))
        return best > 2 * contrast
    if _is_page(image):
        return False
    # An outline, where the transparency changes, is lost if there is nothing to see near it.
    outlines = _edges(image.getchannel("A"), _PLAIN)
    visible = reduce(ImageChops.lighter, (_edges(band, _FAINT) for band in flat.split()))
    near = visible.filter(ImageFilter.BoxBlur(2)).point(lambda level: 255 * bool(level))
    lost = ImageChops.subtract(outlines, near)
    return lost.histogram()[255] > max(outlines.histogram()[255] / 200, 16)  # More than specks.


def _is_page(image: Image) -> bool:
    """Whether it is an opaque rectangle, such as a screenshot, but for its rounded corners."""
    alpha = image.getchannel("A")
    corner, (width, height) = min(alpha.size) // 10, alpha.size
    for x, y in product((0, width - corner), (0, height - corner)):
        alpha.paste(255, (x, y, x + corner, y + corner))
    return ImageStat.Stat(alpha).extrema[0][0] > 255 - _FAINT


def _edges(band: Image, least: int) -> Image:
    # Beside a step, a pixel differs from the mean of its nine by a third of it.
    steps = ImageChops.difference(band, band.filter(ImageFilter.BoxBlur(1)))
    return steps.point(lambda step: 255 * (3 * step >= least))


def _contrast(flat: Image) -> int:
    return max(high - low for low, high in ImageStat.Stat(flat).extrema)


def in_eight_bits(image: Image, low_bytes: Callable[[], Image]) -> tuple[Image, bool]:
    """A deep picture in 8 bits, and whether its levels differ from those of the usual way."""
    values, alpha = np.asarray(image), None
    is_signed = getattr(image, "tag_v2", {}).get(_SAMPLE_FORMAT) == _SIGNED
    if image.mode in ("RGB", "RGBA"):
        if np.ptp(values[..., :3]) >= _ENOUGH_LEVELS:  # Pillow has kept the high bytes.
            return image, False
        alpha = image.getchannel("A") if image.mode == "RGBA" else None
        values = values[..., :3].astype(np.uint16) << 8 | np.asarray(low_bytes())[..., :3]
    elif image.mode == "I" and not is_signed:
        values = values.view(np.uint32)  # Pillow reads them all as signed.
    if (clear := image.info.get("transparency")) is not None:
        alpha = fromarray(np.atleast_3d(values != clear).any(axis=2)).convert("L")
    levels = _levels(values)
    usual = np.asarray(image.convert("L")) if image.mode in ("I", "F") else values >> 8
    shallow = fromarray(levels)
    shallow.info = {key: image.info[key] for key in image.info.keys() - {"transparency"}}
    if alpha:
        shallow.putalpha(alpha)
    return shallow, bool(np.abs(levels.astype(np.int16) - usual).max() > 1)


def _levels(values: Any) -> Any:
    """Levels from 0 to 255: on a usual scale if the values fill enough of one, else stretched."""
    known = np.unique(values[np.isfinite(values)]).astype(float)
    if not np.isfinite(values).all():  # Just outside the rest, so that their shapes show.
        low, high = known[[0, -1]] if known.size else (0, 0)
        margin = (high - low) / 4 or max(abs(high), 1)
        values = np.nan_to_num(
            values.astype(float), nan=low - margin, neginf=low - 2 * margin, posinf=high + margin
        )
        known = np.unique(values)
    span, half = known[-1] - known[0], len(known) // 2
    white = next((top for top in _USUAL_WHITES if known[0] >= 0 and known[-1] <= top), None)
    bulk = (known[half:] - known[:-half]).min() if half else 0  # The span of half of the values.
    if not span or (white and span >= white / 8 and bulk >= white / 32):
        shares = (known / (white or 1)).clip(0, 1)
    else:
        shares = (known - known[0]) / span
        if bulk < span / 16:  # An outlier, such as -9999 for "no data", leaves the rest one grey.
            shares = (shares + np.linspace(0, 1, len(known))) / 2
    return (shares * 255).round().astype(np.uint8)[np.searchsorted(known, values)]
