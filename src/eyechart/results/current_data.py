"""Stored answers, joined to a suite's questions, labels and limits as they are today."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from operator import attrgetter
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

from eyechart.errors import EyechartError, brief
from eyechart.results.answers import Answer, QuestionId, unanswered
from eyechart.results.markings import MarkedLog
from eyechart.results.runs import Run
from eyechart.results.suite_file import (
    BenchmarkEntry,
    Plan,
    SuiteFile,
    cell_of,
    file_of,
    version_of,
)
from eyechart.store.logs import Source, real
from eyechart.store.marks import Ordering, Outcome
from eyechart.tasks.question_task import QuestionTask

if TYPE_CHECKING:
    from eyechart.results.report import Report

_MOST_TRIED = 200
"""Of the questions that read alike. A sheet may ask one question of thousands of pictures."""


class CurrentQuestions:
    def __init__(self, task: QuestionTask) -> None:
        self.task, self.rows = task, {row.id: row for row in map(unanswered, task.dataset)}

    def ids(self, stored: Iterable[Answer], search: bool = True) -> dict[QuestionId, QuestionId]:
        """Today's id of each stored question that is still sent as it was, by its stored id.

        `stored` are of one version of the data. Of rows that send the same, each keeps its own
        reply where that can be told. An older log has no hash of the request, so with `search` its
        edited questions are looked for under their former keys and labels.
        """
        clues = [("sha256", "request"), ("sha256", "id"), ("sha256",), ("request",)]
        first = int(0 not in self.rows)
        if list(self.rows) != list(range(first, first + len(self.rows))):  # No mere row numbers.
            clues.insert(0, ("sha256", "id"))
        clues += [("question", "id"), ("question",)] if search else []
        old = {answer.id: answer for answer in stored if answer.sha256}
        free, found = dict(self.rows), dict[QuestionId, QuestionId]()
        for clue in (attrgetter(*fields) for fields in clues):
            alike = defaultdict(list)
            for id, row in free.items():
                alike[clue(row)].append(id)
            for id in sorted(old.keys() - found.keys(), key=lambda id: (len(str(id)), str(id))):
                left = islice((n for n in alike[clue(old[id])] if n in free), _MOST_TRIED)
                new = next((n for n in left if self._sends_same(old[id], n)), None)
                if new is not None:
                    found[id] = free.pop(new).id
        return found

    def joined(self, answer: Answer, id: QuestionId) -> Answer:
        """As an answer to today's question `id`. A mark that went by another key doesn't stand."""
        today = self.rows[id]
        if answer.sha256 != today.sha256 and answer.sha256 != self._hash_with_labels(answer, id):
            answer = answer._replace(outcome=Outcome.MISSING, cause="its key has changed")
            answer = answer._replace(partial_mark=0, fields={}, score_name="", authors_score=None)
        return answer.with_question_of(today)._replace(id=id, logged_id=answer.id)

    def _sends_same(self, answer: Answer, id: QuestionId) -> bool:
        today, keys = self.rows[id], ((), [answer.key], answer.key.split(" | "))
        hashes = (self._hash_with_labels(answer, id, own) for own in keys)
        is_known = answer.request == today.request or answer.sha256 == today.sha256
        return answer.options == today.options and (is_known or answer.sha256 in hashes)

    def _hash_with_labels(self, answer: Answer, id: QuestionId, keys: Sequence[str] = ()) -> str:
        question = self.task.questions.questions[id]
        return replace(
            question,
            category=answer.category or "",
            categories=answer.categories[1:],
            group=answer.group,
            weightings=answer.weightings,
            known_by=keys or question.known_by,
        ).digest


def latest_labels(logs: Iterable[MarkedLog]) -> dict[QuestionId, Mapping[str, object]]:
    """Labels can change without changing the data's hash. `logs` are of one hash, oldest first."""
    labels: dict[QuestionId, Mapping[str, object]] = {}
    for log in logs:
        labels |= {answer.id: answer.details for answer in log.answers}
        labels |= dict(cell.labels if (cell := log.source.record.suite) else ())
    return labels


