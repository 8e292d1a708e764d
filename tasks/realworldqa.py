"""RealWorldQA (xAI): 765 questions on everyday scenes, many of them seen from cars."""

from inspect_ai import Task, task

from eyechart import Benchmark, Hub, Prompt, Question, Row, by_kind, question_task
from eyechart.datasets.choices import choices_of, options_in_columns


def to_question(row: Row) -> Question:
    text = row.text("question")
    # Each question ends with one of two instructions, and how it lays out its options varies.
    is_choice = "letter of the correct option" in text or options_in_columns(row)
    return Question(
        id=row.number,
        text=text,
        images=row["image"],
        choices=choices_of(row, text) if is_choice else (),
        answer=row["answer"],
        category="multiple choice" if is_choice else "short answer",
    )


REALWORLDQA = Benchmark(
    "realworldqa",
    "RealWorldQA",
    in_set="perception",
    about="Everyday spatial sense in photographs, many of them taken from cars.",
    about_zh="考查对真实照片的日常空间理解，其中许多拍自车内。",
    source=Hub(
        "xai-org/RealworldQA",
        "data/test-*-of-00002.parquet",
        revision="17e7f75e092e47169732462ea3cdfebe911105dd",
        rows=765,
    ),
    licence="CC BY-ND 4.0",
    columns=("image", "question", "answer"),
    question=to_question,
    grouping="kind",
    prompt=Prompt(image_first=True),  # The question has its own instruction.
    marking=by_kind(),
    published={
        "Qwen2-VL-72B": 0.778,
        "GPT-4o": 0.754,
        "Grok-1.5V": 0.687,
        "GPT-4V": 0.614,
        "Claude 3.5 Sonnet": 0.601,
    },
    published_by="the Qwen2-VL README; Grok-1.5V and GPT-4V from a reprint of the Cambrian-1 paper",
)


@task
def realworldqa(dataset: str | None = None, **options: object) -> Task:
    return question_task(REALWORLDQA, dataset, **options)
