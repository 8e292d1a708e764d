"""Everything that leans on what Inspect does not document.

tests/test_inspect_internals.py pins each assumption, so that an upgrade which breaks one says so.
"""

import functools
import glob
import os
import sqlite3
import sys
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from importlib import import_module
from math import isqrt
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

import psutil
from inspect_ai import Task, eval_retry
from inspect_ai.event import ModelEvent, StateEvent
from inspect_ai.log import (
    EvalLog,
    EvalSample,
    EvalSampleSummary,
    condense_sample,
    read_eval_log_sample_summaries,
    transcript,
)
from inspect_ai.model import (
    ChatMessage,
    Content,
    ContentImage,
    ContentText,
    GenerateConfig,
    Model,
    ModelAPI,
    ModelCall,
    ModelOutput,
    RetryDecision,
    model_roles,
)
from inspect_ai.solver import TaskState
from tenacity import RetryError

from eyechart.redaction import for_log, from_log

P = ParamSpec("P")
T = TypeVar("T")
_LOADER = "inspect_ai._eval.loader"
_NO_PROCESS = 2**31 - 1
IMPORTED_LATE = ("inspect_ai.agent._acp.server", "inspect_ai.model._providers.anthropic")

# What Inspect puts in place of a reply that has no candidates.
NO_CONTENT = "(no content)"

Previews = dict[str, tuple[str, str]]
"""A preview and its caption, by the original's data URI."""
Attempted = tuple[ModelOutput | Exception, ModelCall | None]
"""How one request ended, and the request and response as they travelled."""


@dataclass(frozen=True)
class Review:
    """A say in each attempt of a call, inside Inspect's own retries, cache and log."""

    before: Callable[[], None]
    """Runs once the call has a connection. Raises to keep the request from being sent."""
    after: Callable[[ModelOutput | Exception, ModelCall | None], ModelOutput | Exception]
    retry: Callable[[Exception], RetryDecision | None]
    """None leaves the decision to the provider."""
    retrying: Callable[[Exception], None] = lambda error: None
    """Hears of each error that is to be retried."""
    may_pass: Callable[[int, str], bool] = lambda status, body: True
    """Whether the provider's SDK, which retries on its own inside an attempt, may do so."""


_review: ContextVar[Review | None] = ContextVar("eyechart_review", default=None)


@contextmanager
def reviewed(api: ModelAPI, review: Review) -> Iterator[None]:
    """Put the calls made inside to `review`. Other users of `api` see no change.

    A `ModelOutput` has lost the vendor's finish reason, and the log may drop the raw response, so
    the only place to read them is between the provider and Inspect's retry loop.
    """
    send, should_retry = type(api).generate, type(api).should_retry

    async def generate(**request: Any) -> ModelOutput | Attempted:
        if not (own := _review.get()):
            return await send(api, **request)
        own.before()
        return await _attempt(send(api, **request), own)

    def retry(error: Exception) -> bool | RetryDecision:
        decision = own.retry(error) if (own := _review.get()) else None
        final = should_retry(api, error) if decision is None else decision
        if own and final:
            own.retrying(error)
        return final

    http = getattr(getattr(api, "client", None), "_client", None)
    hooks = getattr(http, "event_hooks", {}).get("response", [])
    if _review_response not in hooks:
        hooks.append(_review_response)
    token = _review.set(review)
    try:
        with _overriding(api, generate=generate, should_retry=retry):
            yield
    finally:
        _review.reset(token)


async def _review_response(response: Any) -> None:
    """OpenAI's and Anthropic's SDKs retry these statuses, unless a header tells them not to."""
    status = response.status_code
    if (own := _review.get()) and (status in (408, 409, 429) or status >= 500):
        await response.aread()
        if not own.may_pass(status, response.text):
            response.headers["x-should-retry"] = "false"


async def _attempt(sending: Awaitable[ModelOutput | Attempted], review: Review) -> Attempted:
    try:
        sent = await sending
    except Exception as error:
        raw = _raw_call(error)
        if (result := review.after(error, raw)) is error:
            raise
        return result, raw
    result, raw = sent if isinstance(sent, tuple) else (sent, None)
    return review.after(result, raw), raw


