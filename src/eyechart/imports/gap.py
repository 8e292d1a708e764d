"""Our marks of saved replies, and the steps to them from another harness's score."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from statistics import fmean
from typing import NamedTuple

from inspect_ai.dataset import Sample
from inspect_ai.model import ModelName, ModelOutput, ModelUsage, StopReason
from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState

from eyechart.calls.replies import whole_characters, why_no_text
from eyechart.calls.resume import CALIBRATION
from eyechart.datasets.questions import Question
from eyechart.errors import EyechartError
from eyechart.hashes import sha256_of
from eyechart.imports.harnesses import LMMS_EVAL
from eyechart.imports.questions import has_other_key, is_the_answer
from eyechart.imports.saved import PLAIN, SavedReply, SavedRun
from eyechart.rules.boxes import POINTING, Box
from eyechart.rules.calibration import fit_replies
from eyechart.rules.coordinates import Calibration
from eyechart.scorers.marking import RECORDED
from eyechart.scorers.pointing import pointed_in
from eyechart.scorers.scores import INCOMPLETE, scorer_name
from eyechart.solvers.ask import MISSING, SPENT
from eyechart.stats import weighted
from eyechart.store.marks import Outcome, Scored, count, mark_of, outcome_of
from eyechart.store.record import IMPORTED_LOG
from eyechart.tasks.question_task import QuestionTask

ReplyKey = tuple[int | str, int]
"""A question's id, and an epoch."""
TheirMarks = dict[Hashable, float]
"""By `ReplyKey`. A row that has no question of its own has a number."""

CAUSES = {
    "rounding": "Its rounding",
    "unexplained": "What no mark in the file accounts for",
    "extra_rows": "Duplicate or unknown rows that it counted",
    "failed_calls": "Failed calls that it scored",
    "guessed": "Replies that it guessed at random",
    "other_key": "A different key",
    "misread": "Replies that it read otherwise",
    "other_verdict": "Open answers that it marked otherwise",
    "unread": "Replies that we can't read",
    "no_verdict": "Replies that we have no verdict on",
    "dropped_rows": "Rows that it dropped",
    "other_average": "A different average",
}
"""In the order of the steps. Each changes one thing, so they add up."""
_SHARE, _HEADLINE = "the share of questions", "the benchmark's own average"
# The column whose means a harness averages, where it departs from the share of questions.
_MEAN_OF = {(LMMS_EVAL, "mmstar"): "l2_category", (LMMS_EVAL, "blink"): "category"}
_NOTHING = 1e-9
_ABSENT = "the file has no row for this question"
_STOPS: dict[str, StopReason] = {
    **dict.fromkeys(("length", "max_tokens", "model_length", "max_output_tokens"), "max_tokens"),
    **dict.fromkeys(("content_filter", "safety", "refusal"), "content_filter"),
}


@dataclass
class MarkedReply:
    sample: Sample
    question: Question
    saved: SavedReply | None
    state: TaskState
    score: Score
    judge_usage: ModelUsage | None = None

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.score)

    @property
    def mark(self) -> float:
        return mark_of(self.score)

    @property
    def is_unread(self) -> bool:
        return self.outcome is Outcome.NO_ANSWER and not why_no_text(self.state.output)

    @cached_property
    def digest(self) -> str:
        """Of what a judge sees. That is not the images, which one copy of the data may lack."""
        own, output = self.question, self.state.output
        asked = [own.id, own.text, self.sample.target, own.judge_answer, own.rule]
        return sha256_of([asked, self.state.epoch, output.completion, output.stop_reason])[:24]


