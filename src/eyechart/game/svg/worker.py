"""A worker process: `python -m eyechart.game.svg.worker JOB` answers pickled requests until EOF."""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from eyechart.game.svg.drawing import MAX_MEMORY, RenderFailed


def main(job: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Libraries print, so replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(reply: object) -> None:
        pickle.dump(reply, replies)
        replies.flush()

    try:
        work = _load(job)
    except Exception as error:
        send(RenderFailed(f"the {job} worker could not start: {error!r}"))
        return
    send(None)
    while True:
        request, cpu_seconds = pickle.load(sys.stdin.buffer)
        try:
            with _time_limited(cpu_seconds, replies.fileno()):
                reply = work(request)
        except Exception as error:
            reply = RenderFailed(f"the {job} worker failed: {error!r}")
        send(reply)


def _load(job: str) -> Callable[[Any], object]:
    if job == "lettering":
        from eyechart.game.svg.ocr import reader

        return reader()
    from eyechart.game.svg.picture import draw

    work = partial(draw, renderer="resvg" if job == "resvg" else "cairosvg")
    _limit_memory()
    # Pays for imports now, and keeps a broken install from being blamed on drawings.
    trial = work('<svg viewBox="0 0 2 2"><circle r="1"/></svg>')
    if trial.foul:
        raise RenderFailed(trial.cause)
    return work


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # A lower limit is in force, or this is macOS.
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))


@contextmanager
def _time_limited(cpu_seconds: float, replies: int) -> Iterator[None]:
    """Have the kernel end this process when its time is up or its parent is gone.

    Python handlers and threads would not do: neither runs while a renderer holds the GIL.
    """
    if sys.platform == "win32":
        yield
        return
    import fcntl

    fatal = {signal.SIGPROF, signal.SIGIO}
    signal.pthread_sigmask(signal.SIG_UNBLOCK, fatal)
    for each in fatal:
        signal.signal(each, signal.SIG_DFL)
    flags = fcntl.fcntl(replies, fcntl.F_GETFL)
    if sys.platform == "linux":  # SIGIO comes when the pipe's other end closes.
        fcntl.fcntl(replies, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(replies, fcntl.F_SETFL, flags | os.O_ASYNC)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        fcntl.fcntl(replies, fcntl.F_SETFL, flags)


if __name__ == "__main__":
    main(sys.argv[1])
