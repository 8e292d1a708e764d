"""What `eyechart run`, `compare` and `gate` do, as functions. docs/python.md describes them."""

import asyncio
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from eyechart.errors import EyechartError
from eyechart.results import gate as gating
from eyechart.results.compare import compare_entries, rows_to_compare
from eyechart.results.compare_tables import comparison_sections, gate_sections
from eyechart.results.comparison import Comparison
from eyechart.results.report import Locations, nothing_found, read_report
from eyechart.results.scorecard import Scorecard, logs_left_out, row_named, scorecard
from eyechart.results.scorecard_tables import scorecard_rows, scorecard_sections
from eyechart.results.suite_file import SuiteFile
from eyechart.results.sweeps import MARGIN
from eyechart.results.tables import Section, render

if TYPE_CHECKING:
    from pandas import DataFrame

T = TypeVar("T")


class _Printed:
    """As its command prints it, in a terminal and in a notebook."""

    def sections(self) -> list[Section]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return render(self.sections())

    __str__ = __repr__

    def _repr_markdown_(self) -> str:
        return render(self.sections(), "md")


class GateResult(_Printed, gating.Gate):
    def sections(self) -> list[Section]:
        return gate_sections(self)

    def __bool__(self) -> bool:
        return self.passed


class ComparisonResult(_Printed, Comparison):
    def sections(self, show: int = 20) -> list[Section]:
        return comparison_sections(self, show)


class Comparisons(_Printed, list[ComparisonResult]):
    def sections(self, show: int = 20) -> list[Section]:
        return [section for each in self for section in each.sections(show)]


@dataclass(repr=False)
class SuiteResult(_Printed):
    card: Scorecard = field(repr=False)
    complete: bool
    margin: float = MARGIN

    def sections(self) -> list[Section]:
        return scorecard_sections(self.card, self.margin)

    def metrics(self, name: str) -> dict[str, float]:
        """One model's finished scores, under keys that any tracker takes."""
        name, found = row_named(self.card, name), {}
        if mean := self.card.means.get(name):
            found["mean"] = mean.score.value if mean.score else 0
        for column in self.card.columns:
            if (run := column.runs.get(name)) and name in column.clusters:
                stem = _key(column.name)
                while stem in found:
                    stem += "_"
                found |= {stem: run.score.value, f"{stem}/accuracy": run.accuracy.value}
                for kind, parts in (("field", run.fields), ("category", run.categories)):
                    own = parts.items() if len(parts) > (kind == "category") else ()
                    found |= {f"{stem}/{kind}/{_key(part)}": score.value for part, score in own}
        return {key: float(value) for key, value in found.items()}

    def to_df(self) -> "DataFrame":
        """A row for each model on each benchmark."""
        from pandas import DataFrame

        return DataFrame(
            {key: row[key] for key in ("name", "model", "step")} | {"benchmark": name} | figures
            for row in scorecard_rows(self.card, self.margin)
            for name, figures in row["scores"].items()
        )


def _key(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name).strip("_") or "_"


def run_suite(
    path: str | os.PathLike[str],
    *,
    until_decided: bool = False,
    max_cost: float | None = None,
    margin: float = MARGIN,
) -> SuiteResult:
    """It asks from a thread of this process, which it neither forks nor takes signals from."""
    from eyechart.suites.suite_run import SuiteRun

    run = SuiteRun(SuiteFile.read(os.fspath(path)), until_decided, max_cost, may_fork=False)

    def work() -> SuiteResult:
        run.ask()
        return SuiteResult(run.cells.scorecard(), not run.tell_what_is_left(), margin)

    return _in_thread(work, run.interrupt)


def compare(
    a: str | os.PathLike[str],
    b: str | os.PathLike[str],
    logs: Locations = (),
    *,
    board: str | None = None,
) -> ComparisonResult | Comparisons:
    """`a` and `b` are logs or folders, or names in `logs`. Several benchmarks give a list."""

    def work() -> ComparisonResult | Comparisons:
        pairs = rows_to_compare(os.fspath(a), os.fspath(b), _listed(logs), board)
        found = [ComparisonResult(**vars(compare_entries(*pair))) for pair in pairs]
        return Comparisons(found) if found[1:] else found[0]

    return _outside_any_loop(work)


def gate(
    logs: Locations, *, candidate: str, baseline: str | None = None, margin: float = 0
) -> GateResult:
    """`margin` is in points. By default, `baseline` is that of the suite in `logs`."""

    def work() -> GateResult:
        report = read_report(_listed(logs))
        named = {file.suite.baseline for file in report.suites} - {None}
        if not (before := baseline or (named.pop() if len(named) == 1 else None)):
            raise EyechartError(
                "Name the baseline with --baseline, or give a suite file that has one."
            )
        if not (report.boards or report.suites):
            raise nothing_found("runs of questions", _listed(logs), report.unread)
        result = gating.gate(scorecard(report), before, candidate, margin / 100)
        result.problems += [*report.unread, *report.outdated]
        result.notes += [*logs_left_out(report.skipped), *report.notes]
        return GateResult(**vars(result))

    return _outside_any_loop(work)


def _listed(logs: Locations) -> Sequence[str]:
    return [os.fspath(each) for each in ([logs] if isinstance(logs, str | os.PathLike) else logs)]


def _outside_any_loop(work: Callable[[], T]) -> T:
    """Inspect would patch the caller's event loop, to run its own inside that."""
    return _in_thread(work) if asyncio._get_running_loop() else work()


def _in_thread(work: Callable[[], T], interrupt: Callable[[], Any] = lambda: None) -> T:
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(work).result()
        except KeyboardInterrupt:  # The calls under way are paid for, so they get to finish.
            interrupt()
            raise
