"""The static site: a report in, a folder of pages out.

A section is a function that takes the `Site` and its part of the `Report`, listed in `build_site`:

    site.add_section(Path(__file__).parent)
    chart = ranking_chart(site, [Mark("gpt", 0.61, 0.55, 0.67)])
    name = site.page_name("draw-guess", board.title)
    site.add_page(name, "game/board.html", title=board.title, section=name, chart=chart)
    site.add_entry(Entry(name, board.title, say("game.about"), leaders=[Leader(...)]))

- `add_section` takes a folder's `templates/`, `static/` and `strings.yaml`, whichever it has.
  All sections share one namespace, so prefix your own. Static files go to `static/`.
- A string is `key: [English, Chinese]`, with `{name}` for a value and `{n:word/words}` for a count
  and its noun. Templates call `t("key", n=3)`. Python calls `say("key", n=3)`, which gives a
  `Phrase` that any template prints in its own language. An unknown key is an error.
- Every page is rendered once a language, after all sections have run, into one flat folder.
  Templates link with `href("name")`, and know `lang`, `title` and `entries`. `section` names the
  entry to mark in the navigation. Undefined variables are errors, and all text is escaped.
- Templates extend `base.html` (blocks `content`, `head`, `scripts`) and import `parts.html`
  (`figure`, `table`, `estimate`, `badge`, `basis`, `logs`). The filters are `percent`, `number`,
  `money`, `seconds`, `public` and `file_name`; the first four print None as "unknown".
  Pages allow no inline script: put code in `static/`, and data in attributes or `site.data`.
- `charts.ranking_chart`, `charts.heat_map` and `scatter.scatter_chart` give a `Chart` for the
  `figure` macro. `figures.draw` does so for any matplotlib drawing. A chart holds names and numbers
  only; its titles are HTML, so one file serves both languages. One that needs words is drawn once
  a language, as in `acuity/ladders.py`.
- `site.png(data)` and `site.asset(data, suffix)` write under a hashed name, and return the address.
- `site.exhibits` takes a list of pictures that the front page may show.
- Names that come from logs pass through `privacy.public`, which takes out paths and keys.
"""

from pathlib import Path

from eyechart.results.report import Report
from eyechart.results.scorecard import Scorecard, scorecard
from eyechart.site.accuracy.pages import add_accuracy_pages
from eyechart.site.acuity.pages import add_acuity_pages
from eyechart.site.diagnosis.pages import add_diagnosis_pages
from eyechart.site.folder import publishing
from eyechart.site.front.page import add_front_page
from eyechart.site.game.pages import add_game_pages
from eyechart.site.site import Site


def build_site(
    report: Report,
    out: Path,
    *,
    with_published: bool = False,
    with_questions: bool = False,
    title: str | None = None,
    url: str | None = None,
    card: Scorecard | None = None,
) -> Path:
    """Write the site into `out`, in place of any that is there, and return its `index.html`.

    `url` is where it will be published. `card` is a suite's scorecard, in place of the logs' own.
    """
    with publishing(out) as staging:
        site = Site(staging, title, url)
        eye_charts = [board for board in report.boards if board.description.kind == "thresholds"]
        others = [board for board in report.boards if board.description.kind == "questions"]
        boards = add_accuracy_pages(site, others, with_published, with_questions)
        boards += add_acuity_pages(site, eye_charts, with_questions)
        add_diagnosis_pages(site, boards, report.skipped, with_questions)
        add_game_pages(site, report, with_published)
        add_front_page(site, card or scorecard(report), boards, report.skipped)
        site.render()
    return out / "index.html"
