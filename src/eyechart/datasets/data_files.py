"""Which of a folder's or a repository's files hold its questions."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from eyechart.errors import EyechartError
from eyechart.files.paths import entries
from eyechart.files.readers import SUFFIXES

_SHARD = re.compile(r"-\d+-of-(\d+)(?:-[0-9a-f]{8,})?")
_SPLITS = ("test", "val|validation|valid|dev")
_ABOUT_THE_DATA = re.compile(r"dataset_(?:infos?|dict)\.json|state\.json")


def names_in(folder: Path, depth: int = 2) -> Iterator[str]:
    for entry in entries(folder):
        if not entry.is_dir():
            yield entry.name
        elif depth:
            yield from (f"{entry.name}/{name}" for name in names_in(entry, depth - 1))


def data_files(place: object, names: Sequence[str], pattern: str | None = None) -> list[str]:
    """The one data file among `names`, or all the shards of one, or those that match `pattern`."""
    names = [n for n in names if _suffix(n) in SUFFIXES and not _ABOUT_THE_DATA.fullmatch(_last(n))]
    if pattern:
        if not (matching := [name for name in names if fnmatch(name, pattern)]):
            raise EyechartError(f"-T files: {place} has no {pattern}. It has {_listed(names)}.")
        return sorted(matching)
    for suffixes in ((".parquet",), (".tsv",), (".jsonl", ".csv", ".xlsx"), (".json",)):
        files = [name for name in names if _suffix(name) in suffixes]
        splits = (
            [n for n in files if re.search(rf"(?i)(?:^|/)(?:{s})(?![a-z])", n)] for s in _SPLITS
        )
        if files := next(filter(None, splits), files):
            if len({_SHARD.sub("", name) for name in files}) > 1:
                advice = "Pass the one that you mean, or choose with -T files=PATTERN."
                raise EyechartError(f"{place}: it has {_listed(files)}. {advice}")
            return _whole(place, files)
    return []


def copies_of(folder: Path, declared: Sequence[str]) -> tuple[list[str], list[str]]:
    """The `declared` files in a copy of their repository or of one of its folders, and the rest."""
    present, found, absent = list(names_in(folder)), [], []
    for name in dict.fromkeys(_SHARD.sub("", name) for name in declared):
        whole = [each for each in present if _SHARD.sub("", each).lower() == name.lower()]
        inside = f"/{name}".lower().endswith(f"/{folder.name}/{_last(name)}".lower())
        if not whole and (inside or _is_only_file(name, declared)):
            whole = [each for each in present if _SHARD.sub("", each) == _last(name)]
        found += sorted(whole)
        if not whole or _shard_count(whole) != len(whole):
            parts = (each for each in declared if _SHARD.sub("", each) == name)
            absent += [each for each in parts if _last(each) not in map(_last, whole)]
    return found, absent


def _is_only_file(name: str, declared: Sequence[str]) -> bool:
    return sum(_last(each) == _last(name) for each in {_SHARD.sub("", n) for n in declared}) == 1


def _whole(place: object, shards: list[str]) -> list[str]:
    if (count := _shard_count(shards)) != len(shards):
        have = f"it has {len(shards)} of the {count} parts of {_last(shards[0])}"
        raise EyechartError(f"{place}: {have}.")
    return sorted(shards)


def _shard_count(shards: Sequence[str]) -> int:
    """How many their names say that there are."""
    return int(shard[1]) if (shard := _SHARD.search(shards[0])) else len(shards)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _last(name: str) -> str:
    return name.rpartition("/")[2]


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - 20} more" * (len(names) > 20)
    return ", ".join(names[:20]) + more or "no file of rows"
