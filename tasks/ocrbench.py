"""OCRBench (Liu and others, arXiv 2305.07895): 1,000 questions on the text in images."""

from inspect_ai import Task, task

from eyechart import Benchmark, Hub, Prompt, Question, Row, by_rule, question_task
from eyechart.files.rows import as_list, is_empty

_FORMULAS = "Handwritten Mathematical Expression Recognition"


def to_question(row: Row) -> Question:
    kind, source = row.label("question_type"), row.label("dataset")
    is_formula = source == "HME100k" if source else kind == _FORMULAS
    answer, *others = [each for each in as_list(row["answer"]) if not is_empty(each)] or [""]
    # The authors add up the six kinds of single words and numbers.
    is_one_word = kind.endswith(" Recognition") and kind != _FORMULAS
    return Question(
        id=row.number,
        text=row["question"],
        images=row["image"],
        answer=answer,
        other_answers=others,
        rule="contains_formula" if is_formula else "contains",
        categories=[kind, "Text Recognition"] if is_one_word else [kind],
        details={"dataset": source},
    )


OCRBENCH = Benchmark(
    "ocrbench",
    "OCRBench",
    in_set="documents",
    about="Reading words, scenes, documents, forms and handwritten formulas.",
    about_zh="识别图片中的文字：单词、场景、文档、表单和手写公式。",
    source=Hub(
        "echo840/OCRBench",
        "data/test-00000-of-00001.parquet",
        revision="92a54bd1384387c178d5a07140a2d85e0a3d12e1",
        rows=1000,
    ),
    licence="MIT in its repository; none stated on the hub",
    columns=("question", "question_type", "answer", "image"),
    spellings={
        "dataset": "dataset_name",
        "question_type": ["type", "category"],
        "answer": "answers",
        "image": "image_path",
    },
    question=to_question,
    prompt=Prompt(image_first=True),  # The authors add no instruction.
    marking=by_rule(),
    published={"Qwen2-VL-72B": 0.855, "Claude 3.5 Sonnet": 0.788, "GPT-4o": 0.736},
    published_by="the Qwen2-VL README, which gives them out of 1,000",
)


@task
def ocrbench(dataset: str | None = None, **options: object) -> Task:
    return question_task(OCRBENCH, dataset, **options)
