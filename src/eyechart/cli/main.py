"""`eyechart`: what `inspect` can't do.

Each command is declared in its own module, which is imported only to run it. Importing Inspect
takes seconds, so `--help` reads what it says of commands and tasks from their source.
"""

import ast
import gc
import logging
import os
import sys
from collections import UserDict
from contextlib import redirect_stdout
from importlib import import_module
from importlib.resources import files
from typing import Any, TextIO, cast

import click

# The module and the function of each. One that returns False has failed, or left work undone.
_COMMANDS = {
    "audit": ("audit", "audit"),
    "compare": ("compare", "compare"),
    "complete": ("complete", "complete"),
    "demo": ("demo", "demo"),
    "diagnose": ("diagnose", "diagnose"),
    "download": ("catalog", "download"),
    "gate": ("gate", "gate"),
    "import": ("importing", "import_replies"),
    "init": ("init", "init"),
    "list": ("catalog", "list_benchmarks"),
    "perceptionbench": ("script", "run_script"),
    "probes": ("probes", "probes"),
    "report": ("report", "report"),
    "run": ("suite", "run"),
    "season": ("season", "season"),
    "suspects": ("suspects", "suspects"),
}


class _LazyCommands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        module, function = self.data[name]
        command = getattr(import_module(f"eyechart.cli.{module}"), function, None)
        if not isinstance(command, click.Command):
            return import_module("eyechart.cli.unmoved").main.commands[name]
        return command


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
        commands = []
        for name, (module, function) in _COMMANDS.items():
            source = ast.parse((files("eyechart.cli") / f"{module}.py").read_bytes())
            declared = {each.name: each for each in _functions(source)}
            commands.append((name, _first_line(declared.get(function, source))))
        tasks = []
        for file in files("eyechart.tasks").iterdir():
            source = ast.parse(file.read_bytes() if file.name.endswith(".py") else "")
            for each in _functions(source):
                if "task" in map(ast.unparse, each.decorator_list):
                    # A task's file starts with "Title (authors): what it is."
                    tasks.append((each.name, _first_line(source).rpartition(": ")[2]))
        for title, rows in (("Commands", commands), ("Tasks", sorted(tasks))):
            with formatter.section(title):
                formatter.write_dl(rows)
        with formatter.section("To run one"):
            formatter.write_text(
                "inspect eval eyechart/vstar_bench --model openai/MODEL --limit 20"
            )


def _functions(source: ast.Module) -> list[ast.FunctionDef]:
    return [each for each in source.body if isinstance(each, ast.FunctionDef)]


def _first_line(documented: ast.Module | ast.FunctionDef) -> str:
    return (ast.get_docstring(documented) or "").partition("\n")[0]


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
