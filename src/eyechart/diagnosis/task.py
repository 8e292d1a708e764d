"""The Inspect task of a diagnosis. A sample is one question, with all its tries."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import span

from eyechart.calls.budget import Budget
from eyechart.calls.previews import leave_previews
from eyechart.calls.watch import Watch
from eyechart.diagnosis.asking import Asking, TryFailed
from eyechart.diagnosis.costs import Prices, cost_of_call
from eyechart.diagnosis.design import progress
from eyechart.diagnosis.logs import CASE, NAME, SPAN, TRIES, PaidTries, keep
from eyechart.diagnosis.records import Case, Change, Step, Try
from eyechart.diagnosis.subject import Subject
from eyechart.scorers.scores import in_table


@dataclass
class Examiner:
    """Makes the tries that are due, within the budget."""

    subject: Subject
    paid: PaidTries
    prices: Prices
    budget: Budget[Change]
    on_question: Callable[[], None] = lambda: None
    faults: dict[int | str, tuple[Change, str]] = field(default_factory=dict)
    """By question: the try that failed, and why."""
    is_over_budget: bool = False
    _under_way: Counter[Change] = field(default_factory=Counter)

    async def examine(self, state: TaskState, generate: Generate) -> TaskState:
        case = Case.model_validate(state.metadata[CASE])
        tries = dict(self.paid.tries[case.key])
        asking = Asking(self.subject, case, tries, generate)
        while isinstance(step := progress(case, tries), Step):
            if not await self._may_make(step.change):
                return state
            try:
                tries[step] = await self._make(asking, step)
            except TryFailed as failure:
                self.faults[case.id] = step.change, str(failure)
                return state
            keep(state, tries, tries[step])
        if case.is_failure:  # The viewer and the site show these pictures.
            shown = Step(Change.ENLARGED if Step(Change.ENLARGED) in tries else Change.REPEAT)
            with suppress(TryFailed):
                state.messages = (await asking.request(shown)).messages
        self.on_question()
        return state

    async def _may_make(self, change: Change) -> bool:
        if not await self.budget.allows(change, self._under_way):
            self.is_over_budget = True
        return not self.is_over_budget

    async def _make(self, asking: Asking, step: Step) -> Try:
        self._under_way[step.change] += 1
        start = len(transcript().events)
        try:
            async with span(str(step), type=SPAN):
                return await asking.make(step)
        finally:
            calls = [e for e in transcript().events[start:] if isinstance(e, ModelEvent)]
            cost = sum(cost_of_call(self.prices, each.role, each.output.usage) for each in calls)
            self.budget.spend(step.change, cost)
            self._under_way[step.change] -= 1


def diagnosis_task(examiner: Examiner, cases: Sequence[Case]) -> Task:
    @solver(name="examine")
    def examine() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            return await examiner.examine(state, generate)

        return solve

    samples = [
        Sample(
            id=case.id,
            input=case.question or "(no text)",
            target=case.answer,
            metadata={CASE: case.model_dump(mode="json")},
        )
        for case in cases
    ]
    return Task(
        name=NAME,
        dataset=samples,
        solver=examine(),
        scorer=cause(),
        cleanup=leave_previews,
        config=examiner.subject.model.config,
        early_stopping=Watch([]),
    )


@scorer(metrics=[])
def cause() -> Scorer:
    """A question that is unfinished gets no score."""

    async def score(state: TaskState, target: Target) -> Score | None:
        case = Case.model_validate(state.metadata[CASE])
        tries = {each.step: each for each in map(Try.model_validate, state.store.get(TRIES, []))}
        if isinstance(found := progress(case, tries), Step):
            return None
        rows = [
            f"| {t.step} | {t.outcome or ''} | {in_table(t.reply[-80:])} |" for t in tries.values()
        ]
        blind = "right, blind too" if found.is_right_blind else "right"
        return Score(
            value=found.cause.value if case.is_failure else blind,
            explanation="\n".join(["| Try | Mark | End of the reply |", "|---|---|---|", *rows]),
        )

    return score
