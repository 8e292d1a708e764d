"""Deciding what the workers may do next. One dispatcher serves them all, and keeps the budget."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from inspect_ai.dataset import Sample

from eyechart.calls.budget import Budget, Permit
from eyechart.calls.display import Culprit
from eyechart.calls.estimates import Range
from eyechart.suites.cells import Cell

# After this many of a model's benchmarks have stopped, the fault is taken to be the model's.
_STOPPED_CELLS = 2


class Slice(NamedTuple):
    """Some of a cell's questions, which get a log of their own."""

    cell: Cell
    samples: Sequence[Sample]


class Dispatcher:
    """Workers call its public methods, naming slices by their numbers."""

    def __init__(
        self,
        max_cost: float | None,
        each: Mapping[Cell, Range],
        on_question: Callable[[str], None],
        on_warning: Callable[[str], None],
    ) -> None:
        """`each` is the estimated cost of one question."""
        self.budget = Budget(max_cost, each)
        self._on_question, self._on_warning = on_question, on_warning
        self.slices: list[Slice] = []
        self.failures: dict[Cell, str] = {}
        """Why each cell that gets no more calls was given up."""
        self.causes: dict[Cell, str] = {}
        """Why its latest missing answer is missing."""
        self.unaffordable: set[Cell] = set()
        self.is_interrupted = False
        self._queues: dict[str, deque[int]] = defaultdict(deque)
        self._open: Counter[int] = Counter()
        self._said: set[str] = set()
        self._dead: dict[tuple[str, str | None], str] = {}
        self._errors: Counter[str] = Counter()

    def plan(self, slices: Sequence[Slice]) -> None:
        self.slices = list(slices)
        self._queues.clear()
        self._open.clear()
        for number, each in enumerate(slices):
            self._queues[each.cell.model.name].append(number)

    def has_stopped(self, cell: Cell) -> bool:
        judge = cell.benchmark.judge
        for key in (("model", cell.model.name), ("grader", judge and judge.name)):
            if key in self._dead:
                self.failures.setdefault(cell, self._dead[key])
        return self.is_interrupted or cell in self.failures or cell in self.unaffordable

    def next_slice(self, model: str) -> int | None:
        queue = self._queues[model]
        while queue:
            cell = self.slices[number := queue.popleft()].cell
            if self._permit(cell) is not Permit.STOP:
                return number
        return None

    def start_question(self, number: int) -> Permit:
        permit = self._permit(self.slices[number].cell)
        self._open[number] += permit is Permit.GO
        return permit

    def _permit(self, cell: Cell) -> Permit:
        if self.has_stopped(cell):
            return Permit.STOP
        under_way = ((self.slices[n].cell, count) for n, count in self._open.items())
        if (permit := self.budget.permit(cell, under_way)) is Permit.STOP:
            self.unaffordable.add(cell)
        return permit

    def end_question(self, number: int, cost: float, cause: str | None) -> None:
        """`cause` is why it is missing."""
        cell = self.slices[number].cell
        self._open[number] -= 1
        self.budget.spend(cell, cost)
        if cause:
            self.causes[cell] = cause
        self._on_question(cell.model.name)

    def end_slice(self, number: int, error: str | None, culprit: Culprit, everywhere: bool) -> None:
        """With `everywhere`, the culprit would fail on any benchmark."""
        cell = self.slices[number].cell
        del self._open[number]
        if error is None or cell in self.failures:
            return
        self.failures[cell] = error
        if culprit == "model":
            self._errors[cell.model.name] += 1
            if everywhere or self._errors[cell.model.name] >= _STOPPED_CELLS:
                self._dead["model", cell.model.name] = error
        elif everywhere and cell.benchmark.judge:
            self._dead["grader", cell.benchmark.judge.name] = error

    def release(self, numbers: Iterable[int]) -> None:
        """These slices' worker has ended, so nobody should wait for their questions."""
        for number in numbers:
            del self._open[number]

    def warn(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._on_warning(text)
