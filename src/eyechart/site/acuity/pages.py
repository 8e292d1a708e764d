"""A page for each eye chart, one for each of its runs, and one for each of its families."""

from collections.abc import Iterator
from functools import cache, partial

from eyechart.generated.chart_families import CHART_FAMILIES, VERSION
from eyechart.generated.thresholds import Status
from eyechart.results.report import Report
from eyechart.results.tables import clipped, p_value
from eyechart.results.thresholds import above_chance, holm_p
from eyechart.site.accuracy.pages import BoardPages, titled
from eyechart.site.acuity import curves, words
from eyechart.site.acuity.examples import examples
from eyechart.site.language import say
from eyechart.site.site import Exhibit, Site
from eyechart.stats.paired import ALPHA


def add_acuity_pages(site: Site, report: Report) -> Iterator[BoardPages]:
    boards, examples_of = titled(report, "thresholds"), cache(partial(examples, site))
    for board, unique in boards:
        title = say("acuity.title", data=unique.removeprefix(f"{board.description.title}, "))
        pages = BoardPages(site, board, unique, title)
        runs = curves.series_of(pages.rows)
        families = curves.families_of(runs)
        family_pages = {family.name: site.page_name(pages.page, family.name) for family in families}
        pages.context |= {
            "runs": runs,
            "families": families,
            "family_pages": family_pages,
            "category_names": {name: words.name(each) for name, each in CHART_FAMILIES.items()},
            "units": {name: words.unit(each) for name, each in CHART_FAMILIES.items()},
            "words": words,
            "statuses": list(Status),
            "above_chance": above_chance,
            "alpha": ALPHA,
        }
        for row, run in zip(pages.rows, runs, strict=True):
            pages.add_run_page(
                row,
                "acuity/run.html",
                found=run.found,
                chart=curves.thresholds_chart(site, [run]),
                panels=curves.panel_charts(site, [run]),
                holm_p={name: p_value(p) for name, p in holm_p(run.found).items()},
            )
        exhibits = []
        for family in families:
            page, name = family_pages[family.name], words.name(family)
            own = examples_of(family) if board.basis["task version"] == str(VERSION) else []
            pages.add_page(
                page,
                "acuity/family.html",
                say("acc.run_of", name=name, board=title),
                family=family,
                results=[run.found[family.name] for run in runs if family.name in run.found],
                chart=curves.thresholds_chart(site, runs, family),
                examples=own,
                version=VERSION,
            )
            if own and not site.with_questions:
                _, scene, answer, pictures, _ = own[len(own) // 3]
                caption = say("acuity.exhibit", family=name, answer=answer)
                exhibits.append(Exhibit(pictures[-1], clipped(scene.question, 80), caption, page))
        site.exhibits.append(exhibits)
        pages.add_board_page(
            "acuity/board.html",
            say("acuity.about"),
            say("acuity.label") if len(boards) == 1 else title,
            results=[result for run in runs for result in run.found.values()],
            panels=curves.panel_charts(site, runs),
            legend=runs and curves.legend_chart(site, runs),
            grid=runs and curves.curves_chart(site, runs),
        )
        yield pages
