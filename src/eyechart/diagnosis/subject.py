"""The run that is diagnosed: its task built again, its cases, and what their tries should cost."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import chdir, suppress
from dataclasses import replace
from itertools import chain, zip_longest
from statistics import fmean

import numpy as np
from inspect_ai.model import GenerateConfig, ModelConfig, get_model_info

from eyechart.calls import budget, completion
from eyechart.calls.budget import Range
from eyechart.calls.replies import reply_text
from eyechart.datasets.questions import BOXES, PLACEHOLDER, Question
from eyechart.datasets.series import Sampling
from eyechart.diagnosis.design import Case, Cause, Change, Examined, calls_left
from eyechart.diagnosis.findings import first_id
from eyechart.errors import EyechartError
from eyechart.files.rows import loose
from eyechart.hashes import sha256_of
from eyechart.media.crop import Region
from eyechart.media.fit import limits_of
from eyechart.media.images import BadImage, image_info
from eyechart.results import costs
from eyechart.results.answers import Answer, Spent, samples_of
from eyechart.results.boards import Board
from eyechart.results.compare import only_run
from eyechart.results.report import read_report
from eyechart.rules.open_answers import declines
from eyechart.rules.rules import RULES
from eyechart.rules.words import words
from eyechart.store.logs import folder_of
from eyechart.store.marks import Outcome
from eyechart.store.prices import Price
from eyechart.store.settings import judge_role
from eyechart.tasks.question_task import QuestionTask

MOST_IMAGES, _MOST_FRAMES = 20, 256
_DESCRIPTION = Range(1, 250, 1024)
"""In tokens."""
_MOST_RIGHT_ANSWERS = 100
_RAISED_BY, _LEAST_HIGHER_LIMIT = 4, 4096
_INPUT = dict.fromkeys((Change.BLIND, Change.DESCRIBED, Change.RESTATED), Range(0, 0.3, 1.5))
_INPUT |= {Change.ENLARGED: Range(1, 5, 12), Change.MORE_FRAMES: Range(1, 4, 5)}
"""Beside the run's mean request."""


