"""Agreement between two sets of marks, and between several models' choices and a key."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eyechart.stats.intervals import Array
from eyechart.stats.weighted import Unit, estimate

Whole = NDArray[np.int64]

WRONG_KEYS = 0.05
"""The share of keys that is taken to be wrong before any model is heard."""
NO_VOTE = -1
_OVERALL_QUESTIONS = 10
"""A model's skill in a category starts from its overall skill, as if from so many questions."""
_LETTER_QUESTIONS = 25
"""And what it means when it chooses one letter starts from its skill in the category."""
_PENALTY = 10


class Agreement(NamedTuple):
    compared: int
    both_right: int
    both_wrong: int
    only_first_right: int
    only_second_right: int
    """In these four, whatever is not wholly right is wrong."""
    agreement: float | None = None
    """1 less the mean distance between two marks. On 0/1 marks, the share that are the same."""
    low: float | None = None
    high: float | None = None
    kappa: float | None = None
    """Cohen's, with linear weights. None if all the marks are one and the same: it is then 0/0."""


def agreement(marks: Sequence[tuple[float, float]]) -> Agreement:
    cells = Counter((int(first == 1), int(second == 1)) for first, second in marks)
    counts = len(marks), cells[1, 1], cells[0, 0], cells[1, 0], cells[0, 1]
    if not marks:
        return Agreement(*counts)
    distances = [abs(first - second) for first, second in marks]
    share = estimate([Unit([1 - distance], n) for n, distance in enumerate(distances)])
    firsts, seconds = (Counter(side).items() for side in zip(*marks, strict=True))
    by_chance = sum(abs(a - b) * m * n for a, m in firsts for b, n in seconds)
    kappa = (by_chance - len(marks) * sum(distances)) / by_chance if by_chance else None
    return Agreement(*counts, share.value, share.low, share.high, kappa)


def true_answers(votes: Whole, keys: Whole, options: Whole, categories: Whole) -> Array:
    """For each question and option, the probability that it is the true answer.

    `votes` has a row for each question and a column for each model. Models that copy one another
    would count many times over, so each one's evidence has a weight, fitted to predict the keys.
    """
    from scipy.optimize import minimize
    from scipy.special import softmax

    places = np.arange(options.max())
    exists, is_key = places < options[:, None], places == keys[:, None]
    # A letter that is listed, and hardly ever the key, is hardly a choice.
    keyed = (_among_others(is_key * 1.0, categories) + 1) * exists
    keyed /= keyed.sum(axis=1, keepdims=True)
    choices = np.maximum(1 / (keyed**2).sum(axis=1, keepdims=True), 2)
    offset = np.where(exists, np.log(np.clip(2 * keyed * choices, 1e-9, 1)), -np.inf)
    support = _evidence(votes, is_key, choices, categories)
    # The chance of seeing this key, were each option the true answer.
    written = np.where(is_key, 1 - WRONG_KEYS, WRONG_KEYS / (choices - 1))
    usual = np.full(support.shape[2], votes.shape[1] ** -0.5 / 2)

    def beliefs(weights: Array) -> tuple[Array, Array]:
        before = softmax(support @ weights + offset, axis=1)
        return before, before * written

    def loss(weights: Array) -> tuple[float, Array]:
        before, joint = beliefs(weights)
        likelihood, away = joint.sum(axis=1, keepdims=True), weights - usual
        slope = np.tensordot(before - joint / likelihood, support, 2)
        return _PENALTY * away @ away / 2 - np.log(likelihood).sum(), slope + _PENALTY * away

    joint = beliefs(minimize(loss, usual, jac=True, bounds=[(0, None)] * len(usual)).x)[1]
    after: Array = joint / joint.sum(axis=1, keepdims=True)
    return after


def _evidence(votes: Whole, is_key: NDArray[np.bool_], choices: Array, categories: Whole) -> Array:
    """By question, option and model: log-odds from the model's accuracy, then from its letter."""
    chosen = votes[:, None, :] == np.arange(is_key.shape[1])[:, None]
    voted, chance = votes != NO_VOTE, 1 / choices
    gained = (chosen & is_key[:, :, None]).sum(axis=1) - voted * chance
    possible = (voted * (1 - chance)).astype(np.float64)
    prior = _OVERALL_QUESTIONS * (1 - chance)
    overall = gained.sum(axis=0) / (possible.sum(axis=0) + 2)
    skill = _among_others(gained, categories) + prior * overall
    skill /= _among_others(possible, categories) + prior
    right = np.clip(chance + skill * (1 - chance), 0.01, 0.99)
    wrong = (1 - right) / (choices - 1)
    by_accuracy = np.where(chosen, right[:, None, :], wrong[:, None, :])
    # Many models favour a letter, and mean more when they choose another.
    alike = categories[:, None] * (is_key.shape[1] + 1) + votes + 1
    seen = np.stack([_among_others(is_key.astype(float), groups) for groups in alike.T], axis=2)
    by_letter = seen + _LETTER_QUESTIONS * by_accuracy
    return np.concatenate(
        [np.log(each) * voted[:, None, :] for each in (by_accuracy, by_letter)], 2
    )


def _among_others(values: Array, groups: Whole) -> Array:
    """Each row's group's sum. Its own row is left out, since its key is what is in doubt."""
    sums = np.zeros((groups.max() + 1, values.shape[1]))
    np.add.at(sums, groups, values)
    return sums[groups] - values