def _raw_call(error: Exception) -> ModelCall | None:
    """A provider that trips over a response has it among its local variables."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][1:]
    values = (value for frame in frames for value in frame.f_locals.values())
    return next((value for value in values if isinstance(value, ModelCall)), None)


@contextmanager
def without_sdk_retries(api: ModelAPI, timeout: float | None = None) -> Iterator[None]:
    """OpenAI's and Anthropic's SDKs sleep on a 429 inside an attempt, and so on its clock.

    The model argument `max_retries=0` would stop that, but a task is handed models already built.
    """
    client = getattr(api, "client", None)
    with ExitStack() as stack:
        if isinstance(getattr(client, "max_retries", None), int):
            longer = {"timeout": timeout} if timeout else {}
            stack.enter_context(_overriding(client, max_retries=0, **longer))
        yield


_users: Counter[tuple[int, str]] = Counter()
_originals: dict[tuple[int, str], dict[str, object]] = {}


@contextmanager
def _overriding(target: object, **values: object) -> Iterator[None]:
    """Set attributes until the last of any overlapping calls has ended."""
    own = vars(target)
    for name, value in values.items():
        _originals.setdefault((id(target), name), {name: own[name]} if name in own else {})
        _users[id(target), name] += 1
        own[name] = value
    try:
        yield
    finally:
        for name in values:
            _users[key := (id(target), name)] -= 1
            if not _users[key]:
                del _users[key], own[name]
                own.update(_originals.pop(key))


def resolved_config(model: Model, config: GenerateConfig) -> GenerateConfig:
    """What a call with `config` is made with, given the model's own settings and the run's."""
    return model._resolve_config(config)


def speaks_chat_completions(api: ModelAPI) -> bool:
    """If so, all of `extra_body` is sent, and of the other settings only those that OpenAI has."""
    names = {parent.__name__ for parent in type(api).__mro__}
    return bool(names & {"OpenAICompatibleAPI", "OpenAIAPI"}) and not uses_responses_api(api)


def extra_body_fields(api: ModelAPI) -> list[str] | None:
    """The only fields of `extra_body` that the provider sends. None if it has no such list."""
    name = type(api).__name__
    if name == "AnthropicAPI":
        fields = import_module(type(api).__module__).anthropic_extra_body_fields()
        return [*fields, "context_management"]
    if name in ("OpenAIAPI", "OpenAICompatibleAPI") and uses_responses_api(api):
        fields = import_module("inspect_ai.model._openai_responses").responses_extra_body_fields()
        return [*fields, "background", "reasoning"]
    return [] if name == "GoogleGenAIAPI" else None


def restore_own_body(api: ModelAPI) -> None:
    """Anthropic's provider takes `extra_body` as a model argument, which may be from a log."""
    if body := vars(api).get("extra_body"):
        vars(api)["extra_body"] = from_log(body)


def fields_for_log(given: Any) -> Any:
    names = [name for name in ("extra_body", "extra_headers", "metadata") if name in given]
    return given | {name: for_log(given[name], name) for name in names} if names else given


def config_for_log(config: GenerateConfig) -> GenerateConfig:
    has_any = config.extra_body or config.extra_headers
    return config.model_copy(update=fields_for_log(vars(config))) if has_any else config


@functools.cache
def hide_secrets_in_logs() -> None:
    """Inspect redacts no `extra_body`, and writes a log's header before a task has any say.

    This lasts as long as the process, since `eval-set` matches tasks to logs by what is logged.
    """

    def extend(module: str, name: str, more: Callable[[Any], Any]) -> None:
        names = vars(import_module(f"inspect_ai.{module}"))
        own = names[name]
        names[name] = lambda *args, **kwargs: more(own(*args, **kwargs))

    extend("_eval.evalset", "generate_config_for_log", config_for_log)
    extend("model._generate_config", "generate_config_for_log", config_for_log)
    extend("model._model_config", "redact_credentials", fields_for_log)
    extend("model._model_call", "_redact_request_headers", fields_for_log)


def show_on_screen(warning: str) -> None:
    """Inspect's full-screen display puts what is logged in a tab that nobody is looking at."""
    textual = sys.modules.get("textual._context")
    if app := textual and textual.active_app.get(None):
        app.notify(warning, severity="warning", timeout=30, markup=False)


def with_own_connections(model: Model, name: str) -> Model:
    """Inspect pools connections by key and model name, so two checkpoints would share a limit."""
    key = f"{model.api.connection_key()}:{name}"
    vars(model.api)["connection_key"] = lambda: key
    return model


def import_ahead() -> None:
    """What a run imports once it is under way. Forked workers would each spend seconds on it."""
    for name in IMPORTED_LATE:
        with suppress(ImportError):
            import_module(name)


def is_attempt_timeout(error: RetryError) -> bool:
    return type(error.last_attempt.exception()).__name__ == "AttemptTimeoutError"


def is_prerequisite_error(error: Exception) -> bool:
    """Inspect's error for an unset key or a missing package. Its message has Rich's markup."""
    return type(error).__name__ == "PrerequisiteError"


