"""MMBench (Liu and others, arXiv 2307.06281): 20 skills, each question in every option order."""

from inspect_ai import Task, task

from eyechart import (
    Benchmark,
    Choices,
    Headline,
    Hub,
    Prompt,
    Question,
    Row,
    by_kind,
    question_task,
)
from eyechart.datasets.choices import options_in_columns
from eyechart.datasets.data_files import BETWEEN_COPIES

# VLMEvalKit's prompt, which is the authors'.
PROMPT = "{question}\nPlease select the correct answer from the options above. \n"
_ABSENT = ("", "nan")


def to_question(row: Row) -> Question:
    index, hint = int(row.identifier("index")), row.optional_text("hint")
    text = f"Hint: {hint}\n" * (hint.strip() not in _ABSENT) + f"Question: {row.text('question')}"
    options = options_in_columns(row)
    while options and options[-1] in _ABSENT:
        options.pop()
    return Question(
        id=index,
        text=text,
        images=row["image"],
        choices=Choices.lettered(text, options, "{}. ", "\nOptions:"),
        answer=row["answer"],
        category=row.label("l2-category"),
        group=index % BETWEEN_COPIES,
        details={"skill": row.label("category")},
    )


MMBENCH = Benchmark(
    "mmbench",
    "MMBench 1.0 (dev, English)",
    in_set="reasoning",
    about="Twenty skills of perception and reasoning, each question in every order of its options.",
    about_zh="考查二十项感知与推理能力，每道题按各种选项顺序各问一次。",
    source=Hub(
        "lmms-lab-encoder/MMBench",
        "en/dev-00000-of-00001.parquet",
        revision="56ba1af8954932c4804bd3f522e05ed96e63b654",
        rows=4329,
    ),
    licence="None stated on the hub; its authors' repository is Apache-2.0",
    columns=("index", "question", "a", "b", "answer", "image"),
    spellings={"l2-category": [], "image": "image_path"},
    question=to_question,
    is_rotated=True,
    grouping="ability",
    prompt=Prompt(PROMPT, image_first=True),
    marking=by_kind(),  # The authors give unread replies to a language model, as a judge gets them.
    headline=Headline(
        "the share of questions that are right in every order of their options",
        "在每种选项顺序下都答对的题目所占比例",
        all_of="group",
        group_size=2,
    ),
    authors_rule="mmbench",
)


@task
def mmbench(dataset: str | None = None, **options: object) -> Task:
    return question_task(MMBENCH, dataset, **options)
