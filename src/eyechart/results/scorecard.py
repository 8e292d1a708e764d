"""Models by benchmarks. A column holds runs that were asked and marked alike."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import hypot
from statistics import fmean

from eyechart.results.boards import Board
from eyechart.results.leads import Clusters, tiers
from eyechart.results.report import Report
from eyechart.results.runs import Run
from eyechart.stats.intervals import Estimate
from eyechart.store.naming import told_apart
from eyechart.store.suite import CellRecord


@dataclass(frozen=True)
class Entry:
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
    def entries(self) -> dict[str, Entry]:
        found = dict(zip(self.clusters, tiers(list(self.clusters.values())), strict=True))
        best = max((self.runs[name].score.value for name in found), default=1)
        stopped = (run for run in self.runs.values() if run.is_stopped and run.attempts)
        is_overtaken = any(run.score.value > best for run in stopped)
        return {
            name: Entry(_score(self.board, run), found.get(name), run, is_overtaken)
            for name, run in self.runs.items()
        }


def ranked_runs(runs: Sequence[Run]) -> list[Run]:
    """Best first, those that finished the same questions as the fullest."""
    fullest = max((run.questions.keys() for run in runs), key=len, default=None)
    whole = [run for run in runs if not (run.is_incomplete or run.is_stopped)]
    ranked = [run for run in whole if run.questions.keys() == fullest and run.attempts]
    return sorted((run for run in ranked if run.figures.score), key=lambda run: -run.score.value)


def _score(board: Board, run: Run) -> Estimate | None:
    return None if any(run is failed for failed in board.failed) else run.figures.score


@dataclass
class Row:
    name: str
    model: str
    step: float | None = None
    mean: Entry | None = None


@dataclass
class Scorecard:
    rows: list[Row]
    columns: list[Column]
    averaged: list[Column] = field(default_factory=list)
    """Those in the mean."""
    absent: list[str] = field(default_factory=list)
    """Benchmarks of the suite that no model has begun."""
    replaced: list[Column] = field(default_factory=list)
    """Earlier versions of a suite's benchmarks, which are left out."""


def scorecard(
    report: Report, models: Sequence[Row] | None = None, benchmarks: Sequence[str] | None = None
) -> Scorecard:
    """A suite's file may say which `models` and `benchmarks` to show. Otherwise the logs do."""
    columns, rows = _columns(report.boards, {row.name for row in models} if models else None)
    card = Scorecard([], [])
    newest = max((c for c in columns if c.suite), key=_age, default=None)
    listed = list(benchmarks or (newest.suite.benchmarks if newest and newest.suite else []))
    for column in sorted(columns, key=_age, reverse=True):
        if column.suite and any(c.suite and c.name == column.name for c in card.columns):
            card.replaced.append(column)
        elif benchmarks is None or (column.suite and column.name in benchmarks):
            card.columns.append(column)
    order = {name: n for n, name in enumerate(listed)}
    card.columns.sort(key=lambda c: (order.get(c.name, len(order)), not c.suite, columns.index(c)))
    _tell_apart(card.columns)
    card.absent = [name for name in listed if all(c.name != name for c in card.columns)]
    shown = {name for column in card.columns for name in column.runs}
    card.rows = list(models or (row for row in rows if row.name in shown))
    _add_means(card)
    return card


def _age(column: Column) -> tuple[object, ...]:
    return max(run.age for run in column.runs.values())


def _columns(
    boards: Sequence[Board], only: Collection[str] | None
) -> tuple[list[Column], list[Row]]:
    placed = []
    for board in boards:
        columns: dict[str, Column] = {}
        for run in board.runs + board.failed:
            options = {key: value for key, value in run.options.items() if key != "epochs"}
            placed.append((columns.setdefault(repr(options), Column(board, options)), run))
    # A run that got no answer, say for a misspelt model, gives way to one that did.
    answered = {(c, run.label) for c, run in placed if run.label and _score(c.board, run)}
    placed = [
        (c, run) for c, run in placed if _score(c.board, run) or (c, run.label) not in answered
    ]
    rows: dict[str, Row] = {}
    named = zip(placed, _row_names(placed), strict=True)
    for (column, run), name in sorted(named, key=lambda each: each[0][1].age):
        if only is None or name in only:
            rows[name] = Row(name, run.model, run.suite.step if run.suite else None)
            earlier = column.runs.get(name)
            if not earlier or run.suite or len(run.attempts) >= len(earlier.attempts):
                column.runs[name] = run
    found = [column for column in dict.fromkeys(column for column, _ in placed) if column.runs]
    for column in found:
        board = column.board
        title = board.description.title if board.description.is_users_own else board.benchmark
        own = told_apart(title + board.subset, column.options)
        column.name = column.suite.benchmark if column.suite else own
    return found, list(rows.values())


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


def _tell_apart(columns: Sequence[Column]) -> None:
    names: Counter[str] = Counter()
    for column in columns:
        names[column.name] += 1
        column.name += f" #{names[column.name]}" * (names[column.name] > 1)
    data = set()
    for column in sorted(columns, key=lambda c: ("imported from" in c.board.basis, len(c.options))):
        own = column.board.basis["data"]
        column.is_control = own in data or is_control(column.options)
        data |= set() if column.is_control else {own}


def is_control(options: Collection[str]) -> bool:
    return "blind" in options or "circular" in options


def _add_means(card: Scorecard) -> None:
    """And put the rows in order."""
    names = {row.name for row in card.rows}
    plain = [column for column in card.columns if not column.is_control]
    card.averaged = [column for column in plain if column.clusters.keys() == names]
    scores = {name: [column.runs[name].score for column in card.averaged] for name in names}
    if not card.averaged:
        card.rows.sort(key=lambda row: [_behind(column, row) for column in plain or card.columns])
        return
    means = {name: _mean(each) for name, each in scores.items()}
    card.rows.sort(key=lambda row: (-means[row.name].value, row.name))
    joined = [Clusters.mean([c.clusters[row.name] for c in card.averaged]) for row in card.rows]
    for row, tier in zip(card.rows, tiers(joined), strict=True):
        row.mean = Entry(means[row.name], tier)


def _behind(column: Column, row: Row) -> float:
    return -column.runs[row.name].score.value if row.name in column.clusters else 1


def _mean(scores: Sequence[Estimate]) -> Estimate:
    """The benchmarks' errors are independent, so each side's margins add in squares."""
    value = fmean(score.value for score in scores)
    below = hypot(*(score.value - score.low for score in scores)) / len(scores)
    above = hypot(*(score.high - score.value for score in scores)) / len(scores)
    return Estimate(value, value - below, value + above, sum(score.count for score in scores))