async def mark_replies(
    task: QuestionTask, replies: Mapping[ReplyKey, SavedReply | None], scorer: Scorer, model: str
) -> dict[ReplyKey, MarkedReply]:
    """The scorer is called directly, which is much quicker than an `eval`."""
    samples, states, marked = {sample.id: sample for sample in task.dataset}, {}, {}
    for (id, epoch), saved in replies.items():
        sample = samples[id]
        state = TaskState(ModelName(model), id, epoch, sample.input, [], Target(sample.target))
        state.metadata = sample.metadata or {}
        if not saved or saved.failure:
            state.store.set(MISSING, saved.failure if saved else _ABSENT)
        else:
            stop = _STOPS.get(saved.stop.lower(), "stop")
            state.output = ModelOutput.from_content(model, whole_characters(saved.reply), stop)
            if saved.output_tokens is not None:
                sent, got = saved.input_tokens, saved.output_tokens
                usage = ModelUsage(input_tokens=sent, output_tokens=got, total_tokens=sent + got)
                state.output.usage = usage
                state.store.set(SPENT, {"usage": usage.model_dump(exclude_none=True)})
            if saved.mark is not None:
                state.store.set(RECORDED, saved.mark)
        states[id, epoch] = state
    if task.pointing and scorer_name(scorer) == "point_match":
        calibration = _coordinates(task, list(states.values()))
        for state in states.values():
            state.store.set(CALIBRATION, list(calibration))
    for (id, epoch), state in states.items():
        score = await scorer(state, state.target)
        assert score is not None
        score.explanation = (score.explanation or "").replace(INCOMPLETE, IMPORTED_LOG)
        question, saved = task.questions.questions[id], replies[id, epoch]
        marked[id, epoch] = MarkedReply(samples[id], question, saved, state, score)
    return marked


def _coordinates(task: QuestionTask, states: Sequence[TaskState]) -> Calibration:
    """The model can't be asked, so they are those stated, or those that the replies clearly fit."""
    if task.options.coordinates:
        return Calibration(task.options.coordinates, "stated")
    replies = [(pointed_in(state), list(map(Box.of, state.target))) for state in states]
    if (found := fit_replies(replies)) and found.is_clear:
        return Calibration(str(found.convention), "replies")
    lacks_sizes = " The file has no image sizes, so only pixels were tried: add --dataset."
    raise EyechartError(
        "These replies fit no convention of coordinates clearly. Say which the model used, with "
        "-T coordinates=pixels, fraction, percent, thousandths or qwen, and add _yx if y comes "
        f"first.{lacks_sizes * any(each.size is None for each, _ in replies)}"
    )


class MarkDifference(NamedTuple):
    id: int | str
    saved: SavedReply | None
    ours: MarkedReply | None
    theirs: float | None


class GapStep(NamedTuple):
    cause: str
    change: float
    """As a fraction."""
    questions: Sequence[MarkDifference] = ()


class Explanation(NamedTuple):
    whose: str
    score: float
    average: str
    steps: list[GapStep]


