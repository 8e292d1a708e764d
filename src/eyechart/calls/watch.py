"""Stopping a run whose calls would be wasted, without cancelling a call that is paid for.

This is Inspect's early-stopping interface, because an error raised by a sample would cancel the
others, or under `--no-fail-on-error` drop out of the denominator.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial

import anyio
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.model import Model, get_model, model_roles
from inspect_ai.scorer import SampleScore
from inspect_ai.util import EarlyStop
from pydantic import JsonValue

from eyechart.calls.display import Closing
from eyechart.calls.faults import Scope
from eyechart.calls.health import Health
from eyechart.calls.memory import lean_memory
from eyechart.calls.replay import History, failed_before, is_resuming
from eyechart.calls.resume import Paid, paid_for
from eyechart.calls.roles import warn_of_unknown_roles
from eyechart.calls.sending import check_settings, restored, warn_of_unsent_body
from eyechart.errors import EyechartError
from eyechart.inspect_internals import hide_secrets_in_logs
from eyechart.store.outcomes import Outcome, outcome_of
from eyechart.store.record import RunRecord

SEASON_LOG = "This is a season's log. `eyechart season play FILE` makes its missing calls."
SUITE_LOG = "This is a suite's log. `eyechart run FILE` makes its missing calls."
NO_SAMPLES = (
    "--no-log-samples would throw away every answer that is paid for, and reports read the "
    "samples. Leave it out. For a small log, use --no-log-images."
)
_OTHER_METHOD = (
    "The run that is retried had other data, another prompt or another marking than this task has "
    "now. `eyechart complete LOG` never mixes the two."
)
# A judge that passes its trial is still given up after this many questions in a row.
_UNJUDGED = 3

Trial = Callable[[], Awaitable[str | None]]
"""Asks the judge an easy question, and returns why it failed."""


@dataclass
class _Judging:
    """The questions since the judge's last verdict."""

    failures: int = 0
    needs_trial: bool = False
    started_since: set[tuple[str | int, int]] = field(default_factory=set)
    """Those started after it began to fail. If one fails too, the fault has not passed."""


@dataclass
class _Run:
    models: dict[tuple[str | None, str], Health] = field(
        default_factory=lambda: defaultdict(Health)
    )
    """By role and name."""
    has_settled: bool = False
    """Whether any question has an outcome, in this attempt or in one that it resumes."""
    skipped: bool = False
    logs_images: bool = True
    sends_top_k: bool = True
    stopped: str | None = None
    """Why no more answers are to be bought."""
    judging: _Judging = field(default_factory=_Judging)
    deciding: anyio.Lock = field(default_factory=anyio.Lock)

    def failing(self) -> Health | None:
        for (role, _), health in self.models.items():
            suspicious = health.is_suspect and not self.has_settled
            # One guesser's outage leaves the drawings and the other guesses worth having.
            if health.is_hopeless or (role != "guessers" and (suspicious or health.has_died)):
                return health
        return None

    def judges(self) -> list[Health]:
        return [health for (role, _), health in self.models.items() if role == "grader"]


# Not an attribute of `Watch`: one task object can be run with several models at once.
_run: ContextVar[_Run | None] = ContextVar("eyechart_run", default=None)


def _running() -> _Run:
    run = _run.get()
    assert run is not None
    return run


def health_of(model: Model) -> Health:
    """The running task's record for `model`. Under `inspect score` nobody reads it."""
    return run.models[model.role, str(model)] if (run := _run.get()) else Health(served=None)


def role_shut_out() -> str | None:
    """ "model" or "grader", if the running task found that it would fail on any benchmark."""
    for (role, _), health in _running().models.items():
        faults = health.since_answer
        is_down = health.is_hopeless or health.has_died
        if is_down and not health.unusable and faults and faults[-1].scope is Scope.EVERY:
            return role or "model"
    return None


def stop_run(cause: str) -> None:
    """Buy no more answers in the running task, since its scorer can't mark them."""
    if run := _run.get():
        run.stopped = run.stopped or cause


def logs_images() -> bool:
    return run.logs_images if (run := _run.get()) else True


def sends_top_k(model: Model) -> bool:
    return run.sends_top_k if (run := _run.get()) and not model.role else True


def refuses_new_answers() -> bool:
    """Whether the run has stopped, or its judge's account has. The answer counts as skipped."""
    if not (run := _run.get()):
        return False
    for judge in run.judges():
        if judge.is_shut_out and not judge.in_flight:
            run.stopped = run.stopped or judge.last_failure
    run.skipped |= run.stopped is not None
    return run.stopped is not None


