"""Results on standard output, and progress and warnings on standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from eyechart.results.tables import BARS, Section, render
from eyechart.results.text import money, printable

_ASCII = str.maketrans(f"─{BARS}", "-12345678")
_SECONDS_BETWEEN_LINES = 20


def output(format: str, sections: Sequence[Section], as_json: object = None) -> None:
    """A command's result, in the form that `--format` asks for."""
    is_json = format == "json"
    text = json.dumps(as_json, indent=1, default=asdict) if is_json else render(sections, format)
    is_unicode = "utf" in (getattr(sys.stdout, "encoding", None) or "utf").lower()
    click.echo(text if is_unicode or format != "table" else text.translate(_ASCII))


def tell(*lines: str) -> None:
    """Progress, on standard error. Each is one line however long, for scripts."""
    for line in lines:
        click.echo(printable(line), err=True)


def warn(*warnings: object) -> None:
    tell(*(f"WARNING: {warning}" for warning in warnings))


def tell_cost(spent: float) -> None:
    if spent:
        tell(f"The calls that have a price cost {money(spent)}.")


@contextmanager
def progress(totals: Mapping[str, int]) -> Iterator[Callable[[str], None]]:
    """A bar for each name; in a file or a pipe, a line now and then. Yields what advances one."""
    console, name = Console(stderr=True), TextColumn("{task.description}", markup=False)
    columns = (name, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    refreshed, is_piped = time.monotonic(), not console.is_terminal
    # No thread refreshes it, since workers are forked meanwhile.
    bars = Progress(*columns, console=console, transient=True, auto_refresh=False, disable=is_piped)
    with bars:
        rows = {name: bars.add_task(printable(name), total=n) for name, n in totals.items()}

        def advance(name: str) -> None:
            nonlocal refreshed
            bars.advance(rows[name])
            if time.monotonic() - refreshed > (_SECONDS_BETWEEN_LINES if is_piped else 0.1):
                refreshed = time.monotonic()
                bars.refresh()
                if is_piped:
                    tell(", ".join(f"{t.description} {t.completed}/{t.total}" for t in bars.tasks))

        yield advance
