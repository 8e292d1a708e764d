"""From a `Benchmark` and the user's `-T` options to an Inspect task."""

from collections.abc import Awaitable, Callable, Container
from dataclasses import dataclass, fields, replace
from functools import partial
from logging import getLogger
from typing import Any

from inspect_ai import Task
from inspect_ai.dataset import Dataset
from inspect_ai.log import HeadlineMetric
from inspect_ai.scorer import Scorer
from inspect_ai.solver import Solver

from eyechart.calls.call import DEFAULT_CONFIG
from eyechart.calls.checks import check_roles
from eyechart.calls.display import Closing, option_labels, sample_list, without_markup
from eyechart.calls.previews import leave_previews
from eyechart.calls.watch import Watch
from eyechart.datasets.benchmark import FINAL_ANSWER, Benchmark, TaskOptions
from eyechart.datasets.loading import load_questions
from eyechart.datasets.questions import Question, QuestionSet, readable_text
from eyechart.errors import EyechartError
from eyechart.files.paths import user_path
from eyechart.files.text import read_text
from eyechart.inspect_internals import LateJudgeTask, is_built_for_a_run
from eyechart.options import as_text, being_built, parse_options
from eyechart.rules.rules import RULES, Rule
from eyechart.scorers.judge import (
    JudgePrompt,
    check_grader,
    default_judge,
    grader,
    has_grader,
    recheck_grader,
)
from eyechart.scorers.own_scorer import check_scorer
from eyechart.scorers.scores import scorer_name
from eyechart.solvers.ask import ask
from eyechart.solvers.circular import every_rotation
from eyechart.solvers.prompts import question_prompt
from eyechart.solvers.zoom import zoom_and_answer
from eyechart.store.figures import PLAIN, SCORE
from eyechart.store.record import RunRecord

logger = getLogger(__name__)


def question_task(
    benchmark: Benchmark, dataset: object = None, *, data_arguments: Any = (), **options: object
) -> Task:
    """The task that asks `benchmark`'s questions.

    Args:
        benchmark: What to ask, and how to mark it.
        dataset: A user's copy of the data. By default, the benchmark's `source`.
        data_arguments: The names of the calling task's own arguments that only choose the
            questions. Any other of its arguments makes a leaderboard row of its own.
        options: The `-T` arguments that every benchmark takes. None stands for the default.
    """
    run = prepare_run(benchmark, dataset, options, data_arguments)
    return QuestionTask(
        run,
        dataset=run.samples(),
        setup=request_solver(run.benchmark, run.questions, run.options),
        solver=(benchmark.solver or ask)(),
        scorer=benchmark.marking.scorer(benchmark.marking.default, run.judge_file),
    )


def request_solver(benchmark: Benchmark, questions: QuestionSet, o: TaskOptions) -> Solver:
    prompt = benchmark.instruction
    return question_prompt(questions, prompt, o.hint, o.image_first, o.blind, o.max_side, o.zooms)


@dataclass(frozen=True)
class PreparedRun:
    """A benchmark with its questions loaded, and its options as they apply to those."""

    benchmark: Benchmark
    questions: QuestionSet
    options: TaskOptions
    judge_prompt: JudgePrompt | None
    arguments: list[str]
    """The names of the task's arguments that its record accounts for."""
    may_get_judge: bool
    """Whether it would use a judge that is named only after the task is built."""

    @property
    def judge_file(self) -> str | None:
        return self.judge_prompt.file if self.judge_prompt else None

    def samples(self, listed_as: Callable[[Question], str] = readable_text) -> Dataset:
        # A circular run's replies are to other options than the authors' rule expects.
        rule = None if self.options.circular else self.benchmark.authors_rule
        common = {"authors_rule": rule} if rule else {}
        return self.questions.dataset(listed_as, self.options.hint, self.options.blind, **common)


