"""Telling V*Bench's four layouts apart, given a file or its folder."""

from collections.abc import Collection, Iterator
from itertools import chain
from logging import getLogger
from pathlib import Path

from eyechart.datasets.data_files import data_files, names_in
from eyechart.datasets.vlmevalkit_tables import with_shared_images
from eyechart.datasets.vstar_folders import is_category, is_original, read_category
from eyechart.errors import EyechartError
from eyechart.files import readers as formats
from eyechart.files.columns import Columns
from eyechart.files.paths import entries
from eyechart.files.rows import Row

logger = getLogger(__name__)

CATEGORIES = ("direct_attributes", "relative_position")
LISTING = "test_questions.jsonl"
_EXTRAS = ("ocr", "gpt4v-hard")


def read_rows(path: Path, categories: Collection[str] = ()) -> Iterator[Row]:
    """The rows at `path`. The original layout's extra folders count only if in `categories`."""
    if not path.is_dir():
        return _file_rows(path)
    inside = entries(path)
    # A copy of craigwu/vstar_bench has the original folders too, but this is its published order.
    if listed := [file for file in inside if file.name.lower() == LISTING]:
        return _file_rows(listed[0])
    # A folder that has lost its images is still one of the benchmark's, and must say so.
    folders = [f for f in inside if f.name.lower() in CATEGORIES or is_category(f)]
    if folders and (any(map(is_category, folders)) or not _data_files(path)):
        return chain.from_iterable(map(read_category, _without_extras(folders, categories)))
    if is_category(path):
        return read_category(path)
    if files := _data_files(path):
        return chain.from_iterable(map(_file_rows, files))
    raise EyechartError(
        f"{path}: found no V*Bench data here. Expected a Parquet file, {LISTING}, "
        f"a TSV file, or the folders {' and '.join(CATEGORIES)}."
    )


def _without_extras(folders: list[Path], categories: Collection[str]) -> list[Path]:
    unwanted = set(_EXTRAS) - {name.lower() for name in categories}
    extras = [folder.name for folder in folders if folder.name.lower() in unwanted]
    if extras and not categories:
        logger.warning(
            f"Left out {' and '.join(extras)}: not part of V*Bench's 191 questions. "
            "-T categories can name them."
        )
    return [folder for folder in folders if folder.name not in extras]


def _data_files(folder: Path) -> list[Path]:
    names = (n for n in names_in(folder, 1) if n.rpartition("/")[0] in ("", "data", "test"))
    return [folder / n for n in data_files(folder, [n for n in names if not n.endswith(".json")])]


def _file_rows(file: Path) -> Iterator[Row]:
    format = formats.format_of(file)
    if is_original(file) or (file.suffix.lower() == ".json" and file.parent.name in CATEGORIES):
        return read_category(file.parent, only=file.stem)
    rows = formats.read_rows(file, Columns(["image"]), keep_going=True)
    return with_shared_images(rows) if format == "table" else rows
