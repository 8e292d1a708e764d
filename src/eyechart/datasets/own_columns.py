"""The names that the columns of a user's own sheet may have."""

import re
from collections.abc import Iterator, Mapping
from string import ascii_lowercase

from eyechart.errors import EyechartError
from eyechart.files.columns import Columns, loose
from eyechart.files.rows import as_list
from eyechart.options import as_names, nearest

_RIGHT_ANSWER = (
    "correct_answer right_answer expected_answer reference_answer gt_answer ground_truth gold gt "
    "expected 正确答案 标准答案"
)
"""Beside one of these, a column called "answer" may hold what a model said."""
SPELLINGS = {
    "id": "question_id sample_id qid index idx no # 编号 序号",
    "question": "questions question_text prompt problem query text input 问题 题目",
    "answer": f"answers accepted_answers {_RIGHT_ANSWER} correct_option correct reference target "
    "label 答案",
    "image": "images img image_path image_paths img_path image_file image_name image_url "
    "photo photos picture pictures file_name file_path file path url 图片",
    "options": "choices answer_choices answer_options possible_choices "
    "possible_options multiple_choices multiple_choice_options mc_options "
    "mcq_options response_options option_list options_list choice_list choices_list 选项 選項 "
    "备选项 选择项 答案选项 選択肢 선택지 optionen antwortoptionen antwortmöglichkeiten opciones "
    "opções opzioni choix варианты варианты_ответа",
    "category": "categories 类别 分类",
    "hint": "",
}
GROUP = "mapped group"
"""A column that happens to be called "group" is no statement about the statistics."""
OPTIONS = "mapped options"
"""It comes before any columns that are called A, B and so on."""
CONTEXT = "mapped context"
"""A column that happens to be called "context" may be only a label."""
_MAPPED = {"group": GROUP, "options": OPTIONS, "context": CONTEXT}
_REMARK = re.compile(
    r"(?:\w*(?:explanation|rationale|reasoning|caption|description|prediction|credit|licen[cs]e"
    r"|attribution|(?<!re)source)|topic|photographer|author|coco|flickr|备注|解析|来源)(?:url|link)?"
    r"|\w*(?:note|comment|remark|keyword|skill)s?|tags?|topics|(?:annotator|rater|level)\d"
)


def is_remark(heading: str) -> bool:
    """Whether it says that its column is about a question, whatever its cells look like."""
    name = loose(heading)
    return bool(_REMARK.fullmatch(name)) and not re.search("option|choice|candidate", name)


def sheet_columns(given: object) -> Columns:
    """`given` is `-T columns`: the file's name for each of our columns, as a mapping or pairs."""
    chosen: dict[str, str] = {}
    for ours, theirs in _pairs(given):
        names = [str(name) for name in as_list(theirs)]
        if ours in ("options", "context") and str(theirs).lower() == "none":
            continue
        if ours == "options" and len(names) > 1:
            chosen |= dict(zip(ascii_lowercase, names, strict=False))
        elif len(names) > 1 and ours in ("image", "answer", "context"):
            ours = _MAPPED.get(ours, ours)
            chosen |= {f"{ours}_{n}" if n > 1 else ours: name for n, name in enumerate(names, 1)}
        elif len(names) == 1:
            chosen[_MAPPED.get(ours, ours)] = names[0]
        else:
            raise EyechartError(f"-T columns: {ours} must be the name of one column.")
    return Columns(
        required=("question", "answer", "image"),
        spellings={name: others.split() for name, others in SPELLINGS.items()},
        chosen=chosen,
        numbered=("image", "answer"),
        unambiguous={"question": (), "answer": _RIGHT_ANSWER.split()},
        skips_unfilled=True,
        keeps_unnamed=True,
        advice="Say which is which like this: -T columns=question:Prompt,answer:Gold",
    )


def settled_by(given: object) -> set[str]:
    """The parts of a question for which `-T columns` says all that is to be sent."""
    usual = set(map(loose, ["image", *SPELLINGS["image"].split()]))
    # One that only translates a heading, as image:Bild does, says nothing of Bild 2.
    return {
        ours
        for ours, theirs in _pairs(given)
        if ours != "image" or isinstance(theirs, list) or loose(str(theirs)) in usual
    }


def _pairs(given: object) -> Iterator[tuple[str, object]]:
    known = [*SPELLINGS, "group", "context"]
    if not isinstance(given, Mapping):
        pairs = (re.split("[:=]", pair, maxsplit=1) for pair in as_names(given or []))
        given = {name: theirs[0].strip() if theirs else None for name, *theirs in pairs}
    for name, theirs in given.items():
        if (ours := str(name).strip().lower()) in (*known, *ascii_lowercase):
            yield ours, theirs
        elif str(theirs).lower() in known:  # Written the other way round.
            yield str(theirs).lower(), name
        else:
            raise EyechartError(
                f"-T columns: {name!r} is none of {', '.join(known)}.{nearest(ours, known)} "
                "Write each pair like question:Prompt."
            )
