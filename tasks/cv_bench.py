"""CV-Bench (Tong and others, arXiv 2406.16860): counts and relations in 2D, depth in 3D."""

from inspect_ai import Task, task

from eyechart import Benchmark, Headline, Hub, Prompt, Question, Row, by_letter, question_task
from eyechart.datasets.choices import choices_of


def to_question(row: Row) -> Question:
    return Question(
        id=row.identifier("filename"),  # `idx` may start again in the second file.
        text=row["prompt"],
        images=row["image"],
        choices=choices_of(row, row.text("prompt"), row.get("choices")),
        answer=row["answer"],
        category=row["task"],
        details={name: row.label(name) for name in ("source", "type", "source_filename")},
    )


def _is_3d(question: Question) -> bool:
    return str(question.details["source"]).lower() == "omni3d"


CV_BENCH = Benchmark(
    "cv_bench",
    "CV-Bench",
    in_set="perception",
    about="Counting and spatial relations in 2D, and depth order and distance in 3D.",
    about_zh="二维的计数与空间关系，以及三维的深度顺序与距离。",
    source=Hub(
        "nyu-visionx/CV-Bench",
        ["test_2d.parquet", "test_3d.parquet"],
        revision="bc284db50d036958861cb60cdd7b77612052ce0d",
        rows=2638,
    ),
    licence="Apache-2.0; the images keep their sources' terms",
    columns=("filename", "task", "image", "prompt", "answer", "source"),
    spellings={"filename": "index", "task": "category", "prompt": "question"},
    question=to_question,
    grouping="task",
    prompt=Prompt(image_first=True),  # Each row lists its own options.
    marking=by_letter(),
    headline=Headline(
        "the mean of 2D and 3D",
        "2D 与 3D 的平均分",
        mean_of="source",
        weights={"ADE20K": 1 / 4, "COCO": 1 / 4, "Omni3D": 1 / 2},
    ),
    figures={
        "2D": Headline(
            "the mean of ADE20K and COCO",
            "ADE20K 与 COCO 的平均分",
            mean_of="source",
            only=lambda question: not _is_3d(question),
        ),
        "3D": Headline("the accuracy on Omni3D", "Omni3D 上的准确率", only=_is_3d),
    },
    cluster_by="source_filename",
    published={"Cambrian-1-34B": 0.7685, "Cambrian-1-8B": 0.7215, "GPT-4V": 0.6905},
    published_by="a reprint of the Cambrian-1 paper: the mean of its figures for 2D and 3D",
)


@task
def cv_bench(dataset: str | None = None, **options: object) -> Task:
    return question_task(CV_BENCH, dataset, **options)
