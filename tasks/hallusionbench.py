"""HallusionBench (Guan and others, arXiv 2310.14566): edited pictures against knowledge."""

from dataclasses import replace

from inspect_ai import Task, task

from eyechart import Benchmark, Headline, Hub, Prompt, Question, Row, by_kind, question_task
from eyechart.files.rows import BadRow
from eyechart.options import check_choice

_KEYS = ("category", "subcategory", "visual_input", "set_id", "figure_id", "question_id")
_ANSWERS = {"1": "Yes", "yes": "Yes", "0": "No", "no": "No"}


def to_question(row: Row) -> Question:
    # VLMEvalKit's table has them only in its index.
    in_index = "set_id" not in row.fields and "index" in row.fields
    keys = row.label("index").split("_") if in_index else [str(row.identifier(k)) for k in _KEYS]
    category, subcategory, visual_input, set_id, figure, question = keys
    if not (answer := _ANSWERS.get(str(row.identifier("gt_answer")).lower())):
        raise BadRow(f"the gt_answer must be 1 for yes or 0 for no, not {row['gt_answer']!r}")
    # `ocr` is in both categories, so every key starts with the category.
    group, has_image = f"{category}_{subcategory}_{set_id}", visual_input != "0"
    unsure = " There is no picture, so saying that it can't tell is also right." * (not has_image)
    labels = {"figure": f"{group}_{figure}", "question_group": f"{group}_{question}"}
    return Question(
        id=f"{group}_{figure}_{question}",
        text=row["question"],
        images=row["image"] if has_image else (),
        answer=answer,
        rule="yes_or_no" if has_image else "yes_no_or_unsure",
        judge_answer=f"{answer}. {row.label('gt_answer_details')}".strip() + unsure,
        categories=[f"{category}/{subcategory}", category],
        group=group,
        details={"visual_input": visual_input} | labels,
    )


def _has_image(question: Question) -> bool:
    return question.details["visual_input"] != "0"


HALLUSIONBENCH = Benchmark(
    "hallusionbench",
    "HallusionBench",
    in_set="perception",
    about="Yes-or-no questions on edited pictures that contradict what a model knows.",
    about_zh="针对原图与改图的是非题，考查模型相信图片还是先验知识。",
    source=Hub(
        "lmms-lab-encoder/HallusionBench",
        ["data/image-00000-of-00001.parquet", "data/non_image-00000-of-00001.parquet"],
        revision="cd417161857aefb23d878d42cf1bb53aa9dd646f",
        rows=1129,
    ),
    licence="BSD-3-Clause",
    columns=("question", "gt_answer"),
    spellings={"gt_answer": "answer", "image": "filename"},
    question=to_question,
    prompt=Prompt(image_first=True),  # The authors add no instruction.
    marking=by_kind(),
    headline=Headline(
        "qAcc, the share of questions that are right on every one of their figures",
        "qAcc，即在所有配图上都答对的题目所占比例",
        all_of="question_group",
    ),
    figures={
        "qAcc": Headline(all_of="question_group"),
        "fAcc": Headline(
            "the share of figures with every question right",
            "所有题目都答对的图片所占比例",
            all_of="figure",
            only=_has_image,
        ),
        "aAcc": Headline("the share of all answers that are right", "答对的比例"),
    },
    published={"GPT-4V": 0.2879, "Claude 3": 0.2176, "LLaVA-1.5": 0.1055},
    published_by="the README of HallusionBench's authors: qAcc, with GPT-4 as the judge",
)
HALLUSIONBENCH_IMAGE = replace(
    HALLUSIONBENCH,
    name="hallusionbench_image",
    title="HallusionBench (rows with an image)",
    only=_has_image,
    published={},
    published_by="",
)


@task
def hallusionbench(dataset: str | None = None, split: str = "all", **options: object) -> Task:
    """`split` is `all`, as the authors do, or `image`, as other harnesses do."""
    check_choice("split", split, ("all", "image"))
    benchmark = HALLUSIONBENCH if split == "all" else HALLUSIONBENCH_IMAGE
    return question_task(benchmark, dataset, data_arguments=["split"], **options)
