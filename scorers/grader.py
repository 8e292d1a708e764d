"""Finding the judge, asking it, and trying it before any answer is paid for."""

import os
import sys
from copy import copy
from logging import getLogger

import anyio
from inspect_ai.model import GenerateConfig, Model, ModelConfig, ModelOutput, get_model, model_roles

from eyechart.calls.call import CallFailed, call
from eyechart.calls.faults import Fault, Scope
from eyechart.calls.health import Health
from eyechart.calls.jobs import connect
from eyechart.calls.replay import is_resuming
from eyechart.calls.replies import is_cut_off, reply_text, why_no_text
from eyechart.calls.roles import check_roles
from eyechart.calls.signals import Meaning
from eyechart.calls.watch import health_of
from eyechart.errors import EyechartError, brief
from eyechart.rules.verdicts import Verdict, read_verdict
from eyechart.scorers.judge_prompt import JudgePrompt
from eyechart.store.settings import JUDGE_TEMPERATURE

logger = getLogger(__name__)

DEFAULT_JUDGE = "gpt-oss-120b"
ATTEMPTS = 3
"""How often a judge is asked before its replies count as unreadable."""

_CONFIG = GenerateConfig(temperature=JUDGE_TEMPERATURE)
_HOW_TO_BIND = """\
Name one with --model-role, for example:
  --model-role grader=together/openai/gpt-oss-120b    (needs TOGETHER_API_KEY)
  --model-role grader=openrouter/openai/gpt-oss-120b  (needs OPENROUTER_API_KEY)
  --model-role grader=openai/gpt-6.1-terra            (needs OPENAI_API_KEY; another judge)
Or set OPENAI_BASE_URL and OPENAI_API_KEY to an endpoint that serves JUDGE_MODEL (gpt-oss-120b).
Or score by rule, with no judge: -T judge=match"""


def on_openai_endpoint(name: str) -> str:
    """Inspect's name for a model at OPENAI_BASE_URL. `openai/` would use the Responses API."""
    return f"openai-api/openai/{name}"


def default_roles(task: str = "perceptionbench") -> dict[str, Model] | None:
    """The default judge as the task's `grader` role, so that the log records it."""
    check_roles("grader")
    if has_grader():
        return None
    judge = _default_judge(memoize=False)
    # Typed at the prompt, nothing can bind the role later: stop now, before the download.
    if judge is None and _is_named_on_command_line(task):
        raise _no_judge()
    return {"grader": judge} if judge else None


def has_grader() -> bool:
    return "grader" in model_roles()


def grader() -> Model:
    """The judge. An unbound role would otherwise be the model under test."""
    if has_grader():
        return get_model(role="grader", config=_CONFIG)
    if judge := _default_judge():
        return get_model(role="grader", default=judge)
    raise _no_judge()


async def ask_judge(
    request: str,
    response: str,
    config: GenerateConfig,
    health: Health | None = None,
    judge: Model | None = None,
) -> tuple[Verdict, ModelOutput]:
    """The verdict on `response`. Raises `CallFailed` if the judge fails or can't be read."""
    judge = judge or grader()
    for _ in range(ATTEMPTS):
        output = await _call(judge, request, config, health)
        if verdict := read_verdict(reply_text(output), response):
            return verdict, output
        # Inspect's cache would give the same unreadable reply again.
        config = config.merge(GenerateConfig(cache=False))
    said = why_no_text(output) or f'it said "{brief(reply_text(output)[-80:])}"'
    advice = f" Raise its limit: {_with_max_tokens(judge)} N}}'." if is_cut_off(output) else ""
    cause = f"it gave no readable verdict in {ATTEMPTS} tries ({said}).{advice}"
    raise CallFailed(judge, Fault(cause, Scope.UNKNOWN))


async def _call(
    judge: Model, request: str, config: GenerateConfig, health: Health | None
) -> ModelOutput:
    """At the paper's temperature, unless the judge refuses one, as many reasoning models do."""
    known, is_ours = health_of(judge), judge.config.temperature == _CONFIG.temperature
    if not known.refuses_temperature:
        try:
            return await call(judge, request, config=config, health=health)
        except CallFailed as failure:
            if not (is_ours and failure.fault.meaning is Meaning.NO_TEMPERATURE):
                raise
            if known.served is not None and not known.refuses_temperature:
                logger.warning(f"The judge {judge} refuses a temperature, so it is sent none.")
            known.refuses_temperature = True
    judge = copy(judge)
    judge.config = judge.config.model_copy(update={"temperature": None})
    return await call(judge, request, config=config, health=health)


async def try_grader(prompt: JudgePrompt) -> None:
    """Raise unless the judge gives a readable verdict."""
    grader()  # It raises if there is none.
    if is_resuming():  # Its answers are paid for already, and the watch will notice a dead judge.
        return
    if failure := await judge_failure(prompt):
        raise EyechartError(f"Stopped before the first question: {failure}\n{_HOW_TO_BIND}")


async def judge_failure(prompt: JudgePrompt, judge: Model | None = None) -> CallFailed | None:
    """Why a judge can't be used, by one easy question. A rate limit will pass."""
    if judge:
        judge = get_model(role="grader", default=judge)  # A copy.
        judge.config = _CONFIG.merge(judge.config)
    failure = await _trial(prompt, Health(served=None) if judge else None, judge)
    return failure if failure and failure.fault.scope is not Scope.TEMPORARY else None


def tried_judge(model: ModelConfig | str, prompt: JudgePrompt) -> Model:
    """The judge for a job, once it has passed its trial."""
    if failure := anyio.run(judge_failure, prompt, connect(model)):
        raise EyechartError(f"Stopped before the first verdict: {failure}")
    return connect(model)  # The first one's client belongs to an event loop that has closed.


async def retry_grader(prompt: JudgePrompt) -> str | None:
    """Why a judge that has just failed on a question fails on an easy one too."""
    failure = await _trial(prompt, Health(served=None))
    return str(failure) if failure else None


async def _trial(
    prompt: JudgePrompt, health: Health | None, judge: Model | None = None
) -> CallFailed | None:
    question = prompt.fill("How many sides has a triangle?", "Three.", "3")
    try:
        await ask_judge(
            question, "Three.", GenerateConfig(max_retries=2, cache=False), health, judge
        )
    except CallFailed as failure:
        return failure
    return None


def _with_max_tokens(judge: Model) -> str:
    return f"--model-role 'grader={{model: {judge}, max_tokens:"


def _default_judge(memoize: bool = True) -> Model | None:
    if not (os.environ.get("OPENAI_BASE_URL") and os.environ.get("OPENAI_API_KEY")):
        return None
    name = os.environ.get("JUDGE_MODEL", "").strip()
    if not name and _model_under_test().endswith(DEFAULT_JUDGE):
        return None
    return get_model(on_openai_endpoint(name or DEFAULT_JUDGE), config=_CONFIG, memoize=memoize)


def _model_under_test() -> str:
    try:
        return get_model().name
    except ValueError:  # The task is being built outside an eval.
        return ""


def _is_named_on_command_line(task: str) -> bool:
    names = (f"{task}.py", f"eyechart/{task}")
    return sys.argv[1:2] in (["eval"], ["eval-set"]) and any(
        arg.endswith(names) for arg in sys.argv
    )


def _no_judge() -> EyechartError:
    return EyechartError(f"This run needs a judge, and none is set.\n{_HOW_TO_BIND}")
