"""Reusable worker processes. They are driven by threads, so they belong to no event loop."""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

from eyechart.game.svg.drawing import RenderFailed

# Only for a worker that gets no CPU at all: the real limit is on CPU time.
STALL_SECONDS = 600
_OUT_OF_TIME = -getattr(signal, "SIGPROF", 0)


class Died(Exception):
    """The request ended its worker."""

    def __init__(self, out_of_time: bool) -> None:
        super().__init__("ran out of time" if out_of_time else "ended its worker")
        self.out_of_time = out_of_time


class _Worker:
    def __init__(self, job: str) -> None:
        self.stalled = False
        path = os.pathsep.join(filter(None, sys.path))
        # Each BLAS thread would take address space from the drawing.
        environment = os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "eyechart.game.svg.worker", job],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,  # Ctrl-C is the parent's to handle.
            )
            failure = self.exchange(None)
        except (OSError, Died) as error:
            raise RenderFailed(f"the {job} worker could not start: {error!r}") from None
        if isinstance(failure, RenderFailed):
            self.close()
            raise failure

    def exchange(self, request: object) -> object:
        """Send the request, if there is one, and wait for a reply."""
        watchdog = threading.Timer(STALL_SECONDS, self._stall)
        watchdog.daemon = True
        watchdog.start()
        try:
            if request is not None and self.process.stdin:
                pickle.dump(request, self.process.stdin)
                self.process.stdin.flush()
            return pickle.load(self.process.stdout) if self.process.stdout else None
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
        finally:
            watchdog.cancel()
        if self.stalled and sys.platform != "win32":
            raise RenderFailed(f"a worker was stalled for {STALL_SECONDS} seconds")
        raise Died(self.stalled or self.process.returncode == _OUT_OF_TIME)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()

    def _stall(self) -> None:
        self.stalled = True
        self.process.kill()


@dataclass
class _Call:
    request: object
    worker: _Worker | None = None
    abandoned: bool = False

    def abandon(self) -> None:
        """Nobody is waiting any more, so a request that still runs must not hold its worker."""
        self.abandoned = True
        if worker := self.worker:
            worker.process.kill()


class Pool:
    """At most `size` workers for one job, started as they are needed."""

    def __init__(self, job: str, size: int) -> None:
        self._job, self._size = job, size
        self._idle: list[_Worker] = []
        # The limiter queues one loop's callers without a thread each. The semaphore also counts
        # the callers of other loops.
        self._limiter: RunVar[CapacityLimiter] = RunVar(f"eyechart-{job}")
        self._slots = threading.Semaphore(size)
        atexit.register(self.close)

    async def ask(self, request: object, cpu_seconds: float) -> object:
        """The worker's reply. Raises `Died` if the request is to blame, else `RenderFailed`."""
        if (limiter := self._limiter.get(None)) is None:
            limiter = CapacityLimiter(self._size)
            self._limiter.set(limiter)
        call = _Call((request, cpu_seconds))
        try:
            reply = await to_thread.run_sync(
                self._ask, call, abandon_on_cancel=True, limiter=limiter
            )
        finally:
            call.abandon()
        if isinstance(reply, RenderFailed):
            raise reply
        return reply

    def close(self) -> None:
        """End the idle workers."""
        while worker := self._take():
            worker.close()

    def _take(self) -> _Worker | None:
        with suppress(IndexError):
            return self._idle.pop()
        return None

    def _ask(self, call: _Call) -> object:
        with self._slots:
            try:
                return self._try(call, reuse=True)
            except Died as death:
                if death.out_of_time:
                    raise
            # It may have been killed from outside, or worn out by others: only a second death,
            # in a new worker, is the request's doing.
            return self._try(call, reuse=False)

    def _try(self, call: _Call, reuse: bool) -> object:
        if call.abandoned:
            return None
        worker = call.worker = (reuse and self._take()) or _Worker(self._job)
        reply = None if call.abandoned else worker.exchange(call.request)
        call.worker = None
        self._idle.append(worker)
        return reply
