"""The pages that show single questions: each board's list of them, and each run's diagnosis.

Ids, keys, categories and marks are the rows'. A log gives only the texts and pictures of a row.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, zip_longest
from statistics import fmean
from typing import Any
from urllib.parse import quote

from inspect_ai.log import EvalSample, read_eval_log_sample, resolve_sample_attachments
from inspect_ai.model import ContentImage, ContentText

from eyechart.calls.replies import reply_text
from eyechart.datasets.questions import PLACEHOLDER
from eyechart.diagnosis import findings
from eyechart.diagnosis.design import Cause, Change
from eyechart.diagnosis.findings import Findings, advice_on, marks_lost, question_counts
from eyechart.generated.chart_families import CHART_FAMILIES
from eyechart.media.images import BadImage, encode, from_base64, image_format, scaled, upright
from eyechart.phrases import say
from eyechart.results.answers import Answer, QuestionId, samples_of
from eyechart.results.boards import Board
from eyechart.results.report import Report
from eyechart.results.rows import JsonRow
from eyechart.results.runs import Run
from eyechart.results.text import clipped
from eyechart.rules.boxes import Box
from eyechart.scorers.pointing import answer_in_shares, shares
from eyechart.scorers.scores import OVERLAYS
from eyechart.site.accuracy.pages import BoardPages
from eyechart.site.accuracy.rows import RunRow
from eyechart.site.site import Exhibit, Site
from eyechart.solvers.calibration import CLOSE_UP
from eyechart.solvers.circular import rotation_outputs
from eyechart.store.logs import Guard, Skipped
from eyechart.store.marks import Outcome

LONGEST_REPLY, LONGEST_SIDE = 3000, 900
_FAILURES_A_PAGE, _LARGEST_EXACT_BYTES = 40, 150_000
# Logs are read in batches, so that no whole log is in memory.
_QUESTIONS_AT_ONCE, _PICTURES_AT_ONCE = 100, 8
_WHY_NO_PICTURE = ("none", "unreadable", "unlogged", "imported", "blind", "unsent")
"""Where runs differ, the first of these that holds for any."""
# The caption that follows a preview in a log.
_PREVIEW = re.compile(r"\[A preview\b.*?(?:(\d+) pictures.*?)?(\d+)×(\d+)")


def add_question_pages(boards: Sequence[BoardPages], report: Report) -> None:
    guard = report.skipped.reading
    paid = findings.diagnoses_in(report.skipped.jobs, guard)
    for pages in (each for each in boards if each.rows):
        _add_list(pages)
        for row in pages.rows:
            # It has only the failures that are among the run's rows, as those name them today.
            if found := findings.findings_on(row.run, paid, report.sources):
                _add_diagnosis(pages, row, found, guard)


def _add_list(pages: BoardPages) -> None:
    """Its data is a small list to filter, and a file for each question."""
    site, runs, skipped = pages.site, [row.run for row in pages.rows], Skipped()
    ids = sorted({id for run in runs for id in run.questions}, key=_in_order)
    listing, exhibits = _listing(pages.board, runs, ids), []
    for n, question in enumerate(_questions(pages, ids, skipped) if pages.with_questions else ()):
        listing[n]["file"] = site.data("eyechartQuestion", question | {"n": n})
        exhibits += _exhibit(pages, question)
    site.exhibits.append([each for _, each in sorted(exhibits, key=lambda pair: pair[0])])
    # For each two ranked runs, the higher first: whether its lead is real.
    numbers = {row.short_name: n for n, row in enumerate(pages.rows)}
    pairs = combinations(pages.ranking.clusters.items(), 2)
    leads = {f"{numbers[a]} {numbers[b]}": one.is_ahead_of(other) for (a, one), (b, other) in pairs}
    script = site.data("eyechartQuestions", {"all": listing, "leads": leads})
    key = "acc.questions_of" if pages.with_questions else "acc.compare_of"
    title, own = say(key, board=pages.board_title), {"list_script": script, "skipped": skipped}
    pages.add_page(pages.browser, "accuracy/questions.html", title, **own)


def _in_order(id: QuestionId) -> list[tuple[int, str]]:
    """Numbers by their value, wherever they stand: "a-2" comes before "a-10"."""
    return [(len(p), p) if p.isdecimal() else (99, p) for p in re.findall(r"\d+|\D+", str(id))]


def _listing(board: Board, runs: Sequence[Run], ids: Sequence[QuestionId]) -> list[JsonRow]:
    listing, categories = [], board.categories
    for id in ids:
        by_run = [run.questions.get(id, []) for run in runs]
        known = next((a for answers in by_run for a in answers if a.category), None)
        entry: JsonRow = {
            "id": str(id),
            "categories": [categories.index(n) for n in known.category_names] if known else [],
            # A word for each run, and in it the initial of each epoch's outcome.
            "outcomes": ["".join(a.outcome[0] for a in answers) for answers in by_run],
        }
        if "p" in "".join(entry["outcomes"]):
            entry["marks"] = [[a.score for a in answers] for answers in by_run]
        if known and known.amount and (family := CHART_FAMILIES.get(known.category or "")):
            levels = {amount: n for n, amount in enumerate(family.amounts, 1)}
            if board.description.kind == "thresholds" and known.amount in levels:
                entry |= {"level": levels[known.amount], "amount": known.amount}
        listing.append(entry)
    return listing


def _questions(pages: BoardPages, ids: list[QuestionId], skipped: Skipped) -> Iterator[JsonRow]:
    runs, guard = [row.run for row in pages.rows], skipped.reading
    is_private = pages.board.description.has_private_keys  # A right reply gives its key away.
    blank = {"text": "", "target": "", "pictures": [], "answers": [], "why_no_picture": "unsent"}
    for start in range(0, len(ids), _QUESTIONS_AT_ONCE):
        some = ids[start : start + _QUESTIONS_AT_ONCE]
        batch: dict[QuestionId, JsonRow] = {id: {"id": id, **blank, "answers": []} for id in some}
        for number, run in enumerate(runs):
            answers = [answer for id in batch for answer in run.questions.get(id, [])]
            read = samples_of(answers, with_store="circular" in run.options, guard=guard)
            samples = {(answer.id, answer.epoch): sample for answer, sample in read}
            for answer in answers:
                question, sample = batch[answer.id], samples.get((answer.id, answer.epoch))
                shown = _answer(answer, None if is_private else sample)
                question["answers"].append({"run": number, **shown})
                if sample:
                    question["text"] = sample.metadata.get("question", "")
                    question["target"] = "" if is_private else answer.key
                if sample and (pointed := answer.pointed) and pointed.size and not is_private:
                    boxes = map(Box.of, answer.key.split(" | "))
                    question["targets"] = [shares(pointed, box) for box in boxes]
        for run in sorted(runs, key=lambda run: "max_side" in run.options):
            _add_pictures(pages, run, batch, guard)
        yield from batch.values()


def _answer(answer: Answer, sample: EvalSample | None) -> JsonRow:
    """Its reply is None if no log holds one."""
    reply, rotations, reason = None, [], None
    if sample:
        # A circular run's first reply is to the options in the order that the page shows.
        first, *rotations = rotation_outputs(sample.store) or [sample.output]
        reply = None if first.empty else reply_text(first)
        score = (sample.scores or {}).get(answer.score_name)
        # A missing answer's reason quotes the provider's error, which may quote a key or a path.
        if score and answer.outcome is not Outcome.MISSING:
            reason = (score.metadata or {}).get("judge_reason", score.explanation)
    said = answer.pointed and answer.pointed.size and sample and answer_in_shares(answer.pointed)
    return {
        "epoch": answer.epoch,
        "outcome": answer.outcome,
        "cut_off": answer.cut_off,
        "reply": reply and reply[-LONGEST_REPLY:],
        "shortened": len(reply or "") > LONGEST_REPLY,
        "marking": (reason or "").partition(OVERLAYS)[0][-LONGEST_REPLY:],
        **({"pointed": said} if said else {}),
        "rotations": [reply_text(output)[-LONGEST_REPLY:] for output in rotations],
        **({"mark": answer.score} if answer.outcome is Outcome.PARTIAL else {}),
        # As pairs, since JavaScript would reorder or drop some names as keys.
        **({"fields": list(answer.fields.items())} if answer.fields else {}),
    }


def _add_pictures(pages: BoardPages, run: Run, batch: dict[Any, JsonRow], guard: Guard) -> None:
    """To the questions that no other run has given any."""

    def lacks(id: QuestionId, why: str) -> None:
        reasons = batch[id]["why_no_picture"], why
        batch[id]["why_no_picture"] = min(reasons, key=_WHY_NO_PICTURE.index)

    bare = {s.location for s in run.sources if s.header.eval.config.log_images is False}
    wanted, exact = [], pages.board.description.kind == "thresholds"
    for id, question in batch.items():
        answer = next((each for each in run.questions.get(id, []) if each.sha256), None)
        if question["pictures"] or not answer:
            continue
        if "blind" in run.options:
            lacks(id, "blind")
        elif answer.log in bare:
            lacks(id, "imported" if run.imported else "unlogged")
        else:
            wanted.append(answer)
    for start in range(0, len(wanted), _PICTURES_AT_ONCE):
        some = wanted[start : start + _PICTURES_AT_ONCE]
        for answer, sample in samples_of(some, with_images=True, with_store=True, guard=guard):
            batch[answer.id]["pictures"] = _pictures_in(pages.site, sample, exact)
            if part := sample.store.get(CLOSE_UP):
                uri = sample.attachments.get(part[0].removeprefix("attachment://"), part[0])
                address = pages.site.asset(from_base64(uri), "jpg")
                batch[answer.id]["close_up"] = {"address": address, "shown": part[1]}
            if any(part.type == "image" for m in sample.messages for part in m.content_list):
                lacks(answer.id, "unreadable")
            elif not sample.output.empty:
                lacks(answer.id, "none")


def _exhibit(pages: BoardPages, question: JsonRow) -> list[tuple[float, Exhibit]]:
    """With how dull it is. A question that divides the models is the least so."""
    id, runs = question["id"], [row.run for row in pages.rows if not row.is_control]
    answers = (a for run in runs for a in run.questions.get(id, []) if a.epoch == 1)
    marks = [answer.score for answer in answers if answer.outcome is not Outcome.MISSING]
    if not (marks and question["pictures"]):
        return []
    key, mean = "acc.got_it" if set(marks) <= {0, 1} else "acc.mean_mark", fmean(marks)
    caption = say(key, board=pages.board_title, right=marks.count(1), mean=mean, of=len(marks))
    text = clipped(PLACEHOLDER.sub("", question["text"]).strip().partition("\n")[0], 80)
    fragment = f"#question={quote(str(id), safe='')}"
    exhibit = Exhibit(question["pictures"][0]["address"], text, caption, pages.browser, fragment)
    return [(abs(mean - 0.45), exhibit)]


def _pictures_in(site: Site, sample: EvalSample, exact: bool = False) -> list[JsonRow]:
    """With `exact`, every pixel is kept, however large the picture is."""
    messages = resolve_sample_attachments(sample).messages
    request = next((message.content_list for message in messages if message.role == "user"), [])
    captions = {
        part.image: after.text if isinstance(after, ContentText) else ""
        for part, after in zip_longest(request, request[1:])
        if isinstance(part, ContentImage)
    }
    pictures = []
    for uri, caption in captions.items():
        try:
            image = upright(data := from_base64(uri))
        except (BadImage, ValueError):
            return []
        # JPEG would lose the faint tints and thin lines that generated questions ask about.
        is_drawn = image_format(data) == "png" and len(data) <= _LARGEST_EXACT_BYTES
        small = image if exact else scaled(image, LONGEST_SIDE)
        kind, suffix = ("png", "png") if exact or is_drawn else ("jpeg", "jpg")
        address = site.asset(encode(small, kind, 80), suffix)
        picture: JsonRow = {"address": address, "size": small.size}
        preview = _PREVIEW.match(caption)
        sent = (int(preview[2]), int(preview[3])) if preview else image.size
        picture |= {"series": int(preview[1])} if preview and preview[1] else {}
        pictures.append(picture | {"sent_size": sent, "is_preview": bool(preview)})
    return pictures


def _add_diagnosis(board: BoardPages, row: RunRow, found: Findings, guard: Guard) -> None:
    """Its findings; and, if questions are published, each failure with its replies."""
    site, title = board.site, say("why.title", name=row.short_name)
    row.diagnosis_page = site.page_name(row.page, "diagnosis")
    add_page = partial(board.add_page, title=title, row=row, found=found, changes=list(Change))
    cards = defaultdict(list)
    are_shown = board.with_questions and not board.board.description.has_private_keys
    for each in sorted(found.failures, key=found.is_firm, reverse=True) * are_shown:
        pictures = []
        if at := each.logged_at:
            with guard(at[0]):
                sample = read_eval_log_sample(*at, epoch=1, exclude_fields={"events"})
                pictures = _pictures_in(site, sample)
        cards[each.evidence.cause].append((each, pictures))
    lists = {}
    for cause in filter(found.labels.get, Cause):
        starts = range(0, len(cards[cause]), _FAILURES_A_PAGE)
        lists[cause] = pages = [site.page_name(row.page, cause) for _ in starts]
        for page, start in zip(pages, starts, strict=True):
            own = cards[cause][start : start + _FAILURES_A_PAGE]
            add_page(page, "diagnosis/failures.html", cause=cause, cards=own, pages=pages)
    add_page(
        row.diagnosis_page,
        "diagnosis/findings.html",
        counts=question_counts(row.run),
        lost=marks_lost(row.run),
        advice={cause: say(f"why.try.{advice_on(cause, row.run)}") for cause in found.claimed},
        lists=lists,
        cards=[card for cause in lists for card in cards[cause][:1]],
    )
