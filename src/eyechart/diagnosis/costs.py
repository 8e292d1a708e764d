"""The calls that a diagnosis still needs, and what they should cost."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from inspect_ai.model import ModelUsage

from eyechart.calls.estimates import MOST_IMAGE, MOST_OUTPUT, Range, tokens_cost, total
from eyechart.diagnosis.asking import MOST_IMAGES
from eyechart.diagnosis.design import calls_left
from eyechart.diagnosis.records import Case, CaseKey, Change, Tries
from eyechart.diagnosis.subject import Subject
from eyechart.results.answers import Spent
from eyechart.store.prices import Price

_DESCRIPTION = Range(1, 250, 1024)
"""In tokens."""
_USUAL = Range(0.5, 1, 3)
_TEXT_ONLY = Range(0, 0.3, 1.5)
_INPUT = {
    Change.ENLARGED: Range(1, 5, 12),
    Change.BLIND: _TEXT_ONLY,
    Change.DESCRIBED: _TEXT_ONLY,
    Change.RESTATED: _TEXT_ONLY,
}
"""Beside the run's mean request."""


@dataclass(frozen=True)
class Prices:
    model: Price | None
    judge: Price | None

    @classmethod
    def of(cls, subject: Subject, given: Mapping[str, Price]) -> "Prices":
        """From a file, from the run's suite, or from the costs that Inspect logged."""
        run = subject.run
        own = given.get(run.label or run.model) or given.get(run.model) or run.price
        judge = given.get(run.judge or "") or run.judge_price
        return cls(
            own or _logged_price([a.spent for a in run.answers if a.spent]),
            judge or _logged_price([a.judge_spent for a in run.answers if a.judge_spent]),
        )


def _logged_price(spending: Sequence[Spent]) -> Price | None:
    """A log has each call's cost, and not the rates that gave it."""
    import numpy as np

    if not spending or any(spent.cost is None for spent in spending):
        return None
    tokens = np.array([[s.tokens - s.output, s.output] for s in spending]) / 1e6
    rates = np.linalg.lstsq(tokens, np.array([s.cost for s in spending], float))[0].clip(0)
    return Price(input=rates[0], output=rates[1])


@dataclass(frozen=True)
class Owed:
    questions: int
    calls: Range
    judge_calls: Range
    cost: Range | None
    judge_cost: Range | None
    """Each is None if there is no price."""
    each: Mapping[Change, Range]
    """The cost of one try, as far as there are prices. Its top is the worst case."""


def estimate(
    subject: Subject, cases: Sequence[Case], tries: Mapping[CaseKey, Tries], prices: Prices
) -> Owed:
    counts: dict[Change, Range] = defaultdict(Range)
    verdicts, questions, is_fallback = Range(), 0, subject.task.options.judge == "fallback"
    for case in cases:
        left = calls_left(case, tries.get(case.key, {}))
        questions += bool(left[-1])
        for change in set().union(*left):
            counts[change] += Range(*(each[change] for each in left))
        marked = Range(*((each - Counter([Change.DESCRIPTION])).total() for each in left))
        verdicts += (
            marked * (Range(0, 0.05, 1) if case.letter or is_fallback else 1) * bool(subject.judge)
        )
    attempts, zooms = subject.run.answers, subject.task.options.zooms
    longest = max((case.higher_limit or 0 for case in cases), default=0)
    spent = [attempt.spent for attempt in attempts if attempt.spent]
    each = {change: _cost(change, spent, prices.model, longest) for change in Change}
    judged = [attempt.judge_spent for attempt in attempts if attempt.judge_spent]
    # A judge that only backs the rules up may never have been asked.
    verdict = _cost(Change.REPEAT, judged or spent, prices.judge)
    reply = max(subject.model.config.max_tokens or MOST_OUTPUT, longest, _DESCRIPTION.high)
    largest = max((each.tokens for each in spent), default=0) + _DESCRIPTION.high

    def dearest(change: Change) -> float:
        prompt = largest + MOST_IMAGES * MOST_IMAGE * (change is Change.ENLARGED)
        limit = subject.judge and (subject.judge.config.max_tokens or MOST_OUTPUT)
        judging = tokens_cost(prices.judge, largest + reply, limit) if limit else 0
        return tokens_cost(prices.model, prompt, reply) * (1 + zooms) + judging

    return Owed(
        questions,
        sum(counts.values(), Range()) * Range(1, 1 + zooms / 6, 1 + zooms),
        verdicts,
        total([(cost := each[change]) and cost * count for change, count in counts.items()]),
        verdict and verdict * verdicts if verdicts.high else Range(),
        {
            change: replace((cost or Range()) + (verdict or Range()), high=dearest(change))
            for change, cost in each.items()
        },
    )


def _cost(
    change: Change, spent: Sequence[Spent], price: Price | None, longest: int = 0
) -> Range | None:
    if not (price and spent):
        return None
    prompt = _INPUT.get(change, Range(0.8, 1, 1.5)) * fmean(s.tokens - s.output for s in spent)
    reply = _USUAL * fmean(s.output for s in spent)
    if change is Change.DESCRIBED:
        prompt += _DESCRIPTION
    if change is Change.DESCRIPTION:
        reply += _DESCRIPTION
    if change is Change.HIGHER_LIMIT:
        reply = Range(reply.low, max(reply.likely, longest / 4), max(reply.high, longest))
    return (prompt * price.input + reply * price.output) * 1e-6


def cost_of_call(prices: Prices, role: str | None, usage: ModelUsage | None) -> float:
    price = prices.judge if role else prices.model
    return price.of(usage) if price and usage else 0
