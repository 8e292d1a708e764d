"""The rows of a file, in whichever format its content and its name show."""

import gzip
import hashlib
import json
import mmap
import pickle
import re
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from eyechart.errors import EyechartError
from eyechart.files import text
from eyechart.files.rows import BadRow, Columns, Fields, Row, as_list, named_fields
from eyechart.files.tables import WORKBOOKS, CsvFile
from eyechart.files.workbook import workbook_rows

SUFFIXES = (".parquet", ".tsv", ".jsonl", ".csv", ".xlsx", ".json")
_SMALL_VALUE = 1000


def read_rows(
    file: Path, columns: Columns | None = None, sheet: str | None = None, keep_going: bool = False
) -> Iterator[Row]:
    """With `keep_going`, a row that can't be read has a `fault`, and doesn't end the reading."""
    columns = columns or Columns()
    if (format := format_of(file)) == "gzip":
        yield from map(_Spool().keep, _unpacked_rows(file, columns, sheet, keep_going))
        return
    if format == "json":
        rows = json_rows(file)
    elif format == "workbook":
        rows = workbook_rows(file, columns, sheet)
    else:
        read_once = _parquet_rows(file) if format == "parquet" else CsvFile(file).rows(columns)
        rows = map(_Spool().keep, read_once)
    for row in columns.renamed(file, rows):
        if row.fault and not keep_going:
            raise row.error(row.fault)
        yield row


def _unpacked_rows(file: Path, *how: Any) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        plain = Path(scratch, file.stem)
        try:
            with gzip.open(file) as packed:
                text.write_whole(plain, packed)
            yield from (replace(row, file=file) for row in read_rows(plain, *how))
        except (OSError, EOFError, zlib.error) as error:
            raise EyechartError(f"{file}: can't be unpacked: {error}.") from None
        except EyechartError as error:
            raise type(error)(error.message.replace(str(plain), str(file))) from None


def format_of(file: Path) -> Literal["parquet", "workbook", "json", "table", "gzip"]:
    with text.open_binary(file) as stream:
        mark = stream.read(4)
    if mark in WORKBOOKS or file.suffix.lower() == ".gz":
        return "workbook" if mark in WORKBOOKS else "gzip"
    start = "" if mark == b"PAR1" else text.read_start(file)
    if start.startswith("version https://git-lfs"):
        raise EyechartError(f"{file}: this is a Git LFS pointer, not the data. Run `git lfs pull`.")
    if mark == b"PAR1" or file.suffix.lower() == ".parquet":
        return "parquet"
    # A table's title may open with a bracket too.
    is_json = re.match(r'\s*(?:\[\s*(?:[{\]]|$)|\{\s*["}])', start)
    return "json" if is_json or file.suffix.lower() in (".jsonl", ".json") else "table"


class _Spool:
    """Large values kept on disk, for formats that have no cheap way back to one row."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._offsets: dict[bytes, int] = {}
        weakref.finalize(self, self._file.close)

    def keep(self, row: Row) -> Row:
        pickled = ((name, pickle.dumps(value)) for name, value in row.fields.items())
        large = {name: self._write(data) for name, data in pickled if len(data) > _SMALL_VALUE}
        small = row.fields | dict.fromkeys(large)
        return replace(row, reread=lambda: small | {n: self._read(at) for n, at in large.items()})

    def _write(self, data: bytes) -> int:
        """Rows often repeat an image, which is stored once."""
        if (key := hashlib.sha256(data).digest()) not in self._offsets:
            try:
                self._offsets[key] = self._file.tell()
                self._file.write(data)
                self._file.flush()
            except OSError as error:
                cause = f"can't hold the dataset's images: {error.strerror}"
                raise EyechartError(f"{tempfile.gettempdir()} {cause}. Set TMPDIR.") from None
        return self._offsets[key]

    def _read(self, offset: int) -> object:
        # Through a map, since threads and forked workers share the file's position.
        with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as view:
            view.seek(offset)
            return pickle.load(view)


def _parquet_rows(file: Path) -> Iterator[Row]:
    import pyarrow.parquet

    number = 1
    with text.open_binary(file) as stream:
        try:
            reader = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            classes = _class_names(reader.schema_arrow.metadata)
            singles = [field.name for field in reader.schema_arrow if field.type == "float32"]
            batches = reader.iter_batches(2, use_threads=False)  # A row may take 100 MB.
            for record in (record for batch in batches for record in batch.to_pylist()):
                for name in classes.keys() & record.keys():
                    record[name] = classes[name].get(record[name])  # A hidden label is -1.
                for name in singles:  # Widened, 0.1 is 0.10000000149.
                    record[name] = record[name] and float(f"{record[name]:.7g}")
                fields = named_fields((name, _from_arrow(value)) for name, value in record.items())
                if any(value is not None for value in fields.values()):
                    yield Row(file, f"row {number}", fields, fields.copy)
                number += 1
        except BadRow as cause:
            raise EyechartError.at(file, f"row {number}", cause) from None
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
            damage = f"the Parquet file is damaged or cut short: {error}".strip().splitlines()[0]
            raise EyechartError.at(file, f"row {number}", damage) from None
    pyarrow.default_memory_pool().release_unused()


def _class_names(metadata: Any) -> dict[str, dict[int, str]]:
    """The hub stores a ClassLabel column as numbers, and their names in the file's schema."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        features = json.loads(metadata[b"huggingface"])["info"]["features"].items()
        return {
            name: dict(enumerate(feature["names"]))
            for name, feature in features
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
        }
    return {}


