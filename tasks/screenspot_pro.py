"""ScreenSpot-Pro (Li and others, arXiv 2504.07981): pointing in professional software."""

from inspect_ai import Task, task

from eyechart import Benchmark, Hub, Prompt, Question, Row, by_rule, question_task
from eyechart.datasets.targets import frame_in

# The authors have a prompt for each model, and none for all.
PROMPT = Prompt(
    "Find the element in this screenshot to click for this instruction: {question}",
    image_first=True,
    by="eyechart's",
)


def to_question(row: Row) -> Question:
    labels = ("ui_type", "platform", "application")
    return Question(
        id=row.identifier("id"),
        text=row["instruction"],
        images=row.get("image") or f"../images/{row.text('img_filename')}",
        answer=row["bbox"],
        target_frame=frame_in(row),
        category=row.label("group"),
        details={name: row.label(name) for name in labels},
    )


SCREENSPOT_PRO = Benchmark(
    "screenspot_pro",
    "ScreenSpot-Pro",
    in_set="grounding",
    about="Pointing at one small control in a large screenshot of professional software.",
    about_zh="在专业软件的大幅截图中指出一个很小的控件。",
    source=Hub(
        "likaixin/ScreenSpot-Pro",
        "annotations/*.json",
        revision="210e78d3844251110bff86c95835ebd37a6930fa",
        rows=1581,
        has_image_files=True,
    ),
    licence="MIT, as its page on the hub is reported to say",
    columns=("id", "instruction", "bbox"),
    spellings={"id": "index", "instruction": "question", "bbox": "answer", "group": "category"},
    question=to_question,
    grouping="group",
    prompt=PROMPT,
    marking=by_rule("point"),
    published={"Aguvis": 0.2321, "Qwen2.5-VL": 0.2043},
    published_by="public replies, each with its model's own prompt; not from the authors",
)


@task
def screenspot_pro(dataset: str | None = None, **options: object) -> Task:
    return question_task(SCREENSPOT_PRO, dataset, **options)
