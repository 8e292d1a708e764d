"""A score with its 95% interval: Wilson's, or from seeded resamples of questions or words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import sqrt
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
SEED = 0
"""Of a `RandomState`, whose stream NumPy promises never to change."""
_NO_WIDTH = 1e-9
_Z = 1.959963984540054

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    count: int
    """Of questions, however many times each was asked."""


def wilson(hits: float, count: float) -> Estimate:
    """`hits` is fractional where a question or a word has several tries. SciPy refuses that."""
    share, scale = hits / count, 2 * (count + _Z**2)
    centre = (2 * count * share + _Z**2) / scale
    reach = _Z / scale * sqrt(4 * count * share * (1 - share) + _Z**2)
    low, high = centre - reach if share > 0 else 0.0, centre + reach if share < 1 else 1.0
    return Estimate(share, low, high, round(count))


@lru_cache(16)
def word_weights(words: int) -> Array:
    """How often each resample takes each word. Every player is scored on the same resamples."""
    picks = np.random.RandomState(SEED).randint(words, size=(RESAMPLES, words))
    return np.array([np.bincount(row, minlength=words) for row in picks], dtype=float)


def interval(resampled: Array) -> tuple[float, float] | None:
    """The middle 95% of the resamples in which there is a score."""
    if not (kept := resampled[~np.isnan(resampled)]).size:
        return None
    low, high = np.percentile(kept, [2.5, 97.5])
    return float(low), float(high)


def score_interval(value: float, resampled: Array, words: int) -> tuple[float, float]:
    low, high = interval(resampled) or (value, value)
    if high - low < _NO_WIDTH:  # All went the same way, so resampling would claim certainty.
        bounds = wilson(value * words, words)
        low, high = bounds.low, bounds.high
    return min(low, value), max(high, value)


def accuracy(questions: Sequence[Sequence[float]]) -> Estimate:
    """From each question's results, one an epoch. Epochs of one question are not independent."""
    means, count = [fmean(results) for results in questions], len(questions)
    value = fmean(means)
    if all(len(results) == 1 for results in questions):
        return wilson(round(value * count), count)
    # Thousands of questions have few distinct means, so each resample counts those.
    levels, sizes = np.unique(means, return_counts=True)
    picks = np.random.RandomState(SEED).multinomial(count, sizes / count, RESAMPLES)
    return Estimate(value, *score_interval(value, picks @ levels / count, count), count)
