"""One try: the run's own request with one thing changed, marked by the run's own scorer."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import cast

from inspect_ai.model import (
    ChatMessageUser,
    Content,
    ContentImage,
    ContentText,
    ModelName,
    ModelOutput,
)
from inspect_ai.scorer import Target
from inspect_ai.solver import Generate, Solver, TaskState

from eyechart.calls.replies import is_cut_off, reply_text
from eyechart.datasets.choices import Choices, rotated, rotated_letter
from eyechart.datasets.pictures import Pictures
from eyechart.datasets.questions import BOXES, Question, QuestionSet
from eyechart.diagnosis.design import NO_ANSWER_GIVEN, Change, Examined, Step, Try
from eyechart.diagnosis.subject import Subject
from eyechart.files.columns import loose
from eyechart.media.crop import Region, enlarged_parts
from eyechart.media.images import BadImage, image_info
from eyechart.media.prepare import in_worker
from eyechart.solvers.ask import MISSING, TOKEN_LIMIT, ask
from eyechart.solvers.pictures import attachments
from eyechart.solvers.prompts import interleave
from eyechart.store.outcomes import Outcome, mark_of, outcome_of
from eyechart.tasks.question_task import request_solver

RESTATE = (
    "Here are a question and a reply to it.\n\n<question>\n{question}\n</question>\n\n"
    "<reply>\n{reply}\n</reply>\n\nWhich answer does the reply give? Write only that answer, or "
    "its letter if there are options. Don't work out the answer yourself. If the reply gives "
    f"none, write {NO_ANSWER_GIVEN}."
)
DESCRIBE = (
    "Someone who can't see the picture will be asked this:\n{question}\n\nDon't answer it. "
    "Describe the picture for them, with every detail that they will need, in at most 150 words."
)
DESCRIBED = "You can't see the picture. This is a description of it:\n\n{description}\n\n"
ENLARGED = "\nThe next images are enlarged parts of the same picture{order}."
COURTESIES = ("", "\nThank you.", "\nMany thanks.", "\nThanks for your help.")
"""Changes that should not matter. They show what luck does to a model that never varies."""

MOST_IMAGES = 20
_DESCRIPTION_TOKENS = 1024
_WITHOUT_PICTURES = (Change.BLIND, Change.DESCRIBED)
_OUR_OWN = (Change.RESTATED, Change.DESCRIPTION)


class TryFailed(Exception):
    """A call failed, or an image is gone. The try can be made again."""


class BadBoxes(ValueError):
    pass


class Asking:
    """The tries on one question. Its pictures are read and cut once."""

    def __init__(self, subject: Subject, examined: Examined, generate: Generate) -> None:
        self._subject, self._examined, self._generate = subject, examined, generate
        self._case, question = examined.case, subject.question(examined.case.id)
        pictures = replace(question.pictures, load=cache(question.pictures.load))
        self._question = replace(question, pictures=pictures)
        self._parts: tuple[list[bytes], bool] | None = None

    async def make(self, step: Step) -> Try:
        state = await self.request(step)
        state.store.set(TOKEN_LIMIT, limit := self._token_limit(step))
        generate = partial(self._generate, max_tokens=limit) if limit else self._generate
        if known := self._examined.outdated.get(step):
            state.output = ModelOutput.from_content(str(state.model), known.reply)
            state.output.choices[0].stop_reason = "max_tokens" if known.cut_off else "stop"
        else:
            state = await self._solver(step)(state, cast(Generate, generate))
        if cause := state.store.get(MISSING):
            raise TryFailed(cause)
        made = Try(step=step, reply=reply_text(state.output), cut_off=is_cut_off(state.output))
        if step.change is Change.DESCRIPTION:
            return made
        score = await (self._subject.task.scorer or [])[0](state, state.target)
        made.outcome, made.partial_mark = outcome_of(score), mark_of(score) % 1
        if not score or made.outcome is Outcome.MISSING:
            raise TryFailed(((score and score.metadata) or {}).get("cause", "it was not marked"))
        if (choices := self._question.options) and score.answer in list(choices.letters):
            made.letter, turns = score.answer or "", -self._rotation(step)
            made.option = rotated_letter(made.letter, len(choices.options), turns)
        return made

    async def request(self, step: Step) -> TaskState:
        task, case = self._subject.task, self._case
        question = _rotated(self._question, self._rotation(step))
        questions = replace(task.questions, questions={case.id: question})
        [sample] = questions.dataset()
        model = ModelName(self._subject.model.model)
        state = TaskState(model, case.id, case.epoch, sample.input, [], Target(sample.target))
        state.metadata = (sample.metadata or {}) | {"question_sha256": case.replay_key(step)[2]}
        try:
            if step.change in _OUR_OWN:
                state.messages = [ChatMessageUser(content=await self._our_own(step, state))]
                return state
            return await self._changed(step, state, questions)
        except BadImage as fault:
            raise TryFailed(str(fault)) from None

    async def _our_own(self, step: Step, state: TaskState) -> list[Content]:
        question = self._question
        if step.change is Change.RESTATED:
            text = RESTATE.format(question=self._case.question, reply=self._case.reply)
            return [ContentText(text=text)]
        listed = question.options if question.options and question.options.is_listed else None
        text = DESCRIBE.format(question=(listed or Choices.find(question.text)).stem)
        copies = [1] * len(question.pictures.identities)
        images = await attachments(state, question, self._subject.task.options.max_side, copies)
        return interleave(text, images, unnamed_first=True)

    async def _changed(self, step: Step, state: TaskState, questions: QuestionSet) -> TaskState:
        task, options = self._subject.task, self._subject.task.options
        if step.change in (*_WITHOUT_PICTURES, Change.ENLARGED):
            blind = step.change in _WITHOUT_PICTURES
            options = replace(options, blind=blind, zoom=False, max_zooms=None)
        state = await request_solver(task.benchmark, questions, options)(state, self._generate)
        if cause := state.store.get(MISSING):
            raise TryFailed(cause)
        content = list(state.user_prompt.content_list)
        if step.change is Change.DESCRIBED:
            description = self._examined.tries[Step(Change.DESCRIPTION)].reply
            content.insert(0, ContentText(text=DESCRIBED.format(description=description)))
        if step.change is Change.ENLARGED:
            content += await self._enlarged(state, content)
        if courtesy := COURTESIES[step.variant // self._case.rotations % len(COURTESIES)]:
            content.append(ContentText(text=courtesy))
        state.user_prompt.content = content
        return state

    async def _enlarged(self, state: TaskState, beside: list[Content]) -> list[Content]:
        parts, are_tiles = self._parts = self._parts or await in_worker(_parts_of, self._question)
        used = sum(len(part.image) for part in beside if isinstance(part, ContentImage))
        cut = replace(self._question, pictures=Pictures(("",) * len(parts), lambda: parts))
        max_side = self._subject.task.options.max_side
        images = await attachments(state, cut, max_side, [1] * len(parts), used)
        order = "s, in their order" * (len(self._question.pictures.identities) > 1 and are_tiles)
        order += ", row by row from the top left" * are_tiles
        return [ContentText(text=ENLARGED.format(order=order)), *images]

    def _rotation(self, step: Step) -> int:
        return step.variant % self._case.rotations

    def _solver(self, step: Step) -> Solver:
        task = self._subject.task
        # The zoom tool knows only the question's own images.
        is_plain = step.change in _OUR_OWN or (step.change is Change.ENLARGED and task.options.zoom)
        return ask() if is_plain else task.solver

    def _token_limit(self, step: Step) -> int | None:
        """If a higher limit was not enough, the other changes are tried with it."""
        if step.change is Change.SAME_LIMIT:
            return None
        own = self._subject.model.config.max_tokens
        is_short = step.change in _OUR_OWN and own and own < _DESCRIPTION_TOKENS
        return self._case.higher_limit or (_DESCRIPTION_TOKENS if is_short else None)


def _rotated(question: Question, rotation: int) -> Question:
    if not (rotation and (choices := question.options)):
        return question
    moved = replace(choices, options=tuple(rotated(choices.options, rotation)))
    answer = rotated_letter(question.answer, len(choices.options), rotation)
    return replace(question, choices=moved, text=moved.text(), answer=answer)


def _parts_of(question: Question) -> tuple[list[bytes], bool]:
    """And whether they are tiles. Of very many pictures, only the first get any."""
    pictures = question.pictures.load()
    room = max(MOST_IMAGES - len(pictures), 4)
    with suppress(BadBoxes):  # The user was told before the first call.
        if boxes := boxes_of(question):
            return enlarged_parts(pictures[0], boxes, room), False
    each = room // len(pictures)
    return [part for data in pictures[: room // 4] for part in enlarged_parts(data, [], each)], True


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
