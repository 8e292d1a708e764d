"""`eyechart`: what `inspect` can't do.

A command is a function with `@click.command()` in any module of this package. If it returns False,
the exit code is 1. Importing Inspect takes seconds, so commands and tasks are found by reading
their source, and a module is imported only to run its command.
"""

import ast
import gc
import logging
import os
import re
import sys
from collections import UserDict
from contextlib import redirect_stdout
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple, TextIO, cast

import click

_EXAMPLE = "inspect eval eyechart/vstar_bench --model openai/MODEL --limit 20"


class _Declaration(NamedTuple):
    module: str
    function: ast.FunctionDef
    source: ast.Module


def _declarations(package: str, decorator: str) -> dict[str, _Declaration]:
    """The functions whose first decorator fits a pattern, by the name it captures, or their own."""
    found = {}
    for file in Path(str(files(package))).glob("[a-z]*.py"):
        source = ast.parse(file.read_bytes())
        for function in (each for each in source.body if isinstance(each, ast.FunctionDef)):
            if match := re.match(decorator, "\n".join(map(ast.unparse, function.decorator_list))):
                module = f"{package}.{file.stem}"
                found[match[1] or function.name] = _Declaration(module, function, source)
    return dict(sorted(found.items()))


def _first_line(documented: ast.FunctionDef | ast.Module) -> str:
    return (ast.get_docstring(documented) or "").partition("\n")[0]


_COMMANDS = _declarations("eyechart.cli", r"click\.(?:command|group)\((?:'(\w+)')?\)")


class _LazyCommands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        module, function, _ = self.data[name]
        return getattr(import_module(module), function.name)


class _GuardedOutput:
    """Keeps a failure to write for later, so that the command finishes its work."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.error: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            self.error = error
            # Or Python would fail again, as it flushes on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
        return len(text)


class _Eyechart(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # Importing Inspect and reading logs make millions of objects, and nearly all of them last.
        thresholds = gc.get_threshold()
        gc.set_threshold(200_000, 20)
        stdout = _GuardedOutput(sys.stdout)
        try:
            with redirect_stdout(sys.stdout and cast(TextIO, stdout)):
                return super().main(*args, **options)
        except SystemExit as ending:
            if not (error := stdout.error):
                raise
            if not isinstance(error, BrokenPipeError):  # The reader has had enough, as `head` does.
                click.echo(f"Error: can't write to standard output: {error.strerror}.", err=True)
            sys.exit(ending.code or 1)
        finally:
            gc.set_threshold(*thresholds)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        commands = [(name, _first_line(each.function)) for name, each in _COMMANDS.items()]
        tasks = [  # A task's file starts with "Title (authors): what it is."
            (name, _first_line(each.source).rpartition(": ")[2])
            for name, each in _declarations("eyechart.tasks", r"task\b()").items()
        ]
        for title, rows in (("Commands", commands), ("Tasks", tasks)):
            with formatter.section(title):
                formatter.write_dl(rows)
        with formatter.section("To run one"):
            formatter.write_text(_EXAMPLE)


@click.group(
    cls=_Eyechart,
    commands=_LazyCommands(_COMMANDS),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="eyechart")
def main() -> None:
    """Vision benchmarks for multimodal models. Run one with `inspect eval`, or many with `run`.

    Commands exit 0 on success, 1 on a failed or incomplete run, and 2 on bad usage or input.
    """
    # On a full disk, Inspect's trace would print a traceback for every line.
    logging.raiseExceptions = False


@main.result_callback()
def _exit(succeeded: bool | None) -> None:
    if succeeded is False:
        sys.exit(1)
