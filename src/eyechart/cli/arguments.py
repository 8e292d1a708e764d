"""What commands are given: the arguments and options that several share, and `.env`."""

import io
import os
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

import click
from dotenv import dotenv_values, find_dotenv
from dotenv.parser import parse_stream

from eyechart.errors import EyechartError
from eyechart.files.text import read_text

FILE = click.Path(dir_okay=False, path_type=Path)


def format_option(*others: str) -> Callable[..., Any]:
    return click.option("--format", type=click.Choice(["table", *others, "json"]), default="table")


def amount(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not value >= 0:  # Nor NaN, which `FloatRange` lets through.
        raise click.BadParameter(f"expected a number from 0 up, not {value}")
    return value


def named_value(flag: str, text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not (name and value):
        raise EyechartError(f"{flag} {text}: expected NAME=VALUE.")
    return name, value


flag = partial(click.option, is_flag=True)
logs_argument = click.argument("logs", nargs=-1, required=True, metavar="LOGS...")
intervals_option = flag("--intervals", help="Add the intervals to a scorecard in LaTeX.")
max_cost_option = click.option(
    "--max-cost", type=float, callback=amount, help="Spend no more than this now."
)
moved_option = click.option(
    "-T",
    "moved",
    multiple=True,
    callback=lambda context, option, texts: dict(named_value("-T", text) for text in texts),
    metavar="dataset=PATH",
    help="The new path of a moved file.",
)


def load_dotenv(names: Collection[str] = ()) -> dict[str, str]:
    """Add the nearest `.env` to the environment, which takes precedence.

    It is read strictly, since a line that is skipped is a setting that silently doesn't apply.
    `names` are recognised in any letter case. Returns where each added variable was set.
    """
    if not (found := find_dotenv(usecwd=True)):
        return {}
    file, lines = Path(found), {}
    text = read_text(file, encoding="utf-8")  # Inspect reads it too, and knows no other.
    for binding in parse_stream(io.StringIO(text)):
        source = binding.original.string
        line = binding.original.line + source.count("\n", 0, len(source) - len(source.lstrip()))
        if binding.error or (binding.key and (binding.value is None or not binding.key.isascii())):
            # The line itself may hold a key, so it isn't shown.
            raise EyechartError.at(file, f"line {line}", "expected NAME=value")
        lines[binding.key] = line
    added = {}
    values = dotenv_values(stream=io.StringIO(text))
    for name, key in {key.upper() if key.upper() in names else key: key for key in values}.items():
        try:
            if not os.environ.get(name):
                os.environ[name], added[name] = values[key] or "", f"{file}, line {lines[key]}"
        except ValueError:
            cause = f"{name} has a NUL, or a character that this locale lacks (set PYTHONUTF8=1)"
            raise EyechartError.at(file, f"line {lines[key]}", cause) from None
    return added
