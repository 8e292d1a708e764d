"""The calls that a suite has still to make: their cost, and whether they can be made."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from uuid import uuid4

import anyio
from fsspec.core import url_to_fs
from inspect_ai.dataset import Sample

from eyechart.calls import budget
from eyechart.calls.budget import MOST_IMAGE, MOST_OUTPUT, Range, Work, text_tokens
from eyechart.calls.faults import plain_message
from eyechart.calls.models import check_settings
from eyechart.datasets.questions import Question
from eyechart.errors import EyechartError
from eyechart.media.images import image_info
from eyechart.results import costs
from eyechart.results.costs import JudgeRates, PendingCalls, usages
from eyechart.results.suite_file import SuiteFile
from eyechart.scorers.judge import judge_failure
from eyechart.solvers.calibration import MOST_CALLS, ROUND
from eyechart.store.logs import no_room
from eyechart.suites.benchmarks import SuiteBenchmark
from eyechart.suites.cells import Cell, Cells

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


def estimate(cell: Cell, samples: Sequence[Sample], cells: list[Cell], with_cost: bool) -> Pending:
    benchmark, judge = cell.benchmark, cell.benchmark.judge
    lacking = [key for sample in samples for key in cell.lacking(sample)]
    questions = [benchmark.task.questions.questions[id] for id, _ in lacking]
    unanswered, calls, verdicts = 0, Range(), Range()
    for (id, epoch), question in zip(lacking, questions, strict=True):
        replies = len(cell.history.answers.get(key := (id, epoch, question.digest), []))
        own, judged = _calls(benchmark, question)
        if own.low > replies and id not in cell.borrowed:
            unanswered += 1
            calls += own + Range.exactly(-replies)
        verdicts += Range() if key in cell.judged else judged
    is_uncalibrated = cell.needs_calibration
    calibration = Range(ROUND, ROUND, MOST_CALLS) * is_uncalibrated
    calls += calibration
    if not with_cost:  # That reads images.
        return Pending(len(lacking), calls, verdicts, None, None, cell)

    others = [c for c in cells if c is not cell and c.benchmark is benchmark and c.answers]
    kind = cell.model.model, cell.model.settings
    family = [c for c in others if (c.model.model, c.model.settings) == kind]
    text, requests, turns = _mean_question(benchmark)
    reply = budget.reply_tokens(_USUAL_REPLY, cell.model.config.max_tokens)
    seen = usages(answer.spent for other in family or others for answer in other.answers.values())
    spent = usages(answer.spent for answer in cell.answers.values())
    count = Range.exactly(unanswered) + calibration
    answering = Work(count, requests, reply * turns, spent, seen, bool(family))
    limit = judge.config.max_tokens if judge else None
    rates = JudgeRates(benchmark.task.judge_prompt, benchmark.judge_price, limit)
    seen = usages(answer.judge_spent for other in others for answer in other.answers.values())
    spent = usages(answer.judge_spent for answer in cell.answers.values())
    judge_cost = rates.cost(verdicts, text + reply, spent, seen)
    cost = answering.cost(cell.model.price)
    dearest = max(_dearest(cell, each, rates, bool(unanswered)) for each in questions)
    return Pending(len(lacking), calls, verdicts, cost, judge_cost, cell, answering.basis, dearest)


def _dearest(cell: Cell, question: Question, rates: JudgeRates, asks_model: bool) -> float:
    benchmark, options = cell.benchmark, cell.benchmark.task.options
    reply, text = cell.model.config.max_tokens or MOST_OUTPUT, _text(benchmark, question).high
    images = 0 if options.blind else question.pictures.most + options.zooms
    prompt = text + images * MOST_IMAGE + options.zooms * reply  # It repeats the replies before it.
    calls, verdicts = _calls(benchmark, question)
    answering = calls.high * asks_model * budget.dearest_call(cell.model.price, prompt, reply)
    judged = text + text_tokens(question.answer).high + reply
    return answering + verdicts.high * rates.dearest(judged)


def _calls(benchmark: SuiteBenchmark, question: Question) -> tuple[Range, Range]:
    """The model's, and the judge's."""
    task, choices = benchmark.task, question.options
    turns = len(choices.options) if task.options.circular and choices and choices.can_rotate else 1
    verdicts = costs.verdicts_per_reply(task, question) if benchmark.judge else Range()
    return costs.calls_per_reply(task) * turns, verdicts * turns


def _text(benchmark: SuiteBenchmark, question: Question) -> Range:
    hint = question.hint * benchmark.task.options.hint
    return text_tokens(benchmark.task.benchmark.instruction.fill(question.asked) + hint)


@cache
def _mean_question(benchmark: SuiteBenchmark) -> tuple[Range, Range, Range]:
    """The tokens of its text, those of all its requests, and their number."""
    options, questions = benchmark.task.options, benchmark.task.questions.questions
    # The order is random, so its first clusters are a fair sample.
    some = [questions[cluster[0].id or 0] for cluster in benchmark.clusters[:_MEASURED]]
    some = some[: _MEASURED // 4 if any(each.pictures.clips for each in some) else None]
    text = requests = calls = Range()
    for question in some:
        request, own = _text(benchmark, question), _calls(benchmark, question)[0]
        with suppress(Exception):  # A bad image won't be sent. Pillow's readers raise many types.
            for image in () if options.blind else question.pictures.load(options.max_side):
                width, height = image_info(image).size
                scale = min(1, (options.max_side or width + height) / max(width, height))
                request += budget.image_tokens((round(width * scale), round(height * scale)))
        text += text_tokens(question.text)
        # Each request repeats the crops before it.
        requests += request * own * Range(1, 1 + options.zooms / 12, 1 + options.zooms / 2)
        calls += own
    return text * (1 / len(some)), requests * (1 / len(some)), calls * (1 / len(some))


def check_keys(cells: Cells, pending: Sequence[Pending]) -> dict[str, int | None]:
    """Each model's connections. Raises unless all that have calls to make can be called."""
    file, suite, limits = cells.file, cells.file.suite, {}
    answered = (
        c for c in cells.all if any(c.history.answers.values()) or any(map(c.is_settled, c.answers))
    )
    begun = {each.name for cell in answered for each in (cell.model, cell.benchmark.judge) if each}
    judge = next(filter(None, (each.cell.benchmark.judge for each in pending)), None)
    called, faults = {each.cell.model.name for each in pending}, []
    models = [(m, ("models", m.place)) for m in suite.models if m.name in called]
    for entry, place in [*models, (judge, ("judge",))] if judge else models:
        try:
            model = entry.connect(suite.shared)
            if entry.name not in begun:  # Its stored answers were made without that setting too.
                check_settings(model)
            for cell in (each.cell for each in pending if each.cell.model is entry):
                cell.benchmark.task.check_fit(model, cell.pending(cells.share))
        except Exception as error:  # Each provider raises its own.
            cause = f"{entry.name} can't be called: {plain_message(error)}"
            faults.append(file.source.error(place, cause).message)
            continue
        # A model that runs in this process must be loaded by one worker only.
        is_local = model.api.max_connections() == 1
        if entry is not judge:
            limits[entry.name] = 1 if is_local else model.config.max_connections
    if faults:
        raise EyechartError("\n".join(faults))
    return limits


def check_judge(file: SuiteFile, pending: Sequence[Pending]) -> None:
    """One easy question for each of the judge's prompts that will be used."""
    # Where stored replies are only marked again, it may never be needed, and nothing is at stake.
    judged = (p for p in pending if p.judge_calls.low or p.judge_calls.high * p.calls.high)
    judges = {p.cell.benchmark.task.judge_prompt: p.cell.benchmark.judge for p in judged}
    for prompt, judge in judges.items():
        model = judge and judge.connect(file.suite.shared)
        if prompt and model and (failure := anyio.run(judge_failure, prompt, model)):
            raise file.source.error(["judge"], f"stopped before the first question: {failure}")


def check_room(file: SuiteFile) -> None:
    folder = file.suite.log_dir
    try:
        filesystem, path = url_to_fs(folder)
        if "://" in folder:
            filesystem.pipe_file(probe := f"{path}/.probe-{uuid4().hex}", b"")
            filesystem.rm_file(probe)
        cause = no_room(folder)
    except Exception as error:  # Each store raises its own.
        cause = f"{folder} can't be written: {plain_message(error)}"
    if cause:
        raise file.source.error(["log_dir"], cause)
