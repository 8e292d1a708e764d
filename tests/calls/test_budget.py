"""`Budget`, with costs that its estimates did not foresee."""

from collections import Counter
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from eyechart.calls.budget import Budget, Permit, Range

ESTIMATE = Range(0.1, 1, 5)


def spend(limit, bills, random):
    """The cost of each piece of work, and the most that were under way at once."""
    budget = Budget(limit, dict.fromkeys(bills, ESTIMATE))
    under_way, paid, widest = [], [], 0
    while True:
        kinds = random.sample(list(bills), len(bills))
        ready = [k for k in kinds if budget.permit(k, Counter(under_way).items()) is Permit.GO]
        if ready:
            under_way.append(ready[0])
            widest = max(widest, len(under_way))
        elif under_way:
            kind = under_way.pop(random.randrange(len(under_way)))
            paid.append(bills[kind] + random.uniform(0.1, ESTIMATE.high))
            budget.spend(kind, paid[-1])
        else:
            return paid, widest


@given(st.floats(0, 300), st.lists(st.floats(0, 40), min_size=1, max_size=5), st.integers())
def test_at_most_one_piece_of_work_passes_the_limit(limit, surcharges, seed):
    paid, _ = spend(limit, dict(enumerate(surcharges)), Random(seed))
    assert sum(paid) - max(paid, default=0) <= limit + 1e-9


@given(st.integers())
def test_a_wide_limit_is_used_and_by_many_at_once(seed):
    paid, widest = spend(200, {"a": 0}, Random(seed))
    assert (195 <= sum(paid) <= 205, widest >= 19) == (True, True)


def test_free_work_never_waits():
    assert Budget(0, {"a": Range()}).permit("a", [("a", 100)]) is Permit.GO
