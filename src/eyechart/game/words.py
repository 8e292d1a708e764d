"""The word lists of Draw & Guess: the two that we ship, and those that users keep in a sheet."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher, get_close_matches
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from eyechart.errors import EyechartError
from eyechart.files.tables import CsvFile, HeaderRow, Record, below, find_header, unpadded
from eyechart.files.text import DATA, read_text, user_path
from eyechart.hashes import sha256_of
from eyechart.options import as_names, as_text
from eyechart.rules.guesses import normalise
from eyechart.store.record import ANCHOR, ZONES, Language, Word

WordColumn = Literal["word", "zone", "synonyms", "other"]

# Where a header has two names for the word or the zone, the earlier one here wins.
_NAMES: dict[WordColumn, str] = {
    "word": "word words 词语 词 词汇 词条 单词 詞語 詞 單詞 锚点词 anchorword 题目 term name",
    "zone": "zone zones 分区 分區 区 区域 词区 类别 類別 分类 类型 category type group",
    "synonyms": "synonyms synonym alias aliases alternatives 同义词 近义词 别名 同義詞 近義詞",
}
_COLUMNS = {name: column for column, names in _NAMES.items() for name in names.split()}
_SURE_NAMES = {"word", "词语", "synonyms", "同义词"}
_HEADER = '"word,zone,synonyms"'
_ADD_HEADER = f"add a header, such as {_HEADER}"
_TITLE_ROWS, _SAMPLE_ROWS = 5, 40
_SEPARATORS = "\t,;|，；"
_LIST = re.compile("[|｜,，;；、\t\n]")
_HAN = r"[\u3400-\u9fff]"
# "1,000", "A/B test" and "hot dog" are one synonym each; "bike/cycle" and "单车 脚踏车" are two.
_BETWEEN_SYNONYMS = re.compile(
    r"[|｜，、;；\n\t]|(?<!\d),|,(?!\d{3})| [/／] |(?<=[a-z]{3})/(?=[A-Za-z][a-z]{2})"
    rf"|(?<={_HAN})[/／]|[/／](?={_HAN})|(?<={_HAN}{{2}})\s+(?={_HAN}{{2}})"
)
_NOTHING = {"", "-", "--", "–", "—", "——", "/", "n/a", "#n/a", "null", "无"}
_CHINESE_ZONES = {"常规": "regular", "动作": "action", "反直觉": "counterintuitive"}
_CHINESE_ZONES |= {"梗": "meme", "网络梗": "meme", "ai术语": "ai"}
_PRIVATE = (ANCHOR, "private", "secret", "锚", "錨", "私密", "私有", "保密")


class WordList(NamedTuple):
    location: str
    """"zh", "en", or the file's absolute path."""
    anchors: str | None
    """The absolute path of the file of anchors."""
    words: tuple[Word, ...]
    """The public words, then the anchors."""
    language: Language

    @property
    def name(self) -> str:
        return Path(self.location).stem


def word_list(words: object = "zh", anchors: object = None, zones: object = None) -> WordList:
    """The list `words` ("zh", "en" or a path) and the file `anchors`, kept to `zones`."""
    if (location := as_text(words).lower()) in ("zh", "en"):
        file = DATA / f"words_{location}.csv"
    else:
        location = str(file := _file(words, 'words must be "zh", "en" or a CSV file'))
    private = None if anchors is None else _file(anchors, "anchors must be a CSV file")
    entries = _read(file, private=False) + (_read(private, private=True) if private else [])
    _check_clashes(entries)
    kept = sorted((word for *_, word in entries), key=lambda word: word.zone == ANCHOR)
    # Judged before `zones`, so that a word gets the same prompt whichever zones are played.
    is_chinese = 2 * sum(bool(re.search(_HAN, word.word)) for word in kept) > len(kept)
    if zones is not None:
        present = list(dict.fromkeys(word.zone for word in kept))
        for name in (names := as_names(zones) or [""]):
            if not name or _zone_name(name) not in present:
                cause = f'has no zone "{name}"; it has {", ".join(present)}'
                raise EyechartError(f"The word list {location} {cause}.")
        kept = [word for word in kept if word.zone in map(_zone_name, names)]
    anchors_at = str(private) if private else None
    return WordList(location, anchors_at, tuple(kept), "zh" if is_chinese else "en")


