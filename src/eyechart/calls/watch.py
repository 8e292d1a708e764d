"""Checking a run at its start, stopping it if its calls would be wasted, and summing it up.

It stops through Inspect's early-stopping interface, because an error raised by a sample would
cancel calls that are paid for, or under `--no-fail-on-error` drop out of the denominator.
"""

import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache

import anyio
from inspect_ai.dataset import Sample
from inspect_ai.hooks import Hooks, RunEnd, TaskEnd, hooks
from inspect_ai.log import EvalLog, EvalSpec
from inspect_ai.model import Model, get_model, model_roles
from inspect_ai.scorer import SampleScore
from inspect_ai.util import EarlyStop
from pydantic import JsonValue

from eyechart.calls import models
from eyechart.calls.display import Closing, print_notices
from eyechart.calls.faults import Scope
from eyechart.calls.health import RunHealth, current_run, endpoints, running
from eyechart.calls.resume import History, Paid, failed_before, is_resuming, paid_for
from eyechart.errors import EyechartError, logger
from eyechart.inspect_internals import prepare_inspect
from eyechart.store.marks import Outcome, outcome_of
from eyechart.store.record import SEASON_LOG, SUITE_LOG, RunRecord

_NO_SAMPLES = (
    "--no-log-samples would throw away every answer that is paid for, and reports read the "
    "samples. Leave it out. For a small log, use --no-log-images."
)
_OTHER_METHOD = (
    "The run that is retried had other data, another prompt or another marking than this task has "
    "now. `eyechart complete LOG` never mixes the two."
)
# A judge that passes its trial is still given up after this many questions in a row.
_UNJUDGED = 3

_watched: dict[str, tuple[RunHealth, Closing | None]] = {}
"""What the end of each running task needs to know, and its log doesn't say, by its `eval_id`."""


