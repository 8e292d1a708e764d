"""`eyechart complete` and `perceptionbench`: taking one run to its end, and its summary.

The second stands in for the authors' script: their variables in, their files out.
"""

import json
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any
from urllib.parse import urlsplit

import click
import yaml
from inspect_ai import eval
from inspect_ai.log import EvalLog, read_eval_log_samples
from inspect_ai.model import GenerateConfig, ModelConfig, get_model
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError

from eyechart.calls import completion
from eyechart.calls.call import LEAN
from eyechart.calls.display import quoted_location
from eyechart.calls.faults import plain_message, remedy
from eyechart.calls.replies import reply_text
from eyechart.calls.resume import History, gather, resuming
from eyechart.cli.arguments import load_dotenv, moved_option, named_value
from eyechart.errors import EyechartError
from eyechart.files.text import user_path, write_lines
from eyechart.hashes import sha256_of
from eyechart.inspect_internals import is_prerequisite_error, read_summaries
from eyechart.redaction import without_keys
from eyechart.results.terminal import tell
from eyechart.scorers.judge import DEFAULT_JUDGE, on_openai_endpoint
from eyechart.store import marks
from eyechart.store.logs import Skipped, logs_in, read_header
from eyechart.store.marks import Outcome, is_complete, score_of
from eyechart.store.record import RunRecord
from eyechart.tasks.perceptionbench import PUBLISHED, perceptionbench

_AUTHORS_PROMPT = "eval/judge_prompt.txt"
_RESULTS = Path("results")
_UNLIMITED = 1_000_000  # None would mean "the task's default".
_NOT_IN_FILE_NAMES = r'[/\\\x00-\x1f:*?"<>|]' if os.name == "nt" else r"[/\\\x00-\x1f]"


@click.command()
@click.argument("logs", nargs=-1, required=True, metavar="LOG...")
@click.option("--max-connections", type=click.IntRange(1), help="By default, the run's own.")
@click.option("--max-retries", type=click.IntRange(0), help="By default, the run's own.")
@click.option(
    "--model-role",
    metavar="grader=MODEL",
    help="Use another judge. It marks all the answers; no question is asked again.",
)
@moved_option
def complete(logs: Sequence[str], model_role: str | None, **given: Any) -> bool:
    """Finish incomplete runs, making only the missing calls.

    The result is a new log beside the old one, which is left as it is.
    """
    judge = _judge(model_role) if model_role else None
    for location in logs:  # A bad name among them stops all, before any call.
        read_header(location)
    whole = True
    for location in logs:
        try:
            log = completion.complete(location, (), None, judge=judge, **given)
        except Exception as error:
            if is_prerequisite_error(error):
                raise EyechartError(plain_message(error)) from None
            raise
        click.echo(summary(log))
        if log.status == "cancelled":
            return False
        whole &= is_complete(log)
    return whole


def _judge(binding: str) -> ModelConfig:
    """From either of Inspect's forms: `grader=NAME`, or `grader={model: NAME, max_tokens: N}`."""
    role, value = named_value("--model-role", binding)
    if role != "grader":
        raise EyechartError(f"--model-role {role}: only the judge can change. Its role is grader.")
    try:
        settings: dict[str, Any] = yaml.safe_load(value) if value[0] == "{" else {"model": value}
        name, args = settings.pop("model", ""), settings.pop("model_args", {})
        judge = ModelConfig(model=name, config=GenerateConfig(**settings), args=args)
        get_model(judge.model, config=judge.config, memoize=False, **args)
    except Exception as error:  # YAML, pydantic and each provider raise their own.
        raise EyechartError(f"--model-role grader: {plain_message(error)}") from None
    return judge


def summary(log: EvalLog) -> str:
    lines = [f"{log.eval.task_display_name}: {log.eval.model}"]
    if log.status == "success" and (metrics := marks.metrics_of(log)):
        lines.append(_figures(metrics, marks.questions_asked(log)))
    if is_complete(log):
        return "\n  ".join([*lines, f"Complete: {quoted_location(log)}"])
    scores = filter(None, (score_of(log, sample) for sample in read_summaries(log.location)))
    causes = {(score.metadata or {}).get("cause", "") for score in scores}
    lead = "Once the server is changed" if any(map(remedy, causes)) else "To finish it"
    return "\n  ".join([*lines, f"INCOMPLETE. {lead}: eyechart complete {quoted_location(log)}"])


