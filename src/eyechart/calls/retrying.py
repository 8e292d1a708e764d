"""Saying that a model's calls are only being retried. Inspect would wait in silence for minutes."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from logging import getLogger

import rich

from eyechart.inspect_internals import show_on_screen

logger = getLogger(__name__)

PATIENCE = 3.0
"""Seconds of failures, with no answer among them, before the user is told."""
_FIRST_GAP = 30.0


class Retries:
    """Of all the calls to one model. Each warning waits twice as long as the one before."""

    def __init__(self) -> None:
        self._failing: dict[object, str] = {}
        """What to say of each call that is being retried."""
        self._since: float | None = None
        self._silent_until, self._gap = 0.0, _FIRST_GAP
        self._timer: asyncio.TimerHandle | None = None

    @contextmanager
    def call(self, caller: str) -> Iterator[Callable[[str], None]]:
        """Yields what takes the cause of each failed attempt."""

        def failed(cause: str) -> None:
            self._failing.pop(failed, None)  # The latest comes last.
            self._failing[failed] = f"{caller} is not answering, and is being retried: {cause}"
            self._since = self._since or time.monotonic()
            self._check()

        try:
            yield failed
        finally:
            self._failing.pop(failed, None)
            if not self._failing:
                self._check()

    def answered(self) -> None:
        self._since = time.monotonic() if self._failing else None

    def _check(self) -> None:
        if self._timer:
            self._timer.cancel()
        if not (self._failing and self._since):
            return
        now, due = time.monotonic(), max(self._since + PATIENCE, self._silent_until)
        if now >= due:
            _warn([*self._failing.values()][-1])
            self._silent_until = due = now + self._gap
            self._gap *= 2
        with suppress(RuntimeError):  # Under trio, the next failure tells.
            self._timer = asyncio.get_running_loop().call_later(due - now, self._check)


def _warn(text: str) -> None:
    logger.warning(text)
    show_on_screen(text)
    # With no display Inspect prints nothing, and only a suite relays what is logged.
    if rich.get_console().quiet and not getLogger("eyechart").handlers:
        print(f"WARNING: {text}", file=sys.stderr)  # Unlike click's, it goes above a progress bar.
