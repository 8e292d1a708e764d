"""The columns that a file must have, under whichever of their names."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path

from eyechart.errors import EyechartError
from eyechart.files.rows import Fields, Row, is_empty

SET_ASIDE = "column {}"
"""The name of a column whose own name is taken."""
UNNAMED = "(unnamed column "
"""How the name of a table's column starts if it has no heading."""


class MissingColumns(EyechartError):
    """It explains whatever was wrong with the file's rows."""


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

    def is_header(self, names: Sequence[str]) -> bool:
        return not self._lacking(names)

    def ours(self, name: str) -> str:
        """What a file's column called `name` is renamed to."""
        return self._names([name]).get(name, name)

    def renamed(self, file: Path, rows: Iterable[Row]) -> Iterator[Row]:
        """`rows` with our names for their columns. A column that no row has is an error."""
        found: dict[str, None] = {}

        @cache
        def new_names(*theirs: str) -> dict[str, str]:
            self._refuse_ambiguity(file, theirs)
            found.update(dict.fromkeys(theirs))
            return self._names(theirs)

        for given in rows:
            row = self._renamed_row(given, new_names(*given.fields))
            is_unfilled = all(is_empty(row.fields.get(name, "absent")) for name in self.required)
            if not (self.skips_unfilled and is_unfilled):
                yield row
        self.refuse_lacking(file, list(found))

    def refuse_lacking(self, file: Path, names: Sequence[str]) -> None:
        found = [name for name in names if not name.startswith(UNNAMED)]
        if found and (lacking := self._lacking(found)):
            raise MissingColumns(
                f"{file}: it has no column {_quoted(lacking, 'or')}. "
                f"Its columns are {_quoted(found, 'and')}. {self.advice}".rstrip()
            )

    def _renamed_row(self, row: Row, names: Mapping[str, str]) -> Row:
        def rename(fields: Fields) -> Fields:
            ours = {names.get(name, name): value for name, value in fields.items()}
            return fields | ours if self.keeps_originals else ours

        reread = row.reread  # Not the row, whose fields hold its images.
        headings = {**row.headings, **{ours: theirs for theirs, ours in names.items()}}
        fields = rename(row.fields)
        return replace(row, fields=fields, reread=lambda: rename(reread()), headings=headings)

    def _names(self, found: Sequence[str]) -> dict[str, str]:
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
        needed, present = dict.fromkeys([*self.required, *self.chosen]), self._names(found).values()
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
