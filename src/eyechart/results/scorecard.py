"""Models by benchmarks. Whatever it was given and leaves out, it names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, product
from math import hypot
from statistics import fmean
from typing import Literal, NamedTuple

from eyechart.datasets.benchmark import SETS
from eyechart.errors import EyechartError
from eyechart.options import nearest
from eyechart.phrases import say
from eyechart.results.columns import Column, Result, columns_of, is_control
from eyechart.results.doubts import Doubt
from eyechart.results.pairs import Clusters, in_doubt, tiers
from eyechart.results.report import Report
from eyechart.results.suite_file import ModelRow, Plan, cell_of
from eyechart.results.text import counted, percent
from eyechart.stats.intervals import Estimate
from eyechart.store.logs import Skipped, Source
from eyechart.store.settings import may_stand_for
from eyechart.tasks.catalog import CATALOG


class LeftOut(NamedTuple):
    kind: str
    name: str
    """Mostly of a benchmark."""
    rows: Sequence[str]

    def __str__(self) -> str:
        return str(say(f"left_out.{self.kind}", name=self.name, rows=", ".join(self.rows)))


def earlier_data(logs: Mapping[Source, str]) -> list[LeftOut]:
    rows: dict[tuple[str, str], set[str]] = defaultdict(set)
    for log, kind in logs.items():
        rows[kind, cell_of(log).benchmark].add(log.label or "")
    return [LeftOut(*why, sorted(names)) for why, names in rows.items()]


def logs_left_out(skipped: Skipped) -> Iterator[str]:
    """Except those that can't be read."""
    yield from (f"{log} is left out: {cause}." for log, cause in skipped.unknown.items())
    yield from (f"{log} is left out: it is a game with no result." for log in skipped.resultless)
    if skipped.foreign:
        yield f"Left out: {counted(len(skipped.foreign), 'log')} of tasks that are not eyechart's."
    if skipped.jobs:
        yield f"Left out: {counted(len(skipped.jobs), 'log')} of audits, diagnoses and the like."


@dataclass
class BenchmarkSet:
    name: str
    """Empty for the benchmarks that are in no set."""
    columns: list[Column]
    absent: list[str]
    averaged: list[Column]
    """Those that were finished by every model that began any. A mean takes two or more."""
    means: dict[str, Result]


class Line(NamedTuple):
    """A benchmark or a mean, with each model's result."""

    kind: Literal["benchmark", "set", "mean"]
    name: str
    results: Mapping[str, Result]
    column: Column | None = None


@dataclass
class Scorecard:
    rows: list[ModelRow]
    columns: list[Column]
    averaged: list[Column] = field(default_factory=list)
    """Those in the mean."""
    absent: list[str] = field(default_factory=list)
    """Benchmarks of a suite that no model has begun."""
    left_out: list[LeftOut] = field(default_factory=list)
    means: dict[str, Result] = field(default_factory=dict)
    mean_in_doubt: list[str] = field(default_factory=list)
    """The rows whose unread or cut-off replies could change the tiers of the mean."""

    @cached_property
    def sets(self) -> list[BenchmarkSet]:
        absent = {n: CATALOG[n].benchmark.in_set if n in CATALOG else "" for n in self.absent}
        found = []
        for name in filter(None, dict.fromkeys([*SETS, *(each.in_set for each in self.columns)])):
            columns = [column for column in self.columns if column.in_set == name]
            plain = [column for column in columns if not column.is_control]
            models = {model for column in plain for model in column.runs}
            averaged = [column for column in plain if column.clusters.keys() == models]
            averaged *= len(averaged) > 1
            lacking = [each for each in absent if absent[each] == name]
            found.append(BenchmarkSet(name, columns, lacking, averaged, _means(averaged)))
        others = [column for column in self.columns if not column.in_set]
        found.append(BenchmarkSet("", others, [n for n in absent if not absent[n]], [], {}))
        return [each for each in found if each.columns or each.absent]

    @cached_property
    def lines(self) -> list[Line]:
        """Each set's mean and its benchmarks, and then the mean of all, unless that is a set's."""
        lines, is_grouped = [], any(len([*s.columns, *s.absent]) > 1 for s in self.sets if s.name)
        for each in self.sets:
            name = each.name or "other"
            mean = f"{name} (mean of {len(each.averaged)})" if each.means else name
            lines += [Line("set", mean, each.means)] * is_grouped
            lines += [Line("benchmark", c.name, c.entries, c) for c in each.columns]
            lines += [Line("benchmark", name, {}) for name in each.absent]
        if len(self.averaged) > 1 and all(each.averaged != self.averaged for each in self.sets):
            lines.append(Line("mean", f"Mean of {len(self.averaged)}", self.means))
        return lines

    @cached_property
    def authors_lines(self) -> list[Line]:
        """The scores by the authors' rule, on the benchmarks where any differs from ours."""
        lines = []
        for column in (line.column for line in self.lines if line.column):
            runs = {n: run for n, run in column.runs.items() if column.entries[n].score}
            theirs = {n: s for n, run in runs.items() if (s := run.figures.authors)}
            if any(percent(theirs[n].value) != percent(runs[n].score.value) for n in theirs):
                results = {name: Result(score) for name, score in theirs.items()}
                lines.append(Line("benchmark", column.name, results, column))
        return lines

    @property
    def without_mean(self) -> list[str]:
        return [row.name for row in self.rows if self.means and row.name not in self.means]

    @property
    def notes(self) -> list[str]:
        """On what is left out."""
        return list(dict.fromkeys(map(str, self.left_out)))

    @property
    def doubts(self) -> list[tuple[list[Column], Doubt]]:
        """The replies that could change a column's tiers, or else those of the mean.

        Columns that bear only on the mean, and are settled in one way, share an entry.
        """
        found: dict[object, dict[Column, Doubt]] = defaultdict(dict)
        for column in self.columns:
            own, runs = self.mean_in_doubt if column in self.averaged else [], column.runs
            doubted = {name: runs[name] for name in own if runs[name].unsure}
            doubt = column.doubt or (doubted and Doubt.of(doubted, column.board, [*runs.values()]))
            if doubt:
                found[column.doubt and column, doubt.way, repr(doubt.commands)][column] = doubt
        return [(list(own), Doubt.total(list(own.values()))) for own in found.values()]


