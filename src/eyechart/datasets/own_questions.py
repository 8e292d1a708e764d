"""A row of a user's own sheet as a question."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from eyechart.datasets.choices import Choices
from eyechart.datasets.own_answers import AnswerIs, letter_named, options_named
from eyechart.datasets.own_cells import cell_items, cell_text, whole
from eyechart.datasets.own_columns import CONTEXT, GROUP, OPTIONS, SPELLINGS
from eyechart.datasets.own_options import options_in_text, options_of
from eyechart.datasets.own_pictures import images_of, with_picture_options
from eyechart.datasets.own_unsent import options_elsewhere, refuse_unsent
from eyechart.datasets.questions import RESERVED, Question
from eyechart.datasets.vlmevalkit_tables import COPIES
from eyechart.files.cells import numbered_columns, option_columns
from eyechart.files.columns import SET_ASIDE, UNNAMED
from eyechart.files.rows import BadRow, Row, as_list, is_empty
from eyechart.files.workbook import SheetCell

_TAKEN = {*RESERVED, "question_sha256", "categories", "amount"}
_LONGEST_DETAIL = 10_000
_IMAGE_MARK = re.compile(r"<\|?image[ _]?(\d{1,3})?\|?>")


def to_question(
    row: Row, answer_is: AnswerIs | None = None, settled: Collection[str] = ()
) -> Question:
    """`settled` names the parts for which the user has said what is to be sent."""
    cells = [row.get(column) for column in numbered_columns(row, "answer")]
    others = _other_columns(row)
    text = _text(row)
    if not (answers := [each for cell in cells for each in cell_items(row, cell, "answer")]):
        raise BadRow('the field "answer" is empty')
    forms = [form for cell in cells for form in _forms(row, cell)]
    images = images_of(row, others, "image" in settled)
    listed = options_of(row)
    joined = " | ".join(answers)  # An option's text may hold a bar.
    if not (listed.texts or "options" in settled or _in_text(text, joined, answer_is)):
        listed = options_elsewhere(row, others, joined)
    text, *options = _with_places([text, *listed.texts], len(images))
    choices = _with_options(text, options) if options else _in_text(text, joined, answer_is)
    if choices:
        whole_keys = [joined, *forms] if len(answers) == 1 else [joined]
        naming = [key for key in whole_keys if options_named(choices, key, answer_is)]
        answers = naming[:1] or answers
        may_count = listed.is_numbered or _is_number_among_texts(row)
        forms = answers = [letter_named(choices, each, answer_is, may_count) for each in answers]
        choices, images = with_picture_options(row, choices, images, "image" in settled)
    elif len(numbers := as_list(row.get("answer"))) > 1 and all(type(n) is int for n in numbers):
        cause = "it could be one answer, such as a point, or several accepted ones"
        raise BadRow(f"the answer {str(numbers)[:40]} is ambiguous: {cause}. Write it as text")
    refuse_unsent(row, others, choices.text() if choices else text, images, settled)
    if not images:
        raise BadRow(
            "it has no image. Give a file's path; a picture pasted into a sheet isn't read"
        )
    return Question(
        id=row.identifier("id") if "id" in row.fields else row.number + 1,
        text=text,
        images=images,
        choices=choices or (),
        answer=forms[0],
        other_answers=forms[1:],
        known_by=() if forms == answers else tuple(dict.fromkeys(answers)),
        categories=cell_items(row, row.get("category"), "category"),
        group=row.label(GROUP) or row.label(COPIES) or None,
        details=dict(_details(others)),
    )


def _text(row: Row) -> str:
    row.text("question")
    hint = row.optional_text("hint").strip()
    context = [cell_text(row, row.get(name), name) for name in numbered_columns(row, CONTEXT)]
    lines = [*context, f"Hint: {hint}" * (hint not in ("", "nan"))]
    return "\n".join([*filter(None, lines), cell_text(row, row.get("question"), "question")])


def _forms(row: Row, cell: object) -> list[str]:
    return (
        list(cell.forms)
        if isinstance(cell, SheetCell) and cell.forms
        else cell_items(row, cell, "answer")
    )


def _with_places(texts: Sequence[str], images: int) -> list[str]:
    """MMMU's "<image 2>" and LLaVA's "<image>" say where an image stands."""
    unnumbered = count(1)

    def placeholder(mark: re.Match[str]) -> str:
        if not 1 <= (number := int(mark[1] or next(unnumbered))) <= images:
            raise BadRow(f"{mark[0]} stands for image {number}, and the row has {images}")
        return f"<|image_{number}|>"

    return [_IMAGE_MARK.sub(placeholder, text) for text in texts]


def _with_options(text: str, options: Sequence[str]) -> Choices:
    """The question may list them already."""
    if found := options_in_text(text):
        given, listed = ([each.casefold() for each in own] for own in (options, found.options))
        if given in (listed, list(found.letters.lower())):
            return found
        if sorted(given) == sorted(listed):
            raise BadRow("the question lists its options in another order than their own cells")
    return Choices.write(text, options)


def _in_text(text: str, answer: str, answer_is: AnswerIs | None) -> Choices | None:
    """None for an open question, which may have lettered parts of its own: "(a) How many…?"."""
    if not (found := options_in_text(text)):
        return None
    on_lines = re.search(r"(?m)^\W*A\W*\Z", found.frame[0])
    is_plainly_choice = on_lines and not any(option.endswith("?") for option in found.options)
    return found if is_plainly_choice or options_named(found, answer, answer_is) else None


def _is_number_among_texts(row: Row) -> bool:
    """As in the hub's datasets whose answer is an index into the list of options."""
    options = row.get(OPTIONS, row.get("options"))
    are_texts = isinstance(options, list) and all(isinstance(each, str) for each in options)
    return are_texts and type(row.get("answer")) is int


def _other_columns(row: Row) -> dict[str, object]:
    """The filled cells that are under none of our names."""
    used = {*SPELLINGS, GROUP, OPTIONS, *option_columns(row)}
    used |= {each for name in ("answer", "image", CONTEXT) for each in numbered_columns(row, name)}
    for name, cell in row.fields.items():
        if isinstance(cell, SheetCell) and cell.is_uncalculated and name in used:
            raise BadRow(
                f'the field "{row.headings.get(name, name).lower()}" is a formula that was saved '
                "with no value. Open the workbook in a spreadsheet program, and save it again"
            )
    return {name: v for name, v in row.fields.items() if name not in used and not is_empty(v)}


def _details(others: dict[str, object]) -> Iterator[tuple[str, object]]:
    """As far as they hold labels, and not images or records."""
    for name, value in others.items():
        if name.startswith(UNNAMED) or isinstance(value, bytes | dict):
            continue
        labels = [whole(str(item).strip()) for item in as_list(value)]
        if sum(map(len, labels)) <= _LONGEST_DETAIL:
            kept = labels[0] if len(labels) == 1 else labels
            yield SET_ASIDE.format(name) if name in _TAKEN else name, kept
