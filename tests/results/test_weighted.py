"""Intervals and paired tests that follow weights, groups and clusters."""

from math import sqrt
from statistics import stdev

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.results.answers import Answer
from eyechart.results.figures import Figures, accuracy_of, count_answers
from eyechart.results.pairs import Pair, gap
from eyechart.stats import paired, weighted
from eyechart.stats.intervals import wilson
from eyechart.stats.weighted import Unit
from eyechart.store.marks import SCORE, Outcome, Scored, Weighting, count

marks = st.lists(st.booleans(), min_size=2, max_size=40)


def attempts(right, place=lambda n: Weighting(), cluster=lambda n: None):
    outcomes = [Outcome.CORRECT if each else Outcome.WRONG for each in right]
    return [
        Answer(n, 1, outcome, "any", weightings={SCORE: place(n)}, cluster=cluster(n))
        for n, outcome in enumerate(outcomes)
    ]


def compared(a, b, **design):
    pairs = [
        Pair([x], [y]) for x, y in zip(attempts(a, **design), attempts(b, **design), strict=True)
    ]
    return gap("overall", pairs, figure=SCORE)


@given(marks)
def test_independent_questions_get_the_usual_error_and_interval(right):
    units = [Unit([each], n) for n, each in enumerate(right)]
    assert weighted.standard_error(units) == pytest.approx(stdev(right) / sqrt(len(right)))
    assert weighted.estimate(units) == wilson(sum(right), len(right))


@given(marks)
def test_four_copies_of_each_question_are_no_more_precise_than_one(right):
    copies = [Unit([each], n) for n, each in enumerate(right) for _ in range(4)]
    assert weighted.standard_error(copies) == pytest.approx(stdev(right) / sqrt(len(right)))
    once, four_times = wilson(sum(right), len(right)), weighted.estimate(copies)
    assert four_times.low <= once.low + 1e-9
    assert four_times.high >= once.high - 1e-9


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=2, max_size=30))
def test_four_copies_of_each_question_give_the_same_paired_test(both):
    a, b = zip(*both, strict=True)
    once = compared(a, b)
    copies = compared(np.repeat(a, 4), np.repeat(b, 4), cluster=lambda n: n // 4)
    figures = [(each.difference, each.low, each.high, each.p) for each in (once, copies)]
    assert figures[1] == pytest.approx(figures[0])


def test_parts_count_by_their_weights_and_not_their_sizes():
    units = [Unit([1], 0, "small", 3), *(Unit([n % 2], n, "large", 1) for n in range(1, 5))]
    assert weighted.mean(units) == 3 / 4 * 1 + 1 / 4 * 0.5
    # Only the large part varies: a quarter of its own error, with 5 clusters and 2 parts.
    assert weighted.standard_error(units) == pytest.approx(sqrt(4 * (0.5 / 16) ** 2 * 5 / 3))


def test_a_group_is_right_only_in_an_epoch_in_which_all_of_it_is():
    pair = {SCORE: Weighting(group="g", size=2)}
    turns = [("a", 1, 1), ("b", 1, 0), ("a", 2, 0), ("b", 2, 1), ("a", 3, 1), ("b", 3, 1)]
    half = Scored("c", 1, 1, {SCORE: Weighting(group="h", size=2)})
    units, broken = count([*(Scored(*turn, pair) for turn in turns), half])
    assert ([list(unit.results) for unit in units], broken) == ([[0, 0, 1]], 1)


def test_questions_that_a_killed_run_never_reached_lower_its_score():
    asked = attempts([1, 1, 0, 1], place=lambda n: Weighting(part="ab"[n // 2], weight=0.5))
    asked += [Answer(n, 1, Outcome.MISSING) for n in range(4, 8)]
    assert Figures(asked, accuracy_of(asked)).score.value == 0.75 / 2


def test_a_lead_in_a_small_part_outweighs_a_loss_in_a_large_one():
    a, b = [1] * 10 + [0] * 20 + [1] * 70, [0] * 10 + [1] * 90
    found = compared(a, b, place=lambda n: Weighting(part=str(n < 10)))
    assert found.difference == pytest.approx((1 - 20 / 90) / 2)
    assert (found.ahead, compared(a, b).difference) == ("a", pytest.approx(-0.1))


def test_rounding_to_steps_keeps_simple_fractions_exact():
    assert paired.whole_steps([0.25, -1 / 3, 1, 0]) == [60, -80, 240, 0]


SIZES = {"few": 30, "some": 60, "many": 210}
PART = [name for name, size in SIZES.items() for _ in range(size)]
DESIGN = {"place": lambda n: Weighting(part=PART[n]), "cluster": lambda n: n // 3}
SKILL = np.repeat([0.9, 0.4, 0.65], [size // 3 for size in SIZES.values()])


def simulated(random):
    """Three questions share a difficulty, so their answers are alike."""
    return np.repeat(random.beta(SKILL, 1 - SKILL), 3) > random.random(len(PART))


def test_the_interval_holds_the_true_score_about_95_times_in_100():
    random, truth = np.random.default_rng(0), (0.9 + 0.4 + 0.65) / 3
    runs = (attempts(simulated(random), **DESIGN) for _ in range(400))
    found = [weighted.estimate(count_answers(run).units) for run in runs]
    assert 0.93 <= np.mean([each.low <= truth <= each.high for each in found]) <= 0.985


def test_equal_models_are_told_apart_at_most_5_times_in_100_only_if_clusters_count():
    random = np.random.default_rng(1)
    runs = [(simulated(random), simulated(random)) for _ in range(200)]
    assert np.mean([compared(*both, **DESIGN).ahead in "ab" for both in runs]) <= 0.05
    assert np.mean([compared(*both).p < 0.05 for both in runs]) > 0.1
