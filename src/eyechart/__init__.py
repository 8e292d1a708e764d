"""Vision benchmarks for multimodal models, as Inspect tasks. docs/python.md describes this API."""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eyechart.api import compare as compare
    from eyechart.api import gate as gate
    from eyechart.api import run_suite as run_suite
    from eyechart.datasets.benchmark import Benchmark as Benchmark
    from eyechart.datasets.benchmark import Headline as Headline
    from eyechart.datasets.benchmark import Prompt as Prompt
    from eyechart.datasets.choices import Choices as Choices
    from eyechart.datasets.hub import Hub as Hub
    from eyechart.datasets.questions import Question as Question
    from eyechart.errors import EyechartError as EyechartError
    from eyechart.files.rows import BadRow as BadRow
    from eyechart.files.rows import Row as Row
    from eyechart.results.frames import answers_df as answers_df
    from eyechart.results.frames import runs_df as runs_df
    from eyechart.scorers.marking import by_judge as by_judge
    from eyechart.scorers.marking import by_kind as by_kind
    from eyechart.scorers.marking import by_letter as by_letter
    from eyechart.scorers.marking import by_rule as by_rule
    from eyechart.solvers.ask import ask as ask
    from eyechart.store.marks import Outcome as Outcome
    from eyechart.tasks.question_task import question_task as question_task

# Each name above is imported when it is first used, so that `eyechart --help` starts at once.
_MODULES = {
    node.names[0].name: node.module
    for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
    if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("eyechart.")
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'eyechart' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
