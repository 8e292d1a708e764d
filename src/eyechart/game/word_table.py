"""Finding the words, zones and synonyms in a table that somebody kept in a spreadsheet."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Literal

from eyechart.errors import EyechartError
from eyechart.files.tables import SAMPLE_ROWS, SEPARATORS, HeaderRow, Record, Table, unpadded
from eyechart.game.zones import known_zone
from eyechart.rules.guesses import normalise
from eyechart.store.game import ANCHOR, ZONES

Column = Literal["word", "zone", "synonyms", "other"]

# Where a header has two names for the word or the zone, the earlier one here wins.
_NAMES: dict[Column, str] = {
    "word": "word words 词语 词 词汇 词条 单词 詞語 詞 單詞 锚点词 anchorword 题目 term name",
    "zone": "zone zones 分区 分區 区 区域 词区 类别 類別 分类 类型 category type group",
    "synonyms": "synonyms synonym alias aliases alternatives 同义词 近义词 别名 同義詞 近義詞",
}
_COLUMNS = {name: column for column, names in _NAMES.items() for name in names.split()}
_SURE_NAMES = {"word", "词语", "synonyms", "同义词"}
_HEADER = '"word,zone,synonyms"'
_TITLE_ROWS = 5
_MAX_BYTES = 1_000_000
_SEPARATORS = f"{SEPARATORS}，；"
_LIST = re.compile("[|｜,，;；、\t\n]")
_HAN = r"[\u3400-\u9fff]"
# "1,000", "A/B test" and "hot dog" are one synonym each; "bike/cycle" and "单车 脚踏车" are two.
_BETWEEN_SYNONYMS = re.compile(
    r"[|｜，、;；\n\t]|(?<!\d),|,(?!\d{3})| [/／] |(?<=[a-z]{3})/(?=[A-Za-z][a-z]{2})"
    rf"|(?<={_HAN})[/／]|[/／](?={_HAN})|(?<={_HAN}{{2}})\s+(?={_HAN}{{2}})"
)
_NOTHING = {"", "-", "--", "–", "—", "——", "/", "n/a", "#n/a", "null", "无"}


@dataclass(frozen=True)
class WordRow:
    """One row, as written."""

    file: Path
    line: int
    word: str
    zone: str
    synonyms: tuple[str, ...]

    def error(self, cause: str) -> EyechartError:
        return _error(self.file, self.line, cause)


def read_word_rows(file: Path, private: bool = False) -> list[WordRow]:
    """The rows of a word list. A `private` one needs no zones, so two columns mean synonyms."""
    table = Table(file, _MAX_BYTES, _SEPARATORS)
    for number, line in enumerate(table.lines(), 1):
        if "\0" in line or "\ufffd" in line:
            raise _error(file, number, "it has damaged characters; save the file as CSV UTF-8")
    header = table.find_header(_is_header)
    separator = header.separator if header else _separator(table)
    records = list(_uncommented(table.records(separator)))
    if header := header or _odd_header(file, records, separator):
        _check_title(file, [record for record in records if record[0] < header.line])
        records = list(_uncommented(table.below(header, spill=True)))
    if not records:
        raise EyechartError(f"{file}: it has no words; expected rows under {_HEADER}.")
    if header:
        columns = _named_columns(file, header, records)
        _check_last_zone(file, header, records, columns)
    else:
        _check_no_title(file, records)
        columns = _unnamed_columns(file, records, private)
    return [_row(file, record, columns) for record in records]


def _uncommented(records: Iterable[Record]) -> Iterator[Record]:
    for line, cells in records:
        if not cells[0].startswith("# "):
            yield line, [cell.strip() for cell in cells]


def _separator(table: Table) -> str:
    """With no header to split, the one that most often ends a word or a zone."""
    first_cell = re.compile(rf' *+(?:"[^"]*+" *+|[^{_SEPARATORS}]*+)([{_SEPARATORS}])')
    ends = [match[1] for line in table.lines() if (match := first_cell.match(line))]

    def merit(separator: str) -> int:
        zones = 0
        with suppress(EyechartError):  # Quotes pair up only under the right separator.
            for _, cells in islice(_uncommented(table.records(separator)), SAMPLE_ROWS):
                zones += any(map(_is_zone, cells[1:]))
        return ends.count(separator) + zones

    return max(table.separators, key=merit)


def _is_zone(cell: str) -> bool:
    """Whether `cell` is one of our zones and nothing more."""
    return len(cell) < 20 and not _LIST.search(cell) and bool(known_zone(cell))


def _bare(name: str) -> str:
    """A column's name without its number or remark: "Synonym 2 (optional)" is "synonym"."""
    name = re.split("[(（]", name[:100])[0]
    return "" if _LIST.search(name) else normalise(name).rstrip("0123456789")


