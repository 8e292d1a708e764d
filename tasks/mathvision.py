"""MATH-Vision (Wang and others, arXiv 2402.14804): competition mathematics with figures."""

import re
from dataclasses import replace

from inspect_ai import Task, task

from eyechart import Benchmark, Choices, Hub, Prompt, Question, Row, by_rule, question_task
from eyechart.files.rows import as_list
from eyechart.options import check_choice

# The authors'.
PROMPT = (
    'Please solve the problem step by step and put your answer in one "\\boxed{}". If it is a '
    'multiple choice question, only one letter is allowed in the "\\boxed{}".\n{question}\n'
)


def to_question(row: Row) -> Question:
    text = row.text("question")
    options = [str(each) for each in as_list(row.get("options")) if each != "nan"]
    # Options that are only the letters in the picture are not listed. VLMEvalKit lists them all.
    if options and "".join(options) != "ABCDE" and "\nChoices:\n" not in text:
        choices = Choices.lettered(text, options, "({}) ")
    else:
        choices = Choices.find(text, options)
    return Question(
        id=row.identifier("id"),
        text=text,
        images=row["decoded_image"],
        choices=choices if options else (),
        answer=re.sub("\f", r"\\f", row.text("answer")),  # One key's "\frac" became a form feed.
        category=row.label("subject"),
        details={"level": row.label("level")},
    )


TEST = Hub(
    "MathLLMs/MathVision",
    "data/test-*.parquet",
    revision="2837ddb3f13abaf6b3997c12d80753e5470bd46a",
    rows=3040,
)
MATHVISION = Benchmark(
    "mathvision",
    "MathVision",
    in_set="reasoning",
    about="Problems with figures from mathematics competitions, in 16 subjects and five levels.",
    about_zh="来自数学竞赛的带图题目，分为 16 个学科和五个难度等级。",
    source=TEST,
    licence="MIT",
    columns=("id", "question", "answer", "decoded_image"),
    spellings={
        "id": "index",
        "options": "choices",
        "subject": "category",
        "decoded_image": ["image", "image_path"],
    },
    question=to_question,
    grouping="subject",
    prompt=Prompt(PROMPT, image_first=True),
    marking=by_rule("math"),
    authors_rule="mathvision",
    published={"Gemini Pro, reasoning": 0.1434, "Qwen-VL-Max, reasoning": 0.1263},
    published_by="the marked replies that MATH-Vision's authors publish",
)
MATHVISION_MINI = replace(
    MATHVISION,
    name="mathvision_mini",
    title="MathVision (testmini)",
    chosen_by={"split": "testmini"},
    source=replace(TEST, files="data/testmini-*.parquet", rows=304),
    published={},
    published_by="",
)


@task
def mathvision(dataset: str | None = None, split: str = "test", **options: object) -> Task:
    """`split` is `test`, or `testmini` for a tenth of it."""
    check_choice("split", split, ("test", "testmini"))
    benchmark = MATHVISION if split == "test" else MATHVISION_MINI
    return question_task(benchmark, dataset, data_arguments=["split"], **options)
