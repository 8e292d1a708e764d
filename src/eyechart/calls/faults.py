"""Why a call failed, and whether the next one would too.

Each response is checked here as it arrives, before Inspect logs, caches or retries it.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from inspect_ai.model import Model, ModelCall, ModelName, ModelOutput, StopDetails
from tenacity import RetryError

from eyechart.calls.replies import rejection, whole_characters
from eyechart.calls.signals import ErrorDetails, Meaning, meaning_of
from eyechart.errors import WITH_ADVICE, EyechartError, brief
from eyechart.inspect_internals import is_prerequisite_error
from eyechart.redaction import without_keys
from eyechart.store.prices import with_reasoning

# Where each protocol keeps its replies: chat completions, Gemini, Responses and Anthropic's.
_REPLY_KEYS = ("choices", "candidates", "output", "content")


class Scope(Enum):
    """Which questions a fault will hit."""

    EVERY = auto()
    """A bad key, an empty account, an unknown model, an endpoint that isn't there."""
    UNKNOWN = auto()
    """Perhaps only this one: a 400, a 500."""
    TEMPORARY = auto()
    """A rate limit."""


@dataclass(frozen=True)
class Fault:
    cause: str
    scope: Scope
    timed_out: bool = False
    """The caller's own `attempt_timeout` ended it."""
    request_refused: bool = False
    """The provider is up, and objects to this request."""
    meaning: Meaning | None = None
    stops_run: bool = False
    """The run can't work as it is set up, however many other calls succeed."""


class FailedReply(Exception):
    """A failure that came with HTTP 200, or that Inspect passed off as a reply."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.cause)
        self.fault = fault


_STOP_THE_RUN = {Meaning.NO_VISION, Meaning.NO_SETTING}
_HIT_EVERY = {*_STOP_THE_RUN, Meaning.NO_CREDIT, Meaning.MAYBE_NO_CREDIT, Meaning.NO_ACCESS}
_SMALLER = "Start a new run with smaller images, such as -T max_side=1024"
# The same request will always fail so.
REMEDIES = {
    Meaning.NO_VISION: "The model takes no images as it is served. Choose a vision model, or load "
    "its vision weights (in llama.cpp, --mmproj).",
    Meaning.OVER_CONTEXT: f"The request is over the context size. {_SMALLER}, or raise the "
    "server's limit (llama.cpp -c, vLLM --max-model-len, SGLang --context-length, Ollama "
    "OLLAMA_CONTEXT_LENGTH). Any --max-tokens may count towards it.",
    Meaning.NO_SETTING: "The model lacks a setting that you gave. Start a new run without it.",
    Meaning.TOO_LARGE: "The request is too large. Raise the server's limit, or start a new run "
    "with smaller images, such as -T max_side=2048.",
    Meaning.TOO_MANY_IMAGES: "The request has too many images. Raise the server's limit "
    "(in vLLM, --limit-mm-per-prompt).",
}
_ADVICE = REMEDIES | {
    Meaning.NO_CREDIT: "The account has no credit left, or has reached its limit.",
    Meaning.MAYBE_NO_CREDIT: "The account seems to have no credit left.",
}
LASTING = {*REMEDIES, Meaning.NO_CREDIT, Meaning.NO_TOOLS, Meaning.BAD_IMAGE}
"""Faults that no retry can pass, whatever their status."""


def fault_from(cause: str, meaning: Meaning | None) -> Fault:
    cause = f"{_ADVICE[meaning]} {brief(cause)}" if meaning in _ADVICE else brief(cause)
    if meaning in _HIT_EVERY:
        return Fault(cause, Scope.EVERY, meaning=meaning, stops_run=meaning in _STOP_THE_RUN)
    if meaning is Meaning.RATE_LIMIT:
        return Fault(cause, Scope.TEMPORARY, meaning=meaning)
    is_refusal = meaning not in (None, Meaning.OUTAGE)
    return Fault(cause, Scope.UNKNOWN, request_refused=is_refusal, meaning=meaning)


def for_judge(advice: str) -> str:
    """A judge is sent only text."""
    return advice.replace(_SMALLER, "Choose a judge with a larger one")


def remedy(cause: str) -> str | None:
    """What must change before a failed call can succeed, from all that a log has: its cause."""
    known = (*REMEDIES.values(), *map(for_judge, REMEDIES.values()))
    stated = next((advice for advice in known if advice in cause), None)
    meaning = meaning_of(ErrorDetails(message=cause))  # An earlier release's log has no advice.
    return stated or (REMEDIES.get(meaning) if meaning else None)


def fault_of(error: BaseException) -> Fault:
    if isinstance(error, RetryError):
        error = error.last_attempt.exception() or error
    if isinstance(error, FailedReply):
        return error.fault
    if isinstance(error, EyechartError):  # Our own: the model won't load, or lacks a secret.
        return Fault(brief(error.message, WITH_ADVICE), Scope.EVERY)
    kind = type(error).__name__
    if "Connect" in kind:
        return Fault(brief(f"{kind}: {error}"), Scope.EVERY)
    # Google's SDK has `code` and `details` where the others have `status_code` and `body`.
    code = getattr(error, "status_code", None) or getattr(error, "code", None)
    body = getattr(error, "body", None) or getattr(error, "details", None) or str(error)
    details = ErrorDetails.of({"code": code, "error": body})
    return fault_from(f"{kind}: {error}", meaning_of(details))


def fault_in_response(status: int, body: Any) -> Fault:
    """Of an HTTP error that the provider's SDK has yet to see."""
    with suppress(ValueError):
        body = json.loads(body)
    return _fault(ErrorDetails.of(body, status))


