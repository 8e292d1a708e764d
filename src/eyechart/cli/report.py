"""`eyechart report`."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from eyechart.cli.arguments import ALL_FORMATS, format_option, logs_argument
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.terminal import output, tell
from eyechart.errors import EyechartError
from eyechart.results.left_out import earlier_data, logs_left_out
from eyechart.results.report import read_report
from eyechart.results.report_tables import sections
from eyechart.results.rows import flat_grid, report_rows
from eyechart.results.scorecard import Scorecard
from eyechart.results.scorecard import scorecard as scorecard_of
from eyechart.results.scorecard_tables import scorecard_grid, scorecard_rows, scorecard_sections
from eyechart.results.tables import Grid, Section, ToFinish, printable
from eyechart.store.prices import read_prices


@click.command()
@logs_argument
@click.option("--scorecard", is_flag=True, help="Print one table of models by benchmarks.")
@format_option(ALL_FORMATS)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write a site here.")
@click.option("--title", help="The site's title.")
@click.option("--url", help="Where the site will be published, for previews of its links.")
@click.option(
    "--prices", metavar="FILE", help="YAML, per million tokens: MODEL: {input: …, output: …}."
)
@click.option("--by", multiple=True, metavar="COLUMN", help="Break scores down by this column too.")
@click.option("--with-published", is_flag=True, help="Add published scores, unranked.")
@click.option(
    "--with-questions",
    is_flag=True,
    help="Put the questions in the site. Check that their licence allows it.",
)
def report(
    logs: Sequence[str],
    scorecard: bool,
    format: str,
    prices: str | None,
    by: Sequence[str],
    **site: Any,
) -> bool:
    """Print a leaderboard for each benchmark in LOGS.

    LOGS are log files or folders, local or s3://, or the file of a suite or a season. It exits 1 if
    a log could not be read.
    """
    if site["with_questions"] and not site["out"]:
        raise EyechartError("--with-questions puts the questions in the site, so it needs --out.")
    if (site["title"] or site["url"]) and not site["out"]:
        raise EyechartError("--title and --url are the site's, so they need --out.")
    if site["url"] and not re.fullmatch(r"https?://[^\s@?#]+", site["url"]):
        raise EyechartError("--url is the site's address, such as https://example.org/vision/.")
    if scorecard and by:
        raise EyechartError("--by breaks down a benchmark's own table, so leave out --scorecard.")
    load_dotenv()  # An object store's keys may be there.
    found = read_report(logs, read_prices(prices) if prices else None, by)
    skipped, notes = found.skipped, [*found.outdated, *found.notes]
    unknown = skipped.unreadable | skipped.unknown
    left_out = [f"skipped {log}: {why}" for log, why in unknown.items()]
    left_out += [f"{log} is incomplete, with no result." for log in skipped.resultless]
    if foreign := len(skipped.foreign):
        tell(f"Left out {foreign} logs of tasks that are not eyechart's.")
    if not (found.boards or (found.games and not scorecard)):
        causes = "".join(f"\n  {printable(line)}" for line in left_out)
        raise EyechartError(f"Found no eyechart results in {', '.join(logs)}.{causes}")
    for line in left_out:
        tell(f"WARNING: {line}")
    for name, hint in found.unused_prices.items():
        tell(f"WARNING: {prices} has a price for {name}, but no log has that name.{hint}")
    if scorecard:
        unread = [f"{log} can't be read: {why}" for log, why in skipped.unreadable.items()]
        print_scorecard(scorecard_of(found), format, [*unread, *logs_left_out(skipped), *notes])
    else:
        for line in (*map(str, earlier_data(found.earlier)), *notes):
            tell(line)
        rows = partial(report_rows, found, site["with_published"])
        _print(format, sections(found, site["with_published"]), rows, lambda: flat_grid(rows()))
    if site["out"]:
        from eyechart.site.build import build_site  # It loads matplotlib.

        click.echo(f"The site is at {build_site(found, **site)}", err=True)
    return not skipped.unreadable


def print_scorecard(card: Scorecard, format: str, notes: Sequence[str] = ()) -> None:
    tables = scorecard_sections(card)
    tables[0].notes += notes
    _print(format, tables, partial(scorecard_rows, card), partial(scorecard_grid, card))
    if format in ("json", "csv"):  # They have no place for these.
        for line in (*card.notes, *notes, *(f"Not begun: {name}." for name in card.absent)):
            tell(line)


def _print(
    format: str, tables: Sequence[Section], rows: Callable[[], object], grid: Callable[[], Grid]
) -> None:
    """Warnings go to standard error too, since a report is likely to go to a file."""
    as_text = [Section(grids=[grid()])] if format == "csv" else tables
    output(format, as_text, rows() if format == "json" else None)
    notes = [note for section in tables for note in section.notes if format in ("json", "csv")]
    cautions = [caution for section in tables for caution in section.cautions]
    for warning in (*(note for note in notes if isinstance(note, ToFinish)), *cautions):
        tell(f"WARNING: {warning}")
