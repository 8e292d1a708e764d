"""Models by benchmarks. Whatever it was given and leaves out, it names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from math import hypot
from statistics import fmean

from eyechart.results.columns import Column, Result, columns_of, is_control, own_name
from eyechart.results.doubts import Doubt
from eyechart.results.left_out import LeftOut, earlier_data
from eyechart.results.pairs import Clusters, in_doubt, tiers
from eyechart.results.plans import ModelRow, Plan, cell_of, real
from eyechart.results.report import Report
from eyechart.results.suite_file import BenchmarkEntry, SuiteFile
from eyechart.stats.intervals import Estimate
from eyechart.store.sources import Source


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

    @property
    def notes(self) -> list[str]:
        """On what is left out."""
        return list(dict.fromkeys(map(str, self.left_out)))

    @property
    def doubts(self) -> list[tuple[Column, Doubt]]:
        """By column, the replies that could change its tiers, or else those of the mean."""
        found = []
        for column in self.columns:
            own = self.mean_in_doubt if column in self.averaged else []
            doubted = {name: column.runs[name] for name in own if column.runs[name].unsure}
            if column.doubt:
                found.append((column, column.doubt))
            elif doubted:
                found.append((column, Doubt.of(doubted, column.board, [*column.runs.values()])))
        return found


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
    card.left_out += _answers_left_out(card.columns)
    if report.games:
        card.left_out.append(LeftOut("games", "", [game.title for game in report.games]))
    _add_means(card)
    return card


def _answers_left_out(columns: Sequence[Column]) -> Iterator[LeftOut]:
    for column in columns:
        if names := [name for name, run in column.runs.items() if run.beyond]:
            yield LeftOut("beyond", column.name, names)
        if names := [name for name, run in column.runs.items() if run.superseded or run.overruled]:
            yield LeftOut("repeated", column.name, names)


def _tell_apart(card: Scorecard) -> None:
    namesakes = defaultdict(list)
    for column in card.columns:
        namesakes[column.name].append(column)
    for name, alike in namesakes.items():
        folders = [column.file.parent.name for column in alike]
        if len(alike) > 1 and all(folders) and len(set(folders)) == len(alike):
            for column, folder in zip(alike, folders, strict=True):
                column.name = f"{folder}/{name}"
    taken: set[str] = set()

    def unique(name: str) -> str:
        numbered = (f"{name} #{n}" if n > 1 else name for n in count(1))
        taken.add(free := next(each for each in numbered if each not in taken))
        return free

    for column in card.columns:
        column.name = unique(column.name)
    card.absent = list(map(unique, card.absent))
    data = set()
    for column in sorted(
        card.columns, key=lambda c: ("imported from" in c.board.basis, len(c.options))
    ):
        own = column.board.basis["data"]
        column.is_control = own in data or is_control(column.options)
        data |= set() if column.is_control else {own}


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
    found = tiers(joined)
    card.means = {r.name: Result(means[r.name], t) for r, t in zip(card.rows, found, strict=True)}
    if len(card.averaged) > 1:
        card.mean_in_doubt = [card.rows[n].name for n in in_doubt(joined, found)]


def _behind(column: Column, row: ModelRow) -> float:
    return -column.runs[row.name].score.value if row.name in column.clusters else 1


def _mean(scores: Sequence[Estimate]) -> Estimate:
    """The benchmarks' errors are independent, so each side's margins add in squares."""
    value = fmean(score.value for score in scores)
    below = hypot(*(score.value - score.low for score in scores)) / len(scores)
    above = hypot(*(score.high - score.value for score in scores)) / len(scores)
    return Estimate(value, value - below, value + above, sum(score.count for score in scores))


def chosen_columns(report: Report, only_listed: bool) -> Scorecard:
    """A scorecard with no rows yet. The suites' columns come first, in their order."""
    (columns, failed), plans = columns_of(report.boards), report.plans
    chosen, earlier = Scorecard([], [], left_out=earlier_data(report.earlier)), set()
    current: dict[Plan, list[tuple[str, Column]]] = {plan: [] for plan in plans}
    for plan in plans:
        for column, log in _newest_logs(plan, columns).items():
            if log in plan.replaced:
                earlier.add(column)
            else:
                current[plan].append((cell_of(log).benchmark, column))
    for plan in (plan for plan in plans if plan.entries or not only_listed):
        for name in plan.benchmarks:
            own = [column for its_name, column in current[plan] if its_name == name]
            if not (own := own or _shared(plan, name, current)):
                chosen.absent.append(name)
            for column in (column for column in own if column not in chosen.columns):
                chosen.columns.append(column)
                column.name = name
    earlier -= {column for own in current.values() for _, column in own}
    others = [column for column in columns if column not in chosen.columns]
    others = [_without_suite(c, chosen.left_out) if c in earlier else c for c in others]
    others = [column for column in others if column.runs]
    if not only_listed:
        chosen.columns += others
    taken = _take_new_marks(chosen, others)
    if only_listed:
        chosen.left_out += [_not_the_suites(column) for column in others if column not in taken]
        _keep_models(chosen, {row.name for plan in plans for row in plan.models})
    chosen.left_out += [LeftOut("failed", run.name, [run.model]) for run in failed]
    return chosen


