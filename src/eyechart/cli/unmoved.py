"""Commands that their own modules are yet to declare."""

import sys
from pathlib import Path

import click

INCOMPLETE = 1
main = click.Group()


def _amount(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not value >= 0:  # Nor NaN.
        raise click.BadParameter(f"expected a number from 0 up, not {value}")
    return value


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
