"""A question's images as message content: whole, unless the provider would refuse them."""

import json
from collections.abc import Sequence

from inspect_ai.model import ContentImage, ModelName, get_model
from inspect_ai.solver import TaskState

from eyechart.datasets.questions import Question
from eyechart.inspect_internals import uses_responses_api
from eyechart.media.fit import ImageLimits, fit_request, limits_of
from eyechart.media.images import BadImage, data_uri
from eyechart.media.prepare import in_worker, prepared

FITTED = "fitted"
"""The sample metadata that lists how images were changed before they were sent."""

# For a request's JSON, its instruction and any tool's description.
ENVELOPE = 20_000


def model_limits() -> ImageLimits:
    model = get_model()
    name = ModelName(model)
    return limits_of(name.api, name.name, uses_responses_api(model.api))


def note_fitted(state: TaskState, change: str) -> None:
    state.metadata[FITTED] = [*state.metadata.get(FITTED, []), change]


async def attachments(
    state: TaskState,
    question: Question,
    max_side: int | None,
    copies: Sequence[int] = (1,),
    reserved: float = 0,
) -> list[ContentImage]:
    """The images of a request that holds `copies` of each, and keeps `reserved` bytes free.

    Raises `BadImage` if any is unreadable: half a question is not worth paying for.
    """
    limits = model_limits()
    reserved += ENVELOPE + len(json.dumps(question.text + question.hint))
    changes = list(question.pictures.changes)
    fitted = await in_worker(
        lambda: fit_request(_load(question, max_side, changes), limits, copies, reserved)
    )
    for change in changes:
        note_fitted(state, change)
    for number, image in enumerate(fitted, 1):
        if image.change:
            note_fitted(state, f"image {number}: {image.change}")
    return [ContentImage(image=data_uri(image.data), detail=limits.detail) for image in fitted]


def _load(question: Question, max_side: int | None, changes: list[str]) -> list[bytes]:
    """It adds to `changes`."""
    images = []
    for number, data in enumerate(question.pictures.load(), 1):
        try:
            image, notes = prepared(data, max_side)
        except BadImage as fault:
            raise BadImage(f"image {number} {fault}") from None
        images.append(image)
        changes += [f"image {number}: {' and '.join(notes)}"] if notes else []
    return images