def words_sha256(words: Iterable[Word]) -> str:
    return sha256_of(sorted([word.word, word.zone, *sorted(word.synonyms)] for word in words))


def _file(path: object, expected: str) -> Path:
    if not as_text(path).strip():  # An unset shell variable; it must not pass for "no anchors".
        raise EyechartError(f"The path is empty; {expected}.")
    if not (file := user_path(as_text(path))).exists():
        raise EyechartError(f"{file}: no such file; {expected}.")
    return file


def _check_clashes(entries: list[tuple[Path, int, Word]]) -> None:
    owners: dict[str, tuple[Path, int, Word]] = {}
    for file, line, word in entries:
        for text in word.accepted:
            its_file, its_line, first = owners.setdefault(normalise(text), (file, line, word))
            if first is word:
                continue
            where = f"line {its_line}" if its_file == file else f"{its_file}, line {its_line}"
            if text == word.word and normalise(text) == normalise(first.word):
                cause = f'the word "{text}" repeats "{first.word}" ({where})'
            else:
                both = f'both "{word.word}" and "{first.word}" ({where})'
                cause = f'the guess "{text}" would hit {both}; keep it for one of them'
            raise EyechartError.at(file, f"line {line}", cause)


class _BadLine(Exception):
    """Its arguments are the line and the cause."""


def _read(file: Path, private: bool) -> list[tuple[Path, int, Word]]:
    """A `private` list is all anchors, so it needs no zones: two columns mean synonyms."""
    try:
        header, records = _header_and_records(CsvFile(file, _SEPARATORS))
        if not records:
            raise EyechartError(f"{file}: it has no words; expected rows under {_HEADER}.")
        columns = _named_columns(header, records) if header else _unnamed_columns(records, private)
        return [(file, n, _word(n, unpadded(cells), columns, private)) for n, cells in records]
    except _BadLine as bad:
        raise EyechartError.at(file, f"line {bad.args[0]}", bad.args[1]) from None


def _zone_name(text: str) -> str:
    """The zone that `text` names: one of ours, or else the user's own, in lower case."""
    return _known_zone(text) or " ".join(text.lower().split()) or ZONES[0]


def _known_zone(text: str) -> str | None:
    """Which of our zones `text` names. A near miss is an anchor: publishing can't be undone."""
    if (form := normalise(text)) in (*ZONES, *_CHINESE_ZONES):
        return _CHINESE_ZONES.get(form, form)
    is_near = len(form) < 10 and SequenceMatcher(None, form.removesuffix("s"), ANCHOR).ratio() > 0.7
    return ANCHOR if is_near or any(name in form for name in _PRIVATE) else None


def _is_zone(cell: str) -> bool:
    """Whether `cell` is one of our zones and nothing more."""
    return len(cell) < 20 and not _LIST.search(cell) and bool(_known_zone(cell))


def _is_anchor(cell: str) -> bool:
    """Whether `cell` is a short name for the anchors, and no remark such as "private notes"."""
    return len(cell) < 10 and _known_zone(cell) == ANCHOR


