"""How likely each answer is to be the true one, going by several models' choices."""

import numpy as np
from numpy.typing import NDArray

Whole = NDArray[np.int64]
Array = NDArray[np.float64]

WRONG_KEYS = 0.05
"""The share of keys that is taken to be wrong before any model is heard."""
NO_VOTE = -1
_OVERALL_QUESTIONS = 10
"""A model's skill in a category starts from its overall skill, as if from so many questions."""
_LETTER_QUESTIONS = 25
"""And what it means when it chooses one letter starts from its skill in the category."""
_PENALTY = 10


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
