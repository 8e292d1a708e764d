"""The calls that a cell still needs, and what they should cost."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from inspect_ai.dataset import Sample

from eyechart.calls.estimates import (
    MOST_IMAGE,
    MOST_OUTPUT,
    Range,
    Work,
    dearest_call,
    image_tokens,
    reply_tokens,
    text_tokens,
)
from eyechart.datasets.questions import Question
from eyechart.media.images import image_info
from eyechart.results.costs import (
    JudgeRates,
    PendingCalls,
    calls_per_reply,
    usages,
    verdicts_per_reply,
)
from eyechart.suites.benchmarks import Prepared
from eyechart.suites.cells import Cell

_MEASURED = 40
"""How many questions have their images read for an estimate."""
_USUAL_REPLY = 200


@dataclass(frozen=True)
class Pending(PendingCalls):
    """Its questions are counted in all epochs."""

    cell: Cell
    basis: str = ""
    dearest: float = 0
    """The most that one question could cost."""


def estimate(
    cell: Cell, samples: Sequence[Sample], cells: Sequence[Cell], with_cost: bool = True
) -> Pending:
    benchmark, judge = cell.benchmark, cell.benchmark.judge
    lacking = [key for sample in samples for key in cell.lacking(sample)]
    questions = [benchmark.task.questions.questions[id] for id, _ in lacking]
    unanswered, calls, verdicts = 0, Range(), Range()
    for (id, epoch), question in zip(lacking, questions, strict=True):
        replies = len(cell.history.answers.get(key := (id, epoch, question.digest), []))
        if (own := _calls(benchmark, question)).low > replies:
            unanswered += 1
            calls += own + Range.exactly(-replies)
        known = (score.metadata or {} for _, score in cell.history.verdicts.get(key, []))
        if judge and not any(notes["judge"] == judge.model for notes in known):
            verdicts += _verdicts(benchmark, question)
    if not with_cost:  # That reads images.
        return Pending(len(lacking), calls, verdicts, None, None, cell)

    others = [c for c in cells if c is not cell and c.benchmark is benchmark and c.answers]
    kind = cell.model.model, cell.model.settings
    family = [c for c in others if (c.model.model, c.model.settings) == kind]
    text, requests, turns = _mean_question(benchmark)
    reply = reply_tokens(_USUAL_REPLY, cell.model.config.max_tokens)
    answering = Work(
        Range.exactly(unanswered),
        requests,
        reply * turns,
        usages(answer.spent for answer in cell.answers.values()),
        usages(answer.spent for other in family or others for answer in other.answers.values()),
        bool(family),
    )
    limit = judge.config.max_tokens if judge else None
    rates = JudgeRates(benchmark.task.judge_prompt, benchmark.judge_price, limit)
    judge_cost = rates.cost(
        verdicts,
        text + reply,
        usages(answer.judge_spent for answer in cell.answers.values()),
        usages(answer.judge_spent for other in others for answer in other.answers.values()),
    )
    cost = answering.cost(cell.model.price)
    dearest = max(_dearest(cell, each, rates, bool(unanswered)) for each in questions)
    return Pending(len(lacking), calls, verdicts, cost, judge_cost, cell, answering.basis, dearest)


def _dearest(cell: Cell, question: Question, rates: JudgeRates, asks_model: bool) -> float:
    benchmark, options = cell.benchmark, cell.benchmark.task.options
    reply, text = cell.model.config.max_tokens or MOST_OUTPUT, _text(benchmark, question).high
    images = 0 if options.blind else len(question.pictures.identities) + options.zooms
    prompt = text + images * MOST_IMAGE + options.zooms * reply  # It repeats the replies before it.
    calls = _calls(benchmark, question).high if asks_model else 0
    verdicts = _verdicts(benchmark, question).high if benchmark.judge else 0
    judged = text + text_tokens(question.answer).high + reply
    return calls * dearest_call(cell.model.price, prompt, reply) + verdicts * rates.dearest(judged)


def _rotations(benchmark: Prepared, question: Question) -> int:
    choices = question.options
    rotates = benchmark.task.options.circular and choices and choices.can_rotate
    return len(choices.options) if rotates and choices else 1


def _calls(benchmark: Prepared, question: Question) -> Range:
    return calls_per_reply(benchmark.task) * _rotations(benchmark, question)


def _verdicts(benchmark: Prepared, question: Question) -> Range:
    return verdicts_per_reply(benchmark.task, question) * _rotations(benchmark, question)


def _text(benchmark: Prepared, question: Question) -> Range:
    hint = question.hint * benchmark.task.options.hint
    return text_tokens(benchmark.task.benchmark.instruction.fill(question.text) + hint)


@cache
def _mean_question(benchmark: Prepared) -> tuple[Range, Range, Range]:
    """The tokens of its text, those of all its requests, and their number."""
    options, questions = benchmark.task.options, benchmark.task.questions.questions
    # The order is random, so its first clusters are a fair sample.
    some = [questions[cluster[0].id or 0] for cluster in benchmark.clusters[:_MEASURED]]
    text = requests = calls = Range()
    for question in some:
        request, own = _text(benchmark, question), _calls(benchmark, question)
        with suppress(Exception):  # A bad image won't be sent. Pillow's readers raise many types.
            for image in () if options.blind else question.pictures.load():
                width, height = image_info(image).size
                scale = min(1, (options.max_side or width + height) / max(width, height))
                request += image_tokens((round(width * scale), round(height * scale)))
        text += text_tokens(question.text)
        # Each request repeats the crops before it.
        requests += request * own * Range(1, 1 + options.zooms / 12, 1 + options.zooms / 2)
        calls += own
    return text * (1 / len(some)), requests * (1 / len(some)), calls * (1 / len(some))
