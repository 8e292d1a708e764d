"""`eyechart compare`: two runs, or two players, on what both were asked."""

from collections.abc import Sequence

import click

from eyechart.cli.arguments import format_option
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.terminal import output
from eyechart.results.compare import by_location, by_name, compare_entries
from eyechart.results.compare_tables import comparison_sections
from eyechart.results.report import read_report


@click.command()
@click.argument("a")
@click.argument("b")
@click.option(
    "--in",
    "--season",
    "within",
    multiple=True,
    metavar="LOGS",
    help="Look for A and B by name in these logs, or in the logs of this season's file.",
)
@click.option("--board", metavar="TEXT", help="If several rankings fit: part of one's title.")
@click.option(
    "--show",
    type=click.IntRange(0),
    default=20,
    show_default=True,
    help="How many differing questions or words to list. JSON lists them all.",
)
@format_option(("table", "json"))
def compare(
    a: str, b: str, within: Sequence[str], board: str | None, show: int, format: str
) -> bool:
    """Compare two runs: how far A is ahead of B, and on which questions.

    A and B are logs, or folders that each hold one run. A log of Draw & Guess stands for the
    model that drew in it. Runs of the eye chart also get their thresholds side by side.
    """
    load_dotenv()  # For the keys of remote logs.
    if within:
        entries = by_name(a, b, within, read_report(within), board)
    else:
        entries = by_location(a, b, board)
    comparison = compare_entries(*entries)
    output(format, comparison_sections(comparison, show), comparison.model_dump())
    return comparison.complete
