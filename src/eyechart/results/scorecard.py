"""Models by benchmarks. Whatever it was given and leaves out, it names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from math import hypot
from statistics import fmean

from eyechart.results.columns import Column, Result, columns_of, is_control
from eyechart.results.doubts import Doubt
from eyechart.results.leads import Clusters, in_doubt, tiers
from eyechart.results.left_out import LeftOut, earlier_data
from eyechart.results.plans import ModelRow
from eyechart.results.report import Report
from eyechart.results.versions import choose_columns
from eyechart.stats.intervals import Estimate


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
    columns, failed = columns_of(report.boards)
    chosen = choose_columns(columns, report.plans, report.only_suites)
    report.check_models([run for column in chosen.columns for run in column.runs.values()])
    card = Scorecard([], chosen.columns, absent=chosen.absent, left_out=chosen.left_out)
    card.left_out[:0] = earlier_data(report.earlier)
    card.left_out += [LeftOut("failed", run.name, [run.model]) for run in failed]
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
