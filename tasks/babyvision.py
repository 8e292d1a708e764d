"""BabyVision (UniPat AI): 388 visual puzzles that young children solve."""

from inspect_ai import Task, task

from eyechart import BadRow, Benchmark, Choices, Hub, Prompt, Question, Row, by_kind, question_task
from eyechart.files.rows import as_list

# The authors' instruction.
PROMPT = (
    "{question}\nThink about the question and give your final answer in \\boxed{Answer} format."
)


def to_question(row: Row) -> Question:
    text, kind = row.text("question"), row.label("anstype").lower()
    if kind not in ("choice", "blank"):
        raise BadRow(f'the ansType must be "choice" or "blank", not {kind!r}')
    choices = None
    if kind == "choice":  # The other kind's field may hold anything.
        options = [str(option) for option in as_list(row["options"])]
        choices = Choices.lettered(text, options, "({}) ", "\nChoices:")
        if (index := row.identifier("choiceans")) not in range(len(options)):
            raise BadRow(f"the choiceAns {index!r} is not from 0 to {len(options) - 1}")
    return Question(
        id=row.identifier("taskid"),
        text=text,
        images=row["image"],
        choices=choices or (),
        answer=choices.letters[int(index)] if choices else row.text("blankans"),
        rule="" if choices else "boxed",
        category=row["type"],
        details={"subtype": row.label("subtype"), "anstype": kind},
    )


BABYVISION = Benchmark(
    "babyvision",
    "BabyVision",
    in_set="perception",
    about="Visual puzzles that young children solve: mazes, shadows, blocks, the odd one out.",
    about_zh="幼儿就能解答的视觉谜题：迷宫、影子、积木和找不同。",
    source=Hub(
        "UnipatAI/BabyVision",
        "data/train-00000-of-00001.parquet",
        revision="849cbeea2b1d00ad334e9e1e2b49a1960c9ff3f3",
        rows=388,
        megabytes=51,
    ),
    licence='MIT on the hub; its repository says "for research purposes"',
    columns=("taskid", "type", "image", "question", "anstype", "options", "choiceans", "blankans"),
    spellings={"taskid": "index", "type": "category", "image": "image_path"},
    question=to_question,
    grouping="type",
    prompt=Prompt(PROMPT, image_first=True),
    marking=by_kind("model"),
    authors_rule="babyvision",
    published={"People": 0.941, "Gemini 3 Pro Preview": 0.497, "GPT-5.2": 0.344},
    published_by="the README of BabyVision's authors: the mean of three runs, with their judge",
)


@task
def babyvision(dataset: str | None = None, **options: object) -> Task:
    return question_task(BABYVISION, dataset, **options)
