"""PerceptionBench (Moonshot AI, arXiv 2607.24957): 3,000 open questions on ten capabilities."""

from inspect_ai import Task, task

from eyechart import Benchmark, Hub, Question, Row, ask, by_judge
from eyechart.generated.questions import perception_probes
from eyechart.options import logged_in_order
from eyechart.scorers.marking import perception_judge
from eyechart.solvers.prompts import perception_prompt
from eyechart.store.description import SHORT_NAMES, canonical_category
from eyechart.tasks.question_task import PreparedRun, QuestionTask

# The revision and hash are a third party's report, and are not confirmed.
PUBLISHED = Hub(
    "moonshotai/PerceptionBench",
    "PerceptionBench.jsonl",
    revision="6ba8c3135c7675ad6a5c141536a86b9460c70960",
    sha256="f84afb46c3c150b572481ca34b351d6afb1c31b98fef0c0c46d7659333573c47",
    rows=3000,
    megabytes=1600,
)


def to_question(row: Row) -> Question:
    source = {"source_bmk": row.label("source_bmk") or "NA", "source_idx": row.label("source_idx")}
    return Question(
        category=canonical_category(row.label("error_category")),
        id=row.identifier("index"),
        text=row.text("problem"),
        answer=row.text("answer").strip(),
        images=row["image"],
        hint=row.optional_text("hint"),
        details=source,
    )


PERCEPTIONBENCH = Benchmark(
    "perceptionbench",
    "PerceptionBench",
    in_set="perception",
    source=PUBLISHED,
    licence="CC BY-NC 4.0: no commercial use",
    spellings={"problem": "question", "error_category": "category"},
    question=to_question,
    cache_index=True,
    categories=SHORT_NAMES,
    probes=perception_probes,  # For `-T dataset=probes`.
    marking=by_judge(),  # For `-T judge=match` and `fallback`, which depart from the paper.
)


@task
@logged_in_order(
    "categories judge judge_prompt hint blind max_side revision seed difficulty log_originals"
)
def perceptionbench(dataset: str | None = None, **options: object) -> Task:
    """Ask each question with its images; a judge compares the reply with the reference.

    Only the defaults are the paper's protocol. docs/options.md explains the arguments.
    """
    run = PreparedRun(PERCEPTIONBENCH, dataset, options)
    return QuestionTask(
        run,
        dataset=run.samples(),  # Each row of PUBLISHED, or of `dataset`, through `to_question`.
        solver=[
            # The problem with its images in place. The paper adds no instruction.
            perception_prompt(run.questions, **run.sending("hint", "blind", "max_side")),
            ask(),
        ],
        scorer=perception_judge(run.judge_file),
    )
