"""BLINK (Fu and others, arXiv 2404.12390): 14 tasks that people solve at a glance."""

from dataclasses import replace
from functools import partial

from inspect_ai import Task, task

from eyechart import Benchmark, Headline, Hub, Question, Row, by_letter, question_task
from eyechart.datasets.choices import choices_of
from eyechart.files.rows import loose, numbered_values
from eyechart.files.text import read_text, user_path
from eyechart.options import as_text

TASKS = (
    *("Art_Style", "Counting", "Forensic_Detection", "Functional_Correspondence", "IQ_Test"),
    *("Jigsaw", "Multi-view_Reasoning", "Object_Localization", "Relative_Depth"),
    *("Relative_Reflectance", "Semantic_Correspondence", "Spatial_Relation"),
    *("Visual_Correspondence", "Visual_Similarity"),
)
# The authors put a disclaimer before three tasks, to stop refusals. This wording is ours.
DISCLAIMER = "You are not asked to identify anyone: the question is only about the images.\n\n"
_DISCLAIMED = ("Art_Style", "Forensic_Detection", "Jigsaw")
_BY_SPELLING = {loose(name): name for name in TASKS}


def to_question(row: Row, disclaimer: str = DISCLAIMER) -> Question:
    named = row.label("sub_task")
    # Only the repository's own files lie in a folder that is named for their task.
    config = row.file.parent.name if row.file.name.startswith("val-") else ""
    name = _BY_SPELLING.get(loose(config)) or _BY_SPELLING.get(loose(named), named)
    text = disclaimer * (name in _DISCLAIMED) + row.text("prompt")
    return Question(
        id=row.identifier("idx"),
        text=text,
        images=numbered_values(row, "image") or None,
        choices=choices_of(row, text, row.get("choices")),
        answer=row["answer"],
        category=name,
    )


BLINK = Benchmark(
    "blink",
    "BLINK",
    in_set="perception",
    about="Classic vision tasks that people solve at a glance, often across several images.",
    about_zh="人类一眼就能完成的经典视觉任务，常涉及多张图片。",
    source=Hub(
        "BLINK-Benchmark/BLINK",
        [f"{name}/val-00000-of-00001.parquet" for name in TASKS],
        revision="a3666eb249237ba3d5eca8db21176cc47967e040",
        rows=1901,
    ),
    licence="Apache-2.0",
    columns=("idx", "sub_task", "prompt", "image_1", "answer"),
    spellings={"idx": "index", "sub_task": "category", "prompt": "question", "image_1": "image"},
    question=to_question,
    grouping="task",
    marking=by_letter(),
    headline=Headline("the mean of the tasks", "各任务的平均分", mean_of="category"),
    published={"People": 0.957, "GPT-4o": 0.600, "GPT-4 Turbo": 0.546},
    published_by="the README of BLINK's authors, on the validation split",
)


@task
def blink(dataset: str | None = None, disclaimer: str | bool = True, **options: object) -> Task:
    """`disclaimer` is a file with another one, such as the authors'; or false, for none."""
    is_file = not isinstance(disclaimer, bool)
    text = read_text(user_path(as_text(disclaimer))) if is_file else DISCLAIMER * bool(disclaimer)
    benchmark = replace(BLINK, question=partial(to_question, disclaimer=text))
    return question_task(benchmark, dataset, data_arguments=["disclaimer"], **options)
