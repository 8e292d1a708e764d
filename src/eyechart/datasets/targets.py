"""A pointing question's targets: checked, and moved with their picture as it is turned upright."""

import re
from contextlib import suppress
from dataclasses import replace

from eyechart.datasets.questions import Question, boxes_in
from eyechart.files.rows import BadRow, Row, loose
from eyechart.rules.boxes import TARGET_SIZE, Box, Size, numbers_in

_SIZES = ("imgsize", "imagesize", "imagewidth imageheight", "imgwidth imgheight", "width height")
_OVERHANG = 0.02
"""How far a box may pass the edge, as a share of the picture."""
_ASKS_WHERE = re.compile(r"(?i)\b(?:click|tap|point|locate|box|bbox|coordinates?|where|find)\b")


def with_targets(question: Question, is_users_own: bool) -> Question:
    """They are in the pixels of the image as its file stores it, before any EXIF rotation.

    The exception is a `target_frame` that is plainly the upright picture's, or a box that is.
    """
    boxes, info = boxes_in([question.answer, *question.other_answers]), question.pictures.first
    if len(question.pictures.identities) > 1 and is_users_own:
        raise BadRow("a question with a target must have one image")
    frame = question.target_frame
    if info and info.orientation > 1:
        stored = info.size[::-1] if info.orientation > 4 else info.size
        fits = _are_inside(boxes, stored) or not _are_inside(boxes, info.size)
        if frame != info.size if frame else fits:
            boxes = [box.turned(info.orientation, frame or stored) for box in boxes]
            frame = frame and (frame[::-1] if info.orientation > 4 else frame)
    if not (frame := frame or (info and info.size)):  # Saved replies are being marked.
        return question
    if is_users_own and (not _are_inside(boxes, frame) or max(map(max, boxes)) <= 1):
        where = f"[left, top, right, bottom] in pixels of its {frame[0]}×{frame[1]} image"
        raise BadRow(f"the target {question.answer} is not {where}")
    answer, *others = map(str, boxes)
    details = {**question.details, TARGET_SIZE: boxes[0].size_in(frame)}
    targets = replace(question, answer=answer, other_answers=tuple(others))
    return replace(targets, target_frame=frame, details=details)


def _are_inside(boxes: list[Box], size: Size) -> bool:
    shares = (edge for box in boxes for edge in box.scaled(1 / size[0], 1 / size[1]))
    return all(-_OVERHANG <= share <= 1 + _OVERHANG for share in shares)


def from_corner(cell: object) -> str:
    """The key of a box that is given as x, y, width and height."""
    if len(numbers := numbers_in(cell)) != 4:
        raise BadRow(f"the box {str(cell)[:60]!r} is not four numbers")
    x, y, width, height = numbers
    return str(Box(x, y, x + width, y + height))


def frame_in(row: Row, may_be_bare: bool = True) -> Size | None:
    """The picture's size, if the row gives it. A bare "width" could be the target's."""
    cells = {loose(name): cell for name, cell in row.fields.items()}
    for names in map(str.split, _SIZES if may_be_bare else _SIZES[:-1]):
        with suppress(KeyError, ValueError):
            width, height = numbers_in(str([cells[name] for name in names]).replace("x", ","))
            if min(width, height) >= 1:
                return round(width), round(height)
    return None


def refuse_box(row: Row, question: str) -> None:
    """As text, a key like this would be marked by its digits."""
    cell = row.get("answer")
    is_marked = isinstance(cell, list) or str(cell).lstrip().startswith(("[", "("))
    is_likely = is_marked or _ASKS_WHERE.search(f"{question} {row.heading('answer')}")
    if is_likely and len(numbers_in(cell)) == 4 and "|" not in str(cell):
        raise BadRow(
            "the answer looks like a box. Add -T answer_is=point to ask for a point inside it, "
            "or answer_is=box to ask for the box. If it is only text, add answer_is=text"
        )
