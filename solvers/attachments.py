"""A question's pictures as parts of a request, within what its model's provider takes."""

import json
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

import pybase64
from anyio import to_thread
from inspect_ai import model as models
from inspect_ai.model import Content, ContentImage, ContentText, ContentVideo, Model
from inspect_ai.solver import TaskState

from eyechart.datasets.pictures import Item, Pictures
from eyechart.datasets.questions import Question
from eyechart.datasets.series import MOST_FRAMES, Clip
from eyechart.errors import EyechartError
from eyechart.inspect_internals import uses_responses_api
from eyechart.media.fit import ImageLimits, fit_request, limits_of, prepared
from eyechart.media.images import BadImage, Picture, data_uri, image_info, in_worker
from eyechart.solvers.ask import note_fitted

SENT_SIZE = "eyechart:sent_size"
"""The store key with the size at which the picture of a target was sent."""
ENVELOPE = 20_000
"""The bytes of a request's JSON, its instruction and any tool's description."""
_BYTES_KEPT_FOR_A_CROP = 500_000


def model_limits(model: Model | None = None) -> ImageLimits:
    name = models.ModelName(model := model or models.get_model())
    info = models.get_model_info(model) if name.api == "anthropic" else None
    context = (info and info.context_length) or 0
    return limits_of(name.api, name.name, uses_responses_api(model.api), context)


def check_requests(model: Model, questions: Sequence[Question], zooms: int) -> None:
    """Refuse clips, documents and schemas that `model` can't be sent."""
    if models.ModelName(model).api in ("hf", "hf-vision") and any(q.schema for q in questions):
        raise EyechartError(f"-T structured: {model} can't be given a schema.")
    if not (questions := [each for each in questions if each.pictures.has_series]):
        return
    limits, how = model_limits(model), questions[0].pictures.sampling
    if how.native_video and not limits.takes_clips:
        raise EyechartError(
            f"-T native_video: Inspect can send a clip only to google/, except on Vertex, and to "
            f"vllm/. Leave it out, and {model} gets frames."
        )
    most = int(min(limits.images, MOST_FRAMES)) - zooms
    for question in (q for q in questions if q.pictures.most > most and not how.native_video):
        with suppress(BadImage):  # It will be missing, at no cost.
            if (count := (pictures := question.pictures).count()) > most:
                others = pictures.with_frames(0).most
                advice = 'Name the pages that it needs in a column "pages"'
                if (frames := pictures.clips and (most - others) // pictures.clips) > 0:
                    advice = f"-T frames={frames} would fit"
                raise EyechartError(
                    f"Question {question.id} has {count:,} pictures, and a request to {model} "
                    f"has room for {most:,}. {advice}."
                )


def room_for_crops(left: int, zooms: int) -> float:
    """The bytes of a request to keep free while `left` of `zooms` crops may still come."""
    return left and left * min(_BYTES_KEPT_FOR_A_CROP, model_limits().request_bytes / 4 / zooms)


async def attachments(
    state: TaskState,
    question: Question,
    max_side: int | None,
    copies: Sequence[int],
    reserved: float = 0,
) -> list[list[Content]]:
    """The parts for each item, in a request with `copies` of each and `reserved` bytes free.

    Raises `BadImage` if any is unreadable: half a question is not worth paying for.
    """
    pictures, limits = question.pictures, model_limits()
    changes = list(pictures.changes)

    def load() -> list[tuple[list[Picture], list[Content]]]:
        """Each item's pictures, and the parts that follow them."""
        made = []
        for number, item in enumerate(pictures.read(), 1):
            try:
                if isinstance(item, bytes):
                    data, notes = prepared(pictures.of(item, max_side)[0].data, max_side)
                    changes.extend([f"image {number}: {' and '.join(notes)}"] if notes else [])
                    made.append(([Picture(data)], list[Content]()))
                elif isinstance(item, Clip) and pictures.sampling.native_video:
                    made.append(([], [_video(item), *subtitles_of(item, pictures)]))
                else:
                    made.append((pictures.of(item, max_side), subtitles_of(item, pictures)))
            except BadImage as fault:
                raise BadImage(f"image {number} {fault}") from None
        return made

    # A series may wait for a download, or for another thread that is making it.
    made = await (to_thread.run_sync(load) if pictures.has_series else in_worker(load))
    reserved += ENVELOPE + len(json.dumps(question.asked + question.hint))
    originals = [picture.data for own, _ in made for picture in own]
    copies = [count for (own, _), count in zip(made, copies, strict=True) for _ in own]
    fitted = await in_worker(fit_request, originals, limits, copies, reserved)
    changed = [f"image {n}: {each.change}" for n, each in enumerate(fitted, 1) if each.change]
    # Inspect drops long metadata from a sample's summary.
    changes += [f"{changed[0]}; and {len(changed) - 1} more"] if changed[4:] else changed
    for change in changes:
        note_fitted(state, change)
    if question.target_frame and SENT_SIZE not in state.store:
        state.store.set(SENT_SIZE, image_info(fitted[0].data).size)
    sent = (ContentImage(image=data_uri(each.data), detail=limits.detail) for each in fitted)

    def parts(picture: Picture) -> list[Content]:
        return [*[ContentText(text=picture.caption)] * bool(picture.caption), next(sent)]

    return [[*chain.from_iterable(map(parts, own)), *after] for own, after in made]


def subtitles_of(item: Item, pictures: Pictures) -> list[Content]:
    text = item.words(pictures.sampling) if isinstance(item, Clip) else ""
    return [ContentText(text=text)] if text else []


def _video(clip: Clip) -> Content:
    clip.timeline()  # It must be whole.
    format, source = clip.native_format(), clip.fetch()
    data = pybase64.b64encode_as_string(
        source if isinstance(source, bytes) else source.read_bytes()
    )
    kind = "quicktime" if format == "mov" else format
    return ContentVideo(video=f"data:video/{kind};base64,{data}", format=format)
