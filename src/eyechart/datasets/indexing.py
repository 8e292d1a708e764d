"""Rows as checked questions, and all the rows that can't be, in one message."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from logging import getLogger
from operator import itemgetter
from pathlib import Path

from eyechart.datasets.benchmark import Benchmark
from eyechart.datasets.choices import Choices
from eyechart.datasets.pictures import ImageRules, are_optional, known_pictures, pictures_in
from eyechart.datasets.questions import RESERVED, Question, QuestionSet
from eyechart.errors import EyechartError
from eyechart.files.cache import Cached
from eyechart.files.columns import MissingColumns
from eyechart.files.readers import JsonLine, json_rows
from eyechart.files.rows import BadRow, Row, as_filled_text, as_id, as_label, as_optional_text

logger = getLogger(__name__)

SMALLEST_CACHED = 50_000_000
_MOST_ALIKE = 20


def index_questions(
    rows: Iterable[Row], benchmark: Benchmark, rules: ImageRules, skip_bad: bool
) -> QuestionSet:
    """Every row as a question, in a set with no name. Bad rows stop the run before any call."""
    if not (to_question := benchmark.question):
        raise EyechartError(f"{benchmark.title} is generated, and reads no file.")
    questions, lost, spellings = {}, [], dict[str, str]()
    good: dict[int | str, Row] = {}
    bad: list[Row] = []
    try:
        for row in (replace(row, number=number) for number, row in enumerate(rows)):
            try:
                question = _checked(row, to_question, rules)
                if first := good.get(id := question.id):
                    name = "index" if str(row.get("index")) == str(id) else "the id"
                    where = f"{first.file}, " * (first.file != row.file) + first.place
                    raise BadRow(f"{name} {id} is already used on {where}")
            except BadRow as cause:
                bad.append(Row(row.file, row.place, {}, dict, fault=str(cause)))
                with suppress(Exception):  # It shows which group is no longer whole, if it can.
                    lost += [replace(to_question(row), images=())] if skip_bad else []
                continue
            names = [spellings.setdefault(name.casefold(), name) for name in question.categories]
            category, *others = names or ["uncategorised"]
            questions[id] = replace(question, category=category, categories=tuple(others))
            good[id] = replace(row, fields=dict.fromkeys(row.fields))
    except EyechartError as fatal:
        if not bad or isinstance(fatal, MissingColumns):
            raise
        raise EyechartError(f"{_listed(bad)}\nThe reading stopped here:\n  {fatal}") from None
    # A benchmark's file may do without categories, but not by accident.
    column = benchmark.layout.ours("category")
    lacking = [row for row in good.values() if column not in row.fields]
    if 0 < len(lacking) < len(good) and not benchmark.is_users_own:
        fault = f'the field "{column}" is missing'
        raise EyechartError(_listed([*bad, replace(lacking[0], fault=fault)]))
    if bad and not (skip_bad and questions):
        advice = "\nTo ask the other questions without them, add -T skip_bad=true."
        raise EyechartError(_listed(bad) + advice * (len(bad) > 1 and bool(questions)))
    if bad:
        logger.warning(f"Left out, as -T skip_bad asks. {_listed(bad)}")
    return QuestionSet("", "file", "", questions, skipped=len(bad), lost=lost)


def _listed(bad: Sequence[Row]) -> str:
    """A line for each row. Very many rows with one cause share a line."""
    alike = defaultdict(list)
    for row in bad:
        alike[row.file, row.fault].append(row.place)
    lines = [f"{len(bad):,} rows can't be used:"] if len(bad) > 1 else []
    for row in bad:
        if len(places := alike[row.file, row.fault]) <= _MOST_ALIKE:
            lines.append(f"{row.file}, {row.place}: {row.fault}")
        elif row.place == places[0]:
            more = f"{', '.join(places[:_MOST_ALIKE])} and {len(places) - _MOST_ALIKE:,} more"
            lines.append(f"{row.file}, {more}: {row.fault}")
    return "\n  ".join(lines)


def _checked(row: Row, to_question: Callable[[Row], Question], rules: ImageRules) -> Question:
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
    text, choices = as_filled_text(given.text, "text"), given.options
    if not choices and given.choices:
        if not isinstance(given.choices, list | tuple):
            raise BadRow(f"the choices must be a list, not {str(given.choices)[:40]!r}")
        choices = Choices.write(text, [as_optional_text(each, "choices") for each in given.choices])
    accepted = [*(_items(given.answer) or [""]), *given.other_answers]
    answers = [as_filled_text(each, "answer").strip() for each in accepted]
    answer, *others = dict.fromkeys(map(choices.letter_of, answers) if choices else answers)
    if choices and others:
        raise BadRow(f"a question with options has one right answer, and this has {len(answers)}")
    names = [as_label(name, "category") for name in (given.category, *_items(given.categories))]
    id, hint = as_id(given.id, "id"), as_optional_text(given.hint, "hint")
    group = as_id(given.group, "group") if as_label(given.group, "group") else None
    pictures = pictures_in(row, given.images, lambda again: to_question(again).images, rules)
    return replace(
        given,
        id=id,
        text=choices.text() if choices else text,
        answer=answer,
        other_answers=tuple(others),
        hint=hint,
        pictures=pictures if given.lacks_images else given.pictures,
        images=(),
        choices=choices or (),
        categories=tuple(filter(None, names)),
        group=group,
    )


def _items(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def cached_index(file: Path, index: Callable[[Iterable[Row]], QuestionSet]) -> QuestionSet:
    """`index` of a JSON file's rows. A large file's are kept, with their images' hashes."""
    cached, kept = Cached.of(file, SMALLEST_CACHED), []

    def restored(identities: list[str], line: list[int], fields: dict[str, object]) -> Row:
        row = Row(file, f"line {line[0]}", fields, JsonLine(file, *line))
        fields["image"] = known_pictures(row, identities, itemgetter("image"), ImageRules(), {})
        return row

    def noted(row: Row) -> Row:
        # An image in another file could change without this one.
        is_inline = all(str(image).startswith("data:") for image in _items(row.get("image")))
        if is_inline and isinstance(row.reread, JsonLine):
            kept.append((astuple(row.reread)[1:], row.fields | {"image": None}))
        return row

    if cached and (entries := cached.read()):
        return index(restored(*entry) for entry in entries)
    found = index(map(noted, json_rows(file)))
    # Optional images are not examined, so their identities may not be those of a run.
    if cached and len(kept) == len(found.questions) and not (found.skipped or are_optional.get()):
        pairs = zip(found.questions.values(), kept, strict=True)
        cached.write([(question.pictures.identities, *row) for question, row in pairs])
    return found
