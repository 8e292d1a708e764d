"""DocVQA (Mathew and others, arXiv 2007.00398): reading scanned business documents."""

from inspect_ai import Task, task

from eyechart import Benchmark, Headline, Hub, Question, Row, by_rule, question_task
from eyechart.datasets.benchmark import IN_A_PHRASE
from eyechart.files.rows import as_list, is_empty


def to_question(row: Row) -> Question:
    answer, *others = [each for each in as_list(row["answers"]) if not is_empty(each)] or [""]
    return Question(
        id=row.identifier("questionid"),
        text=row["question"],
        images=row["image"],
        answer=answer,
        other_answers=others,
        categories=as_list(row.get("question_types")),
        details={"document": row.label("ucsf_document_id") or row.label("docid")},
    )


VALIDATION = Hub(
    "lmms-lab-encoder/DocVQA",
    "DocVQA/validation-*-of-00006.parquet",
    revision="539088ef8a8ada01ac8e2e6d4e372586748a265e",
    rows=5349,
)
DOCVQA = Benchmark(
    "docvqa",
    "DocVQA (val)",
    in_set="documents",
    about="Short answers that are read from scanned letters, forms, tables and reports.",
    about_zh="从扫描的信件、表单、表格和报告中读出简短的答案。",
    source=VALIDATION,
    licence="The terms of the Robust Reading Competition; the copy on the hub says Apache-2.0",
    columns=("questionid", "question", "answers", "image"),
    spellings={
        "questionid": "index",
        "answers": "answer",
        "question_types": "answer_type",
        "image": "image_path",
    },
    question=to_question,
    grouping="type",
    prompt=IN_A_PHRASE,
    marking=by_rule("anls"),
    headline=Headline(
        "ANLS, the mean similarity of an answer's characters to the nearest right answer",
        "ANLS，即回答与最接近的正确答案之间的平均字符相似度",
    ),
    cluster_by="document",
    authors_rule="anls",
    published={"InternVL-Chat-V1.5": 0.9050},
    published_by="a public run of VLMEvalKit on the validation split; not from the authors",
)


@task
def docvqa(dataset: str | None = None, **options: object) -> Task:
    return question_task(DOCVQA, dataset, **options)
