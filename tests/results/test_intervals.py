from random import Random
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import bootstrap
from statsmodels.stats.proportion import proportion_confint

from eyechart.stats.intervals import accuracy


@given(st.lists(st.booleans(), min_size=1, max_size=300))
def test_plain_accuracy_has_wilsons_interval(results):
    found = accuracy([[result] for result in results])
    wanted = proportion_confint(sum(results), len(results), method="wilson")
    assert (found.low, found.high) == pytest.approx(wanted, abs=1e-9)
    assert (found.value, found.count) == (sum(results) / len(results), len(results))


def epochs(rng, questions, count):
    """Questions differ in how hard they are, so their epochs go together. The truth is 0.5."""
    return [
        [rng.random() < p for _ in range(count)]
        for p in (rng.betavariate(0.3, 0.3) for _ in range(questions))
    ]


def test_with_epochs_the_interval_is_scipys_bootstrap_by_question():
    questions = epochs(Random(0), 200, 4)
    found = accuracy(questions)
    theirs = bootstrap([list(map(fmean, questions))], np.mean, method="percentile", random_state=1)
    assert (found.low, found.high) == pytest.approx(theirs.confidence_interval, abs=0.006)
    assert found.count == 200


def test_a_perfect_score_over_epochs_is_not_certain():
    assert accuracy([[True] * 3] * 10).low == pytest.approx(0.722, abs=0.001)


@pytest.mark.parametrize("count", [1, 5])
def test_intervals_cover_the_truth_about_95_times_in_100(count):
    rng = Random(count)
    found = [accuracy(epochs(rng, 120, count)) for _ in range(600)]
    assert fmean(each.low <= 0.5 <= each.high for each in found) == pytest.approx(0.95, abs=0.025)


def test_questions_that_all_score_a_half_have_an_interval_around_a_half():
    found = accuracy([[True, False]] * 3)
    assert (found.low, found.high) == pytest.approx(proportion_confint(1.5, 3, method="wilson"))
