"""TextVQA (Singh and others, arXiv 1904.08920): reading the text in photographs."""

from inspect_ai import Task, task

from eyechart import Benchmark, Headline, Hub, Question, Row, by_rule, question_task
from eyechart.datasets.benchmark import IN_A_PHRASE
from eyechart.files.rows import as_list, is_empty


def to_question(row: Row) -> Question:
    # One from each of ten people.
    answer, *others = [each for each in as_list(row["answers"]) if not is_empty(each)] or [""]
    return Question(
        id=row.identifier("question_id"),
        text=row["question"],
        images=row["image"],
        answer=answer,
        other_answers=others,
        details={"image_id": row.label("image_id")},
    )


TEXTVQA = Benchmark(
    "textvqa",
    "TextVQA (val)",
    in_set="documents",
    about="Questions that need the text in a photograph, each answered by ten people.",
    about_zh="需要读出照片中文字才能回答的问题，每道题由十个人作答。",
    source=Hub(
        "lmms-lab-encoder/textvqa",
        "data/validation-*-of-00003.parquet",
        revision="9c0699cd19768ac5ab97568f6b3cbac4c0062884",
        rows=5000,
    ),
    licence="CC BY 4.0",
    columns=("question_id", "question", "answers", "image"),
    spellings={"question_id": "index", "answers": "answer", "image": "image_path"},
    question=to_question,
    prompt=IN_A_PHRASE,
    marking=by_rule("vqa"),
    headline=Headline(
        "VQA accuracy, in which an answer earns 0.3 for each person who gave it, and 1 from four",
        "VQA 准确率：每有一人给出相同答案得 0.3 分，四人及以上得 1 分",
    ),
    cluster_by="image_id",
    authors_rule="vqa",
    published={"VILA-13B": 0.6103, "VILA-8B": 0.6016},
    published_by="public runs of VLMEvalKit; not from the authors",
)


@task
def textvqa(dataset: str | None = None, **options: object) -> Task:
    return question_task(TEXTVQA, dataset, **options)
