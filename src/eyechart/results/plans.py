"""What each suite is to ask, by its file or else its newest logs, and keeping reports to that."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from operator import eq
from pathlib import Path
from shlex import quote

from eyechart.errors import EyechartError, brief
from eyechart.results.answers import Answer, QuestionId
from eyechart.results.current_data import CurrentQuestions
from eyechart.results.markings import Scores
from eyechart.results.runs import Run
from eyechart.results.suite_file import BenchmarkEntry, SuiteFile
from eyechart.store.logs import folder_of
from eyechart.store.record import RunRecord
from eyechart.store.sources import Source
from eyechart.store.suite import CellRecord, Ordering

Logs = dict[Source, list[tuple[Scores, list[Answer]]]]
"""Each log's answers, for each way in which they were marked."""


@dataclass(frozen=True)
class ModelRow:
    name: str
    model: str
    step: float | None = None


@dataclass(eq=False)
class Plan:
    path: Path
    folder: str
    given: SuiteFile | None = None
    logs: list[Source] = field(default_factory=list)
    """Newest first."""
    has_just_run: bool = False
    """So its logs have its data as it is."""
    replaced: list[Source] = field(default_factory=list)
    """Those of a benchmark that the suite has since asked or marked in another way."""
    outdated: list[str] = field(default_factory=list)
    """A sentence for each benchmark that has changed since it was run."""
    notes: list[str] = field(default_factory=list)

    @property
    def entries(self) -> dict[str, BenchmarkEntry]:
        """Empty unless its file was given."""
        return {entry.name: entry for entry in self.given.suite.benchmarks} if self.given else {}

    @property
    def models(self) -> list[ModelRow]:
        listed = self.given.suite.models if self.given else []
        return [ModelRow(model.name, model.model, model.step) for model in listed]

    @property
    def benchmarks(self) -> list[str]:
        return list(self.entries or cell_of(self.logs[0]).benchmarks)

    @cached_property
    def newest(self) -> dict[str, Source]:
        """The newest log under each benchmark's name."""
        return {cell_of(log).benchmark: log for log in reversed(self.logs)}

    @property
    def current(self) -> dict[str, Source]:
        """Of those, the ones that the suite still lists."""
        return {name: self.newest[name] for name in self.benchmarks if name in self.newest}

    def limit(self, log: Source, model: str | None) -> int:
        """How many questions `model` is to have. One that has left the suite is to have no more."""
        cell = next(cell_of(each) for each in self.logs if version_of(each) == version_of(log))
        limit, entry = cell.planned, self.entries.get(cell.benchmark)
        if entry and version_of(self.newest[cell.benchmark]) == version_of(log):
            limit = min(entry.limit or cell.size, cell.size)
        is_listed = any(row.name == model for row in self.models)
        return limit if is_listed else min(limit, cell_of(log).planned)


def cell_of(log: Source) -> CellRecord:
    assert log.record.suite is not None
    return log.record.suite


def version_of(log: Source) -> tuple[str, str]:
    return cell_of(log).asking, cell_of(log).marking


def real(location: object) -> str:
    local = str(location).removeprefix("file://")
    return local.rstrip("/") if "://" in local else os.path.realpath(local)


def plans_of(sources: Sequence[Source], given: Iterable[SuiteFile] = ()) -> list[Plan]:
    """Those `given`, and one for each other suite that left logs. `sources` are oldest first."""
    plans = [Plan(file.source.file, real(file.suite.log_dir), file) for file in given]
    known: dict[tuple[Path, str], Plan] = {}
    for log in (source for source in reversed(sources) if source.record.suite):
        path, folder = origin = _file_of(log), real(folder_of(log.header))
        if origin not in known:
            if not (plan := _owner(plans, path, folder)):
                plans.append(plan := Plan(path, folder))
            known[origin] = plan
        known[origin].logs.append(log)
    return plans


def _file_of(log: Source) -> Path:
    """A suite builds its tasks in its file's folder."""
    return Path(log.record.launch_folder, Path(cell_of(log).file).name)


def _owner(plans: Sequence[Plan], path: Path, folder: str) -> Plan | None:
    """A file of the same name is the same suite, moved, unless the first still logs here too."""

    def common_end(plan: Plan) -> int:
        return sum(takewhile(bool, map(eq, reversed(path.parts), reversed(plan.path.parts))))

    here = [plan for plan in plans if plan.folder == folder]
    if exact := [plan for plan in here if real(plan.path) == real(path)]:
        return exact[0]
    moved = [] if _suite_at(path, folder) else [plan for plan in here if common_end(plan)]
    return max(moved, key=common_end, default=None)


def _suite_at(path: Path, folder: str) -> SuiteFile | None:
    """If it is there, and logs to `folder`."""
    with suppress(EyechartError, OSError):
        if real((file := SuiteFile.read(path)).suite.log_dir) == folder:
            return file
    return None