def _figures(metrics: dict[str, float], asked: int) -> str:
    def counts(*names: str) -> str:
        text = ", ".join(f"{metrics[name]:.0f} {name}" for name in names if name in metrics)
        return text.replace("_", " ").replace(Outcome.PARTIAL, "partly right")

    if "fouls" in metrics and "words" in metrics:
        shares = [f"{key} {metrics[key]:.1%}" for key in ("draw", "self_guess") if key in metrics]
        lost = counts("fouls", "no_answer", "guess_timeouts", "missing", "cut_off")
        return f"{', '.join(shares)} on {asked} words: {lost}"
    names = ("score", "score_stderr") if "score_stderr" in metrics else ("accuracy", "stderr")
    score, error = (f"{metrics[name]:.1%}" for name in names)
    figure = f"{'score ' * (Outcome.PARTIAL in metrics)}{score} (standard error {error})"
    return f"{figure} of {asked}: {counts(*Outcome)}; {counts('cut_off')}"


def _fits_a_header(key: SecretStr) -> SecretStr:
    if not (key.get_secret_value().isascii() and key.get_secret_value().isprintable()):
        raise ValueError("it has characters that no key has")
    return key


def _is_a_url(url: str) -> str:
    if (parts := urlsplit(url)).scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("it must start with http:// or https://")
    return url


class Settings(BaseModel):
    """The variables of the authors' script."""

    model_config = ConfigDict(alias_generator=str.upper, allow_inf_nan=False)

    openai_api_key: Annotated[SecretStr, AfterValidator(_fits_a_header)]
    openai_base_url: Annotated[str, AfterValidator(_is_a_url)]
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
    dataset: str | None = settings.dataset or PUBLISHED.names[0]
    if dataset == (name := PUBLISHED.names[0]) and not user_path(name).exists():
        click.echo(f"Data: there is no {name} here, so it comes from {PUBLISHED.repo} on the hub.")
        dataset = None
    prompt = settings.judge_prompt or (_AUTHORS_PROMPT if Path(_AUTHORS_PROMPT).is_file() else None)
    ours = f"eyechart's own (the authors' is used if {_AUTHORS_PROMPT} exists)"
    click.echo(f"Judge: {settings.judge_model}. Its prompt: {prompt or ours}")
    task = perceptionbench(dataset=dataset, judge_prompt=prompt)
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
    answering = sha256_of([settings.model, settings.openai_base_url, sampling, task.version])
    judging = sha256_of([settings.judge_model, record.judge_prompt_sha256, record.data.sha256])
    identity = {"answering": answering, "judging": judging}
    log_dir = os.environ.get("INSPECT_LOG_DIR") or "logs"
    headers = logs_in(log_dir, "perceptionbench", (skipped := Skipped()).reading)
    tell(*(f"Skipped {log}, which can't be read: {why}" for log, why in skipped.unreadable.items()))
    earlier = [log for log in reversed(headers) if _identity(log).get("answering") == answering]
    for log in earlier:
        if _identity(log) == identity:
            click.echo(f"Resuming {quoted_location(log)}")
            # The files may have moved; their content is the same.
            others = [other for other in earlier if other.eval.task_id != log.eval.task_id]
            args = {"dataset": dataset, "judge_prompt": prompt}
            return completion.complete(log.location, others, task_args=args, **limits)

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


def _identity(log: EvalLog) -> dict[str, str]:
    return dict((log.eval.metadata or {}).get("eyechart_script", {}))


def _write_results(log: EvalLog, model: str) -> None:
    """A row for every question, in the dataset's order, and the scores."""
    rows, by_category, missing = {}, defaultdict(list), 0
    for sample in read_eval_log_samples(log.location, all_samples_required=False):
        score, category = score_of(log, sample), sample.metadata["category"]
        notes = (score and score.metadata) or {}
        reason = notes.get("judge_reason", score and score.explanation)
        if marks.outcome_of(score) is Outcome.MISSING:
            reason, missing = without_keys(f"Missing: {notes.get('cause')}"), missing + 1
        by_category[category].append(mark := marks.mark_of(score))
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
        "per_category": {category: fmean(own) for category, own in by_category.items()},
    }
    if missing:
        scores["incomplete"] = f"{missing} missing; run `eyechart perceptionbench` again"
    stem = f"PerceptionBench_{re.sub(_NOT_IN_FILE_NAMES, '_', model)}"
    lines = [json.dumps(rows[id], ensure_ascii=False) for id in log.eval.dataset.sample_ids or []]
    for ending, text in ((".jsonl", lines), ("_scores.json", [json.dumps(scores, indent=2)])):
        click.echo(f"  Wrote {write_lines(_RESULTS / f'{stem}{ending}', text)}")
