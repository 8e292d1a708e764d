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
from dataclasses import dataclass
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any, TextIO, cast

import click

from eyechart.errors import EyechartError

_EXAMPLE = "inspect eval eyechart/vstar_bench --model openai/MODEL --limit 20"
_STARTERS = {
    "lean.yaml": "For smaller logs and faster runs: inspect eval … --run-config lean.yaml",
    ".env.example": "Copy it to .env, and fill in your keys.",
}


def _declared(package: str, decorator: str) -> dict[str, tuple[str, ast.Module, ast.FunctionDef]]:
    """The functions whose first decorator fits a pattern, by the name it captures, or their own."""
    found = {}
    for file in Path(str(files(package))).glob("[a-z]*.py"):
        source = ast.parse(file.read_bytes())
        for function in (each for each in source.body if isinstance(each, ast.FunctionDef)):
            if match := re.match(decorator, "\n".join(map(ast.unparse, function.decorator_list))):
                found[match[1] or function.name] = f"{package}.{file.stem}", source, function
    return dict(sorted(found.items()))


def _first_line(documented: ast.FunctionDef | ast.Module) -> str:
    return (ast.get_docstring(documented) or "").partition("\n")[0]


class _LazyCommands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        module, _, function = self.data[name]
        return getattr(import_module(module), function.name)


@dataclass
class _GuardedOutput:
    """Keeps a failure to write for later, so that the command finishes its work."""

    stream: TextIO
    error: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        try:
            self.stream.write(text)
            self.stream.flush()
        except OSError as error:
            self.error = error
            # Or Python would fail again, as it flushes on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.stream.fileno())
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
        commands = [(name, _first_line(function)) for name, (_, _, function) in _COMMANDS.items()]
        tasks = [  # A task's file starts with "Title (authors): what it is."
            (name, _first_line(source).rpartition(": ")[2])
            for name, (_, source, _) in _declared("eyechart.tasks", r"task\b()").items()
        ]
        for title, rows in (("Commands", commands), ("Tasks", tasks)):
            with formatter.section(title):
                formatter.write_dl(rows)
        with formatter.section("To run one"):
            formatter.write_text(_EXAMPLE)


_COMMANDS = _declared("eyechart.cli", r"click\.(?:command|group)\((?:'(\w+)')?\)")
_HELP = {"help_option_names": ["-h", "--help"]}


@click.group(cls=_Eyechart, commands=_LazyCommands(_COMMANDS), context_settings=_HELP)
@click.version_option(package_name="eyechart")
def main() -> None:
    """Vision benchmarks for multimodal models. Run one with `inspect eval`, or many with `run`.

    Commands exit 0 on success, 1 on a failed or incomplete run, and 2 on bad usage or input.
    """
    # On a full disk, Inspect's trace would print a traceback for every line.
    logging.raiseExceptions = False
    # The first needs no setting, and the second reads them under its script's names.
    if click.get_current_context().invoked_subcommand not in ("init", "perceptionbench"):
        import_module("eyechart.cli.arguments").load_dotenv()


@main.result_callback()
def _exit(succeeded: bool | None) -> None:
    if succeeded is False:
        sys.exit(1)


@click.command()
def init() -> None:
    """Write lean.yaml and .env.example here. Nothing is overwritten."""
    for name, use in _STARTERS.items():
        if os.path.lexists(name):
            click.echo(f"{name} is already here, and was left as it is.")
            continue
        # Shipped without its dot, since packaging leaves out hidden files.
        content = (files("eyechart") / "data/starter" / name.lstrip(".")).read_bytes()
        try:
            with open(name, "xb") as file:
                file.write(content)
        except OSError as error:
            raise EyechartError(f"Can't write {name}: {error.strerror}.") from None
        click.echo(f"Wrote {name}. {use}")
