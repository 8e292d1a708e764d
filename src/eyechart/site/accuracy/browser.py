"""The browser of questions: a small list to filter, and a file for each question."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from itertools import combinations
from urllib.parse import quote

from eyechart.datasets.questions import PLACEHOLDER
from eyechart.results.answers import Answer, QuestionId
from eyechart.results.boards import Board
from eyechart.results.leads import Clusters
from eyechart.results.tables import clipped
from eyechart.site.accuracy.rows import Row
from eyechart.site.accuracy.samples import QuestionView, SampleReader
from eyechart.site.language import Text, say
from eyechart.site.site import Exhibit, Site
from eyechart.store.outcomes import Outcome

_BATCH = 100
_EXHIBITS = 12


def add_browser(
    site: Site,
    board: Board,
    rows: Sequence[Row],
    section: str,
    title: Text,
    with_questions: bool = True,
    level_of: Callable[[Answer], int | None] = lambda _: None,
    units: Mapping[str, Text] | None = None,
) -> str:
    """Returns the page's name. `level_of` and `units`, by category, are the eye chart's."""
    runs, categories = [row.run for row in rows], board.categories
    listed: dict[QuestionId, dict[str, object]] = {}
    for id in sorted({id for run in runs for id in run.questions}, key=_in_order):
        attempts = [run.questions.get(id, []) for run in runs]
        known = next((a for each in attempts for a in each if a.category), None)
        listed[id] = {
            "id": str(id),
            "categories": [categories.index(n) for n in known.shown_categories] if known else [],
            # A word for each run, and in it the initial of each epoch's outcome.
            "outcomes": ["".join(a.outcome[0] for a in each) for each in attempts],
        }
        if known and (level := level_of(known)):
            listed[id] |= {"level": level, "amount": known.amount}
    page = site.page_name(section, "questions" if with_questions else "compare")
    reader, ids, exhibits = SampleReader(site, board), list(listed) * with_questions, []
    for start in range(0, len(ids), _BATCH):
        for n, question in enumerate(reader.questions(runs, ids[start : start + _BATCH]), start):
            listed[question.id]["file"] = site.data("eyechartQuestion", asdict(question) | {"n": n})
            exhibits += _exhibit(question, rows, title, page)
    site.exhibits.append([each for _, each in sorted(exhibits, key=lambda e: e[0])[:_EXHIBITS]])
    site.add_page(
        page,
        "accuracy/questions.html",
        title=say("acc.questions_of" if with_questions else "acc.compare_of", board=title),
        section=section,
        board=board,
        board_title=title,
        rows=rows,
        with_questions=with_questions,
        units=units or {},
        unreadable=list(reader.skipped.unreadable),
        list_script=site.data(
            "eyechartQuestions", {"all": [*listed.values()], "leads": _leads(rows)}
        ),
    )
    return page


def _in_order(id: QuestionId) -> list[tuple[int, str]]:
    """Numbers by their value, wherever they stand: "a-2" comes before "a-10"."""
    return [(len(p), p) if p.isdecimal() else (99, p) for p in re.findall(r"\d+|\D+", str(id))]


def _leads(rows: Sequence[Row]) -> dict[str, bool]:
    """For each two ranked rows, the higher first: whether its lead is real."""
    ranked = {n: Clusters.of(row.run) for n, row in enumerate(rows) if row.tier}
    pairs = combinations(sorted(ranked, key=lambda n: -rows[n].run.score.value), 2)
    return {f"{a} {b}": ranked[a].is_ahead_of(ranked[b]) for a, b in pairs}


def _exhibit(
    question: QuestionView, rows: Sequence[Row], title: Text, page: str
) -> list[tuple[float, Exhibit]]:
    """With how dull it is. A question that divides the models is the least so."""
    marks = [a.outcome for a in question.answers if a.epoch == 1 and not rows[a.run].is_control]
    if not (question.pictures and (marks := [m for m in marks if m is not Outcome.MISSING])):
        return []
    right = marks.count(Outcome.CORRECT)
    text = clipped(PLACEHOLDER.sub("", question.text).strip().partition("\n")[0], 80)
    caption = say("acc.got_it", board=title, right=right, of=len(marks))
    part = f"#question={quote(str(question.id), safe='')}"
    shown = Exhibit(question.pictures[0].address, text, caption, page, part)
    return [(abs(right / len(marks) - 0.45), shown)]
