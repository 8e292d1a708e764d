"""CSV files for a person to open in a spreadsheet, and to fill in."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from eyechart.errors import EyechartError
from eyechart.files.columns import UNNAMED, Columns, plain
from eyechart.files.readers import read_rows
from eyechart.files.rows import BadRow, Fields, Row, is_empty
from eyechart.files.tables import csv_rows
from eyechart.files.text import write_lines

ITEM, VERDICT, NOTE = "item", "verdict", "note"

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
    csv.writer(out := io.StringIO()).writerows(rows)
    write_lines(file, ["\ufeff" + out.getvalue().removesuffix("\n")])


def typed(cell: str) -> str:
    """A cell's text, with or without the mark that `text_cell` puts before it."""
    return cell.removeprefix("'").strip()


def filled_rows(file: Path) -> list[Row]:
    """The rows of a sheet that a person has filled in, with their cells stripped."""
    rows = []
    for row in read_rows(file, Columns((ITEM, VERDICT), {NOTE: ()}, keeps_unnamed=True)):
        cells: Fields = {name: row.optional_text(name).strip() for name in row.fields}
        if stray := "".join(str(cell) for name, cell in cells.items() if name.startswith(UNNAMED)):
            raise row.error(f"{stray[:60]!r} is in a column that has no heading")
        rows.append(replace(row, fields=dict.fromkeys((ITEM, VERDICT, NOTE), "") | cells))
    if not rows:
        raise EyechartError(f"{file}: there is no row below the header.")
    return rows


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
        rows = list(csv_rows(file, Columns(required, keeps_unnamed=True)))
    except EyechartError:
        raise EyechartError(f"{file} exists and is not a blank sheet. Name another file.") from None
    filled = {name for row in rows for name, cell in row.fields.items() if not is_empty(cell)}
    if any(row.fault for row in rows) or {n.rstrip(" 0123456789") for n in filled} - set(ours):
        raise EyechartError(f"{file} has verdicts or notes in it. Name another file.")
