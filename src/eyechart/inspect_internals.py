"""Everything that leans on what Inspect does not document.

Users will install newer Inspects than we tested. So each thing here is `essential`, and stops a run
before its first call if its assumption fails, or a nicety, which then does nothing. None is touched
at import. tests/test_inspect_internals.py pins each assumption, and breaks each.
"""

import functools
import glob
import os
import sqlite3
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from inspect import signature
from math import isqrt
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, cast
from unittest.mock import patch

import psutil
from inspect_ai import Task, eval_retry
from inspect_ai import log as inspect_log
from inspect_ai.log import EvalLog, EvalSample, EvalSampleSummary, write_eval_log
from inspect_ai.model import GenerateConfig, ModelAPI, ModelCall, ModelConfig, model_roles

from eyechart.errors import EyechartError, essential
from eyechart.options import setting
from eyechart.redaction import fields_for_log

F = TypeVar("F", bound=Callable[..., Any])
_NO_PROCESS = 2**31 - 1


def _private(name: str) -> Any:
    module, _, attribute = f"inspect_ai.{name}".rpartition(".")
    return getattr(import_module(module), attribute)


def prepare_inspect() -> None:
    """Raise unless a run's logs will hold no secret, and each of its responses will be checked."""
    _patch_what_is_logged()
    _skip_needless_work()
    if _loading.get():  # A command of ours may only read with this task. It checks if it runs it.
        return
    body = {"extra_body": {"password": "<a password to try the logs with>"}}
    with essential("keep keys out of logs"):
        config = GenerateConfig.model_validate(body)
        logged = [
            ModelConfig(model="", config=config).model_dump(),
            _private("model._model_config.model_args_for_log")(body),
            _private("_eval.evalset.generate_config_for_log")(config),
            ModelCall.create(body, None).request,
        ]
        if "to try the logs" in str(logged):
            raise ValueError("it would log `extra_body` whole")
    with essential("check a provider's responses"):
        signature(ModelAPI.generate).bind(None, input=[], tools=[], tool_choice=None, config=None)
        signature(ModelAPI.should_retry).bind(None, Exception())
        signature(ModelAPI.max_tokens_for_config).bind(None, config)


def _skip_needless_work() -> None:
    class IfInUse:
        def __bool__(self) -> bool:
            return "inspect_ai.model._providers.anthropic" in sys.modules

    with suppress(ImportError):
        # Starting twelve threads for each sample takes longer than compressing it.
        vars(import_module("inspect_ai._util.zipfile"))["_ZSTD_THREADS"] = 0
        # The first sample would import Anthropic's SDK, whatever the model.
        vars(import_module("inspect_ai.model._assistant_internal"))["_HAS_ANTHROPIC"] = IfInUse()


def config_for_log(config: GenerateConfig) -> GenerateConfig:
    has_any = config.extra_body or config.extra_headers
    return config.model_copy(update=fields_for_log(vars(config))) if has_any else config


@functools.cache
def _patch_what_is_logged() -> None:
    """Inspect redacts no `extra_body`.

    This lasts as long as the process, since `eval-set` matches tasks to logs by what is logged.
    """

    def extend(module: str, name: str, more: Callable[[Any], Any]) -> None:
        with suppress(ImportError, KeyError):  # `prepare_inspect` tries the result.
            names = vars(import_module(f"inspect_ai.{module}"))
            own = names[name]
            names[name] = lambda *args, **kwargs: more(own(*args, **kwargs))

    extend("_eval.evalset", "generate_config_for_log", config_for_log)
    extend("model._generate_config", "generate_config_for_log", config_for_log)
    extend("model._model_config", "redact_credentials", fields_for_log)
    extend("model._model_call", "_redact_request_headers", fields_for_log)
    # The first release logged the game's line-up as "Table". Unmatched, it would be paid again.
    old, new = ("table", "Table"), {"table": "Lineup"}
    extend("_eval.evalset", "redact_model_dicts", lambda d: d | new if old in d.items() else d)


def uses_responses_api(api: ModelAPI) -> bool:
    """Unlike `openai_protocol` it never stops a run, since every run with an image asks it."""
    return bool(getattr(api, "responses_api", False))


@essential("tell which settings a provider sends")
def openai_protocol(api: ModelAPI) -> Literal["chat", "responses"] | None:
    """With "chat", all of `extra_body` is sent, and of the other settings only OpenAI's."""
    own = _private("model._providers.openai.OpenAIAPI")
    compatible = _private("model._providers.openai_compatible.OpenAICompatibleAPI")
    if not isinstance(api, own | compatible):
        return None
    return "responses" if vars(api)["responses_api"] else "chat"


@essential("tell which settings a provider sends")
def extra_body_fields(protocol: str) -> list[str] | None:
    """The only fields of `extra_body` that are sent. None if there is no such list."""
    if protocol == "anthropic":
        fields = _private("model._providers.anthropic.anthropic_extra_body_fields")()
        return [*fields, "context_management"]
    return None


