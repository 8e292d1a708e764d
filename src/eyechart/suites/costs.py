"""The calls that a cell still needs, and what they should cost."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from inspect_ai.dataset import Sample
from inspect_ai.model import ModelUsage

from eyechart.calls.estimates import (
    MOST_IMAGE,
    MOST_OUTPUT,
    Range,
    Work,
    image_tokens,
    reply_tokens,
    text_tokens,
    tokens_cost,
)
from eyechart.datasets.questions import Question
from eyechart.media.sniff import BadImage, header
from eyechart.results.answers import Spent
from eyechart.rules.rules import RULES
from eyechart.suites.benchmarks import Prepared
from eyechart.suites.cells import Cell

_MEASURED = 40
"""How many questions have their images read for an estimate."""
_USUAL_REPLY, _USUAL_VERDICT = 200, 150


@dataclass(frozen=True)
class Pending:
    cell: Cell
    questions: int
    """In all epochs."""
    calls: Range
    judge_calls: Range
    cost: Range | None
    judge_cost: Range | None
    """Each is None if there is no price."""
    basis: str
    dearest: float = 0
    """The most that one question could cost."""


def estimate(
    cell: Cell, samples: Sequence[Sample], cells: Sequence[Cell], with_cost: bool = True
) -> Pending:
    benchmark, history = cell.benchmark, cell.history
    count, unanswered, calls, verdicts = 0, 0, Range(), Range()
    for sample in samples:
        for id, epoch in cell.lacking(sample):
            question = benchmark.task.questions.questions[id]
            count += 1
            replies = len(history.answers.get((id, epoch, question.digest), []))
            if (own := _calls(benchmark, question)).low > replies:
                unanswered += 1
                calls += own + Range.exactly(-replies)
            if benchmark.judge and not _is_judged(cell, id, epoch, question):
                verdicts += _verdicts(benchmark, question)
    if not with_cost:  # That reads images.
        return Pending(cell, count, calls, verdicts, None, None, "")
    others = [c for c in cells if c is not cell and c.benchmark is benchmark and c.answers]
    family = [c for c in others if _kind(c) == _kind(cell)]
    prompt, turns = _prompt_tokens(benchmark)
    reply = reply_tokens(_USUAL_REPLY, cell.model.config.max_tokens)
    answering = Work(
        Range.exactly(unanswered),
        prompt,
        reply * turns,
        _usages(attempt.spent for attempt in cell.answers.values()),
        _usages(a.spent for other in family or others for a in other.answers.values()),
        bool(family),
    )
    judge, template = benchmark.judge, benchmark.task.judge_prompt
    judging = Work(
        verdicts,
        text_tokens(template.template if template else "") + _question_tokens(benchmark) + reply,
        reply_tokens(_USUAL_VERDICT, judge.config.max_tokens if judge else None),
        _usages(attempt.judge_spent for attempt in cell.answers.values()),
        _usages(a.judge_spent for other in others for a in other.answers.values()),
    )
    costs = answering.cost(cell.model.price), judging.cost(benchmark.judge_price)
    dearest = _dearest(cell, samples, bool(unanswered))
    return Pending(cell, count, calls, verdicts, *costs, answering.basis, dearest)


def _dearest(cell: Cell, samples: Sequence[Sample], asks_model: bool) -> float:
    benchmark, options = cell.benchmark, cell.benchmark.task.options
    judge, template = benchmark.judge, benchmark.task.judge_prompt
    reply = cell.model.config.max_tokens or MOST_OUTPUT

    def cost(question: Question) -> float:
        text = text_tokens(benchmark.task.benchmark.instruction.fill(question.text)).high
        images = 0 if options.blind else len(question.pictures.identities) + options.zooms
        # Each request repeats the replies before it.
        prompt = text + text_tokens(question.hint).high + images * MOST_IMAGE
        prompt += options.zooms * reply
        answers = _calls(benchmark, question).high * asks_model
        own = answers * tokens_cost(cell.model.price, prompt, reply)
        if not (judge and template):
            return own
        request = text + text_tokens(template.template + question.answer).high + reply
        verdict = tokens_cost(judge.price, request, judge.config.max_tokens or MOST_OUTPUT)
        return own + verdict * _verdicts(benchmark, question).high

    questions = benchmark.task.questions.questions
    return max(cost(questions[sample.id]) for sample in samples if sample.id is not None)


def _kind(cell: Cell) -> object:
    return cell.model.model, cell.model.settings


def _usages(spending: Iterable[Spent | None]) -> list[ModelUsage]:
    return [spent.as_usage() for spent in spending if spent]


def _is_judged(cell: Cell, id: int | str, epoch: int, question: Question) -> bool:
    """Whether this judge has marked the reply that will be replayed."""
    judge = cell.benchmark.judge
    verdicts = cell.history.verdicts.get((id, epoch, question.digest), [])
    return any(judge and (score.metadata or {})["judge"] == judge.model for _, score in verdicts)


def _rotations(benchmark: Prepared, question: Question) -> int:
    choices = question.options
    rotates = benchmark.task.options.circular and choices and choices.can_rotate
    return len(choices.options) if rotates and choices else 1


def _calls(benchmark: Prepared, question: Question) -> Range:
    zooms = benchmark.task.options.zooms
    return Range(1, 1 + zooms / 3, 1 + zooms) * _rotations(benchmark, question)


def _verdicts(benchmark: Prepared, question: Question) -> Range:
    """Where a rule comes first, the judge gets only the replies that it can't read."""
    by_letter = question.options and benchmark.task.benchmark.marking.reads_letters
    is_fallback = benchmark.task.options.judge == "fallback"
    if by_letter or is_fallback or RULES[question.rule].comes_first:
        return Range(0, 0.05, 1) * _rotations(benchmark, question)
    return Range.exactly(1)


def _some(benchmark: Prepared, most: int) -> list[Question]:
    """The order is random, so its first clusters are a fair sample."""
    questions = benchmark.task.questions.questions
    ids = [cluster[0].id for cluster in benchmark.clusters[:most]]
    return [questions[id] for id in ids if id is not None]


@cache
def _question_tokens(benchmark: Prepared) -> Range:
    some = _some(benchmark, len(benchmark.clusters))
    return sum((text_tokens(question.text) for question in some), Range()) * (1 / len(some))


@cache
def _prompt_tokens(benchmark: Prepared) -> tuple[Range, Range]:
    """For a mean question: the tokens of all its requests, and their number."""
    options, instruction = benchmark.task.options, benchmark.task.benchmark.instruction
    some, tokens, calls = _some(benchmark, _MEASURED), Range(), Range()
    for question in some:
        request = text_tokens(instruction.fill(question.text) + question.hint * options.hint)
        with suppress(BadImage):  # It won't be sent.
            for image in () if options.blind else question.pictures.load():
                request += image_tokens(_limited(image, options.max_side))
        own = _calls(benchmark, question)
        # Each request repeats the crops before it.
        tokens += request * own * Range(1, 1 + options.zooms / 12, 1 + options.zooms / 2)
        calls += own
    return tokens * (1 / len(some)), calls * (1 / len(some))


def _limited(image: bytes, max_side: int | None) -> tuple[int, int]:
    try:
        width, height = header(image).size
    except Exception:  # Pillow's readers raise many types.
        raise BadImage("is corrupt") from None
    scale = min(1, (max_side or width + height) / max(width, height))
    return round(width * scale), round(height * scale)
