"""The one parser of `-T` arguments, which arrive as whatever YAML made of them."""

import difflib
import inspect
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from eyechart.errors import EyechartError

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


def closest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The known name that `name` is most like, in any letter case."""
    spellings = {each.casefold(): each for each in known}
    found = difflib.get_close_matches(name.casefold(), spellings, 1, likeness)
    return spellings[found[0]] if found else None


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence to add to a message about an unknown `name`; empty if no name is like it."""
    return f" Did you mean {near}?" if (near := closest(name, known)) else ""


@dataclass(frozen=True)
class Between:
    """Marks a whole number: `Annotated[int, Between(1, 6)]`."""

    least: int
    most: int | None = None


@dataclass(frozen=True)
class BuildContext:
    """What a task is told as it is built for a suite or from a log.

    Arguments would not do, since a user's task that wraps one of ours may not pass them on.
    """

    has_judge: bool | None = None
    """Whether a judge is named. None leaves that to the `grader` role."""
    presets: Mapping[str, object] = field(default_factory=dict)
    """Values for the options that are not given."""
    is_from_log: bool = False
    """A log may hold unknown arguments, which its release ignored."""
    keeps_whole: bool = False
    """Its run sent an image with several pages or frames as it is."""
    limit: int | None = None
    """Only so many of the first questions are needed."""
    load: Callable[[Any, Any], Any] | None = None
    """From a benchmark and its options to its questions, in place of `load_questions`."""


_building = ContextVar("eyechart_building", default=BuildContext())  # noqa: B039 (it is frozen)
being_built = _building.get


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


building = partial(setting, _building)


def logged_in_order(names: str) -> Callable[[F], F]:
    """For a task of `dataset` and `**options`: have Inspect log these options in this order.

    `inspect eval-set` knows a log by its arguments, in the order of the task's signature.
    """

    def declare(function: F) -> F:
        signature = inspect.signature(function)
        dataset, others = signature.parameters.values()
        kind = inspect.Parameter.KEYWORD_ONLY
        named = [inspect.Parameter(name, kind, default=None) for name in names.split()]
        vars(function)["__signature__"] = signature.replace(parameters=[dataset, *named, others])
        return function

    return declare


def parse_options(
    declared: Callable[..., object], given: Mapping[str, object], also: Sequence[str] = ()
) -> dict[str, Any]:
    """`given`, checked against the annotations of `declared`. `also` are the task's other names."""
    parameters = inspect.signature(declared).parameters.values()
    types = {each.name: each.annotation for each in parameters if each.kind is not each.VAR_KEYWORD}
    for name, value in given.items():
        if name in types:
            _check(name, value, types[name])
        elif not being_built().is_from_log:
            known = [*also, *types]
            hint = " To name a run, use --metadata name=NAME." * (name in ("name", "run_name"))
            hint = hint or nearest(name, known) or f" This task takes {', '.join(known)}."
            raise EyechartError(f"-T {name}: there is no such option.{hint}")
    return {name: value for name, value in given.items() if name in types}


def _check(name: str, value: object, annotation: Any) -> None:
    """Paths and names are not checked here, but where they are looked up."""
    kind, *marks = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    kinds = get_args(kind) if get_origin(kind) in (Union, UnionType) else [kind]
    if value is None and NoneType in kinds:
        return
    if marks:
        least, most = marks[0].least, marks[0].most
        if type(value) is not int or not least <= value <= (most or value):
            typed = "null" if value is None else value
            bounds = f"from {least} to {most}" if most else f"of at least {least}"
            raise EyechartError(f"-T {name} must be a whole number {bounds}, not {typed!r}.")
    elif kind is bool and value not in (True, False):  # A misspelt "flase" would count as true.
        raise EyechartError(f"-T {name} must be true or false, not {value!r}.")
    elif get_origin(kinds[0]) is Literal:
        check_choice(name, value, get_args(kinds[0]))


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise EyechartError(f"-T {name} must be {' or '.join(choices)}, not {value!r}.")


def as_text(value: object) -> str:
    """A path or name as typed: Inspect splits `-T` values at commas and parses numbers."""
    if isinstance(value, list):
        return ",".join(map(str, value))
    if isinstance(value, dict):  # It held a colon.
        return ",".join(
            f"{key}: {'' if each is None else each}".strip() for key, each in value.items()
        )
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def as_names(value: object) -> list[str]:
    """A list of names, given as one or as comma-separated text."""
    items = value if isinstance(value, list | tuple) else str(value).split(",")
    return [name for item in items if (name := str(item).strip())]


def as_pairs(value: object) -> dict[str, Any]:
    """A mapping, or text such as a:1,b:2. A name alone has None."""
    if isinstance(value, Mapping):
        return {str(name): each for name, each in value.items()}
    pairs = (re.split("[:=]", pair, maxsplit=1) for pair in as_names(value))
    return {name.strip(): rest[0].strip() if rest else None for name, *rest in pairs}
