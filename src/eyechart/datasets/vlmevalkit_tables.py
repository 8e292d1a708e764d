"""What is particular to VLMEvalKit's tables: option columns, shared images and rotated copies."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from string import ascii_lowercase

from eyechart.datasets.choices import CLOSING, Choices
from eyechart.files.rows import Fields, Row

COPIES = "g_index"
"""The column that a question's rotated copies share."""

_STEP = 1_000_000
_LETTER_COLUMN = re.compile(r"(?:(?:option|choice|answer|opt|选项)[ _-]?)?\(?([a-z])[).]?")
_NUMBERED_OPTION = re.compile(r"(?:option|choice|opt|选项)[ _-]?(\d{1,2})")


def option_columns(row: Row) -> list[str]:
    """Those like "A", "Option B" or "choice_3", in order. A lone "x" or "y" is none."""
    lettered = {found[1]: found[0] for c in row.fields if (found := _LETTER_COLUMN.fullmatch(c))}
    # One letter may be skipped, so that a row which lacks an option is seen to.
    gaps = (n for n in range(26) if lettered.keys().isdisjoint(ascii_lowercase[n : n + 2]))
    if letters := ascii_lowercase[: next(gaps, 26)]:
        return [lettered.get(letter, letter) for letter in letters]
    numbered = filter(None, map(_NUMBERED_OPTION.fullmatch, row.fields))
    return [found[0] for found in sorted(numbered, key=lambda found: int(found[1]))]


def options_in_columns(row: Row) -> list[str]:
    """Without the unused ones at the end."""
    options = [row.optional_text(column).strip() for column in option_columns(row)]
    while options and not options[-1]:
        options.pop()
    return options


def choices_of(row: Row, text: str, options: Sequence[str] = ()) -> Choices:
    """Those that `text` lists. Where a table has moved them into columns, they are added to it."""
    in_columns = options_in_columns(row)
    found = Choices.find(text, options or in_columns, row.optional_text("answer"))
    if found.is_listed or not in_columns:
        return found
    return Choices.lettered(text, in_columns, "({}) ", after=f"\n{CLOSING}")


def with_shared_images(
    rows: Iterable[Row], id: str = "index", image: str = "image"
) -> Iterator[Row]:
    """A row's image may be the index of the row that holds it. Copies get their `COPIES`."""
    held = [(_index(row, id), _original(row, id), replace(row, fields={})) for row in rows]
    by_index = {index: row for index, _, row in held if index}
    copies = Counter(original for _, original, _ in held)
    for _, original, row in held:
        fields = row.reread()
        if source := by_index.get(_text(fields.get(image))):
            row = replace(row, reread=partial(_borrowing, row, source, image))
            fields = row.reread()
        if original and copies[original] > 1 and str(original[0]) in by_index:
            fields.setdefault(COPIES, original[0])
        yield replace(row, fields=fields)


def _original(row: Row, id: str) -> tuple[int, object] | None:
    index = _index(row, id)
    is_choice = index.isascii() and index.isdigit() and row.fields.get("b")
    return (int(index) % _STEP, row.fields.get("question")) if is_choice else None


def _index(row: Row, id: str) -> str:
    return _text(row.fields.get("index", row.fields.get(id)))


def _text(index: object) -> str:
    return str(index or "")[:100].strip().removesuffix(".0")


def _borrowing(row: Row, source: Row, image: str) -> Fields:
    return row.reread() | {image: source.reread().get(image)}