def _check_models(*, is_new: bool) -> None:
    """A run that has answers goes on with the settings that it began with."""
    for bound in (get_model(), *model_roles().values()):
        for model in bound if isinstance(bound, list) else [bound]:
            restored(model, model.config)
            if is_new:
                check_settings(model)


def _differs(then: RunRecord, now: RunRecord) -> bool:
    same = (then.data.sha256, then.prompt_sha256) == (now.data.sha256, now.prompt_sha256)
    return not (same and then.scoring == now.scoring and has_same_rule(then, now))


def has_same_rule(then: RunRecord, now: RunRecord) -> bool:
    """A released log has the rule's name without the hash of its code."""
    names = (now.rule, now.rule and now.rule.partition(" (")[0])
    return then.rule in names and then.rule_version == now.rule_version


class Watch:
    """Runs `checks` before the first sample, then stops the run if a model stops answering.

    After the judge fails on a question, no new answer is bought until it passes `trial`.
    """

    def __init__(
        self,
        checks: Sequence[Callable[[], Awaitable[None]]],
        trial: Trial | None = None,
        *,
        closing: Closing | None = None,
        keeps: Callable[[], Paid] | None = None,
        record: RunRecord | None = None,
    ) -> None:
        """`keeps` makes what gathers the task's earlier results, if they are not just answers.

        `record` is the task's own. Under `inspect eval-retry`, the run has the earlier log's.
        """
        from eyechart.calls.notice import at_end  # This registers its hook; see there.

        hide_secrets_in_logs()
        self._checks, self._trial, self.keeps = checks, trial, keeps
        self._record = record
        self._at_end = partial(at_end, closing=closing)

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        _run.set(_Run(logs_images=task.config.log_images is not False))
        if (record := RunRecord.from_metadata(task.metadata)) and record.season:
            raise EyechartError(SEASON_LOG)
        if record and record.suite and not is_resuming():  # `inspect eval-retry` of a slice.
            raise EyechartError(SUITE_LOG)
        if record and self._record and not record.suite and _differs(record, self._record):
            raise EyechartError(_OTHER_METHOD)
        if task.config.log_samples is False:
            raise EyechartError(NO_SAMPLES)
        warn_of_unknown_roles()
        if record and not record.sends_top_k:
            _running().sends_top_k = False
            warn_of_unsent_body(get_model())
        _check_models(is_new=bool(record and not record.suite) and not self._has_answers())
        for check in self._checks:
            await check()
        self._at_end(task.eval_id).enter_context(lean_memory())
        return "eyechart"

    def _has_answers(self) -> bool:
        if history := paid_for(History):
            return bool(history.settled or any(history.answers.values()))
        return bool(self.keeps and paid_for(type(self.keeps())))

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        run = _running()
        async with run.deciding:
            run.stopped = run.stopped or await self._cause_to_stop(run)
        if run.stopped:
            run.skipped = True
            return EarlyStop(id=id, epoch=epoch, reason=run.stopped)
        if run.judging.failures:
            run.judging.started_since.add((id, epoch))
        return None

    async def _cause_to_stop(self, run: _Run) -> str | None:
        # Refusals come back faster than answers, so hear the calls in flight before deciding.
        while (health := run.failing()) and health.in_flight:
            await anyio.sleep(0.05)
        is_judge = any(health is judge for judge in run.judges())
        if health and (health.is_shut_out or not (is_judge and self._trial)):
            return health.last_failure
        if not (run.judging.needs_trial and self._trial):
            return None
        cause = await self._trial()
        run.judging.needs_trial = False
        return cause

    async def complete_sample(
        self, id: str | int, epoch: int, scores: dict[str, SampleScore]
    ) -> None:
        run = _running()
        for score in (sample.score for sample in scores.values()):
            notes = score.metadata or {}
            run.has_settled |= outcome_of(score) is not Outcome.MISSING
            if "judge" in notes:
                run.judging = _Judging()
            elif score.reason == "grader_failed":
                run.judging.needs_trial = True
                if not failed_before(id, epoch) and not any(j.is_throttled for j in run.judges()):
                    run.judging.failures += 1
                    lasting = (id, epoch) in run.judging.started_since
                    if lasting and run.judging.failures >= _UNJUDGED:
                        run.stopped = run.stopped or notes["cause"]

    async def complete_task(self) -> dict[str, JsonValue]:
        run = _running()
        health = run.failing()
        # A score over the questions that happened to run would look like a result.
        if run.skipped or (health and health.fatal and not run.has_settled):
            cause = run.stopped or (health and health.last_failure)
            which = "every question left" if run.has_settled else "every question"
            raise EyechartError(f"Stopped, since {which} would fail: {cause}")
        return {}
