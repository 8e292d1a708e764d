"""ChartQA (Masry and others, arXiv 2203.10244): reading and arithmetic on charts."""

from inspect_ai import Task, task

from eyechart import Benchmark, Hub, Question, Row, by_rule, question_task
from eyechart.datasets.benchmark import IN_A_PHRASE


def to_question(row: Row) -> Question:
    kind = row.label("type")
    return Question(
        id=row.number,
        text=row["question"],
        images=row["image"],
        answer=row.text("answer"),  # "[2014, 2016]" is one answer.
        category=next((f"{name}_test" for name in ("human", "augmented") if name in kind), kind),
    )


CHARTQA = Benchmark(
    "chartqa",
    "ChartQA",
    in_set="documents",
    about="Reading and arithmetic on bar, line and pie charts. A number may be 5% off.",
    about_zh="读取柱状图、折线图和饼图并进行计算，数值允许 5% 的误差。",
    source=Hub(
        "lmms-lab-encoder/ChartQA",
        "data/test-*.parquet",
        revision="9e63b7df1592a1c2158e735cc1725454aef0d6d9",
        rows=2500,
    ),
    licence="None stated on the hub; its authors' repository is reported to be GPL-3.0",
    columns=("question", "answer", "image"),
    spellings={"type": ["split", "category"], "image": "image_path"},
    question=to_question,
    grouping="type",
    prompt=IN_A_PHRASE,
    marking=by_rule("relaxed"),
    cluster_by="image",
    authors_rule="chartqa",
    published={"Qwen2.5-VL-7B": 0.8784, "VILA-13B": 0.5856},
    published_by="public replies, marked by the usual rule; not from the authors",
)


@task
def chartqa(dataset: str | None = None, **options: object) -> Task:
    return question_task(CHARTQA, dataset, **options)
