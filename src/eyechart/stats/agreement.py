"""How far two sets of marks on the same items agree."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from eyechart.stats.weighted import Unit, estimate


class Agreement(NamedTuple):
    compared: int
    both_right: int
    both_wrong: int
    only_first_right: int
    only_second_right: int
    """In these four, whatever is not wholly right is wrong."""
    agreement: float | None = None
    """1 less the mean distance between two marks. On 0/1 marks, the share that are the same."""
    low: float | None = None
    high: float | None = None
    kappa: float | None = None
    """Cohen's, with linear weights. None if all the marks are one and the same: it is then 0/0."""


def agreement(marks: Sequence[tuple[float, float]]) -> Agreement:
    cells = Counter((int(first == 1), int(second == 1)) for first, second in marks)
    counts = len(marks), cells[1, 1], cells[0, 0], cells[1, 0], cells[0, 1]
    if not marks:
        return Agreement(*counts)
    distances = [abs(first - second) for first, second in marks]
    share = estimate([Unit([1 - distance], n) for n, distance in enumerate(distances)])
    firsts, seconds = (Counter(side).items() for side in zip(*marks, strict=True))
    by_chance = sum(abs(a - b) * m * n for a, m in firsts for b, n in seconds)
    kappa = (by_chance - len(marks) * sum(distances)) / by_chance if by_chance else None
    return Agreement(*counts, share.value, share.low, share.high, kappa)
