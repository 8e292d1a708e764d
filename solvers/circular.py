"""Asking a question once for each rotation of its options."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageUser, Content, ContentText, ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import Store, span

from eyechart.datasets.choices import Choices
from eyechart.datasets.questions import PLACEHOLDER
from eyechart.errors import EyechartError
from eyechart.solvers.prompts import IMAGE_ORDER, interleave

_OUTPUTS = "eyechart:rotations"
_UNLISTED = "-T circular needs a request that lists the question's options unchanged."


@solver
def every_rotation(answer: Solver) -> Solver:
    """Run `answer` on each rotation, in a conversation of its own, or once if there are none."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        choices = Choices.of(state.metadata) if "options" in state.metadata else None
        if not (choices and choices.can_rotate):
            return await answer(state, generate)
        *earlier, request = state.messages
        conversations: list[ChatMessage] = []
        order = state.store.get(IMAGE_ORDER)
        state.store.set(_OUTPUTS, [])
        for rotation in range(len(choices.options)):
            if any(map(PLACEHOLDER.search, choices.options)):
                content, moved = _with_pictures_rotated(request.content_list, choices, rotation)
                if order:
                    state.store.set(IMAGE_ORDER, [order[index] for index in moved])
            else:
                content = _rotated(request.content_list, choices, rotation)
            state.messages = [*earlier, ChatMessageUser(content=content)]
            async with span(f"rotation {rotation + 1}"):
                state = await answer(state, generate)
            conversations += state.messages
            if state.completed:
                break
            output = state.output.model_dump(mode="json", exclude_none=True)
            state.store.set(_OUTPUTS, [*state.store.get(_OUTPUTS, []), output])
        state.messages = conversations
        return state

    return solve


def _listing(choices: Choices, rotation: int) -> str:
    """The text from the first option to the last."""
    return choices.text(rotation).removeprefix(choices.frame[0]).removesuffix(choices.frame[-1])


def _rotated(parts: Sequence[Content], choices: Choices, rotation: int) -> list[Content]:
    listing = _listing(choices, 0)
    for n, part in reversed(list(enumerate(parts))):
        if part.type == "text" and listing in part.text:
            before, _, after = part.text.rpartition(listing)
            text = ContentText(text=before + _listing(choices, rotation) + after)
            return [*parts[:n], text, *parts[n + 1 :]]
    raise EyechartError(_UNLISTED)


def _with_pictures_rotated(
    parts: Sequence[Content], choices: Choices, rotation: int
) -> tuple[list[Content], list[int]]:
    """The request, and where each of its images stood before."""
    images, numbers = [[part] for part in parts if part.type != "text"], count(1)
    text = "".join(p.text if p.type == "text" else f"<|image_{next(numbers)}|>" for p in parts)
    # A blind request has no images, and Anthropic's has no part that is only a space.
    place = r"\s*?<\|image_\d+\|>\s*?" if images else r"\s*?"
    words = (map(str.strip, PLACEHOLDER.split(option)[::2]) for option in choices.options)
    patterns = tuple(f"({place.join(map(re.escape, each))})" for each in words)
    between = tuple(map(re.escape, choices.frame[1:-1]))
    start = re.escape(choices.frame[0].rpartition("\n")[2].rpartition("|>")[2])
    pattern = replace(choices, options=patterns, frame=(start, *between, "")).text()
    if not (found := re.search(pattern, text)):
        raise EyechartError(_UNLISTED)
    listing = _listing(replace(choices, options=found.groups()), rotation)
    text = text[: found.start(1)] + listing + text[found.end() :]
    return interleave(text, images), [int(number) - 1 for number in PLACEHOLDER.findall(text)]


def rotation_outputs(store: Store | Mapping[str, Any]) -> list[ModelOutput] | None:
    """The final output of each rotation that has one; None if the run is not circular."""
    stored = store.get(_OUTPUTS)
    return None if stored is None else [ModelOutput.model_validate(output) for output in stored]
