"""What the shared options come to for one benchmark and its questions."""

from collections.abc import Container
from dataclasses import replace
from logging import getLogger
from typing import TYPE_CHECKING

from eyechart.calls.roles import check_roles
from eyechart.datasets.benchmark import Benchmark, Judge, Options
from eyechart.datasets.questions import QuestionSet
from eyechart.errors import EyechartError
from eyechart.options import being_built
from eyechart.scorers.grader import has_grader

if TYPE_CHECKING:
    from eyechart.rules.rules import Rule

logger = getLogger(__name__)


def applicable(benchmark: Benchmark, options: Options, given: Container[str]) -> Options:
    """An option that doesn't apply is only ignored: it may be for another task of the command."""
    marker = benchmark.marking
    if options.judge == "match" and options.judge_prompt is not None:
        raise EyechartError("-T judge_prompt is for a judge model, and -T judge=match has none.")
    judge: Judge = marker.default
    if options.judge == "match" or marker.judged(options.judge):
        judge = options.judge or judge
    elif would_use_judge(benchmark) and _is_judge_named():
        judge = "fallback"
    rotates = marker.reads_letters and not benchmark.is_rotated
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


def would_use_judge(benchmark: Benchmark, questions: QuestionSet | None = None) -> bool:
    """Whether naming a judge is enough. A benchmark of letters alone keeps to its protocol."""
    marker = benchmark.marking
    if marker.default != "match" or not marker.by_both or marker.needs_choices:
        return False
    return questions is None or _may_not_tell(questions)


def for_questions(benchmark: Benchmark, questions: QuestionSet, options: Options) -> Options:
    asked = questions.questions.values()
    if benchmark.marking.needs_choices and (id := [q.id for q in asked if not q.options]):
        place = f"{questions.location}, question {id[0]}"
        raise EyechartError(f"{place}: it has no choices, so it can't be marked by letter.")
    if options.judge == "fallback" and not _may_not_tell(questions):
        options = replace(options, judge="match")
    return replace(options, circular=options.circular and _can_rotate(questions))


def needs_closing(benchmark: Benchmark, questions: QuestionSet, options: Options) -> bool:
    """Whether open questions get a line that asks for a final answer."""
    is_ours_to_word = benchmark.is_users_own and options.prompt_file is None
    return is_ours_to_word and not options.as_written and bool(_rules(questions))


def rule_version(benchmark: Benchmark, questions: QuestionSet, options: Options) -> int:
    marker = benchmark.marking
    if marker.rule or not marker.by_judge:  # It has a scorer of its own.
        return 1
    used = (rule for rule in _rules(questions) if options.judge != "model" or rule.comes_first)
    return max((rule.version for rule in used), default=1)


def _rules(questions: QuestionSet) -> list["Rule"]:
    """Those of its open questions."""
    if not (names := {each.rule for each in questions.questions.values() if not each.options}):
        return []
    from eyechart.rules.rules import RULES  # Compiling its patterns takes a moment.

    return [RULES[name] for name in names]


def _may_not_tell(questions: QuestionSet) -> bool:
    has_choices = any(question.options for question in questions.questions.values())
    return has_choices or not all(rule.always_tells for rule in _rules(questions))


def _can_rotate(questions: QuestionSet) -> bool:
    asked = questions.questions.values()
    fixed = sum(not (question.options and question.options.can_rotate) for question in asked)
    if fixed == len(asked):
        logger.warning("-T circular is ignored: no question has options that can be rotated.")
    elif fixed:
        logger.warning(f"-T circular: {fixed} questions can't be rotated, and are asked once.")
    return fixed < len(asked)
