"""Making the tries that a diagnosis lacks, and what they should cost.

In its task, a sample is one question with all its tries.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import fmean

import numpy as np
from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.event import Event, ModelEvent
from inspect_ai.log import transcript
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import span

from eyechart.calls.budget import Budget
from eyechart.calls.estimates import (
    MOST_IMAGE,
    MOST_OUTPUT,
    Range,
    Work,
    dearest_call,
    text_tokens,
    total,
)
from eyechart.calls.jobs import Job, connect
from eyechart.calls.previews import leave_previews
from eyechart.calls.resume import History, resuming
from eyechart.calls.watch import Watch
from eyechart.diagnosis.asking import MOST_IMAGES, Asking, TryFailed
from eyechart.diagnosis.design import Case, Change, Examined, Step, Try, calls_left
from eyechart.diagnosis.logs import CASE, LANDED, NAME, SPAN, TRIES
from eyechart.diagnosis.subject import Subject
from eyechart.errors import EyechartError, brief
from eyechart.results.answers import Spent
from eyechart.results.costs import (
    JudgeRates,
    PendingCalls,
    calls_per_reply,
    usages,
    verdicts_per_reply,
)
from eyechart.scorers.judge import tried_judge
from eyechart.scorers.scores import in_table
from eyechart.store.logs import no_room
from eyechart.store.prices import Price

_OPEN_QUESTIONS = 16
_DESCRIPTION = Range(1, 250, 1024)
"""In tokens."""
_INPUT = dict.fromkeys((Change.BLIND, Change.DESCRIBED, Change.RESTATED), Range(0, 0.3, 1.5))
_INPUT[Change.ENLARGED] = Range(1, 5, 12)
"""Beside the run's mean request."""


class Examiner:
    """Makes the tries that `cases` lack, within the budget."""

    def __init__(
        self,
        subject: Subject,
        cases: Sequence[Examined],
        prices: Mapping[str, Price],
        max_cost: float | None,
    ) -> None:
        """A price is from `prices`, from the run's suite, or from the costs that Inspect logged."""
        self._subject, self._cases, run = subject, cases, subject.run
        given = prices.get(run.label or run.model) or prices.get(run.model) or run.price
        self._price = given or _logged_price([a.spent for a in run.answers])
        given = prices.get(run.judge or "") or run.judge_price
        self._judge_price = given or _logged_price([a.judge_spent for a in run.answers])
        self.pending, try_costs = _estimate(subject, cases, self._price, self._judge_price)
        self.budget, self._under_way = Budget(max_cost, try_costs), Counter[Change]()
        self.faults: dict[int | str, tuple[Change, str]] = {}
        """By question: the try that failed, and why."""
        self.stopped = ""
        """Why it stopped early, if its model or its judge gave out."""
        self.is_over_budget = False

    def run(self, job: Job, on_question: Callable[[], None]) -> None:
        """Add to the `tries` of each case."""
        subject, cases, config = self._subject, self._cases, self._subject.model.config
        by_id = {each.case.id: each for each in cases}
        model, prompt = connect(subject.model), subject.task.judge_prompt
        if obstacle := no_room(job.folder):
            raise EyechartError(f"{obstacle}.")
        judge = tried_judge(subject.judge, prompt) if subject.judge and prompt else None

        @solver(name="examine")
        def examine() -> Solver:
            async def solve(state: TaskState, generate: Generate) -> TaskState:
                if await self._examine(by_id[state.sample_id], state, generate):
                    on_question()
                return state

            return solve

        task = Task(
            name=NAME,
            dataset=[_sample(each.case) for each in cases],
            solver=examine(),
            scorer=cause(),
            cleanup=leave_previews,
            config=config,
            early_stopping=Watch([]),
        )
        replies = {e.case.replay_key(step): own for e in cases for step, own in e.unmarked.items()}
        # A question's tries come one after another, and it holds its pictures all the while.
        at_once = config.max_connections or min(model.api.max_connections(), _OPEN_QUESTIONS)
        with resuming(History(answers=replies)):
            log = job.run(task, model, judge, max_samples=at_once, log_model_api=False)
        self.stopped = brief(log.error.message) if log.error else ""

    async def _examine(self, examined: Examined, state: TaskState, generate: Generate) -> bool:
        """Whether it is finished."""
        asking, tries = Asking(self._subject, examined, generate), examined.tries
        while step := examined.next_step:
            if not await self.budget.allows(step.change, self._under_way):
                self.is_over_budget = True
            if self.is_over_budget:
                return False
            try:
                tries[step] = await self._make(asking, step)
            except TryFailed as failure:
                self.faults[examined.case.id] = step.change, str(failure)
                return False
            state.store.set(TRIES, [each.model_dump(mode="json") for each in tries.values()])
            transcript().info(tries[step].model_dump(mode="json"), source=LANDED)
        if not examined.case.is_right:  # The viewer and the site show these pictures.
            step = Step(Change.ENLARGED if Step(Change.ENLARGED) in tries else Change.REPEAT)
            with suppress(TryFailed):
                state.messages = (await asking.request(step)).messages
        return True

    async def _make(self, asking: Asking, step: Step) -> Try:
        self._under_way[step.change] += 1
        start = len(transcript().events)
        try:
            async with span(str(step), type=SPAN):
                return await asking.make(step)
        finally:
            self.budget.spend(step.change, sum(map(self._cost, transcript().events[start:])))
            self._under_way[step.change] -= 1

    def _cost(self, event: Event) -> float:
        if not (isinstance(event, ModelEvent) and event.output.usage):
            return 0
        price = self._judge_price if event.role else self._price
        return price.of(event.output.usage) if price else 0


