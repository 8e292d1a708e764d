"""Suites' files in place of their logs, for the commands that only read."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from eyechart.calls.entries import beside
from eyechart.results.paired_entries import report_on
from eyechart.results.plans import ModelRow, Plan, Wanted, real
from eyechart.results.report import Report
from eyechart.results.runs import Run
from eyechart.results.scorecard import Scorecard, scorecard
from eyechart.store.outcomes import Outcome
from eyechart.store.prices import Price
from eyechart.suites.file import BenchmarkEntry, Suite, SuiteFile, is_suite_file


def scorecard_of(report: Report, suite: Suite) -> Scorecard:
    """From a report that has only this suite's logs."""
    report.follow([_plan(suite, None)])
    return scorecard(report, only_listed=True)


@dataclass(frozen=True)
class Logs:
    locations: list[str]
    suites: list[SuiteFile]
    only_suites: bool
    """Whether no log or folder was given beside them."""

    @classmethod
    def at(cls, given: Sequence[str]) -> "Logs":
        files = {each: SuiteFile.read(each) for each in given if is_suite_file(each)}
        locations = [files[each].suite.log_dir if each in files else each for each in given]
        suites = {file.source.file.resolve(): file for file in files.values()}
        return cls(locations, list(suites.values()), files.keys() == set(given))

    def report(self, prices: Mapping[str, Price] | None = None, by: Sequence[str] = ()) -> Report:
        report = report_on(self.locations, prices, by)
        if self.suites:
            report.follow([_plan(file.suite, file.source.file) for file in self.suites])
        return report

    def scorecard(self, report: Report) -> Scorecard:
        """It has the files' models and benchmarks, whether they have run or not."""
        card = scorecard(report, self.only_suites)
        self.check_models(report, [run for column in card.columns for run in column.runs.values()])
        return card

    def check_models(self, report: Report, runs: Sequence[Run]) -> None:
        """Raises unless the files' models are those that gave the answers in `runs`."""
        for file, plan in zip(self.suites, report.plans, strict=False):
            from eyechart.suites.changes import refuse_other_models  # It loads the tasks.

            own = [run for run in runs if not set(plan.logs).isdisjoint(run.sources)]
            used = {a.log for run in own for a in run.answers if a.outcome is not Outcome.MISSING}
            refuse_other_models(file, [log for log in report.sources if log.location in used])

    def outdated(self, report: Report) -> Iterable[str]:
        for file, plan in zip(self.suites, report.plans, strict=False):
            from eyechart.suites.changes import edited

            for name in edited(file, plan):
                yield f"{name} has changed since it was run. Run: eyechart run {quote(file.shown)}"


def _plan(suite: Suite, file: Path | None) -> Plan:
    def wanted(entry: BenchmarkEntry) -> Wanted:
        data = entry.arguments.get("dataset")
        path = beside(file, str(data)) if file and data else ""
        return Wanted(entry.task, entry.limit, path if os.path.exists(path) else None)

    entries = {entry.name: wanted(entry) for entry in suite.benchmarks}
    models = [ModelRow(model.name, model.model, model.step) for model in suite.models]
    return Plan(file, real(suite.log_dir), entries, models)