def give_latest_labels(logs: Sequence[MarkedLog]) -> None:
    """Every run of one file, or of suites, is broken down by the same labels: a suite's, if any."""
    of_suites = {log.source.record.data.location for log in logs if log.source.record.suite}
    alike = defaultdict(list)
    for log in sorted(logs, key=lambda log: bool(log.source.record.suite)):
        data = log.source.record.data
        alike[data.sha256, data.location in of_suites or data.location].append(log)
    for own in alike.values():
        new = latest_labels(own)
        for log in own:
            log.answers = [
                a if a.details == new[a.id] else a._replace(details=new[a.id]) for a in log.answers
            ]


def follow_data(report: "Report", logs: Sequence[MarkedLog]) -> None:
    """Find the logs of what suites ask no more, and join the rest to today's data."""
    plans, questions = report.plans, defaultdict[str, set[str]](set)
    for own in logs if plans else ():
        questions[own.source.record.data.sha256] |= {answer.sha256 for answer in own.answers}
    for plan in plans:
        plan.replaced = [log for log in plan.logs if _is_replaced(log, plan, plans, questions)]
    current = [log for plan in plans for log in plan.current.values() if log not in plan.replaced]
    data, versions = {log.record.data.sha256 for log in current}, set(map(version_of, current))
    for plan in plans:
        for log in (log for log in plan.logs if version_of(log) not in versions):
            newest = plan.newest[cell_of(log).benchmark]
            is_asked_alike = cell_of(log).asking == cell_of(newest).asking
            is_marked_anew = is_asked_alike or log.record.rule != newest.record.rule
            if log in plan.replaced and (is_marked_anew or log.record.data.sha256 not in data):
                report.earlier[log] = "earlier"
            elif report.only_suites and plan.given and not plan.given.lists(log):
                report.earlier[log] = "benchmark"
        today = dict(_edits(plan, plan.file, report)) if plan.file else {}
        by_version, kept = defaultdict(list), set(plan.logs).difference(report.earlier)
        for own in (each for each in logs if each.source in kept):
            by_version[own.source.record.data.sha256, cell_of(own.source).asking].append(own)
        for (sha256, _), alike in by_version.items():
            if task := today.get(sha256):
                _join(alike, CurrentQuestions(task))


def _is_replaced(
    log: Source, plan: Plan, plans: Sequence[Plan], questions: Mapping[str, set[str]]
) -> bool:
    """Where it can't tell that one benchmark replaces another, both are reported."""

    def is_alike(other: Source) -> bool:
        file = attrgetter("record.benchmark", "record.data.location")
        a, b = (questions[each.record.data.sha256] for each in (log, other))
        return file(log) == file(other) or len(a & b) > min(len(a), len(b)) / 2

    newest = plan.newest[cell_of(log).benchmark]
    if version_of(newest) != version_of(log):
        return bool(plan.given and real(plan.path) == real(file_of(newest))) or is_alike(newest)
    # Its benchmark may have a new name by now, or its suite's file may.
    entry = attrgetter("record.data.location", "header.eval.task_args_passed")
    others = (s for p in plans if not plan.file and p.file for s in p.current.values())
    heirs = [s for s in others if entry(s) == entry(log) and s.age > log.age]
    heirs = heirs or list(filter(is_alike, plan.current.values()))
    return bool(heirs) and all(s.record.data.sha256 != log.record.data.sha256 for s in heirs)