def _column(name: str) -> Column:
    name = _bare(name)
    if name not in _COLUMNS and get_close_matches(name, ["synonyms"], cutoff=0.75):
        return "synonyms"
    return _COLUMNS.get(name, "other")


def _is_header(cells: list[str]) -> bool:
    if len(set(map(_column, cells)) - {"other"}) < 2 or cells[0].startswith("# "):
        return False
    # Under the wrong separator, a row's zone is inside its first cell.
    return not _has_zone(cells) and not _has_zone(_LIST.split(cells[0]))


def _has_zone(cells: list[str]) -> bool:
    return any(cell.lower() in (*ZONES, ANCHOR) for cell in cells[1:2])


def _odd_header(file: Path, records: list[Record], separator: str) -> HeaderRow | None:
    """One that sorting has put far down, or one with a single name that we know."""
    for line, cells in records:
        if _is_header(cells):
            return HeaderRow(line, cells, separator)
    for line, cells in records[:1]:  # One name is a header only here: below, "word" is a word.
        if _is_header(cells[0].split()):
            raise _error(file, line, "spaces can't separate columns; use commas or tabs")
        named = _column(cells[0]) == "word" or _SURE_NAMES & set(map(_bare, cells))
        if named and not _has_zone(cells):
            return HeaderRow(line, cells, separator)
    return None


def _check_title(file: Path, records: list[Record]) -> None:
    """Refuse words above the header, where sorting a sheet puts them. A title or date may be."""
    for index, (line, cells) in enumerate(records):
        labelled = cells[0].endswith((":", "：")) or re.search(r"\d{4}", "".join(cells[1:]))
        if index >= _TITLE_ROWS or (any(cells[1:]) and not labelled):
            cause = f'"{cells[0]}" is above the header; move the header to the top'
            raise _error(file, line, cause)


def _check_no_title(file: Path, records: list[Record]) -> None:
    """With no header, refuse lone cells that a gap sets apart from rows that all have zones."""
    start = next((index for index, (_, cells) in enumerate(records) if any(cells[1:])), 0)
    gap = start and records[start][0] > records[start - 1][0] + 1
    if gap and all(any(cells[1:2]) for _, cells in records[start:]):
        line, cells = records[0]
        cause = f'"{cells[0]}" could be a title or a word; add a header, such as {_HEADER}'
        raise _error(file, line, cause)


def _named_columns(file: Path, header: HeaderRow, records: list[Record]) -> list[Column]:
    line, names = header.line, unpadded([name.strip() for name in header.names])
    columns = [_column(name) for name in names]
    if "word" not in columns:
        raise _error(file, line, f'the header has no column "word"; expected {_HEADER}')
    for column in ("word", "zone"):
        same = [index for index, each in enumerate(columns) if each == column]
        same.sort(key=lambda index: list(_COLUMNS).index(_bare(names[index])))
        for index in same[1:]:
            if _bare(names[index]) == _bare(names[same[0]]):
                raise _error(file, line, f'the header names the column "{names[index]}" twice')
            columns[index] = "other"
    for index, name in enumerate(names):
        if columns[index] != "other":
            continue
        cells = _filled(records, index)
        if not name and index and columns[index - 1] == "synonyms":
            columns[index] = "synonyms"
        elif "zone" not in columns and (_are_zones(cells) or any(map(_is_anchor, cells))):
            columns[index] = "zone"  # Ignoring it could publish an anchor.
        elif cells and _is_anchor(name):
            cause = f'the column "{name}" would be ignored; give private words the zone "{ANCHOR}"'
            raise _error(file, line, cause)
        elif "synonyms" not in columns and any(re.search("[|｜、]", cell) for cell in cells):
            cause = f'the column "{name}" seems to hold synonyms; name it "synonyms", or add one'
            raise _error(file, line, cause)
    return columns


def _is_anchor(cell: str) -> bool:
    """Whether `cell` is a short name for the anchors, and no remark such as "private notes"."""
    return len(cell) < 10 and known_zone(cell) == ANCHOR


