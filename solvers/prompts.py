"""A question's request: its text in the benchmark's prompt, and its images in their places.

`inspect eval-set` knows a log by its solvers' names and by the arguments that they were given.
"""

import json
from collections.abc import Iterator, Sequence

from inspect_ai import model as models
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, Content, ContentImage, ContentText
from inspect_ai.solver import Generate, Solver, TaskState, solver

from eyechart.datasets.benchmark import Prompt
from eyechart.datasets.questions import PLACEHOLDER, Question, QuestionSet
from eyechart.inspect_internals import uses_responses_api
from eyechart.media.fit import ImageLimits, fit_request, limits_of, prepared
from eyechart.media.images import BadImage, data_uri, image_info, in_worker
from eyechart.solvers.ask import give_up, note_fitted

IMAGE_ORDER = "eyechart:image_order"
"""The store key that says which of the question's images each one in the request is."""
SENT_SIZE = "eyechart:sent_size"
"""The store key with the size at which the picture of a target was sent."""
ENVELOPE = 20_000
"""The bytes of a request's JSON, its instruction and any tool's description."""
_BYTES_KEPT_FOR_A_CROP = 500_000

# evalscope's instruction, so that scores compare with its own. The paper had other prompts.
VSTAR_PROMPT = Prompt(
    "Answer the following multiple choice question. The last line of your response should be of "
    "the following format: 'ANSWER: [LETTER]' (without quotes) where [LETTER] is one of {letters}. "
    "Think step by step before answering.",
    least_letters=4,  # It names A to D even for two options.
    by="evalscope's",
)


@solver
def question_prompt(
    questions: QuestionSet,
    prompt: Prompt,
    hint: bool = False,
    image_first: bool = False,
    blind: bool = False,
    max_side: int | None = None,
    zooms: int = 0,
) -> Solver:
    """Build the request, leaving room in it for the crops of `zooms` zooms.

    Images are read only now, so that a run never holds the whole dataset.
    """
    leading = image_first or prompt.image_first

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        question = questions.questions[state.sample_id]
        text = prompt.fill(question.asked, len(question.options.options) if question.options else 0)
        images: Sequence[ContentImage | None] = [None] * len(question.pictures.identities)
        if not blind:
            order = [part for part in _layout(text, len(images), leading) if isinstance(part, int)]
            copies = [order.count(index) for index in range(len(images))]
            if zooms and len(order) > 1:
                state.store.set(IMAGE_ORDER, order)
            room = room_for_crops(zooms, zooms)
            try:
                images = await attachments(state, question, max_side, copies, room)
            except BadImage as fault:
                return give_up(state, fault)
        content = interleave(text, images, leading)
        if state.model.api == "anthropic" or "claude" in state.model.name:
            # Anthropic's API refuses a text part that is only white space.
            content = [part for part in content if part.type != "text" or part.text.strip()]
        state.messages = [ChatMessageUser(content=content or "")]
        if hint and question.hint.strip():
            state.messages.insert(0, ChatMessageSystem(content=question.hint))
        return state

    return solve


@solver
def perception_prompt(
    questions: QuestionSet,
    hint: bool = False,
    blind: bool = False,
    max_side: int | None = None,
    image_first: bool = False,
    zooms: int = 0,
) -> Solver:
    """PerceptionBench's request: the problem with its images in place, and nothing added."""
    return question_prompt(questions, Prompt(), hint, image_first, blind, max_side, zooms)


@solver
def vstar_prompt(
    questions: QuestionSet,
    image_first: bool = False,
    blind: bool = False,
    max_side: int | None = None,
    zooms: int = 0,
) -> Solver:
    """V*Bench's request: the instruction, the question, then the image."""
    return question_prompt(questions, VSTAR_PROMPT, False, image_first, blind, max_side, zooms)


def interleave(
    text: str, images: Sequence[ContentImage | None], unnamed_first: bool = False
) -> list[Content]:
    """Image N where `<|image_N|>` stands, and unnamed images last. A None is left out."""
    layout = _layout(text, len(images), unnamed_first)
    parts = (images[part] if isinstance(part, int) else part for part in layout)
    return [ContentText(text=part) if isinstance(part, str) else part for part in parts if part]


def _layout(text: str, count: int, unnamed_first: bool) -> list[str | int]:
    """Pieces of `text`, and the indexes of images. It may name one twice, or not at all."""
    parts: list[str | int] = []
    start = 0
    for placeholder in PLACEHOLDER.finditer(text):
        if 1 <= (number := int(placeholder[1])) <= count:
            parts += [text[start : placeholder.start()], number - 1]
            start = placeholder.end()
    parts.append(text[start:])
    unnamed = [index for index in range(count) if index not in parts]
    return [*unnamed, *parts] if unnamed_first else [*parts, *unnamed]


def model_limits() -> ImageLimits:
    name = models.ModelName(model := models.get_model())
    return limits_of(name.api, name.name, uses_responses_api(model.api))


def room_for_crops(left: int, zooms: int) -> float:
    """The bytes of a request to keep free while `left` of `zooms` crops may still come."""
    return left and left * min(_BYTES_KEPT_FOR_A_CROP, model_limits().request_bytes / 4 / zooms)


async def attachments(
    state: TaskState,
    question: Question,
    max_side: int | None,
    copies: Sequence[int],
    reserved: float = 0,
) -> list[ContentImage]:
    """The images of a request that holds `copies` of each, and keeps `reserved` bytes free.

    Raises `BadImage` if any is unreadable: half a question is not worth paying for.
    """
    limits, changes = model_limits(), list(question.pictures.changes)

    def load() -> Iterator[bytes]:
        for number, data in enumerate(question.pictures.load(), 1):
            try:
                image, notes = prepared(data, max_side)
            except BadImage as fault:
                raise BadImage(f"image {number} {fault}") from None
            changes.extend([f"image {number}: {' and '.join(notes)}"] if notes else [])
            yield image

    reserved += ENVELOPE + len(json.dumps(question.asked + question.hint))
    fitted = await in_worker(lambda: fit_request(list(load()), limits, copies, reserved))
    changes += [f"image {n}: {each.change}" for n, each in enumerate(fitted, 1) if each.change]
    for change in changes:
        note_fitted(state, change)
    if question.target_frame and SENT_SIZE not in state.store:
        state.store.set(SENT_SIZE, image_info(fitted[0].data).size)
    return [ContentImage(image=data_uri(image.data), detail=limits.detail) for image in fitted]
