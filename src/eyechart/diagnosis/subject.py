"""The run that is diagnosed: its task built again, its model and judge, and the cases in it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass
from itertools import chain, zip_longest

from inspect_ai.model import GenerateConfig, ModelConfig, get_model_info

from eyechart.calls import rebuilding
from eyechart.calls.replies import reply_text
from eyechart.datasets.questions import PLACEHOLDER, Question
from eyechart.diagnosis.design import Case, Cause
from eyechart.diagnosis.logs import first_id
from eyechart.errors import EyechartError
from eyechart.hashes import sha256_of
from eyechart.results.answers import Answer, samples_of
from eyechart.results.boards import Board
from eyechart.results.compare import only_run
from eyechart.results.report import read_report
from eyechart.results.runs import Run
from eyechart.rules.open_answers import declines
from eyechart.rules.rules import RULES
from eyechart.rules.words import words
from eyechart.store.logs import folder_of
from eyechart.store.outcomes import Outcome
from eyechart.store.settings import judge_role
from eyechart.store.sources import Source
from eyechart.tasks.question_task import QuestionTask

_MOST_RIGHT_ANSWERS = 100
_RAISED_BY, _LEAST_HIGHER_LIMIT = 4, 4096


@dataclass(frozen=True)
class Subject:
    board: Board
    run: Run
    task: QuestionTask
    model: ModelConfig
    judge: ModelConfig | None
    sources: Sequence[Source]
    """Every log that was found beside the run's."""

    @property
    def folder(self) -> str:
        return folder_of(self.run.sources[-1].header).removeprefix("file://")

    def question(self, id: int | str) -> Question:
        return self.task.questions.questions[id]


def read_subject(
    location: str, name: str | None, board: str | None, moved: Mapping[str, str]
) -> Subject:
    """`moved` has the new places of the run's files."""
    entry = only_run(location, board, name, "give --name or --board")
    assert isinstance(entry.board, Board)
    report, found, run = entry.report, entry.board, entry.run
    if run.suite and location.endswith((".eval", ".json")):  # That holds only a slice of the run.
        report, own = read_report([folder_of(run.sources[-1].header)]), run.sources[-1].location
        rows = ((b, r) for b in report.boards if b.basis == found.basis for r in b.runs)
        holding = (row for row in rows if own in [source.location for source in row[1].sources])
        found, run = next(holding, (found, run))
    _check(location, run)
    log, record = run.sources[-1].header.model_copy(deep=True), run.sources[-1].record
    rebuilding.check_moved(log, moved)
    log.eval.task_args_passed = log.eval.task_args_passed | rebuilding.places(moved)
    with chdir(rebuilding.launch_folder(log, record)):
        task = rebuilding.rebuilt(log, record)
    if not isinstance(task, QuestionTask):
        raise EyechartError(f"{location}: its task is not one that `question_task` made.")
    answered = {each.id: each.sha256 for each in run.answers if not each.is_missing}
    if run.suite:  # Its rows follow its data, so its logs may name questions that have gone.
        log.eval.dataset.sample_ids = []
    rebuilding.check_unchanged(log, record, answered, task)
    rebuilding.follow_endpoints(log, record)
    # Inspect's cache would answer every repeat, and a batch would take hours for each try.
    anew = GenerateConfig(cache=False, batch=False)
    config = log.eval.model_generate_config.merge(log.plan.config).merge(anew)
    address = log.eval.model_base_url
    model = ModelConfig(model=run.model, config=config, base_url=address, args=log.eval.model_args)
    judge = judge_role(log) if task.judge_prompt else None
    return Subject(found, run, task, model, judge, report.sources)


def _check(location: str, run: Run) -> None:
    refusals = {
        "its replies were imported, so eyechart can't ask its model again": run.imported,
        "it was rescored. Diagnose the original log": run.is_rescored,
        "a blind run has no pictures to examine": "blind" in run.options,
        "a circular run's marks rest on several replies each. Diagnose a plain run: "
        "its options are rotated here": "circular" in run.options,
        "it ran with --solver, which can't be repeated from its log": "solver" in run.options,
        "no question in it has an outcome": run.counts["missing"] == len(run.answers),
    }
    if cause := next(filter(refusals.get, refusals), None):
        raise EyechartError(f"{location}: {cause}.")


