"""From a `Benchmark` and the user's `-T` options to an Inspect task."""

from collections.abc import Awaitable, Callable, Sequence
from copy import copy
from dataclasses import fields, replace
from functools import partial
from typing import Any

from inspect_ai import Task
from inspect_ai.dataset import Dataset, Sample
from inspect_ai.log import HeadlineMetric
from inspect_ai.model import Model
from inspect_ai.scorer import Scorer
from inspect_ai.solver import Solver

from eyechart.calls.call import DEFAULT_CONFIG
from eyechart.calls.display import Closing, sample_list, without_markup
from eyechart.calls.models import check_roles
from eyechart.calls.previews import leave_previews
from eyechart.calls.watch import Watch
from eyechart.datasets.benchmark import FINAL_ANSWER, Benchmark, Marking, TaskOptions
from eyechart.datasets.loading import load_questions
from eyechart.datasets.pictures import are_optional
from eyechart.datasets.questions import Question, QuestionSet
from eyechart.datasets.series import Sampling
from eyechart.errors import EyechartError, logger
from eyechart.files.text import read_text, user_path
from eyechart.inspect_internals import LateJudgeTask, is_built_for_a_run
from eyechart.options import as_text, being_built, parse_options
from eyechart.rules.boxes import POINTING
from eyechart.rules.coordinates import Convention
from eyechart.rules.rules import RULES
from eyechart.scorers import judge as judging
from eyechart.scorers.marking import by_rule
from eyechart.scorers.own_scorer import check_scorer
from eyechart.scorers.scores import scorer_name
from eyechart.solvers.ask import ask
from eyechart.solvers.attachments import check_requests
from eyechart.solvers.calibration import calibrate
from eyechart.solvers.circular import every_rotation
from eyechart.solvers.prompts import question_prompt
from eyechart.solvers.zoom import zoom_and_answer
from eyechart.store.marks import PLAIN, SCORE
from eyechart.store.record import RunRecord
from eyechart.store.settings import option_labels
from eyechart.tasks.pointing import PointingRun, coordinates_note


def question_task(
    benchmark: Benchmark, dataset: object = None, *, data_arguments: Any = (), **options: object
) -> Task:
    """The task that asks `benchmark`'s questions, from its source or from the user's `dataset`.

    `options` are those of docs/options.md. `data_arguments` names the calling task's own arguments
    that only choose questions. Any other of its arguments makes a leaderboard row of its own.
    """
    run = PreparedRun(benchmark, dataset, options, data_arguments)
    marking = run.benchmark.marking
    chain = [request_solver(run.benchmark, run.questions, run.options), (benchmark.solver or ask)()]
    return QuestionTask(run, run.samples(), chain, marking.scorer(marking.default, run.judge_file))


def request_solver(benchmark: Benchmark, questions: QuestionSet, o: TaskOptions) -> Solver:
    prompt = benchmark.instruction
    return question_prompt(questions, prompt, o.hint, o.image_first, o.blind, o.max_side, o.zooms)