def provider_error(error: BaseException) -> BaseException:
    """The provider's own error. Inspect's wrapper around it quotes the whole request."""
    if isinstance(error, RetryError):
        error = error.last_attempt.exception() or error
    return error.__cause__ or error if hasattr(error, "provider_message") else error


@contextmanager
def buffer_following(log: str) -> Iterator[None]:
    """Let Inspect recover a killed run whose folder has moved, or whose process nobody reaped.

    It files a run's buffer under a hash of the log's folder, the log's name, which is unique, and
    the process's id. The original stays, in case the folder moves again.
    """
    here, found = _buffers(log)
    if not found or any(here / _as_recoverable(file) == file for file in found):
        yield
        return
    here.mkdir(exist_ok=True)
    copy = here / _as_recoverable(found[0])
    try:
        with closing(sqlite3.connect(found[0])) as old, closing(sqlite3.connect(copy)) as new:
            old.backup(new)
        yield
    finally:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{copy}{suffix}").unlink(missing_ok=True)


def _as_recoverable(buffer: Path) -> str:
    """Inspect takes a zombie for a live run, and a container may have nothing that reaps one."""
    name, process, suffix = buffer.name.rsplit(".", 2)
    with suppress(psutil.Error):
        if psutil.Process(int(process)).status() == psutil.STATUS_ZOMBIE:
            return f"{name}.{_NO_PROCESS}.{suffix}"
    return buffer.name


def has_buffer(log: str) -> bool:
    """Whether this machine, or with `--log-shared` the log's folder, has a killed run's buffer."""
    from inspect_ai.log._recorders.buffer.filestore import SampleBufferFilestore

    return bool(_buffers(log)[1] or SampleBufferFilestore(log, create=False).read_manifest())


def _buffers(log: str) -> tuple[Path, list[Path]]:
    """The folder in which Inspect looks for the log's buffer, and its buffers in any folder."""
    from inspect_ai._util.file import filesystem
    from inspect_ai.log._recorders.buffer.database import location_dir_and_file, resolve_db_dir

    folder, name = location_dir_and_file(filesystem(log).path_as_uri(log))
    return resolve_db_dir() / folder, list(resolve_db_dir().glob(f"*/{glob.escape(name)}.*.db"))


def write_long_log(log: EvalLog, location: str) -> None:
    """As `write_eval_log` of an `.eval` file, whose time grows with the square of the samples."""
    from inspect_ai._util._async import run_coroutine
    from inspect_ai.log._recorders.eval import EvalRecorder

    async def write() -> None:
        recorder = EvalRecorder(os.path.dirname(location))
        await recorder.log_init(log.eval, location, clean=True)
        await recorder.log_start(log.eval, log.plan)
        # Each sample is compared with all that wait, and each batch with all that are written.
        batch = isqrt(len(log.samples or []))
        for count, sample in enumerate(log.samples or [], 1):
            await recorder.log_sample(
                log.eval, condense_sample(sample) if sample.events else sample
            )
            if count % batch == 0:
                await recorder.write_buffered_samples(log.eval)
        results = log.stats, log.results, log.reductions
        await recorder.log_finish(log.eval, log.status, *results, total_samples=log.total_samples)

    run_coroutine(write())


def read_summaries(location: str) -> list[EvalSampleSummary]:
    """An `.eval` file's were shortened when it was written. Doing that again is most of a read."""
    shortening = ("thin_input", "thin_target", "thin_metadata", "thin_text")
    skipped = dict.fromkeys(shortening * location.endswith(".eval"), lambda value: value)
    with _overriding(import_module("inspect_ai.log._log"), **skipped):
        return read_eval_log_sample_summaries(location)


def is_still_running(refusal: Exception) -> bool:
    """Whether `RecoveryNotAvailable` means that the run's process is alive."""
    return "still running" in str(refusal)


class TaskFileBuild(NamedTuple):
    launch_folder: Path
    arguments: Mapping[str, object]
    """Those given with `-T`."""


def task_file_being_built() -> TaskFileBuild | None:
    """Inspect builds a task file from that file's folder. Only its loader knows the user's."""
    for frame, _ in traceback.walk_stack(None):
        code = frame.f_code
        if (frame.f_globals.get("__name__"), code.co_name) == (_LOADER, "create_tasks"):
            return TaskFileBuild(frame.f_locals["root_dir"], frame.f_locals["task_args"])
    return None


def is_built_for_a_run() -> bool:
    """Whether `eval` is building this very task, so that nothing can bind a role later."""
    callers = [
        frame.f_code.co_name
        for frame, _ in traceback.walk_stack(None)
        if frame.f_globals.get("__name__", "").startswith("inspect_ai._eval.")
    ]
    return "eval_resolve_tasks" in callers and callers.count("construct") == 1


