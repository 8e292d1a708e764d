"""A question's request: its text in the benchmark's prompt, and its images in their places."""

from collections.abc import Sequence

from inspect_ai.model import ChatMessageSystem, ChatMessageUser, Content, ContentImage, ContentText
from inspect_ai.solver import Generate, Solver, TaskState, solver

from eyechart.datasets.prompt import Prompt
from eyechart.datasets.questions import PLACEHOLDER, QuestionSet
from eyechart.media.sniff import BadImage
from eyechart.solvers.ask import give_up
from eyechart.solvers.pictures import attachments
from eyechart.solvers.zoom import IMAGE_ORDER, room_for_crops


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
        images: Sequence[ContentImage | None] = [None] * len(question.pictures.identities)
        if not blind:
            order = _image_order(question.text, len(images), leading)
            copies = [order.count(index) for index in range(len(images))]
            if zooms and len(order) > 1:
                state.store.set(IMAGE_ORDER, order)
            room = room_for_crops(zooms, zooms)
            try:
                images = await attachments(state, question, max_side, copies, room)
            except BadImage as fault:
                return give_up(state, fault)
        text = prompt.fill(question.text, len(question.options.options) if question.options else 0)
        content = interleave(text, images, leading)
        if state.model.api == "anthropic" or "claude" in state.model.name:
            # Anthropic's API refuses a text part that is only white space.
            content = [part for part in content if part.type != "text" or part.text.strip()]
        state.messages = [ChatMessageUser(content=content or "")]
        if hint and question.hint.strip():
            state.messages.insert(0, ChatMessageSystem(content=question.hint))
        return state

    return solve


def interleave(
    problem: str, images: Sequence[ContentImage | None], unnamed_first: bool = False
) -> list[Content]:
    """Image N where `<|image_N|>` stands, and unnamed images last. A None is left out."""
    parts: list[str | ContentImage | None] = []
    unnamed = dict(enumerate(images, 1))
    start = 0
    for placeholder in PLACEHOLDER.finditer(problem):
        if 1 <= (number := int(placeholder[1])) <= len(images):
            parts += [problem[start : placeholder.start()], images[number - 1]]
            unnamed.pop(number, None)
            start = placeholder.end()
    parts.append(problem[start:])
    parts = [*unnamed.values(), *parts] if unnamed_first else [*parts, *unnamed.values()]
    return [ContentText(text=part) if isinstance(part, str) else part for part in parts if part]


def _image_order(text: str, count: int, unnamed_first: bool) -> list[int]:
    """The index of each image in a request, in order. `text` may name one twice, or not at all."""
    named = [int(number) - 1 for number in PLACEHOLDER.findall(text) if 1 <= int(number) <= count]
    unnamed = [index for index in range(count) if index not in named]
    return unnamed + named if unnamed_first else named + unnamed
