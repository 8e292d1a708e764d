"""Setting a model up: its entry in a suite's or a season's file, its address, role and settings.

One name must stand for one model, and nothing that the user gave may be passed over in silence.
"""

import os
import re
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import urlsplit

from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, Model, ModelConfig, ModelName, get_model, model_roles
from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    StringConstraints,
    model_validator,
)

from eyechart.calls.faults import REMEDIES, Meaning, plain_message
from eyechart.errors import EyechartError, logger
from eyechart.files.yaml import BadValue, KeyPath, YamlFile, plain_key, unknown_key
from eyechart.hashes import sha256_of
from eyechart.inspect_internals import extra_body_fields, openai_protocol
from eyechart.options import closest
from eyechart.redaction import from_log
from eyechart.store.prices import Price
from eyechart.store.record import RunRecord
from eyechart.store.settings import settings_of, unsent

ROLES = ("grader", "guessers")
_SPELLINGS = {
    **dict.fromkeys(("grader", "judge", "scorer", "evaluator"), "grader"),
    **dict.fromkeys(("guessers", "panel", "players"), "guessers"),
}
# One command often sets these for several vendors' models. `compare` leaves them out instead.
_CUSTOMARY = {"temperature", "top_p", "seed"}
_THINKING = re.compile(r"(?:\w+_)?think(?:ing)?(?:_\w+)?|reasoning")
_HOW_TO_THINK = (
    "no such setting. Turn thinking on with `reasoning_effort: high`, and off with "
    "`reasoning_effort: none`. For vLLM or SGLang, use "
    "`extra_body: {chat_template_kwargs: {enable_thinking: false}}`. To enter one model both "
    "ways, list it twice, each with a `name`."
)
# YAML makes a number of `name: 2026`.
_AS_TYPED = BeforeValidator(lambda v: str(v) if type(v) in (int, float, date) else v)
EntryText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), _AS_TYPED]


def given_keys(value: object, known: list[str] | None = None) -> dict[str, Any]:
    """A mapping's items, whatever the case of its keys, without those left empty."""
    if not isinstance(value, dict):
        raise BadValue("expected lines of the form `key: value`")
    given = {plain_key(key): item for key, item in value.items()}
    if known and (unknown := [key for key in given if key not in known]):
        raise unknown_key(unknown[0], known)
    return {key: item for key, item in given.items() if item is not None}


def beside(file: Path, name: str) -> str:
    return name if "://" in name else str(file.parent / Path(name).expanduser())


def check_distinct(names: list[str], *key: str) -> None:
    folded = [name.casefold() for name in names]
    for n, name in enumerate(names):
        if folded.index(folded[n]) < n:
            raise BadValue(f"{name} is there twice; give one a `name`", *key, n)


class ModelEntry(BaseModel):
    """Its other keys are those of Inspect's `GenerateConfig`."""

    refused: ClassVar[Mapping[str, str]] = {}
    """Why a setting is not allowed, by its name."""

    model: EntryText | None = None
    name: EntryText = ""
    price: Price | None = None
    base_url: EntryText | None = None
    several_addresses: bool = False
    model_args: dict[str, Any] = {}
    config: GenerateConfig = GenerateConfig()

    @model_validator(mode="before")
    @classmethod
    def _gather_settings(cls, value: object) -> object:
        own = [name for name in cls.model_fields if name not in ("config", "place", "swept")]
        value = {"model": value} if isinstance(value, str) else value
        for key in filter(_THINKING.fullmatch, given_keys(value)):
            raise BadValue(_HOW_TO_THINK, key)
        given = given_keys(value, [*own, *GenerateConfig.model_fields])
        for key in given.keys() & cls.refused:
            raise BadValue(cls.refused[key], key)
        if isinstance(price := given.get("price"), dict):
            given["price"] = {plain_key(key): rate for key, rate in price.items()}
        return {key: given.pop(key) for key in own if key in given} | {"config": given}

    @model_validator(mode="after")
    def _check_model(self) -> Self:
        if self.model and not re.fullmatch(r"[\w.-]+/[^,]+", self.model):
            raise BadValue(f"expected one provider/name, not {self.model!r}", "model")
        self.name = self.name or self.model or ""
        return self

    @property
    def settings(self) -> dict[str, JsonValue]:
        return settings_of(self.config, self.model_args)

    @property
    def url(self) -> str | None:
        return self.base_url or os.environ.get(address_variable(self.model or "/"))

    def connect(self, shared: GenerateConfig, connections: int | None = None) -> Model:
        """`shared` has the file's defaults. Each provider raises its own errors."""
        config = shared.merge(self.config).merge(GenerateConfig(max_connections=connections))
        model = get_model(
            self.model, config=config, base_url=self.base_url, memoize=False, **self.model_args
        )
        # Inspect pools connections by key and model name, so two checkpoints would share a limit.
        with suppress(AttributeError, TypeError):
            key = f"{model.api.connection_key()}:{self.name}"
            vars(model.api)["connection_key"] = lambda: key
        return model


class RunFile(BaseModel):
    """What a suite's file and a season's have in common."""

    log_dir: EntryText = ""
    max_retries: int = Field(5, ge=0)
    max_connections: int | None = Field(None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: object) -> object:
        return given_keys(value, list(cls.model_fields))

    @property
    def shared(self) -> GenerateConfig:
        return GenerateConfig(max_retries=self.max_retries, max_connections=self.max_connections)


