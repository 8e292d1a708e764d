"""Paired differences, each from -1 to 1: their intervals and tests, and ranks and tiers by them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, gcd, hypot, sqrt
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from scipy.special import bdtr, ndtr, ndtri, stdtrit  # scipy.stats takes a second to import.

ALPHA = 0.05
POWER = 0.8
FEWEST = 6
"""With fewer pairs, no exact test reaches 5%."""
ROUNDING = 1e-12
_STEPS = 240
# The share of its wealth that each bettor stakes on every question. As many bet the other way.
_STAKES = np.array([0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65])

T = TypeVar("T")
Ahead = Literal["a", "b", "neither", "borderline"]


def who_is_ahead(low: float, high: float, p: float, is_one_of_many: bool = False) -> Ahead:
    """The one paired verdict. It is borderline if only the interval or only the test shows a gap.

    Among many gaps, `p` is corrected for their number and the interval is not, so alone that
    shows nothing.
    """
    is_apart = low > ROUNDING or high < -ROUNDING
    if p < ALPHA and is_apart:
        return "a" if low > 0 else "b"
    return "borderline" if p < ALPHA or (is_apart and not is_one_of_many) else "neither"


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


@dataclass(frozen=True)
class Differences:
    """A's mean mark less B's, on each independent question or cluster of questions."""

    values: Sequence[float]
    weights: Sequence[float] | None = None
    """Each one's share of the mean. None if all count alike."""
    has_partial_marks: bool = False
    leads: Sequence[int] | None = None
    """The same as counts of right answers, where all weigh alike."""
    other_error: float = 0
    """The standard error of anything that was taken from all of them."""

    @cached_property
    def interval(self) -> tuple[float, float]:
        return _around(self._padded[0], ndtri(1 - ALPHA / 2) * self.error)

    @cached_property
    def p(self) -> float:
        """Flipping signs would tell marks of one mean apart by their shapes, so partial marks get
        the test that goes with the interval."""
        return self.normal_p if self.has_partial_marks else sign_flip_p(self._steps)

    @property
    def normal_p(self) -> float:
        return 2 * float(ndtr(-abs(self._padded[0]) / self.error))

    @property
    def error(self) -> float:
        return hypot(self._padded[1], self.other_error)

    @property
    def is_a_ahead(self) -> bool:
        """As `who_is_ahead`. The interval or Hoeffding's bound settles most cases without `p`."""
        if self.interval[0] <= ROUNDING:
            return False
        spread = sum(step**2 for step in self._steps)
        bound = 1 if self.has_partial_marks else 2 * exp(-(sum(self._steps) ** 2) / (2 * spread))
        return who_is_ahead(*self.interval, bound if bound < ALPHA else self.p) == "a"

    @cached_property
    def _steps(self) -> Sequence[int]:
        shares = self.weights or [1] * len(self.values)
        return self.leads or whole_steps([v * w for v, w in zip(self.values, shares, strict=True)])

    @cached_property
    def _padded(self) -> tuple[float, float]:
        """The mean and its error, after adding one win for each side (Bonett and Price, 2012)."""
        padded = np.array([*self.values, 1, -1])
        if self.weights is None:
            return float(padded.mean()), sqrt(padded.var() / len(padded))
        typical = sum(weight**2 for weight in self.weights)
        shares = np.array([*self.weights, typical, typical]) / (1 + 2 * typical)
        centre = float(shares @ padded)
        return centre, sqrt(((shares * (padded - centre)) ** 2).sum())


def student(mean: float, error: float, count: int) -> tuple[float, float]:
    return _around(mean, stdtrit(count - 1, 1 - ALPHA / 2) * error)


def sign_flip_p(differences: Sequence[int]) -> float:
    """The two-sided p of the sum, over every way to flip the signs. On ±1 it is McNemar's."""
    sizes = sorted(abs(difference) for difference in differences if difference)
    if not sizes:
        return 1.0
    if sizes[0] == sizes[-1]:
        wins = sum(difference > 0 for difference in differences)
        return min(1.0, 2 * float(bdtr(min(wins, len(sizes) - wins), len(sizes), 0.5)))
    step = gcd(*sizes)
    # The distribution of one side's sum, as far as the smaller side's.
    tail = np.zeros((sum(sizes) - abs(sum(differences))) // 2 // step + 1)
    tail[0] = 1
    for size in sizes:
        tail[size // step :] += tail[: -(size // step)].copy()
        tail /= 2
    return min(1.0, 2 * float(tail.sum()))


def whole_steps(totals: Sequence[float]) -> list[int]:
    """For `sign_flip_p`. Rounding treats both sides alike, so the test stays exact."""
    largest = max(map(abs, totals), default=0)
    return [round(total / largest * _STEPS) if largest > 1e-12 else 0 for total in totals]


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, n in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[n] = floor = min(1.0, max(floor, (len(p_values) - rank) * p_values[n]))
    return adjusted


def mcnemar_detectable(count: int, discordant: int, alpha: float = ALPHA) -> float | None:
    """The least true gap that the exact test finds 80% of the time; None if there is none.

    The runs are taken to disagree as often as these did, or as often as the gap needs.
    """
    from scipy.optimize import brentq
    from scipy.stats import binom

    if count < FEWEST:
        return None
    pairs = np.arange(count + 1)
    most_losses = binom.ppf(alpha / 2, pairs, 0.5) - 1

    def spare_power(gap: float) -> float:
        rate = max(discordant / count, gap)
        found = binom.cdf(most_losses, pairs, (rate - gap) / (2 * rate))
        return float(binom.pmf(pairs, count, rate) @ found) - POWER

    return float(brentq(spare_power, 1e-9, 1, xtol=1e-6)) if spare_power(1) > 0 else None


def detectable(error: float, count: int, alpha: float = ALPHA) -> float | None:
    """The same for a mean with this standard error, by Student's approximation."""
    if count < FEWEST:
        return None
    gap = float(stdtrit(count - 1, 1 - alpha / 2) + stdtrit(count - 1, POWER)) * error
    return gap if gap <= 1 else None


class Evidence(NamedTuple):
    p: float = 1
    """Two-sided. More questions can only lower it."""
    lead: int = 0
    """1 if the first model led when the evidence was strongest, and -1 if the second did."""


def evidence(leads: Sequence[float]) -> Evidence:
    """A test that stays valid however often it is looked at. `leads` are in a random order.

    Between equal models every bet on who leads is fair, so by Ville's inequality the wealth of any
    mixture of bets ever reaches 1/p with a probability of at most p.
    """
    if not len(moves := np.asarray(leads, dtype=float)):
        return Evidence()
    stakes = np.concatenate([_STAKES, -_STAKES])
    each = np.cumsum(np.log1p(np.outer(moves, stakes)), axis=0)
    wealth = np.logaddexp.reduce(each, axis=1) - np.log(len(stakes))
    if wealth[best := int(wealth.argmax())] <= 0:
        return Evidence()
    return Evidence(float(np.exp(-wealth[best])), int(np.sign(stakes[each[best].argmax()])))


def _around(centre: float, margin: float) -> tuple[float, float]:
    return max(-1.0, float(centre - margin)), min(1.0, float(centre + margin))
