"""Writing to standard output and standard error."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any, TextIO, cast

import click

if TYPE_CHECKING:
    from eyechart.results.tables import Section


_PLAIN = str.maketrans("─▁▂▃▄▅▆▇█", "-12345678")


def show(sections: "Sequence[Section]", format: str = "table") -> None:
    from eyechart.results.render import render

    text = render(sections, format)
    is_unicode = "utf" in (getattr(sys.stdout, "encoding", None) or "utf").lower()
    click.echo(text if is_unicode or format != "table" else text.translate(_PLAIN))


def output(format: str, sections: "Sequence[Section]", as_json: object) -> None:
    """A command's result, in the form that `--format` asks for."""
    if format == "json":
        click.echo(json.dumps(as_json, indent=1))
    else:
        show(sections, format)


def tell(line: str) -> None:
    """Progress or a warning, on standard error. It is one line however long, for scripts."""
    from eyechart.results.tables import printable

    click.echo(printable(line), err=True)


@contextmanager
def guarded_output() -> Iterator[None]:
    """If standard output fails, the command finishes its work, and then says so and exits 1."""
    stream = _Output(sys.stdout)
    try:
        with redirect_stdout(sys.stdout and cast(TextIO, stream)):
            yield
    except SystemExit as ending:
        if sys.stdout:
            stream.flush()
        if not (error := stream.error):
            raise
        if not isinstance(error, BrokenPipeError):  # The reader has had enough, as `head` does.
            click.echo(f"Error: can't write to standard output: {error.strerror}.", err=True)
        sys.exit(ending.code or 1)


class _Output:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.error: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except OSError as error:
            self.error = error
            # Or Python would fail again, as it flushes on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
