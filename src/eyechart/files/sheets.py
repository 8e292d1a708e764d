"""CSV files for a person to open in a spreadsheet, and to fill in."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from eyechart.errors import EyechartError
from eyechart.files.rows import BadRow
from eyechart.files.tables import Table, plain, required_header
from eyechart.files.text import write_lines

ITEM, VERDICT, NOTE = "item", "verdict", "note"

_MAX_BYTES = 200_000_000
# With TRUE and FALSE as Excel rewrites them in other languages.
_RIGHT = "1 yes y true t right correct 对 對 是 正确 正確 ✓ ✔ √ wahr vrai verdadero vero waar"
_WRONG = "0 no n false f wrong incorrect 错 錯 否 错误 錯誤 不对 ✗ ✘ × falsch faux falso onwaar"
_VERDICTS = dict.fromkeys(_RIGHT.split(), True) | dict.fromkeys(_WRONG.split(), False)
LONGEST_CELL = 16_000
"""Excel's cells hold 32,767 UTF-16 units, and a character can take two."""
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Where Excel expects semicolons, it starts a cell after each, and a row after each line break.
_INNER_FORMULA = re.compile(r'([;\t\n][ "]*)(?=[=@]|[+-][^\s\d]|[+-]\d+[^\w\s.,])')


def text_cell(text: str) -> str:
    """Marked always: what a spreadsheet takes for a date or a number depends on its language."""
    return "'" + _INNER_FORMULA.sub(r"\1'", _CONTROL.sub("", re.sub("\r\n?", "\n", text)))


def write_csv(file: Path, rows: Iterable[Sequence[str]]) -> None:
    """With a byte-order mark, by which Excel knows that it is UTF-8."""
    first, *rest = map(_record, rows)
    write_lines(file, [f"\ufeff{first}", *rest])


def _record(cells: Sequence[str]) -> str:
    out = io.StringIO()
    csv.writer(out).writerow(cells)
    return out.getvalue().removesuffix("\n")


def typed(cell: str) -> str:
    """A cell's text, with or without the mark that `text_cell` puts before it."""
    return cell.removeprefix("'").strip()


def sheet_rows(file: Path, *required: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and cells. Cells that have no heading are joined under ""."""
    table = Table(file, _MAX_BYTES)
    header = required_header(table, *required)
    names = [plain(name) for name in header.names]
    for line, cells in table.below(header):
        row: dict[str, str] = {}
        for name, cell in zip_longest(names, cells, fillvalue=""):
            row[name] = row.get(name, "") + cell.strip()
        yield line, row


def verdict_in(cell: str, expected: str = "1 or 0, yes or no, or a blank") -> bool:
    word = re.sub(r"^([01])[.,]0+$", r"\1", plain(cell).rstrip(".。!\ufe0f"))
    if word not in _VERDICTS:
        raise BadRow(f"the {VERDICT} is {cell[:60]!r}; expected {expected}")
    return _VERDICTS[word]


def refuse_to_overwrite(file: Path, ours: Collection[str], *required: str) -> None:
    """Only a sheet on which nobody has written may be replaced. We fill the columns `ours`."""
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return
    try:
        written = any(
            cell and name.rstrip(" 0123456789") not in ours
            for _, row in sheet_rows(file, *required)
            for name, cell in row.items()
        )
    except EyechartError:
        raise EyechartError(f"{file} exists and is not a blank sheet. Name another file.") from None
    if written:
        raise EyechartError(f"{file} has verdicts or notes in it. Name another file.")
