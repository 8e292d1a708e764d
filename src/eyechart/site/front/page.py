"""The front page: the scorecard, trends, who leads each benchmark, and pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eyechart.results.columns import Column, Result
from eyechart.results.left_out import LeftOut
from eyechart.results.scorecard import Scorecard
from eyechart.site.accuracy.rows import Published, doubt_said, numbered, short_names
from eyechart.site.front.gallery import gallery
from eyechart.site.front.trends import trend_charts
from eyechart.site.language import Text, joined, listed, say
from eyechart.site.privacy import public
from eyechart.site.site import Leader, Site
from eyechart.site.verdicts import who_leads
from eyechart.store.sources import Skipped


@dataclass(frozen=True)
class Cell:
    entry: Result | None
    page: str | None = None


@dataclass(frozen=True)
class Heading:
    name: str
    page: str
    is_control: bool
    caveat: Text | None
    """What it is, if its name could pass for a whole published benchmark's."""


def add_front_page(
    site: Site, card: Scorecard, boards: Sequence[Published], skipped: Skipped
) -> None:
    site.add_section(Path(__file__).parent)
    published = {id(each.board): each for each in boards}
    run_pages = {id(row.run): row.page for each in boards for row in each.rows}
    columns = sorted(card.columns, key=lambda column: column.is_control)
    names = short_names(
        numbered([public(row.name) for row in card.rows]), [r.model for r in card.rows]
    )
    has_mean = len(card.averaged) > 1

    def cell(column: Column, name: str) -> Cell:
        entry = column.entries.get(name)
        return Cell(entry, run_pages.get(id(entry.run)) if entry else None)

    rows = list(zip(names, card.rows, strict=True))
    means = [
        Leader(mean.tier, name, score.value, score.low, score.high)
        for name, row in rows
        if has_mean and (mean := card.means.get(row.name)) and (score := mean.score)
    ]
    headings = [_heading(column, published[id(column.board)]) for column in columns]
    charts = zip(headings, trend_charts(site, card, columns), strict=True)
    site.add_page(
        "index",
        "front/index.html",
        title=site.title or say("index.title"),
        headings=headings,
        rows=[
            (name, Cell(card.means.get(row.name)), [cell(c, row.name) for c in columns])
            for name, row in rows
        ],
        doubts=[
            joined([say(f"front.doubt.{of}", name=public(column.name)), doubt_said(doubt)])
            for column, doubt in card.doubts
            for of in ["column" if column.doubt else "mean"]
        ],
        left_out=[_left_out(each) for each in card.left_out if each.kind != "games"],
        averaged=[public(column.name) for column in card.averaged] if has_mean else [],
        absent=list(map(public, card.absent)),
        overall=who_leads(means) if len(means) > 1 else None,
        trends=[(heading, chart) for heading, chart in charts if chart],
        verdicts=[entry.verdict or who_leads(entry.leaders) for entry in site.entries],
        has_own_pictures=any(site.exhibits),
        gallery=gallery(site) if site.entries else [],
        skipped=skipped,
    )


def _left_out(each: LeftOut) -> Text:
    rows = listed(list(map(public, each.rows)), len(each.rows))
    return say(f"front.left_out.{each.kind}", name=public(each.name), rows=rows)


def _heading(column: Column, published: Published) -> Heading:
    name, board = public(column.name), column.board
    fullest = max(column.runs.values(), key=lambda run: len(run.questions))
    values = {"name": name, "title": published.title}
    caveat = None
    if fullest.is_partial:
        caveat = say("front.is_part", n=len(fullest.questions), of=fullest.dataset_size, **values)
    elif board.origin != "published" and not board.description.is_users_own:
        caveat = say("front.is", **values)
    return Heading(name, published.page, column.is_control, caveat)
