"""From a dataset's image bytes to the bytes that are sent."""

import io
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, TypeVar

import anyio
import pybase64
from anyio.lowlevel import RunVar

from eyechart.images.sniff import check_intact, decode, header, image_format

if TYPE_CHECKING:
    from PIL.Image import Image


T = TypeVar("T")
_queue: RunVar[anyio.CapacityLimiter] = RunVar("eyechart_image_queue")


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


def data_uri(data: bytes) -> str:
    return f"data:image/{image_format(data)};base64,{pybase64.b64encode_as_string(data)}"


def thumbnail(uri: str) -> str:
    """A drawing's PNG at half its size, in 128 colours. Both are data URIs."""
    from PIL import Image

    half = decode(pybase64.b64decode(uri.partition(",")[2])).convert("RGB").reduce(2)
    return data_uri(encode(half.quantize(128, Image.Quantize.FASTOCTREE), "png"))


def upright(data: bytes, side: int | None = None) -> "Image":
    """The picture as a viewer shows it: turned as its EXIF data says, in 8-bit RGB or RGBA."""
    from PIL import Image, ImageOps

    image = decode(data, at_least=side and side // 2)
    if side and image.mode in ("RGB", "L"):  # Before any copy is made of the whole.
        image.thumbnail((side, side), Image.Resampling.BOX, reducing_gap=1)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I;16"):  # Converting would clip, not scale.
        image = image.point(lambda level: level / 256)
    converted = image.convert("RGBA" if image.has_transparency_data else "RGB")
    if image.mode not in ("RGB", "RGBA", "P"):  # Its profile is for other channels.
        converted.info.pop("icc_profile", None)
    return scaled(converted, side) if side else converted


def upright_size(data: bytes) -> tuple[int, int]:
    return upright(data).size if (found := header(data)).turned else found.size


def encode(image: "Image", format: str, quality: int = 95) -> bytes:
    out = io.BytesIO()
    options = {"quality": quality, "subsampling": 0} if format == "jpeg" else {}
    profile = image.info.get("icc_profile")
    (on_white(image) if format == "jpeg" else image).save(
        out, format, icc_profile=profile, **options
    )
    return out.getvalue()


def on_white(image: "Image") -> "Image":
    """RGB. Dropping the alpha channel would turn a transparent background black."""
    from PIL import Image

    if image.mode != "RGBA":
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def scaled(image: "Image", longest_side: int) -> "Image":
    from PIL import Image

    scale = longest_side / max(image.size)
    size = (max(round(image.width * scale), 1), max(round(image.height * scale), 1))
    return image.resize(size, Image.Resampling.LANCZOS) if scale < 1 else image


def limit_side(data: bytes, max_side: int | None) -> bytes:
    """`data`, proved whole, and shrunk only if a side is longer than `max_side`."""
    check_intact(data, quickly=True)
    if max_side is None or max(header(data).size) <= max_side:
        return data
    return encode(
        scaled(upright(data), max_side), "jpeg" if image_format(data) == "jpeg" else "png"
    )


def why_seen_otherwise(data: bytes) -> str:
    """What `as_seen` would do to an image that servers show differently. Empty for any other."""
    found = header(data)
    see_through = found.has_alpha and any(upright(data).getchannel("A").histogram()[:255])
    changes = {"turned upright": found.turned, "put on white": see_through}
    return " and ".join(change for change, applies in changes.items() if applies)


def as_seen(data: bytes) -> bytes:
    """Upright and on white. A photograph stays a JPEG; anything else loses nothing more."""
    return encode(on_white(upright(data)), "jpeg" if image_format(data) == "jpeg" else "png")
