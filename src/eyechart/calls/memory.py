"""Keeping the garbage collector from walking the same objects again and again."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

_COLLECTIONS = 16
_LEAST_STEP = 300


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
        yield step
    finally:
        gc.set_threshold(*thresholds)
