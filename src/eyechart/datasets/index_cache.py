"""A large file's index, kept so that its next run starts without reading it."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from eyechart.datasets.pictures import pictures_at
from eyechart.datasets.questions import Question, Questions
from eyechart.files.cache import Cached
from eyechart.files.readers import JsonLine, json_rows
from eyechart.files.rows import Row

Span = tuple[int, int, int]

_KEPT = ("id", "text", "answer", "category", "hint", "details")
SMALLEST_FILE = 50_000_000


def indexed(file: Path, index: Callable[[Iterable[Row]], Questions]) -> Questions:
    """`index(read_jsonl(file))`."""
    if not (cached := Cached.of(file, SMALLEST_FILE)):
        return index(json_rows(file))
    if rows := cached.read():
        return {row["id"]: _question(file, **row) for row in rows}
    spans: list[Span | None] = []
    questions = index(_noting_spans(json_rows(file), spans))
    is_plain = not any(
        q.choices or q.categories or q.other_answers or q.group is not None or q.lacks_images
        for q in questions.values()
    )
    if is_plain and all(spans) and len(spans) == len(questions):
        cached.write([_entry(*pair) for pair in zip(questions.values(), spans, strict=True)])
    return questions


def _noting_spans(rows: Iterable[Row], spans: list[Span | None]) -> Iterator[Row]:
    for row in rows:
        value = row.fields.get("image")
        images = value if isinstance(value, list) else [value]
        # An image in another file could change without this one.
        inline = all(isinstance(image, str) and image.startswith("data:") for image in images)
        spans.append(
            (at.number, at.offset, at.length)
            if inline and isinstance(at := row.reread, JsonLine)
            else None
        )
        yield row


def _entry(question: Question, span: Span | None) -> dict[str, Any]:
    plain = {name: getattr(question, name) for name in _KEPT}
    return plain | {"pictures": question.pictures.identities, "span": span}


def _question(file: Path, pictures: list[str], span: list[int], **plain: Any) -> Question:
    line, offset, length = span
    row = Row(file, f"line {line}", {}, JsonLine(file, line, offset, length))
    return Question(pictures=pictures_at(row, tuple(pictures)), **plain)
