"""What Inspect's own summary of a run leaves out: above all, that it is incomplete.

The hook is registered when one of our tasks is built. Registered by the entry point, it would put
Inspect's "hooks enabled" banner on every `inspect` command.
"""

from collections import Counter, defaultdict
from contextlib import ExitStack

import anyio
import click
from inspect_ai.hooks import Hooks, RunEnd, TaskEnd, hooks
from inspect_ai.log import EvalLog, EvalSampleSummary, read_eval_log_sample_summaries_async

from eyechart.calls.display import Closing, shown_location, title_note
from eyechart.calls.faults import remedy
from eyechart.calls.replies import COMMON, common_causes
from eyechart.calls.sending import servers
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


_running: dict[str, tuple[Closing | None, ExitStack]] = {}


def at_end(eval_id: str, closing: Closing | None) -> ExitStack:
    """A stack that is closed when the task ends, however it does."""
    return _running.setdefault(eval_id, (closing, ExitStack()))[1]


@hooks(name="incomplete_notice", description="Says how to complete an incomplete run.")
class IncompleteNotice(Hooks):
    def __init__(self) -> None:
        self._ended: list[tuple[EvalLog, Closing | None]] = []

    async def on_task_end(self, data: TaskEnd) -> None:
        closing, undo = _running.pop(data.log.eval.eval_id, (None, ExitStack()))
        undo.close()
        self._ended.append((data.log, closing))  # After Ctrl-C, `RunEnd` has no logs.

    async def on_run_end(self, data: RunEnd) -> None:
        ended, self._ended = self._ended, []
        servers.clear()
        for log, closing in ended:
            if not (record := RunRecord.of(log)) or record.season or record.suite:
                continue  # Each of these gives its own account.
            if closing:
                click.echo(closing(log, await _summaries(log)), err=True)
            elif record.data.origin == "probes" or (
                record.description and record.description.departure(record.scoring)
            ):
                click.echo(title_note(log, []), err=True)
            # Inspect's full-screen display reprints text with "WARNING" below the scores.
            if cut_off := int(metrics_of(log).get("cut_off", 0)):
                cut = f"{cut_off} replies hit the token limit (--max-tokens) in the run of"
                click.echo(f"WARNING: {cut} {log.eval.model}.", err=True)
            if fitted := int(metrics_of(log).get("fitted", 0)):
                share = f"in {fitted} of {questions_asked(log)} questions"
                click.echo(f"NOTE: {share}, an image was changed for {log.eval.model}.", err=True)
            if metrics_of(log).get("no_answer", 0) >= COMMON * questions_asked(log):
                for warning in no_answer_warnings(log, await _summaries(log)):
                    click.echo(f"WARNING: {warning}", err=True)
            if not is_complete(log) and log.eval.config.log_samples is not False:
                click.echo(incomplete_notice(log, await _summaries(log)), err=True)


async def _summaries(log: EvalLog) -> list[EvalSampleSummary]:
    with anyio.CancelScope(shield=True):  # Ctrl-C has cancelled everything else.
        return await read_eval_log_sample_summaries_async(log.location)
    return []


def no_answer_warnings(log: EvalLog, samples: list[EvalSampleSummary]) -> list[str]:
    notes = (getattr(score_of(log, sample), "metadata", None) or {} for sample in samples)
    return common_causes(Counter(note.get("why") for note in notes), questions_asked(log))


def incomplete_notice(log: EvalLog, samples: list[EvalSampleSummary]) -> str:
    asked, settled = questions_asked(log), 0
    causes: dict[str, list[str]] = defaultdict(list)
    for sample in samples:
        score = score_of(log, sample)
        if outcome_of(score) is not Outcome.MISSING:
            settled += 1
        elif score:
            causes[(score.metadata or {}).get("cause", "unknown")].append(str(sample.id))
    is_game = getattr(RunRecord.of(log), "rules", None)
    what = "words lack a call" if is_game else "questions are missing"
    lines = [f"WARNING: this run is incomplete: {asked - settled} of {asked} {what}."]
    remedies = dict.fromkeys(filter(None, map(remedy, causes)))
    for cause, ids in sorted(causes.items(), key=lambda item: -len(item[1]))[:_MOST_CAUSES]:
        more = f" and {len(ids) - _MOST_IDS} more" if len(ids) > _MOST_IDS else ""
        said = cause.replace(f"{remedy(cause)} ", "")
        lines.append(f"  id {', '.join(ids[:_MOST_IDS])}{more}: {said}")
    if len(causes) > _MOST_CAUSES:
        lines.append(f"  {len(causes) - _MOST_CAUSES} more causes are in the log.")
    if not samples and log.error and remedy(log.error.message):
        return f"WARNING: nothing was asked: {log.error.message}"
    lead = "To make only the missing calls:"
    if remedies:
        lines.append(f"Asking again would not be enough. {' '.join(remedies)}")
        lead = "If you change the server, this then makes only the missing calls:"
    lines += [lead, f"  eyechart complete {shown_location(log)}"]
    if "the judge " in " ".join([*causes, log.error.message if log.error else ""]):
        lines.append("To have another judge mark all the answers, add --model-role grader=MODEL.")
    return "\n".join(lines)
