"""The static site: a report in, a folder of pages out.

The front page is made here. Each other section is a package, with a function that adds its pages:

    page = site.page_name("draw-guess", board.title)
    chart = ranking_chart(site, [Dot(run.name, run.score) for run in board.runs])
    site.add_page(page, "game/board.html", title=board.title, section=page, chart=chart)
    site.entries.append(NavEntry(page, board.title, verdict=say("game.wins")))

- Its `templates/`, `static/` and `strings.yaml` are found by their names. All sections share one
  namespace, so prefix your own. `phrases.py` says how strings are written.
- Every page is rendered once a language, after all sections have run, into one flat folder.
  Undefined variables are errors, and all text is escaped. `site.py` lists the globals and filters.
- Templates extend `base.html` and import `parts.html`. Pages allow no inline script: put code in
  `static/`, and data in attributes or `site.data`.
- A chart holds names and numbers only. Its titles are HTML, so one file serves both languages.
- Names that come from logs pass through `results.names.public`, which takes out paths and keys.
- A question is published only through its row of the answers table, which follows today's data.
"""

from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from eyechart.datasets.questions import readable_text
from eyechart.generated.chart_families import CHART_FAMILIES
from eyechart.generated.questions import example
from eyechart.media.images import encode, upright
from eyechart.phrases import PageText, say
from eyechart.results.columns import Column
from eyechart.results.gate import gate
from eyechart.results.methods import methods
from eyechart.results.names import public, short_names
from eyechart.results.report import Report
from eyechart.results.scorecard import Scorecard, scorecard
from eyechart.results.scorecard_tables import checkpoints, trend
from eyechart.results.sweeps import Sweep, sweeps_in
from eyechart.site.accuracy.pages import BoardPages, add_accuracy_pages
from eyechart.site.accuracy.questions import add_question_pages
from eyechart.site.accuracy.rows import doubt_text, who_leads
from eyechart.site.acuity.pages import add_acuity_pages
from eyechart.site.charts import Chart, Dot, scatter_chart, trend_chart
from eyechart.site.game.pages import add_game_pages
from eyechart.site.language import listed, numbered, percent, public_phrase
from eyechart.site.site import Exhibit, Site, publishing
from eyechart.store.logs import Skipped
from eyechart.store.record import SAVED

MOST_PICTURES, _THUMBNAIL_SIDE, _LARGEST_PNG_BYTES = 12, 360, 25_000


def build_site(report: Report, out: Path, **options: Any) -> Path:
    """In place of any site in `out`, with the `options` of `Site`. Returns its `index.html`."""
    with publishing(out) as staging:
        site = Site(staging, **options)
        boards = [*add_accuracy_pages(site, report), *add_acuity_pages(site, report)]
        add_question_pages(boards, report)
        add_game_pages(site, report)
        add_front_page(site, scorecard(report), boards, report.skipped)
        site.render()
    return out / "index.html"


def add_front_page(site: Site, card: Scorecard, boards: list[BoardPages], skipped: Skipped) -> None:
    """The scorecard, trends, who leads each benchmark, and pictures."""
    titles = {id(each.board): each.board_title for each in boards}  # Boards can't be hashed.
    pages = {id(each.board): each.page for each in boards}
    pages |= {id(row.run): row.page for each in boards for row in each.rows}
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
        card=card,
        sets=[each for each in card.sets if each.means and each.averaged != card.averaged],
        methods=methods(card),
        names=names,
        means=means,
        page_of=lambda board_or_run: pages.get(id(board_or_run)),
        doubts=[doubt_text(_doubted(own), doubt) for own, doubt in card.doubts],
        caveats=list(_caveats(card, {column: titles[id(column.board)] for column in columns})),
        averaged=averaged,
        absent=list(map(public, card.absent)),
        without_mean=[names[key] for key in card.without_mean],
        overall=who_leads(means) if len(means) > 1 else None,
        news=list(_news(card, names, boards)),
        diagnoses=[(b.board_title, row) for b in boards for row in b.rows if row.diagnosis_page],
        trends={column: trend_chart(site, lines, line_names) for column, lines in trends.items()},
        sweeps=[
            (each, _sweep_chart(site, each), public_phrase(each.sentence))
            for each in sweeps_in(card, site.margin)
        ],
        gallery=list(_gallery(site)) if site.entries else [],
        skipped=skipped,
    )


def _news(
    card: Scorecard, names: dict[str, str], boards: list[BoardPages]
) -> Iterator[tuple[PageText, str, str]]:
    """Where the gate finds a newest checkpoint worse, each with the page and view that show it."""
    places = {id(row.run): (b.browser, n) for b in boards for n, row in enumerate(b.rows)}
    for *_, old, new in (own for own in checkpoints(card.rows) if own[1:]):
        checks = {each.benchmark: each for each in gate(card, old.name, new.name).benchmarks}
        for column in card.columns:
            if (check := checks.get(column.name)) and check.verdict == "worse":
                (page, a), (_, b) = (places[id(column.runs[row.name])] for row in (new, old))
                parts = [public(drop.name) for drop in check.drops if drop.kind != "benchmark"]
                where = say("front.worse.in", parts=listed(parts)) if parts else ""
                values = {"new": names[new.name], "old": names[old.name], "where": where}
                values |= {"before": percent(check.baseline), "after": percent(check.candidate)}
                key = "front.worse" + ".maybe" * bool(check.could_be)
                sentence = say(key, benchmark=public(column.name), **values)
                yield sentence, page, f"#model={a}&beside={b}&outcome=only_b"


def _sweep_chart(site: Site, sweep: Sweep) -> Chart | None:
    """Only the setting that is chosen has a solid dot."""
    dots = []
    for name, run in sweep.runs.items():
        dot = Dot(
            label := public(name), run.score, name != sweep.choice, None, label.split("=")[-1]
        )
        dots.append((sweep.spending[1].get(name), dot))
    return scatter_chart(site, dots)


def _doubted(columns: list[Column]) -> PageText:
    names = listed([public(column.name) for column in columns], len(columns))
    return say(f"front.doubt.{'column' if columns[0].doubt else 'mean'}", name=names)


def _caveats(card: Scorecard, titles: dict[Column, PageText]) -> Iterator[PageText]:
    """What is left out, and what a column is if it could pass for a whole published benchmark."""
    for each in card.left_out:
        if each.kind != "games":  # They have pages of their own.
            rows = listed(list(map(public, each.rows)), len(each.rows))
            yield say(f"left_out.{each.kind}", name=public(each.name), rows=rows)
    for column, title in titles.items():
        board, about = column.board, column.board.description
        values = {"name": public(column.name), "title": title}
        if (fullest := column.fullest).is_partial:
            yield say("front.is_part", n=len(fullest.questions), of=fullest.dataset_size, **values)
        elif board.origin != "published" and about.kind == "questions" and not about.is_users_own:
            yield from [say("front.is", **values)] * (not board.title.startswith(SAVED))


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
