"""Excel's sheets as tables of text, with numbers and dates as their formats show them."""

import re
import warnings
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from pathlib import Path
from typing import Any

from eyechart.errors import EyechartError, brief
from eyechart.files.rows import Columns, Row
from eyechart.files.tables import NO_HEADER, SAMPLE_ROWS, HeaderRow, Record, find_header, table_rows
from eyechart.files.text import open_binary

PASTED = "(a pasted picture)"
"""Stands in a last, unnamed cell of each row on which a picture floats."""
# Quoted or escaped text, a currency, padding, and a colour or a locale.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|[_*].|\[(?![<>=])[^]]*\]')
_SECTION = re.compile(r'((?:"[^"]*"|\\.|[^;])*);')
_CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)\]")
_FRACTION = re.compile(r"(?:([#0?,]+)[ \0]+)?[#0?]+/([1-9]\d*|[#0?]+)")
_DATE_PART = re.compile(r"(?i)am/pm|y+|m+|d+|h+|s+")
_BARE_NUMBER = re.compile(r"[-(]?[\d,.]+(?:E[-+]\d+)?%?\)?")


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
    typed = _sheets(file, values=False)
    has_formulas = any(cell.data_type == "f" for sheet in typed for cell in sheet._cells.values())
    sheets = _sheets(file, values=True) if has_formulas else typed
    named = [s for s in sheets if name is None or s.title.strip().casefold() == name.casefold()]
    if not named:
        titles = ", ".join(sheet.title for sheet in sheets)
        raise EyechartError(f"{file}: it has no sheet {name!r}. Its sheets are {titles}.")
    tables, headers = {}, {}
    for sheet in [each for each in named if each.sheet_state == "visible"] or named:
        tables[sheet.title] = records = _records(sheet, typed[sheets.index(sheet)])
        top = (HeaderRow(*record) for record in records[:SAMPLE_ROWS])
        headers[sheet.title] = find_header(top, columns.is_header if columns.required else None)
    fitting = [title for title, row in headers.items() if row and columns.is_header(row.names)]
    if len(fitting) > 1:
        cause = f"the sheets {', '.join(fitting)} could each be the data"
        raise EyechartError(f"{file}: {cause}. Choose one with -T sheet=NAME.")
    title = max(fitting or tables, key=lambda title: len(tables[title]))
    if not (header := headers[title]):
        raise EyechartError.at(file, "row 1", NO_HEADER)
    return table_rows(file, header, tables[title], columns, is_exact=False)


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
    text = "" if value is None else _plain(value, format)
    cell = SheetCell(text if text.strip() else "")
    if cell and format != "General" and not isinstance(value, str | bool):
        cell.in_full, cell.forms = _written_forms(value, format, text)
    if typed.data_type == "f":
        cell.formula = _plain(getattr(typed.value, "text", typed.value), "")
        # One whose value is "" has the type of a text.
        cell.is_uncalculated = value is None and saved.data_type == "n"
    return cell


def _written_forms(value: object, format: str, plain: str) -> tuple[str, list[str]]:
    """The value with whatever unit or pattern its format adds, and all the ways to write it."""
    shown = _as_shown(value, format) or plain
    if not isinstance(value, int | float):
        return plain, list(dict.fromkeys([plain, shown]))
    exact, is_bare = _plain(value, ""), _BARE_NUMBER.fullmatch(shown)
    digits, unsigned = plain.lstrip("-"), _as_shown(abs(value), format).replace(",", "")
    forms = [plain, shown, exact]
    if unsigned != digits and digits in unsigned and not is_bare:
        # Each form keeps the unit or the currency, or any other would be accepted too.
        forms = [shown, "-" * (value < 0) + unsigned.replace(digits, exact.lstrip("-"))]
    percent = [f"{Decimal(exact).scaleb(2):f}%"] if plain.endswith("%") else []
    return plain if is_bare else shown, list(dict.fromkeys(forms + percent))


def _plain(value: object, format: str) -> str:
    """Such as 1234.50 or 2024-01-02: rounded as it is shown, but with no currency or locale."""
    # Without its literal text, colours and locale, and its forms for negative numbers.
    codes = re.sub(r'"[^"]*"|\[(?![hms]+\])[^]]*\]|[\\_*].', "", format.lower()).split(";")[0]
    if isinstance(value, datetime):
        # Excel completes "2 Jan" with this year, and "Jan 2024" with a day. Neither was meant.
        if "d" in codes and "y" not in codes and "h" not in codes:
            return _date(value, "d mmm")
        if "y" in codes and "d" not in codes:
            return _date(value, "mmm yyyy" if "m" in codes else "yyyy")
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, time):
        if "h" not in codes and "s" in codes:
            return f"{60 * value.hour + value.minute}:{value:%S}"
        clock = ("hh:mm" if "hh" in codes else "h:mm") + ":ss" * bool(value.second)
        return _date(value, clock + " am/pm" * ("am/pm" in codes))
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in codes)
    if not isinstance(value, int | float) or isinstance(value, bool):
        # Excel stores a carriage return by its code.
        return str(value).replace("_x000D_", "").replace("\r\n", "\n")
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    if fraction := re.search(r"/(\?+)", codes):
        return str(Fraction(number).limit_denominator(10 ** len(fraction[1]) - 1))
    if not (digits := re.fullmatch(r"[^0e]*(0+(?:\.0*#*)?)[^0e]*", codes)):
        return f"{number:f}"
    # A sign takes the place of a leading zero.
    places = "-" + re.sub("^00", "0", digits[1]) if number.is_signed() else digits[1]
    return _number(abs(number), places + "%" * ("%" in codes))


