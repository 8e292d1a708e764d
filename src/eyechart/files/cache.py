"""What was worked out from a large file, kept so that the next command need not read it.

The cache is only ever a shortcut: if it is stale, damaged or can't be written, the file is read.
"""

import hashlib
import json
import marshal
import os
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from filelock import FileLock
from platformdirs import user_cache_path

from eyechart.errors import EyechartError
from eyechart.files.text import write_whole
from eyechart.hashes import sha256_of

# A file changed again within one tick of its clock would look the same.
SETTLING_SECONDS = 2
_VARIABLE, _GIGABYTES = "EYECHART_CACHE_GB", 10

T = TypeVar("T")
_written = float("inf")
"""Bytes since this process last made room."""


class Cached(NamedTuple):
    file: Path
    kept_at: Path
    stamp: str
    """Changes with the file, and with the code that reads it."""

    @classmethod
    def of(cls, file: Path, smallest: int) -> "Cached | None":
        """None if it is not worth keeping, or may still be changing."""
        try:
            stat = file.stat()
        except OSError:
            return None
        if stat.st_size < smallest or time.time() - stat.st_ctime < SETTLING_SECONDS:
            return None
        # The change time moves even when an editor restores the modification time.
        changes = [stat.st_size, stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns]
        kept_at = user_cache_path("eyechart") / f"{sha256_of(os.path.realpath(file))}.json"
        return cls(file, kept_at, sha256_of([_installed(), *changes]))

    def read(self) -> Any:
        """None if nothing valid is kept."""
        with suppress(OSError):
            seal, _, body = self.kept_at.read_bytes().partition(b"\n")
            if seal == self._seal(body):
                return json.loads(body)
        return None

    def write(self, value: object) -> None:
        if self.of(self.file, 0) == self:  # It has not changed while it was read.
            body = json.dumps(value, separators=(",", ":")).encode()
            with suppress(OSError):
                write_whole(self.kept_at, [self._seal(body), b"\n", body])

    def _seal(self, body: bytes) -> bytes:
        return hashlib.sha256(self.stamp.encode() + body).hexdigest().encode()


def kept(key: object, make: Callable[[], T]) -> T:
    """What `make` gives, made once for all threads and processes. It must be of built-in types."""
    file = user_cache_path("eyechart") / "made" / sha256_of([_installed(), key])
    with ExitStack() as held:
        for is_locked in (False, True):
            with suppress(OSError, EOFError, ValueError, TypeError):
                if is_locked:
                    held.enter_context(FileLock(f"{file}.lock"))
                    held.callback(_remove, f"{file}.lock")
                value: Any = marshal.loads(file.read_bytes())
                with suppress(OSError):
                    os.utime(file)
                return cast(T, value)
        value = make()
        with suppress(OSError):
            _make_room(file.parent, len(data := marshal.dumps(value)))
            write_whole(file, [data])
        return cast(T, value)


def _make_room(folder: Path, needed: int) -> None:
    """What was used longest ago goes first. The folder is counted after each hundredth of it."""
    global _written
    try:
        room = float(os.environ.get(_VARIABLE) or _GIGABYTES) * 1e9
    except ValueError:
        raise EyechartError(f"{_VARIABLE} must be a number.") from None
    if (_written := _written + needed) > room / 100:
        files = [each for each in os.scandir(folder) if "." not in each.name]
        _written, room = 0, room * 0.99 - needed
        for each in sorted(files, key=lambda each: -each.stat().st_mtime):
            if (room := room - each.stat().st_size) < 0:
                _remove(each.path)


def _remove(file: str) -> None:
    with suppress(OSError):
        os.remove(file)


@cache
def _installed() -> list[int]:
    """Any upgrade or edit of eyechart changes this, even one that keeps its version number."""
    folders = os.walk(Path(__file__).parent.parent, followlinks=True)
    files = (Path(at, name) for at, _, names in folders for name in names if name.endswith(".py"))
    stats = [file.stat() for file in files]
    return [sum(stat.st_size for stat in stats), max(stat.st_mtime_ns for stat in stats)]
