"""Stopping a run whose calls would be wasted, without cancelling a call that is paid for.

This is Inspect's early-stopping interface, because an error raised by a sample would cancel the
others, or under `--no-fail-on-error` drop out of the denominator.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from logging import getLogger

import anyio
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.model import Model, get_model, model_roles
from inspect_ai.scorer import SampleScore
from inspect_ai.util import EarlyStop
from pydantic import JsonValue

from eyechart.calls.checks import body_settings, check_settings, warn_of_unknown_roles, with_secrets
from eyechart.calls.display import Closing, Culprit, Ending, endings, register_notices
from eyechart.calls.faults import Scope
from eyechart.calls.health import Health
from eyechart.calls.resume import History, Paid, failed_before, is_resuming, paid_for
from eyechart.errors import EyechartError
from eyechart.inspect_internals import prepare_for_task
from eyechart.store.outcomes import Outcome, outcome_of
from eyechart.store.record import RunRecord

logger = getLogger(__name__)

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
class _Run(Ending):
    models: dict[tuple[str | None, str], Health] = field(
        default_factory=lambda: defaultdict(Health)
    )
    """By role and name."""
    has_settled: bool = False
    """Whether any question has an outcome, in this attempt or in one that it resumes."""
    logs_images: bool = True
    sends_top_k: bool = True
    stopped: str | None = None
    """Why no more answers are to be bought."""
    skipped: bool = False
    needs_trial: bool = False
    unjudged: int = 0
    """The questions on which the judge has failed since its last verdict."""
    started_since: set[tuple[str | int, int]] = field(default_factory=set)
    """Those started after it began to fail. If one fails too, the fault has not passed."""
    deciding: anyio.Lock = field(default_factory=anyio.Lock)

    def failing(self) -> Health | None:
        for (role, _), health in self.models.items():
            suspicious = health.is_suspect() and not self.has_settled
            # One guesser's outage leaves the drawings and the other guesses worth having.
            if health.is_hopeless() or (role != "guessers" and (suspicious or health.has_died())):
                return health
        return None

    def judges(self) -> list[Health]:
        return [health for (role, _), health in self.models.items() if role == "grader"]

    def culprit_of(self, health: Health) -> Culprit:
        return "grader" if any(health is judge for judge in self.judges()) else "model"

    def stop(self, cause: str | None, culprit: Culprit) -> None:
        if cause and not self.stopped:
            self.stopped, self.culprit = cause, culprit


# Not an attribute of `Watch`: one task object can be run with several models at once.
_run: ContextVar[_Run] = ContextVar("eyechart_run")


def health_of(model: Model) -> Health:
    """The running task's record for `model`. Under `inspect score` nobody reads it."""
    return run.models[model.role, str(model)] if (run := _run.get(None)) else Health(served=None)


def blame() -> tuple[Culprit, bool]:
    """Whose fault it is that the running task stopped, and whether any benchmark would stop so."""
    for health in (run := _run.get()).models.values():
        is_down = health.is_hopeless() or health.has_died()
        if is_down and not health.unusable and health.last_scope() is Scope.EVERY:
            return run.culprit_of(health), True
    return run.culprit, False


def stop_run(cause: str) -> None:
    """Buy no more answers in the running task, since its scorer can't mark them."""
    if run := _run.get(None):
        run.stop(cause, "scorer")


def logs_images() -> bool:
    return run.logs_images if (run := _run.get(None)) else True


def sends_top_k(model: Model) -> bool:
    return run.sends_top_k if (run := _run.get(None)) and not model.role else True


def refuses_new_answers() -> bool:
    """Whether the run has stopped, or its judge's account has. The answer counts as skipped."""
    if not (run := _run.get(None)):
        return False
    for judge in run.judges():
        if judge.is_shut_out() and not judge.in_flight:
            run.stop(judge.last_failure, "grader")
    run.skipped |= run.stopped is not None
    return run.stopped is not None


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
        prepare_for_task()
        register_notices()
        self._checks, self._trial, self._closing = checks, trial, closing
        self.keeps, self._record = keeps, record

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        run = endings[task.eval_id] = _Run(logs_images=task.config.log_images is not False)
        _run.set(run)
        if record := RunRecord.from_metadata(task.metadata):
            self._check_retry(record)
            run.sends_top_k = record.sends_top_k
        if task.config.log_samples is False:
            raise EyechartError(NO_SAMPLES)
        warn_of_unknown_roles()
        # A run that has answers goes on with the settings that it began with.
        self._check_models(is_new=bool(record and not record.suite) and not self._has_answers())
        try:
            for check in self._checks:
                await check()
        except EyechartError:
            run.culprit = "grader" if run.judges() else "model"  # The judge is called last.
            raise
        run.closing = self._closing
        return "eyechart"

    def _check_retry(self, then: RunRecord) -> None:
        """Refuse an `inspect eval-retry` that would pay again, or mix two methods."""
        if then.season:
            raise EyechartError(SEASON_LOG)
        if then.suite and not is_resuming():
            raise EyechartError(SUITE_LOG)
        if not then.suite and (now := self._record):
            methods = {(each.data.sha256, each.prompt_sha256, each.scoring) for each in (then, now)}
            if len(methods) > 1 or not has_same_rule(then, now):
                raise EyechartError(_OTHER_METHOD)

    def _check_models(self, *, is_new: bool) -> None:
        own = get_model()
        if not sends_top_k(own) and (names := ", ".join(sorted(body_settings(own, own.config)))):
            logger.warning(
                f"This run of {own} began under a release that never sent {names}, so it goes on "
                "without, and its answers are all of one kind. To have it sent, start a new run."
            )
        for bound in (own, *model_roles().values()):
            for model in bound if isinstance(bound, list) else [bound]:
                with_secrets(model, model.config)
                if is_new:
                    check_settings(model)

    def _has_answers(self) -> bool:
        if history := paid_for(History):
            return bool(history.settled or any(history.answers.values()))
        return bool(self.keeps and paid_for(type(self.keeps())))

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        async with (run := _run.get()).deciding:
            if not run.stopped:
                await self._stop_if_failing(run)
        if run.stopped:
            run.skipped = True
            return EarlyStop(id=id, epoch=epoch, reason=run.stopped)
        if run.unjudged:
            run.started_since.add((id, epoch))
        return None

    async def _stop_if_failing(self, run: _Run) -> None:
        # Refusals come back faster than answers, so hear the calls in flight before deciding.
        while (health := run.failing()) and health.in_flight:
            await anyio.sleep(0.05)
        is_tried = health and self._trial and run.culprit_of(health) == "grader"
        if health and (health.is_shut_out() or not is_tried):
            run.stop(health.last_failure, run.culprit_of(health))
        elif run.needs_trial and self._trial:
            run.stop(await self._trial(), "grader")
            run.needs_trial = False

    async def complete_sample(
        self, id: str | int, epoch: int, scores: dict[str, SampleScore]
    ) -> None:
        run = _run.get()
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
        health = (run := _run.get()).failing()
        if health and health.has_fatal_fault() and not run.has_settled:
            run.stop(health.last_failure, run.culprit_of(health))
        elif not run.skipped:
            return {}
        # A score over the questions that happened to run would look like a result.
        which = "every question left" if run.has_settled else "every question"
        raise EyechartError(f"Stopped, since {which} would fail: {run.stopped}")
