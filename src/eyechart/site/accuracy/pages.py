"""A page for each board of questions, one for each of its runs, and one for its questions."""

from collections.abc import Iterator

from eyechart.results.boards import Board
from eyechart.results.report import Report
from eyechart.site.accuracy.questions import question_list
from eyechart.site.accuracy.rows import (
    RunRow,
    doubt_text,
    named,
    notes_on,
    ranking_of,
    rows_of,
    who_leads,
)
from eyechart.site.charts import Chart, Dot, heat_map, ranking_chart
from eyechart.site.language import PageText, in_each_language, numbered, say
from eyechart.site.privacy import public
from eyechart.site.scatter import scatter_chart
from eyechart.site.site import NavEntry, Site
from eyechart.stats.intervals import Estimate
from eyechart.store.figures import SCORE


class BoardPages:
    """What any board has, the eye chart's too. Each of its templates is given `context`."""

    def __init__(self, site: Site, board: Board, name: str, title: PageText) -> None:
        self.site, self.board, self.page, self.title = site, board, site.page_name(name), title
        self.ranking = ranking_of(board)
        self.rows = rows_of(board, self.ranking)
        self.has_partial_marks = any(run.figures.has_partial_marks for run in board.runs)
        self.browser = site.page_name(self.page, "questions" if site.with_questions else "compare")
        for row in self.rows:
            row.page = site.page_name(self.page, row.short_name)
        # Only a run with a partial mark counts those.
        counted = max((run.counts for run in board.runs), key=len, default={})
        self.context: dict[str, object] = {
            "board": board,
            "board_title": title,
            "rows": self.rows,
            "browser": self.browser if self.rows else None,
            "has_partial_marks": self.has_partial_marks,
            "count_names": list(counted),
            "category_names": {},
            "units": {},
        }

    def add_page(self, name: str, template: str, title: PageText, **own: object) -> None:
        self.site.add_page(name, template, self.page, title=title, **self.context | own)

    def add_run_page(self, row: RunRow, template: str, **own: object) -> None:
        title = say("acc.run_of", name=row.name, board=self.title)
        self.add_page(row.page, template, title, row=row, number=self.rows.index(row), **own)

    def add_board_page(
        self, template: str, about: PageText, label: PageText, **own: object
    ) -> None:
        """With the page of its questions, and its entry in the navigation."""
        site, board, verdict = self.site, self.board, who_leads(self.ranking.entries)
        logs = {s.location: s for run in board.runs + board.failed for s in run.sources}
        own |= {"failed": named(board.failed), "sources": list(logs.values())}
        self.add_page(self.page, template, self.title, about=about, verdict=verdict, **own)
        notes = notes_on(board, self.rows)
        site.entries.append(NavEntry(self.page, self.title, verdict, notes, about, label))
        if self.rows:
            title = say(
                f"acc.{'questions' if site.with_questions else 'compare'}_of", board=self.title
            )
            questions = question_list(site, self.ranking, self.rows, self.title, self.browser)
            self.add_page(self.browser, "accuracy/questions.html", title, **questions)


def titled(report: Report, kind: str) -> list[tuple[Board, str]]:
    """Its boards of one kind, each with a title that no other has."""
    boards = [board for board in report.boards if board.description.kind == kind]
    return list(zip(boards, numbered([public(board.title) for board in boards]), strict=True))


def add_accuracy_pages(site: Site, report: Report) -> Iterator[BoardPages]:
    for board, unique in titled(report, "questions"):
        title, label = _names(board, unique.removeprefix(public(board.title)))
        pages = BoardPages(site, board, unique, title)
        rows, description, doubt = pages.rows, board.description, pages.ranking.doubt
        for row in rows:
            blind = row.blind_peer.categories if row.blind_peer else {}
            categories = row.run.categories.items()
            dots = [Dot(name, s, bool(row.badges), blind.get(name)) for name, s in categories]
            pages.add_run_page(row, "accuracy/profile.html", chart=ranking_chart(site, dots))
        is_probes, names = board.origin == "probes", board.categories
        ranked = [row for row in rows if not row.is_control]
        scores = [[row.run.categories.get(name) for name in names] for row in rows]
        figures = [_other_figures(pages, row) for row in rows]
        pages.add_board_page(
            "accuracy/board.html",
            say("acc.about.probes") if is_probes else in_each_language(description.about),
            label,
            doubt=doubt and doubt_text(say("acc.doubt"), doubt),
            ranking=ranking_chart(site, _dots(ranked), board.chance),
            figures=figures,
            figure_notes=list(_figure_notes(pages, figures)),
            columns={column: [row.run.by(column) for row in rows] for column in board.columns},
            heat=heat_map(site, [row.label for row in rows], names, scores) if names else None,
            tradeoffs=list(_tradeoffs(site, ranked)),
            published=site.with_published and board.origin != "altered" and description.published,
        )
        yield pages


def _names(board: Board, number: str) -> tuple[PageText, PageText]:
    """Its title, and its label in the navigation."""
    benchmark, title = board.description.title, public(board.title.removesuffix(board.subset))
    number = public(board.subset) + number
    data = title.removesuffix(f" in {benchmark}'s format")
    key = f"acc.title.{'published' if board.description.is_users_own else board.origin}"
    full = say(key, title=title, data=data, benchmark=benchmark, number=number)
    if board.origin == "probes" and board.description.probes:
        return full, in_each_language(board.description.probes, number)
    return full, full if board.origin == "altered" else data + number


def _dots(rows: list[RunRow]) -> list[Dot]:
    dots = []
    for number, row in enumerate(rows, 1):
        blind = row.blind_peer.score if row.blind_peer else None
        dots.append(Dot(row.label, row.run.score, bool(row.badges), blind, str(number)))
    return dots


def _tradeoffs(site: Site, rows: list[RunRow]) -> Iterator[tuple[str, Chart, list[str]]]:
    """The score against each kind of spending, and the runs whose spending is unknown."""
    costs = [row.run.cost_per_question for row in rows]
    spending = {
        "cost": [cost and 1000 * cost for cost in costs],
        "tokens": [row.run.tokens_per_question for row in rows],
        "time": [row.run.seconds_per_question for row in rows],
    }
    for kind, xs in spending.items():
        if chart := scatter_chart(site, list(zip(xs, _dots(rows), strict=True))):
            yield kind, chart, [r.short_name for r, x in zip(rows, xs, strict=True) if x is None]


def _other_figures(pages: BoardPages, row: RunRow) -> dict[PageText, Estimate]:
    figures: dict[PageText, Estimate] = {}
    if pages.board.has_headline:
        name = "acc.wholly_right" if pages.has_partial_marks else "acc.accuracy"
        figures[say(name)] = row.run.accuracy
    figures.update(row.run.figures.others.items())
    if authors := row.run.figures.authors:
        figures[say("acc.authors_rule")] = authors
    return figures


def _figure_notes(pages: BoardPages, figures: list[dict[PageText, Estimate]]) -> Iterator[PageText]:
    board, names = pages.board, {name for own in figures for name in own}
    for name, about in board.description.figures.items():
        if name == SCORE and board.has_headline:
            yield say("acc.score_is", about=in_each_language(about))
        elif name in names:
            yield say("acc.figure_is", name=name, about=in_each_language(about))
    if say("acc.authors_rule") in names:
        yield say("acc.authors_rule_is")
    if board.related_groups:
        yield say("acc.clusters", n=board.related_groups)
