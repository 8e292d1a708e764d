"""The arguments and options that several commands share, as decorators."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from eyechart.errors import EyechartError

FILE = click.Path(dir_okay=False, path_type=Path)
ALL_FORMATS = ("table", "md", "latex", "csv", "json")


def format_option(formats: tuple[str, ...] = ("table", "md", "json")) -> Callable[..., Any]:
    return click.option("--format", type=click.Choice(formats), default="table")


def amount(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not value >= 0:  # Nor NaN, which `FloatRange` lets through.
        raise click.BadParameter(f"expected a number from 0 up, not {value}")
    return value


def named_value(flag: str, text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not (name and value):
        raise EyechartError(f"{flag} {text}: expected NAME=VALUE.")
    return name, value


logs_argument = click.argument("logs", nargs=-1, required=True, metavar="LOGS...")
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
