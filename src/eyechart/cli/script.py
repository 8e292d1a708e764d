"""`eyechart perceptionbench`: the authors' variables in, the authors' files out."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click
from inspect_ai import eval
from inspect_ai.log import EvalLog
from inspect_ai.model import get_model

from eyechart.calls.call import LEAN
from eyechart.calls.completion import complete
from eyechart.calls.display import shown_location
from eyechart.calls.replay import History
from eyechart.calls.resume import gather, resuming
from eyechart.cli.settings import Settings, read_settings
from eyechart.cli.summary import summary
from eyechart.datasets.perceptionbench import PUBLISHED
from eyechart.errors import EyechartError
from eyechart.files.paths import user_path
from eyechart.hashes import sha256_of
from eyechart.results.authors_files import prepare_folder, write_results
from eyechart.scorers.grader import DEFAULT_JUDGE, on_openai_endpoint
from eyechart.store.logs import logs_in
from eyechart.store.outcomes import is_complete
from eyechart.store.record import RunRecord
from eyechart.store.sources import Skipped
from eyechart.tasks.perceptionbench import perceptionbench

_AUTHORS_PROMPT = "eval/judge_prompt.txt"
_RESULTS = Path("results")
_UNLIMITED = 1_000_000  # None would mean "the task's default".


@click.command("perceptionbench")
def run_script() -> bool:
    """Run PerceptionBench as its authors' script does. Run it again to resume.

    Settings come from the environment or .env. OPENAI_API_KEY, OPENAI_BASE_URL and MODEL are
    required. JUDGE_MODEL, JUDGE_PROMPT, DATASET, CONCURRENCY, MAX_TOKENS, MAX_RETRIES,
    PRED_TEMPERATURE, TOP_P and TOP_K are optional. Results go to results/.
    """
    settings = read_settings()
    if settings.model == DEFAULT_JUDGE and "judge_model" not in settings.model_fields_set:
        raise EyechartError(f"{DEFAULT_JUDGE} would grade itself. If you mean it, set JUDGE_MODEL.")
    prepare_folder(_RESULTS)
    log = _run(settings)
    click.echo(summary(log))
    if log.status == "success":
        for file in write_results(log, _RESULTS, settings.model):
            click.echo(f"  Wrote {file}")
    return is_complete(log)


def _run(settings: Settings) -> EvalLog:
    args = {"dataset": _dataset(settings), "judge_prompt": _judge_prompt(settings)}
    task = perceptionbench(dataset=args["dataset"], judge_prompt=args["judge_prompt"])
    record = RunRecord.from_metadata(task.metadata)
    assert record
    sampling: dict[str, Any] = {
        "max_tokens": settings.max_tokens,
        "temperature": settings.pred_temperature,
        "top_p": settings.top_p,
        "extra_body": None if settings.top_k is None else {"top_k": settings.top_k},
    }
    limits: dict[str, Any] = {
        "max_connections": settings.concurrency,
        "max_retries": _UNLIMITED if settings.max_retries == -1 else settings.max_retries,
    }
    # Answers are reused while `answering` stays the same, verdicts while both do.
    identity = {
        "answering": sha256_of([settings.model, settings.openai_base_url, sampling, task.version]),
        "judging": sha256_of(
            [settings.judge_model, record.judge_prompt_sha256, record.data.sha256]
        ),
    }
    log_dir = os.environ.get("INSPECT_LOG_DIR") or "logs"
    earlier = _earlier_runs(log_dir, identity["answering"])
    for log in earlier:
        if _identity(log) == identity:
            click.echo(f"Resuming {shown_location(log)}")
            # The files may have moved; their content is the same.
            others = [other for other in earlier if other.eval.task_id != log.eval.task_id]
            return complete(log.location, others, task_args=args, **limits)

    history = gather(History(trusts=lambda _: False), earlier[::-1], whole=True)
    if history.answers:
        click.echo("The data or the judge has changed: earlier answers are reused where they fit.")
    # The SDK would retry twice more for each of MAX_RETRIES.
    judge = get_model(on_openai_endpoint(settings.judge_model), max_retries=0)
    with resuming(history) if history.answers else nullcontext():
        logs = eval(
            task,
            model=on_openai_endpoint(settings.model),
            model_args={"max_retries": 0},
            model_roles={"grader": judge},
            metadata={"eyechart_script": identity},
            log_dir=log_dir,
            **LEAN,
            **sampling,
            **limits,
        )
    if not logs:
        raise click.Abort
    return logs[0]


def _dataset(settings: Settings) -> str | None:
    name = settings.dataset or PUBLISHED.name
    if name == PUBLISHED.name and not user_path(name).exists():
        click.echo(f"Data: there is no {name} here, so it comes from {PUBLISHED.repo} on the hub.")
        return None
    return name


def _judge_prompt(settings: Settings) -> str | None:
    file = settings.judge_prompt or (_AUTHORS_PROMPT if Path(_AUTHORS_PROMPT).is_file() else None)
    ours = f"eyechart's own (the authors' is used if {_AUTHORS_PROMPT} exists)"
    click.echo(f"Judge: {settings.judge_model}. Its prompt: {file or ours}")
    return file


def _earlier_runs(log_dir: str, answering: str) -> list[EvalLog]:
    """Headers of this command's logs with the same model and sampling, newest first."""
    skipped = Skipped()
    headers = logs_in(log_dir, "perceptionbench", skipped.reading)
    for location, cause in skipped.unreadable.items():
        click.echo(f"Skipped {location}, which can't be read: {cause}", err=True)
    return [log for log in reversed(headers) if _identity(log).get("answering") == answering]


def _identity(log: EvalLog) -> dict[str, str]:
    return dict((log.eval.metadata or {}).get("eyechart_script", {}))
