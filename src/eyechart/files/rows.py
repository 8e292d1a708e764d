"""Rows of a user's file: where each stands, what its cells hold, and how to read it again."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from eyechart.errors import EyechartError

Fields = dict[str, object]
Value = TypeVar("Value")

_QUOTED = re.compile(r"""("(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')""", re.DOTALL)


class BadRow(ValueError):
    """What is wrong with a row. `Row.naming_errors` adds the file and the line."""


@dataclass(frozen=True)
class Row:
    file: Path
    place: str
    fields: Fields
    reread: Callable[[], Fields]
    """Keep this, not the row: it holds a position, not the row's images."""
    number: int = 0
    """Its position in the data, from 0 and across all of its files."""
    fault: str = ""
    """Why it could not be read, if its reader was asked to keep going."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """What the file calls a field, where that is known."""

    def error(self, cause: object) -> EyechartError:
        return EyechartError.at(self.file, self.place, cause)

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        """Report a fault found inside as this row's."""
        try:
            yield
        except BadRow as cause:
            raise self.error(cause) from None

    def __getitem__(self, name: str) -> Any:
        """The field as the file has it, by its name in any letter case."""
        if (name := name.strip().lower()) not in self.fields:
            raise BadRow(f'the field "{name}" is missing')
        return self.fields[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self.fields.get(name.strip().lower(), default)

    def text(self, name: str) -> str:
        return as_filled_text(self[name], name)

    def optional_text(self, name: str) -> str:
        return as_optional_text(self.fields.get(name), name)

    def label(self, name: str) -> str:
        return as_label(self.fields.get(name), name)

    def identifier(self, name: str) -> int | str:
        return as_id(self[name], name)

    def heading(self, name: str) -> str:
        return self.headings.get(name, name).lower()

    def numbered(self, name: str) -> list[str]:
        """The column `name`, then those like "image_1" and "Image 2", in order."""
        found = map(re.compile(rf"{name}(?:[ _-]?(\d{{1,3}}))?").fullmatch, self.fields)
        return [match[0] for match in sorted(filter(None, found), key=lambda m: int(m[1] or -1))]


def named_fields(pairs: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    """Fields by name, whatever the case of the names."""
    fields = {}
    for key, value in pairs:
        if (name := key.strip().lower()) in fields:
            raise BadRow(f'the field "{name}" is given twice')
        fields[name] = value
    return fields


def numbered_values(row: Row, name: str) -> list[Any]:
    return [item for column in row.numbered(name) for item in as_list(row[column])]


def is_empty(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or value == [] or (isinstance(value, float) and math.isnan(value))


def as_optional_text(value: object, name: str) -> str:
    """The value of the field `name`, untrimmed. A number is its digits as written."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if not isinstance(value, str | int | float):
        found = json.dumps(value, default=lambda item: type(item).__name__)[:60]
        raise BadRow(f'the field "{name}" must be text or a number, not {found}')
    if re.search("[\ud800-\udfff]", str(value)):
        raise BadRow(f'the field "{name}" has half of a Unicode surrogate pair')
    return str(value)


def as_filled_text(value: object, name: str) -> str:
    if not (text := as_optional_text(value, name)).strip():
        raise BadRow(f'the field "{name}" is empty')
    return text


def as_label(value: object, name: str) -> str:
    """A short text that names something, without stray spaces or Unicode variation."""
    return " ".join(unicodedata.normalize("NFC", as_optional_text(value, name)).split())


def as_id(value: object, name: str) -> int | str:
    """7, 7.0 and "7" are one id."""
    label = as_label(as_filled_text(value, name), name)
    whole = re.fullmatch(r"(-?(?:0|[1-9][0-9]{0,17}))(?:\.0+)?", label)
    return int(whole[1]) if whole else label


def as_list(value: object) -> list[Any]:
    """A list, or quoted texts in brackets as JSON, Python and NumPy write them. Else one item."""
    if isinstance(value, list | tuple):
        return list(value)
    is_bracketed = isinstance(value, str) and re.match(r"\s*\[", value)
    if is_bracketed and re.fullmatch(r"\s*\[[\s,\[\]]*\]\s*", _QUOTED.sub("", str(value))):
        with suppress(ValueError, SyntaxError):
            return [_unquoted(text) for text in _QUOTED.findall(str(value))]
    return [] if is_empty(value) else [value]


def _unquoted(text: str) -> str:
    with suppress(ValueError):
        return str(json.loads(text))
    with warnings.catch_warnings(action="ignore"):  # Of a backslash in a Windows path.
        return str(ast.literal_eval(text))
