"""The one way to call a model: failures become a `CallFailed`, and the watch hears of them."""

from collections.abc import Callable, Sequence
from typing import Any

from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    Model,
    ModelCall,
    ModelOutput,
    ModelRefusalError,
)
from inspect_ai.tool import Tool, ToolChoice
from inspect_ai.util import LimitExceededError
from tenacity import RetryError

from eyechart.calls.faults import (
    LASTING,
    FailedReply,
    Fault,
    Scope,
    fault_of,
    for_judge,
    is_timeout,
    with_tools,
)
from eyechart.calls.health import Health
from eyechart.calls.replies import served_by
from eyechart.calls.responses import checked, fault_in_response, passed_off, retry_decision
from eyechart.calls.sending import RESENT, Sending
from eyechart.calls.watch import health_of, refuses_new_answers, sends_top_k
from eyechart.inspect_internals import Review, reviewed

# Inspect's default never gives up. Five retries wait about 100 seconds in all.
DEFAULT_CONFIG = GenerateConfig(max_retries=5)
LEAN: dict[str, Any] = {"log_images": False, "log_model_api": False, "score_display": False}
"""Arguments for `eval`: the same as lean.yaml."""

_NOT_ASKED = Fault("not asked, since the run was stopped", Scope.TEMPORARY)


class CallFailed(Exception):
    def __init__(self, model: Model, fault: Fault) -> None:
        cause = for_judge(fault.cause) if model.role == "grader" else fault.cause
        super().__init__(f"{_caller(model)} failed: {cause}")
        self.fault = fault


async def call(
    model: Model,
    messages: str | list[ChatMessage],
    tools: Sequence[Tool] = (),
    tool_choice: ToolChoice | None = None,
    config: GenerateConfig | None = None,
    health: Health | None = None,
    *,
    failed_before: bool = False,
) -> ModelOutput:
    """The model's output, after Inspect's own retries.

    With `failed_before`, the question failed in an earlier attempt at this run, so another failure
    is no sign of an outage.
    """
    sending = Sending(model, messages, config or GenerateConfig(), sends_top_k(model))
    with (
        (health or health_of(model)).call() as health,
        sending.server.retries.call(_caller(model)) as retrying,
        reviewed(model.api, _review(model, sending, retrying)),
    ):
        while True:
            try:
                sent = await sending.messages()
                output = await _generate(model, sent, tools, tool_choice, sending.config())
                if cached := passed_off(output):  # Inspect's cache is read with no review.
                    raise cached
            except LimitExceededError:
                raise
            except ModelRefusalError as refusal:
                output = refusal.output
            except Exception as failure:
                if sending.gives_way(fault := fault_of(failure)):
                    continue
                fault = with_tools(fault) if tools else fault
                failed = CallFailed(model, fault)
                if fault is not _NOT_ASKED:
                    health.failed(str(failed), fault, again=failed_before)
                raise failed from None
            break
    sending.answered()
    health.answered()
    health.note_served(str(model), served_by(output))
    return output


def _caller(model: Model) -> str:
    return f"the judge {model}" if model.role == "grader" else str(model)


def _review(model: Model, sending: Sending, retrying: Callable[[str], None]) -> Review:
    is_under_way = False

    def before() -> None:
        nonlocal is_under_way
        _refuse_if_stopped(model)
        if is_under_way:  # Inspect's own clock ended the last attempt.
            retrying("no reply in time")
        is_under_way = True

    def after(result: ModelOutput | Exception, raw: ModelCall | None) -> ModelOutput | Exception:
        nonlocal is_under_way
        is_under_way, result = False, checked(model.name, result, raw)
        if sending.changes and isinstance(result, ModelOutput):  # So a replay has the note too.
            result.metadata = (result.metadata or {}) | {RESENT: sending.changes}
        return result

    def may_pass(status: int, body: str) -> bool:
        if (fault := fault_in_response(status, body)).meaning not in LASTING:
            retrying(fault.cause)
        return fault.meaning not in LASTING

    return Review(
        before, after, retry_decision, lambda error: retrying(fault_of(error).cause), may_pass
    )


def _refuse_if_stopped(model: Model) -> None:
    """Many samples may be open and waiting for a connection when a run stops."""
    if model.role is None and refuses_new_answers():
        raise FailedReply(_NOT_ASKED)


async def _generate(
    model: Model,
    messages: list[ChatMessage],
    tools: Sequence[Tool],
    tool_choice: ToolChoice | None,
    config: GenerateConfig,
) -> ModelOutput:
    """Inspect counts its waits against `timeout`. Retries that this cut off are still made."""
    while True:
        try:
            return await model.generate(messages, tools, tool_choice, config)
        except RetryError as error:
            left = (config.max_retries or 0) - error.last_attempt.attempt_number
            if not config.timeout or left < 0 or is_timeout(error):
                raise
            config = config.merge(GenerateConfig(max_retries=left))
