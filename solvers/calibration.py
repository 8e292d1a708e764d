"""Finding a model's coordinates before its first question, by having it point at plain marks."""

import io
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any

import anyio
from inspect_ai.log import transcript
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import span

from eyechart.calls.call import CallFailed, call
from eyechart.calls.health import running
from eyechart.calls.replies import is_cut_off, reply_with_calls
from eyechart.calls.resume import CALIBRATION, earlier_attempts
from eyechart.datasets.pictures import Pictures
from eyechart.datasets.questions import Question, QuestionSet
from eyechart.hashes import sha256_of
from eyechart.media.images import BadImage, from_base64, in_worker
from eyechart.media.overlay import close_up
from eyechart.rules.boxes import Box, Size
from eyechart.rules.calibration import Fit, Sighting, fit
from eyechart.rules.coordinates import Calibration
from eyechart.rules.points import read_location
from eyechart.solvers.ask import give_up
from eyechart.solvers.attachments import SENT_SIZE

CALIBRATION_SPENT = "eyechart:calibration_usage"
"""The store key with the tokens of the calibration, in the sample that made it."""
CLOSE_UP = "eyechart:close_up"
"""The store key with the part of the picture around a tiny target, and where that part is."""
ROUND, MOST_CALLS = 12, 24
_SIZES_TRIED, _MARK_SHARE = 6, 0.06
MARK = "the red square"
_ON_THE_FORM = re.compile(
    r"(?i)coordinat|pixel|normali[sz]|json|percent|\bformat\b|\bx\w{0,4}, ?y|\by\w{0,4}, ?x"
)

RequestMaker = Callable[[QuestionSet], Solver]


def form_of_answer(questions: Sequence[Question]) -> str:
    """What all of a user's questions say on how to answer. It is a part of the run's prompt."""
    sentences = re.split(r"(?<=[.?!])\s+|\n", questions[0].text)
    shared = [each for each in sentences if all(each in other.text for other in questions)]
    # Where the questions are all alike, the first sentence says what to find.
    return " ".join(filter(_ON_THE_FORM.search, shared[shared == sentences :]))


def sizes_to_try(sizes: Sequence[Size]) -> list[Size]:
    """The commonest, the largest by area and by side, and then each time the least like those."""
    counts = Counter(sizes)
    chosen = [counts.most_common(1)[0][0], max(counts, key=math.prod), max(counts, key=max)]

    def gap(size: Size) -> float:
        return min(math.hypot(math.log(size[0] / w), math.log(size[1] / h)) for w, h in chosen)

    while len(set(chosen)) < min(len(counts), _SIZES_TRIED):
        chosen.append(max(counts, key=gap))
    return list(dict.fromkeys(chosen))


def marks(sizes: Sequence[Size], text: str) -> Iterator[Question]:
    """Far from the diagonal, where the axes could be swapped unseen, and from one another."""
    grid = [(x / 100, y / 100) for x in range(12, 93, 16) for y in range(12, 93, 16)]
    places = [(x, y) for x, y in grid if x != y and x + y > 0.45]
    (rng := Random(0)).shuffle(places)
    for n, (x, y) in enumerate(places[:MOST_CALLS]):
        width, height = size = sizes[n % len(sizes)]
        half = max(round(_MARK_SHARE * min(size) / 2), 2)
        x = round((x + rng.uniform(-0.02, 0.02)) * width)
        y = round((y + rng.uniform(-0.02, 0.02)) * height)
        box = Box(max(x - half, 0), max(y - half, 0), min(x + half, width), min(y + half, height))
        pictures = Pictures((f"{size} {box}",), partial(_drawn, size, box))
        yield Question(n, text, str(box), pictures=pictures, target_frame=size)


def _drawn(size: Size, box: Box) -> list[bytes]:
    from PIL import Image, ImageDraw

    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).rectangle((*box[:2], box.right - 1, box.bottom - 1), (220, 30, 30))
    image.save(out := io.BytesIO(), "png", compress_level=1)
    return [out.getvalue()]