def _header_and_records(table: CsvFile) -> tuple[HeaderRow | None, list[Record]]:
    """A list need have no header, so a row is one only by its names."""
    for number, text in enumerate(read_text(table.file).split("\n"), 1):
        if "\0" in text or "\ufffd" in text:
            raise _BadLine(number, "it has damaged characters; save the file as CSV UTF-8")
    found = table.find_header(_is_header)
    header = found if found and _is_header([name.strip() for name in found.names]) else None
    records = list(_records(table, header.separator if header else _separator(table)))
    # Sorting may have put it below the top of the file.
    named = (HeaderRow(line, cells) for line, cells in records if _is_header(cells))
    header = header or find_header(named, _is_header)
    for line, cells in [] if header else records[:1]:  # Lower down, "word" is a word.
        if _is_header(cells[0].split()):
            raise _BadLine(line, "spaces can't separate columns; use commas or tabs")
        is_named = _column(cells[0]) == "word" or _SURE_NAMES & set(map(_bare, cells))
        header = HeaderRow(line, cells) if is_named and not _has_zone(cells) else None
    if not header:
        return None, records
    # Above it may be a title or a date, but no words, where sorting a sheet puts them.
    for index, (line, cells) in enumerate(each for each in records if each[0] < header.line):
        labelled = cells[0].endswith((":", "：")) or re.search(r"\d{4}", "".join(cells[1:]))
        if index >= _TITLE_ROWS or (any(cells[1:]) and not labelled):
            raise _BadLine(line, f'"{cells[0]}" is above the header; move the header to the top')
    return header, list(below(header, records))


def _records(table: CsvFile, separator: str) -> Iterator[Record]:
    for line, raw in table.records(separator):
        cells = [cell.replace("\ufeff", "").strip() for cell in raw]
        if any(cells) and not raw[0].startswith("# "):
            yield line, cells


def _separator(table: CsvFile) -> str:
    """With no header to split, the one that most often ends a word or a zone."""
    first_cell = re.compile(rf' *+(?:"[^"]*+" *+|[^{_SEPARATORS}]*+)([{_SEPARATORS}])')
    merits = Counter(match[1] for line in table.lines() if (match := first_cell.match(line)))
    for separator in set(table.separators):
        with suppress(EyechartError):  # Quotes pair up only under the right separator.
            for _, cells in islice(_records(table, separator), _SAMPLE_ROWS):
                merits[separator] += any(map(_is_zone, cells[1:]))
    return max(table.separators, key=merits.__getitem__)


def _bare(name: str) -> str:
    """A column's name without its number or remark: "Synonym 2 (optional)" is "synonym"."""
    name = re.split("[(（]", name[:100])[0]
    return "" if _LIST.search(name) else normalise(name).rstrip("0123456789")


def _column(name: str) -> WordColumn:
    if (name := _bare(name)) not in _COLUMNS and get_close_matches(name, ["synonyms"], cutoff=0.75):
        return "synonyms"
    return _COLUMNS.get(name, "other")


def _is_header(cells: list[str]) -> bool:
    if len(set(map(_column, cells)) - {"other"}) < 2 or cells[0].startswith("# "):
        return False
    # Under the wrong separator, a row's zone is inside its first cell.
    return not _has_zone(cells) and not _has_zone(_LIST.split(cells[0]))


def _has_zone(cells: list[str]) -> bool:
    return any(cell.lower() in (*ZONES, ANCHOR) for cell in cells[1:2])


def _named_columns(header: HeaderRow, records: list[Record]) -> list[WordColumn]:
    line, names = header.line, unpadded([name.strip() for name in header.names])
    columns = [_column(name) for name in names]
    if "word" not in columns:
        raise _BadLine(line, f'the header has no column "word"; expected {_HEADER}')
    for column in ("word", "zone"):
        same = [index for index, each in enumerate(columns) if each == column]
        same.sort(key=lambda index: list(_COLUMNS).index(_bare(names[index])))
        for index in same[1:]:
            if _bare(names[index]) == _bare(names[same[0]]):
                raise _BadLine(line, f'the header names the column "{names[index]}" twice')
            columns[index] = "other"
    for index in [index for index, column in enumerate(columns) if column == "other"]:
        name, cells = names[index], _filled(records, index)
        if not name and index and columns[index - 1] == "synonyms":
            columns[index] = "synonyms"
        elif "zone" not in columns and (_are_zones(cells) or any(map(_is_anchor, cells))):
            columns[index] = "zone"  # Ignoring it could publish an anchor.
        elif cells and _is_anchor(name):
            cause = f'the column "{name}" would be ignored; give private words the zone "{ANCHOR}"'
            raise _BadLine(line, cause)
        elif "synonyms" not in columns and any(re.search("[|｜、]", cell) for cell in cells):
            cause = f'the column "{name}" seems to hold synonyms; name it "synonyms", or add one'
            raise _BadLine(line, cause)
    # Where synonyms spill towards an empty zone, the last of them would be read as the zone.
    for line, cells in records if columns[-2:] == ["synonyms", "zone"] else ():
        last = unpadded(cells)[-1]
        if len(cells) > len(header.names) and not cells[-1] and not _known_zone(last):
            raise _BadLine(line, f'"{last}" could be a zone or a synonym; put "|" between synonyms')
    return columns


