"""An eye chart for models: generated questions that get harder until each ability gives out."""

from typing import Annotated, Any

from inspect_ai import Task, task

from eyechart.datasets.benchmark import Benchmark, Marking
from eyechart.datasets.questions import Question, readable_text
from eyechart.generated.chart_families import VERSION
from eyechart.generated.questions import PER_LEVEL, chart_questions
from eyechart.generated.thresholds import threshold_notice
from eyechart.options import Between, parse_options
from eyechart.scorers.acuity_match import acuity_match
from eyechart.solvers.ask import ask
from eyechart.solvers.prompts import perception_prompt, prompt_arguments
from eyechart.tasks.question_task import QuestionTask, prepare_run


def _with_its_level(question: Question) -> str:
    """The viewer's list shows how hard each question is."""
    amount, unit = question.details["amount"], str(question.details["unit"])
    return f"{amount:g} {unit.removesuffix('s' * (amount == 1))} · {readable_text(question)}"


ACUITY = Benchmark("acuity", "Acuity", version=VERSION, marking=Marking("match", acuity_match))
_CHOOSING_DATA = ("dataset", "categories", "revision", "difficulty", "sheet", "files")


@task
def acuity(
    seed: Annotated[int, Between(0)] = 0,
    families: str | list[str] | None = None,
    per_level: Annotated[int, Between(1)] = PER_LEVEL,
    blind: bool = False,
    **options: Any,
) -> Task:
    """Ask each family at every level, and fit the threshold at which the model gives out.

    Args:
        seed: Which questions. Thresholds compare across seeds.
        families: Only these, by name or by capability: "letters,Count".
        per_level: Questions at each level, rounded up so that its answers are equally frequent.
        blind: Send no images.
        options: Those of every benchmark (docs/options.md), except the ones that choose data.
    """
    unused = {name: options.pop(name) for name in _CHOOSING_DATA if name in options}
    parse_options(acuity, {"seed": seed, "per_level": per_level} | unused)
    # A preview would blur the very details that the chart asks about.
    options = {"blind": blind, "log_originals": True} | options
    questions = chart_questions(seed, families, per_level)
    run = prepare_run(ACUITY, questions, options, ("families", "per_level"))
    return QuestionTask(
        run,
        dataset=run.samples(_with_its_level),
        setup=perception_prompt(run.questions, **prompt_arguments(run.options, "blind")),
        solver=ask(),
        scorer=acuity_match(),
        closing=threshold_notice,
    )
