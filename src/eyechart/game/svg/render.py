"""From a reply to its picture or its foul, within limits, in worker processes that are reused."""

import atexit
import os
import pickle
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module
from importlib.metadata import version
from subprocess import DEVNULL, PIPE, Popen
from typing import Literal, cast, get_args

from anyio import CapacityLimiter, fail_after, to_thread
from anyio.lowlevel import RunVar

from eyechart.errors import EyechartError

Renderer = Literal["cairosvg", "resvg"]

SIDE = 512
MAX_BYTES = 512 * 1024
MAX_ELEMENTS = 5_000
MAX_EXPANDED = 10_000
MAX_DEPTH = 64
MAX_CPU_SECONDS = 20
MAX_MEMORY = 2 * 1024**3
# Raise this whenever a change to the checks or the translation changes pictures or fouls.
TRANSLATION_VERSION = 1
UNSUPPORTED = {"cairosvg": ("filter", "animate"), "resvg": ("animate",)}
"""The SVG names of what each renderer can't show, for the drawing rules."""
# Only for a worker that gets no CPU at all: the real limit is on CPU time.
_STALL_SECONDS = 600
_LETTERING_SECONDS = 120
_OUT_OF_TIME = -getattr(signal, "SIGPROF", 0)
_INSTALL_RESVG = 'pip install "resvg-py>=0.5"'


class Foul(StrEnum):
    """In order: the first that applies is named."""

    TIMEOUT = "timeout"
    TRUNCATED = "truncated"
    INVALID = "invalid"
    EMBEDDED = "embedded"
    TEXT = "text"
    BLANK = "blank"
    LETTERING = "lettering"


@dataclass
class Rendered:
    """A picture, or the foul that left none."""

    png: bytes | None = None
    foul: Foul | None = None
    cause: str = ""
    flags: tuple[str, ...] = ()
    """Effects that the drawing uses and the renderer could not show."""
    elements: int = 0
    """As written, the root included; 0 if the drawing was not parsed."""


class Fouled(Exception):
    """The drawing broke a rule."""

    def __init__(self, foul: Foul, cause: str) -> None:
        super().__init__(" ".join(cause.split())[:160])
        self.foul = foul


class RenderFailed(Exception):
    """Our fault or the machine's, never the drawing's."""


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


async def render_reply(reply: str, renderer: Renderer) -> Rendered:
    """The last complete SVG in `reply` as a PNG, or its foul. Any other fault is `RenderFailed`."""
    try:
        return cast(Rendered, await _POOLS[renderer].ask(reply, MAX_CPU_SECONDS))
    except TimeoutError:
        return Rendered(None, Foul.INVALID, f"not drawn in {MAX_CPU_SECONDS} seconds")
    except _Died:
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
    """The pieces of text in the picture, then those joined in reading order; or `RenderFailed`."""
    try:
        return cast(list[str], await _POOLS["lettering"].ask(png, _LETTERING_SECONDS))
    except (TimeoutError, _Died) as death:
        raise RenderFailed(f"reading the picture {death}") from None


class _Died(Exception):
    """The worker ended, and not for lack of time, which is a `TimeoutError`."""


class Pool:
    """At most `size` workers for one job, started as they are needed. Event loops share them."""

    def __init__(self, job: str, size: int) -> None:
        self._job, self._size = job, size
        self._idle: list[Popen[bytes]] = []
        self._limiter: RunVar[CapacityLimiter] = RunVar(f"eyechart-{job}")
        atexit.register(self.close)

    async def ask(self, request: object, cpu_seconds: float) -> object:
        self._limiter.set(limiter := self._limiter.get(None) or CapacityLimiter(self._size))
        async with limiter:
            worker = self._idle.pop() if self._idle else await self._start()
            try:
                reply = await _exchange(worker, (request, cpu_seconds))
            except _Died:
                # It may have been killed from outside, or worn out by others: only a second death,
                # in a new process, is the request's doing.
                worker = await self._start()
                reply = await _exchange(worker, (request, cpu_seconds))
            self._idle.append(worker)
        return reply

    async def _start(self) -> Popen[bytes]:
        command = [sys.executable, "-P", "-m", "eyechart.game.svg.worker", self._job]
        path = os.pathsep.join(filter(None, sys.path))
        # Each BLAS thread would take address space from the drawing.
        env = os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
        try:
            # In a session of its own, since Ctrl-C is the parent's to handle.
            worker = Popen(
                command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=env, start_new_session=True
            )
            await _exchange(worker, None)
        except (OSError, _Died) as error:
            raise RenderFailed(f"the {self._job} worker could not start: {error!r}") from None
        return worker

    def close(self) -> None:
        while self._idle:
            self._idle.pop().kill()


async def _exchange(worker: Popen[bytes], request: object) -> object:
    """Send the request, if there is one, and wait for the reply. Any failure ends the worker."""

    def in_thread() -> object:
        if request is not None and worker.stdin:
            pickle.dump(request, worker.stdin)
            worker.stdin.flush()
        if isinstance(reply := worker.stdout and pickle.load(worker.stdout), RuntimeError):
            raise RenderFailed(reply)
        return reply

    try:
        with fail_after(_STALL_SECONDS):
            return await to_thread.run_sync(in_thread, abandon_on_cancel=True)
    except BaseException as error:  # If it was cancelled, the request may still be running.
        with suppress(OSError), worker:
            worker.kill()
        if not isinstance(error, OSError | EOFError | pickle.UnpicklingError):
            raise
        is_stalled = isinstance(error, TimeoutError)
        if is_stalled and sys.platform != "win32":
            raise RenderFailed(f"a worker was stalled for {_STALL_SECONDS} seconds") from None
        if is_stalled or worker.returncode == _OUT_OF_TIME:
            raise TimeoutError("ran out of time") from None
        raise _Died("ended its worker") from None


_POOLS = {name: Pool(name, min(4, os.cpu_count() or 1)) for name in get_args(Renderer)}
_POOLS["lettering"] = Pool("lettering", 1)
