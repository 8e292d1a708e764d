"""Checking each response as it arrives, before Inspect logs, caches or retries it."""

import json
from typing import Any

from inspect_ai.model import ModelCall, ModelOutput, RetryDecision, StopDetails

from eyechart.calls.faults import LASTING, FailedReply, Fault, Scope, fault_from, fault_of
from eyechart.calls.replies import rejection, whole_characters
from eyechart.calls.signals import Evidence, Meaning, meaning_of
from eyechart.inspect_internals import NO_CONTENT
from eyechart.redaction import without_keys
from eyechart.store.usage import with_reasoning

# Where each protocol keeps its replies: chat completions, Gemini, Responses and Anthropic's.
_REPLY_KEYS = ("choices", "candidates", "output", "content")


def checked(
    model: str, result: ModelOutput | Exception, raw: ModelCall | None
) -> ModelOutput | Exception:
    """A failure that looks like a reply becomes an error, and a content filter's error a reply."""
    if raw and raw.response:
        raw.response = _mended(raw.response)
    if raw and (fault := _fault_in(raw, result)):
        raw.error, result = True, FailedReply(fault)
    result = _without_keys(result, raw)
    if isinstance(result, ModelOutput):
        if failure := passed_off(result):
            return failure
        if (mended := _mended(dump := result.model_dump())) is not dump:
            result = ModelOutput.model_validate(mended)
        result.usage = result.usage and with_reasoning(result.usage)
        return result
    if (fault := fault_of(result)).meaning is not Meaning.FILTER:
        return result
    details = StopDetails(type="content_filter", explanation=fault.cause)
    return ModelOutput.from_content(model, "", "content_filter", stop_details=details)


def passed_off(output: ModelOutput) -> FailedReply | None:
    """The server's refusal, if Inspect has made a reply of it."""
    if not (refusal := rejection(output)):
        return None
    is_long = not output.empty and output.stop_reason == "model_length"
    meaning = Meaning.OVER_CONTEXT if is_long else Meaning.BAD_REQUEST
    return FailedReply(fault_from(refusal, meaning))


def retry_decision(error: Exception) -> RetryDecision | None:
    """None where the provider's own decision stands."""
    meaning = fault_of(error).meaning
    if meaning in (Meaning.RATE_LIMIT, Meaning.MAYBE_NO_CREDIT):
        return RetryDecision.rate_limit()
    if meaning is Meaning.OUTAGE:
        return RetryDecision.transient()
    return RetryDecision.no() if meaning in LASTING else None


def fault_in_response(status: int, text: str) -> Fault:
    """Of an HTTP error that the provider's SDK has yet to see."""
    try:
        body = json.loads(text)
    except ValueError:
        body = text
    return _fault(Evidence.of(body, status))


def _without_keys(
    result: ModelOutput | Exception, raw: ModelCall | None
) -> ModelOutput | Exception:
    """Errors are changed in place, since Inspect goes by their type and logs their whole chain."""
    failed = isinstance(result, Exception) or bool(raw and raw.error)
    if raw and raw.response:  # A reply may repeat the request's metadata.
        echoes = raw.response.keys() if failed else raw.response.keys() & {"metadata"}
        raw.response |= {key: without_keys(raw.response[key]) for key in echoes}
    if isinstance(result, ModelOutput):
        result.metadata = result.metadata and without_keys(result.metadata)
        return ModelOutput.model_validate(without_keys(result.model_dump())) if failed else result
    error: BaseException | None = result
    while error:
        error.args = tuple(without_keys(error.args))
        own = vars(error)
        own |= {key: without_keys(own[key]) for key in own.keys() & {"message", "body", "details"}}
        error = error.__cause__ or error.__context__
    return result


def _fault_in(raw: ModelCall, result: ModelOutput | Exception) -> Fault | None:
    if not (body := raw.response):
        return None
    if raw.error:  # Inspect takes any 400 that says "blocked" for a refusal, a blocked key too.
        fault = _fault(Evidence.of(body))
        return fault if isinstance(result, ModelOutput) and fault.scope is Scope.EVERY else None
    replies = next((body[key] for key in _REPLY_KEYS if body.get(key)), None)
    first = replies[0] if isinstance(replies, list) and isinstance(replies[0], dict) else {}
    finish = str(first.get("finish_reason") or first.get("finishReason") or "")
    if error := body.get("error") or first.get("error"):
        return _fault(Evidence.of(error, finish=finish))
    if isinstance(result, ModelOutput) and not _is_empty(result, body):
        if result.stop_reason != "unknown":
            return None
    elif not replies:
        return _fault(Evidence.of(body))
    return _fault(evidence) if meaning_of(evidence := Evidence(finish=finish)) else None


def _is_empty(output: ModelOutput, body: dict[str, Any]) -> bool:
    """Where Gemini gives no candidate, Inspect makes one up and calls it finished."""
    made_up = output.completion == NO_CONTENT and not any(map(body.get, _REPLY_KEYS))
    return output.empty or (made_up and output.stop_reason == "stop")


def _fault(evidence: Evidence) -> Fault:
    finish = evidence.finish and f'the reply ended with "{evidence.finish}"'
    said = [str(evidence.status or ""), evidence.message, finish]
    cause = ": ".join(filter(None, said)) or "the API returned no reply"
    return fault_from(cause, meaning_of(evidence) or Meaning.OUTAGE)


def _mended(value: dict[str, Any]) -> dict[str, Any]:
    """`value` itself, unless it holds half a character, which no request or log could carry."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return value if (whole := whole_characters(text)) == text else dict(json.loads(whole))
