"""The one function that turns a `Benchmark` into an Inspect task."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import fields, replace
from functools import partial

from inspect_ai import Task
from inspect_ai.log import HeadlineMetric
from inspect_ai.model import Model
from inspect_ai.scorer import Scorer
from inspect_ai.solver import Solver
from inspect_ai.util import registry_info

from eyechart.calls.call import DEFAULT_CONFIG
from eyechart.calls.display import option_labels, sample_list, without_markup
from eyechart.calls.previews import leave_previews
from eyechart.calls.watch import Watch
from eyechart.datasets.benchmark import Benchmark, Options
from eyechart.datasets.loading import load_questions
from eyechart.datasets.prompt import FINAL_ANSWER
from eyechart.datasets.questions import QuestionSet
from eyechart.errors import EyechartError
from eyechart.files.paths import user_path
from eyechart.files.text import read_text
from eyechart.inspect_internals import LateJudgeTask
from eyechart.options import as_text, being_built, parse_options
from eyechart.scorers.grader import default_roles, retry_grader, try_grader
from eyechart.scorers.judge_prompt import JudgePrompt
from eyechart.scorers.own_scorer import check_scorer
from eyechart.solvers.ask import ask
from eyechart.solvers.circular import every_rotation
from eyechart.solvers.question_prompt import question_prompt
from eyechart.solvers.zoom import zoom_and_answer
from eyechart.store.figures import PLAIN, SCORE
from eyechart.store.record import RunRecord
from eyechart.tasks.applicable import (
    applicable,
    for_questions,
    needs_closing,
    rule_version,
    would_use_judge,
)


class QuestionTask(LateJudgeTask):
    """A task that keeps what it was made of, for jobs that plan their calls."""

    benchmark: Benchmark
    questions: QuestionSet
    options: Options
    judge_prompt: JudgePrompt | None


def question_task(
    benchmark: Benchmark,
    dataset: object = None,
    *,
    data_arguments: Sequence[str] = (),
    **options: object,
) -> Task:
    """The task that asks `benchmark`'s questions.

    Args:
        benchmark: What to ask, and how to mark it.
        dataset: A user's copy of the data. By default, the benchmark's `source`.
        data_arguments: The calling task's own arguments that only choose the questions. Any other
            of its arguments makes a leaderboard row of its own.
        options: The `-T` arguments that every benchmark takes. None stands for the default.
    """
    given = {name: value for name, value in options.items() if value is not None}
    own = {**being_built().presets, **given, "dataset": dataset}
    chosen = applicable(benchmark, Options(**parse_options(Options, own, data_arguments)), given)
    if chosen.prompt_file is not None:
        text = read_text(user_path(as_text(chosen.prompt_file))).removesuffix("\n")
        benchmark = replace(
            benchmark, prompt=replace(benchmark.instruction, text=text), request=None
        )
    roles = None
    if chosen.judge != "match":  # A fault in either should come before any download.
        JudgePrompt.load(chosen.judge_prompt)
        roles = default_roles(benchmark.name)
    questions = load_questions(benchmark, chosen)
    chosen = for_questions(benchmark, questions, chosen)
    if needs_closing(benchmark, questions, chosen):
        benchmark = replace(benchmark, prompt=replace(benchmark.instruction, closing=FINAL_ANSWER))

    arguments = sorted({*(each.name for each in fields(Options)), *options, *data_arguments})
    task = _task(benchmark, questions, chosen, arguments, roles)
    is_undecided = "judge" not in given and being_built().has_judge is None
    if is_undecided and chosen.judge == "match" and would_use_judge(benchmark, questions):
        judged = replace(chosen, judge="fallback")
        task.if_judge_is_named(partial(_task, benchmark, questions, judged, arguments))
    return task


def _task(
    benchmark: Benchmark,
    questions: QuestionSet,
    chosen: Options,
    arguments: list[str],
    roles: dict[str, Model] | None = None,
) -> QuestionTask:
    judge_prompt = JudgePrompt.load(chosen.judge_prompt) if chosen.judge != "match" else None
    marker, instruction = benchmark.marking, benchmark.instruction
    scorer = marker.scorer(chosen.judge, judge_prompt.file if judge_prompt else None)
    description = benchmark.describe(_name(marker.scorer(marker.default)))
    record = RunRecord(
        benchmark=benchmark.name,
        description=description,
        data=questions.record(),
        scoring=_name(scorer),
        rule=None if judge_prompt else marker.rule,
        rule_version=rule_version(benchmark, questions, chosen),
        prompt_sha256=instruction.sha256,
        closing=instruction.closing or None,
        judge_prompt=(judge_prompt.file or "eyechart") if judge_prompt else None,
        judge_prompt_sha256=judge_prompt.sha256 if judge_prompt else None,
        options=dict(chosen.departures),
        arguments=arguments,
    )
    tags = description.title_of(questions.origin, questions.name)
    if judge_prompt:
        tags.append(judge_prompt.label)
    if departure := description.departure(record.scoring):
        tags.append(f"scored by rule{departure}")
    tags = [without_markup(tag) for tag in (*tags, *option_labels(chosen.departures))]
    trial = partial(retry_grader, judge_prompt) if judge_prompt else None
    # A circular run's replies are to other options than the authors' rule expects.
    theirs = (
        {}
        if chosen.circular or not benchmark.authors_rule
        else {"authors_rule": benchmark.authors_rule}
    )
    is_plain = all(question.weightings == PLAIN for question in questions.questions.values())
    dataset = questions.dataset(benchmark.shown, chosen.hint, chosen.blind, **theirs)
    checks: list[Callable[[], Awaitable[None]]] = []
    if judge_prompt:
        checks.append(partial(try_grader, judge_prompt))
    elif marker.own:
        checks, is_plain = [check_scorer(marker.own, dataset[0])], False
    task = QuestionTask(
        dataset=dataset,
        # In `setup`, the request is built even when `--solver` replaces the rest.
        setup=request_solver(benchmark, questions, chosen),
        solver=_answer(benchmark, questions, chosen),
        scorer=scorer,
        model_roles=roles if judge_prompt else None,
        cleanup=None if chosen.log_originals else leave_previews,
        config=DEFAULT_CONFIG,
        early_stopping=Watch(checks, trial, closing=benchmark.closing, record=record),
        display_name=", ".join(tags),
        tags=tags,
        metadata=record.as_metadata(),
        viewer=sample_list(record.scoring),
        headline_metric=None if is_plain else HeadlineMetric(metric=SCORE),
        version=benchmark.version,
    )
    task.benchmark, task.questions, task.options = benchmark, questions, chosen
    task.judge_prompt = judge_prompt
    return task


def request_solver(benchmark: Benchmark, questions: QuestionSet, o: Options) -> Solver:
    if benchmark.request:
        return benchmark.request(questions, o)
    return question_prompt(
        questions, benchmark.instruction, o.hint, o.image_first, o.blind, o.max_side, o.zooms
    )


def _answer(benchmark: Benchmark, questions: QuestionSet, options: Options) -> Solver:
    plain = benchmark.solver or ask
    if options.zoom and plain is not ask:
        raise EyechartError(f"-T zoom would replace {benchmark.title}'s own solver.")
    answer = zoom_and_answer(questions, options.zooms) if options.zoom else plain()
    return every_rotation(answer) if options.circular else answer


def _name(scorer: Scorer) -> str:
    return registry_info(scorer).name.rpartition("/")[2]
