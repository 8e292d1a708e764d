"""PerceptionBench (Moonshot AI, arXiv 2607.24957): 3,000 open questions on ten capabilities."""

from typing import Any

from inspect_ai import Task, task

from eyechart.capabilities import SHORT_NAMES
from eyechart.datasets.benchmark import Benchmark, Judge
from eyechart.datasets.perceptionbench import PUBLISHED, to_question
from eyechart.datasets.sources import Hub
from eyechart.generated.probes import perception_probes
from eyechart.scorers.marking import by_judge
from eyechart.solvers.ask import ask
from eyechart.solvers.perception_prompt import perception_request
from eyechart.store.published import PUBLISHED_SCORES, SOURCES
from eyechart.tasks.question_task import question_task

PERCEPTIONBENCH = Benchmark(
    "perceptionbench",
    "PerceptionBench",
    about={
        "en": "Open questions that each test one capability of visual perception.",
        "zh": "开放式问题，每道题只考查一项视觉感知能力。",
    },
    # The dataset.
    source=Hub.of(PUBLISHED, rows=3000, megabytes=1600),
    licence="CC BY-NC 4.0: no commercial use",
    spellings={"problem": ["question"], "error_category": ["category"]},
    question=to_question,
    id_column="index",
    category_column="error_category",
    cache_index=True,
    categories=SHORT_NAMES,
    grouping="capability",
    probes=perception_probes,
    probes_title={"en": "Perception probes", "zh": "感知生成题"},
    # The solver chain. The paper adds no instruction.
    request=perception_request,
    solver=ask,
    # The scorer.
    marking=by_judge(),
    published=PUBLISHED_SCORES / "perceptionbench.csv",
    published_by=SOURCES["perceptionbench"],
)


@task
def perceptionbench(
    dataset: str | None = None,
    categories: str | list[str] | None = None,
    judge: Judge = "model",
    judge_prompt: str | None = None,
    hint: bool = False,
    blind: bool = False,
    max_side: int | None = None,
    revision: str | None = None,
    seed: int | None = 0,
    difficulty: int | None = 1,
    log_originals: bool = False,
    **options: Any,
) -> Task:
    """Ask each question with its images; a judge compares the reply with the reference.

    Only the defaults are the paper's protocol. docs/options.md explains the arguments.
    """
    # Named one by one only because callers may give them by position.
    options |= {name: value for name, value in locals().items() if name != "options"}
    return question_task(PERCEPTIONBENCH, **options)
