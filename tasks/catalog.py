"""The benchmarks that come with eyechart, found in this folder, and the task that runs each."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NamedTuple

from eyechart import tasks
from eyechart.datasets.benchmark import SETS, Benchmark
from eyechart.errors import EyechartError, brief
from eyechart.inspect_internals import load_task
from eyechart.options import nearest
from eyechart.tasks.question_task import QuestionTask


class Listing(NamedTuple):
    benchmark: Benchmark
    task: str


def _listings() -> Iterator[Listing]:
    """Importing a file also registers its task with Inspect."""
    for file in iter_modules(tasks.__path__):
        names = vars(import_module(f"eyechart.tasks.{file.name}"))
        for benchmark in (each for each in names.values() if isinstance(each, Benchmark)):
            if benchmark.name in names:  # Its task.
                yield Listing(benchmark, benchmark.name)
            elif benchmark.chosen_by and benchmark.name.startswith(file.name):
                yield Listing(benchmark, file.name)


CATALOG = {listing.benchmark.name: listing for listing in _listings()}


def members_of(name: str) -> list[str]:
    """The tasks of a set, each without its variants."""
    return [n for n, each in CATALOG.items() if n == each.task and each.benchmark.in_set == name]


def named_task(spec: str, arguments: Mapping[str, Any]) -> QuestionTask:
    """`spec` is a name in the catalog, a registered task, or FILE.py@NAME."""
    path, _, name = spec.partition("@")
    if (bare := path.removeprefix("eyechart/")) == "draw_guess":
        raise EyechartError("Draw & Guess has a file of its own: see `eyechart season play`.")
    file = path if path.endswith(".py") else None
    if listing := CATALOG.get(bare.lower()):
        name, arguments = f"eyechart/{listing.task}", {**listing.benchmark.chosen_by, **arguments}
    try:
        task = load_task(file, name if file or listing else path, dict(arguments))
    except EyechartError:
        raise
    except Exception as error:  # The user's own code.
        raise EyechartError(brief(f"{spec} failed: {error!r}")) from None
    if task is None:
        raise EyechartError(f"there is no task {spec}.{nearest(bare, [*CATALOG, *SETS])}")
    if not isinstance(task, QuestionTask):
        raise EyechartError(f"{spec} is not a task that `question_task` made.")
    return task
