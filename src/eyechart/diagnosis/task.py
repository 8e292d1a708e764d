"""Making the tries that a diagnosis lacks. In its task, a sample is a question with its tries."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain
from typing import cast

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageUser, Content, ContentText, ModelName, ModelOutput
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import span

from eyechart.calls.budget import Budget
from eyechart.calls.jobs import Job
from eyechart.calls.models import connect
from eyechart.calls.previews import leave_previews
from eyechart.calls.replies import is_cut_off, reply_text
from eyechart.calls.resume import CALIBRATION, History, resuming
from eyechart.calls.watch import Watch
from eyechart.datasets.choices import Choices, rotated, rotated_letter
from eyechart.datasets.pictures import Pictures
from eyechart.datasets.series import FRAME_SIDE
from eyechart.diagnosis.design import NO_ANSWER_GIVEN, Case, Change, Examined, Step, Try
from eyechart.diagnosis.findings import CASE, LANDED, NAME, SPAN, TRIES
from eyechart.diagnosis.subject import MOST_IMAGES, BadBoxes, Subject, boxes_of, estimate, is_long
from eyechart.errors import EyechartError, brief
from eyechart.media.crop import enlarged_parts
from eyechart.media.images import BadImage, in_worker
from eyechart.scorers.judge import tried_judge
from eyechart.scorers.scores import in_table
from eyechart.solvers.ask import MISSING, TOKEN_LIMIT, ask
from eyechart.solvers.attachments import SENT_SIZE, attachments
from eyechart.solvers.prompts import interleave
from eyechart.store.logs import no_room
from eyechart.store.marks import Outcome, mark_of, outcome_of
from eyechart.store.prices import Price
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

_OPEN_QUESTIONS = 16
_ROOM_TO_DESCRIBE = 1024
_OUR_OWN = (Change.RESTATED, Change.DESCRIPTION)


class TryFailed(Exception):
    """A call failed. The try can be made again."""


class Examiner:
    """Makes the tries that `cases` lack, within the budget."""

    def __init__(
        self,
        subject: Subject,
        cases: Sequence[Examined],
        prices: Mapping[str, Price],
        max_cost: float | None,
    ) -> None:
        self._subject, self._cases, self._prices = subject, cases, subject.prices(prices)
        self.pending, try_costs = estimate(subject, cases, *self._prices)
        self.budget, self._under_way = Budget(max_cost, try_costs), Counter[Change]()
        self.faults: dict[int | str, tuple[Change, str]] = {}
        """By question: the try that failed, and why."""
        self.stopped = ""
        """Why it stopped early, if its model or its judge gave out."""
        self.is_over_budget = False

    def run(self, job: Job, on_question: Callable[[], None]) -> None:
        """Add to the `tries` of each case."""
        subject, cases, config = self._subject, self._cases, self._subject.model.config
        by_id = {each.case.id: each for each in cases}
        model, prompt = connect(subject.model), subject.task.judge_prompt
        if obstacle := no_room(job.folder):
            raise EyechartError(f"{obstacle}.")
        judge = tried_judge(subject.judge, prompt) if subject.judge and prompt else None

        @solver(name="examine")
        def examine() -> Solver:
            async def solve(state: TaskState, generate: Generate) -> TaskState:
                if await self._examine(by_id[state.sample_id], state, generate):
                    on_question()
                return state

            return solve

        samples = []
        for case in (each.case for each in cases):
            text, metadata = case.question or "(no text)", {CASE: case.model_dump(mode="json")}
            samples.append(Sample(text, target=case.answer, id=case.id, metadata=metadata))
        task = Task(
            name=NAME,
            dataset=samples,
            solver=examine(),
            scorer=cause(),
            cleanup=leave_previews,
            config=config,
            early_stopping=Watch([]),
        )
        replies = {e.case.replay_key(step): own for e in cases for step, own in e.unmarked.items()}
        # A question's tries come one after another, and it holds its pictures all the while.
        at_once = config.max_connections or min(model.api.max_connections(), _OPEN_QUESTIONS)
        with resuming(History(answers=replies)):
            log = job.run(task, model, judge, max_samples=at_once, log_model_api=False)
        self.stopped = brief(log.error.message) if log.error else ""

    async def _examine(self, examined: Examined, state: TaskState, generate: Generate) -> bool:
        """Whether it is finished."""
        asking, tries = _Asking(self._subject, examined, generate), examined.tries
        price, judge_price = self._prices
        while step := examined.next_step:
            if not await self.budget.allows(step.change, self._under_way) or self.is_over_budget:
                self.is_over_budget = True
                return False
            self._under_way[step.change] += 1
            start = len(transcript().events)
            try:
                async with span(str(step), type=SPAN):
                    tries[step] = await asking.make(step)
            except (TryFailed, BadImage) as failure:
                self.faults[examined.case.id] = step.change, str(failure)
                return False
            finally:
                calls = (event for event in transcript().events[start:] if event.event == "model")
                used = ((judge_price if call.role else price, call.output.usage) for call in calls)
                self.budget.spend(step.change, sum(p.of(usage) for p, usage in used if p and usage))
                self._under_way[step.change] -= 1
            state.store.set(TRIES, [each.model_dump(mode="json") for each in tries.values()])
            transcript().info(tries[step].model_dump(mode="json"), source=LANDED)
        if not examined.case.is_right:  # The viewer and the site show these pictures.
            step = Step(Change.ENLARGED if Step(Change.ENLARGED) in tries else Change.REPEAT)
            with suppress(TryFailed, BadImage):
                state.messages = (await asking.request(step)).messages
        return True


@scorer(metrics=[])
def cause() -> Scorer:
    """A question that is unfinished gets no score."""

    async def score(state: TaskState, target: Target) -> Score | None:
        case = Case.model_validate(state.metadata[CASE])
        tries = {each.step: each for each in map(Try.model_validate, state.store.get(TRIES, []))}
        if (examined := Examined(case, tries)).next_step:
            return None
        rows = [
            f"| {t.step} | {t.partial_mark or t.outcome or ''} | {in_table(t.reply[-80:])} |"
            for t in tries.values()
        ]
        right = "right, blind too" if examined.evidence.is_right_blind else "right"
        return Score(
            value=right if case.is_right else examined.evidence.cause.value,
            explanation="\n".join(["| Try | Mark | End of the reply |", "|---|---|---|", *rows]),
        )

    return score


class _Asking:
    """The tries on one question. Its pictures are read and cut once."""

    def __init__(self, subject: Subject, examined: Examined, generate: Generate) -> None:
        self._subject, self._examined, self._generate = subject, examined, generate
        self._task, self._case = subject.task, examined.case
        question = subject.question(examined.case.id)
        pictures = replace(question.pictures, read=cache(question.pictures.read))
        self._question = replace(question, pictures=pictures)

    async def make(self, step: Step) -> Try:
        """The run's own request with one thing changed, marked by the run's own scorer."""
        state, own = await self.request(step), self._subject.model.config.max_tokens
        # If a higher limit was not enough, the other changes are tried with it.
        limit = None if step.change is Change.SAME_LIMIT else self._case.higher_limit
        if not limit and step.change in _OUR_OWN and own and own < _ROOM_TO_DESCRIBE:
            limit = _ROOM_TO_DESCRIBE
        state.store.set(TOKEN_LIMIT, limit)
        generate = partial(self._generate, max_tokens=limit) if limit else self._generate
        # The zoom tool knows only the question's own images.
        has_parts = step.change in (Change.ENLARGED, Change.MORE_FRAMES) and self._task.options.zoom
        solve = ask() if step.change in _OUR_OWN or has_parts else self._task.solver
        if known := self._examined.outdated.get(step):
            state.output = ModelOutput.from_content(str(state.model), known.reply)
            state.output.choices[0].stop_reason = "max_tokens" if known.cut_off else "stop"
        else:
            state = await solve(state, cast(Generate, generate))
        if cause := state.store.get(MISSING):
            raise TryFailed(cause)
        made = Try(step=step, reply=reply_text(state.output), cut_off=is_cut_off(state.output))
        if step.change is Change.DESCRIPTION:
            return made
        score = await (self._task.scorer or [])[0](state, state.target)
        made.outcome, made.partial_mark = outcome_of(score), mark_of(score) % 1
        if not score or made.outcome is Outcome.MISSING:
            raise TryFailed(((score and score.metadata) or {}).get("cause", "it was not marked"))
        if (choices := self._question.options) and score.answer in list(choices.letters):
            made.letter, turns = score.answer or "", -(step.variant % self._case.rotations)
            made.option = rotated_letter(made.letter, len(choices.options), turns)
        return made

    async def request(self, step: Step) -> TaskState:
        case, question = self._case, self._question
        if (turns := step.variant % case.rotations) and (choices := question.options):
            moved = replace(choices, options=tuple(rotated(choices.options, turns)))
            answer = rotated_letter(question.answer, len(choices.options), turns)
            question = replace(question, choices=moved, text=moved.text(), answer=answer)
        if step.change is Change.MORE_FRAMES and (more := self._subject.more_frames(case.id)):
            question = replace(question, pictures=replace(question.pictures, sampling=more))
        questions = replace(self._task.questions, questions={case.id: question})
        [sample] = questions.dataset()
        model = ModelName(self._subject.model.model)
        state = TaskState(model, case.id, case.epoch, sample.input, [], Target(sample.target))
        state.metadata = (sample.metadata or {}) | {"question_sha256": case.replay_key(step)[2]}
        if pointed := self._subject.run.questions[case.id][0].pointed:
            state.store.set(CALIBRATION, list(pointed.calibration))
            state.store.set(SENT_SIZE, pointed.sent)
        if step.change in _OUR_OWN:
            state.messages = [ChatMessageUser(content=await self._our_own(step, state))]
            return state
        options, blind = self._task.options, step.change in (Change.BLIND, Change.DESCRIBED)
        if blind or step.change in (Change.ENLARGED, Change.MORE_FRAMES):
            options = replace(options, blind=blind, zoom=False, max_zooms=None)
        if step.change is Change.ENLARGED and is_long(question):
            options = replace(options, max_side=max(2 * (options.max_side or 0), FRAME_SIDE))
        write_request = request_solver(self._task.benchmark, questions, options)
        state = await write_request(state, self._generate)
        if cause := state.store.get(MISSING):
            raise TryFailed(cause)
        state.user_prompt.content = content = list(state.user_prompt.content_list)
        if step.change is Change.DESCRIBED:
            description = self._examined.tries[Step(Change.DESCRIPTION)].reply
            content.insert(0, ContentText(text=DESCRIBED.format(description=description)))
        if step.change is Change.ENLARGED and not is_long(question):
            parts, order = await in_worker(lambda: self._parts)
            cut = replace(self._question, pictures=Pictures(("",) * len(parts), lambda: parts))
            used = sum(len(part.image) for part in content if part.type == "image")
            content.append(ContentText(text=ENLARGED.format(order=order)))
            content += chain(
                *await attachments(state, cut, options.max_side, [1] * len(parts), used)
            )
        if courtesy := COURTESIES[step.variant // case.rotations % len(COURTESIES)]:
            content.append(ContentText(text=courtesy))
        return state

    async def _our_own(self, step: Step, state: TaskState) -> list[Content]:
        question = self._question
        if step.change is Change.RESTATED:
            text = RESTATE.format(question=self._case.question, reply=self._case.reply)
            return [ContentText(text=text)]
        listed = question.options if question.options and question.options.is_listed else None
        text = DESCRIBE.format(question=(listed or Choices.find(question.text)).stem)
        copies = [1] * len(question.pictures.identities)
        images = await attachments(state, question, self._task.options.max_side, copies)
        return interleave(text, images, unnamed_first=True)

    @cached_property
    def _parts(self) -> tuple[list[bytes], str]:
        """And words for their order. Of very many pictures, only the first get any."""
        pictures = self._question.pictures.load()
        room = max(MOST_IMAGES - len(pictures), 4)
        with suppress(BadBoxes):  # The user was told before the first call.
            if boxes := boxes_of(self._question):
                return enlarged_parts(pictures[0], boxes, room), ""
        each = room // len(pictures)
        tiles = [part for data in pictures[: room // 4] for part in enlarged_parts(data, [], each)]
        return tiles, "s, in their order" * (len(pictures) > 1) + ", row by row from the top left"
