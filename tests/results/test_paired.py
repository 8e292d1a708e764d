from math import sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, permutation_test
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower

from eyechart.results.compare_players import word_gap
from eyechart.stats import paired

COUNTS = st.integers(0, 200)


def intervals(draws):
    return [paired.Differences(each).interval for each in draws]


@given(COUNTS, COUNTS, COUNTS)
def test_one_epoch_gives_mcnemars_test_and_bonett_and_prices_interval(wins, losses, ties):
    differences = [1] * wins + [-1] * losses + [0] * ties
    expected = mcnemar([[ties, wins], [losses, 0]], exact=True).pvalue
    assert paired.sign_flip_p(differences) == pytest.approx(expected, rel=1e-9)
    n = len(differences) + 2
    up, down = (wins + 1) / n, (losses + 1) / n
    margin = 1.959964 * sqrt((up + down - (up - down) ** 2) / n)
    bounds = max(-1, up - down - margin), min(1, up - down + margin)
    assert paired.Differences(differences).interval == pytest.approx(bounds, abs=1e-6)


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=8))
def test_the_sign_flip_test_agrees_with_scipys_enumeration(differences):
    expected = permutation_test((differences,), np.sum, permutation_type="samples").pvalue
    assert paired.sign_flip_p(differences) == pytest.approx(expected)


def test_holm_agrees_with_statsmodels(monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # statsmodels would walk every object.
    p_values = [0.04, 0.001, 0.6, 0.04, 0.7, 0.011]
    assert paired.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize(
    ("count", "up", "down"), [(30, 0.2, 0.1), (191, 0.04, 0.02), (255, 0.15, 0.15), (900, 0.2, 0.1)]
)
def test_intervals_cover_the_truth(count, up, down):
    draws = np.random.RandomState(0).choice([1, -1, 0], (800, count), p=[up, down, 1 - up - down])
    covered = [low <= up - down <= high for low, high in intervals(draws)]
    assert 0.93 <= np.mean(covered) <= 0.975


def test_intervals_cover_the_truth_over_epochs():
    rng = np.random.RandomState(0)
    ease = rng.beta(0.5, 0.5, (800, 120))
    draws = (rng.binomial(3, ease) - rng.binomial(3, 0.8 * ease)) / 3
    covered = [low <= 0.1 <= high for low, high in intervals(draws)]
    assert 0.93 <= np.mean(covered) <= 0.975


@pytest.mark.parametrize(("words", "is_zone"), [(10, True), (80, False)])
def test_players_intervals_cover_the_truth(words, is_zone):
    rng, covered = np.random.RandomState(0), []
    for _ in range(80):
        counts = np.full((2, 3, 2, words), 7.0)
        ease = rng.beta(1, 1, words) * np.array([1, 0.8])[:, None, None]
        counts[:, :, 0] = rng.binomial(7, ease, (2, 3, words))
        gap = word_gap("total", counts, [0, 1], is_zone)
        covered.append(gap.low <= 0.1 <= gap.high)
    assert np.mean(covered) >= 0.89


@pytest.mark.parametrize(("count", "discordant"), [(191, 40), (60, 0)])
def test_the_detectable_gap_is_found_four_times_in_five(count, discordant):
    gap = paired.mcnemar_detectable(count, discordant)
    rate = max(gap, discordant / count)
    shares = [(rate + gap) / 2, (rate - gap) / 2, 1 - rate]
    draws = np.random.RandomState(0).multinomial(count, shares, 600)
    found = [up + down > 0 and binomtest(up, up + down).pvalue < 0.05 for up, down, _ in draws]
    assert np.mean(found) == pytest.approx(0.8, abs=0.04)


def test_the_detectable_gap_of_a_mean_agrees_with_statsmodels():
    gap = paired.detectable(0.3 / sqrt(150), 150)
    assert TTestPower().power(gap / 0.3, 150, 0.05) == pytest.approx(0.8, abs=0.002)


def test_five_pairs_can_detect_nothing():
    assert (paired.mcnemar_detectable(5, 5), paired.detectable(0.01, 5)) == (None, None)
