"""A diagnosis's findings; and, if questions are published, each failure with its replies."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from inspect_ai.log import read_eval_log_sample

from eyechart.diagnosis.findings import Examined, Findings, advice_on, question_counts
from eyechart.diagnosis.logs import diagnoses_in, findings_on
from eyechart.diagnosis.records import Cause, Change
from eyechart.site.accuracy.pages import BoardPages
from eyechart.site.accuracy.rows import RunRow
from eyechart.site.language import say
from eyechart.site.pictures import pictures_in
from eyechart.site.site import Site
from eyechart.store.sources import Skipped

_PAGE_SIZE = 40


def add_diagnosis_pages(site: Site, boards: Sequence[BoardPages], skipped: Skipped) -> None:
    paid = diagnoses_in(skipped.jobs, skipped.reading)

    def pictures_of(failure: Examined) -> list[dict[str, Any]]:
        if log := paid.places.get(failure.case.key):
            with skipped.reading(log):
                sample = read_eval_log_sample(log, failure.case.id, 1, exclude_fields={"events"})
                return pictures_in(site, sample)
        return []

    for pages, row in ((each, row) for each in boards for row in each.rows):
        if found := findings_on(row.run, paid):
            _add_pages(pages, row, found, pictures_of)


def _add_pages(
    board: BoardPages, row: RunRow, found: Findings, pictures_of: Callable[[Examined], object]
) -> None:
    site, title = board.site, say("why.title", name=row.short_name)
    row.diagnosis_page = site.page_name(row.page, "diagnosis")
    add_page = partial(board.add_page, title=title, row=row, found=found, changes=list(Change))
    failures = sorted(found.failures, key=found.is_firm, reverse=True)
    cards = [(failure, pictures_of(failure)) for failure in failures if site.with_questions]
    lists, examples = {}, []
    for cause in filter(found.labels.get, Cause):
        own = [
            (failure, pictures) for failure, pictures in cards if failure.evidence.cause is cause
        ]
        batches = [own[start : start + _PAGE_SIZE] for start in range(0, len(own), _PAGE_SIZE)]
        lists[cause] = pages = [site.page_name(row.page, cause) for _ in batches]
        for page, batch in zip(pages, batches, strict=True):
            add_page(page, "diagnosis/failures.html", cause=cause, cards=batch, pages=pages)
        examples += own[:1]
    add_page(
        row.diagnosis_page,
        "diagnosis/findings.html",
        counts=question_counts(row.run),
        advice={cause: say(f"why.try.{advice_on(cause, row.run)}") for cause in found.claimed},
        lists=lists,
        cards=examples,
    )
