"""The psychometric curve: from right answers at each level to where an ability gives out.

    p(right) = chance + (1 - chance) × (1 - lapse) × logistic((ease - midpoint) / spread)

`ease` is the logarithm of a level's amount, signed so that more is easier. The midpoint is halfway
between chance and the ceiling. Its posterior is summed on a grid, which needs no optimiser and no
random numbers, and stays honest when the data are one clean step between two levels.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_MIDPOINTS, _SPREADS, _LAPSES = 241, 10, 14
_QUANTILES = (np.arange(400) + 0.5) / 400
# From a step that no spacing of levels resolves, to a slope that spans all of them.
_STEEPEST, _GENTLEST = 0.05, 1 / 4
# Nine parts Beta(1, 9), which is a tenth on average, and one part flat.
_LAPSE_PRIOR, _FLAT_SHARE = 9, 0.1
_MOST_LAPSES = 0.5


class Trials(NamedTuple):
    """One level's results."""

    ease: float
    chance: float
    asked: int
    hits: float
    """A question that was asked in several epochs gives its share of right answers."""


class Fit(NamedTuple):
    midpoints: tuple[float, ...]
    """Evenly spaced quantiles of the posterior."""
    spread: float
    lapse: float
    """Like the two above, supposing that the model lapses less than half of the time."""
    unreliable: float
    """The probability that it doesn't."""

    def midpoint(self, quantile: float = 0.5) -> float:
        return float(np.interp(quantile, _QUANTILES, self.midpoints))

    def share_right(self, ease: float, chance: float) -> float:
        seen = (1 + math.tanh((ease - self.midpoint()) / self.spread / 2)) / 2
        return chance + (1 - chance) * (1 - self.lapse) * seen


def fit(levels: Sequence[Trials]) -> Fit:
    """From two levels or more."""
    ease, chance, count, hits = np.array(levels).T
    hardest, span = ease.min(), np.ptp(ease)
    edges = hardest + span * np.linspace(-0.5, 1.5, _MIDPOINTS + 1)
    midpoints = (edges[1:] + edges[:-1]) / 2
    spreads = np.geomspace(_STEEPEST, max(span * _GENTLEST, 2 * _STEEPEST), _SPREADS)
    # Cells that widen toward the large lapses, which the prior makes rare but doesn't rule out.
    lapse_edges = np.linspace(0, 1, _LAPSES + 1) ** 2
    lapses = (lapse_edges[1:] + lapse_edges[:-1]) / 2

    seen = (1 + np.tanh((ease - midpoints[:, None, None]) / spreads[:, None] / 2)) / 2
    right = chance + (1 - chance) * (1 - lapses[:, None]) * seen[:, :, None, :]
    likelihood = np.log(right) @ hits + np.log1p(-right) @ (count - hits)
    # Flat over the levels, and fading to nothing half their span beyond either end.
    outside = np.maximum(abs(midpoints - hardest - span / 2) / span - 0.5, 0)
    prior = np.cos(np.pi * outside)[:, None, None] ** 2
    above = (1 - _FLAT_SHARE) * (1 - lapse_edges) ** _LAPSE_PRIOR + _FLAT_SHARE * (1 - lapse_edges)
    log_posterior = likelihood + np.log(prior * -np.diff(above))
    whole = np.exp(log_posterior - log_posterior.max())
    reliable = lapses < _MOST_LAPSES
    posterior = np.exp(log_posterior[..., reliable] - log_posterior[..., reliable].max())
    posterior /= posterior.sum()

    below = np.concatenate([[0], np.cumsum(posterior.sum(axis=(1, 2)))])
    return Fit(
        midpoints=tuple(np.interp(_QUANTILES, below, edges).tolist()),
        spread=math.exp(posterior.sum(axis=(0, 2)) @ np.log(spreads)),
        lapse=float(posterior.sum(axis=(0, 1)) @ lapses[reliable]),
        unreliable=float(whole[..., ~reliable].sum() / whole.sum()),
    )


def is_reversed(levels: Sequence[Trials]) -> bool:
    """Whether the easiest levels, which come first, went far worse than the rest."""
    count, hits = (np.cumsum(each) for each in np.array([(t.asked, t.hits) for t in levels]).T)
    easy, hard, share = count[:-1], count[-1] - count[:-1], hits[-1] / count[-1]
    gain = (hits[-1] - hits[:-1]) / hard - hits[:-1] / easy
    error = np.sqrt(share * (1 - share) * (1 / easy + 1 / hard))
    return bool(np.any((gain > 3.5 * error) & (gain > 0.25)))


def guessing_p(levels: Sequence[Trials]) -> float:
    """The exact probability that guessing does as well, on any number of the easiest levels.

    One test of the total would drown two good levels in five impossible ones.
    """
    ordered = sorted(levels, key=lambda level: -level.ease)
    draws = [_binomial(level.asked, level.chance) for level in ordered]
    totals, tails = np.ones(1), []
    for draw in draws:
        totals = np.convolve(totals, draw)
        tails.append(np.cumsum(totals[::-1])[::-1])
    hits = np.floor(np.cumsum([level.hits for level in ordered]) + 1e-9).astype(int)
    best = min(tail[hit] for tail, hit in zip(tails, hits, strict=True))
    not_yet, p = np.ones(1), 0.0
    for draw, tail in zip(draws, tails, strict=True):
        not_yet = np.convolve(not_yet, draw)
        as_good = tail <= best * (1 + 1e-9)
        p += float(not_yet[as_good].sum())
        not_yet[as_good] = 0
    return min(p, 1.0)


def _binomial(count: int, chance: float) -> NDArray[np.float64]:
    # Not SciPy's, whose import would stall a run's first score for a second.
    hits = np.arange(count + 1)
    ways = np.concatenate([[0], np.cumsum(np.log(hits[:0:-1] / hits[1:]))])
    logs = ways + hits * math.log(chance) + (count - hits) * math.log1p(-chance)
    return np.exp(np.asarray(logs, np.float64))
