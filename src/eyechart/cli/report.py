"""`eyechart report`, `compare` and `gate`: what logs say, with no model called."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from eyechart import api
from eyechart.cli.arguments import amount, flag, format_option, intervals_option, logs_argument
from eyechart.errors import EyechartError
from eyechart.results.methods import methods
from eyechart.results.paper import paper_tables
from eyechart.results.report import nothing_found, read_report
from eyechart.results.report_tables import sections
from eyechart.results.rows import flat_grid, report_rows
from eyechart.results.scorecard import Scorecard, earlier_data, logs_left_out, scorecard
from eyechart.results.scorecard_tables import (
    run_notes,
    scorecard_grid,
    scorecard_rows,
    scorecard_sections,
)
from eyechart.results.sweeps import MARGIN
from eyechart.results.tables import Grid, Section, ToFinish
from eyechart.results.terminal import output, tell, warn
from eyechart.results.text import printable
from eyechart.store.prices import read_prices

_ROWS_ONLY = ("json", "csv")  # These have no place for notes.
sweep_margin = click.option(
    "--margin",
    default=MARGIN,
    callback=amount,
    metavar="POINTS",
    show_default=True,
    help="How far behind the best a sweep's choice may be.",
)


@click.command()
@logs_argument
@flag("--scorecard", "as_card", help="Print one table of models by benchmarks.")
@format_option("md", "latex", "csv")
@intervals_option
@sweep_margin
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write a site here.")
@click.option("--title", help="The site's title.")
@click.option("--url", help="Where the site will be published, for previews of its links.")
@click.option(
    "--prices", metavar="FILE", help="YAML, per million tokens: MODEL: {input: …, output: …}."
)
@click.option("--by", multiple=True, metavar="COLUMN", help="Break scores down by this column too.")
@flag("--with-published", help="Add published scores, unranked.")
@flag("--with-questions", help="Put the questions in the site. Check that their licence allows it.")
def report(logs: Sequence[str], as_card: bool, format: str, by: Sequence[str], **site: Any) -> bool:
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
    if as_card and by:
        raise EyechartError("--by breaks down a benchmark's own table, so leave out --scorecard.")
    prices, with_published = site.pop("prices"), site["with_published"]
    intervals = site.pop("intervals")
    found = read_report(logs, read_prices(prices) if prices else None, by)
    skipped, notes = found.skipped, [*found.outdated, *found.notes]
    unknown = skipped.unreadable | skipped.unknown
    left_out = [f"skipped {log}: {why}" for log, why in unknown.items()]
    left_out += [f"{log} is incomplete, with no result." for log in skipped.resultless]
    if foreign := len(skipped.foreign):
        tell(f"Left out {foreign} logs of tasks that are not eyechart's.")
    if not (found.boards or (found.games and not as_card)):
        raise nothing_found("eyechart results", logs, left_out)
    warn(*left_out)
    for name, hint in found.unused_prices.items():
        warn(f"{prices} has a price for {name}, but no log has that name.{hint}")
    if as_card:
        notes = [*found.unread, *logs_left_out(skipped), *notes]
        print_scorecard(scorecard(found), format, intervals, site["margin"], notes)
    else:
        tell(*map(str, earlier_data(found.earlier)), *notes)
        rows = report_rows(found, with_published) if format in _ROWS_ONLY else {}
        _print(format, sections(found, with_published), rows, flat_grid(rows))
    if site["out"]:
        from eyechart.site.build import build_site  # It loads matplotlib.

        click.echo(f"The site is at {build_site(found, **site)}", err=True)
    return not skipped.unreadable


def print_scorecard(
    card: Scorecard, format: str, intervals: bool, margin: float, notes: Sequence[str] = ()
) -> None:
    tables = scorecard_sections(card, margin)
    tables[0].notes += notes
    if format == "latex":
        tables[0].notes = [*run_notes(card), *notes]
        comments = "".join(f"% {printable(note)}\n" for note in tables[0].footnotes)
        click.echo(comments + "\n\n".join([*paper_tables(card, intervals), ""]), nl=False)
        warn(*(n for n in tables[0].notes if isinstance(n, ToFinish)), *tables.pop(0).cautions)
    if format in ("md", "latex"):
        tables.append(Section("Methods", [methods(card)]))
    _print(format, tables, scorecard_rows(card, margin), scorecard_grid(card))
    if format in _ROWS_ONLY:
        tell(*card.notes, *notes, *(f"Not begun: {name}." for name in card.absent))


def _print(format: str, tables: Sequence[Section], as_json: object, as_csv: Grid) -> None:
    """Warnings go to standard error too, since a report is likely to go to a file."""
    output(format, [Section(grids=[as_csv])] if format == "csv" else tables, as_json)
    notes = [note for section in tables for note in section.notes if format in _ROWS_ONLY]
    warn(*(note for note in notes if isinstance(note, ToFinish)))
    warn(*(caution for section in tables for caution in section.cautions))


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
@click.option(
    "--board", metavar="TEXT", help="Only this column of a suite, or this part of a title."
)
@click.option(
    "--show",
    type=click.IntRange(0),
    default=20,
    show_default=True,
    help="How many differing questions or words to list. JSON lists them all.",
)
@format_option()
def compare(a: str, b: str, show: int, format: str, **where: Any) -> bool:
    """Compare two runs: how far A is ahead of B, and on which questions.

    A and B are logs, or folders that each hold one run. A log of Draw & Guess stands for the
    model that drew in it. Runs of the eye chart also get their thresholds side by side.
    """
    found = api.compare(a, b, where["within"], board=where["board"])
    every = found if isinstance(found, list) else [found]
    rows = [each.model_dump() for each in every]
    output(format, found.sections(show), rows if rows[1:] else rows[0])
    return all(each.complete for each in every)


@click.command()
@logs_argument
@click.option("--baseline", metavar="NAME", help="With a suite's file, by default its own.")
@click.option("--candidate", metavar="NAME", required=True)
@click.option(
    "--margin", default=0.0, callback=amount, metavar="POINTS", help="Allow a drop this small."
)
@format_option("md")
def gate(logs: Sequence[str], candidate: str, margin: float, format: str, **given: Any) -> bool:
    """Exit 1 if the candidate is really worse on any benchmark, or a run is incomplete.

    LOGS are log files or folders, or a suite's file. No model is called.
    """
    result = api.gate(logs, candidate=candidate, baseline=given["baseline"], margin=margin)
    output(format, result.sections(), result.model_dump())
    return result.passed
