"""The static site: a report in, a folder of pages out.

A section is a package here, with a function that adds its pages to the `Site`:

    page = site.page_name("draw-guess", board.title)
    chart = ranking_chart(site, [Dot(run.name, run.score) for run in board.runs])
    site.add_page(page, "game/board.html", title=board.title, section=page, chart=chart)
    site.entries.append(NavEntry(page, board.title, verdict=say("game.wins")))

- Its `templates/`, `static/` and `strings.yaml` are found by their names. All sections share one
  namespace, so prefix your own. `language.py` says how strings are written.
- Every page is rendered once a language, after all sections have run, into one flat folder.
  Undefined variables are errors, and all text is escaped. `site.py` lists the globals and filters.
- Templates extend `base.html` and import `parts.html`. Pages allow no inline script: put code in
  `static/`, and data in attributes or `site.data`.
- A chart holds names and numbers only. Its titles are HTML, so one file serves both languages.
- Names that come from logs pass through `privacy.public`, which takes out paths and keys.
- A question is published only through its row of the answers table, which follows today's data.
"""

from pathlib import Path

from eyechart.results.report import Report
from eyechart.results.scorecard import scorecard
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
) -> Path:
    """Write the site into `out`, in place of any that is there, and return its `index.html`.

    `url` is where it will be published.
    """
    with publishing(out) as staging:
        site = Site(staging, title, url and url.rstrip("/") + "/", with_published, with_questions)
        boards = [*add_accuracy_pages(site, report), *add_acuity_pages(site, report)]
        add_diagnosis_pages(boards, report)
        add_game_pages(site, report)
        add_front_page(site, scorecard(report), boards, report.skipped)
        site.render()
    return out / "index.html"
