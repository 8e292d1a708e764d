"""The calls that questions take, and their cost, for a suite, a diagnosis or an import."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from inspect_ai.model import ModelUsage

from eyechart.calls.budget import Range, Work, dearest_call, reply_tokens, text_tokens
from eyechart.datasets.benchmark import JudgeMode, Marking
from eyechart.datasets.questions import Question
from eyechart.results.answers import Spent
from eyechart.results.text import cost_cells, counted
from eyechart.rules.rules import RULES
from eyechart.scorers.judge import JudgePrompt
from eyechart.store.prices import Price
from eyechart.tasks.question_task import QuestionTask

Usages = Sequence[ModelUsage]
_USUAL_VERDICT = 150
"""In tokens."""


@dataclass(frozen=True)
class PendingCalls:
    questions: int
    calls: Range
    judge_calls: Range
    cost: Range | None
    judge_cost: Range | None
    """Each is None if there is no price."""


@dataclass(frozen=True)
class JudgeRates:
    """What decides the cost of a verdict, besides the reply."""

    prompt: JudgePrompt | None
    price: Price | None
    max_tokens: int | None = None

    def cost(self, count: Range, judged: Range, own: Usages, others: Usages = ()) -> Range | None:
        """`judged` is the tokens of a question and its reply. The rest is as in `Work`."""
        verdict = reply_tokens(_USUAL_VERDICT, self.max_tokens)
        return Work(count, self._template + judged, verdict, own, others).cost(self.price)

    def dearest(self, judged: float) -> float:
        return dearest_call(self.price, self._template.high + judged, self.max_tokens)

    @property
    def _template(self) -> Range:
        return text_tokens(self.prompt.template if self.prompt else "")


def has_rule_first(marking: Marking, judge: JudgeMode | None, question: Question) -> bool:
    """Whether the judge gets a reply to `question` only if no rule can tell."""
    by_kind = question.options or RULES[question.rule].comes_first
    return judge == "fallback" or bool(marking.reads_letters and by_kind)


def verdicts_per_reply(task: QuestionTask, question: Question) -> Range:
    if has_rule_first(task.benchmark.marking, task.options.judge, question):
        return Range(0, 0.05, 1)
    return Range.exactly(1)


def calls_per_reply(task: QuestionTask) -> Range:
    return Range(1, 1 + task.options.zooms / 3, 1 + task.options.zooms)


def usages(spending: Iterable[Spent | None]) -> Usages:
    return [spent.as_usage() for spent in spending if spent]


def calls_and_cost(calls: Range, cost: Range | None, noun: str) -> str:
    likely, between = cost_cells(cost)
    price = f"costing about {likely} ({between})" if cost else "at an unknown cost (see --prices)"
    count = counted(round(calls.likely), noun)
    return f"about {count} ({calls.low:,.0f} to {calls.high:,.0f}), {price}."
