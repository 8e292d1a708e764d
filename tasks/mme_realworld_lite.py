"""MME-RealWorld-Lite (Zhang and others, arXiv 2408.13257): large images from real work."""

from string import ascii_uppercase

from inspect_ai import Task, task

from eyechart import Benchmark, Choices, Hub, Prompt, Question, Row, by_letter, question_task
from eyechart.files.rows import as_list

# The authors' instruction.
PROMPT = (
    "{question}\nSelect the best answer to the above multiple-choice question based on the image. "
    "Respond with only the letter (A, B, C, D, or E) of the correct option. \nThe best answer is:"
)


def to_question(row: Row) -> Question:
    labelled = as_list(row["multi-choice options"])
    text = "\n".join([f"{row.text('question')} The choices are listed below:", *labelled])
    # Some rows label two options "(D)". The key counts by position, and a label that is out of
    # place stays in its option's text, so that a reply which copies it is still understood.
    options = [
        option.removeprefix(f"({letter})").strip()
        for letter, option in zip(ascii_uppercase, labelled, strict=False)
    ]
    # The authors count each object's attributes as one task.
    if "attribute" in (skill := row.label("l2-category").lower()):
        skill = f"{skill.split('/')[0]}/attribute"
    return Question(
        id=row.identifier("index"),
        text=text,
        images=row["bytes"],
        choices=Choices.find(text, options),
        answer=row["answer"],
        categories=[row.label("category"), row.label("category").partition("/")[0]],
        details={"l2_category": skill},
    )


MME_REALWORLD_LITE = Benchmark(
    "mme_realworld_lite",
    "MME-RealWorld-Lite",
    in_set="perception",
    about="Perception and reasoning on large images: signs, charts, satellites, roads, CCTV.",
    about_zh="针对大尺寸真实图像的感知与推理：标牌、图表、遥感、驾驶和监控。",
    source=Hub(
        "yifanzhang114/MME-RealWorld-lite-lmms-eval",
        "data/train-*-of-00004.parquet",
        revision="f6b0dc81ba4d3c39bd9b4e544578198d365ac084",
        rows=1919,
    ),
    licence="Academic research only: no commercial use, and no redistribution without approval",
    columns=("index", "bytes", "question", "multi-choice options", "answer", "category"),
    spellings={"bytes": "image", "l2-category": []},
    question=to_question,
    prompt=Prompt(PROMPT, image_first=True),
    marking=by_letter(),
    authors_rule="mme_realworld",
    published={"TreeVGR-7B": 0.549, "Qwen3-VL-4B-Instruct": 0.477, "Qwen2.5-VL-7B": 0.423},
    published_by="the TreeVGR paper and, for Qwen3-VL, the P2R-4B model card; not from the authors",
)


@task
def mme_realworld_lite(dataset: str | None = None, **options: object) -> Task:
    return question_task(MME_REALWORLD_LITE, dataset, **options)
