"""Small copies of a question's images for the log, once the model has seen the originals.

Inspect copies a whole log at every flush, so logging originals writes tens of gigabytes.
"""

import hashlib
import io

import pybase64
from inspect_ai.solver import TaskState

from eyechart.calls.watch import logs_images
from eyechart.inspect_internals import images_logged, replace_logged_images
from eyechart.media.prepare import data_uri, in_worker, upright
from eyechart.media.sniff import BadImage, header, image_format, is_vast_webp

SIDE = 512
_QUALITY = 60
# As a data URI. A preview would be no smaller.
_SMALL_ENOUGH = 40_000


async def leave_previews(state: TaskState) -> None:
    """A task's `cleanup`, which Inspect runs after the last solver and before the scorer."""
    if not logs_images():
        return
    originals = {image for image in images_logged(state) if len(image) > _SMALL_ENOUGH}
    made = {original: await in_worker(_preview, original) for original in originals}
    if previews := {original: preview for original, preview in made.items() if preview}:
        replace_logged_images(state, previews)


def _preview(original: str) -> tuple[str, str] | None:
    data = pybase64.b64decode(original.partition(",")[2])
    if is_vast_webp(data):
        return None
    width, height = header(data).size
    caption = (
        f"[A preview, made for this log. The model got the original: {width}×{height} "
        f"{image_format(data).upper()}, {len(data):,} bytes, "
        f"SHA-256 {hashlib.sha256(data).hexdigest()}.]"
    )
    try:
        upright(data, SIDE).save(out := io.BytesIO(), "jpeg", quality=_QUALITY)
    except BadImage:  # It was whole, so it was sent. The log shows what the model got.
        return None
    return data_uri(out.getvalue()), caption
