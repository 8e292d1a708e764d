"""V*Bench's rows, from any of its four layouts, and its targets' boxes."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from eyechart.datasets.choices import Choices
from eyechart.datasets.data_files import data_files, file_rows, names_in
from eyechart.datasets.questions import BOXES
from eyechart.errors import EyechartError, logger
from eyechart.files.readers import read_json_object
from eyechart.files.rows import BadRow, Columns, Fields, Row, as_filled_text
from eyechart.files.text import entries
from eyechart.hashes import sha256_of

CATEGORIES = ("direct_attributes", "relative_position")
LISTING = "test_questions.jsonl"
_EXTRAS = {"ocr", "gpt4v-hard"}
_IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff"}


def vstar_rows(path: Path, categories: Collection[str] = ()) -> Iterator[Row]:
    """The rows at `path`. The original layout's extra folders count only if in `categories`."""
    if not path.is_dir():
        return _file_rows(path)
    inside = entries(path)
    # A copy of craigwu/vstar_bench has the original folders too, but this is its published order.
    if listed := [file for file in inside if file.name.lower() == LISTING]:
        return _file_rows(listed[0])
    # A folder that has lost its images is still one of the benchmark's, and must say so.
    folders = [f for f in inside if f.name.lower() in CATEGORIES or _is_category(f)]
    if folders and (any(map(_is_category, folders)) or not _data_files(path)):
        return chain.from_iterable(map(_category_rows, _without_extras(folders, categories)))
    if _is_category(path):
        return _category_rows(path)
    if files := _data_files(path):
        return chain.from_iterable(map(_file_rows, files))
    raise EyechartError(
        f"{path}: found no V*Bench data here. Expected a Parquet file, {LISTING}, "
        f"a TSV file, or the folders {' and '.join(CATEGORIES)}."
    )


def _without_extras(folders: list[Path], categories: Collection[str]) -> list[Path]:
    unwanted = _EXTRAS - {name.lower() for name in categories}
    extras = [folder.name for folder in folders if folder.name.lower() in unwanted]
    if extras and not categories:
        cause = "not part of V*Bench's 191 questions. -T categories can name them"
        logger.warning(f"Left out {' and '.join(extras)}: {cause}.")
    return [folder for folder in folders if folder.name not in extras]


def _data_files(folder: Path) -> list[Path]:
    names = (n for n in names_in(folder, 1) if n.rpartition("/")[0] in ("", "data", "test"))
    return [folder / n for n in data_files(folder, (n for n in names if not n.endswith(".json")))]


def _file_rows(file: Path) -> Iterator[Row]:
    folder, name = file.parent, file.stem
    if file.suffix.lower() == ".json" and (folder.name in CATEGORIES or _pairs(folder)[name][1]):
        return _category_rows(folder, only=name)
    return file_rows(file, Columns(["image"]))


def _is_category(folder: Path) -> bool:
    """Whether `folder` is in the original layout, with `<name>.jpg` beside `<name>.json`."""
    return folder.is_dir() and any(all(pair) for pair in _pairs(folder).values())


def _category_rows(folder: Path, only: str | None = None) -> Iterator[Row]:
    """A row in the hub's layout for each question in `folder`, or for the one named `only`."""
    for name, (notes, images) in _pairs(folder).items():
        if only not in (None, name):
            continue
        if not notes:
            raise EyechartError(f"{images[0]}: there is no {name}.json beside it.")
        if len(images) != 1 or len(notes) != 1:
            found = ", ".join(file.name for file in (*images, *notes[1:])) or "none"
            raise EyechartError(f"{notes[0]}: expected one image named {name}, and found {found}.")
        row = read_json_object(notes[0])
        category = os.path.basename(os.path.abspath(folder))
        with row.naming_errors():
            fields = _shuffled(row, name) | {"image": f"./{images[0].name}", BOXES: row.get(BOXES)}
        fields |= {"category": category, "question_id": f"{category}/{name}"}
        yield replace(row, fields=fields, reread=fields.copy)


def _pairs(folder: Path) -> dict[str, tuple[list[Path], list[Path]]]:
    """JSON files and images, by name."""
    pairs: dict[str, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
    for file in entries(folder):
        if file.suffix.lower() in {".json", *_IMAGE_SUFFIXES}:
            pairs[file.stem][file.suffix.lower() != ".json"].append(file)
    return pairs


def _shuffled(row: Row, name: str) -> Fields:
    """The first option is always the right one, so the order must be ours."""
    stem, listed = row.text("question"), row["options"]
    if type(listed) is not list:
        raise BadRow('the field "options" must be a list, with the right one first')
    options = [as_filled_text(item, "options").strip() for item in listed]
    seed = [" ".join(unicodedata.normalize("NFKC", text).split()) for text in (name, stem)]
    # A hash, since `random.shuffle` may change. The name counts, since questions repeat.
    order = sorted(range(len(options)), key=lambda place: sha256_of([*seed, place]))
    choices = Choices.write(stem, [options[place] for place in order])
    return {"text": choices.text(), "label": choices.letters[order.index(0)]}


def target_boxes(row: Row) -> object:
    """A copy that lists its questions in one file keeps each one's boxes beside its image."""
    with suppress(EyechartError, OSError, ValueError):
        if isinstance(image := row["image"], str) and BOXES not in row.fields and len(image) < 999:
            return read_json_object((row.file.parent / image).with_suffix(".json")).get(BOXES)
    return row.get(BOXES)
