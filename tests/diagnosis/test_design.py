from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.diagnosis.design import Case, Cause, Change, Examined, Try, calls_left, examine
from eyechart.diagnosis.findings import Findings
from eyechart.store.marks import Outcome
from tests.diagnosis import simulated
from tests.diagnosis.simulated import WITHOUT_A_CAUSE, diagnosed, with_planted_causes


@pytest.mark.parametrize("name", WITHOUT_A_CAUSE)
def test_luck_is_not_taken_for_a_cause(name):
    shares = [simulated.false_claims(WITHOUT_A_CAUSE[name], 7, 60, n) for n in (4, 2, 0)]
    assert sum(shares) / 3 <= 0.05


@pytest.mark.parametrize(("guesses", "options"), [(False, 4), (False, 2), (True, 4), (True, 0)])
def test_planted_causes_get_their_labels(guesses, options):
    assert simulated.right_labels(guesses, 3, options) >= 0.95


@pytest.mark.parametrize("name", simulated.MARKS_WITHOUT_A_CAUSE)
def test_luck_in_partial_marks_is_not_taken_for_a_cause(name):
    assert simulated.false_claims_on_marks(simulated.MARKS_WITHOUT_A_CAUSE[name], 10, 30) == 0


def test_the_share_of_lost_marks_lies_in_its_interval():
    assert simulated.coverage_on_marks(20, 30) >= 0.95


def test_planted_shares_are_claimed_and_lie_in_their_intervals():
    found = diagnosed(with_planted_causes(guesses=True), 0, 350)
    for cause in (Cause.RESOLUTION, Cause.REASONING, Cause.OPTION_ORDER):
        share = found.claimed[cause]
        assert 0.1 < share.low < 1 / 5 < share.high < 0.3


def test_a_model_that_always_says_one_letter_does_not_seem_to_need_no_picture():
    def always_a(seed, id, key, letters, step):
        return letters[step.variant % len(letters)]

    found = diagnosed(always_a, 0, 400)
    assert list(found.claimed) == [Cause.OPTION_ORDER]
    assert found.blind.low == 0
    assert found.blind.high < 0.25


def test_copies_of_one_question_count_as_one():
    found = diagnosed(with_planted_causes(guesses=False), 0, 70)
    assert Cause.RESOLUTION in found.claimed
    copies = [
        Examined(e.case.model_copy(update={"cluster": e.case.id % 14}), e.tries)
        for e in found.failures
    ]
    assert Cause.RESOLUTION not in Findings(copies + found.right).claimed


@given(
    outcome=st.sampled_from([Outcome.CORRECT, Outcome.WRONG, Outcome.NO_ANSWER]),
    options=st.sampled_from([0, 2, 4, 10]),
    flags=st.tuples(st.booleans(), st.booleans()),
    experiments=st.sets(st.sampled_from([Cause.RESOLUTION, Cause.REASONING])),
    seed=st.integers(),
)
def test_the_calls_stated_hold_the_calls_made(outcome, options, flags, experiments, seed):
    case = Case(run="", id=0, outcome=outcome, options=options, experiments=sorted(experiments))
    case.higher_limit, case.may_be_unread = (99 if flags[0] else None), flags[1]
    fewest, _, most = calls_left(case, {})
    for random in map(Random, range(seed, seed + 10)):
        skill, tries = {change: random.choice([0, 0.5, 0.9, 1]) for change in Change}, {}

        def ask(step, random=random, skill=skill, tries=tries):
            mark = Outcome.CORRECT if random.random() < skill[step.change] else Outcome.WRONG
            made = Try(
                step=step, reply="said", outcome=mark, option=random.choice("AAAB") * bool(options)
            )
            return tries.setdefault(step, made)

        examine(case, ask)
        assert fewest.total() <= len(tries) <= most.total()
        assert not any(calls_left(case, tries))


def test_a_share_that_is_under_chance_keeps_a_margin():
    def needs_its_picture(seed, id, key, letters, step):
        return key if step.change != "blind" else next(each for each in letters if each != key)

    found = diagnosed(needs_its_picture, 0, 40).blind
    assert (found.value, found.low, 0.05 < found.high < 0.2) == (0, 0, True)
