"""Statistics of paired differences, each from -1 to 1 and one for a question or a word."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, gcd, hypot, sqrt
from typing import Literal

import numpy as np
from scipy.special import bdtr, ndtr, ndtri, stdtrit  # scipy.stats takes a second to import.

ALPHA = 0.05
POWER = 0.8
FEWEST = 6
"""With fewer pairs, no exact test reaches 5%."""
ROUNDING = 1e-12
_STEPS = 240

Weights = Sequence[float] | None
"""Each difference's share of the mean. None if all count alike."""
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


@dataclass(frozen=True)
class Differences:
    """A's mean mark less B's, on each independent question or cluster of questions."""

    values: Sequence[float]
    weights: Weights = None
    has_partial_marks: bool = False
    leads: Sequence[int] | None = None
    """The same as counts of right answers, where all weigh alike."""
    other_error: float = 0
    """The standard error of anything that was taken from all of them."""

    @cached_property
    def interval(self) -> tuple[float, float]:
        return bonett_price(self.values, self.weights, other_error=self.other_error)

    @cached_property
    def p(self) -> float:
        """Flipping signs would tell marks of one mean apart by their shapes, so partial marks get
        the test that goes with the interval."""
        return self.normal_p if self.has_partial_marks else sign_flip_p(self._steps)

    @property
    def normal_p(self) -> float:
        return 2 * float(ndtr(-abs(_padded(self.values, self.weights)[0]) / self.error))

    @property
    def error(self) -> float:
        return hypot(padded_error(self.values, self.weights), self.other_error)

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


def bonett_price(
    differences: Sequence[float],
    weights: Weights = None,
    alpha: float = ALPHA,
    other_error: float = 0,
) -> tuple[float, float]:
    """The 95% interval of the mean, after adding one win for each side (Bonett and Price, 2012).

    `other_error` is the standard error of anything that was taken from all the differences.
    """
    centre, error = _padded(differences, weights)
    return _around(centre, ndtri(1 - alpha / 2) * hypot(error, other_error))


def student(mean: float, error: float, count: int) -> tuple[float, float]:
    return _around(mean, stdtrit(count - 1, 1 - ALPHA / 2) * error)


def padded_error(differences: Sequence[float], weights: Weights = None) -> float:
    """A standard error of the mean that is not zero when all the differences are alike."""
    return _padded(differences, weights)[1]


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


def _padded(differences: Sequence[float], weights: Weights = None) -> tuple[float, float]:
    padded = np.array([*differences, 1, -1])
    if weights is None:
        return float(padded.mean()), sqrt(padded.var() / len(padded))
    typical = sum(weight**2 for weight in weights)
    shares = np.array([*weights, typical, typical]) / (1 + 2 * typical)
    centre = float(shares @ padded)
    return centre, sqrt(((shares * (padded - centre)) ** 2).sum())


def _around(centre: float, margin: float) -> tuple[float, float]:
    return max(-1.0, float(centre - margin)), min(1.0, float(centre + margin))
