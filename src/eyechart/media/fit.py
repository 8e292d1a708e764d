"""The least change that makes a provider accept an image. Usually that is none."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from eyechart.media.limits import Limits
from eyechart.media.prepare import encode, scaled, upright
from eyechart.media.sniff import BadImage, header, image_format

if TYPE_CHECKING:
    from PIL.Image import Image

# Pixels matter more than their exact values, so quality gives way before size does.
_QUALITIES = (95, 90, 85, 75)


@dataclass(frozen=True)
class Fitted:
    data: bytes
    change: str | None = None
    """What was done and why, for the log."""


def wire_size(data: bytes) -> int:
    return 4 * math.ceil(len(data) / 3)


def fit_request(
    images: Sequence[bytes], limits: Limits, copies: Sequence[int], reserved: float = 0
) -> list[Fitted]:
    """The images of one request, which holds `copies` of each and `reserved` other bytes."""
    limits = limits.among(sum(copies))
    fitted = [fit(data, limits) for data in images]
    sizes = [wire_size(image.data) for image in fitted]
    share = _fair_share(sizes, copies, limits.request_bytes - reserved)
    tighter = replace(limits, image_bytes=share)
    return [
        image if size <= share else fit(data, tighter, "the request was too large")
        for data, image, size in zip(images, fitted, sizes, strict=True)
    ]


def _fair_share(sizes: Sequence[int], copies: Sequence[int], room: float) -> float:
    """The highest cap on an image's size at which all fit, so that small ones are left alone."""
    left = sum(copies)
    for size, count in sorted(zip(sizes, copies, strict=True)):
        if size * left > room:
            return room / left
        room, left = room - size * count, left - count
    return math.inf


def fit(data: bytes, limits: Limits, too_large: str = "it had too many bytes") -> Fitted:
    """`data` itself if `limits` allow it; else upright, and as close to it as they allow."""
    format, found = image_format(data), header(data)
    faults = {
        f"the provider takes no {format.upper()}": format not in limits.formats,
        "it was animated": found.animated and not limits.takes_animation,
        "it had too many pixels": not limits.allows(found.size),
        too_large: wire_size(data) > limits.image_bytes,
    }
    if not any(faults.values()):
        return Fitted(data)
    image = upright(data)
    for result, size, encoding in _candidates(image, format, limits):
        if wire_size(result) <= limits.image_bytes:
            why = " and ".join(fault for fault, applies in faults.items() if applies)
            before = f"{image.width}×{image.height} {format.upper()}"
            return Fitted(result, f"{before} sent as {size[0]}×{size[1]} {encoding}: {why}")
    raise BadImage("can't be made small enough for the provider")


def _candidates(
    whole: "Image", format: str, limits: Limits
) -> Iterator[tuple[bytes, tuple[int, int], str]]:
    """Encodings of `whole` with their size and name, from the most faithful down."""
    side = _longest_allowed(whole.size, limits)
    image = scaled(whole, side)
    if format != "jpeg":
        yield encode(image, "png"), image.size, "PNG"
    for quality in _QUALITIES:
        data = encode(image, "jpeg", quality)
        yield data, image.size, f"JPEG at quality {quality}"
    while (side := int(side * 0.98 * math.sqrt(max(limits.image_bytes, 0) / wire_size(data)))) > 0:
        image = scaled(whole, side)
        data = encode(image, "jpeg", _QUALITIES[-1])
        yield data, image.size, f"JPEG at quality {_QUALITIES[-1]}"


def _longest_allowed(size: tuple[int, int], limits: Limits) -> int:
    longer, shorter = max(size), min(size)
    side = int(min(longer, limits.side))
    while not limits.allows((side, max(round(shorter * (side / longer)), 1))):
        side -= 1
    return side
