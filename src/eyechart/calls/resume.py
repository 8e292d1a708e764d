"""The one way to resume: gather what earlier logs have paid for, and run again with it at hand.

A completed run, a season, an audit and the authors' script differ only in what they keep.
"""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

import anyio
import click
from inspect_ai.event import Event, InfoEvent, ModelEvent
from inspect_ai.log import EvalLog, EvalSample, resolve_sample_attachments, transcript
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score
from inspect_ai.solver import TaskState

from eyechart.calls.health import running
from eyechart.calls.replies import fault_in_output
from eyechart.inspect_internals import has_buffer, running_log
from eyechart.options import setting
from eyechart.redaction import public
from eyechart.rules.coordinates import Calibration, Pointed
from eyechart.store.logs import Guard, Skipped, logs_in, read_whole, refusing, stored_samples
from eyechart.store.marks import POINTED, Outcome, outcome_of, score_of

_SOURCE = "eyechart/replayed"
_TAKEN = "eyechart:replayed"
CALIBRATION = "eyechart:calibration"
"""The store key of a run's `Calibration`, and the name of the span and events that measured it."""

AnswerKey = tuple[int | str, int, str]
"""A sample's id and epoch, and the hash of its question."""


class Paid(Protocol):
    """Results that must not be bought again."""

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        """Keep what `sample` has. Samples come from the oldest log first."""


P = TypeVar("P", bound=Paid)
_paid: ContextVar[Paid | None] = ContextVar("eyechart_paid", default=None)
resuming, resume_task = partial(setting, _paid), _paid.set
"""Runs started inside the first, or the task that calls the second, replay what is paid for."""


def gather(
    paid: P,
    logs: Sequence[EvalLog],
    *,
    whole: bool = False,
    keep_recovered: bool = False,
    guard: Guard = refusing,
) -> P:
    """Give `paid` every sample of `logs`, which are oldest first, and of their buffers if killed.

    With `whole`, scored samples are read with their transcripts too. With `keep_recovered`, what a
    buffer holds is saved as a log instead, since Inspect deletes old buffers.
    """
    for log in without_recovered(logs):
        with guard(log.location):
            if whole:
                samples = iter(log.samples or read_whole(log).samples or [])
            else:
                samples = stored_samples(log, _recovered(log) if keep_recovered else None)
            for sample in samples:
                if not sample.invalidation:
                    paid.take(log, sample)
    return paid


def warn_of_lost_calls(latest: Sequence[EvalLog]) -> None:
    """Call this before paying, with the logs of the latest attempt. It made up for earlier ones."""
    for log in without_recovered(latest):
        if log.status == "started" and not has_buffer(log.location):
            click.echo(
                f"WARNING: {log.location.removeprefix('file://')} was killed, and this machine "
                "lacks Inspect's buffer of its last calls, so those will be paid for again. The "
                "buffer stays for three days on the machine that made the run, and is found by the "
                "log's name. To use it, press Ctrl-C and resume there.",
                err=True,
            )


def paid_for(kind: type[P]) -> P | None:
    """What the run is resuming from, if anything."""
    return paid if isinstance(paid := _paid.get(), kind) else None


def _recovered(log: EvalLog) -> str:
    return log.location.removesuffix(".eval") + "-recovered.eval"


def without_recovered(logs: Sequence[EvalLog]) -> list[EvalLog]:
    """A recovered copy has all that its killed original has."""
    names = {Path(log.location).name for log in logs}
    return [log for log in logs if Path(_recovered(log)).name not in names]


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
    calibration: Calibration | None = None
    calibration_replies: dict[str, str] = field(default_factory=dict)

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        if "target_frame" in sample.metadata:
            self._take_calibration(log, sample)
        if not (key := self.key_of(log, sample) if self.key_of else answer_key(sample)):
            return
        self.reached.add(key[:2])
        if (score := score_of(log, sample)) and outcome_of(score) is not Outcome.MISSING:
            self.digests[key[0]] = key[2]
            if "verdict_id" in (notes := score.metadata or {}) and "letters" not in notes:
                self.verdicts.setdefault(key, []).append((sample.id, score))
            if self.trusts(log):
                self.settled[key[:2]] = sample
        if key[:2] not in self.settled:
            self.answers[key] = max(_outputs_in(sample), self.answers.get(key, []), key=len)

    def _take_calibration(self, log: EvalLog, sample: EvalSample) -> None:
        """A mark's comes before the store's, since `inspect score` may have stated another."""
        pointed = (((score := score_of(log, sample)) and score.metadata) or {}).get(POINTED)
        if stored := Pointed.of(pointed).calibration if pointed else sample.store.get(CALIBRATION):
            self.calibration = Calibration(*stored)
        has_any = any(e.event == "info" and e.source == CALIBRATION for e in sample.events)
        for event in resolve_sample_attachments(sample, "core").events if has_any else ():
            if event.event == "info" and event.source == CALIBRATION:
                self.calibration_replies |= cast(Any, event.data)["replies"]


async def earlier_attempts() -> History:
    """Of the running task. Inspect's own retries tell a task nothing, so their logs are found."""
    if history := paid_for(History):
        return history
    if not ((own := running_log()) and (task_id := running().task_id)):
        return History()
    folder, _, name = own.replace("\\", "/").rpartition("/")

    def read() -> History:
        guard = Skipped().reading
        return gather(History(), logs_in(folder, task_id, guard, [name]), whole=True, guard=guard)

    return await anyio.to_thread.run_sync(read)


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
        then = notes.get("judge_settings", {})  # An earlier release may have left a secret in.
        if public(then) == settings and id_with(id, then) == notes["verdict_id"]:
            return score
    return None


def answer_key(sample: EvalSample | TaskState) -> AnswerKey:
    id = sample.sample_id if isinstance(sample, TaskState) else sample.id
    return id, sample.epoch, sample.metadata.get("question_sha256", "")


def _outputs_in(sample: EvalSample) -> list[ModelOutput]:
    return outputs_among(resolve_sample_attachments(sample, "core").events)


def outputs_among(events: Iterable[Event]) -> list[ModelOutput]:
    """The model's finished outputs, in order, including ones that were replayed."""
    outputs, aside = [], set[str | None]()
    for event in events:
        if event.event == "span_begin" and event.type == CALIBRATION:
            aside.add(event.id)
        if isinstance(event, InfoEvent) and event.source == _SOURCE:
            outputs.append(ModelOutput.model_validate(event.data))
        elif isinstance(event, ModelEvent) and event.role is None and event.span_id not in aside:
            has_failed = event.pending or event.error or fault_in_output(event.output)
            outputs += [] if has_failed else [event.output]
    return outputs


def next_known_output(state: TaskState) -> ModelOutput | None:
    """This sample's next known output. It is logged as it is taken, so this log has it too."""
    if not (history := paid_for(History)):
        return None
    outputs, taken = history.answers.get(answer_key(state), []), state.store.get(_TAKEN, 0)
    settled = history.settled.get((state.sample_id, state.epoch))
    if settled and answer_key(settled) == answer_key(state):  # Inspect should have kept it.
        outputs = max(outputs, _outputs_in(settled), key=len)
    if taken == len(outputs):
        return None
    state.store.set(_TAKEN, taken + 1)
    transcript().info(outputs[taken].model_dump(mode="json", exclude_none=True), source=_SOURCE)
    return outputs[taken]
