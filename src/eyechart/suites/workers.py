"""Running slices in worker processes, since one process can't keep a fast server busy."""

import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any, cast

from inspect_ai.dataset import Sample

from eyechart.inspect_internals import prepare_inspect
from eyechart.results.suite_file import Suite
from eyechart.suites.cells import Cell
from eyechart.suites.dispatch import Dispatcher, Slice
from eyechart.suites.slices import LARGEST_SLICE, Worker

_QUESTIONS_FOR_A_WORKER = 200
_MOST_WORKERS = 8
_SMALLEST_SLICE = 25
GRACE = 10
"""Seconds that calls under way get to finish after Ctrl-C."""


class Abandoned(KeyboardInterrupt):
    """The workers were ended in mid-call."""


def work(
    suite: Suite,
    pending: Mapping[Cell, Sequence[Sample]],
    limits: Mapping[str, int | None],
    dispatcher: Dispatcher,
) -> None:
    """Ask `pending`. `limits` has each model's connections, which its workers divide among them."""
    workers = _worker_count(suite, sum(map(len, pending.values())))
    names = list(dict.fromkeys(cell.model.name for cell in pending))
    parts: list[dict[str, int | None]] = [{} for _ in range(workers)]
    for first, name in enumerate(names):
        limit = limits[name]
        for n in range(count := min(workers, limit or workers)):
            parts[(first + n) % workers][name] = limit and (limit + n) // count
    slices = [
        Slice(cell, some)
        for cell, samples in pending.items()
        for some in _cut(samples, sum(cell.model.name in part for part in parts))
    ]
    dispatcher.plan(slices)
    parts = [part for part in parts if part]
    prepare_inspect()
    _serve(dispatcher, [partial(Worker, suite, slices, part, len(parts)) for part in parts])


def _worker_count(suite: Suite, questions: int) -> int:
    # Workers share the loaded data by forking, which is safe only on Linux.
    if sys.platform != "linux":
        return 1
    wanted = min(len(os.sched_getaffinity(0)), _MOST_WORKERS, questions // _QUESTIONS_FOR_A_WORKER)
    return suite.workers or max(wanted, 1)


def _cut(samples: Sequence[Sample], workers: int) -> Iterator[Sequence[Sample]]:
    """Into equal slices, as many for each worker."""
    count = workers * math.ceil(len(samples) / workers / LARGEST_SLICE)
    count = max(min(count, len(samples) // _SMALLEST_SLICE), 1)
    for n in range(count):
        yield samples[len(samples) * n // count : len(samples) * (n + 1) // count]


def _in_process(worker: Worker) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)

    def end_with_parent() -> None:
        cast(Any, multiprocessing.parent_process()).join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    worker.run()


def _serve(dispatcher: Dispatcher, workers: Sequence[Callable[[Connection], Worker]]) -> None:
    """Answer the workers until all have ended. A lone worker is a thread."""
    pipes, processes, thread = [], [], None
    for worker in workers:
        ours, theirs = multiprocessing.Pipe()
        pipes.append(ours)
        if len(workers) == 1:
            (thread := threading.Thread(target=worker(theirs).run, daemon=True)).start()
        else:
            fork = multiprocessing.get_context("fork")
            processes.append(fork.Process(target=_in_process, args=(worker(theirs),)))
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
                        dispatcher.release(taken.pop(pipe, []))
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
