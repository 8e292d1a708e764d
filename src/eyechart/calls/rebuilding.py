"""Building a run's task again from its log, to complete the run or to diagnose it."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from inspect_ai import Task
from inspect_ai.log import EvalLog

from eyechart.calls.entries import address_variable
from eyechart.errors import EyechartError
from eyechart.hashes import sha256_of
from eyechart.inspect_internals import load_task
from eyechart.options import BuildContext, building, nearest
from eyechart.store.record import RunRecord

_PATH_OPTIONS = (
    "dataset",
    "judge_prompt",
    "prompt_file",
    "disclaimer",
    "words",
    "anchors",
    "drawings",
)


def launch_folder(log: EvalLog, record: RunRecord) -> Path:
    """Or the present folder, if the run's has moved or only this one has its task file."""
    places = [place for place in (Path(record.launch_folder), Path.cwd()) if place.is_dir()]
    return next(
        (place for place in places if (place / (log.eval.task_file or "")).exists()), places[0]
    )


def as_logged(record: RunRecord) -> AbstractContextManager[None]:
    """Tasks built inside ask and mark as that run did, whatever today's defaults are."""
    # `check_unchanged` sees to it that the data is the run's own.
    presets = {"as_written": not record.closing, "allow_other_data": True}
    return building(BuildContext(record.judge_prompt_sha256 is not None, presets, is_from_log=True))


def rebuilt(log: EvalLog, record: RunRecord) -> Task:
    """The run's own task, which may be a user's that wraps one of ours."""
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
        with as_logged(record):
            task = load_task(spec.task_file, name, spec.task_args_passed)
    except EyechartError as error:
        named = {key: os.path.basename(str(arg)) for key, arg in spec.task_args_passed.items()}
        gone = [key for key, file in named.items() if file in error.message and _is_path(log, key)]
        advice = f"\nIf it has moved, add -T {gone[0]}=PATH." if gone else ""
        raise EyechartError(error.message + advice) from None
    if task is None:
        raise EyechartError(
            f"{log.location}: its task, {name}, can't be built here. A run needs "
            "a @task function in a file or in an installed package."
        )
    return task


def _is_path(log: EvalLog, name: str) -> bool:
    """Whether `name` is one of our arguments for a file, or a wrapper's that named the data."""
    value, record = log.eval.task_args.get(name), RunRecord.of(log)
    data = Path(record.data.location).name if record else None
    return name in _PATH_OPTIONS or (isinstance(value, str) and Path(value).name == data)


def check_moved(log: EvalLog, moved: Mapping[str, str]) -> None:
    """`moved` has the new places of the run's files, by the name of their `-T` argument."""
    paths = [name for name in log.eval.task_args if _is_path(log, name)]
    for name in moved.keys() - {*paths, "prompt_file"}:  # Its hash must be the run's.
        raise EyechartError(
            f"-T {name}: only the places of the run's files can change "
            f"({', '.join(paths) or 'it has none'}).{nearest(name, paths)}"
        )


def places(moved: Mapping[str, str] | None) -> dict[str, str]:
    return {name: os.path.abspath(os.path.expanduser(p)) for name, p in (moved or {}).items()}


def follow_endpoints(log: EvalLog, record: RunRecord) -> None:
    """Inspect logs a role's address even if it came from the environment, which may have moved."""
    for bound in (log.eval.model_roles or {}).values():
        for role in bound if isinstance(bound, list) else [bound]:
            name = address_variable(role.model)
            if record.endpoints.get(name) == sha256_of(role.base_url):
                role.base_url = os.environ.get(name) or role.base_url


def check_unchanged(
    log: EvalLog, record: RunRecord, answered: Mapping[int | str, str], task: Task
) -> None:
    """Only questions that have no outcome yet may have been edited, say to replace an image."""
    now = RunRecord.from_metadata(task.metadata) or record
    digests = {sample.id: (sample.metadata or {}).get("question_sha256") for sample in task.dataset}
    edited = [str(id) for id, digest in answered.items() if digests.get(id) != digest]
    size = record.suite.size if record.suite else log.eval.dataset.samples
    changes = {
        f"the task is now version {task.version}": task.version != log.eval.task_version,
        "the prompt has changed": now.prompt_sha256 != record.prompt_sha256,
        "the task's scorer has changed": now.scoring != record.scoring,
        "the task's options have changed": "options" in record.model_fields_set
        and now.options != record.options,
        "the renderer or its version has changed": now.rules != record.rules,
        "the judge's prompt has changed": now.judge_prompt_sha256 != record.judge_prompt_sha256,
        f"question {', '.join(edited[:8])} of {now.data.location} has changed": bool(edited),
        f"{now.data.location} has gained or lost questions": len(digests) != size
        or not digests.keys() >= set(log.eval.dataset.sample_ids or []),
    }
    if change := next((what for what, changed in changes.items() if changed), None):
        advice = ""
        if now.prompt_sha256 != record.prompt_sha256:
            advice = " To give the earlier prompt, add -T prompt_file=PATH. CHANGELOG.md has ours."
        raise EyechartError(
            f"{log.location}: {change} since this run, so old and new results can't be mixed. "
            f"Undo the change, or start a new run.{advice}"
        )