class QuestionTask(LateJudgeTask):
    """A benchmark's protocol, with the user's options applied, and with what every run needs.

    `-T prompt_file` replaces `setup`, `-T zoom` replaces `solver`, and `-T judge` `scorer`.
    `closing` is what it says of a run at the end. Jobs plan their calls from its attributes.
    """

    def __init__(
        self,
        run: PreparedRun,
        *,
        dataset: Dataset,
        setup: Solver,
        solver: Solver,
        scorer: Scorer,
        closing: Closing | None = None,
    ) -> None:
        benchmark, questions, options = run.benchmark, run.questions, run.options
        self.benchmark, self.questions, self.options = benchmark, questions, options
        self.judge_prompt = prompt = run.judge_prompt
        marking, description = benchmark.marking, benchmark.describe()
        if options.prompt_file is not None:
            setup = request_solver(benchmark, questions, options)
        answering = zoom_and_answer(questions, options.zooms) if options.zoom else solver
        is_protocol = options.judge == marking.default
        chosen = scorer if is_protocol else marking.scorer(options.judge, run.judge_file)
        record = RunRecord(
            benchmark=benchmark.name,
            description=description,
            data=questions.record(),
            scoring=scorer_name(chosen),
            rule=None if prompt else marking.rule,
            rule_version=rule_version(benchmark, questions, options),
            prompt_sha256=benchmark.instruction.sha256,
            closing=benchmark.instruction.closing or None,
            judge_prompt=(prompt.file or "eyechart") if prompt else None,
            judge_prompt_sha256=prompt.sha256 if prompt else None,
            options=dict(options.departures),
            arguments=run.arguments,
        )
        tags = description.title_of(questions.origin, questions.name)
        checks: list[Callable[[], Awaitable[None]]] = []
        is_plain = all(question.weightings == PLAIN for question in questions.questions.values())
        if prompt:
            tags.append(prompt.label)
            checks.append(partial(check_grader, prompt))
        elif marking.own:
            checks, is_plain = [check_scorer(marking.own, dataset[0])], False
        if departure := description.departure(record.scoring):
            tags.append(f"scored by rule{departure}")
        tags = [without_markup(tag) for tag in (*tags, *option_labels(options.departures))]
        trial = partial(recheck_grader, prompt) if prompt else None
        judge = default_judge(memoize=False) if prompt and not has_grader() else None
        super().__init__(
            dataset=dataset,
            setup=setup,  # Here, the request is built even when `--solver` replaces the rest.
            solver=every_rotation(answering) if options.circular else answering,
            scorer=chosen,
            model_roles={"grader": judge} if judge else None,  # So that the log names it.
            cleanup=None if options.log_originals else leave_previews,
            config=DEFAULT_CONFIG,
            early_stopping=Watch(checks, trial, closing=closing, record=record),
            display_name=", ".join(tags),
            tags=tags,
            metadata=record.as_metadata(),
            viewer=sample_list(record.scoring),
            headline_metric=None if is_plain else HeadlineMetric(metric=SCORE),
            version=benchmark.version,
        )
        if run.may_get_judge and not prompt:
            fallback = replace(options, judge="fallback")
            judged = replace(run, options=fallback, judge_prompt=JudgePrompt.load())
            self.if_judge_is_named(
                lambda: QuestionTask(
                    judged, dataset=dataset, setup=setup, solver=solver, scorer=scorer
                )
            )


