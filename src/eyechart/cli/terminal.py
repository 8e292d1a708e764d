"""Results on standard output, and progress and warnings on standard error."""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from eyechart.results.render import render
from eyechart.results.tables import BARS, Section, printable

_ASCII = str.maketrans(f"─{BARS}", "-12345678")
_SECONDS_BETWEEN_LINES = 20


def show(sections: Sequence[Section], format: str = "table") -> None:
    text = render(sections, format)
    is_unicode = "utf" in (getattr(sys.stdout, "encoding", None) or "utf").lower()
    click.echo(text if is_unicode or format != "table" else text.translate(_ASCII))


def output(format: str, sections: Sequence[Section], as_json: object) -> None:
    """A command's result, in the form that `--format` asks for."""
    if format == "json":
        click.echo(json.dumps(as_json, indent=1))
    else:
        show(sections, format)


def tell(line: str) -> None:
    """Progress or a warning, on standard error. It is one line however long, for scripts."""
    click.echo(printable(line), err=True)


@contextmanager
def progress(totals: Mapping[str, int]) -> Iterator[Callable[[str], None]]:
    """A bar for each name; in a file or a pipe, a line now and then. Yields what advances one."""
    console = Console(stderr=True)
    name = TextColumn("{task.description}", markup=False)
    columns = (name, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    done: Counter[str] = Counter()
    refreshed = time.monotonic()
    is_piped = not console.is_terminal
    # No thread refreshes it, since workers are forked meanwhile.
    bars = Progress(*columns, console=console, transient=True, auto_refresh=False, disable=is_piped)
    with bars:
        rows = {name: bars.add_task(printable(name), total=n) for name, n in totals.items()}

        def advance(name: str) -> None:
            nonlocal refreshed
            done[name] += 1
            bars.advance(rows[name])
            if time.monotonic() - refreshed > (_SECONDS_BETWEEN_LINES if is_piped else 0.1):
                refreshed = time.monotonic()
                bars.refresh()
                if is_piped:
                    tell(", ".join(f"{name} {done[name]}/{n}" for name, n in totals.items()))

        yield advance
