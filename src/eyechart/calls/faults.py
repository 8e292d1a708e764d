"""Why a call failed, and whether the next one would too."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from tenacity import RetryError

from eyechart.calls.signals import Evidence, Meaning, meaning_of
from eyechart.errors import WITH_ADVICE, EyechartError, brief
from eyechart.inspect_internals import is_attempt_timeout, is_prerequisite_error, provider_error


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


_SCOPE = {
    Meaning.RATE_LIMIT: Scope.TEMPORARY,
    Meaning.NO_CREDIT: Scope.EVERY,
    Meaning.MAYBE_NO_CREDIT: Scope.EVERY,
    Meaning.NO_ACCESS: Scope.EVERY,
    Meaning.NO_VISION: Scope.EVERY,
    Meaning.NO_SETTING: Scope.EVERY,
}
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
    if meaning is None:
        return Fault(brief(cause), Scope.UNKNOWN)
    scope = _SCOPE.get(meaning, Scope.UNKNOWN)
    return Fault(
        f"{_ADVICE[meaning]} {brief(cause)}" if meaning in _ADVICE else brief(cause),
        scope,
        request_refused=scope is Scope.UNKNOWN and meaning is not Meaning.OUTAGE,
        meaning=meaning,
        stops_run=meaning in (Meaning.NO_VISION, Meaning.NO_SETTING),
    )


def for_judge(advice: str) -> str:
    """A judge is sent only text."""
    return advice.replace(_SMALLER, "Choose a judge with a larger one")


def remedy(cause: str) -> str | None:
    """What must change before a call that failed for `cause` can succeed. None if nothing must."""
    known = (*REMEDIES.values(), *map(for_judge, REMEDIES.values()))
    stated = next((advice for advice in known if advice in cause), None)
    meaning = meaning_of(Evidence(message=cause))  # An earlier release's log has no advice.
    return stated or (REMEDIES.get(meaning) if meaning else None)


def is_timeout(error: RetryError) -> bool:
    return is_attempt_timeout(error)


def fault_of(error: BaseException) -> Fault:
    if isinstance(error, RetryError) and is_timeout(error):
        return Fault("no reply in time", Scope.TEMPORARY, timed_out=True)
    error = provider_error(error)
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
    evidence = Evidence.of({"code": code, "error": body})
    return fault_from(f"{kind}: {error}", meaning_of(evidence))


def with_tools(fault: Fault) -> Fault:
    """The fault of a call that offered the zoom tool, which some models and servers can't serve."""
    meaning = fault.meaning or meaning_of(Evidence(message=fault.cause))
    if meaning is Meaning.NO_TOOLS:
        cause = f"-T zoom needs a model that takes tools. It said: {fault.cause}"
    elif meaning is Meaning.TOO_MANY_IMAGES:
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
