"""Intervals from seeded resamples of whatever is independent: questions, or a game's words."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from eyechart.stats.intervals import Estimate, wilson

RESAMPLES = 2000
SEED = 0
_NO_WIDTH = 1e-9

Array = NDArray[np.float64]


def _generator() -> np.random.RandomState:
    return np.random.RandomState(SEED)  # NumPy promises that its stream will never change.


@lru_cache(16)
def word_weights(words: int) -> Array:
    """How often each resample takes each word. Every player is scored on the same resamples."""
    picks = _generator().randint(words, size=(RESAMPLES, words))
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
    resampled = _generator().multinomial(count, sizes / count, RESAMPLES) @ levels / count
    return Estimate(value, *score_interval(value, resampled, count), count)
