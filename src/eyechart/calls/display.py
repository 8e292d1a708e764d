"""How a run looks in the terminal and the viewer, and what is said of it at its end."""

import os
import shlex
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import anyio
import click
from inspect_ai.hooks import Hooks, RunEnd, TaskEnd, hooks
from inspect_ai.log import EvalLog, EvalSampleSummary, read_eval_log_sample_summaries_async
from inspect_ai.viewer import ScoreColorScale, TaskSamplesColumn, TaskSamplesView, ViewerConfig

from eyechart.calls.faults import remedy
from eyechart.calls.health import endpoints
from eyechart.calls.replies import COMMON, common_causes
from eyechart.store.outcomes import (
    Outcome,
    is_complete,
    metrics_of,
    outcome_of,
    questions_asked,
    score_of,
)
from eyechart.store.record import RunRecord

_MOST_CAUSES = 10
_MOST_IDS = 8

Closing = Callable[[EvalLog, list[EvalSampleSummary]], str]
"""What a task says of its run at the end."""
Culprit = Literal["model", "grader", "scorer"]


def option_labels(options: Mapping[str, object]) -> list[str]:
    return [key if value is True else f"{key}={value}" for key, value in options.items() if value]


def without_markup(text: str) -> str:
    """Inspect's terminal reads square brackets in a user's names as markup."""
    kept = "".join(char for char in text if unicodedata.category(char) != "Cc")
    return kept.replace("[", "(").replace("]", ")")


def sample_list(scorer: str, keys: Sequence[str] = ()) -> ViewerConfig:
    """Question, reference, answer and verdict in colour. `keys` are those of a score's value."""
    columns = [TaskSamplesColumn(id=name) for name in ("sampleId", "input", "target", "answer")]
    # The status column puts a green tick on wrong answers too.
    hidden = [
        TaskSamplesColumn(id=name, visible=False) for name in ("sampleStatus", "tokens", "duration")
    ]
    scores = [TaskSamplesColumn.score(scorer, key) for key in keys or [scorer]]
    scale = ScoreColorScale(palette="good-high", min=0, max=1)
    return ViewerConfig(
        task_samples_view=TaskSamplesView(
            name="Questions",
            columns=[*columns, *scores, *hidden],
            score_color_scales=dict.fromkeys(keys or [scorer], scale),
        )
    )


def quoted_location(log: EvalLog) -> str:
    """Where `log` is, ready to paste into a shell."""
    return shlex.quote(log.location.removeprefix("file://").removeprefix(os.getcwd() + os.sep))


def title_note(log: EvalLog, samples: list[EvalSampleSummary]) -> str:
    """For a score that could be mistaken for the benchmark's own."""
    return f"NOTE: {log.eval.task_display_name}"


@dataclass
class Ending:
    """What the end of a run needs to know, and its log doesn't say."""

    closing: Closing | None = None
    culprit: Culprit = "model"
    """Whose fault it is if the run stops."""


endings: dict[str, Ending] = {}
"""Of the running tasks, by their `eval_id`."""


@cache
def register_notices() -> None:
    """At import, this would put Inspect's "hooks enabled" banner on every `inspect` command."""
    hooks("incomplete_notice", "Says how to complete an incomplete run.")(_Notices)


class _Notices(Hooks):
    """What Inspect's own summary of a run leaves out: above all, that it is incomplete."""

    def __init__(self) -> None:
        self._ended: list[EvalLog] = []

    async def on_task_end(self, data: TaskEnd) -> None:
        self._ended.append(data.log)  # After Ctrl-C, `RunEnd` has no logs.

    async def on_run_end(self, data: RunEnd) -> None:
        ended, self._ended = self._ended, []
        endpoints.clear()
        for log in ended:
            ending, record = endings.pop(log.eval.eval_id, Ending()), RunRecord.of(log)
            if record and not (record.season or record.suite):  # Those give their own account.
                with anyio.CancelScope(shield=True):  # Ctrl-C has cancelled everything else.
                    await _tell(log, record, ending)


async def _tell(log: EvalLog, record: RunRecord, ending: Ending) -> None:
    metrics, asked = metrics_of(log), questions_asked(log)
    is_incomplete = not is_complete(log) and log.eval.config.log_samples is not False
    samples = []
    if ending.closing or is_incomplete or metrics.get("no_answer", 0) >= COMMON * asked:
        samples = await read_eval_log_sample_summaries_async(log.location)
    departs = record.description and record.description.departure(record.scoring)
    closing = ending.closing or (title_note if departs or record.data.origin == "probes" else None)
    notices = [closing(log, samples)] if closing else []
    # Inspect's full-screen display reprints text with "WARNING" below the scores.
    if cut_off := int(metrics.get("cut_off", 0)):
        cut = f"{cut_off} replies hit the token limit (--max-tokens)"
        notices.append(f"WARNING: {cut} in the run of {log.eval.model}.")
    if fitted := int(metrics.get("fitted", 0)):
        share = f"in {fitted} of {asked} questions"
        notices.append(f"NOTE: {share}, an image was changed for {log.eval.model}.")
    notes = (getattr(score_of(log, sample), "metadata", None) or {} for sample in samples)
    for warning in common_causes(Counter(note.get("why") for note in notes), asked):
        notices.append(f"WARNING: {warning}")
    if is_incomplete:
        notices.append(_how_to_complete(log, record, samples, ending.culprit))
    for notice in notices:
        click.echo(notice, err=True)


def _how_to_complete(
    log: EvalLog, record: RunRecord, samples: list[EvalSampleSummary], culprit: Culprit
) -> str:
    if not samples and log.error and remedy(log.error.message):
        return f"WARNING: nothing was asked: {log.error.message}"
    scores = [(sample.id, score) for sample in samples if (score := score_of(log, sample))]
    missing = [(id, score) for id, score in scores if outcome_of(score) is Outcome.MISSING]
    causes: dict[str, list[str]] = defaultdict(list)
    for id, score in missing:
        causes[(score.metadata or {}).get("cause", "unknown")].append(str(id))
    asked, settled = questions_asked(log), len(scores) - len(missing)
    what = "words lack a call" if record.rules else "questions are missing"
    lines = [f"WARNING: this run is incomplete: {asked - settled} of {asked} {what}."]
    for cause, ids in sorted(causes.items(), key=lambda item: -len(item[1]))[:_MOST_CAUSES]:
        more = f" and {len(ids) - _MOST_IDS} more" if len(ids) > _MOST_IDS else ""
        said = cause.replace(f"{remedy(cause)} ", "")
        lines.append(f"  id {', '.join(ids[:_MOST_IDS])}{more}: {said}")
    if len(causes) > _MOST_CAUSES:
        lines.append(f"  {len(causes) - _MOST_CAUSES} more causes are in the log.")
    lead = "To make only the missing calls:"
    if remedies := dict.fromkeys(filter(None, map(remedy, causes))):
        lines.append(f"Asking again would not be enough. {' '.join(remedies)}")
        lead = "If you change the server, this then makes only the missing calls:"
    if culprit == "scorer":
        lead = "Fix the scorer. This then marks the stored replies, and asks only the rest:"
    lines += [lead, f"  eyechart complete {quoted_location(log)}"]
    if culprit == "grader" or any(score.reason == "grader_failed" for _, score in missing):
        lines.append("To have another judge mark all the answers, add --model-role grader=MODEL.")
    return "\n".join(lines)
