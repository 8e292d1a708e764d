"""Stopping a run whose every call would fail, without cancelling a call that is paid for.

This is Inspect's early-stopping interface, because an error raised by a sample would cancel the
others, or under `--no-fail-on-error` drop out of the denominator.
"""

import gc
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field

import anyio
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.model import Model
from inspect_ai.scorer import SampleScore
from inspect_ai.util import EarlyStop
from pydantic import JsonValue

from eyechart.errors import EyechartError
from eyechart.results.outcomes import Outcome, outcome_of
from eyechart.results.record import RunRecord
from eyechart.runs.health import Health
from eyechart.runs.memory import share_one_heap

SEASON_LOG = "This is a season's log. `eyechart season play FILE` makes its missing calls."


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

    def failing(self) -> Health | None:
        for (role, _), health in self.models.items():
            # One guesser's outage leaves the drawings and the other guesses worth having.
            suspicious = health.is_suspect and not self.has_settled and role != "guessers"
            if health.is_hopeless or suspicious:
                return health
        return None


# Not an attribute of `Watch`: one task object can be run with several models at once.
_run: ContextVar[_Run] = ContextVar("eyechart_run")


def health_of(model: Model) -> Health:
    """The running task's record for `model`. Under `inspect score` nobody reads it."""
    return _run.get(_Run()).models[model.role, str(model)]


def logs_images() -> bool:
    return _run.get(_Run()).logs_images


class Watch:
    """Runs `checks` before the first sample, then stops the run if a model never answers."""

    def __init__(self, checks: Sequence[Callable[[], Awaitable[None]]]) -> None:
        from eyechart.runs import notice  # noqa: F401  (registers its hook; see there)

        share_one_heap()
        self._checks = checks

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        _run.set(_Run(logs_images=task.config.log_images is not False))
        if (record := RunRecord.from_metadata(task.metadata)) and record.season:
            raise EyechartError(SEASON_LOG)
        for check in self._checks:
            await check()
        # Collections then skip the SDKs and the dataset, and free finished samples sooner.
        gc.freeze()
        return "eyechart"

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        run = _run.get()
        # Refusals come back faster than answers, so hear the calls in flight before deciding.
        while (health := run.failing()) and health.in_flight:
            await anyio.sleep(0.05)
        if health is None:
            return None
        run.skipped = True
        return EarlyStop(id=id, epoch=epoch, reason=health.last_failure)

    async def complete_sample(
        self, id: str | int, epoch: int, scores: dict[str, SampleScore]
    ) -> None:
        if any(outcome_of(sample.score) is not Outcome.MISSING for sample in scores.values()):
            _run.get().has_settled = True

    async def complete_task(self) -> dict[str, JsonValue]:
        gc.unfreeze()
        run = _run.get()
        health = run.failing()
        # A score over the questions that happened to run would look like a result.
        if run.skipped or (health and health.fatal and not run.has_settled):
            cause = health.last_failure if health else "the first calls all failed"
            raise EyechartError(f"Stopped, since every question would fail: {cause}")
        return {}
