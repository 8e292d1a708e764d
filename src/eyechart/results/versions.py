"""Which columns a scorecard shows. Where it can't tell that one replaces another, it has both."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from eyechart.results.columns import Column, own_name
from eyechart.results.left_out import LeftOut
from eyechart.results.plans import Plan, cell_of, real
from eyechart.results.suite_file import BenchmarkEntry, SuiteFile
from eyechart.store.sources import Source


@dataclass
class Chosen:
    columns: list[Column] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)


def choose_columns(columns: Sequence[Column], plans: Sequence[Plan], only_listed: bool) -> Chosen:
    """In the suites' order, and then the others."""
    chosen, earlier = Chosen(), set()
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


def _keep_models(chosen: Chosen, names: set[str]) -> None:
    for column in list(chosen.columns):
        if others := [name for name in column.runs if name not in names]:
            chosen.left_out.append(LeftOut("models", column.name, others))
            column.runs = {name: run for name, run in column.runs.items() if name in names}
        if not column.runs:
            chosen.columns.remove(column)
            chosen.absent.append(column.name)


def _take_new_marks(chosen: Chosen, others: Sequence[Column]) -> list[Column]:
    """A column whose answers were all marked again gives its place and its name to the new one."""
    taken = []
    for column in list(chosen.columns):
        if new := next((c for c in others if c.marks_again(column, column.runs)), None):
            chosen.left_out.append(LeftOut("marked_again", column.name, list(column.runs)))
            chosen.columns = list(dict.fromkeys(new if c is column else c for c in chosen.columns))
            new.name = new.name if new in taken else column.name
            taken.append(new)
    return taken
