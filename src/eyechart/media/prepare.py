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

from eyechart.media.seen import is_fragile, seen
from eyechart.media.sniff import check_intact, decode, header, image_format, pages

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
    """The picture as a person should see it, in RGB. Every conversion starts from this."""
    image = seen(data, side).image
    return scaled(image, side) if side else image


def upright_size(data: bytes) -> tuple[int, int]:
    return upright(data).size if (found := header(data)).turned else found.size


def encode(image: "Image", format: str, quality: int = 95) -> bytes:
    out = io.BytesIO()
    options = {"quality": quality, "subsampling": 0} if format == "jpeg" else {}
    image.save(out, format, icc_profile=image.info.get("icc_profile"), **options)
    return out.getvalue()


def scaled(image: "Image", longest_side: int) -> "Image":
    from PIL import Image

    scale = longest_side / max(image.size)
    size = (max(round(image.width * scale), 1), max(round(image.height * scale), 1))
    return image.resize(size, Image.Resampling.LANCZOS) if scale < 1 else image


def prepared(data: bytes, max_side: int | None) -> tuple[bytes, list[str]]:
    """`data` proved whole, and what was changed or lost, besides shrinking it to `max_side`."""
    check_intact(data, quickly=True)
    count = pages(data)
    notes = [f"a model may see only the first of its {count} pages or frames"] * (count > 1)
    is_too_large = max_side is not None and max(header(data).size) > max_side
    if not (is_too_large or is_fragile(data)):
        return data, notes
    found = seen(data)
    image = scaled(found.image, max_side) if max_side else found.image
    return encode_like(data, image), [*notes, *found.changes]


def encode_like(original: bytes, image: "Image") -> bytes:
    """A photograph stays a JPEG; anything else loses nothing more."""
    return encode(image, "jpeg" if image_format(original) == "jpeg" else "png")
