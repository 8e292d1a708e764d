"""Building a run's task again from its log, and finishing it with only the calls that it lacks."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, chdir
from pathlib import Path
from typing import Any

import click
from inspect_ai import Task
from inspect_ai.event import ModelEvent, ScoreEvent
from inspect_ai.log import EvalLog, EvalSample, resolve_sample_attachments
from inspect_ai.model import ModelConfig

from eyechart.calls.models import address_variable
from eyechart.calls.resume import History, gather, resuming, warn_of_lost_calls
from eyechart.calls.watch import Watch
from eyechart.errors import EyechartError
from eyechart.hashes import sha256_of
from eyechart.inspect_internals import config_for_log, load_task, read_summaries, retry_keeping
from eyechart.options import BuildContext, as_text, building, nearest
from eyechart.redaction import fields_for_log, public, without_keys
from eyechart.store.logs import folder_of, logs_in, read_header, read_whole, sole_use
from eyechart.store.marks import is_complete, mark_of, score_of
from eyechart.store.record import IMPORTED_LOG, SEASON_LOG, SUITE_LOG, RunRecord
from eyechart.store.settings import judge_role, judge_settings, without_defaults

_PATH_OPTIONS = {"dataset", "judge_prompt", "prompt_file", "disclaimer"}
_PATH_OPTIONS |= {"words", "anchors", "drawings"}
# Their values that name no file.
_BUILT_IN = ("probes", "zh", "en", "samples")
_NO_SAMPLES = (
    "this run had --no-log-samples, so it kept no answer, and completing it would ask every "
    "question. Start a new run without that flag."
)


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

    Earlier logs are never changed. If one of the run's logs is complete, that is the result,
    unless the user's own scorer has changed: then the stored replies are marked again.

    Args:
        location: Any log of the run.
        also_answers_from: Headers of other runs whose answers may be reused.
        task_args: The run's `-T` arguments as seen from here, if not as the log has them.
        judge: Another judge. It marks all the answers, so that no score mixes two judges.
        moved: The new places of the run's files, by the name of their `-T` argument.
        overrides: Arguments for `eval_retry`, such as `max_connections`.
    """
    given, record = read_header(location if "://" in location else os.path.abspath(location))
    refusals = {
        SEASON_LOG: record.season,
        SUITE_LOG: record.suite,
        IMPORTED_LOG: record.imported,
        _NO_SAMPLES: given.eval.config.log_samples is False and not is_complete(given),
        "this run is scored by rule, and has no judge to replace.": judge
        and not record.judge_prompt_sha256,
    }
    if cause := next(filter(refusals.get, refusals), None):
        raise EyechartError(f"{location}: {cause}")
    paths = new_paths(given, moved or {})
    with sole_use(folder_of(given), "`eyechart complete` of this run", f"{given.eval.task_id}."):
        headers = _retries_of(given)
        judge = judge or judge_role(headers[0])
        by_this_judge = [log for log in headers if _is_same(judge_role(log), judge)]
        done = [log for log in by_this_judge if is_complete(log) and not log.invalidated]
        if done and record.rule:
            done = _with_todays_scorer(done, record, paths)
        if done:
            return done[0]
        warn_of_lost_calls(headers[:1])
        newest = read_whole(headers[0])
        newest.location = headers[0].location
        latest = RunRecord.of(newest) or record
        newest.eval.task_args_passed = (task_args or newest.eval.task_args_passed) | paths
        # The log's task file and `-T` paths are relative to where the run was launched.
        with chdir(Path.cwd() if task_args else launch_folder(newest, latest)):
            task = rebuilt(newest, latest)
            now = RunRecord.from_metadata(task.metadata) or record
            marked_alike = [log.location for log in by_this_judge if _marks_stand(log, now)]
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
            if judge and not _is_same(judge_role(newest), judge):
                newest.eval.model_roles = (newest.eval.model_roles or {}) | {"grader": judge}
                click.echo(f"{judge.model} will mark all the answers, old and new.", err=True)
            settled = [_to_keep(newest, sample) for sample in history.settled.values()]
            with resuming(paid), _as_logged(latest):
                return retry_keeping(newest, settled, log_dir=folder_of(given), **overrides)


def _retries_of(log: EvalLog) -> list[EvalLog]:
    """The headers of `log` and of its retries in the same folder, newest first."""
    name, task_id = Path(log.location).name, log.eval.task_id
    others = (h for h in logs_in(folder_of(log), task_id) if Path(h.location).name != name)
    run = [log, *(header for header in others if header.eval.task_id == task_id)]
    return sorted(run, key=lambda header: header.eval.created, reverse=True)


def _is_same(a: ModelConfig | None, b: ModelConfig | None) -> bool:
    return (a and (a.model, judge_settings(a))) == (b and (b.model, judge_settings(b)))


def _with_todays_scorer(
    logs: list[EvalLog], record: RunRecord, paths: dict[str, str]
) -> list[EvalLog]:
    """Those of a finished run's logs whose own scorer has not been edited since."""
    log = logs[0].model_copy(deep=True)
    log.eval.task_args_passed |= paths
    try:
        with chdir(launch_folder(log, record)):
            now = RunRecord.from_metadata(rebuilt(log, record).metadata) or record
    except EyechartError as error:
        click.echo(f"WARNING: can't tell whether the run's scorer has changed: {error}", err=True)
        return logs
    return [each for each in logs if _marks_stand(each, now)]


def _marks_stand(log: EvalLog, now: RunRecord) -> bool:
    if not (then := RunRecord.of(log) or now).has_rule_of(now):
        return False
    if then.rule == now.rule:
        return True
    # The release that logged no hash made 0 of every mapping that a scorer gave.
    return any(mark_of(score_of(log, sample)) for sample in read_summaries(log.location))


