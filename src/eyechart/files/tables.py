"""CSV and TSV as spreadsheets, pandas and people write and open them, and any table's header."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from eyechart.errors import EyechartError
from eyechart.files.rows import UNNAMED, BadRow, Columns, Fields, Row, is_empty, named_fields, plain
from eyechart.files.text import MAX_ROW_BYTES, encoding_of, open_binary, read_lines, write_lines

Record = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""
HeaderTest = Callable[[list[str]], bool]

SEPARATORS = "\t,;|"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""How Excel's files start."""
SAMPLE_ROWS = 40
NO_HEADER = "expected a header that names the columns"
LONGEST_CELL = 16_000
"""Excel's cells hold 32,767 UTF-16 units, and a character can take two."""
_SAMPLE_CHARACTERS = 1_000_000
# Not a number, a date, a file, a question, or what follows a comma in a sentence.
_NAME = re.compile(r"[^\W\d][\w ()/#-]{0,39}|#|Unnamed: \d+|")
_FENCE = re.compile(r"```\w*")  # Around a table that was copied from a chat.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Where Excel expects semicolons, it starts a cell after each, and a row after each line break.
_INNER_FORMULA = re.compile(r'([;\t\n][ "]*)(?=[=@]|[+-][^\s\d]|[+-]\d+[^\w\s.,])')
csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))


class HeaderRow(NamedTuple):
    line: int
    names: list[str]
    separator: str = ""
    """Empty in a workbook."""


class CsvFile:
    """A text file of cells, of any size. Only its first lines are held."""

    def __init__(self, file: Path, separators: str = SEPARATORS) -> None:
        with open_binary(file) as stream:
            if stream.read(4) in WORKBOOKS:
                raise EyechartError(f"{file}: a workbook or an archive; save the sheet as CSV.")
        self.file, self._encoding = file, encoding_of(file)
        # Excel may name the separator on the first line.
        self._hint = re.match(r'"?sep=([^"\n ]?)', next(read_lines(file, self._encoding), ""))
        self.separators = separators + (self._hint[1] if self._hint else "")
        self._top: list[str] = []
        for line in islice(self.lines(), 5 * SAMPLE_ROWS):
            self._top.append(line)
            if sum(map(len, self._top)) > _SAMPLE_CHARACTERS:
                break

    def lines(self) -> Iterator[str]:
        for number, line in enumerate(read_lines(self.file, self._encoding), 1):
            # Joining files leaves a byte-order mark inside, and DOS's mark at the end.
            yield "\n" if self._hint and number == 1 else line.lstrip("\ufeff").rstrip("\x1a")

    def records(self, separator: str, first_line: int = 1) -> Iterator[Record]:
        """Each row that isn't blank."""
        return self._split(self.lines(), separator, first_line)

    def find_header(self, is_header: HeaderTest | None) -> HeaderRow | None:
        def top() -> Iterator[HeaderRow]:
            """From each line afresh, so that a stray quotation mark in a title hides nothing."""
            for line, separator in product(range(1, SAMPLE_ROWS + 1), self.separators):
                with suppress(EyechartError):
                    for record in islice(self._split(self._top, separator, line, trims=False), 1):
                        yield HeaderRow(*record, separator)

        if not (found := find_header(top(), is_header)):
            return None
        return HeaderRow(*next(self.records(found.separator, found.line)), found.separator)

    def rows(self, columns: Columns) -> Iterator[Row]:
        if not (header := self.find_header(columns.is_header if columns.required else None)):
            raise EyechartError.at(self.file, "line 1", NO_HEADER)
        # If a last cell is blank, a stray separator can push only that blank off the row's end.
        is_exact, top = False, self._split(self._top, header.separator, header.line + 1)
        with suppress(EyechartError):
            is_exact = any(len(cells) == len(header.names) and not cells[-1] for _, cells in top)
        records = self.records(header.separator, header.line)
        return table_rows(self.file, header, records, columns, is_exact)

    def _split(
        self, lines: Iterable[str], separator: str, first_line: int, trims: bool = True
    ) -> Iterator[Record]:
        lines, line = islice(lines, first_line - 1, None), first_line
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=trims, strict=True)
        try:
            for cells in reader:
                is_fence = len(cells) == 1 and _FENCE.fullmatch(cells[0])
                if any(cell.strip() for cell in cells) and not is_fence:
                    yield line, cells
                line = first_line + reader.line_num
        except csv.Error as error:
            cause = f"a cell's quotation marks don't pair up, or it is too long ({error})"
            raise EyechartError.at(self.file, f"line {line}", cause) from None