@dataclass
class Calibrator:
    """One run's. It keeps the replies that it has paid for, so a failed call loses no other."""

    sizes: Sequence[Size]
    text: str
    request: RequestMaker
    replies: dict[str, str] = field(default_factory=dict)
    usage: ModelUsage = field(default_factory=ModelUsage)
    lock: anyio.Lock = field(default_factory=anyio.Lock)
    found: Calibration | None = None

    async def measure(self, like: TaskState, most: int = MOST_CALLS) -> tuple[Fit | None, int]:
        """With the number of marks that it took. Raises `CallFailed`."""
        questions = list(marks(sizes_to_try(self.sizes), self.text))[:most]
        # One goes first, so that a model which can't be called fails as on any question.
        seen, failures = {0: await self._sighting(like, questions[0], True)}, list[CallFailed]()

        async def ask(n: int) -> None:
            try:
                seen[n] = await self._sighting(like, questions[n], False)
            except CallFailed as failure:  # Raised here, it would cancel calls that are paid for.
                failures.append(failure)

        for end in (ROUND, len(questions)):
            async with anyio.create_task_group() as group:
                for n in range(len(seen), end):
                    group.start_soon(ask, n)
            if failures:
                raise failures[0]
            if (found := fit([seen[n] for n in sorted(seen)])) and found.is_settled:
                break
        return found, len(seen)

    async def _sighting(self, like: TaskState, question: Question, is_first: bool) -> Sighting:
        state = TaskState(like.model, question.id, 1, "", [])
        unused: Any = None
        await self.request(QuestionSet("", "probes", "", {question.id: question}))(state, unused)
        key = sha256_of([question.pictures.identities, state.user_prompt.text])[:16]
        if key not in self.replies:
            try:
                output = await call(get_model(), list(state.messages))
            except CallFailed as failure:
                if is_first or not failure.fault.request_refused:
                    raise
                output = ModelOutput()
            self.usage += output.usage or ModelUsage()
            self.replies[key] = "" if is_cut_off(output) else reply_with_calls(output)
        transcript().info({"replies": {key: self.replies[key]}}, source=CALIBRATION)
        (x, y), (width, height) = Box.of(question.answer).centre, question.target_frame or (1, 1)
        said = read_location(self.replies[key], "box" in state.user_prompt.text.lower())
        return Sighting(said, tuple(state.store.get(SENT_SIZE)), (x / width, y / height))


def first_image(state: TaskState) -> str | None:
    parts = (part for message in state.messages for part in message.content_list)
    return next((part.image for part in parts if part.type == "image"), None)


def longest_side(questions: QuestionSet) -> int:
    return max(max(each.target_frame or [0]) for each in questions.questions.values())


@solver
def calibrate(
    questions: QuestionSet, request: RequestMaker, start: Calibration, subject: str | None
) -> Solver:
    """Give the sample its run's calibration, and then its request.

    With a `subject` to point at, the first sample to come measures it, and `start` is the fallback.
    """
    asked, write_request = list(questions.questions.values()), request(questions)
    sizes = [q.pictures.first.size if q.pictures.first else q.target_frame for q in asked]
    longest = longest_side(questions)

    async def calibration(state: TaskState) -> Calibration:
        new = Calibrator(list(filter(None, sizes)), subject or "", request)
        own: Calibrator = running().shared.setdefault(CALIBRATION, new)
        async with own.lock:
            if own is new:
                history = await earlier_attempts()
                own.replies, own.found = dict(history.calibration_replies), history.calibration
            if own.found and own.found.holds_for(longest):
                return own.found
            try:
                async with span(CALIBRATION, type=CALIBRATION):
                    found, tried = await own.measure(state)
            finally:
                state.store.set(CALIBRATION_SPENT, own.usage.model_dump(exclude_none=True))
                own.usage = ModelUsage()
            own.found = start._replace(tried=tried, longest=longest)
            if found and found.is_clear:
                name = str(found.convention)
                own.found = Calibration(name, "measured", found.agreeing, tried, longest)
            return own.found

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        try:
            found = await calibration(state) if subject else start
        except CallFailed as failure:
            return give_up(state, failure)
        state.store.set(CALIBRATION, list(found))
        state = await write_request(state, generate)
        sent, question = first_image(state), questions.questions[state.sample_id]
        if sent and running().logs_images and (size := question.target_frame):
            target = Box.of(question.answer).scaled(1 / size[0], 1 / size[1])
            with suppress(BadImage):
                part = await in_worker(close_up, from_base64(sent), target, size)
                state.store.set(CLOSE_UP, part)
        return state

    return solve
