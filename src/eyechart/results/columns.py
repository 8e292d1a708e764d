"""A scorecard's columns. Each holds runs that were asked and marked alike, one for each row."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from eyechart.results.boards import Board
from eyechart.results.doubts import Doubt, is_marked_again
from eyechart.results.pairs import Clusters, in_doubt, tiers
from eyechart.results.runs import Run, rankable, what_differs
from eyechart.results.text import counted
from eyechart.stats.intervals import Estimate
from eyechart.store.record import CellRecord, RunRecord
from eyechart.store.settings import told_apart
from eyechart.tasks.catalog import CATALOG


@dataclass(frozen=True)
class Result:
    """A model's result on a benchmark, or its mean."""

    score: Estimate | None
    tier: int | None = None
    """1 if no paired test tells it from the best. None if it is not ranked."""
    run: Run | None = None
    is_overtaken: bool = False
    """A run that was stopped early scores higher than all that are ranked."""

    @property
    def is_best(self) -> bool:
        return self.tier == 1 and not self.is_overtaken

    @property
    def state(self) -> str:
        """Why it is not ranked."""
        if self.tier or not self.run:
            return ""
        if self.run.is_incomplete or not self.score:
            return "incomplete"
        return "stopped" if self.run.is_stopped else "partial"


@dataclass(eq=False)
class Column:
    board: Board
    options: dict[str, object]
    runs: dict[str, Run] = field(default_factory=dict)
    """By the name of their row."""
    name: str = ""
    is_control: bool = False
    """It is blind or circular, or repeats another column's benchmark with other options."""

    @cached_property
    def suite(self) -> CellRecord | None:
        """The newest record of a suite among its runs."""
        own = [run for run in self.runs.values() if run.suite and not run.is_rescored]
        return max(own, key=lambda run: run.age).suite if own else None

    @cached_property
    def clusters(self) -> dict[str, Clusters]:
        """Of the runs that are ranked, best first."""
        names = {run: name for name, run in self.runs.items()}
        return {names[run]: Clusters.of(run) for run in rankable([*names]) if not run.is_incomplete}

    @cached_property
    def entries(self) -> dict[str, Result]:
        found = tiers(self.clusters)
        best = max((self.runs[name].score.value for name in found), default=1)
        stopped = (run for run in self.runs.values() if run.is_stopped and run.answers)
        is_overtaken = any(run.score.value > best for run in stopped)
        return {
            name: Result(_score(self.board, run), found.get(name), run, is_overtaken)
            for name, run in self.runs.items()
        }

    @cached_property
    def doubt(self) -> Doubt | None:
        """If unread or cut-off replies could change its tiers."""
        found = {name: entry.tier for name, entry in self.entries.items() if entry.tier}
        doubted = {name: self.runs[name] for name in in_doubt(self.clusters, found)}
        ranked = [self.runs[name] for name in self.clusters]
        return Doubt.of(doubted, self.board, ranked) if doubted else None

    @property
    def is_swept(self) -> bool:
        return bool(self.suite and "benchmark" in self.suite.swept)

    @property
    def record(self) -> RunRecord | None:
        """Of its newest log."""
        newest = max(self.runs.values(), key=lambda run: run.age)
        return newest.sources[-1].record if newest.sources else None

    @property
    def file(self) -> Path:
        """Of its data. It is empty for an address, which may hold a key."""
        location = self.record.data.location if self.record else ""
        return Path("" if "://" in location else location)

    @property
    def fullest(self) -> Run:
        return max(self.runs.values(), key=lambda run: len(run.questions))

    @property
    def size(self) -> str:
        return questions_in(self.fullest)

    @property
    def in_set(self) -> str:
        """Older logs don't say. Generated questions in a benchmark's format are not that one."""
        listed = CATALOG.get(self.board.benchmark)
        named = self.board.description.in_set or (listed.benchmark.in_set if listed else "")
        return named * (self.board.origin != "probes")

    @property
    def title(self) -> str:
        """For a paper. What its data is, if not the published data, is for a note to say."""
        if (board := self.board).description.is_users_own and self.suite:
            return self.name
        title = board.description.title + board.subset
        return told_apart(board.title if board.origin == "probes" else title, self.options)

    @property
    def is_qualified(self) -> bool:
        """Whether its `title` alone would pass it off as the whole published benchmark."""
        is_copy = self.board.origin in ("file", "altered")
        return (is_copy and not self.board.description.is_users_own) or self.fullest.is_partial

    @property
    def own_name(self) -> str:
        about = self.board.description
        title = about.title if about.is_users_own else self.board.benchmark
        return told_apart(title + self.board.subset, self.options)

    def marks_again(self, other: "Column", names: Collection[str]) -> bool:
        """Whether it has the answers that these rows have in `other`, better marked."""
        return self.runs.keys() >= set(names) and all(
            is_marked_again(other.runs[name], self.runs[name]) for name in names
        )


def questions_in(run: Run) -> str:
    whole = counted(run.dataset_size, "question")
    return f"{len(run.questions):,} of {whole}" if run.is_partial else whole


def _score(board: Board, run: Run) -> Estimate | None:
    return None if run in board.failed else run.figures.score


def is_control(options: Collection[str]) -> bool:
    return "blind" in options or "circular" in options


def columns_of(boards: Sequence[Board]) -> tuple[list[Column], list[Run]]:
    """Every run is in a column, except the failed ones that are also returned."""
    alike, failed = defaultdict(list), []
    namesakes: dict[str, list[dict[str, object]]] = defaultdict(list)
    for board in boards:
        for run in board.runs + board.failed:
            alike[board, repr(_options(run))].append(run)
    for (board, _), runs in alike.items():
        # A run that got no answer, say for a misspelt model, gives way to a later one that did.
        for run in [run for run in runs if run.label and not _score(board, run)]:
            if any(r.label == run.label and r.age > run.age and _score(board, r) for r in runs):
                failed.append(run)
                runs.remove(run)
        # A name that was given stands for one model, unless it has two in one column.
        for run in runs:
            has_two = any(r.label == run.label and r.traits() != run.traits() for r in runs)
            namesakes[run.label or run.model] += [run.traits()] * (has_two or not run.label)
    columns = []
    for (board, _), runs in alike.items():
        own: list[Column] = []
        for run in _by_priority(runs):  # A row's second run, say with epochs, gets another column.
            name = run.label or run.model
            name = told_apart(name, what_differs(run.traits(), namesakes[name]))
            if all(name in column.runs for column in own):
                own.append(Column(board, _options(run)))
            next(column for column in own if name not in column.runs).runs[name] = run
        columns += own
    for column in columns:
        column.runs = dict(sorted(column.runs.items(), key=lambda each: each[1].age))
        column.name = column.suite.benchmark if column.suite else column.own_name
    return columns, failed


def _options(run: Run) -> dict[str, object]:
    return {key: value for key, value in run.options.items() if key != "epochs"}


def _by_priority(runs: Sequence[Run]) -> list[Run]:
    """Suites' runs first, those of the newest kind leading; then those of the commonest kind."""
    kinds = {run: (bool(run.suite), run.options.get("epochs"), run.task) for run in runs}

    def priority(run: Run) -> tuple[object, ...]:
        ages = [other.age for other in runs if kinds[other] == kinds[run]]
        return (1, max(ages), run.age) if run.suite else (0, len(ages), len(run.answers), run.age)

    return sorted(runs, key=priority, reverse=True)
