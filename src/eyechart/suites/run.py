"""Asking what a suite has left, in worker processes, since one can't keep a fast server busy."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import pairwise, zip_longest
from math import ceil
from multiprocessing.connection import Connection, wait
from typing import Any, cast

from inspect_ai.dataset import Sample

from eyechart.calls.budget import Budget, Permit, Range
from eyechart.calls.health import Culprit
from eyechart.inspect_internals import prepare_inspect
from eyechart.results.pairs import sequential_evidence
from eyechart.stats.paired import ALPHA, Evidence
from eyechart.suites.benchmarks import SuiteBenchmark, round_ends
from eyechart.suites.cells import Cell, Cells
from eyechart.suites.slices import LARGEST_SLICE, Slice, Worker

_QUESTIONS_FOR_A_WORKER = 200
_MOST_WORKERS = 8
_SMALLEST_SLICE = 25
# After this many of a model's benchmarks have stopped, the fault is taken to be the model's.
_STOPPED_CELLS = 2
GRACE = 10
"""Seconds that calls under way get to finish after Ctrl-C."""

ToAsk = dict[Cell, list[Sample]]
Limits = Mapping[str, int | None]
"""Each model's connections, by name. None leaves the number to Inspect."""


class Abandoned(KeyboardInterrupt):
    """The workers were ended in mid-call."""


class Dispatcher:
    """Decides what all workers do next, and keeps the budget. They name slices by number."""

    def __init__(
        self,
        max_cost: float | None,
        each: Mapping[Cell, Range],
        on_question: Callable[[str], None],
        on_warning: Callable[[str], None],
    ) -> None:
        """`each` is the estimated cost of one question."""
        self.budget = Budget(max_cost, each)
        self._on_question, self.warn = on_question, cache(on_warning)  # Each is said once.
        self.slices: list[Slice] = []
        self.failures: dict[Cell, str] = {}
        """Why each cell that gets no more calls was given up."""
        self.causes: dict[Cell, str] = {}
        """Why its latest missing answer is missing."""
        self.unaffordable: set[Cell] = set()
        self.is_interrupted, self.may_fork = False, True
        self._waiting: list[int] = []
        self.under_way: Counter[int] = Counter()
        """Each slice's open questions."""
        self._dead: dict[tuple[str, str | None], str] = {}
        self._errors: Counter[str] = Counter()

    def plan(self, slices: Sequence[Slice]) -> None:
        self.slices, self._waiting = list(slices), list(range(len(slices)))
        self.under_way.clear()

    def has_stopped(self, cell: Cell) -> bool:
        judge = cell.benchmark.judge
        for key in (("model", cell.model.name), ("grader", judge and judge.name)):
            if key in self._dead:
                self.failures.setdefault(cell, self._dead[key])
        return self.is_interrupted or cell in self.failures or cell in self.unaffordable

    def next_slice(self, model: str) -> int | None:
        for number in [n for n in self._waiting if self.slices[n].cell.model.name == model]:
            self._waiting.remove(number)
            if self._permit(self.slices[number].cell) is not Permit.STOP:
                return number
        return None

    def start_question(self, number: int) -> Permit:
        permit = self._permit(self.slices[number].cell)
        self.under_way[number] += permit is Permit.GO
        return permit

    def _permit(self, cell: Cell) -> Permit:
        if self.has_stopped(cell):
            return Permit.STOP
        under_way = ((self.slices[n].cell, count) for n, count in self.under_way.items())
        if (permit := self.budget.permit(cell, under_way)) is Permit.STOP:
            self.unaffordable.add(cell)
        return permit

    def end_question(self, number: int, cost: float, cause: str | None) -> None:
        """`cause` is why it is missing."""
        cell = self.slices[number].cell
        self.under_way[number] -= 1
        self.budget.spend(cell, cost)
        if cause:
            self.causes[cell] = cause
        self._on_question(cell.model.name)

    def end_slice(self, number: int, error: str | None, culprit: Culprit, everywhere: bool) -> None:
        """With `everywhere`, the culprit would fail on any benchmark."""
        cell = self.slices[number].cell
        del self.under_way[number]
        if error is None or cell in self.failures:
            return
        self.failures[cell] = error
        if culprit == "model":
            self._errors[cell.model.name] += 1
            if everywhere or self._errors[cell.model.name] >= _STOPPED_CELLS:
                self._dead["model", cell.model.name] = error
        elif everywhere and cell.benchmark.judge:
            self._dead["grader", cell.benchmark.judge.name] = error