def find_header(top: Iterable[HeaderRow], is_header: HeaderTest | None) -> HeaderRow | None:
    """The first row that has the names wanted. Else a row of names, with the most rows that fit."""
    tables: dict[str, list[HeaderRow]] = {}
    in_cells: set[int] = set()  # Lines that only go on with a cell of the row above.
    for row in top:
        if is_header and len(row.names) > 1 and is_header([n.strip()[:200] for n in row.names]):
            return row
        if row.line not in in_cells and row not in (rows := tables.setdefault(row.separator, [])):
            rows.append(row)
            breaks = "".join(row.names).count("\n") if row.separator else 0
            in_cells.update(range(row.line + 1, row.line + 1 + breaks))
    merits = []
    for rows in tables.values():
        widths = [len(unpadded(row.names)) for row in rows]
        for index, (row, width) in enumerate(zip(rows, widths, strict=True)):
            # A title may have a comma or a date, but it is no full row of the table.
            if width > 1 and max(widths[:index], default=0) < max(width, 3):
                fitting = sum(1 < other <= width for other in widths[index + 1 :])
                merits.append(((all(map(_NAME.fullmatch, row.names)), fitting, -row.line), row))
    return max(merits, key=lambda merit: merit[0])[1] if merits else None


def below(header: HeaderRow, records: Iterable[Record]) -> Iterator[Record]:
    """Without repeats of the header, where files were joined or rows sorted."""
    names = _plain_names(header.names)
    return ((n, cells) for n, cells in records if n > header.line and _plain_names(cells) != names)


def table_rows(
    file: Path, header: HeaderRow, records: Iterable[Record], columns: Columns, is_exact: bool
) -> Iterator[Row]:
    """With `is_exact`, a blank cell too many is a fault, if the last column's own is filled."""
    unit = "line" if header.separator else "row"
    try:
        headings = named_fields((name, name.strip()) for name in header.names if name.strip())
    except BadRow as cause:
        raise EyechartError.at(file, f"{unit} {header.line}", cause) from None
    if not columns.derive:
        columns.refuse_lacking(file, list(headings))
    unnamed, width = f"{UNNAMED}{{}})" * columns.keeps_unnamed, len(header.names)
    names = [name.strip().lower() or unnamed.format(n) for n, name in enumerate(header.names, 1)]
    for line, cells in below(header, records):
        if len(cells) > width and any(cell.strip() for cell in cells[width - is_exact :]):
            fault = f"it has {len(cells)} cells, and the header {width}"
            yield Row(file, f"{unit} {line}", {}, dict, fault=fault)
        else:
            fields: Fields = {name: cell for name, cell in zip(names, cells, strict=False) if name}
            yield Row(file, f"{unit} {line}", fields, fields.copy, headings=headings)


def unpadded(cells: list[str]) -> list[str]:
    return cells[: max((index + 1 for index, cell in enumerate(cells) if cell), default=0)]


def _plain_names(cells: list[str]) -> list[str]:
    return [name for cell in cells if (name := plain(cell[:200]))]


def text_cell(text: str) -> str:
    """Marked always: what a spreadsheet takes for a date or a number depends on its language."""
    return "'" + _INNER_FORMULA.sub(r"\1'", _CONTROL.sub("", re.sub("\r\n?", "\n", text)))


def write_csv(file: Path, rows: Iterable[Sequence[str]]) -> None:
    """With a byte-order mark, by which Excel knows that it is UTF-8."""
    csv.writer(out := io.StringIO()).writerows(rows)
    write_lines(file, ["\ufeff" + out.getvalue().removesuffix("\n")])


def refuse_to_overwrite(file: Path, ours: Collection[str], *required: str) -> None:
    """Only a sheet on which nobody has written may be replaced. We fill the columns `ours`."""
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return
    try:
        rows = list(CsvFile(file).rows(Columns(required, keeps_unnamed=True)))
    except EyechartError:
        raise EyechartError(f"{file} exists and is not a blank sheet. Name another file.") from None
    filled = {name for row in rows for name, cell in row.fields.items() if not is_empty(cell)}
    if any(row.fault for row in rows) or {n.rstrip(" 0123456789") for n in filled} - set(ours):
        raise EyechartError(f"{file} has verdicts or notes in it. Name another file.")
