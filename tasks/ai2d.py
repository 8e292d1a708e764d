"""AI2D (Kembhavi and others, arXiv 1603.07396): reading school science diagrams."""

from inspect_ai import Task, task

from eyechart import (
    BadRow,
    Benchmark,
    Choices,
    Hub,
    Prompt,
    Question,
    Row,
    by_letter,
    question_task,
)
from eyechart.datasets.choices import LETTER, options_in_columns
from eyechart.files.rows import as_list


def to_question(row: Row) -> Question:
    options = [str(option) for option in as_list(row.get("options"))] or options_in_columns(row)
    choices = Choices.lettered(row.text("question"), options, "{}. ")
    # The hub's key counts from 0, even where the options are numbers. VLMEvalKit's is a letter.
    key = row.identifier("answer")
    if isinstance(key, int) and key not in range(len(options)):
        raise BadRow(f"the answer {key} is not from 0 to {len(options) - 1}")
    return Question(
        id=row.number,
        text=choices.text(),
        images=row["image"],
        choices=choices,
        answer=choices.letters[key] if isinstance(key, int) else key,
    )


AI2D = Benchmark(
    "ai2d",
    "AI2D (masked)",
    in_set="reasoning",
    about="Multiple-choice questions on school science diagrams, whose labels are covered.",
    about_zh="针对中小学科学示意图的选择题，图中的文字标注已被遮盖。",
    source=Hub(
        "lmms-lab-encoder/ai2d",
        "data/test-*-of-00002.parquet",
        revision="c83a9b9692933aff8349157c88a413df9d02c4e5",
        rows=3088,
    ),
    licence="None stated on the hub; the original is reported to be CC BY-SA",
    columns=("question", "answer", "image"),
    spellings={"image": "image_path"},
    question=to_question,
    prompt=Prompt(f"{{question}}\n{LETTER}", image_first=True, by="lmms-eval's"),
    marking=by_letter(),
    cluster_by="image",
    authors_rule="ai2d",
    published={"InternVL2.5-2B": 0.749, "Qwen2-VL-2B": 0.747, "InternVL2-2B": 0.741},
    published_by="Table 7 of the InternVL2.5 report, with masks",
)


@task
def ai2d(dataset: str | None = None, **options: object) -> Task:
    return question_task(AI2D, dataset, **options)
