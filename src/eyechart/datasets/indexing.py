"""Rows as checked questions, and all the rows that can't be, in one message."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from eyechart.datasets.choices import Choices
from eyechart.datasets.pictures import ImageRules, pictures_in
from eyechart.datasets.questions import NO_PICTURES, RESERVED, UNCATEGORISED, Question, Questions
from eyechart.errors import EyechartError
from eyechart.files.columns import MissingColumns
from eyechart.files.rows import BadRow, Row

Fault = tuple[Path, str, str]
"""A row's file, its place there, and what is wrong with it."""

_MOST_ALIKE = 20


@dataclass
class BadRows:
    faults: list[Fault] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    """Unchecked, from those rows that give one. They show which groups are no longer whole."""


def index_questions(
    rows: Iterable[Row],
    to_question: Callable[[Row], Question],
    id_field: str,
    category_field: str,
    images: ImageRules | None = None,
    skipped: BadRows | None = None,
) -> Questions:
    """Every row as a question. Bad rows stop the run before any call, or are added to `skipped`."""
    questions: Questions = {}
    places: dict[int | str, tuple[Path, str]] = {}
    spellings: dict[str, str] = {}
    first_row: dict[bool, Row] = {}  # By whether it has a category.
    faults: list[Fault] = []
    try:
        for number, row in enumerate(rows):
            try:
                question = _checked(replace(row, number=number), to_question, images)
                if question.id in questions:
                    file, place = places[question.id]
                    where = place if file == row.file else f"{file}, {place}"
                    raise BadRow(f"{id_field} {question.id} is already used on {where}")
            except BadRow as cause:
                faults.append((row.file, row.place, str(cause)))
                if skipped is not None:
                    with suppress(Exception):  # It has just been reported.
                        lost = to_question(replace(row, number=number))
                        skipped.questions.append(replace(lost, images=()))
                continue
            first_row.setdefault(category_field in row.fields, replace(row, fields={}))
            names = [spellings.setdefault(name.casefold(), name) for name in question.categories]
            first = names[0] if names else UNCATEGORISED
            questions[question.id] = replace(question, category=first, categories=tuple(names[1:]))
            places[question.id] = row.file, row.place
    except EyechartError as fatal:
        if not faults or isinstance(fatal, MissingColumns):
            raise
        raise EyechartError(f"{listed(faults)}\nThe reading stopped here:\n  {fatal}") from None
    if len(first_row) == 2:  # A file may do without categories, but not by accident.
        row = first_row[False]
        fault = (row.file, row.place, f'the field "{category_field}" is missing')
        raise EyechartError(listed([*faults, fault]))
    if faults and (skipped is None or not questions):
        advice = "\nTo ask the other questions without them, add -T skip_bad=true."
        raise EyechartError(listed(faults) + advice * (len(faults) > 1 and bool(questions)))
    if skipped is not None:
        skipped.faults += faults
    return questions


def listed(faults: Sequence[Fault]) -> str:
    """A line for each row. Very many rows with one cause share a line."""
    alike = defaultdict(list)
    for file, place, cause in faults:
        alike[file, cause].append(place)
    lines = []
    for file, place, cause in faults:
        if len(places := alike[file, cause]) <= _MOST_ALIKE:
            lines.append(f"{file}, {place}: {cause}")
        elif place == places[0]:
            more = f"{', '.join(places[:_MOST_ALIKE])} and {len(places) - _MOST_ALIKE:,} more"
            lines.append(f"{file}, {more}: {cause}")
    heading = [f"{len(faults):,} rows can't be used:"] if len(faults) > 1 else []
    return "\n  ".join(heading + lines)


def _checked(
    row: Row, to_question: Callable[[Row], Question], images: ImageRules | None
) -> Question:
    """The question with each field in its one form, and with its images left on disk."""
    if row.fault:
        raise BadRow(row.fault)
    try:
        given = to_question(row)
    except (BadRow, EyechartError):
        raise
    except Exception as error:  # The benchmark's own code, on a row that it didn't expect.
        raise BadRow(f"{type(error).__name__}: {error}") from None
    if reserved := given.details.keys() & RESERVED:
        raise BadRow(f'the name "{min(reserved)}" can\'t be used in details')

    def cell(name: str, value: object) -> Row:
        return Row(row.file, row.place, {name: value}, row.reread)

    text, choices = cell("text", given.text).text("text"), given.options
    if not choices and given.choices:
        if not isinstance(given.choices, list | tuple):
            raise BadRow(f"the choices must be a list, not {str(given.choices)[:40]!r}")
        options = [cell("choices", each).optional_text("choices") for each in given.choices]
        choices = Choices.write(text, options)
    accepted = [*(_items(given.answer) or [""]), *given.other_answers]
    answers = [cell("answer", each).text("answer").strip() for each in accepted]
    answer, *others = dict.fromkeys(map(choices.letter_of, answers) if choices else answers)
    if choices and others:
        raise BadRow(f"a question with options has one right answer, and this has {len(answers)}")
    names = [
        cell("category", n).label("category") for n in (given.category, *_items(given.categories))
    ]
    has_group = bool(cell("group", given.group).label("group"))
    id, pictures = cell("id", given.id).identifier("id"), given.pictures
    if pictures is NO_PICTURES:
        rules = images or ImageRules()
        pictures = pictures_in(row, given.images, lambda again: to_question(again).images, rules)
    return replace(
        given,
        id=id,
        text=choices.text() if choices else text,
        answer=answer,
        other_answers=tuple(others),
        hint=cell("hint", given.hint).optional_text("hint"),
        pictures=pictures,
        images=(),
        choices=choices or (),
        categories=tuple(filter(None, names)),
        group=cell("group", given.group).identifier("group") if has_group else None,
    )


def _items(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]
