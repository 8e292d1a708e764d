"""From a reply to a checked drawing, its PNG and its lettering, in reusable worker processes."""

import atexit
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from subprocess import DEVNULL, PIPE, Popen
from typing import cast, get_args

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

from eyechart.errors import EyechartError
from eyechart.game.svg.drawing import MAX_CPU_SECONDS, Foul, Rendered, Renderer, RenderFailed

# Raise this whenever a change to the checks or the translation changes pictures or fouls.
TRANSLATION_VERSION = 1
# Only for a worker that gets no CPU at all: the real limit is on CPU time.
_STALL_SECONDS = 600
_LETTERING_SECONDS = 120
_OUT_OF_TIME = -getattr(signal, "SIGPROF", 0)
_INSTALL_RESVG = 'pip install "resvg-py>=0.5"'


def renderer_version(renderer: Renderer) -> str:
    """The renderer's version. Raises `EyechartError`, saying what to install, if it can't work."""
    if renderer == "resvg":
        try:
            import resvg_py
        except ImportError:
            raise EyechartError(f"renderer=resvg needs another package: {_INSTALL_RESVG}") from None
        return resvg_py.__version__
    try:
        import cairosvg  # noqa: F401
    except (ImportError, OSError) as error:
        missing = "the system library libcairo" if isinstance(error, OSError) else error.name
        raise EyechartError(
            f"The cairosvg renderer needs {missing}, which was not found. Install it, or use the"
            f" more faithful resvg, which needs no system library: {_INSTALL_RESVG}, then"
            " -T renderer=resvg"
        ) from None
    return version("cairosvg")


def unsupported(renderer: Renderer) -> tuple[str, ...]:
    """The SVG names of what the renderer can't show, for the drawing rules."""
    return ("filter", "animate") if renderer == "cairosvg" else ("animate",)


async def render_reply(reply: str, renderer: Renderer) -> Rendered:
    """The last complete SVG in `reply` as a PNG, or its foul.

    Raises `RenderFailed` if the fault is not the drawing's.
    """
    try:
        return cast(Rendered, await _POOLS[renderer].ask(reply, MAX_CPU_SECONDS))
    except Died as death:
        if death.out_of_time:
            return Rendered(None, Foul.INVALID, f"not drawn in {MAX_CPU_SECONDS} seconds")
        return Rendered(None, Foul.INVALID, "crashed the renderer, or ran it out of memory")


def lettering_version() -> str:
    """RapidOCR's version. Raises `EyechartError`, saying what to install, if it can't work."""
    try:
        # Imported, not just looked up: OpenCV can be installed and lack a system library.
        import_module("onnxruntime")
        import_module("rapidocr.main")
    except (ImportError, OSError) as error:
        raise EyechartError(
            f"lettering=true needs RapidOCR, which could not be loaded ({error}). To install it:\n"
            '  pip install "rapidocr>=3.10" onnxruntime'
        ) from None
    return version("rapidocr")


async def read_lettering(png: bytes) -> list[str]:
    """The pieces of text in the picture, then those pieces joined in reading order.

    Raises `RenderFailed` if the picture could not be read.
    """
    try:
        return cast(list[str], await _POOLS["lettering"].ask(png, _LETTERING_SECONDS))
    except Died as death:
        raise RenderFailed(f"reading the picture {death}") from None


class Died(Exception):
    """The request ended its worker."""

    def __init__(self, out_of_time: bool) -> None:
        super().__init__("ran out of time" if out_of_time else "ended its worker")
        self.out_of_time = out_of_time


class _Worker:
    """It is driven by a thread, so it belongs to no event loop."""

    def __init__(self, job: str) -> None:
        self._job, self._is_ended = job, False
        self._process: Popen[bytes] | None = None

    def ask(self, request: object) -> object:
        try:
            return self._exchange(self._process or self._start(), request)
        except Died as death:
            if death.out_of_time or self._is_ended:
                raise
        # It may have been killed from outside, or worn out by others: only a second death, in a
        # new process, is the request's doing.
        return self._exchange(self._start(), request)

    def end(self) -> None:
        self._is_ended = True
        if self._process:
            self._process.kill()

    def _start(self) -> Popen[bytes]:
        command = [sys.executable, "-P", "-m", "eyechart.game.svg.worker", self._job]
        path = os.pathsep.join(filter(None, sys.path))
        # Each BLAS thread would take address space from the drawing.
        env = os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
        try:
            # In a session of its own, since Ctrl-C is the parent's to handle.
            self._process = Popen(
                command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=env, start_new_session=True
            )
            self._exchange(self._process, None)
        except (OSError, Died) as error:
            raise RenderFailed(f"the {self._job} worker could not start: {error!r}") from None
        return self._process

    def _exchange(self, process: Popen[bytes], request: object) -> object:
        """Send the request, if there is one, and wait for a reply."""
        assert process.stdin
        assert process.stdout
        started, watchdog = time.monotonic(), threading.Timer(_STALL_SECONDS, process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            if self._is_ended:  # While it was starting.
                process.kill()
            if request is not None:
                pickle.dump(request, process.stdin)
                process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(OSError), process:
                process.kill()
            is_stalled = time.monotonic() - started >= _STALL_SECONDS
            if is_stalled and sys.platform != "win32":
                raise RenderFailed(f"a worker was stalled for {_STALL_SECONDS} seconds") from None
            raise Died(is_stalled or process.returncode == _OUT_OF_TIME) from None
        finally:
            watchdog.cancel()
        if isinstance(reply, RuntimeError):
            raise RenderFailed(reply)
        return reply


class Pool:
    """At most `size` workers for one job, started as they are needed."""

    def __init__(self, job: str, size: int) -> None:
        self._job, self._size = job, size
        self._idle: list[_Worker] = []
        self._limiter: RunVar[CapacityLimiter] = RunVar(f"eyechart-{job}")
        atexit.register(self.close)

    async def ask(self, request: object, cpu_seconds: float) -> object:
        """The worker's reply. Raises `Died` if the request is to blame, else `RenderFailed`."""
        self._limiter.set(limiter := self._limiter.get(None) or CapacityLimiter(self._size))
        async with limiter:
            worker = self._idle.pop() if self._idle else _Worker(self._job)
            try:
                asked = (request, cpu_seconds)
                reply = await to_thread.run_sync(worker.ask, asked, abandon_on_cancel=True)
            except BaseException:  # If it was cancelled, the request may still be running.
                worker.end()
                raise
            self._idle.append(worker)
        return reply

    def close(self) -> None:
        while self._idle:
            self._idle.pop().end()


_POOLS = {name: Pool(name, min(4, os.cpu_count() or 1)) for name in get_args(Renderer)}
_POOLS["lettering"] = Pool("lettering", 1)