def _newest_logs(plan: Plan, columns: Sequence[Column]) -> dict[Column, Source]:
    """Of each column in which the suite has a run with its own marks."""
    places = {log.location: n for n, log in enumerate(plan.logs)}
    found = {}
    for column in columns:
        logs = (log for run in column.runs.values() if not run.is_rescored for log in run.sources)
        if own := [places[log.location] for log in logs if log.location in places]:
            found[column] = plan.logs[min(own)]
    return found


def _shared(plan: Plan, name: str, current: dict[Plan, list[tuple[str, Column]]]) -> list[Column]:
    """A suite takes up the answers of another that asks the same, and may write no log."""

    def is_shared(other: Plan, column: Column) -> bool:
        if plan.given:
            return _fits(plan.given, plan.entries[name], column)
        is_twin = (other.folder, other.benchmarks) == (plan.folder, plan.benchmarks)
        return is_twin or other.path == plan.path

    return [
        c for other, own in current.items() for n, c in own if n == name and is_shared(other, c)
    ]


def _fits(file: SuiteFile, entry: BenchmarkEntry, column: Column) -> bool:
    is_same_task = "@" in entry.task or entry.task.rpartition("/")[2] == column.board.benchmark
    wanted, data = file.data_of(entry), column.data and column.data.location
    return is_same_task and (not wanted or real(wanted) == real(data))


def _without_suite(column: Column, left_out: list[LeftOut]) -> Column:
    """A suite's new version replaces only its own runs."""
    own = [name for name, run in column.runs.items() if run.suite]
    left_out.append(LeftOut("earlier", column.name, own))
    runs = {name: run for name, run in column.runs.items() if name not in own}
    return replace(column, runs=runs, name=own_name(column))


def _not_the_suites(column: Column) -> LeftOut:
    data = "/".join(filter(None, (column.file.parent.name, column.file.name)))
    return LeftOut("benchmark", column.name + f" ({data})" * bool(data), list(column.runs))


def _keep_models(chosen: Scorecard, names: set[str]) -> None:
    for column in list(chosen.columns):
        if others := [name for name in column.runs if name not in names]:
            chosen.left_out.append(LeftOut("models", column.name, others))
            column.runs = {name: run for name, run in column.runs.items() if name in names}
        if not column.runs:
            chosen.columns.remove(column)
            chosen.absent.append(column.name)


def _take_new_marks(chosen: Scorecard, others: Sequence[Column]) -> list[Column]:
    """A column whose answers were all marked again gives its place and its name to the new one."""
    taken = []
    for column in list(chosen.columns):
        if new := next((c for c in others if c.marks_again(column, column.runs)), None):
            chosen.left_out.append(LeftOut("marked_again", column.name, list(column.runs)))
            chosen.columns = list(dict.fromkeys(new if c is column else c for c in chosen.columns))
            new.name = new.name if new in taken else column.name
            taken.append(new)
    return taken