def scorecard(report: Report) -> Scorecard:
    """Of suites' files alone, it has just their models and benchmarks, whether run or not."""
    card = chosen_columns(report, report.only_suites)
    report.check_models([run for column in card.columns for run in column.runs.values()])
    listed = {row.name: row for plan in report.plans for row in plan.models}
    rows = {}
    runs = [each for column in card.columns for each in column.runs.items()]
    for name, run in sorted(runs, key=lambda each: (bool(each[1].suite), each[1].age)):
        rows[name] = ModelRow(name, run.model, run.suite.step if run.suite else None)
    card.rows = list((listed | rows | listed).values())
    _tell_apart(card)
    for column in card.columns:
        if names := [name for name, run in column.runs.items() if run.beyond]:
            card.left_out.append(LeftOut("beyond", column.name, names))
        if names := [name for name, run in column.runs.items() if run.superseded or run.overruled]:
            card.left_out.append(LeftOut("repeated", column.name, names))
    if report.games:
        card.left_out.append(LeftOut("games", "", [game.title for game in report.games]))
    _add_means(card)
    return card


def row_named(card: Scorecard, name: str) -> str:
    names = [row.name for row in card.rows]
    like = [each for each in names if may_stand_for(name, each)]
    if name in names or len(like) == 1:
        return name if name in names else like[0]
    problem = f"No one row is called {name!r}.{nearest(name, names)} There are: {', '.join(names)}."
    raise EyechartError("\n".join([problem, *card.notes]))


def _tell_apart(card: Scorecard) -> None:
    namesakes = defaultdict(list)
    for column in card.columns:
        namesakes[column.name].append(column)
    for name, alike in namesakes.items():
        folders = [column.file.parent.name for column in alike]
        if len(alike) > 1 and all(folders) and len(set(folders)) == len(alike):
            for column, folder in zip(alike, folders, strict=True):
                column.name = f"{folder}/{name}"
    names: list[str] = []
    for name in [*(column.name for column in card.columns), *card.absent]:
        numbered = (f"{name} #{n}" if n > 1 else name for n in count(1))
        names.append(next(each for each in numbered if each not in names))
    for column in card.columns:
        column.name = names.pop(0)
    card.absent = names
    # Of the columns on one set of questions, the plainest is the benchmark, and the rest controls.
    plain = sorted(card.columns, key=lambda c: ("imported from" in c.board.basis, len(c.options)))
    first = {
        c.board.basis["data"]: c
        for c in reversed(plain)
        if not (is_control(c.options) or c.is_swept)
    }
    for column in card.columns:
        column.is_control = column not in first.values()


def _add_means(card: Scorecard) -> None:
    """And put the rows in order."""
    plain = [column for column in card.columns if not column.is_control]
    card.averaged = _shared(plain, [row.name for row in card.rows])
    if not card.averaged:
        for column in reversed(plain or card.columns):
            ranked = {name: column.runs[name].score.value for name in column.clusters}
            card.rows.sort(key=lambda row: -ranked.get(row.name, -1))
        return
    card.means = _means(card.averaged)
    card.rows.sort(key=lambda row: [*card.means, row.name].index(row.name))
    if len(card.averaged) > 1:
        found = {name: mean.tier or 0 for name, mean in card.means.items()}
        card.mean_in_doubt = in_doubt(_joined(card.averaged, card.means), found)


