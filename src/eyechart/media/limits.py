"""What each provider refuses, and the highest detail that it offers.

The figures are the vendors' own; where their pages disagree, the lower one stands.
"""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal

Detail = Literal["auto", "high", "original"]

_MIB = 1024 * 1024
_PATCH = 32


@dataclass(frozen=True)
class Limits:
    """Sizes are of the base64 text, which is what travels."""

    formats: tuple[str, ...] = ("jpeg", "png", "webp", "gif")
    takes_animation: bool = False
    image_bytes: float = math.inf
    request_bytes: float = math.inf
    side: float = math.inf
    crowded: tuple[float, float] = (math.inf, math.inf)
    """With more than this many images in a request, this is the longest side."""
    patches: float = math.inf
    detail: Detail = "high"

    def allows(self, size: tuple[int, int]) -> bool:
        patches = math.prod(math.ceil(side / _PATCH) for side in size)
        return max(size) <= self.side and patches <= self.patches

    def among(self, images: int) -> "Limits":
        """The limits for each image of a request that has this many."""
        count, side = self.crowded
        return replace(self, side=min(self.side, side)) if images > count else self


_ANTHROPIC = Limits(
    takes_animation=True,
    image_bytes=10 * _MIB,
    request_bytes=32_000_000,
    side=8000,
    crowded=(20, 2000),
)
_ANTHROPIC_RESOLD = replace(_ANTHROPIC, image_bytes=5 * _MIB, request_bytes=20_000_000)
_GEMINI = Limits(("jpeg", "png", "webp"), takes_animation=True, request_bytes=20_000_000)
_BY_API = {
    "bedrock": _ANTHROPIC_RESOLD,
    "grok": Limits(("jpeg", "png"), image_bytes=20 * _MIB * 4 / 3),
    "groq": Limits(request_bytes=4_000_000),
    "hf-vision": Limits(("jpeg", "png", "webp", "gif", "bmp", "tiff"), takes_animation=True),
}


def limits_of(api: str, name: str, responses_api: bool = False) -> Limits:
    """The limits of the model `api/name`. Behind a gateway, its name tells its vendor."""
    name = name.lower()
    if api in _BY_API:
        return _BY_API[api]
    if api == "anthropic" or "claude" in name:
        resold = api == "openrouter" or re.search("bedrock|vertex", name)
        return _ANTHROPIC_RESOLD if resold else _ANTHROPIC
    if api == "google" or "gemini" in name:
        return replace(_GEMINI, image_bytes=7_000_000 * 4 / 3) if "vertex" in name else _GEMINI
    if api == "openai" or re.search(r"\bgpt-\d", name):
        return _openai(name, responses_api)
    return Limits()


def _openai(name: str, responses_api: bool) -> Limits:
    limits = Limits(request_bytes=50_000_000)
    # Azure's "gpt-35" is 3.5.
    found = re.search(r"\bgpt-(?!35)(\d+)(?:\.(\d+))?", name)
    version = (int(found[1]), int(found[2] or 0)) if found else (0, 0)
    if version < (5, 4) or (version == (5, 4) and re.search("mini|nano", name)):
        return limits
    if responses_api:
        return replace(limits, detail="original", patches=30_000)
    # Inspect turns "original" into "high" on chat completions, but from 5.5 "auto" means it.
    return replace(limits, detail="auto", patches=30_000) if version > (5, 4) else limits
