"""An image's bytes: recognised, checked, decoded as a person sees them, and encoded again."""

import binascii
import io
import math
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import anyio
import pybase64
from anyio.lowlevel import RunVar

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
    "avif": rb"....ftyp(?:avi[fs]|mif1....(?:....){0,2}avif)",
    "heif": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
}
PHOTO_FORMATS = ("jpeg", "avif", "heif")
UNKNOWN_FORMAT = "is not a JPEG, PNG, WebP, GIF, BMP, TIFF, HEIC or AVIF image, a PDF or a video"

T = TypeVar("T")
_queue: RunVar[anyio.CapacityLimiter] = RunVar("eyechart_image_queue")


class BadImage(ValueError):
    """An image that can't be used. The message continues "image 2 …"."""


class CorruptImage(BadImage):
    """One that Pillow can't read."""


class Picture(NamedTuple):
    data: bytes
    caption: str = ""
    """Sent before it, if it is one of a series."""


class ImageInfo(NamedTuple):
    size: tuple[int, int]
    """Once it is turned as its EXIF data says."""
    is_animated: bool
    orientation: int
    """Over 1 if its EXIF data turns or mirrors it."""
    has_alpha: bool
    is_deep: bool
    """Whether it has more than 8 bits a channel."""


class Normalised(NamedTuple):
    image: "Image"
    changes: list[str]
    """Those besides turning it."""
    is_rescued: bool
    """Whether the usual way, clipped to 8 bits and put on white, would have lost some of it."""


def image_format(data: bytes) -> str:
    """The format, as in a MIME type, whatever the file's name or data URI claims."""
    for name, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return name
    raise BadImage(UNKNOWN_FORMAT)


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
            orientation=int(orientation) if orientation in range(2, 9) else 1,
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
        if image.format not in ("MPO", "HEIF") and (frames := getattr(image, "n_frames", 1)) > 1:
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


def each_frame(data: bytes, numbers: Iterable[int] | None = None) -> Iterator[Any]:
    """Of an animation or a TIFF. It is always the same image, moved on."""
    with _opened(data) as image:
        frames = _tiff_pages(image) if image.format == "TIFF" else range(image.n_frames)
        for frame in frames if numbers is None else (frames[n] for n in numbers):
            image.seek(frame)
            if image.width * image.height > MAX_PIXELS:
                raise OSError(f"a page has more than the limit of {MAX_PIXELS:,} pixels")
            image.load()
            yield image


def chosen_frames(data: bytes, numbers: Iterable[int], side: int | None) -> Iterator["Image"]:
    """Each as `upright` gives it."""
    for frame in each_frame(data, numbers):
        alone = frame.convert("RGBA") if frame.mode == "P" else frame.copy()
        alone.save(out := io.BytesIO(), "tiff", compression="raw")
        yield upright(out.getvalue(), side)


def decode(data: bytes, at_least: int | None = None, low_bytes: bool = False) -> "Image":
    """The decoded picture. A JPEG is read in full, but only as large as `at_least` needs."""
    with _opened(data) as image:
        if at_least:
            image.draft(None, (at_least, at_least))
        # Pillow keeps the high byte of 16-bit colour. With the other byte order, it keeps the low.
        for n, tile in enumerate(image.tile if low_bytes else ()):
            mode, *others = [tile.args] if isinstance(tile.args, str) else tile.args
            is_big = mode.endswith("B") or (mode.endswith("N") and sys.byteorder == "big")
            image.tile[n] = tile._replace(args=(mode[:-1] + ("L" if is_big else "B"), *others))
        image.load()
        return cast("Image", image)


