"""How a run looks in the terminal and the viewer, and what is said of it at its end."""

import os
import shlex
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import click
from inspect_ai.log import EvalLog, EvalSampleSummary, read_eval_log_sample_summaries_async
from inspect_ai.viewer import ScoreColorScale, TaskSamplesColumn, TaskSamplesView, ViewerConfig

from eyechart.calls import health
from eyechart.calls.faults import remedy
from eyechart.calls.replies import ONLY_REASONING, REFUSED
from eyechart.store import marks
from eyechart.store.record import RunRecord

_MOST_CAUSES = 10
_MOST_IDS = 8
_COMMON = 0.1
"""The share of a run's questions from which a cause of no answer gets a warning."""
_LIKELY_CAUSES = {
    ONLY_REASONING: "The likely cause is the server's reasoning parser, which doesn't suit this "
    "model or its chat template (in vLLM and SGLang, --reasoning-parser).",
    REFUSED: "The likely cause is the provider's content filter.",
}

Closing = Callable[[EvalLog, list[EvalSampleSummary]], str]
"""What a task says of its run at the end."""


def without_markup(text: str) -> str:
    """Inspect's terminal reads square brackets in a user's names as markup."""
    kept = "".join(char for char in text if unicodedata.category(char) != "Cc")
    return kept.replace("[", "(").replace("]", ")")


def sample_list(scorer: str, keys: Sequence[str] = ()) -> ViewerConfig:
    """Question, reference, answer and verdict in colour. `keys` are those of a score's value."""
    columns = [TaskSamplesColumn(id=name) for name in ("sampleId", "input", "target", "answer")]
    columns += [TaskSamplesColumn.score(scorer, key) for key in keys or [scorer]]
    # The status column puts a green tick on wrong answers too.
    hidden = ("sampleStatus", "tokens", "duration")
    columns += [TaskSamplesColumn(id=name, visible=False) for name in hidden]
    scales = dict.fromkeys(keys or [scorer], ScoreColorScale(palette="good-high", min=0, max=1))
    view = TaskSamplesView(name="Questions", columns=columns, score_color_scales=scales)
    return ViewerConfig(task_samples_view=view)


def quoted_location(log: EvalLog) -> str:
    """Where `log` is, ready to paste into a shell."""
    return shlex.quote(log.location.removeprefix("file://").removeprefix(os.getcwd() + os.sep))


def title_note(log: EvalLog, samples: list[EvalSampleSummary]) -> str:
    """For a score that could be mistaken for the benchmark's own."""
    return f"NOTE: {log.eval.task_display_name}"


def ids_by_cause(causes: Iterable[tuple[object, str]]) -> Iterator[tuple[str, str]]:
    """Words such as "id 3, 7 and 12 more", with each cause for which questions were left."""
    alike = defaultdict(list)
    for id, cause in causes:
        alike[cause].append(str(id))
    for cause, ids in sorted(alike.items(), key=lambda item: -len(item[1])):
        more = f" and {len(ids) - _MOST_IDS} more" * (len(ids) > _MOST_IDS)
        yield f"id {', '.join(ids[:_MOST_IDS])}{more}", cause


async def print_notices(
    log: EvalLog, record: RunRecord, closing: Closing | None, culprit: health.Culprit
) -> None:
    """What Inspect's own summary of a run leaves out: above all, that it is incomplete."""
    metrics, asked = marks.metrics_of(log), marks.questions_asked(log)
    is_incomplete = not marks.is_complete(log) and log.eval.config.log_samples is not False
    samples = []
    if closing or is_incomplete or metrics.get("no_answer", 0) >= _COMMON * asked:
        samples = await read_eval_log_sample_summaries_async(log.location)
    departs = record.description and record.description.departure(record.scoring)
    closing = closing or (title_note if departs or record.data.origin == "probes" else None)
    notices = [closing(log, samples)] if closing else []
    # Inspect's full-screen display reprints text with "WARNING" below the scores.
    if cut_off := int(metrics.get("cut_off", 0)):
        cut = f"{cut_off} replies hit the token limit (--max-tokens)"
        notices.append(f"WARNING: {cut} in the run of {log.eval.model}.")
    if fitted := int(metrics.get("fitted", 0)):
        share = f"in {fitted} of {asked} questions"
        notices.append(f"NOTE: {share}, an image was changed for {log.eval.model}.")
    scores = filter(None, (marks.score_of(log, sample) for sample in samples))
    whys = Counter((score.metadata or {}).get("why") for score in scores)
    for why, advice in _LIKELY_CAUSES.items():
        if whys[why] and whys[why] >= _COMMON * asked:
            share = f"in {whys[why]} of {asked} questions"
            notices.append(f"WARNING: {share} {why}, which counts as no answer. {advice}")
    if is_incomplete:
        notices.append(_how_to_complete(log, record, samples, culprit))
    for notice in notices:
        click.echo(notice, err=True)


def _how_to_complete(
    log: EvalLog, record: RunRecord, samples: list[EvalSampleSummary], culprit: health.Culprit
) -> str:
    if not samples and log.error and remedy(log.error.message):
        return f"WARNING: nothing was asked: {log.error.message}"
    scores = [(sample.id, score) for sample in samples if (score := marks.score_of(log, sample))]
    missing = [(id, each) for id, each in scores if marks.outcome_of(each) is marks.Outcome.MISSING]
    asked, settled = marks.questions_asked(log), len(scores) - len(missing)
    what = "words lack a call" if record.rules else "questions are missing"
    lines = [f"WARNING: this run is incomplete: {asked - settled} of {asked} {what}."]
    causes = [(id, (score.metadata or {}).get("cause", "unknown")) for id, score in missing]
    alike = list(ids_by_cause(causes))
    for ids, cause in alike[:_MOST_CAUSES]:
        lines.append(f"  {ids}: {cause.replace(f'{remedy(cause)} ', '')}")
    if len(alike) > _MOST_CAUSES:
        lines.append(f"  {len(alike) - _MOST_CAUSES} more causes are in the log.")
    lead = "To make only the missing calls:"
    if remedies := dict.fromkeys(filter(None, (remedy(cause) for _, cause in alike))):
        lines.append(f"Asking again would not be enough. {' '.join(remedies)}")
        lead = "If you change the server, this then makes only the missing calls:"
    if culprit == "scorer":
        lead = "Fix the scorer. This then marks the stored replies, and asks only the rest:"
    lines += [lead, f"  eyechart complete {quoted_location(log)}"]
    if culprit == "grader" or any(score.reason == "grader_failed" for _, score in missing):
        lines.append("To have another judge mark all the answers, add --model-role grader=MODEL.")
    return "\n".join(lines)
