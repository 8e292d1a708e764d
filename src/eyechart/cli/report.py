"""`eyechart report`."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click

from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.terminal import show, tell
from eyechart.errors import EyechartError
from eyechart.results.left_out import earlier_data, logs_left_out
from eyechart.results.report import read_report
from eyechart.results.report_tables import sections
from eyechart.results.rows import flat_grid, report_rows
from eyechart.results.scorecard import Scorecard
from eyechart.results.scorecard import scorecard as scorecard_of
from eyechart.results.scorecard_tables import scorecard_grid, scorecard_rows, scorecard_sections
from eyechart.results.tables import Grid, Section, printable
from eyechart.store.prices import read_prices


def print_report(
    logs: Sequence[str],
    format: str = "table",
    out: Path | None = None,
    prices: str | None = None,
    with_published: bool = False,
    with_questions: bool = False,
    by: Sequence[str] = (),
    scorecard: bool = False,
    title: str | None = None,
    url: str | None = None,
) -> bool:
    """Whether every log could be read."""
    if with_questions and not out:
        raise EyechartError("--with-questions puts the questions in the site, so it needs --out.")
    if (title or url) and not out:
        raise EyechartError("--title and --url are the site's, so they need --out.")
    if url and not re.fullmatch(r"https?://[^\s@?#]+", url):
        raise EyechartError("--url is the site's address, such as https://example.org/vision/.")
    load_dotenv()  # An object store's keys may be there.
    if scorecard and by:
        raise EyechartError("--by breaks down a benchmark's own table, so leave out --scorecard.")
    report = read_report(logs, read_prices(prices) if prices else None, by)
    skipped = report.skipped
    left_out = [
        f"skipped {log}: {why}" for log, why in (skipped.unreadable | skipped.unknown).items()
    ]
    left_out += [f"{log} is incomplete, with no result." for log in skipped.resultless]
    if foreign := len(skipped.foreign):
        tell(f"Left out {foreign} logs of tasks that are not eyechart's.")
    if not (report.boards or (report.games and not scorecard)):
        causes = "".join(f"\n  {printable(line)}" for line in left_out)
        raise EyechartError(f"Found no eyechart results in {', '.join(logs)}.{causes}")
    for line in left_out:
        tell(f"WARNING: {line}")
    for name, hint in report.unused_prices.items():
        tell(f"WARNING: {prices} has a price for {name}, but no log has that name.{hint}")
    card = scorecard_of(report) if scorecard or out else None
    if scorecard and card:
        unread = [f"{log} can't be read: {why}" for log, why in skipped.unreadable.items()]
        print_scorecard(
            card, format, [*unread, *logs_left_out(skipped), *report.outdated, *report.notes]
        )
    else:
        for line in (*map(str, earlier_data(report.earlier)), *report.outdated, *report.notes):
            tell(line)
        rows = partial(report_rows, report, with_published)
        _print(sections(report, with_published), rows, lambda: flat_grid(rows()), format)
    if out:
        from eyechart.site.build import build_site

        index = build_site(
            report,
            out,
            with_published=with_published,
            with_questions=with_questions,
            title=title,
            url=url,
            card=card,
        )
        click.echo(f"The site is at {index}", err=True)
    return not skipped.unreadable


def print_scorecard(card: Scorecard, format: str, notes: Sequence[str] = ()) -> None:
    shown = scorecard_sections(card)
    shown[0].notes += notes
    _print(shown, partial(scorecard_rows, card), partial(scorecard_grid, card), format)
    if format in ("json", "csv"):  # They have no place for these.
        for line in (*card.notes, *notes, *(f"Not begun: {name}." for name in card.absent)):
            tell(line)


def _print(
    shown: Sequence[Section], rows: Callable[[], object], grid: Callable[[], Grid], format: str
) -> None:
    if format == "json":
        click.echo(json.dumps(rows(), indent=1))
    elif format == "csv":
        show([Section(grids=[grid()])], format)
    else:
        show(shown, format)
    if format in ("json", "csv"):
        for note in (note for section in shown for note in section.notes if "To finish" in note):
            tell(f"WARNING: {note}")
    for caution in (caution for section in shown for caution in section.cautions):
        tell(f"WARNING: {caution}")
