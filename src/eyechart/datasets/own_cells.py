"""The text of a cell in a user's own sheet, without what saving it has added."""

import re

from eyechart.files.cells import split_outside_brackets
from eyechart.files.rows import BadRow, Row, as_list
from eyechart.files.workbook import SheetCell

_FAILED_FORMULA = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)")


def cell_text(row: Row, value: object, name: str) -> str:
    value = value.in_full if isinstance(value, SheetCell) and value.forms else value
    text = Row(row.file, row.place, {name: value}, row.reread).optional_text(name).strip()
    if _FAILED_FORMULA.fullmatch(text):
        raise BadRow(f'the field "{name}" is {text}, which a formula gives when it fails')
    return text


def whole(number: str) -> str:
    """A column of numbers with a blank in it is saved with "4.0" for 4."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", number)


def cell_items(row: Row, cell: object, name: str) -> list[str]:
    """A list's items, or the parts of a text between bars, unless one is at an end, as in |x|."""
    cell = str(cell) if isinstance(cell, SheetCell) else cell
    items = [cell_text(row, item, name) for item in as_list(cell)]
    if as_list(cell) == [cell]:
        parts = [part.strip() for part in split_outside_brackets(items[0], r"\|")]
        items = parts if all(parts) else items
    return [whole(item) for item in items if item]
