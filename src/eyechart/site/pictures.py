"""A logged request's pictures, as files of the site."""

import re
from itertools import zip_longest
from typing import Any

import pybase64
from inspect_ai.log import EvalSample
from inspect_ai.model import ContentImage, ContentText

from eyechart.media.images import BadImage, encode, image_format
from eyechart.media.prepare import scaled, upright
from eyechart.site.site import Site

LONGEST_SIDE = 900
_LARGEST_EXACT_BYTES = 150_000
# The caption that follows a preview in a log.
_PREVIEW = re.compile(r"\[A preview\b.*?(\d+)×(\d+)")


def pictures_in(site: Site, sample: EvalSample, exact: bool = False) -> list[dict[str, Any]]:
    """With `exact`, every pixel is kept, however large the picture is."""
    request = next((m.content_list for m in sample.messages if m.role == "user"), [])
    captions = {
        _attached(sample, part.image): after.text if isinstance(after, ContentText) else ""
        for part, after in zip_longest(request, request[1:])
        if isinstance(part, ContentImage)
    }
    pictures = []
    for uri, caption in captions.items():
        try:
            image = upright(data := pybase64.b64decode(uri.partition(",")[2]))
        except (BadImage, ValueError):
            return []
        # JPEG would lose the faint tints and thin lines that generated questions ask about.
        is_drawn = image_format(data) == "png" and len(data) <= _LARGEST_EXACT_BYTES
        small = image if exact else scaled(image, LONGEST_SIDE)
        if exact or is_drawn:
            file = site.asset(encode(small, "png"), "png")
        else:
            file = site.asset(encode(small, "jpeg", 80), "jpg")
        preview = _PREVIEW.match(_attached(sample, caption))
        sent = (int(preview[1]), int(preview[2])) if preview else image.size
        pictures.append(
            {"address": file, "size": small.size, "sent_size": sent, "is_preview": bool(preview)}
        )
    return pictures


def _attached(sample: EvalSample, text: str) -> str:
    return sample.attachments.get(text.removeprefix("attachment://"), text)
