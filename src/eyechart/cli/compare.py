"""`eyechart compare`: two runs, or two players, on what both were asked."""

import json
import sys

import click


@click.command()
@click.argument("a")
@click.argument("b")
@click.option(
    "--in",
    "--season",
    "within",
    multiple=True,
    metavar="LOGS",
    help="A and B are names of rows or players in these logs, or in this season's file.",
)
@click.option("--board", metavar="TEXT", help="Where several fit: text from the board's title.")
@click.option(
    "--show",
    type=click.IntRange(0),
    default=20,
    show_default=True,
    help="How many flipped questions or words the table lists. JSON has all.",
)
@click.option("--format", "form", type=click.Choice(["table", "json"]), default="table")
def compare(
    a: str, b: str, within: tuple[str, ...], board: str | None, show: int, form: str
) -> None:
    """The paired difference A minus B, and the questions that flipped.

    A and B are logs, or folders that each hold one run. Logs of Draw & Guess stand for their
    drawers. Runs of the eye chart also get their thresholds side by side.
    """
    from eyechart.cli.compare_tables import print_comparison
    from eyechart.cli.dotenv import load_dotenv
    from eyechart.results.paired_entries import by_location, by_name
    from eyechart.results.paired_kinds import compare_entries

    load_dotenv()  # For the keys of remote logs.
    entries = by_name(a, b, within, board) if within else by_location(a, b, board)
    comparison = compare_entries(*entries)
    if form == "json":
        click.echo(json.dumps(comparison.model_dump(), indent=2))
    else:
        print_comparison(comparison, show)
    if not comparison.complete:
        sys.exit(1)
