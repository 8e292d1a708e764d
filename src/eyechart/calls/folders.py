"""Making sure that a folder of logs can keep what is about to be paid for."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eyechart.errors import EyechartError

# Enough for the rounds that are still open to be written.
_RESERVE = 200_000_000


def no_room(folder: str) -> str | None:
    """Why a result could not be kept. Inspect would find out only when the round ends."""
    local = [] if "://" in (folder := folder.removeprefix("file://")) else [folder]
    for place in (*local, tempfile.gettempdir()):  # Inspect builds a log in the second.
        try:
            if shutil.disk_usage(place).free < _RESERVE:
                return f"{place} has less than {_RESERVE // 10**6} MB free"
            with tempfile.TemporaryFile(dir=place) as probe:
                probe.write(b"probe")
        except OSError as error:
            return f"{place} can't be written: {error.strerror}"
    return None


@contextmanager
def sole_use(folder: str, command: str, name: str = "") -> Iterator[None]:
    """Two commands at once would both pay for the missing calls. Object stores have no locks."""
    from filelock import FileLock, Timeout

    if "://" in (folder := folder.removeprefix("file://")):
        yield
        return
    lock = FileLock(Path(folder, f".{name}lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise EyechartError(f"{folder}: another {command} is using this folder.") from None
    except OSError as error:
        raise EyechartError(f"{folder}: can't be written: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()
