"""The front page: the scorecard, trends, who leads each benchmark, and pictures."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from eyechart.datasets.questions import readable_text
from eyechart.generated.chart_families import CHART_FAMILIES
from eyechart.generated.questions import example
from eyechart.media.images import encode
from eyechart.media.prepare import upright
from eyechart.results.columns import Column
from eyechart.results.scorecard import Scorecard
from eyechart.results.trends import Trend, trend
from eyechart.site.accuracy.pages import BoardPages
from eyechart.site.accuracy.rows import doubt_text, short_names, who_leads
from eyechart.site.charts import PALETTE, draw, fitted, framed
from eyechart.site.language import PageText, listed, numbered, say
from eyechart.site.privacy import public
from eyechart.site.site import Exhibit, Site
from eyechart.store.sources import Skipped

MOST_PICTURES = 12
_THUMBNAIL_SIDE, _LARGEST_PNG_BYTES = 360, 25_000
_TREND_WIDTH, _TREND_HEIGHT, _LEGEND_ROW = 218, 130, 15


def add_front_page(
    site: Site, card: Scorecard, boards: Sequence[BoardPages], skipped: Skipped
) -> None:
    # Boards and runs can't be hashed.
    pages = {id(each.board): each.page for each in boards}
    pages |= {id(row.run): row.page for each in boards for row in each.rows}
    titles = {id(each.board): each.title for each in boards}
    columns = sorted(card.columns, key=lambda column: column.is_control)
    keys, models = [row.name for row in card.rows], [row.model for row in card.rows]
    names = dict(zip(keys, short_names(numbered(list(map(public, keys))), models), strict=True))
    averaged = [public(column.name) for column in card.averaged if len(card.averaged) > 1]
    means = {names[key]: mean for key, mean in card.means.items() if averaged}
    trends = {column: lines for column in columns if (lines := trend(card, column))}
    line_names = list(dict.fromkeys(line.name for lines in trends.values() for line in lines))
    site.add_page(
        "index",
        "front/index.html",
        title=site.title or say("index.title"),
        columns=columns,
        names=names,
        means=means,
        page_of=lambda board_or_run: pages.get(id(board_or_run)),
        doubts=[
            doubt_text(say(key, name=public(column.name)), doubt)
            for column, doubt in card.doubts
            for key in ["front.doubt.column" if column.doubt else "front.doubt.mean"]
        ],
        caveats=[
            *_left_out(card),
            *filter(None, (_caveat(column, titles[id(column.board)]) for column in columns)),
        ],
        averaged=averaged,
        absent=list(map(public, card.absent)),
        overall=who_leads(means) if len(means) > 1 else None,
        trends={
            column: draw(site, partial(_paint_trend, lines, line_names), _TREND_WIDTH)
            for column, lines in trends.items()
        },
        gallery=list(_gallery(site)) if site.entries else [],
        skipped=skipped,
    )


def _left_out(card: Scorecard) -> Iterator[PageText]:
    for each in card.left_out:
        if each.kind != "games":  # They have pages of their own.
            rows = listed(list(map(public, each.rows)), len(each.rows))
            yield say(f"front.left_out.{each.kind}", name=public(each.name), rows=rows)


def _caveat(column: Column, title: PageText) -> PageText | None:
    """What it is, if its name could pass for a whole published benchmark's."""
    board, values = column.board, {"name": public(column.name), "title": title}
    fullest = max(column.runs.values(), key=lambda run: len(run.questions))
    if fullest.is_partial:
        return say("front.is_part", n=len(fullest.questions), of=fullest.dataset_size, **values)
    is_as_named = board.origin == "published" or board.description.is_users_own
    return None if is_as_named else say("front.is", **values)


def _paint_trend(lines: Sequence[Trend], names: list[str], figure: Figure, width: int) -> None:
    """`names` are those of every chart's lines, so that a line looks the same in each."""
    legend = _LEGEND_ROW * len(lines) * (len(lines) > 1)
    axes = framed(figure, (width, _TREND_HEIGHT + legend), (8, 16, 26 + legend, 34))
    drawn = []
    for line in lines:
        n, steps = names.index(line.name), list(line.scores)
        colour, scores = PALETTE[n % len(PALETTE)], line.scores.values()
        low, high = [100 * s.low for s in scores], [100 * s.high for s in scores]
        axes.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
        values = [100 * score.value for score in scores]
        drawn += axes.plot(steps, values, f"{'osD^v'[n % 5]}-", color=colour, ms=4)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y")
    if legend:
        labels = [fitted(public(line.name) or "default", width - 40, 10) for line in lines]
        figure.legend(drawn, labels, loc="lower left", fontsize=10, frameon=False, borderpad=0)


def _gallery(site: Site) -> Iterator[Exhibit]:
    """One from each board in turn. If no picture may be published, some of the eye chart's."""
    distinct: dict[str, Exhibit] = {}
    for each in filter(None, chain(*zip_longest(*(own[:MOST_PICTURES] for own in site.exhibits)))):
        distinct.setdefault(each.picture, each)  # Several questions may ask about one picture.
    for each in list(distinct.values())[:MOST_PICTURES]:
        yield each._replace(picture=_thumbnail(site, (site.folder / each.picture).read_bytes()))
    for family in () if distinct else ("count", "occlusion", "bars", "letters"):
        question = example(CHART_FAMILIES[family], 3)
        picture = _thumbnail(site, question.pictures.load()[-1])
        yield Exhibit(picture, readable_text(question), say("front.answer", answer=question.answer))


def _thumbnail(site: Site, data: bytes) -> str:
    image = upright(data, _THUMBNAIL_SIDE)
    if len(exact := encode(image, "png")) <= _LARGEST_PNG_BYTES:
        return site.asset(exact, "png")
    return site.asset(encode(image, "jpeg", 60), "jpg")
