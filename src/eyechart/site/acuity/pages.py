"""A page for each eye chart, one for each of its runs, and one for each of its families."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from eyechart.generated.acuity_families import CHART_FAMILIES, VERSION, ChartFamily
from eyechart.generated.thresholds import Status
from eyechart.results.acuity import above_chance, holm_p
from eyechart.results.answers import Answer
from eyechart.results.boards import Board
from eyechart.results.tables import clipped, p_value
from eyechart.site import accuracy
from eyechart.site.accuracy.browser import add_browser
from eyechart.site.accuracy.entry import leaders, notes
from eyechart.site.accuracy.rows import Published, named, rows_of, sources_of, titled
from eyechart.site.acuity import words
from eyechart.site.acuity.curves import (
    Series,
    curves_figure,
    families_of,
    legend_chart,
    panel_chart,
    series_of,
)
from eyechart.site.acuity.examples import Example, examples
from eyechart.site.acuity.ladders import Line, thresholds_chart
from eyechart.site.acuity.scale import amounts_of
from eyechart.site.figures import Chart, as_svg
from eyechart.site.language import Text, say
from eyechart.site.site import Entry, Exhibit, Site
from eyechart.stats.paired import ALPHA


def add_acuity_pages(site: Site, boards: Sequence[Board], with_questions: bool) -> list[Published]:
    added: list[Published] = []
    if not boards:
        return added
    for folder in (Path(accuracy.__file__).parent, Path(__file__).parent):
        site.add_section(folder)
    words.add_family_strings(site.strings)
    units = {name: say(f"acuity.{name}.unit") for name in CHART_FAMILIES}
    examples_of = cache(partial(examples, site))
    for board, unique in titled(boards):
        page, rows = site.page_name(unique), rows_of(board)
        title = say("acuity.title", data=unique.removeprefix(f"{board.description.title}, "))
        runs = series_of(rows)
        family_pages = {f.name: site.page_name(page, f.name) for f in families_of(runs)}
        for row in rows:
            row.page = site.page_name(page, row.short_name)
        browser = (
            add_browser(site, board, rows, page, title, with_questions, _level, units)
            if rows
            else None
        )
        add_page = partial(
            site.add_page,
            section=page,
            board=board,
            board_title=title,
            browser=browser,
            with_questions=with_questions,
            rows=rows,
            runs=runs,
            families=families_of(runs),
            family_pages=family_pages,
            words=words,
            statuses=list(Status),
            above_chance=above_chance,
            alpha=ALPHA,
        )
        for number, (row, run) in enumerate(zip(rows, runs, strict=True)):
            heading = say("acc.run_of", name=row.name, board=title)
            add_page(
                row.page,
                "acuity/run.html",
                title=heading,
                row=row,
                number=number,
                **_run(site, run),
            )
        for family in families_of(runs):
            add_page(
                family_pages[family.name],
                "acuity/family.html",
                title=say("acc.run_of", name=words.name(family), board=title),
                **_family(site, board, family, runs, examples_of),
            )
        add_page(
            page,
            "acuity/board.html",
            title=title,
            failed=named(board.failed),
            sources=sources_of(board),
            results=[result for run in runs for result in run.found.values()],
            panels=_panels(site, runs),
            legend=legend_chart(site, runs) if runs else None,
            grid=as_svg(site, curves_figure(runs)) if runs else None,
        )
        if board.basis["task version"] == str(VERSION) and not with_questions:
            shown = families_of(runs)
            site.exhibits.append([_exhibit(f, examples_of(f), family_pages[f.name]) for f in shown])
        label: Text = say("acuity.label") if len(boards) == 1 else title
        about = say("acuity.about")
        site.add_entry(Entry(page, title, about, leaders(rows), notes(board, rows), label))
        added.append(Published(board, page, title, rows, browser))
    return added


def _level(attempt: Answer) -> int | None:
    family = CHART_FAMILIES.get(attempt.category or "")
    amounts = family.amounts if family else ()
    return amounts.index(attempt.amount) + 1 if attempt.amount in amounts else None


def _exhibit(family: ChartFamily, found: Sequence[Example], page: str) -> Exhibit:
    example = found[len(found) // 3]
    caption = say("acuity.exhibit", family=words.name(family), answer=example.answer)
    return Exhibit(example.pictures[-1].address, clipped(example.question, 80), caption, page)


def _panels(site: Site, runs: Sequence[Series]) -> list[tuple[ChartFamily, Chart]]:
    return [(family, panel_chart(site, family, runs)) for family in families_of(runs)]


def _run(site: Site, run: Series) -> dict[str, Any]:
    lines = [
        Line(words.name(r.family), r, amounts_of([r]), run.pen.hollow, words.axis(r.family))
        for r in run.found.values()
    ]
    return {
        "found": run.found,
        "chart": thresholds_chart(site, lines),
        "panels": _panels(site, [run]),
        "holm_p": {name: p_value(p) for name, p in holm_p(run.found).items()},
    }


def _family(
    site: Site,
    board: Board,
    family: ChartFamily,
    runs: Sequence[Series],
    examples_of: Callable[[ChartFamily], list[Example]],
) -> dict[str, Any]:
    asked = [(run, run.found[family.name]) for run in runs if family.name in run.found]
    amounts = amounts_of(result for _, result in asked)
    lines = [Line(run.name, result, amounts, run.pen.hollow) for run, result in asked]
    is_current = board.basis["task version"] == str(VERSION)
    return {
        "family": family,
        "results": [line.result for line in lines],
        "chart": thresholds_chart(site, lines),
        "examples": examples_of(family) if is_current else [],
        "version": VERSION,
    }
