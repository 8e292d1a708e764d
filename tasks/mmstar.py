"""MMStar (Chen and others, arXiv 2403.20330): 1,500 questions that need the image."""

from inspect_ai import Task, task

from eyechart import Benchmark, Hub, Prompt, Question, Row, by_letter, question_task
from eyechart.datasets.choices import choices_of


def to_question(row: Row) -> Question:
    return Question(
        id=row.identifier("index"),
        text=row["question"],
        images=row["image"],
        choices=choices_of(row, row.text("question")),
        answer=row["answer"],
        category=row["category"],
        details={"l2_category": row.label("l2_category")},
    )


MMSTAR = Benchmark(
    "mmstar",
    "MMStar",
    in_set="perception",
    about="Multiple-choice questions on six skills, chosen because they need the image.",
    about_zh="考查六项能力的选择题，每道题都必须看图才能作答。",
    source=Hub(
        "Lin-Chen/MMStar",
        "mmstar.parquet",
        revision="bc98d668301da7b14f648724866e57302778ab27",
        rows=1500,
    ),
    licence="None stated by its authors",
    columns=("index", "question", "image", "answer", "category"),
    spellings={"l2_category": []},
    question=to_question,
    prompt=Prompt("Question: {question}\n", image_first=True),  # The authors' default.
    marking=by_letter(),
    authors_rule="mmstar",
    published={"GPT-4o": 0.639, "Claude 3.5 Sonnet": 0.622, "LLaVA-Next-34B": 0.5207},
    published_by="the Qwen2-VL README; LLaVA-Next-34B from MMStar's authors, by their own rule",
)


@task
def mmstar(dataset: str | None = None, **options: object) -> Task:
    return question_task(MMSTAR, dataset, **options)
