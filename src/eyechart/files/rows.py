"""Rows of a user's file: their cells, and their columns under whichever of their names."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from eyechart.errors import EyechartError

Fields = dict[str, object]

SET_ASIDE = "column {}"
"""The name of a column whose own name is taken."""
UNNAMED = "(unnamed column "
"""How the name of a table's column starts if it has no heading."""
_QUOTED = re.compile(r"""("(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')""", re.DOTALL)


class BadRow(ValueError):
    """What is wrong with a row. `Row.naming_errors` adds the file and the line."""


class MissingColumns(EyechartError):
    """It explains whatever was wrong with the file's rows."""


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


def named_fields(pairs: Iterable[tuple[str, object]]) -> dict[str, Any]:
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


def plain(cell: str) -> str:
    """A name or a keyword, without what typing and saving add to it."""
    return unicodedata.normalize("NFKC", cell).strip(" \t\n\"'\ufeff\u200b").casefold()


@lru_cache(maxsize=4096)  # Each row asks again about each heading.
def loose(name: str) -> str:
    """A spelling in which "L2-category" and "l2_category" are one name."""
    return re.sub(r"[\s_.:*-]+", "", plain(name[:200]))


@dataclass(frozen=True)
class Columns:
    required: Sequence[str] = ()
    spellings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Other names of a column, the likeliest first."""
    chosen: Mapping[str, str] = field(default_factory=dict)
    """The names that a user gave, which no other spelling replaces."""
    numbered: Sequence[str] = ()
    """Those that may be spread over columns: "Photo 1" and "Photo 2" become image and image_2."""
    unambiguous: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Those for which two spellings in one file are an error. Our own name wins, except over the
    spellings listed here."""
    skips_unfilled: bool = False
    """Leave out a row whose required cells are all empty, such as one numbered in advance."""
    advice: str = ""
    keeps_originals: bool = False
    """A renamed column stays under the file's name too."""
    keeps_unnamed: bool = False
    """A table's columns that have no heading are kept."""
    derive: Callable[[Fields], Fields] | None = None
    """Adds columns to a row, so that only the rows can show whether a needed one is lacking."""

    def is_header(self, names: Sequence[str]) -> bool:
        made = self.derive({name.lower(): "?" for name in names}) if self.derive else names
        return not self._lacking(list(made))

    def ours(self, name: str) -> str:
        """What a file's column called `name` is renamed to."""
        return self.names_of([name]).get(name, name)

    def renamed(self, file: Path, rows: Iterable[Row]) -> Iterator[Row]:
        """`rows` with our names for their columns. A column that no row has is an error."""
        found: dict[str, None] = {}

        @cache
        def new_names(*theirs: str) -> dict[str, str]:
            self._refuse_ambiguity(file, theirs)
            found.update(dict.fromkeys(theirs))
            return self.names_of(theirs)

        def rename(fields: Fields) -> tuple[Fields, dict[str, str]]:
            names = new_names(*(fields := self.derive(fields) if self.derive else fields))
            ours = {names.get(name, name): value for name, value in fields.items()}
            return fields | ours if self.keeps_originals else ours, names

        for row in rows:
            fields, names = rename(row.fields)
            headings = {**row.headings, **{ours: theirs for theirs, ours in names.items()}}
            is_unfilled = all(is_empty(fields.get(name, "absent")) for name in self.required)
            if not (self.skips_unfilled and is_unfilled):
                reread = partial(lambda read: rename(read())[0], row.reread)
                yield replace(row, fields=fields, reread=reread, headings=headings)
        self.refuse_lacking(file, list(found))

    def refuse_lacking(self, file: Path, names: Sequence[str]) -> None:
        found = [name for name in names if not name.startswith(UNNAMED)]
        if found and (lacking := self._lacking(found)):
            raise MissingColumns(
                f"{file}: it has no column {_quoted(lacking, 'or')}. "
                f"Its columns are {_quoted(found, 'and')}. {self.advice}".rstrip()
            )

    def names_of(self, found: Sequence[str]) -> dict[str, str]:
        """Ours, by the file's."""
        names: dict[str, str] = {}
        for ours in dict.fromkeys([*self.chosen, *self.required, *self.spellings]):
            free = [name for name in found if name not in names]
            for number, name in enumerate(next(self._candidates(ours, free), []), 1):
                names[name] = ours if number == 1 else f"{ours}_{number}"
        strays = {name for ours in self.numbered for name in _series(ours, found)}
        displaced = (n for n in found if n not in names and (n in names.values() or n in strays))
        return names | {name: SET_ASIDE.format(name) for name in displaced}

    def _candidates(self, ours: str, found: Sequence[str]) -> Iterator[list[str]]:
        """Each column, or series of columns, that could be `ours`, from the likeliest."""
        usual = (ours, *self.spellings.get(ours, ()))
        for each in [self.chosen[ours]] if ours in self.chosen else usual:
            if ours in self.numbered and ours not in self.chosen:
                yield from filter(None, [_series(each, found)])
            else:
                yield from ([name] for name in found if loose(name) == loose(each))

    def _lacking(self, found: Sequence[str]) -> list[str]:
        needed = dict.fromkeys([*self.required, *self.chosen])
        present = self.names_of(found).values()
        return [self.chosen.get(name, name) for name in needed if name not in present]

    def _refuse_ambiguity(self, file: Path, found: Sequence[str]) -> None:
        taken = set(map(loose, self.chosen.values()))
        free = [name for name in found if loose(name) not in taken]
        for ours, strong in self.unambiguous.items():
            candidates = list(self._candidates(ours, free))
            rivals = [series[0] for series in candidates]
            if rivals and loose(rivals[0]) == ours:
                rivals[1:] = [name for name in rivals if loose(name) in map(loose, strong)]
            # "Answer 1" to "Answer 4" beside "Answer" are options, not more right answers.
            for first, *others in candidates[:1]:
                rivals += [name for name in others if loose(name) == f"{loose(first)}1"]
            if len(rivals) > 1:
                cause = f"the {ours} could be in {_quoted(rivals, 'or')}"
                raise MissingColumns(f"{file}: {cause}. {self.advice}")


def _series(stem: str, found: Sequence[str]) -> list[str]:
    """The column called `stem`, then those that add a number to it, in order."""
    pattern = re.compile(rf"{re.escape(loose(stem))}(\d{{0,3}})")
    numbers = {name: int(m[1] or -1) for name in found if (m := pattern.fullmatch(loose(name)))}
    return sorted(numbers, key=numbers.__getitem__)


def _quoted(names: Sequence[str], last: str) -> str:
    *others, final = (f'"{name[:40]}"' for name in names[:60])
    return f"{', '.join(others)} {last} {final}" if others else final
