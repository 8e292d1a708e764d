"""The errors and warnings that users see, and other programs' errors made fit to show."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from logging import getLogger
from pathlib import Path

import click

from eyechart.redaction import without_keys

logger = getLogger("eyechart")
TESTED_INSPECT = "0.3.299"
WITH_ADVICE = 800
"""How long `brief` lets a message be if it also says what to do."""


class EyechartError(click.ClickException):
    """Bad usage or input.

    `inspect` and `eyechart` are both click programs, so both print this without a traceback.
    """

    exit_code = 2
    place = cause = ""

    @classmethod
    def at(cls, file: Path, place: str, cause: object) -> "EyechartError":
        """An error about one `place` in a user's file, such as "line 12"."""
        error = cls(f"{file}, {place}: {cause}")
        error.place, error.cause = place, str(cause)
        return error


@contextmanager
def essential(purpose: str) -> Iterator[None]:
    """Around what leans on Inspect and has no safe fallback. `purpose` is like "hide keys"."""
    try:
        yield
    except (ImportError, AttributeError, LookupError, TypeError, ValueError) as error:
        installed = sys.modules["inspect_ai"].__version__  # Pure packages import this module.
        raise EyechartError(
            f"eyechart can't {purpose} with Inspect {installed}, which has changed "
            f"({brief(str(error), 120)}). It was tested with Inspect {TESTED_INSPECT}. "
            f"To install that: pip install inspect-ai=={TESTED_INSPECT}"
        ) from None


def brief(text: str, longest: int = 300) -> str:
    """One printable line of a server's message, without any key that it echoes."""
    words = without_keys(text[:10_000])[:2000].split()
    line = "".join(char for char in " ".join(words) if char.isprintable())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"