def raw_call(error: Exception) -> ModelCall | None:
    """A provider that trips over a response has it among its local variables."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][1:]
    values = (value for frame in frames for value in frame.f_locals.values())
    return next((value for value in values if isinstance(value, ModelCall)), None)


def _sdk_client(api: ModelAPI) -> Any:
    """OpenAI's or Anthropic's, whatever the provider calls it."""
    return next((each for each in vars(api).values() if hasattr(each, "with_raw_response")), None)


def show_responses_to(hook: Callable[[Any], Awaitable[None]], api: ModelAPI) -> None:
    """Each HTTP response, before the provider's SDK decides to retry it."""
    with suppress(Exception):
        if hook not in (hooks := _sdk_client(api)._client.event_hooks["response"]):
            hooks.append(hook)


_sdk_settings: dict[int, list[tuple[object, object]]] = {}
"""By client, what each of its calls in flight found. The first found the client's own."""


@contextmanager
def without_sdk_retries(api: ModelAPI, timeout: float | None = None) -> Iterator[None]:
    """OpenAI's and Anthropic's SDKs sleep on a 429 inside an attempt, and so on its clock.

    The model argument `max_retries=0` would stop that, but a task is handed models already built.
    """
    if not hasattr(client := _sdk_client(api), "max_retries"):
        yield
        return
    (found := _sdk_settings.setdefault(id(client), [])).append((client.max_retries, client.timeout))
    client.max_retries, client.timeout = 0, timeout or client.timeout
    try:
        yield
    finally:
        own = found.pop()
        if not found:
            client.max_retries, client.timeout = own


def show_on_screen(warning: str) -> None:
    """Inspect's full-screen display puts what is logged in a tab that nobody is looking at."""
    with suppress(Exception):
        app = sys.modules["textual._context"].active_app.get()
        app.notify(warning, severity="warning", timeout=30, markup=False)


def is_prerequisite_error(error: Exception) -> bool:
    """Inspect's error for an unset key or a missing package. Its message has Rich's markup."""
    return type(error).__name__ == "PrerequisiteError"


@essential("find the last calls of a killed run")
def _buffers(log: str) -> tuple[Path, dict[Path, int]]:
    """Where Inspect looks for the log's buffer; and its buffers anywhere, with their processes.

    It files one under a hash of the log's folder, the log's name, which is unique, and a pid.
    """
    root = _private("log._recorders.buffer.database.resolve_db_dir")()
    uri = _private("_util.file.filesystem")(log).path_as_uri(log)
    folder, name = _private("log._recorders.buffer.database.location_dir_and_file")(uri)
    found = root.glob(f"*/{glob.escape(name)}.*.db")
    return root / folder, {file: int(file.suffixes[-2][1:]) for file in found}


@essential("find the last calls of a killed run")
def has_buffer(log: str) -> bool:
    """Whether this machine, or with `--log-shared` the log's folder, has a killed run's buffer."""
    if _buffers(log)[1]:
        return True
    shared = _private("log._recorders.buffer.filestore.SampleBufferFilestore")(log, create=False)
    return bool(shared.read_manifest())


def is_running(log: str) -> bool:
    """Inspect takes a zombie for a live run, and a container may have nothing that reaps one."""
    with suppress(EyechartError):  # Whatever resumes a run asks `has_buffer` first.
        for pid in _buffers(log)[1].values():
            with suppress(psutil.Error):
                if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    return True
    return False


@contextmanager
def buffer_following(log: str) -> Iterator[None]:
    """Let Inspect recover a killed run whose folder has moved, or whose process nobody reaped.

    It gets a copy of the buffer. The original stays, in case the folder moves again.
    """
    found: dict[Path, int] = {}
    with suppress(EyechartError):
        here, found = _buffers(log)
    in_place = (file.parent == here and not psutil.pid_exists(pid) for file, pid in found.items())
    if not found or any(in_place) or is_running(log):
        yield
        return
    here.mkdir(exist_ok=True)
    original = next(iter(found))
    copy = here / f"{original.name.rsplit('.', 2)[0]}.{_NO_PROCESS}.db"
    try:
        with closing(sqlite3.connect(original)) as old, closing(sqlite3.connect(copy)) as new:
            old.backup(new)
        yield
    finally:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{copy}{suffix}").unlink(missing_ok=True)


def write_long_log(log: EvalLog, location: str) -> None:
    """As `write_eval_log` of an `.eval` file, whose time grows with the square of the samples."""

    async def write_in_batches() -> None:
        recorder = _private("log._recorders.eval.EvalRecorder")(os.path.dirname(location))
        await recorder.log_init(log.eval, location, clean=True)
        await recorder.log_start(log.eval, log.plan)
        # Each sample is compared with all that wait, and each batch with all that are written.
        batch = isqrt(len(log.samples or []))
        for count, sample in enumerate(log.samples or [], 1):
            condensed = inspect_log.condense_sample(sample) if sample.events else sample
            await recorder.log_sample(log.eval, condensed)
            if count % batch == 0:
                await recorder.write_buffered_samples(log.eval)
        results = {"stats": log.stats, "results": log.results, "reductions": log.reductions}
        await recorder.log_finish(log.eval, log.status, **results, total_samples=log.total_samples)

    try:
        _private("_util._async.run_coroutine")(write_in_batches())
    except Exception:
        write_eval_log(log, location)


