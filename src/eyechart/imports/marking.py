"""Marking saved replies with the benchmark's own scorer. It is much quicker than an `eval`."""

from dataclasses import dataclass
from functools import cached_property

from inspect_ai.dataset import Sample
from inspect_ai.model import ModelName, ModelOutput, ModelUsage, StopReason
from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState

from eyechart.calls.jobs import Verdicts
from eyechart.calls.replies import whole_characters
from eyechart.datasets.questions import Question
from eyechart.hashes import sha256_of
from eyechart.imports.questions import Joined, ReplyKey
from eyechart.imports.saved import SavedReply
from eyechart.scorers.recorded import RECORDED
from eyechart.scorers.scores import INCOMPLETE, missing
from eyechart.solvers.ask import MISSING, SPENT
from eyechart.store.imported import IMPORTED_LOG
from eyechart.store.outcomes import Outcome, mark_of, outcome_of

_ABSENT = "the file has no row for this question"
_CUT_OFF = {"length", "max_tokens", "model_length", "max_output_tokens"}
_REFUSED = {"content_filter", "safety", "refusal"}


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

    @cached_property
    def digest(self) -> str:
        """Of what a judge sees. That is not the images, which one copy of the data may lack."""
        own, output = self.question, self.state.output
        asked = [own.id, own.text, self.sample.target, own.judge_answer, own.rule]
        return sha256_of([asked, self.state.epoch, output.completion, output.stop_reason])[:24]

    def take_verdict(self, verdicts: Verdicts, is_unread: bool) -> None:
        """`is_unread` says that it went to the judge only because no rule could tell."""
        if self.digest not in verdicts.known:
            cause = verdicts.causes.get(self.digest, "the judge was not asked")
            self.score = missing(self.state, cause, "grader_failed")
            return
        score, self.judge_usage = verdicts.known[self.digest]
        notes = (score.metadata or {}) | self.state.store.get(SPENT, {}) | {"unread": True}
        if not is_unread:
            del notes["unread"]
        if "epoch" in notes:
            notes["epoch"] = self.state.epoch
        self.score = score.model_copy(update={"metadata": notes})


async def mark_replies(
    joined: Joined, scorer: Scorer, model: str, partial: bool
) -> dict[ReplyKey, MarkedReply]:
    """In the data's order. If `partial`, questions that have no row are left out."""
    task, present, marked = joined.task, {id for id, _ in joined.replies}, {}
    for epoch in joined.epochs:
        for sample in task.dataset:
            if sample.id is not None and (sample.id in present or not partial):
                saved = joined.replies.get(key := (sample.id, epoch))
                state = _state(sample, key, saved, model)
                score = await scorer(state, state.target)
                assert score is not None
                score.explanation = (score.explanation or "").replace(INCOMPLETE, IMPORTED_LOG)
                question = task.questions.questions[sample.id]
                marked[key] = MarkedReply(sample, question, saved, state, score)
    return marked


def _state(sample: Sample, key: ReplyKey, saved: SavedReply | None, model: str) -> TaskState:
    state = TaskState(ModelName(model), *key, sample.input, [], Target(sample.target))
    state.metadata = sample.metadata or {}
    if saved is None or saved.failure:
        state.store.set(MISSING, saved.failure if saved else _ABSENT)
        return state
    stop: StopReason = "max_tokens" if saved.stop.lower() in _CUT_OFF else "stop"
    stop = "content_filter" if saved.stop.lower() in _REFUSED else stop
    state.output = ModelOutput.from_content(model, whole_characters(saved.reply), stop)
    if saved.output_tokens is not None:
        state.output.usage = usage = ModelUsage(
            input_tokens=saved.input_tokens,
            output_tokens=saved.output_tokens,
            total_tokens=saved.input_tokens + saved.output_tokens,
        )
        state.store.set(SPENT, {"usage": usage.model_dump(exclude_none=True)})
    if saved.mark is not None:
        state.store.set(RECORDED, saved.mark)
    return state
