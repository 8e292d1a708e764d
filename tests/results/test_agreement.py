import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import proportion_confint

from eyechart.stats.agreement import agreement

COUNTS = st.integers(0, 150)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(COUNTS, st.integers(1, 150), COUNTS, COUNTS)
def test_kappa_and_the_interval_agree_with_statsmodels(right, first, second, wrong):
    cells = {
        (True, True): right,
        (True, False): first,
        (False, True): second,
        (False, False): wrong,
    }
    found = agreement([pair for pair, count in cells.items() for _ in range(count)])
    kappa = cohens_kappa([[right, first], [second, wrong]], return_results=False)
    bounds = proportion_confint(right + wrong, sum(cells.values()), method="wilson")
    assert (found.kappa, found.low, found.high) == pytest.approx((kappa, *bounds), abs=1e-9)


def test_kappa_is_undefined_when_both_always_say_the_same():
    found = agreement([(True, True)] * 9)
    assert (found.agreement, found.kappa, agreement([]).agreement) == (1, None, None)
