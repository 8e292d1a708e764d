"""`eyechart complete`, and the summary of a run that it prints."""

from collections.abc import Sequence
from typing import Any

import click
import yaml
from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, ModelConfig, get_model

from eyechart.calls import completion
from eyechart.calls.display import quoted_location
from eyechart.calls.faults import plain_message, remedy
from eyechart.cli.arguments import moved_option, named_value
from eyechart.cli.dotenv import load_dotenv
from eyechart.errors import EyechartError
from eyechart.inspect_internals import is_prerequisite_error, read_summaries
from eyechart.store.logs import read_header
from eyechart.store.outcomes import Outcome, is_complete, metrics_of, questions_asked, score_of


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
def complete(
    logs: Sequence[str], model_role: str | None, moved: dict[str, str], **limits: int | None
) -> bool:
    """Finish incomplete runs, making only the missing calls.

    The result is a new log beside the old one, which is left as it is.
    """
    load_dotenv()
    judge = _judge(model_role) if model_role else None
    for location in logs:  # A bad name among them stops all, before any call.
        read_header(location)
    whole = True
    for location in logs:
        try:
            log = completion.complete(location, (), None, judge=judge, moved=moved, **limits)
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
    if log.status == "success" and (metrics := metrics_of(log)):
        lines.append(_figures(metrics, questions_asked(log)))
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
        shares = [
            f"{name} {metrics[name]:.1%}" for name in ("draw", "self_guess") if name in metrics
        ]
        lost = counts("fouls", "no_answer", "guess_timeouts", "missing", "cut_off")
        return f"{', '.join(shares)} on {asked} words: {lost}"
    names = ("score", "score_stderr") if "score_stderr" in metrics else ("accuracy", "stderr")
    score, error = (f"{metrics[name]:.1%}" for name in names)
    figure = f"{'score ' * (Outcome.PARTIAL in metrics)}{score} (standard error {error})"
    return f"{figure} of {asked}: {counts(*Outcome)}; {counts('cut_off')}"
