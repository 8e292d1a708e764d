"""Visual QA (docs/own_questions.md): your own questions, from a sheet, an export or the hub."""

from dataclasses import dataclass, fields, replace
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, get_args

from inspect_ai import Task, task, task_with

from eyechart import Benchmark, Headline, Prompt, by_kind, by_rule, question_task
from eyechart.datasets import own_fields
from eyechart.datasets.data_files import COPIES
from eyechart.datasets.label_files import read_labels
from eyechart.datasets.labels import Ask, Labels
from eyechart.datasets.own_cells import AnswerIs
from eyechart.datasets.own_layouts import with_layouts
from eyechart.datasets.own_questions import settled_by, sheet_columns, to_question
from eyechart.errors import EyechartError
from eyechart.files.rows import BadRow
from eyechart.files.text import DATA, user_path
from eyechart.inspect_internals import may_be_renamed
from eyechart.options import as_names, as_pairs, as_text, check_choice, parse_options
from eyechart.rules.boxes import POINTING
from eyechart.rules.rules import RuleName
from eyechart.store.settings import task_name

VISUAL_QA = Benchmark(
    "visual_qa",
    "Your own questions",
    is_users_own=True,
    question=to_question,
    columns=sheet_columns(None),
    prompt=Prompt(by="the data's own"),
    marking=by_kind(),
    headline=Headline(
        "the mean mark. A question with rotated copies must be right in every order of its options",
        "各题得分的平均值；选项轮换后重复出现的题目，须在每种顺序下都答对",
        all_of=COPIES,
    ),
)


@dataclass(frozen=True)
class _SheetOptions:
    """They say what the questions and their keys are. The manual describes them."""

    rule: RuleName | None = None
    question: object = None
    fields: object = None
    tolerance: object = None
    dates: Literal["day_first", "month_first"] | None = None
    ask: object = None
    images: object = None


@task
def visual_qa(
    dataset: str | None = None,
    title: str | None = None,
    columns: dict[str, object] | list[str] | str | None = None,
    answer_is: AnswerIs | None = None,
    **options: Any,
) -> Task:
    """Ask each question with its images. Options are marked by letter, and open answers by rule.

    Args:
        dataset: A file, a folder or the id of a dataset on the hub; or `example`.
        title: What reports call it. By default, the file's name.
        columns: The file's names for our columns: `question:Prompt,answer:Gold`.
        answer_is: How the answer names an option, where that is ambiguous; or `point` or `box`.
        options: Those of docs/own_questions.md, and of every benchmark (docs/options.md).
    """
    parse_options(visual_qa, {"answer_is": answer_is})
    given = {each.name: options.pop(each.name, None) for each in fields(_SheetOptions)}
    given["rule"] = given["rule"] and as_text(given["rule"]).lower()
    own = _SheetOptions(**parse_options(_SheetOptions, given))
    if (own.rule or own.fields) and answer_is in POINTING:
        raise EyechartError(f"-T rule marks text, and -T answer_is={answer_is} asks for none.")
    if own.rule and own.fields:
        raise EyechartError("-T fields marks each field by its kind, so it takes no -T rule.")
    try:
        tolerance = own_fields.tolerances(own.tolerance)
    except BadRow as cause:
        raise EyechartError(f"-T tolerance: {cause}.") from None
    dataset = str(DATA / "examples" / "questions.csv") if dataset == "example" else dataset
    name = Path(as_text(dataset)).name if dataset is not None and title is None else title
    chosen = {name: str(renamed or name) for name, renamed in as_pairs(own.fields or []).items()}
    question, is_text = as_text(own.question or ""), bool(own.rule or answer_is == "text")
    layout = sheet_columns(columns, answer_is in POINTING)
    rule = answer_is if answer_is in POINTING else own.rule
    path = user_path(as_text(dataset))
    may_be_labels = dataset and not columns and path.exists()
    labels = read_labels(path, options.get("files"), bool(chosen)) if may_be_labels else None
    asks = not (options.get("prompt_file") or options.get("as_written"))
    named = [] if labels else list(chosen.values())
    benchmark = replace(
        VISUAL_QA,
        title=as_text(name or VISUAL_QA.title),
        question=partial(
            to_question,
            answer_is=answer_is,
            settled=settled_by(columns),
            fields=None if is_text else chosen,
        ),
        columns=with_layouts(layout, question, bool(chosen), is_text),
        finish=lambda data: own_fields.with_rules(data, named, own.dates or "", tolerance, asks),
        marking=by_rule(rule) if rule else VISUAL_QA.marking,
    )
    if labels:
        benchmark = _of_labels(benchmark, labels, own, answer_is)
    elif own.ask or own.images:
        raise EyechartError(
            f"-T ask and images are for COCO and Label Studio, and {name} is neither."
        )
    names = ("title", "columns", "answer_is", *given)
    made = question_task(benchmark, dataset, data_arguments=names, **options)
    # The viewer lists a log by its task's name.
    return task_with(made, name=task_name(benchmark.title)) if may_be_renamed() else made


def _of_labels(
    benchmark: Benchmark, labels: Labels, own: _SheetOptions, answer_is: AnswerIs | None
) -> Benchmark:
    asked = as_names(own.ask or (answer_is if answer_is in POINTING else labels.usual))
    for kind in asked:
        check_choice("ask", kind, get_args(Ask))
    if len(asked) > 1 and {*asked} & {*POINTING}:
        raise EyechartError("-T ask: a point or a box takes a run of its own.")
    question = as_text(own.question or "")
    if question and asked != ["labels"] and (asked[1:] or "{label}" not in question):
        raise EyechartError("On boxes, -T question needs one -T ask, and {label} for the object.")
    folder = user_path(as_text(own.images)) if own.images else None
    return replace(
        benchmark,
        rows=lambda *_: labels.rows(asked, question, as_names(own.fields or []), folder),
        question=itemgetter("question"),
        marking=by_rule(asked[0]) if asked[0] in POINTING else benchmark.marking,
        cluster_by="image",
    )