def _sample(case: Case) -> Sample:
    metadata = {CASE: case.model_dump(mode="json")}
    return Sample(case.question or "(no text)", target=case.answer, id=case.id, metadata=metadata)


@scorer(metrics=[])
def cause() -> Scorer:
    """A question that is unfinished gets no score."""

    async def score(state: TaskState, target: Target) -> Score | None:
        case = Case.model_validate(state.metadata[CASE])
        tries = {each.step: each for each in map(Try.model_validate, state.store.get(TRIES, []))}
        if (examined := Examined(case, tries)).next_step:
            return None
        rows = [
            f"| {t.step} | {t.partial_mark or t.outcome or ''} | {in_table(t.reply[-80:])} |"
            for t in tries.values()
        ]
        right = "right, blind too" if examined.evidence.is_right_blind else "right"
        return Score(
            value=right if case.is_right else examined.evidence.cause.value,
            explanation="\n".join(["| Try | Mark | End of the reply |", "|---|---|---|", *rows]),
        )

    return score


def _logged_price(logged: Sequence[Spent | None]) -> Price | None:
    """A log has each call's cost, and not the rates that gave it."""
    if not (spending := list(filter(None, logged))) or any(
        spent.cost is None for spent in spending
    ):
        return None
    tokens = np.array([[s.tokens - s.output, s.output] for s in spending]) / 1e6
    rates = np.linalg.lstsq(tokens, np.array([s.cost for s in spending], float))[0].clip(0)
    return Price(input=rates[0], output=rates[1])


def _estimate(
    subject: Subject, cases: Sequence[Examined], price: Price | None, judge_price: Price | None
) -> tuple[PendingCalls, dict[Change, Range]]:
    """With the cost of one try of each kind, as far as that is known. Its top is the worst case."""
    counts, verdicts, task = defaultdict[Change, Range](Range), Range(), subject.task
    for each in cases:
        left = calls_left(each.case, each.tries)
        for change in set().union(*left):
            counts[change] += Range(*(own[change] for own in left))
        if subject.judge:
            marked = Range(*((own - Counter([Change.DESCRIPTION])).total() for own in left))
            verdicts += marked * verdicts_per_reply(task, subject.question(each.case.id))
    spent = [answer.spent for answer in subject.run.answers if answer.spent]
    longest = max((each.case.higher_limit or 0 for each in cases), default=0)
    costs = {c: _one_try(c, spent, longest).cost(price) if spent else None for c in Change}
    limit = subject.judge.config.max_tokens if subject.judge else None
    judge = JudgeRates(task.judge_prompt, judge_price if subject.judge else None, limit)
    judged = text_tokens(max((e.case.question + e.case.reply for e in cases), key=len, default=""))
    seen = usages(answer.judge_spent for answer in subject.run.answers)
    verdict = judge.cost(Range.exactly(1), judged, seen) or Range()
    reply = max(subject.model.config.max_tokens or MOST_OUTPUT, longest, _DESCRIPTION.high)
    largest = max((each.tokens for each in spent), default=0) + _DESCRIPTION.high
    tries = {}
    for change, cost in costs.items():
        prompt = largest + MOST_IMAGES * MOST_IMAGE * (change is Change.ENLARGED)
        dearest = dearest_call(price, prompt, reply) * calls_per_reply(task).high
        dearest += judge.dearest(largest + reply)
        tries[change] = replace((cost or Range()) + verdict, high=dearest)
    calls = sum(counts.values(), Range()) * calls_per_reply(task)
    cost = total([(own := costs[change]) and own * count for change, count in counts.items()])
    judge_cost = judge.cost(verdicts, judged, seen)
    return PendingCalls(len(cases), calls, verdicts, cost, judge_cost), tries


def _one_try(change: Change, spent: Sequence[Spent], longest: int) -> Work:
    prompt = _INPUT.get(change, Range(0.8, 1, 1.5)) * fmean(s.tokens - s.output for s in spent)
    reply = Range(0.5, 1, 3) * fmean(s.output for s in spent)
    if change is Change.DESCRIBED:
        prompt += _DESCRIPTION
    if change is Change.DESCRIPTION:
        reply += _DESCRIPTION
    if change is Change.HIGHER_LIMIT:
        reply = Range(reply.low, max(reply.likely, longest / 4), max(reply.high, longest))
    return Work(Range.exactly(1), prompt, reply)
