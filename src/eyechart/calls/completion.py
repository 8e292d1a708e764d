"""Finishing an incomplete run with only the calls that it lacks."""

import os
from collections.abc import Mapping, Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

import click
from inspect_ai.event import ModelEvent, ScoreEvent
from inspect_ai.log import EvalLog, EvalSample, resolve_sample_attachments
from inspect_ai.model import ModelConfig

from eyechart.calls.rebuilding import (
    as_logged,
    check_moved,
    check_unchanged,
    follow_endpoints,
    launch_folder,
    places,
    rebuilt,
)
from eyechart.calls.resume import History, gather, resuming, warn_of_lost_calls
from eyechart.calls.watch import SEASON_LOG, SUITE_LOG, Watch, has_same_rule
from eyechart.errors import EyechartError
from eyechart.inspect_internals import config_for_log, retry_keeping
from eyechart.redaction import fields_for_log, public, without_keys
from eyechart.store.imported import IMPORTED_LOG
from eyechart.store.logs import folder_of, read_header, read_whole, retries_of, sole_use
from eyechart.store.outcomes import is_complete, score_of
from eyechart.store.record import RunRecord
from eyechart.store.settings import judge_role, judge_settings, without_defaults


def complete(
    location: str,
    also_answers_from: Sequence[EvalLog] = (),
    task_args: dict[str, Any] | None = None,
    *,
    judge: ModelConfig | None = None,
    moved: Mapping[str, str] | None = None,
    **overrides: Any,
) -> EvalLog:
    """The log that completes the run at `location`, as far as it can be completed.

    Earlier logs are never changed. If one of the run's logs is complete, that is the result.

    Args:
        location: Any log of the run.
        also_answers_from: Headers of other runs whose answers may be reused.
        task_args: The run's `-T` arguments as seen from here, if not as the log has them.
        judge: Another judge. It marks all the answers, so that no score mixes two judges.
        moved: The new places of the run's files, by the name of their `-T` argument.
        overrides: Arguments for `eval_retry`, such as `max_connections`.
    """
    given, record = read_header(location if "://" in location else os.path.abspath(location))
    _check_request(location, given, record, judge, moved or {})
    with sole_use(folder_of(given), "`eyechart complete` of this run", f"{given.eval.task_id}."):
        headers = retries_of(given)
        judge = judge or judge_role(headers[0])

        def by_this_judge(log: EvalLog) -> bool:
            return log.eval.task_id == given.eval.task_id and _is_same(judge_role(log), judge)

        if done := next((h for h in headers if by_this_judge(h) and _is_done(h)), None):
            return done
        warn_of_lost_calls(headers[:1])
        newest = read_whole(headers[0])
        newest.location = headers[0].location
        latest = RunRecord.of(newest) or record
        newest.eval.task_args_passed = (task_args or newest.eval.task_args_passed) | places(moved)
        # The log's task file and `-T` paths are relative to where the run was launched.
        with chdir(Path.cwd() if task_args else launch_folder(newest, latest)):
            task = rebuilt(newest, record)
            now = RunRecord.from_metadata(task.metadata) or record
            marked_alike = {
                log.location
                for log in filter(by_this_judge, headers)
                if has_same_rule(RunRecord.of(log) or record, now)
            }
            history = History(trusts=lambda log: log.location in marked_alike)
            # A game keeps drawings and guesses, and plays every word again from them.
            keeps = task.early_stopping.keeps if isinstance(task.early_stopping, Watch) else None
            paid = gather(keeps() if keeps else history, [*headers[:0:-1], newest], whole=True)
            _check_scoring(given, record, judge, history)
            check_unchanged(given, record, history.digests, task)
            gather(history, also_answers_from, whole=True)

            begun = {"sends_top_k": record.sends_top_k}
            newest.eval.metadata = (newest.eval.metadata or {}) | (task.metadata or {})
            newest.eval.metadata |= now.model_copy(update=begun).as_metadata()
            follow_endpoints(newest, latest)
            if judge and not by_this_judge(newest):
                newest.eval.model_roles = (newest.eval.model_roles or {}) | {"grader": judge}
                click.echo(f"{judge.model} will mark all the answers, old and new.", err=True)
            settled = [_own_score_only(newest, sample) for sample in history.settled.values()]
            settled = list(map(_without_secrets, settled))
            with resuming(paid), as_logged(record):
                return retry_keeping(newest, settled, log_dir=folder_of(given), **overrides)


def _is_done(log: EvalLog) -> bool:
    return is_complete(log) and not log.invalidated


def _is_same(a: ModelConfig | None, b: ModelConfig | None) -> bool:
    return (a and (a.model, judge_settings(a))) == (b and (b.model, judge_settings(b)))


def _check_request(
    location: str,
    log: EvalLog,
    record: RunRecord,
    judge: ModelConfig | None,
    moved: Mapping[str, str],
) -> None:
    if record.season:
        raise EyechartError(f"{location}: {SEASON_LOG}")
    if record.suite:
        raise EyechartError(f"{location}: {SUITE_LOG}")
    if record.imported:
        raise EyechartError(f"{location}: {IMPORTED_LOG}")
    if log.eval.config.log_samples is False and not is_complete(log):
        raise EyechartError(
            f"{location}: this run had --no-log-samples, so it kept no answer, and completing it "
            "would ask every question. Start a new run without that flag."
        )
    if judge and not record.judge_prompt_sha256:
        raise EyechartError(f"{location}: this run is scored by rule, and has no judge to replace.")
    check_moved(log, moved)


def _own_score_only(log: EvalLog, sample: EvalSample) -> EvalSample:
    """Scores that `inspect score` appended would cover only some of the new log's questions."""
    if (score := score_of(log, sample)) and log.eval.scorers:
        sample.scores = {log.eval.scorers[0].name: score}
    return sample


def _without_secrets(sample: EvalSample) -> EvalSample:
    """An earlier release logged them with each call, and with a judge's verdict."""
    sample = resolve_sample_attachments(sample, "full")  # A long one is an attachment.
    for event in sample.events:
        if isinstance(event, ModelEvent):
            event.config, event.error = config_for_log(event.config), without_keys(event.error)
            if event.call:
                event.call.request = fields_for_log(event.call.request)
            if event.error:
                event.traceback = event.traceback_ansi = event.call = None
    scores = [event.score for event in sample.events if isinstance(event, ScoreEvent)]
    for score in (*scores, *(sample.scores or {}).values()):
        if score.metadata and "judge_settings" in score.metadata:
            score.metadata["judge_settings"] = public(score.metadata["judge_settings"])
    return sample


def _check_scoring(
    log: EvalLog, record: RunRecord, judge: ModelConfig | None, history: History
) -> None:
    """Refuse to add the run's own verdicts to ones that `inspect score` got elsewhere."""
    rescored = bool(log.eval.scorers and log.eval.scorers[0].name != record.scoring)
    for sample in history.settled.values():
        used = getattr(score_of(log, sample), "metadata", None) or {}
        if "judge" in used and judge:
            settings = without_defaults(used.get("judge_settings", judge_settings(judge)))
            rescored |= (used["judge"], settings) != (judge.model, judge_settings(judge))
            rescored |= used.get("judge_prompt_sha256") != record.judge_prompt_sha256
    if rescored:
        raise EyechartError(
            f"{log.location}: it was rescored by another judge or scorer than the run's own. "
            "Complete the original log, then score that again."
        )
