"""The bytes to send: what each provider refuses, and the least change that it accepts."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from eyechart.media import images

_MIB = 1024 * 1024
_PATCH = 32
_ENCODINGS = [("png", 100), ("jpeg", 95), ("jpeg", 90), ("jpeg", 85), ("jpeg", 75)]


@dataclass(frozen=True)
class ImageLimits:
    """Sizes are of the base64 text, which is what travels."""

    formats: tuple[str, ...] = ("jpeg", "png", "webp", "gif")
    takes_animation: bool = False
    image_bytes: float = math.inf
    request_bytes: float = math.inf
    side: float = math.inf
    crowded: tuple[float, float] = (math.inf, math.inf)
    """With more than this many images in a request, this is the longest side."""
    patches: float = math.inf
    images: float = math.inf
    """In one request."""
    takes_clips: bool = False
    detail: Literal["auto", "high", "original"] = "high"

    def allows(self, size: tuple[int, int]) -> bool:
        patches = math.prod(math.ceil(side / _PATCH) for side in size)
        return max(size) <= self.side and patches <= self.patches


# The figures are the vendors' own; where their pages disagree, the lower one stands.
_ANTHROPIC = ImageLimits(
    takes_animation=True,
    image_bytes=10 * _MIB,
    request_bytes=32_000_000,
    side=8000,
    crowded=(20, 2000),
    images=100,
)
_ANTHROPIC_RESOLD = replace(_ANTHROPIC, image_bytes=5 * _MIB, request_bytes=20_000_000)
_GEMINI = ImageLimits(
    ("jpeg", "png", "webp"), takes_animation=True, request_bytes=20_000_000, images=3600
)
_BY_API = {
    "bedrock": replace(_ANTHROPIC_RESOLD, images=20),
    "grok": ImageLimits(("jpeg", "png"), image_bytes=20 * _MIB * 4 / 3),
    "groq": ImageLimits(request_bytes=4_000_000, images=5),
    "mistral": ImageLimits(images=8),
    "vllm": ImageLimits(takes_clips=True),
    "hf-vision": ImageLimits(("jpeg", "png", "webp", "gif", "bmp", "tiff"), takes_animation=True),
}


def limits_of(api: str, name: str, responses_api: bool = False, context: int = 0) -> ImageLimits:
    """The limits of the model `api/name`. Behind a gateway, its name tells its vendor."""
    name = name.lower()
    if api in _BY_API:
        return _BY_API[api]
    if api == "anthropic" or "claude" in name:
        resold = api == "openrouter" or re.search("bedrock|vertex", name)
        if resold:
            return _ANTHROPIC_RESOLD
        return replace(_ANTHROPIC, images=600 if context > 200_000 else 100)
    if api == "google" or "gemini" in name:
        if "vertex" in name:  # Inspect uploads a clip, which Google's SDK refuses there.
            return replace(_GEMINI, image_bytes=7_000_000 * 4 / 3, images=3000)
        return replace(_GEMINI, takes_clips=api == "google")
    if api != "openai" and not re.search(r"\bgpt-\d", name):
        return ImageLimits()
    limits = ImageLimits(request_bytes=50_000_000, images=1500)
    # Azure's "gpt-35" is 3.5.
    found = re.search(r"\bgpt-(?!35)(\d+)(?:\.(\d+))?", name)
    version = (int(found[1]), int(found[2] or 0)) if found else (0, 0)
    if version < (5, 4) or (version == (5, 4) and re.search("mini|nano", name)):
        return limits
    if responses_api:
        return replace(limits, detail="original", patches=30_000)
    # Inspect turns "original" into "high" on chat completions, but from 5.5 "auto" means it.
    return replace(limits, detail="auto", patches=30_000) if version > (5, 4) else limits


def prepared(data: bytes, max_side: int | None) -> tuple[bytes, list[str]]:
    """`data` proved whole, and what was changed or lost, besides shrinking it to `max_side`."""
    from eyechart.media.flatten import could_vanish

    images.check_intact(data, quickly=True)
    count, info = images.page_count(data), images.image_info(data)
    notes = [f"a model may see only the first of its {count} pages or frames"] * (count > 1)
    is_too_large = max_side is not None and max(info.size) > max_side
    # A server could wipe it out, by clipping its levels or mishandling its alpha.
    if is_too_large or info.is_deep or (info.has_alpha and could_vanish(images.decode(data))):
        image, changes, _ = images.normalise(data)
        if changes or is_too_large or not info.is_deep:  # Servers read most deep colour well.
            data = images.encode_like(data, images.scaled(image, max_side or max(image.size)))
            notes += changes
    return data, notes


class Fitted(NamedTuple):
    data: bytes
    change: str | None = None
    """What was done and why, for the log."""


def wire_size(data: bytes) -> int:
    return 4 * math.ceil(len(data) / 3)


def fit_request(
    originals: Sequence[bytes], limits: ImageLimits, copies: Sequence[int], reserved: float = 0
) -> list[Fitted]:
    """The images of one request, which holds `copies` of each and `reserved` other bytes."""
    most, side = limits.crowded
    if sum(copies) > most:
        limits = replace(limits, side=min(limits.side, side))
    fitted = [fit(data, limits) for data in originals]
    sizes = [wire_size(image.data) for image in fitted]
    # The highest cap on an image's size at which all fit, so that small ones are left alone.
    share, room, left = math.inf, limits.request_bytes - reserved, sum(copies)
    for size, count in sorted(zip(sizes, copies, strict=True)):
        if size * left > room:
            share = room / left
            break
        room, left = room - size * count, left - count
    tighter = replace(limits, image_bytes=share)
    return [
        image if size <= share else fit(data, tighter, "the request was too large")
        for data, image, size in zip(originals, fitted, sizes, strict=True)
    ]


def fit(data: bytes, limits: ImageLimits, too_large: str = "it had too many bytes") -> Fitted:
    """`data` itself if `limits` allow it; else upright, and as close to it as they allow."""
    format, found = images.image_format(data), images.image_info(data)
    faults = {
        f"the provider takes no {format.upper()}": format not in limits.formats,
        "it was animated": found.is_animated and not limits.takes_animation,
        "it had too many pixels": not limits.allows(found.size),
        too_large: wire_size(data) > limits.image_bytes,
    }
    if not any(faults.values()):
        return Fitted(data)
    whole = images.upright(data)
    before = f"{whole.width}×{whole.height} {format.upper()}"
    why = " and ".join(fault for fault, applies in faults.items() if applies)
    longer, shorter = max(whole.size), min(whole.size)
    side = int(min(longer, limits.side))
    while not limits.allows((side, max(round(shorter * (side / longer)), 1))):
        side -= 1
    # Pixels matter more than their exact values, so quality gives way before size does.
    encodings = _ENCODINGS[1:] if format in images.PHOTO_FORMATS else _ENCODINGS
    while side > 0:
        image = images.scaled(whole, side)
        for encoding, quality in encodings:
            data = images.encode(image, encoding, quality)
            if wire_size(data) <= limits.image_bytes:
                after = f"JPEG at quality {quality}" if encoding == "jpeg" else "PNG"
                return Fitted(data, f"{before} sent as {image.width}×{image.height} {after}: {why}")
        side = int(side * 0.98 * math.sqrt(max(limits.image_bytes, 0) / wire_size(data)))
        encodings = encodings[-1:]
    raise images.BadImage("can't be made small enough for the provider")
