"""MMMU-Pro (Yue and others, arXiv 2409.02813): college exam questions in 30 subjects."""

import re
from dataclasses import replace

from inspect_ai import Task, task

from eyechart import Benchmark, Choices, Hub, Prompt, Question, Row, by_letter, question_task
from eyechart.datasets.choices import options_in_columns
from eyechart.files.rows import BadRow, as_list, is_empty, numbered_values
from eyechart.options import as_text, check_choice, parse_options

# These two are the authors'.
DIRECT = "Answer with the option letter from the given choices directly."
DIRECT_ON_PICTURE = (
    f"{DIRECT} The last line of your response should be of the following format: "
    "'Answer: $LETTER' (without quotes) where LETTER is one of options."
)
# The authors' instructions for reasoning are long. They ask for the same, and this wording is ours.
REASONING = (
    "Work through the multiple-choice question step by step. End with a line of the form "
    "'Answer: $LETTER', where $LETTER is the letter of the option that you choose."
)
REASONING_ON_PICTURE = f"First write out the question that the image shows. {REASONING}"

DISCIPLINES = {
    "Art and Design": "Art Art_Theory Design Music",
    "Business": "Accounting Economics Finance Manage Marketing",
    "Science": "Biology Chemistry Geography Math Physics",
    "Health and Medicine": "Basic_Medical_Science Clinical_Medicine "
    "Diagnostics_and_Laboratory_Medicine Pharmacy Public_Health",
    "Humanities and Social Science": "History Literature Psychology Sociology",
    "Tech and Engineering": "Agriculture Architecture_and_Engineering Computer_Science Electronics "
    "Energy_and_Power Materials Mechanical_Engineering",
}
DISCIPLINE_OF = {subject: name for name, each in DISCIPLINES.items() for subject in each.split()}
TAG = re.compile(r"<image\s+(\d+)>")


def to_question(row: Row) -> Question:
    """Each tag is one image, in the order of the tags, since options may have been shuffled."""
    texts = [row.text("question"), *options_of(row)]
    slots, numbers = image_slots(row), [int(n) for text in texts for n in TAG.findall(text)]
    if absent := [n for n in numbers if n not in slots]:
        raise BadRow(f"it names <image {absent[0]}>, and has no such image")
    stem, *options = (TAG.sub("<image>", text) for text in texts)
    images = [slots[n] for n in numbers] or numbered_values(row, "image")
    return _question(row, Choices.lettered(stem, options, "{}. "), images)


def image_slots(row: Row) -> dict[int, object]:
    """By number. VLMEvalKit lists them all in one cell."""
    slots = [*(as_list(row["image_1"]) or [None]), *(row.get(f"image_{n}") for n in range(2, 8))]
    return {number: each for number, each in enumerate(slots, 1) if not is_empty(each)}


def to_vision_question(row: Row) -> Question:
    choices = Choices.find("The question is in the picture.", options_of(row))
    return _question(row, choices, row["image"])


def options_of(row: Row) -> list[str]:
    return [str(option) for option in as_list(row.get("options"))] or options_in_columns(row)


def _question(row: Row, choices: Choices, images: object) -> Question:
    subject = row.label("subject")
    return Question(
        id=row.identifier("id"),
        text=choices.text(),
        images=images,
        choices=choices,
        answer=row["answer"],
        categories=[subject, DISCIPLINE_OF.get(subject, "")],
        details={"subject": subject, "topic_difficulty": row.label("topic_difficulty")},
    )


STANDARD = Hub(
    "MMMU/MMMU_Pro",
    "standard (10 options)/test-*-of-00002.parquet",
    revision="0d7426df4ccb3d8704a992fe6850abee7c262127",
    rows=1730,
    megabytes=682,
)
MMMU_PRO = Benchmark(
    "mmmu_pro",
    "MMMU-Pro",
    in_set="reasoning",
    about="College exam questions in 30 subjects, most of them with ten options.",
    about_zh="涵盖 30 个学科的大学考试题，多数有十个选项。",
    source=STANDARD,
    licence="Apache-2.0",
    columns=("id", "question", "image_1", "answer", "subject"),
    spellings={"id": "index", "subject": "category", "image_1": "image"},
    question=to_question,
    categories={name: name for name in DISCIPLINES},
    grouping="subject",
    prompt=f"{{question}}\n{DIRECT}",
    marking=by_letter(),
    authors_rule="mmmu_pro",
    published={"GPT-4o, reasoning": 0.5503, "GPT-4o, direct": 0.4012},
    published_by="the marked replies that MMMU-Pro's authors publish, which include random guesses",
)
MMMU_PRO_VISION = replace(
    MMMU_PRO,
    name="mmmu_pro_vision",
    title="MMMU-Pro vision",
    chosen_by={"config": "vision"},
    about="The same exam questions, each wholly inside a screenshot or a photograph.",
    about_zh="同一套考试题，整道题都在一张截图或照片里。",
    source=replace(STANDARD, files="vision/test-*-of-00004.parquet", megabytes=None),
    columns=("id", "image", "answer", "subject"),
    spellings={"id": "index", "subject": "category"},
    question=to_vision_question,
    prompt=Prompt(DIRECT_ON_PICTURE, alone=True),
    published={"GPT-4o, reasoning": 0.5006, "GPT-4o, direct": 0.4243},
)


@task
def mmmu_pro(
    dataset: str | None = None, config: str = "standard", reasoning: bool = False, **options: object
) -> Task:
    """`config` is `standard` or `vision`. `reasoning` asks for step-by-step thought."""
    config = as_text(config).removesuffix(" (10 options)")
    check_choice("config", config, ("standard", "vision"))
    parse_options(mmmu_pro, {"reasoning": reasoning})
    benchmark = MMMU_PRO if config == "standard" else MMMU_PRO_VISION
    if reasoning:
        text = f"{{question}}\n{REASONING}" if config == "standard" else REASONING_ON_PICTURE
        prompt = replace(benchmark.instruction, text=text, by="eyechart's")
        benchmark = replace(benchmark, prompt=prompt)
    return question_task(benchmark, dataset, data_arguments=["config", "reasoning"], **options)