def _to_keep(log: EvalLog, sample: EvalSample) -> EvalSample:
    """A settled sample, as the new log is to have it."""
    # Scores that `inspect score` appended would cover only some of the new log's questions.
    if (own := score_of(log, sample)) and log.eval.scorers:
        sample.scores = {log.eval.scorers[0].name: own}
    # An earlier release logged secrets with each call, and with a judge's verdict.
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


def launch_folder(log: EvalLog, record: RunRecord) -> Path:
    """Or the present folder, if the run's has moved or only this one has its task file."""
    places = [place for place in (Path(record.launch_folder), Path.cwd()) if place.is_dir()]
    holding = (place for place in places if (place / (log.eval.task_file or "")).exists())
    return next(holding, places[0])


def _as_logged(record: RunRecord, size: int | None = None) -> AbstractContextManager[None]:
    """Tasks built inside ask and mark as that run did, whatever today's defaults are."""
    # `check_unchanged` sees to it that the data is the run's own.
    presets = {"as_written": not record.closing, "allow_other_data": True}
    has_judge, limit = record.judge_prompt_sha256 is not None, record.data.whole_size and size
    return building(
        BuildContext(
            has_judge, presets, is_from_log=True, keeps_whole=not record.pictures, limit=limit
        )
    )


def rebuilt(log: EvalLog, record: RunRecord) -> Task:
    """The run's own task, which may be a user's that wraps ours. `log` follows what has moved."""
    spec = log.eval
    name = spec.task_registry_name or spec.task
    if spec.task_file and not Path(spec.task_file).exists():
        # One of our task files, in a clone that has moved.
        if Path(spec.task_file).parent.name != "tasks" or not record.benchmark.startswith(name):
            raise EyechartError(
                f"{log.location}: its task is in {os.path.abspath(spec.task_file)}, which is not "
                "there. Put that file back."
            )
        spec.task_file, name = None, f"eyechart/{name}"
        spec.task_registry_name = name
    try:
        with _as_logged(record, spec.dataset.samples):
            task = load_task(spec.task_file, name, spec.task_args_passed)
    except EyechartError as error:
        gone = _missing_file(log, record)
        advice = f"\nIf it has moved, add -T {gone}=PATH." if gone else ""
        raise EyechartError(error.message + advice) from None
    if task is None:
        raise EyechartError(
            f"{log.location}: its task, {name}, can't be built here. A run needs "
            "a @task function in a file or in an installed package."
        )
    # Inspect logs a role's address even if it came from the environment.
    for bound in (spec.model_roles or {}).values():
        for role in bound if isinstance(bound, list) else [bound]:
            variable = address_variable(role.model)
            if record.endpoints.get(variable) == sha256_of(role.base_url):
                role.base_url = os.environ.get(variable) or role.base_url
    return task


def _missing_file(log: EvalLog, record: RunRecord) -> str | None:
    """The name of an argument for a file that is not there."""
    hub = record.data.revision and record.data.location
    for name, value in log.eval.task_args_passed.items():
        is_file = isinstance(value, str | list) and value not in (hub, *_BUILT_IN)
        if is_file and _is_path(log, name) and not Path(as_text(value)).expanduser().exists():
            return name
    return None


def _is_path(log: EvalLog, name: str) -> bool:
    """Whether `name` is one of our arguments for a file, or a wrapper's that named the data."""
    value, record = log.eval.task_args.get(name), RunRecord.of(log)
    data = Path(record.data.location).name if record else None
    return name in _PATH_OPTIONS or (isinstance(value, str) and Path(value).name == data)


def new_paths(log: EvalLog, moved: Mapping[str, str]) -> dict[str, str]:
    """The new places of the run's files, by the name of their `-T` argument, made absolute."""
    paths = [name for name in log.eval.task_args if _is_path(log, name)]
    for name in moved.keys() - {*paths, "prompt_file"}:  # Its hash must be the run's.
        raise EyechartError(
            f"-T {name}: only the places of the run's files can change "
            f"({', '.join(paths) or 'it has none'}).{nearest(name, paths)}"
        )
    return {name: os.path.abspath(os.path.expanduser(path)) for name, path in moved.items()}


def check_unchanged(
    log: EvalLog, record: RunRecord, answered: Mapping[int | str, str], task: Task
) -> None:
    """Only questions that have no outcome yet may have been edited, say to replace an image."""
    now = RunRecord.from_metadata(task.metadata) or record
    digests = {sample.id: (sample.metadata or {}).get("question_sha256") for sample in task.dataset}
    edited = [str(id) for id, digest in answered.items() if digests.get(id) != digest]
    size = record.suite.size if record.suite else log.eval.dataset.samples
    has_other_prompt = now.prompt_sha256 != record.prompt_sha256
    changes = {
        f"the task is now version {task.version}": task.version != log.eval.task_version,
        "the prompt has changed": has_other_prompt,
        "the task's scorer has changed": now.scoring != record.scoring,
        "the task's options have changed": "options" in record.model_fields_set
        and now.options != record.options,
        "the renderer or its version has changed": now.rules != record.rules,
        "the judge's prompt has changed": now.judge_prompt_sha256 != record.judge_prompt_sha256,
        f"question {', '.join(edited[:8])} of {now.data.location} has changed": bool(edited),
        f"{now.data.location} has gained or lost questions": len(digests) != size
        or not digests.keys() >= set(log.eval.dataset.sample_ids or []),
    }
    if change := next(filter(changes.get, changes), None):
        advice = " To give the earlier prompt, add -T prompt_file=PATH. CHANGELOG.md has ours."
        raise EyechartError(
            f"{log.location}: {change} since this run, so old and new results can't be mixed. "
            f"Undo the change, or start a new run.{advice if has_other_prompt else ''}"
        )
