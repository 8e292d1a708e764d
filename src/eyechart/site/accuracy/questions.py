"""The data of the page of questions: a small list to filter, and a file for each question.

Ids, keys, categories and marks are the rows'. A log gives only the texts and pictures of a row.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any
from urllib.parse import quote

from inspect_ai.log import EvalSample

from eyechart.calls.replies import reply_text
from eyechart.datasets.questions import PLACEHOLDER
from eyechart.generated.chart_families import CHART_FAMILIES
from eyechart.results.answers import Answer, QuestionId, samples_of
from eyechart.results.boards import Board
from eyechart.results.columns import Column
from eyechart.results.runs import Run
from eyechart.results.tables import clipped
from eyechart.site.accuracy.rows import RunRow
from eyechart.site.language import PageText, say
from eyechart.site.pictures import pictures_in
from eyechart.site.site import Exhibit, Site
from eyechart.solvers.circular import rotation_outputs
from eyechart.store.logs import Guard
from eyechart.store.outcomes import Outcome
from eyechart.store.sources import Skipped

LONGEST_REPLY = 3000
# Logs are read in batches, so that no whole log is in memory.
_QUESTIONS_AT_ONCE, _PICTURES_AT_ONCE = 100, 8
_WHY_NO_PICTURE = ("none", "unreadable", "unlogged", "imported", "blind", "unsent")
"""Where runs differ, the first of these that holds for any."""


def question_list(
    site: Site, ranking: Column, rows: Sequence[RunRow], title: PageText, page: str
) -> dict[str, Any]:
    """Writes the page's data, and returns what its template needs."""
    board, runs, skipped = ranking.board, [row.run for row in rows], Skipped()
    ids = sorted({id for run in runs for id in run.questions}, key=_in_order)
    listing, exhibits = _listing(board, runs, ids), []
    questions = _questions(site, board, runs, ids, skipped.reading) if site.with_questions else ()
    for n, question in enumerate(questions):
        listing[n]["file"] = site.data("eyechartQuestion", question | {"n": n})
        exhibits += _exhibit(question, rows, title, page)
    site.exhibits.append([each for _, each in sorted(exhibits, key=lambda pair: pair[0])])
    # For each two ranked runs, the higher first: whether its lead is real.
    numbers = {row.short_name: n for n, row in enumerate(rows)}
    leads = {
        f"{numbers[a]} {numbers[b]}": ours.is_ahead_of(theirs)
        for (a, ours), (b, theirs) in combinations(ranking.clusters.items(), 2)
    }
    script = site.data("eyechartQuestions", {"all": listing, "leads": leads})
    return {"list_script": script, "unreadable": list(skipped.unreadable)}


def _in_order(id: QuestionId) -> list[tuple[int, str]]:
    """Numbers by their value, wherever they stand: "a-2" comes before "a-10"."""
    return [(len(p), p) if p.isdecimal() else (99, p) for p in re.findall(r"\d+|\D+", str(id))]


def _listing(board: Board, runs: Sequence[Run], ids: Sequence[QuestionId]) -> list[dict[str, Any]]:
    listing, categories = [], board.categories
    for id in ids:
        by_run = [run.questions.get(id, []) for run in runs]
        known = next((a for answers in by_run for a in answers if a.category), None)
        entry: dict[str, Any] = {
            "id": str(id),
            "categories": [categories.index(n) for n in known.shown_categories] if known else [],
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


def _questions(
    site: Site, board: Board, runs: Sequence[Run], ids: Sequence[QuestionId], guard: Guard
) -> Iterator[dict[str, Any]]:
    for start in range(0, len(ids), _QUESTIONS_AT_ONCE):
        batch: dict[QuestionId, dict[str, Any]] = {
            id: {"id": id, "text": "", "target": "", "pictures": [], "answers": []}
            | {"why_no_picture": "unsent"}
            for id in ids[start : start + _QUESTIONS_AT_ONCE]
        }
        for number, run in enumerate(runs):
            answers = [answer for id in batch for answer in run.questions.get(id, [])]
            read = samples_of(answers, with_store="circular" in run.options, guard=guard)
            samples = {(answer.id, answer.epoch): sample for answer, sample in read}
            for answer in answers:
                question, sample = batch[answer.id], samples.get((answer.id, answer.epoch))
                question["answers"].append({"run": number, **_answer(answer, sample)})
                if sample:
                    question |= {"text": sample.metadata.get("question", ""), "target": answer.key}
        for run in sorted(runs, key=lambda run: "max_side" in run.options):
            _add_pictures(site, run, batch, board.description.kind == "thresholds", guard)
        yield from batch.values()


def _answer(answer: Answer, sample: EvalSample | None) -> dict[str, Any]:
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
    return {
        "epoch": answer.epoch,
        "outcome": answer.outcome,
        "cut_off": answer.cut_off,
        "reply": reply and reply[-LONGEST_REPLY:],
        "shortened": len(reply or "") > LONGEST_REPLY,
        "marking": (reason or "")[-LONGEST_REPLY:],
        "rotations": [reply_text(output)[-LONGEST_REPLY:] for output in rotations],
        **({"mark": answer.score} if answer.outcome is Outcome.PARTIAL else {}),
        # As pairs, since JavaScript would reorder or drop some names as keys.
        **({"fields": list(answer.fields.items())} if answer.fields else {}),
    }


def _add_pictures(
    site: Site, run: Run, batch: dict[QuestionId, dict[str, Any]], exact: bool, guard: Guard
) -> None:
    """To the questions that no other run has given any."""

    def lacks(id: QuestionId, why: str) -> None:
        reasons = batch[id]["why_no_picture"], why
        batch[id]["why_no_picture"] = min(reasons, key=_WHY_NO_PICTURE.index)

    bare = {s.location for s in run.sources if s.header.eval.config.log_images is False}
    wanted = []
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
        for answer, sample in samples_of(some, with_images=True, guard=guard):
            batch[answer.id]["pictures"] = pictures_in(site, sample, exact)
            if any(part.type == "image" for m in sample.messages for part in m.content_list):
                lacks(answer.id, "unreadable")
            elif not sample.output.empty:
                lacks(answer.id, "none")


def _exhibit(
    question: dict[str, Any], rows: Sequence[RunRow], title: PageText, page: str
) -> list[tuple[float, Exhibit]]:
    """With how dull it is. A question that divides the models is the least so."""
    id, runs = question["id"], [row.run for row in rows if not row.is_control]
    answers = (a for run in runs for a in run.questions.get(id, []) if a.epoch == 1)
    marks = [answer.score for answer in answers if answer.outcome is not Outcome.MISSING]
    if not (marks and question["pictures"]):
        return []
    key = "acc.got_it" if set(marks) <= {0, 1} else "acc.mean_mark"
    caption = say(key, board=title, right=marks.count(1), mean=fmean(marks), of=len(marks))
    text = clipped(PLACEHOLDER.sub("", question["text"]).strip().partition("\n")[0], 80)
    fragment = f"#question={quote(str(id), safe='')}"
    exhibit = Exhibit(question["pictures"][0]["address"], text, caption, page, fragment)
    return [(abs(fmean(marks) - 0.45), exhibit)]