def fault_in_output(output: ModelOutput) -> Fault | None:
    """The server's refusal, if Inspect has made a reply of it."""
    if not (refusal := rejection(output)):
        return None
    is_long = not output.empty and output.stop_reason == "model_length"
    return fault_from(refusal, Meaning.OVER_CONTEXT if is_long else Meaning.BAD_REQUEST)


def with_tools(fault: Fault) -> Fault:
    """The fault of a call that offered the zoom tool, which some models and servers can't serve."""
    if fault.meaning is Meaning.NO_TOOLS:
        cause = f"-T zoom needs a model that takes tools. It said: {fault.cause}"
    elif fault.meaning is Meaning.TOO_MANY_IMAGES:
        cause = f"-T zoom adds an image for each crop, up to -T max_zooms. {fault.cause}"
    else:
        return fault
    return replace(fault, cause=cause, scope=Scope.EVERY, stops_run=True)


def plain_message(error: Exception) -> str:
    """Why a model can't be built. Inspect's own messages have markup."""
    from rich.text import Text

    message = str(getattr(error, "message", error))
    if is_prerequisite_error(error):
        message = Text.from_markup(message).plain.removeprefix("ERROR: ")
    return brief(message, WITH_ADVICE)


def checked(
    model: Model, result: ModelOutput | Exception, raw: ModelCall | None
) -> ModelOutput | Exception:
    """A failure that looks like a reply becomes an error, and a content filter's error a reply."""
    if raw and raw.response:
        body = raw.response = _encodable(raw.response)
        if fault := _fault_in(model, body, result, is_error=bool(raw.error)):
            raw.error, result = True, FailedReply(fault)
        # Any reply may repeat the request's metadata.
        echoes = body if raw.error or isinstance(result, Exception) else body.keys() & {"metadata"}
        body |= {key: without_keys(body[key]) for key in echoes}
    if isinstance(result, Exception):
        _hide_keys(result)
        if (fault := fault_of(result)).meaning is not Meaning.FILTER:
            return result
        details = StopDetails(type="content_filter", explanation=fault.cause)
        return ModelOutput.from_content(model.name, "", "content_filter", stop_details=details)
    dump = result.model_dump()
    if (clean := _encodable(without_keys(dump) if raw and raw.error else dump)) is not dump:
        result = ModelOutput.model_validate(clean)
    result.metadata = result.metadata and without_keys(result.metadata)
    result.usage = result.usage and with_reasoning(result.usage)
    return FailedReply(fault) if (fault := fault_in_output(result)) else result


def _hide_keys(error: BaseException | None) -> None:
    """In place, since Inspect goes by an error's type, and logs its whole chain."""
    while error:
        error.args = tuple(without_keys(error.args))
        own = vars(error)
        own |= {key: without_keys(own[key]) for key in own.keys() & {"message", "body", "details"}}
        error = error.__cause__ or error.__context__


def _fault_in(
    model: Model, body: dict[str, Any], result: ModelOutput | Exception, *, is_error: bool
) -> Fault | None:
    output = result if isinstance(result, ModelOutput) else None
    if is_error:  # Inspect takes any 400 that says "blocked" for a refusal, a blocked key too.
        fault = _fault(ErrorDetails.of(body))
        return fault if output and fault.scope is Scope.EVERY else None
    replies = next((body[key] for key in _REPLY_KEYS if body.get(key)), None)
    first = replies[0] if isinstance(replies, list) and isinstance(replies[0], dict) else {}
    finish = str(first.get("finish_reason") or first.get("finishReason") or "")
    if error := body.get("error") or first.get("error"):
        return _fault(ErrorDetails.of(error, finish=finish))
    stop = output.stop_reason if output and not output.empty else None
    # Where Gemini gives no candidate, Inspect makes one up and calls it finished.
    if not replies and (stop is None or (stop, ModelName(model).api) == ("stop", "google")):
        return _fault(ErrorDetails.of(body))
    is_unexplained = stop in (None, "unknown") and meaning_of(ErrorDetails(finish=finish))
    return _fault(ErrorDetails(finish=finish)) if is_unexplained else None


def _fault(details: ErrorDetails) -> Fault:
    finish = details.finish and f'the reply ended with "{details.finish}"'
    said = [str(details.status or ""), details.message, finish]
    cause = ": ".join(filter(None, said)) or "the API returned no reply"
    return fault_from(cause, meaning_of(details) or Meaning.OUTAGE)


def _encodable(value: dict[str, Any]) -> dict[str, Any]:
    """`value` itself, unless it holds half a character, which no request or log could carry."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return value if (whole := whole_characters(text)) == text else dict(json.loads(whole))
