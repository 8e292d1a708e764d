"""What tells one run from another: its model's settings, its options, and its name."""

import re
from collections.abc import Mapping
from typing import Any

from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, ModelConfig
from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from eyechart.redaction import public
from eyechart.store.logs import Source

Basis = dict[str, str]
"""What the runs of one ranking have in common, in words. It holds no path."""
JUDGE_TEMPERATURE = 0.3
# How a model is reached, which may differ from one machine or day to the next.
_OPERATIONAL = re.compile(
    r"max_(connections|retries)|adaptive_connections|.*timeout|cache(_prompt)?|batch|device"
)
# What Inspect leaves out of a request, by provider. calls/models.py adds what it can.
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
# Rows' names list these first, in this order. Programs match on the names.
_FIRST = ("hint", "blind", "max_side", "image_first", "circular", "zoom", "max_zooms")
_LIMITS = [f"{of}_limit" for of in ("message", "token", "turn", "time", "working", "cost")]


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
    return dict(item for item in sorted(public(settings).items()) if item != usual)


def options_of(source: Source) -> dict[str, object]:
    """The task's options that are on, and Inspect's limits and solver."""
    spec, record = source.header.eval, source.record
    others = {name: value for name, value in spec.task_args.items() if name not in record.arguments}
    given = others | record.options
    in_order = ((name, given.get(name)) for name in (*_FIRST, *sorted(given)))
    options = {name: on for name, on in in_order if on is not None and on is not False}  # 0 is on.
    options |= {name: limit for name in _LIMITS if (limit := getattr(spec.config, name, None))}
    options |= {"solver": spec.solver} if spec.solver else {}
    options |= {"solver_args": spec.solver_args_passed} if spec.solver_args_passed else {}
    return options


def reducer_option(source: Source) -> dict[str, object]:
    """How the log's own score combines epochs, unless by their mean."""
    config = source.header.eval.config
    names = ",".join(config.epochs_reducer or ["mean"])
    return {"epochs_reducer": names} if (config.epochs or 1) > 1 and names != "mean" else {}


def option_labels(options: Mapping[str, object]) -> list[str]:
    return [key if value is True else f"{key}={value}" for key, value in options.items()]


def told_apart(model: str, settings: Mapping[str, object]) -> str:
    return f"{model} ({', '.join(option_labels(settings))})" if settings else model


def may_stand_for(typed: str, name: str) -> bool:
    """A model's name may do without its provider."""
    return f"/{name}".casefold().endswith(f"/{typed}".casefold())


def short_hash(sha256: str) -> str:
    return sha256[:12]


def task_name(title: str) -> str:
    """For a log of the user's own questions. It becomes a part of the file's name."""
    return re.sub(r"\W+", "_", f"{title[:40]}_visual_qa").lstrip("_")
