"""What a suite is to ask: by its file, or else by its newest logs."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import chdir, redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product, takewhile
from operator import eq
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import (
    BaseModel,
    Field,
    FiniteFloat,
    ValidationError,
    field_validator,
    model_validator,
)

from eyechart.calls import models
from eyechart.calls.models import EntryText, ModelEntry, beside
from eyechart.datasets.benchmark import DEPARTURES, SETS
from eyechart.errors import EyechartError
from eyechart.files.text import user_path
from eyechart.files.yaml import BadValue, YamlFile, plain_key
from eyechart.options import BuildContext, building, nearest
from eyechart.store.logs import Source, folder_of, real
from eyechart.store.record import CellRecord, RunRecord
from eyechart.store.settings import settings_of, told_apart
from eyechart.tasks.catalog import members_of, named_task
from eyechart.tasks.question_task import QuestionTask


class SuiteJudge(ModelEntry):
    model: EntryText


class _Item(BaseModel):
    place: int = 0
    """In the file's list, where a set or a sweep is one item."""
    swept: tuple[str, str] | None = None
    """The name of its sweep, and its own setting."""


class SuiteModel(ModelEntry, _Item):
    model: EntryText
    step: int | FiniteFloat | None = None


class BenchmarkEntry(_Item):
    task: EntryText
    name: EntryText = ""
    limit: int | None = Field(None, ge=1)
    epochs: int = Field(1, ge=1)
    arguments: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _gather_arguments(cls, value: object) -> object:
        given = models.given_keys({"task": value} if isinstance(value, str) else value)
        if "set" in given and "task" not in given:
            if (name := given.pop("set")) not in SETS:
                raise BadValue(f"there is no set {name}.{nearest(str(name), SETS)}", "set")
            given["task"] = name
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


class Suite(models.RunFile):
    judge: SuiteJudge | None = None
    baseline: EntryText | None = None
    workers: int | None = Field(None, ge=1)
    log_images: bool = True
    models: list[SuiteModel] = Field(min_length=1)
    benchmarks: list[BenchmarkEntry] = Field(min_length=1)

    @field_validator("models", "benchmarks", mode="wrap")
    @classmethod
    def _with_sweeps_listed(cls, items: object, read: Callable[[object], Any]) -> Any:
        """Each combination of a sweep's values is an item."""
        listed = items if isinstance(items, list) else []
        given = [models.given_keys(item) if isinstance(item, dict) else item for item in listed]
        sweeps = [item.pop("sweep", None) if isinstance(item, dict) else None for item in given]
        bare = zip(listed, given, sweeps, strict=True)
        found = read([raw if own is None else item for raw, item, own in bare] or items)
        models.check_distinct(
            [each.name + repr(own) * bool(own) for each, own in zip(found, sweeps, strict=True)]
        )
        entries = []
        for place, (whole, item, sweep) in enumerate(zip(found, given, sweeps, strict=True)):
            entries += [whole.model_copy(update={"place": place})] * (sweep is None)
            for values in () if sweep is None else _combinations(sweep, place):
                setting = ", ".join(
                    f"{name}={'default' if v is None else v}" for name, v in values.items()
                )
                try:
                    [own] = read([item | values | {"name": f"{whole.name} ({setting})"}])
                except ValidationError as error:
                    raise BadValue(
                        f"{setting}: {error.errors()[0]['msg']}", place, "sweep"
                    ) from None
                entries.append(
                    own.model_copy(update={"place": place, "swept": (whole.name, setting)})
                )
        return entries

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        names = [model.name for model in self.models]
        self.benchmarks = list(_with_sets_listed(self.benchmarks))
        if self.baseline and self.baseline not in names:
            cause = f"no model has the name {self.baseline}.{nearest(self.baseline, names)}"
            raise BadValue(cause, "baseline")
        return self


def _combinations(sweep: object, place: int) -> list[dict[str, object]]:
    lists = {plain_key(n): v for n, v in sweep.items()} if isinstance(sweep, dict) else {}
    if not lists or not all(
        isinstance(v, list) and len(v) == len({*map(repr, v)}) > 1 for v in lists.values()
    ):
        raise BadValue("expected different values, like {max_side: [512, 1024]}", place, "sweep")
    if fixed := lists.keys() & {"task", "name", "dataset", "limit", "epochs", "categories", "step"}:
        raise BadValue(f"{min(fixed)} can't be swept. Give each value an entry", place, "sweep")
    return [dict(zip(lists, values, strict=True)) for values in product(*lists.values())]


