"""What calls will cost, by the method of docs/suites.md, and keeping them to `--max-cost`."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from statistics import fmean, pstdev
from typing import Generic, TypeVar

import anyio
from inspect_ai.model import ModelUsage

from eyechart.store.prices import Price, prompt_tokens

K = TypeVar("K", bound=Hashable)
LONGEST_REPLY = 8000
"""The mean length of a reply, in tokens, beyond which an estimate needs `max_tokens`."""
MOST_OUTPUT = 128_000
"""The tokens that one reply is taken to reach, if it has no `max_tokens`."""
# gpt-4o-mini's bill for an image: so much, and so much more for each of up to eight tiles.
_DEAR_BASE, _DEAR_TILE, _TILE, _MOST_TILES = 2833, 5667, 512, 8
MOST_IMAGE = _DEAR_BASE + _DEAR_TILE * _MOST_TILES
"""The most tokens that we know one image to be billed as."""
_ENOUGH_CALLS = 8
_PATCH = 28


@dataclass(frozen=True)
class Range:
    """Of calls, tokens or money."""

    low: float = 0
    likely: float = 0
    high: float = 0

    @classmethod
    def exactly(cls, value: float) -> "Range":
        return cls(value, value, value)

    def __add__(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.likely + other.likely, self.high + other.high)

    def __mul__(self, other: "Range | float") -> "Range":
        by = other if isinstance(other, Range) else Range.exactly(other)
        return Range(self.low * by.low, self.likely * by.likely, self.high * by.high)


def total(ranges: Sequence[Range | None]) -> Range | None:
    """None if any is unknown."""
    return None if None in ranges else sum(filter(None, ranges), Range())


def text_tokens(text: str) -> Range:
    size = len(text.encode())  # Bytes track tokens across scripts better than characters do.
    return Range(size / 6, size / 4 + 10, size / 2 + 60)


def image_tokens(size: tuple[int, int]) -> Range:
    """Servers bill a fixed number of tokens, or some for each patch or tile up to a limit."""
    patches = math.prod(math.ceil(side / _PATCH) for side in size)
    tiles = min(math.prod(math.ceil(side / _TILE) for side in size), _MOST_TILES)
    return Range(min(patches / 2, 64), min(patches, 1500), _DEAR_BASE + _DEAR_TILE * tiles)


def dearest_call(price: Price | None, prompt: float, max_tokens: float | None) -> float:
    """The most that a request of `prompt` tokens could cost. 0 if there is no price."""
    reply = max_tokens or MOST_OUTPUT
    return (prompt * price.input + reply * price.output) * 1e-6 if price else 0


def reply_tokens(usual: int, limit: int | None) -> Range:
    most = limit or max(LONGEST_REPLY, 8 * usual)
    return Range(1, min(usual, most), most)


@dataclass(frozen=True)
class Work:
    """Alike calls. Where a question takes several, they count here as one."""

    count: Range
    input: Range
    output: Range
    """Both are tokens for each, going by sizes alone."""
    own: Sequence[ModelUsage] = ()
    """What such calls to this very model have used."""
    others: Sequence[ModelUsage] = ()
    """And calls to other models."""
    same_family: bool = False
    """`others` have this model's name and settings, as its other checkpoints do."""

    def cost(self, price: Price | None) -> Range | None:
        """None if it has no price, and its logs have no cost."""
        if not self.count.high:
            return Range()
        costs = [price.of(usage) if price else usage.total_cost for usage in self.own]
        known = [cost for cost in costs if cost is not None]
        if len(known) >= (_ENOUGH_CALLS if price else 1):
            return self.count * _mean_of_more(known, self.count.high)
        if price is None:
            return None
        input, output = self.input, self.output
        if seen := self.own or self.others:
            prompts, replies = list(map(prompt_tokens, seen)), fmean(u.output_tokens for u in seen)
            input, output = _holding(input, fmean(prompts)), _holding(output, replies)
            if (self.own or self.same_family) and len(seen) >= _ENOUGH_CALLS:
                input = _mean_of_more(prompts, self.count.high)
                output = Range(replies / 4, replies, min(4 * replies, output.high))
        return self.count * (input * price.input + output * price.output) * 1e-6

    @property
    def basis(self) -> str:
        """What its estimate rests on."""
        return "its own calls" if self.own else "other models' calls" if self.others else "sizes"


def _holding(guess: Range, seen: float) -> Range:
    return Range(min(guess.low, seen / 2), seen, max(guess.high, seen))


def _mean_of_more(seen: Sequence[float], count: float) -> Range:
    """Four standard errors and a tenth either way, since lengths have a long tail."""
    mean = fmean(seen)
    margin = 4 * pstdev(seen) * math.sqrt(1 / len(seen) + 1 / count) + mean / 10
    return Range(max(mean - margin, min(seen) / 2), mean, mean + margin)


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
            least = self._dearest[kind] or self._each[kind].low
            return Permit.GO if least < left else Permit.STOP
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
