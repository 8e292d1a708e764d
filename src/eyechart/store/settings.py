"""The settings of a model that can change its replies."""

import re
from collections.abc import Mapping
from typing import Any

from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, ModelConfig
from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from eyechart.redaction import public

JUDGE_TEMPERATURE = 0.3
# How a model is reached, which may differ from one machine or day to the next.
_OPERATIONAL = re.compile(
    r"max_(connections|retries)|adaptive_connections|.*timeout|cache(_prompt)?|batch|device"
)
# What Inspect leaves out of a request, by provider. calls/checks.py adds what it can.
_NOT_COMPATIBLE = "reasoning_tokens effort"
_UNSENT = {
    "anthropic": "temperature top_p top_k seed frequency_penalty presence_penalty logit_bias "
    "best_of verbosity",
    "google": "logit_bias best_of verbosity effort",
    "responses": f"top_k seed frequency_penalty presence_penalty logit_bias best_of stop_seqs "
    f"{_NOT_COMPATIBLE}",
    **dict.fromkeys(
        ("openai", "openai-api", "vllm", "sglang", "ollama", "together"), _NOT_COMPATIBLE
    ),
    **dict.fromkeys(("groq", "mistral", "grok", "azureai"), f"top_k {_NOT_COMPATIBLE}"),
    "hf-vision": "frequency_penalty presence_penalty logit_bias best_of verbosity "
    f"reasoning_effort extra_body {_NOT_COMPATIBLE}",
}


def settings_of(config: GenerateConfig, model_args: Mapping[str, Any]) -> dict[str, JsonValue]:
    given = config.model_dump(exclude_none=True) | dict(model_args)
    kept = {name: given[name] for name in sorted(given) if not _OPERATIONAL.fullmatch(name)}
    return public(to_jsonable_python(kept, fallback=lambda value: type(value).__name__))


def unsent(model: str) -> set[str]:
    """The settings that never reach `model`, and so can't explain a difference."""
    return set(_UNSENT.get(model.partition("/")[0], "").split())


def judge_role(log: EvalLog) -> ModelConfig | None:
    """The judge that the run was started with."""
    role = (log.eval.model_roles or {}).get("grader")
    return role[0] if isinstance(role, list) else role


def judge_settings(role: ModelConfig) -> dict[str, object]:
    return without_defaults(settings_of(role.config, role.args))


def without_defaults(settings: Mapping[str, object]) -> dict[str, object]:
    """A judge's settings that tell it from the same model as eyechart would run it."""
    usual = ("temperature", JUDGE_TEMPERATURE)
    return {
        name: value for name, value in sorted(public(settings).items()) if (name, value) != usual
    }
