"""A suite's file: its models and its benchmarks."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from inspect_ai.model import GenerateConfig
from pydantic import BaseModel, ConfigDict, Field, model_validator

from eyechart.calls.entries import (
    EntryText,
    ModelEntry,
    beside,
    check_distinct,
    given_keys,
    refuse_changed_address,
    refuse_changed_model,
)
from eyechart.datasets.benchmark import DEPARTURES
from eyechart.errors import EyechartError
from eyechart.files.paths import user_path
from eyechart.files.yaml import BadValue, YamlFile, plain_key
from eyechart.options import BuildContext, building, nearest
from eyechart.store.naming import told_apart
from eyechart.store.settings import settings_of
from eyechart.store.sources import Source

if TYPE_CHECKING:
    from eyechart.tasks.question_task import QuestionTask


class SuiteJudge(ModelEntry):
    model: EntryText


class SuiteModel(ModelEntry):
    model_config = ConfigDict(allow_inf_nan=False)

    model: EntryText
    step: int | float | None = None


class BenchmarkEntry(BaseModel):
    task: EntryText
    name: EntryText = ""
    limit: int | None = Field(None, ge=1)
    epochs: int = Field(1, ge=1)
    arguments: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _gather_arguments(cls, value: object) -> object:
        given = given_keys({"task": value} if isinstance(value, str) else value)
        own = {key: given.pop(key) for key in ("task", "name", "limit", "epochs") if key in given}
        return own | {"arguments": given}

    @model_validator(mode="after")
    def _name_it(self) -> Self:
        task = re.split(r"[/\\@]", self.task)[-1].removesuffix(".py")
        if task == "visual_qa" and (data := self.arguments.get("dataset")):
            task = str(self.arguments.get("title") or Path(str(data)).stem)
        options = {key: value for key in DEPARTURES if (value := self.arguments.get(key))}
        self.name = self.name or told_apart(task, options)
        return self


class Suite(BaseModel):
    log_dir: EntryText = ""
    judge: SuiteJudge | None = None
    baseline: EntryText | None = None
    max_retries: int = Field(5, ge=0)
    max_connections: int | None = Field(None, ge=1)
    workers: int | None = Field(None, ge=1)
    log_images: bool = False
    models: list[SuiteModel] = Field(min_length=1)
    benchmarks: list[BenchmarkEntry] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: object) -> object:
        return given_keys(value, list(cls.model_fields))

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        check_distinct(names := [model.name for model in self.models], "models")
        check_distinct([entry.name for entry in self.benchmarks], "benchmarks")
        if self.baseline and self.baseline not in names:
            cause = f"no model has the name {self.baseline}.{nearest(self.baseline, names)}"
            raise BadValue(cause, "baseline")
        return self

    @property
    def shared(self) -> GenerateConfig:
        return GenerateConfig(max_retries=self.max_retries, max_connections=self.max_connections)


@dataclass(frozen=True)
class SuiteFile:
    source: YamlFile
    suite: Suite
    """Its `log_dir` is absolute."""

    @classmethod
    def read(cls, path: str | Path) -> "SuiteFile":
        source = YamlFile.read(file := user_path(path))
        suite = source.as_model(Suite)
        suite.log_dir = beside(file, suite.log_dir or f"logs/{file.stem}")
        return cls(source, suite)

    @property
    def shown(self) -> str:
        """Its path, for a command that the user will paste."""
        return str(self.source.file).removeprefix(os.getcwd() + os.sep)

    def data_of(self, entry: BenchmarkEntry) -> str | None:
        """The path of its data, if it names one that is on this machine."""
        data = entry.arguments.get("dataset")
        return (
            path if data and os.path.exists(path := beside(self.source.file, str(data))) else None
        )

    def task_of(self, entry: BenchmarkEntry) -> "QuestionTask":
        from eyechart.tasks.catalog import named_task  # It loads every benchmark.

        how = BuildContext(has_judge=self.suite.judge is not None)
        with chdir(self.source.file.parent), building(how), redirect_stdout(sys.stderr):
            return named_task(entry.task, entry.arguments)[0]

    def check_models(self, logs: Sequence[Source]) -> None:
        """Raises unless each name has the model, settings and address that it has in `logs`."""
        for n, model in enumerate(self.suite.models):
            now = {"model": model.model, **settings_of(model.config, model.model_args)}
            for log in (each for each in logs if each.label == model.name):
                refuse_changed_address(self.source, ("models", n), model, log.header)
                spec = log.header.eval  # Not the plan's settings, which include the task's own.
                settings = settings_of(spec.model_generate_config, spec.model_args)
                subject, then = f"{model.name} has run", {"model": spec.model, **settings}
                refuse_changed_model(self.source, ("models", n), subject, then, now)


def is_suite_file(location: str) -> bool:
    if not (location.lower().endswith((".yaml", ".yml")) and os.path.isfile(location)):
        return False
    try:
        content = YamlFile.read(Path(location)).content
    except EyechartError:  # Whoever reads it next names the fault.
        return False
    return isinstance(content, dict) and bool({"models", "benchmarks"} & {*map(plain_key, content)})
