"""A model as a season's or a suite's file gives it."""

import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from inspect_ai.model import GenerateConfig, Model, get_model
from pydantic import BaseModel, BeforeValidator, JsonValue, StringConstraints, model_validator

from eyechart.files.yaml import BadValue, Place, YamlFile, plain_key, unknown_key
from eyechart.inspect_internals import with_own_connections
from eyechart.store.prices import Price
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


Text = Annotated[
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

    model: Text | None = None
    name: Text = ""
    price: Price | None = None
    base_url: Text | None = None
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
        return with_own_connections(model, self.name)


def refuse_changed_model(
    source: YamlFile,
    place: Place,
    subject: str,
    old: Mapping[str, object],
    new: Mapping[str, object],
) -> None:
    """One name must stand for one model and its settings. `subject` is like "a has played"."""
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            raise source.error(
                (*place, key),
                f"{subject} with {old.get(key, 'the default')}, not "
                f"{new.get(key, 'the default')}. Undo that, or give it a new `name`.",
            )
