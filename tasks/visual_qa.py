"""Visual QA (docs/own_questions.md): your own questions, from a sheet or the hub."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from inspect_ai import Task, task

from eyechart import Benchmark, Headline, Prompt, by_kind, by_rule, question_task
from eyechart.datasets.data_files import COPIES
from eyechart.datasets.own_cells import AnswerIs
from eyechart.datasets.own_questions import settled_by, sheet_columns, to_question
from eyechart.errors import EyechartError
from eyechart.files.text import DATA
from eyechart.options import as_text, check_choice, parse_options
from eyechart.rules.boxes import POINTING
from eyechart.rules.rules import RuleName

VISUAL_QA = Benchmark(
    "visual_qa",
    "Your own questions",
    is_users_own=True,
    question=to_question,
    columns=sheet_columns(None),
    prompt=Prompt(by="the data's own"),
    marking=by_kind(),
    headline=Headline(
        "the share of questions that are right in every order of their options",
        "在每种选项顺序下都答对的题目所占比例",
        all_of=COPIES,
    ),
)


@task
def visual_qa(
    dataset: str | None = None,
    title: str | None = None,
    columns: dict[str, object] | list[str] | str | None = None,
    answer_is: AnswerIs | None = None,
    **options: object,
) -> Task:
    """Ask each question with its images. Options are marked by letter, and open answers by rule.

    Args:
        dataset: A file, a folder or the id of a dataset on the hub; or `example`.
        title: What reports call it. By default, the file's name.
        columns: The file's names for our columns: `question:Prompt,answer:Gold`.
        answer_is: How the answer names an option, where that is ambiguous; or `point` or `box`.
        options: `rule`, which marks open answers, and those of every benchmark (docs/options.md).
    """
    parse_options(visual_qa, {"answer_is": answer_is})
    if (rule := options.pop("rule", None)) is not None:
        check_choice("rule", rule := as_text(rule).lower(), get_args(RuleName))
    if rule and answer_is in POINTING:
        raise EyechartError(f"-T rule marks text, and -T answer_is={answer_is} asks for none.")
    rule = answer_is if answer_is in POINTING else rule
    dataset = str(DATA / "examples" / "questions.csv") if dataset == "example" else dataset
    name = Path(as_text(dataset)).name if dataset is not None and title is None else title
    benchmark = replace(
        VISUAL_QA,
        title=as_text(name or VISUAL_QA.title),
        question=partial(to_question, answer_is=answer_is, settled=settled_by(columns)),
        columns=sheet_columns(columns, answer_is in POINTING),
        marking=by_rule(str(rule)) if rule else VISUAL_QA.marking,
    )
    own = ("title", "columns", "answer_is", "rule")
    return question_task(benchmark, dataset, data_arguments=own, **options)
