"""What each suite is to ask, by its file or else by its newest logs, and keeping runs to that."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import NamedTuple

from eyechart.calls.entries import beside, given_keys
from eyechart.errors import EyechartError
from eyechart.files.yaml import BadValue, YamlFile
from eyechart.results.answers import QuestionId
from eyechart.results.boards import Board
from eyechart.results.runs import Run
from eyechart.store.logs import folder_of
from eyechart.store.sources import Source
from eyechart.store.suite import CellRecord, Ordering

Version = tuple[str, str]
"""How a benchmark is asked, and how it is marked."""


class Wanted(NamedTuple):
    """A benchmark as a suite's file has it."""

    task: str
    limit: int | None
    data: str | None
    """Its path, if that is on this machine."""


@dataclass(frozen=True)
class ModelRow:
    name: str
    model: str
    step: float | None = None


@dataclass(eq=False)
class Plan:
    file: Path | None
    """None if every log at hand is this suite's."""
    folder: str
    entries: Mapping[str, Wanted] = field(default_factory=dict)
    models: Sequence[ModelRow] = ()
    """Both are empty unless its file was given."""
    logs: list[Source] = field(default_factory=list)
    """Newest first."""

    @property
    def benchmarks(self) -> list[str]:
        return list(self.entries or cell_of(self.logs[0]).benchmarks)

    @cached_property
    def newest(self) -> dict[str, Source]:
        """The newest log under each benchmark's name."""
        return {cell_of(log).benchmark: log for log in reversed(self.logs)}

    @cached_property
    def _cells(self) -> dict[Version, CellRecord]:
        return {version_of(log): cell_of(log) for log in reversed(self.logs)}

    def limit(self, log: Source, model: str | None) -> int:
        """How many questions `model` is to have. One that has left the suite is owed no more."""
        cell = self._cells[version_of(log)]
        entry = self.entries.get(cell.benchmark)
        limit = cell.planned
        if entry and version_of(self.newest[cell.benchmark]) == version_of(log):
            limit = min(entry.limit or cell.size, cell.size)
        is_listed = any(row.name == model for row in self.models)
        return limit if is_listed else min(limit, cell_of(log).planned)


def cell_of(log: Source) -> CellRecord:
    assert log.record.suite is not None
    return log.record.suite


def version_of(log: Source) -> Version:
    return cell_of(log).asking, cell_of(log).marking


def file_of(log: Source) -> Path:
    """A suite builds its tasks in its file's folder."""
    return Path(log.record.launch_folder, Path(cell_of(log).file).name)


def real(location: str) -> str:
    local = location.removeprefix("file://")
    return local.rstrip("/") if "://" in local else os.path.realpath(local)


def plans_of(sources: Sequence[Source], given: Iterable[Plan] = ()) -> list[Plan]:
    """`given`, and then one for each other suite that left logs. `sources` are oldest first."""
    plans = [replace(plan, logs=[]) for plan in given]
    known: dict[tuple[Path, str], Plan] = {}
    for log in (source for source in reversed(sources) if source.record.suite):
        file, folder = place = file_of(log), real(folder_of(log.header))
        if place not in known:
            if not (plan := _owner(plans, file, folder)):
                plans.append(plan := Plan(file, folder))
            known[place] = plan
        known[place].logs.append(log)
    return plans


def _owner(plans: Sequence[Plan], file: Path, folder: str) -> Plan | None:
    """A file of the same name is the same suite, moved, unless the first still logs here too."""

    def common_end(plan: Plan) -> int:
        same = map(eq, reversed(file.parts), reversed((plan.file or file).parts))
        return sum(takewhile(bool, same))

    here = [plan for plan in plans if not plan.file or plan.folder == folder]
    if exact := [plan for plan in here if real(str(plan.file or file)) == real(str(file))]:
        return exact[0]
    moved = [] if _logs_to(file) == folder else [plan for plan in here if common_end(plan)]
    return max(moved, key=common_end, default=None)


def _logs_to(file: Path) -> str | None:
    try:
        named = given_keys(YamlFile.read(file).content).get("log_dir")
    except (EyechartError, BadValue, OSError):
        return None
    return real(beside(file, str(named or f"logs/{file.stem}")))


def keep_to_plans(board: Board, plans: Sequence[Plan]) -> None:
    """Set aside the answers beyond a lowered `limit`. Of several suites' limits, the highest."""
    owners = {log.location: plan for plan in plans for log in plan.logs}
    turns = {a.id: a.ordering for run in board.runs for a in run.answers + run.beyond if a.ordering}

    def kept(run: Run) -> Run:
        newest = {owners[log.location]: log for log in run.sources if log.location in owners}
        deciding = {plan: log for plan, log in newest.items() if plan.entries} or newest
        if not deciding:
            return run
        limits = {plan: plan.limit(log, run.label) for plan, log in deciding.items()}
        plan = max(limits, key=limits.__getitem__)
        if plan.file and os.path.isfile(plan.file):
            run.next_steps.suite = str(plan.file).removeprefix(os.getcwd() + os.sep)
        return _within(run, limits[plan], turns)

    board.runs = list(map(kept, board.runs))


def _within(run: Run, limit: int, turns: Mapping[QuestionId, Ordering]) -> Run:
    """A limit keeps its last cluster whole."""
    sizes = {turn.position: turn.size for turn in turns.values()}
    end = planned = 0
    while planned < limit:
        end, planned = end + 1, planned + sizes.get(end, 1)
    late = {id for id, turn in turns.items() if turn.position >= end}
    attempts = run.answers + run.beyond
    within = [each for each in attempts if each.id not in late]
    if not within:  # A share of a job array may have nothing else.
        return run
    beyond = [each for each in attempts if each.id in late]
    planned = min(planned, run.dataset_size)
    return replace(run, answers=within, beyond=beyond, planned=planned)
