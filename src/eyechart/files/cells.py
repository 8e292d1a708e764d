"""Cells that hold several values, and values that are spread over numbered columns."""

import re
from string import ascii_lowercase

from eyechart.files.rows import Row
from eyechart.files.rows import as_list as as_list  # FORWARD
from eyechart.files.rows import is_empty as is_empty  # FORWARD
from eyechart.files.rows import numbered_values as numbered_values  # FORWARD

_BRACKETED = re.compile(r"[(\[{（][^()\[\]{}（）\n]*[)\]}）]")
_LETTER_COLUMN = re.compile(r"(?:(?:option|choice|answer|opt|选项)[ _-]?)?\(?([a-z])[).]?")
_NUMBERED_OPTION = re.compile(r"(?:option|choice|opt|选项)[ _-]?(\d{1,2})")


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """`separator` is a pattern. "(1, 2), (3, 4)" has two items, and "P(A|B)" has one."""
    hidden = _BRACKETED.sub(lambda found: "_" * len(found[0]), text)
    edges = [0, *(edge for found in re.finditer(separator, hidden) for edge in found.span())]
    return [text[start:end] for start, end in zip(edges[::2], [*edges[1::2], None], strict=True)]


def numbered_columns(row: Row, name: str) -> list[str]:
    return row.numbered(name)


def option_columns(row: Row) -> list[str]:
    """Those like "A", "Option B" or "choice_3", in order. A lone "x" or "y" is none."""
    lettered = {found[1]: found[0] for c in row.fields if (found := _LETTER_COLUMN.fullmatch(c))}
    # One letter may be skipped, so that a row which lacks an option is seen to.
    gaps = (n for n in range(26) if lettered.keys().isdisjoint(ascii_lowercase[n : n + 2]))
    count = next(gaps, 26)
    numbered = filter(None, map(_NUMBERED_OPTION.fullmatch, row.fields))
    return [lettered.get(letter, letter) for letter in ascii_lowercase[:count]] or [
        found[0] for found in sorted(numbered, key=lambda found: int(found[1]))
    ]


def options_in_columns(row: Row) -> list[str]:
    """Without the unused ones at the end."""
    options = [row.optional_text(column).strip() for column in option_columns(row)]
    while options and not options[-1]:
        options.pop()
    return options
