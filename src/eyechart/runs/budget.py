"""Keeping to `--max-cost` while many calls are under way."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from enum import Enum, auto
from typing import Generic, TypeVar

import anyio

from eyechart.runs.estimates import Range

Kind = TypeVar("Kind", bound=Hashable)


class Permit(Enum):
    GO = auto()
    WAIT = auto()
    STOP = auto()


class Budget(Generic[Kind]):
    """Money is set aside for all the work under way. Only a cost not yet seen passes the limit."""

    def __init__(self, limit: float | None, each: Mapping[Kind, Range]) -> None:
        """`each` is the estimated cost of one piece of work of each kind."""
        self._limit, self._each = limit, each
        self._dearest: dict[Kind, float] = defaultdict(float)
        self.spent = 0.0

    def permit(self, kind: Kind, under_way: Iterable[tuple[Kind, int]]) -> Permit:
        if self._limit is None:
            return Permit.GO
        held = sum(self._reserve(other) * count for other, count in under_way)
        left = self._limit - self.spent + 1e-12
        if held + self._reserve(kind) <= left or not self._reserve(kind):
            return Permit.GO
        if held:
            return Permit.WAIT
        if not self._dearest[kind] and self._each[kind].low < left:  # One call shows the real cost.
            return Permit.GO
        return Permit.STOP

    async def allows(self, kind: Kind, under_way: Mapping[Kind, int]) -> bool:
        """It waits while money is held for `under_way`, which the caller keeps up to date."""
        while (permit := self.permit(kind, under_way.items())) is Permit.WAIT:
            await anyio.sleep(0.02)
        return permit is Permit.GO

    def _reserve(self, kind: Kind) -> float:
        return self._dearest[kind] or self._each[kind].high

    def expected(self, kind: Kind) -> float:
        return self._dearest[kind] or self._each[kind].likely

    def spend(self, kind: Kind, cost: float) -> None:
        self.spent += cost
        self._dearest[kind] = max(self._dearest[kind], cost)


def needs_price(name: str) -> str:
    return f"--max-cost needs a `price` for {name}. If it is free, give both rates as 0."