def run_until_decided(cells: Cells, limits: Limits, dispatcher: Dispatcher) -> None:
    """In rounds. After each, a model that is shown to differ from the baseline is left be."""
    tried: dict[Cell, set[object]] = {cell: set() for cell in cells.all}
    for ends in zip_longest(*(round_ends(each.clusters) for each in cells.benchmarks)):
        pending: ToAsk = {}
        for benchmark, end in zip(cells.benchmarks, ends, strict=True):
            for cell, samples in _undecided(cells, benchmark, end, dispatcher.has_stopped).items():
                pending[cell] = [sample for sample in samples if sample.id not in tried[cell]]
                tried[cell] |= {sample.id for sample in samples}
        ask(cells, pending, limits, dispatcher)


def pending_at_most(cells: Cells, until_decided: bool) -> ToAsk:
    pending = {cell: cell.pending(cells.share) for cell in cells.all}
    for benchmark in cells.benchmarks if until_decided else ():
        pending |= _undecided(cells, benchmark, None, lambda cell: False)
    return {cell: samples for cell, samples in pending.items() if samples}


def evidence_on(cells: Cells, cell: Cell) -> Evidence:
    """That the cell's model differs from the baseline, corrected for the number of benchmarks."""
    baseline = _baseline_first(cells, cell.benchmark)[0]
    found = sequential_evidence(cell.answers.values(), baseline.answers.values())
    return found._replace(p=min(found.p * len(cells.benchmarks), 1))


def _undecided(
    cells: Cells, benchmark: SuiteBenchmark, end: int | None, has_stopped: Callable[[Cell], bool]
) -> ToAsk:
    """What to ask before the cluster at `end`. A stopped run must have no missing question."""
    baseline, *others = own = _baseline_first(cells, benchmark)
    going = [c for c in others if evidence_on(cells, c).p >= ALPHA and not has_stopped(c)]
    going = [baseline, *going] if going and not has_stopped(baseline) else []
    pending = {cell: cell.pending(cells.share, end) for cell in going}
    for cell in (cell for cell in own if cell not in going):
        reached = {id for id, _ in cell.answers}
        pending[cell] = [sample for sample in cell.pending(cells.share) if sample.id in reached]
    return pending


def _baseline_first(cells: Cells, benchmark: SuiteBenchmark) -> list[Cell]:
    own = [cell for cell in cells.all if cell.benchmark is benchmark]
    return sorted(own, key=lambda cell: cell.model.name != cells.file.suite.baseline)


def note_borrowed(pending: ToAsk) -> None:
    """Of the cells that would send one request, only the first is to ask it."""
    claimed = set()
    for cell, samples in pending.items():
        cell.borrowed, own = set(), cell.benchmark
        for key in (key for sample in samples if own.twins for key in cell.lacking(sample)):
            if not cell.history.answers.get((*key, own.questions.rows[key[0]].sha256)):
                request = cell.model.name, own.wording, own.request(key[0]), key[1]
                cell.borrowed |= {key[0]} if request in claimed else set()
                claimed.add(request)


def ask(cells: Cells, pending: ToAsk, limits: Limits, dispatcher: Dispatcher) -> None:
    while pending:
        note_borrowed(pending)
        now = {c: [s for s in own if s.id not in c.borrowed] for c, own in pending.items()}
        _ask_calibrated(cells, now, limits, dispatcher)
        pending = {
            c: [s for s in own if s.id in c.borrowed] for c, own in pending.items() if c.borrowed
        }
        for benchmark in cells.benchmarks if pending else ():
            benchmark.find_questions(cells.logs)
        for cell in pending:
            cell.resume(cells.share)


def _ask_calibrated(cells: Cells, pending: ToAsk, limits: Limits, dispatcher: Dispatcher) -> None:
    """A model that must be calibrated gets one question first, so that only one worker does it."""
    first = {cell: own[:1] for cell, own in pending.items() if own and cell.needs_calibration}
    _ask(cells, first, limits, dispatcher)
    rest = {c: own[c in first :] for c, own in pending.items() if not c.needs_calibration}
    _ask(cells, rest, limits, dispatcher)


