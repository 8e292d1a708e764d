"""A diagnosis's findings; and, if questions are published, each failure with its replies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from inspect_ai.log import read_eval_log_sample

from eyechart.diagnosis.findings import Examined, Findings, advice_on, question_counts
from eyechart.diagnosis.logs import diagnoses_in, findings_on
from eyechart.diagnosis.records import Cause, Change, Try
from eyechart.site.accuracy.rows import Published, Row
from eyechart.site.language import say
from eyechart.site.pictures import Picture, pictures_in
from eyechart.site.site import Site
from eyechart.store.sources import Skipped

_PAGE_SIZE = 40


@dataclass(frozen=True)
class Card:
    failure: Examined
    is_firm: bool
    pictures: list[Picture]
    tries: dict[Change, list[Try]]


def add_diagnosis_pages(
    site: Site, boards: Sequence[Published], skipped: Skipped, with_questions: bool
) -> None:
    paid = diagnoses_in(skipped.jobs, skipped.reading)

    def card(found: Findings, failure: Examined) -> Card:
        pictures = []
        if log := paid.places.get(failure.case.key):
            with skipped.reading(log):
                sample = read_eval_log_sample(log, failure.case.id, 1, exclude_fields={"events"})
                pictures = pictures_in(site, sample)
        tries = {c: [t for t in failure.tries.values() if t.step.change is c] for c in Change}
        made = {change: own for change, own in tries.items() if own}
        return Card(failure, found.is_firm(failure), pictures, made)

    for board, row in ((each, row) for each in boards for row in each.rows):
        if found := findings_on(row.run, paid):
            site.add_section(Path(__file__).parent)
            cards = [card(found, failure) for failure in found.failures if with_questions]
            _add_pages(site, board, row, found, sorted(cards, key=lambda card: not card.is_firm))


def _add_pages(
    site: Site, board: Published, row: Row, found: Findings, cards: Sequence[Card]
) -> None:
    row.diagnosis = site.page_name(row.page, "diagnosis")
    title = say("why.title", name=row.short_name)
    add_page = partial(site.add_page, title=title, section=board.page, board=board, row=row)
    lists, examples = {}, []
    for cause in filter(found.labels.get, Cause):
        own = [card for card in cards if card.failure.evidence.cause is cause]
        batches = [own[start : start + _PAGE_SIZE] for start in range(0, len(own), _PAGE_SIZE)]
        lists[cause] = pages = [site.page_name(row.page, cause) for _ in batches]
        for page, batch in zip(pages, batches, strict=True):
            add_page(page, "diagnosis/failures.html", cause=cause, cards=batch, pages=pages)
        examples += own[:1]
    add_page(
        row.diagnosis,
        "diagnosis/findings.html",
        found=found,
        counts=question_counts(row.run),
        advice={cause: say(f"why.try.{advice_on(cause, row.run)}") for cause in found.claimed},
        lists=lists,
        cards=examples,
    )