def _edits(plan: Plan, file: SuiteFile, report: "Report") -> Iterator[tuple[str, QuestionTask]]:
    """By the hash that the logs have for it, the data on this machine that may have been edited.

    Nothing is downloaded, and a user's code runs only if the suite's file was given.
    """
    listed = {entry.name for entry in file.suite.benchmarks}
    for entry in file.suite.benchmarks:
        path, unlisted = file.data_of(entry), (s for n, s in plan.newest.items() if n not in listed)
        renamed = (log for log in unlisted if path and file.fits(entry, log.record))
        if not (log := plan.current.get(entry.name) or next(renamed, None)):
            continue
        then = log.record
        is_ours = path and "@" not in entry.task and file.fits(entry, then)
        data = Path(path or then.data.location)
        if not ((plan.given or is_ours) and os.path.exists(data)):
            continue
        is_users_own = then.rule or (then.description and then.description.is_users_own)
        may_differ = (plan.given and is_users_own) or not _is_untouched(data, plan, log)
        if not (may_differ and (task := _task_today(file, entry, report))):
            continue
        now, epochs = task.record, log.header.eval.config.epochs or 1
        asked = then.data.sha256, then.options, epochs
        is_new_rule = not (now.rule or "").startswith(then.rule or "")  # Older logs lack its hash.
        if plan.given and (is_new_rule or asked != (now.data.sha256, now.options, entry.epochs)):
            advice = f"Run: eyechart run {quote(file.short_path)}"
            report.outdated.append(f"{entry.name} has changed since it was run. {advice}")
        yield then.data.sha256, task


def _task_today(file: SuiteFile, entry: BenchmarkEntry, report: "Report") -> QuestionTask | None:
    try:
        return file.task_of(entry)
    except EyechartError as error:
        name, cause = entry.name, brief(error.message)
    try:  # One bad row must not bring the deleted ones back.
        task = file.task_of(entry, skip_bad=True)
    except EyechartError:  # A machine that only reads the results may lack the pictures.
        report.notes.append(f"{name} is shown as it was run, since it can't be read: {cause}")
        return None
    report.outdated.append(f"{name} has bad rows, so it is shown as with skip_bad: {cause}")
    return task


def _is_untouched(path: Path, plan: Plan, newest: Source) -> bool:
    """Since the suite first asked it. Reading a large benchmark again would take many seconds."""
    first = next(s for s in reversed(plan.logs) if s.record.data == newest.record.data)
    stats = [each.lstat() for each in (path.resolve(), *path.glob("*"))]
    changed = max(max(stat.st_mtime, stat.st_ctime) for stat in stats)
    return changed < datetime.fromisoformat(first.header.eval.created).timestamp()


def _join(logs: Sequence[MarkedLog], today: CurrentQuestions) -> None:
    ids = today.ids(answer for log in logs for answer in log.answers)
    data, size = today.task.questions.record(), len(today.rows)
    for log in logs:
        log.answers = [today.joined(a, ids[a.id]) for a in log.answers if a.id in ids]
        cell, record = cell_of(log.source), log.source.record
        planned = size if cell.planned == cell.size else min(cell.planned, size)
        record.suite = cell.model_copy(update={"size": size, "planned": planned, "labels": []})
        record.data = data


def keep_to_limits(runs: Sequence[Run], plans: Sequence[Plan]) -> Iterator[Run]:
    """Set aside the answers beyond a lowered `limit`. Of several suites' limits, the highest."""
    owners = {log: plan for plan in plans for log in plan.logs}
    order = {a.id: a.ordering for run in runs for a in run.answers if a.ordering}
    for run in runs:
        newest = {owners[log]: log for log in run.sources if log in owners}
        deciding = {plan: log for plan, log in newest.items() if plan.given} or newest
        if limits := {plan: plan.limit(log, run.label) for plan, log in deciding.items()}:
            plan = max(limits, key=limits.__getitem__)
            if os.path.isfile(plan.path):
                run.next_steps.suite = str(plan.path).removeprefix(os.getcwd() + os.sep)
            run = _within(run, limits[plan], order)
        yield run


def _within(run: Run, limit: int, order: Mapping[QuestionId, Ordering]) -> Run:
    """A limit keeps its last cluster whole."""
    sizes = {each.position: each.size for each in order.values()}
    end = planned = 0
    while planned < limit:
        end, planned = end + 1, planned + sizes.get(end, 1)
    late = {id for id, each in order.items() if each.position >= end and limit < run.dataset_size}
    within = [each for each in run.answers if each.id not in late]
    if not within:  # A share of a job array may have nothing else.
        return run
    beyond = [each for each in run.answers if each.id in late]
    return replace(run, answers=within, beyond=beyond, planned=min(planned, run.dataset_size))
