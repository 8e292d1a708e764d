"""V*Bench's original layout: `<category>/<name>.jpg` beside `<name>.json`."""

import hashlib
import json
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from eyechart.datasets.choices import Choices
from eyechart.datasets.questions import BOXES
from eyechart.errors import EyechartError
from eyechart.files.paths import entries
from eyechart.files.readers import read_json_object
from eyechart.files.rows import BadRow, Fields, Row

_IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff"}


def is_category(folder: Path) -> bool:
    """Whether `folder` has an image with its JSON file."""
    return folder.is_dir() and any(all(pair) for pair in _pairs(folder).values())


def is_original(file: Path) -> bool:
    return file.suffix.lower() == ".json" and bool(_pairs(file.parent).get(file.stem, [[], []])[1])


def read_category(folder: Path, only: str | None = None) -> Iterator[Row]:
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
            fields = _shuffled(row, name) | {
                "image": f"./{images[0].name}",
                "category": category,
                BOXES: row.get(BOXES),
                "question_id": f"{category}/{name}",
            }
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
    options = [replace(row, fields={"options": item}).text("options").strip() for item in listed]

    seed = [" ".join(unicodedata.normalize("NFKC", text).split()) for text in (name, stem)]

    def rank(place: int) -> bytes:
        # A hash, since `random.shuffle` may change. The name counts, since questions repeat.
        return hashlib.sha256(json.dumps([*seed, place]).encode()).digest()

    order = sorted(range(len(options)), key=rank)
    choices = Choices.write(stem, [options[place] for place in order])
    return {"text": choices.text(), "label": choices.letters[order.index(0)]}
