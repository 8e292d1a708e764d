"""Running slices in worker processes, since one process can't keep a fast server busy."""

import logging
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any, cast

from inspect_ai.dataset import Sample

from eyechart.errors import brief
from eyechart.inspect_internals import import_ahead
from eyechart.suites.cells import Cell
from eyechart.suites.dispatch import Dispatcher, Slice
from eyechart.suites.file import Suite
from eyechart.suites.slices import LARGEST_SLICE, Connections, run_slices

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
    dispatcher.plan(
        [
            Slice(cell, some)
            for cell, samples in pending.items()
            for some in _cut(samples, sum(cell.model.name in part for part in parts))
        ]
    )
    parts = [part for part in parts if part]
    import_ahead()
    _serve(dispatcher, [partial(_worker, suite, dispatcher.slices, p, len(parts)) for p in parts])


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


def _worker(
    suite: Suite, slices: Sequence[Slice], part: Connections, workers: int, pipe: Connection
) -> None:
    lock = threading.Lock()

    def ask(method: str, *arguments: object) -> Any:
        with lock:
            pipe.send((method, arguments))
            return pipe.recv()

    relay = logging.Handler(logging.WARNING)
    vars(relay)["emit"] = lambda record: ask("warn", record.getMessage())
    logging.getLogger("eyechart").addHandler(relay)
    try:
        run_slices(suite, slices, part, workers, ask)
    except Exception as error:
        ask("warn", brief(f"A worker failed: {traceback.format_exception_only(error)[-1]}"))
    finally:
        logging.getLogger("eyechart").removeHandler(relay)
        pipe.close()


def _in_process(job: Callable[[Connection], None], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)

    def end_with_parent() -> None:
        cast(Any, multiprocessing.parent_process()).join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    job(pipe)


def _serve(dispatcher: Dispatcher, jobs: Sequence[Callable[[Connection], None]]) -> None:
    """Answer the workers until all have ended. A lone worker is a thread."""
    pipes, processes, threads = [], [], []
    for job in jobs:
        ours, theirs = multiprocessing.Pipe()
        pipes.append(ours)
        if len(jobs) == 1:
            threads.append(threading.Thread(target=job, args=(theirs,), daemon=True))
            threads[-1].start()
        else:
            fork = multiprocessing.get_context("fork")
            processes.append(fork.Process(target=_in_process, args=(job, theirs)))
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
    for thread in threads:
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