def read_summaries(location: str) -> list[EvalSampleSummary]:
    """An `.eval` file's are stored short. Shortening them again can double a report's time."""
    with ExitStack() as patches:
        for part in ("input", "target", "metadata", "text") if location.endswith(".eval") else ():
            with suppress(Exception):
                name = f"inspect_ai.log._log.thin_{part}"
                patches.enter_context(patch(name, lambda value, *_, **__: value))
        return inspect_log.read_eval_log_sample_summaries(location)


class TaskFileBuild(NamedTuple):
    launch_folder: Path
    arguments: Mapping[str, object]
    """Those given with `-T`."""


_loading: ContextVar[TaskFileBuild | None] = ContextVar("eyechart_loading", default=None)


def _inspect_callers() -> list[Any]:
    frames = (frame for frame, _ in traceback.walk_stack(None))
    return [f for f in frames if f.f_globals.get("__name__", "").startswith("inspect_ai._eval")]


@essential("tell where a relative path starts")
def task_file_being_built() -> TaskFileBuild | None:
    """Inspect builds a task file from that file's folder. Only its loader knows the user's."""
    for frame in [] if _loading.get() else _inspect_callers():
        if frame.f_code is _private("_eval.loader.create_tasks").__code__:
            return TaskFileBuild(frame.f_locals["root_dir"], frame.f_locals["task_args"])
    return _loading.get()


def is_built_for_a_run() -> bool:
    """Whether `eval` is building this very task, so that nothing can bind a role later."""
    callers = [frame.f_code.co_name for frame in _inspect_callers()]
    return "eval_resolve_tasks" in callers and callers.count("construct") == 1


def may_be_renamed() -> bool:
    """Not in an eval set, which knows its earlier logs by their task's name."""
    return is_built_for_a_run() and not any("retry_wait" in f.f_locals for f in _inspect_callers())


def running_log() -> str | None:
    """Where the log of the sample that is running will be."""
    with suppress(Exception):
        return str(_private("log._samples.sample_active")().log_location)
    return None


def samples_needed() -> int | None:
    """How many of its first samples a run will ask, if Inspect is building its task. None for all.

    A retry pays again for every sample unless the dataset has the size that its log gives, so an
    eval set, which meets its logs only later, always gets them all.
    """
    frames = [frame.f_locals for frame in _inspect_callers()]
    with suppress(Exception):
        if retried := next((each for each in frames if "previous_task" in each), None):
            return int(retried["previous_task"].log.eval.dataset.samples)
        given = next(each for each in frames if "limit" in each)
        is_in_order = str(given["sample_shuffle"]) in ("None", "False")  # 0 is a seed.
        if is_built_for_a_run() and is_in_order and not any("retry_wait" in f for f in frames):
            return int(limit[-1] if isinstance(limit := given["limit"], tuple | list) else limit)
    return None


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
        if not is_named or super().__getattribute__("scorer") is not self._own_scorer:
            return own
        judged = getattr(self._judged(), name)
        return (own or {}) | judged if name == "metadata" else judged


def load_task(file: str | None, name: str, arguments: dict[str, Any]) -> Task | None:
    """The task as `eval_retry` will build it. None unless there is just one such task."""
    with essential("build a task"):
        signature(load := _private("_eval.loader.load_tasks")).bind([name], arguments)
        if not file and not _private("_util.registry.registry_lookup")("task", name):
            return None
    with setting(_loading, TaskFileBuild(Path.cwd(), arguments)):
        found: list[Task] = load(["@".join(filter(None, [file, name]))], arguments)
    return found[0] if len(found) == 1 else None


def task_arguments(task: object) -> dict[str, Any]:
    """Those that its `@task` function, or a scorer's `@scorer` function, was given."""
    with essential("read a task's arguments"):
        signature(read := _private("_util.registry.registry_params")).bind(task)
    return dict(read(task))


def retry_keeping(log: EvalLog, samples: list[EvalSample], **options: Any) -> EvalLog:
    """Run `log`'s task again. Inspect keeps the samples of a failed log, and runs the rest."""
    log.samples, log.status = samples, "error"
    try:
        return eval_retry(log, **options)[0]
    except IndexError:  # After Ctrl-C, Inspect takes the first of no logs.
        raise KeyboardInterrupt from None


def outside_any_package(factory: F) -> F:
    """A copy that Inspect registers under its bare name. It takes a prefix from the module."""
    alias = functools.wraps(factory)(lambda *args, **kwargs: factory(*args, **kwargs))
    alias.__module__ = "builtins"
    return cast(F, alias)
