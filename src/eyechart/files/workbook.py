"""Excel's sheets, as tables of text."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from eyechart.errors import EyechartError, brief
from eyechart.files.columns import Columns
from eyechart.files.number_formats import in_plain_form, written_forms
from eyechart.files.rows import Row
from eyechart.files.tables import SAMPLE_ROWS, HeaderRow, Record, find_header, table_rows
from eyechart.files.text import open_binary

PASTED = "(a pasted picture)"
"""Stands in a last, unnamed cell of each row on which a picture floats."""


class SheetCell(str):
    """A cell's text. A number or a date is in its plain form, such as 1234.50 or 2024-01-02."""

    in_full = ""
    """If it has a number format: with whatever more that says, as in $1,234.50 or 12345-6789."""
    forms: Sequence[str] = ()
    """Likewise: the ways to write it, as it is shown and by its value."""
    formula = ""
    is_uncalculated = False
    """Whether its formula was saved with no value, as scripts save them."""


def workbook_rows(file: Path, columns: Columns, name: str | None) -> Iterator[Row]:
    """Of the sheet called `name`, or else of the one visible sheet that has `columns`."""
    tables, headers = _tables(file, name), {}
    for title, records in tables.items():
        top = (HeaderRow(*record) for record in records[:SAMPLE_ROWS])
        headers[title] = find_header(top, columns.is_header if columns.required else None)
    fitting = [title for title, row in headers.items() if row and columns.is_header(row.names)]
    if len(fitting) > 1:
        cause = f"the sheets {', '.join(fitting)} could each be the data"
        raise EyechartError(f"{file}: {cause}. Choose one with -T sheet=NAME.")
    title = max(fitting or tables, key=lambda title: len(tables[title]))
    return table_rows(file, "row", headers[title], tables[title], columns)


def _tables(file: Path, name: str | None) -> dict[str, list[Record]]:
    typed = _sheets(file, values=False)
    has_formulas = any(cell.data_type == "f" for sheet in typed for cell in sheet._cells.values())
    sheets = _sheets(file, values=True) if has_formulas else typed
    named = [s for s in sheets if name is None or s.title.strip().casefold() == name.casefold()]
    if not named:
        titles = ", ".join(sheet.title for sheet in sheets)
        raise EyechartError(f"{file}: it has no sheet {name!r}. Its sheets are {titles}.")
    visible = [sheet for sheet in named if sheet.sheet_state == "visible"] or named
    return {sheet.title: _records(sheet, typed[sheets.index(sheet)]) for sheet in visible}


def _sheets(file: Path, values: bool) -> Sequence[Any]:
    """A formula's cell has either its text, or the value that was saved with it."""
    from openpyxl import load_workbook

    # It warns of every feature that it would drop if the workbook were saved.
    with open_binary(file) as stream, warnings.catch_warnings(action="ignore"):
        try:
            return load_workbook(stream, data_only=values).worksheets
        except Exception as error:  # Zip, XML and openpyxl each raise their own.
            raise EyechartError(
                f"{file}: can't be read as an Excel workbook ({brief(str(error))}). "
                "Save it as .xlsx, with no password."
            ) from None


def _records(sheet: Any, typed: Any) -> list[Record]:
    """Only the rows and columns that hold something, however far apart they are."""
    # openpyxl's public ways through a sheet make every cell up to the last coloured one.
    stored = {place: _cell(cell, typed._cells[place]) for place, cell in sheet._cells.items()}
    rows = {row for (row, _), cell in stored.items() if cell}
    cells: dict[tuple[int, int], str] = {p: c for p, c in stored.items() if c or c.formula}
    for area in sheet.merged_cells.ranges:  # One merged down a column belongs to each of its rows.
        if text := cells.get((area.min_row, area.min_col)):
            down = rows.intersection(range(area.min_row, area.max_row + 1))
            cells |= {(row, area.min_col): text for row in down}
    last = max((column for _, column in cells), default=0) + 1
    corners = (getattr(picture.anchor, "_from", None) for picture in sheet._images)
    cells |= {(corner.row + 1, last): PASTED for corner in corners if corner}
    columns = sorted({column for row, column in cells if row in rows})
    return [(row, [cells.get((row, column), "") for column in columns]) for row in sorted(rows)]


def _cell(saved: Any, typed: Any) -> SheetCell:
    value, format = saved.value, saved.number_format
    text = "" if value is None else in_plain_form(value, format)
    cell = SheetCell(text if text.strip() else "")
    if cell and format != "General" and not isinstance(value, str | bool):
        cell.in_full, forms = written_forms(value, format)
        cell.forms = list(dict.fromkeys(forms))
    if typed.data_type == "f":
        cell.formula = in_plain_form(getattr(typed.value, "text", typed.value), "")
        # One whose value is "" has the type of a text.
        cell.is_uncalculated = value is None and saved.data_type == "n"
    return cell
