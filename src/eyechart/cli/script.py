"""`eyechart perceptionbench`: the authors' variables in, the authors' files out."""

import json
import os
import re
import tempfile
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import urlsplit

import click
from inspect_ai import eval
from inspect_ai.log import EvalLog, read_eval_log_samples
from inspect_ai.model import get_model
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from eyechart.calls.call import LEAN
from eyechart.calls.completion import complete
from eyechart.calls.display import quoted_location
from eyechart.calls.replies import reply_text
from eyechart.calls.resume import History, gather, resuming
from eyechart.cli.complete import summary
from eyechart.cli.dotenv import load_dotenv
from eyechart.errors import EyechartError
from eyechart.files.paths import user_path
from eyechart.files.text import write_lines
from eyechart.hashes import sha256_of
from eyechart.redaction import without_keys
from eyechart.scorers.judge import DEFAULT_JUDGE, on_openai_endpoint
from eyechart.store.logs import logs_in
from eyechart.store.outcomes import Outcome, is_complete, mark_of, outcome_of, score_of
from eyechart.store.record import RunRecord
from eyechart.store.sources import Skipped
from eyechart.tasks.perceptionbench import PUBLISHED, perceptionbench

_AUTHORS_PROMPT = "eval/judge_prompt.txt"
_RESULTS = Path("results")
_UNLIMITED = 1_000_000  # None would mean "the task's default".
_NOT_IN_FILE_NAMES = r'[/\\\x00-\x1f:*?"<>|]' if os.name == "nt" else r"[/\\\x00-\x1f]"


class Settings(BaseModel):
    """The variables of the authors' script."""

    model_config = ConfigDict(alias_generator=str.upper, allow_inf_nan=False)

    openai_api_key: SecretStr
    openai_base_url: str
    model: str
    judge_model: str = DEFAULT_JUDGE
    judge_prompt: str | None = None
    dataset: str | None = None
    concurrency: int = Field(16, ge=1)
    max_tokens: int = Field(65536, ge=1)
    max_retries: int = Field(3, ge=-1)
    pred_temperature: float | None = Field(None, ge=0)
    top_p: float | None = Field(None, ge=0, le=1)
    top_k: int | None = Field(None, ge=-1)

    @field_validator("openai_api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr) -> SecretStr:
        if not (key.get_secret_value().isascii() and key.get_secret_value().isprintable()):
            raise ValueError("it has characters that no key has")
        return key

    @field_validator("openai_base_url")
    @classmethod
    def _is_a_url(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("it must start with http:// or https://")
        return url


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
    try:  # Find out before the run, not after it.
        _RESULTS.mkdir(exist_ok=True)
        tempfile.TemporaryFile(dir=_RESULTS).close()
    except OSError as error:
        raise EyechartError(f"{_RESULTS}: can't write results here: {error.strerror}.") from None
    log = _run(settings)
    click.echo(summary(log))
    if log.status == "success":
        _write_results(log, settings.model)
    return is_complete(log)


def read_settings() -> Settings:
    """From the environment, then `.env`. An empty variable is an unset one."""
    names = [name.upper() for name in Settings.model_fields]
    origins = load_dotenv(names)
    values = {name: value for name in names if (value := os.environ.get(name, "").strip())}
    os.environ.update(values)
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        faults = {str(fault["loc"][0]): fault["msg"] for fault in error.errors()}
    if unset := [name for name in faults if name not in values]:
        needed = f"Set {', '.join(unset)} in the environment or in .env"
        raise EyechartError(f"{needed}. `eyechart init` writes .env.example, which lists them.")
    name, cause = next(iter(faults.items()))
    value = "" if name.startswith("OPENAI") else f"={values[name]}"  # Either may hold a key.
    where = origins.get(name, "The environment")
    raise EyechartError(f"{where}: {name}{value}: {cause.removeprefix('Value error, ')}.")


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
            click.echo(f"Resuming {quoted_location(log)}")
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
    name = settings.dataset or PUBLISHED.names[0]
    if name == PUBLISHED.names[0] and not user_path(name).exists():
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


def _write_results(log: EvalLog, model: str) -> None:
    """A row for every question, in the dataset's order, and the scores."""
    rows, by_category, missing = {}, defaultdict(list), 0
    for sample in read_eval_log_samples(log.location, all_samples_required=False):
        score, category = score_of(log, sample), sample.metadata["category"]
        notes = (score and score.metadata) or {}
        reason = notes.get("judge_reason", score and score.explanation)
        if outcome_of(score) is Outcome.MISSING:
            reason, missing = without_keys(f"Missing: {notes.get('cause')}"), missing + 1
        by_category[category].append(mark := mark_of(score))
        rows[sample.id] = {
            "index": sample.id,
            "error_category": category,
            "source_bmk": sample.metadata["source_bmk"],
            "prediction": reply_text(sample.output),
            "judge_result": mark if 0 < mark < 1 else int(mark),
            "judge_reason": reason,
        }
    scores = {
        "overall": fmean(row["judge_result"] for row in rows.values()),
        "per_category": {category: fmean(marks) for category, marks in by_category.items()},
    }
    if missing:
        scores["incomplete"] = f"{missing} missing; run `eyechart perceptionbench` again"
    stem = f"PerceptionBench_{re.sub(_NOT_IN_FILE_NAMES, '_', model)}"
    lines = [json.dumps(rows[id], ensure_ascii=False) for id in log.eval.dataset.sample_ids or []]
    for ending, text in ((".jsonl", lines), ("_scores.json", [json.dumps(scores, indent=2)])):
        click.echo(f"  Wrote {write_lines(_RESULTS / f'{stem}{ending}', text)}")
