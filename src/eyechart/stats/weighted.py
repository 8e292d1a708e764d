"""Scores that weigh parts of a benchmark, on questions that may come in related clusters."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from math import fsum, sqrt
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from eyechart.stats.intervals import Estimate

_NO_VARIANCE = 1e-18
_UNSEEN = 2
"""How many clusters of no marks, and of full marks, a sample is taken to have missed."""


class Unit(NamedTuple):
    """What has one mark: a question, or a group whose answers must all be right."""

    results: Sequence[float]
    """One for each epoch."""
    cluster: Hashable
    """Units of one cluster are not independent."""
    part: str = ""
    weight: float = 1
    """Of its part."""

    @property
    def value(self) -> float:
        return fmean(self.results)


def is_plain(units: Sequence[Unit]) -> bool:
    """Whether all are independent, and count alike."""
    return len({u.part for u in units}) <= 1 and len({u.cluster for u in units}) == len(units)


def weights(units: Sequence[Unit]) -> list[float]:
    """Each unit's share of the score. Parts that have no unit are left out."""
    sizes = Counter(unit.part for unit in units)
    total = fsum({unit.part: unit.weight for unit in units}.values())
    return [unit.weight / total / sizes[unit.part] for unit in units]


def mean(units: Sequence[Unit]) -> float:
    means, shares = _part_means(units), {unit.part: unit.weight for unit in units}
    return fsum(means[part] * share for part, share in shares.items()) / fsum(shares.values())


def cluster_totals(units: Sequence[Unit], values: Sequence[float]) -> list[float]:
    """Each cluster's contribution to the weighted mean of `values`, one for each unit."""
    totals: dict[Hashable, float] = defaultdict(float)
    for unit, weight, value in zip(units, weights(units), values, strict=True):
        totals[unit.cluster] += weight * value
    return list(totals.values())


def standard_error(units: Sequence[Unit]) -> float:
    """From the spread of whole clusters around their parts' means, as in a stratified survey."""
    means = _part_means(units)
    totals = cluster_totals(units, [unit.value - means[unit.part] for unit in units])
    return sqrt(fsum(total**2 for total in totals) * len(totals) / _freedom(units))


def has_partial_marks(units: Iterable[Unit]) -> bool:
    return any(0 < result < 1 for unit in units for result in unit.results)


def estimate(units: Sequence[Unit]) -> "Estimate":
    """Wilson's interval, at the number of independent 0 or 1 marks that would be as precise.

    That number is Korn and Graubard's (1998). On such marks it is never more than the weights
    alone allow.
    """
    from eyechart.stats.intervals import accuracy, wilson  # It loads NumPy.

    is_partial = has_partial_marks(units)
    if is_plain(units) and not is_partial:
        return accuracy([unit.results for unit in units])
    from scipy.special import ndtri, stdtrit

    value, variance = mean(units), standard_error(units) ** 2
    clusters = _kish(cluster_totals(units, [1] * len(units)))
    few = float(ndtri(0.975) / stdtrit(_freedom(units), 0.975)) ** 2
    if is_partial:  # Skewed marks look tight until a rare bad one comes, so allow for that.
        variance += _UNSEEN * (value**2 + (1 - value) ** 2) / clusters**2
        size = few * max(value * (1 - value) / variance, clusters)
    elif variance < _NO_VARIANCE:  # Nothing shows how alike a cluster's answers are.
        size = clusters
    else:
        size = min(few * value * (1 - value) / variance, _kish(weights(units)))
    return replace(wilson(value * size, size), value=value, count=len(units))


def _part_means(units: Sequence[Unit]) -> dict[str, float]:
    values = defaultdict(list)
    for unit in units:
        values[unit.part].append(unit.value)
    return {part: fmean(each) for part, each in values.items()}


def _freedom(units: Sequence[Unit]) -> int:
    return max(len({u.cluster for u in units}) - len({u.part for u in units}), 1)


def _kish(shares: Sequence[float]) -> float:
    return 1 / fsum(share**2 for share in shares)
