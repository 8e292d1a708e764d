"""Why a call failed, and whether the next one would too.

What vendors' errors mean is one table, read from the top until a row fits. To teach eyechart a new
error, add a row to it and a case to tests/cases/provider_replies.jsonl.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from rich.text import Text
from tenacity import RetryError

from eyechart.errors import WITH_ADVICE, EyechartError, brief
from eyechart.inspect_internals import is_prerequisite_error


class Meaning(Enum):
    RATE_LIMIT = auto()
    OUTAGE = auto()
    FILTER = auto()
    """The provider's content filter: the model's own doing, like a refusal."""
    NO_CREDIT = auto()
    MAYBE_NO_CREDIT = auto()
    """An empty account at one vendor and a throttle at another. Retrying tells which."""
    NO_ACCESS = auto()
    """A bad key, or a model that the key can't reach."""
    NO_TEMPERATURE = auto()
    NO_TOOLS = auto()
    TOO_MANY_IMAGES = auto()
    TOO_LARGE = auto()
    """In bytes."""
    OVER_CONTEXT = auto()
    BAD_IMAGE = auto()
    NO_VISION = auto()
    NO_SETTING = auto()
    BAD_REQUEST = auto()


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


@dataclass(frozen=True)
class ErrorDetails:
    """What a failed call gives to go by. Only the provider's own words, never the request's."""

    status: int | None = None
    codes: tuple[str, ...] = ()
    message: str = ""
    finish: str = ""

    @classmethod
    def of(cls, body: object, status: int | None = None, finish: str = "") -> "ErrorDetails":
        """From an error of any shape. Without a `status` that is an error, the body's counts."""
        fields = list(_fields("message", body))
        codes = tuple(text for key, text in fields if key in _CODE_KEYS)
        inside = (int(code) for code in codes if re.fullmatch(r"[45]\d\d", code))
        status = status if status and status >= 400 else next(inside, None)
        message = " ".join(dict.fromkeys(text for key, text in fields if key in _MESSAGE_KEYS))
        return cls(status, codes, message[:2000], finish)

    @property
    def meaning(self) -> Meaning | None:
        return next((signal.meaning for signal in SIGNALS if signal.fits(self)), None)

    def fault(self) -> Fault:
        finish = self.finish and f'the reply ended with "{self.finish}"'
        cause = ": ".join(filter(None, [str(self.status or ""), self.message, finish]))
        return fault_from(cause or "the API returned no reply", self.meaning or Meaning.OUTAGE)


_CODE_KEYS = {"type", "code", "status", "reason", "error_code", "status_code", "quotaId"}
_MESSAGE_KEYS = {"message", "error", "msg", "status_msg", "detail", "raw"}