def _check_last_zone(
    file: Path, header: HeaderRow, records: list[Record], columns: list[Column]
) -> None:
    """Where synonyms spill towards an empty zone, the last of them would be read as the zone."""
    if columns[-2:] != ["synonyms", "zone"]:
        return
    for line, cells in records:
        last = unpadded(cells)[-1]
        if len(cells) > len(header.names) and not cells[-1] and not known_zone(last):
            cause = f'"{last}" could be a zone or a synonym; put "|" between synonyms'
            raise _error(file, line, cause)


def _unnamed_columns(file: Path, records: list[Record], private: bool) -> list[Column]:
    widths = {len(unpadded(cells)) for _, cells in records}
    first, second, third = (_filled(records, index) for index in range(3))
    if max(widths) == 1 or _are_zones(second):
        return ["word", "zone", "synonyms"]
    if max(widths) == 3 and _are_zones(third) and not all(map(str.isdigit, first)):
        return ["word", "synonyms", "zone"]
    if len(first) > 1 and _are_zones(first):
        return ["zone", "word", "synonyms"]
    if not any(map(_is_zone, second + third)):
        if any(map(_LIST.search, second)) or (private and max(widths) == 2):
            return ["word", "synonyms"]
        if widths == {3} and not private:  # An anchor's zone is ignored, so a mistake would hide.
            return ["word", "zone", "synonyms"]
    # No synonym can be there twice, and no list of them starts with a gap.
    repeats = len(set(map(str.lower, second))) < len(second)
    some_zones = not private and any(map(_is_zone, second))
    if repeats or some_zones or not second or any(map(_LIST.search, third)):
        return ["word", "zone", "synonyms"]
    line, cells = next(record for record in records if any(record[1][1:2]))
    cause = f'"{cells[1]}" could be a zone or a synonym; add a header, such as {_HEADER}'
    raise _error(file, line, cause)


def _filled(records: list[Record], index: int) -> list[str]:
    return [cells[index] for _, cells in records if index < len(cells) and cells[index]]


def _are_zones(cells: list[str]) -> bool:
    return 2 * sum(map(_is_zone, cells)) > len(cells)


def _row(file: Path, record: Record, columns: list[Column]) -> WordRow:
    line, cells = record[0], unpadded(record[1])
    if (spilt := len(cells) - len(columns)) > 0:
        start = columns.index("synonyms") if "synonyms" in columns else None
        # The commas of a later column, such as notes, would look just the same.
        if start is None or "other" in columns[start:]:
            cause = f"it has {len(cells)} cells, and the header {len(columns)}"
            raise _error(file, line, f'{cause}; put "|" between synonyms, and quote other commas')
        columns = columns[:start] + [columns[start]] * spilt + columns[start:]
    found: dict[Column, list[str]] = {"word": [], "zone": [], "synonyms": [], "other": []}
    for column, cell in zip(columns, cells, strict=False):
        if column == "word" or cell.lower() not in _NOTHING:
            found[column].append(cell)
    word, zone = "".join(found["word"]), "".join(found["zone"])
    if not word:
        raise _error(file, line, "the word is missing")
    _check_cells(file, line, word, zone, found["synonyms"] if "zone" in columns else [])
    pieces = (piece for cell in found["synonyms"] for piece in _BETWEEN_SYNONYMS.split(cell))
    return WordRow(file, line, word, zone, tuple(filter(None, map(str.strip, pieces))))


def _check_cells(file: Path, line: int, word: str, zone: str, synonyms: list[str]) -> None:
    """Refuse a row whose cells have slipped, or have run together."""
    if re.search("[|｜、\t\n]", word) or any(map(_is_zone, _LIST.split(word)[1:])):
        cause = f"{word[:60]!r} is more than one word; check the separators between its cells"
        raise _error(file, line, cause)
    if _LIST.search(zone):
        raise _error(file, line, f'the zone of "{word}" is {zone[:60]!r}; is a cell missing?')
    for cell in [] if known_zone(zone) else synonyms:
        if _is_anchor(cell) or (zone and cell.lower() in ZONES):
            cause = f'the zone "{cell}" is among the synonyms of "{word}"; is a comma extra?'
            raise _error(file, line, cause)


def _error(file: Path, line: int, cause: str) -> EyechartError:
    return EyechartError.at(file, f"line {line}", cause)
