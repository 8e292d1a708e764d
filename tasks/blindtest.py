"""BlindTest (Rahmanzadehgervi and others, arXiv 2407.06581): very simple geometry."""

from inspect_ai import Task, task

from eyechart import Benchmark, Headline, Hub, Prompt, Question, Row, by_kind, question_task
from eyechart.files.rows import as_list


def to_question(row: Row) -> Question:
    name = row.label("task")
    return Question(
        id=row.number,
        text=row["prompt"],
        images=row["image"],
        answer=next(iter(as_list(row["groundtruth"])), ""),
        rule="asked_form",
        category=name,
        # The paper's table has one column for the two kinds of grid.
        details={"column": "Counting Grid" if name.startswith("Counting Grid") else name},
    )


BLINDTEST = Benchmark(
    "blindtest",
    "BlindTest",
    in_set="perception",
    about="Very simple geometry: crossing lines, touching circles, counting shapes.",
    about_zh="极简单的几何题：线条相交、圆是否相切、数图形。",
    source=Hub(
        "XAI/vlmsareblind",
        "data/valid-00000-of-00001.parquet",
        revision="8c9b35b2b1e5f718c29f683306a8885b32be9c66",
        rows=8016,
        megabytes=84,
    ),
    licence="MIT",
    columns=("task", "image", "prompt", "groundtruth"),
    spellings={"task": "category", "prompt": "question", "groundtruth": ["answers", "answer"]},
    question=to_question,
    grouping="task",
    prompt=Prompt(image_first=True),  # Each row has its own instruction.
    marking=by_kind(),
    headline=Headline(
        "the mean of the tasks, with the two kinds of grid as one",
        "各任务的平均分（两种网格题合为一项）",
        mean_of="column",
    ),
    cluster_by="image",  # Each is asked about in two wordings.
    published={"Claude 3.5 Sonnet": 0.7494, "Gemini 1.5 Pro": 0.6500, "GPT-4o": 0.4847},
    published_by="Table 1 in the README of BlindTest's authors",
)


@task
def blindtest(dataset: str | None = None, **options: object) -> Task:
    return question_task(BLINDTEST, dataset, **options)
