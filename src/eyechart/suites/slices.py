"""One worker's Inspect run: a task for each slice that the dispatcher hands it."""

import logging
import threading
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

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
from eyechart.calls.health import Culprit, blame
from eyechart.calls.resume import resume_task
from eyechart.errors import WITH_ADVICE, brief, logger
from eyechart.results.suite_file import Suite
from eyechart.store.marks import Outcome, outcome_of
from eyechart.store.settings import task_name
from eyechart.suites.cells import Cell

LARGEST_SLICE = 500


class Slice(NamedTuple):
    """Some of a cell's questions, which get a log of their own."""

    cell: Cell
    samples: Sequence[Sample]


@dataclass(eq=False)
class Worker(TaskSource):
    """A model's next slice starts when its last has no question left to start."""

    suite: Suite
    slices: Sequence[Slice]
    connections: Mapping[str, int | None]
    """Its part of each model's, by name."""
    workers: int
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _models: dict[tuple[str, str], Model] = field(default_factory=dict)
    _running: dict[int, "_Permits"] = field(default_factory=dict)

    def ask(self, method: str, *arguments: object) -> Any:
        """Call the dispatcher's method of that name."""
        with self._lock:
            self.pipe.send((method, arguments))
            return self.pipe.recv()

    def run(self, pipe: Connection) -> None:
        self.pipe, relay = pipe, logging.Handler(logging.WARNING)
        vars(relay)["emit"] = lambda record: self.ask("warn", record.getMessage())
        logger.addHandler(relay)
        try:
            self._first = [task for name in self.connections for task in self._next(name)]
            if self._first:
                self._evaluate()
        except Exception as error:
            self.ask("warn", brief(f"A worker failed: {type(error).__name__}: {error}"))
        finally:
            logger.removeHandler(relay)
            self.pipe.close()

    def _evaluate(self) -> None:
        settings: dict[str, Any] = LEAN | {"log_images": self.suite.log_images}
        eval(
            self,
            model=None,
            log_dir=self.suite.log_dir,
            log_format="eval",
            # Every flush copies the log. Inspect's buffer has what a kill would lose.
            log_buffer=LARGEST_SLICE,
            log_header_only=True,
            max_tasks=len(self.slices) + 1,
            display="none",
            ctl_server=False,  # It would let `inspect ctl` change a slice behind the plan.
            fail_on_error=False,
            **settings,
        )

    def initial_tasks(self) -> list[Task]:
        return self._first

    async def sample_complete(self, sample: EvalSample, task: Task) -> list[Task]:
        permits = self._running[(task.metadata or {})["slice"]]
        score, cause = next(iter((sample.scores or {}).values()), None), None
        if outcome_of(score) is Outcome.MISSING:
            notes = score.metadata or {} if score else {}
            said = notes.get("cause") or (sample.error.message if sample.error else "?")
            cause = brief(said, WITH_ADVICE)
        self.ask("end_question", permits.number, _cost(permits.cell, sample), cause)
        return [] if permits.waiting or cause else self._follow(permits)

    async def task_complete(self, log: EvalLog) -> list[Task]:
        permits = self._running.pop((log.eval.metadata or {})["slice"])
        error = permits.error or (log.error and brief(log.error.message, WITH_ADVICE))
        self.ask("end_slice", permits.number, error, *permits.blame)
        return self._follow(permits)

    def _follow(self, permits: "_Permits") -> list[Task]:
        was_followed, permits.is_followed = permits.is_followed, True
        return [] if was_followed else self._next(permits.cell.model.name)

    def _next(self, name: str) -> list[Task]:
        if (number := self.ask("next_slice", name)) is None:
            return []
        cell, samples = self.slices[number]
        whole, judge, shared = cell.benchmark.task, cell.benchmark.judge, self.suite.shared
        if ("model", name) not in self._models:
            self._models["model", name] = cell.model.connect(shared, self.connections[name])
        if judge and ("grader", judge.name) not in self._models:
            limit = judge.config.max_connections or shared.max_connections
            part = limit and max(limit // self.workers, 1)
            self._models["grader", judge.name] = judge.connect(shared, part)
        model, epochs = self._models["model", name], cell.benchmark.entry.epochs
        assert whole.early_stopping is not None
        permits = _Permits(self, number, cell, whole.early_stopping, len(samples) * epochs)
        task = task_with(
            copy(whole),
            name=task_name(cell.benchmark.name) if whole.name.endswith("visual_qa") else whole.name,
            dataset=MemoryDataset(list(samples), whole.dataset.name, whole.dataset.location),
            model=model,
            model_roles={"grader": self._models["grader", judge.name]} if judge else {},
            config=GenerateConfig().merge(whole.config).merge(model.config),
            epochs=epochs,
            early_stopping=self._running.setdefault(number, permits),
            metadata=cell.metadata | {"slice": number},
            tags=[*(whole.tags or []), f"name={name}"],
        )
        return [task]


@dataclass(eq=False)
class _Permits(EarlyStopping):
    """Starts a slice's question only if the task's own watch and then the dispatcher allow it."""

    worker: Worker
    number: int
    cell: Cell
    watch: EarlyStopping
    waiting: int
    is_followed: bool = False
    error: str | None = None
    blame: tuple[Culprit, bool] = ("model", False)
    _queue: anyio.Lock = field(default_factory=lambda: anyio.Lock(fast_acquire=True))

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        resume_task(self.cell.history)
        return await self.watch.start_task(task, samples, epochs)

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        try:
            if self.cell.is_settled((id, epoch)):
                return EarlyStop(id=id, epoch=epoch, reason="an earlier log has it")
            if stop := await self.watch.schedule_sample(id, epoch):
                return stop
            async with self._queue:
                while (permit := self.worker.ask("start_question", self.number)) is Permit.WAIT:
                    await anyio.sleep(0.02)
            left = EarlyStop(id=id, epoch=epoch, reason="the suite left it for later")
            return None if permit is Permit.GO else left
        finally:
            self.waiting -= 1

    async def complete_sample(
        self, id: str | int, epoch: int, scores: dict[str, SampleScore]
    ) -> None:
        await self.watch.complete_sample(id, epoch, scores)

    async def complete_task(self) -> dict[str, JsonValue]:
        try:
            return await self.watch.complete_task()
        except Exception as error:
            self.error, self.blame = str(error), blame()
            raise


def _cost(cell: Cell, sample: EvalSample) -> float:
    """Of the calls just made. Inspect's counts leave out replies that were replayed."""
    judge, price = cell.benchmark.judge_price, cell.model.price
    judged = sample.role_usage.get("grader", ModelUsage())
    answering = sum(map(price.of, sample.model_usage.values())) - price.of(judged) if price else 0
    return answering + (judge.of(judged) if judge else 0)
