"""Where a question's targets are, if its data says."""

import re
from contextlib import suppress

from eyechart.datasets.questions import BOXES, Question
from eyechart.files.columns import loose
from eyechart.media.parts import Region


class BadBoxes(ValueError):
    pass


def boxes_of(question: Question, size: tuple[int, int]) -> list[Region]:
    """In pixels of its first picture, which has `size`. The data may give fractions of that."""
    if not (given := given_boxes(question)):
        return []
    numbers = [float(n) for n in re.findall(r"-?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?", str(given))]
    if not numbers or len(numbers) % 4:
        raise BadBoxes("it is not x, y, width and height")
    if max(numbers) <= 1:
        numbers = [number * size[n % 2] for n, number in enumerate(numbers)]
    boxes = list(zip(*(numbers[n::4] for n in range(4)), strict=True))
    for x, y, width, height in boxes:
        if not (width > 0 < height and -width < x < size[0] and -height < y < size[1]):
            raise BadBoxes(f"it is not inside the {size[0]}×{size[1]} picture")
    return boxes


def given_boxes(question: Question) -> object:
    return next((value for name, value in question.details.items() if loose(name) == BOXES), None)


def usable_boxes(question: Question, size: tuple[int, int]) -> list[Region]:
    with suppress(BadBoxes):  # The user was told before the first call.
        return boxes_of(question, size)
    return []