def _shared(columns: Sequence[Column], names: Sequence[str]) -> list[Column]:
    """Those that all have finished. If that makes no mean, the two or more that most have."""
    common = [column for column in columns if column.clusters.keys() >= {*names}]
    finished = [[column for column in columns if name in column.clusters] for name in names]
    sharing = [(sum({*own} <= {*other} for other in finished), own) for own in finished if own[1:]]
    count, most = max(sharing, key=lambda each: each[0], default=(0, []))
    return most if len(common) < 2 and count > len(common) else common


def _joined(columns: Sequence[Column], names: Iterable[str]) -> dict[str, Clusters]:
    return {name: Clusters.of(*(column.runs[name] for column in columns)) for name in names}


def _means(columns: Sequence[Column]) -> dict[str, Result]:
    """Best first, of the models that have finished all of `columns`."""
    names = [n for c in columns[:1] for n in c.clusters if all(n in c.clusters for c in columns)]
    means = {name: _mean([column.runs[name].score for column in columns]) for name in names}
    order = sorted(means, key=lambda name: (-means[name].value, name))
    found = tiers(_joined(columns, order))
    return {name: Result(means[name], found[name]) for name in order}


def _mean(scores: Sequence[Estimate]) -> Estimate:
    """The benchmarks' errors are independent, so each side's margins add in squares."""
    value = fmean(score.value for score in scores)
    below = hypot(*(score.value - score.low for score in scores)) / len(scores)
    above = hypot(*(score.high - score.value for score in scores)) / len(scores)
    return Estimate(value, value - below, value + above, sum(score.count for score in scores))


def chosen_columns(report: Report, only_listed: bool) -> Scorecard:
    """A scorecard with no rows yet. The suites' columns come first, in their order."""
    (columns, failed), plans = columns_of(report.boards), report.plans
    card = Scorecard([], [], left_out=earlier_data(report.earlier))
    current, earlier = [], set()
    for plan, column in product(plans, columns):
        logs = {log for run in column.runs.values() if not run.is_rescored for log in run.sources}
        if (newest := next((log for log in plan.logs if log in logs), None)) in plan.replaced:
            earlier.add(column)
        elif newest:
            current.append((plan, cell_of(newest).benchmark, column))
    for plan in (plan for plan in plans if plan.given or not only_listed):
        for name in (n for n in plan.benchmarks if plan.newest.get(n) not in plan.replaced):
            named = [(other, column) for other, its_name, column in current if its_name == name]
            own = [column for other, column in named if other is plan]
            if not (own := own or [c for other, c in named if _is_shared(plan, name, other, c)]):
                card.absent.append(name)
            for column in (column for column in own if column not in card.columns):
                card.columns.append(column)
                column.name = name
    earlier -= {column for *_, column in current}
    others = [column for column in columns if column not in card.columns]
    for column in (each for each in others if each in earlier):  # Only the suite's own runs go.
        replaced = [name for name, run in column.runs.items() if run.suite]
        card.left_out.append(LeftOut("earlier", column.name, replaced))
        column.runs = {name: run for name, run in column.runs.items() if not run.suite}
        column.name, column.suite = column.own_name, None
    others = [column for column in others if column.runs]
    card.columns += [] if only_listed else others
    _take_new_marks(card, others)
    if only_listed:
        _keep_to_suites(card, others, {row.name for plan in plans for row in plan.models})
    card.left_out += [LeftOut("failed", run.name, [run.model]) for run in failed]
    return card


def _is_shared(plan: Plan, name: str, other: Plan, column: Column) -> bool:
    """A suite takes up the answers of another that asks the same, and may write no log."""
    if plan.given:
        return bool(column.record and plan.given.fits(plan.entries[name], column.record))
    is_twin = (other.folder, other.benchmarks) == (plan.folder, plan.benchmarks)
    return is_twin or other.path == plan.path


def _take_new_marks(card: Scorecard, others: Sequence[Column]) -> None:
    """A column whose answers were all marked again gives its place and its name to the new one."""
    taken = set()
    for column in list(card.columns):
        if new := next((c for c in others if c.marks_again(column, column.runs)), None):
            card.left_out.append(LeftOut("marked_again", column.name, list(column.runs)))
            card.columns = list(dict.fromkeys(new if c is column else c for c in card.columns))
            new.name = new.name if new in taken else column.name
            taken.add(new)


def _keep_to_suites(card: Scorecard, others: Sequence[Column], models: set[str]) -> None:
    for column in (column for column in others if column not in card.columns):
        data = "/".join(filter(None, (column.file.parent.name, column.file.name)))
        name = column.name + f" ({data})" * bool(data)
        card.left_out.append(LeftOut("benchmark", name, list(column.runs)))
    for column in card.columns:
        if unlisted := [name for name in column.runs if name not in models]:
            card.left_out.append(LeftOut("models", column.name, unlisted))
            column.runs = {name: run for name, run in column.runs.items() if name in models}
    card.absent += [column.name for column in card.columns if not column.runs]
    card.columns = [column for column in card.columns if column.runs]
