"""From a dataset's image bytes to the picture as a person sees it, and the bytes to send."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import anyio
import pybase64
from anyio.lowlevel import RunVar

from eyechart.media.images import (
    check_intact,
    data_uri,
    decode,
    encode,
    encode_like,
    image_info,
    page_count,
)

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")
_queue: RunVar[anyio.CapacityLimiter] = RunVar("eyechart_image_queue")


class Normalised(NamedTuple):
    image: "Image"
    changes: list[str]
    """Those besides turning it."""
    is_rescued: bool
    """Whether the usual way, clipped to 8 bits and put on white, would have lost some of it."""


def normalise(data: bytes, side: int | None = None) -> Normalised:
    """Upright, opaque and in 8-bit RGB. With `side`, no larger than that, in little memory."""
    from PIL import Image, ImageOps

    from eyechart.media.flatten import in_eight_bits, made_opaque

    image, changes, is_rescued = decode(data, at_least=side and side // 2), [], False
    if image_info(data).is_deep:
        is_grey = len(image.getbands()) == 1  # Servers read deep colour well, and clip deep grey.
        image, is_rescued = in_eight_bits(image, data)
        changes += ["scaled to 8 bits"] * (is_grey or is_rescued)
    if side and image.mode in ("RGB", "L") and not image.has_transparency_data:
        image.thumbnail((side, side), Image.Resampling.BOX, reducing_gap=1)  # Before any copy.
    ImageOps.exif_transpose(image, in_place=True)
    # In any other mode, its profile is for other channels.
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
    if image.has_transparency_data:
        image, change = made_opaque(_in_mode(image, "RGBA"))
        changes += [change] if change else []
        is_rescued |= change not in ("", "put on white")
    image = _in_mode(image, "RGB")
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


def thumbnail(uri: str) -> str:
    """A drawing's PNG at half its size, in 128 colours. Both are data URIs."""
    from PIL import Image

    half = decode(pybase64.b64decode(uri.partition(",")[2])).convert("RGB").reduce(2)
    return data_uri(encode(half.quantize(128, Image.Quantize.FASTOCTREE), "png"))


def prepared(data: bytes, max_side: int | None) -> tuple[bytes, list[str]]:
    """`data` proved whole, and what was changed or lost, besides shrinking it to `max_side`."""
    check_intact(data, quickly=True)
    count = page_count(data)
    notes = [f"a model may see only the first of its {count} pages or frames"] * (count > 1)
    is_too_large = max_side is not None and max(image_info(data).size) > max_side
    if not (is_too_large or _is_fragile(data)):
        return data, notes
    image, changes, _ = normalise(data)
    return encode_like(data, scaled(image, max_side) if max_side else image), notes + changes


def _is_fragile(data: bytes) -> bool:
    """Whether a server could wipe it out, by clipping its levels or mishandling its alpha."""
    from eyechart.media.flatten import could_vanish

    if (info := image_info(data)).is_deep:
        return bool(normalise(data).changes)
    return info.has_alpha and could_vanish(_in_mode(decode(data), "RGBA"))


def _in_mode(image: "Image", mode: str) -> "Image":
    return image if image.mode == mode else image.convert(mode)  # `convert` always copies.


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
