"""A model as a season's or a suite's file gives it. One name must stand for one model."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import urlsplit

from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, Model, get_model
from pydantic import BaseModel, BeforeValidator, JsonValue, StringConstraints, model_validator

from eyechart.files.yaml import BadValue, KeyPath, YamlFile, plain_key, unknown_key
from eyechart.hashes import sha256_of
from eyechart.store.prices import Price
from eyechart.store.record import RunRecord
from eyechart.store.settings import settings_of

_THINKING = re.compile(r"(?:\w+_)?think(?:ing)?(?:_\w+)?|reasoning")
_HOW_TO_THINK = (
    "no such setting. Turn thinking on with `reasoning_effort: high`, and off with "
    "`reasoning_effort: none`. For vLLM or SGLang, use "
    "`extra_body: {chat_template_kwargs: {enable_thinking: false}}`. To enter one model both "
    "ways, list it twice, each with a `name`."
)


def _as_typed(value: object) -> object:
    """YAML makes a number of `name: 2026`."""
    return str(value) if type(value) in (int, float, date) else value


EntryText = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), BeforeValidator(_as_typed)
]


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


def check_distinct(names: list[str], key: str) -> None:
    folded = [name.casefold() for name in names]
    for n, name in enumerate(names):
        if folded.index(folded[n]) < n:
            raise BadValue(f"{name} is there twice; give one a `name`", key, n)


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
        own = [name for name in cls.model_fields if name != "config"]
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


def refuse_changed_model(
    source: YamlFile,
    place: KeyPath,
    subject: str,
    old: Mapping[str, object],
    new: Mapping[str, object],
) -> None:
    """`subject` is like "a has played"."""
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            raise source.error(
                (*place, key),
                f"{subject} with {old.get(key, 'the default')}, not "
                f"{new.get(key, 'the default')}. Undo that, or give it a new `name`.",
            )


def address_variable(model: str) -> str:
    """The environment variable from which Inspect takes the address of `model`."""
    provider, service = model.upper().replace("-", "_").split("/")[:2]
    return f"{service if provider == 'OPENAI_API' else provider}_BASE_URL"


def _url_of(entry: ModelEntry) -> str | None:
    return entry.base_url or os.environ.get(address_variable(entry.model or "/"))


def address_of(entry: ModelEntry) -> str | None:
    """A hash, for the log. Checkpoints that are served under one name differ only in this."""
    return _hashed(_url_of(entry))


def address_in(log: EvalLog, record: RunRecord) -> str:
    """A hash of where a run's model was reached, by what the logs of every release have."""
    variable = record.endpoints.get(address_variable(f"{log.eval.model}/"), "")
    return _hashed(log.eval.model_base_url) or variable


def _hashed(url: str | None) -> str | None:
    """Without a password or a query, which a log leaves out."""
    if not url:
        return None
    parts = urlsplit(url)
    return sha256_of([parts.netloc.rpartition("@")[2].lower(), parts.path.rstrip("/")])[:16]


def refuse_changed_address(
    source: YamlFile, place: KeyPath, entry: ModelEntry, log: EvalLog
) -> None:
    """`log` holds results under the name of `entry`."""
    record, given = RunRecord.of(log), log.eval.model_base_url
    if entry.several_addresses or not (record and entry.model):
        return
    url = _url_of(entry)
    # A machine that only reads the results may lack the variable, and older logs never held to it.
    is_known = given or (url if record.address else entry.base_url)
    if is_known and (record.address or address_in(log, record)) not in (
        _hashed(url),
        sha256_of(url),
    ):
        here = "this `base_url`" if entry.base_url else f"${address_variable(entry.model)}"
        raise source.error(
            (*place, "base_url"),
            f"{entry.name} has results from {given or 'another address'}, and {here} is not that. "
            "If it is another model or checkpoint, give it a new `name`. If the same model has "
            "several addresses, as in a job array, add `several_addresses: true` to its entry.",
        )