def _fields(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for field in value.items() if isinstance(value, dict) else ((key, each) for each in value):
            yield from _fields(*field)
    elif value is not None:
        yield key, str(value)


@dataclass(frozen=True)
class Signal:
    """Fits if the status is one of `statuses`, and a code, a phrase or a finish reason does too.

    Lists are separated by "|", and "…" stands for any few characters. A code or a finish reason
    matches whole, whatever its case and punctuation. A row with no list goes by the status alone.
    """

    meaning: Meaning
    vendors: str
    codes: str = ""
    phrases: str = ""
    finishes: str = ""
    statuses: Container[int | None] | None = None

    def fits(self, error: ErrorDetails) -> bool:
        if self.statuses is not None and error.status not in self.statuses:
            return False
        return (
            not (self.codes or self.phrases or self.finishes)
            or any(_is_one_of(code, self.codes) for code in error.codes)
            or _is_one_of(error.finish, self.finishes)
            or bool(self.phrases and re.search(_pattern(self.phrases), error.message.casefold()))
        )


def _pattern(listed: str) -> str:
    return re.escape(listed).replace(r"\|", "|").replace("…", ".{0,120}")


def _is_one_of(code: str, listed: str) -> bool:
    bare = re.sub(r"[\W_]", "", code.casefold())
    return bool(bare and re.fullmatch(_pattern(listed.replace("_", "")), bare))


# A filter that is itself down, or busy, has judged nothing.
_REFUSALS = (None, 400, 403, 406, 422, 451)
# Local servers refuse with a 500 too. A gateway's 502 or 503 is an outage, whatever it says.
_LOCAL_REFUSALS = (None, 400, 404, 415, 422, 500, 501)

# fmt: off
SIGNALS = (
    # Throttles that look like an empty account.
    Signal(Meaning.RATE_LIMIT, "OpenRouter", "in_flight…", "in-flight|in flight|in_flight"),
    Signal(Meaning.NO_CREDIT, "DashScope",
           "arrearage|…bill_overdue|…free_tier_only", "free allocated quota"),
    Signal(Meaning.RATE_LIMIT, "DashScope", "throttling_allocation…",
           "#token-limit|allocated quota|aliyun|alibabacloud", statuses=(None, 429)),

    Signal(Meaning.NO_CREDIT, "OpenAI, Anthropic",
           "credit_balance_exhausted|…spend_limit…|…usage_limit_exceeded|billing…",
           "credit balance|api usage limit|spend limit"),
    Signal(Meaning.NO_CREDIT, "Google", "…per_day…", "spending cap|credits are depleted",
           "pup_limited_disabled"),
    Signal(Meaning.NO_CREDIT, "Moonshot, Zhipu, MiniMax, DeepSeek, SiliconFlow, Volcengine",
           "exceeded_current_quota_error|1113|1304|1308|1309|1310|1008|2056|account_overdue…"
           "|set_limit_exceeded", "insufficient balance|balance is insufficient"),
    Signal(Meaning.NO_CREDIT, "OpenRouter, xAI, Groq, Fireworks, LiteLLM, Bedrock",
           "blocked_api_access|budget_exceeded",
           "insufficient credits|key limit exceeded|budget limit|spending limit|tokens per day"),
    Signal(Meaning.MAYBE_NO_CREDIT, "OpenAI, DashScope, Volcengine",
           "insufficient_quota|quota_exceeded", "insufficient_quota"),
    Signal(Meaning.NO_CREDIT, "any", statuses=(402,)),
    Signal(Meaning.NO_ACCESS, "any", "account_deactivated|access_terminated",
           "account is blocked|account has been blocked|key is blocked|is suspended"),

    Signal(Meaning.FILTER, "MiniMax", "1026|1027", "new_sensitive"),
    Signal(Meaning.FILTER, "OpenAI, Azure, Anthropic, Moonshot, LiteLLM",
           "content_filter|…content_policy…|…policy_violation",
           "content filter|content management policy|content policy|contentpolicyviolation"
           "|safety system|considered high risk", "content_filter…", _REFUSALS),
    Signal(Meaning.FILTER, "Google", "prohibited_content|safety|blocklist",
           "prohibited_content|blocked…safety|blocked…recitation|blocked…blocklist",
           "prohibited_content|safety|recitation|language|escalation|model_armor", _REFUSALS),
    Signal(Meaning.FILTER, "OpenRouter, xAI, StepFun", "…moderation…|censorship…",
           "was flagged|flagged…moderation|violates usage guidelines", statuses=_REFUSALS),
    Signal(Meaning.FILTER, "DashScope, DeepSeek, Zhipu, Volcengine",
           "data_inspection_failed|1301|…sensitive_content…|…risk_detection",
           "inappropriate content|content exists risk|sensitive content", "sensitive", _REFUSALS),

    # Groq's 413 calls itself a rate limit, but the request will never fit.
    Signal(Meaning.TOO_LARGE, "any", statuses=(413,)),
    Signal(Meaning.RATE_LIMIT, "any", statuses=(429,)),
    Signal(Meaning.RATE_LIMIT, "any", "rate_limit…", statuses=(None,)),
    Signal(Meaning.OUTAGE, "vLLM, SGLang, OpenRouter, Mistral, DeepSeek, Zhipu",
           finishes="…error|abort…|cancel…|insufficient_system_resource"),

    Signal(Meaning.NO_TEMPERATURE, "OpenAI, Anthropic, Moonshot",
           phrases="temperature…support|support…temperature|temperature…deprecated"
           "|invalid temperature", statuses=(400, 422)),
    Signal(Meaning.NO_TOOLS, "vLLM, Ollama, OpenRouter, Google",
           phrases="not support…tool|n't support…tool|not support…function|support tool use"
           "|use tools|unsupported…tool|unrecognized…tool|unknown…tool|tool…requires --"
           "|tool…unsupported|tool…not supported|tool…not enabled|tool…not allowed"
           "|tool…not permitted|function call…not supported|function call…not enabled"),
    Signal(Meaning.OVER_CONTEXT, "llama.cpp, vLLM, SGLang, Ollama, LM Studio, OpenAI, Anthropic",
           "context_length_exceeded|exceed_context…|…context_window_exceeded",
           "exceed…context size|exceed…context length|exceed…context window|exceed…context limit"
           "|than…context length|than…context size|maximum context length|maximum model length"
           "|max_model_len|context…overflow|prompt is too long|prompt too long|input is too long",
           statuses=_LOCAL_REFUSALS),
    Signal(Meaning.OVER_CONTEXT, "Google, xAI, Groq, Together, Moonshot, DashScope, SGLang",
           phrases="context length|context size|context window|input token…exceed|input length"
           "|prompt length|prompt…too long|reduce the length|exceeded model token limit"
           "|too many tokens|+…max_new_tokens|max_tokens must be at least 1", statuses=(400, 422)),
    Signal(Meaning.BAD_IMAGE, "llama.cpp, Ollama, vLLM",
           phrases="failed to load image|image…unknown format|image format|decode image"
           "|identify image|unsupported…webp|support…image/", statuses=_LOCAL_REFUSALS),
    # Any other 400 is tried as PNG too. This row keeps these from reading as "no vision".
    Signal(Meaning.BAD_IMAGE, "OpenAI, Anthropic, Google", "…image_format|image_parse_error",
           "webp|gif|image type|mime type|media_type", statuses=(400, 415, 422)),
    Signal(Meaning.NO_VISION, "llama.cpp, vLLM, Ollama, LM Studio, OpenAI, Google, DeepSeek",
           phrases="mmproj|not a multimodal|not a multi-modal|not a vision|not multimodal"
           "|not support image|n't support image|that support image|not support vision"
           "|n't support vision|not support multimodal|not support multi-modal|vision is not"
           "|multimodal…not supported|multimodal…not enabled|vision add-on|images are not supp"
           "|image input…not supported|image input…not enabled|image_url is…support"
           "|variant `image_url`|required for image input|at most 0 image|only supports text"
           "|text-only model", statuses=_LOCAL_REFUSALS),
    Signal(Meaning.TOO_MANY_IMAGES, "vLLM, SGLang, Anthropic, gateways",
           phrases="at most…image|too many images|too much media|image count…exceed"
           "|images, exceed|only one image|only supports one image|number of images"),
    Signal(Meaning.TOO_LARGE, "Anthropic, OpenAI, DashScope", "…too_large",
           "image exceeds|max bytes per"),
    Signal(Meaning.NO_ACCESS, "Google, which answers a bad key with 400; vLLM", "model_not_found",
           "api key|api_key|api-key|apikey|unknown model|invalid model|model…not found"
           "|model…does not exist"),
    Signal(Meaning.NO_ACCESS, "any", statuses=(401, 403, 404)),
    Signal(Meaning.NO_SETTING, "any", phrases="top_k|best_of|verbosity", statuses=(400, 422)),
    Signal(Meaning.BAD_REQUEST, "any", statuses=(400, 415, 422)),
)
# fmt: on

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
    meaning = ErrorDetails(message=cause).meaning  # An earlier release's log has no advice.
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
    return fault_from(f"{kind}: {error}", ErrorDetails.of({"code": code, "error": body}).meaning)


def plain_message(error: Exception) -> str:
    """Why a model can't be built. Inspect's own messages have markup."""
    message = str(getattr(error, "message", error))
    if is_prerequisite_error(error):
        message = Text.from_markup(message).plain.removeprefix("ERROR: ")
    return brief(message, WITH_ADVICE)
