"""Finding, reading and writing users' files, with errors that name them."""

import codecs
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import chardet

from eyechart.errors import EyechartError
from eyechart.inspect_internals import task_file_being_built
from eyechart.options import as_text

DATA = Path(__file__).parent.parent / "data"
"""The files that ship with eyechart."""
MAX_ROW_BYTES = 550_000_000
"""Room for the largest image, in base64."""

# No encoding gives half a surrogate pair, so it can stand for bad bytes until their line is known.
_BAD = "\udcff"
codecs.register_error("eyechart", lambda error: (_BAD, getattr(error, "end", 0)))
# What editors and spreadsheets save. With rarer ones to choose from, short files are misread.
_ENCODINGS = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5hkscs cp932 cp949 cp874 "
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 mac-roman"
)
_SAMPLE_LINES = 500
_START = 4096
_ASCII = bytes(range(1, 128))


def launch_folder() -> Path:
    """The user's working directory, even while Inspect stands in a task file's folder."""
    building = task_file_being_built()
    return building.launch_folder if building else Path.cwd()


def user_path(path: str | os.PathLike[str]) -> Path:
    """`path` made absolute. Links stay unresolved, so that a file's neighbours stay its own.

    A path that was typed after `-T` starts where the user stands, and one that is written in a
    task file starts beside that file. If it isn't there, the other place is tried.
    """
    relative = Path(path).expanduser()
    if not (building := task_file_being_built()):
        return Path.cwd() / relative
    places = [building.launch_folder / relative, Path.cwd() / relative]
    if relative not in (Path(as_text(value)) for value in building.arguments.values()):
        places.reverse()
    return next(filter(os.path.exists, places), places[0])


def entries(folder: Path) -> list[Path]:
    """What `folder` holds, in order, without what git, the hub and macOS leave behind."""
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        raise EyechartError(f"{folder}: {error.strerror}.") from None
    return [folder / name for name in names if not name.startswith((".", "__MACOSX"))]


@contextmanager
def open_binary(file: Path) -> Iterator[BinaryIO]:
    try:
        if not file.is_file():  # A pipe can't be read twice, and opening one may block.
            raise EyechartError(f"{file}: {'not a file' if file.exists() else 'no such file'}.")
        with file.open("rb", buffering=1 << 20) as stream:
            yield stream
    except OSError as error:
        raise EyechartError(f"{file}: {error.strerror or error}.") from None


def encoding_of(file: Path, within: int = 100_000_000) -> str:
    """As chardet finds it from the first `within` bytes."""
    # What is not ASCII, with a little of its setting. Among all the rest, chardet misses it.
    unusual: dict[bytes, bytes] = {}
    with open_binary(file) as stream:
        while len(unusual) < _SAMPLE_LINES and (line := stream.readline(within - stream.tell())):
            if not line.isascii() or b"\0" in line:
                unusual.setdefault(line.translate(None, _ASCII), _trimmed(line, 40))
        stream.seek(0)
        head, lines = stream.readline(80), list(unusual.values())
    sample = b"".join(lines)
    if re.search(rb"[\x80-\xff]{2}|\0", sample):  # English around another script would drown it.
        sample = _trimmed(sample, 6)
    else:  # With too few plain letters around its accent, "café" passes for Greek.
        sample = head * head.isascii() + sample
    found = chardet.detect(sample, compat_names=False, include_encodings=_ENCODINGS.split())
    encoding = (found["encoding"] or "utf-8").removesuffix("-sig")
    # One bad byte makes chardet rule out UTF-8. That line is to be refused, not the rest garbled.
    damaged = sum(_BAD in line.decode("utf-8", "eyechart") for line in lines)
    is_utf8 = 2 * damaged <= len(lines) or lines[0].startswith(codecs.BOM_UTF8)
    return "utf-8" if is_utf8 and not encoding.startswith("utf") else encoding


def _trimmed(data: bytes, kept: int) -> bytes:
    """With only the ends of each long stretch of ASCII."""
    return re.sub(rb"([ -~]{%d})[ -~]+([ -~]{%d})" % (kept, kept), rb"\1\2", data)


def read_text(file: Path, max_bytes: int = 1_000_000, encoding: str | None = None) -> str:
    """A whole text file, with its line ends as "\\n"."""
    with open_binary(file) as stream:
        if stream.seek(0, io.SEEK_END) > max_bytes:
            limit = f"the limit of {max_bytes:,} bytes for its format"
            raise EyechartError(f"{file}: larger than {limit}.")
    return "".join(read_lines(file, encoding))


def read_start(file: Path) -> str:
    """The first few thousand characters, unchecked."""
    with open_binary(file) as stream:
        text = io.TextIOWrapper(stream, encoding_of(file, _START), "eyechart")
        return text.read(_START).removeprefix("\ufeff")


def read_lines(file: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines of a file of any size, with their ends as "\\n"."""
    encoding = encoding or encoding_of(file)
    with open_binary(file) as stream:
        text = io.TextIOWrapper(stream, encoding, "eyechart")
        for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_BYTES + 1), ""), 1):
            check_length(file, number, line)
            if _BAD in line:
                cause = f"not {encoding.upper()}; save the file as UTF-8"
                raise EyechartError.at(file, f"line {number}", cause)
            yield line if number > 1 else line.removeprefix("\ufeff")


def check_length(file: Path, number: int, line: str | bytes) -> None:
    if len(line) > MAX_ROW_BYTES:
        cause = f"the row is longer than the limit of {MAX_ROW_BYTES:,} bytes"
        raise EyechartError.at(file, f"line {number}", cause)


def write_whole(file: Path, parts: Iterable[bytes]) -> Path:
    """Write `file` whole or not at all, since another command may be reading it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=file.parent) as scratch:
        with (unfinished := Path(scratch, file.name)).open("wb") as out:
            out.writelines(parts)
        return unfinished.replace(file)


def write_lines(file: Path, lines: Iterable[str]) -> Path:
    try:
        return write_whole(file, (f"{line}\n".encode(errors="backslashreplace") for line in lines))
    except OSError as error:
        raise EyechartError(f"{file}: can't be written: {error.strerror}.") from None