@dataclass(eq=False)
class Watch:
    """Runs `checks` before the first sample, then stops the run if a model stops answering."""

    checks: Sequence[Callable[[], Awaitable[None]]]
    trial: Callable[[], Awaitable[str | None]] | None = None
    """Asks the judge an easy question, and returns why it failed. After the judge fails on a
    question, no new answer is bought until it passes this."""
    closing: Closing | None = None
    keeps: Callable[[], Paid] | None = None
    """Makes what gathers the task's earlier results, if they are not just answers."""
    record: RunRecord | None = None
    """The task's own. Under `inspect eval-retry`, the run has the earlier log's."""
    check_samples: Callable[[Model, list[Sample]], None] | None = None

    def __post_init__(self) -> None:
        prepare_inspect()  # Inspect writes a log's header before the task has any other say.
        _register_hook()

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        current_run.set(run := RunHealth(logs_images=task.config.log_images is not False))
        _watched[task.eval_id], run.task_id = (run, None), task.task_id
        if record := RunRecord.from_metadata(task.metadata):
            self._check_retry(record)
            run.sends_top_k = record.sends_top_k
        if task.config.log_samples is False:
            raise EyechartError(_NO_SAMPLES)
        models.warn_of_unknown_roles()
        # A run that has answers goes on with the settings that it began with.
        self._check_models(is_new=bool(record and not record.suite) and not self._has_answers())
        run.unstarted = dict.fromkeys(sample.id or 0 for sample in samples)
        if self.check_samples and not (record and record.suite):  # A suite has checked them all.
            await anyio.to_thread.run_sync(self.check_samples, get_model(), samples)
        try:
            for check in self.checks:
                await check()
        except EyechartError:
            run.culprit = "grader" if run.judges() else "model"  # The judge is called last.
            raise
        _watched[task.eval_id] = run, self.closing
        return "eyechart"

    def _check_retry(self, then: RunRecord) -> None:
        """Refuse an `inspect eval-retry` that would pay again, or mix two methods."""
        if then.season:
            raise EyechartError(SEASON_LOG)
        if then.suite and not is_resuming():
            raise EyechartError(SUITE_LOG)
        if not then.suite and (now := self.record):
            methods = {(each.data.sha256, each.prompt_sha256, each.scoring) for each in (then, now)}
            if len(methods) > 1 or not then.has_rule_of(now):
                raise EyechartError(_OTHER_METHOD)

    def _check_models(self, *, is_new: bool) -> None:
        own = get_model()
        unsent = () if running().sends_top_k else models.body_settings(own, own.config)
        if names := ", ".join(sorted(unsent)):
            logger.warning(
                f"This run of {own} began under a release that never sent {names}, so it goes on "
                "without, and its answers are all of one kind. To have it sent, start a new run."
            )
        for bound in (own, *model_roles().values()):
            for model in bound if isinstance(bound, list) else [bound]:
                models.with_secrets(model, model.config)
                if is_new:
                    models.check_settings(model)

    def _has_answers(self) -> bool:
        if history := paid_for(History):
            return bool(history.settled or any(history.answers.values()))
        return bool(self.keeps and paid_for(type(self.keeps())))

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        (run := running()).unstarted.pop(id, None)
        async with run.deciding:
            if not run.stopped:
                await self._stop_if_failing(run)
        if run.stopped:
            run.skipped = True
            return EarlyStop(id=id, epoch=epoch, reason=run.stopped)
        if run.unjudged:
            run.started_since.add((id, epoch))
        return None

    async def _stop_if_failing(self, run: RunHealth) -> None:
        # Refusals come back faster than answers, so hear the calls in flight before deciding.
        while (health := run.failing()) and health.in_flight:
            await anyio.sleep(0.05)
        if health and (health.is_shut_out() or not (self.trial and health.role == "grader")):
            run.stop(health.last_failure, health.culprit)
        elif run.needs_trial and self.trial:
            run.stop(await self.trial(), "grader")
            run.needs_trial = False

    async def complete_sample(
        self, id: str | int, epoch: int, scores: dict[str, SampleScore]
    ) -> None:
        run = running()
        for score in (sample.score for sample in scores.values()):
            notes = score.metadata or {}
            run.has_settled |= outcome_of(score) is not Outcome.MISSING
            if "judge" in notes:
                run.needs_trial, run.unjudged, run.started_since = False, 0, set()
            elif score.reason == "grader_failed":
                run.needs_trial = True
                is_throttled = any(j.last_scope() is Scope.TEMPORARY for j in run.judges())
                if not (is_throttled or failed_before(id, epoch)):
                    run.unjudged += 1
                    if (id, epoch) in run.started_since and run.unjudged >= _UNJUDGED:
                        run.stop(notes["cause"], "grader")

    async def complete_task(self) -> dict[str, JsonValue]:
        health = (run := running()).failing()
        if health and health.has_fatal_fault() and not run.has_settled:
            run.stop(health.last_failure, health.culprit)
        elif not run.skipped:
            return {}
        # A score over the questions that happened to run would look like a result.
        which = "every question left" if run.has_settled else "every question"
        raise EyechartError(f"Stopped, since {which} would fail: {run.stopped}")


@cache
def _register_hook() -> None:
    """After the first model, since Inspect prints a banner for the hooks that it finds then."""
    with redirect_stdout(sys.stderr):  # The user may have hooks too.
        get_model("none/none")
    hooks("incomplete_notice", "Says how to complete an incomplete run.")(_Notices)


class _Notices(Hooks):
    def __init__(self) -> None:
        self._ended: list[EvalLog] = []

    async def on_task_end(self, data: TaskEnd) -> None:
        self._ended.append(data.log)  # After Ctrl-C, `RunEnd` has no logs.

    async def on_run_end(self, data: RunEnd) -> None:
        ended, self._ended = self._ended, []
        endpoints.clear()
        for log in ended:
            run, closing = _watched.pop(log.eval.eval_id, (RunHealth(), None))
            record = RunRecord.of(log)
            if record and not (record.season or record.suite):  # Those give their own account.
                with anyio.CancelScope(shield=True):  # Ctrl-C has cancelled everything else.
                    await print_notices(log, record, closing, run.culprit)
