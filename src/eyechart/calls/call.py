"""The one way to call a model: failures become a `CallFailed`, and the watch hears of them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any

import anyio
from inspect_ai import model as inspect_model
from inspect_ai.model import ChatMessage, GenerateConfig, Model, ModelOutput, RetryDecision
from inspect_ai.tool import Tool, ToolChoice
from inspect_ai.util import LimitExceededError
from tenacity import RetryError

from eyechart.calls import faults, replies
from eyechart.calls.faults import LASTING, FailedReply, Fault, Meaning, Scope
from eyechart.calls.health import Endpoint, Health, endpoints, health_of, running
from eyechart.calls.models import body_settings, with_secrets
from eyechart.inspect_internals import prepare_inspect, raw_call, show_responses_to
from eyechart.media.images import data_uri, encode, from_base64, in_worker, upright
from eyechart.options import setting
from eyechart.redaction import for_log, remember

# Inspect's default never gives up. Five retries wait about 100 seconds in all.
DEFAULT_CONFIG = GenerateConfig(max_retries=5)
LEAN: dict[str, Any] = {"log_images": False, "log_model_api": False, "score_display": False}
"""Arguments for `eval`: the same as lean.yaml."""
MOST_TOKENS = 32_000
"""The limit on a reply where the provider's default is lower. It is Inspect's for Anthropic."""
RESENT = "eyechart_resent"
"""The key in an output's metadata that lists how images were changed for its server."""

_NOT_ASKED = Fault("not asked, since the run was stopped", Scope.TEMPORARY)
_TIMED_OUT = Fault("no reply in time", Scope.TEMPORARY, timed_out=True)
# Some models and servers can't serve the zoom tool, the only one that is offered.
_WITH_TOOLS = {
    Meaning.NO_TOOLS: "-T zoom needs a model that takes tools. It said:",
    Meaning.TOO_MANY_IMAGES: "-T zoom adds an image for each crop, up to -T max_zooms.",
}


