"""Keeping to `--max-cost` while many calls are under way."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from enum import Enum, auto
from typing import Generic, TypeVar

import anyio

from eyechart.calls.estimates import Range

K = TypeVar("K", bound=Hashable)


class Permit(Enum):
    GO = auto()
    WAIT = auto()
    STOP = auto()


class Budget(Generic[K]):
    """At most one piece of work passes the limit.

    The worst case is set aside for all that is under way, so fewer run at once as the limit nears.
    """

    def __init__(self, limit: float | None, each: Mapping[K, Range]) -> None:
        """`each` is the cost of one piece of work of each kind, and its top is the worst case."""
        self._limit, self._each = limit, each
        self._dearest: dict[K, float] = defaultdict(float)
        self.spent = 0.0

    def permit(self, kind: K, under_way: Iterable[tuple[K, int]]) -> Permit:
        if self._limit is None or not self._worst(kind):
            return Permit.GO
        paid = [(other, count) for other, count in under_way if count and self._worst(other)]
        left = self._limit - self.spent + 1e-12
        if not paid:
            return (
                Permit.GO if (self._dearest[kind] or self._each[kind].low) < left else Permit.STOP
            )
        if self._is_untried(kind) and any(self._is_untried(other) for other, _ in paid):
            return Permit.WAIT
        held = sum(self._worst(other) * count for other, count in paid)
        return Permit.GO if held + self._worst(kind) <= left else Permit.WAIT

    async def allows(self, kind: K, under_way: Mapping[K, int]) -> bool:
        """It waits while money is held for `under_way`, which the caller keeps up to date."""
        while (permit := self.permit(kind, under_way.items())) is Permit.WAIT:
            await anyio.sleep(0.02)
        return permit is Permit.GO

    def _is_untried(self, kind: K) -> bool:
        """Until one has been paid for, even its worst case is a guess."""
        return not self._dearest[kind] and self._each[kind].low > 0

    def _worst(self, kind: K) -> float:
        """The sum holds even for a server that bills an image beyond any that we know."""
        return self._each[kind].high + self._dearest[kind]

    def expected(self, kind: K) -> float:
        return self._dearest[kind] or self._each[kind].likely

    def spend(self, kind: K, cost: float) -> None:
        self.spent += cost
        self._dearest[kind] = max(self._dearest[kind], cost)


def needs_price(name: str) -> str:
    return f"--max-cost needs a `price` for {name}. If it is free, give both rates as 0."
