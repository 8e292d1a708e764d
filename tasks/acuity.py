"""An eye chart for models: generated questions that get harder until each ability gives out."""

from typing import Annotated, Any

from inspect_ai import Task, task

from eyechart.datasets.benchmark import Benchmark, Marking
from eyechart.generated.chart_families import VERSION
from eyechart.generated.questions import PER_LEVEL, chart_questions
from eyechart.options import Between, parse_options
from eyechart.scorers.marking import acuity_match
from eyechart.solvers.ask import ask
from eyechart.solvers.prompts import perception_prompt
from eyechart.tasks.question_task import PreparedRun, QuestionTask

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
    from eyechart.generated.thresholds import threshold_notice  # It loads NumPy.

    unused = {name: options.pop(name) for name in _CHOOSING_DATA if name in options}
    parse_options(acuity, {"seed": seed, "per_level": per_level} | unused)
    # A preview would blur the very details that the chart asks about.
    options = {"blind": blind, "log_originals": True} | options
    questions = chart_questions(seed, families, per_level)
    run = PreparedRun(ACUITY, questions, options, ("families", "per_level"))
    dataset = run.samples()
    for sample, question in zip(dataset, questions.questions.values(), strict=True):
        # The viewer's list shows how hard each question is.
        amount, unit = question.details["amount"], str(question.details["unit"])
        sample.input = f"{amount:g} {unit.removesuffix('s' * (amount == 1))} · {sample.input}"
    solver = [perception_prompt(run.questions, **run.sending("blind")), ask()]
    return QuestionTask(run, dataset, solver, scorer=acuity_match(), closing=threshold_notice)
