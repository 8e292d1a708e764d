"""Small copies of a question's images for the log, once the model has seen the originals.

Inspect copies a whole log at every flush, so logging originals writes tens of gigabytes.
"""

import hashlib
import io
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from inspect_ai.log import transcript
from inspect_ai.model import ContentImage, ContentText
from inspect_ai.solver import TaskState
from pydantic import BaseModel

from eyechart.calls.health import running
from eyechart.media import images

SIDE = 512
_QUALITY = 60
# As a data URI. A preview would be no smaller.
_SMALL_ENOUGH = 40_000
# The field of each kind of event that can hold an image.
_FIELDS = {"model": "input", "state": "changes", "tool": "result"}


async def leave_previews(state: TaskState) -> None:
    """A task's `cleanup`, which Inspect runs after the last solver and before the scorer."""
    if not running().logs_images:
        return
    # Inspect has no hook for what is logged, but writes a sample's events only when it ends.
    with suppress(Exception):  # If that has changed, the log keeps the originals.
        events = [event for event in transcript().events if event.event in _FIELDS]
        sent = (message for event in events if event.event == "model" for message in event.input)
        parts = (part for message in (*state.messages, *sent) for part in message.content_list)
        originals = {p.image for p in parts if p.type == "image" and len(p.image) > _SMALL_ENOUGH}
        made = {original: await images.in_worker(_preview, original) for original in originals}
        if not (previews := {original: both for original, both in made.items() if both}):
            return
        state.messages = _replaced(list(state.messages), previews)
        for event in events:
            field = _FIELDS[event.event]
            setattr(event, field, _replaced(getattr(event, field), previews))
        raw = transcript().attachments  # Of raw requests, from which some providers omit no image.
        raw |= {key: previews[text][1] for key, text in raw.items() if text in previews}


def _replaced(value: Any, previews: Mapping[str, tuple[str, str]]) -> Any:
    """A copy in which each original is its preview, and in a list is followed by its caption."""
    if isinstance(value, BaseModel):
        return value.model_copy(update=_replaced(vars(value), previews))
    if isinstance(value, dict):
        return {key: _replaced(item, previews) for key, item in value.items()}
    if not isinstance(value, list):
        return previews[value][0] if isinstance(value, str) and value in previews else value
    items = []
    for item in value:
        items.append(_replaced(item, previews))
        if isinstance(item, ContentImage) and item.image in previews:
            items.append(ContentText(text=previews[item.image][1]))
        elif isinstance(item, dict) and item.get("type") == "image" and item["image"] in previews:
            items.append({"type": "text", "text": previews[item["image"]][1]})
    return items


def _preview(original: str) -> tuple[str, str] | None:
    """The preview's data URI, and its caption."""
    data = images.from_base64(original)
    if images.is_vast_webp(data):
        return None
    width, height = images.image_info(data).size
    caption = (
        f"[A preview, made for this log. The model got the original: {width}×{height} "
        f"{images.image_format(data).upper()}, {len(data):,} bytes, "
        f"SHA-256 {hashlib.sha256(data).hexdigest()}.]"
    )
    try:
        images.upright(data, SIDE).save(out := io.BytesIO(), "jpeg", quality=_QUALITY)
    except images.BadImage:  # It was whole, so it was sent. The log shows what the model got.
        return None
    return images.data_uri(out.getvalue()), caption
