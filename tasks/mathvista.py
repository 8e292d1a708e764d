"""MathVista (Lu and others, arXiv 2310.02255): mathematics on figures, charts and photographs."""

from inspect_ai import Task, task

from eyechart import Benchmark, Choices, Hub, Prompt, Question, Row, by_rule, question_task
from eyechart.files.rows import as_list


def to_question(row: Row) -> Question:
    text, answer = row.text("query"), row.text("answer")
    options = [str(each) for each in as_list(row.get("choices")) if each != "nan"]
    choices = Choices.find(text, options) if len(options) > 1 else None
    # The key is an option's text, which may be a letter itself, or be given twice. It is looked up
    # in the query, since some queries list their options in another order than `choices` does.
    listed = choices.by_letter.items() if choices else ()
    answer, *others = [n for n, option in listed if option.strip() == answer.strip()] or [answer]
    about = row.fields | (row["metadata"] if isinstance(row.get("metadata"), dict) else {})
    labels = {name: str(about.get(name) or "") for name in ("context", "grade", "answer_type")}
    return Question(
        id=row.identifier("pid"),
        text=text,
        images=row["decoded_image"],
        choices=choices or (),
        answer=answer,
        other_answers=others,
        category=str(about.get("task") or ""),
        details=labels | {"skills": as_list(about.get("skills"))},
    )


MATHVISTA = Benchmark(
    "mathvista",
    "MathVista (testmini)",
    in_set="reasoning",
    about="Mathematics on geometry diagrams, charts, tables and photographs.",
    about_zh="基于几何图形、图表、表格和照片的数学题。",
    source=Hub(
        "AI4Math/MathVista",
        "data/testmini-*.parquet",
        revision="2b6ad69445fbb5695c9b165475e8decdbeb97747",
        rows=1000,
    ),
    licence="CC BY-SA 4.0: commercial use for testing, but not for training",
    columns=("pid", "query", "answer", "decoded_image"),
    spellings={"pid": "index", "query": "question", "decoded_image": ["image", "image_path"]},
    question=to_question,
    grouping="task",
    prompt=Prompt(image_first=True),  # Each row's query has its own hint.
    marking=by_rule("math"),
    authors_rule="mathvista",
    published={"Bard": 0.348, "LLaVA-13B": 0.261},
    published_by="the marked replies that MathVista's authors publish",
)


@task
def mathvista(dataset: str | None = None, **options: object) -> Task:
    return question_task(MATHVISTA, dataset, **options)