@dataclass
class ScoreGap:
    run: SavedRun
    benchmark: str
    marked: Mapping[ReplyKey, MarkedReply]
    extra: Sequence[tuple[int | str, SavedReply]]
    """Rows that have no question of their own, each with its id."""

    @cached_property
    def score(self) -> float:
        return self._average({key: each.mark for key, each in self.marked.items()}, _HEADLINE)

    @cached_property
    def explanations(self) -> list[Explanation]:
        """From the file's own score, or else from the rule of the benchmark's authors."""
        run, given, found = self.run, self.run.total, []
        first = next(iter(self.marked.values())).question
        columns = ["category", *(name for name, value in first.details.items() if value != "")]
        total = given / 100 if given and given > 1 else given
        if theirs := self._recorded():
            usual = _HEADLINE if run.harness == PLAIN else _SHARE
            usual = _MEAN_OF.get((run.harness, self.benchmark), usual)
            whose = "the file" if run.harness == PLAIN else run.harness
            # Its total shows which average it took, and whether that is in percent.
            for average, scale in product((usual, _SHARE, _HEADLINE, *columns), (1, 100)):
                if given is not None and _rounds_to(self._average(theirs, average) * scale, given):
                    return [self._explain(whose, theirs, average, given / scale)]
            return [self._explain(whose, theirs, usual, total)]
        if total is not None:
            step = GapStep("unexplained", self.score - total)
            found.append(Explanation(run.harness, total, "its own total", [step]))
        if authors := self._authors:
            found.append(self._explain("the authors' rule", authors, _HEADLINE))
            for (harness, benchmark), column in _MEAN_OF.items():
                if benchmark == self.benchmark and column in columns:
                    whose = f"the authors' rule and {harness}'s average"
                    found.append(self._explain(whose, authors, column))
        return found

    @cached_property
    def _authors(self) -> TheirMarks:
        notes = {key: each.score.metadata or {} for key, each in self.marked.items() if each.saved}
        return {key: own["authors_score"] for key, own in notes.items() if "authors_score" in own}

    @property
    def authors_score(self) -> float | None:
        marks = dict.fromkeys(self.marked, 0.0) | self._authors
        return self._average(marks, _HEADLINE) if self._authors else None

    @property
    def calibration(self) -> Calibration | None:
        stored = next(iter(self.marked.values())).state.store.get(CALIBRATION)
        return Calibration(*stored) if stored else None

    @property
    def unread(self) -> GapStep:
        """All such replies, whatever the file says of them."""
        own = (each for each in self.marked.values() if each.is_unread)
        return GapStep("unread", 0, [MarkDifference(m.question.id, m.saved, m, None) for m in own])

    def _recorded(self) -> TheirMarks:
        saved = {key: each.saved for key, each in self.marked.items() if each.saved}
        marks: TheirMarks = {key: each.mark for key, each in saved.items() if each.mark is not None}
        # The answers that it read will do.
        if not marks and self.run.harness == PLAIN and not self.calibration:
            read = {key: each.read for key, each in saved.items() if each.read is not None}
            marks = {k: is_the_answer(text, self.marked[k].question) for k, text in read.items()}
        return marks | {n: s.mark for n, (_, s) in enumerate(self.extra) if s.mark is not None}

    def _average(self, marks: TheirMarks, average: str) -> float:
        """`average` is `_SHARE`, `_HEADLINE`, or a column over whose values it is the mean."""
        known = [(key, own) for key, own in self.marked.items() if key in marks]
        if average == _SHARE:
            return fmean(marks.values()) if marks else 0
        if average == _HEADLINE:
            scored = (Scored(*key, marks[key], own.question.weightings) for key, own in known)
            return weighted.mean(units) if (units := count(scored).units) else 0
        parts = defaultdict(list)
        for key, own in known:
            parts[str(own.state.metadata.get(average))].append(marks[key])
        return fmean(map(fmean, parts.values())) if parts else 0

    def _explain(
        self, whose: str, theirs: TheirMarks, average: str, total: float | None = None
    ) -> Explanation:
        by_cause: dict[str, dict[Hashable, MarkDifference]] = defaultdict(dict)
        for n, (id, saved) in enumerate(self.extra):
            if n in theirs:
                by_cause["extra_rows"][n] = MarkDifference(str(id), saved, None, theirs[n])
        for place, ours in self.marked.items():
            if cause := _cause(ours, mark := theirs.get(place)):
                by_cause[cause][place] = MarkDifference(place[0], ours.saved, ours, mark)
        marks, score, steps = dict(theirs), self._average(theirs, average), []
        start = before = score if total is None else total
        if not _rounds_to(score, start):
            steps.append(GapStep("unexplained", score - start))
            before = score
        elif abs(score - start) > _NOTHING:
            by_cause.setdefault("rounding", {})
        for cause in filter(by_cause.__contains__, CAUSES):
            changed = by_cause[cause]
            marks = {key: mark for key, mark in marks.items() if key not in changed}
            marks |= {key: each.ours.mark for key, each in changed.items() if each.ours}
            score = self._average(marks, average)
            steps.append(GapStep(cause, score - before, list(changed.values())))
            before = score
        if abs(self.score - score) > _NOTHING:
            steps.append(GapStep("other_average", self.score - score))
        name = average if average in (_SHARE, _HEADLINE) else f"the mean over {average}"
        return Explanation(whose, start, name, steps)


def _cause(ours: MarkedReply, theirs: float | None) -> str | None:
    """Failed calls and guesses are listed even where they happen to change nothing."""
    if theirs is None or not (saved := ours.saved):
        return "dropped_rows"
    if saved.failure or saved.guessed:
        return "failed_calls" if saved.failure else "guessed"
    if abs(theirs - ours.mark) <= _NOTHING:
        return None
    if any(theirs == round(ours.mark, places) for places in range(2, 9)):
        return "rounding"
    if has_other_key(saved, ours.question):
        return "other_key"
    if ours.outcome is Outcome.MISSING:
        return "no_verdict"
    if ours.is_unread:
        return "unread"
    return "misread" if ours.question.options or ours.question.rule in POINTING else "other_verdict"


def _rounds_to(score: float, total: float) -> bool:
    """To the last decimal place that `total` shows. A round number may have had four."""
    places = len(f"{total:.8f}".rstrip("0").partition(".")[2])
    return abs(score - total) <= 0.5 * 10 ** -max(places, 1 if total > 1 else 3) + _NOTHING
