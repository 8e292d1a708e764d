"""A page for each board of questions, and one for each of its runs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from eyechart.phrases import PageText, in_each_language, say
from eyechart.results.boards import Board
from eyechart.results.names import public
from eyechart.results.report import Report
from eyechart.results.report_tables import fault_kinds, figure_notes, other_figures
from eyechart.site.accuracy.rows import RunRow, doubt_text, named, ranking_of, rows_of, who_leads
from eyechart.site.charts import Dot, heat_map, ranking_chart, scatter_chart
from eyechart.site.language import listed, numbered
from eyechart.site.site import NavEntry, Site
from eyechart.store.record import SAVED


class BoardPages:
    """What any board has, the eye chart's too. Its templates get its attributes, and `context`."""

    def __init__(self, site: Site, board: Board, name: str, title: PageText) -> None:
        self.site, self.board, self.board_title = site, board, title
        self.page, self.ranking = site.page_name(name), ranking_of(board)
        self.rows = rows_of(board, self.ranking)
        self.has_partial_marks = any(run.figures.has_partial_marks for run in board.runs)
        # Only a run with a partial mark counts those.
        self.count_names = max((list(run.counts) for run in board.runs), key=len, default=[])
        self.with_questions = site.with_questions and not board.description.has_private_questions
        listing = "questions" if self.with_questions else "compare"
        self.browser = site.page_name(self.page, listing) if self.rows else ""
        for row in self.rows:
            row.page = site.page_name(self.page, row.short_name)
        self.context: dict[str, object] = {"category_names": {}, "units": {}}
        self.context["fault_kinds"] = fault_kinds

    def add_page(self, name: str, template: str, title: PageText, **own: object) -> None:
        context = vars(self) | self.context | own
        self.site.add_page(name, template, self.page, title=title, **context)

    def add_run_page(self, row: RunRow, template: str, **own: object) -> None:
        title = say("acc.run_of", name=row.name, board=self.board_title)
        self.add_page(row.page, template, title, row=row, number=self.rows.index(row), **own)

    def add_board_page(self, template: str, about: PageText, label: PageText, **own: Any) -> None:
        """With its entry in the navigation."""
        board, title, verdict = self.board, self.board_title, who_leads(self.ranking.entries)
        logs = {s.location: s for run in board.runs + board.failed for s in run.sources}
        own |= {"failed": named(board.failed), "sources": list(logs.values())}
        self.add_page(self.page, template, title, about=about, verdict=verdict, **own)
        notes = list(_front_page_notes(board, self.rows))
        self.site.entries.append(NavEntry(self.page, title, verdict, notes, about, label))


def _front_page_notes(board: Board, rows: list[RunRow]) -> Iterator[PageText]:
    if board.failed:
        yield say("acc.n_failed", n=len(board.failed))
    lacking, in_part = defaultdict(list), defaultdict(list)
    for row in rows:
        if row.run.is_incomplete:  # A suite has one command for all its runs.
            lacking[row.advice, row.command].append(row.short_name)
        elif row.run.is_partial:
            in_part[len(row.run.questions), row.run.dataset_size].append(row.short_name)
    for (advice, command), own in lacking.items():
        yield say("acc.to_complete", names=listed(own, len(own)), advice=advice, command=command)
    for (asked, size), own in in_part.items():
        yield say("acc.partial_runs", names=listed(own), n=asked, of=size)
    yield from (caution for row in rows for caution in row.cautions)
    if board.differs:
        yield say("acc.ranked_apart")
    for key in board.differs:
        yield say("acc.own_basis", key=say(f"basis.{key}"), value=public(board.basis[key]))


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
        dots = []
        for number, row in enumerate(ranked, 1):
            cross = row.blind_peer.score if row.blind_peer else None
            dots.append(Dot(row.label, row.run.score, bool(row.badges), cross, str(number)))
        scores = [[row.run.categories.get(name) for name in names] for row in rows]
        accuracy = say("acc.wholly_right" if pages.has_partial_marks else "acc.accuracy")
        pages.add_board_page(
            "accuracy/board.html",
            say("acc.about.probes") if is_probes else in_each_language(description.about),
            label,
            doubt=doubt and doubt_text(say("acc.doubt"), doubt),
            ranking=ranking_chart(site, dots, board.chance),
            figures=[other_figures(board, r.run, accuracy, say("acc.authors_rule")) for r in rows],
            figure_notes=list(figure_notes(board)),
            pointing=[(row.short_name, n) for row in rows for n in row.run.pointing.notes],
            columns={column: [row.run.by(column) for row in rows] for column in board.columns},
            heat=heat_map(site, [row.label for row in rows], names, scores) if names else None,
            tradeoffs=list(_tradeoffs(site, ranked, dots)),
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
    if "imported from" in board.basis and data == SAVED:
        return say("acc.title.saved", benchmark=benchmark, number=number), benchmark + number
    if board.origin == "probes" and board.description.probes:
        return full, in_each_language(board.description.probes, number)
    return full, full if board.origin == "altered" else data + number


def _tradeoffs(site: Site, rows: list[RunRow], dots: list[Dot]) -> Iterator[tuple[object, ...]]:
    """The score against each kind of spending, and the runs whose spending is unknown."""
    costs = [row.run.cost_per_question for row in rows]
    spending = {
        "cost": [cost and 1000 * cost for cost in costs],
        "tokens": [row.run.tokens_per_question for row in rows],
        "time": [row.run.seconds_per_question for row in rows],
    }
    for kind, xs in spending.items():
        if chart := scatter_chart(site, list(zip(xs, dots, strict=True))):
            yield kind, chart, [r.short_name for r, x in zip(rows, xs, strict=True) if x is None]
