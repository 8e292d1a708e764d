"""The files that a dataset keeps in zips. Each is unpacked once, when it is first needed."""

import io
import json
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from fnmatch import fnmatch
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from eyechart.datasets.data_files import names_in
from eyechart.errors import EyechartError
from eyechart.files.text import write_whole
from eyechart.hashes import sha256_of

Opener = Callable[[], AbstractContextManager[IO[bytes]]]
_CHUNK, _LEAST_READ = 16 << 20, 1 << 12


class Member(NamedTuple):
    name: str
    path: Callable[[], Path]
    """It fetches and unpacks the file, if that is still to be done."""
    checksum: str = ""
    """Its CRC and size, if its zip lists them."""


class Archives:
    def __init__(self, listing: Callable[[], Iterable[Member]]) -> None:
        self._listing = listing

    @cached_property
    def _by_name(self) -> dict[str, Member]:
        """A row may name a clip as .mp4 where the zip has .MP4 or .mkv."""
        found = [(PurePosixPath(each.name.lower()), each) for each in self._listing()]
        found = [(name, each) for name, each in found if not name.name.startswith(".")][::-1]
        return {_kind(name): each for name, each in found} | {n.name: each for n, each in found}

    def find(self, name: str) -> Member | None:
        """By its last name, whatever its folder."""
        path = PurePosixPath(name.lower().replace("\\", "/"))
        return self._by_name.get(path.name) or self._by_name.get(_kind(path))


def _kind(name: PurePosixPath) -> str:
    return f"{name.stem}.mp4" if name.suffix in (".mkv", ".webm", ".mov", ".avi") else name.name


def members(opened: Opener, folder: Path) -> Iterator[Member]:
    """`folder` keeps the zip's list, and the members that have been unpacked."""
    if (kept := folder / "list.json").is_file():
        listed = json.loads(kept.read_text())
    else:
        with opened() as stream, zipfile.ZipFile(stream) as archive:
            files = (each for each in archive.infolist() if not each.is_dir())
            listed = {each.filename: f"{each.CRC:08x}-{each.file_size}" for each in files}
        with suppress(OSError):
            write_whole(kept, [json.dumps(listed).encode()])

    def unpacked(name: str) -> Path:
        if not (file := folder / str(listed[name])).is_file():
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{file}.lock"):
                if not file.is_file():  # Another worker may have unpacked it meanwhile.
                    with opened() as stream, zipfile.ZipFile(stream) as archive:
                        write_whole(file, iter(partial(archive.open(name).read, _CHUNK), b""))
        return file

    return (Member(name, partial(unpacked, name), checksum) for name, checksum in listed.items())


def local_members(near: Path, data_files: Sequence[str]) -> Iterator[Member]:
    """Of a copy of a repository, or of one of its `data_files`. Its zips may have been unpacked."""
    is_nested = any(fnmatch(f"{near.parent.name}/{near.name}", name) for name in data_files)
    folder = near if near.is_dir() else near.absolute().parents[is_nested]
    for file in sorted((folder / n for n in names_in(folder, 3)), key=lambda f: f.suffix == ".zip"):
        if file.suffix == ".zip":
            version = sha256_of([os.path.realpath(file), (s := file.stat()).st_size, s.st_mtime_ns])
            yield from members(partial(_opened, file), user_cache_path("eyechart") / version[:32])
        else:
            yield Member(file.name, partial(Path, file))


@contextmanager
def _opened(file: Path) -> Iterator[IO[bytes]]:
    try:
        with file.open("rb") as stream:
            yield stream
    except (OSError, zipfile.BadZipFile) as error:
        raise EyechartError(f"{file}: can't be unpacked: {error}.") from None


class RangeReader(io.RawIOBase):
    """A file on a server. `fetch` gets so many bytes from an offset."""

    def __init__(self, fetch: Callable[[int, int], bytes], size: int) -> None:
        self._fetch, self._size, self._at, self._start, self._held = fetch, size, 0, 0, b""

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = max((0, self._at, self._size)[whence] + offset, 0)
        return self._at

    def read(self, size: int = -1) -> bytes:
        """A zip is read in many small pieces, so a little more is fetched around each."""
        end = self._size if size < 0 else min(self._at + size, self._size)
        if not self._start <= self._at <= end <= self._start + len(self._held):
            self._start = max(min(self._at, self._size - _LEAST_READ), 0)
            length = min(max(end - self._start, _LEAST_READ), self._size - self._start)
            self._held = self._fetch(self._start, length)
        data, self._at = self._held[self._at - self._start : end - self._start], end
        return data
