"""A target's box, and how a point or another box stands to it."""

import json
import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

Size = tuple[int, int]
Pointing = Literal["point", "box"]
POINTING: tuple[Pointing, ...] = ("point", "box")
"""The rules of questions whose key is a box."""
TARGET_SIZE = "target_size"
"""The label that holds one of `TARGET_SIZES`."""
TARGET_SIZES = {"tiny": 0.015, "small": 0.05, "medium": 0.2, "large": math.inf}
"""Each with its limit on the side of a square of the target's area, as a share of the picture's."""
LEAST_OVERLAP, NEAR_OVERLAP = 0.5, 0.1
NUMBER = r"-?(?:\d{1,9}(?:\.\d*)?|\.\d+)(?:[eE]-?\d{1,2})?"


class Box(NamedTuple):
    """A point is a box with no area."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, numbers: Sequence[float]) -> Self:
        """Of x, y pairs in any order."""
        xs, ys = numbers[::2], numbers[1::2]
        return cls(min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def of(cls, key: str) -> Self:
        return cls(*json.loads(key))

    def __str__(self) -> str:
        return f"[{', '.join(f'{round(edge, 6):.12g}' for edge in self)}]"

    @property
    def size(self) -> tuple[float, float]:
        return self.right - self.left, self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def scaled(self, x: float, y: float) -> "Box":
        return Box(self.left * x, self.top * y, self.right * x, self.bottom * y)

    def distance(self, x: float, y: float) -> float:
        """0 inside it, and on its edges."""
        across, down = max(self.left - x, x - self.right, 0), max(self.top - y, y - self.bottom, 0)
        return round(math.hypot(across, down), 7)  # Scaling must not move a point off an edge.

    def overlap(self, other: "Box") -> float:
        """The intersection over the union."""
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        shared = max(width, 0) * max(height, 0)
        return shared and round(shared / (math.prod(self.size) + math.prod(other.size) - shared), 9)

    def turned(self, orientation: int, stored: Size) -> "Box":
        """Where it is once a picture of that size is turned as its EXIF `orientation` says."""
        xs = [stored[0] - x if orientation in (2, 3, 7, 8) else x for x in self[::2]]
        ys = [stored[1] - y if orientation in (3, 4, 6, 7) else y for y in self[1::2]]
        xs, ys = (ys, xs) if orientation > 4 else (xs, ys)
        return Box.around([xs[0], ys[0], xs[1], ys[1]])

    def size_in(self, picture: Size) -> str:
        share = math.sqrt(math.prod(self.size) / math.prod(picture))
        return next(name for name, most in TARGET_SIZES.items() if share < most)


def numbers_in(cell: object) -> list[float]:
    """Of a cell that holds nothing but numbers, in any brackets. Otherwise none."""
    text = str(cell)
    is_bare = re.fullmatch(r"""[\s,;|()\[\]'"]*""", re.sub(NUMBER, "", text))
    return [float(each) for each in re.findall(NUMBER, text)] if is_bare else []


def judge(rule: str, said: Box, targets: Sequence[Box]) -> Literal["hit", "near", "far"]:
    """A point is near within the target's shorter side of it, and a box from an overlap of 0.1."""
    if rule == "box":
        overlap = max(said.overlap(target) for target in targets)
        return "hit" if overlap >= LEAST_OVERLAP else "near" if overlap >= NEAR_OVERLAP else "far"
    gap = min(target.distance(*said.centre) / min(target.size) for target in targets)
    return "hit" if not gap else "near" if gap <= 1 else "far"
