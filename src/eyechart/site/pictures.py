"""A logged request's pictures, as files of the site."""

import re
from dataclasses import dataclass
from itertools import zip_longest

import pybase64
from inspect_ai.log import EvalSample
from inspect_ai.model import ContentImage, ContentText

from eyechart.media.prepare import encode, scaled, upright
from eyechart.media.sniff import BadImage, image_format
from eyechart.site.site import Site

LONGEST_SIDE = 900
_LARGEST_EXACT = 150_000
"""In bytes."""
# The caption that `runs.previews` puts after a preview.
_PREVIEW = re.compile(r"\[A preview\b.*?(\d+)×(\d+)")


@dataclass(frozen=True)
class Picture:
    address: str
    size: tuple[int, int]
    sent_size: tuple[int, int]
    is_preview: bool
    """Whether the log itself holds only a small copy."""


def pictures_in(site: Site, sample: EvalSample, exact: bool = False) -> list[Picture]:
    """With `exact`, every pixel is kept, however large the picture is."""
    request = next((m.content_list for m in sample.messages if m.role == "user"), [])
    captions = {
        part.image: after.text if isinstance(after, ContentText) else ""
        for part, after in zip_longest(request, request[1:])
        if isinstance(part, ContentImage)
    }
    pictures = []
    for address, caption in captions.items():
        if not (uri := _attached(sample, address)).startswith("data:"):
            return []
        try:
            image = upright(data := pybase64.b64decode(uri.partition(",")[2]))
        except (BadImage, ValueError):
            return []
        # JPEG would lose the faint tints and thin lines that generated questions ask about.
        is_drawn = image_format(data) == "png" and len(data) <= _LARGEST_EXACT
        small = image if exact else scaled(image, LONGEST_SIDE)
        if exact or is_drawn:
            file = site.png(encode(small, "png"))
        else:
            file = site.asset(encode(small, "jpeg", 80), "jpg")
        preview = _PREVIEW.match(_attached(sample, caption))
        sent = (int(preview[1]), int(preview[2])) if preview else image.size
        pictures.append(Picture(file, small.size, sent, bool(preview)))
    return pictures


def _attached(sample: EvalSample, text: str) -> str:
    return sample.attachments.get(text.removeprefix("attachment://"), text)
