"""Commands that their own modules are yet to declare."""

import sys
from pathlib import Path
from typing import Any

import click

INCOMPLETE = 1
main = click.Group()
_FORMATS = click.Choice(["table", "md", "latex", "csv", "json"])


def _share(context: click.Context, option: click.Parameter, value: str) -> tuple[int, int]:
    number, _, of = value.partition("/")
    if not (number.isdecimal() and of.isdecimal() and 1 <= int(number) <= int(of)):
        raise click.BadParameter(f"expected K/N with K from 1 to N, such as 2/8, not {value}")
    return int(number), int(of)


def _amount(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not value >= 0:  # Nor NaN.
        raise click.BadParameter(f"expected a number from 0 up, not {value}")
    return value


@main.command()
@click.argument("path", type=click.Path(path_type=Path), metavar="FILE")
@click.option("--dry-run", is_flag=True, help="List the calls still to make, and their cost.")
@click.option(
    "--until-decided",
    is_flag=True,
    help="Stop each model once it is shown to differ from the baseline.",
)
@click.option("--max-cost", type=float, callback=_amount, help="Spend no more than this now.")
@click.option(
    "--share", default="1/1", callback=_share, metavar="K/N", help="Do only job K's part of N."
)
@click.option("--format", type=_FORMATS, default="table")
def run(**options: Any) -> None:
    """Run, resume or extend the suite in FILE, and print its scorecard.

    A suite lists models and benchmarks. Only the calls that its logs lack are made.
    """
    from eyechart.cli.suite import run_suite

    if not run_suite(**options):
        sys.exit(INCOMPLETE)


_FILE = click.Path(dir_okay=False, path_type=Path)


@main.command()
@click.argument("log")
@click.option("--dry-run", is_flag=True, help="Count the calls still to make, and their cost.")
@click.option("--limit", type=click.IntRange(1), help="Examine a seeded sample of the failures.")
@click.option("--max-cost", type=float, callback=_amount, help="Spend no more than this now.")
@click.option("--prices", metavar="FILE", help="As for `eyechart report`.")
@click.option(
    "--without",
    multiple=True,
    type=click.Choice(["cut_off", "resolution", "reasoning"]),
    help="Leave out the tries for this cause.",
)
@click.option("--max-tokens", type=click.IntRange(1), help="The higher limit for cut-off replies.")
@click.option("--sheet", type=_FILE, metavar="OUT.csv", help="Where to write the failures.")
@click.option("--name", help="If LOG holds several runs: the model's name.")
@click.option("--board", metavar="TEXT", help="And part of the benchmark's title.")
@click.option(
    "-T", "moved", multiple=True, metavar="dataset=PATH", help="The new path of a moved file."
)
@click.option("--model-base-url", metavar="URL", help="The new address of a moved model.")
@click.option("--log-dir", metavar="DIR", help="By default, diagnoses/ beside LOG.")
@click.option("--max-connections", type=click.IntRange(1))
@click.option("--max-retries", type=click.IntRange(0))
@click.option("--format", type=click.Choice(["table", "md", "json"]), default="table")
def diagnose(log: str, **options: Any) -> None:
    """Say why a model fails, by asking each failed question again with one thing changed.

    LOG is a log, a folder or a suite's file. If you run it again, it makes only the missing calls.
    """
    from eyechart.cli.diagnose import diagnose_run

    if not diagnose_run(log, **options):
        sys.exit(INCOMPLETE)


@main.command()
@click.argument("logs", nargs=-1, required=True, metavar="LOGS...")
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True)
@click.option("--sheet", type=_FILE, metavar="OUT.csv", help="Write a sheet for a person.")
@click.option("--read", type=_FILE, metavar="FILLED.csv", help="Read a filled-in sheet.")
@click.option("--blind", is_flag=True, help="List only the questions that blind runs get right.")
@click.option("--board", metavar="TEXT", help="Only the benchmarks with this in their title.")
@click.option("--format", type=click.Choice(["table", "md", "json"]), default="table")
def suspects(logs: tuple[str, ...], **options: Any) -> None:
    """List the questions whose key may be wrong, from several models' runs.

    LOGS are log files or folders, or a suite's file. No model is called.
    """
    from eyechart.cli.suspects import print_suspects

    if not print_suspects(logs, **options):
        sys.exit(INCOMPLETE)


@main.group()
def season() -> None:
    """Seasons of Draw & Guess."""


@season.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Count the calls still to make, and their cost.")
def play(file: Path, dry_run: bool) -> None:
    """Play, resume or extend the season in FILE, and print its standings.

    It makes only the calls that the season's logs lack.
    """
    from eyechart.cli.season import play_season

    if not play_season(file, dry_run):
        sys.exit(INCOMPLETE)


@season.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--name", default="human", show_default=True, help="Yours, for the standings.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--max-cost", type=float, callback=_amount, help="Spend no more than this now.")
def serve(file: Path, name: str, port: int, max_cost: float | None) -> None:
    """Join the season in FILE, on a page that only this machine can open.

    You draw words for its models to guess, and guess their drawings. No model's score changes.
    """
    from eyechart.cli.season import serve_season

    serve_season(file, name, port, max_cost)