def connect(model: ModelConfig | str) -> Model:
    """A model by its name, or as a log records it."""
    own = ModelConfig(model=model) if isinstance(model, str) else model
    try:
        with redirect_stdout(sys.stderr):  # Inspect announces its hooks at its first model.
            return get_model(
                own.model, config=own.config, base_url=own.base_url, memoize=False, **own.args
            )
    except Exception as error:  # Each provider raises its own.
        raise EyechartError(f"{own.model} can't be called: {plain_message(error)}") from None


def refuse_changed_model(
    source: YamlFile, place: KeyPath, subject: str, old: Mapping[str, Any], new: Mapping[str, Any]
) -> None:
    """`subject` is like "a has played"."""
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            then, now = old.get(key, "the default"), new.get(key, "the default")
            cause = f"{subject} with {then}, not {now}. Undo that, or give it a new `name`."
            raise source.error((*place, key), cause)


def address_variable(model: str) -> str:
    """The environment variable from which Inspect takes the address of `model`."""
    provider, service = model.upper().replace("-", "_").split("/")[:2]
    return f"{service if provider == 'OPENAI_API' else provider}_BASE_URL"


def address_in(log: EvalLog, record: RunRecord) -> str:
    """A hash of where a run's model was reached, by what the logs of every release have."""
    variable = record.endpoints.get(address_variable(f"{log.eval.model}/"), "")
    return address_hash(log.eval.model_base_url) or variable


def address_hash(url: str | None) -> str | None:
    """It tells apart checkpoints that are served under one name. A log has no password or query."""
    parts = urlsplit(url or "")
    host = parts.netloc.rpartition("@")[2].lower()
    return sha256_of([host, parts.path.rstrip("/")])[:16] if url else None


def refuse_changed_address(
    source: YamlFile, place: KeyPath, entry: ModelEntry, log: EvalLog
) -> None:
    """`log` holds results under the name of `entry`."""
    record, given = RunRecord.of(log), log.eval.model_base_url
    if entry.several_addresses or not (record and entry.model):
        return
    # A machine that only reads the results may lack the variable, and older logs never held to it.
    is_known = given or (entry.url if record.address else entry.base_url)
    then = record.address or address_in(log, record)
    if is_known and then not in (address_hash(entry.url), sha256_of(entry.url)):
        here = "this `base_url`" if entry.base_url else f"${address_variable(entry.model)}"
        raise source.error(
            (*place, "base_url"),
            f"{entry.name} has results from {given or 'another address'}, and {here} is not that. "
            "If it is another model or checkpoint, give it a new `name`. If the same model has "
            "several addresses, as in a job array, add `several_addresses: true` to its entry.",
        )


def check_roles(needed: str) -> None:
    """Refuse a role that is meant for `needed` under another name, while `needed` is unbound."""
    bound = model_roles()
    for role in () if needed in bound else bound:
        if _meant(role) == needed:
            advice = f"Did you mean --model-role {needed}=…?"
            raise EyechartError(f"--model-role {role}: there is no such role. {advice}")


def warn_of_unknown_roles() -> None:
    """Only a warning: another task of the same command, or the user's solver, may use it."""
    for role in model_roles().keys() - ROLES:
        advice = f"Its roles are {' and '.join(ROLES)}."
        if meant := _meant(role):
            advice = f"Did you mean --model-role {meant}=…?"
        logger.warning(f"--model-role {role} is not used by eyechart. {advice}")


def _meant(role: str) -> str | None:
    return _SPELLINGS.get(closest(role, _SPELLINGS) or "")


def check_settings(model: Model) -> None:
    """Raise if a setting would be dropped, and the run then reported as if it had been sent."""
    given = model.config.model_dump(exclude_none=True).keys() - _CUSTOMARY
    may_matter = given & unsent("responses")
    is_responses = bool(may_matter) and openai_protocol(model.api) == "responses"
    protocol = "responses" if is_responses else ModelName(model).api
    names = sorted(given & unsent(protocol))
    if (body := model.config.extra_body) and (fields := extra_body_fields(protocol)) is not None:
        names += [f"extra_body.{name}" for name in body if name not in fields]
    if names:
        other = " For a compatible server, name the model openai-api/SERVICE/NAME." * is_responses
        raise EyechartError(
            f"{model} can't be sent {', '.join(names)}. {REMEDIES[Meaning.NO_SETTING]}{other}"
        )


def body_settings(model: Model, config: GenerateConfig) -> dict[str, object]:
    """Those of `config` that a compatible server takes, and that Inspect leaves out."""
    given = config.model_dump(include={"top_k", "best_of", "verbosity"}, exclude_none=True)
    return given if given and openai_protocol(model.api) == "chat" else {}


def with_secrets(model: Model, config: GenerateConfig) -> GenerateConfig:
    """`config` with the secrets that a log has left out of it."""
    try:
        # Anthropic's provider takes one as a model argument, and keeps it.
        logged = model.model_args.get("extra_body")
        for name, value in vars(model.api).items() if logged else ():
            if value == logged:
                setattr(model.api, name, from_log(logged))
        fields = {name: from_log(getattr(config, name)) for name in ("extra_body", "extra_headers")}
    except KeyError as error:
        raise EyechartError(
            f"The settings of {model} hold a secret, which logs don't keep. Put it in the "
            f"environment variable {error.args[0]}, and try again."
        ) from None
    return config.model_copy(update=fields)
