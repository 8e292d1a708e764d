"""A request as its server takes it: with every setting, room for the reply, and images it reads."""

from dataclasses import dataclass, field
from logging import getLogger
from weakref import WeakKeyDictionary

import pybase64
from inspect_ai.model import (
    ChatMessage,
    ChatMessageUser,
    ContentImage,
    GenerateConfig,
    Model,
    ModelAPI,
    get_model_info,
)

from eyechart.calls.faults import REMEDIES, Fault
from eyechart.calls.retrying import Retries
from eyechart.calls.signals import Meaning
from eyechart.errors import EyechartError
from eyechart.inspect_internals import (
    extra_body_fields,
    resolved_config,
    restore_own_body,
    speaks_chat_completions,
    uses_responses_api,
)
from eyechart.media.prepare import data_uri, encode, in_worker, upright
from eyechart.redaction import for_log, from_log, remember
from eyechart.store.settings import unsent

logger = getLogger(__name__)

MOST_TOKENS = 32_000
"""The limit on a reply where the provider's default is lower. It is Inspect's for Anthropic."""
RESENT = "eyechart_resent"
"""The key in an output's metadata that lists how images were changed for its server."""

# Compatible servers take these, and Inspect leaves them out.
_IN_BODY = {"top_k", "best_of", "verbosity"}
# One command often sets these for several vendors' models. `compare` leaves them out instead.
_CUSTOMARY = {"temperature", "top_p", "seed"}


@dataclass
class Server:
    """What a run has learnt of one model's server."""

    refused_formats: set[str] = field(default_factory=set)
    most_tokens: int | None = None
    retries: Retries = field(default_factory=Retries)


servers: WeakKeyDictionary[ModelAPI, Server] = WeakKeyDictionary()
"""A suite's slices share these. They are forgotten when the Inspect run ends."""


def check_settings(model: Model) -> None:
    """Raise if a setting would be dropped, and the run then reported as if it had been sent."""
    config, is_responses = model.config, uses_responses_api(model.api)
    lacking = unsent("responses" if is_responses else str(model)) - _CUSTOMARY
    names = [name for name in sorted(lacking) if getattr(config, name) is not None]
    if (fields := extra_body_fields(model.api)) is not None:
        names += [f"extra_body.{name}" for name in config.extra_body or {} if name not in fields]
    if names:
        other = " For a compatible server, name the model openai-api/SERVICE/NAME." * is_responses
        raise EyechartError(
            f"{model} can't be sent {', '.join(names)}. {REMEDIES[Meaning.NO_SETTING]}{other}"
        )


def warn_of_unsent_body(model: Model) -> None:
    names = ", ".join(sorted(model.config.model_dump(include=_IN_BODY, exclude_none=True)))
    if names and speaks_chat_completions(model.api):
        logger.warning(
            f"This run of {model} began under a release that never sent {names}, so it goes on "
            "without, and its answers are all of one kind. To have it sent, start a new run."
        )


def restored(model: Model, config: GenerateConfig) -> GenerateConfig:
    """`config` with the secrets that a log has left out of it."""
    try:
        restore_own_body(model.api)
        fields = {name: from_log(getattr(config, name)) for name in ("extra_body", "extra_headers")}
    except KeyError as error:
        raise EyechartError(
            f"The settings of {model} hold a secret, which logs don't keep. Put it in the "
            f"environment variable {error.args[0]}, and try again."
        ) from None
    return config.model_copy(update=fields)


class Sending:
    """One call, which gives way to what the server refuses. A refusal costs nothing."""

    def __init__(
        self,
        model: Model,
        messages: str | list[ChatMessage],
        config: GenerateConfig,
        sends_top_k: bool,
    ):
        self._in_body = _IN_BODY if sends_top_k else set()
        self.server = servers.setdefault(model.api, Server())
        self.changes: list[str] = []
        self._model, self._config = model, config
        self._messages: list[ChatMessage] = (
            [ChatMessageUser(content=messages)] if isinstance(messages, str) else messages
        )
        self._whole = resolved_config(model, config)
        self._refused = set(self.server.refused_formats)
        self._default = model.api.max_tokens_for_config(self._whole) or model.api.max_tokens() or 0
        is_low = self._whole.max_tokens is None and 0 < self._default < MOST_TOKENS
        self._tokens = self._most_tokens() if is_low else 0

    def _most_tokens(self) -> int:
        if self.server.most_tokens is None:
            info = get_model_info(self._model)
            known = (info.output_tokens, (info.context_length or 0) // 2) if info else ()
            self.server.most_tokens = min(filter(None, [MOST_TOKENS, *known]))
        return self.server.most_tokens

    def config(self) -> GenerateConfig:
        model, whole = self._model, restored(self._model, self._whole)
        remember(model.api.api_key)
        for_log([model.api.base_url, model.model_args, whole.extra_headers])  # It notes their keys.
        added = whole.model_dump(include=self._in_body, exclude_none=True)
        body = (added if speaks_chat_completions(model.api) else {}) | (whole.extra_body or {})
        tokens = self._tokens if self._tokens > self._default else None
        own = {"extra_body": body or None, "extra_headers": whole.extra_headers}
        return self._config.merge(GenerateConfig(max_tokens=tokens).model_copy(update=own))

    async def messages(self) -> list[ChatMessage]:
        if not self._refused & self._formats():
            return self._messages
        messages = [message.model_copy(deep=True) for message in self._messages]
        self.changes = []
        for number, image in enumerate(_images(messages), 1):
            if (format := _format(image)) in self._refused:
                image.image = await in_worker(_as_png, image.image)
                why = f"the server takes no {format.upper()}"
                self.changes.append(f"image {number}: sent losslessly as PNG: {why}")
        return messages

    def gives_way(self, fault: Fault) -> bool:
        """Whether there is a change with which the request may be taken."""
        # Servers word this in too many ways for any list, so an unexplained refusal counts.
        may_be_format = fault.meaning in (Meaning.BAD_IMAGE, Meaning.BAD_REQUEST)
        is_long = fault.meaning is Meaning.OVER_CONTEXT
        is_high = fault.request_refused and "token" in fault.cause.lower()
        if self._tokens > self._default and (is_long or is_high):
            self._tokens //= 2
            if not is_long:  # Room in the context differs from question to question.
                self.server.most_tokens = min(self._most_tokens(), self._tokens)
            return True
        if may_be_format and (unusual := self._formats() - {"png", "jpeg", *self._refused}):
            self._refused |= unusual
            return True
        return False

    def answered(self) -> None:
        self.server.refused_formats |= self._refused
        self.server.retries.answered()

    def _formats(self) -> set[str]:
        return set(map(_format, _images(self._messages))) - {""}


def _images(messages: list[ChatMessage]) -> list[ContentImage]:
    return [part for message in messages for part in message.content_list if part.type == "image"]


def _format(image: ContentImage) -> str:
    kind = image.image[:40].partition(";")[0]
    return kind.removeprefix("data:image/") if kind.startswith("data:image/") else ""


def _as_png(uri: str) -> str:
    return data_uri(encode(upright(pybase64.b64decode(uri.partition(",")[2])), "png"))
