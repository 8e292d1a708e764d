"""ZeroBench (Roberts and others, arXiv 2502.09696): very hard reasoning of many steps."""

from dataclasses import replace

from inspect_ai import Task, task

from eyechart import Benchmark, Headline, Hub, Question, Row, by_rule, question_task
from eyechart.options import check_choice

# The authors'.
PROMPT = (
    "{question}\n\n\nLet's think step by step and give the final answer in curly braces, "
    "like this: {final answer}"
)


def to_question(row: Row) -> Question:
    id = row.identifier("question_id")
    main, is_part, _ = str(id).partition("_")
    return Question(
        id=id,
        text=row["question_text"],
        images=row["question_images_decoded"],
        answer=row.text("question_answer"),
        details={"main_question": main} if is_part else {},
    )


MAIN = Hub(
    "jonathan-roberts1/zerobench",
    "*zerobench-*.parquet",
    revision="13c35e521f939be69e6bbfbfeb6fb8a80d1179e5",
    rows=100,
    is_gated=True,
)
ZEROBENCH = Benchmark(
    "zerobench",
    "ZeroBench",
    in_set="reasoning",
    about="Questions of many steps, on which every model scored zero when they came out.",
    about_zh="需要多步推理的难题，发布时所有模型的得分均为零。",
    source=MAIN,
    licence="Gated. Its answers may not be published, and it is to stay out of training data",
    has_private_keys=True,
    columns=("question_id", "question_text", "question_answer", "question_images_decoded"),
    spellings={
        "question_id": "index",
        "question_text": "question",
        "question_answer": ["answers", "answer"],
        "question_images_decoded": ["image", "image_path"],
    },
    question=to_question,
    prompt=PROMPT,
    marking=by_rule("braced"),
    figures={
        "pass@k": Headline(
            "the share of questions that are right in any of k epochs",
            "在 k 轮中至少答对一次的题目所占比例",
            epochs="any",
        ),
        "pass^k": Headline(
            "the share of questions that are right in all k epochs",
            "在 k 轮中全部答对的题目所占比例",
            epochs="all",
        ),
    },
    authors_rule="zerobench",
    published={"GPT-5.6 Sol (max)": 0.22, "Gemini 3 Pro": 0.10, "GPT-4o": 0},
    published_by="the page of ZeroBench's authors in August 2026: pass@1",
)
ZEROBENCH_SUBQUESTIONS = replace(
    ZEROBENCH,
    name="zerobench_subquestions",
    title="ZeroBench (subquestions)",
    chosen_by={"split": "subquestions"},
    about="The steps of ZeroBench's questions, each asked on its own.",
    about_zh="把 ZeroBench 每道题的各个步骤单独提问。",
    source=replace(MAIN, files="*zerobench_subquestions-*.parquet", rows=334),
    headline=Headline("the mean over main questions", "各主问题的平均分", mean_of="main_question"),
    figures={},
    cluster_by="main_question",
    published={},
    published_by="",
)


@task
def zerobench(dataset: str | None = None, split: str = "main", **options: object) -> Task:
    """`split` is `main` or `subquestions`."""
    check_choice("split", split, ("main", "subquestions"))
    benchmark = ZEROBENCH if split == "main" else ZEROBENCH_SUBQUESTIONS
    return question_task(benchmark, dataset, data_arguments=["split"], **options)