def normalise(data: bytes, side: int | None = None) -> Normalised:
    """Upright, opaque and in 8-bit RGB. With `side`, no larger than that, in little memory."""
    from PIL import Image, ImageOps

    from eyechart.media.flatten import in_eight_bits, made_opaque

    image, changes, is_rescued = decode(data, at_least=side and side // 2), [], False
    if image_info(data).is_deep:
        is_grey = len(image.getbands()) == 1  # Servers read deep colour well, and clip deep grey.
        image, is_rescued = in_eight_bits(image, lambda: decode(data, low_bytes=True))
        changes += ["scaled to 8 bits"] * (is_grey or is_rescued)
    if side and image.mode in ("RGB", "L") and not image.has_transparency_data:
        image.thumbnail((side, side), Image.Resampling.BOX, reducing_gap=1)  # Before any copy.
    ImageOps.exif_transpose(image, in_place=True)
    # In any other mode, its profile is for other channels.
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
    if image.has_transparency_data:
        image, change = made_opaque(image if image.mode == "RGBA" else image.convert("RGBA"))
        changes += [change] if change else []
        is_rescued |= change not in ("", "put on white")
    image = image if image.mode == "RGB" else image.convert("RGB")  # `convert` always copies.
    image.info = {"icc_profile": profile}
    return Normalised(scaled(image, side) if side else image, changes, is_rescued)


def upright(data: bytes, side: int | None = None) -> "Image":
    """The picture as a person should see it. Every conversion starts from this."""
    return normalise(data, side).image


def scaled(image: "Image", longest_side: int) -> "Image":
    from PIL import Image

    scale = longest_side / max(image.size)
    size = (max(round(image.width * scale), 1), max(round(image.height * scale), 1))
    return image.resize(size, Image.Resampling.LANCZOS) if scale < 1 else image


def encode(image: "Image", format: str, quality: int = 95) -> bytes:
    options = {"quality": quality, "subsampling": 0} if format == "jpeg" else {}
    image.save(out := io.BytesIO(), format, icc_profile=image.info.get("icc_profile"), **options)
    return out.getvalue()


def encode_like(original: bytes, image: "Image") -> bytes:
    """A photograph stays a JPEG; anything else loses nothing more."""
    return encode(image, "jpeg" if image_format(original) in PHOTO_FORMATS else "png")


def from_base64(text: str) -> bytes:
    """As much as decodes: whether that is a whole image shows when it is about to be sent."""
    text = text.partition(",")[2] if text[:5].lower() == "data:" else text
    try:
        return pybase64.b64decode(text, validate=True)  # The built-in adds half to indexing.
    except ValueError:
        digits = re.sub(r"[^A-Za-z0-9+/]", "", text.replace("-", "+").replace("_", "/"))
        return binascii.a2b_base64(digits[: -1 if len(digits) % 4 == 1 else None] + "==")


def data_uri(data: bytes) -> str:
    return f"data:image/{image_format(data)};base64,{pybase64.b64encode_as_string(data)}"


def thumbnail(uri: str) -> str:
    """A drawing's PNG at half its size, in 128 colours. Both are data URIs."""
    from PIL import Image

    half = decode(from_base64(uri)).convert("RGB").reduce(2)
    return data_uri(encode(half.quantize(128, Image.Quantize.FASTOCTREE), "png"))


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    """Its first page, not yet decoded. Whatever fails inside is a `BadImage`."""
    from PIL import Image

    format, too_large = image_format(data), f"more than the limit of {MAX_PIXELS:,} pixels"
    if format == "heif" and "HEIF" not in Image.OPEN:
        import pillow_heif

        pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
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


@cache
def _worker(process: int) -> ThreadPoolExecutor:
    """Always the same thread, since the allocator keeps each thread's largest picture for it alone.

    A forked process needs its own: it inherits the executor, but not the thread.
    """
    return ThreadPoolExecutor(1, "eyechart-images")


async def in_worker(work: Callable[..., T], *args: object) -> T:
    """Off the event loop, and one at a time: a decoded photograph can take 100 MB."""
    if (limiter := _queue.get(None)) is None:
        _queue.set(limiter := anyio.CapacityLimiter(1))
    return await anyio.to_thread.run_sync(
        lambda: _worker(os.getpid()).submit(work, *args).result(), limiter=limiter
    )