class Subject:
    def __init__(
        self, location: str, name: str | None, board: str | None, moved: Mapping[str, str]
    ) -> None:
        """`moved` has the new places of the run's files."""
        entry = only_run(location, board, name, "give --name or --board")
        assert isinstance(entry.board, Board)
        report, found, run = entry.report, entry.board, entry.run
        if run.suite and location.endswith((".eval", ".json")):  # It holds a slice of the run.
            report, own = read_report([folder_of(run.sources[-1].header)]), run.sources[-1].location
            rows = ((b, r) for b in report.boards if b.basis == found.basis for r in b.runs)
            holding = (row for row in rows if own in [source.location for source in row[1].sources])
            found, run = next(holding, (found, run))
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
        log, record = run.sources[-1].header.model_copy(deep=True), run.sources[-1].record
        log.eval.task_args_passed |= completion.new_paths(log, moved)
        with chdir(completion.launch_folder(log, record)):
            task = completion.rebuilt(log, record)
        if not isinstance(task, QuestionTask):
            raise EyechartError(f"{location}: its task is not one that `question_task` made.")
        answered = {each.id: each.sha256 for each in run.answers if not each.is_missing}
        if run.suite:  # Its rows follow its data, so its logs may name questions that have gone.
            log.eval.dataset.sample_ids = []
        completion.check_unchanged(log, record, answered, task)
        # Inspect's cache would answer every repeat, and a batch would take hours for each try.
        anew = GenerateConfig(cache=False, batch=False)
        config = log.eval.model_generate_config.merge(log.plan.config).merge(anew)
        address, args = log.eval.model_base_url, log.eval.model_args
        self.model = ModelConfig(model=run.model, config=config, base_url=address, args=args)
        self.judge = judge_role(log) if task.judge_prompt else None
        self.board, self.run, self.task = found, run, task
        self.folder = folder_of(run.sources[-1].header).removeprefix("file://")
        self.sources = report.sources
        """Every log that was found beside the run's."""

    def question(self, id: int | str) -> Question:
        return self.task.questions.questions[id]

    def more_frames(self, id: int | str) -> Sampling | None:
        """Four times as many as the run sent, if the clips and the model's provider allow more."""
        pictures, (api, _, name) = self.question(id).pictures, self.model.model.partition("/")
        if not pictures.clips or pictures.sampling.native_video:
            return None
        with suppress(BadImage):
            sent, others = pictures.count(), pictures.with_frames(0).most
            room = min(limits_of(api, name).images, _MOST_FRAMES) - others - self.task.options.zooms
            more = pictures.with_frames(int(min(4 * (sent - others), room) // pictures.clips))
            return more.sampling if more.sampling.frames > 0 and more.count() > sent else None
        return None

    def experiments(self, id: int | str) -> Iterator[Cause]:
        """A series has too many pictures to add parts of each, so it can only be sent larger."""
        if self.more_frames(id):
            yield Cause.FRAMES
        if not (question := self.question(id)).lacks_images:
            yield from [Cause.RESOLUTION] * bool(
                self.task.options.max_side or not is_long(question)
            )
            yield Cause.REASONING

    def prices(self, given: Mapping[str, Price]) -> tuple[Price | None, Price | None]:
        """Its model's and its judge's: as given, as in its suite, or as Inspect logged them."""
        run = self.run
        price = given.get(run.label or run.model) or given.get(run.model) or run.price
        price = price or _logged_price([a.spent for a in run.answers])
        judge_price = given.get(run.judge or "") or run.judge_price
        return price, judge_price or _logged_price([a.judge_spent for a in run.answers])


def is_long(question: Question) -> bool:
    return bool(question.pictures.clips or question.pictures.pages > 4)


def choose_cases(
    subject: Subject, limit: int | None, without: Collection[str], max_tokens: int | None
) -> list[Case]:
    """In a seeded order, so that any first part is a fair sample, and a larger limit extends it."""
    firsts = []
    for id, answers in subject.run.questions.items():
        if failures := [a for a in answers if a.outcome not in (Outcome.CORRECT, Outcome.MISSING)]:
            firsts.append(min(failures, key=lambda answer: answer.epoch))
        elif not (subject.question(id).lacks_images or any(a.is_missing for a in answers)):
            firsts.append(answers[0])
    firsts.sort(key=lambda answer: sha256_of(["diagnosis", first_id(answer)]))
    failed = [a for a in firsts if a.outcome is not Outcome.CORRECT][:limit]
    right = [a for a in firsts if a.outcome is Outcome.CORRECT][:limit][:_MOST_RIGHT_ANSWERS]
    chosen = list(filter(None, chain.from_iterable(zip_longest(failed, right))))
    cases = {}
    for answer, sample in samples_of(chosen):
        cases[answer.id] = case = _case(subject, answer, reply_text(sample.output))
        case.experiments = [
            c for c in subject.experiments(answer.id) if failed and c not in without
        ]
        is_at_limit = not sample.output.empty and sample.output.stop_reason == "max_tokens"
        if is_at_limit and not case.is_right and Cause.CUT_OFF not in without:
            old = subject.model.config.max_tokens or (answer.spent.output if answer.spent else 0)
            vendor = get_model_info(subject.model.model)
            higher = max(_RAISED_BY * old, _LEAST_HIGHER_LIMIT)
            higher = max_tokens or min(higher, (vendor and vendor.output_tokens) or higher)
            case.higher_limit = higher if higher > old else None
    return [cases[answer.id] for answer in chosen]


def _case(subject: Subject, answer: Answer, reply: str) -> Case:
    choices = (question := subject.question(answer.id)).options
    by_letter = bool(choices and subject.task.benchmark.marking.reads_letters)
    is_yes_or_no = question.answer.casefold().strip(".") in ("yes", "no", "true", "false")
    source = next(each for each in subject.run.sources if each.location == answer.log)
    return Case(
        run=source.header.eval.task_id,
        id=answer.id,
        logged_id=answer.logged_id,
        epoch=answer.epoch,
        outcome=answer.outcome,
        partial_mark=answer.score % 1,
        question=PLACEHOLDER.sub("", question.text).strip(),
        answer=answer.key,
        reply=reply,
        letter=answer.read if by_letter else "",
        categories=list(answer.category_names),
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


class BadBoxes(ValueError):
    """Its message says why a question's `bbox` can't be used."""


def boxes_of(question: Question) -> list[Region]:
    """Where its targets are in its first picture, if its data says, in pixels or in fractions."""
    if not (given := next((v for k, v in question.details.items() if loose(k) == BOXES), None)):
        return []
    size = image_info(question.pictures.load()[0]).size
    numbers = [float(n) for n in re.findall(r"-?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?", str(given))]
    if not numbers or len(numbers) % 4:
        raise BadBoxes("it is not x, y, width and height")
    if max(numbers) <= 1:
        numbers = [number * size[n % 2] for n, number in enumerate(numbers)]
    boxes = list(zip(*(numbers[n::4] for n in range(4)), strict=True))
    for x, y, width, height in boxes:
        if not (width > 0 < height and -width < x < size[0] and -height < y < size[1]):
            raise BadBoxes(f"it is not inside the {size[0]}×{size[1]} picture")
    return boxes


def _logged_price(logged: Sequence[Spent | None]) -> Price | None:
    """A log has each call's cost, and not the rates that gave it."""
    spending = list(filter(None, logged))
    if not spending or any(spent.cost is None for spent in spending):
        return None
    tokens = np.array([[s.tokens - s.output, s.output] for s in spending]) / 1e6
    rates = np.linalg.lstsq(tokens, np.array([s.cost for s in spending], float))[0].clip(0)
    return Price(input=rates[0], output=rates[1])


def estimate(
    subject: Subject, cases: Sequence[Examined], price: Price | None, judge_price: Price | None
) -> tuple[costs.PendingCalls, dict[Change, Range]]:
    """With the cost of one try of each kind, as far as that is known. Its top is the worst case."""
    counts, verdicts, task = defaultdict[Change, Range](Range), Range(), subject.task
    for each in cases:
        left = calls_left(each.case, each.tries, free=each.outdated)
        for change in set().union(*left):
            counts[change] += Range(*(own[change] for own in left))
        if subject.judge:  # It marks the outdated tries again.
            left = calls_left(each.case, each.tries)
            marked = Range(*((own - Counter([Change.DESCRIPTION])).total() for own in left))
            verdicts += marked * costs.verdicts_per_reply(task, subject.question(each.case.id))
    spent = [answer.spent for answer in subject.run.answers if answer.spent]
    longest = max((each.case.higher_limit or 0 for each in cases), default=0)
    one = {c: _one_try(c, spent, longest).cost(price) if spent else None for c in Change}
    limit = subject.judge.config.max_tokens if subject.judge else None
    judge = costs.JudgeRates(task.judge_prompt, judge_price if subject.judge else None, limit)
    texts = (each.case.question + each.case.reply for each in cases)
    judged = budget.text_tokens(max(texts, key=len, default=""))
    seen = costs.usages(answer.judge_spent for answer in subject.run.answers)
    verdict = judge.cost(Range.exactly(1), judged, seen) or Range()
    limit = subject.model.config.max_tokens or budget.MOST_OUTPUT
    reply = max(limit, longest, _DESCRIPTION.high)
    largest = max((each.tokens for each in spent), default=0) + _DESCRIPTION.high
    tries, per_reply = {}, costs.calls_per_reply(task)
    for change, cost in one.items():
        prompt = largest + MOST_IMAGES * budget.MOST_IMAGE * (change is Change.ENLARGED)
        prompt += 4 * largest * (change is Change.MORE_FRAMES)
        dearest = budget.dearest_call(price, prompt, reply) * per_reply.high
        dearest += judge.dearest(largest + reply)
        tries[change] = replace((cost or Range()) + verdict, high=dearest)
    calls = sum(counts.values(), Range()) * per_reply
    cost = budget.total([(own := one[change]) and own * n for change, n in counts.items()])
    judge_cost = judge.cost(verdicts, judged, seen)
    return costs.PendingCalls(len(cases), calls, verdicts, cost, judge_cost), tries


def _one_try(change: Change, spent: Sequence[Spent], longest: int) -> budget.Work:
    prompt = _INPUT.get(change, Range(0.8, 1, 1.5)) * fmean(s.tokens - s.output for s in spent)
    reply = Range(0.5, 1, 3) * fmean(s.output for s in spent)
    prompt += _DESCRIPTION * (change is Change.DESCRIBED)
    reply += _DESCRIPTION * (change is Change.DESCRIPTION)
    if change is Change.HIGHER_LIMIT:
        reply = Range(reply.low, max(reply.likely, longest / 4), max(reply.high, longest))
    return budget.Work(Range.exactly(1), prompt, reply)
