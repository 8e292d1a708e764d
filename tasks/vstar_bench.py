"""V*Bench (Wu and Xie, arXiv 2312.14135): 191 questions on small details in large photographs."""

from inspect_ai import Task, task

from eyechart import Benchmark, ask, by_letter
from eyechart.datasets.vstar import PUBLISHED, to_question, vstar_rows
from eyechart.generated.questions import search_probes
from eyechart.options import logged_in_order
from eyechart.scorers.marking import letter_match
from eyechart.solvers.prompts import VSTAR_PROMPT, vstar_prompt
from eyechart.tasks.question_task import QuestionTask, prepare_run

VSTAR_BENCH = Benchmark(
    "vstar_bench",
    "V*Bench",
    source=PUBLISHED,
    licence="None confirmed for the data; its authors' code is MIT",
    rows=vstar_rows,  # In any of its four layouts.
    question=to_question,
    probes=search_probes,
    prompt=VSTAR_PROMPT,
    marking=by_letter(),
)


@task
@logged_in_order(
    "categories image_first circular zoom max_zooms blind max_side revision seed difficulty "
    "log_originals"
)
def vstar_bench(dataset: str | None = None, **options: object) -> Task:
    """Ask each multiple-choice question with its whole image, and read the letter chosen.

    docs/options.md explains the arguments.
    """
    run = prepare_run(VSTAR_BENCH, dataset, options)
    o = run.options
    return QuestionTask(
        run,
        dataset=run.samples(),
        setup=vstar_prompt(run.questions, o.image_first, o.blind, o.max_side, o.zooms),
        solver=ask(),
        scorer=letter_match(),
    )