class CallFailed(Exception):
    def __init__(self, model: Model, fault: Fault) -> None:
        cause = faults.for_judge(fault.cause) if model.role == "grader" else fault.cause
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

    With `failed_before`, the question failed in an earlier attempt at this run.
    """
    if isinstance(messages, str):
        messages = [inspect_model.ChatMessageUser(content=messages)]
    health, request = health or health_of(model), _Request(model, messages)
    health.in_flight += 1
    try:
        with setting(_current, request):
            output = await request.output(tools, tool_choice, config or GenerateConfig())
    finally:
        request.endpoint.retried.pop(request, None)
        health.in_flight -= 1
    if isinstance(output, Fault):
        if tools and output.meaning in _WITH_TOOLS:
            cause = f"{_WITH_TOOLS[output.meaning]} {output.cause}"
            output = replace(output, cause=cause, scope=Scope.EVERY, stops_run=True)
        failed = CallFailed(model, output)
        if output is not _NOT_ASKED:
            health.failed(str(failed), output, again=failed_before)
        raise failed
    request.endpoint.refused_formats |= request.refused_formats
    request.endpoint.warning_due = math.inf
    health.answered(str(model), replies.served_by(output))
    return output


def _caller(model: Model) -> str:
    return f"the judge {model}" if model.role == "grader" else str(model)


class _Request:
    """One call, changed until its server takes it. A refusal costs nothing.

    It stands in for three of the provider's methods, and so has a say in each attempt inside
    Inspect's retries, cache and log. Only there can it see the raw response and the run's settings.
    """

    def __init__(self, model: Model, messages: list[ChatMessage]) -> None:
        if model.api not in endpoints:
            prepare_inspect()
            for name in ("generate", "should_retry", "max_tokens_for_config"):
                setattr(model.api, name, partial(_intercepted, model.api, name))
        show_responses_to(_deny_useless_retry, model.api)
        self.model, self._messages = model, messages
        self.endpoint = endpoints.setdefault(model.api, Endpoint())
        self.refused_formats = set(self.endpoint.refused_formats)
        self._formats = set(map(_format, _images(messages)))
        self._changes: list[str] = []
        self._tokens = self._default_tokens = 0
        # Of the latest attempt. If it has no fault and its deadline has passed, it timed out.
        self._fault: Fault | None = None
        self._deadline = 0.0

    async def output(
        self, tools: Sequence[Tool], tool_choice: ToolChoice | None, config: GenerateConfig
    ) -> ModelOutput | Fault:
        while True:
            try:
                messages = await self._readable()
                output = await self.model.generate(messages, tools, tool_choice, config)
                # Inspect's cache is read with no attempt.
                if not (fault := replies.fault_in_output(output)):
                    return output
            except LimitExceededError:
                raise
            except inspect_model.ModelRefusalError as refusal:
                return refusal.output
            except Exception as error:
                is_late = 0 < self._deadline <= anyio.current_time()
                fault = self._fault or (_TIMED_OUT if is_late else faults.fault_of(error))
                self._fault, self._deadline = None, 0
                # Inspect counts its waits against `timeout`. Retries that this cut off are made.
                if isinstance(error, RetryError) and config.timeout and not fault.timed_out:
                    left = (config.max_retries or 0) - error.last_attempt.attempt_number
                    if left >= 0:
                        config = config.merge(GenerateConfig(max_retries=left))
                        continue
            if not self._adapt(fault):
                return fault

    def _adapt(self, fault: Fault) -> bool:
        """Make a change with which the request may be taken, if there is one."""
        is_long = fault.meaning is Meaning.OVER_CONTEXT
        is_high = fault.request_refused and "token" in fault.cause.lower()
        if self._tokens > self._default_tokens and (is_long or is_high):
            self._tokens //= 2
            if not is_long:  # Room in the context differs from question to question.
                self.endpoint.most_tokens = min(self.endpoint.most_tokens, self._tokens)
            return True
        # Servers word this in too many ways for any list, so an unexplained refusal counts.
        if fault.meaning not in (Meaning.BAD_IMAGE, Meaning.BAD_REQUEST):
            return False
        unusual = self._formats - {"", "png", "jpeg", *self.refused_formats}
        self.refused_formats |= unusual
        return bool(unusual)

    async def _readable(self) -> list[ChatMessage]:
        """The messages, with a PNG for each image in a format that the server refuses."""
        if self.refused_formats.isdisjoint(self._formats):
            return self._messages
        messages = [message.model_copy(deep=True) for message in self._messages]
        self._changes = []
        for number, image in enumerate(_images(messages), 1):
            if (format := _format(image)) in self.refused_formats:
                whole = await in_worker(upright, from_base64(image.image))
                image.image = data_uri(await in_worker(encode, whole, "png"))
                why = f"the server takes no {format.upper()}"
                self._changes.append(f"image {number}: sent losslessly as PNG: {why}")
        return messages

    def max_tokens_for_config(self, own: Any, config: GenerateConfig) -> int | None:
        """Inspect asks this only if the user has set no limit."""
        self._default_tokens = own(config) or self.model.api.max_tokens() or 0
        if 0 < self._default_tokens < MOST_TOKENS and not self._tokens:
            if not self.endpoint.most_tokens:
                info = inspect_model.get_model_info(self.model)
                known = (info.output_tokens, (info.context_length or 0) // 2) if info else ()
                self.endpoint.most_tokens = min(filter(None, [MOST_TOKENS, *known]))
            self._tokens = self.endpoint.most_tokens
        return max(self._tokens, self._default_tokens) or None

    async def generate(
        self, own: Any, input: Any, tools: Any, tool_choice: Any, config: Any, **more: Any
    ) -> object:
        """One attempt, once it has a connection."""
        if self._deadline and not self._fault:  # Inspect's own clock ended the last one.
            self.retrying(_TIMED_OUT)
        self._fault, self._deadline = None, anyio.current_effective_deadline()
        # Many samples may be open and waiting for a connection when a run stops.
        if self.model.role is None and running().refuses_new_answers():
            raise FailedReply(_NOT_ASKED)
        config, raised = _as_sent(self.model, config), None
        try:
            sent = await own(
                input=input, tools=tools, tool_choice=tool_choice, config=config, **more
            )
        except Exception as error:
            sent, raised = (error, raw_call(error)), error
        result, raw = sent if isinstance(sent, tuple) else (sent, None)
        result = replies.checked(self.model, result, raw)
        if isinstance(result, Exception):
            self._fault = faults.fault_of(result)
            if result is raised:
                raise result
        elif self._changes:  # So a replay has the note too.
            result.metadata = (result.metadata or {}) | {RESENT: self._changes}
        return result, raw

    def should_retry(self, own: Any, error: Exception) -> object:
        fault = self._fault or faults.fault_of(error)
        if fault.meaning in (Meaning.RATE_LIMIT, Meaning.MAYBE_NO_CREDIT):
            decision = RetryDecision.rate_limit()
        elif fault.meaning is Meaning.OUTAGE:
            decision = RetryDecision.transient()
        else:
            decision = RetryDecision.no() if fault.meaning in LASTING else own(error)
        if decision:
            self.retrying(fault)
        return decision

    def retrying(self, fault: Fault) -> None:
        warning = f"{_caller(self.model)} is not answering, and is being retried: {fault.cause}"
        self.endpoint.retrying(self, warning)


_current: ContextVar[_Request | None] = ContextVar("eyechart_request", default=None)


def _intercepted(api: inspect_model.ModelAPI, name: str, *args: Any, **kwargs: Any) -> Any:
    """A provider's method. Other users of the provider see no change."""
    own = partial(getattr(type(api), name), api)
    if (request := _current.get()) and request.model.api is api:
        return getattr(request, name)(own, *args, **kwargs)
    return own(*args, **kwargs)


async def _deny_useless_retry(response: Any) -> None:
    """OpenAI's and Anthropic's SDKs retry these statuses, unless a header tells them not to."""
    status = response.status_code
    if (request := _current.get()) and (status in (408, 409, 429) or status >= 500):
        await response.aread()
        body = response.text
        with suppress(ValueError):
            body = response.json()
        if (fault := faults.ErrorDetails.of(body, status).fault()).meaning in LASTING:
            response.headers["x-should-retry"] = "false"
        else:
            request.retrying(fault)


def _as_sent(model: Model, config: GenerateConfig) -> GenerateConfig:
    config = with_secrets(model, config)
    remember(model.api.api_key)
    for_log([model.api.base_url, model.model_args, config.extra_headers])  # It notes their keys.
    if (model.role or running().sends_top_k) and (added := body_settings(model, config)):
        config.extra_body = added | (config.extra_body or {})
    return config


def _images(messages: list[ChatMessage]) -> list[inspect_model.ContentImage]:
    return [part for message in messages for part in message.content_list if part.type == "image"]


def _format(image: inspect_model.ContentImage) -> str:
    kind = image.image[:40].partition(";")[0]
    return kind.removeprefix("data:image/") if kind.startswith("data:image/") else ""