def _unnamed_columns(records: list[Record], private: bool) -> list[WordColumn]:
    # Lone cells that a gap sets apart from rows that all have zones may be a title.
    start = next((index for index, (_, cells) in enumerate(records) if any(cells[1:])), 0)
    has_gap = start and records[start][0] > records[start - 1][0] + 1
    if has_gap and all(any(cells[1:2]) for _, cells in records[start:]):
        line, cells = records[0]
        raise _BadLine(line, f'"{cells[0]}" could be a title or a word; {_ADD_HEADER}')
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
    raise _BadLine(line, f'"{cells[1]}" could be a zone or a synonym; {_ADD_HEADER}')


def _filled(records: list[Record], index: int) -> list[str]:
    return [cells[index] for _, cells in records if index < len(cells) and cells[index]]


def _are_zones(cells: list[str]) -> bool:
    return 2 * sum(map(_is_zone, cells)) > len(cells)


def _word(line: int, cells: list[str], columns: list[WordColumn], private: bool) -> Word:
    """Refuses a row whose cells have slipped, or have run together."""
    if (spilt := len(cells) - len(columns)) > 0:
        start = columns.index("synonyms") if "synonyms" in columns else None
        # The commas of a later column, such as notes, would look just the same.
        if start is None or "other" in columns[start:]:
            cause = f"it has {len(cells)} cells, and the header {len(columns)}"
            raise _BadLine(line, f'{cause}; put "|" between synonyms, and quote other commas')
        columns = columns[:start] + [columns[start]] * spilt + columns[start:]
    found = defaultdict(list)
    for column, cell in zip(columns, cells, strict=False):
        if column == "word" or cell.lower() not in _NOTHING:
            found[column].append(cell)
    word, zone = "".join(found["word"]), "".join(found["zone"])
    if not word:
        raise _BadLine(line, "the word is missing")
    if re.search("[|｜、\t\n]", word) or any(map(_is_zone, _LIST.split(word)[1:])):
        cause = f"{word[:60]!r} is more than one word; check the separators between its cells"
        raise _BadLine(line, cause)
    if _LIST.search(zone):
        raise _BadLine(line, f'the zone of "{word}" is {zone[:60]!r}; is a cell missing?')
    for cell in found["synonyms"] if "zone" in columns and not _known_zone(zone) else ():
        if _is_anchor(cell) or (zone and cell.lower() in ZONES):
            cause = f'the zone "{cell}" is among the synonyms of "{word}"; is a comma extra?'
            raise _BadLine(line, cause)

    spellings: dict[str, str] = {}
    pieces = (piece for cell in found["synonyms"] for piece in _BETWEEN_SYNONYMS.split(cell))
    for text in (word, *filter(None, map(str.strip, pieces))):
        if not (form := normalise(text)):
            what = f'the synonym "{text}" of "{word}"' if spellings else f'the word "{text}"'
            lost = "; if it had any, save the sheet again as CSV UTF-8" if "?" in text else ""
            cause = f"{what} has no letters or digits, so no guess could match it{lost}"
            raise _BadLine(line, cause)
        # Invisible differences would make another sample id.
        visible = unicodedata.normalize("NFC", text).replace("\u200b", "")
        spellings.setdefault(form, " ".join(visible.split()))
    word, *synonyms = spellings.values()
    return Word(word, ANCHOR if private else _zone_name(zone), tuple(synonyms))
