"""Whether two LaTeX expressions are equal. They are parsed by a grammar, and never run as code.

SymPy can work on one for ever, so it does so in a process that is ended when its time is up:
`python -m eyechart.rules.expressions` answers each line of JSON with another.
"""

import json
import logging
import math
import os
import signal
import sys
from contextlib import suppress
from functools import lru_cache
from subprocess import DEVNULL, PIPE, Popen
from threading import Lock, Timer
from typing import Any, NamedTuple

SECONDS = 5
_MOST_BYTES = 2**31
_LONGEST = 300
_in_use = Lock()


class Compared(NamedTuple):
    is_equal: bool
    values: list[tuple[float, float]]
    """A pair for a number, or for each part of a tuple. Empty unless all of them are numbers."""


@lru_cache(maxsize=64)
def compare(first: str, second: str) -> Compared | None:
    """None if either can't be parsed, or time runs out."""
    if max(len(first), len(second)) > _LONGEST:
        return None
    with suppress(ValueError, OverflowError):  # Most answers need no SymPy.
        if math.isfinite((a := float(first)) + (b := float(second))) and len(first + second) < 30:
            return Compared(a == b, [(a, b)])
    with _in_use:
        if (worker := _worker(os.getpid())).poll() is not None:
            _worker.cache_clear()
            worker = _worker(os.getpid())
        assert worker.stdout is not None
        (deadline := Timer(SECONDS, worker.kill)).start()
        try:
            print(json.dumps([first, second]), file=worker.stdin, flush=True)
            line = worker.stdout.readline()
        finally:
            deadline.cancel()
        if not line:
            worker.communicate()
    return Compared(*answer) if line and (answer := json.loads(line)) else None


@lru_cache(maxsize=1)
def _worker(parent: int) -> Popen[str]:
    """A forked process starts its own. It ends when its input does."""
    worker = Popen([sys.executable, "-Pm", __name__], -1, None, PIPE, PIPE, DEVNULL, text=True)
    if not (worker.stdout and worker.stdout.readline()):  # Its imports are not on the clock.
        raise RuntimeError("math-verify can't be loaded. Install eyechart again.")
    return worker


def _serve() -> None:
    from latex2sympy2_extended import latex2sympy

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable()
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such limit.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MOST_BYTES, _MOST_BYTES))
    print(json.dumps(_compared(latex2sympy("x"), latex2sympy("1"))), flush=True)
    for line in sys.stdin:
        answer = None
        with suppress(Exception):  # The parser raises nothing narrower.
            answer = _compared(*map(latex2sympy, json.loads(line)))
        print(json.dumps(answer), flush=True)


def _compared(first: Any, second: Any) -> Compared:
    import sympy
    from math_verify import verify

    def parts(each: Any) -> Any:
        if isinstance(each, sympy.Interval):  # As "(3, 4)" is parsed.
            return each.args[:2]
        return each if isinstance(each, sympy.Tuple) else [each]

    with suppress(TypeError, ValueError):  # A part is no real number, or they differ in length.
        pairs = list(zip(parts(first), parts(second), strict=True))
        values = [(float(x.doit()), float(y.doit())) for x, y in pairs]
        if all(math.isfinite(x + y) for x, y in values):
            # math-verify takes any two tiny numbers for equal.
            is_near = all(math.isclose(*pair) for pair in values)
            is_equal = is_near and all(sympy.simplify(x - y).is_zero for x, y in pairs)
            return Compared(is_equal, values)
    return Compared(verify(first, second, timeout_seconds=None), [])


if __name__ == "__main__":
    _serve()
