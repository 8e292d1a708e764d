"""Which of a folder's or a repository's files hold its questions, and the rows of those files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from itertools import chain, product
from pathlib import Path
from posixpath import basename

from eyechart.errors import EyechartError
from eyechart.files.readers import SUFFIXES, format_of, read_rows
from eyechart.files.rows import Columns, Fields, Row
from eyechart.files.text import entries
from eyechart.options import as_text

COPIES = "g_index"
"""The column that a question's rotated copies share, in VLMEvalKit's tables."""
BETWEEN_COPIES = 1_000_000
_SHARD = re.compile(r"-\d+-of-(\d+)(?:-[0-9a-f]{8,})?")
# Both are in order of preference.
_FORMATS = ((".parquet",), (".tsv",), (".jsonl", ".csv", ".xlsx"), (".json",))
SPLITS = (r"(?i)(?:^|/)test(?![a-z])", r"(?i)(?:^|/)(?:val|validation|valid|dev)(?![a-z])", "")
_ABOUT_THE_DATA = re.compile(r"(?:^|/)(?:dataset_(?:infos?|dict)|state)\.json$")


def names_in(folder: Path, depth: int = 2) -> Iterator[str]:
    for entry in entries(folder):
        if not entry.is_dir():
            yield entry.name
        elif depth:
            yield from (f"{entry.name}/{name}" for name in names_in(entry, depth - 1))


def data_files(place: object, names: Iterable[str], pattern: object = None) -> list[str]:
    """The one data file among `names`, or all the shards of one, or those that match `pattern`."""
    names = [n for n in names if n.lower().endswith(SUFFIXES) and not _ABOUT_THE_DATA.search(n)]
    if glob := as_text(pattern or ""):
        if not (matching := [name for name in names if fnmatch(name, glob)]):
            raise EyechartError(f"-T files: {place} has no {glob}. It has {_listed(names)}.")
        return sorted(matching)
    for suffixes, split in product(_FORMATS, SPLITS):
        if files := [n for n in names if n.lower().endswith(suffixes) and re.search(split, n)]:
            # As on the hub, a folder of pictures is described by the file of this name.
            files = [n for n in files if basename(n).lower().startswith("metadata.")] or files
            if len(_by_whole_file(files)) > 1:
                advice = "Pass the one that you mean, or choose with -T files=PATTERN."
                raise EyechartError(f"{place}: it has {_listed(files)}. {advice}")
            if (count := _shard_count(files)) != len(files):
                have = f"it has {len(files)} of the {count} parts of {basename(files[0])}"
                raise EyechartError(f"{place}: {have}.")
            return sorted(files)
    return []


def copies_of(folder: Path, declared: Sequence[str]) -> tuple[list[str], list[str]]:
    """The `declared` files in a copy of their repository or of one of its folders, and the rest."""
    names = list(names_in(folder))
    # A pattern stands for the files that fit it, in a copy of the repository or of its folder.
    forms = [(name, form) for name in names for form in (name, f"{folder.name}/{name}")]
    fitting = ([n for n, f in forms if "*" in d and fnmatch(f, d)] or [d] for d in declared)
    present, wanted = _by_whole_file(names), _by_whole_file(dict.fromkeys(chain(*fitting)))
    found, absent = [], []
    for name, parts in wanted.items():
        own = [each for file in present if file.lower() == name.lower() for each in present[file]]
        inside = f"/{name}".lower().endswith(f"/{folder.name}/{basename(name)}".lower())
        if not own and (inside or list(map(basename, wanted)).count(basename(name)) == 1):
            own = present.get(basename(name), [])
        found += sorted(own)
        if not own or _shard_count(own) != len(own):
            absent += [each for each in parts if basename(each) not in map(basename, own)]
    return found, absent


def _by_whole_file(names: Iterable[str]) -> dict[str, list[str]]:
    shards = defaultdict(list)
    for name in names:
        shards[_SHARD.sub("", name)].append(name)
    return shards


def _shard_count(shards: Sequence[str]) -> int:
    """How many their names say that there are."""
    return int(shard[1]) if (shard := _SHARD.search(shards[0])) else len(shards)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - 20} more" * (len(names) > 20)
    return ", ".join(names[:20]) + more or "no file of rows"


def file_rows(file: Path, layout: Columns, sheet: object = None) -> Iterator[Row]:
    """A row that can't be read has a `fault`."""
    rows = read_rows(file, layout, None if sheet is None else as_text(sheet), keep_going=True)
    if format_of(file) == "table":
        return with_shared_images(rows, layout.ours("index"), layout.ours("image"))
    return rows


def with_shared_images(
    rows: Iterable[Row], id: str = "index", image: str = "image"
) -> Iterator[Row]:
    """VLMEvalKit's image may be the index of the row that holds it. Copies get their `COPIES`."""
    held, by_index = [], {}
    for row in rows:
        index = _as_index(row.get("index", row.get(id)))
        is_choice = index.isascii() and index.isdigit() and row.get("b")
        original = (int(index) % BETWEEN_COPIES, row.get("question")) if is_choice else None
        by_index[index] = replace(row, fields={})  # They hold the images.
        held.append((by_index[index], original))
    copies = Counter(original for _, original in held)
    for row, original in held:
        fields = row.reread()
        if (index := _as_index(fields.get(image))) and index in by_index:
            row = replace(row, reread=partial(_borrowing, row, by_index[index], image))
            fields = row.reread()
        if original and copies[original] > 1 and str(original[0]) in by_index:
            fields.setdefault(COPIES, original[0])
        yield replace(row, fields=fields)


def _as_index(cell: object) -> str:
    return str(cell or "")[:100].strip().removesuffix(".0")


def _borrowing(row: Row, source: Row, image: str) -> Fields:
    return row.reread() | {image: source.reread().get(image)}
