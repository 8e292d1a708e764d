"""`eyechart`: what `inspect` can't do.

A command is a function with `@click.command()` in any module of this package. If it returns False,
the exit code is 1. Importing Inspect takes seconds, so commands and tasks are found by reading
their source, and a module is imported only to run its command.
"""

import ast
import gc
import logging
import os
import pkgutil
import re
import sys
from collections import UserDict
from contextlib import redirect_stdout
from importlib.resources import files
from typing import Any, NamedTuple, TextIO, cast

import click


class _Declaration(NamedTuple):
    """A command or a task, as its source shows it."""

    reference: str
    """As `module:function`."""
    about: str
    module_about: str
    """Each is the first line of a docstring."""


def _declarations(package: str, decorator: str) -> dict[str, _Declaration]:
    """By name: the one that the pattern `decorator` captures, or else the function's."""
    found = {}
    for file in (each for each in files(package).iterdir() if each.name.endswith(".py")):
        source = ast.parse(file.read_bytes())
        for function in (each for each in source.body if isinstance(each, ast.FunctionDef)):
            if match := re.match(decorator, "\n".join(map(ast.unparse, function.decorator_list))):
                reference = f"{package}.{file.name.removesuffix('.py')}:{function.name}"
                docstrings = (ast.get_docstring(each) or "" for each in (function, source))
                abouts = (text.partition("\n")[0] for text in docstrings)
                found[match[1] or function.name] = _Declaration(reference, *abouts)
    return dict(sorted(found.items()))


_COMMANDS = _declarations("eyechart.cli", r"click\.(?:command|group)\((?:'(\w+)')?\)")
_UNMOVED = _declarations("eyechart.cli", r"main\.(?:command|group)\(\)()")  # TEMPORARY
_COMMANDS = dict(sorted((_UNMOVED | _COMMANDS).items()))  # TEMPORARY


class _LazyCommands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return pkgutil.resolve_name(self.data[name].reference)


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
        commands = [(name, each.about) for name, each in _COMMANDS.items()]
        tasks = [  # A task's file starts with "Title (authors): what it is."
            (name, each.module_about.rpartition(": ")[2])
            for name, each in _declarations("eyechart.tasks", r"task\b()").items()
        ]
        for title, rows in (("Commands", commands), ("Tasks", tasks)):
            with formatter.section(title):
                formatter.write_dl(rows)
        with formatter.section("To run one"):
            formatter.write_text(
                "inspect eval eyechart/vstar_bench --model openai/MODEL --limit 20"
            )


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
