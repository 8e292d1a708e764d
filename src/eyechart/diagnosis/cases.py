"""Choosing the answers to examine: a run's failures, and a sample of its right answers."""

from collections.abc import Collection, Iterable
from itertools import chain, zip_longest

from inspect_ai.log import EvalSample
from inspect_ai.model import get_model_info

from eyechart.calls.replies import reply_text
from eyechart.datasets.questions import PLACEHOLDER, Question
from eyechart.diagnosis.records import Case, Cause
from eyechart.diagnosis.subject import Subject
from eyechart.hashes import sha256_of
from eyechart.results.answers import Answer, samples_of
from eyechart.rules.match import declines
from eyechart.rules.rules import RULES
from eyechart.rules.words import words
from eyechart.store.outcomes import Outcome

MOST_RIGHT_ANSWERS = 100
_RAISED_BY, _LEAST_HIGHER_LIMIT = 4, 4096


def choose_cases(
    subject: Subject,
    limit: int | None = None,
    without: Collection[Cause] = (),
    max_tokens: int | None = None,
) -> list[Case]:
    """In a seeded order, so that any first part is a fair sample, and a larger limit extends it."""
    failed, right = [], []
    for attempts in subject.run.questions.values():
        if failures := [a for a in attempts if a.outcome in (Outcome.WRONG, Outcome.NO_ANSWER)]:
            failed.append(min(failures, key=lambda attempt: attempt.epoch))
        elif all(attempt.outcome is Outcome.CORRECT for attempt in attempts):
            right += [] if _question(subject, attempts[0]).lacks_images else attempts[:1]
    failed = _shuffled(failed)[:limit]
    right = _shuffled(right)[: min(limit or MOST_RIGHT_ANSWERS, MOST_RIGHT_ANSWERS)]
    chosen = list(filter(None, chain.from_iterable(zip_longest(failed, right))))
    experiments = [c for c in (Cause.RESOLUTION, Cause.REASONING) if failed and c not in without]
    cases = {}
    for attempt, sample in samples_of(chosen):
        cases[attempt.id] = case = _case(subject, attempt, sample)
        case.experiments = [] if _question(subject, attempt).lacks_images else experiments
        if case.is_failure and Cause.CUT_OFF not in without:
            case.higher_limit = _higher_limit(subject, attempt, sample, max_tokens)
    return [cases[attempt.id] for attempt in chosen]


def _shuffled(attempts: Iterable[Answer]) -> list[Answer]:
    return sorted(attempts, key=lambda attempt: sha256_of(["diagnosis", str(attempt.id)]))


def _question(subject: Subject, attempt: Answer) -> Question:
    return subject.task.questions.questions[attempt.id]


def _case(subject: Subject, attempt: Answer, sample: EvalSample) -> Case:
    question, reply = _question(subject, attempt), reply_text(sample.output)
    choices = question.options
    by_letter = bool(choices and subject.task.benchmark.marking.reads_letters)
    is_yes_or_no = question.answer.casefold().strip(".") in ("yes", "no", "true", "false")
    source = next(each for each in subject.run.sources if each.location == attempt.log)
    return Case(
        run=source.header.eval.task_id,
        id=attempt.id,
        epoch=attempt.epoch,
        outcome=attempt.outcome,
        question=PLACEHOLDER.sub("", question.text).strip(),
        answer=attempt.key,
        reply=reply,
        letter=attempt.given if by_letter else "",
        categories=list(attempt.shown_categories),
        cluster=attempt.cluster,
        options=len(choices.options) if choices else 2 * is_yes_or_no,
        rotates=bool(by_letter and choices and choices.can_rotate),
        may_be_unread=_may_be_unread(subject, attempt, question, reply),
    )


def _may_be_unread(subject: Subject, attempt: Answer, question: Question, reply: str) -> bool:
    if not reply or attempt.cut_off:
        return False
    keys = [] if question.options else [question.answer, *question.other_answers]
    has_key = any(set(words(key)) <= set(words(reply)) for key in keys)
    if attempt.outcome is not Outcome.WRONG:
        return attempt.outcome is Outcome.NO_ANSWER and (has_key or not declines(reply))
    is_judged = subject.judge and (attempt.unread or subject.task.options.judge == "model")
    if question.options or is_judged or subject.task.benchmark.marking.rule:
        return False
    # The rule's first version marked wrong what it couldn't tell, and prose can still mislead it.
    match = RULES[question.rule].mark(question.text, keys, reply)
    return (match.correct or (match.is_inferred and has_key)) if match else has_key


def _higher_limit(
    subject: Subject, attempt: Answer, sample: EvalSample, asked: int | None
) -> int | None:
    """None if the reply did not hit its limit, or the vendor allows no more."""
    if sample.output.empty or sample.output.stop_reason != "max_tokens":
        return None
    old = subject.model.config.max_tokens or (attempt.spent.output if attempt.spent else 0)
    info = get_model_info(subject.model.model)
    higher = max(_RAISED_BY * old, _LEAST_HIGHER_LIMIT)
    higher = asked or min(higher, (info and info.output_tokens) or higher)
    return higher if higher > old else None
