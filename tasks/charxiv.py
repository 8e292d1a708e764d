"""CharXiv (Wang and others, arXiv 2406.18521): reasoning about charts from scientific papers."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from inspect_ai import Task, task

from eyechart import BadRow, Benchmark, Hub, Prompt, Question, Row, by_kind, question_task
from eyechart.errors import EyechartError
from eyechart.files.text import read_text, user_path
from eyechart.options import as_text

TYPES = ("text in the chart", "general text", "number in the chart", "general number")
# The authors' instructions for the first three types, in our words. `_number_rule` has theirs.
INSTRUCTIONS = (
    """Your final answer must be text that is written in the chart and bears on the question.
    If the answer has several terms, separate them with commas.
    Give the full names of subplots and labels, unless the question asks for another form.""",
    """If the question offers options, your final answer must be one of the options.
    If it gives further instructions, follow them.
    If it does neither, a short phrase is enough.""",
    """Your final answer must be a number that is written in the chart and bears on the question, \
even if it is only approximate.
    You may take the number out of a longer text.""",
)
# What the authors' judge is told of each type, in our words.
_SAME_VALUE = "Exactly this value is right, in any notation. No other value is, however close."
_RUBRICS = (
    "The same terms are right, in any notation or order. A term that differs at all is wrong.",
    "If the question has options, only this one is right. Otherwise the same meaning is enough.",
    _SAME_VALUE,
    _SAME_VALUE,
)


def to_question(row: Row, instructions: Sequence[str] = INSTRUCTIONS) -> Question:
    if (kind := row.identifier("reasoning_a_type")) not in (1, 2, 3, 4):
        raise BadRow(f"the reasoning_a_type must be from 1 to 4, not {kind!r}")
    index, answer = int(kind) - 1, row.text("reasoning_a").strip()
    lines = [*instructions, _number_rule(answer)][index].strip().splitlines()
    return Question(
        id=row.number,
        text=row.text("reasoning_q").partition("\n    * ")[0],  # A saved prompt has the rules too.
        instruction="".join(f"\n    * {line.strip('* ')}" for line in lines) + "\n    ",
        images=row["image"],
        answer=answer,
        rule="sure_answer",
        judge_answer=f"{answer}\n({_RUBRICS[index]})",
        category=TYPES[index],
        details={"field": row.label("category")},
    )


def _number_rule(answer: str) -> str:
    if places := len(answer.partition(".")[2]):
        return f"Your final answer must be a number with {places} decimal places."
    return "Your final answer must be an exact integer."


CHARXIV = Benchmark(
    "charxiv",
    "CharXiv (reasoning)",
    in_set="documents",
    about="Open questions that take reasoning about charts from papers on arXiv.",
    about_zh="针对 arXiv 论文图表、需要推理才能回答的开放式问题。",
    source=Hub(
        "princeton-nlp/CharXiv",
        "*val*.parquet",
        revision="f441eb632fc62f6f777830a0f47619e6e86459b0",
        rows=1000,
    ),
    licence="CC BY-SA 4.0; the charts belong to their papers' authors",
    columns=("reasoning_q", "reasoning_a", "reasoning_a_type", "image"),
    spellings={
        "reasoning_q": ["raw_question", "question"],
        "reasoning_a": "answer",
        "reasoning_a_type": "inst_category",
        "image": "image_path",
    },
    question=to_question,
    categories={name: name for name in TYPES},
    grouping="answer type",
    prompt=Prompt(image_first=True, by="the authors' (reworded)"),
    marking=by_kind("model"),
    published={"People": 0.805, "Claude 3.5 Sonnet": 0.602, "GPT-4o": 0.471},
    published_by="the README of CharXiv's authors, with GPT-4o as the judge",
)


@task
def charxiv(dataset: str | None = None, instructions: str | None = None, **options: object) -> Task:
    """`instructions` is a file of other rules for the first three types, a paragraph for each."""
    benchmark = CHARXIV
    if instructions is not None:
        given = re.split(r"\n\s*\n", read_text(file := user_path(as_text(instructions))).strip())
        if len(given) != len(INSTRUCTIONS):
            raise EyechartError(f"{file}: expected 3 paragraphs, and found {len(given)}.")
        prompt = replace(CHARXIV.instruction, by="the user's")
        question = partial(to_question, instructions=given)
        benchmark = replace(CHARXIV, question=question, prompt=prompt)
    return question_task(benchmark, dataset, data_arguments=["instructions"], **options)
