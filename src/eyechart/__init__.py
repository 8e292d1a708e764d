"""Vision benchmarks for multimodal models, as Inspect tasks. docs/python.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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
    from eyechart.store.outcomes import Outcome as Outcome
    from eyechart.tasks.question_task import question_task as question_task

# By module. Each is imported when it is first used, so that `eyechart --help` starts at once.
_PUBLIC = {
    "datasets.benchmark": ["Benchmark", "Headline", "Prompt"],
    "datasets.choices": ["Choices"],
    "datasets.questions": ["Question"],
    "datasets.hub": ["Hub"],
    "errors": ["EyechartError"],
    "files.rows": ["BadRow", "Row"],
    "results.frames": ["answers_df", "runs_df"],
    "scorers.marking": ["by_judge", "by_kind", "by_letter", "by_rule"],
    "solvers.ask": ["ask"],
    "store.outcomes": ["Outcome"],
    "tasks.question_task": ["question_task"],
}
__all__ = [name for names in _PUBLIC.values() for name in names]


def __getattr__(name: str) -> object:
    for module, names in _PUBLIC.items():
        if name in names:
            return getattr(import_module(f"eyechart.{module}"), name)
    raise AttributeError(f"module 'eyechart' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