class PreparedRun:
    """A benchmark with its questions loaded, and the user's options as they apply to those."""

    def __init__(
        self, benchmark: Benchmark, dataset: object, given: dict[str, Any], own: Sequence[str] = ()
    ) -> None:
        """All that can be is checked before a download. `own` are the task's `data_arguments`."""
        self.arguments = sorted({*(each.name for each in fields(TaskOptions)), *given, *own})
        given = {name: value for name, value in given.items() if value is not None}
        presets, marking, prompt = being_built().presets, benchmark.marking, benchmark.instruction
        parsed = parse_options(TaskOptions, {**presets, **given, "dataset": dataset}, own)
        options = _applicable(benchmark, TaskOptions(**parsed), "as_written" in given)
        if options.prompt_file is not None:
            text = read_text(user_path(as_text(options.prompt_file)))
            prompt = replace(prompt, text=text.removesuffix("\n"), by="the user's")
        self.judge_prompt, self.judge_file = None, None
        if options.judge != "match":
            self.judge_prompt = judging.JudgePrompt.load(options.judge_prompt)
            self.judge_file = self.judge_prompt.file
            check_roles("grader")
            if is_built_for_a_run():
                judging.grader()  # It raises if there is none.

        self.questions: QuestionSet = (being_built().load or load_questions)(benchmark, options)
        options, self.pictures = _for_series(options, self.questions)
        if any(each.rule == "fields" for each in self.questions.questions.values()):
            benchmark = replace(benchmark, marking=(marking := by_rule("fields")))
        elif options.structured:
            raise EyechartError("-T structured needs keys that are JSON objects, or -T fields.")
        if not options.structured:
            held = self.questions.questions.items()
            plain = {id: replace(each, schema=None) if each.schema else each for id, each in held}
            self.questions = replace(self.questions, questions=plain)
        asked = list(self.questions.questions.values())
        open_ones = [each for each in asked if not each.options and each.rule != "fields"]
        if marking.needs_choices and open_ones:
            place = f"{self.questions.location}, question {open_ones[0].id}"
            raise EyechartError(f"{place}: it has no choices, so it can't be marked by letter.")
        rules_suffice = all(not each.options and RULES[each.rule].always_tells for each in asked)
        if rules_suffice and (options.judge == "fallback" or marking.open_rule == "fields"):
            options, self.judge_prompt = replace(options, judge="match"), None
        is_bare = benchmark.is_users_own and options.prompt_file is None
        self.pointing = None
        if marking.open_rule in POINTING:
            if "rotate" in (options.degrade or ""):
                raise EyechartError("-T degrade=rotate would turn a picture away from its target.")
            self.pointing = PointingRun(benchmark, prompt, options, asked)
            prompt = replace(prompt, closing=self.pointing.closing)
        elif open_ones and is_bare and not options.as_written:
            prompt = replace(prompt, closing=FINAL_ANSWER)
        fixed = options.circular and sum(not (q.options and q.options.can_rotate) for q in asked)
        if options.circular and fixed == len(asked):
            logger.warning("-T circular is ignored: no question has options that can be rotated.")
            options = replace(options, circular=False)
        elif fixed:
            logger.warning(f"-T circular: {fixed} questions can't be rotated, and are asked once.")
        self.benchmark, self.options = replace(benchmark, prompt=prompt), options
        # A task that Python builds may be given its judge only later, by `eval`.
        is_undecided = "judge" not in given and being_built().has_judge is None
        self.may_get_judge = is_undecided and _takes_named_judge(marking) and not rules_suffice

    def samples(self) -> Dataset:
        # A circular run's replies are to other options than the authors' rule expects.
        rule = None if self.options.circular else self.benchmark.authors_rule
        common = {"authors_rule": rule} if rule else {}
        return self.questions.dataset(self.options.hint, self.options.blind, **common)

    def sending(self, *always: str) -> dict[str, Any]:
        """The options that shape a request: those that are on, and those `always` logged."""
        names = ("hint", "blind", "max_side", "image_first", "zooms")
        return {n: value for n in names if (value := getattr(self.options, n)) or n in always}


class QuestionTask(LateJudgeTask):
    """A benchmark's protocol, with the user's options applied, and with what every run needs.

    `solver` is the solver that builds the request, and then the one that answers it.
    `-T prompt_file` replaces the first, `-T zoom` the second, and `-T judge` the `scorer`.
    `closing` is what it says of a run at the end.
    """

    def __init__(
        self,
        run: PreparedRun,
        dataset: Dataset,
        solver: Sequence[Solver],
        scorer: Scorer,
        closing: Closing | None = None,
    ) -> None:
        benchmark, questions, options = run.benchmark, run.questions, run.options
        self.benchmark, self.questions, self.options = benchmark, questions, options
        self.judge_prompt = prompt = run.judge_prompt
        marking, description = benchmark.marking, benchmark.describe()
        request, answering = solver
        if options.prompt_file is not None:
            request = request_solver(benchmark, questions, options)
        self.pointing = pointing = run.pointing
        if pointing:
            making = partial(request_solver, benchmark, o=options)
            request = calibrate(questions, making, pointing.start, pointing.subject)
            closing = closing or coordinates_note
        if options.zoom:
            answering = zoom_and_answer(questions, options.zooms)
        is_protocol = options.judge == marking.default
        chosen = scorer if is_protocol else marking.scorer(options.judge, run.judge_file)
        self.record = record = RunRecord(
            benchmark=benchmark.name,
            description=description,
            data=questions.record(),
            scoring=scorer_name(chosen),
            rule=None if prompt else marking.rule,
            rule_version=rule_version(benchmark, questions, options),
            prompt_sha256=(pointing.prompt if pointing else benchmark.instruction).sha256,
            closing=benchmark.instruction.closing or None,
            pictures=run.pictures,
            prompt_by=benchmark.instruction.by,
            marked_by=list(dict.fromkeys(map(_marked_by, questions.questions.values()))),
            judge_prompt=(prompt.file or "eyechart") if prompt else None,
            judge_prompt_sha256=prompt.sha256 if prompt else None,
            options=dict(options.departures),
            arguments=run.arguments,
        )
        tags = description.title_of(questions.origin, questions.name)
        checks: list[Callable[[], Awaitable[None]]] = []
        is_plain = all(question.weightings == PLAIN for question in questions.questions.values())
        is_plain &= not RULES[marking.open_rule].is_metric
        if prompt:
            tags.append(prompt.label)
            checks.append(partial(judging.check_grader, prompt))
        elif marking.own:
            checks, is_plain = [check_scorer(marking.own, dataset[0])], False
        if departure := description.departure(record.scoring):
            tags.append(f"scored by rule{departure}")
        tags = [without_markup(tag) for tag in (*tags, *option_labels(options.departures))]
        trial = partial(judging.recheck_grader, prompt) if prompt else None
        judge = prompt and not judging.has_grader() and judging.default_judge(memoize=False)
        super().__init__(
            dataset=dataset,
            setup=request,  # Here, it is built even when `--solver` replaces the rest.
            solver=every_rotation(answering) if options.circular else answering,
            scorer=chosen,
            model_roles={"grader": judge} if judge else None,  # So that the log names it.
            cleanup=None if options.log_originals else leave_previews,
            config=DEFAULT_CONFIG,
            early_stopping=Watch(
                checks, trial, closing=closing, record=record, check_samples=self.check_fit
            ),
            display_name=", ".join(tags),
            tags=tags,
            metadata=record.as_metadata(),
            viewer=sample_list(record.scoring),
            headline_metric=None if is_plain else HeadlineMetric(metric=SCORE),
            version=benchmark.version,
        )
        if run.may_get_judge and not prompt:
            judged = copy(run)
            judged.options = replace(options, judge="fallback")
            judged.judge_prompt, judged.judge_file = judging.JudgePrompt.load(), None
            self.if_judge_is_named(lambda: QuestionTask(judged, dataset, solver, scorer))

    def check_fit(self, model: Model, samples: Sequence[Sample]) -> None:
        asked = (self.questions.questions[each.id] for each in samples if each.id is not None)
        check_requests(model, [] if self.options.blind else list(asked), self.options.zooms)


