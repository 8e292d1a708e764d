"""Recognising an image by its bytes, and decoding and encoding it."""

import io
import math
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import pybase64

if TYPE_CHECKING:
    from PIL.Image import Image

# MME-RealWorld-Lite has 86 million pixels in one image. Pillow itself refuses over 179 million.
MAX_PIXELS = 175_000_000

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


class CorruptImage(BadImage):
    """One that Pillow can't read."""


class ImageInfo(NamedTuple):
    size: tuple[int, int]
    """Once it is turned as its EXIF data says."""
    is_animated: bool
    is_turned: bool
    """Whether its EXIF data turns or mirrors it."""
    has_alpha: bool
    is_deep: bool
    """Whether it has more than 8 bits a channel."""


def image_format(data: bytes) -> str:
    """The format, as in a MIME type, whatever the file's name or data URI claims."""
    for name, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return name
    raise BadImage("is not a JPEG, PNG, WebP, GIF, BMP or TIFF image")


def is_image(data: bytes) -> bool:
    return any(re.match(signature, data, re.DOTALL) for signature in _SIGNATURES.values())


def image_info(data: bytes) -> ImageInfo:
    """From its header alone."""
    with _opened(data) as image:
        # Asking a PNG for EXIF data that it doesn't announce would decode it.
        # Pillow has already turned a TIFF's size.
        has_exif = "exif" in image.info and image.format != "TIFF"
        orientation = image.getexif().get(_ORIENTATION) if has_exif else 1
        has_deep_colour = image.tile and re.search(r"RGB[AX]?;16[BLN]", str(image.tile[0][3]))
        return ImageInfo(
            size=image.size[::-1] if orientation in (5, 6, 7, 8) else image.size,
            # A camera's JPEG may hold a second picture, which is no animation.
            is_animated=image.format in ("GIF", "WEBP") and image.is_animated,
            is_turned=orientation in range(2, 9),
            has_alpha=image.has_transparency_data,
            is_deep=image.mode.startswith(("I", "F")) or bool(has_deep_colour),
        )


def check_header(data: bytes) -> None:
    """Refuse what is no image, or too large a one. Damage is left for `check_intact` to find."""
    with suppress(CorruptImage), _opened(data):
        pass


def check_intact(data: bytes, *, quickly: bool = False) -> None:
    """Refuse a damaged image. A PNG's checksums tell without decoding it.

    `quickly` notices only that a JPEG or a WebP is cut short. They have no checksums, so even
    decoding misses most other damage.
    """
    format = image_format(data)
    # Opening a WebP proves that it is all there.
    ends_well = format == "webp" or (format == "jpeg" and data.endswith(_END_OF_JPEG))
    if format == "png" or (quickly and ends_well) or is_vast_webp(data):
        with suppress(BadImage), _opened(data) as image:  # Decoding has the last word.
            image.verify()
            return
    decode(data, at_least=1)


def is_vast_webp(data: bytes) -> bool:
    """Decoding a WebP takes 16 bytes a pixel, at whatever size it is wanted."""
    with suppress(BadImage):
        return image_format(data) == "webp" and math.prod(image_info(data).size) > _VAST_WEBP_PIXELS
    return False


def page_count(data: bytes) -> int:
    """How many pages or frames it has. A camera's second JPEG and a thumbnail are none."""
    with suppress(BadImage), _opened(data) as image:  # `check_intact` finds damage.
        if image.format == "TIFF":
            return max(len(_tiff_pages(image)), 1)
        if image.format != "MPO" and (frames := getattr(image, "n_frames", 1)) > 1:
            first = image.convert("RGBA").tobytes()
            for frame in range(1, frames):
                image.seek(frame)
                if image.convert("RGBA").tobytes() != first:
                    return frames
    return 1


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


def decode(data: bytes, at_least: int | None = None, low_bytes: bool = False) -> "Image":
    """The decoded picture. A JPEG is read in full, but only as large as `at_least` needs."""
    with _opened(data) as image:
        if at_least:
            image.draft(None, (at_least, at_least))
        if low_bytes:
            _keep_low_bytes(image)
        image.load()
        return cast("Image", image)


def _keep_low_bytes(image: Any) -> None:
    """Pillow keeps the high byte of 16-bit colour. With the other byte order, it keeps the low."""
    for n, tile in enumerate(image.tile):
        mode, *others = [tile.args] if isinstance(tile.args, str) else tile.args
        is_big = mode.endswith("B") or (mode.endswith("N") and sys.byteorder == "big")
        image.tile[n] = tile._replace(args=(mode[:-1] + ("L" if is_big else "B"), *others))


def encode(image: "Image", format: str, quality: int = 95) -> bytes:
    options = {"quality": quality, "subsampling": 0} if format == "jpeg" else {}
    image.save(out := io.BytesIO(), format, icc_profile=image.info.get("icc_profile"), **options)
    return out.getvalue()


def encode_like(original: bytes, image: "Image") -> bytes:
    """A photograph stays a JPEG; anything else loses nothing more."""
    return encode(image, "jpeg" if image_format(original) == "jpeg" else "png")


def data_uri(data: bytes) -> str:
    return f"data:image/{image_format(data)};base64,{pybase64.b64encode_as_string(data)}"


def cropped(image: "Image", edges: tuple[int, int, int, int]) -> "Image":
    from PIL.Image import DecompressionBombWarning

    with warnings.catch_warnings(action="ignore", category=DecompressionBombWarning):
        return image.crop(edges)


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    """Its first page, not yet decoded. Whatever fails inside is a `BadImage`."""
    from PIL import Image

    format, too_large = image_format(data), f"more than the limit of {MAX_PIXELS:,} pixels"
    # Pillow warns from half of its limit on. `MAX_PIXELS` is our guard.
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        try:
            image = Image.open(io.BytesIO(data), formats=[format.upper()])
            if getattr(image, "tag_v2", {}).get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                image.seek(min(_tiff_pages(image), default=0))
            if image.width * image.height <= MAX_PIXELS:
                yield image
                return
        except Image.DecompressionBombError:
            raise BadImage(f"has {too_large}") from None
        except Exception as error:  # Pillow's decoders raise many types.
            cause = re.sub(r" <_io\.BytesIO.*", "", str(error))
            raise CorruptImage(f"is corrupt ({cause})") from error
    raise BadImage(f"is {image.width}×{image.height}, {too_large}")
