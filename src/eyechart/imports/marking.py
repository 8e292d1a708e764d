"""Marking saved replies with the benchmark's own scorer. It is much quicker than an `eval`."""

from collections.abc import Mapping
from dataclasses import dataclass

import anyio
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelName, ModelOutput, ModelUsage, StopReason
from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState

from eyechart.calls.replies import whole_characters, why_no_text
from eyechart.datasets.questions import Question
from eyechart.imports.joining import Joined, Key
from eyechart.imports.questions import Asked
from eyechart.imports.saved import Saved
from eyechart.rules.rules import RULES
from eyechart.scorers.recorded import RECORDED
from eyechart.scorers.scores import INCOMPLETE
from eyechart.solvers.ask import MISSING, SPENT
from eyechart.store.imported import IMPORTED_LOG
from eyechart.store.outcomes import Outcome, outcome_of

ABSENT = "the file has no row for this question"


@dataclass
class Marked:
    sample: Sample
    question: Question
    saved: Saved | None
    state: TaskState
    score: Score
    judge_usage: ModelUsage | None = None

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.score)

    def has_rule_first(self, asked: Asked, is_fallback: bool) -> bool:
        by_kind = self.question.options or RULES[self.question.rule].comes_first
        return is_fallback or bool(asked.task.benchmark.marking.reads_letters and by_kind)

    def needs_judge(self, asked: Asked, is_fallback: bool) -> bool:
        """If the benchmark's judge marks it. `score` must still be the rule's."""
        is_told = self.outcome is not Outcome.NO_ANSWER and self.has_rule_first(asked, is_fallback)
        if self.outcome is Outcome.MISSING or is_told:
            return False
        return not why_no_text(self.state.output)


def mark_by_rule(asked: Asked, joined: Joined, model: str, partial: bool) -> dict[Key, Marked]:
    """In the data's order. If `partial`, questions that have no row are left out."""
    epochs = range(1, max(epoch for _, epoch in joined.replies) + 1)
    present = {id for id, _ in joined.replies}
    wanted = {
        (sample.id, epoch): sample
        for epoch in epochs
        for sample in asked.task.dataset
        if sample.id is not None and (sample.id in present or not partial)
    }
    states = {key: _state(s, key, joined.replies.get(key), model) for key, s in wanted.items()}
    assert asked.task.scorer is not None
    scores = score_all(asked.task.scorer[0], states)
    return {
        key: Marked(
            sample, asked.questions[key[0]], joined.replies.get(key), states[key], scores[key]
        )
        for key, sample in wanted.items()
    }


def score_all(scorer: Scorer, states: Mapping[Key, TaskState]) -> dict[Key, Score]:
    async def score() -> dict[Key, Score]:
        scores = {}
        for key, state in states.items():
            found = await scorer(state, state.target)
            assert found is not None
            found.explanation = (found.explanation or "").replace(INCOMPLETE, IMPORTED_LOG)
            scores[key] = found
        return scores

    return anyio.run(score)


def _state(sample: Sample, key: Key, saved: Saved | None, model: str) -> TaskState:
    state = TaskState(ModelName(model), *key, sample.input, [], Target(sample.target))
    state.metadata = sample.metadata or {}
    if saved is None or saved.failure:
        state.store.set(MISSING, saved.failure if saved else ABSENT)
        return state
    stop: StopReason = "max_tokens" if saved.is_cut_off else "stop"
    stop = "content_filter" if saved.is_refused else stop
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