def _for_series(options: TaskOptions, questions: QuestionSet) -> tuple[TaskOptions, str | None]:
    """Without those that change nothing, and with words for how clips and documents are sent."""
    every, how = [each.pictures for each in questions.questions.values()], options.sampling
    has_clips, has_pages = any(p.clips for p in every), any(p.pages for p in every)
    if has_clips and how.subtitles and not (are_optional.get() or any(p.subtitles for p in every)):
        advice = 'Put an .srt file beside each clip, with its name, or add a column "subtitles"'
        raise EyechartError(f"-T subtitles: no clip of {questions.location} has any. {advice}.")
    for name, usual in Sampling._field_defaults.items():
        is_ignored = not {"dpi": has_pages, "degrade": True}.get(name, has_clips)
        if is_ignored and getattr(options, name):
            logger.warning(f"-T {name} is ignored: it applies to no question of {questions.name}.")
        if is_ignored or getattr(options, name) == usual:
            options = replace(options, **{name: getattr(TaskOptions, name)})
    words = [how.of_clips(options.max_side)] * has_clips + [f"pages at {how.dpi} dpi"] * has_pages
    return options, "; ".join(words) or None


def _applicable(benchmark: Benchmark, options: TaskOptions, has_as_written: bool) -> TaskOptions:
    """An option that doesn't apply is only ignored: it may be for another task of the command."""
    if options.judge == "match" and options.judge_prompt is not None:
        raise EyechartError("-T judge_prompt is for a judge model, and -T judge=match has none.")
    if options.zoom and benchmark.solver not in (None, ask):
        raise EyechartError(f"-T zoom would replace {benchmark.title}'s own solver.")
    marking, judge = benchmark.marking, options.judge
    if judge != "match" and not marking.judged(judge):
        is_named = _takes_named_judge(marking) and being_built().has_judge
        if is_named is None:  # Nothing has said, so the role tells.
            check_roles("grader")
            is_named = judging.has_grader()
        judge = "fallback" if is_named else marking.default
    rotates = marking.reads_letters and not benchmark.is_rotated
    ignored = {
        "circular": options.circular and not rotates,
        "judge": options.judge not in (None, judge),
        "judge_prompt": options.judge_prompt is not None and judge == "match",
        "as_written": has_as_written and not benchmark.is_users_own,
        "coordinates": options.coordinates is not None and marking.open_rule not in POINTING,
    }
    for name in filter(ignored.get, ignored):
        logger.warning(f"-T {name} is ignored: it doesn't apply to this run of {benchmark.title}.")
    stated = None if ignored["coordinates"] else as_text(options.coordinates or "auto").lower()
    stated = str(Convention.named(stated)) if stated and stated != "auto" else None
    return replace(options, judge=judge, circular=options.circular and rotates, coordinates=stated)


def _takes_named_judge(marking: Marking) -> bool:
    """Whether naming a judge is enough. Letters alone and metrics keep to their protocols."""
    is_fixed = marking.needs_choices or RULES[marking.open_rule].is_metric
    is_fixed &= marking.open_rule != "fields"  # Its sheet may have other questions too.
    return marking.default == "match" and marking.by_both is not None and not is_fixed


def _marked_by(question: Question) -> str:
    return "the option chosen" if question.options else RULES[question.rule].about


def rule_version(benchmark: Benchmark, questions: QuestionSet, options: TaskOptions) -> int:
    if benchmark.marking.rule or not benchmark.marking.by_judge:  # It has a scorer of its own.
        return 1
    rules = (RULES[each.rule] for each in questions.questions.values() if not each.options)
    return max((r.version for r in rules if options.judge != "model" or r.comes_first), default=1)