class LateJudgeTask(Task):
    """A task that Python builds before `eval` is called can't yet see the `grader` role.

    Inspect reads how a task marks only once the roles are bound, so that can depend on the judge.
    """

    _judged: Callable[[], Task] | None = None

    def if_judge_is_named(self, build: Callable[[], Task]) -> None:
        """Mark as the task from `build` does, unless the user has replaced the scorer."""
        self._own_scorer = self.scorer
        self._judged = functools.cache(build)

    def __getattribute__(self, name: str) -> Any:
        own = super().__getattribute__(name)
        if name not in ("scorer", "early_stopping", "viewer", "metadata") or not self._judged:
            return own
        is_named = "grader" in model_roles() or "grader" in (self.model_roles or {})
        if not is_named or vars(self)["scorer"] is not self._own_scorer:
            return own
        judged = getattr(self._judged(), name)
        return (own or {}) | judged if name == "metadata" else judged


def load_task(file: str | None, name: str, arguments: dict[str, Any]) -> Task | None:
    """The task as `eval_retry` will build it. None unless there is just one such task."""
    from inspect_ai._eval.loader import load_tasks
    from inspect_ai._util.registry import registry_lookup

    if not file and not registry_lookup("task", name):
        return None
    found = load_tasks(["@".join(filter(None, [file, name]))], arguments)
    return found[0] if len(found) == 1 else None


def task_arguments(task: object) -> dict[str, Any]:
    """Those that its `@task` function was given."""
    from inspect_ai._util.registry import registry_params

    return registry_params(task)


def retry_keeping(log: EvalLog, samples: list[EvalSample], **options: Any) -> EvalLog:
    """Run `log`'s task again. Inspect keeps the samples of a failed log, and runs the rest."""
    log.samples, log.status = samples, "error"
    try:
        return eval_retry(log, **options)[0]
    except IndexError:  # After Ctrl-C, Inspect takes the first of no logs.
        raise KeyboardInterrupt from None


def outside_any_package(factory: Callable[P, T]) -> Callable[P, T]:
    """A copy that Inspect registers under its bare name. It takes a prefix from the module."""

    @functools.wraps(factory)
    def alias(*args: P.args, **kwargs: P.kwargs) -> T:
        return factory(*args, **kwargs)

    alias.__module__ = "builtins"
    return alias


def uses_responses_api(api: ModelAPI) -> bool:
    return bool(getattr(api, "responses_api", False))


def images_logged(state: TaskState) -> set[str]:
    """The data URIs in a sample's messages and calls."""
    calls = [event for event in transcript().events if isinstance(event, ModelEvent)]
    messages = [*state.messages, *(message for call in calls for message in call.input)]
    parts = (part for message in messages for part in message.content_list)
    return {part.image for part in parts if part.type == "image" and part.image[:5] == "data:"}


def replace_logged_images(state: TaskState, previews: Previews) -> None:
    """Inspect has no hook for what is logged, but writes a sample's events only when it ends."""
    state.messages = [_in_message(message, previews) for message in state.messages]
    raw = transcript().attachments  # Of the raw requests, from which some providers omit no image.
    raw |= {key: previews[text][1] for key, text in raw.items() if text in previews}
    for event in transcript().events:
        if isinstance(event, ModelEvent):
            event.input = [_in_message(message, previews) for message in event.input]
        elif isinstance(event, StateEvent):
            for change in event.changes:
                change.value = _in_json(change.value, previews)
                change.replaced = _in_json(change.replaced, previews)
        elif event.event == "tool" and isinstance(event.result, list):
            event.result = _in_content(event.result, previews)


def _in_message(message: ChatMessage, previews: Previews) -> ChatMessage:
    if isinstance(message.content, str):
        return message
    return message.model_copy(update={"content": _in_content(message.content, previews)})


def _in_content(parts: list[Any], previews: Previews) -> list[Any]:
    replaced: list[Content] = []
    for part in parts:
        if isinstance(part, ContentImage) and part.image in previews:
            preview, caption = previews[part.image]
            replaced += [part.model_copy(update={"image": preview}), ContentText(text=caption)]
        else:
            replaced.append(part)
    return replaced


def _in_json(value: Any, previews: Previews) -> Any:
    if isinstance(value, dict):
        return {key: _in_json(item, previews) for key, item in value.items()}
    if not isinstance(value, list):
        return previews[value][0] if isinstance(value, str) and value in previews else value
    items = []
    for item in value:
        items.append(_in_json(item, previews))
        if isinstance(item, dict) and item.get("type") == "image" and item["image"] in previews:
            items.append({"type": "text", "text": previews[item["image"]][1]})
    return items
