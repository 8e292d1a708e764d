"""Recognising an image by its bytes, and decoding it."""

import io
import math
import re
import sys
import warnings
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

# MME-RealWorld-Lite has 86 million pixels in one image. Pillow itself refuses over 179 million.
MAX_PIXELS = 175_000_000
MAX_BYTES = 400_000_000

_VAST_WEBP_PIXELS = 5_000_000
_ORIENTATION = 0x0112
_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101
_END_OF_JPEG = b"\xff\xd9"
_SIGNATURES = {
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n\x1a\n",
    "webp": rb"RIFF....WEBP",
    "gif": rb"GIF8[79]a",
    "bmp": rb"BM....\0\0\0\0",
    "tiff": rb"II\*\0|MM\0\*",
}


class BadImage(ValueError):
    """An image that can't be used. The message continues "image 2 …"."""


@dataclass(frozen=True)
class Header:
    size: tuple[int, int]
    """Once it is turned as its EXIF data says."""
    animated: bool
    turned: bool = False
    """Whether its EXIF data turns or mirrors it."""
    has_alpha: bool = False
    is_deep: bool = False
    """Whether it has more than 8 bits a channel."""


def image_format(data: bytes) -> str:
    """The format, as in a MIME type, whatever the file's name or data URI claims."""
    for name, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return name
    raise BadImage("is not a JPEG, PNG, WebP, GIF, BMP or TIFF image")


def check_header(data: bytes) -> None:
    """Refuse what is no image, or too large a one. Damage is left for `decode` to find."""
    image_format(data)
    try:
        _open(data).close()
    except BadImage:
        raise
    except Exception:
        return


def header(data: bytes) -> Header:
    """Of an image that is known to decode."""
    with _open(data) as image:
        # Asking a PNG for EXIF data that it doesn't announce would decode it.
        # Pillow has already turned a TIFF's size.
        has_exif = "exif" in image.info and image.format != "TIFF"
        orientation = image.getexif().get(_ORIENTATION) if has_exif else 1
        # A camera's JPEG may hold a second picture, which is no animation.
        animated = image.format in ("GIF", "WEBP") and getattr(image, "is_animated", False)
        width, height = image.size
        size = (height, width) if orientation in (5, 6, 7, 8) else (width, height)
        is_deep = image.mode.startswith(("I", "F")) or _has_deep_colour(image)
        turned = orientation in range(2, 9)
        return Header(size, animated, turned, image.has_transparency_data, is_deep)


def pages(data: bytes) -> int:
    """How many pages or frames it has. A camera's second JPEG and a thumbnail are none."""
    if image_format(data) not in ("jpeg", "bmp"):
        with suppress(Exception), large_allowed(), _open(data) as image:  # `decode` finds damage.
            if image.format == "TIFF":
                return max(len(_tiff_pages(image)), 1)
            if (frames := getattr(image, "n_frames", 1)) > 1 and _moves(image, frames):
                return frames
    return 1


def _moves(image: "Image", frames: int) -> bool:
    first = image.convert("RGBA")
    for frame in range(1, frames):
        image.seek(frame)
        if image.convert("RGBA").tobytes() != first.tobytes():
            return True
    return False


def _tiff_pages(image: Any) -> list[int]:
    found: list[int] = []
    for frame in count():
        try:
            image.seek(frame)
        except EOFError:
            break
        except Exception:  # A page that Pillow can't read is still a page.
            return [*found, frame]
        if not image.tag_v2.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
            found.append(frame)
    return found


def _has_deep_colour(image: "ImageFile") -> bool:
    return bool(image.tile) and bool(re.search(r"RGB[AX]?;16[BLN]", str(image.tile[0][3])))


def _other_byte(arguments: Any) -> Any:
    """Pillow keeps the high byte of 16-bit colour. With the other byte order, it keeps the low."""
    if not isinstance(arguments, str):
        return (_other_byte(arguments[0]), *arguments[1:])
    is_big = arguments.endswith("B") or (arguments.endswith("N") and sys.byteorder == "big")
    return arguments[:-1] + ("L" if is_big else "B")


def check_intact(data: bytes, *, quickly: bool = False) -> None:
    """Refuse a damaged image. A PNG's checksums tell without decoding it.

    `quickly` notices only that a JPEG or a WebP is cut short. They have no checksums, so even
    decoding misses most other damage.
    """
    format = image_format(data)
    # Opening a WebP proves that it is all there.
    ends_well = format == "webp" or (format == "jpeg" and data.endswith(_END_OF_JPEG))
    if format == "png" or (quickly and ends_well) or is_vast_webp(data):
        with suppress(Exception):  # Decoding has the last word.
            _open(data).verify()
            return
    decode(data, at_least=1)


def is_vast_webp(data: bytes) -> bool:
    """Decoding a WebP takes 16 bytes a pixel, at whatever size it is wanted."""
    with suppress(Exception):
        return image_format(data) == "webp" and math.prod(_open(data).size) > _VAST_WEBP_PIXELS
    return False


def decode(data: bytes, at_least: int | None = None, low_bytes: bool = False) -> "Image":
    """The decoded picture. A JPEG is read in full, but only as large as `at_least` needs."""
    try:
        image = _open(data)
        if at_least:
            image.draft(None, (at_least, at_least))
        if low_bytes:
            image.tile = [tile._replace(args=_other_byte(tile.args)) for tile in image.tile]
        with large_allowed():
            image.load()
    except BadImage:
        raise
    except Exception as error:  # Pillow's decoders raise many types.
        cause = re.sub(r" <_io\.BytesIO.*", "", str(error))
        raise BadImage(f"is corrupt ({cause})") from error
    return image


def large_allowed() -> AbstractContextManager[Any]:
    """Pillow warns from half of its limit on, also as it crops. `MAX_PIXELS` is our guard."""
    from PIL import Image

    return warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)


def _open(data: bytes) -> "ImageFile":
    from PIL import Image

    too_large = f"more than the limit of {MAX_PIXELS:,} pixels"
    try:
        with large_allowed():
            image = Image.open(io.BytesIO(data), formats=[image_format(data).upper()])
            if getattr(image, "tag_v2", {}).get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                image.seek(min(_tiff_pages(image), default=0))
    except Image.DecompressionBombError:
        raise BadImage(f"has {too_large}") from None
    if image.width * image.height > MAX_PIXELS:
        raise BadImage(f"is {image.width}×{image.height}, {too_large}")
    return image
