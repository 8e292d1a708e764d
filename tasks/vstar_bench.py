"""V*Bench (Wu and Xie, arXiv 2312.14135): 191 questions on small details in large photographs."""

from dataclasses import replace
from typing import Any

from inspect_ai import Task, task

from eyechart.datasets.benchmark import Benchmark
from eyechart.datasets.sources import Hub
from eyechart.datasets.vstar import PUBLISHED, to_question
from eyechart.datasets.vstar_layouts import CATEGORIES, LISTING, read_rows
from eyechart.generated.probes import search_probes
from eyechart.scorers.marking import by_letter
from eyechart.solvers.ask import ask
from eyechart.solvers.vstar_prompt import PROMPT, vstar_request
from eyechart.store.published import PUBLISHED_SCORES, SOURCES
from eyechart.tasks.question_task import question_task

VSTAR_BENCH = Benchmark(
    "vstar_bench",
    "V*Bench",
    about={
        "en": "Multiple-choice questions on small details in large photographs.",
        "zh": "针对高分辨率照片中微小细节的选择题。",
    },
    # The dataset, in any of its four layouts.
    source=replace(Hub.of(PUBLISHED), other_names=(*CATEGORIES, LISTING)),
    licence="None confirmed for the data; its authors' code is MIT",
    rows=read_rows,
    question=to_question,
    probes=search_probes,
    probes_title={"en": "Search probes", "zh": "搜索生成题"},
    # The solver chain.
    prompt=PROMPT,
    request=vstar_request,
    solver=ask,
    # The scorer.
    marking=by_letter(),
    published=PUBLISHED_SCORES / "vstar_bench.csv",
    published_by=SOURCES["vstar_bench"],
)


@task
def vstar_bench(
    dataset: str | None = None,
    categories: str | list[str] | None = None,
    image_first: bool = False,
    circular: bool = False,
    zoom: bool = False,
    max_zooms: int | None = None,
    blind: bool = False,
    max_side: int | None = None,
    revision: str | None = None,
    seed: int | None = 0,
    difficulty: int | None = 1,
    log_originals: bool = False,
    **options: Any,
) -> Task:
    """Ask each multiple-choice question with its whole image, and read the letter chosen.

    docs/options.md explains the arguments.
    """
    # Named one by one only because callers may give them by position.
    options |= {name: value for name, value in locals().items() if name != "options"}
    return question_task(VSTAR_BENCH, **options)
