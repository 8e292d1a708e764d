"""Keeping a long run's memory flat."""

import ctypes
import gc
import platform
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

_M_ARENA_MAX = -8
_COLLECTIONS = 16
_LEAST_STEP = 300

_is_frozen = False
"""By a run of ours. Counting what is frozen takes a walk through all of it."""


def share_one_heap() -> None:
    """glibc gives each thread a heap, and each heap keeps the largest picture that it has held."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


@contextmanager
def lean_memory() -> Iterator[None]:
    """Collections skip what exists now, the SDKs and the dataset, and free samples sooner."""
    global _is_frozen
    # This can't be undone, so it is only for a process that ends with the run.
    if Path(sys.argv[0]).name in ("inspect", "eyechart"):
        share_one_heap()
    if _is_frozen or gc.get_freeze_count():  # Another run, or the user's program, has done so.
        yield
        return
    gc.freeze()
    _is_frozen = True
    try:
        yield
    finally:
        gc.unfreeze()
        _is_frozen = False


@contextmanager
def without_collections() -> Iterator[None]:
    """For work that makes many objects and keeps them. Collections would take a third of it."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@contextmanager
def paced_collections(steps: int) -> Iterator[Callable[[], None]]:
    """Full collections at even intervals of `steps`. Call what this yields after each step.

    With a thousand samples open, Python's own pace walks them all too often. But a finished
    sample is freed only by a full collection, so there must be some.
    """
    taken, interval = count(1), max(steps // _COLLECTIONS, _LEAST_STEP)

    def step() -> None:
        if next(taken) % interval == 0:
            gc.collect()

    thresholds = gc.get_threshold()
    gc.set_threshold(20_000, thresholds[1], 1000)
    try:
        with lean_memory():
            yield step
    finally:
        gc.set_threshold(*thresholds)