def prepare_run(
    benchmark: Benchmark, dataset: object, options: dict[str, Any], data_arguments: Any = ()
) -> PreparedRun:
    """Check all that can be checked before a download, and then load the questions."""
    given = {name: value for name, value in options.items() if value is not None}
    parsed = parse_options(
        TaskOptions, {**being_built().presets, **given, "dataset": dataset}, data_arguments
    )
    chosen, prompt = _applicable(benchmark, TaskOptions(**parsed), given), benchmark.instruction
    if chosen.prompt_file is not None:
        text = read_text(user_path(as_text(chosen.prompt_file)))
        prompt = replace(prompt, text=text.removesuffix("\n"))
    judge_prompt = None
    if chosen.judge != "match":
        judge_prompt = JudgePrompt.load(chosen.judge_prompt)
        check_roles("grader")
        if is_built_for_a_run():
            grader()  # It raises if there is none.

    questions = load_questions(benchmark, chosen)
    asked, rules = questions.questions.values(), _rules(questions)
    if benchmark.marking.needs_choices and (ids := [q.id for q in asked if not q.options]):
        place = f"{questions.location}, question {ids[0]}"
        raise EyechartError(f"{place}: it has no choices, so it can't be marked by letter.")
    rules_suffice = not any(q.options for q in asked) and all(r.always_tells for r in rules)
    if chosen.judge == "fallback" and rules_suffice:
        chosen, judge_prompt = replace(chosen, judge="match"), None
    chosen = replace(chosen, circular=chosen.circular and _can_rotate(questions))
    if rules and benchmark.is_users_own and chosen.prompt_file is None and not chosen.as_written:
        prompt = replace(prompt, closing=FINAL_ANSWER)

    arguments = sorted({*(each.name for each in fields(TaskOptions)), *options, *data_arguments})
    is_undecided = "judge" not in given and being_built().has_judge is None
    may_get_judge = is_undecided and benchmark.marking.takes_named_judge and not rules_suffice
    benchmark = replace(benchmark, prompt=prompt)
    return PreparedRun(benchmark, questions, chosen, judge_prompt, arguments, may_get_judge)


def _applicable(benchmark: Benchmark, options: TaskOptions, given: Container[str]) -> TaskOptions:
    """An option that doesn't apply is only ignored: it may be for another task of the command."""
    if options.judge == "match" and options.judge_prompt is not None:
        raise EyechartError("-T judge_prompt is for a judge model, and -T judge=match has none.")
    if options.zoom and benchmark.solver not in (None, ask):
        raise EyechartError(f"-T zoom would replace {benchmark.title}'s own solver.")
    marking, judge = benchmark.marking, options.judge
    if judge != "match" and not marking.judged(judge):
        judge = "fallback" if marking.takes_named_judge and _is_judge_named() else marking.default
    rotates = marking.reads_letters and not benchmark.is_rotated
    ignored = {
        "circular": options.circular and not rotates,
        "judge": options.judge not in (None, judge),
        "judge_prompt": options.judge_prompt is not None and judge == "match",
        "as_written": "as_written" in given and not benchmark.is_users_own,
    }
    for name in filter(ignored.get, ignored):
        logger.warning(f"-T {name} is ignored: it doesn't apply to this run of {benchmark.title}.")
    return replace(options, judge=judge, circular=options.circular and rotates)


def _is_judge_named() -> bool:
    if (told := being_built().has_judge) is not None:
        return told
    check_roles("grader")
    return has_grader()


def rule_version(benchmark: Benchmark, questions: QuestionSet, options: TaskOptions) -> int:
    marking = benchmark.marking
    if marking.rule or not marking.by_judge:  # It has a scorer of its own.
        return 1
    used = (rule for rule in _rules(questions) if options.judge != "model" or rule.comes_first)
    return max((rule.version for rule in used), default=1)


def _rules(questions: QuestionSet) -> set[Rule]:
    """Those of its open questions."""
    return {RULES[each.rule] for each in questions.questions.values() if not each.options}


def _can_rotate(questions: QuestionSet) -> bool:
    asked = questions.questions.values()
    fixed = sum(not (question.options and question.options.can_rotate) for question in asked)
    if fixed == len(asked):
        logger.warning("-T circular is ignored: no question has options that can be rotated.")
    elif fixed:
        logger.warning(f"-T circular: {fixed} questions can't be rotated, and are asked once.")
    return fixed < len(asked)
