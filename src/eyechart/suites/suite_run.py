"""One `eyechart run`: checking a suite, asking what its logs lack, and saying what is left."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

from eyechart.calls.budget import Range, needs_price
from eyechart.calls.faults import remedy
from eyechart.errors import EyechartError
from eyechart.results.suite_file import SuiteFile
from eyechart.results.terminal import progress, tell, tell_cost, warn
from eyechart.results.text import counted
from eyechart.store.logs import sole_use
from eyechart.suites import run as running
from eyechart.suites.benchmarks import prepare
from eyechart.suites.cells import Cell, Cells, JobShare, refuse_changes
from eyechart.suites.pending import Pending, check_judge, check_keys, check_room, estimate
from eyechart.suites.run import Dispatcher, pending_at_most


@dataclass
class SuiteRun:
    file: SuiteFile
    until_decided: bool
    max_cost: float | None
    share: JobShare = JobShare()  # noqa: RUF009 (it is a tuple)
    may_fork: bool = True
    _dispatcher: Dispatcher | None = None
    _is_interrupted: bool = False

    def __post_init__(self) -> None:
        suite = self.file.suite
        if self.until_decided and not (suite.baseline and len(suite.models) > 1):
            needs = "a `baseline`, and another model to compare"
            raise EyechartError(f"{self.file.source.file}: --until-decided needs {needs}.")
        if self.until_decided and self.share.name:
            needs = "all the results at hand, so it takes no --share"
            raise EyechartError(f"--until-decided needs {needs}.")

    @property
    def command(self) -> str:
        flags = ["--until-decided"] * self.until_decided
        flags += ["--share", self.share.name] if self.share.name else []
        return shlex.join(["eyechart", "run", self.file.short_path, *flags])

    def ask(self, dry_run: bool = False) -> list[Pending]:
        """Returns what there was to ask. Raises `Abandoned` if workers were ended in mid-call."""
        file, share = self.file, self.share
        lock = f"{share.number}-{share.of}." if share.name else ""
        benchmarks = prepare(file)
        with nullcontext() if dry_run else sole_use(file.suite.log_dir, "`eyechart run`", lock):
            self.cells = cells = Cells(file, benchmarks, share, self.until_decided, not dry_run)
            refuse_changes(cells)
            for cell in cells.all:
                cell.resume(share)
            running.note_borrowed(samples := pending_at_most(cells, self.until_decided))
            is_priced = dry_run or self.max_cost is not None
            pending = [estimate(cell, each, cells.all, is_priced) for cell, each in samples.items()]
            if not dry_run:
                self._ask(pending) if pending else tell(
                    "Nothing is left to ask. No model is called."
                )
                if not share.name:
                    cells.note_changes()
        return pending

    def interrupt(self) -> None:
        """From another thread. No new question is started."""
        self._is_interrupted = True
        if self._dispatcher:
            self._dispatcher.is_interrupted = True

    def _ask(self, pending: Sequence[Pending]) -> None:
        cells, file = self.cells, self.file
        until_decided, max_cost = self.until_decided, self.max_cost
        if max_cost is not None:
            for model in (each.cell.model for each in pending if each.calls.high):
                if not model.price:
                    raise file.source.error(("models", model.place), needs_price(model.name))
            if any(each.judge_cost is None for each in pending):
                raise file.source.error(["judge"], needs_price("the judge"))
        limits = check_keys(cells, pending)
        check_room(file)
        check_judge(file, pending)
        totals: Counter[str] = Counter()
        each: dict[Cell, Range] = {}
        for own in pending:
            totals[own.cell.model.name] += own.questions
            mean = ((own.cost or Range()) + (own.judge_cost or Range())) * (1 / own.questions)
            each[own.cell] = replace(mean, high=own.dearest)
        questions = counted(totals.total(), "question")
        if any(own.calls.high for own in pending):
            tell(f"Asking {'up to ' * until_decided}{questions}.")
        else:
            tell(f"Marking the stored replies to {questions}. No answer is bought.")
        with progress(totals) as advance:
            self._dispatcher = dispatcher = Dispatcher(max_cost, each, advance, warn)
            dispatcher.may_fork, dispatcher.is_interrupted = self.may_fork, self._is_interrupted
            if until_decided:
                running.run_until_decided(cells, limits, dispatcher)
            else:
                running.ask(cells, pending_at_most(cells, False), limits, dispatcher)
        tell_cost(dispatcher.budget.spent)

    def tell_what_is_left(self) -> bool:
        """Returns whether anything is."""
        if left := pending_at_most(self.cells, self.until_decided):
            causes = (
                _explain(list(left), self._dispatcher, self.max_cost) if self._dispatcher else []
            )
            how = (
                "After the change that is named above" if any(map(remedy, causes)) else "To resume"
            )
            count = counted(sum(map(len, left.values())), "question is", "questions are")
            tell(f"INCOMPLETE: {count} left. {how}: {self.command}")
        return bool(left)


def _explain(left: Sequence[Cell], dispatcher: Dispatcher, max_cost: float | None) -> list[str]:
    """Say why questions are left, and return the causes."""
    alike = defaultdict(list)
    for cell in left:
        dispatcher.has_stopped(cell)
        if cause := dispatcher.failures.get(cell) or dispatcher.causes.get(cell):
            alike[cell.model.name, cause].append(cell.benchmark.name)
    for (name, cause), benchmarks in alike.items():
        warn(f"{name} on {', '.join(benchmarks)}: {cause}")
    if dispatcher.unaffordable:
        tell(f"Stopped, since another question could take the cost past --max-cost {max_cost:g}.")
    return [cause for _, cause in alike]
