"""`eyechart complete`."""

from collections.abc import Sequence
from typing import Any

import click
import yaml
from inspect_ai.model import GenerateConfig, ModelConfig, get_model

from eyechart.calls import completion
from eyechart.calls.faults import plain_message
from eyechart.cli.arguments import moved_option, named_value
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.summary import summary
from eyechart.errors import EyechartError
from eyechart.inspect_internals import is_prerequisite_error
from eyechart.store.logs import read_header
from eyechart.store.outcomes import is_complete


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


def named_values(moved: Sequence[str]) -> dict[str, str]:
    return dict(named_value("-T", each) for each in moved)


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
