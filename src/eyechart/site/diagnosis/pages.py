"""A diagnosis's findings; and, if questions are published, each failure with its replies."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from inspect_ai.log import read_eval_log_sample

from eyechart.diagnosis.design import Cause, Change, Examined
from eyechart.diagnosis.findings import Findings, advice_on, marks_lost, question_counts
from eyechart.diagnosis.logs import diagnoses_in, findings_on
from eyechart.results.report import Report
from eyechart.site.accuracy.pages import BoardPages
from eyechart.site.accuracy.rows import RunRow
from eyechart.site.language import say
from eyechart.site.pictures import pictures_in
from eyechart.site.site import Site
from eyechart.store.logs import Guard

_PAGE_SIZE = 40


def add_diagnosis_pages(boards: Sequence[BoardPages], report: Report) -> None:
    paid = diagnoses_in(report.skipped.jobs, report.skipped.reading)
    for board, row in ((each, row) for each in boards for row in each.rows):
        # It has only the failures that are among the run's rows, as those name them today.
        if found := findings_on(row.run, paid, report.sources):
            _add_pages(board, row, found, report.skipped.reading)


def _pictures(site: Site, failure: Examined, guard: Guard) -> list[dict[str, Any]]:
    if failure.logged_at:
        log, id = failure.logged_at
        with guard(log):
            return pictures_in(site, read_eval_log_sample(log, id, 1, exclude_fields={"events"}))
    return []


def _add_pages(board: BoardPages, row: RunRow, found: Findings, guard: Guard) -> None:
    site, title = board.site, say("why.title", name=row.short_name)
    row.diagnosis_page = site.page_name(row.page, "diagnosis")
    add_page = partial(board.add_page, title=title, row=row, found=found, changes=list(Change))
    failures = sorted(found.failures, key=found.is_firm, reverse=True)
    cards = [(each, _pictures(site, each, guard)) for each in failures if site.with_questions]
    lists, examples = {}, []
    for cause in filter(found.labels.get, Cause):
        own = [card for card in cards if card[0].evidence.cause is cause]
        batches = [own[start : start + _PAGE_SIZE] for start in range(0, len(own), _PAGE_SIZE)]
        lists[cause] = pages = [site.page_name(row.page, cause) for _ in batches]
        for page, batch in zip(pages, batches, strict=True):
            add_page(page, "diagnosis/failures.html", cause=cause, cards=batch, pages=pages)
        examples += own[:1]
    add_page(
        row.diagnosis_page,
        "diagnosis/findings.html",
        counts=question_counts(row.run),
        lost=marks_lost(row.run),
        advice={cause: say(f"why.try.{advice_on(cause, row.run)}") for cause in found.claimed},
        lists=lists,
        cards=examples,
    )