def _as_shown(value: object, format: str) -> str:
    """Empty where the format is beyond us, or shows nothing."""
    section, sign = _section(value, _SECTION.findall(f"{format};"))
    literals = ("".join(filter(None, each.groups())) for each in _LITERAL.finditer(section))
    codes = _LITERAL.sub("\0", section)
    if isinstance(value, int | float):
        shown = _number(Decimal(f"{abs(value):.15g}"), _CONDITION.sub("", codes))
    else:
        shown = _date(value, codes) if isinstance(value, datetime | time) else ""
    shown = " ".join(re.sub("\0", lambda _: next(literals), shown).split())
    return sign + shown if re.search(r"\w", shown) else ""


def _section(value: object, sections: list[str]) -> tuple[str, str]:
    """The part of a format that applies, and the sign that it leaves to be written."""
    if not isinstance(value, int | float):
        return sections[0], ""
    if condition := _CONDITION.search(sections[0]):
        limit = float(condition[2])
        holds = ("<" if value < limit else ">" if value > limit else "=") in condition[1]
        return sections[0] if holds else sections[-1], "-" * (value < 0)
    index = 0 if value > 0 else 1 if value < 0 else 2
    is_own = index < len(sections) and "@" not in sections[index]
    return (sections[index], "") if is_own else (sections[0], "-" * (value < 0))


def _number(size: Decimal, codes: str) -> str:
    if "general" in codes.lower():
        return re.sub("(?i)general", f"{size:f}", codes)
    if fraction := _FRACTION.search(codes):
        shown = _fraction(size, bool(fraction[1]), fraction[2])
        return codes.replace(fraction[0], shown + "\0" * fraction[0].count("\0"))
    if scientific := re.fullmatch(r"0\.?(0*)E\+00", codes):
        return f"{float(size):.{len(scientific[1])}E}"
    if re.search("[A-Za-z@]", codes):
        return ""
    thousands = re.search(r"(?<=[0#?]),+(?![0#?,])", codes)
    size = size * 100 ** codes.count("%") / 1000 ** len(thousands[0] if thousands else "")
    head, point, tail = re.split(r"(\.(?=[0#?]*[^0#?.]*$)|$)", codes.replace(",", ""), maxsplit=1)
    with localcontext(rounding=ROUND_HALF_UP):
        whole, _, decimals = f"{size:.{len(re.findall('[0#?]', tail))}f}".partition(".")
    whole = whole.lstrip("0").zfill(head.count("0"))
    if re.search("[0#?],[0#?]", codes):
        whole = re.sub(r"\B(?=(?:\d{3})+$)", ",", whole)
    decimals = decimals.rstrip("0").ljust(tail.count("0"), "0")
    return _filled(head, whole) + point * bool(decimals) + re.sub("[0#?]+", decimals, tail)


def _filled(codes: str, digits: str) -> str:
    """A digit in each place from the right. The first place takes all that are left."""
    before, *after = re.split("[0#?]", codes)
    shown = ""
    for literal in reversed(after[1:]):
        digits, shown = digits[:-1], digits[-1:] + literal + shown
    return before + (digits + after[0] + shown if after else "")


def _fraction(size: Decimal, is_mixed: bool, below: str) -> str:
    if below[0] in "#0?":
        nearest = Fraction(size).limit_denominator(10 ** len(below) - 1)
        count, parts = nearest.numerator, nearest.denominator
    else:
        count, parts = int(size * int(below) + Decimal("0.5")), int(below)
    whole, rest = divmod(count, parts) if is_mixed else (0, count)
    return f"{whole or ''} {rest}/{parts}" if rest else str(whole)


def _date(value: datetime | time, codes: str) -> str:
    if re.search(r"[0A-Za-z]", _DATE_PART.sub("", codes)):
        return ""
    moment = value if isinstance(value, datetime) else datetime.combine(date.min, value)
    hour = (moment.hour % 12 or 12) if "am/pm" in codes.lower() else moment.hour

    def part(found: re.Match[str]) -> str:
        code, before, after = found[0].lower(), codes[: found.start()], codes[found.end() :]
        names = {"am/pm": "%p", "yy": "%y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}
        if code in names:
            return moment.strftime(names[code])
        is_minute = re.search(r"(?i)h\W*$", before) or re.match(r"(?i)\W*s", after)
        numbers = {"y": moment.year, "d": moment.day, "h": hour, "s": moment.second}
        return f"{numbers.get(code[0], moment.minute if is_minute else moment.month):0{len(code)}}"

    return _DATE_PART.sub(part, codes)
