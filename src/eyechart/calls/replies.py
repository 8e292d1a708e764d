"""What a provider's response amounts to: an answer, no answer, or a failed call.

Each response is checked here as it arrives, before Inspect logs, caches or retries it.
"""

import json
import re
from typing import Any

from inspect_ai.model import Model, ModelCall, ModelName, ModelOutput, StopDetails

from eyechart.calls import faults
from eyechart.calls.faults import ErrorDetails, FailedReply, Fault, Meaning, Scope
from eyechart.redaction import without_keys
from eyechart.rules.reasoning import strip_reasoning
from eyechart.store.prices import with_reasoning

# Where each protocol keeps its replies: chat completions, Gemini, Responses and Anthropic's.
_REPLY_KEYS = ("choices", "candidates", "output", "content")
# What Inspect puts in place of a reply that has no candidates.
NO_CONTENT = "(no content)"
REFUSED = "the model refused"
ONLY_REASONING = "the reply finished, but all of it is reasoning"


def is_refusal(output: ModelOutput) -> bool:
    if output.empty:
        return False
    texts = (part for part in output.message.content_list if part.type == "text")
    return output.stop_reason == "content_filter" or any(text.refusal for text in texts)


def is_cut_off(output: ModelOutput) -> bool:
    return not output.empty and output.stop_reason in ("max_tokens", "model_length")


def reply_text(output: ModelOutput) -> str:
    """What the model said, without reasoning. Empty if it refused."""
    if is_refusal(output) or output.completion == NO_CONTENT:
        return ""
    return strip_reasoning(whole_characters(output.completion))


def reply_with_calls(output: ModelOutput) -> str:
    """A server may turn a model's click into a call of a tool that was never offered."""
    calls = [] if output.empty else output.message.tool_calls or []
    arguments = (json.dumps(call.arguments) for call in calls if call.function != "zoom")
    return "\n".join([reply_text(output), *arguments])


def whole_characters(text: str) -> str:
    """`text` with U+FFFD for half an emoji, which a server can cut and UTF-8 can't encode."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def served_by(output: ModelOutput) -> str | None:
    """The model that the server says it used. None for a refusal that came as an error."""
    return None if output.empty or (is_refusal(output) and not output.usage) else output.model


def why_no_text(output: ModelOutput) -> str | None:
    """Why there is nothing to read in `output`; None if there is something."""
    if is_refusal(output):
        return REFUSED
    if reply_text(output):
        return None
    if is_cut_off(output):
        return "the reply hit the token limit first"
    parts = [] if output.empty else output.message.content_list
    reasoned = any(part.type == "reasoning" and part.reasoning for part in parts)
    in_text = output.completion.strip() not in ("", NO_CONTENT)
    return ONLY_REASONING if reasoned or in_text else "the reply has no text"


def fault_in_output(output: ModelOutput) -> Fault | None:
    """The API's error, where Inspect passes one off as the model's reply."""
    if output.empty:
        return faults.fault_from(output.error or "the API returned no reply", Meaning.BAD_REQUEST)
    is_long = output.stop_reason == "model_length"
    if is_refusal(output) or not (output.error or (is_long and output.usage is None)):
        return None
    cause = output.error or output.completion or "the request is too long for the model"
    return faults.fault_from(cause, Meaning.OVER_CONTEXT if is_long else Meaning.BAD_REQUEST)


def checked(
    model: Model, result: ModelOutput | Exception, raw: ModelCall | None
) -> ModelOutput | Exception:
    """A failure that looks like a reply becomes an error, and a content filter's error a reply."""
    if raw and raw.response:
        body = raw.response = _encodable(raw.response)
        output = result if isinstance(result, ModelOutput) else None
        if fault := _fault_in(model, body, output, is_error=bool(raw.error)):
            raw.error, result = True, FailedReply(fault)
        # Any reply may repeat the request's metadata.
        echoes = body if raw.error or isinstance(result, Exception) else body.keys() & {"metadata"}
        body |= {key: without_keys(body[key]) for key in echoes}
    if isinstance(result, Exception):
        _hide_keys(result)
        if (fault := faults.fault_of(result)).meaning is not Meaning.FILTER:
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
    model: Model, body: dict[str, Any], output: ModelOutput | None, *, is_error: bool
) -> Fault | None:
    if is_error:  # Inspect takes any 400 that says "blocked" for a refusal, a blocked key too.
        fault = ErrorDetails.of(body).fault()
        return fault if output and fault.scope is Scope.EVERY else None
    replies = next((body[key] for key in _REPLY_KEYS if body.get(key)), None)
    first = replies[0] if isinstance(replies, list) and isinstance(replies[0], dict) else {}
    finish = str(first.get("finish_reason") or first.get("finishReason") or "")
    if error := body.get("error") or first.get("error"):
        return ErrorDetails.of(error, finish=finish).fault()
    stop = output.stop_reason if output and not output.empty else None
    # Where Gemini gives no candidate, Inspect makes one up and calls it finished.
    if not replies and (stop is None or (stop, ModelName(model).api) == ("stop", "google")):
        return ErrorDetails.of(body).fault()
    ending = ErrorDetails(finish=finish)
    return ending.fault() if stop in (None, "unknown") and ending.meaning else None


def _encodable(value: dict[str, Any]) -> dict[str, Any]:
    """`value` itself, unless it holds half a character, which no request or log could carry."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return value if (whole := whole_characters(text)) == text else dict(json.loads(whole))
