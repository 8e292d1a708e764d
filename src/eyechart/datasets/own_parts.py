"""What a user's row says of its clip or its document: a start, an end, subtitles or pages."""

import re

from eyechart.datasets.own_cells import cell_text
from eyechart.datasets.series import Part
from eyechart.files.rows import BadRow, Row, as_list, is_empty, loose

_UNIT = "(?:time|s|secs?|seconds|at|timestamp)?(?:\\(s(?:ec|econds)?\\))?"
PARTS = {
    "start": f"(?:clip|video|time|t)?(?:start|begin){_UNIT}|开始(?:时间)?",
    "end": f"(?:clip|video|time|t)?(?:end|stop){_UNIT}|结束(?:时间)?",
    "pages": "pages?|page(?:numbers?|no|range)|页码",
    "subtitles": "(?:subtitles?|srt)(?:file|path)?|字幕",
}
_NUMBER = r"\d+(?:[.,]\d*)?"


def parts_of(row: Row, images: list[object]) -> list[object]:
    """Beside plain images those columns are labels, so a fault in one is raised only when used."""
    named = ((p, n) for p in PARTS for n in row.fields if re.fullmatch(PARTS[p], loose(n)))
    cells = {ours: row[name] for ours, name in reversed(list(named)) if not is_empty(row[name])}
    if not cells:
        return images
    given: dict[str, object] = {"subtitles": cells.pop("subtitles", None)}
    faults = {}
    for name, cell in cells.items():
        try:
            given[name] = _pages(cell) if name == "pages" else _seconds(cell_text(cell, name))
        except (BadRow, ValueError):
            form = "like 1, 3-5, from 1" if name == "pages" else "in seconds, or like 1:30"
            faults[name] = f"has the {name} {str(cell)[:40]!r}. Write that {form}"
    return [Part(image, faults=faults, **given) for image in images]  # type: ignore[arg-type]


def _seconds(text: str) -> float:
    if not (found := re.fullmatch(rf"((?:\d+:){{0,2}}{_NUMBER}) ?(?:s|sec|seconds?)?", text)):
        raise ValueError(text)
    numbers = map(float, reversed(found[1].replace(",", ".").split(":")))
    return float(sum(number * 60**place for place, number in enumerate(numbers)))


def _pages(cell: object) -> tuple[int, ...]:
    text = ",".join(cell_text(item, "pages") for item in as_list(cell)).strip("[]")
    pages: list[int] = []
    for item in re.split(r"[\s,;|，、]+", re.sub(r"\s*[-–]\s*", "-", text)) * (
        text.lower() != "all"
    ):
        if not (found := re.fullmatch(r"([1-9]\d{0,4})(?:\.0|-([1-9]\d{0,4}))?", item)):
            raise ValueError(item)
        first, last = int(found[1]), int(found[2] or found[1])
        if first > last:
            raise ValueError(item)
        pages += range(first, last + 1)
    return tuple(dict.fromkeys(pages))
