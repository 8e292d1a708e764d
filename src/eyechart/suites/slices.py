"""One worker's Inspect run: a task for each slice that the dispatcher hands it."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Any

import anyio
from inspect_ai import Task, TaskSource, eval, task_with
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.log import EvalLog, EvalSample, EvalSpec
from inspect_ai.model import GenerateConfig, Model, ModelUsage
from inspect_ai.scorer import SampleScore
from inspect_ai.util import EarlyStop, EarlyStopping
from pydantic import JsonValue

from eyechart.calls.budget import Permit
from eyechart.calls.call import LEAN
from eyechart.calls.memory import paced_collections
from eyechart.calls.resume import resume_task
from eyechart.calls.watch import role_shut_out
from eyechart.errors import WITH_ADVICE, brief
from eyechart.store.outcomes import Outcome, outcome_of
from eyechart.store.prices import Price
from eyechart.suites.dispatch import Slice
from eyechart.suites.file import Suite

Ask = Callable[..., Any]
"""Calls the dispatcher's method of the name given."""
Connections = Mapping[str, int | None]
"""A worker's part of each model's connections, by name. None leaves the number to Inspect."""

LARGEST_SLICE = 500


def run_slices(
    suite: Suite, slices: Sequence[Slice], connections: Connections, workers: int, ask: Ask
) -> None:
    settings: dict[str, Any] = LEAN | {"log_images": suite.log_images}
    with paced_collections(0) as step:
        source = _Slices(suite, slices, connections, workers, ask, step)
        if source.first:
            eval(
                source,
                model=None,
                log_dir=suite.log_dir,
                log_format="eval",
                # Every flush copies the log. Inspect's buffer has what a kill would lose.
                log_buffer=LARGEST_SLICE,
                log_header_only=True,
                max_tasks=len(slices) + 1,
                display="none",
                ctl_server=False,  # It would let `inspect ctl` change a slice behind the plan.
                fail_on_error=False,
                **settings,
            )


class _Slices(TaskSource):
    """A model's next slice starts when its last has no question left to start."""

    def __init__(
        self,
        suite: Suite,
        slices: Sequence[Slice],
        connections: Connections,
        workers: int,
        ask: Ask,
        step: Callable[[], None],
    ) -> None:
        self._suite, self._slices, self._connections = suite, slices, connections
        self._workers, self._ask, self._step = workers, ask, step
        self._models: dict[tuple[str, str], Model] = {}
        self._running: dict[int, _Permits] = {}
        self.first = [task for name in connections for task in self._next(name)]

    def initial_tasks(self) -> list[Task]:
        return self.first

    async def sample_complete(self, sample: EvalSample, task: Task) -> list[Task]:
        permits = task.early_stopping
        assert isinstance(permits, _Permits)
        score = next(iter((sample.scores or {}).values()), None)
        cause = None
        if outcome_of(score) is Outcome.MISSING:
            notes = score.metadata or {} if score else {}
            said = notes.get("cause") or (sample.error.message if sample.error else "?")
            cause = brief(said, WITH_ADVICE)
        self._ask("end_question", permits.number, _cost(permits.slice, sample), cause)
        self._step()
        return [] if permits.waiting or cause else self._follow(permits)

    async def task_complete(self, log: EvalLog) -> list[Task]:
        permits = self._running.pop((log.eval.metadata or {})["slice"])
        error = log.error and brief(log.error.message, WITH_ADVICE)
        self._ask("end_slice", permits.number, permits.error or error, permits.shut_out)
        return self._follow(permits)

    def _follow(self, permits: "_Permits") -> list[Task]:
        if permits.is_followed:
            return []
        permits.is_followed = True
        return self._next(permits.slice.cell.model.name)

    def _next(self, name: str) -> list[Task]:
        if (number := self._ask("next_slice", name)) is None:
            return []
        cell, shared = (own := self._slices[number]).cell, self._suite.shared
        whole, judge = cell.benchmark.task, cell.benchmark.judge
        if ("model", name) not in self._models:
            self._models["model", name] = cell.model.connect(shared, self._connections[name])
        if judge and ("grader", judge.name) not in self._models:
            limit = judge.config.max_connections or shared.max_connections
            part = limit and max(limit // self._workers, 1)
            self._models["grader", judge.name] = judge.connect(shared, part)
        model = self._models["model", name]
        assert whole.early_stopping is not None
        self._running[number] = _Permits(number, own, whole.early_stopping, self._ask)
        return [
            task_with(
                copy(whole),
                dataset=MemoryDataset(
                    list(own.samples), whole.dataset.name, whole.dataset.location
                ),
                model=model,
                model_roles={"grader": self._models["grader", judge.name]} if judge else {},
                config=GenerateConfig().merge(whole.config).merge(model.config),
                epochs=cell.benchmark.entry.epochs,
                early_stopping=self._running[number],
                metadata=cell.metadata | {"slice": number},
                tags=[*(whole.tags or []), f"name={name}"],
            )
        ]


class _Permits(EarlyStopping):
    """Starts a question only if the task's own watch and then the dispatcher allow it."""

    def __init__(self, number: int, own: Slice, watch: EarlyStopping, ask: Ask) -> None:
        self.number, self.slice, self._watch, self._ask = number, own, watch, ask
        self.waiting = len(own.samples) * own.cell.benchmark.entry.epochs
        self.is_followed = False
        self.error: str | None = None
        self.shut_out: str | None = None
        self._turn = anyio.Lock(fast_acquire=True)

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        resume_task(self.slice.cell.history)
        return await self._watch.start_task(task, samples, epochs)

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        try:
            if self.slice.cell.is_settled((id, epoch)):
                return EarlyStop(id=id, epoch=epoch, reason="an earlier log has it")
            if stop := await self._watch.schedule_sample(id, epoch):
                return stop
            async with self._turn:
                while (permit := self._ask("start_question", self.number)) is Permit.WAIT:
                    await anyio.sleep(0.02)
            left = EarlyStop(id=id, epoch=epoch, reason="the suite left it for later")
            return None if permit is Permit.GO else left
        finally:
            self.waiting -= 1

    async def complete_sample(
        self, id: str | int, epoch: int, scores: dict[str, SampleScore]
    ) -> None:
        await self._watch.complete_sample(id, epoch, scores)

    async def complete_task(self) -> dict[str, JsonValue]:
        try:
            return await self._watch.complete_task()
        except Exception as error:
            self.error, self.shut_out = str(error), role_shut_out()
            raise


def _cost(own: Slice, sample: EvalSample) -> float:
    """Of the calls just made. Inspect's counts leave out replies that were replayed."""

    def priced(price: Price | None, usage: ModelUsage) -> float:
        return price.of(usage) if price else 0

    judge, price = own.cell.benchmark.judge_price, own.cell.model.price
    judged = sample.role_usage.get("grader", ModelUsage())
    both = sum(priced(price, usage) for usage in sample.model_usage.values())
    return both - priced(price, judged) + priced(judge, judged)