def _from_arrow(value: object) -> object:
    """The hub stores an image as its bytes, or else its path."""
    if isinstance(value, dict) and value.keys() <= {"bytes", "path"}:
        return value.get("bytes") or value.get("path")
    if isinstance(value, Decimal | date | time):
        return str(value).removesuffix(" 00:00:00")
    return list(map(_from_arrow, value)) if isinstance(value, list) else value


@dataclass(frozen=True)
class JsonLine:
    """Where a row of JSON Lines stands. Calling it reads the row again."""

    file: Path
    number: int
    offset: int
    length: int

    def __call__(self) -> Fields:
        with text.open_binary(self.file) as stream:
            stream.seek(self.offset)
            return _json_fields(self.file, self.number, stream.read(self.length))


class _JsonObject(dict[str, object]):
    """It remembers a key that was given twice."""

    def __init__(self, pairs: list[tuple[str, object]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


# Decimals stay as written, so that the answer 0.50 is not the answer 0.5.
_DECODER = json.JSONDecoder(object_pairs_hook=_JsonObject, parse_float=str)


def json_rows(file: Path) -> Iterator[Row]:
    """The rows of a JSON Lines file, or of an object or an array of records, which may be the
    value of a key."""
    whole: Any = {}
    with suppress(EyechartError, ValueError, RecursionError):
        is_one = file.suffix.lower() == ".json"
        whole = _DECODER.decode(text.read_text(file, text.MAX_ROW_BYTES)) if is_one else {}
    values = list(whole.values()) if isinstance(whole, dict) else []
    # As in {"version": 2, "questions": […]}. An image's record has only two keys.
    lists = [v for v in values if isinstance(v, list) and v]
    lists = [v for v in lists if all(isinstance(item, dict) for item in v) and len(v[0]) > 2]
    if values and all(isinstance(each, dict) for each in values):
        lists = [[row for id, record in whole.items() for row in _records(id, record)]]
    if len(lists) == 1:
        items = ({key.strip().lower(): value for key, value in item.items()} for item in lists[0])
        return (Row(file, f"item {n}", fields, fields.copy) for n, fields in enumerate(items, 1))
    if re.match(r"\s*\[\s*\{", text.read_start(file)) or text.encoding_of(file) != "utf-8":
        return _held_rows(file)
    return _streamed_rows(file)


def _records(id: str, record: Fields) -> list[Fields]:
    """It is one, unless all that it holds is lists of records, by category."""
    if not record or not all(isinstance(each, list) for each in record.values()):
        return [{"id": id} | record]
    listed = [(name, each) for name, own in record.items() for each in as_list(own)]
    if not all(isinstance(each, dict) for _, each in listed):
        return [{"id": id} | record]
    return [{"parent": id, "category": name} | each for name, each in listed]


def read_json_object(file: Path) -> Row:
    """A file that is one JSON object."""
    fields = _json_fields(file, 1, text.read_text(file, text.MAX_ROW_BYTES))
    return Row(file, "line 1", fields, fields.copy)


def _streamed_rows(file: Path) -> Iterator[Row]:
    offset = number = 0
    with text.open_binary(file) as stream:
        while chunk := stream.readline(text.MAX_ROW_BYTES + 1):
            text.check_length(file, number + 1, chunk)
            for line in chunk.splitlines(keepends=True) if b"\r" in chunk else [chunk]:
                number += 1
                reread = JsonLine(file, number, offset, len(line))
                offset += len(line)
                try:
                    if b"{" in line or line.decode("utf-8-sig", "replace").strip():
                        yield Row(file, f"line {number}", _json_fields(file, number, line), reread)
                except EyechartError as error:
                    if number == 1:  # This may be no file of JSON Lines at all.
                        raise
                    yield Row(file, error.place, {}, dict, fault=error.cause)


def _held_rows(file: Path) -> Iterator[Row]:
    """An array, or a file that is not UTF-8, is held whole, up to the size of one row."""
    content = text.read_text(file, text.MAX_ROW_BYTES).rstrip()
    position, end, number, counted = 0, len(content), 1, 0
    if content.lstrip().startswith("["):
        if not content.endswith("]"):
            last = content.count("\n") + 1
            raise EyechartError.at(file, f"line {last}", 'broken JSON: the closing "]" is missing')
        position, end = content.index("[") + 1, end - 1
    while (gap := re.compile(r"[\s,]*").match(content, position)) and gap.end() < end:
        number += content.count("\n", counted, gap.end())
        counted = gap.end()
        try:
            position = _DECODER.raw_decode(content, counted)[1]
        except (ValueError, RecursionError):
            position = end  # Parsing it below names the fault.
        fields = _json_fields(file, number, content[counted:position])
        yield Row(file, f"line {number}", fields, fields.copy)


def _json_fields(file: Path, number: int, content: str | bytes) -> Fields:
    try:
        content = content if isinstance(content, str) else content.decode("utf-8-sig").rstrip()
        value = _DECODER.decode(content)
        if not isinstance(value, _JsonObject):
            raise BadRow("a row must be a JSON object, in { }")
        return named_fields(value.pairs)
    except UnicodeDecodeError as error:
        cause = f"byte {error.start + 1} is not UTF-8 text; save the file as UTF-8"
    except json.JSONDecodeError as error:
        number += error.lineno - 1
        cause = f"broken JSON at column {error.colno}: {error.msg}"
    except BadRow as error:
        cause = str(error)
    except (ValueError, RecursionError):
        cause = "broken JSON: it is nested too deeply, or has too long a number"
    raise EyechartError.at(file, f"line {number}", cause)
