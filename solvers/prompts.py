"""A question's request: its text in the benchmark's prompt, and its images in their places.

`inspect eval-set` knows a log by its solvers' names and by the arguments that they were given.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, chain

from anyio import to_thread
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, Content, ContentText
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import background

from eyechart.calls.health import running
from eyechart.datasets.benchmark import Prompt
from eyechart.datasets.questions import PLACEHOLDER, Question, QuestionSet
from eyechart.media.images import BadImage
from eyechart.solvers.ask import SCHEMA, give_up
from eyechart.solvers.attachments import attachments, room_for_crops, subtitles_of

IMAGE_ORDER = "eyechart:image_order"
"""The store key that says which of the question's images each one in the request is."""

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
        text = prompt.of(question)
        if question.schema:
            state.store.set(SCHEMA, question.schema)
        try:
            images = await _contents(state, question, text)
        except BadImage as fault:
            return give_up(state, fault)
        if question.pictures.has_series and not blind:
            background(_make_next, questions, max_side)
        content = interleave(text, images, leading)
        if state.model.api == "anthropic" or "claude" in state.model.name:
            # Anthropic's API refuses a text part that is only white space.
            content = [part for part in content if part.type != "text" or part.text.strip()]
        state.messages = [ChatMessageUser(content=content or "")]
        if hint and question.hint.strip():
            state.messages.insert(0, ChatMessageSystem(content=question.hint))
        return state

    async def _contents(state: TaskState, question: Question, text: str) -> list[list[Content]]:
        count = len((pictures := question.pictures).identities)
        if blind:
            items = await to_thread.run_sync(pictures.read) if pictures.subtitles else [b""] * count
            return [await to_thread.run_sync(subtitles_of, item, pictures) for item in items]
        order = [part for part in _layout(text, count, leading) if isinstance(part, int)]
        copies, room = list(map(order.count, range(count))), room_for_crops(zooms, zooms)
        made = await attachments(state, question, max_side, copies, room)
        starts = [0, *accumulate(sum(part.type == "image" for part in own) for own in made)]
        order = [n for index in order for n in range(starts[index], starts[index + 1])]
        if zooms and len(order) > 1:
            state.store.set(IMAGE_ORDER, order)
        return made

    return solve


async def _make_next(questions: QuestionSet, max_side: int | None) -> None:
    """While a call is under way, the cache gets the pictures of a question still to come."""
    with suppress(Exception):  # Any fault shows when that question is asked.
        del running().unstarted[id := next(iter(running().unstarted))]
        if (
            pictures := questions.questions[id].pictures
        ).has_series and not pictures.sampling.native_video:
            await to_thread.run_sync(pictures.load, max_side, abandon_on_cancel=True)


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
    text: str, images: Sequence[Sequence[Content]], unnamed_first: bool = False
) -> list[Content]:
    """Item N where `<|image_N|>` stands, and unnamed items last."""
    layout = (part for part in _layout(text, len(images), unnamed_first) if part != "")
    parts = (images[part] if isinstance(part, int) else [ContentText(text=part)] for part in layout)
    return list(chain.from_iterable(parts))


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
