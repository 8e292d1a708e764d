"""Asking a question once for each rotation of its options."""

from collections.abc import Mapping, Sequence
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageUser, Content, ContentText, ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import Store, span

from eyechart.datasets.choices import Choices
from eyechart.errors import EyechartError

_OUTPUTS = "eyechart:rotations"


@solver
def every_rotation(answer: Solver) -> Solver:
    """Run `answer` on each rotation, in a conversation of its own, or once if there are none."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if (
            "options" not in state.metadata
            or not (choices := Choices.of(state.metadata)).can_rotate
        ):
            return await answer(state, generate)
        *earlier, request = state.messages
        conversations: list[ChatMessage] = []
        state.store.set(_OUTPUTS, [])
        for rotation in range(len(choices.options)):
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


def _rotated(parts: Sequence[Content], choices: Choices, rotation: int) -> list[Content]:
    listing = choices.listing()
    for n, part in reversed(list(enumerate(parts))):
        if part.type == "text" and listing in part.text:
            before, _, after = part.text.rpartition(listing)
            text = ContentText(text=before + choices.listing(rotation) + after)
            return [*parts[:n], text, *parts[n + 1 :]]
    raise EyechartError("-T circular needs a request that lists the question's options unchanged.")


def rotation_outputs(state: TaskState) -> list[ModelOutput] | None:
    """The final output of each rotation that has one; None if the run is not circular."""
    return outputs_in_store(state.store)


def outputs_in_store(store: Store | Mapping[str, Any]) -> list[ModelOutput] | None:
    stored = store.get(_OUTPUTS)
    return None if stored is None else [ModelOutput.model_validate(output) for output in stored]
