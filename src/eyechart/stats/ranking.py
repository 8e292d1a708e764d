"""The one ranker, for runs, players and whatever else has a score."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from eyechart.stats.paired import ROUNDING

T = TypeVar("T")


def ranks(scores: Sequence[float]) -> list[int]:
    """From 1. Equal scores share a rank."""
    return [1 + sum(other > score + ROUNDING for other in scores) for score in scores]


def tiers(best_first: Sequence[T], is_ahead: Callable[[T, T], bool]) -> list[int]:
    """From 1. A tier is its best, and everyone left who is not shown to be behind that one."""
    found: dict[int, int] = {}
    tier = 0
    while left := [n for n in range(len(best_first)) if n not in found]:
        tier, leader = tier + 1, best_first[left[0]]
        found |= {n: tier for n in left if n == left[0] or not is_ahead(leader, best_first[n])}
    return [found[n] for n in range(len(best_first))]
