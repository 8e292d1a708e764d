"""MMMU (Yue and others, arXiv 2311.16502): college exam questions with figures."""

import re

from inspect_ai import Task, task

from eyechart import Benchmark, Choices, Hub, Prompt, Question, Row, by_rule, question_task
from eyechart.datasets.benchmark import PHRASE
from eyechart.datasets.choices import LETTER
from eyechart.files.rows import as_list
from eyechart.tasks.mmmu_pro import DISCIPLINE_OF, DISCIPLINES, TAG, image_slots, options_of


def to_question(row: Row) -> Question:
    """Each image is sent once, in the order of their numbers, and its tag stays in the text."""
    id, text = str(row.identifier("id")), row.text("question")
    options = [] if row.label("question_type") in ("open", "short-answer") else options_of(row)
    choices = options and Choices.lettered(text, options, "({}) ", "\n", f"\n\n\n{LETTER}")
    # An image with no tag may belong to the explanation. One row has 30 tags for its 7 images.
    slots, tags = image_slots(row), {int(n) for each in (text, *options) for n in TAG.findall(each)}
    answer, *others = as_list(row["answer"]) or [""]
    subject = re.sub(r"^[a-z]+_|_\d+$", "", id) if "_" in id else row.label("category")
    return Question(
        id=id,
        text=text,
        instruction="" if choices else f"\n\n{PHRASE}",
        images=[slots[n] for n in slots if n in tags] or list(slots.values()) or None,
        choices=choices or (),
        answer=answer,
        other_answers=others,
        categories=[subject, DISCIPLINE_OF.get(subject, "")],
        details={name: row.label(name) for name in ("question_type", "topic_difficulty")},
    )


MMMU = Benchmark(
    "mmmu",
    "MMMU (val)",
    in_set="reasoning",
    about="College exam questions with figures, in 30 subjects.",
    about_zh="涵盖 30 个学科、带有配图的大学考试题。",
    source=Hub(
        "MMMU/MMMU",
        [f"{subject}/validation-*.parquet" for subject in sorted(DISCIPLINE_OF)],
        revision="171b0ef74cd1704464e6940860968009d8cdd59a",
        rows=900,
    ),
    licence="Apache-2.0",
    columns=("id", "question", "answer", "image_1"),
    spellings={"id": "index", "image_1": ["image", "image_path"]},
    question=to_question,
    only=lambda question: not str(question.id).startswith("dev_"),  # VLMEvalKit's table has them.
    categories={name: name for name in DISCIPLINES},
    grouping="subject",
    prompt=Prompt(image_first=True),
    marking=by_rule("math"),
    authors_rule="mmmu",
    published={"LLaVA-1.5-13B": 0.3667, "Qwen-VL": 0.3611},
    published_by="the replies that MMMU's authors publish, whose scores include random guesses",
)


@task
def mmmu(dataset: str | None = None, **options: object) -> Task:
    return question_task(MMMU, dataset, **options)
