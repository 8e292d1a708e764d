"""`eyechart complete`."""

from collections.abc import Sequence
from typing import Any

import click
import yaml
from inspect_ai.model import GenerateConfig, ModelConfig, get_model

from eyechart.calls.completion import complete
from eyechart.calls.faults import plain_message
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.summary import summary
from eyechart.errors import EyechartError
from eyechart.inspect_internals import is_prerequisite_error
from eyechart.store.logs import read_header
from eyechart.store.outcomes import is_complete


def complete_logs(
    locations: Sequence[str],
    role: str | None = None,
    moved: Sequence[str] = (),
    **overrides: int | None,
) -> bool:
    """Whether every run is complete afterwards."""
    load_dotenv()
    judge, places = _judge(role) if role else None, named_values(moved)
    for location in locations:  # A bad name among them stops all, before any call.
        read_header(location)
    whole = True
    for location in locations:
        try:
            log = complete(location, (), None, judge=judge, moved=places, **overrides)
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
    return dict(_pair("-T", each) for each in moved)


def _pair(flag: str, text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not (name and value):
        raise EyechartError(f"{flag} {text}: expected NAME=VALUE.")
    return name, value


def _judge(binding: str) -> ModelConfig:
    """From either of Inspect's forms: `grader=NAME`, or `grader={model: NAME, max_tokens: N}`."""
    role, value = _pair("--model-role", binding)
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
