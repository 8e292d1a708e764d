"""A scorecard's columns. Each holds runs that were asked and marked alike, one for each row."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from eyechart.results.boards import Board
from eyechart.results.doubts import Doubt, is_marked_again
from eyechart.results.pairs import Clusters, in_doubt, tiers
from eyechart.results.runs import Run
from eyechart.stats.intervals import Estimate
from eyechart.store.naming import told_apart
from eyechart.store.record import DataRecord
from eyechart.store.suite import CellRecord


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
        ranked = ranked_runs(list(self.runs.values()))
        names = {id(run): name for name, run in self.runs.items()}
        return {names[id(run)]: Clusters.of(run) for run in ranked}

    @cached_property
    def entries(self) -> dict[str, Result]:
        found = dict(zip(self.clusters, tiers(list(self.clusters.values())), strict=True))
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
        names = list(self.clusters)
        found = [self.entries[name].tier or 0 for name in names]
        doubted = {
            names[n]: self.runs[names[n]] for n in in_doubt([*self.clusters.values()], found)
        }
        return Doubt.of(doubted, self.board, [self.runs[n] for n in names]) if doubted else None

    @property
    def data(self) -> DataRecord | None:
        newest = max(self.runs.values(), key=lambda run: run.age)
        return newest.sources[-1].record.data if newest.sources else None

    @property
    def file(self) -> Path:
        """Of its data. It is empty for an address, which may hold a key."""
        return Path("" if not self.data or "://" in self.data.location else self.data.location)

    def marks_again(self, other: "Column", names: Collection[str]) -> bool:
        """Whether it has the answers that these rows have in `other`, better marked."""
        return self.runs.keys() >= set(names) and all(
            is_marked_again(other.runs[name], self.runs[name]) for name in names
        )


def ranked_runs(runs: Sequence[Run]) -> list[Run]:
    """Best first, those that finished the same questions as the fullest."""
    fullest = max((run.questions.keys() for run in runs), key=len, default=None)
    whole = [run for run in runs if not (run.is_incomplete or run.is_stopped)]
    ranked = [run for run in whole if run.questions.keys() == fullest and run.answers]
    return sorted((run for run in ranked if run.figures.score), key=lambda run: -run.score.value)


def _score(board: Board, run: Run) -> Estimate | None:
    return None if any(run is failed for failed in board.failed) else run.figures.score


def is_control(options: Collection[str]) -> bool:
    return "blind" in options or "circular" in options


def columns_of(boards: Sequence[Board]) -> tuple[list[Column], list[Run]]:
    """Every run is in a column, except the failed ones that are also returned."""
    placed = []
    for board in boards:
        alike: dict[str, Column] = {}
        for run in board.runs + board.failed:
            options = {key: value for key, value in run.options.items() if key != "epochs"}
            placed.append((alike.setdefault(repr(options), Column(board, options)), run))
    # A run that got no answer, say for a misspelt model, gives way to a later one that did.
    answered: dict[tuple[Column, str | None], list[tuple[object, ...]]] = defaultdict(list)
    for column, run in placed:
        answered[column, run.label] += [run.age] * bool(run.label and _score(column.board, run))
    failed = [
        run
        for column, run in placed
        if not _score(column.board, run)
        and any(age > run.age for age in answered[column, run.label])
    ]
    placed = [(column, run) for column, run in placed if all(run is not each for each in failed)]
    named = defaultdict(list)
    for (column, run), name in zip(placed, _row_names(placed), strict=True):
        named[column].append((name, run))
    columns = [each for like, runs in named.items() for each in _filled(like, runs)]
    for column in columns:
        column.name = column.suite.benchmark if column.suite else own_name(column)
    return columns, failed


def own_name(column: Column) -> str:
    board = column.board
    title = board.description.title if board.description.is_users_own else board.benchmark
    return told_apart(title + board.subset, column.options)


def _filled(like: Column, runs: Sequence[tuple[str, Run]]) -> list[Column]:
    """A row's second run, say with other epochs, goes in a second column."""

    def kind(run: Run) -> tuple[object, ...]:
        return bool(run.suite), run.options.get("epochs"), run.task

    counts = Counter(kind(run) for _, run in runs)
    ages = {kind(run): run.age for _, run in sorted(runs, key=lambda each: each[1].age)}

    def priority(run: Run) -> tuple[object, ...]:
        if run.suite:
            return True, ages[kind(run)], run.age
        return False, counts[kind(run)], len(run.answers), run.age

    columns: list[Column] = []
    for name, run in sorted(runs, key=lambda each: priority(each[1]), reverse=True):
        if all(name in column.runs for column in columns):
            columns.append(Column(like.board, like.options))
        next(column for column in columns if name not in column.runs).runs[name] = run
    for column in columns:
        column.runs = dict(sorted(column.runs.items(), key=lambda each: each[1].age))
    return columns


def _row_names(placed: Sequence[tuple[Column, Run]]) -> list[str]:
    """A name that was given stands for one model. Without one, other settings are another row."""
    kinds: dict[str, list[dict[str, object]]] = defaultdict(list)
    traits = [({"model": run.model} if run.label else {}) | run.settings for _, run in placed]
    seen: dict[tuple[Column, str | None], dict[str, object]] = {}
    for (column, run), own in zip(placed, traits, strict=True):
        if not run.label:
            kinds[run.model].append(own)
        elif (other := seen.setdefault((column, run.label), own)) != own:
            kinds[run.label] += [own, other]
    names = []
    for (_, run), own in zip(placed, traits, strict=True):
        namesakes = kinds[name := run.label or run.model]
        telling = {k: v for k, v in own.items() if any(other.get(k) != v for other in namesakes)}
        names.append(told_apart(name, telling))
    return names
