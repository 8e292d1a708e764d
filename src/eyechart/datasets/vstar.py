"""V*Bench's file on the hub, and its rows as questions."""

from contextlib import suppress

from eyechart.datasets.choices import Choices
from eyechart.datasets.hub import HubFile
from eyechart.datasets.questions import BOXES, Question
from eyechart.datasets.vstar_layouts import CATEGORIES
from eyechart.errors import EyechartError
from eyechart.files.cells import options_in_columns
from eyechart.files.readers import read_json_object
from eyechart.files.rows import BadRow, Row

PUBLISHED = HubFile(
    repo="lmms-lab/vstar-bench",
    name="data/test-00000-of-00001.parquet",
    revision="b44023b4dca749ed8a76b85eb576627d05a1c174",
    moved_to="lmms-lab-encoder/vstar-bench",
    rows=191,
)


def to_question(row: Row) -> Question:
    in_columns = "text" not in row.fields and not {"question", "index"}.isdisjoint(row.fields)
    choices = Choices.parse(_from_columns(row).text() if in_columns else row.text("text"))
    id = row.identifier("index" if in_columns else "question_id")
    category, key = row.label("category"), "answer" if in_columns else "label"
    if type(images := row["image"]) is list and len(images) != 1:
        raise BadRow(f"a question needs one image, and this has {len(images)}")
    return Question(
        id=id,
        text=choices.text(),
        images=images,
        choices=choices,
        answer=choices.letter_of(row.text(key), key),
        category=category.lower() if category.lower() in CATEGORIES else category,
        details={"question_id": str(id)} | ({BOXES: boxes} if (boxes := _boxes(row)) else {}),
    )


def _boxes(row: Row) -> object:
    """A copy that lists its questions in one file keeps each one's boxes beside its image."""
    with suppress(EyechartError, OSError, ValueError):
        if isinstance(image := row["image"], str) and BOXES not in row.fields and len(image) < 999:
            return read_json_object((row.file.parent / image).with_suffix(".json")).get(BOXES)
    return row.get(BOXES)


def _from_columns(row: Row) -> Choices:
    """VLMEvalKit's layout: a column for each letter, the unused ones empty."""
    return Choices.write(row.text("question"), options_in_columns(row))
