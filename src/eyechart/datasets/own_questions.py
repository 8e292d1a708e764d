"""A user's own sheet: its columns, and each row as a question, of which no part may be dropped."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, takewhile
from string import ascii_lowercase

from eyechart.datasets import own_cells
from eyechart.datasets.choices import Choices, option_columns
from eyechart.datasets.data_files import COPIES
from eyechart.datasets.own_cells import OPTIONS, AnswerIs, OptionList, cell_items, cell_text
from eyechart.datasets.own_fields import key_of, tolerances
from eyechart.datasets.own_parts import PARTS, parts_of
from eyechart.datasets.pictures import are_optional
from eyechart.datasets.questions import RESERVED, Question
from eyechart.datasets.sources import CLIP_SUFFIX
from eyechart.datasets.targets import frame_in, refuse_box
from eyechart.errors import EyechartError
from eyechart.files import rows
from eyechart.files.rows import BadRow, Columns, Fields, Row, as_list, is_empty, loose
from eyechart.files.workbook import PASTED, SheetCell
from eyechart.options import as_pairs, being_built, nearest
from eyechart.rules.boxes import POINTING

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
    "photo photos picture pictures file_name file_path file path 图片 video videos video_path "
    "video_file video_url clip pdf pdf_path pdf_file document document_path 视频 url",
    "options": "choices answer_choices answer_options possible_choices "
    "possible_options multiple_choices multiple_choice_options mc_options "
    "mcq_options response_options option_list options_list choice_list choices_list 选项 選項 "
    "备选项 选择项 答案选项 選択肢 선택지 optionen antwortoptionen antwortmöglichkeiten opciones "
    "opções opzioni choix варианты варианты_ответа",
    "category": "categories 类别 分类",
    "hint": "",
}
_TARGETS = ("bbox", "box", "bounding_box", "target_box")
# A column that only happens to be called "group" or "context" may be a label.
GROUP, CONTEXT = "mapped group", "mapped context"
_MAPPED = {"group": GROUP, "options": OPTIONS, "context": CONTEXT}
_TAKEN = {*RESERVED, "question_sha256", "categories", "amount"}
_LONGEST_DETAIL = 10_000
_IMAGE_MARK = re.compile(r"<\|?(?:image|video)[ _]?(\d{1,3})?\|?>")
_ALL_OPTIONS = re.compile(
    r"(?:options|choices|candidates|alternativ[ae][ns]|(?:possible|candidate)answers|选项"
    r"|^multiplechoice|^answer(?:option|choice))(?:\(.*\))?$"
)
_AN_OPTION = re.compile(r"option(?!al)|choice|candidate|alternative.$|选项")
_WRONG_OPTIONS = re.compile(r"distract[eo]r|^(?:wrong|incorrect)(?:answer|option|choice)")
_OF_CONTEXT = re.compile(
    r"(?:question|task|extra|additional|reading|system)?"
    r"(?:context|passage|paragraph|article|instruction|directions|preamble|premise|scenario|"
    r"background|stem|hint|prompt|question|text|input|上下文|材料|背景|题干|提示)s?"
    r"(?:text|info|information)?\d?"
)
# Such as the number of options, or whether they were shuffled.
_FIGURE = re.compile(r"(?i)\s*(?:[\d.]+|true|false|yes|no|n/a|none|-|\[\])\s*")
_IN_TEXT = re.compile(r"""!\[[^]\n]*\]\(([^)\s]+)|<img\b[^>]*?\bsrc=["']([^"']+)""")


def sheet_columns(given: object, has_targets: bool = False) -> Columns:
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
    spellings = {name: others.split() for name, others in SPELLINGS.items()}
    if has_targets:  # A "label" beside a box is what the box holds.
        spellings["answer"] = [*_TARGETS, *(n for n in spellings["answer"] if n != "label")]
        spellings["question"] += ["instruction", "phrase", "expression"]
    return Columns(
        required=("question", "answer", "image"),
        spellings=spellings,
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
    known = [*SPELLINGS, "group", "context", "video", "tolerance", *PARTS]
    for name, theirs in as_pairs(given or []).items():
        if (ours := str(name).strip().lower()) in (*known, *ascii_lowercase):
            yield ours.replace("video", "image"), theirs
        elif str(theirs).lower() in known:  # Written the other way round.
            yield str(theirs).lower().replace("video", "image"), name
        else:
            raise EyechartError(
                f"-T columns: {name!r} is none of {', '.join(known)}.{nearest(ours, known)} "
                "Write each pair like question:Prompt."
            )


def to_question(
    row: Row,
    answer_is: AnswerIs | None = None,
    settled: Collection[str] = (),
    fields: Mapping[str, str] | None = None,
) -> Question:
    """`settled` names the parts for which the user has said what is to be sent.

    Unless `fields`, which is `-T fields`, is None, an answer that is an object is marked by field.
    """
    cells = [row.get(column) for column in row.numbered("answer")]
    others, text = _other_columns(row), _text(row)
    if answer_is in POINTING:
        images = own_cells.images_of(row, others, "image" in settled)
        [text], frame = _with_placeholders([text], images), frame_in(row, are_optional.get())
        target = ", ".join(str(cell) for cell in cells if not is_empty(cell))
        question = _question(row, others, text, images, settled)
        return replace(question, answer=target, target_frame=frame)
    if fields is not None and (key := key_of(row, fields)) is not None:
        if not key:
            raise BadRow(f"its key has no field{' that -T fields names' * bool(fields)}")
        others = {n: v for n, v in others.items() if loose(n) not in map(loose, fields)}
        images = own_cells.images_of(row, others, "image" in settled)
        question = _question(row, others, _with_placeholders([text], images)[0], images, settled)
        return replace(
            question, answer=json.dumps(key, ensure_ascii=False, default=str), rule="fields"
        )
    if not (answers := [each for cell in cells for each in cell_items(cell, "answer")]):
        raise BadRow('the field "answer" is empty')
    # A workbook's number or date is accepted both as it is shown and by its value.
    forms = [f for cell in cells for f in getattr(cell, "forms", ()) or cell_items(cell, "answer")]
    images = own_cells.images_of(row, others, "image" in settled)
    listed = own_cells.options_of(row)
    joined = " | ".join(answers)  # An option's text may hold a bar.
    if not (listed.texts or "options" in settled or _in_text(text, joined, answer_is)):
        listed = _options_elsewhere(row, others, joined)
    text, *options = _with_placeholders([text, *listed.texts], images)
    choices = _with_options(text, options) if options else _in_text(text, joined, answer_is)
    if choices:
        whole_keys = [joined, *forms] if len(answers) == 1 else [joined]
        naming = [key for key in whole_keys if own_cells.options_named(choices, key, answer_is)]
        keys, may_count = naming[:1] or answers, listed.is_numbered or own_cells.is_index(row)
        forms = answers = [own_cells.letter_named(choices, k, answer_is, may_count) for k in keys]
        choices, images = own_cells.with_picture_options(row, choices, images, "image" in settled)
    else:
        if not (answer_is or being_built().is_from_log):
            refuse_box(row, text)
        if len(numbers := as_list(row.get("answer"))) > 1 and all(type(n) is int for n in numbers):
            cause = "it could be one answer, such as a point, or several accepted ones"
            raise BadRow(f"the answer {str(numbers)[:40]} is ambiguous: {cause}. Write it as text")
    return replace(
        _question(row, others, choices.text() if choices else text, images, settled),
        text=text,
        choices=choices or (),
        answer=forms[0],
        other_answers=forms[1:],
        known_by=() if forms == answers else tuple(dict.fromkeys(answers)),
    )


def _question(
    row: Row, others: Fields, text: str, images: list[object], settled: Collection[str]
) -> Question:
    """With no answer yet."""
    if not are_optional.get():  # Or saved replies are being marked, and nothing is sent.
        _refuse_dropped_parts(row, others, text, images, settled)
    if not images:
        advice = "Give a file's path; a picture pasted into a sheet isn't read"
        raise BadRow(f"it has no image. {advice}")
    return Question(
        id=row.identifier("id") if "id" in row.fields else row.number + 1,
        text=text,
        answer="",
        images=parts_of(row, images),
        categories=cell_items(row.get("category"), "category"),
        group=row.label(GROUP) or row.label(COPIES) or None,
        details=dict(_details(others)),
        rule_options={"tolerance": tolerances(row.get("tolerance"))},
    )


def _text(row: Row) -> str:
    row.text("question")
    hint = row.optional_text("hint").strip()
    context = [cell_text(row.get(name), name) for name in row.numbered(CONTEXT)]
    lines = [*context, f"Hint: {hint}" * (hint not in ("", "nan"))]
    return "\n".join([*filter(None, lines), cell_text(row.get("question"), "question")])


def _with_placeholders(texts: Sequence[str], sources: Sequence[object]) -> list[str]:
    """MMMU's "<image 2>" and LLaVA's "<image>" say where an image stands."""
    unnumbered, images = count(1), len(sources)
    has_clip = any(
        re.search(rf"(?i)\.{CLIP_SUFFIX}$", s[-9:]) for s in sources if isinstance(s, str)
    )

    def placeholder(mark: re.Match[str]) -> str:
        if "video" in mark[0] and not has_clip:  # It is HTML's tag.
            return mark[0]
        if not 1 <= (number := int(mark[1] or next(unnumbered))) <= images:
            raise BadRow(f"{mark[0]} stands for image {number}, and the row has {images}")
        return f"<|image_{number}|>"

    return [_IMAGE_MARK.sub(placeholder, text) for text in texts]


def _with_options(text: str, options: Sequence[str]) -> Choices:
    """The question may list them already."""
    if found := own_cells.options_in_text(text):
        given, listed = ([each.casefold() for each in own] for own in (options, found.options))
        if given in (listed, list(found.letters.lower())):
            return found
        if sorted(given) == sorted(listed):
            raise BadRow("the question lists its options in another order than their own cells")
    return Choices.write(text, options)


def _in_text(text: str, answer: str, answer_is: AnswerIs | None) -> Choices | None:
    """None for an open question, which may have lettered parts of its own: "(a) How many…?"."""
    if not (found := own_cells.options_in_text(text)):
        return None
    on_lines = re.search(r"(?m)^\W*A\W*\Z", found.frame[0])
    is_plainly_choice = on_lines and not any(option.endswith("?") for option in found.options)
    return found if is_plainly_choice or own_cells.options_named(found, answer, answer_is) else None


def _other_columns(row: Row) -> Fields:
    """The filled cells that are under none of our names."""
    used = {*SPELLINGS, GROUP, OPTIONS, *option_columns(row)}
    used |= {each for name in ("answer", "image", CONTEXT) for each in row.numbered(name)}
    for name, cell in row.fields.items():
        if isinstance(cell, SheetCell) and cell.is_uncalculated and name in used:
            raise BadRow(
                f'the field "{row.heading(name)}" is a formula that was saved with no value. '
                "Open the workbook in a spreadsheet program, and save it again"
            )
    return {name: v for name, v in row.fields.items() if name not in used and not is_empty(v)}


def _details(others: Fields) -> Iterator[tuple[str, object]]:
    """As far as they hold labels, and not images or records."""
    for name, value in others.items():
        if name.startswith(rows.UNNAMED) or isinstance(value, bytes | dict):
            continue
        labels = [own_cells.without_point_zero(str(item).strip()) for item in as_list(value)]
        if sum(map(len, labels)) <= _LONGEST_DETAIL:
            kept = labels[0] if len(labels) == 1 else labels
            yield rows.SET_ASIDE.format(name) if name in _TAKEN else name, kept


def _options_elsewhere(row: Row, others: Fields, answer: str) -> OptionList:
    """For a row that has no options under our names for them. Where it may have, the run stops."""
    letter = re.fullmatch(r"(?i)(?:option )?\(?([a-z])[).]?", answer)
    needed = max(ord(letter[1].lower()) - ord("a") + 1, 2) if letter else 2
    others = {name: cell for name, cell in others.items() if not own_cells.is_remark(name)}
    suspects = []
    for name, cell in _flat(others):
        if _WRONG_OPTIONS.search(loose(name)) and not _FIGURE.fullmatch(str(cell)):
            suspects.append([name])
        elif _ALL_OPTIONS.search(loose(name)) and not _FIGURE.fullmatch(str(cell)):
            listed = _as_options(cell)
            if letter and len(listed.texts) >= needed and name in others:
                return listed
            suspects += [[name]] * bool(letter or listed.texts)
        elif letter and _is_list(cell) and len(_as_options(cell).texts) >= needed:
            suspects.append([name])
    for series in _series(list(others)):
        is_box = loose(series[0]) in ("x0", "x1", "y0", "y1")
        if len(series) >= needed and ((letter and not is_box) or _AN_OPTION.search(series[0])):
            suspects.append(series)
    if suspects and not are_optional.get():
        raise _dropped(row, suspects[0], "may hold options", "options")
    return OptionList([])


def _refuse_dropped_parts(
    row: Row, others: Fields, text: str, images: list[object], settled: Collection[str]
) -> None:
    """`text` and `images` are what is sent. `others` are the cells under none of our names."""
    only_those = _flag("image", list(map(row.heading, row.numbered("image"))))
    for name, cell in _flat(others):
        # The user has put another column in the place of the one that is called "image".
        if "image" not in settled and images and name != rows.SET_ASIDE.format("image"):
            if cell == PASTED:
                cause = "a picture is pasted on this row, and would not be sent"
                advice = f"Save it as a file, and give its path. To leave it out, add {only_those}"
                raise row.error(f"{cause}. {advice}")
            if own_cells.new_pictures(row, name.rpartition(".")[2], cell, images):
                raise _dropped(row, [name], "holds a picture", "image")
        if "context" not in settled and _is_context(name, cell, text):
            raise _dropped(row, [name], "may be a part of the question", "context")
    for link in _IN_TEXT.finditer(text) if "image" not in settled else ():
        if own_cells.new_pictures(row, "", link[1] or link[2], images):
            raise BadRow(
                f"its text links to the picture {(link[1] or link[2])[:60]!r}. Add that to its "
                f"images, or if the link is only text, add {only_those}"
            )


def _dropped(row: Row, names: list[str], what: str, ours: str) -> Exception:
    """The error for the columns `names`, which could be sent as `ours`."""
    sent = list(map(row.heading, row.numbered("image"))) if ours == "image" else []
    theirs, is_unnamed = list(map(row.heading, names)), names[0].startswith(rows.UNNAMED)
    send = f"add {_flag(ours, [*sent, *theirs])}"
    if is_unnamed or names[0] not in row.fields:
        send = "give it a column with a heading of its own"
    elif _WRONG_OPTIONS.search(loose(names[0])) and ours == "options":
        send = 'list all the options, the right one too, under "options"'
    where = "a column with no heading" if is_unnamed else f'the column "{theirs[0]}"'
    advice = f"To send it, {send}. To leave it out, add {_flag(ours, sent)}"
    return row.error(f"{where} {what}, and would not be sent. {advice}")


def _flag(ours: str, theirs: Sequence[str]) -> str:
    quoted = (n if re.fullmatch(r"[^\W\d][\w -]*", n) else f"'{n}'" for n in theirs)  # As YAML.
    value = f"[{', '.join(quoted)}]" if theirs else "none"
    return f'-T "columns={{{ours}: {value}}}"'


def _flat(cells: Fields, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Each cell, and each field of one that is a record."""
    for name, cell in cells.items():
        if not is_empty(cell):
            yield f"{prefix}{name}", cell
        if isinstance(cell, dict) and not cell.keys() & {"bytes", "path", "url"}:
            yield from _flat(cell, f"{prefix}{name}.")


def _as_options(cell: object) -> OptionList:
    try:
        return own_cells.options_in_cell(cell)
    except BadRow:
        return OptionList([])


def _is_list(cell: object) -> bool:
    """A box's numbers, an address and a sentence's commas make none."""
    if not isinstance(cell, str) or as_list(cell) != [cell]:
        return isinstance(cell, dict) or all(isinstance(each, str) for each in as_list(cell))
    if re.match(r"data:|\w+://|[\[(][\d\s.,\[\]-]*[])]$", cell):
        return False
    items = re.split("[,，、]| / ", cell)
    are_short = len(items) > 2 and all(len(item.split()) < 5 for item in items)
    return are_short or bool(re.search(r"[|;；\n]|^\{|^\(?[Aa1][).:、].*\s\(?[Bb2][).:、]", cell))


def _series(names: Sequence[str]) -> Iterator[list[str]]:
    """Columns like "Antwort A" and "Antwort B", or a0, a1 and a2."""
    by_loose = {loose(name): name for name in names}
    for first in by_loose:
        if first[-1:] in ("a", "0", "1"):
            run = (by_loose.get(first[:-1] + chr(ord(first[-1]) + n), "") for n in range(26))
            yield list(takewhile(bool, run))


def _is_context(name: str, cell: object, text: str) -> bool:
    """A word or two under such a heading is a label, as in "background: white"."""
    if not _OF_CONTEXT.fullmatch(loose(name)):
        return False
    prose = " ".join(" ".join(map(str, as_list(cell))).split())
    is_prose = len(prose.split()) > 2 or len(re.findall(r"[\u3040-\u9fff]", prose)) > 6
    stem = " ".join(text.partition("\n")[0].split())
    # A prompt that was made of the question only repeats it.
    is_repeat = prose in " ".join(text.split()) or ("prompt" in name and stem in prose)
    return is_prose and not is_repeat