def _with_sets_listed(entries: Sequence[BenchmarkEntry]) -> Iterator[BenchmarkEntry]:
    """A set's options go to each member, except one that has an entry of its own by that name."""
    taken = {entry.name for entry in entries}
    for entry in entries:
        if entry.task not in SETS:
            yield entry
            continue
        if "dataset" in entry.arguments or not entry.name.startswith(entry.task):
            cause = f"{entry.task} is a set, so it takes no `name` or `dataset`. Add an entry for"
            raise BadValue(
                f"{cause} each of its benchmarks that needs one.", "benchmarks", entry.place
            )
        for task in members_of(entry.task):
            if (name := task + entry.name.removeprefix(entry.task)) not in taken:
                whole = entry.swept and task + entry.swept[0].removeprefix(entry.task)
                swept = entry.swept and (whole, entry.swept[1])
                yield entry.model_copy(update={"task": task, "name": name, "swept": swept})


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
    def short_path(self) -> str:
        """Its path, for a command that the user will paste."""
        return str(self.source.file).removeprefix(os.getcwd() + os.sep)

    def data_of(self, entry: BenchmarkEntry) -> str | None:
        """The path of its data, if it names one that is on this machine."""
        path = beside(self.source.file, str(data := entry.arguments.get("dataset")))
        return path if data and os.path.exists(path) else None

    def fits(self, entry: BenchmarkEntry, record: RunRecord) -> bool:
        """Whether `record` is of that task and file, under whatever name."""
        is_same_task = "@" in entry.task or entry.task.rpartition("/")[2] == record.benchmark
        data = self.data_of(entry)
        return is_same_task and (not data or real(data) == real(record.data.location))

    def lists(self, log: Source) -> bool:
        name = cell_of(log).benchmark
        return any(e.name == name or self.fits(e, log.record) for e in self.suite.benchmarks)

    def task_of(self, entry: BenchmarkEntry, load: Any = None, **more: object) -> QuestionTask:
        how = BuildContext(has_judge=self.suite.judge is not None, load=load)
        with chdir(self.source.file.parent), building(how), redirect_stdout(sys.stderr):
            return named_task(entry.task, entry.arguments | more)

    def check_models(self, logs: Sequence[Source]) -> None:
        """Raises unless each name has the model, settings and address that it has in `logs`."""
        for n, model in ((each.place, each) for each in self.suite.models):
            now = {"model": model.model, **model.settings}
            for log in (each for each in logs if each.label == model.name):
                models.refuse_changed_address(self.source, ("models", n), model, log.header)
                spec = log.header.eval  # Not the plan's settings, which include the task's own.
                settings = settings_of(spec.model_generate_config, spec.model_args)
                subject, then = f"{model.name} has run", {"model": spec.model, **settings}
                models.refuse_changed_model(self.source, ("models", n), subject, then, now)


def is_suite_file(location: str) -> bool:
    if not (location.lower().endswith((".yaml", ".yml")) and os.path.isfile(location)):
        return False
    try:
        content = YamlFile.read(Path(location)).content
    except EyechartError:  # Whoever reads it next names the fault.
        return False
    return isinstance(content, dict) and bool({"models", "benchmarks"} & {*map(plain_key, content)})


class ModelRow(NamedTuple):
    name: str
    model: str
    step: float | None = None


@dataclass(eq=False)
class Plan:
    """One suite among some logs."""

    path: Path
    folder: str
    given: SuiteFile | None = None
    """Its file, if the user named that."""
    logs: list[Source] = field(default_factory=list)
    """Newest first."""
    replaced: list[Source] = field(default_factory=list)
    """Those of a benchmark that the suite has since asked or marked in another way."""

    @cached_property
    def file(self) -> SuiteFile | None:
        """None unless it is on this machine, and still logs to `folder`."""
        with suppress(EyechartError, OSError):
            if real((file := self.given or SuiteFile.read(self.path)).suite.log_dir) == self.folder:
                return file
        return None

    @property
    def entries(self) -> dict[str, BenchmarkEntry]:
        return {entry.name: entry for entry in self.given.suite.benchmarks} if self.given else {}

    @property
    def models(self) -> list[ModelRow]:
        listed = self.given.suite.models if self.given else []
        return [ModelRow(model.name, model.model, model.step) for model in listed]

    @property
    def benchmarks(self) -> list[str]:
        return list(self.entries or cell_of(self.logs[0]).benchmarks)

    @cached_property
    def newest(self) -> dict[str, Source]:
        """The newest log under each benchmark's name."""
        return {cell_of(log).benchmark: log for log in reversed(self.logs)}

    @property
    def current(self) -> dict[str, Source]:
        """Of those, the ones that the suite still lists."""
        return {name: self.newest[name] for name in self.benchmarks if name in self.newest}

    def limit(self, log: Source, model: str | None) -> int:
        """How many questions `model` is to have. One that has left the suite is to have no more."""
        cell = next(cell_of(each) for each in self.logs if version_of(each) == version_of(log))
        limit, entry = cell.planned, self.entries.get(cell.benchmark)
        if entry and version_of(self.newest[cell.benchmark]) == version_of(log):
            limit = min(entry.limit or cell.size, cell.size)
        is_listed = any(row.name == model for row in self.models)
        return limit if is_listed else min(limit, cell_of(log).planned)


def cell_of(log: Source) -> CellRecord:
    assert log.record.suite is not None
    return log.record.suite


def version_of(log: Source) -> tuple[str, str]:
    return cell_of(log).asking, cell_of(log).marking


def plans_of(sources: Sequence[Source], given: Iterable[SuiteFile] = ()) -> list[Plan]:
    """Those `given`, and one for each other suite that left logs. `sources` are oldest first."""
    plans = [Plan(file.source.file, real(file.suite.log_dir), file) for file in given]
    known: dict[tuple[Path, str], Plan] = {}
    for log in (source for source in reversed(sources) if source.record.suite):
        if (origin := (file_of(log), real(folder_of(log.header)))) not in known:
            known[origin] = _same_suite(Plan(*origin), plans)
            plans += [] if known[origin] in plans else [known[origin]]
        known[origin].logs.append(log)
    return plans


def file_of(log: Source) -> Path:
    """A suite builds its tasks in its file's folder."""
    return Path(log.record.launch_folder, Path(cell_of(log).file).name)


def _same_suite(new: Plan, plans: Sequence[Plan]) -> Plan:
    """A file of the same name is the same suite, moved, unless the first still logs here too."""

    def common_end(plan: Plan) -> int:
        return sum(takewhile(bool, map(eq, reversed(new.path.parts), reversed(plan.path.parts))))

    here = [plan for plan in plans if plan.folder == new.folder]
    exact = [plan for plan in here if real(plan.path) == real(new.path)]
    moved = (plan for plan in here if common_end(plan) and not new.file)
    return exact[0] if exact else max(moved, key=common_end, default=new)