def choose_cases(
    subject: Subject, limit: int | None, without: Collection[str], max_tokens: int | None
) -> list[Case]:
    """In a seeded order, so that any first part is a fair sample, and a larger limit extends it."""
    failed, right = [], []
    for id, answers in subject.run.questions.items():
        if failures := [a for a in answers if a.outcome not in (Outcome.CORRECT, Outcome.MISSING)]:
            failed.append(min(failures, key=lambda answer: answer.epoch))
        elif all(answer.outcome is Outcome.CORRECT for answer in answers):
            right += [] if subject.question(id).lacks_images else answers[:1]
    failed = _shuffled(failed)[:limit]
    right = _shuffled(right)[:limit][:_MOST_RIGHT_ANSWERS]
    chosen = list(filter(None, chain.from_iterable(zip_longest(failed, right))))
    experiments = [c for c in (Cause.RESOLUTION, Cause.REASONING) if failed and c not in without]
    cases = {}
    for answer, sample in samples_of(chosen):
        cases[answer.id] = case = _case(subject, answer, reply_text(sample.output))
        case.experiments = [] if subject.question(answer.id).lacks_images else experiments
        is_at_limit = not sample.output.empty and sample.output.stop_reason == "max_tokens"
        if is_at_limit and not case.is_right and Cause.CUT_OFF not in without:
            case.higher_limit = _higher_limit(subject, answer, max_tokens)
    return [cases[answer.id] for answer in chosen]


def _shuffled(answers: Iterable[Answer]) -> list[Answer]:
    return sorted(answers, key=lambda answer: sha256_of(["diagnosis", first_id(answer)]))


def _case(subject: Subject, answer: Answer, reply: str) -> Case:
    choices = (question := subject.question(answer.id)).options
    by_letter = bool(choices and subject.task.benchmark.marking.reads_letters)
    is_yes_or_no = question.answer.casefold().strip(".") in ("yes", "no", "true", "false")
    source = next(each for each in subject.run.sources if each.location == answer.log)
    return Case(
        run=source.header.eval.task_id,
        id=answer.id,
        epoch=answer.epoch,
        outcome=answer.outcome,
        partial_mark=answer.score % 1,
        question=PLACEHOLDER.sub("", question.text).strip(),
        answer=answer.key,
        reply=reply,
        letter=answer.read if by_letter else "",
        categories=list(answer.shown_categories),
        cluster=answer.cluster,
        options=len(choices.options) if choices else 2 * is_yes_or_no,
        rotates=bool(by_letter and choices and choices.can_rotate),
        may_be_unread=_may_be_unread(subject, answer, question, reply),
    )


def _may_be_unread(subject: Subject, answer: Answer, question: Question, reply: str) -> bool:
    if not reply or answer.cut_off:
        return False
    keys = [] if question.options else [question.answer, *question.other_answers]
    has_key = any(set(words(key)) <= set(words(reply)) for key in keys)
    if answer.outcome is not Outcome.WRONG:
        return answer.outcome is Outcome.NO_ANSWER and (has_key or not declines(reply))
    is_judged = subject.judge and (answer.unread or subject.task.options.judge == "model")
    if question.options or is_judged or subject.task.benchmark.marking.rule:
        return False
    # The rule's first version marked wrong what it couldn't tell, and prose can still mislead it.
    match = RULES[question.rule].mark(question.text, keys, reply)
    return (match.correct or (match.is_inferred and has_key)) if match else has_key


def _higher_limit(subject: Subject, answer: Answer, asked: int | None) -> int | None:
    """None if the vendor allows no more."""
    old = subject.model.config.max_tokens or (answer.spent.output if answer.spent else 0)
    info = get_model_info(subject.model.model)
    higher = max(_RAISED_BY * old, _LEAST_HIGHER_LIMIT)
    higher = asked or min(higher, (info and info.output_tokens) or higher)
    return higher if higher > old else None