def follow_data(plans: Sequence[Plan], logs: Logs) -> None:
    """Take out the logs of suites' earlier data and scorers, and join the rest to today's data."""
    current = [log for plan in plans for log in plan.current.values()]
    data, versions = {log.record.data.sha256 for log in current}, set(map(version_of, current))
    for plan in plans:
        plan.replaced = [log for log in plan.logs if _is_replaced(plan, log, logs)]
    for plan in plans:
        for log in plan.replaced:
            has_other_rule = log.record.rule != plan.newest[cell_of(log).benchmark].record.rule
            is_unused = has_other_rule and version_of(log) not in versions
            if is_unused or log.record.data.sha256 not in data:
                logs.pop(log, None)
    for plan in (each for each in plans if not each.has_just_run):
        own = [(log, log.record.data.sha256) for log in plan.logs if log in logs]
        for sha256, today in dict(_data_now(plan)).items():
            _join(today, {log: logs[log] for log, then in own if then == sha256})


def _is_replaced(plan: Plan, log: Source, logs: Logs) -> bool:
    """Where it can't tell that one benchmark replaces another, both are reported."""

    def is_same_file(other: Source) -> bool:
        ours, theirs = log.record, other.record
        return (ours.benchmark, ours.data.location) == (theirs.benchmark, theirs.data.location)

    def questions(data: Source) -> set[str]:
        alike = (
            sets for s, sets in logs.items() if s.record.data.sha256 == data.record.data.sha256
        )
        return {answer.sha256 for sets in alike for _, answers in sets for answer in answers}

    newest = plan.newest[cell_of(log).benchmark]
    if version_of(newest) == version_of(log):  # Its benchmark may have a new name by now.
        edits = [s.record.data.sha256 for s in plan.current.values() if is_same_file(s)]
        return bool(edits) and log.record.data.sha256 not in edits
    if is_same_file(newest) or (plan.given and real(plan.path) == real(_file_of(newest))):
        return True
    before, now = questions(log), questions(newest)
    return len(before & now) > min(len(before), len(now)) / 2


def _data_now(plan: Plan) -> Iterator[tuple[str, CurrentQuestions]]:
    """By the hash that the logs have for it, the data on this machine that may have been edited.

    Nothing is downloaded, and a user's code runs only if the suite's file was given.
    """
    file = plan.given or _suite_at(plan.path, plan.folder)
    for entry in file.suite.benchmarks if file else ():
        assert file is not None
        log, path = plan.current.get(entry.name), file.data_of(entry)
        if not log or not (plan.given or (path and "@" not in entry.task)):
            continue
        then, path = log.record, path or log.record.data.location
        if not os.path.exists(path) or not (plan.given or real(path) == real(then.data.location)):
            continue
        is_sheet = then.description and then.description.is_users_own
        if not (plan.given and is_sheet) and _is_untouched(Path(path), plan, log):
            continue
        try:
            task = file.task_of(entry)
        except EyechartError as error:  # A machine that only reads the results may lack pictures.
            cause = brief(error.message)
            plan.notes.append(
                f"{entry.name} is shown as it was run, since it can't be read: {cause}"
            )
            continue
        now = RunRecord.from_metadata(task.metadata) or then
        asked = then.data.sha256, then.options, log.header.eval.config.epochs or 1
        if plan.given and asked != (now.data.sha256, now.options, entry.epochs):
            advice = f"Run: eyechart run {quote(file.shown)}"
            plan.outdated.append(f"{entry.name} has changed since it was run. {advice}")
        yield then.data.sha256, CurrentQuestions(task)


def _is_untouched(path: Path, plan: Plan, newest: Source) -> bool:
    """Since the suite first asked it. Reading a large benchmark again would take many seconds."""
    first = next(s for s in reversed(plan.logs) if s.record.data == newest.record.data)
    stats = [each.lstat() for each in (path.resolve(), *path.glob("*"))]
    changed = max(max(stat.st_mtime, stat.st_ctime) for stat in stats)
    return changed < datetime.fromisoformat(first.header.eval.created).timestamp()


def _join(today: CurrentQuestions, logs: Logs) -> None:
    stored: dict[str, list[Answer]] = defaultdict(list)
    for log, sets in logs.items():
        stored[cell_of(log).asking] += [answer for _, answers in sets for answer in answers]
    ids = {asking: today.ids(answers) for asking, answers in stored.items()}
    data, size = today.task.questions.record(), len(today.rows)
    for log, sets in logs.items():
        cell, new = cell_of(log), ids[cell_of(log).asking]
        sets[:] = [(s, [today.joined(a, new[a.id]) for a in own if a.id in new]) for s, own in sets]
        planned = size if cell.planned == cell.size else min(cell.planned, size)
        log.record.data = data
        log.record.suite = cell.model_copy(update={"size": size, "planned": planned, "labels": []})


def keep_to_limits(runs: Sequence[Run], plans: Sequence[Plan]) -> list[Run]:
    """Set aside the answers beyond a lowered `limit`. Of several suites' limits, the highest."""
    owners = {log: plan for plan in plans for log in plan.logs}
    order = {a.id: a.ordering for run in runs for a in run.answers if a.ordering}

    def kept(run: Run) -> Run:
        newest = {owners[log]: log for log in run.sources if log in owners}
        deciding = {plan: log for plan, log in newest.items() if plan.given} or newest
        if not deciding:
            return run
        limits = {plan: plan.limit(log, run.label) for plan, log in deciding.items()}
        plan = max(limits, key=limits.__getitem__)
        if os.path.isfile(plan.path):
            run.next_steps.suite = str(plan.path).removeprefix(os.getcwd() + os.sep)
        return _within(run, limits[plan], order)

    return list(map(kept, runs))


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
