from inspect_ai.solver import Solver  # FORWARD

from eyechart.datasets.benchmark import TaskOptions
from eyechart.datasets.questions import QuestionSet
from eyechart.solvers.prompts import perception_prompt, prompt_arguments


def chart_request(questions: QuestionSet, options: TaskOptions) -> Solver:
    return perception_prompt(questions, **prompt_arguments(options, "blind"))
