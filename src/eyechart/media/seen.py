"""Any picture as a person should see it: upright, opaque and in 8-bit RGB, with nothing lost."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from eyechart.media.grounds import GROUNDS, best_ground, hides, on_ground, stored_ground
from eyechart.media.levels import in_eight_bits
from eyechart.media.sniff import decode, header, large_allowed

if TYPE_CHECKING:
    from PIL.Image import Image

_SAMPLE_FORMAT, _SIGNED = 339, (2,)
_ENOUGH_LEVELS = 32
_TOO_CLEAR = 12
"""An alpha that shows on no ground, as in a mask of 0 and 1."""


@dataclass(frozen=True)
class Seen:
    image: "Image"
    changes: tuple[str, ...] = ()
    """Those besides turning it."""
    is_rescued: bool = False
    """Whether the usual way, clipped to 8 bits and put on white, would have lost some of it."""


def seen(data: bytes, side: int | None = None) -> Seen:
    """With `side`, it may be shrunk to about that size on the way, which saves memory."""
    from PIL import Image, ImageOps

    image, is_deep = decode(data, at_least=side and side // 2), header(data).is_deep
    changes, is_rescued = [], False
    if is_deep:
        is_grey = len(image.getbands()) == 1  # Servers read deep colour well, and clip deep grey.
        image, is_rescued = _shallow(image, data)
        changes += ["scaled to 8 bits"] * (is_grey or is_rescued)
    if side and image.mode in ("RGB", "L") and not image.has_transparency_data:
        image.thumbnail((side, side), Image.Resampling.BOX, reducing_gap=1)  # Before any copy.
    ImageOps.exif_transpose(image, in_place=True)
    # In any other mode, its profile is for other channels.
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
    if image.has_transparency_data:
        with large_allowed():
            image, change = _opaque(_in_mode(image, "RGBA"))
        changes += [change] if change else []
        is_rescued |= change not in ("", "put on white")
    image = _in_mode(image, "RGB")
    image.info = {"icc_profile": profile}
    return Seen(image, tuple(changes), is_rescued)


def is_fragile(data: bytes) -> bool:
    """Whether a server could wipe it out: they clip levels, and drop alpha or put white behind."""
    found = header(data)
    if found.is_deep or not found.has_alpha:
        return found.is_deep and bool(seen(data).changes)
    image = _in_mode(decode(data), "RGBA")
    if _alpha_range(image)[0] == 255:
        return False
    with large_allowed():
        grounds = {GROUNDS["white"], stored_ground(image)}
        return _is_veiled(image) or any(hides(image, ground) for ground in grounds)


def _opaque(image: "Image") -> tuple["Image", str]:
    least, most = _alpha_range(image)
    if least == 255:
        return image, ""
    if _is_veiled(image):
        return image, "made opaque"
    if is_mask := least < most < _TOO_CLEAR:
        image.putalpha(image.getchannel("A").point(lambda alpha: alpha * 255 // most))
    ground = best_ground(image)
    return on_ground(image, GROUNDS[ground]), "made opaque and " * is_mask + f"put on {ground}"


def _is_veiled(image: "Image") -> bool:
    """Some programs leave the alpha channel empty over a whole picture."""
    return _alpha_range(image)[1] <= 1 and image.convert("RGB").getcolors(1) is None


def _alpha_range(image: "Image") -> tuple[int, int]:
    from PIL import ImageStat

    return ImageStat.Stat(image.getchannel("A")).extrema[0]


def _shallow(image: "Image", data: bytes) -> tuple["Image", bool]:
    """A deep picture in 8 bits, and whether its levels differ from those of the usual way."""
    import numpy as np
    from PIL import Image

    values, alpha = np.asarray(image), None
    is_signed = getattr(image, "tag_v2", {}).get(_SAMPLE_FORMAT) == _SIGNED
    if image.mode in ("RGB", "RGBA"):
        if np.ptp(values[..., :3]) >= _ENOUGH_LEVELS:  # Pillow has kept the high bytes.
            return image, False
        alpha = image.getchannel("A") if image.mode == "RGBA" else None
        low = np.asarray(decode(data, low_bytes=True))
        values = values[..., :3].astype(np.uint16) << 8 | low[..., :3]
    elif image.mode == "I" and not is_signed:
        values = values.view(np.uint32)  # Pillow reads them all as signed.
    if (clear := image.info.get("transparency")) is not None:
        alpha = Image.fromarray(np.atleast_3d(values != clear).any(axis=2)).convert("L")
    levels = in_eight_bits(values)
    usual = np.asarray(image.convert("L")) if image.mode in ("I", "F") else values >> 8
    shallow = Image.fromarray(levels)
    shallow.info = {key: image.info[key] for key in image.info.keys() - {"transparency"}}
    if alpha:
        shallow.putalpha(alpha)
    return shallow, bool(np.abs(levels.astype(np.int16) - usual).max() > 1)


def _in_mode(image: "Image", mode: str) -> "Image":
    return image if image.mode == mode else image.convert(mode)  # `convert` always copies.
