"""Asking the model, in a way that never drops a question from the denominator."""

from collections.abc import Sequence
from typing import Any

from inspect_ai.model import GenerateConfig, ModelUsage, ResponseSchema, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolChoice

from eyechart.calls.call import RESENT, CallFailed, call
from eyechart.calls.replies import served_by
from eyechart.calls.resume import failed_before, next_known_output
from eyechart.errors import logger

MISSING = "eyechart:missing"
"""The store key that says why a question got no reply."""
SPENT = "eyechart:spent"
"""The store key with the `seconds` and `usage` of the model's replies, and who `served` them."""
TOKEN_LIMIT = "eyechart:max_tokens"
"""The store key of a limit on a reply's tokens, in place of the run's."""
SCHEMA = "eyechart:schema"
"""The store key of the JSON schema that a reply must fit."""
FITTED = "fitted"
"""The sample metadata that lists how images were changed before they were sent."""


def note_fitted(state: TaskState, change: str) -> None:
    state.metadata[FITTED] = [*state.metadata.get(FITTED, []), change]


def give_up(state: TaskState, cause: object) -> TaskState:
    """End the sample as missing. An exception would leave it out of the score."""
    if "question_sha256" not in state.metadata:  # Its scorer may know nothing of missing answers.
        lack = f"Sample {state.sample_id} has no reply"
        logger.warning(f"{lack}, and may be scored as wrong: {cause}")
    state.store.set(MISSING, str(cause))
    state.completed = True
    return state


async def next_reply(
    state: TaskState, tools: Sequence[Tool] = (), tool_choice: ToolChoice | None = None
) -> bool:
    """Add the model's reply, from an earlier log of this run if one has it. Whether one came."""
    known, again = next_known_output(state), failed_before(state.sample_id, state.epoch)
    config = GenerateConfig(max_tokens=state.store.get(TOKEN_LIMIT))
    if schema := state.store.get(SCHEMA):
        config.response_schema = ResponseSchema(name="answer", json_schema=schema, strict=True)
    try:
        state.output = known or await call(
            get_model(), list(state.messages), tools, tool_choice, config, failed_before=again
        )
    except CallFailed as failure:
        give_up(state, failure)
        return False
    state.messages.append(state.output.message)
    for change in (state.output.metadata or {}).get(RESENT, []):
        if change not in state.metadata.get(FITTED, []):  # Each turn sends the images again.
            note_fitted(state, change)
    # Inspect's own totals leave out replayed and cached answers, and include the judge.
    spent: dict[str, Any] = state.store.get(SPENT, {})
    spent = spent | {"seconds": round(spent.get("seconds", 0) + (state.output.time or 0), 3)}
    if usage := state.output.usage:
        total = usage + ModelUsage(**spent.get("usage", {}))
        spent["usage"] = total.model_dump(exclude_none=True)
    if served := served_by(state.output):
        spent["served"] = sorted({served, *spent.get("served", [])})
    state.store.set(SPENT, spent)
    return True


@solver
def ask() -> Solver:
    """Ask the model once."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        await next_reply(state)
        return state

    return solve