def _ask(cells: Cells, pending: ToAsk, limits: Limits, dispatcher: Dispatcher) -> None:
    """A model's workers divide its connections among them."""
    pending = {c: own for c, own in pending.items() if own and not dispatcher.has_stopped(c)}
    if not pending:
        return
    suite, workers, questions = cells.file.suite, 1, sum(map(len, pending.values()))
    if sys.platform == "linux" and dispatcher.may_fork:  # Forking is safe only there.
        wanted = min(len(os.sched_getaffinity(0)), questions // _QUESTIONS_FOR_A_WORKER)
        workers = suite.workers or max(min(wanted, _MOST_WORKERS), 1)
    parts: list[dict[str, int | None]] = [{} for _ in range(workers)]
    for first, name in enumerate(dict.fromkeys(cell.model.name for cell in pending)):
        limit = limits[name]
        for n in range(count := min(workers, limit or workers)):
            parts[(first + n) % workers][name] = limit and (limit + n) // count
    slices = []
    for cell, samples in pending.items():  # Into equal slices, as many for each of its workers.
        share, size = sum(cell.model.name in part for part in parts), len(samples)
        count = max(min(share * ceil(size / share / LARGEST_SLICE), size // _SMALLEST_SLICE), 1)
        ends = (size * n // count for n in range(count + 1))
        slices += [Slice(cell, samples[start:end]) for start, end in pairwise(ends)]
    dispatcher.plan(slices)
    parts = [part for part in parts if part]
    prepare_inspect()
    _serve(dispatcher, [Worker(suite, slices, part, len(parts)) for part in parts])
    cells.read()


def _in_process(worker: Worker, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)

    def end_with_parent() -> None:
        cast(Any, multiprocessing.parent_process()).join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    worker.run(pipe)


def _serve(dispatcher: Dispatcher, workers: Sequence[Worker]) -> None:
    """Answer the workers until all have ended. A lone worker is a thread."""
    pipes, processes, thread = [], [], None
    for worker in workers:
        ours, theirs = multiprocessing.Pipe()
        pipes.append(ours)
        if len(workers) == 1:
            (thread := threading.Thread(target=worker.run, args=[theirs], daemon=True)).start()
        else:
            fork = multiprocessing.get_context("fork")
            processes.append(fork.Process(target=_in_process, args=(worker, theirs)))
            processes[-1].start()
            theirs.close()
    taken: dict[Connection, set[int]] = defaultdict(set)
    try:
        with _interruptible(dispatcher) as is_overdue:
            while pipes:
                if is_overdue():
                    raise Abandoned
                for pipe in cast(list[Connection], wait(pipes, timeout=0.2)):
                    try:
                        method, arguments = pipe.recv()
                        if method == "start_question":
                            taken[pipe].add(arguments[0])
                        pipe.send(getattr(dispatcher, method)(*arguments))
                    except (EOFError, ConnectionError):
                        pipes.remove(pipe)
                        pipe.close()
                        for number in taken.pop(pipe, ()):  # Nobody should wait for these.
                            del dispatcher.under_way[number]
    except BaseException:
        for process in processes:
            process.kill()
        raise
    finally:
        for process in processes:
            process.join()
    if thread:
        thread.join()
    if killed := [process.exitcode for process in processes if process.exitcode]:
        dispatcher.warn(f"A worker ended with status {killed[0]}, perhaps for want of memory.")


@contextmanager
def _interruptible(dispatcher: Dispatcher) -> Iterator[Callable[[], bool]]:
    """Ctrl-C, or a scheduler's SIGTERM, starts no new question. A second one ends the wait."""
    signals: list[float] = []

    def is_overdue() -> bool:
        if signals and not dispatcher.is_interrupted:
            dispatcher.is_interrupted = True
            dispatcher.warn(f"Stopping. Calls under way have {GRACE} seconds to finish.")
        return len(signals) > 1 or bool(signals and time.monotonic() - signals[0] > GRACE)

    before = {}
    with suppress(ValueError):  # Only the main thread gets signals.
        for number in (signal.SIGINT, signal.SIGTERM):
            before[number] = signal.signal(number, lambda *_: signals.append(time.monotonic()))
    try:
        yield is_overdue
        is_overdue()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
