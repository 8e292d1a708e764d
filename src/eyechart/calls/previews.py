"""Small copies of a question's images for the log, once the model has seen the originals.

Inspect copies a whole log at every flush, so logging originals writes tens of gigabytes.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any

from inspect_ai.log import transcript
from inspect_ai.model import ContentImage, ContentText
from inspect_ai.solver import TaskState
from pydantic import BaseModel

from eyechart.calls.health import running
from eyechart.files.cache import kept
from eyechart.media import images
from eyechart.media.previews import preview, strip

# As a data URI. A preview would be no smaller.
_SMALL_ENOUGH = 40_000
# The field of each kind of event that can hold an image.
_FIELDS = {"model": "input", "state": "changes", "tool": "result"}
_CAPTION = re.compile(r"(?:Frame at )?((?<=at )[\d.]+ s|Page \d+):")
_SHORTEST_STRIP = 3
_LEAD = "[A preview, made for this log. The model got"


async def leave_previews(state: TaskState) -> None:
    """A task's `cleanup`, which Inspect runs after the last solver and before the scorer."""
    if not running().logs_images:
        return
    # Inspect has no hook for what is logged, but writes a sample's events only when it ends.
    with suppress(Exception):  # If that has changed, the log keeps the originals.
        events = [event for event in transcript().events if event.event in _FIELDS]
        held = [list(state.messages), *(getattr(event, _FIELDS[event.event]) for event in events)]
        messages, *fields = await images.in_worker((previews := _Previews()).replaced, held)
        if not previews.captions:
            return
        state.messages = messages
        for event, value in zip(events, fields, strict=True):
            setattr(event, _FIELDS[event.event], value)
        raw = transcript().attachments  # Of raw requests, from which some providers omit no image.
        raw |= {key: previews.captions[uri] for key, uri in raw.items() if uri in previews.captions}


class _Previews:
    def __init__(self) -> None:
        self.captions: dict[str, str] = {}
        """By the data URI of each original that was replaced."""
        self._made: dict[tuple[str, ...], tuple[str, str] | None] = {}

    def replaced(self, value: Any) -> Any:
        """A copy in which each original is its preview, and in a list is followed by a caption."""
        if isinstance(value, BaseModel):
            return value.model_copy(update=self.replaced(vars(value)))
        if isinstance(value, dict):
            return {key: self.replaced(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(self._items(value))
        is_image = isinstance(value, str) and value.startswith("data:image/")
        return made[0] if is_image and (made := self._of((value,), [])) else value

    def _items(self, items: list[Any]) -> Iterator[Any]:
        """A part may be one of Inspect's, or its JSON. A series becomes one strip."""
        at = 0
        while at < len(items):
            pairs = zip(items[at::2], items[at + 1 :: 2], strict=False)
            read = ((_CAPTION.fullmatch(_get(a, "text")), _get(b, "image")) for a, b in pairs)
            series = list(takewhile(all, read))
            series *= len(series) >= _SHORTEST_STRIP
            item, at = items[at], at + (2 * len(series) or 1)
            uris = tuple(uri for _, uri in series) or (_get(item, "image") or _get(item, "video"),)
            if not (made := self._of(uris, [label[1] for label, _ in series if label])):
                yield self.replaced(item)
                continue
            parts = [*[ContentImage(image=made[0])] * bool(made[0]), ContentText(text=made[1])]
            yield from (part.model_dump() if isinstance(item, dict) else part for part in parts)

    def _of(self, uris: tuple[str, ...], labels: list[str]) -> tuple[str, str] | None:
        """The preview's data URI, and its caption."""
        if not (labels or len(uris[0]) > _SMALL_ENOUGH or uris[0].startswith("data:video")):
            return None
        if (key := (*uris, *labels)) not in self._made:
            self._made[key] = None
            with suppress(images.BadImage):  # It was sent. The log shows what the model got.
                # Another model's run finds it in the cache.
                digests = [hashlib.sha256(uri.encode()).hexdigest() for uri in uris]
                made = self._made[key] = kept([digests, labels], lambda: _preview(uris, labels))
                self.captions |= dict.fromkeys(uris, made[1])
        return self._made[key]


def _get(part: Any, field: str) -> str:
    value = (part if isinstance(part, dict) else getattr(part, "__dict__", {})).get(field)
    return value if isinstance(value, str) else ""


def _preview(uris: tuple[str, ...], labels: list[str]) -> tuple[str, str]:
    data, *_ = originals = list(map(images.from_base64, uris))
    whole = hashlib.sha256(b"".join(originals)).hexdigest()
    about = f"{sum(map(len, originals)):,} bytes, SHA-256 {whole}.]"
    if uris[0].startswith("data:video"):
        return "", f"[The log leaves out the clip that the model got: {about}"
    width, height = images.image_info(data).size
    form = f"{width}×{height} {images.image_format(data).upper()}"
    if not labels:
        return images.data_uri(preview(data)), f"{_LEAD} the original: {form}, {about}"
    each = f"{len(labels)} pictures, each after its label ({', '.join(labels)})"
    caption = f"{_LEAD} {each}. The first is {form}. In all: {about}"
    return images.data_uri(strip(originals, labels)), caption
