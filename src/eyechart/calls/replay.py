"""Answers that were paid for in an earlier log, given again in place of a call."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from inspect_ai.event import Event, InfoEvent, ModelEvent
from inspect_ai.log import EvalLog, EvalSample, resolve_sample_attachments, transcript
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score
from inspect_ai.solver import TaskState

from eyechart.calls.replies import rejection
from eyechart.calls.resume import paid_for
from eyechart.store.outcomes import Outcome, outcome_of, score_of
from eyechart.store.settings import public

_SOURCE = "eyechart/replayed"
_TAKEN = "eyechart:replayed"

AnswerKey = tuple[int | str, int, str]
"""A sample's id and epoch, and the hash of its question."""


@dataclass
class History:
    """What earlier logs hold of a benchmark of questions."""

    settled: dict[tuple[int | str, int], EvalSample] = field(default_factory=dict)
    """Samples with a final outcome, by id and epoch."""
    answers: dict[AnswerKey, list[ModelOutput]] = field(default_factory=dict)
    """The model's outputs for the others."""
    trusts: Callable[[EvalLog], bool] = lambda log: True
    """Whether a log's verdicts stand. From the others, only answers are taken."""
    key_of: Callable[[EvalLog, EvalSample], AnswerKey | None] | None = None
    """Which of today's questions a sample answers, if its id doesn't say. None if none."""
    digests: dict[int | str, str] = field(default_factory=dict)
    """The hash of each question that has had a final outcome, by any judge."""
    reached: set[tuple[int | str, int]] = field(default_factory=set)
    verdicts: dict[AnswerKey, list[tuple[int | str, Score]]] = field(default_factory=dict)
    """Judges' verdicts on those answers, oldest first, each with the id that its sample had."""

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        if not (key := self.key_of(log, sample) if self.key_of else answer_key(sample)):
            return
        self.reached.add(key[:2])
        if final := outcome_of(score := score_of(log, sample)) is not Outcome.MISSING:
            self.digests[key[0]] = key[2]
            notes = score.metadata or {} if score else {}
            if score and "verdict_id" in notes and "letters" not in notes:
                self.verdicts.setdefault(key, []).append((sample.id, score))
        if final and self.trusts(log):
            self.settled[key[:2]] = sample
        elif key[:2] not in self.settled:
            self.answers[key] = max(outputs_in(sample), self.answers.get(key, []), key=len)


def is_resuming() -> bool:
    return paid_for(History) is not None


def failed_before(id: int | str, epoch: int) -> bool:
    """Whether an earlier attempt at this run reached the question, and left it missing."""
    return bool((history := paid_for(History)) and (id, epoch) in history.reached)


def known_verdict(
    state: TaskState, id_with: Callable[[int | str, object], str], settings: object
) -> Score | None:
    """`id_with` gives this verdict's id, for a sample's id and a judge's settings."""
    history = paid_for(History) or History()
    for id, score in reversed(history.verdicts.get(answer_key(state), [])):
        notes = score.metadata or {}
        then = notes["judge_settings"]  # An earlier release may have left a secret in.
        if public(then) == settings and id_with(id, then) == notes["verdict_id"]:
            return score
    return None


def answer_key(sample: EvalSample | TaskState) -> AnswerKey:
    id = sample.sample_id if isinstance(sample, TaskState) else sample.id
    return id, sample.epoch, sample.metadata.get("question_sha256", "")


def outputs_in(sample: EvalSample) -> list[ModelOutput]:
    """The model's finished outputs for `sample`, in order, including ones that it replayed."""
    return outputs_among(resolve_sample_attachments(sample, "core").events)


def outputs_among(events: Iterable[Event]) -> list[ModelOutput]:
    outputs = []
    for event in events:
        if isinstance(event, InfoEvent) and event.source == _SOURCE:
            outputs.append(ModelOutput.model_validate(event.data))
        elif isinstance(event, ModelEvent) and _is_an_answer(event):
            outputs.append(event.output)
    return outputs


def _is_an_answer(event: ModelEvent) -> bool:
    return event.role is None and not (event.pending or event.error or rejection(event.output))


def next_known_output(state: TaskState) -> ModelOutput | None:
    """This sample's next known output. It is logged as it is taken, so this log has it too."""
    if not (history := paid_for(History)):
        return None
    outputs, taken = history.answers.get(answer_key(state), []), state.store.get(_TAKEN, 0)
    if taken == len(outputs):
        return None
    state.store.set(_TAKEN, taken + 1)
    transcript().info(outputs[taken].model_dump(mode="json", exclude_none=True), source=_SOURCE)
    return outputs[taken]
